import { magnitude } from './big-decimal.js';
import { MICROS_PER_DAY } from './calendar.js';
import type { DayTimeIntervalType, YearMonthIntervalType } from './types.js';
import { formatDecimal } from './values.js';

export type IntervalType = YearMonthIntervalType | DayTimeIntervalType;

/** Each unit's length, in months or microseconds, and what is written before it when it is not the first. */
export const INTERVAL_UNITS = {
  year: { length: 12n, separator: '' },
  month: { length: 1n, separator: '-' },
  day: { length: MICROS_PER_DAY, separator: '' },
  hour: { length: 3_600_000_000n, separator: ' ' },
  minute: { length: 60_000_000n, separator: ':' },
  second: { length: 1_000_000n, separator: ':' },
} as const;

type Unit = keyof typeof INTERVAL_UNITS;

export function unitsOf({ from, to }: { from: Unit; to: Unit }): Unit[] {
  const all = Object.keys(INTERVAL_UNITS) as Unit[];
  return all.slice(all.indexOf(from), all.indexOf(to) + 1);
}

const qualifier = ({ from, to }: IntervalType): string => (from === to ? from : `${from} to ${to}`).toUpperCase();

/** Such as `INTERVAL '1 02:03:04.5' DAY TO SECOND`. */
export function formatInterval(value: bigint, type: IntervalType): string {
  let rest = magnitude(value);
  const fields = unitsOf(type).map((unit, index) => {
    const { length, separator } = INTERVAL_UNITS[unit];
    const count = String(rest / length).padStart(['year', 'month', 'day'].includes(unit) ? 1 : 2, '0');
    rest %= length;
    return index === 0 ? count : separator + count;
  });
  const fraction =
    type.to === 'second'
      ? formatDecimal(rest, 6)
          .slice(1)
          .replace(/\.?0*$/, '')
      : '';
  return `INTERVAL '${value < 0n ? '-' : ''}${fields.join('')}${fraction}' ${qualifier(type)}`;
}

/** Reads what `formatInterval` writes, or only its quoted part. */
export function parseInterval(text: string, type: IntervalType): bigint | undefined {
  const [, outerSign, quoted = text, written] = /^INTERVAL\s+([+-]?)'(.*)'\s+(.+)$/i.exec(text) ?? [];
  if (written && written.toUpperCase().replace(/\s+/g, ' ') !== qualifier(type)) return undefined;
  const units = unitsOf(type).map((unit) => INTERVAL_UNITS[unit]);
  const fields = units.map(({ separator }, index) => (index === 0 ? '(\\d{1,19})' : `${separator}(\\d\\d?)`));
  const pattern = new RegExp(`^([+-]?)${fields.join('')}${type.to === 'second' ? '(?:\\.(\\d{1,9}))?' : ''}$`);
  const [, sign, ...counts] = pattern.exec(quoted) ?? [];
  if (sign === undefined) return undefined;
  let total = BigInt((counts[units.length] ?? '').padEnd(6, '0').slice(0, 6));
  for (const [index, { length }] of units.entries()) {
    const amount = BigInt(counts[index] ?? 0) * length;
    if (amount >= (units[index - 1]?.length ?? Infinity)) return undefined;
    total += amount;
  }
  const value = (sign === '-') === (outerSign === '-') ? total : -total;
  return BigInt.asIntN(type.kind === 'year_month_interval' ? 32 : 64, value) === value ? value : undefined;
}
