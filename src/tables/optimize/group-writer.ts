import { mapConcurrently } from '../../collections/map-concurrently.js';
import type { RunOptions } from '../../duckdb/database.js';
import { BIGINT } from '../../values/types.js';
import { copyToParquet } from '../write/copy.js';
import { type PlacedFile, writeGroup } from '../write/data-files.js';
import type { Column, Job } from '../write/job.js';
import type { Placement } from '../write/placement.js';
import { groupByKey, rowsIn, scratchCopy } from '../write/scratch-files.js';
import { mostOpenFiles, POSITION } from '../write/slices.js';
import { writeSlice } from '../write/write-slice.js';
import { locateOnCurve, PART, PLACE, ROWS_PER_GROUP } from './curve-sql.js';
import { type Limits, type Rewrite, total } from './piece.js';

/** One rewrite, with all that it takes to carry it out. */
export interface GroupWrite extends Rewrite {
  readonly placement: Placement;
  readonly limits: Limits;
  readonly job: Job;
  readonly run: RunOptions;
}

/** Rows, the order that they should have, and into how many stretches of that order a column `PART` divides them. */
interface Arranged {
  readonly sql: string;
  readonly orderBy: readonly Column[];
  readonly parts: number;
}

/** Each is an open file while the rows are scattered. */
const MAX_PARTS = 96;
/** Parts come from a sample, so they may be this much larger than planned. */
const UNEVENNESS = 1.1;

/** A lone step has all the cores. Several run as tasks, one a core. */
export function inLanes<T, R>(
  steps: readonly T[],
  { environment, lowMemory }: Job,
  run: RunOptions,
  work: (step: T, run: RunOptions) => Promise<R>,
): Promise<R[]> {
  const concurrency = lowMemory ? 1 : environment.database.concurrency;
  const mode = steps.length > 1 ? 'task' : run.mode;
  return mapConcurrently(steps, { concurrency, signal: run.signal }, (step, signal) => work(step, { mode, signal }));
}

async function arrange(
  input: string,
  { inputs, outputs: files, clustering, limits, job, run }: GroupWrite,
): Promise<Arranged> {
  if (!clustering) return { sql: input, orderBy: job.sortColumns, parts: 1 };
  const columns = clustering.columns.flatMap((name) => job.dataColumns.filter((column) => column.name === name));
  const rows = total(inputs, 'rows');
  // Files that must come close to a limit on rows are cut from one sorted whole, by count.
  const parts =
    job.lowMemory || (rows / files) * UNEVENNESS > limits.rows ? 1 : Math.min(files, MAX_PARTS, mostOpenFiles(1));
  // Either curve through one dimension is a plain sort, and within one row group a curve would let nothing be skipped.
  if ((columns.length === 1 && parts === 1) || (files === 1 && rows <= ROWS_PER_GROUP))
    return { sql: input, orderBy: columns, parts };
  const sql = await locateOnCurve(
    input,
    { curve: clustering.curve, columns, rows, files, parts },
    job.environment.database,
    run,
  );
  return { sql, orderBy: columns.length === 1 ? columns : [{ name: PLACE, sql: PLACE, type: BIGINT }], parts };
}

/** Scatters the rows over scratch files by part. Each part is then sorted by itself, which is far cheaper than sorting all. */
async function writeByParts(
  { sql, orderBy, parts }: Arranged,
  write: GroupWrite,
  under: string,
): Promise<PlacedFile[]> {
  const { inputs, outputs, placement, limits, job, run } = write;
  const { database } = job.environment;
  // Numbering takes a single thread, so it is done only where it is the order, or must split runs of equal keys.
  const select = `SELECT *, ${job.lowMemory || orderBy.length === 0 ? 'row_number() OVER ()' : '0'} AS ${POSITION} FROM (${sql})`;
  const copy = scratchCopy({ select, under, splitBy: parts > 1 ? [PART] : [] }, { openFiles: parts }, database);
  const scattered = [...groupByKey(await copyToParquet(copy, database, run)).values()];
  const rowsPerFile = total(inputs, 'rows') / outputs;
  const written = await inLanes(scattered, job, run, (files, step) => {
    const rows = rowsIn(files);
    const count = Math.max(1, Math.round(rows / rowsPerFile), Math.ceil(rows / limits.rows));
    const partJob = {
      ...job,
      partitionColumns: [],
      sortColumns: orderBy,
      // This also tells the writer that the order is by columns that it does not store.
      numbersRows: true,
      maxRecordsPerFile: Math.ceil(rows / count),
    };
    return writeSlice(
      { under, files, enums: new Map(), bucket: placement.bucket },
      [{ ...placement, rows }],
      partJob,
      step,
    );
  });
  return written.flat();
}

/** Writes the rows of one partition and bucket as the files that a rewrite asks for. */
export async function writeRewrite(input: string, write: GroupWrite): Promise<PlacedFile[]> {
  const { outputs, placement, job, run } = write;
  const arranged = await arrange(input, write);
  if (outputs === 1 && !job.lowMemory) {
    const orderBy = arranged.orderBy.map(({ sql }) => sql);
    return writeGroup({ from: `(${arranged.sql})`, orderBy, inOrder: true }, placement, job, run);
  }
  const scratch = job.environment.database.scratch.folder();
  return writeByParts(arranged, write, scratch.path).finally(scratch.remove);
}
