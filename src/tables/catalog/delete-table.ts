import { joinPath } from '../../storage/index.js';
import { deleteFolder, eachStored } from '../../storage/many.js';
import type { Storage } from '../../storage/storage.js';
import { LOG_FOLDERS } from '../formats.js';
import { parsePartitionFolder } from '../layout/names.js';

const TABLE_FILE = /\.parquet$|^\..*\.parquet\.crc$|^\.?_SUCCESS(\.crc)?$|^deletion_vector_.*\.bin$/;

/** Deletes a table's data files and log. Anything else that someone keeps in its folder stays, as does what a link leads to. */
export async function deleteTable(folder: string, storage: Storage): Promise<void> {
  if (await storage.deleteIfLink?.(folder)) return;
  const { files, folders } = await storage.list(folder);
  const doomed = files.filter(({ name }) => TABLE_FILE.test(name));
  await eachStored(doomed, ({ name }) => storage.delete(joinPath(folder, name)));
  for (const name of folders) {
    if (LOG_FOLDERS.includes(name)) await deleteFolder(storage, joinPath(folder, name));
    else if (parsePartitionFolder(name)) await deleteTable(joinPath(folder, name), storage);
  }
  await storage.deleteFolderIfEmpty(folder);
}
