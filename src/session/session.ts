/// <reference lib="esnext.disposable" preserve="true" />

import {
  checkCount,
  checkNames,
  checkTableName,
  checkText,
  describeValue,
  invalidArgument,
  type OrSignal,
  optionsOf,
} from '../dataframe/arguments.js';
import { type ColumnOrValue, valueExpr } from '../dataframe/column.js';
import { DataFrame } from '../dataframe/data-frame.js';
import { DataFrameReader } from '../dataframe/reader.js';
import { isRecord } from '../dataframe/values/input.js';
import type { SchemaInput } from '../dataframe/values/local-data.js';
import { type Row, toObjects } from '../dataframe/values/objects.js';
import { type RowsInput, suppliedRows } from '../dataframe/values/supplied-rows.js';
import type { Engine } from '../engines/engine.js';
import { UnshuffleError } from '../errors/error.js';
import type { ActionOptions } from '../plan/action.js';
import type { Parameters } from '../plan/syntax/expression.js';
import type { SqlQuery } from '../plan/syntax/query.js';
import type { KnownLayout } from '../plan/syntax/statement.js';
import { refuseSubstitution } from '../settings/settings.js';
import { call, checkExtent, identifierArguments, isQueryText, parseStatement } from '../sql/index.js';
import type { Rows } from '../values/values.js';
import { Catalog } from './catalog.js';
import { RuntimeConfig } from './conf.js';
import { openEngine, remoteUrl, type SessionOptions } from './open-engine.js';
import type { Publication, PublishOptions } from './publish.js';
import { UdfRegistration } from './udf.js';

const PUBLISH_OPTIONS = ['remote', 'as', 'location', 'replace'] as const;

/** An object for `:name` markers, or an array for `?` markers. Values are never pasted into the text. */
export type SqlParameters = Readonly<Record<string, ColumnOrValue>> | readonly ColumnOrValue[];

export function toParameters(values: SqlParameters): Parameters {
  if (Array.isArray(values)) return Array.from(values, (value) => valueExpr(value));
  if (values instanceof AbortSignal || (values as Record<string, unknown>)?.signal instanceof AbortSignal) {
    throw invalidArgument('Options come after parameters: execute(text, undefined, { signal }).');
  }
  if (!isRecord(values))
    throw invalidArgument(`Parameters must be an object or an array, not ${describeValue(values)}.`);
  const given = Object.entries(values).filter(([, value]) => value !== undefined);
  return Object.fromEntries(given.map(([name, value]) => [name, valueExpr(value)]));
}

function sqlQuery(text: string, values: SqlParameters | undefined): SqlQuery {
  if (typeof text !== 'string') throw invalidArgument(`SQL must be a string, not ${describeValue(text)}.`);
  const query: SqlQuery = { kind: 'sql', text, parameters: values === undefined ? undefined : toParameters(values) };
  checkExtent(query);
  return query;
}

/**
 * The way in: tables, SQL and DataFrames, on the embedded engine or on a Spark cluster.
 *
 * @example
 * const spark = await Session.open({ warehouse: './warehouse' });
 * await spark.table('rides').groupBy('city').count().show();
 * await spark.close();
 */
export class Session {
  /** What runs the plans. It is for tools built into this package, and may change in any release. */
  readonly engine: Engine;
  readonly conf: RuntimeConfig;
  readonly read: DataFrameReader;
  readonly udf: UdfRegistration;
  /** Whether plans run on a Spark cluster. */
  readonly isRemote: boolean;
  /**
   * The databases, tables and views.
   * @example await spark.catalog.tableExists('rides');
   */
  readonly catalog: Catalog;
  readonly #iterablesRead = new WeakSet<object>();

  private constructor(engine: Engine, isRemote: boolean) {
    this.engine = engine;
    this.isRemote = isRemote;
    this.conf = new RuntimeConfig(engine.settings);
    this.catalog = new Catalog(engine);
    this.read = new DataFrameReader(engine);
    this.udf = new UdfRegistration(engine);
  }

