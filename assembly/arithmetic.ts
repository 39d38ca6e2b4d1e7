// A loop that can fail gives the first row that it could not compute and that the mask sets, or `to`.
// The caller settles that row exactly, or raises Spark's error, and goes on from the next.
import { cell, double, isSet, setCell, setDouble } from './cells';

export const ADD = 0;
export const SUBTRACT = 1;
export const MULTIPLY = 2;
export const DIVIDE = 3;
export const REMAINDER = 4;
export const QUOTIENT = 5;
export const POSITIVE_REMAINDER = 6;

function wrap(value: i64, bits: i32): i64 {
  return (value << (64 - bits)) >> (64 - bits);
}

/** Whether the product is sure to fit. The few that are close to the limit are left to the caller. */
export function productFits(x: i64, y: i64): bool {
  return clz(x ^ (x >> 63)) + clz(y ^ (y >> 63)) > 65;
}

function integerLoop(operator: i32, bits: i32, a: usize, b: usize, out: usize, mask: usize, from: i32, to: i32): i32 {
  for (let i = from; i < to; i++) {
    const x = cell(a, i);
    const y = cell(b, i);
    let result: i64 = 0;
    let failed = false;
    if (operator === ADD) {
      result = x + y;
      failed = ((x ^ result) & (y ^ result)) < 0;
    } else if (operator === SUBTRACT) {
      result = x - y;
      failed = ((x ^ y) & (x ^ result)) < 0;
    } else if (operator === MULTIPLY) {
      result = x * y;
      failed = !productFits(x, y);
    } else if (y === 0 || (operator === QUOTIENT && y === -1 && x === i64.MIN_VALUE)) failed = true;
    else {
      result = operator === QUOTIENT ? x / y : x % y;
      // As in Java, the sum wraps around, and smaller integers are added as INT.
      if (operator === POSITIVE_REMAINDER && result < 0) result = wrap(result + y, max(bits, 32)) % y;
    }
    if ((failed || wrap(result, bits) !== result) && isSet(mask, i)) return i;
    setCell(out, i, result);
  }
  return to;
}

export function calculateIntegers(
  operator: i32,
  bits: i32,
  a: usize,
  b: usize,
  out: usize,
  mask: usize,
  from: i32,
  to: i32,
): i32 {
  if (operator === ADD) return inline.always(integerLoop(ADD, bits, a, b, out, mask, from, to));
  if (operator === SUBTRACT) return inline.always(integerLoop(SUBTRACT, bits, a, b, out, mask, from, to));
  return integerLoop(operator, bits, a, b, out, mask, from, to);
}

export function calculateDoubles(operator: i32, a: usize, b: usize, out: usize, mask: usize, from: i32, to: i32): i32 {
  if (operator > MULTIPLY) {
    for (let i = from; i < to; i++) {
      const x = double(a, i);
      const y = double(b, i);
      if (y === 0 && isSet(mask, i)) return i;
      const result = operator === DIVIDE ? x / y : x % y;
      setDouble(out, i, operator === POSITIVE_REMAINDER && result < 0 ? (result + y) % y : result);
    }
    return to;
  }
  for (let at = (<usize>from) << 3; at < (<usize>to) << 3; at += 16) {
    const x = v128.load(a + at);
    const y = v128.load(b + at);
    v128.store(
      out + at,
      operator === ADD ? f64x2.add(x, y) : operator === SUBTRACT ? f64x2.sub(x, y) : f64x2.mul(x, y),
    );
  }
  return to;
}

export function roundToFloats(data: usize, out: usize, count: i32): void {
  for (let i = 0; i < count; i++) setDouble(out, i, <f32>double(data, i));
}

export function integersToDoubles(isFloat: bool, data: usize, out: usize, count: i32): void {
  for (let i = 0; i < count; i++) setDouble(out, i, isFloat ? <f64>(<f32>cell(data, i)) : <f64>cell(data, i));
}

export function doublesToIntegers(bits: i32, data: usize, out: usize, mask: usize, from: i32, to: i32): i32 {
  const limit = -(<f64>(i64.MIN_VALUE >> (64 - bits)));
  for (let i = from; i < to; i++) {
    const whole = trunc(double(data, i));
    if (!(whole >= -limit && whole < limit) && isSet(mask, i)) return i;
    setCell(out, i, <i64>whole);
  }
  return to;
}

/**
 * Rounds half up at the place that `power` of ten moves to the point, to a DOUBLE or to a decimal's digits, for results under `limit`.
 * Spark rounds the digits that a DOUBLE prints as. Comparing with the DOUBLE nearest to the halfway point agrees, up to 15 digits.
 */
export function roundDoubles(
  power: f64,
  limit: f64,
  words: i32,
  data: usize,
  out: usize,
  mask: usize,
  from: i32,
  to: i32,
): i32 {
  for (let i = from; i < to; i++) {
    const value = double(data, i);
    const below = floor(abs(value) * power);
    const digits = below + <f64>(<i32>(abs(value) >= (below + 0.5) / power));
    if (!(digits < limit) && isSet(mask, i)) return i;
    const signed = <i64>copysign(digits, value);
    if (words === 0) setDouble(out, i, <f64>signed / power);
    else setCell(out, words * i, signed);
    if (words === 2) setCell(out, 2 * i + 1, signed >> 63);
  }
  return to;
}
