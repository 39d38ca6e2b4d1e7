import { resolveScalar } from '../../functions/index.js';
import { type Partitioning, projected } from '../../physical/partitioning.js';
import type { Physical } from '../../physical/plan.js';
import type { Expr } from '../../plan/expression.js';
import type { Run } from '../run.js';
import { isShuffleJoin } from './region.js';

/**
 * How a stage's rows are spread over its tasks, which can be more than its plan claims. Like Spark's, the plan forgets the
 * partitioning at a full outer join, yet each row stays in the partition of whichever side's key it has.
 */
export function spreadOf(plan: Physical, run: Run): Partitioning {
  if (plan.kind === 'project') return projected(spreadOf(plan.input, run), plan.items);
  if (plan.kind === 'filter') return spreadOf(plan.input, run);
  if (!isShuffleJoin(plan) || plan.origin.type !== 'full') return plan.partitioning;
  const [left, right] = [plan.left.partitioning, plan.right.partitioning];
  if (left.kind !== 'hash' || right.kind !== 'hash') return plan.partitioning;
  const either = (a: Expr, b: Expr): Expr => resolveScalar('coalesce', [a, b], run.functions);
  const keys = left.keys.map((equals, i) =>
    equals.flatMap((a) => (right.keys[i] ?? []).flatMap((b) => [either(a, b), either(b, a)])),
  );
  return { ...left, keys };
}
