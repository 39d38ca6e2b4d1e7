import type { FilesSink, ScatterSink, Written } from '../kernel/write/sinks.js';
import type { Source } from '../plan/source.js';
import type { Schema } from '../values/types.js';

/** The buckets that a writer would like its rows in. */
export interface RowBuckets {
  /** By position. */
  readonly columns: readonly number[];
  readonly count: number;
}

/** Rows on their way to a writer, in parts that have yet to be computed. */
export interface RowSource {
  readonly schema: Schema;
  /** One part runs on all cores. Several run side by side, as tasks. */
  readonly parts: readonly RowPart[];
  /** Set when the writer asked for buckets, and each part holds all the rows of its `bucket` and no others. */
  readonly areBuckets?: boolean | undefined;
  /** Whether the single part's order was asked for with ORDER BY. */
  readonly ordered: boolean;
  /** A guess at the size in memory. */
  readonly estimatedBytes: number;
  readonly estimatedRows: number;
  /** The tables that the rows come from. */
  readonly sources: readonly Source[];
  /** The same rows, in order, in parts that each have a `feed`, and that together keep every worker busy. */
  split?(): readonly RowPart[];
}

export interface RowPart {
  readonly bucket?: number | undefined;
  /** Calls `work` with a SELECT of columns `f0`, `f1`, .... If an input file moves meanwhile it is called again, so it must start afresh. */
  use<T>(work: (sql: string) => Promise<T>): Promise<T>;
  /** Computes the rows on the kernel, and gives them to a sink there. If it throws `Declined`, `use` still gives them. */
  feed?(sink: ScatterSink | FilesSink, signal: AbortSignal | undefined): Promise<Written>;
}
