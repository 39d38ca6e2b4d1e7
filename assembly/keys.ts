// A key is an integer or a string that orders as the values that it is made from.
import { addressOf, cell, double, index, isSet, lengthOf, setCell, setIndex, stringOf } from './cells';
import { compareStrings } from './strings';

/** Generic loops take `i64` for integer keys and `u64` for string keys. */
export function compareKeys<Key>(a: i64, b: i64): i32 {
  return isSigned<Key>() ? <i32>(a > b) - <i32>(a < b) : inline.always(compareStrings(a, b));
}

/** As in Spark, NaN is the greatest, and -0.0 equals 0.0. */
export function orderDoubles(data: usize, out: usize, count: i32): void {
  for (let i = 0; i < count; i++) {
    const value = double(data, i);
    const bits = reinterpret<i64>(value);
    const magnitude = min<i64>(bits & i64.MAX_VALUE, 0x7ff0000000000001);
    setCell(out, i, select<i64>(-magnitude, magnitude, value < 0));
  }
}

/** The seven bytes from `depth` on, then how many there are: 8 if more follow. */
export function prefixAt(text: i64, depth: i32): i64 {
  const left = min(lengthOf(text) - depth, 8);
  const kept = ~(u64.MAX_VALUE >> (min(left, 7) << 3));
  return ((bswap(load<u64>(addressOf(text) + depth)) & kept) | left) ^ i64.MIN_VALUE;
}

export function orderPrefixes(data: usize, out: usize, count: i32): void {
  for (let i = 0; i < count; i++) setCell(out, i, inline.always(prefixAt(cell(data, i), 0)));
}

/** Brings wide values into 64 bits. Those beyond tie at the ends. */
export function clampWide(data: usize, out: usize, count: i32): void {
  for (let i = 0; i < count; i++) {
    const low = cell(data, 2 * i);
    const high = cell(data, 2 * i + 1);
    setCell(out, i, high === low >> 63 ? low : (high >> 63) ^ i64.MAX_VALUE);
  }
}

export function invert(data: usize, out: usize, count: i32): void {
  for (let at: usize = 0; at < (<usize>count) << 3; at += 16) v128.store(out + at, v128.not(v128.load(data + at)));
}

// Keys of several columns are strings: for each column a byte that places NULL, then the value, big-endian.

/** Adds room for a string column, in which each zero byte takes two. */
export function reserveStrings(data: usize, sizes: usize, count: i32): void {
  for (let i = 0; i < count; i++) setIndex(sizes, i, index(sizes, i) + 2 * lengthOf(cell(data, i)));
}

export function beginKeys(sizes: usize, bytes: usize, keys: usize, count: i32): void {
  let at = bytes;
  for (let i = 0; i < count; i++) {
    setCell(keys, i, stringOf(at, 0));
    at += index(sizes, i);
  }
}

/** `words` is 1, 2 for wide values, or 0 for strings. */
export function extendKeys(
  keys: usize,
  data: usize,
  valid: usize,
  words: i32,
  descending: bool,
  nullsFirst: bool,
  count: i32,
): void {
  const flip: i64 = descending ? -1 : 0;
  for (let i = 0; i < count; i++) {
    const start = addressOf(cell(keys, i));
    let at = start + lengthOf(cell(keys, i));
    store<u8>(at++, isSet(valid, i) ? 1 : nullsFirst ? 0 : 2);
    if (words === 0) {
      const text = cell(data, i);
      for (let j = 0; j < lengthOf(text); j++) {
        const byte: i64 = load<u8>(addressOf(text) + j);
        store<u8>(at++, byte ^ flip);
        if (byte === 0) store<u8>(at++, ~flip);
      }
      store<u16>(at, flip);
      at += 2;
    } else {
      store<i64>(at, bswap(cell(data, words * i + words - 1) ^ i64.MIN_VALUE ^ flip));
      if (words === 2) store<i64>(at, bswap(cell(data, 2 * i) ^ flip), 8);
      at += words << 3;
    }
    setCell(keys, i, stringOf(start, <i32>(at - start)));
  }
}

function runsOf<Key>(keys: usize, ids: usize, distinct: usize, ends: usize, count: i32): i32 {
  let run = 0;
  let previous = cell(keys, 0);
  for (let i = 0; i < count; i++) {
    const key = cell(keys, i);
    if (isSigned<Key>()) {
      if (key < previous) return -1;
      run += <i32>(key !== previous);
    } else {
      const order = inline.always(compareStrings(key, previous));
      if (order < 0) return -1;
      run += <i32>(order !== 0);
    }
    setIndex(ids, i, run);
    setCell(distinct, run, key);
    setIndex(ends, run, i + 1);
    previous = key;
  }
  return run + 1;
}

/** Numbers the runs of equal keys, and lists each run's key and end. Gives how many there are, or -1 if the keys descend. */
export function findRuns(isString: bool, keys: usize, ids: usize, distinct: usize, ends: usize, count: i32): i32 {
  return isString ? runsOf<u64>(keys, ids, distinct, ends, count) : runsOf<i64>(keys, ids, distinct, ends, count);
}

export function compareKeyCells(isString: bool, a: usize, b: usize): i32 {
  return isString ? compareStrings(load<i64>(a), load<i64>(b)) : compareKeys<i64>(load<i64>(a), load<i64>(b));
}

/** The first of the ascending keys from `from` up to `to` that is above the key at `bound`. */
export function firstAbove(isString: bool, keys: usize, from: i32, to: i32, bound: usize): i32 {
  let low = from;
  let high = to;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (compareKeyCells(isString, keys + ((<usize>middle) << 3), bound) > 0) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** Lists the rows whose key is at most the one at `bound`, and gives how many; the others go to `above`. */
export function splitAt(isString: bool, keys: usize, bound: usize, within: usize, above: usize, count: i32): i32 {
  const limit = load<i64>(bound);
  let found = 0;
  for (let i = 0; i < count; i++) {
    setIndex(within, found, i);
    setIndex(above, i - found, i);
    found += <i32>(isString ? compareStrings(cell(keys, i), limit) <= 0 : cell(keys, i) <= limit);
  }
  return found;
}

/** Gives NULL rows the least key or the greatest. */
export function placeNulls(data: usize, valid: usize, nullsFirst: bool, out: usize, count: i32): void {
  const place = nullsFirst ? i64.MIN_VALUE : i64.MAX_VALUE;
  for (let i = 0; i < count; i++) setCell(out, i, select<i64>(cell(data, i), place, load<u8>(valid + i)));
}
