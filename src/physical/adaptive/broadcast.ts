import { sumOf } from '../../collections/lists.js';
import type { Note } from '../../plan/notes.js';
import { formatBytes } from '../../text/bytes.js';
import { rowWidth } from '../estimate.js';
import { canReplicate } from '../join-selection.js';
import { nameOf, scansOf } from '../lineage.js';
import { childrenOf, type Join, type MaterializedStage, otherSide, type Physical, type Side } from '../plan.js';
import { type Facts, planPhysical } from '../planner.js';
import { beneathMovement, isRowWise, runtimeFilters } from '../runtime-filters.js';
import type { Task } from '../stages/graph.js';
import { usesBuckets } from '../stages/region.js';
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
export function isCounted(plan: Physical): boolean {
  return isRowWise(plan) && (plan.kind === 'project' ? isCounted(plan.input) : plan.kind !== 'filter');
}

/** The most rows that a plan could give, whatever its filters keep. */
function maxRows(plan: Physical): number {
  const [first = plan.estimate.rows, ...others] = childrenOf(plan).map(maxRows);
  const rest = sumOf(others, (rows) => rows);
  switch (plan.kind) {
    case 'generate':
      return Number.POSITIVE_INFINITY;
    case 'limit':
      return Math.min(first, plan.count ?? first);
    case 'aggregate':
      return (plan.groups.length === 0 ? 1 : first) * (plan.groupingSets?.sets.length ?? 1);
    case 'join':
      return plan.origin.type === 'semi' || plan.origin.type === 'anti' ? first : first * rest + first + rest;
    default:
      return first + rest;
  }
}

/**
 * What can be said of a side that is to be broadcast without running it. Running it first costs a statement, and hides its filters
 * from DuckDB, so that is only for a side that is hinted, might not fit, or is costly and will be asked for its keys as well.
 */
export function judgeBroadcast(join: Join, side: Side, facts: Facts): Unfit | 'fits' | 'unknown' {
  if (facts.settings.value('spark.sql.broadcastTimeout') === 0) return 'slow';
  const plan = beneathMovement(join[side]);
  const { rows, bytes } = plan.estimate;
  if (isCounted(plan)) return bytes > maxBroadcastBytes(facts) ? 'large' : 'fits';
  const mightNotFit = maxRows(plan) * Math.max(rowWidth(plan.output), bytes / (rows || 1)) > maxBroadcastBytes(facts);
  const isAskedTwice = !isRowWise(plan) && runtimeFilters(join, facts.settings).length > 0;
  return join.hinted || mightNotFit || isAskedTwice ? 'unknown' : 'fits';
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

/** Buckets that line up are merged with no hash table at all, so only one that stays in the processor's cache is as good. */
export const MAX_ROWS_INSTEAD_OF_MERGE = 2 ** 15;

const hasLayout = (plan: Physical): boolean =>
  scansOf(plan).some(({ bucketed, origin }) => bucketed || origin.source.layout.partitionBy.length > 0);

/**
 * The smaller side of a shuffled join, if it is a filtered table that could be broadcast. Among other joins DuckDB picks
 * the build sides itself, so there a broadcast gains only by keeping or pruning the other side's layout.
 */
export function broadcastCandidate(join: Join, isOnlyJoin: boolean, facts: Facts): Candidate | undefined {
  const { settings } = facts;
  const maxBytes = Math.min(settings.value('spark.sql.autoBroadcastJoinThreshold'), maxBroadcastBytes(facts));
  const isOpen = !broadcastSide(join) && !join.hinted && join.keys.length > 0;
  if (!settings.value('spark.sql.adaptive.enabled') || maxBytes <= 0 || !isOpen) return undefined;
  const [smallest] = (['right', 'left'] as const)
    .filter((side) => canReplicate(join.origin.type, side) && !facts.unbroadcastable.has(join.origin[side]))
    .filter((side) => isOnlyJoin || hasLayout(join[otherSide(side)]))
    .map((side) => ({ side, plan: planPhysical(join.origin[side], facts) }))
    .filter(
      ({ side, plan }) =>
        isRowWise(plan) && !isCounted(plan) && plan.estimate.bytes <= join[otherSide(side)].estimate.bytes,
    )
    .sort((a, b) => a.plan.estimate.bytes - b.plan.estimate.bytes);
  if (!smallest) return undefined;
  const isMerged = settings.value('unshuffle.kernel.enabled') && usesBuckets(join);
  const limit = isMerged ? Math.min(maxBytes, MAX_ROWS_INSTEAD_OF_MERGE * rowWidth(smallest.plan.output)) : maxBytes;
  return { ...smallest, maxBytes: limit, sample: sampleFor(smallest.plan, limit) };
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
