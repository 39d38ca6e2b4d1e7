import { isDeepStrictEqual } from 'node:util';
import { hasCode, UnshuffleError, unsupported } from '../../errors/error.js';
import { didYouMean } from '../../errors/suggest.js';
import type { Relation } from '../../plan/relation.js';
import type { Options } from '../../plan/syntax/query.js';
import type { ViewNotes } from '../../plan/syntax/statement.js';
import { optionValue } from '../../settings/options.js';
import { isSamePlace } from '../../storage/identity.js';
import { isLocal, joinPath } from '../../storage/index.js';
import { deleteDropped, isDropped, markDropped } from '../drop.js';
import { hasLogFolder, holdsAnything, isTextFormat, openTable } from '../formats.js';
import type { LeasedFolder } from '../lease.js';
import { refuseIfPublished } from '../publications.js';
import type { OpenOptions, Table, TableEnvironment } from '../table.js';
import type { Entry } from './entry.js';
import { StoredFunctions } from './functions.js';
import {
  CATALOG,
  DEFAULT_DATABASE,
  databaseFolder,
  displayName,
  type Identifier,
  isValidName,
  managedFolder,
} from './names.js';
import { Registry } from './registry.js';

/** Where a table is, or would be. */
export interface Place {
  readonly kind: 'table';
  readonly name: string;
  /** Absent for a folder named by its path. */
  readonly id?: Identifier | undefined;
  readonly entry?: Entry | undefined;
  readonly location: string;
  /** Absent when the folder tells. */
  readonly format?: string | undefined;
  readonly declared?: OpenOptions['declared'];
  readonly options: Options;
  /** Present if another catalog has the table, and says what its folder holds. */
  readonly open?: ((purpose: Purpose) => Promise<Table>) | undefined;
}

export type View = Extract<Relation, { kind: 'view' }> & {
  readonly name: string;
  readonly notes?: ViewNotes | undefined;
  /** Absent for a temporary view. */
  readonly id?: Identifier | undefined;
};

export type Purpose = Pick<OpenOptions, 'asOf' | 'forWriting'>;

export function madeByRival(name: string): UnshuffleError {
  return new UnshuffleError('METADATA_CHANGED', `Another writer made ${name} first. Try again.`);
}

export function alreadyExists(name: string, advice = 'Drop it first, or choose another name.'): UnshuffleError {
  return new UnshuffleError('TABLE_OR_VIEW_ALREADY_EXISTS', `\`${name}\` already exists. ${advice}`);
}

/**
 * The databases, tables and views that outlive the process. A folder with a log is a table with or without an entry;
 * its entry keeps it one when another program's overwrite removes the log.
 */
export class Warehouse {
  readonly functions: StoredFunctions;
  readonly #environment: TableEnvironment;
  readonly #registry: Registry;

