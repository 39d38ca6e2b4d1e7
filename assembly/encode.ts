// Turns cells, none of them NULL, into Parquet's encodings. Each loop gives the address after what it wrote.
import { addressOf, cell, copyShort, double, index, lengthOf, setCell, setIndex } from './cells';
import { compareStrings, hashString } from './strings';

export function packMask(mask: usize, out: usize, count: i32): usize {
  for (let i = 0; i < count; i += 16) store<u16>(out + (i >> 3), i8x16.bitmask(i8x16.shl(v128.load(mask + i), 7)));
  if (count & 7) store<u8>(out + (count >> 3), <i32>load<u8>(out + (count >> 3)) & ((1 << (count & 7)) - 1));
  return out + ((count + 7) >> 3);
}

export function writeInt32s(data: usize, out: usize, count: i32): usize {
  for (let i = 0; i < count; i++) setIndex(out, i, <i32>cell(data, i));
  return out + (count << 2);
}

export function writeInt64s(data: usize, out: usize, count: i32): usize {
  memory.copy(out, data, count << 3);
  return out + (count << 3);
}

export function writeFloats(data: usize, out: usize, count: i32): usize {
  for (let i = 0; i < count; i++) store<f32>(out + (i << 2), <f32>double(data, i));
  return out + (count << 2);
}

export function writeBooleans(data: usize, out: usize, count: i32): usize {
  return packBits<u64>(data, 1, out, count);
}

export function writeWide(data: usize, out: usize, count: i32): usize {
  for (let i = 0; i < count; i++) {
    setCell(out, 2 * i, bswap(cell(data, 2 * i + 1)));
    setCell(out, 2 * i + 1, bswap(cell(data, 2 * i)));
  }
  return out + (count << 4);
}

export function writeByteArrays(data: usize, out: usize, count: i32): usize {
  let at = out;
  for (let i = 0; i < count; i++) {
    const text = cell(data, i);
    store<i32>(at, lengthOf(text));
    inline.always(copyShort(at + 4, addressOf(text), lengthOf(text)));
    at += 4 + lengthOf(text);
  }
  return at;
}

export function writeVarint(out: usize, value: u64): usize {
  let at = out;
  let rest = value;
  for (; rest >= 128; rest >>= 7) store<u8>(at++, rest | 128);
  store<u8>(at, rest);
  return at + 1;
}

function writeZigzag(out: usize, value: i64): usize {
  return writeVarint(out, (value << 1) ^ (value >> 63));
}

function packBits<T>(values: usize, width: u64, out: usize, count: i32): usize {
  let at = out;
  let word: u64 = 0;
  let used: u64 = 0;
  for (let i = 0; i < count; i++) {
    const value = <u64>load<T>(values + i * sizeof<T>());
    word |= value << used;
    store<u64>(at, word);
    const total = used + width;
    // Only values of over 56 bits can overflow the word.
    if (sizeof<T>() === 8 && total >= 64) {
      word = (value >> 1) >> (63 - used);
      store<u64>(at, word, 8);
    } else word >>= total & 56;
    at += <usize>(total >> 3);
    used = total & 7;
  }
  return at + <usize>(used > 0);
}

/** Packs values as a run of `padded` of them. */
function packPadded<T>(values: usize, width: i32, out: usize, count: i32, padded: i32): usize {
  const packed = packBits<T>(values, width, out, count);
  const end = out + (padded >> 3) * width;
  if (packed < end) memory.fill(packed, 0, end - packed);
  return end;
}

/** Shorter repeats are left packed, since a reader is fastest on long runs. */
const MIN_REPEATS = 48;

/** Once a NULL has left DuckDB in the middle of a byte, it reads the rest of that run a value at a time. */
const MAX_PACKED = 256;

function writePackedRuns(codes: usize, from: i32, to: i32, width: i32, out: usize): usize {
  let at = out;
  for (let first = from; first < to; first += MAX_PACKED) {
    const count = min(MAX_PACKED, to - first);
    const groups = (count + 7) >> 3;
    at = packPadded<u32>(codes + (first << 2), width, writeVarint(at, (groups << 1) | 1), count, groups << 3);
  }
  return at;
}

