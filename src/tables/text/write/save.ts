import { randomUUID } from 'node:crypto';
import { UnshuffleError, unsupported } from '../../../errors/error.js';
import { NO_LAYOUT } from '../../../plan/layout.js';
import type { Options } from '../../../plan/syntax/query.js';
import type { LayoutChange, SaveMode } from '../../../plan/syntax/statement.js';
import { sameName } from '../../../plan/types.js';
import { absolutePath, folderOf, joinPath } from '../../../storage/paths.js';
import type { Storage } from '../../../storage/storage.js';
import { hasLogFolder } from '../../formats.js';
import { changeLayout } from '../../layout/change.js';
import { checkLayout, checkSchema } from '../../layout/check.js';
import { parsePartitionFolder } from '../../layout/names.js';
import { partitionTexts } from '../../parquet/infer.js';
import { isHidden, walkAll } from '../../parquet/walk.js';
import type { RowSource } from '../../row-source.js';
import type { TableEnvironment } from '../../table.js';
import { isPartFile } from '../files.js';
import { type TextFormat, TextOptions } from '../options.js';
import { type Staged, stageFiles } from './stage.js';

export interface TextSave {
  readonly path: string;
  readonly format: TextFormat;
  readonly mode: SaveMode;
  /** Whether an overwrite replaces only the partitions that it writes. */
  readonly dynamic: boolean;
  readonly options: Options;
  readonly layout: LayoutChange;
  readonly signal?: AbortSignal | undefined;
}

interface Folder {
  readonly storage: Storage;
  readonly location: string;
}

async function isTaken({ storage, location }: Folder, environment: TableEnvironment): Promise<boolean> {
  if ((await storage.stat(location)) || (await hasLogFolder(location, environment))) return true;
  const { files, folders } = await storage.list(location);
  return files.length > 0 || folders.some((name) => !isHidden(name) || parsePartitionFolder(name));
}

/** The folder's data files. It is refused if it holds anything else, and for an overwrite, files that a person put there. */
async function dataFilesIn(
  folder: Folder,
  { format, mode }: TextSave,
  environment: TableEnvironment,
): Promise<string[]> {
  const { storage, location } = folder;
  const refuse = (reason: string): UnshuffleError =>
    new UnshuffleError(
      'NOT_A_TABLE',
      `${location} is not a folder of ${format.toUpperCase()} part files: ${reason}. Write to a new or empty folder.`,
    );
  if (await storage.stat(location)) throw refuse('it is a file');
  if (await hasLogFolder(location, environment)) throw refuse('it is a Parquet or Delta table');
  const paths = [...(await walkAll(folder, [''])).keys()];
  const isData = (path: string): boolean =>
    new RegExp(`\\.${format}(\\.gz)?$`, 'i').test(path) && (mode === 'append' || isPartFile(path));
  const other = paths.find((path) => !isData(path));
  if (other) throw refuse(`it holds ${other}`);
  return paths;
}

function refuseOtherPartitions(folder: Folder, kept: readonly string[], partitionBy: readonly string[]): void {
  const found = [
    ...partitionTexts(
      folder,
      kept.map((path) => ({ path })),
    ).keys(),
  ];
  const isSame =
    found.length === partitionBy.length && found.every((name, depth) => sameName(name, partitionBy[depth] ?? ''));
  if (kept.length === 0 || isSame) return;
  throw new UnshuffleError(
    'TABLE_LAYOUT_MISMATCH',
    `${folder.location} is partitioned by ${found.join(', ') || 'nothing'}. Give the same partitionBy, or overwrite all of it.`,
  );
}

async function removeEmptyFolders({ storage, location }: Folder, paths: readonly string[]): Promise<void> {
  for (const deepest of new Set(paths.map(folderOf))) {
    for (let path = deepest; path !== ''; path = folderOf(path))
      await storage.deleteFolderIfEmpty(joinPath(location, path));
  }
}

