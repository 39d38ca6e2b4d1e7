const MICROS_PER_DAY = 86_400_000_000n;
const DATE_RANGE_MILLIS = 8.6e15;
const formats = new Map<string, Intl.DateTimeFormat>();

function parseOffset(text: string): bigint {
  const [, sign, hours = 0, minutes = 0, seconds = 0] = /([+-])(\d\d):?(\d\d)?:?(\d\d)?$/.exec(text) ?? [];
  const length = BigInt(Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds)) * 1_000_000n;
  return sign === '-' ? -length : length;
}

function offsetAt(instant: bigint, timeZone: string): bigint {
  if (timeZone === 'UTC' || /^[+-]/.test(timeZone)) return parseOffset(timeZone);
  const format = formats.get(timeZone) ?? new Intl.DateTimeFormat('en', { timeZone, timeZoneName: 'longOffset' });
  formats.set(timeZone, format);
  const millis = Number(instant / 1000n - (instant % 1000n < 0n ? 1n : 0n));
  return parseOffset(format.format(Math.max(-DATE_RANGE_MILLIS, Math.min(DATE_RANGE_MILLIS, millis))));
}

/** What clocks in a zone show at an instant. Both are microseconds since 1970. */
export function toWallClock(instant: bigint, timeZone: string): bigint {
  return instant + offsetAt(instant, timeZone);
}

/** As in Java, a time that happens twice is the earlier one, and one that is skipped moves forward. */
export function fromWallClock(wallClock: bigint, timeZone: string): bigint {
  const before = wallClock - offsetAt(wallClock - MICROS_PER_DAY, timeZone);
  const after = wallClock - offsetAt(wallClock + MICROS_PER_DAY, timeZone);
  return [before, after].find((instant) => toWallClock(instant, timeZone) === wallClock) ?? before;
}
