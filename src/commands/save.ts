import { UnshuffleError } from '../errors/error.js';
import type { WriteResult } from '../plan/action.js';
import { NO_LAYOUT } from '../plan/layout.js';
import { schemaOf } from '../plan/logical.js';
import type { Save } from '../plan/syntax/statement.js';
import { checkOptions, invalidOptions, optionValue } from '../settings/options.js';
import { layoutClauses } from '../sql/index.js';
import { pathOf } from '../tables/catalog/names.js';
import { isTextFormat, openTable, tableFormat } from '../tables/formats.js';
import { changeLayout, sameLayout } from '../tables/layout/change.js';
import type { RowSource } from '../tables/row-source.js';
import type { Table, TableDefinition } from '../tables/table.js';
import { type Field, findField, type Schema, sameType } from '../values/types.js';
import { byName, checkByName, listed, mergeSchemas, withTypesFound } from './columns.js';
import { commitWrite, type Target } from './commit.js';
import type { StatementContext } from './context.js';
import { define } from './definitions.js';
import { type Destination, folderTaken, namedDestination, openTarget, pathDestination } from './destination.js';
import { overwritesDynamically, partitionFields, replaceWithin, replaceWritten } from './partitions.js';
import { replaceWhereOption, saveReplacing } from './rows/replace-where.js';
import { formatOf, refuseTwoPaths, tableOptions } from './table-options.js';
import { saveTextTable } from './text-tables.js';

/** A table's columns, grown by `mergeSchema`, once the incoming ones are known to fit them. */
function keptSchema({ options, mode }: Save, table: Table, incoming: Schema): Schema {
  const merges = optionValue(options, 'mergeSchema');
  const own = withTypesFound(table, ({ name }) => findField(incoming, name));
  const schema = merges ? mergeSchemas(own, incoming) : own;
  const option =
    mode === 'overwrite' && !tableFormat(table.format).isPlainFolder ? 'mergeSchema or overwriteSchema' : 'mergeSchema';
  checkByName(
    incoming,
    schema,
    table.name,
    `Add it with ALTER TABLE ADD COLUMNS or the option ${option}, or leave it out.`,
    merges,
  );
  const missing = (merges ? partitionFields(table) : schema).filter(({ name }) => !findField(incoming, name));
  if (missing.length === 0) return schema;
  throw new UnshuffleError(
    'INCOMPATIBLE_DATA_FOR_TABLE',
    `The rows lack ${listed(missing)}, which ${table.name} has. Add a value or NULL for each${merges ? '' : `, or use the option ${option}`}.`,
  );
}

function appendedDefinition(command: Save, table: Table, incoming: Schema, context: StatementContext): TableDefinition {
  if (!sameLayout(changeLayout(table.layout, command.layout), table.layout)) {
    const advice =
      command.mode === 'overwrite'
        ? 'To replace the whole table, give the option partitionOverwriteMode=static.'
        : table.version === undefined
          ? 'If it is bucketed, take it on with `unshuffle adopt` first.'
          : 'Change it with OPTIMIZE, or overwrite the whole table.';
    throw new UnshuffleError(
      'TABLE_LAYOUT_MISMATCH',
      `${table.name} is ${layoutClauses(table.layout).join(' ') || 'not laid out'}, and ${command.mode === 'overwrite' ? 'an overwrite of part of it keeps' : 'rows that are added keep'} that layout: give none. ${advice}`,
    );
  }
  if (command.mode === 'overwrite' && optionValue(command.options, 'overwriteSchema')) {
    throw invalidOptions(
      'A dynamic overwrite keeps the columns. Leave out overwriteSchema, or give partitionOverwriteMode=static.',
    );
  }
  const schema = keptSchema(command, table, incoming);
  return schema.some((field, index) => field !== table.schema[index])
    ? define({ schema, layout: table.layout, properties: table.properties }, table.format, context)
    : table;
}

/** A column that outlives an overwrite keeps what was declared of it. */
function withDeclarations(field: Field, table: Table | undefined): Field {
  const { maxLength, ...declared } = findField(table?.schema ?? [], field.name) ?? field;
  return { ...declared, ...field, ...(field.type.kind === 'string' && maxLength !== undefined && { maxLength }) };
}

function replacedDefinition(
  command: Save,
  { name, table, format }: Target,
  incoming: Schema,
  context: StatementContext,
): TableDefinition {
  const { layout: change, options } = command;
  // Where other engines share the log, we change the columns as they do: only when asked to.
  const replacesColumns = optionValue(options, 'overwriteSchema') ?? tableFormat(format).isPlainFolder;
  const schema =
    table && !replacesColumns
      ? keptSchema(command, table, incoming)
      : incoming.map((field) => withDeclarations(field, table));
  const kept = table?.layout ?? NO_LAYOUT;
  const layout = changeLayout(kept, change);
  const inherited = [
    ...(change.partitionBy ? [] : layout.partitionBy),
    ...(change.bucketing ? [] : (layout.bucketing?.columns ?? [])),
    ...(change.sortBy ? [] : layout.sortBy),
    ...(change.clusterBy ? [] : layout.clusterBy),
  ];
  const lost = inherited.find((column) => !findField(schema, column));
  if (lost !== undefined) {
    throw new UnshuffleError(
      'COLUMN_NOT_DEFINED_IN_TABLE',
      `An overwrite keeps the layout of ${name}, ${layoutClauses(kept).join(' ')}, but the rows have no \`${lost}\`. Give a new layout, or use CREATE OR REPLACE TABLE.`,
    );
  }
  return define({ schema, layout, properties: table?.properties }, format, context);
}

