import { ANY, type DuckDBConnection, DuckDBScalarFunction, INTEGER } from '@duckdb/node-api';
import duckdb from '@duckdb/node-bindings';
import { hashBytes, hashDouble, hashFloat, hashInt, hashLong, hashWideDecimal, SEED, viewOf } from './murmur3.js';

export const HASH_FUNCTION = 'spark_hash';

type RowHasher = (row: number, seed: number) => number;

// DuckDB's string is 16 bytes: a length, then either the text itself or a prefix and a pointer.
const STRING_BYTES = 16;
const LONGEST_INLINE = 12;
const PAGE_BYTES = 4096;

/** The long strings that start in one page of memory. */
interface Span {
  firstRow: number;
  start: number;
  end: number;
  view?: DataView;
}

/** Following a pointer is a native call, so one call serves all the strings that start in a page. */
function stringHasher(vector: duckdb.Vector, rows: number, isValid: (row: number) => boolean): RowHasher {
  const data = duckdb.vector_get_data(vector, rows * STRING_BYTES);
  const headers = viewOf(data);
  const lengthAt = (row: number): number => headers.getUint32(row * STRING_BYTES, true);
  const addressAt = (row: number): number =>
    headers.getUint32(row * STRING_BYTES + 8, true) + headers.getUint16(row * STRING_BYTES + 12, true) * 2 ** 32;
  const spanOfPage = new Map<number, Span>();
  const spanOfRow = new Array<Span | undefined>(rows);
  let page = -1;
  let span: Span | undefined;
  for (let row = 0; row < rows; row += 1) {
    if (lengthAt(row) <= LONGEST_INLINE || !isValid(row)) continue;
    const start = addressAt(row);
    if (!span || Math.floor(start / PAGE_BYTES) !== page) {
      page = Math.floor(start / PAGE_BYTES);
      span = spanOfPage.get(page) ?? { firstRow: row, start, end: start };
      spanOfPage.set(page, span);
    }
    if (start < span.start) Object.assign(span, { firstRow: row, start });
    span.end = Math.max(span.end, start + lengthAt(row));
    spanOfRow[row] = span;
  }
  const follow = ({ firstRow, start, end }: Span): Uint8Array =>
    duckdb.get_data_from_pointer(
      data.buffer as ArrayBuffer,
      data.byteOffset + firstRow * STRING_BYTES + 8,
      end - start,
    );
  return (row, seed) => {
    const home = spanOfRow[row];
    if (!home) return hashBytes(headers, row * STRING_BYTES + 4, lengthAt(row), seed);
    home.view ??= viewOf(follow(home));
    return hashBytes(home.view, addressAt(row) - home.start, lengthAt(row), seed);
  };
}

function decimalHasher(digits: number, data: (width: number) => DataView): RowHasher {
  const view = data(digits <= 4 ? 2 : digits <= 9 ? 4 : digits <= 18 ? 8 : 16);
  const widen = (value: number, seed: number): number => hashLong(value, value >> 31, seed);
  if (digits <= 4) return (row, seed) => widen(view.getInt16(row * 2, true), seed);
  if (digits <= 9) return (row, seed) => widen(view.getInt32(row * 4, true), seed);
  if (digits <= 18) return longHasher(view);
  return (row, seed) => hashWideDecimal(view.getBigUint64(row * 16, true), view.getBigInt64(row * 16 + 8, true), seed);
}

function longHasher(view: DataView): RowHasher {
  return (row, seed) => hashLong(view.getInt32(row * 8, true), view.getInt32(row * 8 + 4, true), seed);
}

function listHasher(vector: duckdb.Vector, entries: DataView): RowHasher {
  const hashElement = hasher(duckdb.list_vector_get_child(vector), duckdb.list_vector_get_size(vector));
  return (row, seed) => {
    const first = entries.getUint32(row * 16, true);
    const end = first + entries.getUint32(row * 16 + 8, true);
    let hash = seed;
    for (let element = first; element < end; element += 1) hash = hashElement(element, hash);
    return hash;
  };
}

