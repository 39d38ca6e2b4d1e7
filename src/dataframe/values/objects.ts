import { UnshuffleError } from '../../errors/error.js';
import type { Rows, Value } from '../../values/values.js';

/** A row as a plain object. */
export type Row = Record<string, Value>;

export function toObjects<T>({ schema, rows }: Rows): T[] {
  const names = schema.map(({ name }) => name);
  // Copies of this own every key already, so that a column named `__proto__` is assigned like any other.
  const blank: Row = Object.fromEntries(names.map((name) => [name, null]));
  if (Object.keys(blank).length < names.length) {
    const repeated = names.find((name, i) => names.indexOf(name) < i);
    const advice = 'Give one an alias, or read the rows by position with batches().';
    throw new UnshuffleError(
      'COLUMN_ALREADY_EXISTS',
      `More than one column is named \`${repeated}\`, so a row cannot be an object. ${advice}`,
    );
  }
  return rows.map((values) => {
    const row = { ...blank };
    for (let i = 0; i < names.length; i++) row[names[i] as string] = values[i] as Value;
    return row as T;
  });
}
