// Moving rows about. The index -1 stands for a row of NULLs.
import { cell, index, isSet, pairMask, setCell, setIndex } from './cells';

function cellOrZero(data: usize, row: i32): i64 {
  return cell(data, row) & <i64>~(row >> 31);
}

// The hottest loops take four rows a turn, as each turn also checks for an interrupt.

export function gather(data: usize, indexes: usize, out: usize, count: i32): void {
  const end = indexes + ((<usize>count) << 2);
  let at = indexes;
  let to = out;
  for (; at + 16 <= end; at += 16, to += 32) {
    store<i64>(to, inline.always(cellOrZero(data, load<i32>(at))));
    store<i64>(to, inline.always(cellOrZero(data, load<i32>(at, 4))), 8);
    store<i64>(to, inline.always(cellOrZero(data, load<i32>(at, 8))), 16);
    store<i64>(to, inline.always(cellOrZero(data, load<i32>(at, 12))), 24);
  }
  for (; at < end; at += 4, to += 8) store<i64>(to, inline.always(cellOrZero(data, load<i32>(at))));
}

export function gatherWide(data: usize, indexes: usize, out: usize, count: i32): void {
  for (let i = 0; i < count; i++) {
    const row = index(indexes, i);
    v128.store(out + ((<usize>i) << 4), v128.andnot(v128.load(data + ((<usize>row) << 4)), i32x4.splat(row >> 31)));
  }
}

export function gatherMask(mask: usize, indexes: usize, out: usize, count: i32): void {
  if (mask === 0) for (let i = 0; i < count; i++) store<u8>(out + i, ~index(indexes, i) >>> 31);
  else
    for (let i = 0; i < count; i++) {
      const row = index(indexes, i);
      store<u8>(out + i, load<u8>(mask + row) & (~row >>> 31));
    }
}

export function gatherIndexes(data: usize, indexes: usize, out: usize, count: i32): void {
  const end = indexes + ((<usize>count) << 2);
  let at = indexes;
  let to = out;
  for (; at + 16 <= end; at += 16, to += 16) {
    store<i32>(to, index(data, load<i32>(at)));
    store<i32>(to, index(data, load<i32>(at, 4)), 4);
    store<i32>(to, index(data, load<i32>(at, 8)), 8);
    store<i32>(to, index(data, load<i32>(at, 12)), 12);
  }
  for (; at < end; at += 4, to += 4) store<i32>(to, index(data, load<i32>(at)));
}

/**
 * Splits a permutation into two gathers that hit the cache: within each block of `1 << bits` rows by `first`, and then by what
 * is left in `order`, which reads each block from start to end. `cursors` is spare room for an index a block.
 */
export function splitPermutation(order: usize, first: usize, cursors: usize, bits: i32, count: i32): void {
  for (let block = 0; block <= count >> bits; block++) setIndex(cursors, block, block << bits);
  for (let i = 0; i < count; i++) {
    const row = index(order, i);
    const place = index(cursors, row >> bits);
    setIndex(cursors, row >> bits, place + 1);
    setIndex(first, place, row & ((1 << bits) - 1));
    setIndex(order, i, place);
  }
}

/** Writes each row to the place that its index names. */
export function scatter(
  data: usize,
  valid: usize,
  isWide: bool,
  indexes: usize,
  out: usize,
  outValid: usize,
  count: i32,
): void {
  for (let i = 0; i < count; i++) {
    const to = index(indexes, i);
    if (isWide) v128.store(out + ((<usize>to) << 4), v128.load(data + ((<usize>i) << 4)));
    else setCell(out, to, cell(data, i));
    if (outValid !== 0) store<u8>(outValid + to, isSet(valid, i));
  }
}

export function scatterIndexes(data: usize, indexes: usize, out: usize, count: i32): void {
  for (let i = 0; i < count; i++) setIndex(out, index(indexes, i), index(data, i));
}

/** Repeats the first row. */
export function repeat(data: usize, isWide: bool, count: i32): void {
  const value = isWide ? v128.load(data) : v128.load64_splat(data);
  const end = data + ((<usize>count) << (isWide ? 4 : 3));
  for (let at = data; at < end; at += 16) v128.store(at, value);
}

export function countUp(out: usize, first: i32, count: i32): void {
  for (let i = 0; i < count; i++) setIndex(out, i, first + i);
}

export function countCells(out: usize, count: i32): void {
  for (let i = 0; i < count; i++) setCell(out, i, i);
}

/** Keeps the low half of each cell. */
export function cellsToIndexes(data: usize, out: usize, count: i32): void {
  for (let i = 0; i < count; i++) setIndex(out, i, <i32>cell(data, i));
}

export function widen(data: usize, out: usize, count: i32): void {
  for (let i = 0; i < count; i++) {
    setCell(out, 2 * i, cell(data, i));
    setCell(out, 2 * i + 1, cell(data, i) >> 63);
  }
}

export function halves(data: usize, low: usize, high: usize, count: i32): void {
  for (let i = 0; i < count; i++) {
    setCell(low, i, cell(data, 2 * i));
    setCell(high, i, cell(data, 2 * i + 1));
  }
}

/** Lists the rows whose cell is 1, and gives how many. */
export function selectTrue(data: usize, out: usize, count: i32): i32 {
  let found = 0;
  for (let i = 0; i < count; i++) {
    setIndex(out, found, i);
    found += <i32>cell(data, i);
  }
  return found;
}

/** Lists the rows from `from` up to `to` whose byte is `wanted`. */
export function selectMask(mask: usize, wanted: i32, out: usize, from: i32, to: i32): i32 {
  let found = 0;
  for (let i = from; i < to; i++) {
    setIndex(out, found, i);
    found += <i32>(<i32>load<u8>(mask + i) === wanted);
  }
  return found;
}

/** Every block has spare bytes before it, so -1 may be marked. */
export function mark(indexes: usize, mask: usize, count: i32): void {
  for (let i = 0; i < count; i++) store<u8>(mask + index(indexes, i), 1);
}

export function countSet(mask: usize, count: i32): i32 {
  let set = 0;
  let i = 0;
  for (; i + 16 <= count; i += 16) set += popcnt(i8x16.bitmask(i8x16.neg(v128.load(mask + i))));
  for (; i < count; i++) set += load<u8>(mask + i);
  return set;
}

export function andMasks(a: usize, b: usize, out: usize, count: i32): void {
  for (let i = 0; i < count; i += 16) v128.store(out + i, v128.and(v128.load(a + i), v128.load(b + i)));
}

export function clearNulls(data: usize, isWide: bool, valid: usize, count: i32): void {
  if (isWide)
    for (let i = 0; i < count; i++) {
      const at = data + ((<usize>i) << 4);
      v128.store(at, v128.and(v128.load(at), i32x4.splat(-(<i32>load<u8>(valid + i)))));
    }
  else
    for (let i = 0; i < count; i += 2) {
      const at = data + ((<usize>i) << 3);
      v128.store(at, v128.and(v128.load(at), inline.always(pairMask(valid, i))));
    }
}
