import { existsSync, readFileSync } from 'node:fs';
import { withBucket } from '../../hashing/index.js';
import { MB } from '../../text/bytes.js';
import { type CopiedFile, copyToParquet, FEW_OPEN_FILES } from './copy.js';
import { type Enums, findEnums, toEnums } from './enums.js';
import type { Job } from './job.js';
import { groupByKey, scratchCopy, workingBytes } from './scratch-files.js';
import { runSteps, type Share } from './steps.js';

/** Scratch files that hold whole groups, few enough to sort in memory. Their columns are the rows' and those below. */
export interface Slice {
  /** A folder for further scratch files. */
  readonly under: string;
  readonly files: readonly CopiedFile[];
  readonly enums: Enums;
  /** The bucket of all its rows. A bucketed table's other slices have a `BUCKET` column. */
  readonly bucket?: number | undefined;
}

export const BUCKET = 'bucket';
/** Each row's place in the input. It is there only if the job `numbersRows`. */
export const POSITION = 'input_position';
const SLICE = 'slice';

const SLICE_BYTES = 32 * MB;
const MAX_SLICES = 256;
const LIMITS = '/proc/self/limits';

/** How many files each of the statements that cut rows side by side may keep open. */
export function mostOpenFiles(statements: number): number {
  const limits = existsSync(LIMITS) ? readFileSync(LIMITS, 'utf8') : '';
  const limit = Number(/^Max open files +(\d+)/m.exec(limits)?.[1] ?? Infinity);
  return Math.floor(limit / 4 / statements);
}

function sliceCount(job: Job): number {
  const { rows, layout, aligned, partitionColumns, environment } = job;
  const groups = aligned || job.lowMemory ? 1 : partitionColumns.length > 0 ? Infinity : (layout.bucketing?.count ?? 1);
  const sliceBytes = Math.min(SLICE_BYTES, workingBytes(environment.database));
  const wanted = Math.min(Math.ceil(rows.estimatedBytes / sliceBytes) || 1, MAX_SLICES);
  // A slice for each bucket is the cheapest to finish, so it is worth slices that are smaller than need be.
  const count = wanted > 1 && groups <= Math.min(wanted * 8, MAX_SLICES) ? groups : Math.min(groups, wanted);
  const running = Math.min(job.rows.parts.length, job.environment.database.concurrency);
  return count <= FEW_OPEN_FILES ? count : Math.max(1, Math.min(count, mostOpenFiles(running)));
}

function isBucketEach(slices: number, { aligned, layout, partitionColumns }: Job): boolean {
  return aligned || (partitionColumns.length === 0 && slices === layout.bucketing?.count);
}

function selectForSlices(input: string, slices: number, job: Job): string {
  const { layout, aligned, bucketColumns, partitionColumns } = job;
  const sql = job.numbersRows ? `SELECT *, row_number() OVER () AS ${POSITION} FROM (${input})` : input;
  const bucketed = (column: string): string =>
    layout.bucketing && !aligned
      ? withBucket(sql, bucketColumns, layout.bucketing.count, column, job.schema.length)
      : sql;
  if (slices === 1) return bucketed(BUCKET);
  if (isBucketEach(slices, job)) return bucketed(SLICE);
  const keys = [...partitionColumns.map((column) => column.sql), ...(layout.bucketing ? [BUCKET] : [])];
  const spread = partitionColumns.length > 0 ? `hash(${keys})` : BUCKET;
  return `SELECT *, (${spread} % ${slices})::INTEGER AS ${SLICE} FROM (${bucketed(BUCKET)})`;
}

/**
 * Runs the input, once, into scratch files. Sorting slices one by one is much cheaper than sorting everything,
 * and the groups can be counted before any file of the table is written.
 */
export async function cutIntoSlices(job: Job, under: string, share: Share): Promise<Slice[]> {
  const { database } = job.environment;
  const count = sliceCount(job);
  const enums = await findEnums(job);
  const copied = await runSteps(job.rows.parts, job, share, async (part, run) => {
    const files = await part.use((input) => {
      const copy = {
        select: selectForSlices(toEnums(input, enums), count, job),
        under,
        splitBy: count > 1 ? [SLICE] : [],
      };
      return copyToParquet(scratchCopy(copy, { openFiles: count, columns: job.schema }, database), database, run);
    });
    return job.aligned ? files.map((file) => ({ ...file, keys: [part.bucket ?? 0] })) : files;
  });
  return [...groupByKey(copied.flat())].map(([slice, files]) => ({
    under,
    files,
    enums,
    bucket: isBucketEach(count, job) ? slice : undefined,
  }));
}
