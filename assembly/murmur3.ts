// Spark's 32-bit Murmur3, as in `src/hashing/murmur3.ts`. Each column's hash seeds the next, and a NULL leaves it.
import { addressOf, cell, double, index, isSet, lengthOf, setCell, setIndex } from './cells';

// The forms in which Spark hashes a value.
const INT = 0;
const LONG = 1;
const FLOAT = 2;
const DOUBLE = 3;
const WIDE = 4;

const BIG_ENDIAN = memory.data(16);

function mix(hash: u32, word: u32): u32 {
  return rotl<u32>(hash ^ (rotl<u32>(word * 0xcc9e2d51, 15) * 0x1b873593), 13) * 5 + 0xe6546b64;
}

function finish(hash: u32, length: u32): u32 {
  let bits = hash ^ length;
  bits = (bits ^ (bits >> 16)) * 0x85ebca6b;
  bits = (bits ^ (bits >> 13)) * 0xc2b2ae35;
  return bits ^ (bits >> 16);
}

function hashLong(value: i64, seed: u32): u32 {
  return inline.always(finish(inline.always(mix(inline.always(mix(seed, <u32>value)), <u32>(value >> 32))), 8));
}

function hashBytes(start: usize, length: i32, seed: u32): u32 {
  let hash = seed;
  let i = 0;
  for (; i + 4 <= length; i += 4) hash = inline.always(mix(hash, load<u32>(start + i)));
  for (; i < length; i++) hash = inline.always(mix(hash, <i32>load<i8>(start + i)));
  return inline.always(finish(hash, length));
}

/** As the shortest two's complement. */
function hashWide(low: i64, high: i64, seed: u32): u32 {
  const sign = high >> 63;
  const signBits = high === sign ? 64 + clz(low ^ sign) : clz(high ^ sign);
  const skipped = <i32>(signBits - 1) >> 3;
  setCell(BIG_ENDIAN, 0, bswap(high));
  setCell(BIG_ENDIAN, 1, bswap(low));
  return hashBytes(BIG_ENDIAN + skipped, 16 - skipped, seed);
}

function hashRow(form: i32, data: usize, row: i32, seed: u32): u32 {
  if (form === INT) return inline.always(finish(inline.always(mix(seed, <u32>cell(data, row))), 4));
  if (form === LONG) return inline.always(hashLong(cell(data, row), seed));
  if (form === WIDE) return hashWide(cell(data, 2 * row), cell(data, 2 * row + 1), seed);
  if (form > WIDE) return inline.always(hashBytes(addressOf(cell(data, row)), lengthOf(cell(data, row)), seed));
  // Every NaN hashes alike, and -0.0 as 0.0.
  const value = double(data, row) === 0 ? 0 : double(data, row);
  const isNumber = value <= Infinity;
  if (form === DOUBLE) return hashLong(isNumber ? reinterpret<i64>(value) : (<i64>0x7ff8) << 48, seed);
  return form === FLOAT ? finish(mix(seed, isNumber ? reinterpret<u32>(<f32>value) : 0x7fc00000), 4) : seed;
}

export function hashColumn(form: i32, data: usize, valid: usize, hashes: usize, count: i32): void {
  for (let i = 0; i < count; i++)
    if (isSet(valid, i)) setIndex(hashes, i, inline.always(hashRow(form, data, i, index(hashes, i))));
}

export function hashesToBuckets(hashes: usize, buckets: i32, out: usize, count: i32): void {
  for (let i = 0; i < count; i++) {
    const rest = index(hashes, i) % buckets;
    setCell(out, i, rest + (buckets & (rest >> 31)));
  }
}
