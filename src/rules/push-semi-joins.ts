import { canFail } from '../functions/index.js';
import { hasSubquery } from '../plan/expression-tree.js';
import type { Join, LogicalPlan } from '../plan/logical.js';
import { isPassThrough } from '../plan/plan-building.js';
import { bottomUp, isLateral, outputIds, usesAny } from './traversal.js';

function push(semi: Join, into: LogicalPlan): LogicalPlan | undefined {
  if (into.kind === 'project' && into.items.every(isPassThrough)) {
    const input = push(semi, into.input);
    return input && { ...into, input };
  }
  if (into.kind !== 'join' || into.type === 'full' || !semi.condition || isLateral(into)) return undefined;
  for (const [side, other] of [
    ['left', 'right'],
    ['right', 'left'],
  ] as const) {
    const isKept = into.type === 'inner' || into.type === side;
    if (isKept && !usesAny(semi.condition, outputIds(into[other])))
      return { ...into, [side]: push(semi, into[side]) ?? { ...semi, left: into[side] } };
  }
  return undefined;
}

/** Moves a semi or anti join down to the one side that it tests, as it is only a filter. It never enters a side that is padded with NULLs. */
export function pushSemiJoins(plan: LogicalPlan): LogicalPlan {
  return bottomUp(plan, (node) => {
    if (node.kind !== 'join' || (node.type !== 'semi' && node.type !== 'anti') || !node.condition) return node;
    const isPinned = node.leftHint || hasSubquery(node.condition) || canFail(node.condition) || isLateral(node);
    return (!isPinned && push(node, node.left)) || node;
  });
}
