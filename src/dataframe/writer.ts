import type { Engine } from '../engines/engine.js';
import type { ActionOptions, WriteResult } from '../plan/action.js';
import { NO_LAYOUT } from '../plan/layout.js';
import type { Query } from '../plan/syntax/query.js';
import type { LayoutChange, Save, SaveMode } from '../plan/syntax/statement.js';
import {
  checkNames,
  checkTableName,
  checkText,
  describeValue,
  invalidArgument,
  type Many,
  type OptionValue,
  type OrSignal,
  objectOf,
  optionsOf,
  toOptions,
} from './arguments.js';

export type WriteMode = SaveMode | 'errorifexists';

/** An action's options, and any of the format's own, such as `header`. */
export interface SaveOptions extends ActionOptions {
  readonly mode?: WriteMode | undefined;
  readonly format?: string | undefined;
  readonly partitionBy?: string | readonly string[] | undefined;
  readonly [option: string]: unknown;
}

type WriteSettings = Pick<Save, 'format' | 'mode' | 'layout' | 'options'>;

const LAYOUT_STEPS = ['bucketBy', 'sortBy', 'clusterBy'];

const MODES = new Map<string, SaveMode>([
  ['error', 'error'],
  ['errorifexists', 'error'],
  ['ignore', 'ignore'],
  ['append', 'append'],
  ['overwrite', 'overwrite'],
]);

/**
 * `df.write`. Each step returns a new writer. An append or overwrite keeps whatever part of a table's layout it does not name.
 * @example await rides.write.partitionBy('day').bucketBy(64, 'driver_id').sortBy('driver_id').saveAsTable('rides');
 */
export class DataFrameWriter {
  readonly #engine: Engine;
  readonly #query: Query;
  readonly #settings: WriteSettings;

  constructor(engine: Engine, query: Query, settings: WriteSettings = { mode: 'error', layout: {}, options: {} }) {
    this.#engine = engine;
    this.#query = query;
    this.#settings = settings;
  }

  #with(change: Partial<WriteSettings>): DataFrameWriter {
    return new DataFrameWriter(this.#engine, this.#query, { ...this.#settings, ...change });
  }

