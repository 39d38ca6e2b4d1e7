import type { Database } from '../duckdb/database.js';
import type { UnshuffleError } from '../errors/error.js';
import type { KernelPool } from '../kernel/pool.js';
import type { Layout } from '../plan/layout.js';
import type { ColumnBounds, DataFile, Source } from '../plan/source.js';
import type { ColumnChange } from '../plan/syntax/alteration.js';
import type { TimeTravel } from '../plan/syntax/query.js';
import type { KnownLayout, TableName } from '../plan/syntax/statement.js';
import type { Settings } from '../settings/settings.js';
import type { Storage } from '../storage/storage.js';
import type { Scalar } from '../values/scalars.js';
import type { Schema } from '../values/types.js';
import type { TableCaches } from './caches.js';

/** What tables need from the session. */
export interface TableEnvironment {
  readonly database: Database;
  readonly kernel: KernelPool;
  readonly settings: Settings;
  readonly caches: TableCaches;
  /** The warehouse's absolute path. */
  readonly warehouse: string;
  storageFor(path: string): Promise<Storage>;
}

export interface TableDefinition {
  readonly schema: Schema;
  readonly layout: Layout;
  /** Free-form facts kept with the table: TBLPROPERTIES, column statistics, publications. */
  readonly properties: Readonly<Record<string, string>>;
}

/** A finished local Parquet file on its way into a table. */
export interface StagedFile {
  readonly localPath: string;
  /** Where it belongs, relative to the table's folder, in Spark's naming. */
  readonly path: string;
  readonly bytes: number;
  readonly rows: number;
  readonly partition: readonly Scalar[];
  readonly bucket?: number | undefined;
  readonly sorted: boolean;
  readonly bounds: ReadonlyMap<string, ColumnBounds>;
  readonly tags?: FileTags | undefined;
}

/** Labels that the log keeps for a file, such as which clustering wrote it. */
export type FileTags = Readonly<Record<string, string>>;

export interface TableFile extends DataFile {
  /** The same for the files of one partition, where `partition` does not tell all partitions apart. */
  readonly partitionId?: string | undefined;
  /** Changes when rows are marked as deleted in a file that is itself unchanged. */
  readonly revision?: string | undefined;
  readonly tags?: FileTags | undefined;
}

export type Replaced =
  | { readonly kind: 'nothing' }
  /** An overwrite of the table, or of the partitions that pass the test, whatever files they hold by the time of the commit. */
  | { readonly kind: 'partitions'; readonly test?: (partition: readonly Scalar[]) => boolean }
  /** Exactly these files. It fails if one of them is gone or changed. Without `edit` it is a rearrangement, which changes no rows. */
  | { readonly kind: 'files'; readonly files: readonly TableFile[]; readonly edit?: { readonly addsRows: boolean } };

export const isRearrangement = (replaced: Replaced): boolean => replaced.kind === 'files' && !replaced.edit;

/** Whether the added files may hold rows that the table did not, which its rules must then allow. */
export const addsRows = (replaced: Replaced): boolean => replaced.kind !== 'files' || replaced.edit?.addsRows === true;

/** The options `txnAppId` and `txnVersion`. A table takes each application's versions once, in rising order. */
export interface Txn {
  readonly appId: string;
  readonly version: number;
}

/** What an ALTER TABLE does. It may drop, rename and widen columns and remove properties, as no other write may. */
export interface Alteration {
  readonly changes: readonly ColumnChange[];
  /** All of the table's files, if it replaces them by the same rows under the new columns. */
  readonly rewritten: readonly TableFile[];
}

export interface Change {
  /** For DESCRIBE HISTORY: `CREATE`, `APPEND`, `OVERWRITE`, `OPTIMIZE` and so on. */
  readonly operation: string;
  readonly definition: TableDefinition;
  readonly added: readonly StagedFile[];
  readonly replaced: Replaced;
  readonly alteration?: Alteration | undefined;
  /** Whether the new rows came from this table, so that the commit must fail if its rows changed meanwhile. */
  readonly readTable: boolean;
  /** Asked if they did: whether the part that was read is among what changed. */
  collides?(): Promise<boolean>;
  /** The rows that changed, for a table with a `changeTypeColumn`. With none, whole files came and went. */
  readonly changeFiles?: readonly StagedFile[] | undefined;
  /** The table as the query read it. A file that came too late for that must not be replaced. */
  readonly readFrom?: readonly Source[];
  /** If a rival has committed it meanwhile, the commit fails with `METADATA_CHANGED`. */
  readonly txn?: Txn | undefined;
}

