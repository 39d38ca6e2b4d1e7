import { ANY, BIGINT, type DuckDBConnection, DuckDBScalarFunction, type DuckDBType, INTEGER } from '@duckdb/node-api';
import duckdb from '@duckdb/node-bindings';
import { crc32 } from './crc32.js';
import { MURMUR3, SEED } from './murmur3.js';
import { hasher, stringHasher, validityOf } from './vectors.js';
import { Word64 } from './word64.js';
import { XXHASH64 } from './xxhash64.js';

export const HASH_FUNCTION = 'spark_hash';
export const XXHASH64_FUNCTION = 'spark_xxhash64';
/** It takes one VARCHAR or BLOB, and gives 0 for NULL. */
export const CRC32_FUNCTION = 'spark_crc32';

/** Gives the result for each row. A BIGINT is two elements, the low one first. */
type HashRows = (columns: readonly duckdb.Vector[], rows: number) => Int32Array<ArrayBuffer>;

const murmur3Rows: HashRows = (columns, rows) => {
  const hashes = new Int32Array(rows).fill(SEED);
  for (const column of columns) {
    const hashRow = hasher(MURMUR3, column, rows);
    for (let row = 0; row < rows; row += 1) hashes[row] = hashRow(row, hashes[row] as number);
  }
  return hashes;
};

const xxhash64Rows: HashRows = (columns, rows) => {
  const hashes = new Int32Array(2 * rows);
  const hashers = columns.map((column) => hasher(XXHASH64, column, rows));
  const hash = new Word64();
  for (let row = 0; row < rows; row += 1) {
    hash.set(SEED, 0);
    for (const hashRow of hashers) hashRow(row, hash);
    hashes[2 * row] = hash.low;
    hashes[2 * row + 1] = hash.high;
  }
  return hashes;
};

const crc32Rows: HashRows = (columns, rows) => {
  const checksums = new Int32Array(2 * rows);
  const column = columns[0] as duckdb.Vector;
  const isValid = validityOf(column, rows) ?? (() => true);
  const hashBytes = (view: DataView, start: number, length: number): number =>
    crc32(new Uint8Array(view.buffer, view.byteOffset + start, length));
  const checksum = stringHasher<number>({ hashBytes }, column, rows, isValid);
  for (let row = 0; row < rows; row += 1) if (isValid(row)) checksums[2 * row] = checksum(row, 0);
  return checksums;
};

function register(connection: DuckDBConnection, name: string, type: DuckDBType, hashRows: HashRows): void {
  const hash = new DuckDBScalarFunction();
  hash.setName(name);
  hash.setVarArgs(ANY);
  hash.setReturnType(type);
  hash.setSpecialHandling();
  duckdb.scalar_function_set_function(hash.scalar_function, (_, input, output) => {
    const length = duckdb.data_chunk_get_column_count(input);
    const columns = Array.from({ length }, (_, column) => duckdb.data_chunk_get_vector(input, column));
    const hashes = hashRows(columns, duckdb.data_chunk_get_size(input));
    duckdb.copy_data_to_vector(output, 0, hashes.buffer, 0, hashes.byteLength);
  });
  connection.registerScalarFunction(hash);
}

export function registerHashFunctions(connection: DuckDBConnection): void {
  register(connection, HASH_FUNCTION, INTEGER, murmur3Rows);
  register(connection, XXHASH64_FUNCTION, BIGINT, xxhash64Rows);
  register(connection, CRC32_FUNCTION, BIGINT, crc32Rows);
}
