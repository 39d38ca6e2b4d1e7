import { mapConcurrently } from '../../collections/map-concurrently.js';
import { UnshuffleError } from '../../errors/error.js';
import type { Read, ReadOptions } from '../../plan/source.js';
import { isLocal } from '../../storage/index.js';
import { MICROS_PER_DAY } from '../../values/calendar.js';
import { type Field, typeName } from '../../values/types.js';
import { type Footer, type ParquetFile, readFooters, readParquet, type ScanColumn } from '../files/index.js';
import { renameFields } from './column-mapping.js';
import { type Column, columnId, dataType, toField } from './columns.js';
import { columnsNamed, type Shape } from './definition.js';
import type { DeltaFile } from './files.js';
import { type DeltaFolder, REQUESTS } from './folder.js';
import { maskedBatches } from './masks.js';
import { resolvePath } from './paths.js';

/** From 1900 on, Spark's two calendars agree. */
const YEAR_1900 = { days: -25_566, micros: -25_566n * MICROS_PER_DAY };

/** DuckDB plans far better for files that are known to be alike, which is worth reading this many footers to learn. */
const FOOTERS_WORTH_READING = 512;

function placeOf({ location, environment }: DeltaFolder, file: DeltaFile): ParquetFile {
  const { bytes, partition } = file;
  const footer = environment.caches.deltaFooters.get(file.add);
  const encoding = file.encoding ?? (footer && { id: footer.encoding, schema: footer.schema, native: false });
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

/** Refuses dates in Spark's legacy calendar. Only files whose statistics allow for such a date have their footers read. */
async function checkCalendar(
  folder: DeltaFolder,
  files: readonly DeltaFile[],
  dated: ReadonlyMap<string, Field>,
  signal: AbortSignal | undefined,
) {
  const mayBeOld = (file: DeltaFile, name: string): boolean => {
    const { min, nulls } = file.bounds(name) ?? {};
    if (min === undefined || min === null) return nulls === undefined || nulls !== file.rows;
    return typeof min === 'bigint' ? min < YEAR_1900.micros : Number(min) < YEAR_1900.days;
  };
  const suspects = files.filter((file) => !file.isOurs && [...dated.keys()].some((name) => mayBeOld(file, name)));
  await learnFooters(folder, suspects, signal);
  for (const file of suspects) {
    for (const [name, field] of dated) {
      const reason = folder.environment.caches.deltaFooters.get(file.add)?.unreadable?.[field.name.toLowerCase()];
      if (reason) throw new UnshuffleError('FAILED_READ_FILE', `Cannot read \`${name}\` in ${file.path}: ${reason}.`);
    }
  }
}

function scanColumn(column: Column, { metadata, mapping, columns }: Shape): ScanColumn {
  const depth = columnsNamed({ columns }, metadata.partitionColumns).indexOf(column);
  const field = toField(column, mapping);
  if (depth >= 0) return { kind: 'partition', depth, type: field.type };
  return { kind: 'stored', ...field, fieldId: mapping === 'id' ? columnId(column) : undefined };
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
  const scanned = columns.map((column) => scanColumn(column, shape));
  if (options.relocate) await checkPresent(folder, files);
  const dated = columns.filter(
    (column, index) =>
      scanned[index]?.kind === 'stored' && /\b(date|timestamp)\b/.test(typeName(dataType(column.type))),
  );
  await checkCalendar(
    folder,
    files,
    new Map(dated.map((column) => [column.name, toField(column, shape.mapping)])),
    options.signal,
  );
  if (files.length <= FOOTERS_WORTH_READING)
    await learnFooters(
      folder,
      files.filter((file) => !file.encoding),
      options.signal,
    );

  const values = columns.map(
    ({ type }, index) => `${renameFields(`f${index}`, dataType(type, shape.mapping), dataType(type))} AS f${index}`,
  );
  if (options.rowNumbers) values.push('row_number');
  const releases: (() => Promise<void>)[] = [];
  const release = async (): Promise<void> => {
    await Promise.all(releases.splice(0).map((step) => step()));
  };
  const select = async (group: readonly DeltaFile[], isMasked: boolean): Promise<string> => {
    const places = group.map((file) => placeOf(folder, file));
    const storage = await environment.storageFor(places[0]?.path ?? folder.location);
    const rowNumbers = isMasked || options.rowNumbers;
    const read = await readParquet(storage, places, scanned, {
      rowNumbers,
      fileIndexes: isMasked,
      signal: options.signal,
    });
    releases.push(read.release);
    return `SELECT ${values.join(', ') || 'true AS present'} FROM (${read.sql})`;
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
      for await (const { batch, isLive } of maskedBatches(folder, group, scratch.path)) {
        selects.push(`${await select(batch, true)} WHERE ${isLive}`);
      }
    }
    return {
      sql: selects.length === 1 ? String(selects[0]) : `SELECT * FROM (${selects.join(' UNION ALL ')})`,
      release,
    };
  } catch (error) {
    await release();
    throw error;
  }
}
