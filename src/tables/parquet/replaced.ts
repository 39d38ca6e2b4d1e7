import { UnshuffleError } from '../../errors/error.js';
import type { PartitionSelector } from '../../plan/source.js';
import { eachStored } from '../../storage/many.js';
import { joinPath } from '../../storage/paths.js';
import { sameStamp } from '../../storage/storage.js';
import type { Change } from '../table.js';
import { samePartitioning } from './fingerprints.js';
import { rewrittenBy } from './foreign-files.js';
import type { Entry, FileRecord } from './format.js';
import type { ListedFile } from './listed-file.js';
import { survey } from './listing.js';
import type { FoundFile, Snapshot } from './snapshot.js';
import { hasParquetExtension } from './walk.js';

export type Removal = Pick<Entry, 'removed' | 'forgotten' | 'replacesAll'>;

export const NO_REMOVAL: Removal = { removed: [], forgotten: [], replacesAll: false };

export function conflict(table: string, cause: string): UnshuffleError {
  return new UnshuffleError(
    'CONCURRENT_MODIFICATION',
    `${table} was changed by another writer: ${cause}. Nothing was written; try again.`,
  );
}

/** A file that is about to be replaced is opened only if that is the one way to tell whether it should be. */
const mustInspect = (file: FoundFile): boolean => file.folder.ambiguous || !hasParquetExtension(file.path);

/** What a change takes out of the newest version, whose files are all in place. `began` is when its write started. */
export async function removalFor(change: Change, newest: Snapshot, began: number): Promise<Removal> {
  const { replaced } = change;
  const { tableFolder, version, partitioning } = newest;
  const repartitions = !samePartitioning(change.definition, version.definition);
  if (replaced.kind === 'files') return rearranged(replaced.files as readonly ListedFile[], newest, repartitions);
  if (repartitions && (replaced.kind === 'nothing' || replaced.test)) {
    throw new UnshuffleError(
      'PARTITIONS_MISMATCH',
      `The partition columns of ${tableFolder.name} can change only when all of it is overwritten.`,
    );
  }
  if (replaced.kind === 'nothing') return NO_REMOVAL;

  const { test } = replaced;
  const selector: PartitionSelector | undefined = test && {
    pinned: () => undefined,
    keep: async (prefixes) => prefixes.map((prefix) => prefix.length < partitioning.fields.length || test(prefix)),
  };
  const inspect = (file: FoundFile): boolean => (test ? mustInspect(file) : !hasParquetExtension(file.path));
  const { listed, missing } = await survey(newest, { selector, inspect });
  const removed = listed.filter((file) => !test || test(file.partition));
  const foreign = change.readTable ? removed.filter((file) => !file.record) : [];
  // A file that is moved or copied in may keep an old time.
  const overlooked = await Promise.all((change.readFrom ?? []).map((source) => source.overlooked?.(foreign) ?? []));
  const unread = overlooked.flat()[0] ?? foreign.find((file) => file.modified > began);
  if (unread) throw conflict(tableFolder.name, `${unread.path} appeared after the table was read`);
  return { removed: removed.map(asRetired), forgotten: missing, replacesAll: !test };
}

export function refuseLosingColumns(change: Change, table: string): void {
  const wider = rewrittenBy(change).find((file) => file.hasUndeclaredColumns);
  if (!wider) return;
  throw new UnshuffleError(
    'UNDECLARED_COLUMNS',
    `${wider.path} has columns that ${table} does not declare, and rewriting it would lose them. Add them with ALTER TABLE ADD COLUMNS first.`,
  );
}

export function sparing(removal: Removal, paths: readonly string[], table: string): Removal {
  if (paths.length === 0) return removal;
  const spared = new Set(paths);
  const removed = removal.removed.filter((file) => !spared.has(file.path));
  if (removal.removed.length - removed.length < spared.size) throw conflict(table, 'some of its files were replaced');
  return { ...removal, removed, replacesAll: false };
}

/** A record whose stamp no longer matches is kept for its partition values, and is not believed for the rest. */
function asRetired({ record, path, bytes, modified, place }: ListedFile): FileRecord {
  return record ?? { path, bytes, modified, stamp: place.stamp };
}

async function rearranged(files: readonly ListedFile[], newest: Snapshot, repartitions: boolean): Promise<Removal> {
  const { name, storage, location } = newest.tableFolder;
  await eachStored(files, async (file) => {
    const now = await storage.stat(joinPath(location, file.path));
    if (now?.bytes !== file.bytes || !sameStamp(now.stamp, file.place.stamp))
      throw conflict(name, `${file.path} was replaced`);
  });
  if (repartitions) {
    const rewritten = new Set(files.map((file) => file.path));
    const extra = (await survey(newest, { inspect: mustInspect })).listed.find((file) => !rewritten.has(file.path));
    if (extra) throw conflict(name, `${extra.path} appeared after the table was read`);
  }
  // Once another program's files are rewritten, nothing would show that they replaced logged ones.
  const { missing = [], lost = [] } = files.some((file) => !file.record) ? await newest.find() : {};
  const unexplained = new Set(lost.map(({ path }) => path));
  const forgotten = missing.filter((path) => !unexplained.has(path));
  return { removed: files.map(asRetired), forgotten, replacesAll: repartitions };
}
