import type { DuckDBValue } from '@duckdb/node-api';
import { dictionaryLimit } from '../../duckdb/dictionaries.js';
import { quoteText } from '../../duckdb/sql-text.js';
import { withBucket } from '../../hashing/index.js';
import { rowWidth } from '../../physical/estimate.js';
import type { MaterializedFile, Physical } from '../../physical/plan.js';
import type { Scatter } from '../../physical/stages/graph.js';
import type { Attribute } from '../../plan/expression.js';
import type { StoreTarget } from '../executor.js';
import type { Run } from '../run.js';

const [MIN_GROUP_ROWS, MAX_GROUP_ROWS] = [2048, 122_880];
const MAX_FLUSH_ROWS = 524_288;
/** Computed strings can be far longer than estimated, so a run that is short of memory takes rows to be this wide. */
const WIDE_ROW = 1024;
/** Room for a dictionary is cleared for every column of every file, however few its rows. */
const MAX_DICTIONARY_VALUES = 1024;

/** Reads a row of COPY's RETURN_STATS. */
export function materializedFile([path, rows, bytes]: readonly DuckDBValue[]): MaterializedFile {
  const partition = /\/partition=(\d+)\/[^/]+$/.exec(String(path))?.[1];
  return {
    path: String(path),
    rows: Number(rows),
    bytes: Number(bytes),
    bucket: partition === undefined ? undefined : Number(partition),
  };
}

function scattered(sql: string, output: readonly Attribute[], { keys, count, bucketed }: Scatter): string {
  const columns = keys.map(({ id, type }) => ({ sql: `f${output.findIndex((column) => column.id === id)}`, type }));
  if (bucketed) return withBucket(sql, columns, count, 'partition', output.length);
  return `SELECT *, (hash(${columns.map((column) => column.sql).join(', ')}) % ${count})::INTEGER AS partition FROM (${sql})`;
}

/** A statement that writes the rows of a plan's SELECT to scratch files. */
export function copySql(
  select: string,
  { output, estimate }: Physical,
  { path, scatter, maxRows }: StoreTarget,
  { database, lowMemory }: Run,
): string {
  const { memory, threads } = database;
  // Every open file buffers a row group.
  const width = Math.max(rowWidth(output), estimate.bytes / Math.max(1, estimate.rows), lowMemory ? WIDE_ROW : 0);
  const groupRows = Math.round(
    Math.min(MAX_GROUP_ROWS, Math.max(MIN_GROUP_ROWS, memory / threads / 16 / width / (scatter ? 4 : 1))),
  );
  const format = `FORMAT parquet, COMPRESSION lz4, ROW_GROUP_SIZE ${groupRows}, ${dictionaryLimit(output, database, MAX_DICTIONARY_VALUES)}, WRITE_BLOOM_FILTER false, RETURN_STATS`;
  const rows = maxRows === undefined ? select : `${select} LIMIT ${maxRows}`;
  if (!scatter) return `COPY (${rows}) TO ${quoteText(path)} (${format}, USE_TMP_FILE false)`;
  // Each thread holds rows until it has this many, and then copies them several times over.
  const flushRows = Math.round(Math.min(MAX_FLUSH_ROWS, Math.max(MIN_GROUP_ROWS, memory / threads / 32 / width)));
  return `SET SESSION partitioned_write_flush_threshold=${flushRows};
    COPY (${scattered(rows, output, scatter)}) TO ${quoteText(path)} (${format}, PARTITION_BY (partition))`;
}
