import { UnshuffleError, unsupported } from '../../errors/error.js';
import type { Source } from '../../plan/source.js';
import type { ReadQuery } from '../../plan/syntax/query.js';
import { optionValue, timeTravelOf } from '../../settings/options.js';
import { absolutePath } from '../../storage/index.js';
import { type FileFilter, fileFilterOf } from '../file-filter.js';
import { holdsAnything, isTextFormat, openTable, parseFormat, tableFormat } from '../formats.js';
import type { Table, TableEnvironment } from '../table.js';

/** Why a folder could not be opened as a table. */
export async function noTableAt(
  location: string,
  format: string,
  environment: TableEnvironment,
): Promise<UnshuffleError> {
  if (!(await holdsAnything(location, environment))) {
    return new UnshuffleError('PATH_NOT_FOUND', `There is nothing at ${location}. Check the path.`);
  }
  return tableFormat(format).notFound(location);
}

function withSomeFiles(table: Table, { keeps }: FileFilter): Source {
  const { name, location, format, schema, layout } = table;
  const { isPlainFolder, title } = tableFormat(format);
  if (!isPlainFolder)
    throw unsupported(
      `pathGlobFilter, modifiedAfter or modifiedBefore on the ${title} table ${name}`,
      'Its log decides its files. Filter its rows.',
    );
  return {
    name,
    location,
    format,
    schema,
    layout,
    async list(selector, signal) {
      const listing = await table.list(selector, signal);
      return { ...listing, files: listing.files.filter(keeps), missing: listing.missing?.filter(keeps) ?? [] };
    },
    overlooked: async (files) => (await table.overlooked?.(files)) ?? [],
    ...(table.locationOf && { locationOf: table.locationOf.bind(table) }),
    read: (files, options) => table.read(files, options),
  };
}

/** Opens one path of a `spark.read`. */
export async function readPath(
  query: ReadQuery,
  path: string,
  environment: TableEnvironment,
  partitionBy?: readonly string[],
): Promise<Source> {
  const format = parseFormat(query.format);
  if (isTextFormat(format)) return (await import('../text/index.js')).openText(query, path, environment, partitionBy);
  const location = absolutePath(path);
  const declared = query.schema && { schema: query.schema };
  const filter = fileFilterOf(query.options, environment.settings);
  const table = await openTable(
    location,
    {
      name: path,
      format,
      declared,
      matchesName: filter?.matchesName,
      asOf: timeTravelOf(query.options),
      recursive: optionValue(query.options, 'recursiveFileLookup'),
    },
    environment,
  );
  if (table) return filter ? withSomeFiles(table, filter) : table;
  throw await noTableAt(location, format, environment);
}
