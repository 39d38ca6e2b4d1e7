import type { Attribute } from '../../plan/expression.js';
import type { Context } from '../context.js';
import { GroupTable } from '../keys/group-table.js';
import type { Join, Range } from '../program.js';
import { RowBuffer } from '../vectors/buffers.js';
import { Block } from '../vectors/memory.js';
import { type Batch, type Batches, Selector, storageOf } from '../vectors/vector.js';
import { type BufferedRows, dropsUnmatched, JoinOutput, keepsBuffered } from './join-output.js';
import { keyRange } from './key-ranges.js';

interface HashedRows extends BufferedRows {
  readonly table: GroupTable;
  /** Of the streamed side's keys, if the join drops the rows that have no match. */
  readonly ranges: readonly Range[];
}

function hashRows(join: Join, input: Batches, { heap, dictionary }: Context): HashedRows {
  const { keys, columns } = join.buffered;
  const table = new GroupTable(
    heap,
    keys.map((key) => storageOf(key.type)),
    dictionary,
  );
  const ranged = dropsUnmatched(join) ? keys.filter((key) => storageOf(key.type) === 'integer') : [];
  const [rows, distinct, ids] = [new RowBuffer(heap, columns), new RowBuffer(heap, ranged), new Block(heap)];
  const selector = new Selector(heap);
  for (const batch of input) {
    const out = ids.reserve(4 * (rows.count + batch.count), 4 * rows.count) + 4 * rows.count;
    const vectors = keys.map((key) => batch.column(key));
    const added = table.add(vectors, batch.count, out);
    if (added > 0) distinct.append(selector.select(batch, table.added, added));
    rows.append(batch);
  }
  const ranges = keys.flatMap((key, i) =>
    ranged.includes(key) && distinct.count > 0
      ? [keyRange(join.streamed.keys[i] as Attribute, distinct.column(key), distinct.count, heap)]
      : [],
  );
  distinct.free();
  const matched = keepsBuffered(join) ? heap.zeroed(rows.count) : 0;
  if (table.size === rows.count) return { table, ranges, rows, ends: undefined, matched };
  const [order, ends, grouped] = [
    heap.allocate(4 * rows.count),
    heap.allocate(4 * table.size),
    new RowBuffer(heap, columns),
  ];
  heap.memory.loops.orderByGroup(ids.address, rows.count, table.size, order, ends);
  for (const batch of selector.selectAll(rows, order, rows.count)) grouped.append(batch);
  rows.free();
  return { table, ranges, rows: grouped, ends, matched };
}

/** A broadcast side is hashed once for all the tasks that a worker runs. */
export function* hashJoin(
  join: Join,
  streamed: (ranges: readonly Range[]) => Batches,
  buffered: (context: Context) => Batches,
  context: Context,
): Generator<Batch> {
  const hash = (within: Context): HashedRows => hashRows(join, buffered(within), within);
  const hashed = join.method === 'broadcast' ? context.forStage(join, hash) : hash(context);
  if (hashed.rows.count === 0 && dropsUnmatched(join)) return;
  const [output, matches] = [new JoinOutput(join, context), context.heap.vector(4)];
  for (const batch of streamed(hashed.ranges)) {
    hashed.table.find(
      join.streamed.keys.map((key) => batch.column(key)),
      batch.count,
      matches,
    );
    output.unmatchNulls(batch, matches);
    yield* output.join(batch, matches, hashed);
  }
  if (keepsBuffered(join)) yield* output.unmatchedBuffered(hashed);
}
