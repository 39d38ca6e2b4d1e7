import { AsyncLocalStorage } from 'node:async_hooks';
import { UnshuffleError, unsupported } from '../../errors/error.js';
import { didYouMean } from '../../errors/suggest.js';
import { functionKind } from '../../functions/index.js';
import type { Relation } from '../../plan/relation.js';
import type { Routine } from '../../plan/routine.js';
import type { Source } from '../../plan/source.js';
import type { ReadQuery, TimeTravel } from '../../plan/syntax/query.js';
import type { TableName } from '../../plan/syntax/statement.js';
import { type CatalogSettings, catalogSettings } from '../../settings/catalogs.js';
import { checkOptions } from '../../settings/options.js';
import { absolutePath } from '../../storage/index.js';
import { isTextFormat, parseFormat, tableFormat } from '../formats.js';
import { readOnly } from '../iceberg/table-format.js';
import type { Table, TableEnvironment } from '../table.js';
import { CATALOG, DEFAULT_DATABASE, displayName, functionName, isValidName, pathOf, splitName } from './names.js';
import { noTableAt, readPath } from './read.js';
import { type Place, type Purpose, type View, Warehouse } from './warehouse.js';

/** What a name stands for. A table's place may yet be empty. */
export type Named = Place | View;

/** What some work looked up, directly or through views and functions. */
export interface UsedNames {
  readonly views: View[];
  readonly temporaryFunctions: Routine[];
}

/** A session's names: its temporary views and functions and its current database, over the warehouse. */
export class Catalog {
  currentDatabase = DEFAULT_DATABASE;
  /** By lower-case name. */
  readonly temporaryViews = new Map<string, View>();
  readonly temporaryFunctions = new Map<string, Routine>();
  readonly warehouse: Warehouse;
  readonly #environment: TableEnvironment;
  readonly #watchers = new Set<AsyncLocalStorage<UsedNames>>();

  constructor(environment: TableEnvironment) {
    this.#environment = environment;
    this.warehouse = new Warehouse(environment);
  }

