import { Block, type Heap, ZEROS } from '../vectors/memory.js';
import type { Storage, Vector } from '../vectors/vector.js';
import { StringSet, slotBits } from './string-set.js';

const FLAGS_PER_CELL = 64;
/** An array with this many bits in its index still fits the cache. */
const MAX_INDEX_BITS = 16;
/** Four of this byte make an index below -1. */
const UNKNOWN = 0xfe;
/** The share of a task's memory that an array of integer keys may take, and the size past which it misses every cache. */
const [ARRAY_SHARE, MAX_ARRAY_BYTES] = [1 / 16, 2 ** 24];

/** The groups of one integer column, by value. */
interface KeyArray {
  readonly address: number;
  readonly least: bigint;
  readonly span: number;
}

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
  /** The group for each combination of interned strings' numbers, as far as the hash table has been asked. */
  readonly #known: Block;
  readonly #combinations: number;
  readonly #array: Block;
  #numberBits = 0;
  #bits = 0;
  /** What the first `find` works out, which holds until rows are added. */
  #finding: { readonly array: KeyArray | undefined } | undefined;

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
    this.#array = new Block(heap);
  }

  get bytes(): number {
    return this.size * (8 * this.#width + 16) + this.#strings.bytes + 24 * this.#strings.size;
  }

  /** Writes each row's group to `ids`, and gives how many groups are new. */
  add(vectors: readonly Vector[], count: number, ids: number): number {
    const before = this.size;
    if (this.#finding) this.#numberBits = 0;
    this.#finding = undefined;
    this.size = this.#probe(vectors, count, ids, true);
    return this.size - before;
  }

  /** Writes each row's group to `ids`, or -1. */
  find(vectors: readonly Vector[], count: number, ids: number): void {
    const [{ storage, data, valid }] = vectors as [Vector];
    this.#finding ??= { array: vectors.length === 1 && storage === 'integer' ? this.#keyArray(ids) : undefined };
    const { array } = this.#finding;
    if (array) this.#heap.memory.loops.findIndexed(data, valid, array.least, array.span, array.address, ids, count);
    else this.#probe(vectors, count, ids, false);
  }

  clear(): void {
    this.size = this.#bits = this.#numberBits = 0;
    this.#finding = undefined;
    this.#strings.clear();
  }

  /** Undefined unless the keys lie close together, as a dimension's usually do. */
  #keyArray(spare: number): KeyArray | undefined {
    const { loops, view, bytes } = this.#heap.memory;
    loops.boundEntries(this.#entries.address, this.size, spare);
    const least = view.getBigInt64(spare, true);
    const span = Math.max(0, Number(view.getBigInt64(spare + 8, true) - least) + 1);
    if (4 * span > Math.min(MAX_ARRAY_BYTES, bytes.length * ARRAY_SHARE)) return undefined;
    const address = this.#array.reserve(4 * (span + 2));
    loops.indexEntries(this.#entries.address, this.size, least, span, address);
    return { address, least, span };
  }

  #probe(vectors: readonly Vector[], count: number, ids: number, adds: boolean): number {
    const { loops } = this.#heap.memory;
    if (!this.#canCombine(vectors)) return this.#hash(vectors, count, ids, adds);
    const [bits, known, last] = [this.#numberBits, this.#known.address, (vectors.at(-1) as Vector).data];
    let prefixes = ZEROS;
    for (const { data } of vectors.slice(0, -1)) {
      loops.appendNumbers(data, bits, prefixes, this.#combinations, count);
      prefixes = this.#combinations;
    }
    if (loops.findKnown(last, bits, prefixes, known, ids, count)) return this.size;
    const size = this.#hash(vectors, count, ids, adds);
    loops.appendNumbers(last, bits, prefixes, this.#combinations, count);
    loops.scatterIndexes(ids, this.#combinations, known, count);
    return size;
  }

  /** Whether each row makes an index of `#known`: all its strings must be in a dictionary that is small enough. */
  #canCombine(vectors: readonly Vector[]): boolean {
    const bits = Math.max(1, 32 - Math.clz32(this.#dictionary.size));
    const areInterned = vectors.every(({ storage, interned }) => storage === 'string' && interned);
    if (vectors.length === 0 || !areInterned || bits * vectors.length > MAX_INDEX_BITS) return false;
    if (bits !== this.#numberBits) {
      const size = 4 << (bits * vectors.length);
      const known = this.#known.reserve(size);
      this.#heap.memory.bytes.fill(UNKNOWN, known, known + size);
      this.#numberBits = bits;
    }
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
