import { fixedOffset } from '../../values/time-zones.js';
import { type DataType, TIMESTAMP, TIMESTAMP_NTZ } from '../../values/types.js';
import type { Argument } from '../definition.js';
import { oneOf } from '../parameters.js';
import { once, type Sql, when } from '../sql.js';
import { toInstant, toWallClock } from '../time-zone.js';

export const MICROS_IN = {
  MICROSECOND: 1,
  MILLISECOND: 1e3,
  SECOND: 1e6,
  MINUTE: 60e6,
  HOUR: 3600e6,
  DAY: 86_400e6,
} as const;

export const EPOCH_DAY = "DATE '1970-01-01'";
export const DAY_TIME: DataType = { kind: 'day_time_interval', from: 'day', to: 'second' };
export const YEAR_MONTH: DataType = { kind: 'year_month_interval', from: 'year', to: 'month' };

/** A timestamp of either kind. Anything else becomes a TIMESTAMP. */
export const MOMENT = oneOf(TIMESTAMP, TIMESTAMP_NTZ);

type Moment = Pick<Argument, 'type' | 'toString'>;

const isInstant = ({ type }: Moment): boolean => type.kind === 'timestamp';

/** Whether clocks may change between this moment and another. */
export const isInRegion = (moment: Moment, zone: string): boolean =>
  isInstant(moment) && fixedOffset(zone) === undefined;

export const wallClockOf = (moment: Moment, zone: string): string =>
  isInstant(moment) ? toWallClock(moment, zone) : `${moment}`;

/** A moment so many microseconds after another, whatever the clocks do. */
export function elapsed(moment: Moment, micros: Sql): string {
  return `${isInstant(moment) ? 'make_timestamptz' : 'make_timestamp'}(epoch_us(${moment}) + ${micros})`;
}

export function microsBetween(start: Sql, end: Sql): string {
  return `(epoch_us(${end}) - epoch_us(${start}))`;
}

/** Moves a moment on the wall clock. If it lands on a time that occurs twice, it keeps its offset if it can. */
function moveWallClock(moment: Moment, zone: string, move: (wallClock: string) => string): string {
  const wallClock = wallClockOf(moment, zone);
  if (!isInRegion(moment, zone)) return isInstant(moment) ? toInstant(move(wallClock), zone) : move(wallClock);
  return once(move(wallClock), (moved) =>
    once(elapsed(moment, microsBetween(wallClock, moved)), (sameOffset) =>
      when(`${toWallClock(sameOffset, zone)} = ${moved}`, sameOffset, toInstant(moved, zone)),
    ),
  );
}

export function addMonths(moment: Moment, months: Sql, zone: string): string {
  return moveWallClock(moment, zone, (wallClock) => `(${wallClock} + to_months((${months})::INTEGER))`);
}

/** Whole days move the wall clock, and the rest is elapsed time. */
export function addMicros(moment: Moment, micros: Sql, zone: string): string {
  if (!isInRegion(moment, zone)) return elapsed(moment, micros);
  const days = `to_days((${micros} // ${MICROS_IN.DAY})::INTEGER)`;
  const moved = moveWallClock(moment, zone, (wallClock) => `(${wallClock} + ${days})`);
  return elapsed({ type: moment.type, toString: () => moved }, `${micros} % ${MICROS_IN.DAY}`);
}

export function floorDivide(dividend: Sql, divisor: number): string {
  return `(${dividend} // ${divisor} - (${dividend} % ${divisor} < 0)::BIGINT)`;
}

export const monthNumber = (day: Sql): string => `(year(${day}) * 12 + month(${day}))`;
