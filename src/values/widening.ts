import { type DataType, INTEGRAL_BITS, INTEGRAL_DIGITS, isIntegral } from './types.js';

/** Whether a column may change from one type to another, which holds all of its values. These are the changes that Delta allows. */
export function isWidening(from: DataType, to: DataType): boolean {
  if (isIntegral(from) && isIntegral(to)) return INTEGRAL_BITS[to.kind] > INTEGRAL_BITS[from.kind];
  if (to.kind === 'double') return from.kind === 'float' || (isIntegral(from) && from.kind !== 'bigint');
  if (to.kind !== 'decimal') return from.kind === 'date' && to.kind === 'timestamp_ntz';
  const whole = to.precision - to.scale;
  if (isIntegral(from)) return whole >= Math.max(INTEGRAL_DIGITS[from.kind], INTEGRAL_DIGITS.int);
  return (
    from.kind === 'decimal' &&
    to.precision > from.precision &&
    to.scale >= from.scale &&
    whole >= from.precision - from.scale
  );
}
