import { retryingOn } from '../../../errors/retry.js';
import { deleteFolder } from '../../../storage/many.js';
import { folderOf, joinPath } from '../../../storage/paths.js';
import { type LeaseKind, withLease } from '../../lease.js';
import { isAbandoned, newWriteId } from '../../write-ids.js';
import {
  asidePath,
  changedByRival,
  damagedSwap,
  type Folder,
  recordPath,
  recordSwap,
  type Swap,
  swapsFolder,
  unfinishedSwaps,
} from '../swaps.js';
import type { Staged } from './stage.js';

const MAX_ATTEMPTS = 5;

/** False if the file is in neither place. Another writer may be making the same move. */
async function ensureMoved({ storage }: Folder, from: string, to: string): Promise<boolean> {
  return (await storage.move(from, to)) || (await storage.stat(to)) !== undefined;
}

/** The new files come in first, so that the folder always holds the whole of one version. `onGone` hears of each file that is missing. */
async function moveFiles(
  folder: Folder,
  { id, added, replaced }: Swap,
  onGone: (path: string, side: 'new' | 'old') => void | Promise<void>,
): Promise<void> {
  const at = (path: string): string => joinPath(folder.location, path);
  for (const path of added)
    if (!(await ensureMoved(folder, asidePath(folder, id, 'new', path), at(path)))) await onGone(path, 'new');
  for (const path of replaced)
    if (!(await ensureMoved(folder, at(path), asidePath(folder, id, 'old', path)))) await onGone(path, 'old');
  await folder.storage.put(at('_SUCCESS'), new Uint8Array());
}

async function removeEmptyFolders({ storage, location }: Folder, paths: readonly string[]): Promise<void> {
  for (const deepest of new Set(paths.map(folderOf))) {
    for (let path = deepest; path !== ''; path = folderOf(path))
      await storage.deleteFolderIfEmpty(joinPath(location, path));
  }
}

/** The record goes first: while it stands, the swap needs the files that are set aside. */
async function forget(folder: Folder, id: string, movedOut: readonly string[]): Promise<void> {
  const { storage } = folder;
  await storage.delete(recordPath(folder, id));
  await deleteFolder(storage, joinPath(swapsFolder(folder), id));
  await storage.deleteFolderIfEmpty(swapsFolder(folder));
  await removeEmptyFolders(folder, movedOut);
}

async function undo(folder: Folder, { id, added, replaced }: Swap): Promise<void> {
  const { storage, location } = folder;
  for (const path of replaced) await storage.move(asidePath(folder, id, 'old', path), joinPath(location, path));
  for (const path of added) await storage.move(joinPath(location, path), asidePath(folder, id, 'new', path));
  await forget(folder, id, added);
}

/** Finishes the swaps that other writers have committed, and deletes what dead ones left. */
async function finishOtherSwaps(folder: Folder): Promise<void> {
  const { storage } = folder;
  // A writer may commit just before it dies, so the records are read only after it is known to be dead.
  const abandoned = (await storage.list(swapsFolder(folder))).folders.filter(isAbandoned);
  for (const swap of await unfinishedSwaps(folder)) {
    const { id } = swap;
    const isUnderWay = async (): Promise<boolean> => (await storage.stat(recordPath(folder, id))) !== undefined;
    await moveFiles(folder, swap, async (path, side) => {
      if (side === 'old') return;
      throw (await isUnderWay()) ? damagedSwap(folder, id, `${path} has gone since`) : changedByRival(folder);
    });
    await forget(folder, id, swap.replaced);
  }
  for (const id of abandoned) await forget(folder, id, []);
}

export interface Replacing {
  /** Exclusive if what the write does depends on what the folder holds. */
  readonly lease: LeaseKind;
  /** Called just before the commit, and again if a rival comes between. It throws if the write no longer applies. */
  findReplaced(): Promise<readonly string[]>;
}

/**
 * Brings new files into a folder in place of those that `findReplaced` gives. A failure leaves the folder as it was.
 * A kill leaves that too, or else a committed swap for the next writer to finish.
 */
export async function swapFiles(
  folder: Folder,
  staged: readonly Staged[],
  { lease: kind, findReplaced }: Replacing,
  signal?: AbortSignal,
): Promise<void> {
  const { storage } = folder;
  const id = newWriteId();
  let swap: Swap = { id, added: [], replaced: [] };
  let isCommitted = false;
  try {
    for (const { localPath, path } of staged) {
      signal?.throwIfAborted();
      await storage.upload(localPath, asidePath(folder, id, 'new', path));
    }
    await withLease(folder, kind, async (lease) => {
      await retryingOn('CONCURRENT_MODIFICATION', MAX_ATTEMPTS, () => finishOtherSwaps(folder));
      swap = { id, added: staged.map(({ path }) => path), replaced: await findReplaced() };
      await recordSwap(folder, swap, lease);
    });
    isCommitted = true;
    await moveFiles(folder, swap, () => Promise.reject(changedByRival(folder)));
  } catch (error) {
    const wasFinishedByRival = isCommitted && !(await storage.stat(recordPath(folder, id)));
    if (!wasFinishedByRival) {
      await undo(folder, swap);
      throw error;
    }
  }
  // Every file is in place, so the write has happened. A later one clears away whatever is left.
  await forget(folder, id, swap.replaced).catch(() => {});
}
