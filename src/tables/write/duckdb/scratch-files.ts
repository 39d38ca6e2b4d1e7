import { rm } from 'node:fs/promises';
import { sumOf } from '../../../collections/lists.js';
import type { Database } from '../../../duckdb/database.js';
import { dictionaryLimit } from '../../../duckdb/dictionaries.js';
import { quotePath } from '../../../duckdb/sql-text.js';
import type { Schema } from '../../../values/types.js';
import { type CopiedFile, type Copy, rowGroupBytes } from './copy.js';

/** DuckDB splits rows among files in runs, counted in rows. Short ones stay in the cache and spare the allocator. */
const LONGEST_RUN = 65_536;
const GUESSED_ROW_BYTES = 1024;

/** How many bytes of rows one statement may hold, given that DuckDB makes several copies of them. */
export function workingBytes({ memory, threads }: Database): number {
  return memory / threads / 8;
}

/** Files that are read once are not worth compressing. Each open file holds a row group in memory. */
export function scratchCopy(
  copy: Omit<Copy, 'options'>,
  {
    openFiles,
    rowBytes = GUESSED_ROW_BYTES,
    columns = [],
  }: { readonly openFiles: number; readonly rowBytes?: number; readonly columns?: Schema },
  database: Database,
): Copy {
  return {
    ...copy,
    options: [
      'COMPRESSION uncompressed',
      dictionaryLimit(columns, database, 256),
      'WRITE_BLOOM_FILTER false',
      `ROW_GROUP_SIZE_BYTES ${Math.ceil(rowGroupBytes(database) * Math.min(1, 2 / openFiles))}`,
    ],
    settings: {
      partitioned_write_flush_threshold: Math.min(LONGEST_RUN, Math.ceil(workingBytes(database) / rowBytes)),
      partitioned_write_max_open_files: openFiles,
    },
  };
}

/** What to put after FROM. */
export function readScratch(files: readonly CopiedFile[]): string {
  return `read_parquet([${files.map(({ localPath }) => quotePath(localPath))}], hive_partitioning=false)`;
}

export function rowsIn(files: readonly CopiedFile[]): number {
  return sumOf(files, (file) => file.rows);
}

export async function removeFiles(files: readonly CopiedFile[]): Promise<void> {
  await Promise.all(files.map(({ localPath }) => rm(localPath, { force: true })));
}

/** Groups files by their first key, leaving out those with no rows. */
export function groupByKey(files: readonly CopiedFile[]): Map<number, CopiedFile[]> {
  const groups = new Map<number, CopiedFile[]>();
  for (const file of files.filter(({ rows }) => rows > 0)) {
    const [key = 0] = file.keys;
    const group = groups.get(key) ?? [];
    groups.set(key, group);
    group.push(file);
  }
  return groups;
}