/** A dictionary's codes, as narrow as this page allows, in repeated and bit-packed runs. */
export function writeCodes(codes: usize, out: usize, count: i32): usize {
  let bits = 1;
  for (let i = 0; i < count; i++) bits |= index(codes, i);
  const width = 32 - clz(bits);
  store<u8>(out, width);
  let at = out + 1;
  let start = 0;
  for (let i = 0; i + MIN_REPEATS <= count; ) {
    const code = index(codes, i);
    let end = i + 1;
    if (code === index(codes, i + MIN_REPEATS - 1)) while (end < count && index(codes, end) === code) end++;
    if (end - i < MIN_REPEATS) {
      i += 8;
      continue;
    }
    at = writeVarint(writePackedRuns(codes, start, i, width, at), (end - i) << 1);
    store<i32>(at, code);
    at += (width + 7) >> 3;
    start = i = end;
  }
  return writePackedRuns(codes, start, count, width, at);
}

const BLOCK = 1024;
const MINIBLOCK = 128;
const DELTAS = memory.data(8 * BLOCK, 16);

/** DELTA_BINARY_PACKED. The differences of an INT32 column wrap around in 32 bits, as its readers' sums do. */
export function writeDeltas(data: usize, isInt32: bool, out: usize, count: i32): usize {
  const unused: i64 = isInt32 ? 32 : 0;
  let at = writeVarint(writeVarint(writeVarint(out, BLOCK), BLOCK / MINIBLOCK), count);
  at = writeZigzag(at, count > 0 ? cell(data, 0) : 0);
  for (let first = 1; first < count; first += BLOCK) {
    const size = min(BLOCK, count - first);
    let least = i64.MAX_VALUE;
    for (let i = 0; i < size; i++) {
      const delta = ((cell(data, first + i) - cell(data, first + i - 1)) << unused) >> unused;
      setCell(DELTAS, i, delta);
      least = min(least, delta);
    }
    const widths = writeZigzag(at, least);
    store<u64>(widths, 0);
    at = widths + BLOCK / MINIBLOCK;
    for (let from = 0; from < size; from += MINIBLOCK) {
      const deltas = DELTAS + (from << 3);
      const taken = min(MINIBLOCK, size - from);
      let bits: i64 = 0;
      for (let i = 0; i < taken; i++) {
        const above = cell(deltas, i) - least;
        setCell(deltas, i, above);
        bits |= above;
      }
      const width = 64 - <i32>clz(bits);
      store<u8>(widths + from / MINIBLOCK, width);
      if (width > 0) at = packPadded<u64>(deltas, width, at, taken, MINIBLOCK);
    }
  }
  return at;
}

/** If nearly all of this many rows differ, the rest are not worth a look. */
const TRIAL_ROWS = 24576;

function numberBy<Key>(data: usize, slots: usize, bits: i32, most: i32, values: usize, codes: usize, count: i32): i32 {
  const last = (1 << bits) - 1;
  let size = 0;
  for (let i = 0; i < count; i++) {
    const value = cell(data, i);
    const hash = isSigned<Key>()
      ? <u32>((<u64>(value ^ (value >>> 32)) * 0x9e3779b97f4a7c15) >> 32)
      : inline.always(hashString(value));
    let slot = <i32>(hash >> (32 - bits));
    let id = index(slots, slot);
    while (id !== 0) {
      const held = cell(values, id - 1);
      if (isSigned<Key>() ? held === value : inline.always(compareStrings(held, value)) === 0) break;
      slot = (slot + 1) & last;
      id = index(slots, slot);
    }
    if (id === 0) {
      if (size === most || (size === TRIAL_ROWS && i - size < TRIAL_ROWS / 10)) return -1;
      setCell(values, size, value);
      id = ++size;
      setIndex(slots, slot, id);
    }
    setIndex(codes, i, id - 1);
  }
  return size;
}

/** Lists the distinct cells, or strings, and writes each row's place among them. Gives how many, or -1 if over `most`. */
export function numberValues(
  isString: bool,
  data: usize,
  slots: usize,
  bits: i32,
  most: i32,
  values: usize,
  codes: usize,
  count: i32,
): i32 {
  memory.fill(slots, 0, 4 << bits);
  if (isString) return numberBy<u64>(data, slots, bits, most, values, codes, count);
  return numberBy<i64>(data, slots, bits, most, values, codes, count);
}
