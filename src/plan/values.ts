import type { Scalar } from './scalars.js';
import type { DataType, Schema } from './types.js';

/** A value as users see it: decimals, dates and timestamps are strings; ARRAY, STRUCT and MAP are array, object and `Map`. */
export type Value = Scalar | readonly Value[] | ReadonlyMap<Value, Value> | { readonly [field: string]: Value };

/** Rows held in memory, by position, so that column names may repeat. */
export interface Rows {
  readonly schema: Schema;
  readonly rows: readonly (readonly Value[])[];
}

const MICROS_PER_DAY = 86_400_000_000n;
const MILLIS_PER_DAY = 86_400_000;

export function formatDecimal(unscaled: bigint, scale: number): string {
  const digits = (unscaled < 0n ? -unscaled : unscaled).toString().padStart(scale + 1, '0');
  const text = scale === 0 ? digits : `${digits.slice(0, -scale)}.${digits.slice(-scale)}`;
  return unscaled < 0n ? `-${text}` : text;
}

/** `2026-03-14`, in the proleptic Gregorian calendar. */
export function formatDate(days: number): string {
  // The calendar repeats every 400 years, which brings any day within reach of `Date`.
  const cycles = Math.floor(days / 146_097);
  const iso = new Date((days - cycles * 146_097) * MILLIS_PER_DAY).toISOString();
  const year = Number(iso.slice(0, 4)) + cycles * 400;
  const sign = year < 0 ? '-' : year > 9999 ? '+' : '';
  return `${sign}${String(Math.abs(year)).padStart(4, '0')}${iso.slice(4, 10)}`;
}

/** `2026-03-14T10:30:00.000000`, with no zone. */
export function formatTimestamp(micros: bigint): string {
  const inDay = ((micros % MICROS_PER_DAY) + MICROS_PER_DAY) % MICROS_PER_DAY;
  const day = formatDate(Number((micros - inDay) / MICROS_PER_DAY));
  const time = new Date(Number(inDay / 1000n)).toISOString().slice(11, 23);
  return `${day}T${time}${String(inDay % 1000n).padStart(3, '0')}`;
}

/** An ISO 8601 duration such as `P1Y2M`. */
function formatMonths(months: number): string {
  const length = Math.abs(months);
  return `${months < 0 ? '-' : ''}P${Math.floor(length / 12)}Y${length % 12}M`;
}

/** An ISO 8601 duration such as `P1DT2H3M4.000000S`. */
function formatDuration(micros: bigint): string {
  const length = micros < 0n ? -micros : micros;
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
