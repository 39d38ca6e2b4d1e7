import { mapConcurrently } from '../../collections/map-concurrently.js';
import { folderOf } from '../../storage/index.js';
import type { Storage } from '../../storage/storage.js';
import type { Lease } from '../lease.js';
import type { TableEnvironment } from '../table.js';

/** A Delta table's folder, and the means to reach it. */
export interface DeltaFolder {
  readonly location: string;
  readonly storage: Storage;
  readonly environment: TableEnvironment;
}

/** How many requests to storage are under way at once. */
export const REQUESTS = { concurrency: 16 };

/** Deletes files within the table's folder, and the folders that this leaves empty. */
export async function deleteFiles(
  { location, storage }: DeltaFolder,
  paths: readonly string[],
  lease?: Lease,
): Promise<void> {
  await mapConcurrently(paths, REQUESTS, (path) => (lease ?? storage).delete(path));
  for (const holder of new Set(paths.map(folderOf))) {
    for (let up = holder; up.length > location.length; up = folderOf(up)) await storage.deleteFolderIfEmpty(up);
  }
}
