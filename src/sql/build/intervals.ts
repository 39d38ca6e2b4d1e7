import { UnshuffleError } from '../../errors/error.js';
import type { LiteralSyntax, Position } from '../../plan/syntax/expression.js';
import { INTERVAL_UNITS, type IntervalType, unitsOf } from '../../values/intervals.js';
import type { DayTimeUnit, YearMonthUnit } from '../../values/types.js';
import { errorAt } from '../errors.js';
import { literal } from './literals.js';

type Field = YearMonthUnit | DayTimeUnit;

const FIELDS: readonly Field[] = ['year', 'month', 'day', 'hour', 'minute', 'second'];

/** Each unit's length in months or microseconds. */
const UNITS = {
  ...INTERVAL_UNITS,
  week: { length: 7n * INTERVAL_UNITS.day.length },
  millisecond: { length: 1000n },
  microsecond: { length: 1n },
};

/** The field that counts a unit which is not a field itself. */
const COUNTED_IN: Partial<Record<Unit, Field>> = { week: 'day', millisecond: 'second', microsecond: 'second' };

type Unit = keyof typeof UNITS;

export function unitNamed(word: string): Unit | undefined {
  const name = word.toLowerCase().replace(/s$/, '');
  return Object.hasOwn(UNITS, name) ? (name as Unit) : undefined;
}

const invalid = (reason: string, at: Position) =>
  errorAt('INVALID_INTERVAL_FORMAT', `This interval is not valid: ${reason}.`, at);

export function intervalType(from: Unit, to: Unit, at: Position): IntervalType {
  const [first, last] = [FIELDS.indexOf(from as Field), FIELDS.indexOf(to as Field)];
  if (first < 0 || last < first) throw invalid(`there is no INTERVAL ${from} TO ${to}`, at);
  if (first < 2 !== last < 2)
    throw invalid('years and months cannot be mixed with shorter units. Add two intervals', at);
  return { kind: first < 2 ? 'year_month_interval' : 'day_time_interval', from, to } as IntervalType;
}

function lengthOf(amount: string, unit: Unit, at: Position): bigint {
  const [, sign, whole, fraction = ''] = /^\s*([+-]?)\s*(?=\.?\d)(\d{0,20})(?:\.(\d{0,9}))?\s*$/.exec(amount) ?? [];
  if (whole === undefined) throw invalid(`'${amount}' is not a number`, at);
  if (fraction !== '' && unit !== 'second') throw invalid('only seconds may have a fraction', at);
  const length = BigInt(whole) * UNITS[unit].length + BigInt(fraction.padEnd(6, '0').slice(0, 6));
  return sign === '-' ? -length : length;
}

function intervalLiteral(length: bigint, type: IntervalType, at: Position): LiteralSyntax {
  const isMonths = type.kind === 'year_month_interval';
  if (BigInt.asIntN(isMonths ? 32 : 64, length) !== length) throw invalid('it is too long', at);
  return literal(isMonths ? Number(length) : length, type, at);
}

/** `INTERVAL 1 DAY 2 HOURS` */
export function unitsInterval(parts: readonly (readonly [amount: string, unit: Unit])[], at: Position): LiteralSyntax {
  const fields = FIELDS.filter((field) => parts.some(([, unit]) => (COUNTED_IN[unit] ?? unit) === field));
  const type = intervalType(fields[0] ?? 'day', fields.at(-1) ?? 'day', at);
  const length = parts.reduce((sum, [amount, unit]) => sum + lengthOf(amount, unit, at), 0n);
  return intervalLiteral(length, type, at);
}

function partsIn(text: string, at: Position): [amount: string, unit: Unit][] {
  const words = text
    .trim()
    .replace(/^interval\s+/i, '')
    .replace(/([+-])\s+/g, '$1')
    .split(/\s+/);
  const parts: [string, Unit][] = [];
  for (let i = 0; i < words.length; i += 2) {
    const unit = unitNamed(words[i + 1] ?? '');
    if (!unit) throw errorAt('INVALID_TYPED_LITERAL', "Write an interval as in INTERVAL '1 day 2 hours'.", at);
    parts.push([words[i] ?? '', unit]);
  }
  return parts;
}

/** `INTERVAL '1 day 2 hours'` */
export function textInterval(text: string, at: Position): LiteralSyntax {
  return unitsInterval(partsIn(text, at), at);
}

/** The same text as a duration that may mix months with shorter units, or undefined if it is not one. */
export function calendarInterval(text: string): Record<'months' | 'days' | 'micros', bigint> | undefined {
  const at = { text, offset: 0 };
  const total = { months: 0n, days: 0n, micros: 0n };
  try {
    for (const [amount, unit] of partsIn(text, at)) {
      const [field, length] = [COUNTED_IN[unit] ?? unit, lengthOf(amount, unit, at)];
      if (field === 'day') total.days += length / UNITS.day.length;
      else total[field === 'year' || field === 'month' ? 'months' : 'micros'] += length;
    }
  } catch (error) {
    if (error instanceof UnshuffleError) return undefined;
    throw error;
  }
  return total;
}

/** `INTERVAL '1 02:03' DAY TO MINUTE` */
export function rangeInterval(text: string, negated: boolean, from: Unit, to: Unit, at: Position): LiteralSyntax {
  const type = intervalType(from, to, at);
  const fields = unitsOf(type);
  const separator = (field: Field, i: number): string => (i === 0 ? '' : UNITS[field].separator);
  const pattern = fields.map((field, i) => `${separator(field, i)}(\\d+(?:\\.\\d+)?)`).join('');
  const [, sign, ...amounts] = new RegExp(`^([+-]?)${pattern}$`).exec(text.trim()) ?? [];
  if (sign === undefined) {
    throw invalid(`write it as '${fields.map((field, i) => separator(field, i) + field).join('')}'`, at);
  }
  let length = 0n;
  fields.forEach((field, i) => {
    const amount = amounts[i] ?? '';
    const above = fields[i - 1];
    if (above && Number(amount) >= UNITS[above].length / UNITS[field].length)
      throw invalid(`there is no ${field} ${amount}`, at);
    length += lengthOf(amount, field, at);
  });
  return intervalLiteral((sign === '-') !== negated ? -length : length, type, at);
}
