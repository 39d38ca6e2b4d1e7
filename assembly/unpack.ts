// Parquet's bit-packing, which dictionary codes and deltas share.
import { setIndex } from './cells';

export const MAX_UNPACKED = 1024;
/** Room for `unpack` to write that many indexes. */
export const UNPACKED = memory.data(4 * MAX_UNPACKED + 32, 16);
/** Up to this width, a value lies within four bytes wherever it starts. */
const MAX_LANE_BITS = 25;

/** For four values that start at these bits: the bytes that each lane takes. */
function laneBytes(starts: v128): v128 {
  return i32x4.add(i32x4.mul(i32x4.shr_u(starts, 3), i32x4.splat(0x01010101)), i32x4.splat(0x03020100));
}

/** The factors that bring each value to the top of its lane, since lanes cannot be shifted by unlike amounts. */
function laneFactors(starts: v128, width: u32): v128 {
  const powers = i32x4(0x10204080, 0x01020408, 0, 0);
  const shifts = v128.or(v128.and(starts, i32x4.splat(7)), i32x4.splat(0x7f7f7f00));
  return width === 0 ? i32x4.splat(0) : i32x4.shl(i8x16.swizzle(powers, shifts), MAX_LANE_BITS - width);
}

/** Unpacks values of at most 32 bits, from the bit `start` on. It may write up to seven too many. */
export function unpack(packed: usize, start: u32, width: u32, out: usize, count: i32): void {
  if (width > <u32>MAX_LANE_BITS) {
    for (let i = 0, bit = start; i < count; i++, bit += width)
      setIndex(out, i, <i32>((load<u64>(packed + (bit >> 3)) >> (bit & 7)) & (((<u64>1) << width) - 1)));
    return;
  }
  const steps = i32x4.mul(i32x4(0, 1, 2, 3), i32x4.splat(width));
  const fifth = (start & 7) + 4 * width;
  const lowStarts = i32x4.add(steps, i32x4.splat(start & 7));
  const highStarts = i32x4.add(steps, i32x4.splat(fifth & 7));
  const lowBytes = inline.always(laneBytes(lowStarts));
  const highBytes = inline.always(laneBytes(highStarts));
  const lowFactors = inline.always(laneFactors(lowStarts, width));
  const highFactors = inline.always(laneFactors(highStarts, width));
  const end = out + ((<usize>count) << 2);
  // Eight values take `width` bytes, so each eight lie as the first do.
  for (let to = out, at = packed + (start >> 3); to < end; to += 32, at += width) {
    const low = i8x16.swizzle(v128.load(at), lowBytes);
    const high = i8x16.swizzle(v128.load(at + (fifth >> 3)), highBytes);
    v128.store(to, i32x4.shr_u(i32x4.mul(low, lowFactors), 32 - width));
    v128.store(to, i32x4.shr_u(i32x4.mul(high, highFactors), 32 - width), 16);
  }
}
