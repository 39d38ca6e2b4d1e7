import type { Argument } from './definition.js';
import { constantOf } from './parameters.js';
import { type Sql, when } from './sql.js';

/** An integer argument's value, if it is a literal. Most checks can then be made once, at compile time. */
export function knownNumber(arg: Argument | undefined): number | undefined {
  const value = constantOf(arg?.expr);
  return typeof value === 'number' ? value : undefined;
}

export function knownText(arg: Argument | undefined): string | undefined {
  const value = constantOf(arg?.expr);
  return typeof value === 'string' ? value : undefined;
}

/** For SQL that would otherwise give a value, or fail, where an argument is NULL. */
export function unlessNull(args: readonly (Argument | undefined)[], sql: Sql): string {
  const unknown = args.filter((arg) => arg && (constantOf(arg.expr) ?? null) === null);
  return unknown.length === 0 ? `${sql}` : when(unknown.map((arg) => `${arg} IS NOT NULL`).join(' AND '), sql);
}

/** A count, or 0 for a negative one. Unlike DuckDB's `greatest`, it keeps a NULL. */
export function notNegative(count: Sql): string {
  return when(`${count} < 0`, '0', count);
}

export function isAscii(text: Sql): string {
  return `strlen(${text}) = length(${text})`;
}

/** A result that is NULL for bad input, made to raise an error instead. NULL input still gives NULL. */
export function orElse(input: Sql, result: Sql, failure: Sql): string {
  return `coalesce(${result}, ${when(`${input} IS NOT NULL`, failure)})`;
}
