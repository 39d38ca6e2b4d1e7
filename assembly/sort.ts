// A stable radix sort from the top, on the bits in which the keys differ, finished by insertion.
import { addressOf, cell, index, lengthOf, setCell, setIndex } from './cells';
import { prefixAt } from './keys';
import { compareStrings } from './strings';

const SHORT = 24;
/** Above this many rows, a wide fan-out would miss the cache on every write. */
const CACHED_ROWS = 65536;
const LARGE_FAN_OUT_BITS = 10;
/** Room for the counts of every level of the recursion, which together cover 64 bits. */
const COUNTS_BYTES = 5 << 18;
/** Strings that still agree after this many rounds are merge-sorted, which bounds the recursion. */
const MAX_ROUNDS = 16;

export function sortSpace(count: i32): f64 {
  return COUNTS_BYTES + 12 * <f64>count + 64;
}

function insertionSort(keys: usize, rows: usize, count: i32): void {
  for (let i = 1; i < count; i++) {
    const key = cell(keys, i);
    if (key >= cell(keys, i - 1)) continue;
    const row = index(rows, i);
    let j = i;
    do {
      setCell(keys, j, cell(keys, j - 1));
      setIndex(rows, j, index(rows, j - 1));
      j--;
    } while (j > 0 && key < cell(keys, j - 1));
    setCell(keys, j, key);
    setIndex(rows, j, row);
  }
}

function sortRange(keys: usize, rows: usize, spare: usize, counts: usize, count: i32): void {
  if (count > SHORT) {
    let least = i64.MAX_VALUE;
    let greatest = i64.MIN_VALUE;
    for (let i = 0; i < count; i++) {
      least = min(least, cell(keys, i));
      greatest = max(greatest, cell(keys, i));
    }
    if (least === greatest) return;
    const bits = count > CACHED_ROWS ? LARGE_FAN_OUT_BITS : 32 - clz(count - 1);
    const shift: u64 = max(0, 64 - <i32>clz(greatest - least) - bits);
    const bins = <i32>(<u64>(greatest - least) >> shift) + 1;
    memory.fill(counts, 0, bins << 2);
    for (let i = 0; i < count; i++) {
      const bin = <i32>(<u64>(cell(keys, i) - least) >> shift);
      setIndex(counts, bin, index(counts, bin) + 1);
    }
    let fullest = 0;
    for (let bin = 0, start = 0; bin < bins; bin++) {
      const size = index(counts, bin);
      setIndex(counts, bin, start);
      start += size;
      fullest = max(fullest, size);
    }
    const spareRows = spare + ((<usize>count) << 3);
    for (let i = 0; i < count; i++) {
      const key = cell(keys, i);
      const bin = <i32>(<u64>(key - least) >> shift);
      const to = index(counts, bin);
      setIndex(counts, bin, to + 1);
      setCell(spare, to, key);
      setIndex(spareRows, to, index(rows, i));
    }
    memory.copy(keys, spare, (<usize>count) << 3);
    memory.copy(rows, spareRows, (<usize>count) << 2);
    if (shift === 0) return;
    for (let bin = 0, start: usize = 0; fullest > SHORT && bin < bins; start = index(counts, bin++)) {
      const size = index(counts, bin) - <i32>start;
      if (size > SHORT) sortRange(keys + (start << 3), rows + (start << 2), spare, counts + (bins << 2), size);
    }
  }
  insertionSort(keys, rows, count);
}

/** Sorts `keys` in place, and `rows` along with them. `space` has `sortSpace` bytes. */
export function sortIntegers(keys: usize, rows: usize, space: usize, count: i32): void {
  sortRange(keys, rows, space + COUNTS_BYTES, space, count);
}

function mergeSort(strings: usize, rows: usize, spare: usize, count: i32): void {
  if (count < 2) return;
  const half = count >> 1;
  mergeSort(strings, rows, spare, half);
  mergeSort(strings, rows + ((<usize>half) << 2), spare, count - half);
  if (compareStrings(cell(strings, index(rows, half - 1)), cell(strings, index(rows, half))) <= 0) return;
  for (let i = 0; i < half; i++) setIndex(spare, i, index(rows, i));
  for (let left = 0, right = half, to = 0; left < half; to++) {
    const takesRight =
      right < count && compareStrings(cell(strings, index(rows, right)), cell(strings, index(spare, left))) < 0;
    setIndex(rows, to, takesRight ? index(rows, right++) : index(spare, left++));
  }
}

/** How many strings are fetched ahead of their comparisons. */
const FETCHED = 256;
const SINK = memory.data(4);

/** Reads the ends of some strings. These reads miss the cache side by side, where comparisons would miss it one by one. */
function fetchStrings(strings: usize, rows: usize, count: i32): void {
  let sum = 0;
  for (let i = 0; i < count; i++) sum += lengthOf(cell(strings, index(rows, i)));
  for (let i = 0; i < count; i++) {
    const text = cell(strings, index(rows, i));
    sum += <i32>load<u8>(addressOf(text)) + <i32>load<u8>(addressOf(text) + lengthOf(text));
  }
  store<i32>(SINK, sum);
}

function sortFrom(strings: usize, rows: usize, keys: usize, space: usize, count: i32, round: i32): void {
  for (let i = 0; i < count; i++) setCell(keys, i, inline.always(prefixAt(cell(strings, index(rows, i)), 7 * round)));
  sortIntegers(keys, rows, space, count);
  for (let start = 0, end = 1, fetched = 0; start < count; start = end++) {
    while (end < count && cell(keys, end) === cell(keys, start)) end++;
    const size = end - start;
    if (size === 1) continue;
    const tied = rows + ((<usize>start) << 2);
    if (start >= fetched && size <= SHORT && count > CACHED_ROWS) {
      fetchStrings(strings, tied, min(FETCHED, count - start));
      fetched = start + FETCHED;
    }
    if (lengthOf(cell(strings, index(rows, start))) <= 7 * (round + 1)) continue;
    if (size <= SHORT || round === MAX_ROUNDS) mergeSort(strings, tied, space + COUNTS_BYTES, size);
    else sortFrom(strings, tied, keys + ((<usize>start) << 3), space, size, round + 1);
  }
}

/** Sorts `rows` by the strings that they index. `keys` is spare room for a cell a row. */
export function sortStrings(strings: usize, rows: usize, keys: usize, space: usize, count: i32): void {
  sortFrom(strings, rows, keys, space, count, 0);
}
