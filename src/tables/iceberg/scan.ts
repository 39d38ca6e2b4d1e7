import { partition } from '../../collections/lists.js';
import type { ColumnSource, LocalFile, Read, ReadOptions } from '../../plan/source.js';
import { eachStored } from '../../storage/many.js';
import { readParquet, scanColumns } from '../files/index.js';
import { maskedBatches } from '../files/masks.js';
import { EqualityDeletes } from './equality-deletes.js';
import { missing } from './errors.js';
import { byFile, FieldReader, type Origin, type Selection, unionSql } from './field-reader.js';
import type { IcebergFile } from './files.js';
import { maskReader } from './position-deletes.js';
import { type IcebergField, toField } from './schema.js';
import type { Shape } from './shape.js';

/** Files never move within an Iceberg table, so one that DuckDB did not find is gone. */
async function checkPresent(files: readonly IcebergFile[], { folder }: Shape): Promise<void> {
  const all = files.flatMap(({ listed, deletes }) => [
    listed,
    ...(deletes?.positions ?? []),
    ...(deletes?.equalities ?? []),
  ]);
  await eachStored([...new Set(all)], async ({ stored }) => {
    const path = folder.resolve(stored.file_path);
    if (!(await (await folder.environment.storageFor(path)).stat(path))) throw missing(path);
  });
}

/** The kernel finds a column in the same way in every file, and takes it for NULL where it finds none. */
function kernelSource(field: IcebergField, origins: readonly Origin[], shape: Shape): ColumnSource | string {
  const depth = shape.partitionColumns.indexOf(field);
  if (depth >= 0) return { kind: 'partition', depth };
  const hasDefault = (field['initial-default'] ?? null) !== null;
  if (origins.some(({ kind }) => kind === 'partition' || (kind === 'default' && hasDefault)))
    return `files that take ${field.name} from its default or their partition`;
  const stored = origins.filter((origin) => origin.kind === 'stored');
  if (stored.every(({ byId }) => byId)) return { kind: 'stored', name: field.name, fieldId: field.id };
  const name = stored[0]?.column.name ?? '';
  return stored.length === origins.length && stored.every(({ column }) => column.name === name)
    ? { kind: 'stored', name }
    : `files without field ids that do not all have ${field.name} under one name`;
}

function forKernel(
  files: readonly IcebergFile[],
  fields: readonly IcebergField[],
  { origins, localFiles }: Selection,
  shape: Shape,
): Pick<Read, 'parquet' | 'obstacle'> {
  const columns = fields.map((field, at) =>
    kernelSource(
      field,
      origins.map((group) => group[at] as Origin),
      shape,
    ),
  );
  if (!columns.every((source) => typeof source !== 'string'))
    return { obstacle: columns.find((source) => typeof source === 'string') };
  if (localFiles.size < files.length) return { obstacle: 'files whose values must be converted' };
  const local = files.map(({ listed, partition: values }) => ({
    ...(localFiles.get(listed) as LocalFile),
    partition: values,
  }));
  return { parquet: { columns, files: local } };
}

/** Files with deleted positions are scanned apart from the others, through a mask. Deletes by value are then joined away. */
async function liveRowsSql(
  files: readonly IcebergFile[],
  wanted: readonly IcebergField[],
  options: ReadOptions,
  reader: FieldReader,
): Promise<string> {
  const equalities = new EqualityDeletes(files, wanted, reader.shape);
  const indexes = new Map(files.map((file, index) => [file, index]));
  const columns = (fields: readonly IcebergField[], fileIndex: string | false | undefined): string =>
    [...fields.map((_, at) => `f${at}`), fileIndex, options.rowNumbers && 'row_number'].filter(Boolean).join(', ') ||
    'true AS present';
  const select = async (group: readonly IcebergFile[], isLive?: string): Promise<string> => {
    const { sql } = await reader.select(
      group.map(({ listed }) => listed),
      equalities.fields,
      {
        ...options,
        fileIndexes: true,
        rowNumbers: options.rowNumbers || isLive !== undefined,
      },
    );
    const fileIndex = `${byFile(group.map((file) => indexes.get(file)))} AS file_index`;
    return `SELECT ${columns(equalities.fields, fileIndex)} FROM (FROM (${sql}) WHERE ${isLive ?? true})`;
  };
  const [masked, whole] = partition(files, ({ deletes }) => Boolean(deletes?.vector ?? deletes?.positions.length));
  const selects = whole.length > 0 ? [await select(whole)] : [];
  if (masked.length > 0) {
    for await (const { batch, isLive } of maskedBatches(
      masked,
      await maskReader(masked, reader),
      reader.scratchFolder(),
    ))
      selects.push(await select(batch, isLive));
  }
  const from = equalities.isEmpty ? `(${unionSql(selects)})` : await equalities.liveRows(unionSql(selects), reader);
  return `SELECT ${columns(wanted, options.fileIndexes && 'file_index')} FROM ${from}`;
}

export async function readFiles(
  shape: Shape,
  files: readonly IcebergFile[],
  options: ReadOptions & { readonly relocate?: boolean },
): Promise<Read> {
  if (files.length === 0) {
    const columns = scanColumns(options.columns, shape.columns.map(toField), []);
    return readParquet(await shape.folder.environment.storageFor(shape.folder.location), [], columns, options);
  }
  if (options.relocate) await checkPresent(files, shape);
  const fields = options.columns.map((column) => shape.columns.find(({ name }) => name === column) as IcebergField);
  const reader = new FieldReader(shape, options.signal);
  const release = (): Promise<void> => reader.release();
  try {
    if (files.some(({ deletes }) => deletes))
      return {
        sql: await liveRowsSql(files, fields, options, reader),
        obstacle: 'rows that are marked as deleted',
        release,
      };
    const selection = await reader.select(
      files.map(({ listed }) => listed),
      fields,
      { ...options, firstRows: options.limit },
    );
    return { sql: selection.sql, ...forKernel(files, fields, selection, shape), release };
  } catch (error) {
    await release();
    throw error;
  }
}
