import {
  DuckDBBlobValue,
  DuckDBDateValue,
  DuckDBDecimalValue,
  DuckDBTimestampTZValue,
  DuckDBTimestampValue,
  type DuckDBValue,
} from '@duckdb/node-api';
import type { Scalar } from '../values/scalars.js';

/** Unwraps a value that is not nested. */
export function toScalar(value: DuckDBValue): Scalar {
  if (value === null || typeof value !== 'object') return value;
  if (value instanceof DuckDBDecimalValue) return value.value;
  if (value instanceof DuckDBDateValue) return value.days;
  if (value instanceof DuckDBTimestampTZValue || value instanceof DuckDBTimestampValue) return value.micros;
  if (value instanceof DuckDBBlobValue) return new Uint8Array(value.bytes);
  throw new TypeError(`${value.constructor.name} is not a scalar`);
}
