import { mapConcurrently } from '../../collections/map-concurrently.js';
import { UnshuffleError } from '../../errors/error.js';
import type { Read, ReadOptions } from '../../plan/source.js';
import { isLocal } from '../../storage/index.js';
import { sameName } from '../../values/types.js';
import {
  type Footer,
  footerEncoding,
  type ParquetFile,
  readFooters,
  readParquet,
  type ScanColumn,
  whyUnreadable,
} from '../files/index.js';
import { maskedBatches } from '../files/masks.js';
import { renameFields } from './column-mapping.js';
import { allColumns, type Column, checkNoVariant, columnId, dataType, physicalName, toField } from './columns.js';
import { columnsNamed, type Shape } from './definition.js';
import { maskReader } from './deletion-vectors.js';
import type { DeltaFile } from './files.js';
import { type DeltaFolder, REQUESTS } from './folder.js';
import { resolvePath } from './paths.js';

function placeOf({ location, environment }: DeltaFolder, file: DeltaFile): ParquetFile {
  const { bytes, partition } = file;
  const footer = environment.caches.deltaFooters.get(file.add);
  const encoding = file.encoding ?? (footer && footerEncoding(footer));
  return { path: resolvePath(location, file.add.path), bytes, stamp: String(file.modified), partition, encoding };
}

/** A shallow clone may have files both on disk and on S3. */
function byStorage(folder: DeltaFolder, files: readonly DeltaFile[]): DeltaFile[][] {
  const local = new Set(files.filter((file) => isLocal(resolvePath(folder.location, file.add.path))));
  return [[...local], files.filter((file) => !local.has(file))].filter((group) => group.length > 0);
}

/** Files never move within a Delta table, so one that DuckDB did not find is gone. */
async function checkPresent(folder: DeltaFolder, files: readonly DeltaFile[]): Promise<void> {
  await mapConcurrently(files, REQUESTS, async (file) => {
    const { path } = placeOf(folder, file);
    if (await (await folder.environment.storageFor(path)).stat(path)) return;
    throw new UnshuffleError(
      'FAILED_READ_FILE',
      `${path} is in this version of the Delta table, but it has been deleted, by VACUUM or by hand. Read a later version, or put the file back.`,
    );
  });
}

async function learnFooters(folder: DeltaFolder, files: readonly DeltaFile[], signal: AbortSignal | undefined) {
  const known = folder.environment.caches.deltaFooters;
  for (const group of byStorage(
    folder,
    files.filter((file) => !known.has(file.add)),
  )) {
    const places = group.map((file) => placeOf(folder, file));
    const storage = await folder.environment.storageFor(places[0]?.path ?? folder.location);
    const footers = await readFooters(storage, places, folder.environment.database, signal);
    for (const [index, { add }] of group.entries()) known.set(add, footers[index] as Footer);
  }
}

/** DuckDB finds a column by its id, but a struct's fields only by name. */
function whyNotById({ namesById }: Footer, column: Column): string | undefined {
  const advice = 'Rewrite the file with OPTIMIZE in Spark';
  if (!namesById?.size) return `the table maps columns by id, and the file has no ids. ${advice}`;
  for (const field of allColumns([column]).slice(1)) {
    const stored = namesById.get(columnId(field));
    if (stored !== undefined && !sameName(stored, physicalName(field, 'id')))
      return `the file has the field ${field.name} under another name, ${stored}, and only a column can be found by its id. ${advice}`;
  }
  return undefined;
}

function checkReadable(
  folder: DeltaFolder,
  files: readonly DeltaFile[],
  columns: readonly Column[],
  shape: Shape,
): void {
  for (const file of files) {
    const footer = folder.environment.caches.deltaFooters.get(file.add);
    if (!footer || (!footer.details && shape.mapping !== 'id')) continue;
    for (const column of columns) {
      const name =
        shape.mapping === 'id' ? footer.namesById?.get(columnId(column)) : physicalName(column, shape.mapping);
      // The log's schema asks for microseconds.
      const reason =
        (shape.mapping === 'id' && whyNotById(footer, column)) || (name && whyUnreadable(footer, name, true));
      if (reason)
        throw new UnshuffleError('FAILED_READ_FILE', `Cannot read \`${column.name}\` in ${file.path}: ${reason}.`);
    }
  }
}

