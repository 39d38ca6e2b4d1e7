import type { DataType } from '../../values/types.js';
import type { Heap } from '../vectors/memory.js';
import { type Batch, storageOf, VectorSpace, vectorOf, widthOf } from '../vectors/vector.js';
import type { Evaluator } from './evaluator.js';

/** With no `when`, a branch takes the rows in which its result is not NULL. */
export interface Branch {
  readonly when?: Evaluator | undefined;
  readonly result: Evaluator;
}

/** Each row gets the result of the first branch that takes it. A branch is computed only for the rows that reach it. */
export function firstBranch(branches: readonly Branch[], type: DataType, heap: Heap): Evaluator {
  const { loops, bytes } = heap.memory;
  const { storage, data, valid } = new VectorSpace(heap, storageOf(type));
  const [left, taken] = [heap.vector(1), heap.vector(1)];
  const choose = ({ when, result }: Branch, batch: Batch) => {
    if (when) {
      const test = when(batch, left);
      loops.rowsWhere(test.data, 0, 1, 0, left, taken, batch.count);
      return result(batch, taken);
    }
    const vector = result(batch, left);
    loops.andMasks(left, vector.valid || left, taken, batch.count);
    return vector;
  };
  return (batch, active) => {
    const { count } = batch;
    bytes.fill(0, data, data + count * widthOf(storage));
    bytes.fill(0, valid, valid + count);
    if (active === 0) bytes.fill(1, left, left + count);
    else bytes.copyWithin(left, active, active + count);
    let interned = true;
    for (const branch of branches) {
      const vector = choose(branch, batch);
      loops.copyWhere(taken, vector.data, vector.valid, storage === 'wide', data, valid, count);
      loops.removeRows(left, taken, count);
      interned &&= vector.interned;
      if (loops.countSet(left, count) === 0) break;
    }
    return vectorOf(storage, data, loops.countSet(valid, count) === count ? 0 : valid, interned);
  };
}
