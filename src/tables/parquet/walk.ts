import type { PartitionSelector } from '../../plan/source.js';
import { expandGlob } from '../../storage/glob.js';
import { eachStored } from '../../storage/many.js';
import { folderOf, joinPath } from '../../storage/paths.js';
import type { FileStatus } from '../../storage/storage.js';
import { refuseOwned } from './other-tables.js';
import { type PartitionFolder, type Partitioning, ROOT } from './partitioning.js';
import { type Ground, Walker } from './walker.js';

/** Up to this many wanted folders are sought by name, which saves parsing the names of all the others. */
export const MAX_GUESSES = 64;

export function hasParquetExtension(name: string): boolean {
  return /\.(parquet|parq|pq)$/i.test(name);
}

export interface Walk {
  /** By relative path. */
  readonly files: Map<string, FileStatus>;
  readonly skipped: readonly string[];
}

/** Its files include any Parquet files that lie where the partitioning allows none. */
export interface PartitionWalk extends Walk {
  /** The partition folders that were looked into, and their subfolders. */
  readonly leaves: readonly PartitionFolder[];
  /** The names of the folders that could have been gone on to, by the folder that holds them. */
  readonly names: ReadonlyMap<string, readonly string[]>;
}

/** Lists a table's folder level by level, going only into partitions that the selector keeps. */
export async function walkPartitions(
  ground: Ground,
  partitioning: Partitioning,
  selector?: PartitionSelector,
  signal?: AbortSignal,
): Promise<PartitionWalk> {
  const walker = new Walker(ground);
  const files = new Map<string, FileStatus>();
  const names = new Map<string, readonly string[]>();
  const leaves: PartitionFolder[] = [];
  const misfits: string[] = [];

  const look = async (folder: PartitionFolder, entered = false): Promise<PartitionFolder[]> => {
    const level = await walker.look(folder.path, entered);
    names.set(folder.path, [...level.partitions, ...level.subfolders]);
    const isLeaf = folder.values.length === partitioning.fields.length;
    if (isLeaf) leaves.push(folder);
    for (const file of level.files)
      if (isLeaf || hasParquetExtension(file.name)) files.set(joinPath(folder.path, file.name), file);
    const children = level.partitions.flatMap((name) => {
      const child = partitioning.child(folder, name);
      if (!child) misfits.push(joinPath(folder.path, name));
      return child ?? [];
    });
    const beneath = await eachStored(
      level.subfolders,
      (name) => look({ ...folder, path: joinPath(folder.path, name) }, true),
      signal,
    );
    return [...children, ...beneath.flat()];
  };

  const guess = async (parent: PartitionFolder, usual: readonly string[]): Promise<PartitionFolder[]> => {
    const present = await ground.storage.namesIn(joinPath(ground.location, parent.path));
    names.set(parent.path, present);
    const wanted = new Set([
      ...usual.filter((name) => present.includes(name)),
      ...partitioning.unusualNames(parent.values.length, present),
    ]);
    return [...wanted].flatMap((name) => partitioning.child(parent, name) ?? []);
  };

  let level: readonly PartitionFolder[] = [ROOT];
  for (const depth of partitioning.fields.keys()) {
    const pinned = ground.recursive ? undefined : selector?.pinned(depth);
    const usual = pinned && pinned.length * level.length <= MAX_GUESSES && partitioning.usualNames(depth, pinned);
    const children = await eachStored(level, (parent) => (usual ? guess(parent, usual) : look(parent)), signal);
    level = await partitioning.select(children.flat(), selector);
  }
  await eachStored(level, (folder) => look(folder), signal);

  for (const [path, file] of await filesBeneath(walker, misfits, signal))
    if (hasParquetExtension(path)) files.set(path, file);
  if (!selector) walker.checkComplete(files.keys());
  return { leaves, names, files, skipped: walker.skipped };
}

/** Lists some folders, with all the partitions and subfolders that are part of them. */
export async function walkAll(ground: Ground, folders: readonly string[], signal?: AbortSignal): Promise<Walk> {
  const walker = new Walker(ground);
  const files = await filesBeneath(walker, folders, signal);
  walker.checkComplete(files.keys());
  return { files, skipped: walker.skipped };
}

/** The files that a glob matches, and those beneath the folders that it matches, by their path from `root`. */
export async function walkGlob(glob: string, groundAt: (root: string) => Ground) {
  const { storage } = groundAt(glob);
  const { root, folders } = await expandGlob(storage, glob);
  const matched = new Map(
    folders.flatMap(({ path, matched }) => matched.files.map((file) => [joinPath(path, file.name), file])),
  );
  const inner = folders.flatMap(({ path, matched }) => matched.folders.map((name) => joinPath(path, name)));
  const searched = [...new Set([...[...matched.keys()].map(folderOf), ...inner])].map((folder) =>
    joinPath(root, folder),
  );
  await refuseOwned(storage, searched);
  const { files: beneath, skipped } = await walkAll(groundAt(root), inner);
  return { root, matched, beneath, skipped };
}

async function filesBeneath(
  walker: Walker,
  folders: readonly string[],
  signal: AbortSignal | undefined,
): Promise<Map<string, FileStatus>> {
  const files = new Map<string, FileStatus>();
  const look = async ({ path, entered }: { path: string; entered: boolean }) => {
    const { files: own, partitions, subfolders } = await walker.look(path, entered);
    for (const file of own) files.set(joinPath(path, file.name), file);
    return [...partitions, ...subfolders].map((name, index) => ({
      path: joinPath(path, name),
      entered: index >= partitions.length,
    }));
  };
  let level = folders.map((path) => ({ path, entered: false }));
  while (level.length > 0) level = (await eachStored(level, look, signal)).flat();
  return files;
}
