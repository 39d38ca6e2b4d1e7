import pLimit from 'p-limit';
import { mapConcurrently } from '../../collections/map-concurrently.js';
import type { Database } from '../../duckdb/database.js';
import { hasCode, UnshuffleError } from '../../errors/error.js';
import type { FilePlace, Storage } from '../../storage/storage.js';
import { fingerprint } from './fingerprint.js';
import { type Footer, type ParsedFooter, type Shape, summarize } from './footer.js';
import type { Chunk } from './footer-bounds.js';
import { footerColumns, type SchemaElement } from './footer-schema.js';
import { localizeParquet } from './localize.js';
import { pathListSql } from './scan.js';
import { checkValues } from './value-checks.js';
import { refinementBy, writerTypes } from './writer-schemas.js';

const FILES_PER_STATEMENT = 256;
const BYTES_PER_STATEMENT = 2 ** 30;

/** Every task that is getting ready may want a few footers. Asking all at once would start a second process for DuckDB. */
const inTurn = pLimit(2);

/**
 * JSON text crosses into JavaScript far faster than nested values do. The sort gathers the files, which come a chunk
 * each, into one vector, and that halves the time.
 */
const footerSql = (paths: readonly string[]): string => `
  SELECT parquet_file_metadata[1].file_name, parquet_file_metadata[1].num_rows,
    to_json([{name: e.name, physical: e.type, repetition: e.repetition_type, children: e.num_children,
      converted: e.converted_type, logical: e.logical_type, duck: e.duckdb_type, id: e.field_id} FOR e IN parquet_schema]),
    to_json([{leaf: c.column_id, "values": c.num_values, nulls: c.stats_null_count, nans: c.stats_nan_count,
      min: coalesce(c.stats_min_value, c.stats_min), max: coalesce(c.stats_max_value, c.stats_max),
      deprecated: c.stats_min_value IS NULL AND c.stats_min IS NOT NULL OR c.stats_max_value IS NULL AND c.stats_max IS NOT NULL,
      maxIsExact: c.max_is_exact, bytes: c.total_uncompressed_size,
      isByteStreamSplit: contains(c.encodings, 'BYTE_STREAM_SPLIT')} FOR c IN parquet_metadata]),
    to_json([[try(decode(p.key)), try(decode(p.value))] FOR p IN parquet_kv_metadata
      IF regexp_matches(p.key::VARCHAR, '^(unshuffle|org.apache.spark|ARROW:schema$|pandas$)')]),
    to_json({createdBy: coalesce(parquet_file_metadata[1].created_by, ''),
      columnOrders: coalesce(parquet_file_metadata[1].column_orders, [])})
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
      const local = await localizeParquet(storage, batch, undefined, stop);
      try {
        const ask = () => database.query(footerSql(local.paths), { signal: stop });
        const rows = await (files.length < FILES_PER_STATEMENT ? inTurn(ask) : ask()).catch((error) => {
          throw namingFile(error, batch, local.paths);
        });
        const rowByPath = new Map(rows.map(([path, ...row]) => [path, row.map((value) => String(value ?? '[]'))]));
        const parsed: ParsedFooter[] = [];
        for (const [index, path] of local.paths.entries())
          parsed.push(await parseFooter(batch[index] as FilePlace, rowByPath.get(path) ?? [], shapes));
        const findings = await checkValues(storage, parsed, database, stop);
        return parsed.map((footer) => summarize(footer, findings.get(footer) ?? []));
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

async function parseFooter(
  place: FilePlace,
  row: readonly string[],
  shapes: Map<string, Shape>,
): Promise<ParsedFooter> {
  const [rows, elements = '', chunks = '', pairs = '', provenance = ''] = row;
  const metadata = new Map<string, string>(JSON.parse(pairs));
  const meant = await writerTypes(metadata);
  const key = elements + JSON.stringify([...meant]);
  let shape = shapes.get(key);
  if (!shape) {
    const nodes: SchemaElement[] = JSON.parse(elements);
    const namesById = new Map(nodes.flatMap(({ id, name }) => (id === null ? [] : [[id, name] as const])));
    const columns = footerColumns(nodes, refinementBy(meant));
    const schema = columns.map(({ name, type }) => ({ name, type }));
    shape = { columns, schema, namesById, encoding: fingerprint(JSON.stringify([columns, [...namesById]])) };
    shapes.set(key, shape);
  }
  const byLeaf: Chunk[][] = [];
  for (const chunk of JSON.parse(chunks) as Chunk[]) {
    byLeaf[chunk.leaf] ??= [];
    byLeaf[chunk.leaf]?.push(chunk);
  }
  return { ...shape, ...JSON.parse(provenance), place, rows: Number(rows), chunks: byLeaf, metadata };
}