export interface Transaction {
  /** An empty local folder for the new files, on the table's own disk where it has one. */
  readonly stagingFolder: string;
  /**
   * Atomic, and gives the new version. An append whose files no longer fit, because a rival changed the layout or schema, fails with `METADATA_CHANGED`
   * and should be redone on a fresh table. Any other conflict is `CONCURRENT_MODIFICATION`.
   */
  commit(change: Change): Promise<number>;
  /** Clears up what was not committed. Always call it last. */
  close(): Promise<void>;
}

export interface HistoryEntry {
  /** As VERSION AS OF takes it. */
  readonly version: number | bigint;
  readonly timestamp: number;
  readonly operation: string;
  readonly filesAdded: number;
  readonly filesRemoved: number;
}

/** One version of a table, in any format that has a log. */
export interface Table extends Source, TableDefinition {
  /** Absent for a folder with no log. */
  readonly version: number | undefined;
  /** What users call this version, where that is not its number. Null before the first snapshot. */
  readonly snapshotId?: bigint | null;
  /** Its name in a catalog other than the warehouse, which alone knows its current version. */
  readonly fullName?: TableName;
  /** How new files are partitioned, as in PARTITIONED BY, for a format that can partition by a function of a column. */
  readonly partitionSpec?: readonly string[];
  /** Tells the table from an earlier or later one in the same folder. Absent for a folder with no log. */
  readonly id: string | undefined;
  /** CHECK constraints, which whoever adds rows must evaluate. */
  readonly constraints?: readonly { readonly name: string; readonly sql: string }[] | undefined;
  /** Set if the table keeps a feed of changed rows: the column that says how each changed. */
  readonly changeTypeColumn?: string | undefined;
  /** The schema with the lengths of its VARCHAR columns, where the format enforces those itself. */
  readonly declaredSchema?: Schema;
  /** Whether every reader could still read the files rightly once this column is dropped, renamed or widened. */
  keepsFilesThrough?(change: ColumnChange): boolean;
  /** For a table that only Spark can change: the statements that merge its files, or give it this layout. */
  rewriteOnSpark?(layout?: Layout): string;
  /** Whether the application has committed this version or a later one. */
  hasCommitted(txn: Txn): boolean;
  begin(): Promise<Transaction>;
  /** Newest first. */
  history(): Promise<readonly HistoryEntry[]>;
  restore(to: TimeTravel): Promise<void>;
  /** Where the log names files that are gone, or is itself damaged, records the folder as it is. */
  repair?(): Promise<void>;
  /** Gives the paths that it deleted, or would. */
  vacuum(options: { readonly retainHours?: number | undefined; readonly dryRun: boolean }): Promise<readonly string[]>;
}

export interface OpenOptions {
  readonly name: string;
  /** What a CREATE TABLE or a reader said of a folder. It counts only where the folder has no log. */
  readonly declared?: { readonly schema?: Schema | undefined; readonly layout?: Layout | undefined } | undefined;
  readonly asOf?: TimeTravel | undefined;
  /** The option `recursiveFileLookup`. */
  readonly recursive?: boolean | undefined;
  /** The option `pathGlobFilter`. In a folder with no log, the other files are not even opened. */
  readonly matchesName?: ((name: string) => boolean) | undefined;
  /** Skips looking for columns that other programs' files have added, so that an append need not list the folder. */
  readonly forWriting?: boolean | undefined;
}

/** What a format can do. Code outside its folder asks this, and never compares its name. `formats.ts` lists them. */
export interface TableFormat {
  /** As in `USING` and `format()`. */
  readonly name: string;
  /** For messages. */
  readonly title: string;
  /** Absent if the name is one that any folder might hold. */
  readonly logFolder?: string;
  /** Whether it can have Spark's buckets. */
  readonly hasBuckets: boolean;
  /** Whether its files can have `icebergBuckets`. */
  readonly hasIcebergBuckets?: boolean;
  /**
   * Whether other programs read a table by listing its folder, and not through its log. Folder names must then hold the
   * partition values, and a Spark catalog must be told the columns and layout. Otherwise other engines share the log.
   */
  readonly isPlainFolder: boolean;
  /** The error for a folder that holds something, but no table of this format. */
  notFound(location: string): UnshuffleError;
  /** Undefined if the folder is missing or holds no table yet. */
  open(location: string, options: OpenOptions, environment: TableEnvironment): Promise<Table | undefined>;
  /** Begins a table's first commit, and refuses a folder that holds anything else. Absent if we only read the format. */
  create?(location: string, environment: TableEnvironment): Promise<Transaction>;
  /** Finds and records the layout of a folder that Spark wrote. Absent if the format's log always holds it. */
  adopt?(location: string, environment: TableEnvironment, options: AdoptOptions): Promise<unknown>;
}

export interface AdoptOptions extends KnownLayout {
  readonly name?: string | undefined;
  readonly signal?: AbortSignal | undefined;
}
