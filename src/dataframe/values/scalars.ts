import { magnitude, parseBigDecimal, powerOfTen, rescale } from '../../values/big-decimal.js';
import { daysOf, MILLIS_PER_DAY } from '../../values/calendar.js';
import type { Scalar } from '../../values/scalars.js';
import { fixedOffset } from '../../values/time-zones.js';
import type { DataType, DecimalType } from '../../values/types.js';
import { INTEGRAL_BITS, isIntegral } from '../../values/types.js';

const DATE_TEXT = /^([+-]?\d{4,6})-(\d\d)-(\d\d)$/;
const TIMESTAMP_TEXT =
  /^([+-]?\d{4,6}-\d\d-\d\d)(?:[T ]([01]\d|2[0-3]):([0-5]\d)(?::([0-5]\d)(?:\.(\d{1,6}))?)?(Z|[+-][01]\d:[0-5]\d)?)?$/;

/** What `toScalar` takes for each type, for errors. */
export const ACCEPTED: Partial<Record<DataType['kind'], string>> = {
  bigint: 'a bigint, or a whole number up to 2^53',
  decimal: 'a string, number or bigint that fits',
  date: "text such as '2026-03-14', or a Date at midnight UTC",
  timestamp: "a Date, or text such as '2026-03-14T10:30:00Z' (with its offset, unless the session's zone is fixed)",
  timestamp_ntz: "text such as '2026-03-14T10:30:00'",
  year_month_interval: "text such as 'P1Y2M'",
  day_time_interval: "text such as 'P1DT2H3M4.5S'",
  binary: 'a Uint8Array',
};

function toInteger(value: unknown, bits: number): Scalar | undefined {
  if (bits < 64 && typeof value === 'number') {
    return Number.isInteger(value) && value >= -(2 ** (bits - 1)) && value < 2 ** (bits - 1) ? value + 0 : undefined;
  }
  const whole = Number.isSafeInteger(value) ? BigInt(value as number) : value;
  if (typeof whole !== 'bigint' || BigInt.asIntN(bits, whole) !== whole) return undefined;
  return bits === 64 ? whole : Number(whole);
}

/** Rounds half away from zero, as Spark does. */
function toUnscaled(text: string, { precision, scale }: DecimalType): bigint | undefined {
  const value = parseBigDecimal(text);
  if (!value) return undefined;
  const unscaled = rescale(value, scale);
  return magnitude(unscaled) < powerOfTen(precision) ? unscaled : undefined;
}

function toDays(text: string): number | undefined {
  const [year = Number.NaN, month = 0, day = 0] = DATE_TEXT.exec(text)?.slice(1).map(Number) ?? [];
  return daysOf(year, month, day);
}

/** `timeZone` is absent for a time that has no zone, and then the text may not have one. */
function toMicros(text: string, timeZone: string | undefined): bigint | undefined {
  const [, date = '', hours = 0, minutes = 0, seconds = 0, fraction = '', zone] = TIMESTAMP_TEXT.exec(text) ?? [];
  const [days, offset] = [toDays(date), fixedOffset(zone ?? timeZone ?? 'UTC')];
  if (days === undefined || offset === undefined || (zone && !timeZone)) return undefined;
  const whole = ((days * 24 + Number(hours)) * 60 + Number(minutes)) * 60 + Number(seconds) - offset;
  return BigInt(whole) * 1_000_000n + BigInt(fraction.padEnd(6, '0'));
}

function toMonths(text: string): Scalar | undefined {
  const [, sign, years = 0, months = 0] = /^(-?)P(?=\d)(?:(\d+)Y)?(?:(\d+)M)?$/.exec(text) ?? [];
  return sign === undefined ? undefined : toInteger(Number(`${sign}1`) * (Number(years) * 12 + Number(months)), 32);
}

function toDuration(text: string): Scalar | undefined {
  const [, sign, days = 0, hours = 0, minutes = 0, seconds = 0, fraction = ''] =
    /^(-?)P(?=T?\d)(?:(\d+)D)?(?:T(?:(\d+)H)?(?:(\d+)M)?(?:(\d+)(?:\.(\d{1,6}))?S)?)?$/.exec(text) ?? [];
  if (sign === undefined) return undefined;
  const whole = ((BigInt(days) * 24n + BigInt(hours)) * 60n + BigInt(minutes)) * 60n + BigInt(seconds);
  return toInteger(BigInt(`${sign}1`) * (whole * 1_000_000n + BigInt(fraction.padEnd(6, '0'))), 64);
}

function fromText(text: string, type: DataType, timeZone: string): Scalar | undefined {
  switch (type.kind) {
    case 'string':
      return text;
    case 'decimal':
      return toUnscaled(text, type);
    case 'date':
      return toDays(text);
    case 'timestamp':
      return toMicros(text, timeZone);
    case 'timestamp_ntz':
      return toMicros(text, undefined);
    case 'year_month_interval':
      return toMonths(text);
    case 'day_time_interval':
      return toDuration(text);
    default:
      return undefined;
  }
}

function fromDate(date: Date, { kind }: DataType): Scalar | undefined {
  const millis = date.getTime();
  if (kind === 'timestamp' && !Number.isNaN(millis)) return BigInt(millis) * 1000n;
  // Any other time of day falls on different dates in different zones.
  return kind === 'date' && millis % MILLIS_PER_DAY === 0 ? millis / MILLIS_PER_DAY : undefined;
}

/** A JavaScript value as a value of a type that is not nested, or undefined if it is not one. */
export function toScalar(value: unknown, type: DataType, timeZone: string): Scalar | undefined {
  if (typeof value === 'string') return fromText(value, type, timeZone);
  if (typeof value === 'boolean') return type.kind === 'boolean' ? value : undefined;
  if (value instanceof Date) return fromDate(value, type);
  if (value instanceof Uint8Array) return type.kind === 'binary' ? new Uint8Array(value) : undefined;
  if (typeof value !== 'number' && typeof value !== 'bigint') return undefined;
  if (isIntegral(type)) return toInteger(value, INTEGRAL_BITS[type.kind]);
  if (type.kind === 'decimal') return toUnscaled(String(value), type);
  if (type.kind !== 'double' && type.kind !== 'float') return undefined;
  if (typeof value === 'bigint' && !Number.isSafeInteger(Number(value))) return undefined;
  return type.kind === 'float' ? Math.fround(Number(value)) : Number(value);
}
