import type { LiteralSyntax, Position } from '../../plan/syntax/expression.js';
import type { DayTimeIntervalType, DayTimeUnit, YearMonthIntervalType, YearMonthUnit } from '../../plan/types.js';
import { errorAt } from '../errors.js';
import { literal } from './literals.js';

type Field = YearMonthUnit | DayTimeUnit;
type IntervalType = YearMonthIntervalType | DayTimeIntervalType;

const FIELDS: readonly Field[] = ['year', 'month', 'day', 'hour', 'minute', 'second'];

/** Each unit's length in months or microseconds, and the field that it is counted in. */
const UNITS = {
  year: { length: 12n, field: 'year' },
  month: { length: 1n, field: 'month' },
  week: { length: 604_800_000_000n, field: 'day' },
  day: { length: 86_400_000_000n, field: 'day' },
  hour: { length: 3_600_000_000n, field: 'hour' },
  minute: { length: 60_000_000n, field: 'minute' },
  second: { length: 1_000_000n, field: 'second' },
  millisecond: { length: 1000n, field: 'second' },
  microsecond: { length: 1n, field: 'second' },
} as const;

type Unit = keyof typeof UNITS;

/** How a field is written when it follows another: its separator, and the number that it must stay below. */
const LATER_FIELDS: Partial<Record<Field, readonly [string, number]>> = {
  month: ['-', 12],
  hour: [' ', 24],
  minute: [':', 60],
  second: [':', 60],
};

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
  const fields = FIELDS.filter((field) => parts.some(([, unit]) => UNITS[unit].field === field));
  const type = intervalType(fields[0] ?? 'day', fields.at(-1) ?? 'day', at);
  const length = parts.reduce((sum, [amount, unit]) => sum + lengthOf(amount, unit, at), 0n);
  return intervalLiteral(length, type, at);
}

/** `INTERVAL '1 day 2 hours'` */
export function textInterval(text: string, at: Position): LiteralSyntax {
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
  return unitsInterval(parts, at);
}

/** `INTERVAL '1 02:03' DAY TO MINUTE` */
export function rangeInterval(text: string, negated: boolean, from: Unit, to: Unit, at: Position): LiteralSyntax {
  const type = intervalType(from, to, at);
  const fields = FIELDS.slice(FIELDS.indexOf(type.from), FIELDS.indexOf(type.to) + 1);
  const separator = (field: Field, i: number): string => (i === 0 ? '' : (LATER_FIELDS[field]?.[0] ?? ''));
  const pattern = fields.map((field, i) => `${separator(field, i)}(\\d+(?:\\.\\d+)?)`).join('');
  const [, sign, ...amounts] = new RegExp(`^([+-]?)${pattern}$`).exec(text.trim()) ?? [];
  if (sign === undefined) {
    throw invalid(`write it as '${fields.map((field, i) => separator(field, i) + field).join('')}'`, at);
  }
  let length = 0n;
  fields.forEach((field, i) => {
    const amount = amounts[i] ?? '';
    if (i > 0 && Number(amount) >= (LATER_FIELDS[field]?.[1] ?? 0)) throw invalid(`there is no ${field} ${amount}`, at);
    length += lengthOf(amount, field, at);
  });
  return intervalLiteral((sign === '-') !== negated ? -length : length, type, at);
}
