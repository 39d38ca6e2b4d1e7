// Exact decimal arithmetic in 128 bits. Like the loops of `arithmetic.ts`, these leave what they cannot compute to the caller.
import { DIVIDE, MULTIPLY, productFits, REMAINDER, SUBTRACT } from './arithmetic';
import { cell, isSet, setCell, setDouble } from './cells';

const LOW_HALF: u64 = 0xffffffff;
const STEP_DIGITS = 18;
const POWERS = memory.data<u64>([
  1, 10, 100, 1000, 10000, 100000, 1000000, 10000000, 100000000, 1000000000, 10000000000, 100000000000, 1000000000000,
  10000000000000, 100000000000000, 1000000000000000, 10000000000000000, 100000000000000000, 1000000000000000000,
]);

// The magnitude that is being worked on.
let low: u64 = 0;
let high: u64 = 0;

function negate(): void {
  low = -low;
  high = ~high + <u64>(low === 0);
}

/** Takes a row's magnitude, and gives whether it is negative. */
function take(data: usize, isWide: bool, row: i32): bool {
  low = cell(data, row << (<i32>isWide));
  high = isWide ? cell(data, 2 * row + 1) : <i64>low >> 63;
  const isNegative = <i64>high < 0;
  if (isNegative) negate();
  return isNegative;
}

function highProduct(x: u64, y: u64): u64 {
  const middle = (x >> 32) * (y & LOW_HALF) + (((x & LOW_HALF) * (y & LOW_HALF)) >> 32);
  const other = (x & LOW_HALF) * (y >> 32) + (middle & LOW_HALF);
  return (x >> 32) * (y >> 32) + (middle >> 32) + (other >> 32);
}

/** False if the product might pass 126 bits. */
function multiply(factor: u64): bool {
  if ((high === 0 ? 64 + clz(low) : clz(high)) + clz(factor) < 66) return false;
  high = high * factor + highProduct(low, factor);
  low *= factor;
  return true;
}

function appendZeros(digits: i32): bool {
  for (let left = digits; left > 0; left -= STEP_DIGITS)
    if (!multiply(cell(POWERS, min(left, STEP_DIGITS)))) return false;
  return <i64>high >= 0 && high >> 62 === 0;
}

/** Long division by a divisor under 2^63, taking as many bits a step as the remainder has room for. Gives the remainder. */
function divide(divisor: u64): u64 {
  if (high === 0) {
    const whole = low;
    low = whole / divisor;
    return whole - low * divisor;
  }
  let rest = high % divisor;
  high /= divisor;
  let bits = low;
  const room = min<u64>(clz(divisor), 32);
  for (let left: u64 = 64; left > 0; ) {
    const taken = min(room, left);
    const part = (rest << taken) | (bits >> (64 - taken));
    const digit = part / divisor;
    rest = part - digit * divisor;
    bits = (bits << taken) | digit;
    left -= taken;
  }
  low = bits;
  return rest;
}

function divideHalfUp(divisor: u64): void {
  if (2 * divide(divisor) >= divisor && ++low === 0) high++;
}

// The fields of an operation, each four bytes, then the 16 bytes of the least magnitude that is too large.
const A_IS_WIDE = 0;
const B_IS_WIDE = 4;
const OUT_IS_WIDE = 8;
const A_ZEROS = 12;
const B_ZEROS = 16;
/** How many digits are rounded off the result. */
const DROPPED = 20;
const LIMIT = 24;

function calculateRow(operator: i32, operation: usize, a: usize, b: usize, out: usize, row: i32): bool {
  const bIsNegative = take(b, load<bool>(operation, B_IS_WIDE), row) !== (operator === SUBTRACT);
  if (!appendZeros(load<i32>(operation, B_ZEROS))) return false;
  const bLow = low;
  const bHigh = high;
  let isNegative = take(a, load<bool>(operation, A_IS_WIDE), row);
  if (!appendZeros(load<i32>(operation, A_ZEROS))) return false;
  if (operator <= SUBTRACT) {
    const differ = isNegative !== bIsNegative;
    if (differ) negate();
    low += bLow;
    high += bHigh + <u64>(low < bLow);
    if (differ && <i64>high < 0) negate();
    else isNegative = bIsNegative;
  } else {
    if (bHigh !== 0 || <i64>bLow < 0 || (bLow === 0 && operator !== MULTIPLY)) return false;
    if (operator === REMAINDER) {
      low = divide(bLow);
      high = 0;
    } else {
      isNegative = isNegative !== bIsNegative;
      if (operator === DIVIDE) divideHalfUp(bLow);
      else if (operator !== MULTIPLY) divide(bLow);
      else if (!multiply(bLow)) return false;
    }
  }
  let dropped = load<i32>(operation, DROPPED);
  for (; dropped > STEP_DIGITS; dropped -= STEP_DIGITS) divide(cell(POWERS, STEP_DIGITS));
  if (dropped > 0) divideHalfUp(cell(POWERS, dropped));
  const limitHigh = load<u64>(operation, LIMIT + 8);
  if (high > limitHigh || (high === limitHigh && low >= load<u64>(operation, LIMIT))) return false;
  if (isNegative) negate();
  const isWide = load<bool>(operation, OUT_IS_WIDE);
  setCell(out, row << (<i32>isWide), low);
  if (isWide) setCell(out, 2 * row + 1, high);
  return true;
}

