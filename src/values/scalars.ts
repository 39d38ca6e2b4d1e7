import { INTEGRAL_BITS, type IntegralKind } from './types.js';

/**
 * One value of a type that is not nested, in the form that is simplest to compare and hash.
 * BIGINT, DECIMAL (unscaled), timestamps and day-time intervals (microseconds) are `bigint`.
 * Smaller integers, FLOAT, DOUBLE, DATE (days since 1970) and year-month intervals (months) are `number`.
 */
export type Scalar = null | boolean | number | bigint | string | Uint8Array;

/** Orders two values of one type as Spark does: NULL first, NaN last, strings by their UTF-8 bytes. */
export function compareScalars(a: Scalar, b: Scalar): number {
  if (a === b) return 0;
  if (a === null || b === null) return a === null ? -1 : 1;
  if (typeof a === 'string' && typeof b === 'string') return Buffer.compare(Buffer.from(a), Buffer.from(b));
  if (a instanceof Uint8Array && b instanceof Uint8Array) return Buffer.compare(a, b);
  if (Number.isNaN(a) || Number.isNaN(b)) return Number(Number.isNaN(a)) - Number(Number.isNaN(b));
  return a < b ? -1 : a > b ? 1 : 0;
}

/** An integer as a scalar of its type, or undefined if it does not fit. */
export function integralScalar(value: bigint, kind: IntegralKind): Scalar | undefined {
  if (BigInt.asIntN(INTEGRAL_BITS[kind], value) !== value) return undefined;
  return kind === 'bigint' ? value : Number(value);
}
