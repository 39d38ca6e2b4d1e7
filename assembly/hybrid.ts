// Parquet's mix of repeated and bit-packed runs, read a vector at a time.
import { cell, setCell } from './cells';
import { MAX_UNPACKED, UNPACKED, unpack } from './unpack';

// The fields of a reader's state, which takes 32 bytes.
const NEXT = 0;
const END = 4;
const WIDTH = 8;
const LEFT = 12;
/** The address of a packed run, or 0 in a repeated one. */
const PACKED = 16;
/** The next bit of a packed run, or the value of a repeated one. */
const PLACE = 20;

const MAX_RUN: u64 = 0x7fffffff;

export function openHybrid(state: usize, start: usize, length: i32, width: i32): void {
  store<usize>(state, start, NEXT);
  store<usize>(state, start + length, END);
  store<i32>(state, width, WIDTH);
  store<i32>(state, 0, LEFT);
}

/** Moves on to a run that has values left. */
function findRun(state: usize): bool {
  const end = load<usize>(state, END);
  const width: u64 = load<u32>(state, WIDTH);
  let at = load<usize>(state, NEXT);
  let count: u64 = 0;
  while (count === 0) {
    let header: u64 = 0;
    for (let shift: u64 = 0; ; shift += 7) {
      if (at >= end || shift > 28) return false;
      const byte: u64 = load<u8>(at++);
      header |= (byte & 127) << shift;
      if (byte < 128) break;
    }
    count = header >> 1;
    const isPacked = (header & 1) !== 0;
    let bytes = isPacked ? count * width : (width + 7) >> 3;
    if (isPacked) count <<= 3;
    if (bytes > end - at) {
      if (!isPacked) return false;
      // Some writers leave the padding off the last group.
      bytes = end - at;
      count = (bytes << 3) / width;
    }
    store<usize>(state, isPacked ? at : 0, PACKED);
    store<u32>(state, isPacked ? 0 : <u32>(load<u64>(at) & (((<u64>1) << (bytes << 3)) - 1)), PLACE);
    at += <usize>bytes;
  }
  store<usize>(state, at, NEXT);
  store<i32>(state, <i32>min(count, MAX_RUN), LEFT);
  return true;
}

function bitsAt(packed: usize, bit: u32): u64 {
  return load<u64>(packed + (bit >> 3)) >> (bit & 7);
}

/** Reads one-bit levels into a mask, and gives how many are set, or -1. The mask is not written if one run sets them all. */
export function readLevels(state: usize, mask: usize, count: i32): i32 {
  let set = 0;
  for (let done = 0; done < count; ) {
    if (load<i32>(state, LEFT) === 0 && !findRun(state)) return -1;
    const taken = min(count - done, load<i32>(state, LEFT));
    const packed = load<usize>(state, PACKED);
    const place = load<u32>(state, PLACE);
    if (packed !== 0) {
      for (let i = 0; i < taken; i += 8) {
        const bits = bitsAt(packed, place + i) & (((<u64>1) << min(8, taken - i)) - 1);
        const bytes = (((bits * 0x0101010101010101) & 0x8040201008040201) + 0x7f7f7f7f7f7f7f7f) >> 7;
        store<u64>(mask + done + i, bytes & 0x0101010101010101);
        set += <i32>popcnt(bits);
      }
      store<u32>(state, place + taken, PLACE);
    } else {
      if (place > 1) return -1;
      const fill = i8x16.splat(<i8>place);
      if (taken < count || place === 0) for (let i = 0; i < taken; i += 16) v128.store(mask + done + i, fill);
      set += taken * place;
    }
    store<i32>(state, load<i32>(state, LEFT) - taken, LEFT);
    done += taken;
  }
  return set;
}

