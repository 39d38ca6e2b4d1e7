import { SEED } from '../../hashing/murmur3.js';
import type { Attribute } from '../../plan/expression.js';
import { type DataType, INT } from '../../values/types.js';
import type { Context } from '../context.js';
import { GroupTable } from '../keys/group-table.js';
import { cellBytesOf } from '../parquet/file-writer.js';
import { RowBuffer } from '../vectors/buffers.js';
import { BATCH_ROWS, Block, type Heap } from '../vectors/memory.js';
import { pack, unpack } from '../vectors/scalars.js';
import { type Batch, type Batches, Selector, storageOf, type Vector, vectorOf } from '../vectors/vector.js';
import { BlockWriter, NO_BLOCK } from './blocks.js';
import type { ScatteredGroup, ScatterSink } from './sinks.js';

/** Rows are held until each group has about this many. More would only miss the cache. */
const BLOCK_ROWS = 2048;
const [BUFFER_SHARE, MAX_BUFFER_BYTES] = [1 / 5, 2 ** 25];

const BUCKET: Attribute = { kind: 'attribute', id: -1, name: 'bucket', type: INT };

/** As `assembly/murmur3.ts` numbers them. */
function hashForm(type: DataType): number {
  const storage = storageOf(type);
  if (storage === 'integer') return ['boolean', 'tinyint', 'smallint', 'int', 'date'].includes(type.kind) ? 0 : 1;
  return storage === 'double' ? (type.kind === 'float' ? 2 : 3) : storage === 'wide' ? 4 : 5;
}

/** Spark's bucket of each row. */
function bucketFinder(keys: readonly Attribute[], count: number, heap: Heap): (batch: Batch) => Vector {
  const { loops, bytes } = heap.memory;
  const [hashes, buckets] = [heap.vector(4), heap.vector(8)];
  const forms = keys.map(({ type }) => hashForm(type));
  return (batch) => {
    new Int32Array(bytes.buffer, hashes, batch.count).fill(SEED);
    for (const [i, key] of keys.entries()) {
      const { data, valid } = batch.column(key);
      loops.hashColumn(forms[i] as number, data, valid, hashes, batch.count);
    }
    loops.hashesToBuckets(hashes, count, buckets, batch.count);
    return vectorOf('integer', buckets);
  };
}

/** Floating values are told apart by their bits, since -0.0 has a folder of its own. */
const byBits = (vector: Vector): Vector => (vector.storage === 'double' ? { ...vector, storage: 'integer' } : vector);

export function scatter(
  input: Batches,
  output: readonly Attribute[],
  { path, partitionBy, bucketing, kept, maxGroups }: ScatterSink,
  context: Context,
): ScatteredGroup[] {
  const { heap, dictionary } = context;
  const { loops, view, bytes } = heap.memory;
  const pick = (positions: readonly number[]): Attribute[] => positions.map((at) => output[at] as Attribute);
  const [columns, keyColumns] = [pick(kept), [...pick(partitionBy), ...(bucketing ? [BUCKET] : [])]];
  const bucketsOf = bucketing && bucketFinder(pick(bucketing.columns), bucketing.count, heap);
  const storages = keyColumns.map(({ type }) => byBits(vectorOf(storageOf(type), 0)).storage);
  const [table, keys] = [new GroupTable(heap, storages, dictionary), new RowBuffer(heap, keyColumns)];
  const [held, selector, writer] = [
    new RowBuffer(heap, columns),
    new Selector(heap),
    new BlockWriter(path, columns, context),
  ];
  const bufferBytes = Math.min(MAX_BUFFER_BYTES, bytes.length * BUFFER_SHARE);
  const mostRows = Math.ceil(bufferBytes / cellBytesOf(columns));
  const [ids, order, ends] = [
    heap.allocate(4 * (mostRows + BATCH_ROWS)),
    heap.allocate(4 * (mostRows + BATCH_ROWS)),
    new Block(heap),
  ];
  const spare = new Block(heap);
  held.reserve(mostRows + BATCH_ROWS);
  const groups: { rows: number; last: number }[] = [];

  const flush = (): void => {
    loops.orderByGroup(ids, held.count, groups.length, order, ends.reserve(4 * groups.length));
    held.prepareFor(order, spare);
    let start = 0;
    for (const [id, group] of groups.entries()) {
      const end = view.getInt32(ends.address + 4 * id, true);
      for (const batch of selector.selectAll(held, order + 4 * start, end - start))
        group.last = writer.append(batch, group.last);
      group.rows += end - start;
      start = end;
    }
    held.clear();
  };

  for (const batch of input) {
    context.checkCancelled();
    const buckets = bucketsOf?.(batch);
    const keyed: Batch = {
      count: batch.count,
      column: (column) => (column === BUCKET ? (buckets as Vector) : batch.column(column)),
    };
    const vectors = keyColumns.map((column) => byBits(keyed.column(column)));
    const added = table.add(vectors, batch.count, ids + 4 * held.count);
    if (added > 0) keys.append(selector.select(keyed, table.added, added));
    while (groups.length < table.size) groups.push({ rows: 0, last: NO_BLOCK });
    held.append(batch);
    if (groups.length > maxGroups) break;
    if (held.count >= Math.min(mostRows, BLOCK_ROWS * groups.length) || held.bytes >= bufferBytes) flush();
  }
  flush();
  writer.finish();

  const values = keyColumns.map((column) =>
    unpack(pack(heap, keys.column(column), keys.count), column.type, keys.count),
  );
  return groups.map(({ rows, last }, id) => ({
    partition: partitionBy.map((_, depth) => values[depth]?.[id] ?? null),
    bucket: bucketing && (values.at(-1)?.[id] as number),
    rows,
    chain: { path, last },
  }));
}