function isNarrow(data: usize, isWide: bool, row: i32): bool {
  return !isWide || cell(data, 2 * row + 1) === cell(data, 2 * row) >> 63;
}

/** Works in 64 bits for as long as the values allow, which is nearly always. Gives the row where they do not. */
function calculateNarrow(operator: i32, operation: usize, a: usize, b: usize, out: usize, from: i32, to: i32): i32 {
  const aIsWide = load<bool>(operation, A_IS_WIDE);
  const bIsWide = load<bool>(operation, B_IS_WIDE);
  const outIsWide = load<bool>(operation, OUT_IS_WIDE);
  const aFactor = cell(POWERS, load<i32>(operation, A_ZEROS));
  const bFactor = cell(POWERS, load<i32>(operation, B_ZEROS)) * (operator === SUBTRACT ? -1 : 1);
  // Under these, the scaled operands and their sum fit.
  const aRoom = (i64.MAX_VALUE >> 2) / aFactor;
  const bRoom = (i64.MAX_VALUE >> 2) / abs(bFactor);
  const limit = load<u64>(operation, LIMIT + 8) === 0 ? load<u64>(operation, LIMIT) : u64.MAX_VALUE;
  for (let i = from; i < to; i++) {
    const x = cell(a, i << (<i32>aIsWide));
    const y = cell(b, i << (<i32>bIsWide));
    if (!inline.always(isNarrow(a, aIsWide, i)) || !inline.always(isNarrow(b, bIsWide, i))) return i;
    if (
      operator === MULTIPLY
        ? !productFits(x, y)
        : <u64>(x + aRoom) > <u64>(2 * aRoom) || <u64>(y + bRoom) > <u64>(2 * bRoom)
    )
      return i;
    const result = operator === MULTIPLY ? x * y : x * aFactor + y * bFactor;
    if (<u64>abs(result) >= limit) return i;
    setCell(out, i << (<i32>outIsWide), result);
    if (outIsWide) setCell(out, 2 * i + 1, result >> 63);
  }
  return to;
}

/** Appends zeros to each operand, applies the operator, and rounds digits off the result. A cast adds zero. */
export function calculateDecimals(
  operator: i32,
  operation: usize,
  a: usize,
  b: usize,
  out: usize,
  mask: usize,
  from: i32,
  to: i32,
): i32 {
  const mostZeros = max(load<i32>(operation, A_ZEROS), load<i32>(operation, B_ZEROS));
  const mayBeNarrow = operator <= MULTIPLY && load<i32>(operation, DROPPED) === 0 && mostZeros <= STEP_DIGITS;
  for (let i = from; i < to; i++) {
    if (mayBeNarrow) i = calculateNarrow(operator, operation, a, b, out, i, to);
    if (i < to && isSet(mask, i) && !calculateRow(operator, operation, a, b, out, i)) return i;
  }
  return to;
}

/** One division is rounded rightly while the digits, which are under `limit`, and the power of ten are exact. */
export function decimalsToDoubles(
  isWide: bool,
  power: f64,
  limit: f64,
  data: usize,
  out: usize,
  mask: usize,
  from: i32,
  to: i32,
): i32 {
  for (let i = from; i < to; i++) {
    const digits = <f64>cell(data, i << (<i32>isWide));
    if (!(inline.always(isNarrow(data, isWide, i)) && abs(digits) < limit) && isSet(mask, i)) return i;
    setDouble(out, i, digits / power);
  }
  return to;
}
