import { scalarListSql } from '../../duckdb/sql-text.js';
import type { Call, Expr } from '../../plan/expression.js';
import type { DataType } from '../../values/types.js';

/** Up to this length a list is written out, where DuckDB can skip row groups by each of its values. */
const MAX_WRITTEN_VALUES = 1000;

export function isLongInList(expr: Expr): boolean {
  if (expr.kind !== 'call' || expr.name !== 'in' || expr.args.length <= MAX_WRITTEN_VALUES + 1) return false;
  return expr.args.every((arg, index) => index === 0 || arg.kind === 'literal');
}

/** As a subquery, which DuckDB hashes. A lambda can hold none, so there the list is searched. */
export function longInListSql(value: string, { args }: Call, isInLambda: boolean): string {
  const constants = args.slice(1).map((arg) => (arg.kind === 'literal' ? arg.value : null));
  const list = scalarListSql(constants, args[0]?.type as DataType);
  if (!isInLambda) return `(${value} IN (SELECT unnest(${list})))`;
  return `(list_contains(${list}, ${value})${constants.includes(null) ? ' OR NULL' : ''})`;
}
