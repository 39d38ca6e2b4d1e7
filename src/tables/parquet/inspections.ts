import { open } from 'node:fs/promises';
import * as v from 'valibot';
import { hasCode } from '../../errors/error.js';
import { diskError } from '../../storage/local.js';
import { eachStored } from '../../storage/many.js';
import { folderOf, isLocal, joinPath, nameOf } from '../../storage/paths.js';
import { type Storage, sameStamp } from '../../storage/storage.js';
import type { Schema } from '../../values/types.js';
import { type FilePlace, type Footer, fileNotFound, fingerprint, readFooters } from '../files/index.js';
import type { TableEnvironment } from '../table.js';
import { bounds, decode, dictionary, encode, FORMAT_VERSION, fields } from './format.js';
import { hasParquetExtension } from './walk.js';

/** Fewer local footers than this are quicker to read again than to store. */
const FOOTERS_WORTH_STORING = 64;

/** What a file's rows were found to be, under the layout with this fingerprint. */
export interface Verdict {
  readonly layout: string;
  readonly bucket?: number | undefined;
  readonly sorted: boolean;
}

export interface Inspection {
  readonly bytes: number;
  readonly stamp: string;
  /** Absent for a file that is not Parquet, and not named as if it were. */
  readonly footer?: Footer | undefined;
  verdict?: Verdict | undefined;
}

/** A file by its path in the table, and where it is. */
interface Subject {
  readonly path: string;
  readonly place: FilePlace;
}

const texts = v.optional(dictionary(v.string()));
const details = v.object({
  leaves: v.optional(v.pipe(v.array(v.string()), v.readonly())),
  empty: v.optional(v.pipe(v.array(v.number()), v.readonly())),
  falseBounds: v.optional(v.boolean()),
  tooFine: v.optional(v.boolean()),
  unreadable: v.optional(v.string()),
});
const stored = v.object({
  formatVersion: v.literal(FORMAT_VERSION),
  schemas: v.array(fields),
  files: v.array(
    v.object({
      path: v.string(),
      bytes: v.number(),
      stamp: v.string(),
      footer: v.optional(
        v.object({
          rows: v.number(),
          schema: v.number(),
          encoding: v.string(),
          bounds,
          details: v.optional(dictionary(details)),
          describedBy: v.optional(v.picklist(['arrow', 'spark'])),
          partition: texts,
        }),
      ),
      verdict: v.optional(v.object({ layout: v.string(), bucket: v.optional(v.number()), sorted: v.boolean() })),
    }),
  ),
});

const storedPaths = v.pipe(v.string(), v.parseJson(), v.object({ files: v.array(v.object({ path: v.string() })) }));

/** The files that some release's stored inspections are about. Undefined if they are missing or damaged. */
async function pathsIn(storage: Storage, path: string): Promise<string[] | undefined> {
  const parsed = v.safeParse(storedPaths, new TextDecoder().decode(await storage.read(path)));
  return parsed.success ? parsed.output.files.map((file) => file.path) : undefined;
}

/** What has been learnt of files that no log vouches for. It is kept in the warehouse, since the folder may be someone else's. */
export class Inspections {
  readonly #location: string;
  readonly #storage: Storage;
  readonly #known = new Map<string, Inspection>();
  #loaded: Promise<void> | undefined;

  constructor(location: string, storage: Storage) {
    this.#location = location;
    this.#storage = storage;
  }

