import { UnshuffleError, unsupported } from '../errors/error.js';
import { retryingOn } from '../errors/retry.js';
import type { AlterTable } from '../plan/syntax/alteration.js';
import { checkProperties, checkRemovable } from '../settings/properties.js';
import { checkName, splitName } from '../tables/catalog/names.js';
import { partitionFolder } from '../tables/layout/names.js';
import type { TableDefinition } from '../tables/table.js';
import type { Scalar } from '../values/scalars.js';
import { alterColumns } from './alter-columns.js';
import { commitWrite, targetOf } from './commit.js';
import type { StatementContext } from './context.js';
import { define } from './definitions.js';
import { type FixedPartition, namedPartition, within } from './partitions.js';
import { forgetStatistics } from './statistics.js';

type Of<Kind> = Extract<AlterTable, { kind: Kind }>;
type Properties = TableDefinition['properties'];

const MAX_ATTEMPTS = 3;

/** No file changes until the next OPTIMIZE, so the rest of the layout has to stay. */
async function alterClustering(command: Of<'alterClustering'>, context: StatementContext): Promise<void> {
  const table = await context.catalog.table(command.table);
  const { schema, properties } = table;
  const layout = { ...table.layout, clusterBy: command.clusterBy };
  await commitWrite(
    targetOf(table),
    { operation: 'CLUSTER BY', definition: define({ schema, layout, properties }, table.format, context) },
    context,
  );
}

async function alterProperties(
  { table: name, set, unset }: Of<'alterProperties'>,
  context: StatementContext,
): Promise<void> {
  const { place, table } = await context.catalog.placeAndTable(name);
  checkProperties(set, table.format);
  checkRemovable(unset, table.format);
  const untouched = (properties: Properties): Properties =>
    Object.fromEntries(Object.entries(properties).filter(([key]) => !unset.includes(key) && !Object.hasOwn(set, key)));
  const { schema, layout } = table;
  const definition = { schema, layout, properties: { ...untouched(table.properties), ...set } };
  const operation = `${unset.length > 0 ? 'UNSET' : 'SET'} TBLPROPERTIES`;
  await commitWrite(targetOf(table), { operation, definition, alteration: { changes: [], rewritten: [] } }, context);
  // Those that were given with a folder's name would hide the log's.
  if (place.id && place.entry?.kind === 'external')
    await context.catalog.warehouse.changeProperties(place.id, untouched);
}

async function dropPartitions(command: Of<'dropPartitions'>, context: StatementContext): Promise<void> {
  const table = await context.catalog.table(command.table);
  const named: FixedPartition[][] = [];
  for (const spec of command.partitions) named.push(await namedPartition(spec, table, context));
  const isDropped = (partition: readonly Scalar[]): boolean => named.some((fixed) => within(fixed)(partition));
  const { files, missing = [] } = await table.list(undefined, context.signal);
  const present = [...files, ...missing].map(({ partition }) => partition);
  const absent = named.filter((fixed) => !present.some(within(fixed)));
  if (absent[0] && !command.ifExists) {
    const folder = absent[0].map((field) => partitionFolder(field, field.value, context.functions.timeZone)).join('/');
    throw new UnshuffleError(
      'PARTITIONS_NOT_FOUND',
      `${table.name} has no partition ${folder}, so none was dropped. Check SHOW PARTITIONS, or add IF EXISTS.`,
    );
  }
  if (absent.length === named.length) return;
  await commitWrite(
    targetOf(table),
    { operation: 'DROP PARTITION', definition: table, replaced: () => ({ kind: 'partitions', test: isDropped }) },
    context,
  );
}

async function renameTable(
  { table, to }: Of<'renameTable'>,
  { catalog, environment }: StatementContext,
): Promise<void> {
  for (const name of [table, to]) catalog.refuseInRestCatalog(name);
  const named = await catalog.resolve(table);
  if (named?.kind === 'view')
    throw new UnshuffleError(
      'EXPECT_TABLE_NOT_VIEW',
      `${named.name} is a view. Create it under the new name, and drop it.`,
    );
  if (named && !named.id)
    throw unsupported('Renaming a folder', 'Move it yourself: a table keeps no record of its path.');
  if (!named?.id) throw await catalog.notFound(table);
  if (named.entry?.kind === 'external' && named.entry.owned)
    throw unsupported(
      `Renaming the managed ${named.format} table ${named.name}`,
      'Copy it with CREATE TABLE ... AS SELECT.',
    );
  const { database, name } = splitName(to, named.id.database);
  if (database !== named.id.database)
    throw unsupported('Renaming a table into another database', 'Copy it with CREATE TABLE ... AS SELECT.');
  // They are kept by the table's folder, where VACUUM would no longer look for them.
  if (named.entry?.kind !== 'external') await forgetStatistics(named, environment);
  if (!(await catalog.warehouse.rename(named.id, { database, name: checkName(name) })))
    throw await catalog.notFound(table);
}

function alter(command: AlterTable, context: StatementContext): Promise<void> {
  switch (command.kind) {
    case 'alterColumns':
      return alterColumns(command, context);
    case 'alterClustering':
      return alterClustering(command, context);
    case 'alterProperties':
      return alterProperties(command, context);
    case 'dropPartitions':
      return dropPartitions(command, context);
    case 'renameTable':
      return renameTable(command, context);
  }
}

/** It depends on nothing but the table, so one that loses to another writer starts again. */
export function alterTable(command: AlterTable, context: StatementContext): Promise<void> {
  return retryingOn('CONCURRENT_MODIFICATION', MAX_ATTEMPTS, () => alter(command, context));
}
