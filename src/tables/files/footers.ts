import { mapConcurrently } from '../../collections/map-concurrently.js';
import type { Database } from '../../duckdb/database.js';
import { hasCode, UnshuffleError } from '../../errors/error.js';
import type { Storage } from '../../storage/storage.js';
import type { Schema } from '../../values/types.js';
import { PARTITION_FOOTER_KEY } from '../layout/names.js';
import { type BoundsJson, boundsToJson } from './bounds.js';
import { fingerprint } from './fingerprint.js';
import { type ChunkStatistics, footerBounds } from './footer-bounds.js';
import { type FooterColumn, footerColumns, withSparkIntervals } from './footer-schema.js';
import { inexactColumns } from './inexact-values.js';
import { type FilePlace, pathListSql } from './scan.js';

/** What a Parquet file says of itself. */
export interface Footer {
  readonly rows: number;
  /** Files with the same columns share one object. A column of an unsupported type is an unreadable STRING. */
  readonly schema: Schema;
  /** The same only for files whose Parquet schemas are the same. */
  readonly encoding: string;
  /** By lower-case column name. */
  readonly bounds: Readonly<Record<string, BoundsJson>>;
  /** Why a column's values cannot be read exactly, by lower-case column name. */
  readonly unreadable?: Readonly<Record<string, string>> | undefined;
  /** Partition values that the folder's name cannot hold, by column. */
  readonly partition?: Readonly<Record<string, string>> | undefined;
}

/** Bounds are kept for this many leading columns. */
export const COLUMNS_WITH_BOUNDS = 64;

const FILES_PER_STATEMENT = 256;
const BYTES_PER_STATEMENT = 2 ** 30;
const SPARK_SCHEMA_KEY = 'org.apache.spark.sql.parquet.row.metadata';

/**
 * JSON text crosses into JavaScript far faster than nested values do. The sort gathers the files, which come a chunk
 * each, into one vector, and that halves the time.
 */
const footerSql = (paths: readonly string[]): string => `
  SELECT parquet_file_metadata[1].file_name, parquet_file_metadata[1].num_rows,
    to_json([{name: e.name, physical: e.type, repetition: e.repetition_type, children: e.num_children,
      converted: e.converted_type, duck: e.duckdb_type} FOR e IN parquet_schema]),
    to_json([json_array(c.column_id, c.row_group_num_rows, c.stats_min_value, c.stats_max_value, c.stats_null_count,
      c.stats_nan_count) FOR c IN parquet_metadata IF c.column_id < ${COLUMNS_WITH_BOUNDS}]),
    to_json([[try(decode(p.key)), try(decode(p.value))] FOR p IN parquet_kv_metadata
      IF regexp_matches(p.key::VARCHAR, '^(unshuffle|org.apache.spark)')])
  FROM (FROM parquet_full_metadata(${pathListSql(paths)}) ORDER BY parquet_file_metadata[1].file_name)`;

/** Reads footers, in the order of `files`. A file that is not whole Parquet is an error that names it. */
export async function readFooters(
  storage: Storage,
  files: readonly FilePlace[],
  database: Database,
  signal?: AbortSignal,
): Promise<Footer[]> {
  const shapes = new Map<string, Shape>();
  const footers = await mapConcurrently(
    inBatches(files),
    { concurrency: database.concurrency, signal },
    async (batch, stop) => {
      const local = await storage.localize(batch, stop);
      try {
        const rows = await database.query(footerSql(local.paths), { signal: stop }).catch((error) => {
          throw namingFile(error, batch, local.paths);
        });
        const rowByPath = new Map(rows.map(([path, ...row]) => [path, row.map((value) => String(value ?? '[]'))]));
        const parsed = local.paths.map((path) => parseFooter(path, rowByPath.get(path) ?? [], shapes));
        const inexact = await inexactColumns(parsed, database, stop);
        return parsed.map((footer, index) => summarize(footer, inexact[index] ?? []));
      } finally {
        await local.release();
      }
    },
  );
  return footers.flat();
}

