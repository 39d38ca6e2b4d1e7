import { scalarSql } from '../../duckdb/sql-text.js';
import { hasCode, UnshuffleError } from '../../errors/error.js';
import { NO_LAYOUT } from '../../plan/layout.js';
import type { DataFile, Read, ReadOptions, Source } from '../../plan/source.js';
import type { ReadQuery } from '../../plan/syntax/query.js';
import { absolutePath } from '../../storage/paths.js';
import type { Storage } from '../../storage/storage.js';
import { type Field, findField, type Schema, STRING, sameName } from '../../values/types.js';
import { fileFilterOf } from '../file-filter.js';
import { holdsAnything } from '../formats.js';
import { refuseDuplicates } from '../layout/check.js';
import { skippedNotes } from '../parquet/walker.js';
import { filterByPartition } from '../partition-groups.js';
import type { TableEnvironment } from '../table.js';
import type { LocalFile } from './content.js';
import { examineCsv } from './csv/read.js';
import { listTextFiles, type TextFile } from './files.js';
import { examineJson } from './json/read.js';
import { examineLines } from './lines.js';
import { droppedNotes, type MalformedPolicy, malformedPolicy } from './malformed.js';
import { type TextFormat, TextOptions } from './options.js';
import { openRows, type Reader } from './reader.js';

const EXAMINERS = { csv: examineCsv, json: examineJson, text: examineLines };

