import type { RunOptions } from '../../../duckdb/database.js';
import type { Job } from '../job.js';
import { type CopiedFile, copyToParquet, FEW_OPEN_FILES } from './copy.js';
import type { Staged } from './groups.js';
import { groupByKey, readScratch, removeFiles, rowsIn, scratchCopy, workingBytes } from './scratch-files.js';

/** Each row's place in the sorted whole, from 0. */
export const RANK = 'sorted_rank';

/** A scratch file of sorted rows, with ranks from `start`. */
export interface SortedRun extends CopiedFile {
  readonly start: number;
}

interface Sorting {
  readonly keys: readonly string[];
  readonly under: string;
  readonly rowBytes: number;
  readonly job: Job;
  readonly run: RunOptions;
}

const SAMPLES_PER_RANGE = 32;

/** Splits rows at sampled keys until each range fits in memory, and gives the ranges in order. */
async function* rangesThatFit(files: readonly CopiedFile[], sorting: Sorting): AsyncGenerator<readonly CopiedFile[]> {
  const { keys, under, rowBytes, job, run } = sorting;
  const { database } = job.environment;
  const count = Math.min(FEW_OPEN_FILES, Math.ceil((rowsIn(files) * rowBytes) / workingBytes(database)));
  if (count <= 1 || rowsIn(files) <= count * SAMPLES_PER_RANGE) return yield files;
  // The row number lets a border fall among rows with equal keys.
  const key = `create_sort_key(${[...keys, 'file_row_number'].map((name) => `${name}, 'ASC NULLS FIRST'`)})`;
  const sample = `SELECT * FROM (SELECT ${key} AS k FROM ${readScratch(files)}) USING SAMPLE ${count * SAMPLES_PER_RANGE} ROWS`;
  const sampled = await database.query(`SELECT hex(k) FROM (${sample}) ORDER BY k`, run);
  const borders = sampled.filter((_, index) => index > 0 && index % SAMPLES_PER_RANGE === 0);
  const range = borders.map(([border]) => `(${key} >= from_hex('${border}'))::INTEGER`).join(' + ');
  const copy = { select: `SELECT *, ${range} AS key_range FROM ${readScratch(files)}`, under, splitBy: ['key_range'] };
  const ranges = groupByKey(
    await copyToParquet(
      scratchCopy(copy, { openFiles: count, rowBytes, columns: job.schema }, database),
      database,
      run,
    ),
  );
  for (const inRange of ranges.values()) {
    if (ranges.size === 1) yield inRange;
    else yield* rangesThatFit(inRange, sorting);
    await removeFiles(inRange);
  }
}

/**
 * Sorts rows into scratch files. DuckDB's own sort holds over 100,000 rows in memory however wide they are,
 * so a lowMemory write measures them and sorts a range of keys at a time.
 */
export async function sortIntoRuns(
  staged: Staged,
  keys: readonly string[],
  job: Job,
  run: RunOptions,
): Promise<SortedRun[]> {
  const { database } = job.environment;
  const { under } = staged;
  const measure = `SELECT avg(strlen(input::VARCHAR)) FROM ${readScratch(staged.files)} AS input`;
  const rowBytes = job.lowMemory ? Number((await database.query(measure, run))[0]?.[0]) : 0;
  const orderBy = keys.length > 0 ? ` ORDER BY ${keys.map((name) => `${name} NULLS FIRST`)}` : '';
  const runs: SortedRun[] = [];
  let start = 0;
  for await (const files of rangesThatFit(staged.files, { keys, under, rowBytes, job, run })) {
    const select = `SELECT *, ${start} + row_number() OVER () - 1 AS ${RANK} FROM (SELECT * FROM ${readScratch(files)}${orderBy})`;
    const copy = scratchCopy({ select, under, splitBy: [] }, { openFiles: 1, columns: job.schema }, database);
    const sorted = await copyToParquet({ ...copy, options: [...copy.options, 'ROW_GROUP_SIZE 16384'] }, database, run);
    runs.push(...sorted.map((file) => ({ ...file, start })));
    start += rowsIn(sorted);
  }
  return runs;
}