/** Batches are small enough for the cache of remote files. */
export function inBatches<F extends { readonly bytes: number }>(files: readonly F[]): F[][] {
  const batches: F[][] = [];
  let bytes = 0;
  for (const file of files) {
    const last = batches.at(-1);
    bytes += file.bytes;
    if (last && last.length < FILES_PER_STATEMENT && bytes <= BYTES_PER_STATEMENT) last.push(file);
    else {
      batches.push([file]);
      bytes = file.bytes;
    }
  }
  return batches;
}

function namingFile(error: unknown, files: readonly FilePlace[], localPaths: readonly string[]): unknown {
  if (!(error instanceof UnshuffleError) || !hasCode(error, 'ENGINE_ERROR', 'FAILED_READ_FILE')) return error;
  const text = String((error.cause as Error | undefined)?.message ?? error.message);
  if (/^(FATAL|INTERNAL)/.test(text)) return error;
  const named = files.length === 1 ? files[0] : files.find((_, index) => text.includes(String(localPaths[index])));
  const which = named?.path ?? `One of the ${files.length} files from ${files[0]?.path} to ${files.at(-1)?.path}`;
  return new UnshuffleError(
    'FAILED_READ_FILE',
    `${which} is not a whole Parquet file (${text.split('\n')[0]}). Restore it, or move it out of the folder.`,
    { cause: error },
  );
}

interface Shape {
  readonly columns: readonly FooterColumn[];
  readonly schema: Schema;
  readonly encoding: string;
}

interface ParsedFooter extends Shape {
  readonly localPath: string;
  readonly rows: number;
  readonly chunks: readonly ChunkStatistics[];
  readonly metadata: ReadonlyMap<string, string>;
}

function parseFooter(localPath: string, row: readonly string[], shapes: Map<string, Shape>): ParsedFooter {
  const [rows, elements = '', chunks = '', pairs = ''] = row;
  const metadata = new Map<string, string>(JSON.parse(pairs));
  const key = elements + metadata.get(SPARK_SCHEMA_KEY);
  let shape = shapes.get(key);
  if (!shape) {
    const columns = withSparkIntervals(footerColumns(JSON.parse(elements)), metadata.get(SPARK_SCHEMA_KEY));
    const schema = columns.map(({ name, type }) => ({ name, type }));
    shape = { columns, schema, encoding: fingerprint(JSON.stringify(columns)) };
    shapes.set(key, shape);
  }
  return { ...shape, localPath, rows: Number(rows), chunks: JSON.parse(chunks), metadata };
}

function summarize(footer: ParsedFooter, inexact: readonly (readonly [string, string])[]): Footer {
  const unreadable = new Map(inexact.map(([name, reason]) => [name.toLowerCase(), reason]));
  const chunksByLeaf: ChunkStatistics[][] = [];
  for (const chunk of footer.chunks) {
    chunksByLeaf[chunk[0]] ??= [];
    chunksByLeaf[chunk[0]]?.push(chunk);
  }
  const bounds: [string, BoundsJson][] = [];
  for (const column of footer.columns) {
    const key = column.name.toLowerCase();
    if (column.foreignType) unreadable.set(key, `its type, ${column.foreignType}, is not supported`);
    const chunks = chunksByLeaf[column.leaf];
    const known = chunks && !unreadable.has(key) && footerBounds(column, chunks);
    if (known) bounds.push([key, boundsToJson(known, column.type)]);
  }
  const partition = footer.metadata.get(PARTITION_FOOTER_KEY);
  return {
    rows: footer.rows,
    schema: footer.schema,
    encoding: footer.encoding,
    bounds: Object.fromEntries(bounds),
    unreadable: unreadable.size > 0 ? Object.fromEntries(unreadable) : undefined,
    partition: partition ? JSON.parse(partition) : undefined,
  };
}
