import type { Attribute } from '../../plan/expression.js';
import { Declined } from '../faults.js';
import { ColumnBuffer } from '../vectors/buffers.js';
import { Block, type Heap, ZEROS } from '../vectors/memory.js';
import { type Batch, type Batches, skipRows, slice, type Vector, vectorOf } from '../vectors/vector.js';
import { KeyEncoder } from './key-encoder.js';

/** The runs of equal keys among some rows. */
export interface Runs {
  readonly count: number;
  /** Each row's run. */
  readonly ids: number;
  /** Each run's key. */
  readonly keys: number;
  /** The row after each run's last. */
  readonly ends: number;
}

export interface KeyedBatch {
  readonly batch: Batch;
  /** Each row's key. Absent for rows whose key is NULL, which make one run. */
  readonly keys: Vector | undefined;
  readonly runs: Runs;
  /** Whether its first run began in the batch before. */
  readonly continues: boolean;
}

export const outOfOrder = (): Declined => new Declined('a file is not in the order that its table records');

export class RunFinder {
  readonly #heap: Heap;
  readonly #blocks: readonly [Block, Block, Block];

  constructor(heap: Heap) {
    this.#heap = heap;
    this.#blocks = [new Block(heap), new Block(heap), new Block(heap)];
  }

  /** Good until the next call. */
  find({ storage, data }: Vector, rows: number): Runs {
    const [ids, keys, ends] = [
      this.#blocks[0].reserve(4 * rows),
      this.#blocks[1].reserve(8 * rows),
      this.#blocks[2].reserve(4 * rows),
    ];
    const count = this.#heap.memory.loops.findRuns(storage === 'string', data, ids, keys, ends, rows);
    if (count < 0) throw outOfOrder();
    return { count, ids, keys, ends };
  }
}

/** The first row of a run, or the number of rows for the run after the last. */
export function startOf(view: DataView, { ends }: Pick<Runs, 'ends'>, run: number): number {
  return run === 0 ? 0 : view.getInt32(ends + 4 * (run - 1), true);
}

/** Splits a batch into its leading rows with a NULL key and the others. */
export function splitNulls(heap: Heap, batch: Batch, keys: Vector): [batch: Batch, keys: Vector | undefined][] {
  const { loops } = heap.memory;
  const nulls = keys.valid === 0 ? 0 : batch.count - loops.countSet(keys.valid, batch.count);
  if (nulls > 0 && loops.countSet(keys.valid, nulls) > 0) throw outOfOrder();
  const parts: [Batch, Vector | undefined][] = nulls > 0 ? [[slice(batch, 0, nulls), undefined]] : [];
  if (nulls < batch.count) parts.push([slice(batch, nulls, batch.count), { ...skipRows(keys, nulls), valid: 0 }]);
  return parts;
}

/** Finds the runs of rows that should ascend by some columns, NULLs first, and checks that they do. */
export function* inKeyOrder(input: Batches, columns: readonly Attribute[], heap: Heap): Generator<KeyedBatch> {
  const { loops } = heap.memory;
  const encoder = new KeyEncoder(heap, columns);
  const finder = new RunFinder(heap);
  const last = new ColumnBuffer(heap, encoder.isString ? 'string' : 'integer');
  let hasNulls = false;
  for (const whole of input) {
    const vectors = columns.map((column) => whole.column(column));
    for (const [batch, keys] of splitNulls(heap, whole, encoder.encode(vectors, whole.count))) {
      if (!keys) {
        if (last.count > 0) throw outOfOrder();
        yield { batch, keys, runs: finder.find(vectorOf('integer', ZEROS), batch.count), continues: hasNulls };
        hasNulls = true;
        continue;
      }
      const order = last.count === 0 ? 1 : loops.compareKeyCells(encoder.isString, keys.data, last.vector.data);
      if (order < 0) throw outOfOrder();
      last.clear();
      last.append(skipRows(keys, batch.count - 1), 1);
      yield { batch, keys, runs: finder.find(keys, batch.count), continues: order === 0 };
    }
  }
}
