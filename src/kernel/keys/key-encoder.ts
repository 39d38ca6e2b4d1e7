import type { DataType } from '../../values/types.js';
import { Block, type Heap } from '../vectors/memory.js';
import { storageOf, type Vector, vectorOf } from '../vectors/vector.js';

export interface KeyColumn {
  readonly type: DataType;
  readonly descending?: boolean | undefined;
  /** True unless given. */
  readonly nullsFirst?: boolean | undefined;
}

/** A marker byte, then the value, or the two bytes that end a string. */
const FIXED_BYTES = { integer: 9, double: 9, wide: 17, string: 3 } as const;

/**
 * Turns some columns into one vector of integers or strings that ascend as the rows should.
 * A lone column that needs no more than that keeps its NULLs, for the caller to place. Otherwise no key is NULL.
 */
export class KeyEncoder {
  readonly isString: boolean;
  /** Whether the one column is its own key. */
  readonly changesNothing: boolean;
  readonly #heap: Heap;
  readonly #columns: readonly KeyColumn[];
  readonly #isLone: boolean;
  readonly #keys: Block;
  readonly #ordered: Block;
  readonly #sizes: Block;
  readonly #bytes: Block;

  constructor(heap: Heap, columns: readonly KeyColumn[]) {
    const [first] = columns;
    const storage = first && columns.length === 1 ? storageOf(first.type) : 'wide';
    this.#isLone = storage !== 'wide' && !(storage === 'string' && first?.descending);
    this.isString = !this.#isLone || storage === 'string';
    this.changesNothing = this.#isLone && storage !== 'double' && !first?.descending;
    this.#heap = heap;
    this.#columns = columns;
    this.#keys = new Block(heap);
    this.#ordered = new Block(heap);
    this.#sizes = new Block(heap);
    this.#bytes = new Block(heap);
  }

  /** Good until the next call. */
  encode(vectors: readonly Vector[], count: number): Vector {
    if (!this.#isLone) return this.#concatenate(vectors, count);
    const vector = vectors[0] as Vector;
    if (this.changesNothing) return vector;
    let data = this.#ascending(vector, count);
    if (this.#columns[0]?.descending) {
      this.#heap.memory.loops.invert(data, this.#keys.reserve(8 * count), count);
      data = this.#keys.address;
    }
    return vectorOf('integer', data, vector.valid);
  }

  #ascending({ storage, data }: Vector, count: number): number {
    if (storage !== 'double') return data;
    this.#heap.memory.loops.orderDoubles(data, this.#ordered.reserve(8 * count), count);
    return this.#ordered.address;
  }

  #concatenate(vectors: readonly Vector[], count: number): Vector {
    const { loops, bytes } = this.#heap.memory;
    const [keys, sizes] = [this.#keys.reserve(8 * count), this.#sizes.reserve(4 * count)];
    const fixed = vectors.reduce((sum, { storage }) => sum + FIXED_BYTES[storage], 0);
    new Int32Array(bytes.buffer, sizes, count).fill(fixed);
    let total = fixed * count;
    for (const { storage, data } of vectors) {
      if (storage !== 'string') continue;
      loops.reserveStrings(data, sizes, count);
      total += 2 * loops.totalLength(data, count);
    }
    loops.beginKeys(sizes, this.#bytes.reserve(total), keys, count);
    for (const [i, vector] of vectors.entries()) {
      const { descending = false, nullsFirst = true } = this.#columns[i] as KeyColumn;
      const words = vector.storage === 'string' ? 0 : vector.storage === 'wide' ? 2 : 1;
      loops.extendKeys(keys, this.#ascending(vector, count), vector.valid, words, descending, nullsFirst, count);
    }
    return vectorOf('string', keys);
  }
}
