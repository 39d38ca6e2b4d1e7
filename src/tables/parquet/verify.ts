import { mapConcurrently } from '../../collections/map-concurrently.js';
import { withBucket } from '../../hashing/index.js';
import { isNested } from '../../values/types.js';
import { inBatches, type ParquetFile, readParquet, type ScanColumn, scanColumns } from '../files/index.js';
import type { TableDefinition } from '../table.js';
import type { ParquetFolder } from './folder.js';

/** Gives each file's value from a query of `file_index` and one more column. A file with no rows has none. */
async function askEachFile(
  { storage, environment }: ParquetFolder,
  files: readonly ParquetFile[],
  columns: readonly ScanColumn[],
  query: (rowsSql: string) => string,
  signal?: AbortSignal,
): Promise<unknown[]> {
  const answers = await mapConcurrently(inBatches(files), { concurrency: 1, signal }, async (batch) => {
    const read = await readParquet(storage, batch, columns, { fileIndexes: true, rowNumbers: true, signal });
    const rows = await environment.database.query(query(read.sql), { signal }).finally(read.release);
    const byFile = new Map(rows.map(([file, answer]) => [Number(file), answer]));
    return batch.map((_, index) => byFile.get(index));
  });
  return answers.flat();
}

/** For each file, the one bucket that all its rows hash to; null if there are several, undefined if it has no rows. */
export async function bucketsOfRows(
  tableFolder: ParquetFolder,
  files: readonly ParquetFile[],
  { schema, layout }: TableDefinition,
  signal?: AbortSignal,
): Promise<(number | null | undefined)[]> {
  if (!layout.bucketing) return [];
  const { count } = layout.bucketing;
  const columns = scanColumns(layout.bucketing.columns, schema, layout.partitionBy);
  const keys = columns.map(({ type }, index) => ({ sql: `f${index}`, type }));
  const query = (rows: string): string =>
    `SELECT file_index, CASE WHEN min(bucket) = max(bucket) THEN min(bucket) END
     FROM (${withBucket(rows, keys, count, 'bucket')}) GROUP BY file_index`;
  return (await askEachFile(tableFolder, files, columns, query, signal)) as (number | null | undefined)[];
}

/** Whether each file's rows ascend, NULLs first, by the layout's `sortBy`. */
export async function areSorted(
  tableFolder: ParquetFolder,
  files: readonly ParquetFile[],
  { schema, layout }: TableDefinition,
  signal?: AbortSignal,
): Promise<boolean[]> {
  const columns = scanColumns(layout.sortBy, schema, layout.partitionBy);
  if (columns.length === 0 || columns.some(({ type }) => isNested(type))) return files.map(() => false);
  const previous = columns.map((_, index) => `lag(f${index}) OVER () AS p${index}`);
  const inOrder = columns.reduceRight(
    (rest, _, index) =>
      `CASE WHEN p${index} IS NOT DISTINCT FROM f${index} THEN ${rest} ELSE coalesce(p${index} < f${index}, p${index} IS NULL) END`,
    'true',
  );
  // An empty OVER () streams. The row numbers prove that each row was compared with the one before it in its file.
  const query = (rows: string): string =>
    `SELECT file_index, bool_and(row_number = 0 OR coalesce(row_before + 1 = row_number AND ${inOrder}, false))
     FROM (SELECT *, lag(row_number) OVER () AS row_before, ${previous.join(', ')} FROM (${rows})) GROUP BY file_index`;
  return (await askEachFile(tableFolder, files, columns, query, signal)).map((answer) => answer !== false);
}
