import { magnitude } from './big-decimal.js';
import { formatDate, formatTimestamp } from './calendar.js';
import type { Scalar } from './scalars.js';
import type { DataType, Schema } from './types.js';

/** A value as users see it: decimals, dates and timestamps are strings; ARRAY, STRUCT and MAP are array, object and `Map`. */
export type Value = Scalar | readonly Value[] | ReadonlyMap<Value, Value> | { readonly [field: string]: Value };

/** Rows held in memory, by position, so that column names may repeat. */
export interface Rows {
  readonly schema: Schema;
  readonly rows: readonly (readonly Value[])[];
}

export function formatDecimal(unscaled: bigint, scale: number): string {
  const digits = magnitude(unscaled)
    .toString()
    .padStart(scale + 1, '0');
  const text = scale === 0 ? digits : `${digits.slice(0, -scale)}.${digits.slice(-scale)}`;
  return unscaled < 0n ? `-${text}` : text;
}

/** An ISO 8601 duration such as `P1Y2M`. */
function formatMonths(months: number): string {
  const length = Math.abs(months);
  return `${months < 0 ? '-' : ''}P${Math.floor(length / 12)}Y${length % 12}M`;
}

/** An ISO 8601 duration such as `P1DT2H3M4.000000S`. */
function formatDuration(micros: bigint): string {
  const length = magnitude(micros);
  const minutes = length / 60_000_000n;
  const seconds = formatDecimal(length % 60_000_000n, 6);
  return `${micros < 0n ? '-' : ''}P${minutes / 1440n}DT${(minutes / 60n) % 24n}H${minutes % 60n}M${seconds}S`;
}

export function toValue(scalar: Scalar, type: DataType): Value {
  if (scalar === null) return null;
  switch (type.kind) {
    case 'decimal':
      return formatDecimal(scalar as bigint, type.scale);
    case 'date':
      return formatDate(scalar as number);
    case 'timestamp':
      return `${formatTimestamp(scalar as bigint)}Z`;
    case 'timestamp_ntz':
      return formatTimestamp(scalar as bigint);
    case 'year_month_interval':
      return formatMonths(scalar as number);
    case 'day_time_interval':
      return formatDuration(scalar as bigint);
    default:
      return scalar;
  }
}
