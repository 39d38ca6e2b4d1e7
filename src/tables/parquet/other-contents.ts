import { UnshuffleError } from '../../errors/error.js';
import { filesUnder } from '../../storage/many.js';
import { parsePartitionFolder } from '../layout/names.js';
import type { ParquetFolder } from './folder.js';
import { refuseOwned } from './other-tables.js';
import { hasParquetExtension } from './walk.js';
import { isHidden } from './walker.js';

function notATable({ location }: ParquetFolder, reason: string): UnshuffleError {
  return new UnshuffleError(
    'NOT_A_TABLE',
    `${location} is not a Parquet table: ${reason}. Write to a new or empty folder.`,
  );
}

async function contentsOf(tableFolder: ParquetFolder): Promise<{ files: string[]; folders: string[] }> {
  const { files, folders } = await tableFolder.storage.list(tableFolder.location);
  await refuseOwned(tableFolder.storage, [tableFolder.location]);
  if (folders.includes('_delta_log')) throw notATable(tableFolder, 'it belongs to Delta Lake');
  return {
    files: files.map((file) => file.name).filter((name) => !isHidden(name)),
    folders: folders.filter((name) => !isHidden(name) || parsePartitionFolder(name)),
  };
}

/** A new table needs a folder that holds nothing but hidden files and empty partitions. */
export async function refuseUnlessEmpty(tableFolder: ParquetFolder): Promise<void> {
  if (await tableFolder.storage.stat(tableFolder.location)) throw notATable(tableFolder, 'it is a file');
  const { files, folders } = await contentsOf(tableFolder);
  let other = files[0] ?? folders.find((name) => !parsePartitionFolder(name));
  for (const name of folders) {
    other ??= (await filesUnder(tableFolder.storage, `${tableFolder.location}/${name}`)).find(
      (path) => !/\/[._][^/]*$/.test(path),
    );
  }
  // If a rival has just made the table, the commit finds that out and the write is redone.
  if (other && !(await tableFolder.log.head())) throw notATable(tableFolder, `it holds ${other}`);
}

/** A few Parquet files among many other things, as in a downloads folder, are not a table to be written over. */
export async function refuseUnlessTable(tableFolder: ParquetFolder): Promise<void> {
  const { files, folders } = await contentsOf(tableFolder);
  const others = [
    ...files.filter((name) => name.includes('.') && !hasParquetExtension(name)),
    ...folders.filter((name) => !parsePartitionFolder(name)),
  ];
  if (others.length * 2 > files.length + folders.length)
    throw notATable(tableFolder, `it mostly holds other things, such as ${others[0]}`);
}
