import { sumOf } from '../../../collections/lists.js';
import type { RunOptions } from '../../../duckdb/database.js';
import { quoteName } from '../../../duckdb/sql-text.js';
import { hasCode } from '../../../errors/error.js';
import { findField } from '../../../values/types.js';
import type { Encoder, PlacedFile, PlannedGroup } from '../encoder.js';
import type { Job } from '../job.js';
import { runSteps } from '../steps.js';
import { copyToParquet, FEW_OPEN_FILES } from './copy.js';
import { fileOptions, placed, storedColumns, writeGroup } from './data-files.js';
import { groupKeys, groupsOf, keepsInputOrder, orderWithinGroup, type Staged, stageRows } from './groups.js';
import { readScratch, removeFiles, rowsIn } from './scratch-files.js';
import { RANK, sortIntoRuns } from './sorted-runs.js';

/** With a lower threshold DuckDB sorts a large group in runs, and gives each run a file. */
const ONE_FILE_A_GROUP = {
  partitioned_write_flush_threshold: Number.MAX_SAFE_INTEGER,
  partitioned_write_max_open_files: FEW_OPEN_FILES,
};

const COMPRESSION_RATIO = 2;
const FEW_PIECES = 64;

type Groups = readonly PlannedGroup[];

/** Joins the rows, as `input`, to the number of each one's group, `numbers.n`. */
function withGroupNumbers({ files }: Staged, job: Job): string {
  const keys = groupKeys(job);
  const from = readScratch(files);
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
async function writeTogether(staged: Staged, groups: Groups, job: Job, run: RunOptions): Promise<PlacedFile[]> {
  const unused = (name: string): string => (findField(job.schema, name) ? unused(`${name}_`) : name);
  const order = job.sortColumns.map(({ sql }) => `input.${sql} NULLS FIRST`);
  const rank = `row_number() OVER (PARTITION BY numbers.n${order.length > 0 ? ` ORDER BY ${order}` : ''})`;
  const fileKeys = new Map([[unused('grp'), 'numbers.n']]);
  const cut = groups.find(({ rows, rowsPerFile }) => rows > rowsPerFile);
  if (cut) fileKeys.set(unused('piece'), `(${rank} - 1) // ${cut.rowsPerFile}`);
  const sorted = job.sortColumns.map(({ name }) => `${quoteName(name)} NULLS FIRST`);
  const copy = {
    select: `SELECT ${storedColumns(job)}, ${[...fileKeys].map(([name, sql]) => `${sql} AS ${name}`)} FROM ${withGroupNumbers(staged, job)}`,
    under: job.stagingFolder,
    splitBy: [...fileKeys.keys()],
    options: [...fileOptions(job), ...(sorted.length > 0 ? [`ORDER_BY (${sorted})`] : [])],
    settings: ONE_FILE_A_GROUP,
  };
  const files = await copyToParquet(copy, job.environment.database, run);
  return files.map((file) => placed(file, (groups[file.keys[0] ?? 0] as PlannedGroup).placement, job));
}

/** Sorts all the rows, so that each file is a stretch of them, and writes the files one by one. */
async function writeInTurn(staged: Staged, groups: Groups, job: Job, run: RunOptions): Promise<PlacedFile[]> {
  const runs = await sortIntoRuns(staged, [...groupKeys(job), ...orderWithinGroup(job)], job, run);
  const written: PlacedFile[] = [];
  let start = 0;
  for (const { placement, rows, rowsPerFile } of groups) {
    for (const groupEnd = start + rows; start < groupEnd; ) {
      const end = Math.min(groupEnd, start + rowsPerFile);
      const holding = runs.filter((sorted) => sorted.start < end && sorted.start + sorted.rows > start);
      const from = `(SELECT * FROM ${readScratch(holding)} WHERE ${RANK} >= ${start} AND ${RANK} < ${end})`;
      written.push(...(await writeGroup({ from, orderBy: [], inOrder: true }, placement, job, run)));
      start = end;
    }
  }
  await removeFiles(runs);
  return written;
}

function writeGroups(staged: Staged, planned: Groups, job: Job, run: RunOptions): Promise<PlacedFile[]> {
  const rowBytes = sumOf(staged.files, (file) => file.bytes) / rowsIn(staged.files) / COMPRESSION_RATIO;
  const fitting = Math.ceil(job.targetFileBytes / rowBytes);
  const groups = planned.map((group) => ({ ...group, rowsPerFile: Math.min(group.rowsPerFile, fitting) }));
  const { placement, rows, rowsPerFile } = groups[0] as PlannedGroup;
  const orderBy = orderWithinGroup(job);
  if (groups.length === 1 && rows <= rowsPerFile && (orderBy.length === 0 || !job.lowMemory))
    return writeGroup({ from: readScratch(staged.files), orderBy }, placement, job, run);
  // A COPY to several files gives them all one footer and one limit, and can sort only by columns that it stores.
  const alike =
    !keepsInputOrder(job) &&
    job.sortColumns.every((column) => job.dataColumns.includes(column)) &&
    groups.every((group) => group.placement.footer === undefined && group.rowsPerFile === rowsPerFile);
  // Cutting one group into a few pieces costs less in turn, since DuckDB would sort it once to rank and again to split.
  const isFewPieces = groups.length === 1 && rows / rowsPerFile <= FEW_PIECES;
  return (alike && !isFewPieces && !job.lowMemory ? writeTogether : writeInTurn)(staged, groups, job, run);
}

/** Writes any type, with any codec. */
export const duckdbEncoder: Encoder = {
  concurrency: (job) => job.environment.database.concurrency,

  writePart(part, placement, job, run) {
    const { rows, sortColumns, targetFileBytes } = job;
    const order = { orderBy: sortColumns.map(({ sql }) => sql), inOrder: rows.ordered };
    const fileBytes = rows.estimatedBytes / rows.parts.length > targetFileBytes ? targetFileBytes : undefined;
    return part.use((sql) => writeGroup({ from: `(${sql})`, ...order, fileBytes }, placement, job, run));
  },

  async stage(job, scratchFolder) {
    const staged = await stageRows(job, scratchFolder);
    const finish = (planned: Groups, run: RunOptions): Promise<PlacedFile[]> =>
      writeGroups(staged, planned, job, run).catch((error) => {
        if (job.lowMemory || !hasCode(error, 'OUT_OF_MEMORY')) throw error;
        return writeGroups(staged, planned, { ...job, lowMemory: true }, run);
      });
    return {
      groups: (await runSteps([staged], job, [0.4, 0.45], (rows, run) => groupsOf(rows, job, run))).flat(),
      write: async (planned) => (await runSteps([planned], job, [0.45, 1], finish)).flat(),
    };
  },
};
