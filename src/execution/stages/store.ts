import { rm } from 'node:fs/promises';
import type { DuckDBValue } from '@duckdb/node-api';
import { sumOf } from '../../collections/lists.js';
import type { RunOptions } from '../../duckdb/database.js';
import { quoteText } from '../../duckdb/sql-text.js';
import { withBucket } from '../../hashing/index.js';
import { operator, partitioningText } from '../../physical/describe.js';
import { rowWidth } from '../../physical/estimate.js';
import type { Partitioning } from '../../physical/partitioning.js';
import type { Physical, StoredFile, StoredRows } from '../../physical/plan.js';
import { isRowWise } from '../../physical/runtime-filters.js';
import type { Attribute } from '../../plan/expression.js';
import type { Run } from '../run.js';
import { byPosition } from '../sql.js';
import { describeStage, runTasks } from './schedule.js';
import type { Stage, Task } from './task.js';

/** How to spread rows over partitions. To meet a table's buckets they take Spark's hash, and otherwise DuckDB's, which is faster. */
interface Scatter {
  readonly keys: readonly Attribute[];
  readonly count: number;
  readonly bucketed: boolean;
}

export interface StoreOptions {
  readonly scatter?: Scatter | undefined;
  /** Stops each task after this many rows. */
  readonly mostRows?: number | undefined;
  /** Where the files go, if they must outlive the run. */
  readonly folder?: string | undefined;
}

const [MIN_GROUP_ROWS, MAX_GROUP_ROWS] = [2048, 122_880];
/** Room for a dictionary is cleared for every column of every file, however few its rows. */
const MAX_DICTIONARY_VALUES = 1024;

/** Reads a row of COPY's RETURN_STATS. */
export function storedFile([path, rows, bytes]: readonly DuckDBValue[]): StoredFile {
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
  if (bucketed) return withBucket(sql, columns, count, 'partition');
  return `SELECT *, (hash(${columns.map((column) => column.sql).join(', ')}) % ${count})::INTEGER AS partition FROM (${sql})`;
}

/** Under a LIMIT with no order, any tasks' rows will do. */
function enoughRows(root: Physical): number {
  return (root.kind === 'limit' && root.partial && root.keys.length === 0 && root.count) || Infinity;
}

/** Runs a stage into scratch files. */
export async function storeStage(
  stage: Stage,
  run: Run,
  { scatter, mostRows, folder = run.folder() }: StoreOptions = {},
): Promise<StoredRows> {
  const { output, estimate } = stage.root;
  const { memory, threads } = run.database;
  const started = performance.now();
  // Every open file buffers a row group.
  const width = Math.max(rowWidth(output), estimate.bytes / Math.max(1, estimate.rows));
  const groupRows = Math.round(
    Math.min(MAX_GROUP_ROWS, Math.max(MIN_GROUP_ROWS, memory / threads / 16 / width / (scatter ? 4 : 1))),
  );
  const format = `FORMAT parquet, COMPRESSION lz4, ROW_GROUP_SIZE ${groupRows}, DICTIONARY_SIZE_LIMIT ${MAX_DICTIONARY_VALUES}, WRITE_BLOOM_FILTER false, RETURN_STATS`;
  const unordered = mostRows !== undefined && isRowWise(stage.root);
  const enough = enoughRows(stage.root);
  let stored = 0;
  const storeTask = async (sql: string, options: RunOptions, task: Task, index: number): Promise<StoredFile[]> => {
    const target = `${folder}/${index}`;
    const rows = byPosition(sql, output) + (mostRows === undefined ? '' : ` LIMIT ${mostRows}`);
    if (scatter) await rm(target, { recursive: true, force: true });
    const copy = scatter
      ? `COPY (${scattered(rows, output, scatter)}) TO ${quoteText(target)} (${format}, PARTITION_BY (partition))`
      : `COPY (${rows}) TO ${quoteText(target)} (${format}, USE_TMP_FILE false)`;
    const files = (await run.database.query(copy, { ...options, unordered })).map(storedFile);
    stored += sumOf(files, (file) => file.rows);
    return scatter ? files : files.map((file) => ({ ...file, bucket: task.bucket }));
  };
  const written = await runTasks(stage, run, storeTask, () => stored >= enough);
  const files = written.flat().filter((file) => file.rows > 0);
  return {
    files,
    ran: describeStage(stage, { rows: stored, milliseconds: performance.now() - started, tasks: written.length }, run),
  };
}

/** Shows stored rows as having passed through an exchange. */
export function exchanged({ files, ran }: StoredRows, partitioning: Partitioning): StoredRows {
  const metrics = { rows: sumOf(files, (file) => file.rows), bytes: sumOf(files, (file) => file.bytes) };
  return { files, ran: operator('Exchange', partitioningText(partitioning), [ran], metrics) };
}
