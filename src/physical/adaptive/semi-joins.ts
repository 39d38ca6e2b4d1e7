// Where repeated rows make no difference, a join that would only repeat them need only test for a match.
import { isDeterministic } from '../../functions/index.js';
import { callsUserFunction } from '../../plan/expression-tree.js';
import type { Join, LogicalPlan } from '../../plan/logical.js';
import { expressionsOf } from '../../plan/plan-tree.js';
import { isLateral, outputIds, usedBy, withInputs } from '../../rules/traversal.js';
import { distinctValues } from '../distinct-values.js';
import { splitCondition } from '../join-keys.js';
import { otherSide, type Side } from '../plan.js';
import { type Facts, planPhysical } from '../planner.js';

/** With fewer matches for a row than this, DuckDB's freedom to order inner joins is worth more. */
const MIN_MATCHES = 4;

/** The columns that are read of a plan whose repeated rows make no difference. */
type Needed = ReadonlySet<number>;

function onlyRepeats(join: Join, side: Side, needed: Needed, facts: Facts): boolean {
  if ([...outputIds(join[side])].some((id) => needed.has(id))) return false;
  const sides = { left: planPhysical(join.left, facts), right: planPhysical(join.right, facts) };
  const { keys } = splitCondition(join.condition, sides.left.output, sides.right.output);
  const values = keys.reduce((count, key) => count * (distinctValues(sides[side], key[side]) ?? Infinity), 1);
  return keys.length > 0 && sides[side].estimate.rows >= MIN_MATCHES * values;
}

function rewriteJoin(join: Join, needed: Needed | undefined, facts: Facts): LogicalPlan {
  if (isLateral(join)) return join;
  const isOpen = needed && join.type === 'inner' && !join.leftHint && !join.rightHint;
  const tested = isOpen && (['right', 'left'] as const).find((side) => onlyRepeats(join, side, needed, facts));
  const plan: Join = tested ? { ...join, type: 'semi', left: join[otherSide(tested)], right: join[tested] } : join;
  const onlyTests = plan.type === 'semi' || plan.type === 'anti';
  const beneath = needed && usedBy(plan, needed);
  const left = withSemiJoins(plan.left, facts, beneath);
  const right = withSemiJoins(plan.right, facts, onlyTests ? usedBy(plan) : beneath);
  return left === plan.left && right === plan.right ? plan : { ...plan, left, right };
}

/** Turns inner joins into semi joins beneath a DISTINCT, and on the side that a semi or anti join only tests. */
export function withSemiJoins(plan: LogicalPlan, facts: Facts, needed?: Needed): LogicalPlan {
  if (plan.kind === 'shared') return plan;
  const isDistinct = plan.kind === 'aggregate' && plan.aggregates.length === 0;
  // A repeated row would be given another value.
  const varies =
    (needed || isDistinct) && expressionsOf(plan).some((expr) => !isDeterministic(expr) || callsUserFunction(expr));
  if (plan.kind === 'join') return rewriteJoin(plan, varies ? undefined : needed, facts);
  const passesOn = isDistinct || (needed && (plan.kind === 'project' || plan.kind === 'filter'));
  const beneath = passesOn && !varies ? usedBy(plan, plan.kind === 'filter' ? needed : undefined) : undefined;
  return withInputs(plan, (input) => withSemiJoins(input, facts, beneath));
}
