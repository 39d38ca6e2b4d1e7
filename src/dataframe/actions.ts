import type { Engine } from '../engines/engine.js';
import type { ActionOptions } from '../plan/action.js';
import type { Explanation } from '../plan/explanation.js';
import { formatExplanation } from '../plan/explanation-text.js';
import type { Query } from '../plan/syntax/query.js';
import { call, checkExtent } from '../sql/index.js';
import type { Schema } from '../values/types.js';
import type { Rows } from '../values/values.js';
import { checkCount, checkTableName, describeValue, invalidArgument, type OrSignal, optionsOf } from './arguments.js';
import { valueExpr } from './column.js';
import { withOrigin } from './origin.js';
import { formatRows, formatSchema } from './values/display.js';
import { toObjects } from './values/objects.js';
import { DataFrameWriter } from './writer.js';

export interface ExplainOptions extends ActionOptions {
  /** Runs the query, and gives the final plan with measured rows, files and time. */
  readonly analyze?: boolean | undefined;
}

export interface ShowOptions extends ActionOptions {
  /** The most characters in a cell: 20 unless given, and no limit if `false`. */
  readonly truncate?: number | boolean | undefined;
  /** One line a cell, for wide rows. */
  readonly vertical?: boolean | undefined;
}

/** The methods of a DataFrame that run it. Each is asynchronous and takes an `AbortSignal`, bare or as `{ signal }`. */
export class Actions<T> implements AsyncIterable<T> {
  protected readonly engine: Engine;
  protected readonly query: Query;

  constructor(engine: Engine, query: Query) {
    checkExtent(query);
    this.engine = engine;
    this.query = withOrigin(query, engine.temporaryViews);
  }

