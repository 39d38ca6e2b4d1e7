import { PRICES } from '../physical/cost.js';
import type { Layout } from '../plan/layout.js';
import type { Settings } from '../settings/settings.js';

/** A bucket with about this many rows has a hash table that fits the processor's cache. */
const ROWS_PER_BUCKET = 2 ** 20;
export const MIN_BUCKETS = 8;
const MAX_BUCKETS = 4096;
/** In nanoseconds: about what planning adds to any query. A scan that loses less is not worth mending. */
const NOTICEABLE = 25e6;

/** File sizes, which all follow from the size that OPTIMIZE aims for. */
export interface Sizes {
  readonly target: number;
  /** Worth merging. */
  readonly small: number;
  /** Opening it costs about as much as reading it. */
  readonly tiny: number;
  /** Too much for one task. */
  readonly huge: number;
}

export function sizesOf(settings: Settings): Sizes {
  const target = settings.value('unshuffle.optimize.targetFileSize');
  return { target, small: target / 8, tiny: target / 32, huge: target * 8 };
}

/** How much longer a full scan spends opening some files than reading them, in nanoseconds. */
function openingCost(bytes: number, files: number, { tiny }: Sizes): number {
  return (files - bytes / tiny) * PRICES.openFile;
}

/** Whether a layout with so many partitions times buckets forces a table into files too small to be worth opening. */
export function shreds(bytes: number, cells: number, sizes: Sizes): boolean {
  return openingCost(bytes, cells, sizes) >= NOTICEABLE;
}

/** A power of two, so that any two such counts line up. */
export function bucketCountFor({ rows, bytes }: { rows: number; bytes: number }, { target }: Sizes): number {
  const wanted = Math.max(MIN_BUCKETS, rows / ROWS_PER_BUCKET, bytes / target);
  return Math.min(MAX_BUCKETS, 2 ** Math.ceil(Math.log2(wanted)));
}

/** A column cannot be both a partition column and a bucket key. */
export function bucketedLayout(layout: Layout, columns: readonly string[], count: number): Layout {
  const partitionBy = layout.partitionBy.filter((column) => !columns.includes(column));
  return { partitionBy, bucketing: { columns, count }, sortBy: columns, clusterBy: [] };
}
