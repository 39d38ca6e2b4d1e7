import { sumOf } from '../../collections/lists.js';
import type { RunOptions } from '../../duckdb/database.js';
import { quoteName } from '../../duckdb/sql-text.js';
import { UnshuffleError } from '../../errors/error.js';
import { findField } from '../../values/types.js';
import { copyToParquet, FEW_OPEN_FILES } from './copy.js';
import { fileOptions, type PlacedFile, storedColumns, writeGroup } from './data-files.js';
import { fromEnums, toEnums } from './enums.js';
import { groupKeys, type SliceGroup } from './groups.js';
import type { Job } from './job.js';
import { readScratch, removeFiles, rowsIn } from './scratch-files.js';
import { POSITION, type Slice } from './slices.js';
import { RANK, sortIntoRuns } from './sorted-runs.js';

/** With a lower threshold DuckDB sorts a large group in runs, and gives each run a file. */
const ONE_FILE_A_GROUP = {
  partitioned_write_flush_threshold: Number.MAX_SAFE_INTEGER,
  partitioned_write_max_open_files: FEW_OPEN_FILES,
};

const COMPRESSION_RATIO = 2;
const FEW_PIECES = 64;

function mostRowsInFile({ files }: Slice, { maxRecordsPerFile = Infinity, targetFileBytes }: Job): number {
  const rowBytes = sumOf(files, (file) => file.bytes) / rowsIn(files) / COMPRESSION_RATIO;
  return Math.min(maxRecordsPerFile, Math.ceil(targetFileBytes / rowBytes));
}

function orderWithinGroup({ sortColumns, numbersRows }: Job): string[] {
  return [...sortColumns.map(({ sql }) => sql), ...(numbersRows ? [POSITION] : [])];
}

/** What to put after FROM for a slice that is one group. */
function sortedRows({ files, enums }: Slice, job: Job): string {
  const order = orderWithinGroup(job).map((name) => `${name} NULLS FIRST`);
  return `(${fromEnums(`FROM (${toEnums(`FROM ${readScratch(files)}`, enums)}) ORDER BY ${order}`, enums)})`;
}

/** Joins a slice, as `input`, to the number of each row's group, `numbers.n`. */
function withGroupNumbers(slice: Slice, job: Job): string {
  const keys = groupKeys(slice, job);
  const from = readScratch(slice.files);
  if (keys.length === 0) return `${from} AS input, (SELECT 0 AS n) AS numbers`;
  const distinct = `SELECT DISTINCT ${keys.map((key, i) => `${key} AS key${i}`)} FROM ${from}`;
  const numbers = `SELECT *, row_number() OVER (ORDER BY ${keys.map((_, i) => `key${i} NULLS FIRST`)}) - 1 AS n FROM (${distinct})`;
  const same = keys.map((key, i) => `${key} IS NOT DISTINCT FROM numbers.key${i}`).join(' AND ');
  return `${from} AS input JOIN (${numbers}) AS numbers ON ${same}`;
}

/**
 * One statement writes all the files. It splits rows by the group's number in key order, since the folders
 * that DuckDB would name after the keys themselves are not Spark's and can be too long.
 */
async function writeTogether(
  slice: Slice,
  groups: readonly SliceGroup[],
  job: Job,
  run: RunOptions,
): Promise<PlacedFile[]> {
  const unused = (name: string): string => (findField(job.schema, name) ? unused(`${name}_`) : name);
  const mostRows = mostRowsInFile(slice, job);
  const order = job.sortColumns.map(({ sql }) => `input.${sql} NULLS FIRST`);
  const rank = `row_number() OVER (PARTITION BY numbers.n${order.length > 0 ? ` ORDER BY ${order}` : ''})`;
  const fileKeys = new Map([[unused('grp'), 'numbers.n']]);
  if (groups.some(({ rows }) => rows > mostRows)) fileKeys.set(unused('piece'), `(${rank} - 1) // ${mostRows}`);
  const sorted = job.sortColumns.map(({ name }) => `${quoteName(name)} NULLS FIRST`);
  const copy = {
    select: `SELECT ${storedColumns(job)}, ${[...fileKeys].map(([name, sql]) => `${sql} AS ${name}`)} FROM ${withGroupNumbers(slice, job)}`,
    under: job.stagingFolder,
    splitBy: [...fileKeys.keys()],
    options: [...fileOptions(job), ...(sorted.length > 0 ? [`ORDER_BY (${sorted})`] : [])],
    settings: ONE_FILE_A_GROUP,
  };
  const files = await copyToParquet(copy, job.environment.database, run);
  return files.map((file) => ({ ...file, placement: groups[file.keys[0] ?? 0] as SliceGroup }));
}

/** Sorts the whole slice, so that each file is a stretch of it, and writes them one by one. */
async function writeInTurn(
  slice: Slice,
  groups: readonly SliceGroup[],
  job: Job,
  run: RunOptions,
): Promise<PlacedFile[]> {
  const runs = await sortIntoRuns(slice, [...groupKeys(slice, job), ...orderWithinGroup(job)], job, run);
  const mostRows = mostRowsInFile(slice, job);
  const written: PlacedFile[] = [];
  let start = 0;
  for (const group of groups) {
    const groupEnd = start + group.rows;
    while (start < groupEnd) {
      const end = Math.min(groupEnd, start + mostRows);
      const holding = runs.filter((sorted) => sorted.start < end && sorted.start + sorted.rows > start);
      const from = `(SELECT * FROM ${readScratch(holding)} WHERE ${RANK} >= ${start} AND ${RANK} < ${end})`;
      written.push(...(await writeGroup({ from, orderBy: [], inOrder: true }, group, job, run)));
      start = end;
    }
  }
  await removeFiles(runs);
  return written;
}

function writeGroups(slice: Slice, groups: readonly SliceGroup[], job: Job, run: RunOptions): Promise<PlacedFile[]> {
  const pieces = rowsIn(slice.files) / mostRowsInFile(slice, job);
  const [only] = groups.length === 1 && pieces <= 1 ? groups : [];
  const from = readScratch(slice.files);
  const needsOrder = job.sortColumns.length > 0 || job.rows.ordered;
  if (only && !needsOrder) return writeGroup({ from, orderBy: [] }, only, job, run);
  if (only && !job.lowMemory)
    return writeGroup({ from: sortedRows(slice, job), orderBy: [], inOrder: true }, only, job, run);
  // Cutting one group into a few pieces costs less in turn, since DuckDB would sort it once to rank and again to split.
  if (job.lowMemory || (groups.length === 1 && pieces <= FEW_PIECES)) return writeInTurn(slice, groups, job, run);
  // A COPY to several files gives them all one footer, and can sort only by columns that it stores.
  const alike = !job.numbersRows && groups.every(({ footer }) => footer === undefined);
  return (alike ? writeTogether : writeInTurn)(slice, groups, job, run);
}

/** Writes each of a slice's groups, which are in the order of their keys, to its own sorted file. */
export async function writeSlice(
  slice: Slice,
  groups: readonly SliceGroup[],
  job: Job,
  run: RunOptions,
): Promise<PlacedFile[]> {
  const files = await writeGroups(slice, groups, job, run);
  await removeFiles(slice.files);
  if (rowsIn(files) === rowsIn(slice.files)) return files;
  throw new UnshuffleError(
    'INTERNAL_ERROR',
    `${rowsIn(slice.files)} rows went in and ${rowsIn(files)} came out, so the write was stopped.`,
  );
}
