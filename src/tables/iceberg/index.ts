import { filterByPartition } from '../partition-groups.js';
import type { OpenOptions, Table, TableEnvironment } from '../table.js';
import { type IcebergFile, listFiles } from './files.js';
import { IcebergFolder } from './folder.js';
import { manifestsOf } from './manifests.js';
import type { Metadata } from './metadata.js';
import { findMetadata } from './metadata-files.js';
import { rewriteSql } from './rewrite-sql.js';
import { readFiles } from './scan.js';
import { toField } from './schema.js';
import { Shape } from './shape.js';
import { historyOf, versionAsOf } from './snapshots.js';
import { liveFields } from './specs.js';
import { ICEBERG, readOnly } from './table-format.js';

export async function toTable(metadata: Metadata, folder: IcebergFolder, { name, asOf }: OpenOptions): Promise<Table> {
  const version = versionAsOf(metadata, asOf, name, folder.environment.settings.value('spark.sql.session.timeZone'));
  const { snapshot } = version;
  const manifests = snapshot ? await manifestsOf(folder, snapshot) : [];
  const shape = new Shape(folder, metadata, version, manifests);
  const refuse = (): Promise<never> => Promise.reject(readOnly(name));
  return {
    name,
    location: folder.location,
    format: ICEBERG.name,
    schema: shape.columns.map(toField),
    layout: shape.layout,
    partitionSpec: liveFields(shape.currentSpec).map(({ text }) => text),
    properties: metadata.properties,
    version: snapshot ? metadata.snapshots.indexOf(snapshot) : -1,
    snapshotId: snapshot ? BigInt(snapshot['snapshot-id']) : null,
    id: metadata['table-uuid'] ?? folder.location,
    async list(selector, signal, filter) {
      const files = await listFiles(manifests, shape, filter, signal);
      const kept = selector && files.length > 0 ? await filterByPartition(files, (each) => selector.keep(each)) : files;
      return { files: kept, isFiltered: filter !== undefined, bucketed: false, notes: [] };
    },
    read: (files, options) => readFiles(shape, files as readonly IcebergFile[], options),
    history: async () => historyOf(metadata),
    rewriteOnSpark(this: Table, layout) {
      return rewriteSql(this, layout);
    },
    hasCommitted: () => false,
    begin: refuse,
    restore: refuse,
    vacuum: refuse,
  };
}

export async function openByPath(
  location: string,
  options: OpenOptions,
  environment: TableEnvironment,
): Promise<Table | undefined> {
  const found = await findMetadata(location, environment);
  return found && toTable(found.metadata, new IcebergFolder(found.metadata, found.folder, environment), options);
}
