import { randomUUID } from 'node:crypto';
import {
  linkSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmdirSync,
  rmSync,
  statSync,
  symlinkSync,
  unlinkSync,
} from 'node:fs';
import { copyFile } from 'node:fs/promises';
import { setImmediate } from 'node:timers/promises';
import pLimit from 'p-limit';
import type { Scratch } from '../duckdb/scratch.js';
import { isQuotable } from '../duckdb/sql-text.js';
import { hasCode, UnshuffleError } from '../errors/error.js';
import { flush } from './flush.js';
import { folderOf, joinPath, nameOf } from './paths.js';
import { RememberedFolders } from './remembered-folders.js';
import type { FileStatus, FolderContents, LocalFiles, Storage } from './storage.js';

const CALLS_BETWEEN_YIELDS = 2000;
const MOVE_ATTEMPTS = 5;
const MISSING = ['ENOENT', 'ENOTDIR'];

const ADVICE: Readonly<Record<string, string>> = {
  ENOSPC: 'Free some disk space and try again.',
  EDQUOT: 'Free some disk space and try again.',
  EACCES: 'Check its permissions.',
  EPERM: 'Check its permissions.',
  ENAMETOOLONG: 'Use a shorter name or partition value.',
};

/** Gives one of the file system's failures a code. */
export function diskError(action: string, path: string, error: unknown): UnshuffleError {
  if (error instanceof UnshuffleError) return error;
  const { code = '', message } = error as NodeJS.ErrnoException;
  const advice = ADVICE[code] ?? 'Check the path and the disk.';
  return new UnshuffleError('STORAGE_ERROR', `Cannot ${action} ${path} (${message}). ${advice}`, { cause: error });
}

export function leaseLost(path: string): UnshuffleError {
  return new UnshuffleError('LEASE_LOST', `Another process took over the work on ${path}. Try again.`);
}

function unlessMissing<T>(action: string, path: string, call: () => T): T | undefined {
  try {
    return call();
  } catch (error) {
    if (hasCode(error, ...MISSING)) return undefined;
    throw diskError(action, path, error);
  }
}

/** A name too long to exist is missing too: a filter can ask for any partition value. */
function statOf(path: string): FileStatus | 'folder' | undefined {
  try {
    const found = statSync(path, { throwIfNoEntry: false });
    if (found?.isDirectory()) return 'folder';
    if (!found?.isFile()) return undefined;
    return { name: nameOf(path), bytes: found.size, modified: found.mtimeMs, stamp: String(found.mtimeMs) };
  } catch (error) {
    if (hasCode(error, ...MISSING, 'ENAMETOOLONG')) return undefined;
    throw diskError('read', path, error);
  }
}

/**
 * The local disk. Calls that only touch metadata are synchronous, which is several times quicker than Node's thread pool
 * and does not queue behind running queries; long runs of them give way to the event loop.
 */
export class LocalStorage implements Storage {
  readonly #waitingFlushes = new Map<string, Promise<void>>();
  readonly #names = new RememberedFolders();
  /** Work that opens a file takes turns, so that a commit of any size fits a low `ulimit -n`. */
  readonly #withDescriptor = pLimit(8);
  readonly #scratch: Scratch;
  #calls = 0;

  constructor(scratch: Scratch) {
    this.#scratch = scratch;
  }

  async list(folder: string, after = ''): Promise<FolderContents> {
    const files: FileStatus[] = [];
    const folders: string[] = [];
    if (statOf(folder) !== 'folder') return { files, folders };
    for (const entry of unlessMissing('list', folder, () => readdirSync(folder, { withFileTypes: true })) ?? []) {
      if (entry.name <= after) continue;
      const found = entry.isDirectory() ? 'folder' : statOf(joinPath(folder, entry.name));
      if (found === 'folder') folders.push(entry.name);
      else if (found) files.push(found);
      if (++this.#calls % CALLS_BETWEEN_YIELDS === 0) await setImmediate();
    }
    return { files, folders };
  }

  async namesIn(folder: string): Promise<readonly string[]> {
    return this.#names.of(
      folder,
      () => (statOf(folder) && unlessMissing('list', folder, () => readdirSync(folder))) ?? [],
    );
  }

  async stat(path: string): Promise<FileStatus | undefined> {
    const found = statOf(path);
    return found === 'folder' ? undefined : found;
  }

  async read(path: string): Promise<Uint8Array | undefined> {
    // Most reads probe for a file that is not there, and an exception costs far more than a stat.
    return statOf(path) && unlessMissing('read', path, () => readFileSync(path));
  }