  constructor(environment: TableEnvironment) {
    this.#environment = environment;
    this.#registry = new Registry(environment);
    this.functions = new StoredFunctions(this.#registry);
  }

  /** Undefined for a name that nothing could have. */
  async find(id: Identifier): Promise<Place | View | undefined> {
    if (!isValidName(id.database) || !isValidName(id.name)) return undefined;
    const { warehouse } = this.#environment;
    const entry = await this.#registry.get(id);
    const name = displayName(id);
    if (entry?.kind === 'view') {
      const query = { kind: 'sql', text: entry.text } as const;
      return {
        kind: 'view',
        name,
        id,
        query,
        columns: entry.columns,
        schema: entry.schema,
        keepsTypes: true,
        notes: entry.notes,
        timeZone: entry.timeZone,
        database: `${CATALOG}.${entry.database}`,
      };
    }
    const place = { kind: 'table', name, id, entry, location: managedFolder(warehouse, id), options: {} } as const;
    if (entry?.kind === 'managed') return { ...place, options: entry.options ?? {} };
    if (entry?.kind !== 'external') return place;
    const { format, options, schema, layout } = entry;
    const isAbsolute = entry.location.startsWith('/') || !isLocal(entry.location);
    const location = isAbsolute ? entry.location : joinPath(warehouse, entry.location);
    return { ...place, location, format, options, declared: (schema || layout) && { schema, layout } };
  }

  async open(place: Place, purpose: Purpose = {}): Promise<Table | undefined> {
    const { id, entry, name, location, format, declared } = place;
    if (place.open) return place.open(purpose);
    if (isTextFormat(format)) {
      throw unsupported(
        `This statement on the ${format} table ${name}`,
        'Copy it to Parquet with CREATE TABLE ... AS SELECT.',
      );
    }
    const needsLog = id && !entry;
    if (entry?.kind === 'dropped' || (needsLog && !(await hasLogFolder(location, this.#environment)))) return undefined;
    const recursive = optionValue(place.options, 'recursiveFileLookup');
    const table = await openTable(location, { name, format, declared, recursive, ...purpose }, this.#environment);
    return needsLog && table?.version === undefined ? undefined : table;
  }

  /** Whether a name is taken, even by a table that cannot be read. */
  async exists(named: Place | View): Promise<boolean> {
    if (named.kind === 'view' || named.entry?.kind === 'external') return true;
    if (named.entry?.kind === 'managed') {
      return (
        (await holdsAnything(named.location, this.#environment)) && !(await isDropped(await this.#folderOf(named)))
      );
    }
    return this.open(named, { forWriting: true }).then(Boolean, () => true);
  }

  /** Every name that may be in use. */
  candidates(database: string): Promise<string[]> {
    return this.#registry.candidates(database);
  }

  async list(database: string): Promise<(Place | View)[]> {
    const found = await Promise.all(
      (await this.candidates(database)).map(async (name) => {
        const named = await this.find({ database, name });
        return named && (await this.exists(named)) ? [named] : [];
      }),
    );
    return found.flat();
  }

  /** Records a name. It fails if a rival has taken the name for something else, unless it `replaces` things of that kind. */
  async register(id: Identifier, entry: Entry, replaces: boolean): Promise<void> {
    const inside = `${this.#environment.warehouse}/`;
    const stored =
      entry.kind === 'external' && entry.location.startsWith(inside)
        ? { ...entry, location: entry.location.slice(inside.length) }
        : entry;
    await this.#registry.update(id, async (before) => {
      if (before?.kind === entry.kind && (replaces || entry.kind === 'managed')) return stored;
      const now = (await this.find(id)) as Place | View;
      const location = entry.kind === 'external' ? entry.location : managedFolder(this.#environment.warehouse, id);
      const isSameFolder = entry.kind !== 'view' && now.kind === 'table' && isSamePlace(now.location, location);
      if (isSameFolder && entry.kind === 'managed' && before?.kind === 'external') return before;
      if (isSameFolder || !(await this.exists(now))) return stored;
      // A view has written nothing yet, so its statement can be redone.
      if (entry.kind === 'view') throw madeByRival(now.name);
      // The rival's entry hides the new table's folder, which would turn up as a table once that was dropped.
      if (entry.kind === 'managed' && !replaces) await this.#discard(location);
      throw alreadyExists(now.name);
    });
    // A rival may have dropped the database, having found it empty.
    if (id.database !== DEFAULT_DATABASE) await this.createDatabase(id.database);
  }

  /** False if there is no such table. */
  async rename(from: Identifier, to: Identifier): Promise<boolean> {
    const { renameTable } = await import('./rename.js');
    return renameTable({ warehouse: this, registry: this.#registry, environment: this.#environment }, from, to);
  }

  /** Changes the properties that were given along with a name for someone's folder. */
  changeProperties(id: Identifier, change: (properties: Table['properties']) => Table['properties']): Promise<void> {
    return this.#registry.update(id, async (entry) =>
      entry?.kind === 'external' && entry.properties ? { ...entry, properties: change(entry.properties) } : entry,
    );
  }

  /** Looks at what a name stands for, and gives a function that drops it. That is false if a rival has dropped it first. */
  async prepareDrop(id: Identifier, named: Place | View): Promise<() => Promise<boolean>> {
    if (named.kind === 'table' && named.entry?.kind === 'external' && named.entry.owned) {
      return async () => {
        // The name goes last, so that a DROP that is cut short can be run again.
        await (await import('../text/index.js')).deletePartFiles(await this.#folderOf(named));
        return this.#forget(id, named);
      };
    }
    if (named.kind === 'view' || named.entry?.kind === 'external') return () => this.#forget(id, named);
    const tableId = await this.#checkDroppable(named);
    return async () => {
      const folder = await this.#folderOf(named);
      const isSameTable = async (): Promise<boolean> => {
        const now = (await this.find(id)) as Place | View;
        if (now.kind === 'view' || now.entry?.kind === 'external') return false;
        return (await this.#checkDroppable(now)) === tableId && (tableId !== undefined || (await this.exists(now)));
      };
      if (await folder.storage.deleteIfLink?.(folder.location)) {
        await this.#forgetManaged(id, async () => !(await holdsAnything(folder.location, this.#environment)));
        return true;
      }
      const dropped = await markDropped(folder, isSameTable);
      await this.finishDrop(id).catch((error) => {
        if (!hasCode(error, 'FOLDER_IN_USE')) throw error;
        const message = `${named.name} is dropped, but a write to it is under way, so its files stay until the name is next dropped or created.`;
        process.emitWarning(message, { code: 'UNSHUFFLE_DROP_UNFINISHED' });
      });
      await folder.storage.deleteFolderIfEmpty(folder.location);
      return dropped;
    };
  }

  /** Deletes what is left of a table whose DROP was cut short or is under way. */
  async finishDrop(id: Identifier): Promise<void> {
    const folder = await this.#folderOf({ location: managedFolder(this.#environment.warehouse, id) });
    // An earlier release marked it in the catalog alone.
    const isMarked = (entry: Entry | undefined): boolean => entry?.kind === 'dropped' && entry.deleting;
    if (isMarked(await this.#registry.get(id))) {
      if (!(await folder.storage.deleteIfLink?.(folder.location)))
        await markDropped(folder, async () => isMarked(await this.#registry.get(id)));
      await this.#registry.update(id, async (entry) => (isMarked(entry) ? undefined : entry));
    }
    if (!(await isDropped(folder))) return;
    await this.#forgetManaged(id, () => isDropped(folder));
    await deleteDropped(folder);
  }

  databases(): Promise<string[]> {
    return this.#registry.databases();
  }

  /** Gives a database's name in lower case. */
  async requireDatabase(name: string): Promise<string> {
    const databases = await this.databases();
    if (databases.includes(name.toLowerCase())) return name.toLowerCase();
    const hint = didYouMean(name, databases);
    throw new UnshuffleError(
      'SCHEMA_NOT_FOUND',
      `There is no database \`${name}\`. Make it with CREATE DATABASE.${hint}`,
    );
  }

  async describeDatabase(database: string): Promise<{ location: string; comment: string | undefined }> {
    const entry = await this.#registry.get({ database });
    const location = databaseFolder(this.#environment.warehouse, database);
    return { location, comment: entry?.kind === 'database' ? entry.comment : undefined };
  }

  /** False if it exists. */
  async createDatabase(database: string, comment?: string): Promise<boolean> {
    return (
      !(await this.databases()).includes(database) && this.#registry.add({ database }, { kind: 'database', comment })
    );
  }

  /** Drops what the database holds if `cascade`. False if it is not empty then, and so stays. */
  async dropDatabase(database: string, cascade: boolean): Promise<boolean> {
    const everything = (await Promise.all((await this.databases()).map((each) => this.list(each)))).flat();
    const external = everything.flatMap((named) =>
      named.kind === 'table' && named.entry?.kind === 'external' ? [named.location] : [],
    );
    // A LOCATION inside the database's folder looks like one of its own tables, but its files must stay.
    const isOwn = (named: Place | View): boolean =>
      named.kind === 'view' || Boolean(named.entry) || !external.some((path) => isSamePlace(path, named.location));
    const drops = (await this.functions.list(database)).map((id) => () => this.functions.remove(id));
    if (drops.length > 0 && !cascade) return false;
    for (const named of (await this.list(database)).filter(isOwn)) {
      if (!cascade) return false;
      if (named.id) drops.push(await this.prepareDrop(named.id, named));
    }
    for (const drop of drops) await drop();
    for (const name of await this.candidates(database)) await this.finishDrop({ database, name });
    await this.#registry.remove({ database });
    // A rival that registers a name after this look makes the database again itself.
    if ((await this.list(database)).some(isOwn)) {
      await this.#registry.add({ database }, { kind: 'database' });
      return false;
    }
    const folder = databaseFolder(this.#environment.warehouse, database);
    await (await this.#environment.storageFor(folder)).deleteFolderIfEmpty(folder);
    return true;
  }

  async #discard(location: string): Promise<void> {
    const folder = await this.#folderOf({ location });
    await markDropped(folder, async () => true);
    await deleteDropped(folder);
  }

  #forgetManaged(id: Identifier, isGone: () => Promise<boolean>): Promise<void> {
    return this.#registry.update(id, async (entry) =>
      entry?.kind === 'managed' && (await isGone()) ? undefined : entry,
    );
  }

  /** Drops a view, or a table whose files are someone else's. */
  async #forget(id: Identifier, named: Place | View): Promise<boolean> {
    const hidesFolder =
      named.kind === 'table' && isSamePlace(named.location, managedFolder(this.#environment.warehouse, id));
    let isSame = false;
    await this.#registry.update(id, async (entry) => {
      isSame = isDeepStrictEqual(await this.find(id), named);
      if (!isSame) return entry;
      return hidesFolder ? { kind: 'dropped', deleting: false } : undefined;
    });
    return isSame;
  }

  /** Gives the table's id. */
  async #checkDroppable(place: Place): Promise<string | undefined> {
    // A table too damaged to open can still be dropped, but a storage that failed to answer may hide a publication.
    const table = await this.open(place, { forWriting: true }).catch((error) =>
      hasCode(error, 'STORAGE_ERROR', 'STORAGE_FAILED') ? Promise.reject(error) : undefined,
    );
    // The record goes with the table, so nothing would guard a cluster against the next table in its folder.
    if (table)
      refuseIfPublished(table, 'dropping it would delete the files that Spark reads', this.#environment.settings);
    return table?.id;
  }

  async #folderOf({ location }: Pick<Place, 'location'>): Promise<LeasedFolder> {
    return { location, storage: await this.#environment.storageFor(location) };
  }
}
