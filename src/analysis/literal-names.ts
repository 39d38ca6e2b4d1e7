import type { LiteralSyntax, TypedTextSyntax } from '../plan/syntax/expression.js';
import { type DayTimeIntervalType, typeName, type YearMonthIntervalType } from '../plan/types.js';
import { formatDate, formatDecimal, formatTimestamp } from '../plan/values.js';

/** As Java prints a floating-point number. */
function javaNumber(value: number): string {
  const size = Math.abs(value);
  if (!Number.isFinite(value)) return String(value);
  if (size === 0 || (size >= 1e-3 && size < 1e7)) return Number.isInteger(value) ? value.toFixed(1) : String(value);
  const [digits = '', exponent] = value.toExponential().split('e');
  return `${digits.includes('.') ? digits : `${digits}.0`}E${Number(exponent)}`;
}

const withoutTrailingZeros = (text: string) => text.replace(/\.?0*$/, '');

const INTERVAL_UNITS = {
  year: { size: 12n, separator: '' },
  month: { size: 1n, separator: '-' },
  day: { size: 86_400_000_000n, separator: '' },
  hour: { size: 3_600_000_000n, separator: ' ' },
  minute: { size: 60_000_000n, separator: ':' },
  second: { size: 1_000_000n, separator: ':' },
};

function intervalText(value: bigint, type: DayTimeIntervalType | YearMonthIntervalType): string {
  const names = Object.keys(INTERVAL_UNITS);
  const units = Object.values(INTERVAL_UNITS).slice(names.indexOf(type.from), names.indexOf(type.to) + 1);
  let rest = value < 0n ? -value : value;
  let text = value < 0n ? '-' : '';
  for (const unit of units) {
    const width = type.kind === 'day_time_interval' && unit !== INTERVAL_UNITS.day ? 2 : 1;
    text += (unit === units[0] ? '' : unit.separator) + String(rest / unit.size).padStart(width, '0');
    rest %= unit.size;
  }
  return type.to === 'second' ? text + withoutTrailingZeros(formatDecimal(rest, 6).slice(1)) : text;
}

export function spellLiteral(syntax: LiteralSyntax | TypedTextSyntax): string {
  const { type } = syntax;
  const keyword = typeName(type).toUpperCase();
  if (syntax.kind === 'typedText') {
    const isDayOnly = type.kind !== 'date' && /^\d+-\d+-\d+$/.test(syntax.text);
    return `${keyword} '${isDayOnly ? `${syntax.text} 00:00:00` : syntax.text.replace('T', ' ')}'`;
  }
  const { value } = syntax;
  if (value === null) return 'NULL';
  if (value instanceof Uint8Array) return `X'${Buffer.from(value).toString('hex').toUpperCase()}'`;
  switch (type.kind) {
    case 'decimal':
      return formatDecimal(BigInt(value), type.scale);
    case 'float':
      return javaNumber(Number(Number(value).toPrecision(7)));
    case 'double':
      return javaNumber(Number(value));
    case 'date':
      return `DATE '${formatDate(Number(value))}'`;
    case 'timestamp':
    case 'timestamp_ntz':
      return `${keyword} '${withoutTrailingZeros(formatTimestamp(BigInt(value)).replace('T', ' '))}'`;
    case 'day_time_interval':
    case 'year_month_interval':
      return keyword.replace('INTERVAL', `INTERVAL '${intervalText(BigInt(value), type)}'`);
    default:
      return String(value);
  }
}
