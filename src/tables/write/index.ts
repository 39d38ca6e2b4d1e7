// Plans a write's files, and chooses what encodes them.
import { sumOf } from '../../collections/lists.js';
import { scalarSql } from '../../duckdb/sql-text.js';
import { hasCode, UnshuffleError } from '../../errors/error.js';
import { Declined } from '../../kernel/faults.js';
import { MB } from '../../text/bytes.js';
import { checkSchema } from '../layout/check.js';
import type { RowPart, RowSource } from '../row-source.js';
import type { StagedFile, TableEnvironment } from '../table.js';
import { writeGroup } from './duckdb/data-files.js';
import { duckdbEncoder } from './duckdb/index.js';
import type { Encoder, PlacedFile } from './encoder.js';
import { FileBudget } from './file-budget.js';
import { extensionOf, nameFiles } from './file-names.js';
import { describeJob, type Job, type WriteOptions } from './job.js';
import { kernelCanWrite, kernelEncoder } from './kernel.js';
import { place } from './placement.js';
import { runSteps } from './steps.js';

export type { WriteOptions } from './job.js';

/** Parts of an unbucketed write that are smaller than this are gathered into one file. */
const SMALLEST_PART_BYTES = 16 * MB;

const isFlat = ({ partitionColumns, bucketing }: Job): boolean => partitionColumns.length === 0 && !bucketing;

/** Rows that DuckDB has at hand, and that need no laying out, are its plain copy. */
function usesKernel(job: Job): boolean {
  const { rows, sortColumns, maxRecordsPerFile, environment } = job;
  const { settings } = environment;
  if (!settings.value('unshuffle.kernel.enabled') || job.lowMemory || !kernelCanWrite(job)) return false;
  const isCopy = isFlat(job) && sortColumns.length === 0 && !maxRecordsPerFile && !rows.parts.some((part) => part.feed);
  return !isCopy && rows.estimatedRows >= settings.value('unshuffle.kernel.minRows');
}

function partsAreFiles(job: Job, encoder: Encoder): boolean {
  const { rows, bucketing, aligned, sortColumns } = job;
  const partBytes = rows.estimatedBytes / rows.parts.length;
  if (job.partitionColumns.length > 0 || job.maxRecordsPerFile || job.lowMemory) return false;
  // DuckDB cannot both keep an order and end a file at a size.
  if (encoder === duckdbEncoder && partBytes > job.targetFileBytes && (rows.ordered || sortColumns.length > 0))
    return false;
  return bucketing ? aligned : rows.parts.length === 1 || partBytes >= SMALLEST_PART_BYTES;
}

async function writeParts(job: Job, encoder: Encoder): Promise<PlacedFile[]> {
  new FileBudget(job).spend(job.rows.parts.length);
  const placementOf = ({ bucket }: RowPart) => place({ partition: [], bucket: job.aligned ? bucket : undefined }, job);
  const written = await runSteps(
    job.rows.parts,
    job,
    [0, 1],
    (part, run) => encoder.writePart(part, job.placement ?? placementOf(part), job, run),
    encoder.concurrency(job),
  );
  return written.flat();
}

/** Computes the rows once, into scratch files, so that their groups are counted and checked before any file of the table is written. */
async function writeGroups(job: Job, encoder: Encoder): Promise<PlacedFile[]> {
  const scratch = job.environment.database.scratch.folder();
  try {
    const { groups, write } = await encoder.stage(job, scratch.path);
    const rowsPerFile = job.rowsPerFile ?? (() => job.maxRecordsPerFile ?? Infinity);
    new FileBudget(job).spend(sumOf(groups, ({ rows }) => Math.max(1, Math.ceil(rows / rowsPerFile(rows)))));
    const planned = groups.map(({ partition, bucket, rows }) => ({
      placement: job.placement ?? place({ partition, bucket }, job),
      rows,
      rowsPerFile: rowsPerFile(rows),
    }));
    const files = planned.length > 0 ? await write(planned) : [];
    const [before, after] = [sumOf(groups, ({ rows }) => rows), sumOf(files, ({ rows }) => rows)];
    if (before === after) return files;
    throw new UnshuffleError(
      'INTERNAL_ERROR',
      `${before} rows went in and ${after} came out, so the write was stopped.`,
    );
  } finally {
    await scratch.remove();
  }
}

const writeWith = (job: Job, encoder: Encoder): Promise<PlacedFile[]> =>
  (partsAreFiles(job, encoder) ? writeParts : writeGroups)(job, encoder);

function writeOnKernel(job: Job): Promise<PlacedFile[]> {
  const parts = job.rows.split?.();
  if (!parts) return writeWith(job, kernelEncoder);
  // Parts that were cut only to share the work are not files.
  return (parts.length === 1 ? writeWith : writeGroups)({ ...job, rows: { ...job.rows, parts } }, kernelEncoder);
}

/** How wide rows are is not known beforehand, so the quickest way is tried first. */
export async function writeRows(job: Job): Promise<PlacedFile[]> {
  const onDuckDB = (): Promise<PlacedFile[]> => writeWith(job, duckdbEncoder);
  const files = await (usesKernel(job) ? writeOnKernel(job) : onDuckDB())
    .catch((error) => (error instanceof Declined ? onDuckDB() : Promise.reject(error)))
    .catch((error) => {
      if (job.lowMemory || !hasCode(error, 'OUT_OF_MEMORY')) throw error;
      return writeGroups({ ...job, lowMemory: true }, duckdbEncoder);
    });
  return files.filter((file) => file.rows > 0);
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
  const files = await writeRows(job);
  return nameFiles(files.length === 0 && job.atLeastOneFile && isFlat(job) ? await writeEmptyFile(job) : files, job);
}
