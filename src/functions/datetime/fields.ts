import { UnshuffleError } from '../../errors/error.js';
import { DATE_FIELDS } from '../../kernel/program.js';
import { type Expr, literal } from '../../plan/expression.js';
import { unitsOf } from '../../values/intervals.js';
import { DATE, type DataType, DOUBLE, decimal, INT, isInterval, STRING, TINYINT } from '../../values/types.js';
import { type CallContext, scalar, TOTAL } from '../definition.js';
import { ANY, requireConstant, sqlName } from '../parameters.js';
import type { Sql } from '../sql.js';
import { MICROS_IN, MOMENT, wallClockOf } from './moments.js';

const SECONDS = decimal(8, 6);

const secondsOfMicros = (micros: Sql): string => `(${micros})::DECIMAL(8,0) * 0.000001`;

function dateField(names: string, summary: string, sql: (day: Sql) => string, returns = INT) {
  const [name = '', ...aliases] = names.split(' ');
  return scalar({
    name,
    aliases,
    usage: `${name}(date)`,
    summary,
    takes: [DATE],
    returns,
    ...TOTAL,
    sql: ([day]) => sql(day),
    kernel: () => DATE_FIELDS.find((field) => field === name),
  });
}

function timeField(name: string, summary: string) {
  return scalar({
    name,
    usage: `${name}(timestamp)`,
    summary,
    takes: [MOMENT],
    returns: INT,
    ...TOTAL,
    sql: ([moment], { timeZone }) => `${name}(${wallClockOf(moment, timeZone)})`,
  });
}

/** The function that gives each field of `extract`, and the field's spellings. */
const SPELLINGS = {
  year: 'year years y yr yrs',
  year_of_week: 'yearofweek',
  quarter: 'quarter qtr',
  month: 'month months mon mons',
  weekofyear: 'week weeks w',
  day: 'day days d',
  dayofweek: 'dayofweek dow',
  iso_day_of_week: 'dayofweek_iso dow_iso',
  dayofyear: 'doy',
  hour: 'hour hours h hr hrs',
  minute: 'minute minutes m min mins',
  second: 'second seconds s sec secs',
};

/** An interval is a count of months or of microseconds. */
const INTERVAL_FIELDS = new Map<string, readonly [DataType, (count: Sql) => string]>([
  ['year', [INT, (months) => `${months} // 12`]],
  ['month', [TINYINT, (months) => `${months} % 12`]],
  ['day', [INT, (micros) => `${micros} // ${MICROS_IN.DAY}`]],
  ['hour', [TINYINT, (micros) => `${micros} // ${MICROS_IN.HOUR} % 24`]],
  ['minute', [TINYINT, (micros) => `${micros} // ${MICROS_IN.MINUTE} % 60`]],
  ['second', [SECONDS, (micros) => secondsOfMicros(`${micros} % ${MICROS_IN.MINUTE}`)]],
]);

function extract(spelling: string, source: Expr, context: CallContext): Expr {
  const [field] = Object.entries(SPELLINGS).find(([, all]) => all.split(' ').includes(spelling.toLowerCase())) ?? [];
  const { type } = source;
  if (field && !isInterval(type)) return context.call(field === 'second' ? 'exact_second' : field, source);

  if (field && isInterval(type) && unitsOf(type).some((unit) => unit === field))
    return context.call(`interval_${field}`, source);
  const advice = 'Use a field such as YEAR, MONTH, DAY, HOUR, MINUTE or SECOND that the type has.';
  throw new UnshuffleError('INVALID_EXTRACT_FIELD', `${sqlName(type)} has no field ${spelling}. ${advice}`);
}

export const FIELD_FUNCTIONS = [
  dateField('year', 'The year.', (day) => `year(${day})`),
  dateField('quarter', 'The quarter, from 1 to 4.', (day) => `quarter(${day})`),
  dateField('month', 'The month, from 1 to 12.', (day) => `month(${day})`),
  dateField('day dayofmonth', 'The day of the month.', (day) => `day(${day})`),
  dateField('dayofyear', 'The day of the year, from 1.', (day) => `dayofyear(${day})`),
  dateField('dayofweek', 'The day of the week, from 1 for Sunday.', (day) => `dayofweek(${day}) + 1`),
  dateField('weekday', 'The day of the week, from 0 for Monday.', (day) => `isodow(${day}) - 1`),
  dateField('weekofyear', 'The ISO week, which starts on a Monday.', (day) => `week(${day})`),
  dateField('dayname', 'The day of the week in three letters.', (day) => `strftime(${day}, '%a')`, STRING),
  dateField('monthname', 'The month in three letters.', (day) => `strftime(${day}, '%b')`, STRING),
  timeField('hour', 'The hour, from 0 to 23.'),
  timeField('minute', 'The minute.'),
  timeField('second', 'The second, without its fraction.'),
  scalar({
    name: 'extract',
    aliases: ['date_part', 'datepart'],
    usage: "extract(field FROM source) or date_part('field', source)",
    summary:
      'A field of a date, timestamp or interval: YEAR, YEAROFWEEK, QUARTER, MONTH, WEEK, DAY, DOW, DOW_ISO, DOY, HOUR, MINUTE or SECOND.',
    takes: [STRING, ANY],
    rewrite([field, source], context) {
      const spelling = requireConstant(field, `The field of ${context.name}`);
      return spelling === null ? literal(null, DOUBLE) : extract(String(spelling), source, context);
    },
  }),
  scalar({
    name: 'year_of_week',
    internal: true,
    takes: [DATE],
    returns: INT,
    ...TOTAL,
    sql: ([day]) => `isoyear(${day})`,
  }),
  scalar({
    name: 'iso_day_of_week',
    internal: true,
    takes: [DATE],
    returns: INT,
    ...TOTAL,
    sql: ([day]) => `isodow(${day})`,
  }),
  scalar({
    name: 'exact_second',
    internal: true,
    takes: [MOMENT],
    returns: SECONDS,
    ...TOTAL,
    sql: ([moment], { timeZone }) => secondsOfMicros(`microsecond(${wallClockOf(moment, timeZone)})`),
  }),
  ...[...INTERVAL_FIELDS].map(([field, [returns, sql]]) =>
    scalar({
      name: `interval_${field}`,
      internal: true,
      takes: [ANY],
      returns,
      ...TOTAL,
      sql: ([count]) => sql(count),
    }),
  ),
];
