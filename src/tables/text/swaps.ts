// A write to a CSV or JSON folder is committed by a record of the files that it swaps. The record stays until they have
// all been moved, so that readers and the next writer can tell what a killed process meant the folder to hold.
import * as v from 'valibot';
import { UnshuffleError } from '../../errors/error.js';
import { eachStored } from '../../storage/many.js';
import { joinPath } from '../../storage/paths.js';
import type { FileStatus, Storage } from '../../storage/storage.js';
import { parsePartitionFolder } from '../layout/names.js';
import type { Lease } from '../lease.js';
import { decode, encode, FORMAT_VERSION } from '../parquet/format.js';
import { walkAll } from '../parquet/walk.js';
import type { Ground } from '../parquet/walker.js';
import { isPartFile } from './part-files.js';

const MAX_LISTINGS = 20;

export interface Folder {
  readonly storage: Storage;
  readonly location: string;
}

export interface Swap {
  readonly id: string;
  /** Paths from the folder. */
  readonly added: readonly string[];
  readonly replaced: readonly string[];
}

export interface PlacedFile extends FileStatus {
  readonly location: string;
}

/** These files get moved and deleted, so a record may name nothing but the folder's own part files. */
const isOwnPartFile = (path: string): boolean =>
  isPartFile(path) && path.split('/').slice(0, -1).every(parsePartitionFolder);
const partFiles = v.array(v.pipe(v.string(), v.check(isOwnPartFile)));
const record = v.object({ added: partFiles, replaced: partFiles });

export const swapsFolder = ({ location }: Folder): string => joinPath(location, '_swaps');
export const recordPath = (folder: Folder, id: string): string => joinPath(swapsFolder(folder), `${id}.swap`);

/** Where a swap keeps its new files before it and its old files after it, or with a `path` one of them. */
export const asidePath = (folder: Folder, id: string, side: 'new' | 'old', path = ''): string =>
  joinPath(swapsFolder(folder), id, side, path);

export function recordSwap(folder: Folder, { id, added, replaced }: Swap, lease: Lease): Promise<void> {
  return lease.put(recordPath(folder, id), encode({ formatVersion: FORMAT_VERSION, added, replaced }));
}

export function damagedSwap(folder: Folder, id: string, problem: string): UnshuffleError {
  return new UnshuffleError(
    'LOG_DAMAGED',
    `A write to ${folder.location} was cut short, and ${problem}. Take any files that you need from ${joinPath(swapsFolder(folder), id)}, and delete ${recordPath(folder, id)}.`,
  );
}

export async function unfinishedSwaps(folder: Folder): Promise<Swap[]> {
  const { files } = await folder.storage.list(swapsFolder(folder));
  const ids = files.flatMap(({ name }) => /^([\w-]+)\.swap$/.exec(name)?.[1] ?? []).sort();
  const swaps = await eachStored(ids, async (id) => {
    const content = await folder.storage.read(recordPath(folder, id));
    if (!content) return [];
    const files = decode(record, content, recordPath(folder, id));
    if (!files) throw damagedSwap(folder, id, 'its record is damaged');
    return [{ id, ...files }];
  });
  return swaps.flat();
}

export interface Committed {
  readonly files: Map<string, PlacedFile>;
  /** Subfolders whose files were left out. */
  readonly skipped: readonly string[];
}

/** The data files beneath a folder, by their path from it, as they will be once its swaps are finished. */
export function committedFiles(folder: Ground): Promise<Committed> {
  return listBetweenSwaps(folder, () => listWithSwaps(folder));
}

/** A whole swap may pass during one listing. Its files have new names, so two listings that agree met none. */
export async function listBetweenSwaps<T extends Committed>(folder: Folder, list: () => Promise<T>): Promise<T> {
  const partsOf = ({ files }: Committed): string => [...files.keys()].filter(isPartFile).sort().join('\0');
  let listing = await list();
  for (let attempt = 1; attempt < MAX_LISTINGS; attempt++) {
    const before = partsOf(listing);
    listing = await list();
    if (partsOf(listing) === before) return listing;
  }
  throw changedByRival(folder);
}

export function changedByRival({ location }: Folder): UnshuffleError {
  return new UnshuffleError('CONCURRENT_MODIFICATION', `Another writer changed ${location}. Run it again.`);
}

async function listWithSwaps(folder: Ground): Promise<Committed> {
  const { storage, location } = folder;
  const files = new Map<string, PlacedFile>();
  const { files: listed, skipped } = await walkAll(folder, ['']);
  for (const [path, file] of listed) files.set(path, { ...file, location: joinPath(location, path) });
  const swaps = await unfinishedSwaps(folder);
  const placed = async (at: string): Promise<PlacedFile | undefined> => {
    const file = await storage.stat(at);
    return file && { ...file, location: at };
  };
  for (const { id, added } of swaps) {
    const unlisted = added.filter((path) => !files.has(path));
    await eachStored(unlisted, async (path) => {
      const file = (await placed(asidePath(folder, id, 'new', path))) ?? (await placed(joinPath(location, path)));
      if (file) files.set(path, file);
      else if (await storage.stat(recordPath(folder, id))) throw damagedSwap(folder, id, `${path} has gone since`);
    });
  }
  for (const path of swaps.flatMap(({ replaced }) => replaced)) files.delete(path);
  return { files, skipped };
}
