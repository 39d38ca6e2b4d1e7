import { Block, type Heap } from '../vectors/memory.js';
import { type Vector, vectorOf } from '../vectors/vector.js';

const MIN_BITS = 10;
const CHUNK_BYTES = 65536;
const [MAX_INTERNED, MAX_INTERNED_BYTES] = [32768, 2 ** 21];
// The fields that `assembly/hash.ts` keeps.
const [SIZE, FREE, FREE_END] = [0, 4, 8];

/** The number of slots, as a power of two, that keeps a hash table under half full. */
export const slotBits = (entries: number): number => Math.max(MIN_BITS, 33 - Math.clz32(entries));

/** Numbers strings from 1, and keeps a copy of each. */
export class StringSet {
  bytes = 0;
  readonly #heap: Heap;
  readonly #state: number;
  readonly #slots: Block;
  readonly #strings: Block;
  readonly #memo: Block;
  readonly #chunks: number[] = [];
  readonly #dictionary: StringSet | undefined;
  #bits = 0;
  #memoSize = 0;

  /** `dictionary` is the set that interned vectors point into. */
  constructor(heap: Heap, dictionary?: StringSet) {
    this.#heap = heap;
    this.#dictionary = dictionary;
    this.#state = heap.zeroed(12);
    this.#slots = new Block(heap);
    this.#strings = new Block(heap);
    this.#memo = new Block(heap);
    this.#strings.reserve(8);
    heap.memory.bytes.fill(0, this.#strings.address, this.#strings.address + 8);
  }

  get size(): number {
    return this.#heap.memory.view.getInt32(this.#state + SIZE, true);
  }

  /** Whether a stage's dictionary should still take strings of this many bytes. */
  staysSmall(bytes: number): boolean {
    return this.size < MAX_INTERNED && this.bytes + bytes < MAX_INTERNED_BYTES;
  }

  /** Writes a cell for each row: its string's number, 0 for NULL, or -1 if it is absent and `adds` is false. */
  number(vector: Vector, count: number, adds: boolean, out: number): void {
    const { loops, view } = this.#heap.memory;
    const memo = vector.interned ? this.#memoAddress() : 0;
    this.#reserve(this.size + (adds ? count : 0));
    for (let row = 0; ; ) {
      const [slots, strings] = [this.#slots.address, this.#strings.address];
      row = loops.numberStrings(vector.data, row, count, memo, this.#state, slots, this.#bits, strings, adds, out);
      if (row === count) return;
      const size = Math.max(CHUNK_BYTES, view.getInt32(vector.data + 8 * row + 4, true) + 4);
      const chunk = this.#heap.allocate(size);
      this.#chunks.push(chunk);
      this.bytes += size;
      view.setInt32(this.#state + FREE, chunk, true);
      view.setInt32(this.#state + FREE_END, chunk + size, true);
    }
  }

  /** Points a vector's cells at this set's copies, in place. */
  intern(vector: Vector, count: number): Vector {
    const { loops } = this.#heap.memory;
    this.number(vector, count, true, vector.data);
    const indexes = this.#heap.allocate(4 * count);
    loops.cellsToIndexes(vector.data, indexes, count);
    loops.gather(this.#strings.address, indexes, vector.data, count);
    this.#heap.free(indexes);
    return vectorOf('string', vector.data, vector.valid, true);
  }

  clear(): void {
    for (const chunk of this.#chunks.splice(0)) this.#heap.free(chunk);
    this.#heap.memory.bytes.fill(0, this.#state, this.#state + 12);
    this.bytes = this.#bits = this.#memoSize = 0;
  }

  #memoAddress(): number {
    const size = 4 * ((this.#dictionary?.size ?? 0) + 1);
    if (size > this.#memoSize) {
      const memo = this.#memo.reserve(size, this.#memoSize);
      this.#heap.memory.bytes.fill(0, memo + this.#memoSize, memo + size);
      this.#memoSize = size;
    }
    return this.#memo.address;
  }

  #reserve(entries: number): void {
    const { bytes, loops } = this.#heap.memory;
    this.#strings.reserve(8 * (entries + 1), 8 * (this.size + 1));
    if (slotBits(entries) <= this.#bits) return;
    this.#bits = slotBits(entries);
    const slots = this.#slots.reserve(4 * 2 ** this.#bits);
    bytes.fill(0, slots, slots + 4 * 2 ** this.#bits);
    loops.rehashStrings(this.#strings.address, this.size, slots, this.#bits);
  }
}
