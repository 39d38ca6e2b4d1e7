// The option `singleFile`: a result as one file with the name that the user gave, for people and programs that take no folder.
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { quotePath, quoteText, scalarSql } from '../duckdb/sql-text.js';
import { UnshuffleError } from '../errors/error.js';
import type { WriteResult } from '../plan/action.js';
import { NO_LAYOUT } from '../plan/layout.js';
import type { Save } from '../plan/syntax/statement.js';
import { invalidOptions, optionValue } from '../settings/options.js';
import { absolutePath, folderOf, joinPath } from '../storage/paths.js';
import { holdsAnything, isTextFormat, tableFormat } from './formats.js';
import { checkSchema } from './layout/check.js';
import type { RowSource } from './row-source.js';
import type { TableEnvironment } from './table.js';
import { TextOptions } from './text/options.js';
import { stageFiles } from './text/write/stage.js';
import { writeFiles } from './write/index.js';

export interface FileSave extends Pick<Save, 'mode' | 'layout' | 'options'> {
  readonly path: string;
  readonly format: string;
  readonly signal: AbortSignal | undefined;
}

const FOR_MANY_FILES = ['maxRecordsPerFile', 'replaceWhere', 'txnAppId', 'txnVersion', 'mergeSchema'] as const;

function checkSave({ format, mode, layout, options }: FileSave): void {
  const { isPlainFolder, title } = tableFormat(format);
  const clash =
    (!isPlainFolder && `the format ${title}`) ||
    (mode === 'append' && "the mode 'append'") ||
    (Object.keys(layout).length > 0 && 'a layout such as partitionBy') ||
    FOR_MANY_FILES.find((name) => optionValue(options, name) !== undefined);
  if (clash) throw invalidOptions(`singleFile cannot go with ${clash}. Leave one of them out.`);
}

/** The same rows, in their order, as one statement. */
async function inOnePart(
  rows: RowSource,
  folder: string,
  save: FileSave,
  { database }: TableEnvironment,
): Promise<RowSource> {
  const { parts, split: _, ...facts } = rows;
  const [only] = parts;
  if (only && parts.length === 1) return { ...facts, parts: [{ use: (work) => only.use(work) }] };
  const paths = parts.map((_, index) => join(folder, `rows-${index}.parquet`));
  for (const [index, part] of parts.entries())
    await part.use((sql) =>
      database.query(`COPY (${sql}) TO ${quoteText(paths[index] as string)}`, { signal: save.signal }),
    );
  const sql = only
    ? `FROM read_parquet([${paths.map(quotePath)}], hive_partitioning=false)`
    : `SELECT ${rows.schema.map(({ type }, i) => `${scalarSql(null, type)} AS f${i}`)} WHERE false`;
  return { ...facts, parts: [{ use: (work) => work(sql) }] };
}

async function stageOne(given: RowSource, folder: string, save: FileSave, environment: TableEnvironment) {
  const { format, signal } = save;
  checkSchema(given.schema);
  const rows = await inOnePart(given, folder, save, environment);
  const compression = optionValue(save.options, 'compression')?.toLowerCase();
  if (!isTextFormat(format)) {
    const whole = { layout: NO_LAYOUT, maxRecordsPerFile: 0, targetFileBytes: 2 ** 50, atLeastOneFile: true };
    return writeFiles(
      rows,
      { ...whole, schema: rows.schema, stagingFolder: folder, format, compression, signal },
      environment,
    );
  }
  // Readers, ours too, go by the name.
  const isPacked = /\.gz$/i.test(save.path);
  if (compression !== undefined && (compression === 'gzip') !== isPacked)
    throw invalidOptions(
      'A single file is compressed with gzip if its name ends in .gz. Leave out the option compression.',
    );
  const stated = { ...save.options, maxrecordsperfile: '0', compression: isPacked ? 'gzip' : 'none' };
  const options = new TextOptions(stated, format, environment.settings);
  return stageFiles({ rows, partitionBy: [], options, environment, folder, signal });
}

/** The file appears whole or not at all. Undefined if it exists and that is to be ignored. */
export async function saveSingleFile(
  withRows: <T>(work: (rows: RowSource) => Promise<T>) => Promise<T>,
  save: FileSave,
  environment: TableEnvironment,
): Promise<WriteResult | undefined> {
  checkSave(save);
  const location = absolutePath(save.path);
  const storage = await environment.storageFor(location);
  const mayWrite = async (): Promise<boolean> => {
    const isFile = (await storage.stat(location)) !== undefined;
    if (isFile ? save.mode === 'overwrite' : !(await holdsAnything(location, environment))) return true;
    if (save.mode === 'ignore') return false;
    const problem = isFile ? "already exists. Choose another path, or mode 'overwrite'." : 'is a folder. Name a file.';
    throw new UnshuffleError('PATH_ALREADY_EXISTS', `${location} ${problem}`);
  };
  if (!(await mayWrite())) return undefined;
  const scratch = environment.database.scratch.folder();
  const beside = joinPath(folderOf(location), `.${randomUUID()}.tmp`);
  try {
    const [file, another] = await withRows<readonly { localPath: string; rows: number }[]>((rows) =>
      stageOne(rows, scratch.path, save, environment),
    );
    if (!file || another)
      throw new UnshuffleError('INTERNAL_ERROR', 'The rows did not come to one file, so none was written.');
    await storage.upload(file.localPath, beside);
    save.signal?.throwIfAborted();
    if (!(await mayWrite())) return undefined;
    if (await storage.move(beside, location)) return { version: null, rows: file.rows, files: 1 };
    throw new UnshuffleError('FILE_NOT_FOUND', `${location} was deleted while being written. Try again.`);
  } finally {
    await storage.delete(beside).catch(() => {});
    await scratch.remove();
  }
}
