import { UnshuffleError, unsupported } from '../errors/error.js';
import { schemaOf } from '../plan/logical.js';
import type { Command, CreateTable } from '../plan/syntax/statement.js';
import { checkOptions } from '../settings/options.js';
import { checkProperties } from '../settings/properties.js';
import { pathOf } from '../tables/catalog/names.js';
import { noTableAt } from '../tables/catalog/read.js';
import { isTextFormat, tableFormat } from '../tables/formats.js';
import { optionsAsProperties } from '../tables/properties.js';
import { byName } from './columns.js';
import { commitWrite } from './commit.js';
import type { StatementContext } from './context.js';
import { define } from './definitions.js';
import { type Destination, folderTaken, namedDestination, openTarget, pathDestination } from './destination.js';
import { nameFolder } from './name-folder.js';
import { replaceWithin } from './partitions.js';
import { subjectOf } from './subject.js';
import { checkCodec, formatOf, refuseTwoPaths, tableOptions, tableProperties } from './table-options.js';
import { createTextTable } from './text-tables.js';

async function createAt(destination: Destination, command: CreateTable, context: StatementContext): Promise<void> {
  const { place, taken, register } = destination;
  const { columns, layout, ifExists } = command;
  if (command.location !== undefined && !command.query && (await nameFolder(destination, command, context))) return;
  const format = command.format ?? place.format;
  if (isTextFormat(format)) return createTextTable(destination, { ...command, format }, context);
  const target = await openTarget(place, command.format, context);
  const { table } = target;
  if (table && !taken && ifExists === 'ignore' && !place.id) return register(target.format);
  if (table && !taken && (ifExists !== 'replace' || place.id)) throw folderTaken(place, table);
  checkProperties(command.properties, target.format);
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
  const options = { ...tableOptions(place, table), ...command.options };
  const properties = { ...tableProperties(place, table), ...command.properties, ...optionsAsProperties(options) };
  const definition = define({ schema, layout, properties }, target.format, context);
  const plan = query && byName(query, definition, context);
  const replaced = table && (() => replaceWithin([]));
  await commitWrite(target, { operation: table ? 'REPLACE' : 'CREATE', definition, plan, replaced, options }, context);
  // The entry repeats the options, so that a release that would ignore them refuses the name in any format.
  await register(target.format, { options });
}

export async function createTable(command: CreateTable, context: StatementContext): Promise<void> {
  if (command.columns && command.query) {
    throw new UnshuffleError(
      'INVALID_SQL_SYNTAX',
      'CREATE TABLE ... AS SELECT takes its columns from the query. Leave out their types, or create the table and then INSERT.',
    );
  }
  const folder = pathOf(command.table);
  const format = formatOf(command.format, folder);
  checkOptions(command.options, 'creating', format);
  if (!isTextFormat(format)) checkCodec(command.options);
  const { path, ...options } = command.options;
  refuseTwoPaths(folder?.path, command.location, path);
  if (command.mustExist) await subjectOf(command.table, context);
  if (folder)
    return createAt(pathDestination(folder.path), { ...command, options, format, location: undefined }, context);
  const ifTaken = command.ifExists === 'replace' ? 'use' : command.ifExists;
  const destination = await namedDestination(command.table, { path: command.location, ifTaken }, context);
  if (destination) await createAt(destination, { ...command, options, format }, context);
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
