import { newAttribute } from '../plan/expression.js';
import type { NotedPlan } from '../plan/logical.js';
import type { Parameters } from '../plan/syntax/expression.js';
import type { Query } from '../plan/syntax/query.js';
import { type AnalysisContext, newEnvironment } from './environment.js';
import { analyzeQuery } from './queries.js';

export { isDeterministicPlan, isRepeatable } from './determinism.js';
export type { AnalysisContext } from './environment.js';

/** Resolves every name in a query and gives every expression its type. The plan's output has the result's column names. */
export async function analyze(query: Query, context: AnalysisContext, parameters?: Parameters): Promise<NotedPlan> {
  const environment = newEnvironment(context, parameters);
  const { plan, columns } = await analyzeQuery(query, environment);
  const items = columns.map(({ name, attribute }) => ({
    attribute: name === attribute.name ? attribute : newAttribute(name, attribute.type),
    value: attribute,
  }));
  return { plan: { kind: 'project', input: plan, items }, notes: environment.analysis.notes };
}
