import type { Mode } from '../../duckdb/database.js';
import type { FileScan, Physical, Stored, StoredFile } from '../../physical/plan.js';
import type { DataFile } from '../../plan/source.js';
import type { Scalar } from '../../values/scalars.js';

/** An operator that reads files. */
export type Leaf = FileScan | Stored;
export type LeafFile = DataFile | StoredFile;

/** The part of a leaf that one task reads. */
export interface Share {
  readonly files: readonly LeafFile[];
  /** An estimate, in memory. */
  readonly bytes: number;
  /** A window of the leaf's merge key: from `low`, up to but without `high`. The window with no `low` has the NULLs. */
  readonly keys?: { readonly low: Scalar | undefined; readonly high: Scalar | undefined } | undefined;
  /** The rows at these positions in each file. */
  readonly rows?: { readonly from: number; readonly to: number } | undefined;
}

/** One DuckDB statement. It reads all of any leaf that it has no share of. */
export interface Task {
  readonly shares: ReadonlyMap<Leaf, Share>;
  /** Set when the task is exactly this one partition. */
  readonly bucket?: number | undefined;
}

/** Operators that run together, with nothing left between them to run first. */
export interface Stage {
  readonly root: Physical;
  readonly tasks: readonly Task[];
  readonly mode: Mode;
  /** The same operators in a faster form, which may fail with `UNSEEN_KEY`. */
  readonly shortcut?: Physical | undefined;
  /** How many partitions there are, when they follow Spark's hash. */
  readonly buckets?: number | undefined;
}

export const WHOLE: Task = { shares: new Map() };

export const isLeaf = (plan: Physical): plan is Leaf => plan.kind === 'scan' || plan.kind === 'stored';

/** Enough rows to judge a table by, and few enough to cost a few milliseconds. */
export const SAMPLE_ROWS = 100_000;

/** A task over only the start of a scan's first file, if it has one whose rows are numbered. */
export function sampleTask(scan: FileScan): Task | undefined {
  const [first] = scan.files;
  return first?.rows
    ? { shares: new Map([[scan, { files: [first], bytes: 0, rows: { from: 0, to: SAMPLE_ROWS } }]]) }
    : undefined;
}
