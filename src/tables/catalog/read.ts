import { UnshuffleError, unsupported } from '../../errors/error.js';
import type { Source } from '../../plan/source.js';
import type { Options, ReadQuery, TimeTravel } from '../../plan/syntax/query.js';
import { absolutePath } from '../../storage/index.js';
import { holdsAnything, openTable, parseFormat } from '../formats.js';
import type { TableEnvironment } from '../table.js';

/** Spark's options that choose files. Ignoring one would change the answer. */
const FILE_FILTERS = [
  'basepath',
  'pathglobfilter',
  'recursivefilelookup',
  'modifiedbefore',
  'modifiedafter',
  'readchangefeed',
];

function timeTravelOf({ versionasof: version, timestampasof: timestamp }: Options): TimeTravel | undefined {
  if (version === undefined) return timestamp === undefined ? undefined : { timestamp };
  if (/^\d+$/.test(version) && timestamp === undefined) return { version: Number(version) };
  throw new UnshuffleError('INVALID_TIME_TRAVEL_SPEC', 'Give either versionAsOf, a whole number, or timestampAsOf.');
}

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
  const filter = FILE_FILTERS.find((option) => !/^(false)?$/i.test(query.options[option] ?? ''));
  if (filter) throw unsupported(`The option ${filter}`, "Read the table's own folder, and filter its rows.");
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
