import { type Join, otherSide, type Physical, type Side } from '../../physical/plan.js';
import { planPhysical, storedPlan } from '../../physical/planner.js';
import { type Join as LogicalJoin, type LogicalPlan, outputOf } from '../../plan/logical.js';
import { expressionsOf, inputsOf, outerReferences, subqueryPlansOf } from '../../plan/plan-tree.js';
import { storeLocalRows } from '../local-rows.js';
import type { Run } from '../run.js';
import { broadcastIfSmall, measureBroadcast } from './broadcast.js';
import { pruneByKeys } from './prune.js';
import { sharedRows } from './shared.js';

function broadcastSide(join: Join): Side | undefined {
  return join.build && join[join.build].kind === 'broadcast' ? join.build : undefined;
}

/** Settles a join's small side first, since what it holds decides the strategy and what the large side may skip. */
async function adaptJoin(origin: LogicalJoin, run: Run): Promise<void> {
  const replan = (): Join => planPhysical(origin, run) as Join;
  const adapted = new Set<Side>();
  const adaptSide = async (side: Side): Promise<void> => {
    if (!adapted.has(side)) await adaptJoins(origin[side], run);
    adapted.add(side);
  };
  const first = replan();
  if (first.strategy === 'LateralJoin') return adaptSide('left');
  const smaller = first.left.estimate.bytes < first.right.estimate.bytes ? 'left' : 'right';
  const small = broadcastSide(first) ?? smaller;
  await adaptSide(small);
  if (!broadcastSide(replan())) await broadcastIfSmall(replan(), run);

  const measured = new Set<Side>();
  const measure = async (): Promise<void> => {
    for (let side = broadcastSide(replan()); side && !measured.has(side); side = broadcastSide(replan())) {
      await adaptSide(side);
      await measureBroadcast(replan(), side, run);
      measured.add(side);
    }
  };
  await measure();
  await pruneByKeys(replan(), run);
  await adaptSide(otherSide(small));
  await measure();
}

async function adaptJoins(plan: LogicalPlan, run: Run): Promise<void> {
  if (run.stored.has(plan)) return;
  if (plan.kind === 'join') return adaptJoin(plan, run);
  for (const input of inputsOf(plan)) await adaptJoins(input, run);
}

/** Stores the user's rows, and what is shared, wherever they stand: even in a subquery, which is otherwise left to DuckDB. */
async function storeInputs(plan: LogicalPlan, run: Run): Promise<void> {
  if (plan.kind === 'local') {
    run.stored.set(plan, storedPlan(await run.once(plan.data, () => storeLocalRows(plan.data, run)), plan.output));
  } else if (plan.kind === 'shared' && outerReferences(plan).length === 0) {
    const rows = await sharedRows(plan, run, async () => void (await adapt(plan.input, run)));
    run.stored.set(plan, storedPlan(rows, outputOf(plan)));
  } else {
    for (const child of [...inputsOf(plan), ...expressionsOf(plan).flatMap(subqueryPlansOf)])
      await storeInputs(child, run);
  }
}

/** Runs the parts of a plan whose size or content bears on the rest, and gives the plan that those facts lead to. */
export async function adapt(plan: LogicalPlan, run: Run): Promise<Physical> {
  await storeInputs(plan, run);
  await adaptJoins(plan, run);
  return planPhysical(plan, run);
}
