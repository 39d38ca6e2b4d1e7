import { resolveScalar } from '../../functions/index.js';
import type { Expr } from '../../plan/expression.js';
import { sharedFields } from '../exchanges.js';
import { keyed, type Partitioning, projected } from '../partitioning.js';
import type { Physical } from '../plan.js';
import type { Facts } from '../planner.js';
import { isShuffleJoin } from './region.js';

/**
 * How a stage's rows are spread over its tasks, which can be more than its plan claims. Like Spark's, the plan forgets the
 * partitioning at a full outer join, yet each row stays in the partition of whichever side's key it has.
 */
export function spreadOf(plan: Physical, facts: Facts): Partitioning {
  if (plan.kind === 'project') return projected(spreadOf(plan.input, facts), plan.items);
  if (plan.kind === 'filter') return spreadOf(plan.input, facts);
  if (!isShuffleJoin(plan) || plan.origin.type !== 'full') return plan.partitioning;
  const either = (a: Expr, b: Expr): Expr => resolveScalar('coalesce', [a, b], facts.functions);
  return keyed(
    sharedFields(plan, (left, right) => left.flatMap((a) => right.flatMap((b) => [either(a, b), either(b, a)]))),
  );
}
