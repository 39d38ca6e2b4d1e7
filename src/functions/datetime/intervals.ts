import { duckType } from '../../duckdb/sql-text.js';
import { unsupported } from '../../errors/error.js';
import { type Expr, literal } from '../../plan/expression.js';
import { type DataType, decimal, INT, isFloating, structOf, VOID } from '../../values/types.js';
import { type Argument, scalar } from '../definition.js';
import { orElse, unlessNull } from '../guards.js';
import { ANY, NUMERIC } from '../parameters.js';
import { once, raise, type Sql, when } from '../sql.js';
import { DAY_TIME, MICROS_IN, YEAR_MONTH } from './moments.js';

/** An integer or decimal as a fraction of two integers. */
function asFraction(number: Argument): [string, string] {
  if (number.type.kind !== 'decimal') return [`${number}::HUGEINT`, '1'];
  return [`replace(${number}::VARCHAR, '.', '')::HUGEINT`, `1${'0'.repeat(number.type.scale)}::HUGEINT`];
}

/** Rounds a half away from zero. */
function roundedQuotient(dividend: Sql, divisor: Sql): string {
  if (divisor === '1') return `${dividend}`;
  return `(2 * abs(${dividend}) + abs(${divisor})) // (2 * abs(${divisor})) * sign(${dividend}) * sign(${divisor})`;
}

function scaled(interval: Argument, operator: '*' | '/', number: Argument): string {
  if (isFloating(number.type)) return `round(${interval} ${operator} ${number}::DOUBLE)`;
  const [numerator, denominator] = operator === '*' ? asFraction(number) : asFraction(number).reverse();
  return roundedQuotient(`${interval}::HUGEINT * ${numerator}`, `${denominator}`);
}

function fitting(count: Sql, type: DataType): string {
  const overflow = raise('INTERVAL_ARITHMETIC_OVERFLOW', 'The result is too long for an interval.');
  return once(count, (exact) => orElse(exact, `TRY_CAST(${exact} AS ${duckType(type)})`, overflow));
}

const widestIntervalOf = ([interval]: readonly [Expr, ...Expr[]]): DataType =>
  interval.type.kind === 'year_month_interval' ? YEAR_MONTH : DAY_TIME;

const weightedSum = (parts: readonly Argument[], weights: readonly number[]): string =>
  ['0', ...parts.map((part, index) => `(${part} * ${weights[index]}::DECIMAL(19,0))::HUGEINT`)].join(' + ');

const CALENDAR_PARTS = [INT, INT, INT, INT, INT, INT, decimal(18, 6)];

export const INTERVAL_FUNCTIONS = [
  scalar({
    name: 'make_dt_interval',
    usage: 'make_dt_interval([days[, hours[, minutes[, seconds]]]])',
    summary: 'A day-time interval.',
    takes: [],
    optional: [INT, INT, INT, decimal(18, 6)],
    returns: DAY_TIME,
    propagatesNull: true,
    sql: (parts) =>
      fitting(weightedSum(parts, [MICROS_IN.DAY, MICROS_IN.HOUR, MICROS_IN.MINUTE, MICROS_IN.SECOND]), DAY_TIME),
  }),
  scalar({
    name: 'make_ym_interval',
    usage: 'make_ym_interval([years[, months]])',
    summary: 'A year-month interval.',
    takes: [],
    optional: [INT, INT],
    returns: YEAR_MONTH,
    propagatesNull: true,
    sql: (parts) => fitting(weightedSum(parts, [12, 1]), YEAR_MONTH),
  }),
  scalar({
    name: 'make_interval',
    usage: 'timestamp + make_interval([years[, months[, weeks[, days[, hours[, minutes[, seconds]]]]]]])',
    summary: 'An interval of mixed units. It can only be added to, or subtracted from, a date or timestamp.',
    takes: [],
    optional: CALENDAR_PARTS,
    prepare: (parts, context) =>
      CALENDAR_PARTS.map((type, index) => parts[index] ?? context.cast(literal(0, INT), type)),
    returns: structOf([{ name: 'calendar_interval', type: VOID }]),
    sql() {
      throw unsupported(
        'make_interval, other than added to a date or timestamp,',
        'Use make_dt_interval or make_ym_interval.',
      );
    },
  }),
  scalar({
    name: 'multiply_interval',
    internal: true,
    takes: [ANY, NUMERIC],
    returns: widestIntervalOf,
    propagatesNull: true,
    sql: ([interval, factor], { type }) => fitting(scaled(interval, '*', factor), type),
  }),
  scalar({
    name: 'divide_interval',
    internal: true,
    takes: [ANY, NUMERIC],
    returns: widestIntervalOf,
    propagatesNull: true,
    sql([interval, divisor], { type }) {
      const byZero = raise('INTERVAL_DIVIDED_BY_ZERO', 'An interval was divided by zero. Use try_divide to get NULL.');
      return unlessNull([interval], when(`${divisor} = 0`, byZero, fitting(scaled(interval, '/', divisor), type)));
    },
  }),
];
