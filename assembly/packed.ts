// Work on a page's values as they are stored: with no place for a NULL, and perhaps as a dictionary's codes.
import { cell, index, setIndex } from './cells';

/** Sets a bit for each value's distance above `least`. Each bit stands for `1 << shift` values. */
export function markValues(data: usize, least: i64, shift: i32, bits: usize, count: i32): void {
  for (let i = 0; i < count; i++) {
    const place = <usize>(<u64>(cell(data, i) - least) >> shift);
    store<u8>(bits + (place >> 3), <i32>load<u8>(bits + (place >> 3)) | (1 << (<i32>place & 7)));
  }
}

/** 1 if a value's distance above the least is at most `last`, and is marked. It has no branch, which would be taken at random. */
function isMarked(offset: u64, last: u64, shift: u64, bits: usize): i32 {
  const isWithin = <i32>(offset <= last);
  const place = <i32>(offset >> shift) & -isWithin;
  return isWithin & (load<i32>(bits + ((place >>> 5) << 2)) >>> place);
}

/** Writes a byte for each value: whether it lies within bounds and is marked in `bits`. */
export function testValues(
  values: usize,
  least: i64,
  greatest: i64,
  shift: i32,
  bits: usize,
  out: usize,
  count: i32,
): void {
  const last = <u64>(greatest - least);
  for (let at = values, to = out; to < out + count; at += 32, to += 4) {
    store<u8>(to, inline.always(isMarked(load<i64>(at) - least, last, shift, bits)));
    store<u8>(to, inline.always(isMarked(load<i64>(at, 8) - least, last, shift, bits)), 1);
    store<u8>(to, inline.always(isMarked(load<i64>(at, 16) - least, last, shift, bits)), 2);
    store<u8>(to, inline.always(isMarked(load<i64>(at, 24) - least, last, shift, bits)), 3);
  }
}

/** Swaps each code for its byte. The codes must be followed by zeros. */
export function testCodes(codes: usize, passes: usize, out: usize, count: i32): void {
  for (let at = codes, to = out; to < out + count; at += 32, to += 8) {
    store<u8>(to, load<u8>(passes + load<usize>(at)));
    store<u8>(to, load<u8>(passes + load<usize>(at, 4)), 1);
    store<u8>(to, load<u8>(passes + load<usize>(at, 8)), 2);
    store<u8>(to, load<u8>(passes + load<usize>(at, 12)), 3);
    store<u8>(to, load<u8>(passes + load<usize>(at, 16)), 4);
    store<u8>(to, load<u8>(passes + load<usize>(at, 20)), 5);
    store<u8>(to, load<u8>(passes + load<usize>(at, 24)), 6);
    store<u8>(to, load<u8>(passes + load<usize>(at, 28)), 7);
  }
}

/** For each way that eight rows can be set, the set ones, four bytes each. */
const SET_ROWS = memory.data(32 * 256, 16);
for (let bits = 0; bits < 256; bits++)
  for (let row = 0, found = 0; row < 8; row++) if ((bits >> row) & 1) setIndex(SET_ROWS + (bits << 5), found++, row);

function listRows(bits: i32, first: i32, out: usize): usize {
  const rows = SET_ROWS + (bits << 5);
  v128.store(out, i32x4.add(v128.load(rows), i32x4.splat(first)));
  v128.store(out, i32x4.add(v128.load(rows, 16), i32x4.splat(first)), 16);
  return out + (popcnt(bits) << 2);
}

/** Lists the rows whose value passes, given a byte for each value, and gives how many. */
export function selectPassing(passes: usize, valid: usize, out: usize, count: i32): i32 {
  let to = out;
  for (let row = 0, at = passes; row < count; row += 16) {
    let passed = v128.load(at);
    if (valid === 0) at += 16;
    else {
      const set = v128.load(valid + row);
      const zero = i8x16.splat(0);
      // The place of a row's value is the number of rows before it that are set.
      let places = i8x16.add(
        set,
        i8x16.shuffle(zero, set, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30),
      );
      places = i8x16.add(
        places,
        i8x16.shuffle(zero, places, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29),
      );
      places = i8x16.add(
        places,
        i8x16.shuffle(zero, places, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27),
      );
      places = i8x16.add(
        places,
        i8x16.shuffle(zero, places, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23),
      );
      passed = v128.and(i8x16.swizzle(passed, i8x16.sub(places, set)), set);
      at += popcnt(i8x16.bitmask(i8x16.shl(set, 7)));
    }
    const bits = i8x16.bitmask(i8x16.shl(passed, 7)) & ((1 << min(16, count - row)) - 1);
    to = inline.always(listRows(bits >> 8, row + 8, inline.always(listRows(bits & 255, row, to))));
  }
  return <i32>((to - out) >> 2);
}

/** For every sixteen rows of a batch: their mask as bits, and above those how many earlier rows are set. */
const RANKS = memory.data(4 * 256, 16);

/** Finds where the values of some of a batch's rows are, among the values or in the dictionary. A NULL's is at -1. */
export function locateRows(codes: usize, valid: usize, batchRows: i32, rows: usize, out: usize, count: i32): void {
  for (let row = 0, before = 0; row < batchRows; row += 16) {
    const bits = i8x16.bitmask(i8x16.shl(v128.load(valid + row), 7));
    setIndex(RANKS, row >> 4, bits | (before << 16));
    before += popcnt(bits);
  }
  for (let i = 0; i < count; i++) {
    const row = index(rows, i);
    const entry = index(RANKS, row >> 4);
    const rank = (entry >>> 16) + popcnt(entry & ((1 << (row & 15)) - 1));
    setIndex(out, i, (codes === 0 ? rank : index(codes, rank)) | (((entry >>> (row & 15)) & 1) - 1));
  }
}
