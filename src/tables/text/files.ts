import { hasCode, UnshuffleError, unsupported } from '../../errors/error.js';
import type { DataFile } from '../../plan/source.js';
import { expandGlob, isGlob } from '../../storage/glob.js';
import { eachStored } from '../../storage/many.js';
import { folderOf, joinPath, nameOf } from '../../storage/paths.js';
import type { FileStatus, Storage } from '../../storage/storage.js';
import { findField, type Schema, typeName } from '../../values/types.js';
import { parsePartitionFolder, parsePartitionText } from '../layout/names.js';
import { inferPartitionType, partitionTexts } from '../parquet/infer.js';
import { walkAll } from '../parquet/walk.js';
import { committedFiles, type PlacedFile, unfinishedSwaps, writtenFolderOf } from './swaps.js';

export interface TextFile extends DataFile {
  readonly location: string;
  readonly stamp: string;
}

/** The files that a path names, by their path from `root`. */
interface Found {
  readonly root: string;
  readonly stored: ReadonlyMap<string, PlacedFile>;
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

async function filesMatching(storage: Storage, glob: string): Promise<Found> {
  const { root, folders } = await expandGlob(storage, glob);
  const stored = new Map<string, FileStatus>();
  const searched = folders.map(({ path }) => path);
  for (const { path: folder, matched } of folders) {
    for (const match of matched.files) stored.set(joinPath(folder, match.name), match);
    const beneath = matched.folders.map((name) => joinPath(folder, name));
    for (const entry of await walkAll({ storage, location: root }, beneath)) stored.set(...entry);
    searched.push(...beneath);
  }
  await refuseUnfinished(
    storage,
    searched.map((folder) => joinPath(root, folder)),
  );
  return {
    root,
    stored: new Map([...stored].map(([path, file]) => [path, { ...file, location: joinPath(root, path) }])),
  };
}

async function findFiles(storage: Storage, path: string): Promise<Found> {
  const file = await storage.stat(path);
  if (file) return { root: folderOf(path), stored: new Map([[nameOf(path), { ...file, location: path }]]) };
  const stored = await committedFiles({ storage, location: path });
  if (stored.size === 0 && isGlob(path)) return filesMatching(storage, path);
  if (writtenFolderOf(path) !== path) await refuseUnfinished(storage, [path]);
  return { root: path, stored };
}

/** The files at a path, and the columns that their folders' names give. */
export async function listTextFiles(
  storage: Storage,
  location: string,
  declared: Schema | undefined,
  timeZone: string,
): Promise<{ files: TextFile[]; partitions: Schema }> {
  const { root, stored } = await findFiles(storage, location);
  const found = [...stored].map(([path, file]) => ({ ...file, path })).sort((a, b) => (a.path < b.path ? -1 : 1));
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
  return { files, partitions };
}
