// A file's record holds values of its rows: their bounds, and the partition in its path. So once a file has been purged,
// its records are cut down to a name of no meaning. Entries are rewritten and never deleted: a slow writer could take a free version.
import { isDeepStrictEqual } from 'node:util';
import { eachStored } from '../../storage/many.js';
import { folderOf, joinPath, nameOf } from '../../storage/paths.js';
import { withTableLease } from '../drop.js';
import type { Lease } from '../lease.js';
import type { ParquetFolder } from './folder.js';
import { type Entry, erasedName, type FileRecord } from './format.js';
import { settledHead } from './settle.js';

/** The time for which one file had a path. Another program may use the path again. */
interface Lifetime {
  readonly path: string;
  /** What it is called once erased. It depends only on the entry that ended it, so an erasure that was cut short can go on. */
  name?: string;
  /** Whether the file is still among the retired ones. */
  isRetained?: boolean;
  /** Its newest record. */
  latest?: FileRecord;
}

/** For each entry, the lifetime of each path that it names. */
function lifetimesIn(entries: readonly Entry[], isRetained: (entry: Entry) => boolean): Map<string, Lifetime>[] {
  const open = new Map<string, Lifetime>();
  return entries.map((entry) => {
    const named = new Map<string, Lifetime>();
    const ended = [...entry.removed.map(({ path }) => path), ...entry.forgotten];
    for (const [index, path] of ended.entries()) {
      const lifetime = open.get(path) ?? { path };
      lifetime.name = erasedName(entry.version, index);
      lifetime.isRetained = index < entry.removed.length && isRetained(entry);
      open.delete(path);
      named.set(path, lifetime);
    }
    for (const record of [...entry.found, ...entry.added]) {
      const lifetime = open.get(record.path) ?? { path: record.path };
      lifetime.latest = record;
      open.set(record.path, lifetime);
      named.set(record.path, lifetime);
    }
    return named;
  });
}

const isPurged = ({ name, isRetained }: Lifetime): boolean => name !== undefined && !isRetained;

/** A folder that still has files gives nothing away, and lets a query of other partitions go on reading old versions. */
function erased(entry: Entry, lifetimes: ReadonlyMap<string, Lifetime>, folders: ReadonlySet<string>): Entry {
  const pathFor = (path: string): string => {
    const lifetime = lifetimes.get(path) as Lifetime;
    return isPurged(lifetime)
      ? joinPath(folders.has(folderOf(path)) ? folderOf(path) : '', String(lifetime.name))
      : path;
  };
  const recordFor = (record: FileRecord): FileRecord => {
    const { path, bytes, modified, stamp } = record;
    const lifetime = lifetimes.get(path) as Lifetime;
    const wasOverwritten = !lifetime.name && lifetime.latest?.stamp !== stamp;
    return isPurged(lifetime) || wasOverwritten ? { path: pathFor(path), bytes, modified, stamp } : record;
  };
  const { added, removed, found, forgotten } = entry;
  return {
    ...entry,
    added: added.map(recordFor),
    removed: removed.map(recordFor),
    found: found.map(recordFor),
    forgotten: forgotten.map(pathFor),
  };
}

async function eraseThrough(tableFolder: ParquetFolder, lease: Lease): Promise<void> {
  const { log, storage, index, inspections, environment } = tableFolder;
  const head = await settledHead(tableFolder, lease);
  if (!head) return;
  const retired = new Set((await storage.list(log.path('retired'))).folders);
  const versions = Array.from({ length: head.state.version + 1 }, (_, version) => version);
  const entries = (await eachStored(versions, (version) => log.entryIfSound(version))).flatMap((entry) => entry ?? []);
  const lifetimes = lifetimesIn(entries, (entry) => retired.has(nameOf(folderOf(log.retiredPath(entry, 0)))));
  const all = lifetimes.flatMap((named) => [...named.values()]);
  const folders = new Set(all.flatMap((lifetime) => (isPurged(lifetime) ? [] : folderOf(lifetime.path))));
  const changed = entries.flatMap((entry, position) => {
    const next = erased(entry, lifetimes[position] ?? new Map(), folders);
    return isDeepStrictEqual(next, entry) ? [] : next;
  });

  // These go first, while the entries still tell which files they must not name.
  if (changed.length > 0)
    await inspections.erase(new Set(all.filter(isPurged).map(({ path }) => nameOf(path))), environment);
  const last = entries.findLast((_, position) => [...(lifetimes[position]?.values() ?? [])].some(isPurged));
  await index.dropCheckpointsBefore(last?.version ?? 0, lease);
  // Oldest first, so that a file's end is the last to lose its path.
  for (const entry of changed) await log.rewrite(entry, lease);
}

/** Takes what is known of purged files out of the log and the warehouse's caches. It may be repeated. */
export function erasePurged(tableFolder: ParquetFolder): Promise<void> {
  return withTableLease(tableFolder, 'exclusive', (lease) => eraseThrough(tableFolder, lease));
}
