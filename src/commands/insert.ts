import { UnshuffleError, unsupported } from '../errors/error.js';
import { didYouMean } from '../errors/suggest.js';
import { type Attribute, literal } from '../plan/expression.js';
import { outputOf } from '../plan/logical.js';
import type { Source } from '../plan/source.js';
import type { ExprSyntax } from '../plan/syntax/expression.js';
import type { Command, Insert } from '../plan/syntax/statement.js';
import { checkOptions, optionValue } from '../settings/options.js';
import { refuseDuplicates } from '../tables/layout/check.js';
import type { LocalData } from '../values/local-data.js';
import { type Field, findField, type Schema } from '../values/types.js';
import { assignColumns, checkByName, listed, withTypesFound } from './columns.js';
import { commitWrite, targetOf } from './commit.js';
import type { StatementContext } from './context.js';
import { checkFormat } from './destination.js';
import { fixedPartitions, namedPartition, overwritesDynamically, replaceWithin, replaceWritten } from './partitions.js';
import { NO_RESULT } from './results.js';
import type { Prepared } from './rows/apply.js';
import { prepareReplacement, replaceWhere, replaceWhereOption } from './rows/replace-where.js';
import { refuseTwoPaths, tableOptions } from './table-options.js';
import { noRows, textTable, writeTextTable } from './text-tables.js';

function namedColumns(names: readonly string[], table: Source, fixed: Schema): Field[] {
  refuseDuplicates(names, 'the column list');
  return names.map((name) => {
    const field = findField(table.schema, name);
    if (!field) {
      const hint = didYouMean(
        name,
        table.schema.map((column) => column.name),
      );
      throw new UnshuffleError('UNRESOLVED_COLUMN', `${table.name} has no column \`${name}\`.${hint}`);
    }
    if (!findField(fixed, name)) return field;
    throw new UnshuffleError(
      'INCOMPATIBLE_DATA_FOR_TABLE',
      `\`${name}\` has its value in the PARTITION clause. Take it out of the columns.`,
    );
  });
}

/** The table's column that each of the query's goes to. */
function destinations({ columns }: Insert, incoming: readonly Attribute[], table: Source, fixed: Schema): Schema {
  if (columns === 'byName' && incoming.length <= table.schema.length) {
    checkByName(incoming, table.schema, table.name, 'Add it with ALTER TABLE ADD COLUMNS, or leave it out.');
    return namedColumns(
      incoming.map(({ name }) => name),
      table,
      fixed,
    );
  }
  const fields =
    columns && columns !== 'byName'
      ? namedColumns(columns, table, fixed)
      : table.schema.filter(({ name }) => !findField(fixed, name));
  if (fields.length === incoming.length) return fields;
  throw new UnshuffleError(
    fixed.length > 0 && !columns ? 'INSERT_PARTITION_COLUMN_ARITY_MISMATCH' : 'INSERT_COLUMN_ARITY_MISMATCH',
    `${table.name} takes ${listed(fields)} here, in that order, but the rows have ${listed(incoming)}. Give one value for each, or name fewer in a list after the table.`,
  );
}

/** The table, and the rows as it is to hold them. */
async function resolveInsert(command: Insert, context: StatementContext) {
  const { overwrite } = command;
  checkOptions(command.options, 'writing');
  if (optionValue(command.options, 'singleFile')) throw unsupported('singleFile with insertInto', 'Save to a path.');
  if (overwrite && optionValue(command.options, 'overwriteSchema'))
    throw unsupported('overwriteSchema with insertInto', "It keeps the table's columns. Use saveAsTable.");
  const { place, table } = await context.catalog.placeAndTable(command.table, { forWriting: !command.replaceWhere });
  const options = { ...tableOptions(place, table), ...command.options };
  const { fixed, plan, schema } = await rowsFor(table, command, context);
  const definition = { schema, layout: table.layout, properties: table.properties };
  return { table, options, fixed, plan, definition };
}

async function rowsFor(table: Source, command: Insert, context: StatementContext) {
  checkFormat(table, command.format);
  refuseTwoPaths(table.location, command.options.path);
  const fixed = await fixedPartitions(command.partition, table, context);
  const query = await context.analyze(command.query);
  const incoming = outputOf(query);
  const fields = destinations(command, incoming, table, fixed);
  const schema = withTypesFound(table, (field) => incoming[fields.indexOf(field)]);
  const plan = assignColumns(
    query,
    schema,
    (field) => {
      const partition = findField(fixed, field.name);
      return partition
        ? literal(partition.value, field.type)
        : incoming[fields.findIndex(({ name }) => name === field.name)];
    },
    context.functions,
  );
  return { fixed, plan, schema };
}

/** For an INSERT that has a REPLACE WHERE. */
export async function prepareReplacingInsert(command: Insert, context: StatementContext): Promise<Prepared> {
  const { table, ...rows } = await resolveInsert(command, context);
  const reopen = () => context.catalog.table(command.table);
  return prepareReplacement(table, { ...rows, reopen, condition: command.replaceWhere as ExprSyntax }, context);
}

export async function insert(command: Insert, context: StatementContext): Promise<LocalData> {
  const { overwrite } = command;
  const condition = command.replaceWhere ?? replaceWhereOption(command.options, overwrite);
  if (condition)
    return replaceWhere(() => prepareReplacingInsert({ ...command, replaceWhere: condition }, context), context);
  const text = await textTable(command.table, context);
  if (text) {
    const rows = await rowsFor(text.table, command, context);
    await writeTextTable(
      text,
      { ...rows, mode: overwrite ? 'overwrite' : 'append', options: command.options },
      context,
    );
    return NO_RESULT;
  }
  const { table, options, fixed, plan, definition } = await resolveInsert(command, context);
  const dynamic = overwritesDynamically(options, context) && fixed.length < table.layout.partitionBy.length;
  const replaced = !overwrite ? undefined : dynamic ? replaceWritten : () => replaceWithin(fixed);
  const operation = overwrite ? 'OVERWRITE' : 'APPEND';
  await commitWrite(targetOf(table), { operation, definition, plan, replaced, options }, context);
  return NO_RESULT;
}

export async function truncate(
  command: Extract<Command, { kind: 'truncate' }>,
  context: StatementContext,
): Promise<void> {
  const text = await textTable(command.table, context);
  if (text) {
    const fixed = await namedPartition(command.partition, text.table, context);
    const plan = await noRows(text.table.schema, context);
    return writeTextTable(
      text,
      { plan, fixed, mode: 'overwrite', options: { partitionoverwritemode: 'static' } },
      context,
    );
  }
  const table = await context.catalog.table(command.table, { forWriting: true });
  const fixed = await namedPartition(command.partition, table, context);
  await commitWrite(
    targetOf(table),
    { operation: 'TRUNCATE', definition: table, replaced: () => replaceWithin(fixed) },
    context,
  );
}
