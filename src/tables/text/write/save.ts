import { sumOf } from '../../../collections/lists.js';
import { hasCode, UnshuffleError, unsupported } from '../../../errors/error.js';
import type { WriteResult } from '../../../plan/action.js';
import { NO_LAYOUT } from '../../../plan/layout.js';
import type { Options } from '../../../plan/syntax/query.js';
import type { LayoutChange, SaveMode } from '../../../plan/syntax/statement.js';
import { mayReadFrom } from '../../../storage/identity.js';
import { absolutePath, folderOf, joinPath } from '../../../storage/paths.js';
import { sameName } from '../../../values/types.js';
import { hasLogFolder } from '../../formats.js';
import { changeLayout } from '../../layout/change.js';
import { checkLayout, checkSchema } from '../../layout/check.js';
import { parsePartitionFolder } from '../../layout/names.js';
import { partitionTexts } from '../../parquet/infer.js';
import { refuseOwned } from '../../parquet/other-tables.js';
import { isHidden, isInSubfolder } from '../../parquet/walker.js';
import type { RowSource } from '../../row-source.js';
import type { TableEnvironment } from '../../table.js';
import { type TextFormat, TextOptions } from '../options.js';
import { isPartFile } from '../part-files.js';
import { changedByRival, committedFiles, type Folder, unfinishedSwaps } from '../swaps.js';
import { type Staged, stageFiles } from './stage.js';
import { swapFiles } from './swap.js';

export interface TextSave {
  readonly path: string;
  readonly format: TextFormat;
  readonly mode: SaveMode;
  /** Whether an overwrite replaces only the partitions that it writes. */
  readonly dynamic: boolean;
  /** Folders such as `day=1`, all of which a file must be beneath for an overwrite to replace it. */
  readonly within?: readonly string[];
  readonly options: Options;
  readonly layout: LayoutChange;
  readonly signal?: AbortSignal | undefined;
}

async function isTaken(folder: Folder, environment: TableEnvironment): Promise<boolean> {
  const { storage, location } = folder;
  if ((await storage.stat(location)) || (await hasLogFolder(location, environment))) return true;
  const { files, folders } = await storage.list(location);
  if (files.length > 0 || folders.some((name) => !isHidden(name) || parsePartitionFolder(name))) return true;
  return (await unfinishedSwaps(folder)).length > 0;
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
  await refuseOwned(storage, [location]);
  const paths = [...(await committedFiles(folder)).files.keys()];
  const isData = (path: string): boolean =>
    new RegExp(`\\.${format === 'text' ? 'txt' : format}(\\.gz)?$`, 'i').test(path) &&
    (mode === 'append' || isPartFile(path));
  const other = paths.find((path) => !isData(path) || isInSubfolder(path));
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

function isSamePartition(...folders: [string, string]): boolean {
  const [a, b] = folders.map(parsePartitionFolder);
  return a !== undefined && b !== undefined && sameName(a.column, b.column) && a.text === b.text;
}

/** Empties the folder of a dropped table in one step. Files that a person put there stay. */
export async function deletePartFiles(folder: Folder): Promise<void> {
  const findReplaced = async (): Promise<string[]> =>
    [...(await committedFiles({ ...folder, recursive: false })).files.keys()].filter(isPartFile);
  await swapFiles(folder, [], { lease: 'exclusive', findReplaced });
  await folder.storage.delete(joinPath(folder.location, '_SUCCESS'));
  await folder.storage.deleteFolderIfEmpty(folder.location);
}

/** Writes a folder of part files, unless it exists and that is to be ignored. `withRows` runs the query, and is not called if there is no need. */
export async function saveText(
  withRows: (work: (rows: RowSource) => Promise<void>) => Promise<void>,
  save: TextSave,
  environment: TableEnvironment,
): Promise<WriteResult | undefined> {
  const { format, mode, signal, within = [] } = save;
  const options = new TextOptions(save.options, format, environment.settings);
  const layout = changeLayout(NO_LAYOUT, save.layout);
  const refused = layout.bucketing
    ? 'bucketBy'
    : layout.sortBy.length > 0
      ? 'sortBy'
      : layout.clusterBy[0] && 'clusterBy';
  if (refused) throw unsupported(`${refused} for ${format}`, 'Write Parquet, or use partitionBy and orderBy.');
  const location = absolutePath(save.path);
  const folder = { location, storage: await environment.storageFor(location) };
  const keepsSome = mode !== 'overwrite' || (save.dynamic && layout.partitionBy.length > 0);
  const checkFolder = async (): Promise<string[]> => {
    if ((mode === 'error' || mode === 'ignore') && (await isTaken(folder, environment))) {
      const message = `${location} already exists. Choose another path, or mode 'overwrite' or 'append'.`;
      throw new UnshuffleError('PATH_ALREADY_EXISTS', message);
    }
    const present = await dataFilesIn(folder, save, environment);
    // Without partitionBy, a dynamic overwrite would replace every partition that the folder has.
    if (keepsSome || save.dynamic || within.length > 0) refuseOtherPartitions(folder, present, layout.partitionBy);
    return present;
  };

  const scratch = environment.database.scratch.folder();
  try {
    const existing = new Set(await checkFolder());
    let staged: Staged[] = [];
    let readsItself = false;
    await withRows(async (rows) => {
      checkSchema(rows.schema);
      readsItself = rows.sources.some((source) => mayReadFrom(source.location, location));
      const { partitionBy } = checkLayout(layout, rows.schema, 'parquet', environment.settings);
      staged = await stageFiles({ rows, partitionBy, options, environment, folder: scratch.path, signal });
    });
    const written = new Set(staged.map(({ path }) => folderOf(path)));
    const isWithin = (path: string): boolean =>
      within.every((name) => path.split('/').some((level) => isSamePartition(level, name)));
    const isPlainAppend = mode === 'append' && existing.size > 0;
    const findReplaced = async (): Promise<string[]> => {
      const present = isPlainAppend ? [] : await checkFolder();
      const replaced = present.filter(
        (path) => mode === 'overwrite' && isWithin(path) && (!keepsSome || written.has(folderOf(path))),
      );
      if (readsItself && replaced.some((path) => !existing.has(path))) throw changedByRival(folder);
      return replaced;
    };
    await swapFiles(folder, staged, { lease: isPlainAppend ? 'shared' : 'exclusive', findReplaced }, signal);
    return { version: null, rows: sumOf(staged, ({ rows }) => rows), files: staged.length };
  } catch (error) {
    if (mode !== 'ignore' || !hasCode(error, 'PATH_ALREADY_EXISTS')) throw error;
    return undefined;
  } finally {
    await scratch.remove();
  }
}
