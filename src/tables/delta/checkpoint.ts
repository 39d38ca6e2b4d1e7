import { readFile, writeFile } from 'node:fs/promises';
import { quotePath, quoteText } from '../../duckdb/sql-text.js';
import { hasCode } from '../../errors/error.js';
import type { FileStatus } from '../../storage/storage.js';
import type { Lease } from '../lease.js';
import { type Action, damaged, formatActions, parseAction, parseActions } from './actions.js';
import { parseColumns, toField } from './columns.js';
import { checkReadable, isEnabled, mappingOf } from './features.js';
import type { DeltaFolder } from './folder.js';
import type { Checkpoint } from './log.js';
import { readParsedStatistics } from './parsed-statistics.js';
import { decodePath, logPath, resolvePath, versionName } from './paths.js';
import { checkpointInterval, retentionMillis } from './properties.js';
import type { Snapshot } from './snapshot.js';
import { Replay } from './state.js';

const TEXT_MAP = 'MAP(VARCHAR, VARCHAR)';
const VECTOR =
  'STRUCT(storageType VARCHAR, pathOrInlineDv VARCHAR, "offset" INTEGER, sizeInBytes INTEGER, cardinality BIGINT)';
const FILE = `path VARCHAR, partitionValues ${TEXT_MAP}, size BIGINT, dataChange BOOLEAN, deletionVector ${VECTOR}`;

/** The fields of each action in a checkpoint. */
const ACTION_FIELDS = {
  add: `${FILE}, modificationTime BIGINT, stats VARCHAR, tags ${TEXT_MAP}, clusteringProvider VARCHAR`,
  remove: `${FILE}, deletionTimestamp BIGINT, extendedFileMetadata BOOLEAN`,
  metaData: `id VARCHAR, name VARCHAR, description VARCHAR, format STRUCT(provider VARCHAR, options ${TEXT_MAP}),
    schemaString VARCHAR, partitionColumns VARCHAR[], createdTime BIGINT, configuration ${TEXT_MAP}`,
  protocol: 'minReaderVersion INTEGER, minWriterVersion INTEGER, readerFeatures VARCHAR[], writerFeatures VARCHAR[]',
  txn: 'appId VARCHAR, version BIGINT, lastUpdated BIGINT',
  domainMetadata: 'domain VARCHAR, configuration VARCHAR, removed BOOLEAN',
};

async function readPart(folder: DeltaFolder, path: string, file: FileStatus, use: (action: Action) => void) {
  const local = await folder.storage.localize([{ ...file, path }]);
  try {
    const [localPath = path] = local.paths;
    if (path.endsWith('.json')) return parseActions(await readFile(localPath), path).forEach(use);
    const schema = Object.entries({ ...ACTION_FIELDS, sidecar: 'path VARCHAR' }).map(
      ([name, fields]) => `'${name}': {name: '${name}', type: 'STRUCT(${fields})', default_value: NULL}`,
    );
    const sql = `SELECT to_json(actions)::VARCHAR
      FROM read_parquet(${quotePath(localPath)}, hive_partitioning = false, schema = MAP {${schema.join(', ')}}) actions`;
    for await (const chunk of folder.environment.database.stream(sql)) {
      for (const line of chunk.column(0)) use(parseAction(String(line), path));
    }
  } catch (error) {
    if (hasCode(error, 'SESSION_CLOSED', 'OUT_OF_MEMORY', 'DELTA_LOG_DAMAGED')) throw error;
    throw damaged(path, (error as Error).message, error);
  } finally {
    await local.release();
  }
}

/** Reads a classic, multi-part or V2 checkpoint. */
export async function readCheckpoint(folder: DeltaFolder, { version, parts }: Checkpoint): Promise<Replay> {
  const replay = new Replay({ version });
  const sidecars: string[] = [];
  const use = (action: Action): void => {
    if (action.sidecar) sidecars.push(resolvePath(logPath(folder.location, '_sidecars'), action.sidecar.path));
    else replay.apply(action);
  };
  const files = parts.map((part) => ({ ...part, path: logPath(folder.location, part.name) }));
  for (const file of files) await readPart(folder, file.path, file, use);
  for (const path of sidecars) {
    const file = await folder.storage.stat(path);
    if (!file) throw damaged(path, 'it is missing');
    await readPart(folder, path, file, use);
    files.push({ ...file, path });
  }
  await fillStatistics(folder, files, replay);
  return replay;
}

