import { LRUCache } from 'lru-cache';
import { UnshuffleError } from '../../errors/error.js';
import { eachStored } from '../../storage/many.js';
import { joinPath } from '../../storage/paths.js';
import type { FileStatus, Storage } from '../../storage/storage.js';
import type { Lease } from '../lease.js';
import { type Checkpoint, checkpoint, decode, type Entry, encodeState, entry, type TableState } from './format.js';
import { PARQUET } from './table-format.js';

export const LOG_FOLDER = PARQUET.logFolder;

/** The newest version. */
export interface Head {
  readonly state: TableState;
  readonly checkpoint: Checkpoint | undefined;
  /** The entries after the checkpoint. There is none once the last commit's files are all in place. */
  readonly pending: readonly Entry[];
  /** Paths of files that could not be read, and were not needed. */
  readonly damaged: readonly string[];
}

const fileName = (version: number): string => `${String(version).padStart(20, '0')}.json`;
const versionOf = (file: FileStatus): number => Number.parseInt(file.name, 10);

/** The files of `_unshuffle/`. One of these lasts for a session, and keeps the newest checkpoints parsed. */
export class Log {
  readonly storage: Storage;
  readonly location: string;
  readonly #checkpoints = new LRUCache<string, Checkpoint>({ max: 3 });

  constructor(storage: Storage, location: string) {
    this.storage = storage;
    this.location = location;
  }

  path(...names: readonly string[]): string {
    return joinPath(this.location, LOG_FOLDER, ...names);
  }

  checkpointPath(version: number): string {
    return this.path('checkpoints', fileName(version));
  }

  /** Staged and retired files are named by their position in the entry, so that no glob for `*.parquet` finds them. */
  stagedPath(id: string, index: number): string {
    return this.path('staging', id, String(index));
  }

  retiredPath({ version, time }: Entry, index: number): string {
    return this.path('retired', `${time}-${version}`, String(index));
  }

  /** Undefined if there is no log. Fails with `LOG_DAMAGED` if nothing readable describes the newest version. */
  async head(isRetry = false): Promise<Head | undefined> {
    const damaged: string[] = [];
    let newest = -1;
    let base: Checkpoint | undefined;
    for (const file of await this.#numbered('checkpoints')) {
      newest = Math.max(newest, versionOf(file));
      const found = await this.#checkpoint(file);
      // A commit has cleared it away, so there is a newer one.
      if (found === 'missing') return this.head();
      base = found;
      if (base) break;
      damaged.push(this.checkpointPath(versionOf(file)));
    }
    if (!base || damaged.length > 0)
      newest = Math.max(newest, ...(await this.#numbered('log')).slice(0, 1).map(versionOf));
    if (newest < 0) return undefined;

    const pending: Entry[] = [];
    for (let version = (base?.version ?? -1) + 1; ; version++) {
      const found = await this.#read(entry, this.#entryPath(version));
      if (found === 'missing' && version > newest) break;
      newest = Math.max(newest, version);
      if (typeof found === 'object' && found.version === version) pending.push(found);
      else damaged.push(this.#entryPath(version));
    }
    const state = pending.at(-1) ?? base;
    // The table was dropped and made again while its log was being read.
    if (!isRetry && (base ?? pending[0])?.table !== state?.table) return this.head(true);
    if (state?.version !== newest) throw this.#damage(newest);
    return { state, checkpoint: base, pending, damaged };
  }

  /** Undefined if it is missing or damaged. */
  async entryIfSound(version: number): Promise<Entry | undefined> {
    const found = await this.#read(entry, this.#entryPath(version));
    return found === 'missing' ? undefined : found;
  }

  async entry(version: number): Promise<Entry> {
    return (await this.entryIfSound(version)) ?? Promise.reject(this.#damage(version));
  }

  /** All that follow a version, oldest first. There must be some up to `known`. */
  async entriesAfter(version: number, known = version): Promise<Entry[]> {
    const entries: Entry[] = [];
    for (let next = version + 1; ; next++) {
      const found = await this.#read(entry, this.#entryPath(next));
      if (found === 'missing' && next > known) return entries;
      if (typeof found !== 'object') throw this.#damage(next);
      entries.push(found);
    }
  }

  /** The commit itself. False if a rival took the version. */
  append(next: Entry, lease: Lease): Promise<boolean> {
    return lease.putIfAbsent(this.#entryPath(next.version), encodeState(next));
  }

  /** Only for erasing what an entry says of files that are gone. */
  rewrite(next: Entry, lease: Lease): Promise<void> {
    return lease.put(this.#entryPath(next.version), encodeState(next));
  }

  /** Newest first, with the contents of those that are sound. */
  async checkpoints(): Promise<{ version: number; checkpoint: Checkpoint | undefined }[]> {
    return eachStored(await this.#numbered('checkpoints'), async (file) => {
      const found = await this.#checkpoint(file);
      return { version: versionOf(file), checkpoint: found === 'missing' ? undefined : found };
    });
  }

  #entryPath(version: number): string {
    return this.path('log', fileName(version));
  }

  async #numbered(folder: string): Promise<FileStatus[]> {
    const { files } = await this.storage.list(this.path(folder));
    return files.filter((file) => /^\d{20}\.json$/.test(file.name)).sort((a, b) => versionOf(b) - versionOf(a));
  }

  async #checkpoint(file: FileStatus): Promise<Checkpoint | 'missing' | undefined> {
    const key = `${file.name} ${file.bytes} ${file.stamp}`;
    const found = this.#checkpoints.get(key) ?? (await this.#read(checkpoint, this.checkpointPath(versionOf(file))));
    if (typeof found !== 'object') return found;
    if (found.version !== versionOf(file)) return undefined;
    this.#checkpoints.set(key, found);
    return found;
  }

  async #read<S extends typeof entry | typeof checkpoint>(shape: S, path: string) {
    const content = await this.storage.read(path);
    return content ? decode(shape, content, path) : 'missing';
  }

  #damage(version: number): UnshuffleError {
    return new UnshuffleError(
      'LOG_DAMAGED',
      `The log entry ${this.#entryPath(version)} is damaged or missing. Restore it from a backup, or move ${this.path()} away and run \`unshuffle adopt\`.`,
    );
  }
}
