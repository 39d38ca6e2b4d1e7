import { isDeterministic } from '../functions/index.js';
import type { Expr } from '../plan/expression.js';
import type { LogicalPlan } from '../plan/logical.js';
import { expressionsOf, inputsOf, subqueryPlansOf } from '../plan/plan-tree.js';

/** Whether computing an expression twice, subqueries and all, gives the same value. */
export function isRepeatable(expr: Expr): boolean {
  return expr.kind === 'attribute' || (isDeterministic(expr) && subqueryPlansOf(expr).every(isDeterministicPlan));
}

function isDeterministicPlan(plan: LogicalPlan): boolean {
  return (
    plan.kind === 'shared' || (expressionsOf(plan).every(isRepeatable) && inputsOf(plan).every(isDeterministicPlan))
  );
}
