import type { Expr } from '../../plan/expression.js';
import { isNumeric } from '../../values/types.js';
import { NARROW_PRECISION } from '../casts/numbers.js';
import { when, withValues } from '../sql.js';
import type { AggregateSqlContext, Input } from './definition.js';

/** With more places than this, everyday amounts would overflow 64 bits, and DuckDB's TRY is slow when they do. */
const MAX_PLACES = 6;

/** `+`, `-` and `*` of 64-bit decimal columns and constants, with none of the casts that widen them. */
function narrowSql(expr: Expr, compile: (expr: Expr) => string): string | undefined {
  if (expr.type.kind !== 'decimal' || expr.type.scale > MAX_PLACES) return undefined;
  if (expr.kind !== 'call') {
    const { kind } = expr.kind === 'cast' && isNumeric(expr.input.type) ? expr.input : expr;
    return (kind === 'attribute' || kind === 'literal') && expr.type.precision <= NARROW_PRECISION
      ? compile(expr)
      : undefined;
  }
  const scales = expr.args.map(({ type }) => (type.kind === 'decimal' ? type.scale : 0));
  const exactScale = expr.name === '*' ? scales.reduce((a, b) => a + b) : Math.max(...scales);
  if (!['+', '-', '*'].includes(expr.name) || exactScale !== expr.type.scale) return undefined;
  const [left, right] = expr.args.map((arg) => narrowSql(arg, compile));
  return left && right && `(${left} ${expr.name} ${right})`;
}

/**
 * DuckDB's sum. Spark types `price * (1 - discount)` beyond 64 bits, which takes DuckDB three times as long, yet its
 * values nearly always fit. So rows that fit are computed and added in 64 bits, and only the others in 128.
 */
export function totalSql(value: Input, { call, overWindow, apply, compile }: AggregateSqlContext): string {
  const { type } = value;
  const isWide = type.kind === 'decimal' && type.precision > NARROW_PRECISION;
  const narrow = isWide && !call.distinct && !overWindow && narrowSql(value.expr, compile);
  if (!narrow) return apply('sum', [value]);
  // Outside a lambda, DuckDB lifts a part that two sums have in common out of their TRY.
  const attempt = `invoke(lambda unused: TRY(${narrow}), 0)`;
  const totals = [attempt, when(`${attempt} IS NULL`, value)].map((part) => apply('sum', [part]));
  return withValues(totals, (fitting, others) => `coalesce(${fitting} + ${others}, ${fitting}, ${others})`);
}
