import { byZeroError } from '../errors/arithmetic.js';
import { type BigDecimal, divideRounding, powerOfTen, rescale } from './big-decimal.js';

export type DecimalOperator = '+' | '-' | '*' | '/' | '%' | 'div';

/** The exact result, rounded half up at a scale, as an unscaled value. */
export function calculate(operator: DecimalOperator, a: BigDecimal, b: BigDecimal, scale: number): bigint {
  if (operator === '*') return rescale({ unscaled: a.unscaled * b.unscaled, scale: a.scale + b.scale }, scale);
  const common = Math.max(a.scale, b.scale);
  const [left, right] = [rescale(a, common), rescale(b, common)];
  if (operator === '+' || operator === '-')
    return rescale({ unscaled: operator === '+' ? left + right : left - right, scale: common }, scale);
  if (right === 0n) throw byZeroError(operator === '%');
  if (operator === '%') return rescale({ unscaled: left % right, scale: common }, scale);
  return divideRounding(left * powerOfTen(scale), right, operator === 'div' ? 'down' : 'half_up');
}
