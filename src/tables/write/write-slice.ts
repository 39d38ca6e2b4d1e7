import type { RunOptions } from '../../duckdb/database.js';
import { quoteName } from '../../duckdb/sql-text.js';
import { UnshuffleError } from '../../errors/error.js';
import { findField } from '../../plan/types.js';
import { type CopiedFile, type Copy, copyToParquet, FEW_OPEN_FILES } from './copy.js';
import { fileOptions, type PlacedFile, storedColumns } from './data-files.js';
import { groupKeys } from './groups.js';
import type { Job } from './job.js';
import type { Placement } from './placement.js';
import { groupFiles, readScratch, scratchCopy } from './scratch-files.js';
import { keepsOrder, POSITION, type Slice } from './slices.js';

/** With a lower threshold DuckDB sorts a large group in runs, and gives each run a file. */
const ONE_FILE_A_GROUP = {
  partitioned_write_flush_threshold: Number.MAX_SAFE_INTEGER,
  partitioned_write_max_open_files: FEW_OPEN_FILES,
};

/** The layout's order, over the relation `input`, whose columns the names that users gave theirs cannot hide. */
export function layoutOrder({ sortColumns }: Job): string {
  return sortColumns.length > 0 ? ` ORDER BY ${sortColumns.map(({ sql }) => `input.${sql} NULLS FIRST`)}` : '';
}

function orderBy(job: Job): string {
  return keepsOrder(job) ? ` ORDER BY input.${POSITION}` : layoutOrder(job);
}

/** Writes rows that all belong to one group. */
export function copyOfGroup(from: string, order: string, job: Job, footer?: string): Copy {
  return {
    select: `SELECT ${storedColumns(job)} FROM ${from} AS input${order}`,
    under: job.stagingFolder,
    splitBy: [],
    options: [...fileOptions(job, footer), ...(order || job.rows.ordered ? ['PRESERVE_ORDER true'] : [])],
  };
}

/**
 * Joins a slice, as `input`, to each group's number in key order, `numbers.n`. DuckDB splits files by that number,
 * since the folders that it would name after the keys are not Spark's and can be too long.
 */
function numberedRows(slice: Slice, job: Job): string {
  const keys = groupKeys(slice, job);
  if (keys.length === 0) return `${slice.from} AS input, (SELECT 0 AS n) AS numbers`;
  const numbers = `SELECT *, row_number() OVER (ORDER BY ${keys}) - 1 AS n FROM (SELECT DISTINCT ${keys} FROM ${slice.from})`;
  const same = keys.map((key) => `input.${key} IS NOT DISTINCT FROM numbers.${key}`);
  return `${slice.from} AS input JOIN (${numbers}) AS numbers ON ${same.join(' AND ')}`;
}

/** The columns that choose a row's file, under names that the table does not use: its group, and its piece of that. */
function fileKeys(job: Job): { names: string[]; items: string } {
  const unused = (name: string): string => (findField(job.schema, name) ? unused(`${name}_`) : name);
  const [group, piece] = [unused('grp'), unused('piece')];
  if (!job.maxRecordsPerFile) return { names: [group], items: `numbers.n AS ${group}` };
  const rank =
    keepsOrder(job) && job.partitionColumns.length + job.bucketColumns.length === 0
      ? `input.${POSITION}`
      : `row_number() OVER (PARTITION BY numbers.n${orderBy(job)})`;
  return {
    names: [group, piece],
    items: `numbers.n AS ${group}, (${rank} - 1) // ${job.maxRecordsPerFile} AS ${piece}`,
  };
}

async function writeGroup(from: string, placement: Placement, job: Job, run: RunOptions): Promise<PlacedFile[]> {
  const files = await copyToParquet(
    copyOfGroup(from, orderBy(job), job, placement.footer),
    job.environment.database,
    run,
  );
  return files.map((file) => ({ ...file, placement }));
}

/** One statement writes all the groups whose footers are alike. */
async function writeTogether(
  slice: Slice,
  placements: readonly Placement[],
  job: Job,
  run: RunOptions,
): Promise<PlacedFile[]> {
  const { names, items } = fileKeys(job);
  const sorted = job.sortColumns.map(({ name }) => `${quoteName(name)} NULLS FIRST`);
  const written: CopiedFile[][] = [];
  for (const footer of new Set(placements.map((placement) => placement.footer))) {
    const wanted = placements.flatMap((placement, index) => (placement.footer === footer ? [index] : []));
    const where = wanted.length < placements.length ? ` WHERE numbers.n IN (${wanted})` : '';
    const copy = {
      select: `SELECT ${storedColumns(job)}, ${items} FROM ${numberedRows(slice, job)}${where}`,
      under: job.stagingFolder,
      splitBy: names,
      options: [...fileOptions(job, footer), ...(sorted.length > 0 ? [`ORDER_BY (${sorted})`] : [])],
      settings: ONE_FILE_A_GROUP,
    };
    written.push(await copyToParquet(copy, job.environment.database, run));
  }
  return written.flat().map((file) => ({ ...file, placement: placements[file.keys[0] ?? 0] as Placement }));
}

/** A COPY to several files can sort only by columns that it stores, so the input's own order takes a COPY for each. */
async function writeInTurn(
  slice: Slice,
  placements: readonly Placement[],
  job: Job,
  run: RunOptions,
): Promise<PlacedFile[]> {
  const { names, items } = fileKeys(job);
  const select = `SELECT input.*, ${items} FROM ${numberedRows(slice, job)}`;
  const copy = scratchCopy({ select, under: slice.under, splitBy: names }, FEW_OPEN_FILES, job);
  const pieces = groupFiles(await copyToParquet(copy, job.environment.database, run), ({ keys }) => keys.join());
  const written: PlacedFile[][] = [];
  for (const files of pieces.values()) {
    written.push(await writeGroup(readScratch(files), placements[files[0]?.keys[0] ?? 0] as Placement, job, run));
  }
  return written.flat();
}

/** Writes each of a slice's groups to its own sorted file. `placements` are in the order of the groups' keys. */
export async function writeSlice(
  slice: Slice,
  placements: readonly Placement[],
  job: Job,
  run: RunOptions,
): Promise<PlacedFile[]> {
  const [only] = placements.length === 1 && slice.rows <= (job.maxRecordsPerFile ?? Infinity) ? placements : [];
  const files = await (only
    ? writeGroup(slice.from, only, job, run)
    : (keepsOrder(job) ? writeInTurn : writeTogether)(slice, placements, job, run));
  const written = files.reduce((sum, { rows }) => sum + rows, 0);
  if (written === slice.rows) return files;
  throw new UnshuffleError(
    'INTERNAL_ERROR',
    `${slice.rows} rows went in and ${written} came out, so the write was stopped.`,
  );
}
