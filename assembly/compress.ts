import { copyShort } from './cells';
import { writeVarint } from './encode';

/** A match lies within one block, so that its distance fits two bytes. */
const BLOCK_BYTES = 65536;
const TABLE_BITS = 14;
const TABLE = memory.data(2 << TABLE_BITS, 16);
/** A page's start tells whether the rest is worth trying. */
const TRIAL_BYTES = 8192;

function writeLiteral(out: usize, from: usize, length: i32): usize {
  const last = length - 1;
  if (last < 60) {
    store<u8>(out, last << 2);
    inline.always(copyShort(out + 1, from, length));
    return out + 1 + length;
  }
  const lengthBytes = (39 - clz(last)) >> 3;
  store<u8>(out, (59 + lengthBytes) << 2);
  store<i32>(out, last, 1);
  memory.copy(out + 1 + lengthBytes, from, length);
  return out + 1 + lengthBytes + length;
}

function writeMatch(out: usize, distance: i32, length: i32): usize {
  if (length < 12 && distance < 2048) {
    store<u16>(out, 1 | ((length - 4) << 2) | ((distance >> 8) << 5) | (distance << 8));
    return out + 2;
  }
  let at = out;
  for (let left = length; left > 0; left -= 64, at += 3)
    store<i32>(at, 2 | ((min(left, 64) - 1) << 2) | (distance << 8));
  return at;
}

function compressBlock(input: usize, length: i32, out: usize): usize {
  const end = input + length;
  const bits = min(TABLE_BITS, 32 - clz(length));
  memory.fill(TABLE, 0, 2 << bits);
  let to = out;
  let literal = input;
  // The longer it goes without a match, the further it steps.
  for (let at = input + 1, misses = 32; at + 4 <= end; ) {
    const word = load<u32>(at);
    const slot = TABLE + (((word * 0x1e35a7bd) >> (32 - bits)) << 1);
    const earlier = input + load<u16>(slot);
    store<u16>(slot, at - input);
    if (load<u32>(earlier) !== word) {
      at += misses++ >> 5;
      continue;
    }
    let same: usize = 4;
    for (let differing: u64 = 0; differing === 0 && at + same < end; same += <usize>(ctz(differing) >> 3))
      differing = load<u64>(earlier + same) ^ load<u64>(at + same);
    same = min(same, end - at);
    if (literal < at) to = inline.always(writeLiteral(to, literal, <i32>(at - literal)));
    to = inline.always(writeMatch(to, <i32>(at - earlier), <i32>same));
    literal = at += same;
    misses = 32;
  }
  return literal < end ? writeLiteral(to, literal, <i32>(end - literal)) : to;
}

function shrinks(length: i32, compressed: usize): bool {
  return <i32>compressed < length - length / 10;
}

/**
 * Gives the end of the output, which needs a sixth more room than the input. Bytes that would shrink by under a tenth
 * become one literal, which a reader only has to copy.
 */
export function compressSnappy(input: usize, length: i32, out: usize): usize {
  const start = writeVarint(out, length);
  if (length === 0) return start;
  let to = start;
  if (length > 2 * TRIAL_BYTES && !shrinks(TRIAL_BYTES, compressBlock(input + (length >> 1), TRIAL_BYTES, to) - to))
    return writeLiteral(start, input, length);
  for (let done = 0; done < length; done += BLOCK_BYTES)
    to = compressBlock(input + done, min(BLOCK_BYTES, length - done), to);
  return shrinks(length, to - start) ? to : writeLiteral(start, input, length);
}
