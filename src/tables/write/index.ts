import { scalarSql } from '../../duckdb/sql-text.js';
import { hasCode } from '../../errors/error.js';
import { MB } from '../../text/bytes.js';
import { checkSchema } from '../layout/check.js';
import type { RowSource } from '../row-source.js';
import type { StagedFile, TableEnvironment } from '../table.js';
import { extensionOf, nameFiles, type PlacedFile, writeGroup } from './data-files.js';
import { FileBudget, groupsOf, type SliceGroup } from './groups.js';
import { describeJob, type Job, type WriteOptions } from './job.js';
import { place } from './placement.js';
import { rowsIn } from './scratch-files.js';
import { cutIntoSlices, type Slice } from './slices.js';
import { forSorting, runSteps } from './steps.js';
import { writeSlice } from './write-slice.js';

export type { WriteOptions } from './job.js';

/** Parts of an unbucketed write that are smaller than this are gathered into one file. */
const SMALLEST_PART_BYTES = 16 * MB;

interface PlannedSlice {
  readonly slice: Slice;
  readonly groups: readonly SliceGroup[];
}

function partBytes({ rows }: Job): number {
  return rows.estimatedBytes / rows.parts.length;
}

function partsAreFiles(job: Job): boolean {
  const { rows, layout, aligned, maxRecordsPerFile, targetFileBytes } = job;
  if (layout.partitionBy.length > 0 || maxRecordsPerFile) return false;
  if (partBytes(job) > targetFileBytes && (rows.ordered || layout.sortBy.length > 0)) return false;
  if (layout.bucketing) return aligned;
  return rows.parts.length === 1 || partBytes(job) >= SMALLEST_PART_BYTES;
}

async function writeParts(job: Job): Promise<PlacedFile[]> {
  new FileBudget(job).spend(job.rows.parts.length);
  const order = { orderBy: job.sortColumns.map(({ sql }) => sql), inOrder: job.rows.ordered };
  const fileBytes = partBytes(job) > job.targetFileBytes ? job.targetFileBytes : undefined;
  const written = await runSteps(job.rows.parts, job, [0, 1], (part, run) => {
    const placement = place({ partition: [], bucket: job.aligned ? part.bucket : undefined }, job);
    const how = order.orderBy.length > 0 ? forSorting(run) : run;
    return part.use((sql) => writeGroup({ from: `(${sql})`, ...order, fileBytes }, placement, job, how));
  });
  return written.flat();
}

/** Once one slice runs out of memory, it and the rest are left for a lowMemory round. */
async function finishSlices(planned: readonly PlannedSlice[], job: Job): Promise<PlacedFile[]> {
  const left: PlannedSlice[] = [];
  const written = await runSteps(planned, job, [0.45, 1], async (step, run) => {
    try {
      if (left.length === 0) return await writeSlice(step.slice, step.groups, job, forSorting(run));
    } catch (error) {
      if (job.lowMemory || !hasCode(error, 'OUT_OF_MEMORY')) throw error;
    }
    left.push(step);
    return [];
  });
  return [...written.flat(), ...(left.length > 0 ? await finishSlices(left, { ...job, lowMemory: true }) : [])];
}

async function writeBySlices(job: Job): Promise<PlacedFile[]> {
  const scratch = job.environment.database.scratch.folder();
  try {
    const slices = await cutIntoSlices(job, scratch.path, [0, 0.4]);
    slices.sort((a, b) => rowsIn(b.files) - rowsIn(a.files));
    const budget = new FileBudget(job);
    const planned = await runSteps(slices, job, [0.4, 0.45], async (slice, run) => ({
      slice,
      groups: await groupsOf(slice, job, budget, run),
    }));
    return await finishSlices(planned, job);
  } finally {
    await scratch.remove();
  }
}

/** How wide rows are is not known beforehand, so the quick way is tried first. */
async function writeRows(job: Job): Promise<PlacedFile[]> {
  try {
    return await (partsAreFiles(job) ? writeParts(job) : writeBySlices(job));
  } catch (error) {
    if (!hasCode(error, 'OUT_OF_MEMORY')) throw error;
    return writeBySlices({ ...job, lowMemory: true });
  }
}

function writeEmptyFile(job: Job): Promise<PlacedFile[]> {
  const nulls = job.dataColumns.map(({ sql, type }) => `${scalarSql(null, type)} AS ${sql}`);
  const rows = { from: `(SELECT ${nulls} WHERE false)`, orderBy: [] };
  return writeGroup(rows, place({ partition: [] }, job), job, { signal: job.signal });
}

/** Writes rows as a layout's files, one for each partition and bucket, into a staging folder. */
export async function writeFiles(
  rows: RowSource,
  options: WriteOptions,
  environment: TableEnvironment,
): Promise<StagedFile[]> {
  checkSchema(options.schema);
  const job = describeJob(rows, options, environment);
  extensionOf(job);
  const files = (await writeRows(job)).filter((file) => file.rows > 0);
  const isFlat = job.partitionColumns.length + job.bucketColumns.length === 0;
  return nameFiles(files.length === 0 && job.atLeastOneFile && isFlat ? await writeEmptyFile(job) : files, job);
}
