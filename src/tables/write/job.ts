import type { ActionOptions } from '../../plan/action.js';
import type { Layout } from '../../plan/layout.js';
import { MB } from '../../text/bytes.js';
import type { Scalar } from '../../values/scalars.js';
import type { Field, Schema } from '../../values/types.js';
import type { RowSource } from '../row-source.js';
import type { TableEnvironment } from '../table.js';
import type { Placement } from './placement.js';

export interface WriteOptions extends ActionOptions {
  /** The table's columns, in the order and of the types of the rows. */
  readonly schema: Schema;
  readonly layout: Layout;
  readonly stagingFolder: string;
  readonly format: string;
  /** By default, `spark.sql.files.maxRecordsPerFile`. */
  readonly maxRecordsPerFile?: number | undefined;
  /** Roughly the size at which a file is ended and another begun. */
  readonly targetFileBytes?: number | undefined;
  /** By default, `spark.sql.parquet.compression.codec`. */
  readonly compression?: string | undefined;
  /** Writes a file even for no rows, if the layout is flat, so that other programs can tell the columns. */
  readonly atLeastOneFile?: boolean | undefined;
  /** What progress reports call the write. */
  readonly activity?: string | undefined;
}

/** A column of the rows, and its name in their SQL. */
export interface Column extends Field {
  readonly position: number;
  readonly sql: string;
}

/** The rows of one partition and bucket. */
export interface Group {
  readonly partition: readonly Scalar[];
  readonly bucket?: number | undefined;
}

export interface CountedGroup extends Group {
  readonly rows: number;
}

/** One write, with its layout's names resolved and its defaults filled in. */
export interface Job extends WriteOptions {
  readonly rows: RowSource;
  readonly environment: TableEnvironment;
  readonly partitionColumns: readonly Column[];
  readonly bucketing: { readonly columns: readonly Column[]; readonly count: number } | undefined;
  readonly sortColumns: readonly Column[];
  /** The columns that are stored in the files. */
  readonly dataColumns: readonly Column[];
  /** Whether each part of the rows is exactly one of the table's buckets. */
  readonly aligned: boolean;
  readonly compression: string;
  readonly targetFileBytes: number;
  /** Set on a second try, after memory ran out: one statement at a time, each holding few rows. */
  readonly lowMemory: boolean;
  /** Set when other writes run beside this one, so that even a lone statement gets one core. */
  readonly isTask?: boolean | undefined;
  /** Where every file goes, if the caller knows. Partition columns then only keep rows in different files. */
  readonly placement?: Placement | undefined;
  /** For a group of so many rows, in place of `maxRecordsPerFile`. */
  readonly rowsPerFile?: ((rows: number) => number) | undefined;
}

/** A bucket in several files is no longer in one order, so only very large files are split. */
const LARGEST_FILE_BYTES = 1024 * MB;

export const columnAt = (field: Field, position: number): Column => ({ ...field, position, sql: `f${position}` });

export function describeJob(rows: RowSource, options: WriteOptions, environment: TableEnvironment): Job {
  const { partitionBy, bucketing, sortBy } = options.layout;
  const columns = options.schema.map(columnAt);
  const named = (names: readonly string[]): Column[] =>
    names.flatMap((name) => columns.filter((column) => column.name === name));
  const maxRecords = options.maxRecordsPerFile ?? environment.settings.value('spark.sql.files.maxRecordsPerFile');
  return {
    ...options,
    rows,
    environment,
    partitionColumns: named(partitionBy),
    bucketing: bucketing && { columns: named(bucketing.columns), count: bucketing.count },
    sortColumns: named(sortBy),
    dataColumns: columns.filter(({ name }) => !partitionBy.includes(name)),
    aligned: rows.areBuckets ?? false,
    targetFileBytes: options.targetFileBytes ?? LARGEST_FILE_BYTES,
    lowMemory: false,
    maxRecordsPerFile: maxRecords > 0 ? maxRecords : undefined,
    compression: options.compression ?? environment.settings.value('spark.sql.parquet.compression.codec'),
  };
}
