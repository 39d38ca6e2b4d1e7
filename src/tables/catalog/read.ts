import { UnshuffleError } from '../../errors/error.js';
import type { Source } from '../../plan/source.js';
import type { ReadQuery } from '../../plan/syntax/query.js';
import { optionValue, timeTravelOf } from '../../settings/options.js';
import { absolutePath } from '../../storage/index.js';
import { holdsAnything, isTextFormat, openTable, parseFormat, tableFormat } from '../formats.js';
import type { TableEnvironment } from '../table.js';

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

/** Opens one path of a `spark.read`. */
export async function readPath(query: ReadQuery, path: string, environment: TableEnvironment): Promise<Source> {
  const format = parseFormat(query.format);
  if (isTextFormat(format)) return (await import('../text/index.js')).openText(query, path, environment);
  const location = absolutePath(path);
  const declared = query.schema && { schema: query.schema };
  const table = await openTable(
    location,
    {
      name: path,
      format,
      declared,
      asOf: timeTravelOf(query.options),
      recursive: optionValue(query.options, 'recursiveFileLookup'),
    },
    environment,
  );
  if (table) return table;
  throw await noTableAt(location, format, environment);
}