  /**
   * Undefined for a name that nothing could have. A lasting view's `database` is written `spark_catalog.db`,
   * which keeps a session's temporary views from changing what that view means.
   */
  async resolve(name: TableName, database = this.currentDatabase): Promise<Named | undefined> {
    const [first = ''] = name;
    const lasting = database.startsWith(`${CATALOG}.`);
    const temporary = name.length === 1 && !lasting ? this.temporaryViews.get(first.toLowerCase()) : undefined;
    if (temporary) return temporary;
    const folder = pathOf(name);
    // A database may be older than the format whose name it has.
    if (folder && !(isValidName(folder.path) && (await this.warehouse.databases()).includes(first.toLowerCase()))) {
      const { path, format } = folder;
      return { kind: 'table', name: path, location: absolutePath(path), format: parseFormat(format), options: {} };
    }
    const remote = this.#restCatalog(name);
    if (remote) {
      const { placeInCatalog } = await import('../iceberg/rest-catalog.js');
      return placeInCatalog(remote, name.slice(1), this.#environment);
    }
    return this.warehouse.find(splitName(name, lasting ? database.slice(CATALOG.length + 1) : database));
  }

  async relation(name: TableName, asOf?: TimeTravel, database?: string): Promise<Relation | undefined> {
    const named = await this.resolve(name, database);
    if (!named) return undefined;
    if (asOf && (named.kind === 'view' || isTextFormat(named.format))) {
      throw unsupported(`Time travel on ${named.name}`, 'Only Parquet, Delta and Iceberg tables have versions.');
    }
    if (named.kind === 'view') {
      for (const watcher of this.#watchers) watcher.getStore()?.views.push(named);
      return named;
    }
    const source = await this.source(named, asOf);
    return source && { kind: 'source', source };
  }

  /** Undefined only for a name in the warehouse that is free. */
  async source(place: Place, asOf?: TimeTravel): Promise<Source | undefined> {
    if (!isTextFormat(place.format)) return this.#open(place, { asOf });
    const { format = '', location, declared, options } = place;
    return readPath(
      { kind: 'read', format, paths: [], schema: declared?.schema, options },
      location,
      this.#environment,
      declared?.layout?.partitionBy,
    );
  }

  /** For suggestions, so it opens nothing. */
  async relationNames(): Promise<string[]> {
    return [...this.temporaryViews.keys(), ...(await this.warehouse.candidates(this.currentDatabase))];
  }

  /** A bare name is a temporary function, or else a built-in one, and only then one in the database. */
  async routine(name: string, database = this.currentDatabase): Promise<Routine | undefined> {
    const isLasting = database.startsWith(`${CATALOG}.`);
    const temporary = isLasting ? undefined : this.temporaryFunctions.get(name);
    if (temporary) for (const watcher of this.#watchers) watcher.getStore()?.temporaryFunctions.push(temporary);
    if (temporary || functionKind(name) || name === 'struct' || name === 'range') return temporary;
    return this.warehouse.functions.find(
      splitName(name.split('.'), isLasting ? database.slice(CATALOG.length + 1) : database),
    );
  }

  /** The temporary functions, and those of the current database. */
  async routines(): Promise<{ name: string; fullName: string }[]> {
    const stored = await this.warehouse.functions.list(this.currentDatabase);
    return [
      ...[...this.temporaryFunctions.keys()].map((name) => ({ name, fullName: name })),
      ...stored.map((id) => ({ name: id.name, fullName: functionName(id) })),
    ];
  }

  read(query: ReadQuery): Promise<Source[]> {
    checkOptions(query.options, 'reading', parseFormat(query.format));
    return Promise.all(query.paths.map((path) => readPath(query, path, this.#environment)));
  }

  /** A table with a log, or a folder of Parquet, that must exist. */
  async table(name: TableName, purpose?: Purpose): Promise<Table> {
    return (await this.#find(name, purpose)).table;
  }

  /** For a statement that changes the table. */
  async placeAndTable(name: TableName, purpose?: Purpose): Promise<{ place: Place; table: Table }> {
    const found = await this.#find(name, purpose);
    if (!tableFormat(found.table.format).create) throw readOnly(found.table.name);
    return found;
  }

  async #find(name: TableName, purpose?: Purpose): Promise<{ place: Place; table: Table }> {
    const named = await this.resolve(name);
    if (named?.kind === 'view') {
      throw new UnshuffleError('EXPECT_TABLE_NOT_VIEW', `${named.name} is a view, and this statement needs a table.`);
    }
    const table = named && (await this.#open(named, purpose));
    if (named && table) return { place: named, table };
    throw await this.notFound(name);
  }

  async notFound(name: TableName): Promise<UnshuffleError> {
    const id = splitName(name, this.currentDatabase);
    const hint =
      didYouMean(
        id.name,
        (await this.relationNames()).filter((other) => other !== id.name),
      ) || ' SHOW TABLES lists them.';
    return new UnshuffleError('TABLE_OR_VIEW_NOT_FOUND', `There is no table or view \`${displayName(id)}\`.${hint}`);
  }

  /** Gives the names that `work` looks up, along with its result. */
  async watchingNames<T>(work: () => Promise<T>): Promise<{ result: T } & UsedNames> {
    const watcher = new AsyncLocalStorage<UsedNames>();
    const used: UsedNames = { views: [], temporaryFunctions: [] };
    this.#watchers.add(watcher);
    try {
      return { result: await watcher.run(used, work), ...used };
    } finally {
      this.#watchers.delete(watcher);
      watcher.disable();
    }
  }

  /** Only the warehouse's names can be made, changed or dropped. */
  refuseInRestCatalog(name: TableName): void {
    if (this.#restCatalog(name)) throw readOnly(name.join('.'));
  }

  #restCatalog([first = '', ...rest]: TableName): CatalogSettings | undefined {
    return rest.length > 1 ? catalogSettings(this.#environment.settings.given(), first) : undefined;
  }

  async #open(place: Place, purpose?: Purpose): Promise<Table | undefined> {
    const table = await this.warehouse.open(place, purpose);
    if (table || (place.id && place.entry?.kind !== 'external')) return table;
    throw await noTableAt(place.location, place.format ?? 'parquet', this.#environment);
  }
}
