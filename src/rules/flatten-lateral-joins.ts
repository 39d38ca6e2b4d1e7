import { allOf, conjunctsOf } from '../plan/expression-tree.js';
import { type Join, type LogicalPlan, outputOf } from '../plan/logical.js';
import { filterBy, passThrough } from '../plan/plan-building.js';
import { decorrelate } from './correlation.js';
import { bottomUp, isLateral } from './traversal.js';

/** Runs a plan that starts from the one empty row on each row of `left` instead, keeping that row's columns. */
function graft(plan: LogicalPlan, left: LogicalPlan): LogicalPlan | undefined {
  if (plan.kind === 'values') return plan.rows.length === 1 && plan.output.length === 0 ? left : undefined;
  if (plan.kind !== 'project' && plan.kind !== 'filter' && plan.kind !== 'generate') return undefined;
  const input = graft(plan.input, left);
  if (!input) return undefined;
  if (plan.kind !== 'project') return { ...plan, input };
  return { ...plan, input, items: [...outputOf(left).map(passThrough), ...plan.items] };
}

/** A lateral subquery that uses the left row only in its filters is a plain join on those filters. */
function asPlainJoin(join: Join): Join | undefined {
  const right = decorrelate(join.right, join.left);
  return (
    right && { ...join, right: right.plan, condition: allOf([...right.conditions, ...conjunctsOf(join.condition)]) }
  );
}

/** `t, LATERAL explode(t.xs)` reads no second table, so it needs no join. A left join would have to keep unmatched rows. */
export function flattenLateralJoins(plan: LogicalPlan): LogicalPlan {
  return bottomUp(plan, (node) => {
    if (node.kind !== 'join' || (node.type !== 'inner' && node.type !== 'left') || !isLateral(node)) return node;
    const grafted = node.type === 'inner' && graft(node.right, node.left);
    return grafted ? filterBy(grafted, conjunctsOf(node.condition)) : (asPlainJoin(node) ?? node);
  });
}
