import { UnshuffleError } from '../../errors/error.js';
import { type Call, type Expr, literal } from '../../plan/expression.js';
import { BIGINT, DATE, type DataType, INT, isDatetime, isInterval, STRING, TIMESTAMP } from '../../values/types.js';
import { type Argument, type CallContext, sameAsFirst, scalar, TOTAL } from '../definition.js';
import { knownText } from '../guards.js';
import { ANY, constantOf, convertArgument, requireConstant, unify } from '../parameters.js';
import { type Sql, when } from '../sql.js';
import {
  addMicros,
  addMonths,
  DAY_TIME,
  elapsed,
  MICROS_IN,
  MOMENT,
  microsBetween,
  monthNumber,
  wallClockOf,
} from './moments.js';

const DAYS: DataType = { kind: 'day_time_interval', from: 'day', to: 'day' };

const MICROS_IN_UNIT = new Map(Object.entries({ ...MICROS_IN, DAYOFYEAR: MICROS_IN.DAY, WEEK: 7 * MICROS_IN.DAY }));
const MONTHS_IN_UNIT = new Map(Object.entries({ MONTH: 1, QUARTER: 3, YEAR: 12 }));

function checkUnit([unit, ...rest]: readonly [Expr, ...Expr[]], context: CallContext): Expr[] {
  const name = String(requireConstant(unit, `The unit of ${context.name}`)).toUpperCase();
  if (MICROS_IN_UNIT.has(name) || MONTHS_IN_UNIT.has(name)) return [literal(name, STRING), ...rest];
  const units = [...MICROS_IN_UNIT.keys(), ...MONTHS_IN_UNIT.keys()].join(', ');
  throw new UnshuffleError('INVALID_PARAMETER_VALUE', `\`${context.name}\` has no unit ${name}. Use one of ${units}.`);
}

function byUnit(unit: Argument, ofMicros: (size: number) => string, ofMonths: (size: number) => string): string {
  const name = knownText(unit) as string;
  const micros = MICROS_IN_UNIT.get(name);
  return micros ? ofMicros(micros) : ofMonths(MONTHS_IN_UNIT.get(name) as number);
}

/** A month is complete only once its day and time have come round again. */
function wholeMonths(start: Sql, end: Sql): string {
  const intoMonth = (wallClock: Sql): string => microsBetween(`date_trunc('month', ${wallClock})`, wallClock);
  const months = `(${monthNumber(end)} - ${monthNumber(start)})`;
  return `(${when(`sign(${intoMonth(start)} - ${intoMonth(end)}) = sign(${months})`, `${months} - sign(${months})`, months)})`;
}

/** An interval as the plain count that holds it. */
function countOf(interval: Expr, context: CallContext, per: number): Expr {
  const known = constantOf(interval);
  if (known === undefined)
    return context.cast(context.call('interval_count', interval, literal(BigInt(per), BIGINT)), INT);
  return literal(known === null ? null : Number(BigInt(known as bigint | number) / BigInt(per)), INT);
}

function addInterval(moment: Expr, interval: Expr, context: CallContext): Expr | undefined {
  const { kind } = moment.type;
  if (interval.type.kind === 'year_month_interval') {
    if (kind === 'date') return context.call('add_months', moment, countOf(interval, context, 1));
    return isDatetime(moment.type) ? context.call('plus_interval', moment, interval) : undefined;
  }
  if (kind === 'date' && isInterval(interval.type) && interval.type.to === 'day')
    return context.call('date_add', moment, countOf(interval, context, MICROS_IN.DAY));
  if (kind === 'string') return context.cast(context.call('plus_interval', moment, interval), STRING);
  return isDatetime(moment.type) ? context.call('plus_interval', moment, interval) : undefined;
}

function negated(interval: Expr, context: CallContext): Expr {
  const known = constantOf(interval);
  return typeof known === 'number' || typeof known === 'bigint'
    ? literal(-known, interval.type)
    : context.call('negative', interval);
}

/** `make_interval` has no type here, so it is taken apart where it is added. */
function addCalendarInterval(moment: Expr, interval: Call, sign: (part: Expr) => Expr, context: CallContext): Expr {
  const call = context.call;
  const [years, months, weeks, days, ...time] = interval.args as [Expr, Expr, Expr, Expr, ...Expr[]];
  const allDays = call('+', call('*', weeks, literal(7, INT)), days);
  const isDate = moment.type.kind === 'date';
  if (isDate && time.some((part) => ![0, 0n].includes(constantOf(part) as number)))
    throw new UnshuffleError(
      'INVALID_INTERVAL_WITH_MICROSECONDS_ADDITION',
      'To add hours, minutes or seconds, cast the date to TIMESTAMP.',
    );
  const moved = call(
    '+',
    isDate ? moment : convertArgument(moment, MOMENT, 0, context),
    sign(call('make_ym_interval', years, months)),
  );
  if (isDate) return call('date_add', moved, sign(allDays));
  const micros = call('interval_count', sign(call('make_dt_interval', literal(0, INT), ...time)), literal(1n, BIGINT));
  const byDays = call('timestampadd', literal('DAY', STRING), sign(allDays), moved);
  return context.cast(call('timestampadd', literal('MICROSECOND', STRING), micros, byDays), moment.type);
}

