import { partition } from '../collections/lists.js';
import type { Attribute, Expr } from '../plan/expression.js';
import { attributesOf, conditionOf, conjunctsOf, hasSubquery } from '../plan/expression-tree.js';
import { type LogicalPlan, outputOf } from '../plan/logical.js';
import { filterBy, idsOf, isPassThrough, ONE_ROW, projectTo } from '../plan/plan-building.js';
import { mapInputs } from '../plan/plan-tree.js';
import { isLateral, outputIds, usesAny, usesOnly } from './traversal.js';

export interface Chain {
  readonly relations: readonly LogicalPlan[];
  readonly conditions: readonly Expr[];
}

/** The relations of a run of inner joins. A hinted join ends the run, as its hint is about those two sides. */
export function chainOf(plan: LogicalPlan): Chain {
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

/**
 * Joins relations in order, except that each waits until a condition links it to those already joined.
 * Given the columns that are `wanted`, it drops the others as soon as it can.
 */
export function joinChain(
  chain: Chain,
  wanted?: readonly Attribute[],
): { joined: LogicalPlan; unused: readonly Expr[] } {
  let [joined = ONE_ROW, ...waiting] = chain.relations;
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
    if (!wanted) continue;
    const needed = idsOf([...wanted, ...unused.flatMap(attributesOf)]);
    joined = projectTo(
      joined,
      outputOf(joined).filter(({ id }) => needed.has(id)),
    );
  }
  return { joined, unused };
}

/** Keeps the written order, but for relations that it would join with no condition. */
export function reorderJoins(plan: LogicalPlan): LogicalPlan {
  const chain = plan.kind === 'join' || plan.kind === 'filter' ? chainOf(plan) : undefined;
  if (!chain || chain.relations.length < 3) return mapInputs(plan, reorderJoins);
  const { joined, unused } = joinChain({ ...chain, relations: chain.relations.map(reorderJoins) });
  return filterBy(joined, unused);
}
