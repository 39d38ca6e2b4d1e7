import { type Expr, literal } from '../../plan/expression.js';
import { MILLIS_PER_DAY } from '../../values/calendar.js';
import { BOOLEAN, DATE, DOUBLE, INT, STRING, TIMESTAMP } from '../../values/types.js';
import { type Argument, scalar, TOTAL } from '../definition.js';
import { knownText, orElse, unlessNull } from '../guards.js';
import { constantOf, SMALL_INTEGER } from '../parameters.js';
import { once, raise, type Sql, when } from '../sql.js';
import { toInstant, toWallClock } from '../time-zone.js';
import { elapsed, isInRegion, MICROS_IN, microsBetween, monthNumber } from './moments.js';

/** Dates worked out from literals are themselves literals, so that a filter on one can skip partitions. */
function foldDate(day: Expr, count: Expr, move: (date: Date, count: number) => void): Expr | undefined {
  const [days, by] = [constantOf(day), constantOf(count)];
  if (typeof days !== 'number' || typeof by !== 'number') return undefined;
  const date = new Date(days * MILLIS_PER_DAY);
  move(date, by);
  return Number.isNaN(date.getTime()) ? undefined : literal(date.getTime() / MILLIS_PER_DAY, DATE);
}

function moveByMonths(date: Date, months: number): void {
  const day = date.getUTCDate();
  date.setUTCMonth(date.getUTCMonth() + months + 1, 0);
  date.setUTCDate(Math.min(day, date.getUTCDate()));
}

const foldDays = (day: Expr, count: Expr, sign: 1 | -1): Expr | undefined =>
  foldDate(day, count, (date, days) => date.setUTCDate(date.getUTCDate() + sign * days));

const DATE_UNITS = {
  year: ['YEAR', 'YYYY', 'YY'],
  quarter: ['QUARTER'],
  month: ['MONTH', 'MON', 'MM'],
  week: ['WEEK'],
};
const TIME_UNITS = {
  hour: ['HOUR'],
  minute: ['MINUTE'],
  second: ['SECOND'],
  millisecond: ['MILLISECOND'],
  microsecond: ['MICROSECOND'],
};

/** The SQL for whichever choice a text names, in any case, or NULL. */
function byName(
  text: Argument,
  choices: Readonly<Record<string, readonly string[]>>,
  sql: (choice: string) => string,
): string {
  const known = knownText(text)?.toUpperCase();
  const entries = Object.entries(choices);
  if (known === undefined)
    return when(...entries.flatMap(([choice, names]) => [`upper(${text}) IN ('${names.join("', '")}')`, sql(choice)]));
  const [choice] = entries.find(([, names]) => names.includes(known)) ?? [];
  return choice ? sql(choice) : 'NULL';
}

function truncateInstant(moment: Argument, unit: string, zone: string): string {
  const truncated = (wallClock: Sql): string => `date_trunc('${unit}', ${wallClock})`;
  const wallClock = toWallClock(moment, zone);
  if (!isInRegion(moment, zone)) return toInstant(truncated(wallClock), zone);
  // An hour that occurs twice is truncated to its own start, not to that of the first.
  if (unit in TIME_UNITS) return once(wallClock, (local) => elapsed(moment, microsBetween(local, truncated(local))));
  return once(truncated(wallClock), (start) => toInstant(start, zone));
}

const WEEKDAYS = ['SUNDAY', 'MONDAY', 'TUESDAY', 'WEDNESDAY', 'THURSDAY', 'FRIDAY', 'SATURDAY'];
const WEEKDAY_NAMES = Object.fromEntries(
  WEEKDAYS.map((day, number) => [number, [day, day.slice(0, 3), day.slice(0, 2)]]),
);

function monthsBetween(end: Argument, start: Argument, zone: string): string {
  const dateOf = (moment: Argument): string => `${toWallClock(moment, zone)}::DATE`;
  const isLast = (moment: Argument): string => `${dateOf(moment)} = last_day(${dateOf(moment)})`;
  const secondsIntoMonth = (moment: Argument): string => {
    const midnight = toInstant(`${dateOf(moment)}::TIMESTAMP`, zone);
    return `(day(${dateOf(moment)}) * 86400 + ${microsBetween(midnight, moment)} // ${MICROS_IN.SECOND})`;
  };
  const isWhole = `day(${dateOf(end)}) = day(${dateOf(start)}) OR (${isLast(end)} AND ${isLast(start)})`;
  const fraction = `(${secondsIntoMonth(end)} - ${secondsIntoMonth(start)}) / ${31 * 86_400}`;
  return `(${monthNumber(dateOf(end))} - ${monthNumber(dateOf(start))} + ${when(isWhole, '0', fraction)})`;
}

