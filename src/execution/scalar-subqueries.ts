import { UnshuffleError } from '../errors/error.js';
import { type Expr, literal, type Subquery } from '../plan/expression.js';
import { mapOperands, operandsOf } from '../plan/expression-tree.js';
import type { LogicalPlan } from '../plan/logical.js';
import { expressionsOf, inputsOf, mapExpressions, mapInputs, outerReferences } from '../plan/plan-tree.js';
import { mergeSubqueries } from '../rules/merge-subqueries.js';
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

const isOneRow = (plan: LogicalPlan): boolean =>
  plan.kind === 'project'
    ? isOneRow(plan.input)
    : plan.kind === 'aggregate' && plan.groups.length === 0 && !plan.groupingSets;

/** Runs each uncorrelated scalar subquery and puts its value in its place, so that `day = (SELECT max(day) ...)` prunes. */
export async function withSubqueryValues(
  plan: LogicalPlan,
  evaluate: (plan: LogicalPlan) => Promise<Scalar[][]>,
): Promise<LogicalPlan> {
  const values = new Map<LogicalPlan, Scalar>();
  for (const merged of mergeSubqueries([...new Set(findAll(plan).map((subquery) => subquery.plan))])) {
    const [row, other] = await evaluate(
      isOneRow(merged.plan) ? merged.plan : { kind: 'limit', input: merged.plan, count: 2, offset: 0 },
    );
    if (other) {
      throw new UnshuffleError(
        'SCALAR_SUBQUERY_TOO_MANY_ROWS',
        'A subquery used as a value gave more than one row. Aggregate it, or add a filter or LIMIT 1.',
      );
    }
    for (const [i, alike] of merged.subqueries.entries()) for (const each of alike) values.set(each, row?.[i] ?? null);
  }
  if (values.size === 0) return plan;
  const replace = (expr: Expr): Expr =>
    expr.kind === 'subquery' && values.has(expr.plan)
      ? literal(values.get(expr.plan) ?? null, expr.type)
      : mapOperands(expr, replace);
  const rewrite = (node: LogicalPlan): LogicalPlan =>
    node.kind === 'shared' ? node : mapExpressions(mapInputs(node, rewrite), replace);
  return rewrite(plan);
}