const isCalendarInterval = (expr: Expr): expr is Call => expr.kind === 'call' && expr.name === 'make_interval';

function add(left: Expr, right: Expr, context: CallContext): Expr | undefined {
  if (isCalendarInterval(right)) return addCalendarInterval(left, right, (part) => part, context);
  if (isInterval(right.type)) return addInterval(left, right, context);
  if (right.type.kind === 'void')
    return isDatetime(left.type) ? addInterval(left, literal(null, DAY_TIME), context) : undefined;
  return left.type.kind === 'date' && right.type.kind !== 'string' ? context.call('date_add', left, right) : undefined;
}

function subtract(left: Expr, right: Expr, context: CallContext): Expr | undefined {
  if (isCalendarInterval(right)) return addCalendarInterval(left, right, (part) => negated(part, context), context);
  if (isInterval(right.type)) return addInterval(left, negated(right, context), context);
  const isMomentLike = ({ type }: Expr): boolean => isDatetime(type) || type.kind === 'string' || type.kind === 'void';
  if (!isMomentLike(left)) return undefined;
  if (!isMomentLike(right)) return left.type.kind === 'date' ? context.call('date_sub', left, right) : undefined;
  const operands = unify([left, right], context);
  return context.call(operands[0]?.type.kind === 'date' ? 'subtract_dates' : 'subtract_timestamps', ...operands);
}

/** Types `+ - * /` on dates, timestamps and intervals. Undefined where they have no such meaning, or both are intervals. */
export function temporalArithmetic(operator: string, left: Expr, right: Expr, context: CallContext): Expr | undefined {
  if (isInterval(left.type) && isInterval(right.type)) return undefined;
  if (operator === '+') return add(left, right, context) ?? add(right, left, context);
  if (operator === '-') return subtract(left, right, context);
  if (isInterval(left.type))
    return context.call(operator === '*' ? 'multiply_interval' : 'divide_interval', left, right);
  return operator === '*' && isInterval(right.type) ? context.call('multiply_interval', right, left) : undefined;
}

export const DATETIME_ARITHMETIC_FUNCTIONS = [
  scalar({
    name: 'timestampadd',
    usage: 'timestampadd(unit, n, timestamp)',
    summary: 'The timestamp n units later. The units run from MICROSECOND to YEAR.',
    takes: [STRING, BIGINT, MOMENT],
    prepare: checkUnit,
    returns: ([, , moment]) => moment.type,
    propagatesNull: true,
    sql: ([unit, n, moment], { timeZone }) =>
      byUnit(
        unit,
        (micros) => (micros < MICROS_IN.DAY ? elapsed : addMicros)(moment, `(${n} * ${micros})`, timeZone),
        (months) => addMonths(moment, `${n} * ${months}`, timeZone),
      ),
  }),
  scalar({
    name: 'timestampdiff',
    usage: 'timestampdiff(unit, start, end)',
    summary: 'The whole units from one timestamp to another, on the wall clock.',
    takes: [STRING, TIMESTAMP, TIMESTAMP],
    prepare: checkUnit,
    returns: BIGINT,
    ...TOTAL,
    sql([unit, start, end], { timeZone }) {
      const [from, to] = [wallClockOf(start, timeZone), wallClockOf(end, timeZone)];
      return byUnit(
        unit,
        (micros) => `${microsBetween(from, to)} // ${micros}`,
        (months) => `${wholeMonths(from, to)} // ${months}`,
      );
    },
  }),
  scalar({
    name: 'plus_interval',
    internal: true,
    takes: [MOMENT, ANY],
    returns: sameAsFirst,
    propagatesNull: true,
    sql: ([moment, interval], { timeZone }) =>
      (interval.type.kind === 'year_month_interval' ? addMonths : addMicros)(moment, interval, timeZone),
  }),
  scalar({
    name: 'interval_count',
    internal: true,
    takes: [ANY, BIGINT],
    returns: BIGINT,
    ...TOTAL,
    sql: ([interval, per]) => `${interval} // ${per}`,
  }),
  scalar({
    name: 'subtract_dates',
    internal: true,
    takes: [DATE, DATE],
    returns: DAYS,
    ...TOTAL,
    sql: ([end, start]) => `(${end} - ${start}) * ${MICROS_IN.DAY}`,
  }),
  scalar({
    name: 'subtract_timestamps',
    internal: true,
    takes: [MOMENT, MOMENT],
    returns: DAY_TIME,
    ...TOTAL,
    sql: ([end, start], { timeZone }) => microsBetween(wallClockOf(start, timeZone), wallClockOf(end, timeZone)),
  }),
];