export const CALENDAR_FUNCTIONS = [
  scalar({
    name: 'date_add',
    aliases: ['dateadd'],
    usage: 'date_add(date, days)',
    summary: 'The date so many days later. With three arguments it is `timestampadd`.',
    takes: [DATE, SMALL_INTEGER],
    rewrite: ([day, count]) => foldDays(day, count, 1),
    returns: DATE,
    ...TOTAL,
    sql: ([day, count]) => `${day} + ${count}`,
  }),
  scalar({
    name: 'date_sub',
    usage: 'date_sub(date, days)',
    summary: 'The date so many days earlier.',
    takes: [DATE, SMALL_INTEGER],
    rewrite: ([day, count]) => foldDays(day, count, -1),
    returns: DATE,
    ...TOTAL,
    sql: ([day, count]) => `${day} - ${count}`,
  }),
  scalar({
    name: 'datediff',
    aliases: ['date_diff'],
    usage: 'datediff(end, start)',
    summary: 'The days from one date to another. With three arguments it is `timestampdiff`.',
    takes: [DATE, DATE],
    returns: INT,
    ...TOTAL,
    sql: ([end, start]) => `${end} - ${start}`,
  }),
  scalar({
    name: 'add_months',
    usage: 'add_months(date, months)',
    summary: 'The date so many months later, or the last day of that month if it is too short.',
    takes: [DATE, INT],
    rewrite: ([day, months]) => foldDate(day, months, moveByMonths),
    returns: DATE,
    ...TOTAL,
    sql: ([day, months]) => `${day} + to_months(${months})`,
  }),
  scalar({
    name: 'months_between',
    usage: 'months_between(end, start[, round])',
    summary:
      'The months between two timestamps, counting 31 days to a part of one; rounded to 8 places unless told not to.',
    takes: [TIMESTAMP, TIMESTAMP],
    optional: [BOOLEAN],
    returns: DOUBLE,
    ...TOTAL,
    sql([end, start, round], { timeZone }) {
      const months = monthsBetween(end, start, timeZone);
      const rounded = `floor(${months} * 1e8 + 0.5) / 1e8`;
      return round ? when(round, rounded, `NOT ${round}`, months) : rounded;
    },
  }),
  scalar({
    name: 'last_day',
    usage: 'last_day(date)',
    summary: 'The last day of the month.',
    takes: [DATE],
    returns: DATE,
    ...TOTAL,
    sql: ([day]) => `last_day(${day})`,
  }),
  scalar({
    name: 'next_day',
    usage: 'next_day(date, weekday)',
    summary: 'The first later date that falls on a weekday, given as `Monday`, `Mon` or `Mo`.',
    takes: [DATE, STRING],
    returns: DATE,
    propagatesNull: true,
    sql([day, weekday]) {
      const unknown = raise(
        'ILLEGAL_DAY_OF_WEEK',
        "'{}' is not a day of the week. Write it as Monday, Mon or Mo.",
        weekday,
      );
      const number = orElse(weekday, `(${byName(weekday, WEEKDAY_NAMES, String)})::INTEGER`, unknown);
      return unlessNull([day], `${day} + ((${number} + 6 - dayofweek(${day})) % 7 + 1)::INTEGER`);
    },
  }),
  scalar({
    name: 'trunc',
    usage: 'trunc(date, unit)',
    summary: 'The first day of the YEAR, QUARTER, MONTH or WEEK. NULL for any other unit.',
    takes: [DATE, STRING],
    returns: DATE,
    ...TOTAL,
    sql: ([day, unit]) => byName(unit, DATE_UNITS, (part) => `date_trunc('${part}', ${day})`),
  }),
  scalar({
    name: 'date_trunc',
    usage: 'date_trunc(unit, timestamp)',
    summary:
      'The start of the YEAR, QUARTER, MONTH, WEEK, DAY, HOUR, MINUTE, SECOND or MILLISECOND. NULL for any other unit.',
    takes: [STRING, TIMESTAMP],
    returns: TIMESTAMP,
    ...TOTAL,
    sql: ([unit, moment], { timeZone }) =>
      byName(unit, { ...DATE_UNITS, day: ['DAY', 'DD'], ...TIME_UNITS }, (part) =>
        truncateInstant(moment, part, timeZone),
      ),
  }),
];
