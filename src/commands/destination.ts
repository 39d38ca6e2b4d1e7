import { UnshuffleError } from '../errors/error.js';
import type { Options } from '../plan/syntax/query.js';
import type { TableName } from '../plan/syntax/statement.js';
import { optionValue } from '../settings/options.js';
import { isSamePlace } from '../storage/identity.js';
import { absolutePath } from '../storage/index.js';
import { checkName, type Identifier, splitName } from '../tables/catalog/names.js';
import { alreadyExists, madeByRival, type Place, type View } from '../tables/catalog/warehouse.js';
import { isDropped } from '../tables/drop.js';
import { isTextFormat, openTable, parseFormat } from '../tables/formats.js';
import type { OpenOptions, Table, TableDefinition } from '../tables/table.js';
import type { Target } from './commit.js';
import type { StatementContext } from './context.js';
import { tableProperties } from './table-options.js';

/** A name that is about to be given to a table or view, and what has it now. */
export interface Claim {
  readonly id: Identifier;
  readonly named: Place | View;
  readonly taken: boolean;
}

export async function claimName(name: TableName, { catalog }: StatementContext): Promise<Claim> {
  const { warehouse } = catalog;
  catalog.refuseInRestCatalog(name);
  const spelt = splitName(name, catalog.currentDatabase);
  const id = { name: checkName(spelt.name), database: await warehouse.requireDatabase(spelt.database) };
  await warehouse.finishDrop(id);
  const named = (await warehouse.find(id)) as Place | View;
  return { id, named, taken: await warehouse.exists(named) };
}

/** Where a write goes: a folder, with or without a name for it. */
export interface Destination {
  readonly place: Place;
  /** Whether the name is in use. A path has none. */
  readonly taken: boolean;
  /** Records the name, if it is new, stands for another folder, or is described anew. */
  register(format: string, description?: Description): Promise<void>;
}

/** What a CREATE TABLE said that the catalog has to keep. */
type Description = OpenOptions['declared'] & {
  readonly options: Options;
  readonly properties?: TableDefinition['properties'];
};

export function pathDestination(path: string): Destination {
  return {
    place: { kind: 'table', name: path, location: absolutePath(path), options: {} },
    taken: false,
    register: async () => {},
  };
}

/** With a `path`, the name is to stand for that folder. Undefined if the name is taken and that is to be ignored. */
export async function namedDestination(
  name: TableName,
  { path, ifTaken }: { readonly path: string | undefined; readonly ifTaken: 'error' | 'ignore' | 'use' },
  context: StatementContext,
): Promise<Destination | undefined> {
  const { id, named, taken } = await claimName(name, context);
  if (taken && ifTaken === 'ignore') return undefined;
  if (named.kind === 'view') throw alreadyExists(named.name, 'It is a view: drop that first, or choose another name.');
  if (taken && ifTaken === 'error') {
    throw alreadyExists(
      named.name,
      "Replace it with CREATE OR REPLACE TABLE or mode 'overwrite', or choose another name.",
    );
  }
  const location = path === undefined ? named.location : absolutePath(path);
  const moved = !isSamePlace(location, named.location);
  if (moved && taken && named.entry?.kind !== 'external') {
    throw alreadyExists(
      named.name,
      `Its files are in ${named.location}, not ${location}. Drop it first, or leave the path out.`,
    );
  }
  const external = taken ? named.entry?.kind === 'external' : path !== undefined;
  return {
    place:
      moved || !taken
        ? { kind: 'table', name: named.name, location, options: {}, ...(!external && { id, entry: named.entry }) }
        : named,
    taken: taken && !moved,
    async register(format, description) {
      const isKnown = taken && !moved;
      if (isKnown && !description && !named.declared) return;
      // After a write the log has the columns and the layout, and the entry keeps the rest.
      const kept = isKnown
        ? { options: named.options, properties: tableProperties(named, undefined) }
        : { options: {} };
      const { options, ...rest } = description ?? kept;
      // Only an entry can keep the format of a table that has no log, so a managed one is an external one that we own.
      const isOwned = isKnown
        ? named.entry?.kind === 'external' && named.entry.owned
        : !external && isTextFormat(format);
      const entry =
        external || isOwned
          ? ({ kind: 'external', location, format, options, ...rest, ...(isOwned && { owned: true }) } as const)
          : ({ kind: 'managed', ...(Object.keys(options).length > 0 && { options }) } as const);
      await context.catalog.warehouse.register(id, entry, taken);
    },
  };
}

/** Opens whatever table a destination's folder holds, named or not. */
export async function openTarget(
  place: Place,
  formatName: string | undefined,
  context: StatementContext,
  { forWriting } = { forWriting: true },
): Promise<Target> {
  const { name, location, declared } = place;
  const format = formatName === undefined ? place.format : parseFormat(formatName);
  if (isTextFormat(place.format)) checkFormat({ name, format: place.format }, format);
  const recursive = optionValue(place.options, 'recursiveFileLookup');
  const table = await openTable(location, { name, declared, recursive, forWriting }, context.environment);
  if (!table && (await isDropped({ location, storage: await context.environment.storageFor(location) }))) {
    const message = `The table in ${location} is being dropped. Try again; if its DROP TABLE was cut short, run that again first.`;
    throw new UnshuffleError('METADATA_CHANGED', message);
  }
  if (table) checkFormat(table, format);
  return { name, location, table, format: table?.format ?? format ?? 'parquet' };
}

export function checkFormat({ name, format }: Pick<Table, 'name' | 'format'>, asked: string | undefined): void {
  if (asked === undefined || asked === format) return;
  throw new UnshuffleError(
    'TABLE_FORMAT_MISMATCH',
    `${name} is a ${format} table and cannot be written as ${asked}. Use format ${format}, or another folder.`,
  );
}

/** The refusal of a new table whose folder already holds one. */
export function folderTaken({ name, location, id, entry }: Place, found: Table): UnshuffleError {
  if (id && entry?.kind !== 'dropped' && found.version !== undefined) return madeByRival(name);
  const keep = id
    ? 'Take them on with `unshuffle adopt`, or move them away.'
    : "Choose another path, or mode 'overwrite' or 'append'.";
  return new UnshuffleError(
    id ? 'LOCATION_ALREADY_EXISTS' : 'PATH_ALREADY_EXISTS',
    `${location} already holds a table's files. ${keep}`,
  );
}
