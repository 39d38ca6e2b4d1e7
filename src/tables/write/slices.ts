import { quotePath } from '../../duckdb/sql-text.js';
import { withBucket } from '../../hashing/index.js';
import { MB } from '../../plan/bytes.js';
import type { RowPart } from '../row-source.js';
import { type CopiedFile, copyToParquet, rowGroupBytes } from './copy.js';
import type { Job } from './job.js';
import { runSteps, type Share } from './steps.js';

/** Scratch files that hold whole groups, few enough to sort in memory. Their columns are the rows' and those below. */
export interface Slice {
  readonly files: readonly string[];
  /** What to put after FROM. */
  readonly from: string;
  readonly rows: number;
  /** The bucket of all its rows, when it has no `BUCKET` column. */
  readonly bucket?: number | undefined;
}

export const BUCKET = 'bucket';
/** Each row's place in the input. It is there only if `keepsOrder`. */
export const POSITION = 'input_position';
const SLICE = 'slice';

const SLICE_BYTES = 32 * MB;
const MOST_SLICES = 256;

export function keepsOrder({ rows, sortColumns }: Job): boolean {
  return rows.ordered && sortColumns.length === 0;
}

function sliceCount({ rows, layout, aligned, partitionColumns, environment: { database } }: Job): number {
  const groups = aligned ? 1 : partitionColumns.length > 0 ? Infinity : (layout.bucketing?.count ?? 1);
  const wanted = Math.ceil(rows.estimatedBytes / Math.min(SLICE_BYTES, database.memory / database.lanes / 8));
  return Math.max(1, Math.min(groups, wanted || 1, MOST_SLICES));
}

function selectForSlices(input: string, slices: number, job: Job): string {
  const { layout, aligned, bucketColumns, partitionColumns } = job;
  let sql = keepsOrder(job) ? `SELECT *, row_number() OVER () AS ${POSITION} FROM (${input})` : input;
  if (layout.bucketing && !aligned) sql = withBucket(sql, bucketColumns, layout.bucketing.count, BUCKET);
  if (slices === 1) return sql;
  const keys = [...partitionColumns.map((column) => column.sql), ...(layout.bucketing ? [BUCKET] : [])];
  const spread = partitionColumns.length > 0 ? `hash(${keys.join(', ')})` : BUCKET;
  return `SELECT *, (${spread} % ${slices})::INTEGER AS ${SLICE} FROM (${sql})`;
}

/**
 * Runs the input, once, into scratch files. Sorting slices one by one is much cheaper than sorting everything,
 * and the groups can be counted before any file of the table is written.
 */
export async function cutIntoSlices(job: Job, under: string, share: Share): Promise<Slice[]> {
  const { database } = job.environment;
  const count = sliceCount(job);
  const options = [
    'COMPRESSION uncompressed',
    'WRITE_BLOOM_FILTER false',
    `ROW_GROUP_SIZE_BYTES ${rowGroupBytes(database)}`,
  ];
  const copied = await runSteps(job.rows.parts, job, share, (part: RowPart, run) =>
    part.use((input) => {
      const copy = { select: selectForSlices(input, count, job), under, splitBy: count > 1 ? [SLICE] : [], options };
      return copyToParquet(copy, database, run);
    }),
  );
  const slices = new Map<number, CopiedFile[]>();
  for (const [index, files] of copied.entries()) {
    for (const file of files.filter(({ rows }) => rows > 0)) {
      const key = (job.aligned ? job.rows.parts[index]?.bucket : file.keys[0]) ?? 0;
      slices.set(key, [...(slices.get(key) ?? []), file]);
    }
  }
  return [...slices].map(([key, files]) => ({
    files: files.map(({ localPath }) => localPath),
    from: `read_parquet([${files.map(({ localPath }) => quotePath(localPath)).join(', ')}], hive_partitioning=false)`,
    rows: files.reduce((sum, { rows }) => sum + rows, 0),
    bucket: job.aligned ? key : undefined,
  }));
}
