// Instants and wall-clock times are both microseconds since 1970.
import { MICROS_PER_DAY } from './calendar.js';

const UTC_NAMES = /^(?:Z|(?:Etc\/)?(?:UTC|GMT|UCT)|UT)$/;
const OFFSET = /^(?:UTC|GMT|UT)?([+-])(\d\d?)(?::?(\d\d))?(?::?(\d\d))?$/;
/** Java takes these names as offsets, where ICU takes them as regions with a history. */
const SHORT_ZONES = new Map([
  ['EST', '-05:00'],
  ['MST', '-07:00'],
  ['HST', '-10:00'],
]);
const WIDEST_OFFSET = 18 * 3600;
const DATE_RANGE_MILLIS = 8.6e15;

interface Region {
  readonly format: Intl.DateTimeFormat;
  readonly canonical: string;
}

const regions = new Map<string, Region>();

function regionNamed(timeZone: string): Region {
  const known = regions.get(timeZone);
  if (known) return known;
  const format = new Intl.DateTimeFormat('en-US', { timeZone, timeZoneName: 'longOffset' });
  const region = { format, canonical: format.resolvedOptions().timeZone };
  regions.set(timeZone, region);
  return region;
}

/** The name that Java gives a zone. */
export const zoneId = (zone: string): string => SHORT_ZONES.get(zone) ?? zone;

/** Seconds ahead of UTC, or undefined for a region. */
export function fixedOffset(zone: string): number | undefined {
  if (UTC_NAMES.test(zone)) return 0;
  const [, sign, hours, minutes = 0, seconds = 0] = OFFSET.exec(zoneId(zone)) ?? [];
  if (!sign) return undefined;
  return (sign === '-' ? -1 : 1) * (Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds));
}

function isRegion(zone: string): boolean {
  try {
    // Java, unlike Intl, minds the case of a name.
    const { canonical } = regionNamed(zone);
    return /^[A-Z]/.test(zone) && (canonical === zone || canonical.toLowerCase() !== zone.toLowerCase());
  } catch {
    return false;
  }
}

export function isTimeZone(zone: string): boolean {
  const offset = fixedOffset(zone);
  return offset === undefined ? isRegion(zone) : Math.abs(offset) <= WIDEST_OFFSET;
}

function regionOffset(instant: bigint, region: string): number {
  const millis = Number(instant / 1000n - (instant % 1000n < 0n ? 1n : 0n));
  const text = regionNamed(region).format.format(Math.max(-DATE_RANGE_MILLIS, Math.min(DATE_RANGE_MILLIS, millis)));
  return fixedOffset(text.replace(/.* /, '')) ?? 0;
}

function offsetAt(instant: bigint, zone: string): bigint {
  return BigInt(fixedOffset(zone) ?? regionOffset(instant, zone)) * 1_000_000n;
}

/** What clocks in a zone show at an instant. */
export function wallClockAt(instant: bigint, zone: string): bigint {
  return instant + offsetAt(instant, zone);
}

/** As in Java, a time that happens twice is the first, and one that clocks skip is moved on by the gap. */
export function instantAt(wallClock: bigint, zone: string): bigint {
  const before = wallClock - offsetAt(wallClock - MICROS_PER_DAY, zone);
  const after = wallClock - offsetAt(wallClock + MICROS_PER_DAY, zone);
  return [before, after].find((instant) => wallClockAt(instant, zone) === wallClock) ?? before;
}
