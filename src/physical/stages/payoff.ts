import { sumOf } from '../../collections/lists.js';
import { hashingOf, missCost, PRICES } from '../cost.js';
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

export function needsJoinOrder({ operators }: Region): boolean {
  const joins = operators.filter(({ kind }) => kind === 'join');
  return joins.length > MAX_FILTERED_JOINS && joins.some(isFiltered);
}

/** The input that one task's hash tables may hold. A table takes about twice its rows' size. */
export function hashTableBudget({ memory, concurrency }: Facts): number {
  return memory / concurrency / 3;
}

/** What an operator would lose to the cache if it ran on all partitions at once. */
function wholeMissCost(plan: Physical, { settings }: Facts): number {
  const holdsAllKeys = isShuffleJoin(plan) || plan.kind === 'window' || (plan.kind === 'aggregate' && !plan.partial);
  const trust = isFiltered(plan) ? TRUST_IN_FILTERED : 1;
  return holdsAllKeys
    ? missCost(
        hashingOf(plan, ({ estimate }) => estimate.rows * trust),
        settings,
      )
    : 0;
}

/**
 * Whether the cache misses that tasks spare outweigh what they add: writing out each unbucketed side, building each broadcast side
 * again, and their own statements, which cost about what writing a quarter of an advisory partition does.
 */
export function tasksPay({ operators, inputs, broadcasts }: Region, partitions: number, facts: Facts): boolean {
  const exchanged = bytesOf(inputs.filter(({ kind }) => kind === 'exchange'));
  const rebuilt = Math.min(partitions * bytesOf(broadcasts), bytesOf(inputs) / TASK_TO_BROADCAST);
  const statements = facts.settings.value('spark.sql.adaptive.advisoryPartitionSizeInBytes') / 4;
  return sumOf(operators, (plan) => wholeMissCost(plan, facts)) > (exchanged + rebuilt + statements) * PRICES.writeByte;
}
