import { StringArena } from '../vectors/buffers.js';
import { Block, type Heap } from '../vectors/memory.js';
import { type Storage, type Vector, vectorOf, widthOf } from '../vectors/vector.js';

const MIN_COMPACTED_BYTES = 2 ** 18;

/** One value for each group of an aggregate, with a byte that is 0 until the group has one. */
export class GroupState {
  readonly #storage: Storage;
  readonly #heap: Heap;
  readonly #data: Block;
  readonly #seen: Block;
  #strings: StringArena;
  #compactedBytes = 0;
  #size = 0;
  #interned = true;

  constructor(heap: Heap, storage: Storage) {
    this.#storage = storage;
    this.#heap = heap;
    this.#data = new Block(heap);
    this.#seen = new Block(heap);
    this.#strings = new StringArena(heap);
  }

  get bytes(): number {
    return this.#size * (widthOf(this.#storage) + 1) + this.#strings.bytes;
  }

  /** The groups from `first` on. */
  from(first: number): Vector {
    const data = this.#data.address + first * widthOf(this.#storage);
    return vectorOf(this.#storage, data, this.#seen.address + first, this.#interned);
  }

  /** Makes room for this many groups in all. */
  extend(size: number): void {
    const { bytes } = this.#heap.memory;
    const width = widthOf(this.#storage);
    const [data, seen] = [this.#data.reserve(size * width, this.#size * width), this.#seen.reserve(size, this.#size)];
    bytes.fill(0, data + this.#size * width, data + size * width);
    bytes.fill(0, seen + this.#size, seen + size);
    this.#size = size;
  }

  /** Swaps strings that are about to be stored here for copies, in place. */
  own({ storage, data, interned }: Vector, count: number): void {
    if (storage !== 'string' || interned) return;
    this.#strings.copy(data, data, count);
    this.#interned = false;
  }

  /** Lets go of the strings that have been replaced, once they are most of them. */
  compact(): void {
    if (this.#strings.bytes < MIN_COMPACTED_BYTES + 2 * this.#compactedBytes) return;
    const strings = new StringArena(this.#heap);
    strings.copy(this.#data.address, this.#data.address, this.#size);
    this.#strings.clear();
    this.#strings = strings;
    this.#compactedBytes = strings.bytes;
  }

  /** Drops all the groups but the last `kept`. */
  keepLast(kept: number): void {
    const { bytes } = this.#heap.memory;
    const [last, first] = [this.from(this.#size - kept), this.from(0)];
    bytes.copyWithin(first.data, last.data, last.data + kept * widthOf(this.#storage));
    bytes.copyWithin(first.valid, last.valid, last.valid + kept);
    this.#size = kept;
    this.#compactedBytes = 0;
    this.compact();
  }
}
