// Each loop adds rows to the states of the groups that `ids` name. A NULL's cell is zero, so sums need not skip it.
import { cell, double, index, isSet, setCell, setDouble, setIndex } from './cells';
import { compareKeys } from './keys';

export function countRows(ids: usize, valid: usize, counts: usize, count: i32): void {
  if (valid === 0) for (let i = 0; i < count; i++) setCell(counts, index(ids, i), cell(counts, index(ids, i)) + 1);
  else
    for (let i = 0; i < count; i++) setCell(counts, index(ids, i), cell(counts, index(ids, i)) + load<u8>(valid + i));
}

function see(seen: usize, id: i32, valid: usize, row: i32): void {
  store<u8>(seen + id, valid === 0 ? 1 : load<u8>(seen + id) | load<u8>(valid + row));
}

export function sumDoubles(ids: usize, data: usize, valid: usize, sums: usize, seen: usize, count: i32): void {
  for (let i = 0; i < count; i++) {
    const id = index(ids, i);
    setDouble(sums, id, double(sums, id) + double(data, i));
    inline.always(see(seen, id, valid, i));
  }
}

/** For ids that count up by runs. The running sum stays in a register, where the other loop would wait on memory. */
export function sumRunsOfDoubles(ids: usize, data: usize, sums: usize, count: i32): void {
  let sum = v128.load64_zero(sums);
  let previous = 0;
  for (let i = 0; i < count; i++) {
    const id = index(ids, i);
    sum = f64x2.add(v128.and(sum, i32x4.splat(id - previous - 1)), v128.load64_zero(data + ((<usize>i) << 3)));
    // A sum starts from 0.0, so it is never -0.0.
    v128.store64_lane(sums + ((<usize>id) << 3), f64x2.add(sum, f64x2.splat(0)), 0);
    previous = id;
  }
}

export function countRuns(ends: usize, counts: usize, runs: i32): void {
  for (let run = 0, start = 0; run < runs; start = index(ends, run++))
    setCell(counts, run, cell(counts, run) + index(ends, run) - start);
}

/** The total of a vector, for an aggregate with one group. */
export function totalOfDoubles(data: usize, count: i32): f64 {
  let pair = f64x2.splat(0);
  for (let i = 0; i + 1 < count; i += 2) pair = f64x2.add(pair, v128.load(data + ((<usize>i) << 3)));
  return f64x2.extract_lane(pair, 0) + f64x2.extract_lane(pair, 1) + (count & 1 ? double(data, count - 1) : 0);
}

/** Adds into wide sums. False if one passes 127 bits, which only wide values can. */
export function sumIntegers(
  ids: usize,
  data: usize,
  isWide: bool,
  valid: usize,
  sums: usize,
  seen: usize,
  count: i32,
): bool {
  for (let i = 0; i < count; i++) {
    const id = index(ids, i);
    const at = sums + ((<usize>id) << 4);
    const low = cell(data, i << (<i32>isWide));
    const high = isWide ? cell(data, 2 * i + 1) : low >> 63;
    const before = load<i64>(at, 8);
    const sum = load<u64>(at) + <u64>low;
    const after = before + high + <i64>(sum < <u64>low);
    if (isWide && ((before ^ after) & (high ^ after)) < 0) return false;
    store<u64>(at, sum);
    store<i64>(at, after, 8);
    inline.always(see(seen, id, valid, i));
  }
  return true;
}

/** A row's rank comes before its key. 0 is a row that does not count, or a group that has none yet. */
const VALUE_RANK = 2;

function pickBy<Key>(
  ids: usize,
  keys: usize,
  valid: usize,
  nullRank: i32,
  best: usize,
  ranks: usize,
  rows: usize,
  count: i32,
): void {
  for (let i = 0; i < count; i++) {
    const id = index(ids, i);
    const key = cell(keys, i);
    const rank = isSet(valid, i) ? VALUE_RANK : nullRank;
    const held: i32 = load<u8>(ranks + id);
    const isLess = isSigned<Key>() ? key < cell(best, id) : held === rank && compareKeys<Key>(key, cell(best, id)) < 0;
    // Arithmetic, since a branch here would be taken at random.
    const wins = -(<i32>(rank > held) | (<i32>(rank === held) & <i32>(rank === VALUE_RANK) & <i32>isLess));
    setCell(best, id, cell(best, id) ^ ((cell(best, id) ^ key) & wins));
    setIndex(rows, id, index(rows, id) ^ ((index(rows, id) ^ (i + 1)) & wins));
    store<u8>(ranks + id, held ^ ((held ^ rank) & wins));
  }
}

/**
 * Keeps each group's least key, and lists the rows that now hold one, with their groups. `nullRank` is 0 to skip NULL keys,
 * 1 to put them last and 3 to put them first. `rows` is spare room for an index a group, and is left as zeros.
 */
export function pickLeast(
  isString: bool,
  ids: usize,
  keys: usize,
  valid: usize,
  nullRank: i32,
  best: usize,
  ranks: usize,
  rows: usize,
  winners: usize,
  groups: usize,
  count: i32,
): i32 {
  if (isString) pickBy<u64>(ids, keys, valid, nullRank, best, ranks, rows, count);
  else pickBy<i64>(ids, keys, valid, nullRank, best, ranks, rows, count);
  let found = 0;
  for (let i = 0; i < count; i++) {
    setIndex(winners, found, i);
    setIndex(groups, found, index(ids, i));
    found += <i32>(index(rows, index(ids, i)) === i + 1);
  }
  for (let i = 0; i < found; i++) setIndex(rows, index(groups, i), 0);
  return found;
}

/**
 * `pickLeast` for integer keys with no NULLs, and ids that count up by runs, of which only the first may hold a key already.
 * It lists the winner of each run in `winners`, with -1 for a first run that keeps its key.
 */
export function pickLeastOfRuns(ids: usize, keys: usize, best: usize, ranks: usize, winners: usize, count: i32): void {
  const held: i32 = load<u8>(ranks);
  let least = held > VALUE_RANK ? i64.MIN_VALUE : cell(best, 0);
  let winner = -1;
  let previous = held < VALUE_RANK ? -1 : 0;
  for (let i = 0; i < count; i++) {
    const id = index(ids, i);
    const key = cell(keys, i);
    const wins = -((id - previous) | <i32>(key < least));
    least ^= (least ^ key) & wins;
    winner ^= (winner ^ i) & wins;
    setCell(best, id, least);
    setIndex(winners, id, winner);
    previous = id;
  }
  memory.fill(ranks, <u8>VALUE_RANK, previous + 1);
  if (held > VALUE_RANK) store<u8>(ranks, held);
}

/** Lists the last row of each run from `from` on. */
export function lastRows(ends: usize, from: i32, to: i32, out: usize): void {
  for (let run = from; run < to; run++) setIndex(out, run - from, index(ends, run) - 1);
}
