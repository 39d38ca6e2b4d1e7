import type { Scalar } from '../../plan/scalars.js';
import type { DataType, DecimalType } from '../../plan/types.js';
import { formatDate, formatDecimal, formatTimestamp } from '../../plan/values.js';
import { fromWallClock, toWallClock } from './wall-clock.js';

const INTEGER_BITS = { tinyint: 8, smallint: 16, int: 32, bigint: 64 } as const;
const NUMBER = /^([+-]?)(?=\.?\d)(\d*)(?:\.(\d*))?(?:e([+-]?\d{1,4}))?$/i;
const DATE_TIME =
  /^([+-]?\d{4,7})-(\d\d?)-(\d\d?)(?:[ T](\d\d?):(\d\d?)(?::(\d\d?)(?:\.(\d{0,9}))?)?(Z|[+-]\d\d(?::?\d\d)?)?)?$/;

/** As Java prints it: the fewest digits that tell it apart, in E notation outside 0.001 to 9999999. */
function formatFloating(value: number, single: boolean): string {
  if (!Number.isFinite(value)) return String(value);
  let shortest = value;
  for (let digits = 9; single && digits >= 1; digits -= 1) {
    const rounded = Number(value.toPrecision(digits));
    if (Math.fround(rounded) === value) shortest = rounded;
  }
  const pointed = (digits: string): string => (digits.includes('.') ? digits : `${digits}.0`);
  if (shortest === 0 || (Math.abs(shortest) >= 1e-3 && Math.abs(shortest) < 1e7)) return pointed(String(shortest));
  const [digits = '', exponent] = shortest.toExponential().split('e');
  return `${pointed(digits)}E${Number(exponent)}`;
}

/** A partition value as Spark casts it to a string, before any escaping. NULL is `null`; an empty string stays empty. */
export function partitionText(value: Scalar, type: DataType, timeZone: string): string | null {
  if (value === null) return null;
  switch (type.kind) {
    case 'float':
    case 'double':
      return formatFloating(value as number, type.kind === 'float');
    case 'decimal':
      return formatDecimal(value as bigint, type.scale);
    case 'date':
      return formatDate(value as number);
    case 'timestamp':
    case 'timestamp_ntz':
      return formatTimestamp(type.kind === 'timestamp' ? toWallClock(value as bigint, timeZone) : (value as bigint))
        .replace('T', ' ')
        .replace(/\.?0{1,6}$/, '');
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
  const [, sign, whole, fraction = '', exponent = '0'] = NUMBER.exec(text) ?? [];
  if (whole === undefined) return undefined;
  const shift = scale + Number(exponent) - fraction.length;
  const digits = BigInt(whole + fraction) * 10n ** BigInt(Math.max(0, shift));
  const divisor = 10n ** BigInt(Math.max(0, -shift));
  if (digits % divisor !== 0n || digits / divisor >= 10n ** BigInt(precision)) return undefined;
  return (sign === '-' ? -digits : digits) / divisor;
}

function parseDateTime(text: string): { days: number; micros: bigint; zone: string | undefined } | undefined {
  const match = DATE_TIME.exec(text);
  if (!match) return undefined;
  const [year = 0, month = 0, day = 0, hour = 0, minute = 0, second = 0] = match.slice(1, 7).map((n) => Number(n ?? 0));
  // The calendar repeats every 400 years, which brings any year within reach of `Date`.
  const cycles = Math.floor((year - 2000) / 400);
  const date = new Date(Date.UTC(year - cycles * 400, month - 1, day));
  if (date.getUTCMonth() !== month - 1 || hour > 23 || minute > 59 || second > 59) return undefined;
  const days = date.getTime() / 86_400_000 + cycles * 146_097;
  const seconds = BigInt(days * 86_400 + hour * 3600 + minute * 60 + second);
  const micros = seconds * 1_000_000n + BigInt((match[7] ?? '').padEnd(6, '0').slice(0, 6));
  return { days, micros, zone: match[8] === 'Z' ? 'UTC' : match[8] };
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
    case 'bigint': {
      const value = /^[+-]?\d+$/.test(text) ? BigInt(text) : undefined;
      if (value === undefined || BigInt.asIntN(INTEGER_BITS[type.kind], value) !== value) return undefined;
      return type.kind === 'bigint' ? value : Number(value);
    }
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
      return moment && fromWallClock(moment.micros, moment.zone ?? timeZone);
    }
    default:
      return undefined;
  }
}
