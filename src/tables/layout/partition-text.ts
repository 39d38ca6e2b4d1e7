import { magnitude, parseBigDecimal, powerOfTen, rescale } from '../../values/big-decimal.js';
import { daysOf, formatDate, formatWallClock } from '../../values/calendar.js';
import { formatFloating } from '../../values/floating.js';
import type { Scalar } from '../../values/scalars.js';
import { integralScalar } from '../../values/scalars.js';
import { instantAt, wallClockAt } from '../../values/time-zones.js';
import type { DataType, DecimalType } from '../../values/types.js';
import { formatDecimal } from '../../values/values.js';

const NUMBER = /^[+-]?(?=\.?\d)\d*(?:\.\d*)?(?:e[+-]?\d{1,4})?$/i;
const DATE_TIME =
  /^([+-]?\d{4,7})-(\d\d?)-(\d\d?)(?:[ T](\d\d?):(\d\d?)(?::(\d\d?)(?:\.(\d{0,9}))?)?(Z|[+-]\d\d(?::?\d\d)?)?)?$/;

/** A partition value as Spark casts it to a string, before any escaping. NULL is `null`; an empty string stays empty. */
export function partitionText(value: Scalar, type: DataType, timeZone: string): string | null {
  if (value === null) return null;
  switch (type.kind) {
    case 'float':
    case 'double':
      return formatFloating(value as number, type.kind);
    case 'decimal':
      return formatDecimal(value as bigint, type.scale);
    case 'date':
      return formatDate(value as number);
    case 'timestamp':
    case 'timestamp_ntz':
      return formatWallClock(type.kind === 'timestamp' ? wallClockAt(value as bigint, timeZone) : (value as bigint));
    case 'binary':
      return Buffer.from(value as Uint8Array).toString();
    default:
      return String(value);
  }
}

function parseFloating(text: string): number | undefined {
  if (/^nan$/i.test(text)) return Number.NaN;
  if (/^[+-]?inf(inity)?$/i.test(text)) return text.startsWith('-') ? -Infinity : Infinity;
  return NUMBER.test(text) ? Number(text) : undefined;
}

/** Only a value that the type holds exactly. */
function parseDecimal(text: string, { precision, scale }: DecimalType): bigint | undefined {
  const value = NUMBER.test(text) ? parseBigDecimal(text) : undefined;
  if (!value || value.unscaled % powerOfTen(Math.max(0, value.scale - scale)) !== 0n) return undefined;
  const unscaled = rescale(value, scale);
  return magnitude(unscaled) < powerOfTen(precision) ? unscaled : undefined;
}

function parseDateTime(text: string): { days: number; micros: bigint; zone: string | undefined } | undefined {
  const match = DATE_TIME.exec(text);
  if (!match) return undefined;
  const [year = 0, month = 0, day = 0, hour = 0, minute = 0, second = 0] = match.slice(1, 7).map((n) => Number(n ?? 0));
  const days = daysOf(year, month, day);
  if (days === undefined || hour > 23 || minute > 59 || second > 59) return undefined;
  const seconds = BigInt(days * 86_400 + hour * 3600 + minute * 60 + second);
  const micros = seconds * 1_000_000n + BigInt((match[7] ?? '').padEnd(6, '0').slice(0, 6));
  return { days, micros, zone: match[8] };
}

/** Reads what `partitionText` writes, and other programs' spellings of it. Undefined if it is no value of the type. */
export function parsePartitionText(text: string | null, type: DataType, timeZone: string): Scalar | undefined {
  if (text === null) return null;
  switch (type.kind) {
    case 'string':
      return text;
    case 'binary':
      return new Uint8Array(Buffer.from(text));
    case 'boolean':
      return /^(true|false)$/i.test(text) ? /true/i.test(text) : undefined;
    case 'tinyint':
    case 'smallint':
    case 'int':
    case 'bigint':
      return /^[+-]?\d+$/.test(text) ? integralScalar(BigInt(text), type.kind) : undefined;
    case 'float':
    case 'double': {
      const value = parseFloating(text);
      return type.kind === 'float' && value !== undefined ? Math.fround(value) : value;
    }
    case 'decimal':
      return parseDecimal(text, type);
    case 'date':
      return text.includes(':') ? undefined : parseDateTime(text)?.days;
    case 'timestamp_ntz':
      return parseDateTime(text)?.micros;
    case 'timestamp': {
      const moment = parseDateTime(text);
      return moment && instantAt(moment.micros, moment.zone ?? timeZone);
    }
    default:
      return undefined;
  }
}
