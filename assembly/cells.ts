// Vectors hold eight bytes a row, or sixteen for wide decimals. A string is its address, then its length, in one cell.
// Masks hold a byte a row, and an absent one is address 0. Every block has spare bytes at both ends, so a loop may overrun a little.

export function cell(data: usize, row: i32): i64 {
  return load<i64>(data + ((<usize>row) << 3));
}

export function setCell(data: usize, row: i32, value: i64): void {
  store<i64>(data + ((<usize>row) << 3), value);
}

export function double(data: usize, row: i32): f64 {
  return load<f64>(data + ((<usize>row) << 3));
}

export function setDouble(data: usize, row: i32, value: f64): void {
  store<f64>(data + ((<usize>row) << 3), value);
}

export function index(indexes: usize, row: i32): i32 {
  return load<i32>(indexes + ((<usize>row) << 2));
}

export function setIndex(indexes: usize, row: i32, value: i32): void {
  store<i32>(indexes + ((<usize>row) << 2), value);
}

export function isSet(mask: usize, row: i32): bool {
  return mask === 0 || load<u8>(mask + row) !== 0;
}

/** All ones in each of two cells whose row the mask sets. */
export function pairMask(mask: usize, row: i32): v128 {
  const bytes = v128.load32_zero(mask + row);
  return i8x16.neg(i8x16.shuffle(bytes, bytes, 0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 1));
}

export function stringOf(address: usize, length: i32): i64 {
  return <i64>address | ((<i64>length) << 32);
}

export function addressOf(text: i64): usize {
  return <usize>text;
}

export function lengthOf(text: i64): i32 {
  return <i32>(text >>> 32);
}

/** Faster than `memory.copy` for short runs. It may write up to 15 bytes too many. */
export function copyShort(to: usize, from: usize, length: i32): void {
  let done = 0;
  do {
    v128.store(to + done, v128.load(from + done));
    done += 16;
  } while (done < length);
}
