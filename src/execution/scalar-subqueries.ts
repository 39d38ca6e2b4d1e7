import { UnshuffleError } from '../errors/error.js';
import { type Expr, literal, type Subquery } from '../plan/expression.js';
import { mapOperands, operandsOf } from '../plan/expression-tree.js';
import type { LogicalPlan } from '../plan/logical.js';
import { expressionsOf, inputsOf, mapExpressions, mapInputs, outerReferences } from '../plan/plan-tree.js';
import type { Scalar } from '../values/scalars.js';
import { isNested } from '../values/types.js';

function constantSubqueries(expr: Expr): Subquery[] {
  const isConstant =
    expr.kind === 'subquery' &&
    expr.test === 'scalar' &&
    !isNested(expr.type) &&
    outerReferences(expr.plan).length === 0;
  return isConstant ? [expr] : operandsOf(expr).flatMap(constantSubqueries);
}

/** A shared plan is left alone: it may not need to run at all, and its cache must see every table that it reads. */
function findAll(plan: LogicalPlan): Subquery[] {
  return plan.kind === 'shared'
    ? []
    : [...expressionsOf(plan).flatMap(constantSubqueries), ...inputsOf(plan).flatMap(findAll)];
}

/** Runs each uncorrelated scalar subquery and puts its value in its place, so that `day = (SELECT max(day) ...)` prunes. */
export async function withSubqueryValues(
  plan: LogicalPlan,
  evaluate: (plan: LogicalPlan) => Promise<Scalar[][]>,
): Promise<LogicalPlan> {
  const values = new Map<LogicalPlan, Expr>();
  for (const subquery of findAll(plan)) {
    if (values.has(subquery.plan)) continue;
    const isOneRow = (node: LogicalPlan): boolean =>
      node.kind === 'project'
        ? isOneRow(node.input)
        : node.kind === 'aggregate' && node.groups.length === 0 && !node.groupingSets;
    const rows = await evaluate(
      isOneRow(subquery.plan) ? subquery.plan : { kind: 'limit', input: subquery.plan, count: 2, offset: 0 },
    );
    if (rows.length > 1) {
      throw new UnshuffleError(
        'SCALAR_SUBQUERY_TOO_MANY_ROWS',
        'A subquery used as a value gave more than one row. Aggregate it, or add a filter or LIMIT 1.',
      );
    }
    values.set(subquery.plan, literal(rows[0]?.[0] ?? null, subquery.type));
  }
  if (values.size === 0) return plan;
  const replace = (expr: Expr): Expr =>
    (expr.kind === 'subquery' && values.get(expr.plan)) || mapOperands(expr, replace);
  const rewrite = (node: LogicalPlan): LogicalPlan =>
    node.kind === 'shared' ? node : mapExpressions(mapInputs(node, rewrite), replace);
  return rewrite(plan);
}
