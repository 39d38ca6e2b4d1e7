import type { Context } from '../context.js';
import { compile } from '../expressions/compile.js';
import type { Evaluator } from '../expressions/evaluator.js';
import { Declined } from '../faults.js';
import type { Join } from '../program.js';
import { BATCH_ROWS, MISSING, ZEROS } from '../vectors/memory.js';
import { type Batch, inBatches, nullVector, Selector } from '../vectors/vector.js';

/** Rows of a join's buffered side, in runs of equal keys. */
export interface BufferedRows {
  readonly rows: Batch;
  /** Absent if every run is one row. */
  readonly ends: number | undefined;
  /** In a right or full join, a byte for each row, set once it has matched. */
  readonly matched: number;
}

type Columns = Pick<Batch, 'column'>;

interface Pairs {
  readonly count: number;
  /** The rows of each side, as indexes. The streamed side's are absent if they are all its rows in order. */
  readonly streamed: number | undefined;
  readonly buffered: number;
}

/** A hash join on all the keys is better once this many pairs fail for each row. */
const [MAX_FAILURES_PER_ROW, FREE_FAILURES] = [32, 2 ** 22];
const NULLS: Columns = { column: ({ type }) => nullVector(type) };

/** Whether a join gives nothing for a streamed row that has no match. */
export const dropsUnmatched = ({ type }: Join): boolean => type === 'inner' || type === 'semi' || type === 'right';
export const keepsBuffered = ({ type }: Join): boolean => type === 'right' || type === 'full';

/** Turns a join's matches into its rows, however they were found. */
export class JoinOutput {
  readonly #join: Join;
  readonly #context: Context;
  readonly #condition: Evaluator | undefined;
  readonly #bufferedIds: ReadonlySet<number>;
  readonly #selectors: readonly [Selector, Selector, Selector];
  readonly #indexes: readonly [number, number, number];
  readonly #cursor: number;
  readonly #matched: number;
  #failureCredit = FREE_FAILURES;

  constructor(join: Join, context: Context) {
    const { heap } = context;
    this.#join = join;
    this.#context = context;
    this.#condition = join.condition && compile(join.condition, context);
    this.#bufferedIds = new Set(join.buffered.columns.map(({ id }) => id));
    this.#selectors = [new Selector(heap), new Selector(heap), new Selector(heap)];
    this.#indexes = [heap.vector(4), heap.vector(4), heap.vector(4)];
    this.#cursor = heap.allocate(8);
    this.#matched = heap.vector(1);
  }

  /** Whether it needs no more of the buffered side than its keys. */
  get onlyTests(): boolean {
    return !this.#condition && (this.#join.type === 'semi' || this.#join.type === 'anti');
  }

  /** As in SQL, a key with a NULL in it matches nothing. */
  unmatchNulls(streamed: Batch, matches: number): void {
    const { loops } = this.#context.heap.memory;
    const [rows] = this.#indexes;
    for (const key of this.#join.streamed.keys) {
      const { valid } = streamed.column(key);
      if (valid !== 0)
        loops.scatterIndexes(MISSING, rows, matches, loops.selectMask(valid, 0, rows, 0, streamed.count));
    }
  }

