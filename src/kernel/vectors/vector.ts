import type { Attribute } from '../../plan/expression.js';
import type { DataType } from '../../values/types.js';
import { BATCH_ROWS, type Heap, type Memory, ZEROS } from './memory.js';

/** How a type's values lie in memory. A FLOAT is held as a DOUBLE, and `wide` is a decimal in 128 bits. */
export type Storage = 'integer' | 'double' | 'wide' | 'string';

/** One column of some rows. A NULL's value is all zeros. */
export interface Vector {
  readonly storage: Storage;
  readonly data: number;
  /** A byte a row, 0 for NULL; or address 0 if there are no NULLs. */
  readonly valid: number;
  /** Its strings are in the stage's dictionary, so they need never be copied, and are known by their numbers. */
  readonly interned: boolean;
}

/** Some rows. A column is worked out when it is first asked for, and is good until the next batch is. */
export interface Batch {
  readonly count: number;
  column(attribute: Attribute): Vector;
}

/** No batch is empty, or has more than `BATCH_ROWS`. */
export type Batches = Iterable<Batch>;

const MAX_NARROW_DIGITS = 18;

export function storageOf(type: DataType): Storage {
  if (type.kind === 'decimal') return type.precision > MAX_NARROW_DIGITS ? 'wide' : 'integer';
  if (type.kind === 'string' || type.kind === 'binary') return 'string';
  return type.kind === 'float' || type.kind === 'double' ? 'double' : 'integer';
}

export const widthOf = (storage: Storage): number => (storage === 'wide' ? 16 : 8);

export function vectorOf(storage: Storage, data: number, valid = 0, interned = false): Vector {
  return { storage, data, valid, interned };
}

export const nullVector = (type: DataType): Vector => vectorOf(storageOf(type), ZEROS, ZEROS, true);

/** The rows from `from` on. */
export function skipRows({ storage, data, valid, interned }: Vector, from: number): Vector {
  return vectorOf(storage, data + from * widthOf(storage), valid && valid + from, interned);
}

export function slice(batch: Batch, from: number, to: number): Batch {
  if (to - from === batch.count) return batch;
  return { count: to - from, column: (attribute) => skipRows(batch.column(attribute), from) };
}

/** Cuts any number of rows into batches. */
export function* inBatches(rows: Batch): Generator<Batch> {
  for (let from = 0; from < rows.count; from += BATCH_ROWS)
    yield slice(rows, from, Math.min(rows.count, from + BATCH_ROWS));
}

export function lazyBatch(count: number, compute: (attribute: Attribute) => Vector): Batch {
  const computed = new Map<number, Vector>();
  return {
    count,
    column(attribute) {
      let vector = computed.get(attribute.id);
      if (!vector) {
        vector = compute(attribute);
        computed.set(attribute.id, vector);
      }
      return vector;
    },
  };
}

/** Room for one batch of a column. */
export class VectorSpace {
  readonly storage: Storage;
  readonly data: number;
  readonly valid: number;
  readonly #memory: Memory;

  constructor(heap: Heap, storage: Storage, rows = BATCH_ROWS) {
    this.storage = storage;
    this.data = heap.allocate(rows * widthOf(storage));
    this.valid = heap.allocate(rows);
    this.#memory = heap.memory;
  }

  /** Takes the rows at some indexes. If `mayMiss`, -1 stands for NULL. */
  gather(from: Vector, indexes: number, count: number, mayMiss = false): Vector {
    const { loops } = this.#memory;
    if (this.storage === 'wide') loops.gatherWide(from.data, indexes, this.data, count);
    else loops.gather(from.data, indexes, this.data, count);
    const hasNulls = mayMiss || from.valid !== 0;
    if (hasNulls) loops.gatherMask(from.valid, indexes, this.valid, count);
    return vectorOf(this.storage, this.data, hasNulls ? this.valid : 0, from.interned);
  }

  /** What has been computed here, with the rows that `valid` leaves out made NULL. */
  computed(valid: number, count: number): Vector {
    if (valid !== 0) this.#memory.loops.clearNulls(this.data, this.storage === 'wide', valid, count);
    return vectorOf(this.storage, this.data, valid);
  }
}

/** Picks rows out of batches, a column at a time as each is asked for. Each selection replaces the last. */
export class Selector {
  readonly #heap: Heap;
  readonly #spaces = new Map<number, VectorSpace>();

  constructor(heap: Heap) {
    this.#heap = heap;
  }

  select(rows: Batch, indexes: number, count: number, mayMiss = false): Batch {
    return lazyBatch(count, (attribute) => {
      const vector = rows.column(attribute);
      const space = this.#spaces.get(attribute.id) ?? new VectorSpace(this.#heap, vector.storage);
      this.#spaces.set(attribute.id, space);
      return space.gather(vector, indexes, count, mayMiss);
    });
  }

  /** Any number of rows, a batch at a time. */
  *selectAll(rows: Batch, indexes: number, count: number): Generator<Batch> {
    for (let from = 0; from < count; from += BATCH_ROWS)
      yield this.select(rows, indexes + 4 * from, Math.min(BATCH_ROWS, count - from));
  }
}

/** The rows that two masks both set. Either may be absent; `out` is used only if neither is. */
export function bothMasks({ loops }: Memory, a: number, b: number, out: number, count: number): number {
  if (a === 0 || b === 0) return a || b;
  loops.andMasks(a, b, out, count);
  return out;
}
