import { UnshuffleError, unsupported } from '../errors/error.js';
import type { Command } from '../plan/syntax/statement.js';
import { checkName, DEFAULT_DATABASE, pathOf } from '../tables/catalog/names.js';
import type { StatementContext } from './context.js';
import { forgetStatistics } from './statistics.js';

type Of<Kind> = Extract<Command, { kind: Kind }>;

export async function createDatabase(
  { name, ifNotExists, comment }: Of<'createDatabase'>,
  { catalog }: StatementContext,
): Promise<void> {
  if (pathOf([name, 'table']))
    throw unsupported(`A database named ${name}`, `${name}.\`path\` names a folder, so choose another name.`);
  if ((await catalog.warehouse.createDatabase(checkName(name), comment)) || ifNotExists) return;
  throw new UnshuffleError(
    'SCHEMA_ALREADY_EXISTS',
    `The database \`${name}\` exists. Add IF NOT EXISTS, or choose another name.`,
  );
}

export async function dropDatabase(
  { name, ifExists, cascade }: Of<'dropDatabase'>,
  { catalog }: StatementContext,
): Promise<void> {
  const { warehouse } = catalog;
  if (ifExists && !(await warehouse.databases()).includes(name.toLowerCase())) return;
  const database = await warehouse.requireDatabase(name);
  if (database === DEFAULT_DATABASE) throw unsupported('Dropping the default database', 'Drop its tables one by one.');
  if (await warehouse.dropDatabase(database, cascade)) return;
  throw new UnshuffleError(
    'SCHEMA_NOT_EMPTY',
    cascade
      ? `Another writer made a table or view in \`${name}\` while it was being dropped. Run it again to drop that too.`
      : `The database \`${name}\` has tables, views or functions. Add CASCADE to drop them too.`,
  );
}

export async function drop(
  { object, name, ifExists }: Of<'drop'>,
  { catalog, environment }: StatementContext,
): Promise<void> {
  catalog.refuseInRestCatalog(name);
  const named = await catalog.resolve(name);
  if (!named || (named.id && !(await catalog.warehouse.exists(named)))) {
    if (named?.id) await catalog.warehouse.finishDrop(named.id);
    if (ifExists) return;
    throw await catalog.notFound(name);
  }
  if (!named.id) {
    if (named.kind === 'table')
      throw unsupported('Dropping a folder', 'It has no name to forget, and its files are yours to delete.');
    catalog.temporaryViews.delete(named.name);
    return;
  }
  if (named.kind !== object) {
    throw new UnshuffleError(
      'WRONG_COMMAND_FOR_OBJECT_TYPE',
      `\`${named.name}\` is a ${named.kind}. Use DROP ${named.kind.toUpperCase()}.`,
    );
  }
  const dropIt = await catalog.warehouse.prepareDrop(named.id, named);
  if (named.kind === 'table') await forgetStatistics(named, environment);
  if (!(await dropIt()) && !ifExists) throw await catalog.notFound(name);
}