/** Swaps the codes that have been unpacked for their cells. */
function lookUp(dictionary: usize, size: u32, out: usize, count: i32): bool {
  const end = UNPACKED + ((<usize>count) << 2);
  let at = UNPACKED;
  let to = out;
  for (; at + 16 <= end; at += 16, to += 32) {
    if (v128.any_true(i32x4.ge_u(v128.load(at), i32x4.splat(size)))) return false;
    store<i64>(to, cell(dictionary, load<i32>(at)));
    store<i64>(to, cell(dictionary, load<i32>(at, 4)), 8);
    store<i64>(to, cell(dictionary, load<i32>(at, 8)), 16);
    store<i64>(to, cell(dictionary, load<i32>(at, 12)), 24);
  }
  for (; at < end; at += 4, to += 8) {
    if (load<u32>(at) >= size) return false;
    store<i64>(to, cell(dictionary, load<i32>(at)));
  }
  return true;
}

/** Reads codes, and writes the cells that they stand for. */
export function readCodes(state: usize, dictionary: usize, size: u32, out: usize, count: i32): bool {
  const width = load<u32>(state, WIDTH);
  for (let done = 0; done < count; ) {
    if (load<i32>(state, LEFT) === 0 && !findRun(state)) return false;
    const taken = min(min(count - done, MAX_UNPACKED), load<i32>(state, LEFT));
    const packed = load<usize>(state, PACKED);
    const place = load<u32>(state, PLACE);
    const to = out + ((<usize>done) << 3);
    if (packed !== 0) {
      unpack(packed, place, width, UNPACKED, taken);
      if (!lookUp(dictionary, size, to, taken)) return false;
      store<u32>(state, place + taken * width, PLACE);
    } else {
      if (place >= size) return false;
      const pair = i64x2.splat(cell(dictionary, place));
      for (let i = 0; i < taken; i += 2) v128.store(to + ((<usize>i) << 3), pair);
    }
    store<i32>(state, load<i32>(state, LEFT) - taken, LEFT);
    done += taken;
  }
  return true;
}

/** Reads codes as they are, and ends them with zeros for loops that read a few too many. False unless all are below `size`. */
export function readIndexes(state: usize, size: u32, out: usize, count: i32): bool {
  const width = load<u32>(state, WIDTH);
  for (let done = 0; done < count; ) {
    if (load<i32>(state, LEFT) === 0 && !findRun(state)) return false;
    const taken = min(count - done, load<i32>(state, LEFT));
    const packed = load<usize>(state, PACKED);
    const place = load<u32>(state, PLACE);
    const to = out + ((<usize>done) << 2);
    if (packed !== 0) {
      unpack(packed, place, width, to, taken);
      store<u32>(state, place + taken * width, PLACE);
    } else for (let i = 0; i < taken; i += 4) v128.store(to + ((<usize>i) << 2), i32x4.splat(place));
    store<i32>(state, load<i32>(state, LEFT) - taken, LEFT);
    done += taken;
  }
  const end = out + ((<usize>count) << 2);
  let greatest = i32x4.splat(0);
  v128.store(end, greatest);
  v128.store(end, greatest, 16);
  for (let at = out; at < end; at += 32)
    greatest = i32x4.max_u(greatest, i32x4.max_u(v128.load(at), v128.load(at, 16)));
  return !v128.any_true(i32x4.ge_u(greatest, i32x4.splat(size)));
}

/** Moves the `present` cells at `values` to the rows that the mask sets, and clears the others. */
export function spread(values: usize, present: i32, mask: usize, out: usize, count: i32): void {
  let next = present;
  for (let row = count - 1; row >= 0; row--) {
    const set: i32 = load<u8>(mask + row);
    next -= set;
    setCell(out, row, cell(values, next) & -(<i64>set));
  }
}

export function spreadWide(values: usize, present: i32, mask: usize, out: usize, count: i32): void {
  let next = present;
  for (let row = count - 1; row >= 0; row--) {
    const set: i32 = load<u8>(mask + row);
    next -= set;
    v128.store(out + ((<usize>row) << 4), v128.and(v128.load(values + ((<usize>next) << 4)), i32x4.splat(-set)));
  }
}
