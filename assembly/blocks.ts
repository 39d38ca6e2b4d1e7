// The form of a column in a writer's scratch files. Each loop gives the address after what it wrote or read.
import { addressOf, cell, copyShort, lengthOf, setCell, stringOf } from './cells';

/** The least value, then how many bytes each value's distance from it takes. */
const HEADER_BYTES = 9;

function pack<T>(data: usize, stride: i32, out: usize, count: i32): usize {
  const end = data + count * stride;
  let least = <i64>load<T>(data);
  let greatest = least;
  for (let from = data; from < end; from += stride) {
    least = min(least, <i64>load<T>(from));
    greatest = max(greatest, <i64>load<T>(from));
  }
  const width = (71 - <i32>clz(greatest - least)) >> 3;
  store<i64>(out, least);
  store<u8>(out, width, 8);
  let at = out + HEADER_BYTES;
  for (let from = data; from < end; from += stride, at += width) store<i64>(at, <i64>load<T>(from) - least);
  return at;
}

function unpack<T>(input: usize, out: usize, stride: i32, count: i32): usize {
  const least = load<i64>(input);
  const width: i32 = load<u8>(input, 8);
  const mask = width === 0 ? 0 : u64.MAX_VALUE >> (64 - 8 * width);
  let at = input + HEADER_BYTES;
  for (let to = out, end = out + count * stride; to < end; to += stride, at += width)
    store<T>(to, <T>(least + (load<u64>(at) & mask)));
  return at;
}

/** Takes the cells that lie `stride` bytes apart. */
export function packCells(data: usize, stride: i32, out: usize, count: i32): usize {
  return inline.always(pack<i64>(data, stride, out, count));
}

export function unpackCells(input: usize, out: usize, stride: i32, count: i32): usize {
  return inline.always(unpack<i64>(input, out, stride, count));
}

export function packIndexes(indexes: usize, out: usize, count: i32): usize {
  return inline.always(pack<i32>(indexes, 4, out, count));
}

export function unpackIndexes(input: usize, out: usize, count: i32): usize {
  return inline.always(unpack<i32>(input, out, 4, count));
}

/** Their lengths, then their bytes. */
export function packStrings(data: usize, out: usize, count: i32): usize {
  let at = pack<i32>(data + 4, 8, out, count);
  for (let i = 0; i < count; i++) {
    const text = cell(data, i);
    inline.always(copyShort(at, addressOf(text), lengthOf(text)));
    at += lengthOf(text);
  }
  return at;
}

/** The cells point into the input. */
export function unpackStrings(input: usize, out: usize, count: i32): usize {
  let at = unpackCells(input, out, 8, count);
  for (let i = 0; i < count; i++) {
    const length = <i32>cell(out, i);
    setCell(out, i, stringOf(at, length));
    at += length;
  }
  return at;
}

export function unpackMask(input: usize, mask: usize, count: i32): usize {
  for (let i = 0; i < count; i += 8) {
    const bits: u64 = load<u8>(input + (i >> 3));
    const bytes = (((bits * 0x0101010101010101) & 0x8040201008040201) + 0x7f7f7f7f7f7f7f7f) >> 7;
    store<u64>(mask + i, bytes & 0x0101010101010101);
  }
  return input + ((count + 7) >> 3);
}
