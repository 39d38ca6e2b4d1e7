// Turns a page of plainly encoded values into cells. The caller has checked the length of a page of fixed-width values.
import { cell, setCell, setDouble, stringOf } from './cells';

const JULIAN_1970: i64 = 2440588;
const MICROS_PER_DAY: i64 = 86400000000;

export function readInt32s(input: usize, out: usize, count: i32): void {
  for (let i: usize = 0; i < <usize>count; i += 2) v128.store(out + (i << 3), v128.load32x2_s(input + (i << 2)));
}

export function readFloats(input: usize, out: usize, count: i32): void {
  for (let i = 0; i < count; i++) setDouble(out, i, load<f32>(input + ((<usize>i) << 2)));
}

export function readBooleans(input: usize, out: usize, count: i32): void {
  for (let i = 0; i < count; i++) setCell(out, i, (<i32>load<u8>(input + (i >> 3)) >> (i & 7)) & 1);
}

/** Spark's sum wraps around for far dates as it writes them, and wraps back here. */
export function readInt96s(input: usize, out: usize, count: i32): void {
  for (let i = 0; i < count; i++) {
    const at = input + i * 12;
    setCell(out, i, (<i64>load<i32>(at, 8) - JULIAN_1970) * MICROS_PER_DAY + load<i64>(at) / 1000);
  }
}

export function millisToMicros(data: usize, count: i32): bool {
  for (let i = 0; i < count; i++) {
    const millis = cell(data, i);
    if (millis > i64.MAX_VALUE / 1000 || millis < i64.MIN_VALUE / 1000) return false;
    setCell(data, i, millis * 1000);
  }
  return true;
}

export function readByteArrays(input: usize, length: i32, out: usize, count: i32): bool {
  const end = input + length;
  let at = input;
  for (let i = 0; i < count; i++) {
    if (end - at < 4) return false;
    const size = load<u32>(at);
    at += 4;
    if (size > end - at) return false;
    setCell(out, i, stringOf(at, size));
    at += size;
  }
  return true;
}

export function readFixedArrays(input: usize, size: i32, out: usize, count: i32): void {
  for (let i = 0; i < count; i++) setCell(out, i, stringOf(input + i * size, size));
}

/** Reads byte arrays as big-endian integers. False if one is too long. */
export function readDecimals(arrays: usize, out: usize, isWide: bool, count: i32): bool {
  for (let i = 0; i < count; i++) {
    const at = <usize>cell(arrays, i);
    const size = <i32>(cell(arrays, i) >>> 32);
    if (size > 16) return false;
    let high: i64 = size === 0 ? 0 : <i64>load<i8>(at) >> 63;
    let low = high;
    if (size > 8) {
      high = bswap(load<i64>(at)) >> ((16 - size) << 3);
      low = bswap(load<i64>(at + size - 8));
    } else if (size > 0) low = bswap(load<i64>(at)) >> ((8 - size) << 3);
    if (isWide) {
      setCell(out, 2 * i, low);
      setCell(out, 2 * i + 1, high);
    } else if (high === low >> 63) setCell(out, i, low);
    else return false;
  }
  return true;
}
