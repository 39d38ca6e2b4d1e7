import { compileExpr } from '../../functions/index.js';
import type { Attribute, Expr } from '../../plan/expression.js';
import type { Run } from '../run.js';

export const columnName = ({ id }: Attribute): string => `c${id}`;

/** A SELECT list. SQL has no rows without columns, so an empty one gets a placeholder. */
export function selectList(items: Iterable<string>): string {
  return [...new Set(items)].join(', ') || 'true AS present';
}

/** Gives a statement's columns the names `f0`, `f1`, ..., which is how rows leave a plan. */
export function byPosition(sql: string, output: readonly Attribute[]): string {
  return `SELECT ${selectList(output.map((column, i) => `${columnName(column)} AS f${i}`))} FROM (${sql})`;
}

/** Compiles an expression that holds no subquery. */
export function plainSql(expr: Expr, { functions }: Run): string {
  return compileExpr(expr, {
    timeZone: functions.timeZone,
    subquery: () => {
      throw new Error('A subquery cannot be evaluated on its own');
    },
  });
}
