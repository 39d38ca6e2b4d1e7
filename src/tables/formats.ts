import { UnshuffleError } from '../errors/error.js';
import type { Source } from '../plan/source.js';
import { joinPath } from '../storage/index.js';
import type { OpenOptions, Table, TableEnvironment, TableFormat } from './table.js';

export type FormatName = Table['format'];

export const LOG_FOLDERS: Readonly<Record<FormatName, string>> = { parquet: '_unshuffle', delta: '_delta_log' };

export async function tableFormat(name: FormatName): Promise<TableFormat> {
  return name === 'delta'
    ? (await import('./delta/index.js')).deltaFormat
    : (await import('./parquet/index.js')).parquetFormat;
}

const FORMATS = ['parquet', 'delta', 'csv', 'json'] as const;

export function isFormat(text: string): boolean {
  return FORMATS.some((format) => format === text.toLowerCase());
}

/** Reads a format's name as a user gave it. */
export function parseFormat(text: string): Source['format'] {
  const name = FORMATS.find((format) => format === text.toLowerCase());
  if (name) return name;
  throw new UnshuffleError('DATA_SOURCE_NOT_FOUND', `There is no format '${text}'. Use one of ${FORMATS.join(', ')}.`);
}

export async function holdsAnything(folder: string, environment: TableEnvironment): Promise<boolean> {
  const { files, folders } = await (await environment.storageFor(folder)).list(folder);
  return files.length + folders.length > 0;
}

export async function hasLogFolder(location: string, environment: TableEnvironment): Promise<boolean> {
  const found = Object.values(LOG_FOLDERS).map((name) => holdsAnything(joinPath(location, name), environment));
  return (await Promise.all(found)).includes(true);
}

/** A folder with a Delta log is always opened as Delta: read as plain Parquet it would bring deleted rows back. */
export async function openTable(
  location: string,
  options: OpenOptions & { readonly format?: FormatName | undefined },
  environment: TableEnvironment,
): Promise<Table | undefined> {
  const isDelta =
    options.format === 'delta' || (await holdsAnything(joinPath(location, LOG_FOLDERS.delta), environment));
  return (await tableFormat(isDelta ? 'delta' : 'parquet')).open(location, options, environment);
}
