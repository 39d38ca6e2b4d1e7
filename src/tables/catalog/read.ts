import { UnshuffleError } from '../../errors/error.js';
import type { Source } from '../../plan/source.js';
import type { ReadQuery } from '../../plan/syntax/query.js';
import { timeTravelOf } from '../../settings/options.js';
import { absolutePath } from '../../storage/index.js';
import { holdsAnything, openTable, parseFormat } from '../formats.js';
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
  return format === 'delta'
    ? new UnshuffleError('DELTA_MISSING_DELTA_TABLE', `${location} has no Delta log. Read it as parquet.`)
    : new UnshuffleError(
        'UNABLE_TO_INFER_SCHEMA',
        `${location} holds no Parquet files. Check the path and the format.`,
      );
}

/** Opens one path of a `spark.read`. */
export async function readPath(query: ReadQuery, path: string, environment: TableEnvironment): Promise<Source> {
  const format = parseFormat(query.format);
  if (format === 'csv' || format === 'json')
    return (await import('../text/index.js')).openText(query, path, environment);
  const location = absolutePath(path);
  const declared = query.schema && { schema: query.schema };
  const table = await openTable(
    location,
    { name: path, format, declared, asOf: timeTravelOf(query.options) },
    environment,
  );
  if (table) return table;
  throw await noTableAt(location, format, environment);
}
