import { hasCode, UnshuffleError, unsupported } from '../../errors/error.js';
import { didYouMean } from '../../errors/suggest.js';
import type { Relation } from '../../plan/relation.js';
import type { Options } from '../../plan/syntax/query.js';
import { isLocal, joinPath } from '../../storage/index.js';
import { hasLogFolder, holdsAnything, isTextFormat, openTable } from '../formats.js';
import { refuseDroppingPublished } from '../publications.js';
import type { OpenOptions, Table, TableEnvironment } from '../table.js';
import { deleteTable } from './delete-table.js';
import type { Entry } from './entry.js';
import { CATALOG, databaseFolder, displayName, type Identifier, isValidName, managedFolder } from './names.js';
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
}

export type View = Extract<Relation, { kind: 'view' }> & {
  readonly name: string;
  /** Absent for a temporary view. */
  readonly id?: Identifier | undefined;
};

export type Purpose = Pick<OpenOptions, 'asOf' | 'forWriting'>;

const ownsFiles = (named: Place | View): boolean => named.kind === 'table' && named.entry?.kind !== 'external';

export function alreadyExists(name: string, advice = 'Drop it first, or choose another name.'): UnshuffleError {
  return new UnshuffleError('TABLE_OR_VIEW_ALREADY_EXISTS', `\`${name}\` already exists. ${advice}`);
}

/**
 * The databases, tables and views that outlive the process. A folder with a log is a table with or without an entry;
 * its entry keeps it one when another program's overwrite removes the log.
 */
export class Warehouse {
  readonly #environment: TableEnvironment;
  readonly #registry: Registry;

  constructor(environment: TableEnvironment) {
    this.#environment = environment;
    this.#registry = new Registry(environment);
  }

  /** Undefined for a name that nothing could have. */
  async find(id: Identifier): Promise<Place | View | undefined> {
    if (!isValidName(id.database) || !isValidName(id.name)) return undefined;
    const { warehouse } = this.#environment;
    const entry = await this.#registry.get(id);
    const name = displayName(id);
    if (entry?.kind === 'view') {
      const query = { kind: 'sql', text: entry.text } as const;
      return { kind: 'view', name, id, query, columns: entry.columns, database: `${CATALOG}.${entry.database}` };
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
    if (isTextFormat(format)) {
      throw unsupported(
        `This statement on the ${format} table ${name}`,
        'Copy it to Parquet with CREATE TABLE ... AS SELECT.',
      );
    }
    const needsLog = id && !entry;
    if (entry?.kind === 'dropped' || (needsLog && !(await hasLogFolder(location, this.#environment)))) return undefined;
    const table = await openTable(location, { name, format, declared, ...purpose }, this.#environment);
    return needsLog && table?.version === undefined ? undefined : table;
  }

  /** Whether a name is taken, even by a table that cannot be read. */
  async exists(named: Place | View): Promise<boolean> {
    if (named.kind === 'view' || named.entry?.kind === 'external') return true;
    if (named.entry?.kind === 'managed') return holdsAnything(named.location, this.#environment);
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

  /** Records a name. Unless it `replaces` an entry, it fails if a rival took the name for something else. */
  async register(id: Identifier, entry: Entry, replaces: boolean): Promise<void> {
    const inside = `${this.#environment.warehouse}/`;
    const stored =
      entry.kind === 'external' && entry.location.startsWith(inside)
        ? { ...entry, location: entry.location.slice(inside.length) }
        : entry;
    if (replaces) return this.#registry.put(id, stored);
    if (await this.#registry.add(id, stored)) return;
    const identity = (of?: Entry): unknown => (of?.kind === 'external' ? of.location : of?.kind === 'managed');
    if (!identity(stored) || identity(await this.#registry.get(id)) !== identity(stored))
      throw alreadyExists(displayName(id));
  }

  /** The name goes first, in one step, so a drop that is cut short never leaves part of a table to be read. */
  async drop(id: Identifier, named: Place | View): Promise<void> {
    await this.#checkDroppable(named);
    const folder = managedFolder(this.#environment.warehouse, id);
    if (ownsFiles(named)) {
      await this.#registry.put(id, { kind: 'dropped', deleting: true });
      await this.finishDrop(id);
    } else if (named.kind === 'table' && named.location === folder) {
      await this.#registry.put(id, { kind: 'dropped', deleting: false });
    } else {
      await this.#registry.remove(id);
    }
  }

  async finishDrop(id: Identifier): Promise<void> {
    const folder = managedFolder(this.#environment.warehouse, id);
    await deleteTable(folder, await this.#environment.storageFor(folder));
    await this.#registry.remove(id);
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

  /** False if it exists. */
  async createDatabase(database: string, comment?: string): Promise<boolean> {
    return (
      !(await this.databases()).includes(database) && this.#registry.add({ database }, { kind: 'database', comment })
    );
  }

  async dropDatabase(database: string): Promise<void> {
    const everything = (await Promise.all((await this.databases()).map((each) => this.list(each)))).flat();
    const external = everything.flatMap((named) =>
      named.kind === 'table' && named.entry?.kind === 'external' ? [named.location] : [],
    );
    // A LOCATION inside the database's folder looks like one of its own tables, but its files must stay.
    const doomed = (await this.list(database)).filter(
      (named) => named.kind === 'view' || named.entry || !external.includes(named.location),
    );
    for (const named of doomed) await this.#checkDroppable(named);
    for (const named of doomed) if (named.id) await this.drop(named.id, named);
    await this.#registry.remove({ database });
    const folder = databaseFolder(this.#environment.warehouse, database);
    await (await this.#environment.storageFor(folder)).deleteFolderIfEmpty(folder);
  }

  async #checkDroppable(named: Place | View): Promise<void> {
    if (named.kind === 'view' || !ownsFiles(named)) return;
    // A table too damaged to open can still be dropped, but a storage that failed to answer may hide a publication.
    const table = await this.open(named, { forWriting: true }).catch((error) =>
      hasCode(error, 'STORAGE_ERROR', 'STORAGE_FAILED') ? Promise.reject(error) : undefined,
    );
    if (table) refuseDroppingPublished(table, this.#environment.settings);
  }
}
