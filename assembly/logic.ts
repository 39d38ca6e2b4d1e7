// A boolean is a cell that holds 0 or 1.
import { cell, index, isSet, pairMask, setCell } from './cells';
import { compareStrings } from './strings';

/** `outcomes` has a bit for each order that gives true: 1 for less, 2 for equal and 4 for greater. */
export function compareIntegers(outcomes: i32, a: usize, b: usize, out: usize, count: i32): void {
  const ifLess = i64x2.splat(outcomes & 1);
  const ifEqual = i64x2.splat((outcomes >> 1) & 1);
  const ifGreater = i64x2.splat((outcomes >> 2) & 1);
  for (let at: usize = 0; at < (<usize>count) << 3; at += 16) {
    const x = v128.load(a + at);
    const y = v128.load(b + at);
    v128.store(out + at, v128.bitselect(ifEqual, v128.bitselect(ifLess, ifGreater, i64x2.lt_s(x, y)), i64x2.eq(x, y)));
  }
}

/** As in Spark, NaN is the greatest and equals itself. */
export function compareDoubles(outcomes: i32, a: usize, b: usize, out: usize, count: i32): void {
  const ifLess = i64x2.splat(outcomes & 1);
  const ifEqual = i64x2.splat((outcomes >> 1) & 1);
  const ifGreater = i64x2.splat((outcomes >> 2) & 1);
  for (let at: usize = 0; at < (<usize>count) << 3; at += 16) {
    const x = v128.load(a + at);
    const y = v128.load(b + at);
    const atMost = v128.or(f64x2.le(x, y), f64x2.ne(y, y));
    const atLeast = v128.or(f64x2.ge(x, y), f64x2.ne(x, x));
    v128.store(out + at, v128.bitselect(v128.bitselect(ifEqual, ifLess, atLeast), ifGreater, atMost));
  }
}

export function compareTexts(outcomes: i32, a: usize, b: usize, out: usize, count: i32): void {
  for (let i = 0; i < count; i++) {
    const order = inline.always(compareStrings(cell(a, i), cell(b, i)));
    setCell(out, i, (outcomes >> (<i32>(order >= 0) + <i32>(order > 0))) & 1);
  }
}

export function compareWide(outcomes: i32, a: usize, b: usize, out: usize, count: i32): void {
  for (let i = 0; i < count; i++) {
    const tie = cell(a, 2 * i + 1) === cell(b, 2 * i + 1);
    const x = select<i64>(cell(a, 2 * i) ^ i64.MIN_VALUE, cell(a, 2 * i + 1), tie);
    const y = select<i64>(cell(b, 2 * i) ^ i64.MIN_VALUE, cell(b, 2 * i + 1), tie);
    setCell(out, i, (outcomes >> (<i32>(x >= y) + <i32>(x > y))) & 1);
  }
}

/** AND if `decisive` is 0, OR if it is 1. The result is NULL only if no operand has that value. */
export function connect(
  decisive: i32,
  a: usize,
  aValid: usize,
  b: usize,
  bValid: usize,
  out: usize,
  outValid: usize,
  count: i32,
): void {
  for (let at: usize = 0; at < (<usize>count) << 3; at += 16) {
    const x = v128.load(a + at);
    const y = v128.load(b + at);
    v128.store(out + at, decisive ? v128.or(x, y) : v128.and(x, y));
  }
  if (outValid === 0) return;
  for (let i = 0; i < count; i++) {
    const hasA = <i32>isSet(aValid, i);
    const hasB = <i32>isSet(bValid, i);
    const decided = (hasA & <i32>(cell(a, i) === decisive)) | (hasB & <i32>(cell(b, i) === decisive));
    store<u8>(outValid + i, decided | (hasA & hasB));
  }
}

/** Turns a mask into booleans, or into their opposites if `flip` is 1. */
export function maskToCells(mask: usize, flip: i32, out: usize, count: i32): void {
  for (let i = 0; i < count; i++) setCell(out, i, <i32>isSet(mask, i) ^ flip);
}

/** Sets the rows of `within` whose value is, or with `flip` is not, the boolean `wanted`. NULL is neither. */
export function rowsWhere(
  data: usize,
  valid: usize,
  wanted: i32,
  flip: i32,
  within: usize,
  out: usize,
  count: i32,
): void {
  for (let i = 0; i < count; i++) {
    const holds = <i32>isSet(valid, i) & <i32>(cell(data, i) === wanted);
    store<u8>(out + i, (holds ^ flip) & <i32>isSet(within, i));
  }
}

/** Clears the rows of `mask` that `other` sets. */
export function removeRows(mask: usize, other: usize, count: i32): void {
  for (let i = 0; i < count; i += 16) v128.store(mask + i, v128.andnot(v128.load(mask + i), v128.load(other + i)));
}

/** Takes the rows that the mask sets from `a`, and the others from `b`, which may be `out`. */
export function blend(mask: usize, a: usize, b: usize, isWide: bool, out: usize, count: i32): void {
  const shift = isWide ? 4 : 3;
  for (let i = 0; i < count; i += isWide ? 1 : 2) {
    const at = (<usize>i) << shift;
    const takesA = isWide ? i32x4.splat(-(<i32>load<u8>(mask + i))) : inline.always(pairMask(mask, i));
    v128.store(out + at, v128.bitselect(v128.load(a + at), v128.load(b + at), takesA));
  }
}

export function blendMasks(mask: usize, a: usize, b: usize, out: usize, count: i32): void {
  const all = i8x16.splat(1);
  for (let i = 0; i < count; i += 16)
    v128.store(
      out + i,
      v128.bitselect(a === 0 ? all : v128.load(a + i), b === 0 ? all : v128.load(b + i), v128.load(mask + i)),
    );
}

export function matchesToCells(matches: usize, out: usize, count: i32): void {
  for (let i = 0; i < count; i++) setCell(out, i, <i64>(index(matches, i) >= 0));
}
