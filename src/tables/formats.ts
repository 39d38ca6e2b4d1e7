import { UnshuffleError } from '../errors/error.js';
import { joinPath } from '../storage/index.js';
import type { OpenOptions, Table, TableEnvironment, TableFormat } from './table.js';

export type FormatName = Table['format'];

export const LOG_FOLDERS: Readonly<Record<FormatName, string>> = { parquet: '_unshuffle', delta: '_delta_log' };

export async function tableFormat(name: FormatName): Promise<TableFormat> {
  return name === 'delta'
    ? (await import('./delta/index.js')).deltaFormat
    : (await import('./parquet/index.js')).parquetFormat;
}

/** Reads a format's name as a user gave it. */
export function parseFormat(text: string): FormatName | 'csv' | 'json' {
  const name = (['parquet', 'delta', 'csv', 'json'] as const).find((known) => known === text.toLowerCase());
  if (name) return name;
  throw new UnshuffleError('DATA_SOURCE_NOT_FOUND', `There is no format '${text}'. Use parquet, delta, csv or json.`);
}

/** A folder with a Delta log is always opened as Delta: read as plain Parquet it would bring deleted rows back. */
export async function openTable(
  location: string,
  options: OpenOptions & { readonly format?: FormatName | undefined },
  environment: TableEnvironment,
): Promise<Table | undefined> {
  const isDelta = async (): Promise<boolean> => {
    const storage = await environment.storageFor(location);
    return (await storage.list(joinPath(location, LOG_FOLDERS.delta))).files.length > 0;
  };
  const format = options.format === 'delta' || (await isDelta()) ? 'delta' : 'parquet';
  return (await tableFormat(format)).open(location, options, environment);
}
