import { lstatSync } from 'node:fs';
import { mapConcurrently } from '../../collections/map-concurrently.js';
import { UnshuffleError } from '../../errors/error.js';
import { isLocal, nameOf } from '../../storage/index.js';
import { withTableLease } from '../drop.js';
import { LOG_FOLDERS } from '../formats.js';
import { pathsOf } from './deletion-vectors.js';
import { checkWritable } from './features.js';
import { type DeltaFolder, deleteFiles, REQUESTS } from './folder.js';
import { listLog, readCommit } from './log.js';
import { expiredLogFiles } from './log-cleanup.js';
import { LOG_FOLDER } from './paths.js';
import { retentionMillis } from './properties.js';
import { latestSnapshot, type Snapshot } from './snapshot.js';
import { STAGING } from './transaction.js';

const HOUR = 3_600_000;

interface FoundFile {
  readonly path: string;
  readonly modified: number;
}

/** A partition's folder may start with an underscore, as its column does. */
const isHidden = (name: string): boolean => /^[._]/.test(name) && !name.includes('=') && name !== '_change_data';

const DATA_FILE = /\.parquet$|\/deletion_vector_[^/]*\.bin$/;

/** Beside partitions, writers make folders only for change data and for random prefixes. Any other is somebody's own. */
const isWhereWritersPut = (path: string): boolean =>
  DATA_FILE.test(`/${path}`) &&
  path
    .split('/')
    .slice(0, -1)
    .every((name) => /^(.+=.*|_change_data|[0-9A-Za-z]{2})$/s.test(name));

const isLink = (path: string): boolean =>
  isLocal(path) && Boolean(lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink());

/** Leaves out hidden files, links to folders elsewhere, and other tables within the folder. */
async function walk(folder: DeltaFolder, path: string): Promise<FoundFile[]> {
  const { files, folders } = await folder.storage.list(path);
  if (path !== folder.location && Object.values(LOG_FOLDERS).some((name) => folders.includes(name))) return [];
  const visible = folders.filter((name) => !isHidden(name) && !isLink(`${path}/${name}`));
  const below = await mapConcurrently(visible, { concurrency: 4 }, (name) => walk(folder, `${path}/${name}`));
  const here = files.filter(({ name }) => !isHidden(name));
  return here.map(({ name, modified }) => ({ path: `${path}/${name}`, modified })).concat(below.flat());
}

async function stagedFiles(folder: DeltaFolder): Promise<FoundFile[]> {
  const log = `${folder.location}/${LOG_FOLDER}`;
  const staging = (await folder.storage.list(log)).folders.filter((name) => name.startsWith(STAGING));
  return (await mapConcurrently(staging, REQUESTS, (name) => walk(folder, `${log}/${name}`))).flat();
}

/**
 * Deletes the files that left the table longer ago than the retention period. A data file that was never in it may belong to a
 * write that has yet to commit, so it goes only once it is older than the table's own period too, and than a day.
 * Change data counts as having left the table when it was committed. The log expires by a period of its own.
 */
export async function vacuum(folder: DeltaFolder, retainHours: number | undefined, dryRun: boolean): Promise<string[]> {
  // Listed first, so that every file found was either written before the snapshot or is not in it.
  const found = [...(await walk(folder, folder.location)), ...(await stagedFiles(folder))];
  const findExpired = async () => {
    const snapshot = await latestSnapshot(folder);
    if (!snapshot) throw new UnshuffleError('PATH_NOT_FOUND', `${folder.location} is no longer a Delta table.`);
    checkWritable(snapshot.protocol, folder.location);
    return {
      data: await expiredAmong(found, folder, snapshot, retainHours),
      log: await expiredLogFiles(folder, snapshot),
    };
  };
  if (dryRun) return Object.values(await findExpired()).flat();
  // Exclusive, since a RESTORE would bring some of them back.
  return withTableLease(folder, 'exclusive', async (lease) => {
    const { data, log } = await findExpired();
    await deleteFiles(folder, data, lease);
    // A writer that has stalled since it read the log would find its version free again.
    if (log.length > 0) await lease.revokeOthers();
    for (const path of log) await lease.delete(path);
    return [...data, ...log];
  });
}

/** Tests for the log's paths. One that is spelt another way, such as through a link, stands for every file of its name. */
function among(paths: readonly string[], found: readonly FoundFile[]): (path: string) => boolean {
  const [exact, present] = [new Set(paths), new Set(found.map(({ path }) => path))];
  const names = new Set(paths.filter((path) => !present.has(path)).map(nameOf));
  return (path) => exact.has(path) || names.has(nameOf(path));
}

async function expiredAmong(
  found: readonly FoundFile[],
  folder: DeltaFolder,
  snapshot: Snapshot,
  retainHours: number | undefined,
): Promise<string[]> {
  const { location } = folder;
  const now = Date.now();
  const usual = retentionMillis(snapshot.metadata);
  const retained = retainHours === undefined ? usual : retainHours * HOUR;

  const removals = [...snapshot.tombstones.values()];
  const isKnown = among(
    [...snapshot.files.values(), ...removals].flatMap((action) => pathsOf(location, action)),
    found,
  );
  // Checkpoints forget removals older than the table's own period, and never hold change data.
  if (retained > usual || found.some(({ path }) => DATA_FILE.test(path) && !isKnown(path))) {
    await mapConcurrently([...(await listLog(folder)).commits], REQUESTS, async ([version, { modified }]) => {
      for (const { remove, cdc } of await readCommit(folder, version)) {
        if (remove) removals.push(remove);
        if (cdc) removals.push({ ...cdc, deletionTimestamp: Math.floor(modified) });
      }
    });
  }
  const needed = [
    ...snapshot.files.values(),
    ...removals.filter((remove) => remove.deletionTimestamp > now - retained),
  ];
  const isNeeded = among(
    needed.flatMap((action) => pathsOf(location, action)),
    found,
  );
  const removed = new Set(removals.flatMap((remove) => pathsOf(location, remove)));
  const abandonedBefore = now - Math.max(retained, usual, 24 * HOUR);
  const isAbandoned = ({ path, modified }: FoundFile): boolean =>
    modified < abandonedBefore &&
    (isWhereWritersPut(path.slice(location.length + 1)) || path.startsWith(`${location}/${LOG_FOLDER}/`));
  return found
    .filter((file) => !isNeeded(file.path) && (removed.has(file.path) || isAbandoned(file)))
    .map(({ path }) => path);
}
