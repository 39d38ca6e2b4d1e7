import { quotePath } from '../../duckdb/sql-text.js';
import { type CopiedFile, type Copy, rowGroupBytes } from './copy.js';
import type { Job } from './job.js';

/** Small runs stay in the cache, and spare the allocator. */
const RUN_ROWS = 65_536;

/** Files that are read once are not worth compressing. Each open file holds a row group in memory. */
export function scratchCopy(copy: Omit<Copy, 'options'>, openFiles: number, { environment }: Job): Copy {
  const groupBytes = rowGroupBytes(environment.database);
  return {
    ...copy,
    options: [
      'COMPRESSION uncompressed',
      'DICTIONARY_SIZE_LIMIT 256',
      'WRITE_BLOOM_FILTER false',
      `ROW_GROUP_SIZE_BYTES ${Math.ceil(Math.min(groupBytes, (groupBytes * 2) / openFiles))}`,
    ],
    settings: { partitioned_write_flush_threshold: RUN_ROWS, partitioned_write_max_open_files: openFiles },
  };
}

/** What to put after FROM. */
export function readScratch(files: readonly CopiedFile[]): string {
  return `read_parquet([${files.map(({ localPath }) => quotePath(localPath))}], hive_partitioning=false)`;
}

/** Leaves out files with no rows. */
export function groupFiles<F extends CopiedFile, Key>(files: readonly F[], keyOf: (file: F) => Key): Map<Key, F[]> {
  const groups = new Map<Key, F[]>();
  for (const file of files.filter(({ rows }) => rows > 0)) {
    const group = groups.get(keyOf(file)) ?? [];
    groups.set(keyOf(file), group);
    group.push(file);
  }
  return groups;
}
