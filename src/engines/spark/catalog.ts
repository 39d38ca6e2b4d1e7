import { hasCode } from '../../errors/error.js';
import type { Layout } from '../../plan/layout.js';
import type { TableName } from '../../plan/syntax/statement.js';
import { readDescription } from '../description.js';
import type { Action, Cluster } from './cluster.js';
import { qualifiedName } from './expressions.js';

/** What the cluster's catalog says of a table or view. */
export interface CatalogTable {
  /** In the table's order, each with its type as Spark spells it. */
  readonly columns: readonly { readonly name: string; readonly type: string }[];
  readonly layout: Layout;
  readonly format: string | undefined;
  readonly location: string | undefined;
  /** As its OPTIONS gave it. */
  readonly overwriteMode: string | undefined;
  /** Whether dropping it leaves its files alone. */
  readonly external: boolean;
  readonly isView: boolean;
  /** Whether Spark takes its partitions from the catalog, and so misses a folder that was added since. */
  readonly tracksPartitions: boolean;
}

/** DESCRIBE's rows are read, not its JSON, which Spark gives only for tables of its older kind. */
export async function describeTable(
  cluster: Cluster,
  name: TableName,
  action: Action,
): Promise<CatalogTable | undefined> {
  const described = await cluster.sql(`DESCRIBE TABLE EXTENDED ${qualifiedName(name)}`, action).catch((error) => {
    if (!hasCode(error, 'TABLE_OR_VIEW_NOT_FOUND', 'SCHEMA_NOT_FOUND')) throw error;
  });
  if (!described) return undefined;
  const { columns, layout, facts } = readDescription(described.rows);
  return {
    columns,
    layout,
    format: facts.get('Provider')?.toLowerCase(),
    location: facts.get('Location'),
    overwriteMode: /\bpartitionOverwriteMode=(\w+)/i.exec(
      `${facts.get('Storage Properties')} ${facts.get('Table Properties')?.match(/option\.[^,]*/g)}`,
    )?.[1],
    external: facts.get('Type') === 'EXTERNAL',
    tracksPartitions: facts.get('Partition Provider') === 'Catalog',
    isView: !facts.has('Type') || facts.get('Type') === 'VIEW',
  };
}

/** The URLs of the data files that the cluster sees in a folder, or undefined if it sees no such folder. */
export async function filesIn(
  cluster: Cluster,
  path: string,
  format: string,
  action: Action,
): Promise<readonly string[] | undefined> {
  // Given a schema, Spark lists the files and opens none.
  const relation = { read: { files: { format, paths: [path], schema: '_any STRING' } } };
  const listed = await cluster.analyze({ inputFiles: { plan: { relation } } }, action).catch((error) => {
    if (!hasCode(error, 'PATH_NOT_FOUND')) throw error;
  });
  return listed ? (listed.inputFiles?.paths ?? []) : undefined;
}
