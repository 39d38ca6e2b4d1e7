// Turns cells into Parquet's plain encoding. Each loop skips NULLs and gives the number of bytes that it wrote.
import { addressOf, cell, copyShort, double, isSet, lengthOf } from './cells';

export function packMask(mask: usize, out: usize, count: i32): i32 {
  for (let i = 0; i < count; i += 16) store<u16>(out + (i >> 3), i8x16.bitmask(i8x16.shl(v128.load(mask + i), 7)));
  if (count & 7) store<u8>(out + (count >> 3), <i32>load<u8>(out + (count >> 3)) & ((1 << (count & 7)) - 1));
  return (count + 7) >> 3;
}

/** `size` is 4 or 8. */
export function writeIntegers(size: i32, data: usize, valid: usize, out: usize, count: i32): i32 {
  let at = out;
  for (let i = 0; i < count; i++) {
    store<i64>(at, cell(data, i));
    at += size * <i32>isSet(valid, i);
  }
  return <i32>(at - out);
}

export function writeFloats(data: usize, valid: usize, out: usize, count: i32): i32 {
  let at = out;
  for (let i = 0; i < count; i++) {
    store<f32>(at, <f32>double(data, i));
    at += 4 * <i32>isSet(valid, i);
  }
  return <i32>(at - out);
}

export function writeBooleans(data: usize, valid: usize, out: usize, count: i32): i32 {
  let bit = 0;
  memory.fill(out, 0, (count >> 3) + 1);
  for (let i = 0; i < count; i++) {
    store<u8>(out + (bit >> 3), load<u8>(out + (bit >> 3)) | ((<i32>cell(data, i)) << (bit & 7)));
    bit += <i32>isSet(valid, i);
  }
  return (bit + 7) >> 3;
}

export function writeWide(data: usize, valid: usize, out: usize, count: i32): i32 {
  let at = out;
  for (let i = 0; i < count; i++) {
    store<i64>(at, bswap(cell(data, 2 * i + 1)));
    store<i64>(at, bswap(cell(data, 2 * i)), 8);
    at += 16 * <i32>isSet(valid, i);
  }
  return <i32>(at - out);
}

export function writeByteArrays(data: usize, valid: usize, out: usize, count: i32): i32 {
  let at = out;
  for (let i = 0; i < count; i++) {
    if (!isSet(valid, i)) continue;
    const text = cell(data, i);
    store<i32>(at, lengthOf(text));
    inline.always(copyShort(at + 4, addressOf(text), lengthOf(text)));
    at += 4 + lengthOf(text);
  }
  return <i32>(at - out);
}
