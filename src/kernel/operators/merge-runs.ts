import type { Attribute } from '../../plan/expression.js';
import { BIGINT, BINARY } from '../../values/types.js';
import type { Context } from '../context.js';
import { KeyEncoder } from '../keys/key-encoder.js';
import { splitNulls } from '../keys/runs.js';
import { Sorter } from '../keys/sorter.js';
import type { Ordering } from '../program.js';
import { ColumnBuffer, RowBuffer } from '../vectors/buffers.js';
import { BATCH_ROWS, Block } from '../vectors/memory.js';
import { type Batch, type Batches, Selector, skipRows } from '../vectors/vector.js';

const MIN_BATCH_ROWS = 256;
/** About this many rows are sorted at a time, so that they fit the cache. */
export const WINDOW_ROWS = 32768;

/** How many rows each of some sorted inputs should give at a time. */
export const batchRowsFor = (inputs: number): number =>
  Math.max(MIN_BATCH_ROWS, Math.min(BATCH_ROWS, 2 ** Math.floor(Math.log2(WINDOW_ROWS / inputs))));

interface Input {
  readonly batches: Iterator<Batch>;
  /** The last key that it gave. */
  readonly last: ColumnBuffer;
}

/**
 * Merges sorted inputs. Whole batches are pooled, always from the input that is furthest behind. No input can then give a key
 * below that one's last, so the rows up to it are radix-sorted and passed on, which is far faster than a tournament for each row.
 * Whatever takes the result checks its order.
 */
export function* mergeRuns(
  sorted: readonly Batches[],
  { keys, columns }: Ordering,
  { heap }: Context,
  windowRows = WINDOW_ROWS,
): Generator<Batch> {
  const { loops } = heap.memory;
  const encoder = new KeyEncoder(heap, keys);
  const { isString } = encoder;
  const encodedKey: Attribute = { kind: 'attribute', id: -1, name: 'key', type: isString ? BINARY : BIGINT };
  const key = encoder.changesNothing ? (keys[0] as Attribute) : encodedKey;
  const newPool = (): RowBuffer => new RowBuffer(heap, [key, ...keys, ...columns]);
  let [pool, spare] = [newPool(), newPool()];
  const [sorter, selector, within, above] = [new Sorter(heap), new Selector(heap), new Block(heap), new Block(heap)];
  /** The one that is furthest behind comes last. */
  const inputs: Input[] = [];

  /** Pools an input's next rows. Rows with a NULL key come before all others, so they are passed on at once. */
  function* advance(input: Input): Generator<Batch> {
    for (let next = input.batches.next(); !next.done; next = input.batches.next()) {
      const whole = next.value;
      const vectors = keys.map((column) => whole.column(column));
      for (const [batch, encoded] of splitNulls(heap, whole, encoder.encode(vectors, whole.count))) {
        if (!encoded) {
          yield batch;
          continue;
        }
        pool.append({
          count: batch.count,
          column: (column) => (column.id === key.id ? encoded : batch.column(column)),
        });
        input.last.clear();
        input.last.append(skipRows(encoded, batch.count - 1), 1);
        const { data } = input.last.vector;
        let at = 0;
        while (at < inputs.length && loops.compareKeyCells(isString, (inputs[at] as Input).last.vector.data, data) > 0)
          at++;
        inputs.splice(at, 0, input);
        return;
      }
    }
  }

  for (const batches of sorted)
    yield* advance({
      batches: batches[Symbol.iterator](),
      last: new ColumnBuffer(heap, isString ? 'string' : 'integer'),
    });
  while (pool.count > 0) {
    const wanted = pool.count + Math.max(windowRows, pool.count);
    while (inputs.length > 0 && pool.count < wanted) yield* advance(inputs.pop() as Input);
    const { count } = pool;
    const [rows, others] = [within.reserve(4 * count + 4), above.reserve(4 * count + 4)];
    const bound = inputs.at(-1)?.last.vector.data;
    if (bound === undefined) loops.countUp(rows, 0, count);
    const ready =
      bound === undefined ? count : loops.splitAt(isString, pool.column(key).data, bound, rows, others, count);
    sorter.sort(pool.column(key), rows, ready);
    yield* selector.selectAll(pool, rows, ready);
    spare.clear();
    for (const batch of selector.selectAll(pool, others, count - ready)) spare.append(batch);
    [pool, spare] = [spare, pool];
    while (pool.count === 0 && inputs.length > 0) yield* advance(inputs.pop() as Input);
  }
}
