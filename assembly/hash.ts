// Open-addressing tables that number what they are given. A slot holds a number, or 0; the caller keeps them under half full.
import { addressOf, cell, copyShort, index, lengthOf, setCell, setIndex, stringOf } from './cells';
import { compareStrings, hashString } from './strings';

function mix(hash: u64, word: i64): u64 {
  return (hash ^ word ^ (word >>> 32)) * 0x9e3779b97f4a7c15;
}

function wordAt(columns: usize, column: i32, row: i32): i64 {
  return cell(index(columns, column), row);
}

function probe(
  columns: usize,
  width: i32,
  count: i32,
  slots: usize,
  bits: i32,
  entries: usize,
  size: i32,
  ids: usize,
  added: usize,
): i32 {
  const first = index(columns, 0);
  const second = index(columns, width > 1 ? 1 : 0);
  const last = (1 << bits) - 1;
  let groups = size;
  for (let row = 0; row < count; row++) {
    const a = cell(first, row);
    const b = width > 1 ? cell(second, row) : 0;
    let hash = mix(0, a);
    if (width > 1) hash = mix(rotl<u64>(hash, 26), b);
    for (let i = 2; i < width; i++) hash = mix(rotl<u64>(hash, 26), wordAt(columns, i, row));
    let id = -1;
    for (let slot = <i32>(hash >> (64 - bits)); ; slot = (slot + 1) & last) {
      id = index(slots, slot) - 1;
      if (id < 0) {
        if (added === 0) break;
        id = groups++;
        setIndex(slots, slot, groups);
        setIndex(added, id - size, row);
        for (let i = 0; i < width; i++) setCell(entries, id * width + i, wordAt(columns, i, row));
        break;
      }
      if (cell(entries, id * width) !== a || (width > 1 && cell(entries, id * width + 1) !== b)) continue;
      let same = 2;
      while (same < width && cell(entries, id * width + same) === wordAt(columns, same, row)) same++;
      if (same >= width) break;
    }
    setIndex(ids, row, id);
  }
  return groups;
}

/**
 * Numbers rows of `width` cells, from the vectors whose addresses are at `columns`, and gives the table's new size.
 * New rows are added, and listed in `added`; if that is absent they get -1.
 */
export function findGroups(
  columns: usize,
  width: i32,
  count: i32,
  slots: usize,
  bits: i32,
  entries: usize,
  size: i32,
  ids: usize,
  added: usize,
): i32 {
  if (width === 1) return inline.always(probe(columns, 1, count, slots, bits, entries, size, ids, added));
  if (width === 2) return inline.always(probe(columns, 2, count, slots, bits, entries, size, ids, added));
  return probe(columns, width, count, slots, bits, entries, size, ids, added);
}

function occupy(slots: usize, bits: i32, start: i32, id: i32): void {
  let slot = start;
  while (index(slots, slot) !== 0) slot = (slot + 1) & ((1 << bits) - 1);
  setIndex(slots, slot, id);
}

export function rehashGroups(entries: usize, width: i32, size: i32, slots: usize, bits: i32): void {
  for (let id = 0; id < size; id++) {
    let hash: u64 = 0;
    for (let i = 0; i < width; i++) hash = mix(rotl<u64>(hash, 26), cell(entries, id * width + i));
    occupy(slots, bits, <i32>(hash >> (64 - bits)), id + 1);
  }
}

/** Sets one bit of each NULL row's cell. */
export function flagNulls(valid: usize, bit: i32, flags: usize, count: i32): void {
  for (let i = 0; i < count; i++) setCell(flags, i, cell(flags, i) | ((<i64>(load<u8>(valid + i) ^ 1)) << bit));
}

// The fields of a set of strings. Its strings are numbered from 1, and each copy is followed by its number.
const SIZE = 0;
const FREE = 4;
const FREE_END = 8;

const FULL = -2;

function numberOf(text: i64, set: usize, slots: usize, bits: i32, strings: usize, adds: bool): i32 {
  for (let slot = <i32>(hashString(text) >> (32 - bits)); ; slot = (slot + 1) & ((1 << bits) - 1)) {
    const id = index(slots, slot);
    if (id !== 0) {
      if (compareStrings(cell(strings, id), text) === 0) return id;
      continue;
    }
    if (!adds) return -1;
    const at = load<usize>(set, FREE);
    const length = lengthOf(text);
    if (<usize>length + 4 > load<usize>(set, FREE_END) - at) return FULL;
    const added = load<i32>(set, SIZE) + 1;
    copyShort(at, addressOf(text), length);
    store<i32>(at + length, added);
    store<usize>(set, at + length + 4, FREE);
    store<i32>(set, added, SIZE);
    setCell(strings, added, stringOf(at, length));
    setIndex(slots, slot, added);
    return added;
  }
}

