// CSV, JSON and text tables have no log. Their catalog entry keeps their columns and options.
import { UnshuffleError, unsupported } from '../errors/error.js';
import { type Layout, NO_LAYOUT } from '../plan/layout.js';
import { type LogicalPlan, schemaOf } from '../plan/logical.js';
import type { Source } from '../plan/source.js';
import type { Options } from '../plan/syntax/query.js';
import type { CreateTable, Save, SaveMode, TableName } from '../plan/syntax/statement.js';
import { checkOptions, invalidOptions, optionValue } from '../settings/options.js';
import { checkProperties } from '../settings/properties.js';
import type { Place } from '../tables/catalog/warehouse.js';
import { isTextFormat } from '../tables/formats.js';
import { changeLayout, sameLayout } from '../tables/layout/change.js';
import { checkLayout } from '../tables/layout/check.js';
import { partitionFolder } from '../tables/layout/names.js';
import type { TextFormat } from '../tables/text/options.js';
import { isPartFile } from '../tables/text/part-files.js';
import { findField, type Schema } from '../values/types.js';
import { byName, checkByName, listed } from './columns.js';
import type { StatementContext } from './context.js';
import { checkFormat, type Destination } from './destination.js';
import { type FixedPartition, overwritesDynamically } from './partitions.js';
import { tableOptions, tableProperties } from './table-options.js';

export interface TextTable {
  readonly place: Place;
  readonly table: Source;
}

interface TextWrite {
  readonly plan: LogicalPlan;
  readonly mode: SaveMode;
  readonly options: Options;
  /** An overwrite keeps the partitions that do not have these values. */
  readonly fixed?: readonly FixedPartition[];
}

/** These change how a file is read but not how it is written, so new rows would come back as others. */
const READ_ONLY_OPTIONS = ['skipRows', 'locale', 'comment', 'wholetext'] as const;

/** The options that may differ from one write of a table to the next. */
const OF_ONE_WRITE = ['path', 'compression', 'maxrecordsperfile', 'partitionoverwritemode'];

/** Undefined if the name stands for anything else. */
export async function textTable(name: TableName, { catalog }: StatementContext): Promise<TextTable | undefined> {
  const place = await catalog.resolve(name);
  if (place?.kind !== 'table' || !isTextFormat(place.format)) return undefined;
  return { place, table: (await catalog.source(place)) as Source };
}

async function writeFolder(
  { name, location, format, layout }: Pick<Source, 'name' | 'location' | 'format' | 'layout'>,
  { plan, mode, options, fixed = [] }: TextWrite,
  context: StatementContext,
): Promise<void> {
  const unfit = READ_ONLY_OPTIONS.find((option) => optionValue(options, option));
  if (unfit) throw unsupported(`Writing ${name}, which has the option ${unfit},`, 'Write to a table without it.');
  const { saveText } = await import('../tables/text/index.js');
  const save = {
    path: location,
    format: format as TextFormat,
    mode,
    options,
    layout,
    dynamic: overwritesDynamically(options, context) && fixed.length < layout.partitionBy.length,
    within: fixed.map((field) =>
      partitionFolder(field, field.value, optionValue(options, 'timeZone') ?? context.functions.timeZone),
    ),
    signal: context.signal,
  };
  const written = await saveText((work) => context.withRows(plan, work), save, context.environment);
  if (written) context.onWrite?.(written);
}

/** Adds or replaces rows, which have the table's columns. */
export async function writeTextTable(
  { place, table }: TextTable,
  write: TextWrite,
  context: StatementContext,
): Promise<void> {
  checkOptions(write.options, 'writing', table.format);
  const own = tableOptions(place, undefined);
  const other = Object.keys(write.options).find(
    (key) => !OF_ONE_WRITE.includes(key) && write.options[key] !== own[key],
  );
  if (other)
    throw invalidOptions(
      `${table.name} is read by its own OPTIONS, so its rows are written by them. Leave out ${other}.`,
    );
  const isInferred = !place.declared?.schema && optionValue(own, 'inferSchema');
  if (isInferred && !(await table.list()).files.every(({ path }) => isPartFile(path))) {
    const advice = 'New rows may be spelt otherwise and change them. Create it with its columns.';
    throw unsupported(`Writing ${table.name}, whose types are inferred from its files,`, advice);
  }
  await writeFolder(table, { ...write, options: { ...own, ...write.options } }, context);
}

