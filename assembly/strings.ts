import { addressOf, cell, copyShort, lengthOf, setCell, stringOf } from './cells';

/** Orders two strings by their bytes: negative, zero or positive. */
export function compareStrings(a: i64, b: i64): i32 {
  if (a === b) return 0;
  const shared = min(lengthOf(a), lengthOf(b));
  for (let i = 0; i < shared; i += 16) {
    const differing = i8x16.bitmask(i8x16.ne(v128.load(addressOf(a) + i), v128.load(addressOf(b) + i)));
    if (differing === 0) continue;
    const at = i + ctz(differing);
    if (at >= shared) break;
    return <i32>load<u8>(addressOf(a) + at) - <i32>load<u8>(addressOf(b) + at);
  }
  return lengthOf(a) - lengthOf(b);
}

export function hashString(text: i64): u32 {
  const length = lengthOf(text);
  let hash: u64 = length;
  for (let i = 0; i < length; i += 8) {
    const word = load<u64>(addressOf(text) + i) << (max(0, i + 8 - length) << 3);
    hash = (hash ^ word ^ (word >> 32)) * 0x9e3779b97f4a7c15;
    hash ^= hash >> 29;
  }
  return <u32>((hash * 0xbf58476d1ce4e5b9) >> 32);
}

export function totalLength(data: usize, count: i32): f64 {
  let total: i64 = 0;
  for (let i = 0; i < count; i++) total += lengthOf(cell(data, i));
  return <f64>total;
}

/** Copies the strings' bytes, one after another, and points `out` at the copies. */
export function copyStrings(data: usize, out: usize, bytes: usize, count: i32): void {
  let at = bytes;
  for (let i = 0; i < count; i++) {
    const text = cell(data, i);
    inline.always(copyShort(at, addressOf(text), lengthOf(text)));
    setCell(out, i, select<i64>(stringOf(at, lengthOf(text)), 0, text !== 0));
    at += lengthOf(text);
  }
}

function isUtf8(start: usize, end: usize): bool {
  for (let at = start; at < end; ) {
    const lead: u32 = load<u8>(at++);
    if (lead < 0x80) continue;
    const more: u32 = lead >= 0xf0 ? 3 : lead >= 0xe0 ? 2 : 1;
    if (lead < 0xc2 || lead > 0xf4 || more > end - at) return false;
    let point = lead & (0x3f >> more);
    for (let i: u32 = 0; i < more; i++) {
      const next: u32 = load<u8>(at++);
      if ((next & 0xc0) !== 0x80) return false;
      point = (point << 6) | (next & 0x3f);
    }
    if (more === 2 && (point < 0x800 || (point >= 0xd800 && point < 0xe000))) return false;
    if (more === 3 && (point < 0x10000 || point > 0x10ffff)) return false;
  }
  return true;
}

/** Whether strings that lie in order in one page are all UTF-8. A page with no high bit needs no closer look. */
export function areUtf8(data: usize, count: i32): bool {
  if (count === 0) return true;
  const end = addressOf(cell(data, count - 1)) + lengthOf(cell(data, count - 1));
  let bits = i8x16.splat(0);
  let at = addressOf(cell(data, 0));
  for (; at + 16 <= end; at += 16) bits = v128.or(bits, v128.load(at));
  for (; at < end; at++) bits = v128.or(bits, v128.load8_splat(at));
  if (i8x16.bitmask(bits) === 0) return true;
  for (let i = 0; i < count; i++) {
    const text = cell(data, i);
    if (!isUtf8(addressOf(text), addressOf(text) + lengthOf(text))) return false;
  }
  return true;
}
