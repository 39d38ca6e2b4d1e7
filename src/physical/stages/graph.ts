import type { Mode } from '../../duckdb/database.js';
import type { Attribute } from '../../plan/expression.js';
import type { LogicalPlan } from '../../plan/logical.js';
import type { Note } from '../../plan/notes.js';
import type { DataFile } from '../../plan/source.js';
import type { Scalar } from '../../values/scalars.js';
import type { KernelPlan } from '../kernel/program.js';
import type { PartitionField } from '../partitioning.js';
import type { FileScan, MaterializedFile, MaterializedStage, Physical } from '../plan.js';
import type { Reason } from './reasons.js';

/**
 * Who takes a stage's rows: a larger statement that could as well compute them itself, a stream to the user,
 * a writer of the very buckets that they are in, or anything else.
 */
export type Consumer = 'statement' | 'stream' | 'buckets' | 'other';

export interface ExecutorChoice {
  readonly name: 'kernel' | 'duckdb';
  /** Why it is not the kernel. */
  readonly reason?: string | undefined;
}

export interface PartitionSplit {
  readonly kind: 'partitions';
  readonly reason: Reason;
  /** A partition is the rows that agree on all of these. */
  readonly fields: readonly PartitionField[];
  readonly count: number;
  /** Whether tables' buckets or folders set the partitions. */
  readonly bucketed: boolean;
  /** Whether each partition is joined a window of keys at a time. */
  readonly windows: boolean;
  /** Whether even small partitions have a task each. */
  readonly apart: boolean;
  /** Whether a task may run several partitions, one after another. */
  readonly hasParts?: boolean;
}

/** How a stage is cut into tasks. */
export type Split =
  | { readonly kind: 'whole'; readonly reason: Reason }
  | PartitionSplit
  /** By ranges of one scan's rows, in order. */
  | { readonly kind: 'rows'; readonly reason: Reason; readonly scan: FileScan }
  /** By batches of one scan's files, to bound how many are open or fetched at once. */
  | { readonly kind: 'files'; readonly reason: Reason; readonly scan: FileScan; readonly maxBytes: number };

/** Operators that run together. The `stage` leaves of its root are the stages that must run first, so it is the root of a graph. */
export interface Stage {
  readonly root: Physical;
  readonly executor: ExecutorChoice;
  readonly split: Split;
  /** For each region that stays in this stage instead of being one of its own, why. */
  readonly inlined: readonly Reason[];
}

/** How to spread rows over partitions. To meet a table's buckets they take Spark's hash, and otherwise DuckDB's, which is faster. */
export interface Scatter {
  readonly keys: readonly Attribute[];
  readonly count: number;
  readonly bucketed: boolean;
}

/** An operator that reads files. */
export type Leaf = FileScan | MaterializedStage;
export type LeafFile = DataFile | MaterializedFile;

/** The part of a leaf that one task reads. */
export interface TaskInput {
  readonly files: readonly LeafFile[];
  /** An estimate, in memory. */
  readonly bytes: number;
  /** A window of the leaf's merge key: from `low`, up to but without `high`. The window with no `low` has the NULLs. */
  readonly keys?: { readonly low: Scalar | undefined; readonly high: Scalar | undefined } | undefined;
  /** The rows at these positions in each file. */
  readonly rows?: { readonly from: number; readonly to: number } | undefined;
}

/** A stage's operators over part of its rows. It reads all of any leaf that is not among its inputs. */
export interface Task {
  readonly inputs: ReadonlyMap<Leaf, TaskInput>;
  /** Set when the task is exactly this one bucket, or this one partition of an exchange. */
  readonly bucket?: number | undefined;
  /** The same inputs, in parts that share no key. */
  readonly parts?: readonly Task[];
}

/** Operators with nothing left to run first, and the plans of the subqueries among their expressions. */
export interface Fragment {
  readonly root: Physical;
  readonly subqueries: ReadonlyMap<LogicalPlan, Physical>;
}

/** A stage whose inputs have run, cut into tasks by their real sizes. */
export interface ReadyStage extends Stage, Fragment {
  readonly tasks: readonly Task[];
  /** Present if the kernel is its executor. */
  readonly kernel?: KernelPlan | undefined;
  /** How DuckDB runs any task that falls to it. */
  readonly mode: Mode;
  readonly notes: readonly Note[];
}

export const WHOLE: Task = { inputs: new Map() };

export const isLeaf = (plan: Physical): plan is Leaf => plan.kind === 'scan' || plan.kind === 'materialized';

export const filesOf = (leaf: Leaf, task: Task): readonly LeafFile[] => (task.inputs.get(leaf) ?? leaf).files;
