import { formatDate, formatWallClock } from '../plan/calendar.js';
import { formatFloating } from '../plan/floating.js';
import type { LiteralSyntax, TypedTextSyntax } from '../plan/syntax/expression.js';
import { type DayTimeIntervalType, typeName, type YearMonthIntervalType } from '../plan/types.js';
import { formatDecimal } from '../plan/values.js';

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
      return formatFloating(Math.fround(Number(value)), 'float');
    case 'double':
      return formatFloating(Number(value), 'double');
    case 'date':
      return `DATE '${formatDate(Number(value))}'`;
    case 'timestamp':
    case 'timestamp_ntz':
      return `${keyword} '${formatWallClock(BigInt(value))}'`;
    case 'day_time_interval':
    case 'year_month_interval':
      return keyword.replace('INTERVAL', `INTERVAL '${intervalText(BigInt(value), type)}'`);
    default:
      return String(value);
  }
}
