import { UnshuffleError, unsupported } from '../../errors/error.js';
import type { DataFile } from '../../plan/source.js';
import { findField, type Schema, typeName } from '../../plan/types.js';
import { expandGlob, isGlob } from '../../storage/glob.js';
import { folderOf, joinPath, nameOf } from '../../storage/paths.js';
import type { Storage, StoredFile } from '../../storage/storage.js';
import { parsePartitionFolder, parsePartitionText } from '../layout/names.js';
import { inferPartitionType, partitionTexts } from '../parquet/infer.js';
import { walkAll } from '../parquet/walk.js';

export interface TextFile extends DataFile {
  readonly location: string;
  readonly stamp: string;
}

/** Whether a file is named as Spark and this library name their output, which no person has edited. */
export function isPartFile(path: string): boolean {
  return /^part-\d{5}/.test(nameOf(path));
}

/** The files that a path names, by their path from `root`. */
async function findFiles(storage: Storage, path: string): Promise<{ root: string; stored: Map<string, StoredFile> }> {
  const file = await storage.stat(path);
  if (file) return { root: folderOf(path), stored: new Map([[nameOf(path), file]]) };
  const stored = await walkAll({ storage, location: path }, ['']);
  if (stored.size > 0 || !isGlob(path)) return { root: path, stored };
  const { root, folders } = await expandGlob(storage, path);
  for (const { path: folder, matched } of folders) {
    for (const match of matched.files) stored.set(joinPath(folder, match.name), match);
    const beneath = matched.folders.map((name) => joinPath(folder, name));
    for (const entry of await walkAll({ storage, location: root }, beneath)) stored.set(...entry);
  }
  return { root, stored };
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
    return { ...file, location: joinPath(root, file.path), partition, sorted: false, bounds: () => undefined };
  });
  return { files, partitions };
}
