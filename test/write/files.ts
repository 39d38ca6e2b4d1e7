import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { DuckDBInstance } from '@duckdb/node-api';
import { dataFiles } from '../support/files.js';

/** Runs statements on a DuckDB that knows nothing of unshuffle. Each gives its rows as lists. */
export async function withPlainDuckDB(work) {
  const instance = await DuckDBInstance.create(':memory:', { threads: '1' });
  const connection = await instance.connect();
  try {
    return await work(async (sql, ...values) => (await connection.run(sql, values)).getRowsJS());
  } finally {
    connection.closeSync();
    instance.closeSync();
  }
}

/** One column of each of a table's files, in the order stored. */
export function storedValues(folder, column) {
  return withPlainDuckDB(async (query) => {
    const values = new Map();
    for (const path of dataFiles(folder)) {
      const rows = await query(`SELECT ${column} FROM read_parquet($1, hive_partitioning=false)`, join(folder, path));
      values.set(path, rows.flat());
    }
    return values;
  });
}

/** What encoded a table's files: `kernel`, `duckdb`, or both. */
export function encodersOf(folder) {
  const byKernel = (path) => readFileSync(join(folder, path)).includes('unshuffle version');
  return [...new Set(dataFiles(folder).map((path) => (byKernel(path) ? 'kernel' : 'duckdb')))].sort().join();
}

/** Settings under which even the smallest write goes to an encoder, if it can. */
export const ENCODERS = {
  kernel: { 'unshuffle.kernel.minRows': '0' },
  duckdb: { 'unshuffle.kernel.enabled': 'false' },
};
