import { quoteText } from '../duckdb/sql-text.js';
import { once, type Sql, when } from './sql.js';

// A TIMESTAMP is DuckDB's TIMESTAMPTZ. DuckDB's own zone stays UTC and its zoned functions all go through ICU, which is
// slow. So calendar work is done on wall-clock time, as a plain TIMESTAMP, and ICU is used only for a region.

const UTC_NAMES = /^(?:Z|(?:Etc\/)?(?:UTC|GMT|UCT)|UT)$/;
const OFFSET = /^(?:UTC|GMT|UT)?([+-])(\d\d?)(?::?(\d\d))?(?::?(\d\d))?$/;

/** Seconds ahead of UTC, or undefined for a region. */
export function fixedOffset(zone: string): number | undefined {
  if (UTC_NAMES.test(zone)) return 0;
  const [, sign, hours, minutes = 0, seconds = 0] = OFFSET.exec(zone) ?? [];
  if (!sign) return undefined;
  return (sign === '-' ? -1 : 1) * (Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds));
}

const shifted = (micros: string, seconds: number): string =>
  seconds === 0 ? micros : `${micros} + (${seconds * 1_000_000})`;

/** The wall-clock time (TIMESTAMP) in a zone at an instant (TIMESTAMPTZ). */
export function toWallClock(instant: Sql, zone: string): string {
  const offset = fixedOffset(zone);
  if (offset === undefined) return `timezone(${quoteText(zone)}, ${instant})`;
  return `make_timestamp(${shifted(`epoch_us(${instant})`, offset)})`;
}

/** The instant (TIMESTAMPTZ) at which a zone's clocks show a wall-clock time (TIMESTAMP). */
export function toInstant(wallClock: Sql, zone: string): string {
  const offset = fixedOffset(zone);
  if (offset === undefined) return toInstantInRegion(wallClock, quoteText(zone));
  return `make_timestamptz(${shifted(`epoch_us(${wallClock})`, -offset)})`;
}

/** The same, for a region given as SQL. When clocks go back ICU takes the later of two instants and Java the earlier. */
export function toInstantInRegion(wallClock: Sql, region: Sql): string {
  return once(wallClock, (clock) => {
    const dayBefore = `timezone(${region}, ${clock} - INTERVAL 24 HOURS)`;
    return once(`make_timestamptz(epoch_us(${dayBefore}) + 86400000000)`, (byOldOffset) =>
      when(`timezone(${region}, ${byOldOffset}) = ${clock}`, byOldOffset, `timezone(${region}, ${clock})`),
    );
  });
}
