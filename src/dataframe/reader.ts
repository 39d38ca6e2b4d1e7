import type { Engine } from '../engines/engine.js';
import type { Options } from '../plan/syntax/query.js';
import { timeTravelOf } from '../settings/options.js';
import { parseSchema } from '../sql/index.js';
import type { Schema } from '../values/types.js';
import {
  checkTableName,
  checkText,
  flatten,
  invalidArgument,
  type Many,
  type OptionValue,
  toOptions,
} from './arguments.js';
import { DataFrame } from './data-frame.js';
import type { Row } from './values/objects.js';

type Paths = string | readonly string[];
type ReadOptions = Readonly<Record<string, OptionValue | undefined>>;

interface ReadSettings {
  readonly format?: string;
  readonly schema?: Schema | undefined;
  readonly options: Options;
}

/**
 * `spark.read`. Each step returns a new reader.
 * @example spark.read.option('header', true).schema('id BIGINT, city STRING').csv('raw/drivers.csv')
 */
export class DataFrameReader {
  readonly #engine: Engine;
  readonly #settings: ReadSettings;

  constructor(engine: Engine, settings: ReadSettings = { options: {} }) {
    this.#engine = engine;
    this.#settings = settings;
  }

  #with(change: Partial<ReadSettings>): DataFrameReader {
    return new DataFrameReader(this.#engine, { ...this.#settings, ...change });
  }

  /**
   * `parquet` (the default), `delta`, `csv`, `json` or `text`.
   * @example spark.read.format('delta').load('lake/rides')
   */
  format(name: string): DataFrameReader {
    return this.#with({ format: checkText(name, 'A format').toLowerCase() });
  }

  /**
   * DDL such as `'id BIGINT, city STRING'`, or another DataFrame's schema.
   * @example spark.read.schema('id BIGINT, city STRING').json('raw/drivers')
   */
  schema(schema: string | Schema): DataFrameReader {
    return this.#with({ schema: typeof schema === 'string' ? parseSchema(schema) : schema });
  }

  /**
   * Sets one of the format's options.
   * @example spark.read.option('sep', ';').csv('raw/drivers.csv')
   */
  option(key: string, value: OptionValue): DataFrameReader {
    return this.options({ [key]: value });
  }

  /**
   * Sets several of the format's options.
   * @example spark.read.options({ header: true, sep: ';' }).csv('raw/drivers.csv')
   */
  options(options: ReadOptions): DataFrameReader {
    return this.#with({ options: { ...this.#settings.options, ...toOptions(options) } });
  }

  /**
   * Reads files or folders. Several are united by column name.
   * @example spark.read.format('parquet').load(['raw/march', 'raw/april'])
   */
  load<T = Row>(from: Paths = [], more: ReadOptions = {}): DataFrame<T> {
    if (typeof more !== 'object') throw invalidArgument('Give several paths as one array.');
    const { path, schema: ddl, ...options } = { ...this.#settings.options, ...toOptions(more) };
    const paths = flatten([from, path ?? []]).map((each) => checkText(each, 'A path'));
    if (paths.length === 0) throw invalidArgument('Name a file or folder to read.');
    const schema = ddl === undefined ? this.#settings.schema : parseSchema(ddl);
    return new DataFrame(this.#engine, {
      kind: 'read',
      format: this.#settings.format ?? 'parquet',
      paths,
      schema,
      options,
    });
  }

  /**
   * Reads Parquet files or folders.
   * @example spark.read.parquet('raw/rides')
   */
  parquet<T = Row>(...paths: Many<string>): DataFrame<T> {
    return this.format('parquet').load(flatten(paths));
  }

  /**
   * Reads CSV files or folders.
   * @example spark.read.csv('raw/drivers.csv', { header: true, inferSchema: true })
   */
  csv<T = Row>(paths: Paths, options?: ReadOptions): DataFrame<T> {
    return this.format('csv').load(paths, options);
  }

  /**
   * Reads files of JSON, by default one object a line.
   * @example spark.read.json('raw/events')
   */
  json<T = Row>(paths: Paths, options?: ReadOptions): DataFrame<T> {
    return this.format('json').load(paths, options);
  }

  /**
   * One row for each line, in the column `value`.
   * @example spark.read.text('logs', { pathGlobFilter: '*.log' })
   */
  text<T = { value: string }>(paths: Paths, options?: ReadOptions): DataFrame<T> {
    return this.format('text').load(paths, options);
  }

  /**
   * Reads a table or view by name, with this reader's options.
   * @example spark.read.option('versionAsOf', 3).table('rides')
   */
  table<T = Row>(name: string): DataFrame<T> {
    if (this.#settings.schema) throw invalidArgument('A table has its own schema. Leave out schema().');
    const parts = checkTableName(name);
    const { format, options } = this.#settings;
    const given = Object.keys(options).length > 0 && { options };
    return new DataFrame(this.#engine, { kind: 'table', name: parts, format, asOf: timeTravelOf(options), ...given });
  }
}
