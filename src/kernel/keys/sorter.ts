import { Block, type Heap } from '../vectors/memory.js';
import type { Vector } from '../vectors/vector.js';

/** Sorts the indexes of rows by keys from a `KeyEncoder`. Rows that tie keep their order. */
export class Sorter {
  readonly #heap: Heap;
  readonly #rows: Block;
  readonly #keys: Block;
  readonly #space: Block;

  constructor(heap: Heap) {
    this.#heap = heap;
    this.#rows = new Block(heap);
    this.#keys = new Block(heap);
    this.#space = new Block(heap);
  }

  /** Gives the indexes of all the rows, in order. They are good until the next call. */
  order(keys: Vector, count: number, nullsFirst = true): number {
    const { loops } = this.#heap.memory;
    // Listing rows writes one index more than it keeps.
    const rows = this.#rows.reserve(4 * count + 4);
    if (keys.valid === 0) {
      loops.countUp(rows, 0, count);
      this.sort(keys, rows, count);
      return rows;
    }
    const leading = loops.selectMask(keys.valid, nullsFirst ? 0 : 1, rows, 0, count);
    loops.selectMask(keys.valid, nullsFirst ? 1 : 0, rows + 4 * leading, 0, count);
    if (nullsFirst) this.sort(keys, rows + 4 * leading, count - leading);
    else this.sort(keys, rows, leading);
    return rows;
  }

  /** Sorts, in place, the indexes of some rows whose keys are not NULL. */
  sort({ storage, data }: Vector, rows: number, count: number): void {
    const { loops } = this.#heap.memory;
    const [keys, space] = [this.#keys.reserve(8 * count), this.#space.reserve(loops.sortSpace(count))];
    if (storage === 'string') loops.sortStrings(data, rows, keys, space, count);
    else {
      loops.gather(data, rows, keys, count);
      loops.sortIntegers(keys, rows, space, count);
    }
  }

  free(): void {
    for (const block of [this.#rows, this.#keys, this.#space]) block.free();
  }
}
