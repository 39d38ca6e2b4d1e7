// The values of `window` and `session_window`. Both also change a query's rows, which analysis/time-windows.ts does.
import { duckType } from '../../duckdb/sql-text.js';
import { UnshuffleError } from '../../errors/error.js';
import { type Expr, literal } from '../../plan/expression.js';
import { calendarInterval } from '../../sql/index.js';
import { arrayOf, BIGINT, type DataType, isIntegral, STRING, structOf } from '../../values/types.js';
import type { Argument, CallContext, ScalarFunction } from '../definition.js';
import { scalar } from '../definition.js';
import { Fixed, javaScriptFunction } from '../javascript.js';
import { ANY, constantOf, oneOf, typeClass, typeMismatch } from '../parameters.js';
import { once, transformed, when } from '../sql.js';
import { addMicros, addMonths, elapsed, MICROS_IN, MOMENT } from './moments.js';

/** Each row is repeated once for each window that it is in. */
const MAX_OVERLAP = 100_000n;

type Part = 'months' | 'days' | 'micros';

const windowType = (time: DataType): DataType =>
  structOf([
    { name: 'start', type: time },
    { name: 'end', type: time },
  ]);

const isWindow = (type: DataType): boolean =>
  type.kind === 'struct' &&
  type.fields.map(({ name }) => name).join() === 'start,end' &&
  type.fields.every((field) => field.type.kind.startsWith('timestamp'));

const WINDOW = typeClass('the result of window() or session_window()', isWindow);
const TIME = oneOf(MOMENT, WINDOW);
const GAP = typeClass("text such as '10 minutes'", ({ kind }) => kind === 'string', STRING);

/** Windows over windows go by each one's last instant. */
const timeOf = (time: Expr, context: CallContext): Expr =>
  isWindow(time.type) ? context.call('window_time', time) : time;

function intervalIn(text: string): Record<Part, bigint> {
  const interval = calendarInterval(text);
  if (interval) return interval;
  const message = `${JSON.stringify(text.slice(0, 100))} is not a duration. Write one as in '1 hour 30 minutes'.`;
  throw new UnshuffleError('CANNOT_PARSE_INTERVAL', message);
}

function microsOf(duration: Expr): bigint {
  const value = constantOf(duration) ?? undefined;
  if (value !== undefined && isIntegral(duration.type)) return BigInt(value as number | bigint);
  const interval = typeof value === 'string' ? intervalIn(value) : undefined;
  if (interval?.months === 0n) return interval.days * BigInt(MICROS_IN.DAY) + interval.micros;
  const message =
    "A window's duration must be constant text such as '10 minutes', in weeks or shorter units. For months, use date_trunc.";
  throw new UnshuffleError('INVALID_PARAMETER_VALUE', message);
}

function prepareWindow([time, ...durations]: readonly [Expr, ...Expr[]], context: CallContext): Expr[] {
  const [length = 0n, slide = length, offset = 0n] = durations.map(microsOf);
  if (length <= 0n || slide <= 0n) throw typeMismatch('window', 'needs durations above zero.');
  if (slide > length) throw typeMismatch('window', 'cannot slide by more than its length.');
  if (offset >= slide || -offset >= slide)
    throw typeMismatch('window', 'needs an offset that is shorter than its slide.');
  if (length > slide * MAX_OVERLAP) {
    const message = `Each row would be in more than ${MAX_OVERLAP} windows. Slide them further.`;
    throw new UnshuffleError('QUERY_TOO_LARGE', message);
  }
  return [timeOf(time, context), ...[length, slide, offset].map((micros) => literal(micros, BIGINT))];
}

/** The window that starts `back` slides before the last one to start by the time. */
function windowSql([time, length, slide, offset]: readonly Argument[], back: string): string {
  const moment = time as Argument;
  const start = `-(((epoch_us(${moment}) - ${offset}) % ${slide} + ${slide}) % ${slide}) - ${back} * ${slide}`;
  return `{'start': ${elapsed(moment, start)}, 'end': ${elapsed(moment, `${start} + ${length}`)}}`;
}

const intervalPart = javaScriptFunction('interval_part', (part, text) => String(intervalIn(text)[part as Part]));

/** As Spark adds an interval given as text: months and days move the wall clock, and the rest is elapsed time. */
function afterText(time: Argument, gap: Argument, zone: string): string {
  const constant = constantOf(gap.expr);
  const known = typeof constant === 'string' ? intervalIn(constant) : undefined;
  const part = (name: Part): string =>
    known ? `(${known[name]})::BIGINT` : `CAST(${intervalPart(new Fixed(name), gap)} AS BIGINT)`;
  const at = (sql: string) => ({ type: time.type, toString: () => sql });
  return once(addMonths(time, part('months'), zone), (month) =>
    once(`${part('days')} * ${MICROS_IN.DAY}`, (days) => elapsed(at(addMicros(at(month), days, zone)), part('micros'))),
  );
}

export const TIME_WINDOW_FUNCTIONS: readonly ScalarFunction[] = [
  scalar({
    name: 'window',
    usage: 'window(time, duration[, slide[, offset]])',
    summary: 'The `start` and `end` of each [time window](sql.md#time-windows) that the row is in.',
    takes: [TIME, ANY],
    optional: [ANY, ANY],
    prepare: prepareWindow,
    // Windows that overlap come as an array, to be made into rows.
    returns: ([time, length, slide]) =>
      constantOf(length) === constantOf(slide) ? windowType(time.type) : arrayOf(windowType(time.type)),
    sql(args, { type }) {
      const [time, length, slide, offset] = args;
      if (type.kind !== 'array') return when(`${time} IS NOT NULL`, windowSql(args, '0'));
      const since = `((epoch_us(${time}) - ${offset}) % ${slide} + ${slide}) % ${slide}`;
      return transformed(`range((${length} - ${since} + ${slide} - 1) // ${slide})`, (back) => windowSql(args, back));
    },
  }),
  scalar({
    name: 'session_window',
    usage: 'session_window(time, gap)',
    summary:
      'In GROUP BY, the `start` and `end` of each [run of rows](sql.md#time-windows) with no longer gap between them.',
    takes: [TIME, GAP],
    prepare: ([time, gap], context) => [timeOf(time, context), gap],
    returns: ([time]) => windowType(time.type),
    sql([time, gap], { timeZone }) {
      return once(afterText(time, gap, timeZone), (end) =>
        when(`${end} > ${time}`, `{'start': ${time}, 'end': ${end}}`),
      );
    },
  }),
  scalar({
    name: 'window_time',
    usage: 'window_time(window)',
    summary: 'The last instant of a time window, a microsecond before its `end`.',
    takes: [WINDOW],
    returns: ([{ type }]) => (type.kind === 'struct' && type.fields[1]?.type) || type,
    propagatesNull: true,
    sql: ([window], { type }) =>
      elapsed({ type, toString: () => `struct_extract_at(${window}, 2)::${duckType(type)}` }, '-1'),
  }),
];
