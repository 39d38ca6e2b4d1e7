import { randomUUID } from 'node:crypto';
import { hasCode, UnshuffleError } from '../../errors/error.js';
import { withTableLease } from '../drop.js';
import type { Lease, LeaseKind } from '../lease.js';
import { type Action, formatActions } from './actions.js';
import { isCheckpointDue, writeCheckpoint } from './checkpoint.js';
import { checkCanRemoveRows, checkNoSideFiles, checkWritable, isEnabled } from './features.js';
import type { DeltaFolder } from './folder.js';
import { readCommit } from './log.js';
import { commitPath } from './paths.js';
import { latestSnapshot, type Snapshot } from './snapshot.js';

export interface Commit {
  readonly operation: string;
  /** Exclusive where the change depends on more than the log says. */
  readonly lease: LeaseKind;
  /** The version that the change was worked out from, or none for a new table. */
  readonly base: Snapshot | undefined;
  /** Whether it only adds rows, none of which came from the table. */
  readonly isBlindAppend: boolean;
  /** The actions that make the change on top of the latest version. It throws if they conflict, and is asked again after a lost race. */
  actionsOn(current: Snapshot | undefined): Promise<readonly Action[]>;
  /** Told `true` just before an entry is written, and `false` once it is certain that the entry is not in the log. */
  onDoubt?(mayBeCommitted: boolean): void;
}

export function conflict(location: string, what: string): UnshuffleError {
  return new UnshuffleError(
    'CONCURRENT_MODIFICATION',
    `${what} while ${location} was being written. Nothing changed; run it again.`,
  );
}

/** In-commit timestamps must rise from one version to the next. */
async function inCommitTimestamp(folder: DeltaFolder, current: Snapshot | undefined): Promise<number | undefined> {
  if (!current || !isEnabled(current.metadata, 'delta.enableInCommitTimestamps')) return undefined;
  const [first] = await readCommit(folder, current.version);
  return Math.max(Date.now(), (first?.commitInfo?.inCommitTimestamp ?? 0) + 1);
}

/** A write can fail, or be retried and find its path taken, after it took effect. The entry itself tells. */
async function putEntry(
  { storage }: DeltaFolder,
  lease: Lease,
  path: string,
  content: Buffer,
  commit: Commit,
): Promise<boolean> {
  const isOurs = async (): Promise<boolean> => content.equals((await storage.read(path)) ?? Buffer.alloc(0));
  commit.onDoubt?.(true);
  try {
    if (await lease.putIfAbsent(path, content)) return true;
  } catch (error) {
    if (hasCode(error, 'LEASE_LOST')) commit.onDoubt?.(false);
    // Any other request may yet arrive, so the doubt stays.
    if (await isOurs()) return true;
    throw error;
  }
  if (await isOurs()) return true;
  commit.onDoubt?.(false);
  return false;
}

/** Writes the next entry of the log, trying again for as long as rivals win the race without conflict. Gives its version. */
export function commitToLog(folder: DeltaFolder, commit: Commit): Promise<number> {
  return withTableLease(folder, commit.lease, (lease) => commitThrough(lease, folder, commit));
}

async function commitThrough(lease: Lease, folder: DeltaFolder, commit: Commit): Promise<number> {
  const { location } = folder;
  const { operation, base, isBlindAppend } = commit;
  for (;;) {
    const current = await latestSnapshot(folder);
    if (base && current?.metadata.id !== base.metadata.id) throw conflict(location, 'The table was dropped');
    if (current) checkWritable(current.protocol, location);
    if (current) checkNoSideFiles(current.metadata, location);
    const actions = await commit.actionsOn(current);
    if (current && actions.some(({ remove }) => remove?.dataChange)) checkCanRemoveRows(current.metadata, location);
    const commitInfo = {
      inCommitTimestamp: await inCommitTimestamp(folder, current),
      timestamp: Date.now(),
      operation,
      operationParameters: {},
      readVersion: base?.version,
      isBlindAppend,
      engineInfo: 'unshuffle',
      txnId: randomUUID(),
    };
    const version = (current?.version ?? -1) + 1;
    const content = formatActions([{ commitInfo }, ...actions]);
    if (!(await putEntry(folder, lease, commitPath(location, version), content, commit))) continue;
    // The commit stands whether or not its checkpoint is written.
    const metadata = actions.find(({ metaData }) => metaData)?.metaData ?? current?.metadata;
    if (metadata && isCheckpointDue({ metadata, version })) await checkpointLatest(folder, lease).catch(() => {});
    return version;
  }
}

async function checkpointLatest(folder: DeltaFolder, lease: Lease): Promise<void> {
  const snapshot = await latestSnapshot(folder);
  if (snapshot) await writeCheckpoint(folder, snapshot, lease);
}
