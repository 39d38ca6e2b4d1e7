// Put-if-absent orders the commits of one log, but not a commit against the DROP of that log: a process that stalls between
// its last check and its write would write into the next table of that name. So it first takes a lease, which others can see.
// On disk a lease is a folder that each write passes through, and deleting the folder makes those writes fail.
// S3 has no such write, so there the others wait until the lease is released or runs out.
import { mkdirSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { hasCode, UnshuffleError, unsupported } from '../errors/error.js';
import { diskError, leaseLost } from '../storage/local.js';
import { eachStored, filesUnder } from '../storage/many.js';
import { isLocal, joinPath } from '../storage/paths.js';
import type { Storage } from '../storage/storage.js';
import { isAbandoned, newWriteId } from './write-ids.js';

export const LEASES_FOLDER = '.unshuffle-leases';

const MAX_WAIT_MS = 10_000;
const MAX_ATTEMPTS = 50;
const RENEWAL_MS = 60_000;
const FIRST_RETRY_MS = 500;
/** Its holder gives up in half this time, which leaves room for a slow request and for clocks that disagree. */
const EXPIRY_MS = 10 * 60_000;

/** There is one exclusive lease on a folder at a time, beside any number of shared ones. */
export type LeaseKind = 'shared' | 'exclusive';

export interface LeasedFolder {
  readonly storage: Storage;
  readonly location: string;
}

const backOff = (attempt: number): Promise<void> => sleep(Math.random() * Math.min(1000, 5 * 2 ** attempt));

function inUse(location: string): UnshuffleError {
  return new UnshuffleError(
    'FOLDER_IN_USE',
    `Another process is still changing ${location}. Try again when it is done; if it was killed, within ten minutes.`,
  );
}

/** Its writes fail with `LEASE_LOST`, and do nothing, once it has been revoked or has run out. */
export class Lease {
  readonly #storage: Storage;
  readonly #location: string;
  readonly #folder: string;
  readonly #name: string;
  readonly #path: string;
  #renewed = Date.now();
  #renewal: Promise<void> | undefined;
  #timer: NodeJS.Timeout | undefined;

  constructor({ storage, location }: LeasedFolder, kind: LeaseKind) {
    this.#storage = storage;
    this.#location = location;
    this.#folder = joinPath(location, LEASES_FOLDER);
    this.#name = `${newWriteId()}.${kind}`;
    this.#path = joinPath(this.#folder, this.#name);
  }

  async putIfAbsent(path: string, content: Uint8Array): Promise<boolean> {
    return this.#storage.putIfAbsent(path, content, this.#through());
  }

  async put(path: string, content: Uint8Array): Promise<void> {
    return this.#storage.put(path, content, this.#through());
  }

  async delete(path: string): Promise<void> {
    return this.#storage.delete(path, this.#through());
  }

  /** Renames a file or folder, while another lease holds too. False if `to` is a folder that holds anything. */
  async rename(from: string, to: string, other: Lease): Promise<boolean> {
    if (!this.#storage.rename) throw unsupported(`Renaming ${from}`);
    return this.#storage.rename(from, to, [this.#path, other.#path]);
  }

  /** On disk it is one step. */
  async deleteFolder(folder: string): Promise<void> {
    if (isLocal(folder)) return this.delete(folder);
    await eachStored((await filesUnder(this.#storage, folder)).sort(), (path) => this.delete(path));
    await this.#storage.deleteFolderIfEmpty(folder);
  }

  /** Ends every other lease on the folder, shared ones too. */
  async revokeOthers(): Promise<void> {
    const deadline = performance.now() + MAX_WAIT_MS;
    for (let attempt = 1; !(await this.#revoke(() => true)); attempt++) {
      if (performance.now() > deadline) throw inUse(this.#location);
      await backOff(attempt);
    }
  }

  /** False if a rival's lease is in the way. */
  async take(): Promise<boolean> {
    if (isLocal(this.#path)) {
      try {
        mkdirSync(this.#path, { recursive: true });
      } catch (error) {
        // A rival has just removed the empty folder above.
        throw hasCode(error, 'ENOENT') ? leaseLost(this.#location) : diskError('write to', this.#location, error);
      }
    } else {
      await this.#renew();
      await this.#storage.checkPutIfAbsent?.(this.#path);
      this.#timer = setInterval(() => {
        this.#renewal = this.#renew().catch(() => {});
      }, RENEWAL_MS).unref();
    }
    const isExclusive = (name: string): boolean => name.endsWith('.exclusive');
    return !isExclusive(this.#name) || this.#revoke(isExclusive);
  }

  /** One that cannot be deleted now is cleared away with those of dead processes. */
  async release(): Promise<void> {
    clearInterval(this.#timer);
    try {
      await this.#renewal;
      if (!isLocal(this.#path)) return await this.#deleteObject(FIRST_RETRY_MS);
      await rm(this.#path, { recursive: true, force: true });
      await this.#revoke(isAbandoned);
      await this.#storage.deleteFolderIfEmpty(this.#folder);
    } catch {}
  }

  /** After an outage it would keep everyone waiting until it ran out, this process too, so it is tried again in the background. */
  async #deleteObject(retryMs: number): Promise<void> {
    await this.#storage.delete(this.#path).catch(() => {
      if (retryMs < EXPIRY_MS / 2) setTimeout(() => this.#deleteObject(2 * retryMs), retryMs).unref();
    });
  }

  async #renew(): Promise<void> {
    const now = Date.now();
    await this.put(this.#path, new Uint8Array());
    this.#renewed = now;
  }

  #through(): string | undefined {
    if (isLocal(this.#path)) return this.#path;
    if (Date.now() - this.#renewed > EXPIRY_MS / 2) throw leaseLost(this.#location);
    return undefined;
  }

  /** False if one of them has to be waited for. */
  async #revoke(test: (name: string) => boolean): Promise<boolean> {
    const { files, folders } = await this.#storage.list(this.#folder);
    const isRival = (name: string): boolean => name !== this.#name && test(name);
    for (const name of folders.filter(isRival)) {
      const path = joinPath(this.#folder, name);
      await rm(path, { recursive: true, force: true, maxRetries: 10 }).catch((error) =>
        Promise.reject(diskError('delete', path, error)),
      );
    }
    const rivals = files.filter(({ name }) => isRival(name));
    const ended = rivals.filter(({ name, modified }) => isAbandoned(name) || modified < Date.now() - EXPIRY_MS);
    await eachStored(ended, ({ name }) => this.#storage.delete(joinPath(this.#folder, name)));
    return ended.length === rivals.length;
  }
}

/** Runs work that checks something and then writes through its lease. If the lease is lost, the work starts again under a new one. */
export function withLease<T>(folder: LeasedFolder, kind: LeaseKind, work: (lease: Lease) => Promise<T>): Promise<T> {
  return withLeases([folder], kind, work);
}

/** The same with a lease on each of several folders. */
export async function withLeases<T>(
  folders: readonly LeasedFolder[],
  kind: LeaseKind,
  work: (...leases: Lease[]) => Promise<T>,
): Promise<T> {
  const deadline = performance.now() + MAX_WAIT_MS;
  for (let attempt = 1; attempt <= MAX_ATTEMPTS; attempt++) {
    const leases = folders.map((folder) => new Lease(folder, kind));
    try {
      let isHeld = true;
      for (const lease of leases) isHeld &&= await lease.take();
      if (isHeld) return await work(...leases);
      if (performance.now() > deadline) break;
    } catch (error) {
      if (!hasCode(error, 'LEASE_LOST')) throw error;
    } finally {
      for (const lease of leases) await lease.release();
    }
    await backOff(attempt);
  }
  throw inUse(folders.map(({ location }) => location).join(' or '));
}
