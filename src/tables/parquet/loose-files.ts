import { unsupported } from '../../errors/error.js';
import { isGlob } from '../../storage/glob.js';
import { folderOf, joinPath } from '../../storage/paths.js';
import type { FileStatus } from '../../storage/storage.js';
import { parsePartitionFolder } from '../layout/names.js';
import { groundOf, type ParquetFolder } from './folder.js';
import { listSteadily } from './steady-listing.js';
import { walkGlob } from './walk.js';
import { mayBeData } from './walker.js';

/** Files that are named by their own path or by a glob, rather than by their folder. They have no partitions. */
export interface LooseFiles {
  /** The path or glob. */
  readonly given: string;
  readonly root: string;
  /** By path from `root`. */
  readonly files: ReadonlyMap<string, FileStatus>;
  readonly skipped: readonly string[];
}

/** Undefined if the location is a folder, or nothing at all. */
export async function looseFilesAt(tableFolder: ParquetFolder, mayBeGlob: boolean): Promise<LooseFiles | undefined> {
  const { storage, location: given } = tableFolder;
  const file = await storage.stat(given);
  if (file) return { given, root: folderOf(given), files: new Map([[file.name, file]]), skipped: [] };
  if (!mayBeGlob || !isGlob(given)) return undefined;
  const literal = await storage.list(given);
  if (literal.files.length + literal.folders.length > 0) return undefined;

  const { root, beneath, skipped, files } = await listSteadily(tableFolder, async () => {
    const walk = await walkGlob(given, (location) => groundOf({ ...tableFolder, location }));
    return { ...walk, files: new Map([...walk.matched, ...walk.beneath].filter(([, found]) => mayBeData(found))) };
  });
  const depth = given.slice(root.length).split('/').filter(Boolean).length;
  const partitioned = [...beneath.keys()]
    .map((path) => path.split('/'))
    .find((names) => names.slice(depth, -1).some(parsePartitionFolder));
  if (partitioned) {
    throw unsupported(
      `A glob that matches the partitioned folder ${joinPath(root, ...partitioned.slice(0, depth))}`,
      "Read the table's own folder, and filter its rows.",
    );
  }
  return files.size > 0 ? { given, root, files, skipped } : undefined;
}
