import { UnshuffleError } from '../../errors/error.js';
import type { Layout } from '../../plan/layout.js';
import type { TableName } from '../../plan/syntax/statement.js';
import { quoteIdentifier, quoteString } from '../../sql/quote.js';
import { tableFormat } from '../../tables/formats.js';
import { sameLayout } from '../../tables/layout/change.js';
import { findField, type Schema, typeName } from '../../values/types.js';
import { type CatalogTable, describeTable, filesIn } from './catalog.js';
import type { Action, Cluster } from './cluster.js';
import { qualifiedName } from './expressions.js';
import { columnsSql } from './relations.js';

/** A folder as the cluster's catalog should know it. */
export interface Registration {
  readonly name: TableName;
  /** As the cluster reaches it. */
  readonly location: string;
  readonly format: string;
  readonly schema: Schema;
  readonly layout: Layout;
  readonly fileCount: number;
}

const plainPath = (location = ''): string =>
  `${location
    .replace(/^file:(\/\/)?/, '')
    .replace(/^s3[an]:/, 's3:')
    .replace(/\/+$/, '')}/`;

const isAt = (table: CatalogTable, location: string): boolean => plainPath(table.location) === plainPath(location);

function isCurrent(table: CatalogTable, { format, schema, layout }: Registration): boolean {
  if (table.format !== format) return false;
  if (!tableFormat(format).isPlainFolder) return true;
  const sameColumns = table.columns.every(({ name, type }) => {
    const field = findField(schema, name);
    return field && typeName(field.type) === type;
  });
  return sameColumns && table.columns.length === schema.length && sameLayout(table.layout, layout);
}

function createSql({ name, location, format, schema, layout }: Registration): string {
  const list = (names: readonly string[]) => `(${names.map(quoteIdentifier).join(', ')})`;
  const { partitionBy, bucketing, sortBy } = layout;
  const definition = [
    `(${columnsSql(schema)}) USING ${format}`,
    partitionBy.length > 0 && `PARTITIONED BY ${list(partitionBy)}`,
    bucketing && `CLUSTERED BY ${list(bucketing.columns)}`,
    sortBy.length > 0 && `SORTED BY ${list(sortBy)}`,
    bucketing && `INTO ${bucketing.count} BUCKETS`,
  ];
  const clauses = tableFormat(format).isPlainFolder ? definition.filter(Boolean).join(' ') : `USING ${format}`;
  return `CREATE TABLE ${qualifiedName(name)} ${clauses} LOCATION ${quoteString(location)}`;
}

/** A table made while this is false has its partitions found by listing its folder, so a new one is never missed. */
const TRACK_PARTITIONS = 'spark.sql.hive.manageFilesourcePartitions';

async function checkVisible(cluster: Cluster, { location, format, fileCount }: Registration, action: Action) {
  if (!tableFormat(format).isPlainFolder) return;
  const seen = await filesIn(cluster, location.replace(/[\\*?[\]{}]/g, '\\$&'), format, action);
  if (seen && seen.length >= fileCount) return;
  throw new UnshuffleError(
    'PATH_NOT_FOUND',
    `The cluster sees ${seen?.length ?? 0} of the table's ${fileCount} files at ${location}. Keep the table where both can reach it, such as on S3, or give the cluster's own path for it as \`location\`.`,
  );
}

/** Checks that a registration can be made, and gives the statements that make it. */
export async function planRegistration(
  cluster: Cluster,
  wanted: Registration,
  replace: boolean,
  action: Action,
): Promise<string[]> {
  const { name, location, layout, format } = wanted;
  await checkVisible(cluster, wanted, action);
  const existing = await describeTable(cluster, name, action);
  const table = qualifiedName(name);
  const partitioned = tableFormat(format).isPlainFolder && layout.partitionBy.length > 0;
  const create = partitioned
    ? [`SET ${TRACK_PARTITIONS}=false`, createSql(wanted), `RESET ${TRACK_PARTITIONS}`]
    : [createSql(wanted)];
  const refresh = `REFRESH TABLE ${table}`;
  if (!existing) {
    const database = name.length > 1 ? [`CREATE DATABASE IF NOT EXISTS ${qualifiedName(name.slice(0, -1))}`] : [];
    return [...database, ...create, refresh];
  }
  if (isAt(existing, location) && isCurrent(existing, wanted)) {
    const repair = partitioned && existing.tracksPartitions ? [`MSCK REPAIR TABLE ${table} SYNC PARTITIONS`] : [];
    return [...repair, refresh];
  }

  const taken = (why: string) =>
    new UnshuffleError('TABLE_OR_VIEW_ALREADY_EXISTS', `On the cluster, ${name.join('.')} ${why}`);
  if (!existing.isView && !existing.external && plainPath(location).startsWith(plainPath(existing.location))) {
    throw taken(
      'is a managed table that owns these files, and replacing it would delete them. Publish under another name.',
    );
  }
  if (!isAt(existing, location) && !replace) {
    const what = existing.isView ? 'a view' : `another table, at ${existing.location}`;
    throw taken(`is ${what}. Publish under another name (--as), or drop that one (--replace).`);
  }
  return [`DROP ${existing.isView ? 'VIEW' : 'TABLE'} ${table}`, ...create, refresh];
}

/** Drops a table from the catalog only if it is an external one at this location, so that no file is deleted. */
export async function unregister(cluster: Cluster, name: TableName, location: string, action: Action): Promise<void> {
  const existing = await describeTable(cluster, name, action);
  if (existing?.external && isAt(existing, location)) await cluster.sql(`DROP TABLE ${qualifiedName(name)}`, action);
}