function valueHasher(vector: duckdb.Vector, rows: number, isValid: (row: number) => boolean): RowHasher {
  const type = duckdb.vector_get_column_type(vector);
  const data = (width: number): DataView => viewOf(duckdb.vector_get_data(vector, rows * width));
  const fixed = (width: number, make: (view: DataView) => RowHasher): RowHasher => make(data(width));
  const { Type } = duckdb;
  switch (duckdb.get_type_id(type)) {
    case Type.BOOLEAN:
    case Type.TINYINT:
      return fixed(1, (view) => (row, seed) => hashInt(view.getInt8(row), seed));
    case Type.SMALLINT:
      return fixed(2, (view) => (row, seed) => hashInt(view.getInt16(row * 2, true), seed));
    case Type.INTEGER:
    case Type.DATE:
      return fixed(4, (view) => (row, seed) => hashInt(view.getInt32(row * 4, true), seed));
    case Type.BIGINT:
    case Type.TIMESTAMP:
    case Type.TIMESTAMP_TZ:
      return fixed(8, longHasher);
    case Type.FLOAT:
      return fixed(4, (view) => (row, seed) => hashFloat(view.getFloat32(row * 4, true), seed));
    case Type.DOUBLE:
      return fixed(8, (view) => (row, seed) => hashDouble(view.getFloat64(row * 8, true), seed));
    case Type.DECIMAL:
      return decimalHasher(duckdb.decimal_width(type), data);
    case Type.VARCHAR:
    case Type.BLOB:
      return stringHasher(vector, rows, isValid);
    case Type.LIST:
      return listHasher(vector, data(16));
    case Type.STRUCT: {
      const fields = Array.from({ length: duckdb.struct_type_child_count(type) }, (_, index) =>
        hasher(duckdb.struct_vector_get_child(vector, index), rows),
      );
      return (row, seed) => fields.reduce((hash, hashField) => hashField(row, hash), seed);
    }
    default:
      throw new TypeError(`[DATATYPE_MISMATCH] A ${Type[duckdb.get_type_id(type)]} cannot be hashed.`);
  }
}

/** A NULL leaves the hash as it was. */
function hasher(vector: duckdb.Vector, rows: number): RowHasher {
  if (rows === 0) return (_, seed) => seed;
  const validity: Uint8Array | null = duckdb.vector_get_validity(vector, Math.ceil(rows / 64) * 8);
  if (!validity) return valueHasher(vector, rows, () => true);
  const isValid = (row: number): boolean => ((validity[row >> 3] as number) & (1 << (row & 7))) !== 0;
  const hashValue = valueHasher(vector, rows, isValid);
  return (row, seed) => (isValid(row) ? hashValue(row, seed) : seed);
}

function hashChunk(input: duckdb.DataChunk, output: duckdb.Vector): void {
  const rows = duckdb.data_chunk_get_size(input);
  const hashes = new Int32Array(rows).fill(SEED);
  const columns = duckdb.data_chunk_get_column_count(input);
  for (let column = 0; column < columns; column += 1) {
    const hashRow = hasher(duckdb.data_chunk_get_vector(input, column), rows);
    for (let row = 0; row < rows; row += 1) hashes[row] = hashRow(row, hashes[row] as number);
  }
  duckdb.copy_data_to_vector(output, 0, hashes.buffer, 0, hashes.byteLength);
}

/** Registers `spark_hash(...)`. It reads DuckDB's raw vectors, which is ten times faster than reading values. */
export function registerHashFunctions(connection: DuckDBConnection): void {
  const hash = new DuckDBScalarFunction();
  hash.setName(HASH_FUNCTION);
  hash.setVarArgs(ANY);
  hash.setReturnType(INTEGER);
  hash.setSpecialHandling();
  duckdb.scalar_function_set_function(hash.scalar_function, (_, input, output) => hashChunk(input, output));
  connection.registerScalarFunction(hash);
}
