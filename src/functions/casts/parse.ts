import { parseBigDecimal, rescale } from '../../values/big-decimal.js';
import { parseInterval } from '../../values/intervals.js';
import type { Scalar } from '../../values/scalars.js';
import { integralScalar } from '../../values/scalars.js';
import type { DataType } from '../../values/types.js';
import { parseDate, parseTimestamp } from './parse-datetime.js';

const TRUE_WORDS = ['t', 'true', 'y', 'yes', '1'];
const FALSE_WORDS = ['f', 'false', 'n', 'no', '0'];

/** Spark trims control characters along with spaces. */
function trim(text: string): string {
  const isBlank = (index: number): boolean => text.charCodeAt(index) <= 0x20 || text.charCodeAt(index) === 0x7f;
  let [start, end] = [0, text.length];
  while (start < end && isBlank(start)) start += 1;
  while (start < end && isBlank(end - 1)) end -= 1;
  return text.slice(start, end);
}

/** Java's grammar, with Spark's spellings of infinity. */
function parseDouble(text: string): number | undefined {
  if (/^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?[df]?$/i.test(text)) return Number.parseFloat(text);
  if (/^[+-]?inf(?:inity)?$/i.test(text)) return text.startsWith('-') ? -Infinity : Infinity;
  if (/^nan$/i.test(text) || /^[+-]NaN$/.test(text)) return Number.NaN;
  const [, sign, whole, fraction = '', exponent] =
    /^([+-]?)0x(?=\.?[\da-f])([\da-f]*)(?:\.([\da-f]*))?p([+-]?\d+)[df]?$/i.exec(text) ?? [];
  if (whole === undefined) return undefined;
  return Number(`${sign}1`) * Number(`0x${whole}${fraction}`) * 2 ** (Number(exponent) - 4 * fraction.length);
}

/** Reads text as Spark's cast does, or gives undefined. A decimal is rounded to its scale, but may have too many digits. */
export function parseScalar(untrimmed: string, type: DataType, timeZone: string): Scalar | undefined {
  const text = trim(untrimmed);
  switch (type.kind) {
    case 'boolean':
      return TRUE_WORDS.includes(text.toLowerCase()) || (FALSE_WORDS.includes(text.toLowerCase()) ? false : undefined);
    case 'tinyint':
    case 'smallint':
    case 'int':
    case 'bigint':
      return /^[+-]?\d+$/.test(text) ? integralScalar(BigInt(text), type.kind) : undefined;
    case 'float':
    case 'double': {
      const value = parseDouble(text);
      return value !== undefined && type.kind === 'float' ? Math.fround(value) : value;
    }
    case 'decimal': {
      const value = parseBigDecimal(text);
      return value && rescale(value, type.scale);
    }
    case 'date':
      return parseDate(text);
    case 'timestamp':
      return parseTimestamp(text, timeZone);
    case 'timestamp_ntz':
      return parseTimestamp(text);
    case 'year_month_interval':
    case 'day_time_interval': {
      const value = parseInterval(text, type);
      return value !== undefined && type.kind === 'year_month_interval' ? Number(value) : value;
    }
    default:
      return type.kind === 'binary' ? new Uint8Array(Buffer.from(untrimmed)) : undefined;
  }
}
