// What work costs, in nanoseconds on one core. The planner weighs tasks by it, and the advisor layouts.
import type { Settings } from '../settings/settings.js';
import { rowWidth } from './estimate.js';
import { bucketCount, fieldsOf, isStored } from './partitioning.js';
import { childrenOf, type Physical } from './plan.js';

/** Rough prices of what a machine does. Only their ratios sway a choice, and another machine scales them much alike. */
export const PRICES = {
  openFile: 300_000,
  writeFile: 3_000_000,
  readByte: 0.35,
  writeByte: 13.5,
  /** Writing in the order of a space-filling curve. */
  clusterByte: 18,
  hashRow: 25,
  cacheMiss: 80,
  /** Testing a join's other keys on two rows that a merge has paired. */
  testPair: 10,
};

/** A hash table of fewer rows costs too little to sway a choice. */
export const FEW_HASHED_ROWS = 100_000;

/** How many rows an operator gives: the plan's own estimate, unless the caller knows better. */
export type RowsOf = (plan: Physical) => number;

/** The rows that an operator looks up, and the size of what it holds meanwhile. */
export interface Hashing {
  readonly rows: number;
  readonly heldBytes: number;
}

export function hashingOf(plan: Physical, rowsOf: RowsOf = ({ estimate }) => estimate.rows): Hashing {
  const bytesOf = (node: Physical): number => (rowsOf(node) * node.estimate.bytes) / (node.estimate.rows || 1);
  if (plan.kind === 'join')
    return {
      rows: rowsOf(plan.left) + rowsOf(plan.right),
      heldBytes: Math.min(bytesOf(plan.left), bytesOf(plan.right)),
    };
  const holdsRows = plan.kind === 'aggregate' || plan.kind === 'window';
  return holdsRows ? { rows: rowsOf(plan.input), heldBytes: bytesOf(plan) } : { rows: 0, heldBytes: 0 };
}

/**
 * What a hash table costs by outgrowing the cache, which is taken to hold an advisory partition. A table takes twice its rows' size,
 * and a lookup misses as often as the share that does not fit. That never costs more than writing the table out in parts would.
 */
export function missCost({ rows, heldBytes }: Hashing, settings: Settings, tables = 1): number {
  const cached = settings.value('spark.sql.adaptive.advisoryPartitionSizeInBytes') / 2;
  if (heldBytes / tables <= cached) return 0;
  return Math.min(rows * (1 - (cached * tables) / heldBytes) * PRICES.cacheMiss, heldBytes * PRICES.writeByte);
}

/** Into how many hash tables an operator's work is split. That takes buckets on every input. */
function bucketsUnder(plan: Physical): number {
  return Math.min(...childrenOf(plan).map(({ partitioning }) => bucketCount(fieldsOf(partitioning).filter(isStored))));
}

/** What one operator costs, leaving out its inputs. */
export function operatorCost(plan: Physical, rowsOf: RowsOf, settings: Settings): number {
  if (plan.kind === 'scan')
    return plan.files.length * PRICES.openFile + plan.estimate.rows * rowWidth(plan.output) * PRICES.readByte;
  const hashing = hashingOf(plan, rowsOf);
  return hashing.rows * PRICES.hashRow + missCost(hashing, settings, bucketsUnder(plan));
}
