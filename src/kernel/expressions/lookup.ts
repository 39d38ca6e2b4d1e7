import type { Attribute } from '../../plan/expression.js';
import type { Scalar } from '../../values/scalars.js';
import { isIntegral } from '../../values/types.js';
import type { Context } from '../context.js';
import { StageDeclined } from '../faults.js';
import { GroupTable } from '../keys/group-table.js';
import type { Lookup } from '../program.js';
import { ColumnBuffer } from '../vectors/buffers.js';
import { BATCH_ROWS, MISSING } from '../vectors/memory.js';
import { fromScalars, pack, unpack } from '../vectors/scalars.js';
import { storageOf, type Vector, VectorSpace } from '../vectors/vector.js';
import type { Evaluator } from './evaluator.js';

/** Each question costs a statement, which is about the time of this many rows. The first few are free. */
const [ROWS_PER_QUESTION, FREE_QUESTIONS] = [200_000, 64];
/** Values that still trickle in after this many questions are guessed at. */
const QUESTIONS_BEFORE_GUESSING = 3;

export function tooManyValues({ name }: Attribute): StageDeclined {
  return new StageDeclined(`a function of ${name} needs DuckDB, and the column has many values`);
}

/** What DuckDB has answered so far, for all of a stage's tasks on one worker. */
class Answers {
  readonly results: ColumnBuffer;
  readonly #lookup: Lookup;
  readonly #table: GroupTable;
  readonly #newValues: VectorSpace;
  readonly #guessIds: number;
  #questionsLeft = FREE_QUESTIONS;
  /** The range of the days or integers that rows have had, until a guess fails. */
  #seen: { least: number; greatest: number; questions: number } | undefined;

  constructor(lookup: Lookup, { heap, dictionary }: Context) {
    const type = lookup.column?.type;
    const storage = type ? storageOf(type) : 'integer';
    this.#lookup = lookup;
    // As integers, since a function may tell -0.0 from 0.0.
    this.#table = new GroupTable(heap, type ? [storage === 'double' ? 'integer' : storage] : [], dictionary);
    this.results = new ColumnBuffer(heap, storageOf(lookup.type));
    this.#newValues = new VectorSpace(heap, storage);
    this.#guessIds = heap.vector(4);
    if (type && (type.kind === 'date' || isIntegral(type)))
      this.#seen = { least: Infinity, greatest: -Infinity, questions: 0 };
  }

  /** Writes the row of `results` for each value. */
  find(values: Vector | undefined, count: number, ids: number, context: Context): void {
    const { column } = this.#lookup;
    if (this.#table.bytes + this.results.bytes > context.bufferBytes) this.#clear();
    this.#guess(context);
    this.#questionsLeft += count / ROWS_PER_QUESTION;
    const added = this.#add(values, count, ids, context);
    if (added.length === 0) return;
    if (--this.#questionsLeft < 0 && column && context.mayDecline()) throw tooManyValues(column);
    this.#ask(added, false, context);
    if (!this.#seen) return;
    const numbers = added.filter((value) => value !== null).map(Number);
    this.#seen.least = Math.min(this.#seen.least, ...numbers);
    this.#seen.greatest = Math.max(this.#seen.greatest, ...numbers);
    this.#seen.questions++;
  }

  /** Under a selective filter each batch would bring a few new days. One question about all that lie between saves the rest. */
  #guess(context: Context): void {
    const [seen, type] = [this.#seen, this.#lookup.column?.type];
    if (!seen || !type || seen.questions < QUESTIONS_BEFORE_GUESSING) return;
    seen.questions = 0;
    const { least, greatest } = seen;
    if (greatest - least >= BATCH_ROWS || !Number.isSafeInteger(least) || !Number.isSafeInteger(greatest)) return;
    const all = Array.from({ length: greatest - least + 1 }, (_, i) =>
      type.kind === 'bigint' ? BigInt(least + i) : least + i,
    );
    const added = this.#add(fromScalars(context.heap, all, type), all.length, this.#guessIds, context);
    if (added.length === 0 || this.#ask(added, true, context)) return;
    this.#seen = undefined;
    this.#clear();
  }

  /** Gives the values that are new. */
  #add(values: Vector | undefined, count: number, ids: number, { heap }: Context): readonly Scalar[] {
    const { column } = this.#lookup;
    const key = values?.storage === 'double' ? { ...values, storage: 'integer' as const } : values;
    const added = this.#table.add(key ? [key] : [], count, ids);
    if (added === 0) return [];
    if (!values || !column) return [null];
    return unpack(pack(heap, this.#newValues.gather(values, this.#table.added, added), added), column.type, added);
  }

  #ask(values: readonly Scalar[], isGuess: boolean, { heap, evaluate }: Context): boolean {
    const results = evaluate({ lookup: this.#lookup.index, values, isGuess });
    this.results.append(fromScalars(heap, results, this.#lookup.type), results.length);
    return results.length > 0;
  }

  #clear(): void {
    this.#table.clear();
    this.results.clear();
  }
}

/** Only a value that an active row has can raise an error. */
export function lookup(expression: Lookup, context: Context): Evaluator {
  const { column, type } = expression;
  const { heap } = context;
  const { loops, bytes } = heap.memory;
  const answers = context.forStage(expression, (stage) => new Answers(expression, stage));
  const activeValues = new VectorSpace(heap, column ? storageOf(column.type) : 'integer');
  const space = new VectorSpace(heap, storageOf(type));
  const [rows, found, ids] = [heap.vector(4), heap.vector(4), heap.vector(4)];
  return (batch, active) => {
    const { count } = batch;
    const vector = column && batch.column(column);
    if (active === 0) answers.find(vector, count, ids, context);
    else {
      const selected = loops.selectMask(active, 1, rows, 0, count);
      answers.find(vector && activeValues.gather(vector, rows, selected), selected, found, context);
      bytes.copyWithin(ids, MISSING, MISSING + 4 * count);
      loops.scatterIndexes(found, rows, ids, selected);
    }
    return space.gather(answers.results.vector, ids, count, active !== 0);
  };
}
