import type { Query } from '../plan/syntax/query.js';
import type { Environment } from './environment.js';
import { checkPlanDepth, countQueryPart } from './limits.js';
import { fromOrigin } from './origins.js';
import type { Scope } from './scope.js';

export async function analyzeQuery(query: Query, environment: Environment): Promise<Scope> {
  const { analysis } = environment;
  countQueryPart(analysis);
  // Unwinds the stack, so that a chain of any length gets as far as the check of its depth.
  await Promise.resolve();
  const scope = { ...(await analysis.analyzeNode(query, fromOrigin(query, environment))) };
  checkPlanDepth(scope.plan, analysis);
  const uses = analysis.uses.get(query) ?? [];
  uses.push(scope);
  analysis.uses.set(query, uses);
  return scope;
}
