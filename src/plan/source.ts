import type { Scalar } from '../values/scalars.js';
import type { Schema } from '../values/types.js';
import type { Layout } from './layout.js';
import type { LogicalPlan } from './logical.js';
import type { Note } from './notes.js';

/** Bounds on one column of one file. A bound that is unknown is absent; one that is present holds for every value, NaN included. */
export interface ColumnBounds {
  readonly min?: Scalar | undefined;
  readonly max?: Scalar | undefined;
  readonly nulls?: number | undefined;
}

/** A `bucket(count, column)` field of the Iceberg partition spec that a file was written under. It is not Spark's hash. */
export interface IcebergBucket {
  /** A top-level column, named as in today's schema. */
  readonly column: string;
  readonly count: number;
  /** Null for the rows whose key is NULL. */
  readonly bucket: number | null;
}

/** What is known of a column's values in some rows. */
export interface KnownValues extends ColumnBounds {
  readonly allNull?: boolean | undefined;
}

/** A filter that the engine applies to the rows that it reads. */
export interface RowFilter {
  readonly columns: readonly string[];
  /** False only if no row of which this is known can pass. */
  readonly mayMatch: (known: (column: string) => KnownValues | undefined) => boolean;
}

export interface DataFile {
  /** Relative to the table's folder. */
  readonly path: string;
  readonly bytes: number;
  readonly modified: number;
  /** Live rows. Unknown for CSV, JSON and Delta files without statistics. */
  readonly rows?: number | undefined;
  /** One value for each of the layout's partition columns. */
  readonly partition: readonly Scalar[];
  /** Present only when every row is known to hash to this bucket. */
  readonly bucket?: number | undefined;
  /** From the file's own spec. The planner relies on a column's buckets only if every file that it reads has them. */
  readonly icebergBuckets?: readonly IcebergBucket[] | undefined;
  /** Whether the rows are known to follow the layout's `sortBy`. */
  readonly sorted: boolean;
  /** Bounds on a column, named as in the schema. */
  bounds(column: string): ColumnBounds | undefined;
}

/** Lets a listing skip folders. The engine still filters rows, so keeping too much is only slow. */
export interface PartitionSelector {
  /** The only values that the partition column at this depth may take, when a filter names them. */
  pinned(depth: number): readonly Scalar[] | undefined;
  /** Which of these may match. Each holds values for the first few partition columns, all for equally many. */
  keep(prefixes: readonly (readonly Scalar[])[]): Promise<readonly boolean[]>;
}

/** Lets a listing skip files by any column, for a format that partitions by a function of one. */
export interface ListingFilter {
  /** The only values that the column may take, when a filter names them. */
  pinned(column: string): readonly Scalar[] | undefined;
  /** False only if no row can pass whose value in the column is within these bounds. */
  mayMatch(column: string, bounds: ColumnBounds & { readonly allNull?: boolean }): boolean;
}

export interface Listing {
  readonly files: readonly DataFile[];
  /** Files that belong beside `files` but are gone. Reading one is an error, so that no answer is silently short. */
  readonly missing?: readonly DataFile[];
  /** Whether it went by a `ListingFilter`, and so may have left partitions out. */
  readonly isFiltered?: boolean;
  /** Whether the layout's bucketing holds for all of `files`. If it should and does not, a note says why. */
  readonly bucketed: boolean;
  readonly notes: readonly Note[];
}

export interface ReadOptions {
  /** The columns wanted, named as in the schema. */
  readonly columns: readonly string[];
  /** Rows that it rules out may be left out, which saves fetching them from S3. */
  readonly filter?: RowFilter | undefined;
  /** Only the first rows are needed, so those after this many may be left out. */
  readonly limit?: number | undefined;
  /** Adds a column `file_index`: the place of each row's file in the list, from 0. Parquet and Delta only. */
  readonly fileIndexes?: boolean;
  /** Adds a last column, `row_number`: each row's position in its file. Parquet and Delta only. */
  readonly rowNumbers?: boolean;
  /** A scratch folder, in which the files are pinned until released, so that a commit that moves them cannot disturb a stream. */
  readonly pinFolder?: string;
  readonly signal?: AbortSignal | undefined;
}

/** Where a column's values are. A stored one is found by its field id, or else by name in any case, and is NULL in a file that lacks it. */
export type ColumnSource =
  | { readonly kind: 'stored'; readonly name: string; readonly fieldId?: number | undefined }
  | { readonly kind: 'partition'; readonly depth: number };

export interface LocalFile {
  /** How errors refer to it. */
  readonly path: string;
  readonly localPath: string;
  readonly partition: readonly Scalar[];
}

/** Files made ready for DuckDB, or for the kernel. */
export interface Read {
  /** The columns and files, in the order asked for, if the rows are just those of these Parquet files. */
  readonly parquet?: { readonly columns: readonly ColumnSource[]; readonly files: readonly LocalFile[] } | undefined;
  /** If they are not, what the table has that is in the way. */
  readonly obstacle?: string | undefined;
  /** A SELECT whose columns are `f0`, `f1`, ... in the order asked for, each of its Spark type's DuckDB type. */
  readonly sql: string;
  release(): Promise<void>;
}

/** A recursive query: the anchor's rows, and then the step's for each level's, until it gives none. */
export interface Recursion {
  readonly anchor: LogicalPlan;
  readonly step: LogicalPlan;
  /** What the step scans for the level before. */
  readonly previous: Source;
  readonly maxLevels?: number | undefined;
}

/** One version of a table or folder, as a query sees it. */
export interface Source {
  /** How plans and notes refer to it: a table's name, or a folder's path. */
  readonly name: string;
  readonly location: string;
  /** Its name. What a format can do is in `tables/formats.ts`. */
  readonly format: string;
  /** Every column, partition columns too, in the order that `SELECT *` gives them. */
  readonly schema: Schema;
  readonly layout: Layout;
  /** Where a listed file is, if not at its path from `location`, which may be a glob or the file itself. */
  locationOf?(file: DataFile): string;
  /** Present if this is no table but a recursive query. It lists no files, and execution puts one that has its rows in its place. */
  readonly recursion?: Recursion | undefined;
  /** Every call on one source sees the same version. */
  list(selector?: PartitionSelector, signal?: AbortSignal, filter?: ListingFilter): Promise<Listing>;
  /** The partition values of each file. Present where that is cheaper to tell than a whole listing. */
  filePartitions?(signal?: AbortSignal): Promise<readonly (readonly Scalar[])[]>;
  /** Those of a later listing's files that this source's own listings would have given, but did not. Only other programs add such files. */
  overlooked?(files: readonly DataFile[]): Promise<DataFile[]>;
  /**
   * Takes any of the listed files, or none. When DuckDB fails with `FILE_NOT_FOUND` because a commit moved a file,
   * call again with `relocate`, which looks for each file anew.
   */
  read(files: readonly DataFile[], options: ReadOptions & { readonly relocate?: boolean }): Promise<Read>;
}
