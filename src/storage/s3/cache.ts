import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { mapConcurrently } from '../../collections/map-concurrently.js';
import type { Scratch, ScratchFolder } from '../../duckdb/scratch.js';
import { hasCode } from '../../errors/error.js';
import type { FilePlace, LocalFiles, RemoteFile } from '../storage.js';
import type { Downloads, ObjectVersion } from './downloads.js';
import { fillSplice, type Part, positionIn, type Splice, spliceOf } from './splice.js';

interface CachedObject extends ObjectVersion {
  readonly key: string;
  /** By a hash of their parts. */
  readonly entries: Map<string, Entry>;
}

interface Entry extends Splice {
  readonly object: CachedObject;
  readonly key: string;
  readonly cancel: AbortController;
  /** Set once the download has begun. */
  fetching?: Promise<void>;
  complete: boolean;
  users: number;
}

const FILES_AT_ONCE = 16;

/** Stops waiting when the signal aborts, and leaves the work running for whoever else waits on it. */
function waitFor(work: Promise<void>, signal: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    const giveUp = () => reject(signal.reason);
    signal.addEventListener('abort', giveUp, { once: true });
    work.then(resolve, reject).finally(() => signal.removeEventListener('abort', giveUp));
  });
}

function hashOf(parts: readonly Part[]): string {
  const hash = createHash('sha256');
  for (const part of parts) {
    if (part instanceof Uint8Array) hash.update(`${part.length}:`).update(part);
    else hash.update(`${part.start}-${part.end},`);
  }
  return hash.digest('base64');
}

/**
 * Local copies of objects and of parts of them. None is handed out until all its bytes have arrived.
 * Past the limit the least recently used go, but never one that is in use.
 */
export class FileCache {
  readonly #objects = new Map<string, CachedObject>();
  /** In order of last use. */
  readonly #entries = new Set<Entry>();
  readonly #scratch: Scratch;
  readonly #limit: () => number;
  readonly #download: Downloads['range'];
  #folder: ScratchFolder | undefined;
  #bytes = 0;
  #made = 0;

  constructor(scratch: Scratch, limit: () => number, download: Downloads['range']) {
    this.#scratch = scratch;
    this.#limit = limit;
    this.#download = download;
  }

  localize(files: readonly FilePlace[], signal?: AbortSignal): Promise<LocalFiles> {
    const wanted = files.map((file) => ({ object: this.#objectAt(file), parts: [{ start: 0, end: file.bytes }] }));
    return this.#obtain(wanted, signal);
  }

  remote(file: FilePlace): RemoteFile {
    const object = this.#objectAt(file);
    const splice: RemoteFile['splice'] = (parts, signal) => this.#obtain([{ object, parts }], signal);
    return {
      splice,
      async read(ranges, signal) {
        const local = await splice(ranges, signal);
        try {
          return readFileSync(String(local.paths[0]));
        } finally {
          await local.release();
        }
      },
    };
  }

  async close(): Promise<void> {
    await Promise.all([...this.#entries].map((entry) => this.#evict(entry)));
    await this.#folder?.remove();
  }

  #objectAt({ path, bytes, stamp }: FilePlace): CachedObject {
    const key = JSON.stringify([path, bytes, stamp]);
    const isTime = /^[\d.]*$/.test(stamp);
    const object = this.#objects.get(key) ?? { key, path, bytes, etag: isTime ? undefined : stamp, entries: new Map() };
    this.#objects.set(key, object);
    return object;
  }

  async #obtain(
    wanted: readonly { object: CachedObject; parts: readonly Part[] }[],
    signal: AbortSignal | undefined,
  ): Promise<LocalFiles> {
    // All are claimed before any is fetched, so that making room never evicts one that this call is about to use.
    const claims = wanted.map(({ object, parts }) => ({ parts, entry: this.#claim(object, parts) }));
    let released: Promise<void> | undefined;
    const release = () => {
      released ??= this.#release(claims.map(({ entry }) => entry));
      return released;
    };
    try {
      await this.#makeRoom();
      await mapConcurrently(claims, { concurrency: FILES_AT_ONCE, signal }, ({ parts, entry }, stop) => {
        entry.fetching ??= this.#fetch(entry, parts);
        return waitFor(entry.fetching, stop);
      });
    } catch (error) {
      await release();
      throw error;
    }
    return { paths: claims.map(({ entry }) => entry.localPath), release };
  }

  #claim(object: CachedObject, parts: readonly Part[]): Entry {
    const key = hashOf(parts);
    const entry = object.entries.get(key) ?? this.#newEntry(object, key, parts);
    entry.users += 1;
    object.entries.set(key, entry);
    if (!this.#objects.has(object.key)) this.#objects.set(object.key, object);
    this.#entries.delete(entry);
    this.#entries.add(entry);
    return entry;
  }

  #newEntry(object: CachedObject, key: string, parts: readonly Part[]): Entry {
    this.#folder ??= this.#scratch.folder();
    this.#made += 1;
    // The name is kept for its extension, and so that an error about the copy points to the object.
    const name = `${this.#made}-${posix
      .basename(object.path)
      .replace(/[^\w.-]/g, '_')
      .slice(-200)}`;
    const splice = spliceOf(parts, join(this.#folder.path, name));
    this.#bytes += splice.bytes;
    return { ...splice, object, key, cancel: new AbortController(), complete: false, users: 0 };
  }

  async #fetch(entry: Entry, parts: readonly Part[]): Promise<void> {
    const { object } = entry;
    const held = [...object.entries.values()].filter(
      (other) => other.complete && entry.pieces.some((piece) => positionIn(other, piece) !== undefined),
    );
    for (const other of held) other.users += 1;
    try {
      await fillSplice(entry, parts, held, (...args) => this.#download(object, ...args), entry.cancel.signal);
      entry.complete = true;
    } catch (error) {
      this.#forget(entry);
      // Whoever asks next must not be given the footer of the version that is gone.
      if (hasCode(error, 'FILE_NOT_FOUND')) this.#forgetObject(object);
      throw error;
    } finally {
      for (const other of held) other.users -= 1;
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
    for (const entry of this.#entries) {
      if (this.#bytes <= limit) break;
      if (entry.users === 0) evictions.push(this.#evict(entry));
    }
    await Promise.all(evictions);
  }

  #forget(entry: Entry): void {
    if (!this.#entries.delete(entry)) return;
    this.#bytes -= entry.bytes;
    entry.object.entries.delete(entry.key);
    if (entry.object.entries.size === 0) this.#forgetObject(entry.object);
  }

  #forgetObject(object: CachedObject): void {
    if (this.#objects.get(object.key) === object) this.#objects.delete(object.key);
  }

  async #evict(entry: Entry): Promise<void> {
    this.#forget(entry);
    entry.cancel.abort();
    await Promise.allSettled([entry.fetching]);
    await rm(entry.localPath, { force: true });
  }
}
