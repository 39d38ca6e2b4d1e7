import { INTERVAL_UNITS, type IntervalType } from '../../values/intervals.js';
import {
  BIGINT,
  type DataType,
  type DecimalType,
  DOUBLE,
  decimal,
  INT,
  isFloating,
  isInterval,
  isNumeric,
  MAX_PRECISION,
} from '../../values/types.js';
import { decimalSql } from '../operators/decimals.js';
import { once, raise, when } from '../sql.js';
import { toInstant, toWallClock } from '../time-zone.js';
import { type Conversion, narrow } from './conversion.js';
import { fromUnscaled, numberSql } from './numbers.js';

const viaNumber = (sql: string, from: DataType, conversion: Conversion): string =>
  from.kind === conversion.to.kind && from.kind !== 'decimal'
    ? `(${sql})`
    : once(sql, (number) => numberSql(number, { ...conversion, from }));

/** Their microseconds fit a BIGINT, whose arithmetic is thirty times faster than a wide decimal's. */
const MAX_SAFE_SECONDS = 9e12;

function secondsToTimestamp(seconds: string, conversion: Conversion): string {
  const { from, mode } = conversion;
  const toBigint = { ...conversion, to: BIGINT };
  if (!isFloating(from)) {
    const exact = narrow(from.kind === 'decimal' ? `trunc(${seconds}, 6)` : seconds, { mode, to: decimal(26, 6) });
    const checked = narrow(`CAST(${exact} * 1000000 AS DECIMAL(${MAX_PRECISION},0))`, toBigint);
    if (from.kind === 'decimal') return `make_timestamptz(${checked})`;
    const isSafe = `${seconds} BETWEEN -${MAX_SAFE_SECONDS} AND ${MAX_SAFE_SECONDS}`;
    return `make_timestamptz(${when(isSafe, `CAST(${seconds} AS BIGINT) * 1000000`, checked)})`;
  }
  const instant = `make_timestamptz(${narrow(`trunc(CAST(${seconds} AS DOUBLE) * 1e6)`, toBigint)})`;
  if (mode === 'try') return instant;
  return when(
    `NOT isfinite(${seconds})`,
    raise('CAST_INVALID_INPUT', '{} cannot be cast to TIMESTAMP.', seconds),
    instant,
  );
}

function timestampToSeconds(instant: string, conversion: Conversion): string {
  const micros = `epoch_us(${instant})`;
  const { to } = conversion;
  if (isFloating(to) || to.kind === 'decimal') return viaNumber(`${micros} / 1e6`, DOUBLE, conversion);
  return viaNumber(`${micros} // 1000000 - CAST(${micros} % 1000000 < 0 AS BIGINT)`, BIGINT, conversion);
}

/** A number counts the interval's last unit. */
function intervalToNumber(value: string, from: IntervalType, conversion: Conversion): string {
  if (from.to === 'second' && conversion.to.kind === 'decimal')
    return viaNumber(fromUnscaled(value, 6, 19), decimal(25, 6), conversion);
  return viaNumber(`CAST(${value} AS BIGINT) // ${INTERVAL_UNITS[from.to].length}`, BIGINT, conversion);
}

/** A product with more places than this, of a unit as long as a day's microseconds, could pass 38 digits. */
const MAX_NATIVE_PLACES = 12;

function numberToInterval(value: string, to: IntervalType, conversion: Conversion): string {
  const { from } = conversion;
  const { length } = INTERVAL_UNITS[to.to];
  const stored = { ...conversion, to: to.kind === 'year_month_interval' ? INT : BIGINT };
  const scale = from.kind === 'decimal' ? from.scale : 0;
  if (scale <= MAX_NATIVE_PLACES)
    return narrow(`CAST(${value} AS DECIMAL(${MAX_PRECISION},${scale})) * ${length}`, stored);
  const unit = { sql: `${length}::DECIMAL(11,0)`, type: decimal(11, 0) };
  return narrow(decimalSql('*', { sql: value, type: from as DecimalType }, unit, decimal(MAX_PRECISION, 0)), stored);
}

/** Casts from or to dates, timestamps and intervals, other than strings. */
export function temporalSql(value: string, conversion: Conversion): string {
  const { from, to, timeZone } = conversion;
  if (isInterval(from)) {
    if (!isInterval(to)) return intervalToNumber(value, from, conversion);
    if (to.to === 'second' || to.to === 'month') return value;
    return `(${value} - ${value} % ${INTERVAL_UNITS[to.to].length})`;
  }
  if (isInterval(to)) return numberToInterval(value, to, conversion);
  if (isNumeric(from)) return secondsToTimestamp(value, conversion);
  if (isNumeric(to)) return timestampToSeconds(value, conversion);
  const wallClock = from.kind === 'timestamp' ? toWallClock(value, timeZone) : `CAST(${value} AS TIMESTAMP)`;
  if (to.kind === 'timestamp') return toInstant(wallClock, timeZone);
  return to.kind === 'date' ? `CAST(${wallClock} AS DATE)` : wallClock;
}
