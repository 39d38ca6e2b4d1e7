import { duckType } from '../../duckdb/sql-text.js';
import { type AggregateCall, type Expr, literal } from '../../plan/expression.js';
import {
  BIGINT,
  BOOLEAN,
  type DataType,
  DOUBLE,
  decimal,
  isFloating,
  isIntegral,
  isInterval,
  MAX_PRECISION,
} from '../../values/types.js';
import { fromUnscaled } from '../casts/numbers.js';
import { DAY_TIME, YEAR_MONTH } from '../datetime/moments.js';
import type { CallContext } from '../definition.js';
import type { KernelAggregate } from '../kernel-forms.js';
import { decimalSql } from '../operators/decimals.js';
import { ANY, NUMBER_OR_INTERVAL } from '../parameters.js';
import { lambda, type Sql, withValues } from '../sql.js';
import { totalSql } from './decimal-total.js';
import {
  type AggregateFunction,
  type AggregateSqlContext,
  aggregate,
  type Input,
  type SplitAggregate,
} from './definition.js';
import { countOf, mergedBy, plainCall, sibling } from './split.js';

type Inputs = readonly [Input, ...Input[]];

/** The digits that a decimal sum has beyond its input's. */
const SUM_DIGITS = 10;
const WIDEST_INTEGER = decimal(MAX_PRECISION, 0);

const bounded = (precision: number, scale: number): DataType =>
  decimal(Math.min(precision, MAX_PRECISION), Math.min(scale, MAX_PRECISION));

function sumType(type: DataType): DataType {
  if (type.kind === 'decimal') return bounded(type.precision + SUM_DIGITS, type.scale);
  return isIntegral(type) ? BIGINT : isFloating(type) ? DOUBLE : type;
}

function averageType(type: DataType): DataType {
  if (type.kind === 'decimal') return bounded(type.precision + 4, type.scale + 4);
  if (type.kind === 'year_month_interval') return YEAR_MONTH;
  return type.kind === 'day_time_interval' ? DAY_TIME : DOUBLE;
}

/** A part's total may be beyond BIGINT although the whole is not. */
function partialSum(call: AggregateCall): AggregateCall {
  const { type } = call.args[0] as Expr;
  return sibling(call, 'sum', call.args, type.kind === 'bigint' || isInterval(type) ? WIDEST_INTEGER : sumType(type));
}

function sumSql([value]: Inputs, context: AggregateSqlContext): string {
  const { call } = context;
  const total = totalSql(value, context);
  // Narrowing from HUGEINT is what `translateError` knows as an overflowing sum.
  return value.type.kind === 'decimal' && call.type.kind !== 'decimal' ? `CAST(${total} AS HUGEINT)` : total;
}

/** DuckDB's sum raises past 38 digits, so decimals that could get there are added as integers of any size. */
function trySumSql([value]: Inputs, { apply }: AggregateSqlContext): string {
  const { type } = value;
  if (type.kind !== 'decimal' || type.precision + SUM_DIGITS <= MAX_PRECISION)
    return `TRY_CAST(${apply('sum', [value])} AS ${duckType(sumType(type))})`;
  const total = apply('sum', [`CAST(replace(CAST(${value} AS VARCHAR), '.', '') AS BIGNUM)`]);
  return fromUnscaled(`TRY_CAST(CAST(${total} AS VARCHAR) AS ${duckType(WIDEST_INTEGER)})`, type.scale);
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

function averageSql([value]: Inputs, { call, apply }: AggregateSqlContext): string {
  if (call.type.kind === 'double') return apply('avg', [value]);
  return meanSql(apply('sum', [value]), sumType(value.type), apply('count', [value]), call.type);
}

const splitSum = (call: AggregateCall): SplitAggregate =>
  mergedBy([partialSum(call)], (total) => plainCall(call.name, [total], call.type));

const splitAverage = (call: AggregateCall): SplitAggregate =>
  mergedBy([partialSum(call), countOf(call)], (total, count) => plainCall('merged_avg', [total, count], call.type));

/** The sum of no partial counts is NULL, but the count is zero. */
function splitCount(call: AggregateCall, context: CallContext): SplitAggregate {
  return {
    partials: [call],
    merge: (columns) => [plainCall('sum', columns, BIGINT)],
    finish: (merged) => context.call('coalesce', ...merged, literal(0n, BIGINT)),
  };
}

function countTrue({ args }: AggregateCall): KernelAggregate {
  const branches = args.map((when) => ({ when, result: literal(true, BOOLEAN) }));
  return { kind: 'count', value: { kind: 'case', branches, otherwise: literal(null, BOOLEAN), type: BOOLEAN } };
}

function tryAverageSql(args: Inputs, context: AggregateSqlContext): string {
  const { call, apply } = context;
  if (call.type.kind === 'double') return apply('avg', args);
  const mean = lambda((total, count) => `TRY(${meanSql(total, sumType(args[0].type), count, call.type)})`);
  return `invoke(${mean}, ${trySumSql(args, context)}, ${apply('count', args)})`;
}

const SUM = { takes: [NUMBER_OR_INTERVAL], returns: ([x]: readonly [Expr, ...Expr[]]) => sumType(x.type) } as const;
const AVERAGE = { ...SUM, returns: ([x]: readonly [Expr, ...Expr[]]) => averageType(x.type) } as const;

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
    kernel: ({ args: [value, other] }) => (value && !other ? { kind: 'count', value } : undefined),
  }),
  aggregate({
    name: 'count_if',
    usage: 'count_if(condition)',
    summary: 'The number of rows where the condition is true.',
    takes: [BOOLEAN],
    returns: BIGINT,
    sql: ([condition], { apply }) => apply('count', [`nullif(${condition}, false)`]),
    split: splitCount,
    kernel: countTrue,
  }),
  aggregate({
    name: 'sum',
    usage: 'sum(x)',
    summary: 'The total: BIGINT for integers, ten more digits for decimals.',
    ...SUM,
    sql: sumSql,
    split: splitSum,
    kernel: ({ args: [value] }) => value && { kind: 'sum', value },
  }),
  aggregate({
    name: 'try_sum',
    usage: 'try_sum(x)',
    summary: 'The total, or NULL if it overflows.',
    ...SUM,
    sql: trySumSql,
  }),
  aggregate({
    name: 'avg',
    aliases: ['mean'],
    usage: 'avg(x)',
    summary: 'The mean: DOUBLE, or four more decimal places for decimals.',
    ...AVERAGE,
    sql: averageSql,
    split: splitAverage,
    kernel: (call) => ({ kind: 'mean', total: partialSum(call), count: countOf(call) }),
  }),
  aggregate({
    name: 'try_avg',
    usage: 'try_avg(x)',
    summary: 'The mean, or NULL if it overflows.',
    ...AVERAGE,
    sql: tryAverageSql,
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
