import type {
  DuckDBDataChunk,
  DuckDBListValue,
  DuckDBMapValue,
  DuckDBStructValue,
  DuckDBValue,
} from '@duckdb/node-api';
import { toScalar } from '../duckdb/scalars.js';
import type { Datum, LocalData } from '../values/local-data.js';
import type { Scalar } from '../values/scalars.js';
import type { DataType, Schema } from '../values/types.js';
import { type Rows, toValue, type Value } from '../values/values.js';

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

/** Prepares to turn DuckDB's chunks into rows as users see them. Working a column at a time is twice as fast. */
export function rowReader(schema: Schema): (chunk: DuckDBDataChunk) => Value[][] {
  const converters = schema.map(({ type }) => (READY.has(type.kind) ? undefined : converter(type)));
  return (chunk) => {
    const columns = converters.map((convert, i) => {
      const values = chunk.getColumnValues(i);
      return convert ? values.map(convert) : (values as Value[]);
    });
    return Array.from({ length: chunk.rowCount }, (_, row) => columns.map((column) => column[row] as Value));
  };
}

function datumValue(datum: Datum | undefined = null, type: DataType): Value {
  if (!Array.isArray(datum)) return toValue(datum as Scalar, type);
  if (type.kind === 'map')
    return new Map(datum.map(([key, value]) => [datumValue(key, type.key), datumValue(value, type.value)]));
  if (type.kind === 'struct')
    return Object.fromEntries(type.fields.map((field, i) => [field.name, datumValue(datum[i], field.type)]));
  return datum.map((item) => datumValue(item, type.kind === 'array' ? type.element : type));
}

/** A statement's own result, as users see it. */
export function localRows({ schema, rows }: LocalData): Rows {
  return { schema, rows: rows.map((row) => schema.map(({ type }, i) => datumValue(row[i], type))) };
}
