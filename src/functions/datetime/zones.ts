import { UnshuffleError } from '../../errors/error.js';
import { type Expr, literal } from '../../plan/expression.js';
import { MICROS_PER_DAY } from '../../values/calendar.js';
import { fixedOffset, isTimeZone, wallClockAt } from '../../values/time-zones.js';
import { DATE, type DataType, STRING, TIMESTAMP, TIMESTAMP_NTZ } from '../../values/types.js';
import { type CallContext, scalar } from '../definition.js';
import { knownText, unlessNull } from '../guards.js';
import { javaScriptFunction } from '../javascript.js';
import { ANY } from '../parameters.js';
import { once, type Sql } from '../sql.js';
import { toInstant, toInstantInRegion, toWallClock } from '../time-zone.js';
import { MICROS_IN } from './moments.js';

/** A zone as SQL takes it from a column: a region's name, or an offset in seconds. Undefined if there is no such zone. */
export const zoneKey = (zone: string): string | undefined =>
  isTimeZone(zone) ? String(fixedOffset(zone) ?? zone) : undefined;

function checkedKey(zone: string): string {
  const key = zoneKey(zone);
  if (key !== undefined) return key;
  const advice = 'Use a region such as Asia/Kolkata or an offset such as +05:30.';
  throw new UnshuffleError('INVALID_TIMEZONE', `There is no time zone '${zone}'. ${advice}`);
}

const keyOfZone = javaScriptFunction('time_zone', checkedKey);
const offsetMicros = (key: Sql): string => `TRY_CAST(${key} AS BIGINT) * ${MICROS_IN.SECOND}`;

export function instantByKey(wallClock: Sql, key: Sql): string {
  return `coalesce(make_timestamptz(epoch_us(${wallClock}) - ${offsetMicros(key)}), ${toInstantInRegion(wallClock, key)})`;
}

function wallClockByKey(instant: Sql, key: Sql): string {
  return `coalesce(make_timestamp(epoch_us(${instant}) + ${offsetMicros(key)}), timezone(${key}, ${instant}))`;
}

function inZone(name: string, from: DataType, to: DataType, fixed: typeof toInstant, byKey: typeof instantByKey) {
  return scalar({
    name,
    internal: true,
    takes: [from, STRING],
    returns: to,
    propagatesNull: true,
    sql([moment, zone]) {
      const known = knownText(zone);
      if (known === undefined)
        return unlessNull(
          [moment],
          once(keyOfZone(zone), (key) => byKey(moment, key)),
        );
      checkedKey(known);
      return fixed(moment, known);
    },
  });
}

const UTC = literal('UTC', STRING);

function convert(wallClock: Expr, from: Expr, to: Expr, context: CallContext): Expr {
  return context.call('wall_clock_in', context.call('instant_in', wallClock, from), to);
}

/** Spark's two shifts treat a TIMESTAMP as the wall-clock time that it shows in UTC. */
function shift(moment: Expr, from: Expr, to: Expr, context: CallContext): Expr {
  return context.call('instant_in', convert(context.call('wall_clock_in', moment, UTC), from, to, context), UTC);
}

function present(names: string, summary: string, value: (context: CallContext) => Expr) {
  const [name = '', ...aliases] = names.split(' ');
  return scalar({ name, aliases, usage: `${name}()`, summary, takes: [], rewrite: (_, context) => value(context) });
}

export const ZONE_FUNCTIONS = [
  present('current_timestamp now', 'When the query began.', ({ now }) => literal(now, TIMESTAMP)),
  present('localtimestamp', 'When the query began, as a TIMESTAMP_NTZ.', ({ now, timeZone }) =>
    literal(wallClockAt(now, timeZone), TIMESTAMP_NTZ),
  ),
  present('current_date curdate', 'The day on which the query began.', ({ now, timeZone }) =>
    literal(Number(wallClockAt(now, timeZone) / MICROS_PER_DAY), DATE),
  ),
  present('current_timezone', "The session's time zone.", ({ timeZone, sessionTimeZone = timeZone }) =>
    literal(sessionTimeZone, STRING),
  ),
  inZone('instant_in', TIMESTAMP_NTZ, TIMESTAMP, toInstant, instantByKey),
  inZone('wall_clock_in', TIMESTAMP, TIMESTAMP_NTZ, toWallClock, wallClockByKey),
  scalar({
    name: 'from_utc_timestamp',
    usage: 'from_utc_timestamp(timestamp, zone)',
    summary: "The timestamp moved forward by the zone's offset from UTC.",
    takes: [TIMESTAMP, STRING],
    rewrite: ([moment, zone], context) => shift(moment, UTC, zone, context),
  }),
  scalar({
    name: 'to_utc_timestamp',
    usage: 'to_utc_timestamp(timestamp, zone)',
    summary: "The timestamp moved back by the zone's offset from UTC.",
    takes: [TIMESTAMP, STRING],
    rewrite: ([moment, zone], context) => shift(moment, zone, UTC, context),
  }),
  scalar({
    name: 'convert_timezone',
    usage: 'convert_timezone([from, ]to, timestamp_ntz)',
    summary: "A wall-clock time in one zone, by default the session's, as the time in another.",
    takes: [STRING, ANY],
    optional: [ANY],
    rewrite: ([first, second, third], context) =>
      third
        ? convert(third, first, second, context)
        : convert(second, literal(context.timeZone, STRING), first, context),
  }),
];