function scanColumn(column: Column, { metadata, mapping, columns }: Shape): ScanColumn {
  const depth = columnsNamed({ columns }, metadata.partitionColumns).indexOf(column);
  const field = toField(column, mapping);
  if (depth >= 0) return { kind: 'partition', depth, type: field.type };
  return {
    kind: 'stored',
    ...field,
    filteredAs: column.name,
    fieldId: mapping === 'id' ? columnId(column) : undefined,
  };
}

/** Reads the live rows of some files. Those with deletion vectors are scanned apart from the others, through a mask. */
export async function readFiles(
  folder: DeltaFolder,
  shape: Shape,
  files: readonly DeltaFile[],
  options: ReadOptions & { readonly relocate?: boolean },
): Promise<Read> {
  const { environment } = folder;
  const columns = columnsNamed(shape, options.columns);
  checkNoVariant(columns, 'Reading');
  const scanned = columns.map((column) => scanColumn(column, shape));
  if (options.relocate) await checkPresent(folder, files);
  // Only its footer tells whether another program's file has false bounds, or dates in Spark's legacy calendar.
  const stored = columns.filter((_, index) => scanned[index]?.kind === 'stored');
  if (stored.length > 0)
    await learnFooters(
      folder,
      files.filter((file) => !file.encoding),
      options.signal,
    );
  checkReadable(folder, files, stored, shape);

  const values = columns.map(
    ({ type }, index) => `${renameFields(`f${index}`, dataType(type, shape.mapping), dataType(type))} AS f${index}`,
  );
  const indexes = new Map(files.map((file, index) => [file, index]));
  const releases: (() => Promise<void>)[] = [];
  const release = async (): Promise<void> => {
    await Promise.all(releases.splice(0).map((step) => step()));
  };
  let parquet: Read['parquet'];
  const select = async (group: readonly DeltaFile[], isMasked: boolean): Promise<string> => {
    const places = group.map((file) => placeOf(folder, file));
    const storage = await environment.storageFor(places[0]?.path ?? folder.location);
    const rowNumbers = isMasked || options.rowNumbers;
    const read = await readParquet(storage, places, scanned, {
      filter: options.filter,
      firstRows: options.limit,
      rowNumbers,
      fileIndexes: isMasked || options.fileIndexes,
      signal: options.signal,
    });
    releases.push(read.release);
    if (!isMasked && group.length === files.length) parquet = read.parquet;
    const list = [...values];
    if (options.fileIndexes)
      list.push(`([${group.map((file) => indexes.get(file))}]::BIGINT[])[file_index + 1] AS file_index`);
    if (options.rowNumbers) list.push('row_number');
    return `SELECT ${list.join(', ') || 'true AS present'} FROM (${read.sql})`;
  };

  try {
    const whole = files.filter((file) => file.deletedRows === 0);
    const selects: string[] = [];
    for (const group of files.length > 0 ? byStorage(folder, whole) : [[]]) selects.push(await select(group, false));
    for (const group of byStorage(
      folder,
      files.filter((file) => file.deletedRows > 0),
    )) {
      const scratch = environment.database.scratch.folder();
      releases.push(scratch.remove);
      for await (const { batch, isLive } of maskedBatches(group, maskReader(folder), scratch.path)) {
        selects.push(`${await select(batch, true)} WHERE ${isLive}`);
      }
    }
    return {
      sql: selects.length === 1 ? String(selects[0]) : `SELECT * FROM (${selects.join(' UNION ALL ')})`,
      parquet,
      release,
    };
  } catch (error) {
    await release();
    throw error;
  }
}