/** The paths of the files that hold the rest of a V2 checkpoint, as it spells them. */
export async function sidecarsOf(folder: DeltaFolder, { parts }: Checkpoint): Promise<string[]> {
  const paths: string[] = [];
  for (const part of parts)
    await readPart(
      folder,
      logPath(folder.location, part.name),
      part,
      ({ sidecar }) => sidecar && paths.push(decodePath(sidecar.path)),
    );
  return paths;
}

/** Gives files the statistics that their checkpoint holds only as a struct. */
async function fillStatistics(folder: DeltaFolder, parts: readonly (FileStatus & { path: string })[], replay: Replay) {
  const { protocol, metadata, files } = replay;
  const lacking = [...files].filter(([, add]) => !add.stats);
  if (!protocol || !metadata || lacking.length === 0) return;
  const columns = parseColumns(metadata.schemaString, folder.location);
  checkReadable(protocol, columns, folder.location);
  const fields = columns.map((column) => toField(column, mappingOf(protocol, metadata)));
  for (const part of parts.filter(({ path }) => path.endsWith('.parquet'))) {
    const local = await folder.storage.localize([part]);
    const found = await readParsedStatistics(String(local.paths[0]), fields, folder.environment.database).finally(
      local.release,
    );
    for (const [key, add] of lacking) if (found.has(add.path)) files.set(key, { ...add, stats: found.get(add.path) });
  }
}

/** We write statistics only as JSON, so a table that asks for them as a struct leaves checkpoints to its other writers. */
export function isCheckpointDue({ version, metadata }: Pick<Snapshot, 'version' | 'metadata'>): boolean {
  return (
    version > 0 &&
    version % checkpointInterval(metadata) === 0 &&
    !isEnabled(metadata, 'delta.checkpoint.writeStatsAsStruct') &&
    metadata.configuration['delta.checkpoint.writeStatsAsJson']?.toLowerCase() !== 'false'
  );
}

/** Writes a classic checkpoint, and then points `_last_checkpoint` to it. */
export async function writeCheckpoint({ location, environment }: DeltaFolder, snapshot: Snapshot, lease: Lease) {
  const expiry = Date.now() - retentionMillis(snapshot.metadata);
  const actions: Action[] = [
    { protocol: snapshot.protocol },
    { metaData: snapshot.metadata },
    ...snapshot.applications.values(),
    ...[...snapshot.domains.values()].map((domainMetadata) => ({ domainMetadata })),
    ...[...snapshot.files.values()].map((add) => ({ add: { ...add, dataChange: false } })),
    ...[...snapshot.tombstones.values()]
      .filter((remove) => remove.deletionTimestamp > expiry)
      .map((remove) => ({ remove: { ...remove, dataChange: false } })),
  ];
  const scratch = environment.database.scratch.folder();
  try {
    const [json, parquet] = [`${scratch.path}/actions.json`, `${scratch.path}/checkpoint.parquet`];
    await writeFile(json, formatActions(actions));
    const columns = Object.entries(ACTION_FIELDS).map(([name, fields]) => `'${name}': 'STRUCT(${fields})'`);
    await environment.database.query(
      `COPY (FROM read_json(${quotePath(json)}, format = 'newline_delimited', hive_partitioning = false, columns = {${columns.join(', ')}}))
       TO ${quoteText(parquet)} (FORMAT parquet, ROW_GROUP_SIZE 16384)`,
    );
    const path = logPath(location, versionName(snapshot.version, 'checkpoint.parquet'));
    if (!(await lease.putIfAbsent(path, await readFile(parquet)))) return;
    const pointer = JSON.stringify({ version: snapshot.version, size: actions.length });
    // Hadoop would fail on the new pointer for not matching the old one's checksum.
    await lease.delete(logPath(location, '._last_checkpoint.crc'));
    await lease.put(logPath(location, '_last_checkpoint'), Buffer.from(pointer));
  } finally {
    await scratch.remove();
  }
}
