import type { DataType } from '../../values/types.js';
import type { Heap } from '../vectors/memory.js';
import { storageOf, type Vector, VectorSpace, vectorOf } from '../vectors/vector.js';
import type { Evaluator } from './evaluator.js';

/** With no `when`, a branch takes the rows in which its result is not NULL. */
export interface Branch {
  readonly when?: Evaluator | undefined;
  readonly result: Evaluator;
}

/**
 * Each row gets the result of the first branch that takes it, or else that of the last. A branch is computed only for the rows that reach it.
 */
export function firstBranch(branches: readonly Branch[], type: DataType, heap: Heap): Evaluator {
  const { loops, bytes } = heap.memory;
  const { storage, data, valid } = new VectorSpace(heap, storageOf(type));
  const left = heap.vector(1);
  const masks = branches.map(({ when }) => (when ? heap.vector(1) : 0));
  return (batch, active) => {
    const { count } = batch;
    if (active === 0) bytes.fill(1, left, left + count);
    else bytes.copyWithin(left, active, active + count);
    const results: { vector: Vector; takes: number }[] = [];
    for (const [i, { when, result }] of branches.entries()) {
      const mask = masks[i] as number;
      if (when) loops.rowsWhere(when(batch, left).data, 0, 1, 0, left, mask, count);
      const vector = result(batch, mask || left);
      const takes = mask || vector.valid;
      results.push({ vector, takes });
      if (takes === 0) break;
      loops.removeRows(left, takes, count);
    }
    // From the last branch to the first, so that an earlier one wins.
    return results.reduceRight<Vector | undefined>((later, { vector, takes }) => {
      if (!later) return vector;
      const hasNulls = later.valid !== 0 || (vector.valid !== 0 && vector.valid !== takes);
      loops.blend(takes, vector.data, later.data, storage === 'wide', data, count);
      if (hasNulls) loops.blendMasks(takes, vector.valid, later.valid, valid, count);
      return vectorOf(storage, data, hasNulls ? valid : 0, vector.interned && later.interned);
    }, undefined) as Vector;
  };
}
