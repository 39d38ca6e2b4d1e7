import { Readable } from 'node:stream';
import { unlessAborted } from '../../errors/abort.js';
import { UnshuffleError } from '../../errors/error.js';
import type { RowStream } from '../../plan/row-stream.js';
import { batchIsFull, type Datum, type LocalData, weightOf } from '../../values/local-data.js';
import type { Schema } from '../../values/types.js';
import { MAX_VALUE_DEPTH } from './infer.js';
import { isRecord } from './input.js';
import { declaredSchema, inferSchema, RowConverter, type SchemaInput } from './local-data.js';

/** Types that no schema gives are inferred from this many rows. */
const SAMPLE_ROWS = 10_000;

/** Where the rows have got to, for a source that may be read only once. */
interface Reading {
  readonly iterator: AsyncIterator<unknown>;
  /** Read to infer types, and not yet given. */
  readonly sample: unknown[];
  isDone: boolean;
}

function alreadyRead(problem: string, cause?: unknown): UnshuffleError {
  return new UnshuffleError('ROWS_ALREADY_READ', problem, { cause });
}

/** The rows of an async iterable, such as a database cursor. */
export class IterableRows implements RowStream {
  readonly #iterable: AsyncIterable<unknown>;
  readonly #declared: Schema | undefined;
  readonly #given: SchemaInput | undefined;
  readonly #timeZone: string;
  readonly #opened: WeakSet<object>;
  #inferred: Promise<Schema> | undefined;
  #reading: Reading | undefined;
  #isSpent = false;
  #failure: unknown;

  /** `opened` holds the iterables that the session's DataFrames have begun to read. */
  constructor(
    iterable: AsyncIterable<unknown>,
    given: SchemaInput | undefined,
    timeZone: string,
    opened: WeakSet<object>,
  ) {
    this.#iterable = iterable;
    this.#declared = declaredSchema(given);
    this.#given = given;
    this.#timeZone = timeZone;
    this.#opened = opened;
  }

  async schema(signal: AbortSignal | undefined): Promise<Schema> {
    if (this.#declared) return this.#declared;
    this.#inferred ??= this.#infer(signal);
    return unlessAborted(this.#inferred, signal);
  }

  async *batches(signal: AbortSignal | undefined): AsyncGenerator<LocalData['rows']> {
    const schema = await this.schema(signal);
    if (this.#isSpent) {
      const reason = this.#failure instanceof Error ? ` (${this.#failure.message})` : '';
      const problem = `An earlier action stopped partway through these rows${reason}, and they cannot be read again.`;
      throw alreadyRead(`${problem} Call createDataFrame with a new source.`, this.#failure);
    }
    this.#isSpent = true;
    const advice = this.#declared ? '' : ` The types were inferred from the first ${SAMPLE_ROWS} rows: give a schema.`;
    const converter = new RowConverter(this.#timeZone, advice);
    try {
      const reading = this.#open();
      let rows = reading.sample.splice(0).map((row) => converter.row(row, schema));
      while (!reading.isDone) {
        let weight = 0;
        await this.#pull(signal, (row) => {
          const cells: Datum[] = converter.row(row, schema);
          weight += weightOf(cells);
          rows.push(cells);
          return batchIsFull(weight);
        });
        if (rows.length > 0) yield rows;
        rows = [];
      }
      if (rows.length > 0) yield rows;
    } catch (error) {
      this.#failure = error;
      throw error;
    } finally {
      await this.#close(signal);
    }
  }

  async #infer(signal: AbortSignal | undefined): Promise<Schema> {
    const { sample } = this.#open();
    try {
      await this.#pull(signal, (row) => sample.push(snapshotOf(row)) === SAMPLE_ROWS);
      return inferSchema(sample, this.#given);
    } catch (error) {
      await this.#close(signal);
      throw error;
    }
  }

  #open(): Reading {
    if (this.#reading) return this.#reading;
    const iterable = this.#iterable;
    const wasRead = Readable.isDisturbed(iterable as Readable);
    const iterator = iterable[Symbol.asyncIterator]();
    // A generator or a stream goes on from where it was left, so this DataFrame would silently lack rows.
    if (this.#opened.has(iterable) && (wasRead || Object.is(iterator, iterable)))
      throw alreadyRead('Another DataFrame has read these rows. Use that one again, or give this one a new source.');
    this.#opened.add(iterable);
    this.#reading = { iterator, sample: [], isDone: false };
    return this.#reading;
  }

  /** Hands rows to `take` until it has enough, or they end. A source that hangs does not hold up a cancelled action. */
  #pull(signal: AbortSignal | undefined, take: (row: unknown) => boolean): Promise<void> {
    const reading = this.#open();
    const pull = async (): Promise<void> => {
      while (!signal?.aborted) {
        const next = await reading.iterator.next();
        if (next.done) reading.isDone = true;
        if (next.done || take(next.value)) return;
      }
      signal.throwIfAborted();
    };
    return unlessAborted(pull(), signal);
  }

  /** Lets the source release its cursor, as leaving a `for await` would. The error that led here is the one to report. */
  async #close(signal: AbortSignal | undefined): Promise<void> {
    const reading = this.#reading;
    if (!reading || reading.isDone) return;
    await unlessAborted((async () => reading.iterator.return?.())(), signal).catch(() => {});
  }
}

/** A cursor may fill one object again for each row. */
function snapshotOf(value: unknown, depth = 0): unknown {
  if (typeof value !== 'object' || value === null || depth > MAX_VALUE_DEPTH) return value;
  const inner = (member: unknown): unknown => snapshotOf(member, depth + 1);
  if (Array.isArray(value)) return value.map(inner);
  if (isRecord(value)) return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, inner(member)]));
  return structuredClone(value);
}
