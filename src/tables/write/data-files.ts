import { randomUUID } from 'node:crypto';
import type { RunOptions } from '../../duckdb/database.js';
import { dictionaryLimit } from '../../duckdb/dictionaries.js';
import { quoteName, quoteText } from '../../duckdb/sql-text.js';
import { UnshuffleError } from '../../errors/error.js';
import { dataFileName, PARTITION_FOOTER_KEY } from '../layout/names.js';
import type { StagedFile } from '../table.js';
import { boundsOf } from './bounds.js';
import { type CopiedFile, copyToParquet, rowGroupBytes } from './copy.js';
import type { Job } from './job.js';
import type { Placement } from './placement.js';
import { sparkSchemaFooter } from './spark-schema.js';

export interface PlacedFile extends CopiedFile {
  readonly placement: Placement;
}

const EXTENSIONS = new Map([
  ['snappy', 'snappy.parquet'],
  ['zstd', 'zstd.parquet'],
  ['gzip', 'gz.parquet'],
  ['lz4_raw', 'lz4raw.parquet'],
  ['uncompressed', 'parquet'],
  ['none', 'parquet'],
]);

/** Half DuckDB's usual, so that a sorted key which repeats a few times fits a dictionary. */
const SORTED_GROUP_ROWS = 61_440;

export function extensionOf({ compression }: Job): string {
  const extension = EXTENSIONS.get(compression);
  if (extension) return extension;
  const codecs = [...EXTENSIONS.keys()].join(', ');
  throw new UnshuffleError('CODEC_NOT_AVAILABLE', `There is no codec '${compression}'. Choose from ${codecs}.`);
}

/** The select list that gives the stored columns their own names over the relation `input`. */
export function storedColumns({ dataColumns }: Job): string {
  return dataColumns.map(({ sql, name }) => `input.${sql} AS ${quoteName(name)}`).join(', ');
}

/** The COPY options of a table's data files. */
export function fileOptions(job: Job, footer?: string, fileBytes?: number): string[] {
  const { compression } = job;
  // A file can only end where a row group does.
  const groupBytes = Math.min(rowGroupBytes(job.environment.database), Math.ceil((fileBytes ?? Infinity) / 4));
  const metadata = Object.entries({
    ...sparkSchemaFooter(job.dataColumns),
    ...(footer && { [PARTITION_FOOTER_KEY]: footer }),
  });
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
  return (await copyToParquet(copy, job.environment.database, run)).map((file) => ({ ...file, placement }));
}

/** Gives the files of one write Spark's names, numbering those that share a folder and bucket. */
export function nameFiles(files: readonly PlacedFile[], job: Job): StagedFile[] {
  const writeId = randomUUID();
  const extension = extensionOf(job);
  const pieces = new Map<string, number>();
  return files.map(({ localPath, rows, bytes, statistics, placement: { folder, partition, bucket } }) => {
    const piece = pieces.get(`${folder}${bucket}`) ?? 0;
    pieces.set(`${folder}${bucket}`, piece + 1);
    const path = folder + dataFileName({ writeId, bucket, piece, extension });
    const bounds = boundsOf(statistics, job.dataColumns);
    return { localPath, path, bytes, rows, partition, bucket, sorted: job.sortColumns.length > 0, bounds };
  });
}
