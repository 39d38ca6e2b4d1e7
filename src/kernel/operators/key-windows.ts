import type { Context } from '../context.js';
import { type KeyedBatch, RunFinder, type Runs, startOf } from '../keys/runs.js';
import type { Join } from '../program.js';
import { ColumnBuffer, RowBuffer } from '../vectors/buffers.js';
import { BATCH_ROWS, Block } from '../vectors/memory.js';
import { type Batch, skipRows, slice, type Vector } from '../vectors/vector.js';
import type { BufferedRows } from './join-output.js';
import { Spill } from './spill.js';

/** Some whole keys of a merge join's buffered side, or rows whose key is NULL, which have no `runs`. */
export interface KeyWindow extends BufferedRows {
  readonly runs?: Runs | undefined;
  /** Further rows of the last key, which did not fit in memory. */
  readonly spilled?: (() => Iterable<BufferedRows>) | undefined;
}

const MIN_WINDOW_ROWS = 2 * BATCH_ROWS;

/** With `onlyKeys`, the rows of a key that do not fit are dropped, as one is enough. */
export function* keyWindows(
  input: Iterable<KeyedBatch>,
  join: Join,
  onlyKeys: boolean,
  context: Context,
): Generator<KeyWindow> {
  const { heap } = context;
  const { view, bytes } = heap.memory;
  const { columns, keys: keyColumns } = join.buffered;
  const [rows, finder, marks, spillEnd] = [
    new RowBuffer(heap, columns),
    new RunFinder(heap),
    new Block(heap),
    heap.allocate(4),
  ];
  let keys: ColumnBuffer | undefined;
  let spill: Spill | undefined;

  const append = (batch: Batch, vector: Vector): void => {
    keys ??= new ColumnBuffer(heap, vector.storage);
    keys.append(vector, batch.count);
    rows.append(batch);
  };
  const isFull = (): boolean => rows.bytes + (keys?.bytes ?? 0) > context.bufferBytes;
  function* spilledRows(from: Spill, firstMark: number): Generator<BufferedRows> {
    let matched = firstMark;
    for (const batch of from.batches()) {
      view.setInt32(spillEnd, batch.count, true);
      yield { rows: batch, ends: spillEnd, matched };
      matched += batch.count;
    }
  }
  function* flush(): Generator<KeyWindow> {
    if (!keys || rows.count === 0) return;
    const [runs, spilled] = [finder.find(keys.vector, rows.count), spill];
    const marked = join.type === 'full' ? rows.count + (spilled?.count ?? 0) : 0;
    const matched = marks.reserve(marked);
    bytes.fill(0, matched, matched + marked);
    const ends = runs.count === rows.count ? undefined : runs.ends;
    yield { rows, runs, ends, matched, spilled: spilled && (() => spilledRows(spilled, matched + rows.count)) };
    rows.clear();
    keys.clear();
    spill = undefined;
  }

  for (const { batch, keys: vector, runs, continues } of input) {
    if (!vector) {
      yield { rows: batch, ends: undefined, matched: 0 };
      continue;
    }
    let from = 0;
    if (rows.count >= MIN_WINDOW_ROWS || isFull()) {
      from = continues ? startOf(view, runs, 1) : 0;
      const rest = slice(batch, 0, from);
      if (from > 0 && !isFull()) append(rest, vector);
      else if (from > 0 && !onlyKeys) {
        // A file needs a column.
        spill ??= new Spill(columns.length > 0 ? columns : keyColumns, context);
        spill.append(rest);
      }
      if (from === batch.count) continue;
      yield* flush();
    }
    append(slice(batch, from, batch.count), skipRows(vector, from));
  }
  yield* flush();
}
