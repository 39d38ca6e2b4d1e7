// The protocol's metadata cleanup: what comes before the newest checkpoint that has itself expired is deleted.
import { hasCode } from '../../errors/error.js';
import { nameOf } from '../../storage/index.js';
import { readCheckpoint, sidecarsOf } from './checkpoint.js';
import { protectsCheckpoints } from './features.js';
import type { DeltaFolder } from './folder.js';
import { readHistory } from './history.js';
import { type Checkpoint, type LogListing, listLog, readCommits } from './log.js';
import { LOG_FOLDER, logPath } from './paths.js';
import { logRetentionMillis } from './properties.js';
import { type Snapshot, startingPoint } from './snapshot.js';
import type { LogState } from './state.js';

const DAY = 24 * 3_600_000;

/** Entries, checkpoints, version checksums and compacted entries, and Hadoop's checksums of them. */
const VERSIONED = /^\.?(\d{20})\.(json|crc|checkpoint\.|\d{20}\.compacted\.json)/;

/** Undefined if what it needs is damaged or gone. */
function unlessDamaged<T>(reading: Promise<T>): Promise<T | undefined> {
  return reading.catch((error) =>
    hasCode(error, 'DELTA_LOG_DAMAGED', 'DELTA_VERSIONS_NOT_CONTIGUOUS') ? undefined : Promise.reject(error),
  );
}

async function replayUpTo(folder: DeltaFolder, listing: LogListing, version: number): Promise<LogState> {
  const replay = await startingPoint(folder, listing, version - 1);
  for await (const actions of readCommits(folder, replay.version + 1, version)) replay.commit(actions);
  return replay;
}

/** Whether a checkpoint can be read, and agrees with the entries that it is to stand for, as far as they are still there. */
async function isSound(folder: DeltaFolder, listing: LogListing, checkpoint: Checkpoint): Promise<boolean> {
  const held = await unlessDamaged(readCheckpoint(folder, checkpoint));
  if (!held?.protocol || !held.metadata) return false;
  const { files, metadata } = (await unlessDamaged(replayUpTo(folder, listing, checkpoint.version))) ?? held;
  return (
    metadata?.schemaString === held.metadata.schemaString &&
    files.size === held.files.size &&
    [...files.keys()].every((key) => held.files.has(key))
  );
}

/** The first version to keep. */
async function cutoffVersion(folder: DeltaFolder, listing: LogListing, retention: number): Promise<number> {
  const oldest = Math.min([...listing.commits.keys()][0] ?? 0, listing.checkpoints[0]?.version ?? 0);
  const useful = listing.checkpoints.filter(({ version }) => version > oldest);
  if (useful.length === 0) return 0;
  const history = await readHistory(folder, listing);
  const expired = history.findLast(({ timestamp }) => timestamp <= Date.now() - retention)?.version ?? -1;
  for (const checkpoint of useful.filter(({ version }) => version <= expired).reverse())
    if (await isSound(folder, listing, checkpoint)) return checkpoint.version;
  return 0;
}

/** A young one may belong to a checkpoint that is still being written. */
async function unusedSidecars(folder: DeltaFolder, kept: readonly Checkpoint[]): Promise<string[]> {
  const { files } = await folder.storage.list(logPath(folder.location, '_sidecars'));
  const old = files.filter(({ name, modified }) => name.endsWith('.parquet') && modified < Date.now() - DAY);
  const used = new Set<string>();
  for (const checkpoint of old.length > 0 ? kept : []) {
    const paths = await unlessDamaged(sidecarsOf(folder, checkpoint));
    if (!paths) return [];
    for (const path of paths) used.add(nameOf(path));
  }
  return old.flatMap(({ name }) => (used.has(name) ? [] : logPath(folder.location, `_sidecars/${name}`)));
}

/** The log's expired files, in the order to delete them: oldest first, and entries last, so that a cleanup cut short is taken up again. */
export async function expiredLogFiles(folder: DeltaFolder, { protocol, metadata }: Snapshot): Promise<string[]> {
  const isOff = metadata.configuration['delta.enableExpiredLogCleanup']?.toLowerCase() === 'false';
  if (isOff || protectsCheckpoints(protocol)) return [];
  const listing = await listLog(folder);
  const cutoff = await cutoffVersion(folder, listing, logRetentionMillis(metadata));
  if (cutoff === 0) return [];
  const expired = (await folder.storage.namesIn(`${folder.location}/${LOG_FOLDER}`)).flatMap((name) => {
    const [, digits, kind = ''] = VERSIONED.exec(name) ?? [];
    const version = Number(digits);
    const isExpired = kind.includes('compacted') ? version <= cutoff : version < cutoff;
    return isExpired ? { name, order: 2 * version + Number(name === `${digits}.json`) } : [];
  });
  const kept = listing.checkpoints.filter(({ version }) => version >= cutoff);
  const paths = expired.sort((a, b) => a.order - b.order).map(({ name }) => logPath(folder.location, name));
  return [...paths, ...(await unusedSidecars(folder, kept))];
}
