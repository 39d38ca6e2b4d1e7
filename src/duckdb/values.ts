import type { DuckDBListValue, DuckDBMapValue, DuckDBStructValue, DuckDBValue } from '@duckdb/node-api';
import type { DataType } from '../values/types.js';
import { toValue, type Value } from '../values/values.js';
import { toScalar } from './scalars.js';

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

/** A column of DuckDB's values, as users see them. */
export function toValues(values: DuckDBValue[], type: DataType): Value[] {
  return READY.has(type.kind) ? (values as Value[]) : values.map(converter(type));
}
