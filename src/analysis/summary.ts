import { cast, type FunctionContext, resolveAggregate, resolveScalar } from '../functions/index.js';
import { type AggregateCall, type Attribute, type Expr, literal, newAttribute } from '../plan/expression.js';
import type { LogicalPlan, Named } from '../plan/logical.js';
import { percentileOf } from '../plan/summary.js';
import { DOUBLE, INT, isNumeric, STRING } from '../values/types.js';
import { attributesIn, reshape, type Scope } from './scope.js';

/** One column's statistics as text. Adds the aggregates that they need to `aggregates`. */
function statisticsOf(
  column: Attribute,
  statistics: readonly string[],
  aggregates: Named<AggregateCall>[],
  functions: FunctionContext,
): Expr[] {
  const aggregate = (name: string, args: readonly Expr[], distinct = false): Attribute => {
    const value = resolveAggregate(name, args, { distinct, ignoreNulls: false, orderBy: [] }, functions);
    const attribute = newAttribute(name, value.type);
    aggregates.push({ attribute, value });
    return attribute;
  };
  const number = isNumeric(column.type) ? column : cast(column, DOUBLE, functions, 'try');
  // Each call would hold all the values, so one finds every percentile.
  const fractions = statistics.flatMap((statistic) => percentileOf(statistic) ?? []);
  const list = fractions.map((fraction) => literal(fraction, DOUBLE));
  const percentiles = list[0] && aggregate('percentile_approx', [number, resolveScalar('array', list, functions)]);
  const valueOfStatistic = (name: string): Expr => {
    const index = fractions.indexOf(percentileOf(name) ?? -1);
    if (percentiles && index >= 0) return resolveScalar('get', [percentiles, literal(index, INT)], functions);
    if (name === 'count_distinct') return aggregate('count', [column], true);
    return aggregate(name, [name === 'mean' || name === 'stddev' ? number : column]);
  };
  return statistics.map((statistic) => cast(valueOfStatistic(statistic.toLowerCase()), STRING, functions));
}

/** A row for each statistic, and a column of text for each column of numbers or strings. It reads the rows once. */
export function summarize(statistics: readonly string[], input: Scope, functions: FunctionContext): Scope {
  const array = (items: readonly Expr[]): Expr => resolveScalar('array', items, functions);
  const chosen = input.columns.filter(({ attribute: { type } }) => isNumeric(type) || type.kind === 'string');
  const aggregates: Named<AggregateCall>[] = [];
  const lists = attributesIn(chosen).map((column) => array(statisticsOf(column, statistics, aggregates, functions)));
  const [element, position] = [newAttribute('summary', STRING), newAttribute('position', INT)];
  const plan: LogicalPlan = {
    kind: 'generate',
    input: { kind: 'aggregate', input: input.plan, groups: [], aggregates },
    array: array(statistics.map((statistic) => literal(statistic, STRING))),
    element,
    position,
    outer: false,
  };
  const values = chosen.map(({ name }, i) => ({
    name,
    value: resolveScalar('get', [lists[i] as Expr, position], functions),
  }));
  const { beneath: _, ...scope } = reshape({ plan, columns: [] }, [{ name: 'summary', value: element }, ...values]);
  return scope;
}