  putIfAbsent(path: string, content: Uint8Array, through?: string): Promise<boolean> {
    return this.#write(path, content, through, (draft) => {
      try {
        linkSync(draft, path);
        return true;
      } catch (error) {
        if (hasCode(error, 'EEXIST')) return false;
        throw error;
      }
    });
  }

  put(path: string, content: Uint8Array, through?: string): Promise<void> {
    return this.#write(path, content, through, (draft) => renameSync(draft, path));
  }

  async upload(localPath: string, path: string): Promise<FileStatus> {
    await this.#withDescriptor(() => flush(localPath)).catch((error) =>
      Promise.reject(diskError('write', path, error)),
    );
    const stored = (await this.move(localPath, path)) && (await this.stat(path));
    if (!stored) throw new UnshuffleError('FILE_NOT_FOUND', `${path} was deleted while being written. Try again.`);
    return stored;
  }

  async move(from: string, to: string): Promise<boolean> {
    try {
      const changed = new Set([folderOf(from), folderOf(to)]);
      for (let attempt = 1; ; attempt++) {
        if (!statOf(from)) return false;
        try {
          for (const folder of makeFolder(folderOf(to))) changed.add(folder);
          renameSync(from, to);
          break;
        } catch (error) {
          if (hasCode(error, 'EXDEV')) return await this.#moveAcrossDisks(from, to);
          // Another process has moved the file, or has just removed the empty folder.
          if (!hasCode(error, 'ENOENT') || attempt === MOVE_ATTEMPTS) throw error;
        }
      }
      await Promise.all([...changed].map((folder) => this.#flushFolder(folder)));
      return true;
    } catch (error) {
      throw diskError(`move ${from} to`, to, error);
    }
  }

  async rename(from: string, to: string, through: readonly [string, string]): Promise<boolean> {
    try {
      renameSync(pathThrough(through[0], from), pathThrough(through[1], to));
    } catch (error) {
      if (hasCode(error, 'ENOTEMPTY', 'EEXIST', 'ENOTDIR')) return false;
      throw hasCode(error, 'ENOENT') ? leaseLost(from) : diskError(`rename ${from} to`, to, error);
    }
    await Promise.all([from, to].map((path) => this.#flushFolder(folderOf(path))));
    return true;
  }

  async delete(path: string, through?: string): Promise<void> {
    const doomed = through ? takeInto(through, path) : path;
    unlessMissing('delete', path, () => rmSync(doomed, { force: true, recursive: Boolean(through) }));
    if (++this.#calls % CALLS_BETWEEN_YIELDS === 0) await setImmediate();
  }

  async deleteIfLink(path: string): Promise<boolean> {
    if (!unlessMissing('read', path, () => lstatSync(path).isSymbolicLink())) return false;
    unlessMissing('delete', path, () => unlinkSync(path));
    return true;
  }

  async deleteFolderIfEmpty(folder: string): Promise<void> {
    try {
      rmdirSync(folder);
    } catch (error) {
      if (!hasCode(error, ...MISSING, 'ENOTEMPTY', 'EEXIST', 'EBUSY')) throw diskError('delete', folder, error);
    }
  }

  async localize(files: readonly { readonly path: string }[]): Promise<LocalFiles> {
    const paths = files.map((file) => file.path);
    if (paths.every(isQuotable)) return { paths, release: async () => {} };
    const folder = this.#scratch.folder();
    const links = paths.map((path, index) => {
      const link = joinPath(
        folder.path,
        `${index}-${nameOf(path)
          .replace(/[^\w.-]/g, '_')
          .slice(-200)}`,
      );
      symlinkSync(path, link);
      return link;
    });
    return { paths: links, release: folder.remove };
  }

  async #write<T>(
    path: string,
    content: Uint8Array,
    through: string | undefined,
    publish: (draft: string) => T,
  ): Promise<T> {
    const draft = draftIn(through ?? folderOf(path));
    try {
      if (through && !statOf(through)) throw leaseLost(path);
      const changed = makeFolder(folderOf(path));
      await this.#withDescriptor(() => flush(draft, content));
      const result = publish(draft);
      await Promise.all([...changed, folderOf(path)].map((folder) => this.#flushFolder(folder)));
      return result;
    } catch (error) {
      if (through && hasCode(error, 'EXDEV')) return await this.#write(path, content, undefined, publish);
      throw through && hasCode(error, 'ENOENT') ? leaseLost(path) : diskError('write', path, error);
    } finally {
      await this.delete(draft);
    }
  }

  async #moveAcrossDisks(from: string, to: string): Promise<boolean> {
    const draft = draftIn(folderOf(to));
    try {
      await copyFile(from, draft);
      await this.upload(draft, to);
    } finally {
      await this.delete(draft);
    }
    await this.delete(from);
    return true;
  }

  /** All the changes made before its turn comes share one fsync. */
  #flushFolder(folder: string): Promise<void> {
    const waiting =
      this.#waitingFlushes.get(folder) ??
      setImmediate().then(() =>
        this.#withDescriptor(async () => {
          this.#waitingFlushes.delete(folder);
          // Some file systems cannot flush a folder.
          await flush(folder).catch((error) => hasCode(error, 'ENOENT', 'EINVAL', 'ENOTSUP') || Promise.reject(error));
        }),
      );
    this.#waitingFlushes.set(folder, waiting);
    return waiting;
  }
}

function draftIn(folder: string): string {
  return joinPath(folder, `.${randomUUID()}.tmp`);
}

/** Another path to a file, which leads there only while a folder exists. */
function pathThrough(folder: string, path: string): string {
  const link = draftIn(folder);
  symlinkSync(folderOf(path), link);
  return joinPath(link, nameOf(path));
}

/** Moves a file or folder into one that must exist, and gives its new path. From another disk it cannot, and stays. */
function takeInto(folder: string, path: string): string {
  const taken = draftIn(folder);
  try {
    renameSync(path, taken);
    return taken;
  } catch (error) {
    if (!statOf(folder)) throw leaseLost(path);
    if (hasCode(error, 'EXDEV')) return path;
    if (hasCode(error, ...MISSING)) return taken;
    throw diskError('delete', path, error);
  }
}

/** Gives the folders that gained an entry. */
function makeFolder(folder: string): string[] {
  const first = mkdirSync(folder, { recursive: true });
  const changed: string[] = [];
  for (let made = folder; first && made.length >= first.length; made = folderOf(made)) changed.push(folderOf(made));
  return changed;
}
