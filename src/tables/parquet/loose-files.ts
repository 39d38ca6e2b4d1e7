import { unsupported } from '../../errors/error.js';
import { expandGlob, isGlob } from '../../storage/glob.js';
import { eachStored } from '../../storage/many.js';
import { folderOf, joinPath } from '../../storage/paths.js';
import type { FileStatus, FolderContents, Storage } from '../../storage/storage.js';
import { parsePartitionFolder } from '../layout/names.js';
import { mayBeData } from './walk.js';

/** Files that are named by their own path or by a glob, rather than by their folder. They have no partitions. */
export interface LooseFiles {
  /** The path or glob. */
  readonly given: string;
  readonly root: string;
  /** By path from `root`. */
  readonly files: ReadonlyMap<string, FileStatus>;
}

/** Undefined if the location is a folder, or nothing at all. */
export async function looseFilesAt(
  storage: Storage,
  given: string,
  mayBeGlob: boolean,
): Promise<LooseFiles | undefined> {
  const file = await storage.stat(given);
  if (file) return { given, root: folderOf(given), files: new Map([[file.name, file]]) };
  if (!mayBeGlob || !isGlob(given)) return undefined;
  const literal = await storage.list(given);
  if (literal.files.length + literal.folders.length > 0) return undefined;

  const { root, folders } = await expandGlob(storage, given);
  const files = new Map<string, FileStatus>();
  const take = (folder: string, found: readonly FileStatus[], all: FolderContents): void => {
    if (all.folders.includes('_delta_log')) {
      throw unsupported(
        `A glob that reaches into the Delta table ${joinPath(root, folder)}`,
        'Read the table by its folder.',
      );
    }
    for (const data of found.filter(mayBeData)) files.set(joinPath(folder, data.name), data);
  };
  for (const { path, matched, all } of folders) {
    take(path, matched.files, all);
    await eachStored(matched.folders, async (name) => {
      const contents = await storage.list(joinPath(root, path, name));
      if (contents.folders.some(parsePartitionFolder)) {
        throw unsupported(
          `A glob that matches the partitioned folder ${joinPath(root, path, name)}`,
          "Read the table's own folder, and filter its rows.",
        );
      }
      take(joinPath(path, name), contents.files, contents);
    });
  }
  return files.size > 0 ? { given, root, files } : undefined;
}
