import { accessSync, constants, existsSync, readdirSync, statSync } from 'node:fs';
import { UnshuffleError } from '../../errors/error.js';
import { fileArchived } from '../../storage/errors.js';
import { diskError } from '../../storage/local.js';
import { eachStored } from '../../storage/many.js';
import { folderOf, isLocal, joinPath, nameOf } from '../../storage/paths.js';
import type { ParquetFolder } from './folder.js';
import type { Entry } from './format.js';
import { LOG_FOLDER } from './log.js';

const LONGEST_S3_KEY = 1024;

/**
 * Refuses, before it is committed, an entry whose files could never be moved: it would block every later write.
 * `checked` keeps what earlier attempts found, so that one which lost a race is quick the next time.
 */
export async function checkMovable(
  { location, storage }: ParquetFolder,
  { added, removed }: Entry,
  checked: Set<string>,
): Promise<void> {
  if (!isLocal(location)) {
    checkKeys(location, added);
    await eachStored(removed, async ({ path }) => {
      if (checked.has(path)) return;
      checked.add(path);
      if ((await storage.stat(joinPath(location, path)))?.isArchived) throw fileArchived(joinPath(location, path));
    });
    return;
  }
  const folders = new Set([...added, ...removed].map(({ path }) => folderOf(path)));
  for (const folder of folders) checkWritable(joinPath(location, folder));
  if (existsSync(joinPath(location, LOG_FOLDER.toUpperCase()))) checkCase(location, folders);
}

function checkKeys(location: string, files: Entry['added']): void {
  const long = files.find(({ path }) => Buffer.byteLength(joinPath(location, path)) > LONGEST_S3_KEY);
  if (!long) return;
  throw new UnshuffleError(
    'PATH_TOO_LONG',
    `The path ${long.path.slice(0, 60)}... is too long for S3. Partition by fewer columns or shorter values.`,
  );
}

function checkWritable(folder: string): void {
  try {
    if (!statSync(folder, { throwIfNoEntry: false })) checkWritable(folderOf(folder));
    // The final slash fails for a file that stands where the folder should.
    else accessSync(`${folder}/`, constants.W_OK);
  } catch (error) {
    throw diskError('write to', folder, error);
  }
}

/** On a disk that ignores case, `city=oslo` would land in `city=Oslo` and take its value. */
function checkCase(location: string, folders: ReadonlySet<string>): void {
  const spellings = new Map<string, string>();
  const fold = (path: string): string => path.normalize().toLowerCase();
  const listed = new Set<string>();
  // A Set's iterator also visits what is added to it, here each folder's parents.
  const paths = new Set(folders);
  for (const path of paths) {
    if (path === '') continue;
    const parent = folderOf(path);
    paths.add(parent);
    if (!listed.has(parent) && existsSync(joinPath(location, parent))) {
      for (const name of readdirSync(joinPath(location, parent)))
        spellings.set(fold(joinPath(parent, name)), joinPath(parent, name));
    }
    listed.add(parent);
    const other = spellings.get(fold(path)) ?? path;
    spellings.set(fold(path), other);
    if (other === path) continue;
    throw new UnshuffleError(
      'PARTITION_CASE_CONFLICT',
      `This disk cannot keep the folders ${nameOf(other)} and ${nameOf(path)} apart in ${location}. Give the values one case, or use a disk that tells cases apart.`,
    );
  }
}
