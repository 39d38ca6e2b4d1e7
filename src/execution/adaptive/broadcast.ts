import {
  abandonedNote,
  broadcastCandidate,
  judgeBroadcast,
  maxBroadcastBytes,
  measuredSide,
  provedSmallNote,
  type Unfit,
} from '../../physical/adaptive/broadcast.js';
import { rowWidth } from '../../physical/estimate.js';
import type { Join, MaterializedStage, Physical, Side } from '../../physical/plan.js';
import { materializedPlan, planPhysical } from '../../physical/planner.js';
import { countRows } from '../duckdb/probes.js';
import { type Run, until } from '../run.js';
import { prepareStage, storeStage } from '../schedule.js';

/** Stores a side, giving up as soon as it is known to pass `maxBytes`, or when the broadcast's time is up. */
async function storeWithin(side: Physical, maxBytes: number, run: Run): Promise<MaterializedStage | Unfit> {
  const timeout = run.settings.value('spark.sql.broadcastTimeout');
  const started = performance.now();
  const late = timeout < 0 ? undefined : AbortSignal.timeout(Math.min(2 ** 31 - 1, Math.ceil(timeout * 1000)));
  try {
    const timed = late ? until(late, run) : run;
    const stage = await prepareStage(side, 'other', timed);
    const maxRows = stage.tasks.length === 1 ? Math.floor(maxBytes / rowWidth(side.output)) + 1 : undefined;
    const rows = materializedPlan(await storeStage(stage, timed, { maxRows }), side.output);
    if (rows.estimate.bytes > maxBytes) return 'large';
    return late && performance.now() - started > timeout * 1000 ? 'slow' : measuredSide(side, rows);
  } catch (error) {
    if (late?.aborted && error === late.reason) return 'slow';
    throw error;
  }
}

/** Measures the side that a join is to broadcast. If it will not do, the next plan has another strategy. */
export async function measureBroadcast(join: Join, side: Side, run: Run): Promise<void> {
  const origin = join.origin[side];
  const plan = planPhysical(origin, run);
  const judged = judgeBroadcast(join, side, run);
  const outcome = judged === 'unknown' ? await storeWithin(plan, maxBroadcastBytes(run), run) : judged;
  if (typeof outcome !== 'string') run.materialized.set(origin, outcome);
  else if (outcome !== 'fits') {
    run.unbroadcastable.add(origin);
    run.notes.push(abandonedNote(join, plan, outcome, run));
  }
}

/** Runs the filter of a shuffled join's smaller side first, and keeps the result if it is small enough to broadcast. */
export async function broadcastIfSmall(join: Join, isOnlyJoin: boolean, run: Run): Promise<void> {
  const candidate = broadcastCandidate(join, isOnlyJoin, run);
  if (!candidate) return;
  const { side, plan, maxBytes, sample } = candidate;
  if (sample && (await countRows(plan, sample.task, run)) > sample.maxRows) return;
  const rows = await storeWithin(plan, maxBytes, run);
  if (typeof rows === 'string') return;
  run.materialized.set(join.origin[side], rows);
  run.notes.push(provedSmallNote(plan, rows));
}