  /** `matches` has each streamed row's run in `buffered`. Every row also matches all of `more`, which are one run each. */
  *join(streamed: Batch, matches: number, buffered: BufferedRows, more: Iterable<BufferedRows> = []): Generator<Batch> {
    const { loops, bytes } = this.#context.heap.memory;
    const { type } = this.#join;
    const [rows] = this.#indexes;
    if (this.onlyTests)
      return yield* this.#some(streamed, loops.selectMatched(matches, type === 'semi', rows, streamed.count));
    if (this.#condition) bytes.fill(0, this.#matched, this.#matched + streamed.count);
    this.#failureCredit += MAX_FAILURES_PER_ROW * streamed.count;
    yield* this.#matching(streamed, matches, buffered);
    for (const part of more) yield* this.#matching(streamed, ZEROS, part);
    if (!this.#condition || type === 'inner' || type === 'right') return;
    yield* this.#some(streamed, loops.selectMask(this.#matched, Number(type === 'semi'), rows, 0, streamed.count));
  }

  /** For streamed rows that have no match. */
  *unmatchedStreamed(streamed: Batch): Generator<Batch> {
    if (!dropsUnmatched(this.#join)) yield this.#combine(streamed.count, streamed, NULLS);
  }

  /** For a right or full join's buffered rows, once no streamed row can match them. `matched` is 0 if none has. */
  *unmatchedBuffered({ rows, matched }: Omit<BufferedRows, 'ends'>): Generator<Batch> {
    const { loops } = this.#context.heap.memory;
    let from = 0;
    for (const batch of inBatches(rows)) {
      const [indexes] = this.#indexes;
      const count = loops.selectMask(matched === 0 ? ZEROS : matched + from, 0, indexes, 0, batch.count);
      if (count > 0) yield this.#combine(count, NULLS, this.#selectors[1].select(batch, indexes, count));
      from += batch.count;
    }
  }

  /** The streamed rows that are listed in the first indexes, alone. */
  *#some(streamed: Batch, count: number): Generator<Batch> {
    if (count === 0) return;
    const rows = count === streamed.count ? streamed : this.#selectors[0].select(streamed, this.#indexes[0], count);
    yield this.#combine(count, rows, NULLS);
  }

  *#matching(streamed: Batch, matches: number, buffered: BufferedRows): Generator<Batch> {
    const { loops } = this.#context.heap.memory;
    const keepsUnmatched =
      !this.#condition && !dropsUnmatched(this.#join) && loops.countMatched(matches, streamed.count) < streamed.count;
    for (const pairs of this.#pairs(streamed.count, matches, buffered, keepsUnmatched)) {
      this.#context.checkCancelled();
      const left =
        pairs.streamed === undefined ? streamed : this.#selectors[0].select(streamed, pairs.streamed, pairs.count);
      const right = this.#selectors[1].select(buffered.rows, pairs.buffered, pairs.count, keepsUnmatched);
      const joined = this.#combine(pairs.count, left, right);
      if (this.#condition) yield* this.#passing(joined, pairs, this.#condition, buffered);
      else {
        if (keepsBuffered(this.#join)) loops.mark(pairs.buffered, buffered.matched, pairs.count);
        yield joined;
      }
    }
  }

  *#passing(joined: Batch, pairs: Pairs, condition: Evaluator, { matched }: BufferedRows): Generator<Batch> {
    const { loops } = this.#context.heap.memory;
    const { type, hasMoreKeys } = this.#join;
    const [first, second, passed] = this.#indexes;
    const count = loops.selectTrue(condition(joined, 0).data, passed, pairs.count);
    this.#failureCredit -= pairs.count - count;
    if (hasMoreKeys && this.#failureCredit < 0 && this.#context.mayDecline())
      throw new Declined('the files are sorted by only some of the join keys, and those repeat too often');
    if (count === 0) return;
    if (type !== 'semi' && type !== 'anti')
      yield count === pairs.count ? joined : this.#selectors[2].select(joined, passed, count);
    if (type === 'inner') return;
    if (pairs.streamed !== undefined) loops.gatherIndexes(pairs.streamed, passed, first, count);
    loops.mark(pairs.streamed === undefined ? passed : first, this.#matched, count);
    if (!keepsBuffered(this.#join)) return;
    loops.gatherIndexes(pairs.buffered, passed, second, count);
    loops.mark(second, matched, count);
  }

  *#pairs(rows: number, matches: number, { ends }: BufferedRows, keepsUnmatched: boolean): Generator<Pairs> {
    const { loops, view } = this.#context.heap.memory;
    const [streamed, buffered] = this.#indexes;
    if (ends === undefined) {
      if (keepsUnmatched || loops.countMatched(matches, rows) === rows)
        return yield { count: rows, streamed: undefined, buffered: matches };
      const count = loops.selectMatched(matches, true, streamed, rows);
      loops.gatherIndexes(matches, streamed, buffered, count);
      if (count > 0) yield { count, streamed, buffered };
      return;
    }
    view.setBigInt64(this.#cursor, 0n);
    while (view.getInt32(this.#cursor, true) < rows) {
      const count = loops.listPairs(matches, rows, ends, keepsUnmatched, this.#cursor, streamed, buffered, BATCH_ROWS);
      if (count > 0) yield { count, streamed, buffered };
    }
  }

  #combine(count: number, streamed: Columns, buffered: Columns): Batch {
    return { count, column: (column) => (this.#bufferedIds.has(column.id) ? buffered : streamed).column(column) };
  }
}
