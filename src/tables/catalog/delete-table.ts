import { joinPath } from '../../storage/index.js';
import type { Storage } from '../../storage/storage.js';
import { LOG_FOLDERS } from '../formats.js';
import { parsePartitionFolder } from '../layout/names.js';

const TABLE_FILE = /\.parquet$|^\..*\.parquet\.crc$|^\.?_SUCCESS(\.crc)?$|^deletion_vector_.*\.bin$/;

async function deleteWithin(folder: string, everything: boolean, storage: Storage): Promise<void> {
  if (await storage.deleteIfLink?.(folder)) return;
  const { files, folders } = await storage.list(folder);
  const doomed = files.filter(({ name }) => everything || TABLE_FILE.test(name));
  await Promise.all(doomed.map(({ name }) => storage.delete(joinPath(folder, name))));
  for (const name of folders) {
    const isLog = Object.values(LOG_FOLDERS).includes(name);
    if (everything || isLog || parsePartitionFolder(name)) {
      await deleteWithin(joinPath(folder, name), everything || isLog, storage);
    }
  }
  await storage.deleteFolderIfEmpty(folder);
}

/** Deletes a table's data files and log. Anything else that someone keeps in its folder stays, as does what a link leads to. */
export function deleteTable(location: string, storage: Storage): Promise<void> {
  return deleteWithin(location, false, storage);
}