/**
 * Brings the new files into a hidden folder, and only then swaps them for the old ones, undoing it all on a failure.
 * There is no log to make the swap atomic, but a kill within it leaves every file, in place or in the hidden folder.
 */
async function swapFiles(
  folder: Folder,
  staged: readonly Staged[],
  replaced: readonly string[],
  signal?: AbortSignal,
): Promise<void> {
  const { storage, location } = folder;
  const at = (path: string): string => joinPath(location, path);
  const hidden = `_temporary-${randomUUID()}`;
  const incoming = staged.map((file) => ({ ...file, from: `${hidden}/new/${file.path}`, to: file.path }));
  const outgoing = replaced.map((path) => ({ from: path, to: `${hidden}/old/${path}` }));
  const begun: { from: string; to: string }[] = [];
  try {
    for (const { localPath, from } of incoming) {
      signal?.throwIfAborted();
      await storage.upload(localPath, at(from));
    }
    for (const move of [...outgoing, ...incoming]) {
      begun.unshift(move);
      if (!(await storage.move(at(move.from), at(move.to))))
        throw new UnshuffleError('CONCURRENT_MODIFICATION', `Another writer changed ${location}. Run it again.`);
    }
    await storage.put(at('_SUCCESS'), new Uint8Array());
  } catch (error) {
    for (const { from, to } of begun) await storage.move(at(to), at(from));
    for (const { from } of incoming) await storage.delete(at(from));
    throw error;
  } finally {
    await removeEmptyFolders(
      folder,
      [...incoming, ...outgoing].flatMap(({ from, to }) => [from, to]),
    );
  }
  for (const { to } of outgoing) await storage.delete(at(to));
  await removeEmptyFolders(
    folder,
    outgoing.map(({ to }) => to),
  );
}

/** Writes a folder of CSV or JSON part files. `withRows` runs the query, and is not called if there is no need. */
export async function saveText(
  withRows: (work: (rows: RowSource) => Promise<void>) => Promise<void>,
  save: TextSave,
  environment: TableEnvironment,
): Promise<void> {
  const { format, mode, signal } = save;
  const options = new TextOptions(save.options, 'writing', format, environment.settings);
  const layout = changeLayout(NO_LAYOUT, save.layout);
  const refused = layout.bucketing
    ? 'bucketBy'
    : layout.sortBy.length > 0
      ? 'sortBy'
      : layout.clusterBy[0] && 'clusterBy';
  if (refused) throw unsupported(`${refused} for ${format}`, 'Write Parquet, or use partitionBy and orderBy.');
  const location = absolutePath(save.path);
  const folder = { location, storage: await environment.storageFor(location) };
  if ((mode === 'error' || mode === 'ignore') && (await isTaken(folder, environment))) {
    if (mode === 'ignore') return;
    const message = `${location} already exists. Choose another path, or mode 'overwrite' or 'append'.`;
    throw new UnshuffleError('PATH_ALREADY_EXISTS', message);
  }
  const keepsSome = mode !== 'overwrite' || (save.dynamic && layout.partitionBy.length > 0);
  const existing = await dataFilesIn(folder, save, environment);
  if (keepsSome) refuseOtherPartitions(folder, existing, layout.partitionBy);

  const scratch = environment.database.scratch.folder();
  try {
    let staged: Staged[] = [];
    await withRows(async (rows) => {
      checkSchema(rows.schema);
      const { partitionBy } = checkLayout(layout, rows.schema, 'parquet', environment.settings);
      staged = await stageFiles({ rows, partitionBy, options, environment, folder: scratch.path, signal });
    });
    const written = new Set(staged.map(({ path }) => folderOf(path)));
    const present = mode === 'overwrite' ? await dataFilesIn(folder, save, environment) : [];
    await swapFiles(
      folder,
      staged,
      present.filter((path) => !keepsSome || written.has(folderOf(path))),
      signal,
    );
  } finally {
    await scratch.remove();
  }
}
