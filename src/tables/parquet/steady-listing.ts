// A glob or a partition's path reads files without their table's log, so only the listing itself can show that it met no commit.
import { UnshuffleError } from '../../errors/error.js';
import { eachStored } from '../../storage/many.js';
import { folderOf, joinPath } from '../../storage/paths.js';
import { isDropped, tableReplaced } from '../drop.js';
import { writtenFolderOf } from '../layout/names.js';
import { folderAt, type ParquetFolder } from './folder.js';

const MAX_LISTINGS = 20;

/** Whether the folder is a table with a log. It is refused while its files are being moved or deleted. */
async function isSettledTable(location: string, { environment }: ParquetFolder): Promise<boolean> {
  const top = await folderAt(location, location, environment);
  // Someone who may read one partition need not be allowed to look above it.
  const head = await top.log.head().catch(() => undefined);
  if (await isDropped(top).catch(() => false)) throw tableReplaced(top);
  if (!head?.pending.length) return head !== undefined;
  const message = `A write to ${location} is under way or was cut short. Read that whole table, or finish the write with VACUUM.`;
  throw new UnshuffleError('CONCURRENT_MODIFICATION', message);
}

/** Lists until two listings in a row agree. Outside any table, the second may have gained files. */
export async function listSteadily<T extends { readonly root: string; readonly files: ReadonlyMap<string, unknown> }>(
  tableFolder: ParquetFolder,
  list: () => Promise<T>,
): Promise<T> {
  let found = await list();
  for (let attempt = 1; attempt < MAX_LISTINGS; attempt++) {
    const paths = [...found.files.keys()];
    const holders = new Set([found.root, ...paths.map((path) => joinPath(found.root, folderOf(path)))]);
    const tops = [...new Set([...holders].map(writtenFolderOf))];
    const isInTable = (await eachStored(tops, (top) => isSettledTable(top, tableFolder))).includes(true);
    found = await list();
    const { files } = found;
    if (paths.every((path) => files.has(path)) && (!isInTable || files.size === paths.length)) return found;
  }
  throw new UnshuffleError('CONCURRENT_MODIFICATION', `${tableFolder.location} keeps changing. Read the whole table.`);
}
