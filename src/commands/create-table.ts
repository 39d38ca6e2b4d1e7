import { UnshuffleError, unsupported } from '../errors/error.js';
import { NO_LAYOUT } from '../plan/layout.js';
import { schemaOf } from '../plan/logical.js';
import type { Command, CreateTable } from '../plan/syntax/statement.js';
import { checkOptions } from '../settings/options.js';
import { pathOf } from '../tables/catalog/names.js';
import { noTableAt } from '../tables/catalog/read.js';
import { isTextFormat, parseFormat, tableFormat } from '../tables/formats.js';
import { sameLayout } from '../tables/layout/change.js';
import type { Table } from '../tables/table.js';
import { findField, type Schema, sameType, typeName } from '../values/types.js';
import { commitWrite } from './commit.js';
import type { StatementContext } from './context.js';
import { define } from './definitions.js';
import { type Destination, folderTaken, namedDestination, openTarget, pathDestination } from './destination.js';
import { replaceWithin } from './partitions.js';
import { byName } from './save.js';

function checkAgainstLog(columns: Schema, table: Table): void {
  for (const { name, type } of columns) {
    const stored = findField(table.schema, name);
    if (stored && sameType(stored.type, type)) continue;
    throw new UnshuffleError(
      'TABLE_SCHEMA_MISMATCH',
      `\`${name}\` is declared ${typeName(type)}, but the table at ${table.location} has ${stored ? `it as ${typeName(stored.type)}` : 'no such column'}. Leave the columns out: the folder knows them.`,
    );
  }
}

/** Gives a name to the files in a folder, and writes nothing there. False if there are none. */
async function nameFolder(
  { place, register }: Destination,
  command: CreateTable,
  context: StatementContext,
): Promise<boolean> {
  const { columns, options } = command;
  const format = parseFormat(command.format ?? 'parquet');
  const layout = sameLayout(command.layout, NO_LAYOUT) ? undefined : command.layout;
  if (isTextFormat(format)) {
    if (layout?.bucketing) throw unsupported(`Bucketing a ${format} table`, 'Use parquet.');
    await context.catalog.source({ ...place, format, options, declared: { schema: columns } });
    await register(format, { schema: columns }, options);
    return true;
  }
  const defined = columns && define({ schema: columns, layout: command.layout }, format, context);
  const declared = { schema: defined?.schema, layout: layout && (defined?.layout ?? layout) };
  const { table } = await openTarget(
    { ...place, declared },
    tableFormat(format).isPlainFolder ? undefined : format,
    context,
  );
  if (!table) return false;
  if (table.version !== undefined) checkAgainstLog(columns ?? [], table);
  else if (!columns) define({ schema: table.schema, layout: layout ?? table.layout }, format, context);
  await register(table.format, table.version === undefined ? declared : {});
  return true;
}

async function createAt(destination: Destination, command: CreateTable, context: StatementContext): Promise<void> {
  const { place, taken, register } = destination;
  const { columns, layout, options, ifExists } = command;
  if (command.location !== undefined && !command.query && (await nameFolder(destination, command, context))) return;
  const target = await openTarget(place, command.format, context);
  const { table } = target;
  if (table && !taken && ifExists === 'ignore' && !place.id) return register(target.format);
  if (table && !taken && (ifExists !== 'replace' || place.id)) throw folderTaken(place, table);
  const query = command.query && (await context.analyze(command.query));
  const schema = query ? schemaOf(query) : columns;
  if (!schema) {
    const cause =
      command.location === undefined
        ? ''
        : ` ${(await noTableAt(place.location, target.format, context.environment)).message}`;
    throw new UnshuffleError(
      'UNABLE_TO_INFER_SCHEMA',
      `${place.name} needs columns, AS SELECT, or a LOCATION with data.${cause}`,
    );
  }
  const definition = define(
    { schema, layout, properties: { ...table?.properties, ...command.properties } },
    target.format,
    context,
  );
  const plan = query && byName(query, definition, context);
  const replaced = table && (() => replaceWithin([]));
  await commitWrite(target, { operation: table ? 'REPLACE' : 'CREATE', definition, plan, replaced, options }, context);
  await register(target.format);
}

export async function createTable(command: CreateTable, context: StatementContext): Promise<void> {
  if (command.columns && command.query) {
    throw new UnshuffleError(
      'INVALID_SQL_SYNTAX',
      'CREATE TABLE ... AS SELECT takes its columns from the query. Leave out their types, or create the table and then INSERT.',
    );
  }
  const folder = pathOf(command.table);
  const format = command.format ?? folder?.format;
  checkOptions(command.options, 'creating', format && parseFormat(format));
  if (folder)
    return createAt(pathDestination(folder.path), { ...command, format: command.format ?? folder.format }, context);
  const ifTaken = command.ifExists === 'replace' ? 'use' : command.ifExists;
  const destination = await namedDestination(command.table, { path: command.location, ifTaken }, context);
  if (destination) await createAt(destination, command, context);
}

/** Finds and records the layout of a folder that Spark wrote, and names it. */
export async function adopt(command: Extract<Command, { kind: 'adopt' }>, context: StatementContext): Promise<void> {
  const { path, table } = command;
  const { environment, signal } = context;
  const { place, register } = (await namedDestination(table, { path, ifTaken: 'error' }, context)) as Destination;
  const target = await openTarget(place, undefined, context);
  if (!target.table) throw await noTableAt(place.location, 'parquet', environment);
  const { adopt: findLayout, title } = tableFormat(target.format);
  if (!findLayout && Object.values(command.known).some(Boolean))
    throw unsupported(`Giving the layout of a ${title} table`, 'Leave it out: its log holds it.');
  await findLayout?.(place.location, environment, { ...command.known, name: place.name, signal });
  await register(target.format);
}
