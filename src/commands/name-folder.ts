import { UnshuffleError, unsupported } from '../errors/error.js';
import { NO_LAYOUT } from '../plan/layout.js';
import type { Source } from '../plan/source.js';
import type { CreateTable } from '../plan/syntax/statement.js';
import { checkProperties } from '../settings/properties.js';
import { layoutClauses } from '../sql/index.js';
import { isGlob } from '../storage/glob.js';
import { holdsAnything, isTextFormat, parseFormat, tableFormat } from '../tables/formats.js';
import { sameLayout } from '../tables/layout/change.js';
import type { Table } from '../tables/table.js';
import { findField, type Schema, sameName, sameType } from '../values/types.js';
import { columnSql, listed } from './columns.js';
import type { StatementContext } from './context.js';
import { define } from './definitions.js';
import { type Destination, openTarget } from './destination.js';
import { firstWithNulls } from './nulls.js';

function checkLayoutStated({ layout }: CreateTable, { location, layout: found }: Source): void {
  // SQL can say SORTED BY only of buckets, and each part that the statement leaves out is the folder's to tell.
  const stated = {
    partitionBy: layout.partitionBy.length > 0 ? layout.partitionBy : found.partitionBy,
    bucketing: layout.bucketing ?? found.bucketing,
    sortBy: layout.sortBy.length > 0 ? layout.sortBy : found.sortBy,
    clusterBy: layout.clusterBy.length > 0 ? layout.clusterBy : found.clusterBy,
  };
  if (sameLayout(stated, found)) return;
  throw new UnshuffleError(
    'TABLE_LAYOUT_MISMATCH',
    `${location} is ${layoutClauses(found).join(' ') || 'not laid out'}, not ${layoutClauses(layout).join(' ')}. Leave the layout out: the folder knows it.`,
  );
}

/** The log decides, so whatever the statement says must agree with it. */
function checkAgainstLog(command: CreateTable, table: Table): void {
  const { columns = [], properties } = command;
  const mismatch = (what: string) =>
    new UnshuffleError('TABLE_SCHEMA_MISMATCH', `${what}. Leave the columns out: the folder knows them.`);
  for (const field of columns) {
    const stored = findField(table.schema, field.name);
    const agrees = (['notNull', 'maxLength', 'comment'] as const).every(
      (key) => (field[key] ?? stored?.[key]) === stored?.[key],
    );
    if (stored && sameType(stored.type, field.type) && agrees) continue;
    const found = stored ? columnSql(stored) : 'no such column';
    throw mismatch(
      `\`${field.name}\` is declared as ${columnSql(field)}, but the table at ${table.location} has ${found}`,
    );
  }
  // An INSERT goes by position, so another order would put its values in the wrong columns.
  const inFiles = (schema: Schema) =>
    schema.filter(({ name }) => !table.layout.partitionBy.some((each) => sameName(each, name)));
  const [declared, stored] = [inFiles(columns), inFiles(table.schema)];
  if (declared.length > 0 && stored.some(({ name }, index) => !sameName(name, declared[index]?.name ?? '')))
    throw mismatch(`The table at ${table.location} has the columns ${listed(table.schema)}, in that order`);
  checkLayoutStated(command, table);
  const unmet = Object.keys(properties).find(
    (key) => key.startsWith(`${table.format}.`) && properties[key] !== table.properties[key],
  );
  if (unmet)
    throw unsupported(`Changing ${unmet} of the table at ${table.location}`, 'Leave it out: the folder knows it.');
}

async function refuseStoredNulls(source: Source, context: StatementContext): Promise<void> {
  const broken = await firstWithNulls(
    source,
    source.schema.filter(({ notNull }) => notNull),
    context,
  );
  if (!broken) return;
  throw new UnshuffleError(
    'NOT_NULL_ASSERT_VIOLATION',
    `\`${broken.name}\` is declared NOT NULL, but ${source.location} has rows in which it is NULL. Fix those, or leave NOT NULL out.`,
  );
}

/** CREATE TABLE ... LOCATION: gives a name to the files in a folder, and writes nothing there. False if there are none. */
export async function nameFolder(
  { place, register }: Destination,
  command: CreateTable,
  context: StatementContext,
): Promise<boolean> {
  const { columns, options, properties } = command;
  const format = parseFormat(command.format ?? 'parquet');
  const layout = sameLayout(command.layout, NO_LAYOUT) ? undefined : command.layout;
  if (isTextFormat(format)) {
    if (layout?.bucketing) throw unsupported(`Bucketing a ${format} table`, 'Use parquet.');
    if (columns?.some(({ notNull }) => notNull))
      throw unsupported(`NOT NULL on a ${format} table`, 'Leave it out, or use parquet.');
    checkProperties(properties, format);
    const storage = await context.environment.storageFor(place.location);
    const isVacant =
      !(await storage.stat(place.location)) && !(await holdsAnything(place.location, context.environment));
    if (columns && isVacant && !isGlob(place.location)) return false;
    const source = await context.catalog.source({ ...place, format, options, declared: { schema: columns } });
    if (source && layout && (await source.list()).files.length > 0) checkLayoutStated(command, source);
    await register(format, { schema: columns, layout, options, properties });
    return true;
  }
  const defined = columns && define({ schema: columns, layout: command.layout }, format, context);
  const declared = { schema: defined?.schema, layout: layout && (defined?.layout ?? layout) };
  const asked = tableFormat(format).isPlainFolder ? undefined : format;
  const { table } = await openTarget({ ...place, declared, options }, asked, context);
  if (!table) return false;
  checkProperties(properties, table.format);
  if (table.version !== undefined) checkAgainstLog(command, table);
  else if (columns) await refuseStoredNulls(table, context);
  else define({ schema: table.schema, layout: layout ?? table.layout }, format, context);
  await register(table.format, { ...(table.version === undefined && declared), options, properties });
  return true;
}
