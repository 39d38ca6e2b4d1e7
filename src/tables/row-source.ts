import type { Source } from '../plan/source.js';
import type { Schema } from '../values/types.js';

/** The buckets that a writer would like its rows in. */
export interface RowBuckets {
  /** By position. */
  readonly columns: readonly number[];
  readonly count: number;
}

/** Rows on their way to a writer, as DuckDB statements that have yet to run. */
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
  /** The tables that the rows come from. */
  readonly sources: readonly Source[];
  /** Every string that a column can hold, by its position, where they are few and cheap to find. */
  fewValuesOf?(column: number): Promise<readonly string[] | undefined>;
}

export interface RowPart {
  readonly bucket?: number | undefined;
  /** Calls `work` with a SELECT of columns `f0`, `f1`, .... If an input file moves meanwhile it is called again, so it must start afresh. */
  use<T>(work: (sql: string) => Promise<T>): Promise<T>;
}
