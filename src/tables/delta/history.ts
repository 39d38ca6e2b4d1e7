import { mapConcurrently } from '../../collections/map-concurrently.js';
import { UnshuffleError } from '../../errors/error.js';
import type { TimeTravel } from '../../plan/syntax/query.js';
import type { HistoryEntry } from '../table.js';
import { millisecondsAt, versionNumber } from '../time-travel.js';
import { type DeltaFolder, REQUESTS } from './folder.js';
import { type LogListing, latestVersion, listLog, readCommit } from './log.js';
import { loadSnapshot, type Snapshot } from './snapshot.js';

/** Oldest first. A commit's time is that of its file unless it records one, and times are made to rise, as in Spark. */
export async function readHistory(
  folder: DeltaFolder,
  { commits }: LogListing,
): Promise<(HistoryEntry & { version: number })[]> {
  const entries = await mapConcurrently([...commits], REQUESTS, async ([version, file]) => {
    const actions = await readCommit(folder, version);
    const info = actions.find((action) => action.commitInfo)?.commitInfo;
    return {
      version,
      timestamp: info?.inCommitTimestamp ?? Math.floor(file.modified),
      operation: info?.operation ?? 'UNKNOWN',
      filesAdded: actions.filter((action) => action.add).length,
      filesRemoved: actions.filter((action) => action.remove).length,
    };
  });
  for (const [index, entry] of entries.entries()) {
    entry.timestamp = Math.max(entry.timestamp, (entries[index - 1]?.timestamp ?? -1) + 1);
  }
  return entries;
}

async function versionAt(folder: DeltaFolder, listing: LogListing, text: string): Promise<number> {
  const time = millisecondsAt(text, folder.environment.settings.value('spark.sql.session.timeZone'));
  const history = await readHistory(folder, listing);
  const entry = history.findLast(({ timestamp }) => timestamp <= time);
  if (entry) return entry.version;
  throw new UnshuffleError(
    'DELTA_TIMESTAMP_EARLIER_THAN_COMMIT_RETENTION',
    `${folder.location} has no version as early as ${text}. DESCRIBE HISTORY lists those that it has.`,
  );
}

/** Undefined if the folder holds no table. */
export async function snapshotAsOf(folder: DeltaFolder, asOf: TimeTravel): Promise<Snapshot | undefined> {
  const listing = await listLog(folder);
  if (latestVersion(listing) === undefined) return undefined;
  return loadSnapshot(
    folder,
    listing,
    'version' in asOf ? versionNumber(asOf.version) : await versionAt(folder, listing, asOf.timestamp),
  );
}
