// Parquet's DELTA_BINARY_PACKED.
import { setCell } from './cells';
import { MAX_UNPACKED, UNPACKED, unpack } from './unpack';

let cursor: usize = 0;

/** Past the end it leaves the cursor beyond `end`, which the caller checks. */
function varint(end: usize): u64 {
  let value: u64 = 0;
  for (let shift: u64 = 0; shift < 70 && cursor < end; shift += 7) {
    const byte: u64 = load<u8>(cursor++);
    value |= (byte & 127) << shift;
    if (byte < 128) return value;
  }
  cursor = end + 1;
  return 0;
}

function zigzag(end: usize): i64 {
  const value = varint(end);
  return (value >> 1) ^ -(value & 1);
}

/** Adds up the deltas that have been unpacked. It may write up to three cells too many. */
function addUnpacked(least: i64, first: i64, out: usize, count: i32): i64 {
  const end = UNPACKED + ((<usize>count) << 2);
  let value = first;
  for (let at = UNPACKED, to = out; at < end; at += 16, to += 32) {
    value += least + <i64>load<u32>(at);
    store<i64>(to, value);
    value += least + <i64>load<u32>(at, 4);
    store<i64>(to, value, 8);
    value += least + <i64>load<u32>(at, 8);
    store<i64>(to, value, 16);
    value += least + <i64>load<u32>(at, 12);
    store<i64>(to, value, 24);
  }
  return value;
}

function addPacked(packed: usize, width: u32, least: i64, first: i64, out: usize, count: i32): i64 {
  const mask: u64 = width === 64 ? u64.MAX_VALUE : ((<u64>1) << width) - 1;
  let value = first;
  for (let i = 0, bit: u32 = 0; i < count; i++, bit += width) {
    const at = packed + (bit >> 3);
    let bits = load<u64>(at) >> (bit & 7);
    if (width > 56) bits |= ((<u64>load<u8>(at, 8)) << 56) << (8 - (bit & 7));
    value += least + (bits & mask);
    setCell(out, i, value);
  }
  return value;
}

/** The sums of an INT32 column wrap around. */
function wrapToInt32(data: usize, count: i32): void {
  for (let at = data; at < data + ((<usize>count) << 3); at += 16) {
    const pair = v128.load(at);
    v128.store(at, i64x2.extend_low_i32x4_s(i32x4.shuffle(pair, pair, 0, 2, 0, 2)));
  }
}

/** Decodes a page of at most `room` values, and gives how many it has, or -1. */
export function readDeltas(input: usize, length: i32, isInt32: bool, out: usize, room: i32): i32 {
  const end = input + length;
  cursor = input;
  const blockSize = varint(end);
  const miniblocks = varint(end);
  const stated = varint(end);
  let value = zigzag(end);
  if (cursor > end || stated > <u64>room || blockSize > 1 << 20 || miniblocks === 0) return -1;
  const each = <i32>(blockSize / miniblocks);
  if (each === 0 || each % 8 !== 0) return -1;
  const count = <i32>stated;
  setCell(out, 0, value);
  for (let done = 1; done < count; ) {
    const least = zigzag(end);
    const widths = cursor;
    cursor += <usize>miniblocks;
    if (cursor > end) return -1;
    for (let block = 0; block < <i32>miniblocks && done < count; block++) {
      const width: u32 = load<u8>(widths + block);
      const taken = min(each, count - done);
      if (width > 64 || cursor + ((taken * width + 7) >> 3) > end) return -1;
      const to = out + ((<usize>done) << 3);
      if (width <= 32 && taken <= MAX_UNPACKED) {
        unpack(cursor, 0, width, UNPACKED, taken);
        value = inline.always(addUnpacked(least, value, to, taken));
      } else value = inline.always(addPacked(cursor, width, least, value, to, taken));
      cursor += (each >> 3) * width;
      done += taken;
    }
  }
  if (isInt32) wrapToInt32(out, count);
  return count;
}
