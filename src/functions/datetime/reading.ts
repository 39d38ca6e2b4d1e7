// Reads text by one of Spark's datetime patterns as Java does: exact widths, nothing left over, no impossible dates.
import { unsupported } from '../../errors/error.js';
import { type FieldToken, invalidPattern, isZoneField, spelling, type Token, tokenize, widthOf } from './pattern.js';
import { zoneKey } from './zones.js';

const MONTH_NAMES = 'January February March April May June July August September October November December'.split(' ');

const OFFSETS = [
  '\\d\\d(?:[0-5]\\d)?',
  '\\d\\d[0-5]\\d',
  '\\d\\d:[0-5]\\d',
  '\\d\\d(?:[0-5]\\d){1,2}',
  '\\d\\d(?::[0-5]\\d){1,2}',
];
const ZONE_NAME = '[a-z][\\w/+-]*(?::\\d\\d)?|[+-]\\d\\d:\\d\\d';

export const escapeRegex = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');

function zoneShape(field: FieldToken): string {
  const { letter, count } = field;
  if (letter === 'V' || letter === 'z') return ZONE_NAME;
  if (letter === 'O' || spelling(field) === 'ZZZZ') return 'GMT(?:[+-]\\d\\d?(?::\\d\\d){0,2})?';
  const offset = `[+-]${OFFSETS[letter === 'Z' && count < 5 ? 1 : count - 1]}`;
  return letter === 'X' || spelling(field) === 'ZZZZZ' ? `Z|${offset}` : offset;
}

/** The text that a field takes, as a regular expression. */
export function fieldShape(field: FieldToken): string {
  const { letter, count } = field;
  if (isZoneField(field)) return zoneShape(field);
  if (letter === 'y' && count !== 2)
    return count < 4 ? `-?\\d{${count},9}` : `\\d{${count}}|-\\d{${count},9}|\\+\\d{${count + 1},9}`;
  if (letter === 'M' && count > 2) return MONTH_NAMES.map((name) => (count === 3 ? name.slice(0, 3) : name)).join('|');
  if (letter === 'a') return 'AM|PM';
  if (letter === 'S') return `\\d{1,${count}}`;
  return count === 1 ? '\\d{1,19}' : letter === 'D' ? `\\d{${count},3}` : '\\d\\d';
}

function tokenShape(token: Token): string {
  if (token.kind === 'field') return `(${fieldShape(token)})`;
  return token.kind === 'text' ? escapeRegex(token.text) : token.kind === 'open' ? '(?:' : ')?';
}

/** A number of open width takes every digit but those of the fixed fields after it, and never gives one back. */
function patternShape(tokens: readonly Token[]): string {
  let [shape, isInOpenRun] = ['', false];
  for (const token of tokens) {
    const width = widthOf(token);
    if (isInOpenRun && width !== 'fixed') shape += '(?!\\d)';
    if (width !== 'fixed') isInOpenRun = width === 'open';
    shape += tokenShape(token);
  }
  return shape;
}

export function readerFor(pattern: string) {
  const tokens = tokenize(pattern);
  const fields = tokens.filter((token) => token.kind === 'field');
  for (const { letter } of fields) {
    if ('EFQq'.includes(letter))
      throw invalidPattern(pattern, `has ${letter}, which can be written but not read`, true);
    if (letter === 'G') throw unsupported('Reading an era, the pattern letter G,');
  }
  return { tokens, fields, shape: new RegExp(`^${patternShape(tokens)}$`, 'i') };
}

function fieldValue({ letter, count }: FieldToken, text: string): number {
  if (letter === 'a') return Number(text.toUpperCase() === 'PM');
  if (letter === 'S') return Number(text.padEnd(6, '0').slice(0, 6));
  if (letter === 'M' && count > 2)
    return MONTH_NAMES.findIndex((name) => name.toLowerCase().startsWith(text.toLowerCase())) + 1;
  return Number(text) + (letter === 'y' && count === 2 ? 2000 : 0);
}

type Values = Partial<Record<string, number>>;

function millisAtMidnight({ y = 1970, M, d, D }: Values): number | undefined {
  const date = new Date(0);
  if (D === undefined) date.setUTCFullYear(y, (M ?? 1) - 1, d ?? 1);
  else date.setUTCFullYear(y, 0, D);
  const [month, day] = [date.getUTCMonth() + 1, date.getUTCDate()];
  return date.getUTCFullYear() === y && (M ?? month) === month && (d ?? day) === day ? date.getTime() : undefined;
}

function secondOfDay({ H, k, h, K, a, m = 0, s = 0 }: Values): number | undefined {
  if (h === 0 || k === 0 || (h ?? 0) > 12 || (K ?? 0) > 11 || (k ?? 0) > 24 || m > 59 || s > 59) return undefined;
  const hour = H ?? (k === undefined ? (K ?? (h ?? 0) % 12) + 12 * (a ?? 0) : k % 24);
  return hour > 23 || (a !== undefined && a !== Number(hour >= 12)) ? undefined : (hour * 60 + m) * 60 + s;
}

function keyOfZoneText({ letter }: FieldToken, text: string): string | undefined {
  // Java resolves a name such as CST or IST by its own table of many zones that share it.
  if (letter === 'z' && /^(?!UTC|GMT)[a-z]{3,5}$/i.test(text)) throw unsupported(`Reading the time zone name ${text}`);
  return zoneKey(text.includes('/') ? text : text.toUpperCase());
}

/** The wall-clock time in microseconds, and the zone's key if the text has a zone. Undefined if it does not fit. */
export function readMoment(
  text: string,
  { fields, shape }: ReturnType<typeof readerFor>,
): { micros: bigint; zone: string | undefined } | undefined {
  const match = shape.exec(text);
  if (!match) return undefined;
  const values: Values = {};
  let zone: string | undefined;
  for (const [index, field] of fields.entries()) {
    const found = match[index + 1];
    if (found === undefined) continue;
    if (isZoneField(field)) {
      zone = keyOfZoneText(field, found);
      if (zone === undefined) return undefined;
    } else {
      const value = fieldValue(field, found);
      if ((values[field.letter] ?? value) !== value) return undefined;
      values[field.letter] = value;
    }
  }
  const [midnight, second] = [millisAtMidnight(values), secondOfDay(values)];
  if (midnight === undefined || second === undefined) return undefined;
  return { micros: BigInt(midnight + second * 1000) * 1000n + BigInt(values.S ?? 0), zone };
}
