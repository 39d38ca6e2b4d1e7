/** An exact number: `unscaled` × 10^-`scale`. */
export interface BigDecimal {
  readonly unscaled: bigint;
  readonly scale: number;
}

export type Rounding = 'half_up' | 'half_even' | 'down';

const DECIMAL_TEXT = /^([+-]?)(?=\.?\d)(\d*)(?:\.(\d*))?(?:e([+-]?\d{1,9}))?$/i;

/** No double or decimal has a digit further than this from the point. */
const FURTHEST_DIGIT = 400;

export const powerOfTen = (exponent: number): bigint => 10n ** BigInt(exponent);
export const magnitude = (value: bigint): bigint => (value < 0n ? -value : value);

export function parseBigDecimal(text: string): BigDecimal | undefined {
  const [, sign, whole, fraction = '', exponent = 0] = DECIMAL_TEXT.exec(text) ?? [];
  if (whole === undefined) return undefined;
  // The clamp keeps `1e999999999` from building a huge number; it overflows or rounds to zero all the same.
  const scale = Math.max(-FURTHEST_DIGIT, Math.min(fraction.length - Number(exponent), text.length + FURTHEST_DIGIT));
  return { unscaled: BigInt(whole + fraction) * (sign === '-' ? -1n : 1n), scale };
}

export function divideRounding(dividend: bigint, divisor: bigint, rounding: Rounding): bigint {
  const quotient = dividend / divisor;
  const beyondHalf = 2n * magnitude(dividend % divisor) - magnitude(divisor);
  const tieGoesUp = rounding === 'half_up' || quotient % 2n !== 0n;
  if (rounding === 'down' || beyondHalf < 0n || (beyondHalf === 0n && !tieGoesUp)) return quotient;
  return quotient + (dividend < 0n === divisor < 0n ? 1n : -1n);
}

/** The unscaled value at another scale. */
export function rescale({ unscaled, scale }: BigDecimal, to: number, rounding: Rounding = 'half_up'): bigint {
  return to >= scale ? unscaled * powerOfTen(to - scale) : divideRounding(unscaled, powerOfTen(scale - to), rounding);
}
