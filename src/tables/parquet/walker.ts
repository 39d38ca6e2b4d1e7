import { UnshuffleError } from '../../errors/error.js';
import type { Note } from '../../plan/notes.js';
import { joinPath, nameOf } from '../../storage/paths.js';
import type { FileStatus, FolderContents, Storage } from '../../storage/storage.js';
import { parsePartitionFolder } from '../layout/names.js';
import { LOG_FOLDER } from './log.js';
import { isStreamingSink, ownedError, ownerAround, ownerOf } from './other-tables.js';
import { readStreamLog, type StreamLog } from './stream-log.js';

export function isHidden(name: string): boolean {
  return name.startsWith('_') || name.startsWith('.');
}

/** Leaves out what Spark hides, and files that say they are still being written. */
export function mayBeData({ name }: FileStatus): boolean {
  return !isHidden(name) && !/\.(_COPYING_|tmp|crc)$/.test(name);
}

/** Whether a file's path goes through a subfolder: a folder that is not named `column=value`. */
export function isInSubfolder(path: string): boolean {
  return !path.split('/').slice(0, -1).every(parsePartitionFolder);
}

/** A folder, and which of the files beneath it are its data. */
export interface Ground {
  readonly storage: Storage;
  readonly location: string;
  /** The option `recursiveFileLookup`. Without it, subfolders are read only where nothing else is. */
  readonly recursive?: boolean | undefined;
  /** Whether subfolders that the option does not settle are skipped, and noted. */
  readonly skipsSubfolders?: boolean | undefined;
  readonly streamLog?: StreamLog | undefined;
  /** The option `pathGlobFilter`. */
  readonly matchesName?: ((name: string) => boolean) | undefined;
  /** Tells data from other visible files. By default all are data. */
  isData?(path: string, file: FileStatus): Promise<boolean>;
}

/** The log of the streaming sink that a folder is, or is part of. Any other program's table is refused. */
export async function streamLogAround(storage: Storage, location: string): Promise<StreamLog | undefined> {
  const owner = await ownerAround(storage, location);
  if (owner && !isStreamingSink(owner)) throw ownedError(location, owner);
  return owner && readStreamLog(storage, owner.location);
}

/** What to take from one folder, and the names of the folders in it to go on to. */
export interface Level {
  readonly files: readonly FileStatus[];
  readonly partitions: readonly string[];
  readonly subfolders: readonly string[];
}

const namesOf = ({ files, folders }: FolderContents): string[] => [...files.map(({ name }) => name), ...folders];

const isSubfolder = (name: string): boolean => !isHidden(name) && !parsePartitionFolder(name);

/** Looks into folders for one listing. Paths are relative to the ground. */
export class Walker {
  /** Subfolders with data that were left out, though nobody asked for that. */
  readonly skipped: string[] = [];
  readonly #ground: Ground;

  constructor(ground: Ground) {
    this.#ground = ground;
  }

  /** `entered` says that the folder is a subfolder of one that was looked into. */
  async look(path: string, entered: boolean): Promise<Level> {
    const { storage, location, streamLog, matchesName } = this.#ground;
    const place = joinPath(location, path);
    const contents = await storage.list(place);
    if (entered && (await this.#isTable(path, contents))) return this.#leaveOutTable(path);
    const owner = place === streamLog?.location ? undefined : await ownerOf(storage, place, namesOf(contents));
    if (owner) throw ownedError(place, owner);
    const files = contents.files.filter(
      (file) => mayBeData(file) && (streamLog?.names.has(file.name) ?? matchesName?.(file.name) ?? true),
    );
    const partitions = contents.folders.filter(parsePartitionFolder);
    const level = { files, partitions, subfolders: contents.folders.filter(isSubfolder).sort() };
    return level.subfolders.length === 0 || (await this.#entersSubfolders(path, level))
      ? level
      : { ...level, subfolders: [] };
  }

  /** Refuses a listing of a whole streaming sink that lacks a committed file. */
  checkComplete(paths: Iterable<string>): void {
    const { location, streamLog } = this.#ground;
    if (streamLog?.location !== location) return;
    const found = new Set([...paths].map(nameOf));
    const missing = [...streamLog.names].find((name) => !found.has(name));
    if (missing === undefined) return;
    throw new UnshuffleError(
      'FILE_MISSING',
      `${location} is missing the file ${missing}, which a stream committed. Put it back, or move _spark_metadata away to read what is there.`,
    );
  }

  async #entersSubfolders(path: string, { files, partitions, subfolders }: Level): Promise<boolean> {
    const { location, recursive, skipsSubfolders } = this.#ground;
    if (recursive !== undefined) return recursive;
    if (!skipsSubfolders && partitions.length === 0 && !(await this.#firstDataOf(path, files))) return true;
    for (const name of subfolders) {
      const found = await this.#firstDataUnder(joinPath(path, name));
      if (!found) continue;
      if (!skipsSubfolders) {
        throw new UnshuffleError(
          'CONFLICTING_DIRECTORY_STRUCTURES',
          `${joinPath(location, path)} has data of its own, and also ${found} in a subfolder, which may be more rows or a copy. Read it with the option recursiveFileLookup, true to take in subfolders or false to skip them, or move that one away.`,
        );
      }
      this.skipped.push(joinPath(path, name));
    }
    return false;
  }

  #leaveOutTable(path: string): Level {
    const { location, recursive } = this.#ground;
    if (!recursive) {
      throw new UnshuffleError(
        'CONFLICTING_DIRECTORY_STRUCTURES',
        `${joinPath(location, path)} is a table of its own, and so no part of ${location}. Read it by its own path, or set the option recursiveFileLookup to true to read the rest without it.`,
      );
    }
    this.skipped.push(path);
    return { files: [], partitions: [], subfolders: [] };
  }

  async #isTable(path: string, contents: FolderContents): Promise<boolean> {
    const { storage, location } = this.#ground;
    return (
      contents.folders.includes(LOG_FOLDER) ||
      (await ownerOf(storage, joinPath(location, path), namesOf(contents))) !== undefined
    );
  }

  async #firstDataOf(folder: string, files: readonly FileStatus[]): Promise<string | undefined> {
    for (const file of files) {
      const path = joinPath(folder, file.name);
      if ((await this.#ground.isData?.(path, file)) ?? true) return path;
    }
    return undefined;
  }

  async #firstDataUnder(folder: string): Promise<string | undefined> {
    const contents = await this.#ground.storage.list(joinPath(this.#ground.location, folder));
    if (await this.#isTable(folder, contents)) return undefined;
    let found = await this.#firstDataOf(folder, contents.files.filter(mayBeData));
    for (const name of contents.folders)
      if (!isHidden(name) || parsePartitionFolder(name)) found ??= await this.#firstDataUnder(joinPath(folder, name));
    return found;
  }
}

export function skippedNotes(table: string, skipped: readonly string[]): Note[] {
  if (skipped.length === 0) return [];
  const others = skipped.length > 1 ? ` (and ${skipped.length - 1} more)` : '';
  return [
    {
      code: 'SUBFOLDER_SKIPPED',
      cause: `The subfolder ${skipped[0]}${others} holds data files that are not part of ${table}.`,
      fix: 'Move it away, or read its rows by its own path.',
      table,
    },
  ];
}
