import { duckType } from '../../duckdb/sql-text.js';
import { type AggregateCall, type Expr, literal } from '../../plan/expression.js';
import { BIGINT, BOOLEAN, type DataType, DOUBLE, decimal, isFloating, isIntegral } from '../../plan/types.js';
import { isInterval, MAX_PRECISION } from '../coercion.js';
import type { Scope } from '../definition.js';
import { NUMBER_OR_INTERVAL } from '../operators/arithmetic.js';
import { decimalSql } from '../operators/decimals.js';
import { ANY } from '../parameters.js';
import { type Sql, withValues } from '../sql.js';
import {
  type AggregateFunction,
  type AggregateSqlContext,
  aggregate,
  type Input,
  type SplitAggregate,
} from './definition.js';
import { countOf, mergedBy, plainCall, sibling } from './split.js';

const WIDEST_INTEGER = decimal(MAX_PRECISION, 0);

const bounded = (precision: number, scale: number): DataType =>
  decimal(Math.min(precision, MAX_PRECISION), Math.min(scale, MAX_PRECISION));

function sumType(type: DataType): DataType {
  if (type.kind === 'decimal') return bounded(type.precision + 10, type.scale);
  return isIntegral(type) ? BIGINT : isFloating(type) ? DOUBLE : type;
}

function averageType(type: DataType): DataType {
  if (type.kind === 'decimal') return bounded(type.precision + 4, type.scale + 4);
  if (type.kind === 'year_month_interval') return { kind: type.kind, from: 'year', to: 'month' };
  return type.kind === 'day_time_interval' ? { kind: type.kind, from: 'day', to: 'second' } : DOUBLE;
}

/** A part's total may be beyond BIGINT although the whole is not. */
function partialSum(call: AggregateCall): AggregateCall {
  const { type } = call.args[0] as Expr;
  return sibling(call, 'sum', call.args, type.kind === 'bigint' || isInterval(type) ? WIDEST_INTEGER : sumType(type));
}

function sumSql([value]: readonly [Input, ...Input[]], { call, apply }: AggregateSqlContext): string {
  const total = apply('sum', [value]);
  // Narrowing from HUGEINT is what `translateError` knows as an overflowing sum.
  const sql = value.type.kind === 'decimal' && call.type.kind !== 'decimal' ? `CAST(${total} AS HUGEINT)` : total;
  return call.name === 'try_sum' ? `TRY_CAST(${sql} AS ${duckType(call.type)})` : sql;
}

/** A total divided by a count that is zero only when the total is NULL. */
function meanSql(total: Sql, totalType: DataType, count: Sql, type: DataType): string {
  if (type.kind === 'double') return `CAST(${total} AS DOUBLE) / ${count}`;
  const dividend = totalType.kind === 'decimal' ? totalType : WIDEST_INTEGER;
  const divisor = decimal(18, 0);
  return withValues([`CAST(${total} AS ${duckType(dividend)})`, `CAST(${count} AS ${duckType(divisor)})`], (a, b) =>
    decimalSql(
      '/',
      { sql: a, type: dividend },
      { sql: b, type: divisor },
      type.kind === 'decimal' ? type : WIDEST_INTEGER,
    ),
  );
}

function averageSql([value]: readonly [Input, ...Input[]], { call, apply }: AggregateSqlContext): string {
  if (call.type.kind === 'double') return apply('avg', [value]);
  return meanSql(apply('sum', [value]), sumType(value.type), apply('count', [value]), call.type);
}

const splitSum = (call: AggregateCall): SplitAggregate =>
  mergedBy([partialSum(call)], (total) => plainCall(call.name, [total], call.type));

const splitAverage = (call: AggregateCall): SplitAggregate =>
  mergedBy([partialSum(call), countOf(call)], (total, count) => plainCall('merged_avg', [total, count], call.type));

/** The sum of no partial counts is NULL, but the count is zero. */
function splitCount(call: AggregateCall, scope: Scope): SplitAggregate {
  return {
    partials: [call],
    merge: (columns) => [plainCall('sum', columns, BIGINT)],
    finish: (merged) => scope.call('coalesce', ...merged, literal(0n, BIGINT)),
  };
}

const SUM = {
  takes: [NUMBER_OR_INTERVAL],
  returns: ([x]: readonly [Expr, ...Expr[]]) => sumType(x.type),
  sql: sumSql,
  split: splitSum,
} as const;

export const SUM_AGGREGATES: readonly AggregateFunction[] = [
  aggregate({
    name: 'count',
    usage: 'count(*), count([DISTINCT] x, ...)',
    summary: 'The number of rows, or of rows where no argument is NULL.',
    takes: [ANY],
    rest: ANY,
    returns: BIGINT,
    sql(args, { call, apply }) {
      const [first] = args;
      if (args.length > 1)
        return apply('count', [`row(${args.join(', ')})`], args.map((arg) => `${arg} IS NOT NULL`).join(' AND '));
      const countsRows = first.expr.kind === 'literal' && first.expr.value !== null && !call.distinct;
      return apply('count', [countsRows ? '*' : first]);
    },
    split: splitCount,
  }),
  aggregate({
    name: 'count_if',
    usage: 'count_if(condition)',
    summary: 'The number of rows where the condition is true.',
    takes: [BOOLEAN],
    returns: BIGINT,
    sql: ([condition], { apply }) => apply('count', [`nullif(${condition}, false)`]),
    split: splitCount,
  }),
  aggregate({
    name: 'sum',
    usage: 'sum(x)',
    summary: 'The total: BIGINT for integers, ten more digits for decimals.',
    ...SUM,
  }),
  aggregate({ name: 'try_sum', usage: 'try_sum(x)', summary: 'The total, or NULL if it overflows.', ...SUM }),
  aggregate({
    name: 'avg',
    aliases: ['mean', 'try_avg'],
    usage: 'avg(x)',
    summary: 'The mean: DOUBLE, or four more decimal places for decimals.',
    takes: [NUMBER_OR_INTERVAL],
    returns: ([x]) => averageType(x.type),
    sql: averageSql,
    split: splitAverage,
  }),
  aggregate({
    name: 'merged_avg',
    internal: true,
    takes: [ANY, BIGINT],
    returns: DOUBLE,
    sql: ([total, count], { call, apply }) =>
      meanSql(apply('sum', [total]), total.type, apply('sum', [count]), call.type),
  }),
];
