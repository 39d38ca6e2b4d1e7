import { broadcastSide, smallSide } from '../../physical/adaptive/broadcast.js';
import { mergesInstead } from '../../physical/adaptive/merge-instead.js';
import { narrowGroupings } from '../../physical/adaptive/narrow-groupings.js';
import { type Join, joinsOf, otherSide, type Physical, type Side } from '../../physical/plan.js';
import { materializedPlan, planPhysical } from '../../physical/planner.js';
import { WHOLE } from '../../physical/stages/graph.js';
import { type Join as LogicalJoin, type LogicalPlan, outputOf } from '../../plan/logical.js';
import { inputsOf, outerReferences } from '../../plan/plan-tree.js';
import { childrenOf } from '../../rules/traversal.js';
import { storeLocalRows } from '../duckdb/local-rows.js';
import { countRows } from '../duckdb/probes.js';
import { pruneByKeys } from '../duckdb/prune.js';
import { unlessItFails } from '../listing.js';
import type { Run } from '../run.js';
import { broadcastIfSmall, measureBroadcast } from './broadcast.js';
import { sharedRows } from './shared.js';

/** Settles a join's small side and then its large one, planning again after each thing learned. */
async function adaptJoin(origin: LogicalJoin, isBeneathJoin: boolean, run: Run): Promise<void> {
  let last: { readonly join: Join; readonly learned: number } | undefined;
  const replan = (): Join => {
    const learned = run.materialized.size + run.unbroadcastable.size + run.pruned.length;
    if (last?.learned !== learned) last = { join: planPhysical(origin, run) as Join, learned };
    return last.join;
  };
  const adapted = new Set<Side>();
  const adaptSide = async (side: Side): Promise<void> => {
    if (!adapted.has(side)) await adaptJoins(origin[side], run, true);
    adapted.add(side);
  };
  const first = replan();
  if (first.strategy === 'LateralJoin') return adaptSide('left');
  const small = smallSide(first);
  await adaptSide(small);
  if (mergesInstead(replan(), run)) run.unbroadcastable.add(origin.left).add(origin.right);
  await broadcastIfSmall(replan(), !isBeneathJoin && joinsOf(first).length === 1, run);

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

async function adaptJoins(plan: LogicalPlan, run: Run, isBeneathJoin = false): Promise<void> {
  if (run.materialized.has(plan)) return;
  if (plan.kind === 'join') return adaptJoin(plan, isBeneathJoin, run);
  for (const input of inputsOf(plan)) await adaptJoins(input, run, isBeneathJoin);
}

/** Stores the user's rows, and what is shared, wherever they stand: even in a subquery, which is otherwise left to DuckDB. */
async function storeInputs(plan: LogicalPlan, run: Run): Promise<void> {
  if (plan.kind === 'local') {
    run.materialized.set(
      plan,
      materializedPlan(await run.once(plan.data, () => storeLocalRows(plan.data, run)), plan.output),
    );
  } else if (plan.kind === 'shared' && outerReferences(plan).length === 0) {
    const rows = await sharedRows(plan, run, async () => void (await adapt(plan.input, run)));
    run.materialized.set(plan, materializedPlan(rows, outputOf(plan)));
  } else {
    for (const child of childrenOf(plan)) await storeInputs(child, run);
  }
}

/** Counts the rows of the filters that might narrow a grouping, and gives the plan that uses those which do. */
export async function withNarrowGroupings(plan: LogicalPlan, run: Run): Promise<LogicalPlan> {
  const counts = new Map<LogicalPlan, number | undefined>();
  for (const filter of narrowGroupings(plan, counts, run).uncounted)
    counts.set(filter, await unlessItFails(countRows(planPhysical(filter, run), WHOLE, run), run));
  if (counts.size === 0) return plan;
  const narrowed = narrowGroupings(plan, counts, run);
  for (const [scan, files] of narrowed.scans) run.scans.set(scan, files);
  return narrowed.plan;
}

/** Runs the parts of a plan whose size or content bears on the rest, and gives the plan that those facts lead to. */
export async function adapt(plan: LogicalPlan, run: Run): Promise<Physical> {
  await storeInputs(plan, run);
  await adaptJoins(plan, run);
  return planPhysical(plan, run);
}
