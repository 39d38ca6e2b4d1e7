import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { DuckDBInstance } from '@duckdb/node-api';

/** A table's data files, by path from its folder. */
export function dataFiles(folder) {
  return readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((path) => path.endsWith('.parquet') && !path.startsWith('_unshuffle'))
    .sort();
}

export const bucketOf = (path) => Number(/_(\d{5})\.c\d{3}\./.exec(path)[1]);

/** One column of each of a table's files, in the order stored, as plain DuckDB reads it. */
export async function storedValues(folder, column) {
  const instance = await DuckDBInstance.create();
  const connection = await instance.connect();
  const values = new Map();
  for (const path of dataFiles(folder)) {
    const result = await connection.run(`SELECT ${column} FROM read_parquet($1, hive_partitioning=false)`, [
      join(folder, path),
    ]);
    values.set(path, (await result.getRowsJS()).flat());
  }
  connection.closeSync();
  instance.closeSync();
  return values;
}
