import { partition } from '../collections/lists.js';
import type { Expr } from '../plan/expression.js';
import { attributesOf, conditionOf, conjunctsOf, hasSubquery } from '../plan/expression-tree.js';
import { type LogicalPlan, outputOf } from '../plan/logical.js';
import { filterBy, idsOf, passThrough, withoutRepeats } from '../plan/plan-building.js';
import { outerReferences } from '../plan/plan-tree.js';
import { outputIds, usesAny } from './traversal.js';

/** A subquery's plan without its correlated conditions, which can be tested on its output instead. */
export interface Decorrelated {
  readonly plan: LogicalPlan;
  readonly conditions: readonly Expr[];
}

/** Lifts what it can. A condition cannot pass a limit, an aggregate, or a join that pads its side with NULLs. */
function lift(plan: LogicalPlan, outer: ReadonlySet<number>): Decorrelated {
  const split = (condition: Expr | undefined) =>
    partition(conjunctsOf(condition), (conjunct) => usesAny(conjunct, outer) && !hasSubquery(conjunct));
  switch (plan.kind) {
    case 'filter': {
      const inner = lift(plan.input, outer);
      const [correlated, plain] = split(plan.predicate);
      return { plan: filterBy(inner.plan, plain), conditions: [...inner.conditions, ...correlated] };
    }
    case 'project': {
      const { plan: input, conditions } = lift(plan.input, outer);
      const shown = idsOf(outputOf(plan));
      const needed = conditions.flatMap(attributesOf).filter(({ id }) => !outer.has(id) && !shown.has(id));
      return {
        plan: { ...plan, input, items: [...plan.items, ...withoutRepeats(needed).map(passThrough)] },
        conditions,
      };
    }
    case 'sort':
      return lift(plan.input, outer);
    case 'join': {
      if (plan.type === 'right' || plan.type === 'full') break;
      const left = lift(plan.left, outer);
      if (plan.type !== 'inner') return { plan: { ...plan, left: left.plan }, conditions: left.conditions };
      const right = lift(plan.right, outer);
      const [correlated, plain] = split(plan.condition);
      return {
        plan: { ...plan, left: left.plan, right: right.plan, condition: conditionOf(plain) },
        conditions: [...left.conditions, ...right.conditions, ...correlated],
      };
    }
  }
  return { plan, conditions: [] };
}

/** Succeeds if the subquery depends on nothing but `around`, and on that only in plain filters. */
export function decorrelate(subquery: LogicalPlan, around: LogicalPlan): Decorrelated | undefined {
  const references = outerReferences(subquery);
  if (references.length === 0) return { plan: subquery, conditions: [] };
  const outer = outputIds(around);
  if (!references.every(({ id }) => outer.has(id))) return undefined;
  const lifted = lift(subquery, outer);
  return outerReferences(lifted.plan).length === 0 ? lifted : undefined;
}
