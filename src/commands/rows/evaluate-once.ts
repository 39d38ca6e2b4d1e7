// A change reads its source and subqueries in each pass and each attempt, and must get the same rows every time.
import { isDeterministic } from '../../functions/index.js';
import type { Attribute, Expr } from '../../plan/expression.js';
import { callsUserFunction, hasSubquery, mapOperands } from '../../plan/expression-tree.js';
import { type LogicalPlan, outputOf } from '../../plan/logical.js';
import { idsOf, projectTo, withoutRepeats } from '../../plan/plan-building.js';
import { expressionsOf, outerReferences, referencesOf, subqueryPlansOf } from '../../plan/plan-tree.js';
import { expressionsOfChange, mapChangeExpressions, type RowChange } from '../../plan/row-change.js';
import type { Table } from '../../tables/table.js';

/**
 * Whether a plan only picks rows and columns of one version of a table. Storing that would gain nothing and lose its
 * buckets. Buckets of another count are better lost: the planner might shuffle the target to meet them.
 */
function readsOneVersion(plan: LogicalPlan, target: Table): boolean {
  if (plan.kind === 'filter' || plan.kind === 'project')
    return (
      expressionsOf(plan).every((expr) => !hasSubquery(expr) && isDeterministic(expr) && !callsUserFunction(expr)) &&
      readsOneVersion(plan.input, target)
    );
  if (plan.kind !== 'scan' || (plan.source as Partial<Table>).version === undefined) return false;
  const count = plan.source.layout.bucketing?.count;
  return count === undefined || count === (target.layout.bucketing?.count ?? count);
}

/** Replaces the source and each uncorrelated subquery by what `store` makes of it, which must have the same columns. */
export async function evaluatedOnce(
  change: RowChange,
  target: Table,
  store: (plan: LogicalPlan) => Promise<LogicalPlan>,
): Promise<RowChange> {
  const once = async (plan: LogicalPlan, columns: readonly Attribute[]): Promise<LogicalPlan> => {
    if (readsOneVersion(plan, target)) return plan;
    return projectTo(await store(projectTo(plan, withoutRepeats(columns))), columns);
  };
  const exprs = expressionsOfChange(change);
  const used = idsOf(exprs.flatMap(referencesOf));
  const given = change.source ? outputOf(change.source) : [];
  const needed = withoutRepeats(given.filter(({ id }) => used.has(id)));
  const source = change.source && (await once(change.source, needed.length > 0 ? needed : given));
  const stored = new Map<LogicalPlan, LogicalPlan>();
  for (const plan of new Set(exprs.flatMap(subqueryPlansOf)))
    if (outerReferences(plan).length === 0) stored.set(plan, await once(plan, outputOf(plan)));
  const replace = (expr: Expr): Expr => {
    const replaced = mapOperands(expr, replace);
    return replaced.kind === 'subquery' ? { ...replaced, plan: stored.get(replaced.plan) ?? replaced.plan } : replaced;
  };
  return { ...mapChangeExpressions(change, replace), source };
}
