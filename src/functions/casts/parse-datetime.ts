import { daysOf, MICROS_PER_DAY } from '../../values/calendar.js';
import { instantAt, isTimeZone, wallClockAt } from '../../values/time-zones.js';

const DATE_TEXT = /^([+-]?\d{4,7})(?:-(\d\d?)(?:-(\d\d?)(?:[ T].*)?)?)?$/s;
const TIMESTAMP_TEXT = /^([+-]?\d{4,6})(?:-(\d\d?)(?:-(\d\d?)(?:[ T](.+))?)?)?$/s;
const TIME_TEXT = /^(\d\d?)(?::(\d\d?)(?::(\d\d?)(?:\.(\d*))?(\D.*)?)?)?$/s;

/** Days since 1970, by the grammar of Spark's cast. */
export function parseDate(text: string): number | undefined {
  const [, year, month = 1, day = 1] = DATE_TEXT.exec(text) ?? [];
  const days = year === undefined ? undefined : daysOf(Number(year), Number(month), Number(day));
  return days !== undefined && Math.abs(days) < 2 ** 31 - 1 ? days : undefined;
}

function zoneNamed(text: string): string | undefined {
  const zone = text.replace(/^([+-]\d\d?):(\d)$/, '$1:0$2');
  return isTimeZone(zone) ? zone : undefined;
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
  const zone = time.zone === undefined ? (sessionZone ?? 'UTC') : zoneNamed(time.zone);
  if (zone === undefined) return undefined;
  const days = timeOnly
    ? Number(wallClockAt(BigInt(Date.now()) * 1000n, zone) / MICROS_PER_DAY)
    : daysOf(Number(year), Number(month), Number(day));
  if (days === undefined) return undefined;
  const wallClock = BigInt(days) * MICROS_PER_DAY + time.micros;
  const instant = instantAt(wallClock, zone);
  if (BigInt.asIntN(64, instant) !== instant) return undefined;
  return sessionZone === undefined ? wallClock : instant;
}