/** The files at one path, as one query reads them. */
class TextFiles {
  readonly policy: MalformedPolicy;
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
    this.policy = malformedPolicy(options, query.schema);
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
    const declared = this.#query.schema?.filter(
      ({ name }) => !findField(this.#partitions, name) && name !== this.policy.column,
    );
    const versions = files.map(({ location, bytes, stamp }) => [location, bytes, stamp]);
    const key = JSON.stringify([options, this.#query.options, declared, versions]);
    const known = caches.textReaders.get(key);
    if (known) return known;
    const local = await this.#localize(files, signal);
    const { action } = this.policy;
    const examine = (onMalformed: typeof action, isLenient: boolean): Promise<Reader> =>
      EXAMINERS[options.format](local.files, { options, declared, onMalformed, isLenient, database, signal });
    const mayGoOn = action !== 'fail' || (options.format === 'csv' && declared !== undefined);
    // Sound files, spelt as programs spell them, are read in place, which is faster.
    const reader = await examine('fail', false)
      .catch((error) =>
        mayGoOn && hasCode(error, 'MALFORMED_RECORD_IN_PARSING') ? examine(action, true) : Promise.reject(error),
      )
      .finally(local.release);
    caches.textReaders.set(key, reader);
    return reader;
  }

  async read(
    files: readonly TextFile[],
    fields: Schema,
    reader: Reader,
    { signal, fileIndexes }: ReadOptions,
  ): Promise<Read> {
    const { action, column } = this.policy;
    const { malformed } = reader;
    const local = await this.#localize(files, signal);
    const rows = await openRows(local.files, reader.scanOf, this.#environment.database).catch(async (error) => {
      await local.release();
      throw error;
    });
    const from = rows.sql();
    const columnSql = (field: Field): string => {
      const depth = this.#partitions.indexOf(field);
      if (!from) return scalarSql(null, field.type);
      if (field.name === column)
        return malformed && action === 'keep' ? `CASE WHEN ${malformed.test} THEN raw END` : 'NULL::VARCHAR';
      if (depth < 0) return findField(reader.columns, field.name)?.sql as string;
      return `[${files.map(({ partition }) => scalarSql(partition[depth] ?? null, field.type)).join(', ')}][file + 1]`;
    };
    const values = fields.map((field, index) => `${columnSql(field)} AS f${index}`);
    if (fileIndexes) values.push(`${from ? 'file' : '0'} AS file_index`);
    const where = malformed && action === 'drop' ? ` WHERE NOT ${malformed.test}` : '';
    return {
      sql: `SELECT ${values.join(', ') || 'NULL AS nothing'} ${from ? `FROM (${from})${where}` : 'WHERE false'}`,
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

/** It is there whether or not a row is malformed, so that a program need not ask. JSON's columns are in order of name. */
function withCorruptColumn(inferred: Schema, name: string, format: TextFormat): Schema {
  if (inferred.some((field) => sameName(field.name, name))) {
    const message = `The files have a column \`${name}\` of their own. Give columnNameOfCorruptRecord another name.`;
    throw new UnshuffleError('COLUMN_ALREADY_EXISTS', message);
  }
  const all = [...inferred, { name, type: STRING }];
  return format === 'json' ? all.sort((a, b) => (a.name < b.name ? -1 : 1)) : all;
}

/** With no schema given, every file is gone through now. With one, only those that a query reads, when it does. A table that has no files yet has `partitionBy`. */
export async function openText(
  query: ReadQuery,
  path: string,
  environment: TableEnvironment,
  partitionBy: readonly string[] = [],
): Promise<Source> {
  const format = query.format.toLowerCase() as TextFormat;
  const options = new TextOptions(query.options, format, environment.settings);
  const filter = fileFilterOf(query.options, environment.settings);
  refuseDuplicates(query.schema?.map(({ name }) => name) ?? [], 'the schema');
  const location = absolutePath(path);
  const storage = await environment.storageFor(location);
  const recursive = options.flag('recursiveFileLookup');
  const { files, skipped, ...found } = await listTextFiles(
    { storage, location, recursive },
    query.schema,
    options.timeZone,
    filter,
  );
  if (files.length === 0 && !(await storage.stat(location)) && !(await holdsAnything(location, environment)))
    throw new UnshuffleError('PATH_NOT_FOUND', `There is nothing at ${location}. Check the path.`);
  const isPartitioned = files.length === 0 && partitionBy.length > 0;
  const partitions = isPartitioned
    ? partitionBy.flatMap((name) => findField(query.schema ?? [], name) ?? [])
    : found.partitions;

  const text = new TextFiles(query, options, partitions, storage, environment);
  const whole = query.schema ? undefined : await text.examine(files);
  const stored = (query.schema ?? whole?.columns ?? []).filter(({ name }) => !findField(partitions, name));
  if (stored.length === 0) {
    const message = `${location} holds no ${format.toUpperCase()} to take columns from. Check the path${filter ? ' and the options that choose files' : ''}, or give a schema.`;
    throw new UnshuffleError('UNABLE_TO_INFER_SCHEMA', message);
  }
  const { action, column } = text.policy;
  const own = stored.map(({ name, type }) => ({ name, type }));
  const schema = [...(whole && column !== undefined ? withCorruptColumn(own, column, format) : own), ...partitions];
  let counted: { files: ReadonlySet<DataFile>; reader: Reader } | undefined;
  return {
    name: path,
    location,
    format,
    schema,
    layout: { ...NO_LAYOUT, partitionBy: partitions.map(({ name }) => name) },
    locationOf: (file) => (file as TextFile).location,
    filePartitions: async () => files.map((file) => file.partition),
    async list(selector, signal) {
      const prunes = selector && partitions.length > 0;
      const kept = prunes ? await filterByPartition(files, (values) => selector.keep(values)) : files;
      const reader = action === 'drop' ? (whole ?? (await text.examine(kept, signal))) : undefined;
      counted = reader && { files: new Set(kept), reader };
      const notes = [...skippedNotes(path, skipped), ...droppedNotes(path, kept, reader?.malformed)];
      return { files: kept, bucketed: false, notes };
    },
    async read(listed, wanted) {
      const some = listed as readonly TextFile[];
      const fields = wanted.columns.map((name) => findField(schema, name) as Field);
      const known = whole ?? (some.every((file) => counted?.files.has(file)) ? counted?.reader : undefined);
      return text.read(some, fields, known ?? (await text.examine(some, wanted.signal)), wanted);
    },
  };
}
