// Each loop writes the least and then the greatest of some values, of which there is at least one and none is NULL.
import { cell, double, index, setCell, setDouble, setIndex } from './cells';
import { compareStrings } from './strings';

export function boundIntegers(data: usize, out: usize, count: i32): void {
  let least = cell(data, 0);
  let greatest = least;
  for (let i = 1; i < count; i++) {
    least = min(least, cell(data, i));
    greatest = max(greatest, cell(data, i));
  }
  setCell(out, 0, least);
  setCell(out, 1, greatest);
}

/** With a NaN among them, the greatest is NaN. */
export function boundDoubles(data: usize, out: usize, count: i32): void {
  let least = f64x2.splat(double(data, count - 1));
  let greatest = least;
  let nans = f64x2.ne(least, least);
  for (let i = 0; i + 1 < count; i += 2) {
    const pair = v128.load(data + ((<usize>i) << 3));
    least = f64x2.pmin(least, pair);
    greatest = f64x2.pmax(greatest, pair);
    nans = v128.or(nans, f64x2.ne(pair, pair));
  }
  setDouble(out, 0, min(f64x2.extract_lane(least, 0), f64x2.extract_lane(least, 1)));
  setDouble(out, 1, v128.any_true(nans) ? NaN : max(f64x2.extract_lane(greatest, 0), f64x2.extract_lane(greatest, 1)));
}

function isBelow(a: usize, b: usize): bool {
  return load<i64>(a, 8) === load<i64>(b, 8) ? load<u64>(a) < load<u64>(b) : load<i64>(a, 8) < load<i64>(b, 8);
}

export function boundWide(data: usize, out: usize, count: i32): void {
  let least = data;
  let greatest = data;
  for (let at = data; at < data + ((<usize>count) << 4); at += 16) {
    if (isBelow(at, least)) least = at;
    if (isBelow(greatest, at)) greatest = at;
  }
  v128.store(out, v128.load(least));
  v128.store(out, v128.load(greatest), 16);
}

/** Given the strings' `codes`, it compares each once, and sets its entry in `seen` to `stamp`. */
export function boundStrings(data: usize, codes: usize, seen: usize, stamp: i32, out: usize, count: i32): void {
  let least = cell(data, 0);
  let greatest = least;
  for (let i = 1; i < count; i++) {
    if (codes !== 0) {
      if (index(seen, index(codes, i)) === stamp) continue;
      setIndex(seen, index(codes, i), stamp);
    }
    const text = cell(data, i);
    if (inline.always(compareStrings(text, greatest)) > 0) greatest = text;
    else if (inline.always(compareStrings(text, least)) < 0) least = text;
  }
  setCell(out, 0, least);
  setCell(out, 1, greatest);
}