  #layOut(change: LayoutChange): DataFrameWriter {
    return this.#with({ layout: { ...this.#settings.layout, ...change } });
  }

  /**
   * What to do if the target exists. The default is `error`.
   * @example await today.write.mode('append').saveAsTable('rides');
   */
  mode(name: WriteMode): DataFrameWriter {
    const mode = MODES.get(String(name).toLowerCase());
    if (!mode)
      throw invalidArgument(`There is no mode ${describeValue(name)}. Use error, ignore, append or overwrite.`);
    return this.#with({ mode });
  }

  /**
   * `parquet`, `delta`, `csv`, `json` or `text`. The default is an existing table's format, or else Parquet.
   * @example await rides.write.format('delta').save('lake/rides');
   */
  format(name: string): DataFrameWriter {
    return this.#with({ format: checkText(name, 'A format').toLowerCase() });
  }

  /**
   * Sets one option of the write.
   * @example await rides.write.option('compression', 'zstd').saveAsTable('rides');
   */
  option(key: string, value: OptionValue): DataFrameWriter {
    return this.options({ [key]: value });
  }

  /**
   * Sets several options of the write.
   * @example await fares.write.options({ header: true, sep: ';' }).csv('out/fares');
   */
  options(options: Readonly<Record<string, OptionValue | undefined>>): DataFrameWriter {
    return this.#with({ options: { ...this.#settings.options, ...toOptions(options) } });
  }

  /**
   * One folder for each value, so that a filter on these columns skips folders.
   * @example await rides.write.partitionBy('day').saveAsTable('rides');
   */
  partitionBy(...columns: Many<string>): DataFrameWriter {
    return this.#layOut({ partitionBy: checkNames(columns, 'partitionBy') });
  }

  /**
   * Spreads rows over `count` files by Spark's hash, so that joins and groupings on these columns need no shuffle.
   * @example await rides.write.bucketBy(64, 'driver_id').saveAsTable('rides');
   */
  bucketBy(count: number, ...keys: Many<string>): DataFrameWriter {
    const columns = typeof count === 'number' ? checkNames(keys, 'bucketBy') : [];
    if (columns.length === 0) {
      throw invalidArgument("bucketBy takes a count and then columns, as in bucketBy(64, 'id').");
    }
    return this.#layOut({ bucketing: { count, columns } });
  }

  /**
   * The order of rows within each file.
   * @example await rides.write.bucketBy(64, 'driver_id').sortBy('driver_id').saveAsTable('rides');
   */
  sortBy(...columns: Many<string>): DataFrameWriter {
    return this.#layOut({ sortBy: checkNames(columns, 'sortBy') });
  }

  /**
   * Liquid clustering: keeps near values of these columns in the same files, so that a filter on any of them skips files.
   * @example await rides.write.clusterBy('city', 'day').saveAsTable('rides');
   */
  clusterBy(...columns: Many<string>): DataFrameWriter {
    return this.#layOut({ clusterBy: checkNames(columns, 'clusterBy') });
  }

  /**
   * Makes an overwrite forget the table's layout, but for the parts that this writer names.
   * @example await rides.write.mode('overwrite').dropLayout().saveAsTable('rides');
   */
  dropLayout(): DataFrameWriter {
    return this.#with({ layout: { ...NO_LAYOUT, bucketing: null, ...this.#settings.layout } });
  }

  async #save(target: Save['target'], given: OrSignal<SaveOptions>): Promise<WriteResult> {
    const { signal, onProgress, mode, format, partitionBy, ...options } = objectOf(given);
    const step = LAYOUT_STEPS.find((name) => name in options);
    if (step) throw invalidArgument(`${step} is a step and not an option: write.${step}(...).`);
    let writer = this.options(options as Record<string, OptionValue>);
    if (format !== undefined) writer = writer.format(format);
    if (mode !== undefined) writer = writer.mode(mode);
    if (partitionBy !== undefined) writer = writer.partitionBy(partitionBy);
    return this.#engine.write(
      { kind: 'save', target, ...writer.#settings, query: this.#query },
      { signal, onProgress },
    );
  }

  /**
   * Writes a folder, which unlike in Spark may be bucketed, or with the option `singleFile` one file.
   * @example const { version, rows, files } = await rides.write.mode('append').save('out/rides');
   */
  async save(
    path: string | undefined = this.#settings.options.path,
    options: OrSignal<SaveOptions> = {},
  ): Promise<WriteResult> {
    return this.#save({ path: checkText(path, 'The path to write') }, options);
  }

  /**
   * Writes Parquet.
   * @example await fares.write.parquet('out/fares', { mode: 'overwrite' });
   */
  parquet(path: string, options?: OrSignal<SaveOptions>): Promise<WriteResult> {
    return this.format('parquet').save(path, options);
  }

  /**
   * Writes CSV.
   * @example await fares.write.csv('out/fares', { header: true });
   */
  csv(path: string, options?: OrSignal<SaveOptions>): Promise<WriteResult> {
    return this.format('csv').save(path, options);
  }

  /**
   * Writes JSON, one object a line.
   * @example await fares.write.json('out/fares');
   */
  json(path: string, options?: OrSignal<SaveOptions>): Promise<WriteResult> {
    return this.format('json').save(path, options);
  }

  /**
   * Writes one STRING column, a line for each row.
   * @example await rejected.select('_corrupt_record').write.text('out/rejected');
   */
  text(path: string, options?: OrSignal<SaveOptions>): Promise<WriteResult> {
    return this.format('text').save(path, options);
  }

  /**
   * Writes a table in the warehouse, or in the folder that the option `path` names. Columns are matched by name.
   * @example const { version, rows } = await rides.write.saveAsTable('rides');
   */
  async saveAsTable(name: string, options: OrSignal<SaveOptions> = {}): Promise<WriteResult> {
    return this.#save({ table: checkTableName(name) }, options);
  }

  /**
   * Adds rows to a table that exists, matching columns by position. In the mode `overwrite` it replaces the rows.
   * @example await today.write.insertInto('rides');
   */
  async insertInto(
    name: string,
    given: boolean | OrSignal<ActionOptions & { readonly overwrite?: boolean }> = {},
  ): Promise<WriteResult> {
    const { mode, format, layout, options } = this.#settings;
    if (mode === 'ignore')
      throw invalidArgument("insertInto needs a table that exists, so it has no mode 'ignore'. Use saveAsTable.");
    if (Object.keys(layout).length > 0)
      throw invalidArgument("insertInto keeps the table's layout. To change it, use saveAsTable.");
    const { overwrite = mode === 'overwrite', ...action } =
      typeof given === 'boolean' ? { overwrite: given } : optionsOf(given, 'overwrite');
    const table = checkTableName(name);
    return this.#engine.write(
      { kind: 'insert', table, overwrite, partition: [], format, options, query: this.#query },
      action,
    );
  }
}
