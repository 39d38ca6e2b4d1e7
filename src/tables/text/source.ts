import { scalarSql } from '../../duckdb/sql-text.js';
import { UnshuffleError, unsupported } from '../../errors/error.js';
import { NO_LAYOUT } from '../../plan/layout.js';
import type { Read, ReadOptions, Source } from '../../plan/source.js';
import type { ReadQuery } from '../../plan/syntax/query.js';
import { absolutePath } from '../../storage/paths.js';
import type { Storage } from '../../storage/storage.js';
import { type Field, findField, type Schema } from '../../values/types.js';
import { holdsAnything } from '../formats.js';
import { refuseDuplicates } from '../layout/check.js';
import { skippedNotes } from '../parquet/walker.js';
import { filterByPartition } from '../partition-groups.js';
import type { TableEnvironment } from '../table.js';
import type { LocalFile } from './content.js';
import { examineCsv } from './csv/read.js';
import { listTextFiles, type TextFile } from './files.js';
import { examineJson } from './json/read.js';
import { type TextFormat, TextOptions } from './options.js';
import { openRows, type Reader } from './reader.js';

/** The files at one path, as one query reads them. */
class TextFiles {
  readonly #query: ReadQuery;
  readonly #options: TextOptions;
  readonly #partitions: Schema;
  readonly #storage: Storage;
  readonly #environment: TableEnvironment;

  constructor(
    query: ReadQuery,
    options: TextOptions,
    partitions: Schema,
    storage: Storage,
    environment: TableEnvironment,
  ) {
    this.#query = query;
    this.#options = options;
    this.#partitions = partitions;
    this.#storage = storage;
    this.#environment = environment;
  }

  /** Goes through every row of the files, unless that has been done. */
  async examine(files: readonly TextFile[], signal?: AbortSignal): Promise<Reader> {
    const options = this.#options;
    const { database, caches } = this.#environment;
    const declared = this.#query.schema?.filter(({ name }) => !findField(this.#partitions, name));
    const versions = files.map(({ location, bytes, stamp }) => [location, bytes, stamp]);
    const key = JSON.stringify([options, this.#query.options, declared, versions]);
    const known = caches.textReaders.get(key);
    if (known) return known;
    const local = await this.#localize(files, signal);
    const examine = options.format === 'csv' ? examineCsv : examineJson;
    const reader = await examine(local.files, { options, declared, database, signal }).finally(local.release);
    caches.textReaders.set(key, reader);
    return reader;
  }

  async read(files: readonly TextFile[], fields: Schema, reader: Reader, { signal }: ReadOptions): Promise<Read> {
    const local = await this.#localize(files, signal);
    const rows = await openRows(local.files, reader.scanOf, this.#environment.database).catch(async (error) => {
      await local.release();
      throw error;
    });
    const from = rows.sql();
    const columnSql = (field: Field): string => {
      const depth = this.#partitions.indexOf(field);
      if (!from) return scalarSql(null, field.type);
      if (depth < 0) return findField(reader.columns, field.name)?.sql as string;
      return `[${files.map(({ partition }) => scalarSql(partition[depth] ?? null, field.type)).join(', ')}][file + 1]`;
    };
    const values = fields.map((field, index) => `${columnSql(field)} AS f${index}`).join(', ') || 'NULL AS nothing';
    return {
      sql: `SELECT ${values} ${from ? `FROM (${from})` : 'WHERE false'}`,
      release: () => rows.release().finally(local.release),
    };
  }

  async #localize(files: readonly TextFile[], signal: AbortSignal | undefined) {
    const wanted = files.map(({ location, bytes, stamp }) => ({ path: location, bytes, stamp }));
    const local = await this.#storage.localize(wanted, signal);
    const { encoding } = this.#options;
    return {
      files: files.map(({ location }, index): LocalFile => {
        return { location, path: local.paths[index] as string, gzip: /\.gz$/i.test(location), encoding, signal };
      }),
      release: () => local.release(),
    };
  }
}

/** With no schema given, every file is gone through now. With one, only those that a query reads, when it does. */
export async function openText(query: ReadQuery, path: string, environment: TableEnvironment): Promise<Source> {
  const format = query.format.toLowerCase() as TextFormat;
  const options = new TextOptions(query.options, format, environment.settings);
  const mode = options.text('mode') ?? 'FAILFAST';
  if (!/^(failfast|permissive)$/i.test(mode))
    throw unsupported(`The mode ${mode}`, 'Leave it out, and correct the rows that are reported.');
  refuseDuplicates(query.schema?.map(({ name }) => name) ?? [], 'the schema');
  const location = absolutePath(path);
  const storage = await environment.storageFor(location);
  const recursive = options.flag('recursiveFileLookup');
  const { files, partitions, skipped } = await listTextFiles(
    { storage, location, recursive },
    query.schema,
    options.timeZone,
  );
  if (files.length === 0 && !(await holdsAnything(location, environment)))
    throw new UnshuffleError('PATH_NOT_FOUND', `There is nothing at ${location}. Check the path.`);

  const text = new TextFiles(query, options, partitions, storage, environment);
  const whole = query.schema ? undefined : await text.examine(files);
  const stored = (query.schema ?? whole?.columns ?? []).filter(({ name }) => !findField(partitions, name));
  if (stored.length === 0) {
    const message = `${location} holds no ${format.toUpperCase()} to take columns from. Check the path, or give a schema.`;
    throw new UnshuffleError('UNABLE_TO_INFER_SCHEMA', message);
  }
  const schema = [...stored.map(({ name, type }) => ({ name, type })), ...partitions];
  return {
    name: path,
    location,
    format,
    schema,
    layout: { ...NO_LAYOUT, partitionBy: partitions.map(({ name }) => name) },
    async list(selector) {
      const prunes = selector && partitions.length > 0;
      const kept = prunes ? await filterByPartition(files, (values) => selector.keep(values)) : files;
      return { files: kept, bucketed: false, notes: skippedNotes(path, skipped) };
    },
    async read(listed, wanted) {
      const some = listed as readonly TextFile[];
      const fields = wanted.columns.map((name) => findField(schema, name) as Field);
      return text.read(some, fields, whole ?? (await text.examine(some, wanted.signal)), wanted);
    },
  };
}
