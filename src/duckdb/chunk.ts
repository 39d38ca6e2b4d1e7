import {
  DuckDBBlobVector,
  type DuckDBDataChunk,
  type DuckDBValue,
  DuckDBVector,
  listValue,
  mapValue,
  structValue,
} from '@duckdb/node-api';
import duckdb from '@duckdb/node-bindings';

/** Up to 2,048 rows of a result. */
export interface Chunk {
  readonly rowCount: number;
  readonly columnCount: number;
  column(index: number): DuckDBValue[];
}

export function rowsOf(chunk: Chunk): DuckDBValue[][] {
  const columns = Array.from({ length: chunk.columnCount }, (_, index) => chunk.column(index));
  return Array.from({ length: chunk.rowCount }, (_, row) => columns.map((column) => column[row] as DuckDBValue));
}

type Reader = (row: number) => DuckDBValue;

/** A list's entry is its offset and its length, of 64 bits each. */
const ENTRY_BYTES = 16;

const UTF8 = new TextDecoder('utf-8', { ignoreBOM: true });

function unlessNull(vector: duckdb.Vector, rows: number, read: Reader): Reader {
  const validity: Uint8Array | null = duckdb.vector_get_validity(vector, Math.ceil(rows / 64) * 8);
  return validity ? (row) => ((validity[row >> 3] as number) & (1 << (row & 7)) ? read(row) : null) : read;
}

/** Of a list or a map. Gives the positions of a row's elements in the child vector to `read`. */
function elements<T>(vector: duckdb.Vector, rows: number, read: (element: number) => T): (row: number) => T[] {
  const bytes = duckdb.vector_get_data(vector, rows * ENTRY_BYTES);
  const entries = new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  return (row) => {
    const first = entries.getUint32(row * ENTRY_BYTES, true);
    return Array.from({ length: entries.getUint32(row * ENTRY_BYTES + 8, true) }, (_, index) => read(first + index));
  };
}

/** DuckDB's client drops a string's leading U+FEFF, so strings, and whatever may hold one, are read here. */
function reader(vector: duckdb.Vector, rows: number): Reader {
  if (rows === 0) return () => null;
  const type = duckdb.vector_get_column_type(vector);
  switch (duckdb.get_type_id(type)) {
    case duckdb.Type.VARCHAR: {
      const blobs = DuckDBBlobVector.fromRawVector(vector, rows);
      return (row) => {
        const bytes = blobs.getItemBytes(row);
        return bytes && UTF8.decode(bytes);
      };
    }
    case duckdb.Type.LIST: {
      const items = elements(
        vector,
        rows,
        reader(duckdb.list_vector_get_child(vector), duckdb.list_vector_get_size(vector)),
      );
      return unlessNull(vector, rows, (row) => listValue(items(row)));
    }
    case duckdb.Type.MAP: {
      const part = (index: number): Reader =>
        reader(
          duckdb.struct_vector_get_child(duckdb.list_vector_get_child(vector), index),
          duckdb.list_vector_get_size(vector),
        );
      const [key, value] = [part(0), part(1)];
      const entries = elements(vector, rows, (entry) => ({ key: key(entry), value: value(entry) }));
      return unlessNull(vector, rows, (row) => mapValue(entries(row)));
    }
    case duckdb.Type.STRUCT: {
      const fields = Array.from({ length: duckdb.struct_type_child_count(type) }, (_, index) => ({
        name: duckdb.struct_type_child_name(type, index),
        read: reader(duckdb.struct_vector_get_child(vector, index), rows),
      }));
      return unlessNull(vector, rows, (row) =>
        structValue(Object.fromEntries(fields.map(({ name, read }) => [name, read(row)]))),
      );
    }
    default: {
      const values = DuckDBVector.create(vector, rows);
      return (row) => values.getItem(row);
    }
  }
}

/** Decodes a column only when it is asked for. */
export function chunkOf(native: DuckDBDataChunk): Chunk {
  const { rowCount, columnCount } = native;
  return {
    rowCount,
    columnCount,
    column(index) {
      const read = reader(duckdb.data_chunk_get_vector(native.chunk, index), rowCount);
      const values = new Array<DuckDBValue>(rowCount);
      for (let row = 0; row < rowCount; row += 1) values[row] = read(row);
      return values;
    },
  };
}