  #run(query: Query, options: OrSignal): Promise<Rows> {
    return this.engine.collect({ kind: 'query', query }, optionsOf(options));
  }

  protected limited(count: number): Query {
    return { kind: 'limit', input: this.query, count: valueExpr(checkCount(count, 0, 'A number of rows')) };
  }

  /**
   * All the rows, as objects.
   * @example const rows = await rides.collect<{ city: string; fare: number }>();
   */
  async collect<Row = T>(options: OrSignal = {}): Promise<Row[]> {
    return toObjects(await this.#run(this.query, options));
  }

  /**
   * Rows as they come, in bounded memory. Leaving the loop cancels the query. A DataFrame is itself iterable in this way.
   * @example for await (const row of rides.toLocalIterator({ signal })) console.log(row);
   */
  async *toLocalIterator<Row = T>(options: OrSignal = {}): AsyncGenerator<Row, void> {
    const { signal } = optionsOf(options);
    for await (const batch of this.batches(options)) {
      for (const row of toObjects<Row>(batch)) {
        signal?.throwIfAborted();
        yield row;
      }
    }
  }

  [Symbol.asyncIterator](): AsyncGenerator<T, void> {
    return this.toLocalIterator();
  }

  /**
   * Rows as arrays, many at a time, with their schema. It is the fastest way to read, and column names may repeat.
   * @example for await (const { schema, rows } of rides.batches()) total += rows.length;
   */
  batches(options: OrSignal = {}): AsyncIterable<Rows> {
    return this.engine.stream({ kind: 'query', query: this.query }, optionsOf(options));
  }

  /**
   * All the rows, as the bytes of an Arrow IPC stream.
   * @example await writeFile('rides.arrows', await rides.toArrow());
   */
  async toArrow(options: OrSignal = {}): Promise<Uint8Array> {
    return (await import('./arrow/write.js')).toArrow(this.batches(options));
  }

  /**
   * The first `count` rows.
   * @example const [first, second] = await rides.orderBy('day').take(2);
   */
  async take(count: number, options: OrSignal = {}): Promise<T[]> {
    return toObjects(await this.#run(this.limited(count), options));
  }

  /**
   * The first row, or `undefined` if there is none.
   * @example const ride = await rides.filter('id = 7').first();
   */
  async first(options: OrSignal = {}): Promise<T | undefined> {
    return (await this.take(1, options))[0];
  }

  /**
   * `take` with a count, and `first` without.
   * @example const rows = await rides.head(5);
   */
  head(): Promise<T | undefined>;
  head(count: number, options?: OrSignal): Promise<T[]>;
  head(count?: number, options?: OrSignal): Promise<T[] | T | undefined> {
    return count === undefined ? this.first() : this.take(count, options);
  }

  /**
   * How many rows there are.
   * @example const total = await rides.count();
   */
  async count(options: OrSignal = {}): Promise<number> {
    const items = [call('count', [valueExpr(1)])];
    const { rows } = await this.#run({ kind: 'select', from: this.query, items, ordinals: false }, options);
    return Number(rows[0]?.[0]);
  }

  /**
   * Whether there are no rows. It stops at the first.
   * @example if (await late.isEmpty()) return;
   */
  async isEmpty(options: OrSignal = {}): Promise<boolean> {
    return (await this.#run(this.limited(1), options)).rows.length === 0;
  }

  /**
   * The columns' names and types. It looks at tables, but runs no query.
   * @example for (const { name, type } of await rides.schema()) console.log(name, type.kind);
   */
  schema(options: OrSignal = {}): Promise<Schema> {
    return this.engine.schema(this.query, optionsOf(options));
  }

  /**
   * The columns' names.
   * @example const hasTips = (await rides.columns()).includes('tip');
   */
  async columns(options: OrSignal = {}): Promise<string[]> {
    return (await this.schema(options)).map(({ name }) => name);
  }

  /**
   * Prints the columns and their types as a tree.
   * @example await rides.printSchema();
   */
  async printSchema(options: OrSignal = {}): Promise<void> {
    console.log(`${formatSchema(await this.schema(options))}\n`);
  }

  /**
   * Prints the first rows as a table.
   * @example await rides.show(5, { truncate: false });
   */
  async show(
    count: number | OrSignal<ShowOptions> = 20,
    style: OrSignal<ShowOptions> | number | boolean = {},
  ): Promise<void> {
    if (typeof count === 'object') return this.show(undefined, count);
    const {
      truncate = true,
      vertical,
      ...options
    }: ShowOptions = typeof style === 'object' ? optionsOf(style, 'truncate', 'vertical') : { truncate: style };
    const { schema, rows } = await this.#run(this.limited(checkCount(count, 0, 'A number of rows') + 1), options);
    const timeZone = this.engine.settings.value('spark.sql.session.timeZone');
    const width = truncate === true ? 20 : Number(truncate);
    const table = formatRows({ schema, rows: rows.slice(0, count) }, { truncate: width, vertical, timeZone });
    const footer = rows.length > count ? `only showing top ${count} ${count === 1 ? 'row' : 'rows'}` : '';
    console.log(`${table}\n${footer}`);
  }

  /**
   * The plan and its notes, as data.
   * @example expect((await fares.explanation()).joinShuffles).toBe(0);
   */
  explanation(given: OrSignal<ExplainOptions> = {}): Promise<Explanation> {
    const { analyze = false, ...options } = optionsOf(given, 'analyze');
    return this.engine.explain(this.query, { ...options, analyze });
  }

  /**
   * Prints the plan and its notes.
   * @example await fares.explain({ analyze: true });
   */
  async explain(options: OrSignal<ExplainOptions> | boolean | string = {}): Promise<void> {
    // PySpark's `true` and modes choose among its forms of a plan. There is one form here.
    if (typeof options === 'string' && !/^(simple|extended|formatted|cost)$/i.test(options))
      throw invalidArgument(
        `There is no mode ${describeValue(options)}. Use explain(), or explain({ analyze: true }).`,
      );
    console.log(formatExplanation(await this.explanation(typeof options === 'object' ? options : {})));
  }

  /**
   * Starts a write to a table or a folder.
   * @example await rides.write.partitionBy('day').bucketBy(64, 'driver_id').saveAsTable('rides');
   */
  get write(): DataFrameWriter {
    return new DataFrameWriter(this.engine, this.query);
  }

  /**
   * Names this DataFrame for SQL and `table()`, until the session closes. It fails if the name is taken.
   * @example await rides.createTempView('today');
   */
  createTempView(name: string, options: OrSignal = {}): Promise<void> {
    return this.#createView(name, 'error', options);
  }

  /**
   * As `createTempView`, replacing any temporary view of that name.
   * @example await rides.filter('fare > 500').createOrReplaceTempView('long_rides');
   */
  createOrReplaceTempView(name: string, options: OrSignal = {}): Promise<void> {
    return this.#createView(name, 'replace', options);
  }

  async #createView(name: string, ifExists: 'error' | 'replace', options: OrSignal): Promise<void> {
    const view = checkTableName(name, "A view's name");
    await this.engine.collect(
      { kind: 'createView', view, temporary: true, ifExists, query: this.query },
      optionsOf(options),
    );
  }

  /**
   * Frees the rows kept for a DataFrame that `cache()` returned.
   * @example await recent.unpersist();
   */
  async unpersist(options: OrSignal = {}): Promise<void> {
    if (this.query.kind === 'cache')
      await this.engine.collect({ kind: 'uncache', query: this.query }, optionsOf(options));
  }
}
