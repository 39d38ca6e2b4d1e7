import type { Database } from '../duckdb/database.js';
import type { ScratchFolder } from '../duckdb/scratch.js';
import { unlessAborted } from '../errors/abort.js';
import type { MaterializedFile } from '../physical/plan.js';
import type { RowStream } from '../plan/row-stream.js';
import type { Source } from '../plan/source.js';
import type { Schema } from '../values/types.js';
import { writeLocalRows } from './duckdb/local-rows.js';
import { storedSource } from './stored-source.js';

/** A stream's rows in scratch files. The first action that needs them writes them, and the others read the same files. */
class Spool {
  readonly #stream: RowStream;
  readonly #schema: Schema;
  readonly #folder: ScratchFolder;
  readonly #database: Database;
  #stored: Promise<Source> | undefined;

  constructor(stream: RowStream, schema: Schema, folder: ScratchFolder, database: Database) {
    this.#stream = stream;
    this.#schema = schema;
    this.#folder = folder;
    this.#database = database;
  }

  source(signal: AbortSignal | undefined): Source {
    return {
      ...storedSource(this.#folder.path, this.#schema, []),
      name: 'createDataFrame',
      list: async () => (await this.#store(signal)).list(),
      read: async (files, options) => (await this.#store(signal)).read(files, options),
    };
  }

  #store(signal: AbortSignal | undefined): Promise<Source> {
    if (this.#stored) return unlessAborted(this.#stored, signal);
    this.#stored = this.#write(signal).catch((error) => {
      this.#stored = undefined;
      throw error;
    });
    return this.#stored;
  }

  async #write(signal: AbortSignal | undefined): Promise<Source> {
    const [schema, database] = [this.#schema, this.#database];
    const files: MaterializedFile[] = [];
    for await (const rows of this.#stream.batches(signal)) {
      const path = `${this.#folder.path}/${files.length}.parquet`;
      files.push(...(await writeLocalRows({ schema, rows }, path, { database, signal })));
    }
    return storedSource(this.#folder.path, schema, files);
  }
}

/** Names that are distinct, as a source's must be. */
function withDistinctNames(schema: Schema): Schema {
  const taken = new Set<string>();
  return schema.map(({ name: given, type }) => {
    let name = given;
    while (taken.has(name)) name += '_';
    taken.add(name);
    return { name, type };
  });
}

/** A session's spools. Each lasts until its DataFrame is garbage collected, so that a service does not fill its disk. */
export class Spools {
  readonly #database: Database;
  readonly #spools = new WeakMap<RowStream, Spool>();
  readonly #collected = new FinalizationRegistry<ScratchFolder>((folder) => void folder.remove().catch(() => {}));

  constructor(database: Database) {
    this.#database = database;
  }

  /** No row is stored until the source is listed. */
  async open(stream: RowStream, signal: AbortSignal | undefined): Promise<{ source: Source; names: string[] }> {
    const schema = await stream.schema(signal);
    let spool = this.#spools.get(stream);
    if (!spool) {
      const folder = this.#database.scratch.folder();
      spool = new Spool(stream, withDistinctNames(schema), folder, this.#database);
      this.#spools.set(stream, spool);
      this.#collected.register(spool, folder);
    }
    return { source: spool.source(signal), names: schema.map(({ name }) => name) };
  }
}