/**
 * Writes each string's number, 0 for NULL, or -1 if it is absent and not added. Gives the row at which the set ran out of room
 * for bytes, or `to`. Strings that are copies in another set may come with `memo`, which holds the answers by their number there.
 */
export function numberStrings(
  data: usize,
  from: i32,
  to: i32,
  memo: usize,
  set: usize,
  slots: usize,
  bits: i32,
  strings: usize,
  adds: bool,
  out: usize,
): i32 {
  for (let row = from; row < to; row++) {
    const text = cell(data, row);
    // NULL points at address 0, which holds 0.
    const code = memo === 0 ? 0 : load<i32>(addressOf(text) + lengthOf(text));
    let id = memo === 0 ? 0 : index(memo, code);
    if (id === 0) {
      if (text !== 0) {
        id = numberOf(text, set, slots, bits, strings, adds);
        if (id === FULL) return row;
        if (memo !== 0) setIndex(memo, code, id);
      }
    }
    setCell(out, row, id);
  }
  return to;
}

export function rehashStrings(strings: usize, size: i32, slots: usize, bits: i32): void {
  for (let id = 1; id <= size; id++) occupy(slots, bits, <i32>(hashString(cell(strings, id)) >> (32 - bits)), id);
}

function numberAt(data: usize, row: i32): i32 {
  const at = data + ((<usize>row) << 3);
  return load<i32>(load<usize>(at) + load<usize>(at, 4));
}

/** Appends the numbers of interned strings, as `bits` more bits, to `prefixes`. */
export function appendNumbers(data: usize, bits: i32, prefixes: usize, out: usize, count: i32): void {
  for (let row = 0; row < count; row++)
    setIndex(out, row, (index(prefixes, row) << bits) | inline.always(numberAt(data, row)));
}

/** Looks up in `known` what `appendNumbers` would give. False if an entry is below -1, which stands for one that is not known. */
export function findKnown(data: usize, bits: i32, prefixes: usize, known: usize, ids: usize, count: i32): bool {
  let signs = 0;
  for (let row = 0; row < count; row++) {
    const id = index(known, (index(prefixes, row) << bits) | inline.always(numberAt(data, row)));
    setIndex(ids, row, id);
    signs |= id + 1;
  }
  return signs >= 0;
}

// A table of one integer column has two cells an entry: the value, and a flag for NULL.

/** Writes the least and the greatest value of such a table. */
export function boundEntries(entries: usize, size: i32, out: usize): void {
  let least = i64.MAX_VALUE;
  let greatest = i64.MIN_VALUE;
  for (let id = 0; id < size; id++) {
    if (cell(entries, 2 * id + 1) !== 0) continue;
    least = min(least, cell(entries, 2 * id));
    greatest = max(greatest, cell(entries, 2 * id));
  }
  setCell(out, 0, least);
  setCell(out, 1, greatest);
}

/** Lists its numbers by value: `span` places from `least` on, one for any other value, and one for NULL. */
export function indexEntries(entries: usize, size: i32, least: i64, span: i32, array: usize): void {
  memory.fill(array, 255, (span + 2) << 2);
  for (let id = 0; id < size; id++)
    setIndex(array, cell(entries, 2 * id + 1) === 0 ? <i32>(cell(entries, 2 * id) - least) : span + 1, id);
}

export function findIndexed(
  data: usize,
  valid: usize,
  least: i64,
  span: i32,
  array: usize,
  ids: usize,
  count: i32,
): void {
  for (let row = 0; row < count; row++) {
    const offset = <u64>(cell(data, row) - least);
    // Arithmetic, since a branch here would be taken at random.
    let place = span ^ ((span ^ <i32>offset) & -(<i32>(offset < <u64>span)));
    if (valid !== 0) place ^= (place ^ (span + 1)) & (<i32>load<u8>(valid + row) - 1);
    setIndex(ids, row, index(array, place));
  }
}
