import type { Context } from '../context.js';
import { KeyEncoder } from '../keys/key-encoder.js';
import { Sorter } from '../keys/sorter.js';
import type { Ordering } from '../program.js';
import { RowBuffer } from '../vectors/buffers.js';
import { type Batch, type Batches, Selector } from '../vectors/vector.js';

/** Sorts in memory. No row is given until all fit, so a task that is too large for that can still go to DuckDB. */
export function* sort(input: Batches, { keys, columns }: Ordering, { heap }: Context): Generator<Batch> {
  const rows = new RowBuffer(heap, [...keys, ...columns]);
  for (const batch of input) rows.append(batch);
  const encoded = new KeyEncoder(heap, keys).encode(
    keys.map((key) => rows.column(key)),
    rows.count,
  );
  const sorter = new Sorter(heap);
  yield* new Selector(heap).selectAll(rows, sorter.order(encoded, rows.count), rows.count);
  sorter.free();
  rows.free();
}
