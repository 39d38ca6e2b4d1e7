import { sumOf } from '../../collections/lists.js';
import { rowWidth } from '../../physical/estimate.js';
import { canReplicate } from '../../physical/join-selection.js';
import { nameOf, scansOf } from '../../physical/lineage.js';
import { type Join, nodesOf, otherSide, type Physical, type Side, type Stored } from '../../physical/plan.js';
import { planPhysical, storedPlan } from '../../physical/planner.js';
import { isRowWise } from '../../physical/runtime-filters.js';
import { formatBytes } from '../../text/bytes.js';
import { type Run, until } from '../run.js';
import { prepareStage } from '../stages/prepare.js';
import { countRows } from '../stages/statement.js';
import { storeStage } from '../stages/store.js';
import { SAMPLE_ROWS, sampleTask } from '../stages/task.js';

const isFiltered = (plan: Physical): boolean => nodesOf(plan).some((node) => node.kind === 'filter');

/** Every task builds its own hash table of a broadcast side, at about twice the side's size. */
function mostBroadcastBytes({ settings, database }: Run): number {
  return Math.min(settings.value('spark.sql.maxBroadcastTableSize'), database.memory / database.concurrency / 4);
}

/** Stores a side, giving up as soon as it is known to pass `mostBytes`, or when the broadcast's time is up. */
async function storeWithin(side: Physical, mostBytes: number, run: Run): Promise<Stored | 'large' | 'slow'> {
  const count = Math.floor(mostBytes / rowWidth(side.output)) + 1;
  const timeout = run.settings.value('spark.sql.broadcastTimeout');
  const started = performance.now();
  const late = timeout < 0 ? undefined : AbortSignal.timeout(Math.min(2 ** 31 - 1, Math.ceil(timeout * 1000)));
  try {
    const timed = late ? until(late, run) : run;
    const stage = await prepareStage(side, 'other', timed);
    const mostRows = stage.tasks.length === 1 ? count : undefined;
    const stored = storedPlan(await storeStage(stage, timed, { mostRows }), side.output);
    if (stored.estimate.bytes > mostBytes) return 'large';
    if (late && performance.now() - started > timeout * 1000) return 'slow';
    return {
      ...stored,
      filtered: isRowWise(side) ? side : undefined,
      estimate: { ...stored.estimate, plannedBytes: Math.min(side.estimate.plannedBytes, stored.estimate.bytes) },
    };
  } catch (error) {
    if (late?.aborted && error === late.reason) return 'slow';
    throw error;
  }
}

/** Measures the side that a join is to broadcast. If it will not do, the next plan has another strategy. */
export async function measureBroadcast(join: Join, side: Side, run: Run): Promise<void> {
  const origin = join.origin[side];
  const plan = planPhysical(origin, run);
  const mostBytes = mostBroadcastBytes(run);
  const timeout = run.settings.value('spark.sql.broadcastTimeout');
  // The files' own row counts measure a side that only picks columns.
  const isMeasured = isRowWise(plan) && !isFiltered(plan);
  const outcome =
    timeout === 0
      ? 'slow'
      : !isMeasured
        ? await storeWithin(plan, mostBytes, run)
        : plan.estimate.bytes > mostBytes
          ? 'large'
          : undefined;
  if (typeof outcome !== 'string') {
    if (outcome) run.stored.set(origin, outcome);
    return;
  }
  run.unbroadcastable.add(origin);
  const limit =
    mostBytes < run.settings.value('spark.sql.maxBroadcastTableSize')
      ? 'the memory budget'
      : 'spark.sql.maxBroadcastTableSize';
  const because =
    outcome === 'slow'
      ? `took longer than spark.sql.broadcastTimeout (${timeout} s)`
      : `is larger than the ${formatBytes(mostBytes)} that ${limit} allows`;
  run.notes.push({
    code: 'BROADCAST_ABANDONED',
    cause: `The broadcast of ${nameOf(plan)} was given up, and the join changed strategy, because that side ${because}.`,
    fix: join.hinted
      ? 'Remove the hint, filter that side, or raise the limit.'
      : 'Filter that side, or raise the limit.',
    table: nameOf(plan),
  });
}

/** Judges from the start of its first file whether a filtered scan could come in under `mostBytes`. */
async function looksSmall(plan: Physical, mostBytes: number, run: Run): Promise<boolean> {
  const [scan] = scansOf(plan);
  const rows = scan ? sumOf(scan.files, (file) => file.rows ?? 0) : 0;
  const task = scan && sampleTask(scan);
  if (!task || rows <= 4 * SAMPLE_ROWS) return true;
  const kept = await countRows(plan, task, run);
  return (kept / Math.min(scan.files[0]?.rows ?? 1, SAMPLE_ROWS)) * rows * rowWidth(plan.output) <= mostBytes;
}

/** Runs the filter of a shuffled join's smaller side first, and keeps the result if it is small enough to broadcast. */
export async function broadcastIfSmall(join: Join, run: Run): Promise<void> {
  const { settings } = run;
  const mostBytes = Math.min(settings.value('spark.sql.autoBroadcastJoinThreshold'), mostBroadcastBytes(run));
  if (!settings.value('spark.sql.adaptive.enabled') || mostBytes <= 0 || join.hinted || join.keys.length === 0) return;
  const [candidate] = (['right', 'left'] as const)
    .filter((side) => canReplicate(join.origin.type, side) && !run.unbroadcastable.has(join.origin[side]))
    .map((side) => ({ side, plan: planPhysical(join.origin[side], run) }))
    .filter(
      ({ side, plan }) =>
        isRowWise(plan) && isFiltered(plan) && plan.estimate.bytes <= join[otherSide(side)].estimate.bytes,
    )
    .sort((a, b) => a.plan.estimate.bytes - b.plan.estimate.bytes);
  if (!candidate || !(await looksSmall(candidate.plan, mostBytes, run))) return;
  const stored = await storeWithin(candidate.plan, mostBytes, run);
  if (typeof stored === 'string') return;
  run.stored.set(join.origin[candidate.side], stored);
  run.notes.push({
    code: 'BROADCAST_AFTER_MEASURING',
    cause: `${nameOf(candidate.plan)} was broadcast instead of shuffled because only ${formatBytes(stored.estimate.bytes)} passed its filter.`,
    fix: 'Nothing is needed. A BROADCAST hint would put this in the first plan too.',
    table: nameOf(candidate.plan),
  });
}
