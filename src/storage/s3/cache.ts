import { rm } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { mapConcurrently } from '../../collections/map-concurrently.js';
import type { Scratch, ScratchFolder } from '../../duckdb/scratch.js';
import type { LocalFiles, Storage } from '../storage.js';

type Wanted = Parameters<Storage['localize']>[0][number];
type Download = (path: string, localPath: string, signal: AbortSignal) => Promise<void>;

interface Entry {
  readonly key: string;
  readonly localPath: string;
  readonly bytes: number;
  readonly cancel: AbortController;
  /** Set once the download has begun. */
  fetching?: Promise<void>;
  complete: boolean;
  users: number;
}

const DOWNLOADS_AT_ONCE = 8;

/** Stops waiting when the signal aborts, and leaves the work running for whoever else waits on it. */
function waitFor(work: Promise<void>, signal: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    const giveUp = () => reject(signal.reason);
    signal.addEventListener('abort', giveUp, { once: true });
    work.then(resolve, reject).finally(() => signal.removeEventListener('abort', giveUp));
  });
}

/** Local copies of objects. Past the limit the least recently used go, but never one that is in use. */
export class FileCache {
  /** In order of last use. */
  readonly #entries = new Map<string, Entry>();
  readonly #scratch: Scratch;
  readonly #limit: () => number;
  readonly #download: Download;
  #folder: ScratchFolder | undefined;
  #bytes = 0;
  #made = 0;

  constructor(scratch: Scratch, limit: () => number, download: Download) {
    this.#scratch = scratch;
    this.#limit = limit;
    this.#download = download;
  }

  async localize(files: readonly Wanted[], signal?: AbortSignal): Promise<LocalFiles> {
    // All are claimed before any is fetched, so that making room never evicts one that this call is about to use.
    const claims = files.map((file) => ({ path: file.path, entry: this.#claim(file) }));
    let released: Promise<void> | undefined;
    const release = () => {
      released ??= this.#release(claims.map(({ entry }) => entry));
      return released;
    };
    try {
      await this.#makeRoom();
      await mapConcurrently(claims, { concurrency: DOWNLOADS_AT_ONCE, signal }, ({ path, entry }, stop) => {
        entry.fetching ??= this.#fetch(path, entry);
        return waitFor(entry.fetching, stop);
      });
    } catch (error) {
      await release();
      throw error;
    }
    return { paths: claims.map(({ entry }) => entry.localPath), release };
  }

  async close(): Promise<void> {
    await Promise.all([...this.#entries.values()].map((entry) => this.#evict(entry)));
    await this.#folder?.remove();
  }

  #claim(file: Wanted): Entry {
    const key = JSON.stringify([file.path, file.bytes, file.stamp]);
    const entry = this.#entries.get(key) ?? this.#newEntry(key, file);
    entry.users += 1;
    this.#entries.delete(key);
    this.#entries.set(key, entry);
    return entry;
  }

  #newEntry(key: string, { path, bytes }: Wanted): Entry {
    this.#folder ??= this.#scratch.folder();
    this.#made += 1;
    this.#bytes += bytes;
    // The name is kept for its extension, and so that an error about the copy points to the object.
    const name = `${this.#made}-${posix
      .basename(path)
      .replace(/[^\w.-]/g, '_')
      .slice(-200)}`;
    const localPath = join(this.#folder.path, name);
    return { key, localPath, bytes, cancel: new AbortController(), complete: false, users: 0 };
  }

  async #fetch(path: string, entry: Entry): Promise<void> {
    try {
      await this.#download(path, entry.localPath, entry.cancel.signal);
      entry.complete = true;
    } catch (error) {
      this.#forget(entry);
      throw error;
    }
  }

  async #release(entries: readonly Entry[]): Promise<void> {
    for (const entry of entries) entry.users -= 1;
    const abandoned = entries.filter(({ users, complete }) => users === 0 && !complete);
    await Promise.all(abandoned.map((entry) => this.#evict(entry)));
    await this.#makeRoom();
  }

  async #makeRoom(): Promise<void> {
    const limit = this.#limit();
    const evictions: Promise<void>[] = [];
    for (const entry of this.#entries.values()) {
      if (this.#bytes <= limit) break;
      if (entry.users === 0) evictions.push(this.#evict(entry));
    }
    await Promise.all(evictions);
  }

  #forget(entry: Entry): void {
    if (this.#entries.get(entry.key) !== entry) return;
    this.#entries.delete(entry.key);
    this.#bytes -= entry.bytes;
  }

  async #evict(entry: Entry): Promise<void> {
    this.#forget(entry);
    entry.cancel.abort();
    await Promise.allSettled([entry.fetching]);
    await rm(entry.localPath, { force: true });
  }
}
