// A table in the warehouse is known by its folder, so renaming the folder renames it. A name for someone's folder is only its entry.
import { UnshuffleError, unsupported } from '../../errors/error.js';
import { isSamePlace } from '../../storage/identity.js';
import { holdsAnything, openTable } from '../formats.js';
import { type Lease, withLease } from '../lease.js';
import { refuseIfPublished } from '../publications.js';
import type { TableEnvironment } from '../table.js';
import { displayName, type Identifier, managedFolder } from './names.js';
import type { Registry } from './registry.js';
import { alreadyExists, type Place, type View, type Warehouse } from './warehouse.js';

interface Renaming {
  readonly warehouse: Warehouse;
  readonly registry: Registry;
  readonly environment: TableEnvironment;
}

async function refuseTaken({ warehouse }: Renaming, id: Identifier): Promise<void> {
  const named = (await warehouse.find(id)) as Place | View;
  if (await warehouse.exists(named)) throw alreadyExists(named.name);
}

function folderTaken(location: string): UnshuffleError {
  return new UnshuffleError(
    'LOCATION_ALREADY_EXISTS',
    `${location} is not empty. Move it away, or choose another name.`,
  );
}

/** Undefined if the name no longer stands for a table of this kind. */
type Outcome = boolean | undefined;

function renameEntry(renaming: Renaming, from: Identifier, to: Identifier): Promise<Outcome> {
  const { warehouse, registry, environment } = renaming;
  return registry.changing([from, to], [], async (fromLease: Lease, toLease: Lease) => {
    const named = await warehouse.find(from);
    if (named?.kind !== 'table' || named.entry?.kind !== 'external') return undefined;
    await refuseTaken(renaming, to);
    const hidesFolder = isSamePlace(named.location, managedFolder(environment.warehouse, from));
    if (!hidesFolder && (await environment.storageFor(environment.warehouse)).rename) {
      await registry.move(from, to, fromLease, toLease);
      return true;
    }
    // In between, the folder has both names.
    await registry.write(to, named.entry, toLease);
    await registry.write(from, hidesFolder ? { kind: 'dropped', deleting: false } : undefined, fromLease);
    return true;
  });
}

async function renameFolder(renaming: Renaming, from: Identifier, to: Identifier): Promise<Outcome> {
  const { warehouse, registry, environment } = renaming;
  const [source, target] = [managedFolder(environment.warehouse, from), managedFolder(environment.warehouse, to)];
  const storage = await environment.storageFor(source);
  if (!storage.rename) {
    throw unsupported(
      `Renaming ${displayName(from)}, whose folder is on S3 and cannot be moved in one step,`,
      'Copy it with CREATE TABLE ... AS SELECT, or give it another name with CREATE VIEW.',
    );
  }
  const outcome = await registry.changing([to], [source], async (nameLease: Lease, tableLease: Lease) => {
    const named = await warehouse.find(from);
    if (named?.kind !== 'table' || named.entry?.kind === 'external') return undefined;
    const table = await warehouse.open(named, { forWriting: true });
    if (!table) return false;
    refuseIfPublished(table, 'renaming it would move the files that Spark reads', environment.settings);
    await refuseTaken(renaming, to);
    if (await holdsAnything(target, environment)) throw folderTaken(target);
    // An entry means nothing until its folder is there.
    await registry.write(to, named.entry ?? { kind: 'managed' }, nameLease);
    const moved = await tableLease.rename(source, target, nameLease).catch(async (error) => {
      // The folder may have moved before the failure, and then the statement has taken effect.
      const there = await openTable(target, { name: displayName(to), forWriting: true }, environment).catch(() => {});
      return (table.id !== undefined && there?.id === table.id) || Promise.reject(error);
    });
    if (moved) return true;
    await refuseTaken(renaming, to);
    throw folderTaken(target);
  });
  if (outcome) await clearUp(renaming, from, target).catch(() => {});
  return outcome;
}

/** What is left after the folder has moved does no harm: the old entry, and the leases that moved along. */
async function clearUp(
  { warehouse, registry, environment }: Renaming,
  from: Identifier,
  location: string,
): Promise<void> {
  const storage = await environment.storageFor(location);
  await withLease({ storage, location }, 'exclusive', (lease) => lease.revokeOthers());
  await storage.deleteFolderIfEmpty(location);
  const isFree = async () => !(await warehouse.open((await warehouse.find(from)) as Place, { forWriting: true }));
  await registry.update(from, async (entry) => (entry?.kind === 'managed' && (await isFree()) ? undefined : entry));
}

/** False if there is no such table. */
export async function renameTable(renaming: Renaming, from: Identifier, to: Identifier): Promise<boolean> {
  const { warehouse } = renaming;
  for (;;) {
    const named = await warehouse.find(from);
    if (named?.kind !== 'table' || !(await warehouse.exists(named))) return false;
    await warehouse.finishDrop(to);
    await refuseTaken(renaming, to);
    const outcome = await (named.entry?.kind === 'external' ? renameEntry : renameFolder)(renaming, from, to);
    if (outcome !== undefined) return outcome;
  }
}