export function noRows(schema: Schema, context: StatementContext): Promise<LogicalPlan> {
  return context.analyze({ kind: 'local', data: { schema, rows: [] } });
}

interface Definition extends Pick<CreateTable, 'options' | 'properties'> {
  readonly format: string;
  readonly schema: Schema;
  readonly layout: Layout;
}

/** Writes a table's first rows, or all its rows anew, and then names it. */
async function define(
  { place, taken, register }: Destination,
  { format, schema: columns, options, properties, ...given }: Definition,
  rows: LogicalPlan,
  mode: SaveMode,
  context: StatementContext,
): Promise<void> {
  checkOptions(options, 'creating', format);
  checkProperties(properties, format);
  if (taken) checkFormat({ name: place.name, format: place.format ?? 'Parquet or Delta' }, format);
  if (columns.some(({ notNull }) => notNull))
    throw unsupported(`NOT NULL on a ${format} table`, 'Leave it out, or use parquet.');
  const layout = checkLayout(given.layout, columns, format, context.environment.settings);
  const partitions = layout.partitionBy.flatMap((name) => findField(columns, name) ?? []);
  const schema = [...columns.filter((field) => !partitions.includes(field)), ...partitions];
  const plan = byName(rows, { schema, layout, properties }, context);
  const whole = { ...options, partitionoverwritemode: 'static' };
  await writeFolder({ ...place, format, layout }, { plan, mode, options: whole }, context);
  await register(format, { schema, layout, options, properties });
}

export async function createTextTable(
  destination: Destination,
  command: CreateTable & { readonly format: string },
  context: StatementContext,
): Promise<void> {
  const { place, taken } = destination;
  const rows = command.query
    ? await context.analyze(command.query)
    : command.columns && (await noRows(command.columns, context));
  if (!rows)
    throw new UnshuffleError(
      'UNABLE_TO_INFER_SCHEMA',
      `${place.name} needs columns, AS SELECT, or a LOCATION with data.`,
    );
  const options = { ...tableOptions(place, undefined), ...command.options };
  const mode = taken ? 'overwrite' : 'error';
  await define(destination, { ...command, options, schema: command.columns ?? schemaOf(rows) }, rows, mode, context);
}

export async function saveTextTable(
  destination: Destination,
  command: Save & { readonly format: string },
  context: StatementContext,
): Promise<void> {
  const { place, taken } = destination;
  const { format, mode } = command;
  const { path: _, ...options } = command.options;
  const rows = await context.analyze(command.query);
  const incoming = schemaOf(rows);
  const table = taken ? await context.catalog.source(place) : undefined;
  if (table) checkFormat(table, format);
  const layout = changeLayout(table?.layout ?? NO_LAYOUT, command.layout);
  const all = { ...tableOptions(place, undefined), ...options };
  const isPartitioned = Boolean(table?.layout.partitionBy.length || layout.partitionBy.length);
  const keepsRows = mode === 'append' || (isPartitioned && overwritesDynamically(all, context));
  if (!table || !keepsRows) {
    const { partitionoverwritemode: __, ...lasting } = options;
    const properties = tableProperties(place, undefined);
    const definition = {
      format,
      schema: incoming,
      layout,
      options: { ...tableOptions(place, undefined), ...lasting },
      properties,
    };
    // Files that are there already stay, unless the write names their folder and asks to replace or add to them all.
    const mayHaveFiles = taken || (!place.id && (mode === 'append' || (mode === 'overwrite' && !keepsRows)));
    return define(destination, definition, rows, mayHaveFiles ? mode : 'error', context);
  }
  if (!sameLayout(layout, table.layout))
    throw new UnshuffleError(
      'TABLE_LAYOUT_MISMATCH',
      `The rows that stay keep the layout of ${table.name}: give none.`,
    );
  checkByName(incoming, table.schema, table.name, 'Leave it out.');
  const missing = table.schema.filter(({ name }) => !findField(incoming, name));
  if (missing.length > 0)
    throw new UnshuffleError(
      'INCOMPATIBLE_DATA_FOR_TABLE',
      `The rows lack ${listed(missing)}, which ${table.name} has. Add a value or NULL for each.`,
    );
  const plan = byName(rows, { ...table, properties: {} }, context);
  await writeTextTable({ place, table }, { plan, mode, options }, context);
}