  #sqlQuery(text: string, parameters: SqlParameters | undefined): SqlQuery {
    const query = sqlQuery(text, parameters);
    if (!this.isRemote) refuseSubstitution(text, this.engine.settings);
    return query;
  }

  /**
   * Opens a session, which is embedded unless `remote` or `SPARK_REMOTE` names a cluster.
   * @example await using spark = await Session.open({ warehouse: './warehouse', memory: '512MB' });
   */
  static async open(options: SessionOptions = {}): Promise<Session> {
    return new Session(await openEngine(options), remoteUrl(options) !== undefined);
  }

  /**
   * A query, DESCRIBE, SHOW or EXPLAIN as a lazy DataFrame. For a statement that changes something, use `execute`.
   * @example spark.sql('SELECT * FROM rides WHERE city = :city', { city })
   */
  sql<T = Row>(text: string, parameters?: SqlParameters): DataFrame<T> {
    const query = this.#sqlQuery(text, parameters);
    if (isQueryText(text)) return new DataFrame(this.engine, query);
    // A misspelt SELECT is better told as the syntax error that it is.
    if (!this.isRemote && identifierArguments(text).size === 0) parseStatement(text);
    const message =
      'This statement changes something, so it is not a query. Run it with `await spark.execute(...)` or `unshuffle sql`.';
    throw new UnshuffleError('NOT_A_QUERY', message);
  }

  /**
   * Runs any one statement now, and gives its rows.
   * @example await spark.execute('INSERT INTO cities VALUES (?, ?)', [7, 'Tura']);
   */
  async execute<T = Row>(text: string, parameters?: SqlParameters, options: OrSignal = {}): Promise<T[]> {
    return toObjects(await this.engine.collect(this.#sqlQuery(text, parameters), optionsOf(options)));
  }

  /**
   * As `execute`, but streams rows as arrays, as a DataFrame's `batches` does. Nothing runs until it is iterated.
   * @example for await (const { rows } of spark.executeBatches('SELECT * FROM rides')) total += rows.length;
   */
  executeBatches(text: string, parameters?: SqlParameters, options: OrSignal = {}): AsyncIterable<Rows> {
    return this.engine.stream(this.#sqlQuery(text, parameters), optionsOf(options));
  }

  /**
   * A table or view by name.
   * @example spark.table<{ city: string; fare: number }>('rides')
   */
  table<T = Row>(name: string): DataFrame<T> {
    return this.read.table(name);
  }

  /**
   * One BIGINT column, `id`: `range(3)` is 0, 1, 2, and `range(10, 0, -5)` is 10, 5.
   * @example spark.range(100).filter('id % 2 = 0')
   */
  range(
    startOrEnd: number | bigint,
    end?: number | bigint,
    step: number | bigint = 1,
  ): DataFrame<{ id: bigint } & Row> {
    const bounds = (end === undefined ? [0, startOrEnd, step] : [startOrEnd, end, step]).map((bound) => {
      if (typeof bound === 'bigint' || Number.isSafeInteger(bound)) return valueExpr(BigInt(bound));
      throw invalidArgument(`range takes whole numbers, not ${describeValue(bound)}.`);
    });
    return new DataFrame(this.engine, { kind: 'tableFunction', call: call('range', bounds) });
  }

  /**
   * A DataFrame of objects or arrays, or of Arrow IPC bytes. Without a schema, types are inferred from the rows.
   * An async iterable is read once, at the pace of the first action, and its rows are kept on disk for later ones.
   * @example spark.createDataFrame([{ id: 1n, joined: '2026-03-14' }], 'id BIGINT, joined DATE')
   * @example await spark.createDataFrame(cursor, 'id BIGINT, city STRING').write.saveAsTable('drivers');
   */
  createDataFrame<T = Row>(rows: RowsInput, schema?: SchemaInput): DataFrame<T> {
    const timeZone = this.engine.settings.value('spark.sql.session.timeZone');
    return new DataFrame(this.engine, suppliedRows(rows, schema, timeZone, this.#iterablesRead));
  }

  /**
   * Takes on a folder that Spark wrote as a table. It finds and verifies the folder's bucketing, and rewrites no data.
   * Where the rows fit more than one layout, say which with `bucketBy` and `buckets`.
   * @example await spark.adopt('/data/spark/rides', 'rides');
   */
  async adopt(folder: string, name: string, options: KnownLayout & ActionOptions = {}): Promise<void> {
    const { bucketBy, buckets, sortBy, ...action } = optionsOf(options, 'bucketBy', 'buckets', 'sortBy');
    const known = {
      bucketBy: bucketBy && checkNames([bucketBy], 'bucketBy'),
      buckets: buckets === undefined ? undefined : checkCount(buckets, 1, 'buckets'),
      sortBy: sortBy && checkNames([sortBy], 'sortBy'),
    };
    const table = checkTableName(name);
    await this.engine.collect({ kind: 'adopt', path: checkText(folder, 'The folder'), table, known }, action);
  }

  /**
   * Registers a table, with its buckets and partitions, in a Spark cluster's catalog. Call it again after the table changes.
   * @example await spark.publish('rides', { remote: 'sc://spark.internal:15002' });
   */
  async publish(table: string, options: PublishOptions = {}): Promise<Publication> {
    return (await import('./publish.js')).publish(this.engine, table, optionsOf(options, ...PUBLISH_OPTIONS));
  }

  /**
   * Takes a published table out of the cluster's catalog, and leaves its files. Give the options that it was published with.
   * @example await spark.withdraw('rides', { remote: 'sc://spark.internal:15002' });
   */
  async withdraw(table: string, options: PublishOptions = {}): Promise<void> {
    await (await import('./publish.js')).withdraw(this.engine, table, optionsOf(options, ...PUBLISH_OPTIONS));
  }

  /**
   * Cancels what is running, and removes scratch files. `await using` calls it too.
   * @example await spark.close();
   */
  close(): Promise<void> {
    return this.engine.close();
  }

  /**
   * PySpark's name for `close`.
   * @example await spark.stop();
   */
  stop(): Promise<void> {
    return this.close();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }
}
