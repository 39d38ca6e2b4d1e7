import type { ActionOptions } from '../plan/action.js';
import type { Explanation } from '../plan/explanation.js';
import type { Layout } from '../plan/layout.js';
import type { NoteCode } from '../plan/notes.js';
import type { SqlParameters } from '../session/session.js';

/** From least to most. */
export const SEVERITIES = ['info', 'warning', 'error'] as const;
export type Severity = (typeof SEVERITIES)[number];

export type FindingCode =
  | NoteCode
  // From the files.
  | 'SMALL_FILES'
  | 'HIGH_CARDINALITY_PARTITION'
  | 'OVER_PARTITIONED'
  | 'SKEWED_PARTITIONS'
  | 'SKEWED_BUCKETS'
  | 'MANY_FILES_PER_BUCKET'
  | 'TOO_FEW_BUCKETS'
  | 'TOO_MANY_BUCKETS'
  | 'TOO_SMALL_TO_BUCKET'
  | 'BUCKETING_LOST'
  | 'STALE_CLUSTERING'
  | 'TABLE_UNREADABLE'
  // From the queries.
  | 'MISSING_PARTITION_FILTER'
  | 'BROADCAST_TOO_LARGE'
  | 'REPEATED_SHUFFLE'
  | 'QUERY_NOT_PLANNED';

export interface Fix {
  readonly summary: string;
  /** For a POSIX shell. Absent when it is the query that must change. */
  readonly command?: string | undefined;
  /** The same, for `spark.execute`. */
  readonly sql?: string | undefined;
  /** Statements that a Spark cluster runs, or text for the query. */
  readonly sparkSql?: string | undefined;
}

export interface Finding {
  readonly code: FindingCode;
  readonly severity: Severity;
  readonly table?: string | undefined;
  /** The statements that show it, counted from 1. */
  readonly statements?: readonly number[] | undefined;
  readonly message: string;
  readonly evidence: Readonly<Record<string, number>>;
  readonly cost: string;
  readonly fix: Fix;
}

/** A row for each run of partitions and a column for each run of buckets. A cell holds the largest of those it stands for. */
export interface HeatMap {
  readonly partitions: readonly string[];
  readonly buckets: readonly string[];
  readonly bytes: readonly (readonly number[])[];
}

export interface TableSummary {
  readonly name: string;
  readonly location: string;
  readonly format: string;
  readonly layout: Layout;
  readonly files: number;
  readonly bytes: number;
  readonly rows: number;
  readonly partitions: number;
  /** How many files are below each size, and not below the one before. The last has no upper end. */
  readonly fileSizes: readonly { readonly below?: number | undefined; readonly files: number }[];
  readonly heatMap?: HeatMap | undefined;
}

export interface Diagnosis {
  /** The most severe first. */
  readonly findings: readonly Finding[];
  readonly tables: readonly TableSummary[];
}

export interface WorkloadOptions extends ActionOptions {
  /** Spark SQL: a script, or its statements. Writes in it are planned and never run. */
  readonly queries?: string | readonly string[] | undefined;
  readonly parameters?: SqlParameters | undefined;
}

export interface DoctorOptions extends WorkloadOptions {
  /** A name as in SQL, such as `rides` or ``parquet.`raw/rides` ``. The default is the whole warehouse. */
  readonly table?: string | undefined;
}

export interface AdviseOptions extends WorkloadOptions {
  readonly queries: string | readonly string[];
  /** Lays out scratch copies, and times the queries on them. */
  readonly verify?: boolean | undefined;
  /** Changes the tables, unless verifying showed no gain. */
  readonly apply?: boolean | undefined;
}

/** What a plan is expected to take. */
export interface Cost {
  readonly exchanges: number;
  readonly bytesRead: number;
  readonly seconds: number;
}

export interface TableAdvice extends TableSummary {
  /** Absent for a table that is best left alone. */
  readonly proposed?: Layout | undefined;
  readonly reasons: readonly string[];
  readonly rewriteSeconds: number;
  readonly fix?: Fix | undefined;
}

export interface QueryAdvice {
  readonly statements: readonly number[];
  readonly sql: string;
  readonly before: Cost;
  readonly after: Cost;
  readonly planBefore: Explanation;
  readonly planAfter: Explanation;
}

export interface Measurement {
  readonly secondsBefore: number;
  readonly secondsAfter: number;
  readonly rewriteSeconds: number;
  /** Absent if the workload got no faster. */
  readonly paybackRuns?: number | undefined;
}

export interface Advice {
  readonly tables: readonly TableAdvice[];
  readonly queries: readonly QueryAdvice[];
  /** For one run of the whole workload. */
  readonly before: Cost;
  readonly after: Cost;
  readonly rewriteSeconds: number;
  /** After how many runs of the workload the rewriting has paid for itself. Absent if nothing is proposed. */
  readonly paybackRuns?: number | undefined;
  readonly measured?: Measurement | undefined;
  readonly applied: boolean;
  /** Statements that could not be planned, and so did not count. */
  readonly findings: readonly Finding[];
}
