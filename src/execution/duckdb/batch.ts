import type { DuckDBListValue, DuckDBMapValue, DuckDBStructValue, DuckDBValue } from '@duckdb/node-api';
import { type Chunk, rowsOf } from '../../duckdb/chunk.js';
import { toScalar } from '../../duckdb/scalars.js';
import type { DataType } from '../../values/types.js';
import { toValue, type Value } from '../../values/values.js';
import type { Batch } from '../executor.js';

type Convert = (value: DuckDBValue) => Value;

const READY = new Set(['void', 'boolean', 'tinyint', 'smallint', 'int', 'bigint', 'float', 'double', 'string']);

function converter(type: DataType): Convert {
  const orNull =
    (convert: Convert): Convert =>
    (value) =>
      value === null ? null : convert(value);
  switch (type.kind) {
    case 'array': {
      const element = converter(type.element);
      return orNull((list) => (list as DuckDBListValue).items.map(element));
    }
    case 'map': {
      const [key, value] = [converter(type.key), converter(type.value)];
      return orNull(
        (map) => new Map((map as DuckDBMapValue).entries.map((entry) => [key(entry.key), value(entry.value)])),
      );
    }
    case 'struct': {
      const fields = type.fields.map((field) => [field.name, converter(field.type)] as const);
      return orNull((struct) =>
        Object.fromEntries(
          fields.map(([name, convert]) => [name, convert((struct as DuckDBStructValue).entries[name] ?? null)]),
        ),
      );
    }
    default:
      return (value) => toValue(toScalar(value), type);
  }
}

export function batchOf(chunk: Chunk): Batch {
  return {
    rowCount: chunk.rowCount,
    // Working a column at a time is twice as fast.
    rows(schema) {
      const columns = schema.map(({ type }, i) => {
        const values = chunk.column(i);
        return READY.has(type.kind) ? (values as Value[]) : values.map(converter(type));
      });
      return Array.from({ length: chunk.rowCount }, (_, row) => columns.map((column) => column[row] as Value));
    },
    scalars: () => rowsOf(chunk).map((row) => row.map(toScalar)),
  };
}
