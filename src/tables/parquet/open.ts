import { hasCode, type UnshuffleError } from '../../errors/error.js';
import { isDropped } from '../drop.js';
import type { OpenOptions, TableEnvironment } from '../table.js';
import { folderAt, groundOf, type ParquetFolder } from './folder.js';
import { versionAsOf } from './history.js';
import { inferDefinition } from './infer.js';
import { looseFilesAt } from './loose-files.js';
import { ParquetTable } from './parquet-table.js';
import type { Version } from './snapshot.js';
import { walkAll } from './walk.js';
import { streamLogAround } from './walker.js';

export async function openParquet(
  location: string,
  options: OpenOptions,
  environment: TableEnvironment,
): Promise<ParquetTable | undefined> {
  const { name, recursive } = options;
  const tableFolder = { ...(await folderAt(location, name, environment)), recursive };
  const [logged] = await Promise.allSettled([tableFolder.log.head()]);
  // After the log, so that one that a DROP has deleted is never taken for one that was not there.
  if (await isDropped(tableFolder)) return undefined;
  if (logged.status === 'rejected') {
    const error = logged.reason;
    // With files still staged, the folder alone may show half of a commit.
    if (!hasCode(error, 'LOG_DAMAGED') || options.asOf || (await hasStagedFiles(tableFolder))) throw error;
    return openBare(tableFolder, options, { logDamage: error as UnshuffleError });
  }
  const head = logged.value;
  // A name that declares only some of the files' columns goes on showing only those.
  const grows = !options.declared?.schema;
  if (options.asOf) return withAllColumns(tableFolder, await versionAsOf(tableFolder, head, options.asOf), grows);
  if (head) {
    const { version: number, definition, naming } = head.state;
    const version = { head, number, definition, naming };
    return options.forWriting
      ? new ParquetTable(tableFolder, version, grows)
      : withAllColumns(tableFolder, version, grows);
  }

  const loose = await looseFilesAt(tableFolder, !options.forWriting);
  if (loose) return openBare(await folderAt(loose.root, name, environment), options, { loose });
  const [bare] = await Promise.allSettled([openFolder(tableFolder, options)]);
  // A first commit that landed meanwhile may have been moving files.
  if (await tableFolder.log.head()) return openParquet(location, options, environment);
  return bare.status === 'fulfilled' ? bare.value : Promise.reject(bare.reason);
}

/** A folder with no log of ours may still be part of a table. */
async function openFolder(tableFolder: ParquetFolder, options: OpenOptions): Promise<ParquetTable | undefined> {
  const streamLog = await streamLogAround(tableFolder.storage, tableFolder.location);
  return openBare({ ...tableFolder, streamLog, matchesName: options.matchesName }, options, {});
}

async function hasStagedFiles({ storage, log }: ParquetFolder): Promise<boolean> {
  return (await storage.list(log.path('staging'))).folders.length > 0;
}

/**
 * Any query of a table with no partitions lists all of it, so columns that other programs added can be found at once.
 * In a partitioned table they are found when a query reaches their files. Any other fault is the listing's to report.
 */
async function withAllColumns(tableFolder: ParquetFolder, version: Version, grows: boolean): Promise<ParquetTable> {
  const table = new ParquetTable(tableFolder, version, grows);
  if (table.layout.partitionBy.length > 0) return table;
  return table.survey().then(
    () => table,
    () => new ParquetTable(tableFolder, version, grows),
  );
}

async function openBare(
  tableFolder: ParquetFolder,
  { declared }: OpenOptions,
  kind: Pick<Version, 'loose' | 'logDamage'>,
): Promise<ParquetTable | undefined> {
  const { schema, layout } = declared ?? {};
  if (schema && !kind.loose) {
    const { files, folders } = await tableFolder.storage.list(tableFolder.location);
    if (files.length + folders.length === 0) return undefined;
  }
  const fullyDeclared = schema && layout && layout.partitionBy.length > 0;
  const definition = fullyDeclared
    ? { schema, layout, properties: {} }
    : await inferDefinition(
        tableFolder,
        kind.loose?.files ??
          (await walkAll({ ...groundOf(tableFolder), skipsSubfolders: Boolean(kind.logDamage) }, [''])).files,
        {
          declared,
          partitioned: !kind.loose,
        },
      );
  const naming = {
    timeZone: tableFolder.environment.settings.value('spark.sql.session.timeZone'),
    shifted: false,
    canonical: false,
  };
  return (
    definition && new ParquetTable(tableFolder, { head: undefined, number: -1, definition, naming, ...kind }, !schema)
  );
}
