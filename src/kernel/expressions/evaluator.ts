import type { Heap } from '../vectors/memory.js';
import { type Batch, bothMasks, type Storage, type Vector, VectorSpace } from '../vectors/vector.js';

/**
 * Computes an expression for a batch. The result is good until the next call.
 * Only the rows that the mask `active` sets may raise an error, and only theirs are sure to be right.
 */
export type Evaluator = (batch: Batch, active: number) => Vector;

/** A loop over some rows that gives the first that it cannot compute, or `to`. */
type Loop = (out: number, mask: number, from: number, to: number) => number;

/** The result of an operation that is NULL wherever an operand is. */
export class Result {
  readonly space: VectorSpace;
  readonly #heap: Heap;
  readonly #mask: number;

  constructor(heap: Heap, storage: Storage) {
    this.#heap = heap;
    this.space = new VectorSpace(heap, storage);
    this.#mask = heap.vector(1);
  }

  validity(a: Vector, b: Vector, count: number): number {
    return bothMasks(this.#heap.memory, a.valid, b.valid, this.space.valid, count);
  }

  /** The rows of `active` in which a vector is not NULL. */
  within(active: number, valid: number, count: number): number {
    return bothMasks(this.#heap.memory, active, valid, this.#mask, count);
  }

  /** Runs a loop to the end. `settle` computes each row that it leaves, or raises that row's error. */
  compute(valid: number, active: number, count: number, loop: Loop, settle: (row: number) => void): Vector {
    const mask = this.within(active, valid, count);
    for (
      let row = loop(this.space.data, mask, 0, count);
      row < count;
      row = loop(this.space.data, mask, row + 1, count)
    )
      settle(row);
    return this.space.computed(valid, count);
  }
}
