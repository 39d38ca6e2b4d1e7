import { fixedOffset } from '../time-zone.js';

export const MICROS_PER_DAY = 86_400_000_000n;
const MICROS_PER_SECOND = 1_000_000n;
const SECONDS_PER_DAY = 86_400;
const DAYS_PER_400_YEARS = 146_097;
const WIDEST_OFFSET = 18 * 3600;

const DATE_TEXT = /^([+-]?\d{4,7})(?:-(\d\d?)(?:-(\d\d?)(?:[ T].*)?)?)?$/s;
const TIMESTAMP_TEXT = /^([+-]?\d{4,6})(?:-(\d\d?)(?:-(\d\d?)(?:[ T](.+))?)?)?$/s;
const TIME_TEXT = /^(\d\d?)(?::(\d\d?)(?::(\d\d?)(?:\.(\d*))?(\D.*)?)?)?$/s;

/** Java's short zone names that ICU lacks or reads differently. */
const SHORT_ZONES: Record<string, string> = { EST: '-05:00', MST: '-07:00', HST: '-10:00' };

function daysOf(year: number, month: number, day: number): number | undefined {
  // The calendar repeats every 400 years, which brings any year within reach of `Date`.
  const cycles = Math.floor((year - 2000) / 400);
  const date = new Date(Date.UTC(year - cycles * 400, month - 1, day));
  if (date.getUTCMonth() !== month - 1 || date.getUTCDate() !== day) return undefined;
  return date.getTime() / 1000 / SECONDS_PER_DAY + cycles * DAYS_PER_400_YEARS;
}

/** Days since 1970, by the grammar of Spark's cast. */
export function parseDate(text: string): number | undefined {
  const [, year, month = 1, day = 1] = DATE_TEXT.exec(text) ?? [];
  const days = year === undefined ? undefined : daysOf(Number(year), Number(month), Number(day));
  return days !== undefined && Math.abs(days) < 2 ** 31 - 1 ? days : undefined;
}

const regions = new Map<string, Intl.DateTimeFormat>();

/** Seconds ahead of UTC in a zone at an instant, or undefined if there is no such zone. */
function offsetAt(zone: string, seconds: number): number | undefined {
  const fixed = fixedOffset(SHORT_ZONES[zone] ?? zone.replace(/^([+-]\d\d?):(\d)$/, '$1:0$2'));
  if (fixed !== undefined) return Math.abs(fixed) <= WIDEST_OFFSET ? fixed : undefined;
  if (!/^[A-Z]/.test(zone)) return undefined;
  try {
    const format =
      regions.get(zone) ?? new Intl.DateTimeFormat('en-US', { timeZone: zone, timeZoneName: 'longOffset' });
    regions.set(zone, format);
    return fixedOffset(format.format(seconds * 1000).replace(/.* /, ''));
  } catch {
    return undefined;
  }
}

/** As in Java, a time that happens twice is the first, and one that clocks skip is moved on by the gap. */
export function instantOf(wallClock: bigint, zone: string): bigint | undefined {
  const seconds = Number(wallClock / MICROS_PER_SECOND);
  const [before, after] = [offsetAt(zone, seconds - SECONDS_PER_DAY), offsetAt(zone, seconds + SECONDS_PER_DAY)];
  if (before === undefined || after === undefined) return undefined;
  const offset = [before, after].find((candidate) => offsetAt(zone, seconds - candidate) === candidate) ?? before;
  return wallClock - BigInt(offset) * MICROS_PER_SECOND;
}

export function wallClockOf(instant: bigint, zone: string): bigint {
  return instant + BigInt(offsetAt(zone, Number(instant / MICROS_PER_SECOND)) ?? 0) * MICROS_PER_SECOND;
}

function parseTime(text: string): { micros: bigint; zone: string | undefined } | undefined {
  const [, hour, minute = 0, second = 0, fraction = '', zone] = TIME_TEXT.exec(text) ?? [];
  if (hour === undefined || Number(hour) > 23 || Number(minute) > 59 || Number(second) > 59) return undefined;
  const seconds = Number(hour) * 3600 + Number(minute) * 60 + Number(second);
  return { micros: BigInt(seconds * 1e6 + Number(fraction.padEnd(6, '0').slice(0, 6))), zone: zone?.trim() };
}

/** Microseconds since 1970, by the grammar of Spark's cast. With no `sessionZone` it reads a TIMESTAMP_NTZ. */
export function parseTimestamp(text: string, sessionZone?: string): bigint | undefined {
  const [, year, month = 1, day = 1, clock = '0'] = TIMESTAMP_TEXT.exec(text) ?? [];
  const timeOnly = sessionZone !== undefined && /^(?:T\d|\d\d?:)/.test(text);
  const time = timeOnly ? parseTime(text.replace(/^T/, '')) : year === undefined ? undefined : parseTime(clock);
  if (!time) return undefined;
  const zone = time.zone ?? sessionZone ?? 'UTC';
  const days = timeOnly
    ? Number(wallClockOf(BigInt(Date.now()) * 1000n, zone) / MICROS_PER_DAY)
    : daysOf(Number(year), Number(month), Number(day));
  if (days === undefined) return undefined;
  const wallClock = BigInt(days) * MICROS_PER_DAY + time.micros;
  const instant = instantOf(wallClock, zone);
  if (instant === undefined || BigInt.asIntN(64, instant) !== instant) return undefined;
  return sessionZone === undefined ? wallClock : instant;
}
