// Work on many stored files at once.
import { mapConcurrently } from '../collections/map-concurrently.js';
import { isLocal, joinPath } from './paths.js';
import type { Storage } from './storage.js';

const REQUESTS_AT_ONCE = 16;
const LOCAL_MOVES_AT_ONCE = 512;

export function eachStored<T, R>(
  items: readonly T[],
  work: (item: T, index: number) => Promise<R>,
  signal?: AbortSignal,
): Promise<R[]> {
  return mapConcurrently(items, { concurrency: REQUESTS_AT_ONCE, signal }, (item, _, index) => work(item, index));
}

/** On local disk, moves that are made together share the fsyncs of their folders. */
export function eachMoved<T, R>(
  location: string,
  items: readonly T[],
  work: (item: T, index: number) => Promise<R>,
): Promise<R[]> {
  const concurrency = isLocal(location) ? LOCAL_MOVES_AT_ONCE : REQUESTS_AT_ONCE;
  return mapConcurrently(items, { concurrency }, (item, _, index) => work(item, index));
}

/** The paths of the files in a folder, at any depth. */
export async function filesUnder(storage: Storage, folder: string): Promise<string[]> {
  const { files, folders } = await storage.list(folder);
  const nested = await eachStored(folders, (name) => filesUnder(storage, joinPath(folder, name)));
  return [...files.map((file) => joinPath(folder, file.name)), ...nested.flat()];
}

export async function deleteFolder(storage: Storage, folder: string): Promise<void> {
  if (await storage.deleteIfLink?.(folder)) return;
  const { files, folders } = await storage.list(folder);
  for (const name of folders) await deleteFolder(storage, joinPath(folder, name));
  await eachStored(files, (file) => storage.delete(joinPath(folder, file.name)));
  await storage.deleteFolderIfEmpty(folder);
}
