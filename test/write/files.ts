import { join } from 'node:path';
import { DuckDBInstance } from '@duckdb/node-api';
import { dataFiles } from '../support/files.js';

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
