import { quoteText } from '../duckdb/sql-text.js';
import { fixedOffset } from '../values/time-zones.js';
import { once, type Sql, when } from './sql.js';

// A TIMESTAMP is DuckDB's TIMESTAMPTZ. DuckDB's own zone stays UTC and its zoned functions all go through ICU, which is
// slow. So calendar work is done on wall-clock time, as a plain TIMESTAMP, and ICU is used only for a region.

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
