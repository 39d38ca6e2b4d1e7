import type { LogicalPlan } from '../plan/logical.js';
import { expressionsOf, inputsOf, subqueryPlansOf } from '../plan/plan-tree.js';
import type { Located } from '../plan/syntax/expression.js';
import { errorAt } from '../sql/index.js';
import type { Analysis } from './environment.js';

// Later stages walk plans and expressions recursively; these keep them well inside the stack.
const MAX_PLAN_DEPTH = 1000;
/** How many levels of a plan one subquery counts for. */
const SUBQUERY_DEPTH = 8;
const MAX_EXPRESSION_DEPTH = 400;
/** A CTE, view or DataFrame counts once for each use, so a short query can be very large. */
const MAX_QUERY_PARTS = 20_000;

const ADVICE = 'Save an intermediate result as a table and continue from that.';

export function checkExpressionDepth(depth: number, { at }: Located): void {
  if (depth <= MAX_EXPRESSION_DEPTH) return;
  const message = `An expression is nested more than ${MAX_EXPRESSION_DEPTH} deep. Compute part of it as a column first.`;
  throw errorAt('QUERY_TOO_DEEP', message, at);
}

export function countQueryPart(analysis: Analysis): void {
  analysis.size += 1;
  if (analysis.size <= MAX_QUERY_PARTS) return;
  const message = `With every view, CTE and DataFrame expanded, the query has more than ${MAX_QUERY_PARTS} parts.`;
  throw errorAt('QUERY_TOO_LARGE', `${message} ${ADVICE}`);
}

function depthOf(plan: LogicalPlan, depths: Map<LogicalPlan, number>): number {
  const known = depths.get(plan);
  if (known) return known;
  const subqueries = expressionsOf(plan).flatMap((expr) => (expr.kind === 'attribute' ? [] : subqueryPlansOf(expr)));
  const beneath = [
    ...inputsOf(plan).map((input) => depthOf(input, depths)),
    ...subqueries.map((inner) => depthOf(inner, depths) + SUBQUERY_DEPTH),
  ];
  const depth = beneath.reduce((most, next) => Math.max(most, next), 0) + 1;
  depths.set(plan, depth);
  return depth;
}

export function checkPlanDepth(plan: LogicalPlan, { planDepths }: Analysis): void {
  if (depthOf(plan, planDepths) <= MAX_PLAN_DEPTH) return;
  throw errorAt('QUERY_TOO_DEEP', `The query stacks more than ${MAX_PLAN_DEPTH} operations. ${ADVICE}`);
}
