import type { Datum, LocalData } from '../values/local-data.js';
import type { Scalar } from '../values/scalars.js';
import type { DataType } from '../values/types.js';
import { type Rows, toValue, type Value } from '../values/values.js';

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
