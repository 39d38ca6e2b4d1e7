import { deleteFolder, eachMoved, eachStored, filesUnder } from '../../storage/many.js';
import { folderOf, isLocal, joinPath, nameOf } from '../../storage/paths.js';
import { withTableLease } from '../drop.js';
import type { Lease } from '../lease.js';
import { isAbandoned } from '../write-ids.js';
import type { ParquetFolder } from './folder.js';
import { deleteSummaries } from './foreign-files.js';
import type { Entry, FileRecord } from './format.js';
import type { Head } from './log.js';

/** How long replaced files are kept. */
export const RETENTION_MS = 7 * 24 * 3_600_000;

/** A commit's third step. It may be repeated, and run by several processes at once. */
export async function finish(tableFolder: ParquetFolder, head: Head, lease: Lease): Promise<void> {
  const entry = head.pending.at(-1);
  if (!entry) return;
  const { storage, log, location } = tableFolder;
  await deleteSummaries(tableFolder, entry, head.checkpoint);
  await eachMoved(location, entry.added, (file, index) =>
    storage.move(log.stagedPath(entry.id, index), joinPath(location, file.path)),
  );
  await eachMoved(location, entry.removed, async (file, index) => {
    const path = joinPath(location, file.path);
    // By name and size, not by time, which a copy of the folder does not keep.
    if ((await storage.stat(path))?.bytes === file.bytes) await storage.move(path, log.retiredPath(entry, index));
  });
  await removeEmptiedFolders(tableFolder, entry);
  const pending = head.pending.with(-1, { ...entry, added: await restamped(tableFolder, entry.added) });
  await tableFolder.index.writeCheckpoint({ ...head, pending }, lease);
}

/** Under a KMS key S3 gives every copy a new ETag, and the log vouches only for a file whose stamp it has. */
async function restamped({ storage, location }: ParquetFolder, files: Entry['added']): Promise<Entry['added']> {
  const restamp = async (file: FileRecord): Promise<FileRecord> => {
    const now = await storage.stat(joinPath(location, file.path));
    return now?.formerStamp === file.stamp && now.stamp !== file.stamp ? { ...file, stamp: now.stamp } : file;
  };
  const [first] = files;
  return isLocal(location) || !first || (await restamp(first)) === first ? files : eachStored(files, restamp);
}

async function removeEmptiedFolders({ storage, location }: ParquetFolder, entry: Entry): Promise<void> {
  // Hadoop's checksum of a file is of no use without it.
  const foreign = entry.removed.filter((file) => file.schema === undefined || file.encoding !== undefined);
  await eachStored(foreign, ({ path }) => storage.delete(joinPath(location, folderOf(path), `.${nameOf(path)}.crc`)));
  const filled = new Set(entry.added.map((file) => folderOf(file.path)));
  const parentsOf = (paths: readonly string[]): string[] =>
    [...new Set(paths.map(folderOf))].filter((folder) => folder !== '' && !filled.has(folder));
  for (let level = parentsOf(entry.removed.map((file) => file.path)); level.length > 0; level = parentsOf(level)) {
    await eachStored(level, (folder) => storage.deleteFolderIfEmpty(joinPath(location, folder)));
  }
}

/** The newest version, once its files are all in place. No commit is made on top of one that is not. */
export async function settledHead(tableFolder: ParquetFolder, lease?: Lease): Promise<Head | undefined> {
  for (;;) {
    const head = await tableFolder.log.head();
    if (!head?.pending.length) return head;
    if (!lease) return withTableLease(tableFolder, 'shared', (taken) => settledHead(tableFolder, taken));
    await finish(tableFolder, head, lease);
  }
}

export interface PurgeOptions {
  readonly retainMs: number;
  readonly dryRun: boolean;
}

/** Deletes retired files that have expired and the staging of writers that died, and gives their paths. */
export async function purge(
  tableFolder: ParquetFolder,
  { retainMs, dryRun }: PurgeOptions = { retainMs: RETENTION_MS, dryRun: false },
): Promise<string[]> {
  const { storage, log } = tableFolder;
  const [staging, retired] = await Promise.all([storage.list(log.path('staging')), storage.list(log.path('retired'))]);
  const abandoned = staging.folders.filter(isAbandoned);
  const expired = retired.folders.filter((name) => Number.parseInt(name, 10) <= Date.now() - retainMs);
  if (abandoned.length + expired.length === 0) return [];
  // A writer may have committed just before it died, so the log is read only after it is known to be dead.
  const head = dryRun ? await log.head() : await settledHead(tableFolder);
  const folders = [
    ...abandoned.filter((id) => id !== head?.pending.at(-1)?.id).map((id) => log.path('staging', id)),
    ...expired.map((name) => log.path('retired', name)),
  ];
  const paths = await eachStored(folders, (folder) => filesUnder(storage, folder));
  if (!dryRun) for (const folder of folders) await deleteFolder(storage, folder);
  return paths.flat();
}
