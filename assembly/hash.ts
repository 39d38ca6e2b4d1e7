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

/** Appends the numbers of interned strings, as `bits` more bits, to `prefixes`. */
export function appendNumbers(data: usize, bits: i32, prefixes: usize, out: usize, count: i32): void {
  for (let row = 0; row < count; row++) {
    const at = data + ((<usize>row) << 3);
    setIndex(out, row, (index(prefixes, row) << bits) | load<i32>(load<usize>(at) + load<usize>(at, 4)));
  }
}