  /** Reads the footers of those that are new or changed. */
  async of(
    files: readonly Subject[],
    environment: TableEnvironment,
    signal?: AbortSignal,
    { store = true } = {},
  ): Promise<Inspection[]> {
    if (files.length === 0) return [];
    this.#loaded ??= this.#load(environment).catch(() => {});
    await this.#loaded;
    const found = new Map(files.map((file) => [file, this.#current(file)]));
    const fresh = files.filter((file) => !found.get(file));
    const isParquet = await eachStored(fresh, (file) => this.isParquet(file, signal), signal);
    const parquet = fresh.filter((_, index) => isParquet[index]);
    const footers = await readFooters(
      this.#storage,
      parquet.map((file) => file.place),
      environment.database,
      signal,
    );
    const footerOf = new Map(parquet.map((file, index) => [file, footers[index]]));
    for (const file of fresh) {
      const inspection = { bytes: file.place.bytes, stamp: file.place.stamp, footer: footerOf.get(file) };
      found.set(file, inspection);
      this.#known.set(file.path, inspection);
    }
    if (store && fresh.length >= (isLocal(this.#location) ? FOOTERS_WORTH_STORING : 1))
      await this.store(files, environment);
    return files.map((file) => found.get(file) as Inspection);
  }

  /** Forgets files that a whole listing no longer shows. */
  keepOnly(isPresent: (path: string) => boolean): void {
    for (const path of this.#known.keys()) if (!isPresent(path)) this.#known.delete(path);
  }

  /** Deletes this folder's stored inspections, and any other's that name one of these files, as under another path to it. */
  async erase(names: ReadonlySet<string>, environment: TableEnvironment): Promise<void> {
    const folder = folderOf(this.#path(environment));
    const storage = await environment.storageFor(folder);
    await eachStored((await storage.list(folder)).files, async ({ name }) => {
      const path = joinPath(folder, name);
      const paths = name.startsWith(fingerprint(this.#location)) ? undefined : await pathsIn(storage, path);
      if (paths?.some((each) => names.has(nameOf(each))) ?? true) await storage.delete(path);
    });
  }

  /**
   * Adds these files to those that are stored. Any other that this session knows may have been erased since.
   * It only saves work, so a warehouse that cannot be written is no error.
   */
  async store(present: readonly Subject[], environment: TableEnvironment): Promise<void> {
    const storage = await environment.storageFor(environment.warehouse);
    const before = await pathsIn(storage, this.#path(environment)).catch(() => undefined);
    const kept = new Set([...(before ?? []), ...present.map(({ path }) => path)]);
    const schemas = new Map<Schema, number>();
    const files = [...this.#known]
      .filter(([path]) => kept.has(path))
      .map(([path, { footer, ...rest }]) => {
        if (footer && !schemas.has(footer.schema)) schemas.set(footer.schema, schemas.size);
        return {
          path,
          ...rest,
          footer: footer && { ...footer, schema: schemas.get(footer.schema), namesById: undefined },
        };
      });
    const content = encode({ formatVersion: FORMAT_VERSION, schemas: [...schemas.keys()], files });
    await storage.put(this.#path(environment), content).catch(() => {});
  }

  #current({ path, place }: Subject): Inspection | undefined {
    const known = this.#known.get(path);
    return known?.bytes === place.bytes && sameStamp(known.stamp, place.stamp) ? known : undefined;
  }

  /** Hive names its files `000000_0`, so where the name does not tell, the first bytes do. */
  async isParquet({ path, place }: Subject, signal?: AbortSignal): Promise<boolean> {
    if (hasParquetExtension(path)) return true;
    const start = [{ start: 0, end: Math.min(4, place.bytes) }];
    const local = await (this.#storage.remote?.(place).splice(start, signal) ??
      this.#storage.localize([place], signal));
    try {
      const handle = await open(String(local.paths[0]));
      const { buffer } = await handle.read(Buffer.alloc(4), 0, 4, 0).finally(() => handle.close());
      return buffer.toString() === 'PAR1';
    } catch (error) {
      throw hasCode(error, 'ENOENT') ? fileNotFound(place.path) : diskError('read', place.path, error);
    } finally {
      await local.release();
    }
  }

  async #load(environment: TableEnvironment): Promise<void> {
    const path = this.#path(environment);
    const content = await (await environment.storageFor(path)).read(path);
    const { schemas = [], files = [] } = (content && decode(stored, content, path)) ?? {};
    for (const { path, footer, ...rest } of files) {
      const schema = footer && schemas[footer.schema];
      if (!footer || schema) this.#known.set(path, { ...rest, footer: footer && schema && { ...footer, schema } });
    }
  }

  /** Releases that learn other things of a file use another name, and so never believe each other. */
  #path({ warehouse }: TableEnvironment): string {
    return joinPath(warehouse, '.checked', `${fingerprint(this.#location)}-2.json`);
  }
}
