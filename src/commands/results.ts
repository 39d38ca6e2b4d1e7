import type { Datum, LocalData } from '../values/local-data.js';
import type { DataType } from '../values/types.js';

export const NO_RESULT: LocalData = { schema: [], rows: [] };

export function result(columns: Readonly<Record<string, DataType>>, rows: readonly (readonly Datum[])[]): LocalData {
  return { schema: Object.entries(columns).map(([name, type]) => ({ name, type })), rows };
}

/** Spark's patterns in SHOW: `*` is any text, `|` separates choices, and case does not count. */
export function matching(pattern: string | undefined): (name: string) => boolean {
  if (pattern === undefined) return () => true;
  const choices = pattern
    .trim()
    .split('|')
    .map((choice) => choice.replace(/[^\w*.]/g, '\\$&').replace(/\*+/g, '.*'));
  const expression = new RegExp(`^(?:${choices.join('|')})$`, 'i');
  return (name) => expression.test(name);
}
