import { partition } from '../collections/lists.js';
import type { Expr } from '../plan/expression.js';
import { conditionOf, conjunctsOf, hasSubquery } from '../plan/expression-tree.js';
import type { LogicalPlan } from '../plan/logical.js';
import { filterBy, isPassThrough } from '../plan/plan-building.js';
import { mapInputs } from '../plan/plan-tree.js';
import { isLateral, outputIds, usesAny, usesOnly } from './traversal.js';

interface Chain {
  readonly relations: readonly LogicalPlan[];
  readonly conditions: readonly Expr[];
}

/** The relations of a run of inner joins. A hinted join ends the run, as its hint is about those two sides. */
function chainOf(plan: LogicalPlan): Chain {
  const alone = { relations: [plan], conditions: [] };
  if (plan.kind === 'join') {
    if (plan.type !== 'inner' || plan.leftHint || plan.rightHint || isLateral(plan)) return alone;
    const { relations, conditions } = chainOf(plan.left);
    return { relations: [...relations, plan.right], conditions: [...conditions, ...conjunctsOf(plan.condition)] };
  }
  if (plan.kind !== 'filter' && !(plan.kind === 'project' && plan.items.every(isPassThrough))) return alone;
  const { relations, conditions } = chainOf(plan.input);
  if (relations.length === 1) return alone;
  return {
    relations,
    conditions: plan.kind === 'filter' ? [...conditions, ...conjunctsOf(plan.predicate)] : conditions,
  };
}

/** Keeps the written order, except that a relation waits until a condition links it to those already joined. */
export function reorderJoins(plan: LogicalPlan): LogicalPlan {
  const chain = plan.kind === 'join' || plan.kind === 'filter' ? chainOf(plan) : undefined;
  if (!chain || chain.relations.length < 3) return mapInputs(plan, reorderJoins);

  let [joined = plan, ...waiting] = chain.relations.map(reorderJoins);
  let unused = chain.conditions;
  while (waiting[0]) {
    const leftIds = outputIds(joined);
    const linksTo = (relation: LogicalPlan) => {
      const rightIds = outputIds(relation);
      const both = new Set([...leftIds, ...rightIds]);
      return (condition: Expr) =>
        !hasSubquery(condition) &&
        usesAny(condition, leftIds) &&
        usesAny(condition, rightIds) &&
        usesOnly(condition, both);
    };
    const right: LogicalPlan = waiting.find((relation) => unused.some(linksTo(relation))) ?? waiting[0];
    const [links, rest] = partition(unused, linksTo(right));
    joined = {
      kind: 'join',
      type: 'inner',
      left: joined,
      right,
      condition: conditionOf(links),
    };
    waiting = waiting.toSpliced(waiting.indexOf(right), 1);
    unused = rest;
  }
  return filterBy(joined, unused);
}
