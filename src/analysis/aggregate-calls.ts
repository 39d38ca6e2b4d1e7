import { resolveAggregate } from '../functions/index.js';
import { type AggregateCall, type Attribute, literal } from '../plan/expression.js';
import { referencesOf } from '../plan/plan-tree.js';
import type { CallSyntax } from '../plan/syntax/expression.js';
import { errorAt } from '../sql/index.js';
import { INT } from '../values/types.js';
import { operandsOfAggregate } from './aggregation.js';
import { isCountOfRows, resolveArguments } from './arguments.js';
import { isRepeatable } from './determinism.js';
import type { ExprContext } from './environment.js';
import { located } from './environment.js';
import { lambdaParametersIn } from './expr-context.js';
import { resolveAll, resolveCondition, resolveSortKeys } from './expressions.js';
import { type Column, layerOf } from './scope.js';

export async function resolveAggregateCall(call: CallSyntax, context: ExprContext): Promise<AggregateCall> {
  const args = isCountOfRows(call, context) ? [literal(1, INT)] : await resolveArguments(call, context);
  const filterContext = { ...context, clause: 'FILTER' };
  const options = {
    distinct: call.distinct ?? false,
    ignoreNulls: call.ignoreNulls ?? false,
    filter: call.filter && (await resolveCondition(call.filter, filterContext, 'INVALID_AGGREGATE_FILTER')),
    orderBy: await resolveSortKeys(call.withinGroup ?? [], context),
  };
  return located(call, () => resolveAggregate(call.name, args, options, context.environment.functions));
}

const MISPLACED_AGGREGATE: Readonly<Record<string, string>> = {
  WHERE: 'INVALID_WHERE_CONDITION',
  'GROUP BY': 'GROUP_BY_AGGREGATE',
  FILTER: 'INVALID_AGGREGATE_FILTER',
  RETURN: 'USER_DEFINED_FUNCTIONS',
  VALUES: 'INVALID_INLINE_TABLE',
};

function isOuter(attribute: Attribute, { environment: { outer } }: ExprContext): boolean {
  const isIn = (layer: readonly Column[]) => layer.some((column) => column.attribute.id === attribute.id);
  return outer !== undefined && (outer.layers.some(isIn) || isOuter(attribute, outer));
}

/** An aggregate without OVER, or a grouping indicator. */
export async function resolveGroupedCall(call: CallSyntax, context: ExprContext): Promise<Attribute> {
  const { aggregation, clause } = context;
  if (context.within === 'aggregate' && clause !== 'FILTER') {
    const message = 'An aggregate function cannot contain another. Compute the inner one in a subquery.';
    throw errorAt('NESTED_AGGREGATE_FUNCTION', message, call.at);
  }
  const layers = aggregation ? [layerOf(aggregation.input), ...context.layers] : context.layers;
  const inside: ExprContext = { ...context, layers, aggregation: undefined, steps: undefined, within: 'aggregate' };
  if (call.name === 'grouping' || call.name === 'grouping_id') {
    if (aggregation) return aggregation.addIndicator(call, await resolveAll(call.args, inside));
    throw errorAt('UNSUPPORTED_GROUPING_EXPRESSION', `\`${call.name}\` cannot be used in ${clause}.`, call.at);
  }
  const resolved = await resolveAggregateCall(call, inside);
  const operands = operandsOfAggregate(resolved);
  if (!operands.every(isRepeatable)) {
    const message = `\`${call.name}\` cannot take a random value. Select it as a column in a subquery first.`;
    throw errorAt('AGGREGATE_FUNCTION_WITH_NONDETERMINISTIC_EXPRESSION', message, call.at);
  }
  const used = operands.flatMap(referencesOf);
  const outer = context.environment.outer;
  // In a subquery of HAVING, a filter may use an aggregate of the groups that HAVING tests.
  const isOfOuterGroups = used.length > 0 && used.every((attribute) => outer?.aggregation?.isInput(attribute));
  if (isOfOuterGroups && outer?.aggregation && outer.clause === 'HAVING' && clause === 'WHERE')
    return outer.aggregation.add(resolved);
  if (!aggregation) {
    const message = `The aggregate \`${call.name}\` cannot be used in ${clause}. Use it in SELECT or HAVING.`;
    throw errorAt(MISPLACED_AGGREGATE[clause] ?? 'UNSUPPORTED_EXPR_FOR_OPERATOR', message, call.at);
  }
  const correlated = used.find((attribute) => isOuter(attribute, context));
  if (correlated) {
    const message = `\`${call.name}\` cannot aggregate \`${correlated.name}\`, a column of the outer query. Use that column in the subquery's WHERE, or outside the subquery.`;
    throw errorAt('UNSUPPORTED_SUBQUERY_EXPRESSION_CATEGORY', message, call.at);
  }
  const parameters = lambdaParametersIn(context);
  const computed = used.find((attribute) => context.steps?.defines(attribute) || parameters.includes(attribute));
  if (!computed) return aggregation.add(resolved);
  const message = `\`${call.name}\` cannot aggregate \`${computed.name}\`, which this SELECT computes. Use a subquery.`;
  throw errorAt('MISSING_ATTRIBUTES', message, call.at);
}
