import { rm } from 'node:fs/promises';
import { scalarSql } from '../../duckdb/sql-text.js';
import { MB } from '../../plan/bytes.js';
import { checkSchema } from '../layout/check.js';
import type { RowSource } from '../row-source.js';
import type { StagedFile, TableEnvironment } from '../table.js';
import { copyToParquet } from './copy.js';
import { extensionOf, nameFiles, type PlacedFile } from './data-files.js';
import { FileBudget, groupsOf } from './groups.js';
import { describeJob, type Job, type WriteOptions } from './job.js';
import { place } from './placement.js';
import { cutIntoSlices } from './slices.js';
import { runSteps } from './steps.js';
import { copyOfGroup, layoutOrder, writeSlice } from './write-slice.js';

export type { WriteOptions } from './job.js';

/** Parts of an unbucketed write that are smaller than this are gathered into one file. */
const SMALLEST_PART_BYTES = 16 * MB;

function partsAreFiles({ rows, layout, aligned, maxRecordsPerFile }: Job): boolean {
  if (layout.partitionBy.length > 0 || maxRecordsPerFile) return false;
  if (layout.bucketing) return aligned;
  return rows.parts.length === 1 || rows.estimatedBytes / rows.parts.length >= SMALLEST_PART_BYTES;
}

async function writeParts(job: Job): Promise<PlacedFile[]> {
  new FileBudget(job).spend(job.rows.parts.length);
  const written = await runSteps(job.rows.parts, job, [0, 1], async (part, run) => {
    const placement = place({ partition: [], bucket: job.aligned ? part.bucket : undefined }, job);
    const files = await part.use((sql) =>
      copyToParquet(copyOfGroup(`(${sql})`, layoutOrder(job), job), job.environment.database, run),
    );
    return files.map((file) => ({ ...file, placement }));
  });
  return written.flat();
}

async function writeEmptyFile(job: Job): Promise<PlacedFile[]> {
  const nulls = job.dataColumns.map(({ sql, type }) => `${scalarSql(null, type)} AS ${sql}`);
  const copy = copyOfGroup(`(SELECT ${nulls} WHERE false)`, '', job);
  const files = await copyToParquet(copy, job.environment.database, { signal: job.signal });
  return files.map((file) => ({ ...file, placement: place({ partition: [] }, job) }));
}

async function writeBySlices(job: Job): Promise<PlacedFile[]> {
  const scratch = job.environment.database.scratch.folder();
  try {
    const slices = await cutIntoSlices(job, scratch.path, [0, 0.4]);
    const budget = new FileBudget(job);
    const planned = await runSteps(slices, job, [0.4, 0.45], async (slice, run) => {
      const groups = await groupsOf(slice, job, budget, run);
      return { slice, placements: groups.map((group) => place(group, job)) };
    });
    planned.sort((a, b) => b.slice.rows - a.slice.rows);
    const written = await runSteps(planned, job, [0.45, 1], async ({ slice, placements }, run) => {
      const files = await writeSlice(slice, placements, job, run);
      await Promise.all(slice.files.map((path) => rm(path)));
      return files;
    });
    return written.flat();
  } finally {
    await scratch.remove();
  }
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
  const files = (await (partsAreFiles(job) ? writeParts(job) : writeBySlices(job))).filter((file) => file.rows > 0);
  const isFlat = job.partitionColumns.length + job.bucketColumns.length === 0;
  return nameFiles(files.length === 0 && job.atLeastOneFile && isFlat ? await writeEmptyFile(job) : files, job);
}
