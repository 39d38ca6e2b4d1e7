import type { ActionOptions } from '../../plan/action.js';
import type { Layout } from '../../plan/layout.js';
import { MB } from '../../text/bytes.js';
import type { Scalar } from '../../values/scalars.js';
import type { Field, Schema } from '../../values/types.js';
import type { RowSource } from '../row-source.js';
import type { TableEnvironment } from '../table.js';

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

/** A column of the table, and its name in the rows' SQL. */
export interface Column extends Field {
  readonly sql: string;
}

/** The rows of one partition and bucket. */
export interface Group {
  readonly partition: readonly Scalar[];
  readonly bucket?: number | undefined;
}

/** One write, with its layout's names resolved and its defaults filled in. */
export interface Job extends WriteOptions {
  readonly rows: RowSource;
  readonly environment: TableEnvironment;
  readonly partitionColumns: readonly Column[];
  readonly bucketColumns: readonly Column[];
  readonly sortColumns: readonly Column[];
  /** The columns that are stored in the files. */
  readonly dataColumns: readonly Column[];
  /** Whether each part of the rows is exactly one of the table's buckets. */
  readonly aligned: boolean;
  readonly compression: string;
  readonly targetFileBytes: number;
  /** Set on a second try, after memory ran out: one statement at a time, each holding few rows. */
  readonly lowMemory: boolean;
  /** Whether rows are numbered as they come, so that their order can be kept. */
  readonly numbersRows: boolean;
}

/** A bucket in several files is no longer in one order, so only very large files are split. */
const LARGEST_FILE_BYTES = 1024 * MB;

export function describeJob(rows: RowSource, options: WriteOptions, environment: TableEnvironment): Job {
  const { partitionBy, bucketing, sortBy } = options.layout;
  const columns = options.schema.map((field, index) => ({ ...field, sql: `f${index}` }));
  const named = (names: readonly string[]): Column[] =>
    names.flatMap((name) => columns.filter((column) => column.name === name));
  const maxRecords = options.maxRecordsPerFile ?? environment.settings.value('spark.sql.files.maxRecordsPerFile');
  return {
    ...options,
    rows,
    environment,
    partitionColumns: named(partitionBy),
    bucketColumns: named(bucketing?.columns ?? []),
    sortColumns: named(sortBy),
    dataColumns: columns.filter(({ name }) => !partitionBy.includes(name)),
    aligned: rows.areBuckets ?? false,
    targetFileBytes: options.targetFileBytes ?? LARGEST_FILE_BYTES,
    lowMemory: false,
    numbersRows: rows.ordered && sortBy.length === 0,
    maxRecordsPerFile: maxRecords > 0 ? maxRecords : undefined,
    compression: options.compression ?? environment.settings.value('spark.sql.parquet.compression.codec'),
  };
}
