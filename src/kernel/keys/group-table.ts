import { Block, type Heap, ZEROS } from '../vectors/memory.js';
import type { Storage, Vector } from '../vectors/vector.js';
import { StringSet, slotBits } from './string-set.js';

const FLAGS_PER_CELL = 64;
/** An array with this many bits in its index still fits the cache. */
const MAX_INDEX_BITS = 16;

/** Numbers the distinct rows of some columns, from 0, in the order that it meets them. NULL is a value like any other. */
export class GroupTable {
  size = 0;
  /** After `add`: the rows that began the new groups. */
  readonly added: number;
  readonly #heap: Heap;
  readonly #strings: StringSet;
  /** Each row becomes this many cells: one or two for each column, then the NULL flags of those that are not strings. */
  readonly #width: number;
  readonly #flagCells: number;
  readonly #spaces: readonly number[];
  readonly #columns: number;
  readonly #slots: Block;
  readonly #entries: Block;
  readonly #dictionary: StringSet;
  /** The group for each combination of interned strings' numbers, or -1 where the hash table must be asked. */
  readonly #known: Block;
  readonly #combinations: number;
  #numberBits = 0;
  #bits = 0;

  constructor(heap: Heap, storages: readonly Storage[], dictionary: StringSet) {
    this.#heap = heap;
    this.#strings = new StringSet(heap, dictionary);
    const flagged = storages.filter((storage) => storage !== 'string').length;
    this.#flagCells = storages.length === 0 ? 1 : Math.ceil(flagged / FLAGS_PER_CELL);
    this.#width = storages.length + storages.filter((storage) => storage === 'wide').length + this.#flagCells;
    this.#spaces = Array.from({ length: this.#width }, () => heap.vector(8));
    this.#columns = heap.allocate(4 * this.#width);
    this.#slots = new Block(heap);
    this.#entries = new Block(heap);
    this.added = heap.vector(4);
    this.#dictionary = dictionary;
    this.#known = new Block(heap);
    this.#combinations = heap.vector(4);
  }

  get bytes(): number {
    return this.size * (8 * this.#width + 16) + this.#strings.bytes + 24 * this.#strings.size;
  }

  /** Writes each row's group to `ids`, and gives how many groups are new. */
  add(vectors: readonly Vector[], count: number, ids: number): number {
    const before = this.size;
    this.size = this.#probe(vectors, count, ids, true);
    return this.size - before;
  }

  /** Writes each row's group to `ids`, or -1. */
  find(vectors: readonly Vector[], count: number, ids: number): void {
    this.#probe(vectors, count, ids, false);
  }

  clear(): void {
    this.size = this.#bits = this.#numberBits = 0;
    this.#strings.clear();
  }

  #probe(vectors: readonly Vector[], count: number, ids: number, adds: boolean): number {
    const { loops } = this.#heap.memory;
    if (!this.#combine(vectors, count)) return this.#hash(vectors, count, ids, adds);
    loops.gatherIndexes(this.#known.address, this.#combinations, ids, count);
    if (loops.countMatched(ids, count) === count) return this.size;
    const size = this.#hash(vectors, count, ids, adds);
    loops.scatterIndexes(ids, this.#combinations, this.#known.address, count);
    return size;
  }

  /** Turns each row into an index of `#known`, if all its strings are in a dictionary that is small enough. */
  #combine(vectors: readonly Vector[], count: number): boolean {
    const { loops, bytes } = this.#heap.memory;
    const bits = Math.max(1, 32 - Math.clz32(this.#dictionary.size));
    const areInterned = vectors.every(({ storage, interned }) => storage === 'string' && interned);
    if (vectors.length === 0 || !areInterned || bits * vectors.length > MAX_INDEX_BITS) return false;
    if (bits !== this.#numberBits) {
      const size = 4 << (bits * vectors.length);
      const known = this.#known.reserve(size);
      bytes.fill(255, known, known + size);
      this.#numberBits = bits;
    }
    for (const [i, { data }] of vectors.entries())
      loops.appendNumbers(data, bits, i === 0 ? ZEROS : this.#combinations, this.#combinations, count);
    return true;
  }

  #hash(vectors: readonly Vector[], count: number, ids: number, adds: boolean): number {
    const { loops, view } = this.#heap.memory;
    this.#reserve(this.size + (adds ? count : 0));
    for (const [i, column] of this.#cellsOf(vectors, count, adds).entries())
      view.setInt32(this.#columns + 4 * i, column, true);
    const [slots, entries, added] = [this.#slots.address, this.#entries.address, adds ? this.added : 0];
    return loops.findGroups(this.#columns, this.#width, count, slots, this.#bits, entries, this.size, ids, added);
  }

  #cellsOf(vectors: readonly Vector[], count: number, adds: boolean): number[] {
    const { loops, bytes } = this.#heap.memory;
    const spaceAt = (position: number): number => this.#spaces[position] as number;
    const columns: number[] = [];
    const flags = new Array<number>(this.#flagCells).fill(ZEROS);
    let flagged = 0;
    for (const vector of vectors) {
      const space = spaceAt(columns.length);
      columns.push(vector.storage === 'integer' ? vector.data : space);
      if (vector.storage === 'string') {
        this.#strings.number(vector, count, adds, space);
        continue;
      }
      if (vector.storage === 'double') loops.orderDoubles(vector.data, space, count);
      if (vector.storage === 'wide') {
        loops.halves(vector.data, space, spaceAt(columns.length), count);
        columns.push(spaceAt(columns.length));
      }
      const [cell, bit] = [Math.floor(flagged / FLAGS_PER_CELL), flagged++ % FLAGS_PER_CELL];
      if (vector.valid === 0) continue;
      const flagSpace = spaceAt(this.#width - this.#flagCells + cell);
      if (flags[cell] === ZEROS) bytes.fill(0, flagSpace, flagSpace + 8 * count);
      flags[cell] = flagSpace;
      loops.flagNulls(vector.valid, bit, flagSpace, count);
    }
    return [...columns, ...flags];
  }

  #reserve(entries: number): void {
    const { bytes, loops } = this.#heap.memory;
    this.#entries.reserve(8 * this.#width * entries, 8 * this.#width * this.size);
    if (slotBits(entries) <= this.#bits) return;
    this.#bits = slotBits(entries);
    const slots = this.#slots.reserve(4 * 2 ** this.#bits);
    bytes.fill(0, slots, slots + 4 * 2 ** this.#bits);
    loops.rehashGroups(this.#entries.address, this.#width, this.size, slots, this.#bits);
  }
}
