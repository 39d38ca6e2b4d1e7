import { hasCode, UnshuffleError, unsupported } from '../../errors/error.js';
import type { DataFile } from '../../plan/source.js';
import { isGlob } from '../../storage/glob.js';
import { eachStored } from '../../storage/many.js';
import { folderOf, joinPath, nameOf } from '../../storage/paths.js';
import type { Storage } from '../../storage/storage.js';
import { findField, type Schema, typeName } from '../../values/types.js';
import type { FileFilter } from '../file-filter.js';
import { parsePartitionFolder, parsePartitionText, writtenFolderOf } from '../layout/names.js';
import { inferPartitionType, partitionTexts } from '../parquet/infer.js';
import { walkGlob } from '../parquet/walk.js';
import { type Ground, isInSubfolder, streamLogAround } from '../parquet/walker.js';
import { type Committed, committedFiles, listBetweenSwaps, type PlacedFile, unfinishedSwaps } from './swaps.js';

export interface TextFile extends DataFile {
  readonly location: string;
  readonly stamp: string;
}

/** The files that a path names, by their path from `root`. */
interface Found {
  readonly root: string;
  readonly stored: ReadonlyMap<string, PlacedFile>;
  readonly skipped: readonly string[];
}

/** Part of a folder cannot be read while a swap is unfinished: it may hold old files and new ones, or lack some. */
async function refuseUnfinished(storage: Storage, folders: readonly string[]): Promise<void> {
  await eachStored([...new Set(folders.map(writtenFolderOf))], async (location) => {
    // Someone who may read one partition need not be allowed to look above it.
    const swaps = await unfinishedSwaps({ storage, location }).catch((error) =>
      hasCode(error, 'STORAGE_ACCESS_DENIED', 'STORAGE_ERROR') ? [] : Promise.reject(error),
    );
    if (swaps.length === 0) return;
    const message = `A write to ${location} is under way or was cut short. Read that whole folder, or finish the write with another.`;
    throw new UnshuffleError('CONCURRENT_MODIFICATION', message);
  });
}

async function filesMatching(ground: Ground): Promise<Committed & { root: string }> {
  const { root, matched, beneath, skipped } = await walkGlob(ground.location, (location) => ({ ...ground, location }));
  const stored = new Map(
    [...matched, ...beneath].map(([path, file]) => [path, { ...file, location: joinPath(root, path) }]),
  );
  await refuseUnfinished(ground.storage, [root, ...[...stored.values()].map(({ location }) => folderOf(location))]);
  return { root, files: stored, skipped };
}

async function findFiles(ground: Ground): Promise<Found> {
  const { storage, location: path } = ground;
  const file = await storage.stat(path);
  if (file)
    return { root: folderOf(path), stored: new Map([[nameOf(path), { ...file, location: path }]]), skipped: [] };
  const { files: stored, skipped } = await committedFiles({
    ...ground,
    streamLog: await streamLogAround(storage, path),
  });
  if (stored.size === 0 && isGlob(path)) {
    const { files, ...found } = await listBetweenSwaps(ground, () => filesMatching(ground));
    return { ...found, stored: files };
  }
  const subfolders = [...stored.keys()].filter(isInSubfolder).map((inner) => joinPath(path, folderOf(inner)));
  await refuseUnfinished(storage, writtenFolderOf(path) === path ? subfolders : [path, ...subfolders]);
  return { root: path, stored, skipped };
}

/** The files at a path, and the columns that their folders' names give. */
export async function listTextFiles(
  ground: Ground,
  declared: Schema | undefined,
  timeZone: string,
  filter: FileFilter | undefined,
): Promise<{ files: TextFile[]; partitions: Schema; skipped: readonly string[] }> {
  const { root, stored, skipped } = await findFiles(ground);
  const found = [...stored]
    .map(([path, file]) => ({ ...file, path }))
    .filter(({ path }) => filter?.matchesName(path) ?? true)
    .sort((a, b) => (a.path < b.path ? -1 : 1));
  const packed = found.find(({ path }) => /\.(parquet|orc|xlsx?|zip|bz2|zst|xz|lz4|snappy|deflate)$/i.test(path));
  if (packed) {
    throw unsupported(`Reading ${joinPath(root, packed.path)} as text`, 'Check the format; only gzip is unpacked.');
  }
  const partitions = [...partitionTexts({ location: root }, found)].map(
    ([name, texts]) => findField(declared ?? [], name) ?? { name, type: inferPartitionType(texts) },
  );
  const files = found.map((file): TextFile => {
    const levels = folderOf(file.path)
      .split('/')
      .flatMap((name) => parsePartitionFolder(name) ?? []);
    const partition = partitions.map(({ name, type }, depth) => {
      const value = parsePartitionText(levels[depth]?.text ?? null, type, timeZone);
      if (value !== undefined) return value;
      const message = `The folder of ${joinPath(root, file.path)} names no ${typeName(type)}. Give \`${name}\` another type.`;
      throw new UnshuffleError('INVALID_PARTITION_VALUE', message);
    });
    return { ...file, partition, sorted: false, bounds: () => undefined };
  });
  return { files: filter ? files.filter(filter.keeps) : files, partitions, skipped };
}
