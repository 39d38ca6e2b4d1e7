import type { LiteralSyntax, TypedTextSyntax } from '../plan/syntax/expression.js';
import { formatDate, formatWallClock } from '../values/calendar.js';
import { formatFloating } from '../values/floating.js';
import { formatInterval } from '../values/intervals.js';
import { typeName } from '../values/types.js';
import { formatDecimal } from '../values/values.js';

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
      return formatInterval(BigInt(value), type);
    default:
      return String(value);
  }
}
