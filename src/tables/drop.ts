// A table is dropped in one step, by a marker in its folder. Until its files have been deleted and the marker with them,
// nothing reads the folder and nothing commits to it.
import { UnshuffleError } from '../errors/error.js';
import { eachStored } from '../storage/many.js';
import { joinPath } from '../storage/paths.js';
import { LOG_FOLDERS } from './formats.js';
import { parsePartitionFolder } from './layout/names.js';
import { type Lease, type LeasedFolder, type LeaseKind, withLease } from './lease.js';

const TABLE_FILE = /\.parquet$|^\..*\.parquet\.crc$|^\.?_SUCCESS(\.crc)?$|^deletion_vector_.*\.bin$/;

const markerIn = (location: string): string => joinPath(location, '_unshuffle-dropped');

export async function isDropped({ storage, location }: LeasedFolder): Promise<boolean> {
  return (await storage.stat(markerIn(location))) !== undefined;
}

export function tableReplaced({ name }: { readonly name: string }): UnshuffleError {
  return new UnshuffleError(
    'CONCURRENT_MODIFICATION',
    `${name} was dropped or replaced while it was in use. Try again.`,
  );
}

/** Runs work on a table's log. The table that it finds there stays until the work is done, or the work's writes fail. */
export function withTableLease<T>(
  folder: LeasedFolder,
  kind: LeaseKind,
  work: (lease: Lease) => Promise<T>,
): Promise<T> {
  return withLease(folder, kind, async (lease) => {
    if (await isDropped(folder)) throw tableReplaced({ name: folder.location });
    return work(lease);
  });
}

/** False if a rival dropped it first: `isSameTable` tells whether the folder still holds the one that was meant. */
export function markDropped(folder: LeasedFolder, isSameTable: () => Promise<boolean>): Promise<boolean> {
  return withLease(
    folder,
    // Where a folder can be renamed, the marker must not slip into one that is on its way to another name.
    folder.storage.rename ? 'exclusive' : 'shared',
    async (lease) =>
      !(await isDropped(folder)) &&
      (await isSameTable()) &&
      lease.putIfAbsent(markerIn(folder.location), new Uint8Array()),
  );
}

/** Deletes the log and the data files of a dropped table, if the folder holds one. Any process may, at any time. */
export async function deleteDropped(folder: LeasedFolder): Promise<void> {
  const { storage, location } = folder;
  await withLease(folder, 'exclusive', async (lease) => {
    if (!(await isDropped(folder))) return;
    await lease.revokeOthers();
    // The log goes first, so a reader that still finds it after a listing has missed no file.
    for (const log of LOG_FOLDERS) await lease.deleteFolder(joinPath(location, log));
    await deleteData(folder, lease);
    await lease.delete(markerIn(location));
  });
  await storage.deleteFolderIfEmpty(location);
}

/** Anything else that someone keeps in the folder stays, as does what a link leads to. */
async function deleteData({ storage, location }: LeasedFolder, lease: Lease): Promise<void> {
  const { files, folders } = await storage.list(location);
  const doomed = files.filter(({ name }) => TABLE_FILE.test(name));
  await eachStored(doomed, ({ name }) => lease.delete(joinPath(location, name)));
  for (const name of folders.filter(parsePartitionFolder)) {
    const partition = joinPath(location, name);
    if (await storage.deleteIfLink?.(partition)) continue;
    await deleteData({ storage, location: partition }, lease);
    await storage.deleteFolderIfEmpty(partition);
  }
}