/** A bare folder's partition types are only guesses from its names; the rows being added know better. */
async function withPartitionTypes(
  target: Target,
  incoming: Schema,
  { environment }: StatementContext,
): Promise<Target> {
  const { name, location, table } = target;
  if (!table || table.version !== undefined) return target;
  const partitions = partitionFields(table);
  const schema = table.schema.map((field) => {
    const given = partitions.includes(field) ? findField(incoming, field.name) : undefined;
    return given && given.type.kind !== 'void' && !sameType(given.type, field.type)
      ? { ...field, type: given.type }
      : field;
  });
  if (schema.every((field, index) => field === table.schema[index])) return target;
  const retyped = await openTable(location, { name, declared: { schema, layout: table.layout } }, environment);
  await retyped?.list();
  return { ...target, table: retyped };
}

async function saveTo({ place, taken, register }: Destination, given: Save, context: StatementContext): Promise<void> {
  const condition = replaceWhereOption(given.options, given.mode === 'overwrite');
  const open = () => openTarget(place, given.format, context, { forWriting: !condition });
  const opened = await open();
  const command = { ...given, options: { ...tableOptions(place, opened.table), ...given.options } };
  const { mode, options } = command;
  if (opened.table && !taken && (mode === 'error' || place.id)) throw folderTaken(place, opened.table);
  if (opened.table && mode === 'ignore') return register(opened.format);
  const query = await context.analyze(command.query);
  const incoming = schemaOf(query);
  const isPartitioned = Boolean(opened.table?.layout.partitionBy.length || command.layout.partitionBy?.length);
  const keepsRows =
    mode === 'append' || condition !== undefined || (isPartitioned && overwritesDynamically(options, context));
  const target = keepsRows && !place.declared ? await withPartitionTypes(opened, incoming, context) : opened;
  const { table } = target;
  const definition =
    table && keepsRows
      ? appendedDefinition(command, table, incoming, context)
      : replacedDefinition(command, target, incoming, context);
  const replaced = !table || mode === 'append' ? undefined : keepsRows ? replaceWritten : () => replaceWithin([]);
  const operation = !table ? 'CREATE' : mode.toUpperCase();
  const plan = byName(query, definition, context, optionValue(options, 'mergeSchema'));
  const reopen = async () => (await open()).table;
  if (condition) await saveReplacing(target, { condition, reopen, definition, plan, options }, context);
  else await commitWrite(target, { operation, definition, plan, replaced, options }, context);
  await register(target.format);
}

export async function save(command: Save, context: StatementContext): Promise<void> {
  const { target, mode, options } = command;
  const folder = 'table' in target ? pathOf(target.table) : undefined;
  const format = formatOf(command.format, folder);
  if (folder) return save({ ...command, format, target: { path: folder.path } }, context);
  const named = 'table' in target && format === undefined ? await context.catalog.resolve(target.table) : undefined;
  checkOptions(options, 'writing', named?.kind === 'table' ? named.format : format);
  const isSingleFile = optionValue(options, 'singleFile');
  if ('table' in target) {
    if (isSingleFile) throw invalidOptions('A table is a folder. Leave out singleFile, or save to a path.');
    const ifTaken = mode === 'error' || mode === 'ignore' ? mode : 'use';
    const destination = await namedDestination(target.table, { path: options.path, ifTaken }, context);
    if (!destination) return;
    const kept = format ?? destination.place.format;
    return isTextFormat(kept)
      ? saveTextTable(destination, { ...command, format: kept }, context)
      : saveTo(destination, command, context);
  }
  refuseTwoPaths(target.path, options.path);
  const withRows = async <T>(work: (rows: RowSource) => Promise<T>): Promise<T> =>
    context.withRows(await context.analyze(command.query), work);
  const files = { ...command, path: target.path, signal: context.signal };
  let written: WriteResult | undefined;
  if (isSingleFile) {
    const { saveSingleFile } = await import('../tables/single-file.js');
    written = await saveSingleFile(withRows, { ...files, format: format ?? 'parquet' }, context.environment);
  } else if (isTextFormat(format)) {
    const { saveText } = await import('../tables/text/index.js');
    const dynamic = overwritesDynamically(options, context);
    written = await saveText(withRows, { ...files, format, dynamic }, context.environment);
  } else await saveTo(pathDestination(target.path), command, context);
  if (written) context.onWrite?.(written);
}
