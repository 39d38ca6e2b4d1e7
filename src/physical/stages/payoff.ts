import { sumOf } from '../../collections/lists.js';
import { isFiltered, type Join, type Physical } from '../plan.js';
import type { Facts } from '../planner.js';
import { isShuffleJoin, type Region } from './region.js';

/** Guesses at what a filter leaves run high, and within one statement DuckDB uses it to thin the other tables too. */
const TRUST_IN_FILTERED = 1 / 8;
/** Tasks join in the order written. Among more filtered joins than this, DuckDB's better order gains more than the cache. */
const MAX_FILTERED_JOINS = 3;
/** Putting small partitions together keeps each task this many times larger than its broadcast sides. */
export const TASK_TO_BROADCAST = 16;

export const bytesOf = (plans: readonly Physical[]): number => sumOf(plans, (plan) => plan.estimate.bytes);

const smallerSide = ({ left, right }: Join): number => Math.min(left.estimate.bytes, right.estimate.bytes);

/** The memory that the region's hash joins need in tasks, where each builds from its smaller side if it can. */
export function buildBytes({ operators }: Region): number {
  return sumOf(operators.filter(isShuffleJoin), (join) =>
    join.origin.type === 'semi' || join.origin.type === 'anti' ? join.right.estimate.bytes : smallerSide(join),
  );
}

/** What an operator would hold in memory if it ran on all partitions at once. */
function heldBytes(plan: Physical): number {
  if (isShuffleJoin(plan)) return smallerSide(plan);
  return plan.kind === 'window' || (plan.kind === 'aggregate' && !plan.partial) ? plan.estimate.bytes : 0;
}

export function needsJoinOrder({ operators }: Region): boolean {
  const joins = operators.filter(({ kind }) => kind === 'join');
  return joins.length > MAX_FILTERED_JOINS && joins.some(isFiltered);
}

/** The input that one task's hash tables may hold. A table takes about twice its rows' size. */
export function hashTableBudget({ memory, concurrency }: Facts): number {
  return memory / concurrency / 3;
}

/**
 * The hash tables and sorts that tasks would keep within the cache, less what tasks add: writing out each unbucketed side,
 * and building each broadcast side again.
 */
export function sparedBytes({ operators, inputs, broadcasts }: Region, partitions: number): number {
  const held = sumOf(operators, (plan) => heldBytes(plan) * (isFiltered(plan) ? TRUST_IN_FILTERED : 1));
  const exchanged = bytesOf(inputs.filter(({ kind }) => kind === 'exchange'));
  return held - exchanged - Math.min(partitions * bytesOf(broadcasts), bytesOf(inputs) / TASK_TO_BROADCAST);
}
