import type { Attribute, Expr } from '../plan/expression.js';
import { conjunctsOf } from '../plan/expression-tree.js';
import type { Aggregate, Join, LogicalPlan, Named } from '../plan/logical.js';
import { expressionsOf } from '../plan/plan-tree.js';
import { isFloating, isNested } from '../values/types.js';
import { isLateral, outputIds, usesAny, withInputs } from './traversal.js';

/** Columns on which no two rows agree, where a grouping shows it. */
function uniqueKeyOf(plan: LogicalPlan): readonly (Attribute | undefined)[] | undefined {
  if (plan.kind === 'aggregate') return plan.groupingSets ? undefined : plan.groups.map((group) => group.attribute);
  if (plan.kind === 'filter') return uniqueKeyOf(plan.input);
  if (plan.kind !== 'project') return undefined;
  return uniqueKeyOf(plan.input)?.map(
    (key) => plan.items.find(({ value }) => value.kind === 'attribute' && value.id === key?.id)?.attribute,
  );
}

function matchesAtMostOnce(side: LogicalPlan, condition: Expr | undefined): boolean {
  const own = outputIds(side);
  const pins = (key: Attribute | undefined, conjunct: Expr): boolean =>
    conjunct.kind === 'call' &&
    conjunct.name === '=' &&
    conjunct.args.some((arg) => arg.kind === 'attribute' && arg.id === key?.id) &&
    conjunct.args.some((arg) => !usesAny(arg, own));
  return uniqueKeyOf(side)?.every((key) => conjunctsOf(condition).some((conjunct) => pins(key, conjunct))) ?? false;
}

function ignoresRepeats({ aggregates }: Aggregate): boolean {
  return aggregates.every(({ value }) => value.distinct || value.name === 'min' || value.name === 'max');
}

/** A grouping also makes 0.0 of -0.0, so one by floating-point values does more than remove repeats. */
function isDistinct({ groups, aggregates, groupingSets }: Aggregate): boolean {
  const isExact = ({ value }: Named): boolean => !isFloating(value.type) && !isNested(value.type);
  return aggregates.length === 0 && !groupingSets && groups.length > 0 && groups.every(isExact);
}

function keptSide(join: Join, used: readonly Expr[], repeatsMatter: boolean): LogicalPlan | undefined {
  if ((join.type !== 'left' && join.type !== 'right') || isLateral(join)) return undefined;
  const padded = join.type === 'left' ? join.right : join.left;
  const ids = outputIds(padded);
  if (used.some((expr) => usesAny(expr, ids))) return undefined;
  return !repeatsMatter || matchesAtMostOnce(padded, join.condition) ? join[join.type] : undefined;
}

/**
 * Removes an outer join none of whose padded side is used, as in a view that looks up more than a query asks for.
 * Such a join still repeats a row that has several matches, so it goes only if there can be none, or nothing counts them.
 * Where nothing counts them, a DISTINCT goes too.
 */
export function dropIdleSteps(plan: LogicalPlan, repeatsMatter = true): LogicalPlan {
  if (plan.kind !== 'project' && plan.kind !== 'aggregate') return withInputs(plan, (input) => dropIdleSteps(input));
  if (plan.kind === 'aggregate' && !repeatsMatter && isDistinct(plan))
    return dropIdleSteps({ kind: 'project', input: plan.input, items: plan.groups }, false);
  const used = expressionsOf(plan);
  const mattersBeneath = plan.kind === 'aggregate' ? !ignoresRepeats(plan) : repeatsMatter;
  const kept = plan.input.kind === 'join' ? keptSide(plan.input, used, mattersBeneath) : undefined;
  if (kept) return dropIdleSteps({ ...plan, input: kept }, repeatsMatter);
  return withInputs(plan, (input) => dropIdleSteps(input, mattersBeneath));
}
