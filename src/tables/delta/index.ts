import { UnshuffleError } from '../../errors/error.js';
import { isDropped } from '../drop.js';
import { LOG_FOLDERS } from '../formats.js';
import { filterByPartition } from '../partition-groups.js';
import type { OpenOptions, Table, TableEnvironment, Transaction } from '../table.js';
import { keepsFilesThrough } from './alteration.js';
import { CHANGE_TYPE } from './change-data.js';
import { lengthOf, toDeclaredField } from './columns.js';
import { definitionOf } from './definition.js';
import { constraintsOf, hasChangeFeed } from './features.js';
import { type DeltaFile, filesOf } from './files.js';
import type { DeltaFolder } from './folder.js';
import { readHistory, snapshotAsOf } from './history.js';
import { listLog } from './log.js';
import { LOG_FOLDER } from './paths.js';
import { restore } from './restore.js';
import { readFiles } from './scan.js';
import { latestSnapshot, type Snapshot } from './snapshot.js';
import { hasCommitted } from './state.js';
import { DELTA } from './table-format.js';
import { beginTransaction, STAGING } from './transaction.js';
import { vacuum } from './vacuum.js';

function toTable(folder: DeltaFolder, snapshot: Snapshot, name: string): Table {
  const definition = definitionOf(snapshot);
  const timeZone = folder.environment.settings.value('spark.sql.session.timeZone');
  return {
    ...definition,
    name,
    location: folder.location,
    format: DELTA.name,
    version: snapshot.version,
    id: snapshot.metadata.id,
    constraints: constraintsOf(snapshot.metadata),
    changeTypeColumn: hasChangeFeed(snapshot.metadata) ? CHANGE_TYPE : undefined,
    async list(selector) {
      const files = filesOf(snapshot, timeZone);
      const prunes = selector && files.length > 0 && definition.layout.partitionBy.length > 0;
      const kept = prunes ? await filterByPartition(files, (partitions) => selector.keep(partitions)) : files;
      return { files: kept, bucketed: false, notes: [] };
    },
    read: (files, options) => readFiles(folder, snapshot, files as readonly DeltaFile[], options),
    declaredSchema: snapshot.columns.map((column) => ({ ...toDeclaredField(column), ...lengthOf(column) })),
    keepsFilesThrough: (change) => keepsFilesThrough(snapshot, change),
    hasCommitted: (txn) => hasCommitted(snapshot, txn),
    begin: () => beginTransaction(folder, snapshot),
    history: async () => (await readHistory(folder, await listLog(folder))).reverse(),
    restore: (to) => restore(folder, snapshot, to),
    vacuum: ({ retainHours, dryRun }) => vacuum(folder, retainHours, dryRun),
  };
}

/** What a killed or rival first write left is no obstacle. Anything else is, since VACUUM would later delete it. */
async function checkVacant({ location, storage }: DeltaFolder): Promise<void> {
  const { files, folders } = await storage.list(location);
  const names = [...files.map((file) => file.name), ...folders];
  const other = names.find((name) => !LOG_FOLDERS.includes(name) && !name.startsWith('.'));
  if (other === undefined) return;
  const log = await storage.list(`${location}/${LOG_FOLDER}`);
  if (log.files.some(({ name }) => name.startsWith(STAGING) || /^\d{20}\.json$/.test(name))) return;
  throw new UnshuffleError(
    'DELTA_CREATE_TABLE_WITH_NON_EMPTY_LOCATION',
    `A Delta table cannot be made in ${location}, which already holds ${other}. Choose an empty folder.`,
  );
}

export async function openDelta(
  location: string,
  { name, asOf }: OpenOptions,
  environment: TableEnvironment,
): Promise<Table | undefined> {
  const folder = { location, storage: await environment.storageFor(location), environment };
  const [found] = await Promise.allSettled([asOf ? snapshotAsOf(folder, asOf) : latestSnapshot(folder)]);
  if (await isDropped(folder)) return undefined;
  if (found.status === 'rejected') throw found.reason;
  return found.value && toTable(folder, found.value, name);
}

export async function createDelta(location: string, environment: TableEnvironment): Promise<Transaction> {
  const folder = { location, storage: await environment.storageFor(location), environment };
  await checkVacant(folder);
  return beginTransaction(folder, undefined);
}
