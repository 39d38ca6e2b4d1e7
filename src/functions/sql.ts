import { quoteText } from '../duckdb/sql-text.js';

/** SQL text, or an argument that stands for some. */
export type Sql = string | { toString(): string };

/**
 * SQL that raises one of Spark's conditions. Each `{}` in the message is filled with the next value.
 * It cannot stand inside DuckDB's `TRY()`.
 */
export function raise(code: string, message: string, ...values: readonly Sql[]): string {
  const parts = `[${code}] ${message}`.split('{}').map(quoteText);
  const filled = parts.flatMap((part, index) => (index < values.length ? [part, String(values[index])] : [part]));
  return `error(${values.length === 0 ? filled.join(' || ') : `concat(${filled.join(', ')})`})`;
}

/** `CASE WHEN a THEN b WHEN c THEN d ELSE e END` from `(a, b, c, d, e)`. The last may be left out. */
export function when(...parts: readonly Sql[]): string {
  const keyword = (index: number): string => (index % 2 === 1 ? 'THEN' : index === parts.length - 1 ? 'ELSE' : 'WHEN');
  return `CASE ${parts.map((part, index) => `${keyword(index)} ${part}`).join(' ')} END`;
}

let lastName = 0;

/** A DuckDB lambda with as many parameters as `body` declares, named so that they hide no others. */
export function lambda(body: (...parameters: string[]) => Sql): string {
  const names = Array.from({ length: body.length }, () => `p${++lastName}`);
  return `lambda ${names.join(', ')}: ${body(...names)}`;
}

/** A column, a parameter, a placeholder or a short constant, perhaps under one plain cast. */
const TRIVIAL = /^(?:CAST\()?(?:[\w\0]+|'[^']{0,60}')(?:::[\w(),]+)?(?: AS [\w(),]+)?$/;

export interface Shared {
  readonly sql: string;
  /** Whether it must stay outside lambdas, as a subquery, an aggregate or a random value must. */
  staysOutside(): boolean;
  /** Whether it must be computed even if the template uses it only in a branch. */
  isEager?(): boolean;
}

/**
 * Fills a template with values, computing once each that it uses more than once.
 * Without this, nested calls would grow exponentially and `rand()` would be drawn twice.
 * The template sees placeholders, marked by NUL, which no quoted text contains.
 */
export function share(values: readonly Shared[], template: (placeholders: string[]) => Sql): string {
  const slots = values.map((value) => ({ ...value, name: `p${++lastName}`, uses: 0 }));
  const byPlaceholder = new Map(slots.map((slot) => [`\0${slot.name}\0`, slot]));
  const body = String(template([...byPlaceholder.keys()]));
  const placeholder = /\0p\d+\0/g;
  for (const [found] of body.matchAll(placeholder)) {
    const slot = byPlaceholder.get(found);
    if (slot && !TRIVIAL.test(slot.sql)) slot.uses += 1;
  }
  const isBranching = body.includes('CASE ');
  const named = slots.filter((slot) => slot.uses > 1 || (slot.uses === 1 && isBranching && slot.isEager?.()));
  const hasLambda = named.length > 0 || body.includes('lambda ');
  const bound = new Set([...named, ...slots.filter((slot) => slot.uses === 1 && hasLambda && slot.staysOutside())]);
  const filled = body.replace(placeholder, (found) => {
    const slot = byPlaceholder.get(found);
    return slot ? (bound.has(slot) ? slot.name : slot.sql) : found;
  });
  if (bound.size === 0) return filled;
  const list = (part: 'name' | 'sql'): string => [...bound].map((slot) => slot[part]).join(', ');
  return `invoke(lambda ${list('name')}: ${filled}, ${list('sql')})`;
}

/** Computes intermediate values once for several uses. */
export function withValues<const Values extends readonly Sql[]>(
  values: Values,
  use: (...names: { [Index in keyof Values]: string }) => Sql,
): string {
  const shared = values.map((value) => ({ sql: enclose(String(value)), staysOutside: () => true }));
  return enclose(share(shared, (names) => use(...(names as { [Index in keyof Values]: string }))));
}

export function once(value: Sql, use: (name: string) => Sql): string {
  return withValues([value], use);
}

const enclose = (sql: string): string => (TRIVIAL.test(sql) ? sql : `(${sql})`);

export const asDouble = (value: number): string => `'${value}'::DOUBLE`;
export const NAN = asDouble(Number.NaN);

export const transformed = (list: Sql, change: (...parameters: string[]) => Sql): string =>
  `list_transform(${list}, ${lambda(change)})`;

export const filtered = (list: Sql, keep: (...parameters: string[]) => Sql): string =>
  `list_filter(${list}, ${lambda(keep)})`;

export const withoutNulls = (list: Sql): string => filtered(list, (item) => `${item} IS NOT NULL`);

export const textsFromJson = (json: Sql): string => `from_json(${json}, '["VARCHAR"]')`;
