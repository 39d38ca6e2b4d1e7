import type { RunOptions } from '../../duckdb/database.js';
import { quoteName } from '../../duckdb/sql-text.js';
import { UnshuffleError } from '../../errors/error.js';
import { findField } from '../../plan/types.js';
import { type Copy, copyToParquet } from './copy.js';
import { fileOptions, type PlacedFile, storedColumns } from './data-files.js';
import { groupKeys } from './groups.js';
import type { Job } from './job.js';
import type { Placement } from './placement.js';
import { keepsOrder, POSITION, type Slice } from './slices.js';

/** Without it DuckDB sorts a large group in runs, and gives each run a file. */
const ONE_FILE_A_GROUP = `SET partitioned_write_flush_threshold=${Number.MAX_SAFE_INTEGER}`;

/** The order within files, over columns of the relation `input`, which users' names cannot hide. */
function sortKeys(job: Job): string[] {
  return keepsOrder(job) ? [`input.${POSITION}`] : job.sortColumns.map(({ sql }) => `input.${sql} NULLS FIRST`);
}

/** Writes rows that all belong to one group. */
export function copyOfGroup(from: string, order: readonly string[], job: Job, footer?: string): Copy {
  const orderBy = order.length > 0 ? ` ORDER BY ${order.join(', ')}` : '';
  return {
    select: `SELECT ${storedColumns(job)} FROM ${from} AS input${orderBy}`,
    under: job.stagingFolder,
    splitBy: [],
    options: [...fileOptions(job, footer), ...(orderBy || job.rows.ordered ? ['PRESERVE_ORDER true'] : [])],
  };
}

function unusedName(name: string, job: Job): string {
  return findField(job.schema, name) ? unusedName(`${name}_`, job) : name;
}

/** DuckDB's own folder names are not Spark's and can be too long, so it is given each group's number in key order. */
function copyOfGroups(slice: Slice, placements: readonly Placement[], job: Job, footer: string | undefined): Copy {
  const keys = groupKeys(job);
  const [group, piece] = [unusedName('grp', job), unusedName('piece', job)];
  const numbered =
    keys.length === 0
      ? 'SELECT 0 AS n'
      : `SELECT *, row_number() OVER (ORDER BY ${keys.join(', ')}) - 1 AS n FROM (SELECT DISTINCT ${keys.join(', ')} FROM ${slice.from})`;
  const wanted = placements.flatMap((placement, index) => (placement.footer === footer ? [index] : []));
  const conditions = [
    ...keys.map((key) => `input.${key} IS NOT DISTINCT FROM numbers.${key}`),
    wanted.length === placements.length ? 'true' : `numbers.n IN (${wanted.join(', ')})`,
  ];
  const order = sortKeys(job);
  const rank = `row_number() OVER (PARTITION BY numbers.n${order.length > 0 ? ` ORDER BY ${order.join(', ')}` : ''})`;
  const items = [
    storedColumns(job),
    `numbers.n AS ${group}`,
    ...(job.maxRecordsPerFile ? [`(${rank} - 1) // ${job.maxRecordsPerFile} AS ${piece}`] : []),
  ];
  const sorted = job.sortColumns.map(({ name }) => `${quoteName(name)} NULLS FIRST`);
  return {
    select: `SELECT ${items.join(', ')} FROM ${slice.from} AS input JOIN (${numbered}) AS numbers ON ${conditions.join(' AND ')}${keepsOrder(job) ? ` ORDER BY ${order}` : ''}`,
    under: job.stagingFolder,
    splitBy: job.maxRecordsPerFile ? [group, piece] : [group],
    options: [...fileOptions(job, footer), ...(sorted.length > 0 ? [`ORDER_BY (${sorted.join(', ')})`] : [])],
    settings: [ONE_FILE_A_GROUP],
  };
}

/** Writes each of a slice's groups to its own sorted file. `placements` are in the order of the groups' keys. */
export async function writeSlice(
  slice: Slice,
  placements: readonly Placement[],
  job: Job,
  run: RunOptions,
): Promise<PlacedFile[]> {
  const oneFile = placements.length === 1 && slice.rows <= (job.maxRecordsPerFile ?? Infinity);
  const files: PlacedFile[] = [];
  for (const footer of new Set(placements.map((placement) => placement.footer))) {
    const copy = oneFile
      ? copyOfGroup(slice.from, sortKeys(job), job, footer)
      : copyOfGroups(slice, placements, job, footer);
    for (const file of await copyToParquet(copy, job.environment.database, run)) {
      files.push({ ...file, placement: placements[file.keys[0] ?? 0] as Placement });
    }
  }
  const written = files.reduce((sum, { rows }) => sum + rows, 0);
  if (written === slice.rows) return files;
  throw new UnshuffleError(
    'INTERNAL_ERROR',
    `${slice.rows} rows went in and ${written} came out, so the write was stopped.`,
  );
}
