import { posix } from 'node:path';
import { checkTableName, checkText, invalidArgument } from '../dataframe/arguments.js';
import type { Engine } from '../engines/engine.js';
import type { Action, Cluster } from '../engines/spark/cluster.js';
import { parseUrl } from '../engines/spark/connect/url.js';
import { SparkEngine } from '../engines/spark/index.js';
import { planRegistration, type Registration, unregister } from '../engines/spark/registration.js';
import { hasCode, UnshuffleError, unsupported } from '../errors/error.js';
import type { ActionOptions } from '../plan/action.js';
import type { TableName } from '../plan/syntax/statement.js';
import { pathOf } from '../tables/catalog/names.js';
import { tableFormat } from '../tables/formats.js';
import { bucketOfFileName } from '../tables/layout/names.js';
import { PUBLISH, publicationKey, trustedLayout } from '../tables/publications.js';
import type { Table } from '../tables/table.js';

export interface PublishOptions extends ActionOptions {
  /** The Spark Connect URL of the cluster. The default is `SPARK_REMOTE`. */
  readonly remote?: string | undefined;
  /** The name on the cluster. The default is the table's own. */
  readonly as?: string | undefined;
  /** The table's folder as the cluster reaches it. The default is its own path, with `s3a://` for `s3://`. */
  readonly location?: string | undefined;
  /** Drops a different table or view that has the name. Spark deletes the files of a managed table that it drops. */
  readonly replace?: boolean | undefined;
}

export interface Publication {
  /** `sc://host:port` */
  readonly server: string;
  readonly name: string;
  readonly location: string;
  readonly layout: string;
}

interface Target {
  readonly table: Table;
  readonly url: string;
  readonly server: string;
  readonly name: TableName;
  readonly location: string;
}

async function findTarget(engine: Engine, tableName: string, options: PublishOptions): Promise<Target> {
  if (!engine.table) throw unsupported('Publishing from a remote session', 'Open the warehouse with `remote: false`.');
  const { remote = process.env.SPARK_REMOTE, as, location } = options;
  if (!remote) throw invalidArgument("Name the cluster to publish to, as in remote: 'sc://host:15002'.");
  const server = `sc://${parseUrl(checkText(remote, 'remote')).address}`;
  const own = checkTableName(tableName);
  if (as === undefined && pathOf(own)) {
    throw invalidArgument('A folder has no name to publish it under. Give one with `as` (--as).');
  }
  const table = await engine.table(own);
  const { create, title } = tableFormat(table.format);
  if (!create)
    throw unsupported(`Publishing the ${title} table ${table.name}`, "Use it through the cluster's own catalog.");
  return {
    table,
    url: remote,
    server,
    name: as === undefined ? own : checkTableName(as, 'as'),
    location: location === undefined ? table.location.replace(/^s3:/, 's3a:') : checkText(location, 'location'),
  };
}

/** Spark believes what it is told about buckets and order, so it is told only what holds for every file. */
async function registrationOf({ table, name, location }: Target, signal?: AbortSignal): Promise<Registration> {
  const { files, bucketed } = await table.list(undefined, signal);
  const { partitionBy, bucketing, sortBy } = table.layout;
  if (bucketing && !(bucketed && files.every((file) => file.bucket === bucketOfFileName(posix.basename(file.path))))) {
    throw new UnshuffleError(
      'BUCKETING_BROKEN',
      `Some files of ${table.name} do not follow its bucketing, and Spark would lose their rows. Run OPTIMIZE ${table.name} FULL first.`,
    );
  }
  if (tableFormat(table.format).isPlainFolder && files.some(({ partition }) => partition.includes(''))) {
    throw unsupported(
      `Publishing ${table.name}, which has an empty string as a partition value,`,
      'Spark would read it as NULL. Overwrite the table with NULL or another value in its place.',
    );
  }
  const sorted = bucketing && files.every((file) => file.sorted);
  const layout = { partitionBy, bucketing, sortBy: sorted ? sortBy : [], clusterBy: [] };
  return { name, location, format: table.format, schema: table.schema, layout, fileCount: files.length };
}

/** Notes in the table's log which layout a catalog relies on, or that it relies on none. There is no need where Spark reads the log. */
async function record({ table, server, name }: Target, relied: string | undefined): Promise<void> {
  const key = publicationKey(server, name.join('.').replace(/^(spark_catalog\.)?(default\.)?/i, ''));
  const { [key]: recorded, ...others } = table.properties;
  if (!tableFormat(table.format).isPlainFolder || recorded === relied) return;
  const properties = relied === undefined ? others : { ...others, [key]: relied };
  const definition = { schema: table.schema, layout: table.layout, properties };
  const transaction = await table.begin();
  try {
    await transaction.commit({
      operation: PUBLISH,
      definition,
      added: [],
      replaced: { kind: 'nothing' },
      readTable: true,
    });
  } finally {
    await transaction.close();
  }
}

async function onCluster(
  url: string,
  { signal = new AbortController().signal }: ActionOptions,
  work: (cluster: Cluster, action: Action) => Promise<void>,
): Promise<void> {
  const remote = await SparkEngine.open(url, {});
  try {
    await work(remote.cluster, { signal });
  } finally {
    await remote.close();
  }
}

export async function publish(engine: Engine, tableName: string, options: PublishOptions): Promise<Publication> {
  const target = await findTarget(engine, tableName, options);
  const registration = await registrationOf(target, options.signal);
  const layout = trustedLayout(target.table);
  await onCluster(target.url, options, async (cluster, action) => {
    const statements = await planRegistration(cluster, registration, options.replace ?? false, action);
    // The record comes first, so that no catalog ever relies on a layout that the log does not guard.
    await record(target, layout);
    for (const statement of statements) await cluster.sql(statement, action);
  });
  return { server: target.server, name: target.name.join('.'), location: target.location, layout };
}

export async function withdraw(engine: Engine, tableName: string, options: PublishOptions): Promise<void> {
  const target = await findTarget(engine, tableName, options);
  try {
    await onCluster(target.url, options, (cluster, action) =>
      unregister(cluster, target.name, target.location, action),
    );
  } catch (error) {
    // Forcing is the way to forget a cluster that no longer exists.
    if (!hasCode(error, 'REMOTE_UNAVAILABLE') || !engine.settings.value('unshuffle.publish.force')) throw error;
  }
  await record(target, undefined);
}
