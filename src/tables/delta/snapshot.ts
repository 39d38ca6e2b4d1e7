import { hasCode, UnshuffleError } from '../../errors/error.js';
import type { FileStatus } from '../../storage/storage.js';
import { damaged, type Metadata, type Protocol } from './actions.js';
import { readCheckpoint } from './checkpoint.js';
import { type Column, type Mapping, parseColumns } from './columns.js';
import { checkReadable, mappingOf } from './features.js';
import type { DeltaFile } from './files.js';
import type { DeltaFolder } from './folder.js';
import { type LogListing, latestVersion, listLog, listRecentLog, readCommits } from './log.js';
import { commitPath, logPath } from './paths.js';
import { type LogState, Replay } from './state.js';

/** One version of a table that we are able to read. */
export interface Snapshot extends LogState {
  readonly protocol: Protocol;
  readonly metadata: Metadata;
  readonly columns: readonly Column[];
  readonly mapping: Mapping;
  /** Its entry in the log, which tells it from the same version of a table made later in the same folder. */
  readonly entry: FileStatus | undefined;
  /** Its files once described, by the time zone that their partitions were read in. */
  readonly described: Map<string, readonly DeltaFile[]>;
}

const COMMITS_PROBED = 8;

function isSameEntry(a: FileStatus | undefined, b: FileStatus | undefined): boolean {
  return a !== undefined && a.stamp === b?.stamp && a.bytes === b.bytes;
}

/** The last checkpoint at or before a version. A damaged one is passed over if the commits before it are still there. */
export async function startingPoint(folder: DeltaFolder, listing: LogListing, version: number): Promise<Replay> {
  const checkpoint = listing.checkpoints.findLast((candidate) => candidate.version <= version);
  if (!checkpoint) return new Replay();
  try {
    return await readCheckpoint(folder, checkpoint);
  } catch (error) {
    if (!hasCode(error, 'DELTA_LOG_DAMAGED') || !listing.commits.has(checkpoint.version - 1)) throw error;
    const checkpoints = listing.checkpoints.filter((other) => other !== checkpoint);
    return startingPoint(folder, { ...listing, checkpoints }, version);
  }
}

export async function loadSnapshot(
  folder: DeltaFolder,
  listing: LogListing,
  version: number,
  known = folder.environment.caches.deltaSnapshots.get(folder.location),
): Promise<Snapshot> {
  const { location } = folder;
  const earliest = listing.commits.has(0) ? 0 : (listing.checkpoints[0]?.version ?? 0);
  const latest = latestVersion(listing) ?? 0;
  if (version < earliest || version > latest) {
    throw new UnshuffleError(
      'DELTA_VERSION_NOT_FOUND',
      `${location} has no version ${version}. Ask for one from ${earliest} to ${latest}.`,
    );
  }
  const follows = known && known.version <= version && isSameEntry(known.entry, listing.commits.get(known.version));
  const entry = listing.commits.get(version);
  const replaying = async (): Promise<Replay> => {
    const replay = follows ? new Replay(known) : await startingPoint(folder, listing, version);
    for await (const actions of readCommits(folder, replay.version + 1, version)) replay.commit(actions);
    return replay;
  };
  const replay = await replaying().finally(async () => {
    // Otherwise the entries may have come from two tables.
    if (!entry || isSameEntry(entry, await folder.storage.stat(commitPath(location, version)))) return;
    throw new UnshuffleError('METADATA_CHANGED', `${location} was dropped while its log was being read. Try again.`);
  });
  const { protocol, metadata } = replay;
  if (!protocol || !metadata) throw damaged(logPath(location, ''), 'it holds no protocol or no metadata');
  const columns = parseColumns(metadata.schemaString, location);
  checkReadable(protocol, columns, location);
  const mapping = mappingOf(protocol, metadata);
  return { ...replay, protocol, metadata, columns, mapping, entry, described: new Map() };
}

/** The log from a known version on, found without listing it all. Undefined if that version is gone, or far behind. */
async function logSince({ location, storage }: DeltaFolder, known: Snapshot): Promise<LogListing | undefined> {
  const newer: [number, FileStatus][] = [];
  for (let version = known.version + 1; ; version += 1) {
    const entry = await storage.stat(commitPath(location, version));
    if (!entry) break;
    if (newer.push([version, entry]) > COMMITS_PROBED) return undefined;
  }
  // Last, because old entries are cleaned up oldest first: if this one is still there, none after it was missed.
  const own = await storage.stat(commitPath(location, known.version));
  return own && isSameEntry(known.entry, own)
    ? { commits: new Map([[known.version, own], ...newer]), checkpoints: [] }
    : undefined;
}

/** Undefined if the folder holds no table. While nothing has been committed, it costs two looks at storage. */
export async function latestSnapshot(folder: DeltaFolder): Promise<Snapshot | undefined> {
  const snapshots = folder.environment.caches.deltaSnapshots;
  const { location } = folder;
  const known = snapshots.get(location);
  const recent = known && (await logSince(folder, known));
  if (recent?.commits.size === 1) return known;
  const load = async (listing: LogListing): Promise<Snapshot | undefined> => {
    const version = latestVersion(listing);
    return version === undefined ? undefined : loadSnapshot(folder, listing, version, known);
  };
  const tail = recent ?? (await listRecentLog(folder));
  // An earlier checkpoint can stand in for a damaged one.
  const loaded = await (tail && load(tail))?.catch((error) =>
    hasCode(error, 'DELTA_LOG_DAMAGED') ? undefined : Promise.reject(error),
  );
  const snapshot = loaded ?? (await load(await listLog(folder)));
  snapshots.set(location, snapshot);
  return snapshot;
}
