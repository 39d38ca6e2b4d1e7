import type { Context } from '../context.js';
import { GroupTable } from '../keys/group-table.js';
import type { Join } from '../program.js';
import { RowBuffer } from '../vectors/buffers.js';
import { Block } from '../vectors/memory.js';
import { type Batch, type Batches, Selector, storageOf } from '../vectors/vector.js';
import { type BufferedRows, JoinOutput } from './join-output.js';

interface HashedRows extends BufferedRows {
  readonly table: GroupTable;
}

function hashRows({ buffered: { keys, columns } }: Join, input: Batches, { heap, dictionary }: Context): HashedRows {
  const table = new GroupTable(
    heap,
    keys.map(({ type }) => storageOf(type)),
    dictionary,
  );
  const [rows, ids] = [new RowBuffer(heap, columns), new Block(heap)];
  for (const batch of input) {
    const out = ids.reserve(4 * (rows.count + batch.count), 4 * rows.count) + 4 * rows.count;
    table.add(
      keys.map((key) => batch.column(key)),
      batch.count,
      out,
    );
    rows.append(batch);
  }
  if (table.size === rows.count) return { table, rows, ends: undefined, matched: 0 };
  const [order, ends, grouped] = [
    heap.allocate(4 * rows.count),
    heap.allocate(4 * table.size),
    new RowBuffer(heap, columns),
  ];
  heap.memory.loops.orderByGroup(ids.address, rows.count, table.size, order, ends);
  for (const batch of new Selector(heap).selectAll(rows, order, rows.count)) grouped.append(batch);
  rows.free();
  return { table, rows: grouped, ends, matched: 0 };
}

/** The small side is hashed once for all the tasks that a worker runs. */
export function* broadcastJoin(
  join: Join,
  streamed: Batches,
  buffered: (context: Context) => Batches,
  context: Context,
): Generator<Batch> {
  const hashed = context.forStage(join, (stage) => hashRows(join, buffered(stage), stage));
  const [output, matches] = [new JoinOutput(join, context), context.heap.vector(4)];
  for (const batch of streamed) {
    hashed.table.find(
      join.streamed.keys.map((key) => batch.column(key)),
      batch.count,
      matches,
    );
    output.unmatchNulls(batch, matches);
    yield* output.join(batch, matches, hashed);
  }
}
