import type { AggregateCall } from '../../plan/expression.js';
import { literal } from '../../plan/expression.js';
import { BIGINT, DOUBLE, STRING } from '../../values/types.js';
import { constantOf, NUMERIC } from '../parameters.js';
import { once, transformed, when, withValues } from '../sql.js';
import {
  type AggregateFunction,
  type AggregateSqlContext,
  aggregate,
  type Input,
  type SplitAggregate,
} from './definition.js';
import { countOf, mergedBy, plainCall, sibling } from './split.js';

const sumOver = (list: string, term: (item: string) => string): string => `list_sum(${transformed(list, term)})`;

function splitSpread(call: AggregateCall): SplitAggregate {
  const moments = ['avg', 'var_pop'].map((name) => sibling(call, name, call.args, DOUBLE));
  return mergedBy([countOf(call), ...moments], (...columns) =>
    plainCall('merged_spread', [...columns, literal(call.name, STRING)], DOUBLE),
  );
}

/** Adds the spread of the parts' means to that within them. Sums of raw squares would lose the digits that matter. */
function mergedSpreadSql(parts: string, name: string): string {
  const rows = sumOver(parts, (part) => `${part}['rows']`);
  return withValues([rows, sumOver(parts, (part) => `${part}['rows'] * ${part}['mean']`)], (count, total) => {
    const squares = sumOver(
      parts,
      (part) => `${part}['rows'] * (${part}['variance'] + pow(${part}['mean'] - ${total} / ${count}, 2))`,
    );
    const variance = `${squares} / ${name.endsWith('_samp') ? `nullif(${count} - 1, 0)` : count}`;
    return name.startsWith('stddev') ? `sqrt(${variance})` : variance;
  });
}

function spread(name: string, summary: string, aliases: string[] = []): AggregateFunction {
  const sql = (args: readonly Input[], { apply }: AggregateSqlContext): string => apply(name, args);
  return aggregate({
    name,
    aliases,
    usage: `${name}(x)`,
    summary,
    takes: [DOUBLE],
    returns: DOUBLE,
    sql,
    split: splitSpread,
  });
}

/** DuckDB's own versions work from sums of raw powers, which fail on values far from zero, so these take two passes. */
function shape(
  name: string,
  summary: string,
  formula: (count: string, moment: (power: number) => string) => string,
): AggregateFunction {
  return aggregate({
    name,
    usage: `${name}(x)`,
    summary,
    takes: [DOUBLE],
    returns: DOUBLE,
    sql: ([x], { apply }) =>
      once(apply('list', [x], `${x} IS NOT NULL`), (values) =>
        once(`list_avg(${values})`, (mean) => {
          const moment = (power: number): string => sumOver(values, (value) => `pow(${value} - ${mean}, ${power})`);
          const varies = `list_min(${values}) <> list_max(${values}) OR NOT isfinite(${mean})`;
          return when(varies, formula(`len(${values})`, moment));
        }),
      ),
  });
}

type PairSql = (of: (name: string) => string) => string;

function paired(name: string, summary: string, sql: PairSql = (of) => of(name)): AggregateFunction {
  return aggregate({
    name,
    usage: `${name}(y, x)`,
    summary,
    takes: [DOUBLE, DOUBLE],
    returns: name === 'regr_count' ? BIGINT : DOUBLE,
    sql: (args, { apply }) => sql((duckName) => apply(duckName, args)),
  });
}

const unlessConstant =
  (name: string): PairSql =>
  (of) =>
    when(`${of('regr_sxx')} <> 0`, of(name));

export const STATISTICS_AGGREGATES: readonly AggregateFunction[] = [
  spread('stddev_samp', 'The standard deviation of a sample.', ['stddev', 'std']),
  spread('stddev_pop', 'The standard deviation of a population.'),
  spread('var_samp', 'The variance of a sample.', ['variance']),
  spread('var_pop', 'The variance of a population.'),
  aggregate({
    name: 'merged_spread',
    internal: true,
    takes: [BIGINT, NUMERIC, NUMERIC, STRING],
    returns: DOUBLE,
    sql([rows, mean, variance, name], { apply }) {
      const part = `{'rows': CAST(${rows} AS DOUBLE), 'mean': ${mean}, 'variance': ${variance}}`;
      return once(apply('list', [part], `${rows} > 0`), (parts) =>
        mergedSpreadSql(parts, String(constantOf(name.expr))),
      );
    },
  }),
  shape(
    'skewness',
    'The skewness of a population.',
    (count, moment) => `sqrt(${count}) * ${moment(3)} / pow(${moment(2)}, 1.5)`,
  ),
  shape(
    'kurtosis',
    'The excess kurtosis of a population.',
    (count, moment) => `${count} * ${moment(4)} / pow(${moment(2)}, 2) - 3`,
  ),
  paired('corr', "Pearson's correlation.", (of) =>
    when(`${of('regr_count')} > 1`, `${of('regr_sxy')} // sqrt(${of('regr_sxx')} * ${of('regr_syy')})`),
  ),
  paired('covar_samp', 'The covariance of a sample.'),
  paired('covar_pop', 'The covariance of a population.'),
  paired('regr_count', 'The number of rows where neither is NULL.'),
  paired('regr_slope', 'The slope of the least-squares line.', unlessConstant('regr_slope')),
  paired('regr_intercept', 'The intercept of the least-squares line.', unlessConstant('regr_intercept')),
  paired('regr_r2', 'The coefficient of determination.', unlessConstant('regr_r2')),
  paired('regr_avgx', 'The mean of x where neither is NULL.'),
  paired('regr_avgy', 'The mean of y where neither is NULL.'),
  paired('regr_sxx', 'The sum of the squared deviations of x.'),
  paired('regr_syy', 'The sum of the squared deviations of y.'),
  paired('regr_sxy', 'The sum of the products of the deviations.'),
];
