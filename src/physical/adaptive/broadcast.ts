import { sumOf } from '../../collections/lists.js';
import type { Note } from '../../plan/notes.js';
import { formatBytes } from '../../text/bytes.js';
import { rowWidth } from '../estimate.js';
import { canReplicate } from '../join-selection.js';
import { nameOf, scansOf } from '../lineage.js';
import { type Join, type MaterializedStage, otherSide, type Physical, type Side } from '../plan.js';
import { type Facts, planPhysical } from '../planner.js';
import { isRowWise } from '../runtime-filters.js';
import type { Task } from '../stages/graph.js';
import { SAMPLE_ROWS, sampleTask } from '../stages/tasks.js';

/** Why a side will not do for a broadcast. */
export type Unfit = 'large' | 'slow';

export function broadcastSide(join: Join): Side | undefined {
  return join.build && join[join.build].kind === 'broadcast' ? join.build : undefined;
}

/** The side to settle first, since what it holds decides the strategy and what the other side may skip. */
export function smallSide(join: Join): Side {
  return broadcastSide(join) ?? (join.left.estimate.bytes < join.right.estimate.bytes ? 'left' : 'right');
}

/** Every task builds its own hash table of a broadcast side, at about twice the side's size. */
export function maxBroadcastBytes({ settings, memory, concurrency }: Facts): number {
  return Math.min(settings.value('spark.sql.maxBroadcastTableSize'), memory / concurrency / 4);
}

/** The files' own row counts measure a side that only picks columns. */
function isCounted(plan: Physical): boolean {
  return isRowWise(plan) && (plan.kind === 'project' ? isCounted(plan.input) : plan.kind !== 'filter');
}

/** What can be said of a side that is to be broadcast without running it. */
export function judgeBroadcast(side: Physical, facts: Facts): Unfit | 'fits' | 'unknown' {
  if (facts.settings.value('spark.sql.broadcastTimeout') === 0) return 'slow';
  if (!isCounted(side)) return 'unknown';
  return side.estimate.bytes > maxBroadcastBytes(facts) ? 'large' : 'fits';
}

/** A side's rows as later plans see them. Running it never makes it look larger than the first plan had it. */
export function measuredSide(side: Physical, rows: MaterializedStage): MaterializedStage {
  return {
    ...rows,
    filtered: isRowWise(side) ? side : undefined,
    estimate: { ...rows.estimate, plannedBytes: Math.min(side.estimate.plannedBytes, rows.estimate.bytes) },
  };
}

/** A side of a shuffled join that is worth running first, to be broadcast if it comes in under `maxBytes`. */
export interface Candidate {
  readonly side: Side;
  readonly plan: Physical;
  readonly maxBytes: number;
  /** For a large table: a task to count first, and the most rows that it may give. */
  readonly sample?: { readonly task: Task; readonly maxRows: number } | undefined;
}

function sampleFor(plan: Physical, maxBytes: number): Candidate['sample'] {
  const [scan] = scansOf(plan);
  const rows = scan ? sumOf(scan.files, (file) => file.rows ?? 0) : 0;
  const task = scan && sampleTask(scan);
  if (!task || rows <= 4 * SAMPLE_ROWS) return undefined;
  const sampled = Math.min(scan.files[0]?.rows ?? 1, SAMPLE_ROWS);
  return { task, maxRows: (maxBytes / rowWidth(plan.output)) * (sampled / rows) };
}

/** The smaller side of a shuffled join, if it is a filtered table that could be broadcast. */
export function broadcastCandidate(join: Join, facts: Facts): Candidate | undefined {
  const { settings } = facts;
  const maxBytes = Math.min(settings.value('spark.sql.autoBroadcastJoinThreshold'), maxBroadcastBytes(facts));
  const isOpen = !broadcastSide(join) && !join.hinted && join.keys.length > 0;
  if (!settings.value('spark.sql.adaptive.enabled') || maxBytes <= 0 || !isOpen) return undefined;
  const [smallest] = (['right', 'left'] as const)
    .filter((side) => canReplicate(join.origin.type, side) && !facts.unbroadcastable.has(join.origin[side]))
    .map((side) => ({ side, plan: planPhysical(join.origin[side], facts) }))
    .filter(
      ({ side, plan }) =>
        isRowWise(plan) && !isCounted(plan) && plan.estimate.bytes <= join[otherSide(side)].estimate.bytes,
    )
    .sort((a, b) => a.plan.estimate.bytes - b.plan.estimate.bytes);
  return smallest && { ...smallest, maxBytes, sample: sampleFor(smallest.plan, maxBytes) };
}

export function abandonedNote(join: Join, side: Physical, unfit: Unfit, facts: Facts): Note {
  const { settings } = facts;
  const maxBytes = maxBroadcastBytes(facts);
  const limit =
    maxBytes < settings.value('spark.sql.maxBroadcastTableSize')
      ? 'the memory budget'
      : 'spark.sql.maxBroadcastTableSize';
  const because =
    unfit === 'slow'
      ? `took longer than spark.sql.broadcastTimeout (${settings.value('spark.sql.broadcastTimeout')} s)`
      : `is larger than the ${formatBytes(maxBytes)} that ${limit} allows`;
  return {
    code: 'BROADCAST_ABANDONED',
    cause: `The broadcast of ${nameOf(side)} was given up, and the join changed strategy, because that side ${because}.`,
    fix: join.hinted
      ? 'Remove the hint, filter that side, or raise the limit.'
      : 'Filter that side, or raise the limit.',
    table: nameOf(side),
  };
}

export function provedSmallNote(side: Physical, { estimate }: MaterializedStage): Note {
  return {
    code: 'BROADCAST_AFTER_MEASURING',
    cause: `${nameOf(side)} was broadcast instead of shuffled because only ${formatBytes(estimate.bytes)} passed its filter.`,
    fix: 'Nothing is needed. A BROADCAST hint would put this in the first plan too.',
    table: nameOf(side),
  };
}
