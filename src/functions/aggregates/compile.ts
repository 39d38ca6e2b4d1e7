import { duckType } from '../../duckdb/sql-text.js';
import type { AggregateCall, Expr } from '../../plan/expression.js';
import { canFail, entryOf } from '../catalogue.js';
import { compileExpr, compileSortKey, directionSql } from '../compile.js';
import type { CompileContext } from '../definition.js';
import { type Sql, when } from '../sql.js';
import type { Input } from './definition.js';

/** `over` is the window's clause, or empty. */
export function aggregateSql(call: AggregateCall, over: string, context: CompileContext): string {
  const filter = call.filter && compileExpr(call.filter, context);
  const input = (expr: Expr): Input => {
    // DuckDB computes an aggregate's arguments even for the rows that its FILTER drops.
    const sql = compileExpr(expr, context);
    const guarded = filter && canFail(expr) ? `(${when(filter, sql)})` : sql;
    return { expr, type: expr.type, toString: () => guarded };
  };
  const inputs = call.args.map(input);
  // With DISTINCT, DuckDB wants the ordering spelt exactly as the argument is.
  const keys = call.orderBy.map((key) =>
    call.distinct ? `${inputs[0]} ${directionSql(key)}` : compileSortKey(key, context),
  );
  const apply = (name: string, args: readonly Sql[], where?: string): string => {
    const conditions = [filter, where].filter(Boolean);
    const list = `${call.distinct ? 'DISTINCT ' : ''}${args.join(', ')}${keys.length > 0 ? ` ORDER BY ${keys.join(', ')}` : ''}`;
    return `${name}(${list})${conditions.length > 0 ? ` FILTER (WHERE ${conditions.join(' AND ')})` : ''}${over}`;
  };
  const sql = entryOf(call.name, 'aggregate').sql(inputs, {
    call,
    overWindow: over !== '',
    compile: (expr) => compileExpr(expr, context),
    apply,
  });
  return `CAST(${sql} AS ${duckType(call.type)})`;
}

export function compileAggregate(call: AggregateCall, context: CompileContext): string {
  return aggregateSql(call, '', context);
}
