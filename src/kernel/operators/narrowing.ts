// Drops rows by their integer columns before the other columns are decoded.
import type { Attribute } from '../../plan/expression.js';
import { compareScalars } from '../../values/scalars.js';
import type { Context } from '../context.js';
import type { FileBatch } from '../parquet/file-reader.js';
import type { Range } from '../program.js';
import { RowBuffer } from '../vectors/buffers.js';
import { MISSING } from '../vectors/memory.js';
import { type Batch, lazyBatch, storageOf } from '../vectors/vector.js';
import { Selection, type Test } from './selection.js';

/** A test that keeps more of the rows than this costs more than it saves. */
const MAX_KEPT = 0.6;
/** Every test is tried on the whole of the first few batches, and of one in so many after those. */
const [FIRST_TRIALS, TRIAL_EVERY] = [4, 32];
/** Rows wait for others to fill their batch, but a stream must not wait long. */
const MAX_BATCHES_HELD = 64;

const [LEAST, GREATEST] = [-(2n ** 63n), 2n ** 63n - 1n];
/** Any value falls on one of the first two bits, and these are set. */
const ALL = { bits: MISSING, shift: 63 };

interface TriedTest extends Test {
  kept: number;
}

/** The ranges of one column become one test, unless they have marks. */
function testsFor(ranges: readonly Range[]): TriedTest[] {
  const tests = new Map<unknown, TriedTest>();
  for (const { column, min = LEAST, max = GREATEST, marks } of ranges) {
    if (storageOf(column.type) !== 'integer' || typeof min !== 'bigint' || typeof max !== 'bigint') continue;
    const key = marks ? {} : column.id;
    const { least, greatest } = tests.get(key) ?? { least: min, greatest: max };
    const [, higherMin] = [min, least].sort(compareScalars) as [bigint, bigint];
    const [lowerMax] = [max, greatest].sort(compareScalars) as [bigint, bigint];
    tests.set(key, {
      column,
      least: higherMin,
      greatest: lowerMax,
      marks: marks ?? ALL,
      kept: 0,
    });
  }
  return [...tests.values()].filter(({ least, greatest }) => least <= greatest);
}

/** The tests of one scan, in the order that has proved to drop the most rows soonest. */
export class Narrowing {
  readonly #all: readonly TriedTest[];
  readonly #columns: readonly Attribute[];
  readonly #context: Context;
  #useful: readonly TriedTest[] = [];
  #batches = 0;
  #triedRows = 0;

  constructor(ranges: readonly Range[], columns: readonly Attribute[], context: Context) {
    this.#all = testsFor(ranges);
    this.#columns = columns;
    this.#context = context;
  }

  /** One file's rows, in order, without many of those that lie outside the ranges. */
  apply(input: Iterable<FileBatch>, batchRows: number): Iterable<Batch> {
    return this.#all.length === 0 ? input : this.#narrowed(input, batchRows);
  }

  *#narrowed(input: Iterable<FileBatch>, batchRows: number): Generator<Batch> {
    const { heap, checkCancelled } = this.#context;
    const [selection, held] = [new Selection(heap, batchRows), new RowBuffer(heap, this.#columns)];
    let waited = 0;
    function* release(): Generator<Batch> {
      if (held.count > 0) yield held;
      held.clear();
      waited = 0;
    }
    for (const batch of input) {
      checkCancelled();
      const rows = this.#select(batch, selection);
      if (2 * rows.count >= batchRows) {
        yield* release();
        yield rows;
      } else if (rows.count > 0) held.append(rows);
      if (2 * held.count >= batchRows || ++waited > MAX_BATCHES_HELD) yield* release();
    }
    yield* release();
    selection.free();
    held.free();
  }

  #select(batch: FileBatch, selection: Selection): Batch {
    const isTrial = this.#batches++ < FIRST_TRIALS || this.#batches % TRIAL_EVERY === 0;
    if (isTrial) this.#try(batch, selection);
    // A column that has been read packed cannot be read whole.
    const [first = isTrial ? this.#all[0] : undefined, ...others] = this.#useful;
    if (!first) return batch;
    selection.select(batch, first);
    for (const test of others) selection.narrow(batch, test);
    return lazyBatch(selection.count, (attribute) => selection.column(batch, attribute));
  }

  #try(batch: FileBatch, selection: Selection): void {
    for (const test of this.#all) {
      selection.select(batch, test);
      test.kept += selection.count;
    }
    this.#triedRows += batch.count;
    this.#useful = this.#all.filter(({ kept }) => kept <= MAX_KEPT * this.#triedRows).sort((a, b) => a.kept - b.kept);
  }
}
