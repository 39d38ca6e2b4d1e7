import type { RunOptions } from '../../../duckdb/database.js';
import { dictionaryLimit } from '../../../duckdb/dictionaries.js';
import { quoteName, quoteText } from '../../../duckdb/sql-text.js';
import { footerOf, type PlacedFile } from '../encoder.js';
import type { Job } from '../job.js';
import type { Placement } from '../placement.js';
import { boundsOf } from './bounds.js';
import { type CopiedFile, copyToParquet, rowGroupBytes } from './copy.js';

/** Half DuckDB's usual, so that a sorted key which repeats a few times fits a dictionary. */
const SORTED_GROUP_ROWS = 61_440;

/** The select list that gives the stored columns their own names over the relation `input`. */
export function storedColumns({ dataColumns }: Job): string {
  return dataColumns.map(({ sql, name }) => `input.${sql} AS ${quoteName(name)}`).join(', ');
}

/** The COPY options of a table's data files. */
export function fileOptions(job: Job, footer?: string, fileBytes?: number): string[] {
  const { compression } = job;
  // A file can only end where a row group does.
  const groupBytes = Math.min(rowGroupBytes(job.environment.database), Math.ceil((fileBytes ?? Infinity) / 4));
  const metadata = Object.entries(footerOf(job, footer));
  return [
    `COMPRESSION ${compression === 'none' ? 'uncompressed' : compression}`,
    `ROW_GROUP_SIZE_BYTES ${groupBytes}`,
    // Bloom filters cost a seventh of the time to finish a file, and buckets and bounds already find a key.
    'WRITE_BLOOM_FILTER false',
    dictionaryLimit(job.dataColumns, job.environment.database),
    ...(job.sortColumns.length > 0 ? [`ROW_GROUP_SIZE ${SORTED_GROUP_ROWS}`] : []),
    ...(fileBytes === undefined ? [] : [`FILE_SIZE_BYTES ${Math.ceil(fileBytes)}`]),
    ...(metadata.length > 0 ? [`KV_METADATA {${metadata.map((pair) => pair.map(quoteText).join(': '))}}`] : []),
  ];
}

interface GroupRows {
  /** What to put after FROM. */
  readonly from: string;
  readonly orderBy: readonly string[];
  /** Whether they come in an order that must be kept. */
  readonly inOrder?: boolean;
  /** The size at which to begin another file. DuckDB cannot do that and keep an order. */
  readonly fileBytes?: number | undefined;
}

export function placed({ localPath, rows, bytes, statistics }: CopiedFile, placement: Placement, job: Job): PlacedFile {
  return { localPath, rows, bytes, placement, bounds: boundsOf(statistics, job.dataColumns) };
}

/** Writes rows that all belong to one group. */
export async function writeGroup(
  { from, orderBy, inOrder, fileBytes }: GroupRows,
  placement: Placement,
  job: Job,
  run: RunOptions,
): Promise<PlacedFile[]> {
  // Qualified, so that a user's column named like one of ours cannot stand in for it.
  const order = orderBy.length > 0 ? ` ORDER BY ${orderBy.map((name) => `input.${name} NULLS FIRST`)}` : '';
  const copy = {
    select: `SELECT ${storedColumns(job)} FROM ${from} AS input${order}`,
    under: job.stagingFolder,
    splitBy: [],
    options: [...fileOptions(job, placement.footer, fileBytes), ...(order || inOrder ? ['PRESERVE_ORDER true'] : [])],
  };
  const mode = order && run.mode === 'task' ? 'sorting task' : run.mode;
  const files = await copyToParquet(copy, job.environment.database, { ...run, mode });
  return files.map((file) => placed(file, placement, job));
}
