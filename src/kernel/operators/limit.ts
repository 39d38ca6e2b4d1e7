import type { Attribute } from '../../plan/expression.js';
import type { Context } from '../context.js';
import { compile } from '../expressions/compile.js';
import { KeyEncoder } from '../keys/key-encoder.js';
import { Sorter } from '../keys/sorter.js';
import type { Limit, SortKey } from '../program.js';
import { RowBuffer } from '../vectors/buffers.js';
import type { Heap } from '../vectors/memory.js';
import { type Batch, type Batches, lazyBatch, Selector, skipRows, slice, type Vector } from '../vectors/vector.js';

const MIN_CANDIDATES = 256;

function* firstRows(input: Batches, count: number): Generator<Batch> {
  let left = count;
  for (const batch of left > 0 ? input : []) {
    yield slice(batch, 0, Math.min(left, batch.count));
    left -= batch.count;
    if (left <= 0) return;
  }
}

/** Writes integers that never descend as a key ascends. Different values may tie, so this is only good for ruling rows out. */
function roughKeys(
  { memory: { loops } }: Heap,
  vector: Vector,
  { descending, nullsFirst }: SortKey,
  out: number,
  count: number,
): number {
  const roughen = {
    integer: undefined,
    double: loops.orderDoubles,
    wide: loops.clampWide,
    string: loops.orderPrefixes,
  }[vector.storage];
  roughen?.(vector.data, out, count);
  if (descending) loops.invert(roughen ? out : vector.data, out, count);
  const data = roughen || descending ? out : vector.data;
  if (vector.valid === 0) return data;
  loops.placeNulls(data, vector.valid, nullsFirst, out, count);
  return out;
}

/** Keeps candidates, and now and then sorts them. The last of the best then rules out most further rows by its first key. */
function* topRows(input: Batches, { keys, count, columns }: Limit, context: Context): Generator<Batch> {
  const { heap } = context;
  const { loops } = heap.memory;
  const keyColumns = keys.map(
    ({ value: { type } }, i): Attribute => ({ kind: 'attribute', id: -1 - i, name: 'key', type }),
  );
  const evaluators = keys.map(({ value }) => compile(value, context));
  const [firstKey, firstColumn] = [keys[0] as SortKey, keyColumns[0] as Attribute];
  const encoder = new KeyEncoder(
    heap,
    keys.map((key) => ({ ...key, type: key.value.type })),
  );
  const [sorter, selector] = [new Sorter(heap), new Selector(heap)];
  const [rough, rows, others, bound] = [heap.vector(8), heap.vector(4), heap.vector(4), heap.allocate(8)];
  let [best, spare] = [
    new RowBuffer(heap, [...columns, ...keyColumns]),
    new RowBuffer(heap, [...columns, ...keyColumns]),
  ];
  let hasBound = false;

  const inOrder = (): Batches => {
    const encoded = encoder.encode(
      keyColumns.map((key) => best.column(key)),
      best.count,
    );
    return selector.selectAll(
      best,
      sorter.order(encoded, best.count, firstKey.nullsFirst),
      Math.min(count, best.count),
    );
  };
  for (const plain of input) {
    const batch = lazyBatch(plain.count, (column) => evaluators[-1 - column.id]?.(plain, 0) ?? plain.column(column));
    if (!hasBound) best.append(batch);
    else {
      const ranks = roughKeys(heap, batch.column(firstColumn), firstKey, rough, batch.count);
      const found = loops.splitAt(false, ranks, bound, rows, others, batch.count);
      if (found > 0) best.append(selector.select(batch, rows, found));
    }
    if (best.count < 2 * count + MIN_CANDIDATES) continue;
    spare.clear();
    for (const kept of inOrder()) spare.append(kept);
    [best, spare] = [spare, best];
    const last = roughKeys(heap, skipRows(best.column(firstColumn), count - 1), firstKey, rough, 1);
    heap.memory.bytes.copyWithin(bound, last, last + 8);
    hasBound = true;
  }
  yield* inOrder();
}

export function limit(input: Batches, node: Limit, context: Context): Batches {
  return node.keys.length === 0 || node.count === 0 ? firstRows(input, node.count) : topRows(input, node, context);
}
