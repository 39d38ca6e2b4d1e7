import type { PartitionSelector } from '../../plan/source.js';
import { eachStored } from '../../storage/many.js';
import { joinPath } from '../../storage/paths.js';
import type { FileStatus, Storage } from '../../storage/storage.js';
import { parsePartitionFolder } from '../layout/names.js';
import { type PartitionFolder, type Partitioning, ROOT } from './partitioning.js';

/** Up to this many wanted folders are sought by name, which saves parsing the names of all the others. */
const MAX_GUESSES = 64;

export function hasParquetExtension(name: string): boolean {
  return /\.(parquet|parq|pq)$/i.test(name);
}

export function isHidden(name: string): boolean {
  return name.startsWith('_') || name.startsWith('.');
}

/** Leaves out what Spark hides, and files that say they are still being written. */
export function mayBeData({ name }: FileStatus): boolean {
  return !isHidden(name) && !/\.(_COPYING_|tmp|crc)$/.test(name);
}

export interface Walk {
  /** The partition folders that were looked into. */
  readonly leaves: readonly PartitionFolder[];
  /** By relative path. It includes any Parquet files that lie where the partitioning allows none. */
  readonly files: Map<string, FileStatus>;
}

interface Ground {
  readonly storage: Storage;
  readonly location: string;
}

/** Lists a table's folder level by level, going only into partitions that the selector keeps. */
export async function walkPartitions(
  ground: Ground,
  partitioning: Partitioning,
  selector?: PartitionSelector,
  signal?: AbortSignal,
): Promise<Walk> {
  const files = new Map<string, FileStatus>();
  const misfits: string[] = [];

  const look = async (folder: PartitionFolder): Promise<PartitionFolder[]> => {
    const contents = await ground.storage.list(joinPath(ground.location, folder.path));
    const isLeaf = folder.values.length === partitioning.fields.length;
    for (const file of contents.files) {
      if (mayBeData(file) && (isLeaf || hasParquetExtension(file.name)))
        files.set(joinPath(folder.path, file.name), file);
    }
    return contents.folders.flatMap((name) => {
      const child = partitioning.child(folder, name);
      if (!child && parsePartitionFolder(name)) misfits.push(joinPath(folder.path, name));
      return child ?? [];
    });
  };

  const guess = async (parent: PartitionFolder, usual: readonly string[]): Promise<PartitionFolder[]> => {
    const present = await ground.storage.namesIn(joinPath(ground.location, parent.path));
    const names = new Set([
      ...usual.filter((name) => present.includes(name)),
      ...partitioning.unusualNames(parent.values.length, present),
    ]);
    return [...names].flatMap((name) => partitioning.child(parent, name) ?? []);
  };

  let level: readonly PartitionFolder[] = [ROOT];
  for (const depth of partitioning.fields.keys()) {
    const pinned = selector?.pinned(depth);
    const names = pinned && pinned.length * level.length <= MAX_GUESSES && partitioning.usualNames(depth, pinned);
    const children = await eachStored(level, names ? (parent) => guess(parent, names) : look, signal);
    level = await partitioning.select(children.flat(), selector);
  }
  await eachStored(level, look, signal);

  for (const [path, file] of await walkAll(ground, misfits, signal))
    if (hasParquetExtension(path)) files.set(path, file);
  return { leaves: level, files };
}

/** Lists some folders and all the `column=value` folders beneath them. */
export async function walkAll(
  { storage, location }: Ground,
  folders: readonly string[],
  signal?: AbortSignal,
): Promise<Map<string, FileStatus>> {
  const files = new Map<string, FileStatus>();
  const look = async (folder: string): Promise<string[]> => {
    const contents = await storage.list(joinPath(location, folder));
    for (const file of contents.files) if (mayBeData(file)) files.set(joinPath(folder, file.name), file);
    return contents.folders.filter(parsePartitionFolder).map((name) => joinPath(folder, name));
  };
  for (let level = folders; level.length > 0; ) level = (await eachStored(level, look, signal)).flat();
  return files;
}
