import { hasCode, UnshuffleError } from '../errors/error.js';
import { joinPath } from '../storage/index.js';
import { DELTA } from './delta/table-format.js';
import { ICEBERG, METADATA_FILE } from './iceberg/table-format.js';
import { PARQUET } from './parquet/table-format.js';
import type { OpenOptions, Table, TableEnvironment, TableFormat } from './table.js';

/** Every format that has a log. */
export const TABLE_FORMATS: readonly TableFormat[] = [PARQUET, DELTA, ICEBERG];

export const LOG_FOLDERS: readonly string[] = TABLE_FORMATS.flatMap(({ logFolder }) => logFolder ?? []);

const TEXT_FORMATS = ['csv', 'json', 'text'] as const;

export const FORMAT_NAMES: readonly string[] = [...TABLE_FORMATS.map(({ name }) => name), ...TEXT_FORMATS];

export function isFormat(text: string): boolean {
  return FORMAT_NAMES.includes(text.toLowerCase());
}

export function isTextFormat(name: string | undefined): name is (typeof TEXT_FORMATS)[number] {
  return TEXT_FORMATS.some((format) => format === name);
}

/** Reads a format's name as a user gave it. */
export function parseFormat(text: string): string {
  if (isFormat(text)) return text.toLowerCase();
  throw new UnshuffleError(
    'DATA_SOURCE_NOT_FOUND',
    `There is no format '${text}'. Use one of ${FORMAT_NAMES.join(', ')}.`,
  );
}

/** What a format can do. Any other name, such as `csv` or a cluster's `orc`, is a plain folder of files as Parquet is. */
export function tableFormat(name: string | undefined): TableFormat {
  return TABLE_FORMATS.find((format) => format.name === name) ?? PARQUET;
}

export async function holdsAnything(folder: string, environment: TableEnvironment): Promise<boolean> {
  const { files, folders } = await (await environment.storageFor(folder)).list(folder);
  return files.length + folders.length > 0;
}

export async function hasLogFolder(location: string, environment: TableEnvironment): Promise<boolean> {
  const found = LOG_FOLDERS.map((name) => holdsAnything(joinPath(location, name), environment));
  return (await Promise.all(found)).includes(true);
}

/** A folder whose log decides its files is always opened by that log: read as plain Parquet it would bring deleted rows back. */
export async function openTable(
  location: string,
  options: OpenOptions & { readonly format?: string | undefined },
  environment: TableEnvironment,
): Promise<Table | undefined> {
  const asked = tableFormat(options.format);
  if (!asked.isPlainFolder) return asked.open(location, options, environment);
  if (METADATA_FILE.test(location)) return ICEBERG.open(location, options, environment);
  const storage = await environment.storageFor(location);
  // Only files count: a folder there may be the staging of a write to a table that has been dropped.
  const { files } = await storage.list(joinPath(location, DELTA.logFolder));
  if (files.length > 0) return DELTA.open(location, options, environment);
  return asked.open(location, options, environment).catch(async (error) => {
    // A plain folder's reader looks for the signs of other formats anyway, so Iceberg's cost no request of their own.
    const table = hasCode(error, 'NOT_A_TABLE') && (await ICEBERG.open(location, options, environment));
    return table || Promise.reject(error);
  });
}
