// A match is the number of a run of equal keys on a join's buffered side, or -1.
import { cell, index, setIndex } from './cells';
import { compareKeys } from './keys';

/** With this many buffered keys for each streamed one, leaping beats stepping. */
const SPARSE = 16;

function step<Key>(left: usize, from: i32, to: i32, right: usize, start: i32, end: i32, matches: usize): void {
  for (let i = from, j = start; i < to && j < end; ) {
    if (isSigned<Key>()) {
      const a = cell(left, i);
      const b = cell(right, j);
      setIndex(matches, i, j | -(<i32>(a !== b)));
      i += <i32>(a <= b);
      j += <i32>(a >= b);
    } else {
      const order = inline.always(compareKeys<Key>(cell(left, i), cell(right, j)));
      setIndex(matches, i, j | -(<i32>(order !== 0)));
      i += <i32>(order <= 0);
      j += <i32>(order >= 0);
    }
  }
}

function gallop<Key>(left: usize, from: i32, to: i32, right: usize, start: i32, end: i32, matches: usize): void {
  let low = start;
  for (let i = from; i < to; i++) {
    const key = cell(left, i);
    let high = low;
    for (let leap = 1; high < end && compareKeys<Key>(cell(right, high), key) < 0; leap <<= 1) {
      low = high + 1;
      high = min(end, high + leap);
    }
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (compareKeys<Key>(cell(right, middle), key) < 0) low = middle + 1;
      else high = middle;
    }
    setIndex(matches, i, low < end && compareKeys<Key>(cell(right, low), key) === 0 ? low : -1);
  }
}

/** Merges two lists of distinct ascending keys. The last of `right` must be at least the last of `left`. */
export function matchKeys(
  isString: bool,
  left: usize,
  from: i32,
  to: i32,
  right: usize,
  start: i32,
  end: i32,
  matches: usize,
): void {
  const isSparse = end - start > SPARSE * (to - from);
  if (isString) {
    if (isSparse) gallop<u64>(left, from, to, right, start, end, matches);
    else step<u64>(left, from, to, right, start, end, matches);
  } else if (isSparse) gallop<i64>(left, from, to, right, start, end, matches);
  else step<i64>(left, from, to, right, start, end, matches);
}

export function countMatched(matches: usize, count: i32): i32 {
  let signs = i32x4.splat(0);
  let i = 0;
  for (; i + 4 <= count; i += 4) signs = i32x4.add(signs, i32x4.shr_u(v128.load(matches + ((<usize>i) << 2)), 31));
  let unmatched =
    i32x4.extract_lane(signs, 0) +
    i32x4.extract_lane(signs, 1) +
    i32x4.extract_lane(signs, 2) +
    i32x4.extract_lane(signs, 3);
  for (; i < count; i++) unmatched += index(matches, i) >>> 31;
  return count - unmatched;
}

/** Lists the rows that have a match, or those that have none. */
export function selectMatched(matches: usize, wanted: bool, out: usize, count: i32): i32 {
  let found = 0;
  for (let i = 0; i < count; i++) {
    setIndex(out, found, i);
    found += (index(matches, i) >>> 31) ^ <i32>wanted;
  }
  return found;
}

/**
 * Lists up to `room` pairs of a streamed row and a buffered one. `cursor` holds the streamed row to go on from, and how many of
 * its pairs are listed. With `keepsUnmatched`, a row with no match is paired with -1.
 */
export function listPairs(
  matches: usize,
  count: i32,
  ends: usize,
  keepsUnmatched: bool,
  cursor: usize,
  streamed: usize,
  buffered: usize,
  room: i32,
): i32 {
  let row = load<i32>(cursor);
  let listed = load<i32>(cursor, 4);
  let found = 0;
  while (row < count && found < room) {
    const run = index(matches, row);
    const start = run <= 0 ? run : index(ends, run - 1);
    const size = run < 0 ? <i32>keepsUnmatched : index(ends, run) - start;
    const taken = min(size - listed, room - found);
    // Eight at a time, so that the usual short run takes no branch.
    let i = 0;
    do {
      const at = (<usize>(found + i)) << 2;
      const first = i32x4.splat(start + listed + i);
      v128.store(streamed + at, i32x4.splat(row));
      v128.store(streamed + at, i32x4.splat(row), 16);
      v128.store(buffered + at, i32x4.add(first, i32x4(0, 1, 2, 3)));
      v128.store(buffered + at, i32x4.add(first, i32x4(4, 5, 6, 7)), 16);
      i += 8;
    } while (i < taken);
    found += taken;
    listed += taken;
    if (listed === size) {
      row++;
      listed = 0;
    }
  }
  store<i32>(cursor, row);
  store<i32>(cursor, listed, 4);
  return found;
}

/** Sorts rows by their group, given as indexes below `groups`, and lists where each group ends. */
export function orderByGroup(ids: usize, count: i32, groups: i32, rows: usize, ends: usize): void {
  memory.fill(ends, 0, (<usize>groups) << 2);
  for (let i = 0; i < count; i++) setIndex(ends, index(ids, i), index(ends, index(ids, i)) + 1);
  for (let group = 0, start = 0; group < groups; group++) {
    const size = index(ends, group);
    setIndex(ends, group, start);
    start += size;
  }
  for (let i = 0; i < count; i++) {
    const to = index(ends, index(ids, i));
    setIndex(rows, to, i);
    setIndex(ends, index(ids, i), to + 1);
  }
}
