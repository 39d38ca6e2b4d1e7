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

let lastParameter = 0;

/** A DuckDB lambda with as many parameters as `body` declares, named so that they hide no others. */
export function lambda(body: (...parameters: string[]) => Sql): string {
  const names = Array.from({ length: body.length }, () => `p${++lastParameter}`);
  return `lambda ${names.join(', ')}: ${body(...names)}`;
}

/** Computes an intermediate value once for several uses. It costs about 20 ns a row, so repeat cheap SQL instead. */
export function once(value: Sql, use: (name: string) => Sql): string {
  return `list_transform([${value}], ${lambda((name) => use(name))})[1]`;
}
