// Hashes the rows of DuckDB's raw vectors, which is ten times faster than reading their values.
import duckdb from '@duckdb/node-bindings';
import { type HashFunction, hashDouble, hashFloat, hashWideDecimal, viewOf } from './hash-function.js';

type RowHasher<Hash> = (row: number, seed: Hash) => Hash;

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
export function stringHasher<Hash>(
  { hashBytes }: Pick<HashFunction<Hash>, 'hashBytes'>,
  vector: duckdb.Vector,
  rows: number,
  isValid: (row: number) => boolean,
): RowHasher<Hash> {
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

function decimalHasher<Hash>(
  hash: HashFunction<Hash>,
  digits: number,
  data: (width: number) => DataView,
): RowHasher<Hash> {
  const view = data(digits <= 4 ? 2 : digits <= 9 ? 4 : digits <= 18 ? 8 : 16);
  const widen = (value: number, seed: Hash): Hash => hash.hashLong(value, value >> 31, seed);
  if (digits <= 4) return (row, seed) => widen(view.getInt16(row * 2, true), seed);
  if (digits <= 9) return (row, seed) => widen(view.getInt32(row * 4, true), seed);
  if (digits <= 18) return longHasher(hash, view);
  return (row, seed) =>
    hashWideDecimal(hash, view.getBigUint64(row * 16, true), view.getBigInt64(row * 16 + 8, true), seed);
}

function longHasher<Hash>(hash: HashFunction<Hash>, view: DataView): RowHasher<Hash> {
  return (row, seed) => hash.hashLong(view.getInt32(row * 8, true), view.getInt32(row * 8 + 4, true), seed);
}

function listHasher<Hash>(hash: HashFunction<Hash>, vector: duckdb.Vector, entries: DataView): RowHasher<Hash> {
  const hashElement = hasher(hash, duckdb.list_vector_get_child(vector), duckdb.list_vector_get_size(vector));
  return (row, seed) => {
    const first = entries.getUint32(row * 16, true);
    const end = first + entries.getUint32(row * 16 + 8, true);
    let result = seed;
    for (let element = first; element < end; element += 1) result = hashElement(element, result);
    return result;
  };
}

function valueHasher<Hash>(
  hash: HashFunction<Hash>,
  vector: duckdb.Vector,
  rows: number,
  isValid: (row: number) => boolean,
): RowHasher<Hash> {
  const type = duckdb.vector_get_column_type(vector);
  const data = (width: number): DataView => viewOf(duckdb.vector_get_data(vector, rows * width));
  const fixed = (width: number, make: (view: DataView) => RowHasher<Hash>): RowHasher<Hash> => make(data(width));
  const { Type } = duckdb;
  switch (duckdb.get_type_id(type)) {
    case Type.BOOLEAN:
    case Type.TINYINT:
      return fixed(1, (view) => (row, seed) => hash.hashInt(view.getInt8(row), seed));
    case Type.SMALLINT:
      return fixed(2, (view) => (row, seed) => hash.hashInt(view.getInt16(row * 2, true), seed));
    case Type.INTEGER:
    case Type.DATE:
      return fixed(4, (view) => (row, seed) => hash.hashInt(view.getInt32(row * 4, true), seed));
    case Type.BIGINT:
    case Type.TIMESTAMP:
    case Type.TIMESTAMP_TZ:
      return longHasher(hash, data(8));
    case Type.FLOAT:
      return fixed(4, (view) => (row, seed) => hashFloat(hash, view.getFloat32(row * 4, true), seed));
    case Type.DOUBLE:
      return fixed(8, (view) => (row, seed) => hashDouble(hash, view.getFloat64(row * 8, true), seed));
    case Type.DECIMAL:
      return decimalHasher(hash, duckdb.decimal_width(type), data);
    case Type.VARCHAR:
    case Type.BLOB:
      return stringHasher(hash, vector, rows, isValid);
    case Type.LIST:
      return listHasher(hash, vector, data(16));
    case Type.STRUCT: {
      const fields = Array.from({ length: duckdb.struct_type_child_count(type) }, (_, index) =>
        hasher(hash, duckdb.struct_vector_get_child(vector, index), rows),
      );
      return (row, seed) => fields.reduce((result, hashField) => hashField(row, result), seed);
    }
    default:
      throw new TypeError(`[DATATYPE_MISMATCH] A ${Type[duckdb.get_type_id(type)]} cannot be hashed.`);
  }
}

/** Nothing, if no row is NULL. */
export function validityOf(vector: duckdb.Vector, rows: number): ((row: number) => boolean) | undefined {
  const validity: Uint8Array | null = duckdb.vector_get_validity(vector, Math.ceil(rows / 64) * 8);
  return validity ? (row) => ((validity[row >> 3] as number) & (1 << (row & 7))) !== 0 : undefined;
}

/** A NULL leaves the hash as it was. */
export function hasher<Hash>(hash: HashFunction<Hash>, vector: duckdb.Vector, rows: number): RowHasher<Hash> {
  if (rows === 0) return (_, seed) => seed;
  const isValid = validityOf(vector, rows);
  if (!isValid) return valueHasher(hash, vector, rows, () => true);
  const hashValue = valueHasher(hash, vector, rows, isValid);
  return (row, seed) => (isValid(row) ? hashValue(row, seed) : seed);
}
