import { isDeepStrictEqual } from 'node:util';
import { joinPath } from '../../storage/index.js';
import type { FolderContents, Storage } from '../../storage/storage.js';
import { type Lease, withLeases } from '../lease.js';
import type { TableEnvironment } from '../table.js';
import type { Entry } from './entry.js';
import { DEFAULT_DATABASE, databaseFolder, isValidName } from './names.js';

/** No table can have this name. */
const FOLDER = '_unshuffle-catalog';

/** A database, or a name in one. */
interface Key {
  readonly database: string;
  readonly name?: string;
}

const withSuffix = (names: readonly string[], suffix: string): string[] =>
  names
    .filter((name) => name.endsWith(suffix))
    .map((name) => name.slice(0, name.length - suffix.length))
    .filter((name) => isValidName(name) && name === name.toLowerCase());

const entryNames = ({ files }: FolderContents, suffix = ''): string[] =>
  withSuffix(
    files.map(({ name }) => name),
    `${suffix}.json`,
  );

/** The warehouse's entries. Each name has a small file of its own, so changes to different names never meet. */
export class Registry {
  readonly #environment: TableEnvironment;

  constructor(environment: TableEnvironment) {
    this.#environment = environment;
  }

  async get(key: Key): Promise<Entry | undefined> {
    const content = await (await this.#storage()).read(this.#path(key));
    return content && (await import('./entry.js')).decodeEntry(content, this.#path(key));
  }

  /** False if the name is taken. */
  async add(key: Key, entry: Entry): Promise<boolean> {
    return (await this.#storage()).putIfAbsent(this.#path(key), (await import('./entry.js')).encodeEntry(entry));
  }

  /** Replaces an entry by what `next` makes of the name as it is now, or with undefined removes it. No rival's change comes between. */
  async update(key: Key, next: (entry: Entry | undefined) => Promise<Entry | undefined>): Promise<void> {
    await this.changing([key], [], async (lease) => {
      const before = await this.get(key);
      const after = await next(before);
      if (!isDeepStrictEqual(after, before)) await this.write(key, after, lease);
    });
  }

  /** Runs work with an exclusive lease on each of these names, and then on each of these folders. */
  async changing<T>(
    keys: readonly Key[],
    folders: readonly string[],
    work: (...leases: Lease[]) => Promise<T>,
  ): Promise<T> {
    const storage = await this.#storage();
    const locations = [...keys.map((key) => this.#path(key).replace(/\.json$/, '.changing')), ...folders];
    try {
      return await withLeases(
        locations.map((location) => ({ storage, location })),
        'exclusive',
        work,
      );
    } finally {
      for (const location of locations) await storage.deleteFolderIfEmpty(location).catch(() => {});
    }
  }

  async write(key: Key, entry: Entry | undefined, lease: Lease): Promise<void> {
    const path = this.#path(key);
    await (entry ? lease.put(path, (await import('./entry.js')).encodeEntry(entry)) : lease.delete(path));
  }

  /** In one step, on disk only. */
  async move(from: Key, to: Key, fromLease: Lease, toLease: Lease): Promise<void> {
    await fromLease.rename(this.#path(from), this.#path(to), toLease);
  }

  async remove(key: Key): Promise<void> {
    await (await this.#storage()).delete(this.#path(key));
  }

  /** A folder `name.db` is a database too, so that one can be copied in. */
  async databases(): Promise<string[]> {
    const storage = await this.#storage();
    const { warehouse } = this.#environment;
    const [entries, folders] = await Promise.all([storage.list(joinPath(warehouse, FOLDER)), storage.list(warehouse)]);
    return [...new Set([DEFAULT_DATABASE, ...entryNames(entries), ...withSuffix(folders.folders, '.db')])].sort();
  }

  /** Every name in a database that has an entry or a folder. */
  async candidates(database: string): Promise<string[]> {
    const storage = await this.#storage();
    const { warehouse } = this.#environment;
    const [entries, { folders }] = await Promise.all([
      storage.list(joinPath(warehouse, FOLDER, database)),
      storage.list(databaseFolder(warehouse, database)),
    ]);
    return [...new Set([...entryNames(entries), ...withSuffix(folders, '')])].sort();
  }

  /** The names in a database that have an entry under the name and this suffix. */
  async namesWith(suffix: string, database: string): Promise<string[]> {
    const folder = joinPath(this.#environment.warehouse, FOLDER, database);
    return entryNames(await (await this.#storage()).list(folder), suffix).sort();
  }

  #storage(): Promise<Storage> {
    return this.#environment.storageFor(this.#environment.warehouse);
  }

  #path({ database, name = '' }: Key): string {
    return `${joinPath(this.#environment.warehouse, FOLDER, database, name)}.json`;
  }
}
