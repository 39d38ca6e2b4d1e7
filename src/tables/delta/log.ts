import { mapConcurrently } from '../../collections/map-concurrently.js';
import { UnshuffleError } from '../../errors/error.js';
import type { FileStatus } from '../../storage/storage.js';
import { type Action, parseActions } from './actions.js';
import { type DeltaFolder, REQUESTS } from './folder.js';
import { commitPath, LOG_FOLDER, logPath, versionName } from './paths.js';

export interface Checkpoint {
  readonly version: number;
  readonly parts: readonly FileStatus[];
}

/** What `_delta_log` holds, oldest first. */
export interface LogListing {
  readonly commits: ReadonlyMap<number, FileStatus>;
  /** Only those with all their parts. */
  readonly checkpoints: readonly Checkpoint[];
}

const COMMIT = /^(\d{20})\.json$/;
const CHECKPOINT = /^(\d{20})\.checkpoint(?:\.\d{10}\.(\d{10})|\.[0-9a-f-]{36})?\.(?:parquet|json)$/;

/** With `from`, earlier versions may be left out. */
export async function listLog({ location, storage }: DeltaFolder, from?: number): Promise<LogListing> {
  const after = from === undefined ? undefined : versionName(from, '');
  const { files } = await storage.list(`${location}/${LOG_FOLDER}`, after);
  const commits = new Map<number, FileStatus>();
  const checkpoints: Checkpoint[] = [];
  const unfinished = new Map<string, FileStatus[]>();
  for (const file of files.toSorted((a, b) => (a.name < b.name ? -1 : 1))) {
    if (COMMIT.test(file.name)) commits.set(Number.parseInt(file.name, 10), file);
    const [, version, count = '1'] = CHECKPOINT.exec(file.name) ?? [];
    if (version === undefined || file.bytes === 0) continue;
    const parts = [...(unfinished.get(`${version}.${count}`) ?? []), file];
    if (parts.length === Number(count)) checkpoints.push({ version: Number(version), parts });
    else unfinished.set(`${version}.${count}`, parts);
  }
  return { commits, checkpoints };
}

/** The log from the checkpoint that `_last_checkpoint` names. That is only a hint, so undefined if it is missing, damaged or wrong. */
export async function listRecentLog(folder: DeltaFolder): Promise<LogListing | undefined> {
  const pointer = await folder.storage.read(logPath(folder.location, '_last_checkpoint'));
  const version = pointer && versionIn(pointer);
  const listing = version === undefined ? undefined : await listLog(folder, version);
  return listing?.checkpoints.length ? listing : undefined;
}

function versionIn(pointer: Uint8Array): number | undefined {
  try {
    const { version } = JSON.parse(Buffer.from(pointer).toString());
    return Number.isSafeInteger(version) && version >= 0 ? version : undefined;
  } catch {
    return undefined;
  }
}

/** Undefined for a log with no version in it. */
export function latestVersion({ commits, checkpoints }: LogListing): number | undefined {
  const latest = Math.max([...commits.keys()].at(-1) ?? -1, checkpoints.at(-1)?.version ?? -1);
  return latest < 0 ? undefined : latest;
}

export async function readCommit({ location, storage }: DeltaFolder, version: number): Promise<Action[]> {
  const path = commitPath(location, version);
  const content = await storage.read(path);
  if (content) return parseActions(content, path);
  throw new UnshuffleError(
    'DELTA_VERSIONS_NOT_CONTIGUOUS',
    `${path} is missing, so this version of the table cannot be rebuilt. Ask for a later version, or put the file back from a backup.`,
  );
}

/** The commits from one version to another, both included. */
export async function* readCommits(folder: DeltaFolder, first: number, last: number): AsyncGenerator<Action[]> {
  for (let start = first; start <= last; start += REQUESTS.concurrency) {
    const versions = Array.from(
      { length: Math.min(REQUESTS.concurrency, last - start + 1) },
      (_, index) => start + index,
    );
    yield* await mapConcurrently(versions, REQUESTS, (version) => readCommit(folder, version));
  }
}
