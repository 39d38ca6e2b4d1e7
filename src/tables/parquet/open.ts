import { hasCode, type UnshuffleError } from '../../errors/error.js';
import type { OpenOptions, TableEnvironment } from '../table.js';
import { versionAsOf } from './history.js';
import { inferDefinition } from './infer.js';
import type { Head } from './log.js';
import { looseFilesAt } from './loose-files.js';
import { ParquetTable } from './parquet-table.js';
import { type Site, siteAt } from './site.js';
import type { Version } from './snapshot.js';
import { walkAll } from './walk.js';

export async function openParquet(
  location: string,
  options: OpenOptions,
  environment: TableEnvironment,
): Promise<ParquetTable | undefined> {
  const site = await siteAt(location, options.name, environment);
  let head: Head | undefined;
  try {
    head = await site.log.head();
  } catch (error) {
    // With files still staged, the folder alone may show half of a commit.
    if (!hasCode(error, 'LOG_DAMAGED') || options.asOf || (await hasStagedFiles(site))) throw error;
    return openBare(site, options, { logDamage: error as UnshuffleError });
  }
  // A name that declares only some of the files' columns goes on showing only those.
  const grows = !options.declared?.schema;
  if (options.asOf) return withAllColumns(site, await versionAsOf(site, head, options.asOf), grows);
  if (head) {
    const { version: number, definition, naming } = head.state;
    const version = { head, number, definition, naming };
    return options.forWriting ? new ParquetTable(site, version, grows) : withAllColumns(site, version, grows);
  }

  const loose = await looseFilesAt(site.storage, location, !options.forWriting);
  if (loose) return openBare(await siteAt(loose.root, options.name, environment), options, { loose });
  const [bare] = await Promise.allSettled([openBare(site, options, {})]);
  // A first commit that landed meanwhile may have been moving files.
  if (await site.log.head()) return openParquet(location, options, environment);
  return bare.status === 'fulfilled' ? bare.value : Promise.reject(bare.reason);
}

async function hasStagedFiles({ storage, log }: Site): Promise<boolean> {
  return (await storage.list(log.path('staging'))).folders.length > 0;
}

/**
 * Any query of a table with no partitions lists all of it, so columns that other programs added can be found at once.
 * In a partitioned table they are found when a query reaches their files. Any other fault is the listing's to report.
 */
async function withAllColumns(site: Site, version: Version, grows: boolean): Promise<ParquetTable> {
  const table = new ParquetTable(site, version, grows);
  if (table.layout.partitionBy.length > 0) return table;
  return table.survey().then(
    () => table,
    () => new ParquetTable(site, version, grows),
  );
}

async function openBare(
  site: Site,
  { declared }: OpenOptions,
  kind: Pick<Version, 'loose' | 'logDamage'>,
): Promise<ParquetTable | undefined> {
  const { schema, layout } = declared ?? {};
  if (schema && !kind.loose) {
    const { files, folders } = await site.storage.list(site.location);
    if (files.length + folders.length === 0) return undefined;
  }
  const fullyDeclared = schema && layout && layout.partitionBy.length > 0;
  const definition = fullyDeclared
    ? { schema, layout, properties: {} }
    : await inferDefinition(site, kind.loose?.files ?? (await walkAll(site, [''])), {
        declared,
        partitioned: !kind.loose,
      });
  const naming = {
    timeZone: site.environment.settings.value('spark.sql.session.timeZone'),
    shifted: false,
    canonical: false,
  };
  return definition && new ParquetTable(site, { head: undefined, number: -1, definition, naming, ...kind }, !schema);
}
