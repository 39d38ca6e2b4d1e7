import type { Context } from '../context.js';
import { GroupTable } from '../keys/group-table.js';
import { inKeyOrder, type Runs, startOf } from '../keys/runs.js';
import type { Aggregate } from '../program.js';
import { RowBuffer } from '../vectors/buffers.js';
import { BATCH_ROWS, ZEROS } from '../vectors/memory.js';
import {
  type Batch,
  type Batches,
  lazyBatch,
  nullVector,
  Selector,
  skipRows,
  slice,
  storageOf,
} from '../vectors/vector.js';
import { type Accumulator, accumulator, type Finish } from './accumulators.js';
import type { GroupState } from './group-state.js';

/** The groups that an aggregate holds, with their keys and states. */
class Groups {
  size = 0;
  readonly #keys: RowBuffer;
  readonly #spare: RowBuffer;
  readonly #selector: Selector;
  readonly #accumulators: readonly Accumulator[];
  readonly #states: readonly GroupState[];
  readonly #results: ReadonlyMap<number, Finish>;

  constructor({ kept, aggregations }: Aggregate, context: Context) {
    this.#keys = new RowBuffer(context.heap, kept);
    this.#spare = new RowBuffer(context.heap, kept);
    this.#selector = new Selector(context.heap);
    this.#accumulators = aggregations.map((aggregation) => accumulator(aggregation, context));
    this.#states = this.#accumulators.flatMap(({ states }) => states);
    this.#results = new Map(this.#accumulators.flatMap(({ results }) => results));
  }

  get bytes(): number {
    return this.#states.reduce((sum, state) => sum + state.bytes, this.#keys.bytes);
  }

  /** Begins a group for each of some rows of a batch. */
  begin(batch: Batch, rows: number, count: number): void {
    if (count === 0) return;
    this.#keys.append(this.#selector.select(batch, rows, count));
    this.size += count;
    for (const state of this.#states) state.extend(this.size);
  }

  add(batch: Batch, ids: number, runs?: Runs): void {
    // Runs are the last groups.
    const base = runs ? this.size - runs.count : 0;
    for (const each of this.#accumulators) each.add(batch, ids, base, runs);
  }

  /** Gives all the groups but the last `kept`, and drops them. */
  *flush(kept = 0): Generator<Batch> {
    const end = this.size - kept;
    for (let first = 0; first < end; first += BATCH_ROWS) {
      const count = Math.min(BATCH_ROWS, end - first);
      yield lazyBatch(
        count,
        (column) => this.#results.get(column.id)?.(first, count) ?? skipRows(this.#keys.column(column), first),
      );
    }
    if (end <= 0) return;
    this.#spare.clear();
    this.#spare.append(slice(this.#keys, end, this.size));
    this.#keys.clear();
    this.#keys.append(this.#spare);
    for (const state of this.#states) state.keepLast(kept);
    this.size = kept;
  }
}

function* overAllRows(input: Batches, groups: Groups): Generator<Batch> {
  groups.begin(
    lazyBatch(1, ({ type }) => nullVector(type)),
    ZEROS,
    1,
  );
  for (const batch of input) groups.add(batch, ZEROS);
  yield* groups.flush();
}

/** A group is a run of equal keys, so no table is needed. The last may go on in the next batch. */
function* byRuns(input: Batches, { ordered }: Aggregate, groups: Groups, { heap }: Context): Generator<Batch> {
  const rows = heap.vector(4);
  for (const { batch, runs, continues } of inKeyOrder(input, ordered, heap)) {
    const first = Number(continues);
    if (groups.size + runs.count > BATCH_ROWS) yield* groups.flush(first);
    heap.memory.loops.lastRows(runs.ends, first, runs.count, rows);
    groups.begin(batch, rows, runs.count - first);
    groups.add(batch, runs.count === 1 ? ZEROS : runs.ids, runs);
  }
  yield* groups.flush();
}

/** The table is emptied where an ordered key changes, to keep it in the cache, or anywhere if it is full and partial. */
function* byHash(input: Batches, aggregate: Aggregate, groups: Groups, context: Context): Generator<Batch> {
  const { heap, dictionary } = context;
  const { groups: keys, ordered, partial } = aggregate;
  const [table, ids] = [
    new GroupTable(
      heap,
      keys.map(({ type }) => storageOf(type)),
      dictionary,
    ),
    heap.vector(4),
  ];
  const add = (batch: Batch): void => {
    if (batch.count === 0) return;
    groups.begin(
      batch,
      table.added,
      table.add(
        keys.map((key) => batch.column(key)),
        batch.count,
        ids,
      ),
    );
    groups.add(batch, ids);
  };
  function* flush(): Generator<Batch> {
    yield* groups.flush();
    table.clear();
  }
  if (ordered.length === 0)
    for (const batch of input) {
      add(batch);
      if (partial && table.bytes + groups.bytes > context.bufferBytes) yield* flush();
    }
  else
    for (const { batch, runs, continues } of inKeyOrder(input, ordered, heap)) {
      const cut = groups.size < BATCH_ROWS ? batch.count : startOf(heap.memory.view, runs, Number(continues));
      add(slice(batch, 0, cut));
      if (cut === batch.count) continue;
      yield* flush();
      add(slice(batch, cut, batch.count));
    }
  yield* flush();
}

export function aggregate(input: Batches, node: Aggregate, context: Context): Batches {
  const groups = new Groups(node, context);
  if (node.groups.length === 0) return overAllRows(input, groups);
  return (node.ordered.length === node.groups.length ? byRuns : byHash)(input, node, groups, context);
}
