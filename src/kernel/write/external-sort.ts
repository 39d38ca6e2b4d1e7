import { rmSync } from 'node:fs';
import { sumOf } from '../../collections/lists.js';
import type { Attribute } from '../../plan/expression.js';
import type { Context } from '../context.js';
import { KeyEncoder } from '../keys/key-encoder.js';
import { Sorter } from '../keys/sorter.js';
import { mergeRuns, WINDOW_ROWS } from '../operators/merge-runs.js';
import { cellBytesOf } from '../parquet/file-writer.js';
import type { Ordering } from '../program.js';
import { RowBuffer } from '../vectors/buffers.js';
import { Arena, BATCH_ROWS, Block } from '../vectors/memory.js';
import { type Batch, type Batches, Selector, slice } from '../vectors/vector.js';
import { BlockReader, BlockWriter, NO_BLOCK } from './blocks.js';
import type { Chain } from './sinks.js';

/** A sort's share of a task's memory. A run takes a third of that, as strings and their keys grow by leaps. */
const [ARENA_SHARE, RUN_SHARE] = [1 / 2, 1 / 3];
/** However large the budget, so that memory does not grow with the table. */
const [MAX_RUN_ROWS, MAX_RUN_BYTES] = [2 ** 20, 3 * 2 ** 25];
/** What `Sorter` takes for each row. */
const SORT_BYTES = 24;
/** How many runs are merged at once. */
const FAN_IN = 32;
/** A merge holds several windows of rows, twice over, in buffers that grow. */
const WINDOW_SHARE = 1 / 20;

interface Run extends Chain {
  readonly blockRows: number;
}

/** Sorts any number of rows: in memory if they are one run, and otherwise by merging runs from scratch files. */
export class ExternalSort {
  readonly #ordering: Ordering;
  readonly #columns: readonly Attribute[];
  readonly #arena: Arena;
  /** Its heap is the arena. */
  readonly #context: Context;
  #windowRows = WINDOW_ROWS;

  constructor(ordering: Ordering, context: Context) {
    const { heap } = context;
    this.#ordering = ordering;
    this.#columns = [...new Map([...ordering.keys, ...ordering.columns].map((column) => [column.id, column])).values()];
    this.#arena = new Arena(heap, Math.min(heap.memory.bytes.length * ARENA_SHARE, MAX_RUN_BYTES / RUN_SHARE));
    this.#context = { ...context, heap: this.#arena };
  }

  /** One sort must end before the next begins. */
  *sort(input: Batches): Generator<Batch> {
    const batches = input[Symbol.iterator]();
    let runs: Run[] = [];
    for (let next = batches.next(); !next.done; ) {
      const run = this.#newRun();
      while (!next.done && run.add(next.value)) next = batches.next();
      if (next.done && runs.length === 0) return yield* run.sorted();
      runs.push(this.#spill(run.sorted()));
    }
    while (runs.length > FAN_IN) {
      const merged = Math.min(FAN_IN, runs.length - FAN_IN + 1);
      runs = [...runs.slice(merged), this.#spill(this.#merge(runs.slice(0, merged)))];
    }
    yield* this.#merge(runs);
  }

  #newRun(): { add(batch: Batch): boolean; sorted(): Batches } {
    const heap = this.#arena;
    const { keys } = this.#ordering;
    heap.reset();
    const [rows, encoder] = [new RowBuffer(heap, this.#columns), new KeyEncoder(heap, keys)];
    const runBytes = heap.size * RUN_SHARE;
    const isCopied = encoder.isString && !encoder.changesNothing;
    const sortBytes = SORT_BYTES + (isCopied ? 12 + cellBytesOf(keys) : 8 * Number(!encoder.changesNothing));
    const mostRows = Math.min(MAX_RUN_ROWS, Math.ceil(runBytes / (cellBytesOf(this.#columns) + sortBytes)));
    rows.reserve(mostRows + BATCH_ROWS);
    let keyBytes = 0;
    return {
      add: (batch) => {
        if (rows.count >= mostRows || rows.bytes + keyBytes + rows.count * sortBytes >= runBytes) return false;
        rows.append(batch);
        const strings = isCopied
          ? keys.map((key) => batch.column(key)).filter(({ storage }) => storage === 'string')
          : [];
        keyBytes += 2 * sumOf(strings, ({ data }) => heap.memory.loops.totalLength(data, batch.count));
        return true;
      },
      sorted: () => {
        const fitting = Math.ceil((heap.size * WINDOW_SHARE * rows.count) / (rows.bytes + keyBytes));
        this.#windowRows = Math.min(this.#windowRows, fitting);
        const vectors = keys.map((key) => rows.column(key));
        const order = new Sorter(heap).order(encoder.encode(vectors, rows.count), rows.count);
        rows.prepareFor(order, new Block(heap));
        return new Selector(heap).selectAll(rows, order, rows.count);
      },
    };
  }

  #spill(rows: Batches): Run {
    const path = this.#context.scratchFile();
    let writer: BlockWriter | undefined;
    let last = NO_BLOCK;
    const blockRows = Math.ceil(this.#windowRows / FAN_IN);
    for (const batch of rows) {
      // Only now, as a merge empties the arena when it starts.
      writer ??= new BlockWriter(path, this.#columns, this.#context);
      for (let from = 0; from < batch.count; from += blockRows)
        last = writer.append(slice(batch, from, Math.min(batch.count, from + blockRows)), last);
    }
    writer?.finish();
    return { path, last, blockRows };
  }

  *#merge(runs: readonly Run[]): Generator<Batch> {
    this.#arena.reset();
    const inputs = runs.map((run) => new BlockReader(this.#columns, this.#context, run.blockRows).read([run]));
    yield* mergeRuns(inputs, this.#ordering, this.#context, this.#windowRows);
    for (const { path } of runs) rmSync(path);
  }
}
