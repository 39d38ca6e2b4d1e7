// Days and microseconds since 1970, in the proleptic Gregorian calendar.

export const MILLIS_PER_DAY = 86_400_000;
export const MICROS_PER_DAY = 86_400_000_000n;

/** The calendar repeats every 400 years, which brings any day within reach of `Date`. */
const DAYS_PER_400_YEARS = 146_097;

/** Undefined if there is no such day. January is month 1. */
export function daysOf(year: number, month: number, day: number): number | undefined {
  const cycles = Math.floor((year - 2000) / 400);
  const date = new Date(Date.UTC(year - cycles * 400, month - 1, day));
  if (date.getUTCMonth() !== month - 1 || date.getUTCDate() !== day) return undefined;
  return date.getTime() / MILLIS_PER_DAY + cycles * DAYS_PER_400_YEARS;
}

/** `2026-03-14` */
export function formatDate(days: number): string {
  const cycles = Math.floor(days / DAYS_PER_400_YEARS);
  const iso = new Date((days - cycles * DAYS_PER_400_YEARS) * MILLIS_PER_DAY).toISOString();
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

/** `2026-03-14 10:30:00.5`, as Spark casts it to a string. */
export function formatWallClock(micros: bigint): string {
  return formatTimestamp(micros)
    .replace('T', ' ')
    .replace(/\.?0{1,6}$/, '');
}
