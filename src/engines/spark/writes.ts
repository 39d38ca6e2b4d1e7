import { randomUUID } from 'node:crypto';
import { UnshuffleError, unsupported } from '../../errors/error.js';
import { type Layout, NO_LAYOUT } from '../../plan/layout.js';
import type { Options } from '../../plan/syntax/query.js';
import type { Insert, Save, TableName } from '../../plan/syntax/statement.js';
import type { Settings } from '../../settings/settings.js';
import { quoteString } from '../../sql/quote.js';
import { changeLayout, sameLayout } from '../../tables/layout/change.js';
import { checkLayout, checkSchema } from '../../tables/layout/check.js';
import { parsePartitionFolder } from '../../tables/layout/names.js';
import { type Schema, sameName } from '../../values/types.js';
import { type CatalogTable, describeTable, filesIn } from './catalog.js';
import { type Action, type Cluster, gather } from './cluster.js';
import type { Message } from './connect/messages.js';
import { columnNamed, qualifiedName } from './expressions.js';
import { checkClusterOptions, FILE_FORMATS } from './instructions.js';

const ascending = (input: Message): Message => ({ input, direction: 'ascending', nulls: 'first' });

/**
 * Brings the rows of each file to one task. Otherwise every task writes a file for every partition and bucket.
 * Keys are cast to the types that the table stores, since those are what its buckets hash.
 */
function arranged(input: Message, layout: Layout, stored: CatalogTable['columns'] = []): Message {
  const { partitionBy, bucketing, sortBy, clusterBy } = layout;
  const key = (name: string): Message => {
    const type = stored.find((column) => sameName(column.name, name))?.type;
    return type && !type.includes('<') ? { cast: { input: columnNamed(name), type } } : columnNamed(name);
  };
  const ranges = clusterBy.map((name) => ({ sortKey: ascending(columnNamed(name)) }));
  const keys = ranges.length > 0 ? ranges : (bucketing?.columns ?? partitionBy).map(key);
  const spread = keys.length > 0 ? { repartitionBy: { input, keys, count: bucketing?.count } } : input;
  // Spark sorts buckets itself, and nothing else.
  const order = bucketing ? [] : [...sortBy, ...clusterBy];
  if (order.length === 0) return spread;
  return {
    sort: {
      input: spread,
      keys: [...partitionBy, ...order].map((name) => ascending(columnNamed(name))),
      global: false,
    },
  };
}

function isDynamic({ partitionoverwritemode }: Options, settings: Settings): boolean {
  return (
    (partitionoverwritemode ?? settings.text('spark.sql.sources.partitionOverwriteMode'))?.toLowerCase() === 'dynamic'
  );
}

/** A folder's partition columns, going by the path of one of its files. Undefined if it has none. */
async function folderPartitions(
  cluster: Cluster,
  path: string,
  format: string,
  action: Action,
): Promise<string[] | undefined> {
  const [file] = (await filesIn(cluster, path, format, action)) ?? [];
  if (file === undefined) return undefined;
  const folders = file.split('/').slice(0, -1).map(decodeURIComponent);
  const top = folders.lastIndexOf(path.split('/').findLast(Boolean) ?? '');
  const within = top < 0 ? [] : folders.slice(top + 1);
  return within.flatMap((folder) => parsePartitionFolder(folder)?.column ?? []);
}

/** Spark deletes what it overwrites before it checks what is to replace it, so that is checked here first. */
function checkReplacement(schema: Schema, layout: Layout, format: string, settings: Settings): void {
  if (format === 'parquet') checkSchema(schema);
  checkLayout(layout, schema, format, settings);
}

function refuseOtherLayout(target: string): never {
  throw new UnshuffleError(
    'TABLE_LAYOUT_MISMATCH',
    `${target} is laid out differently, and a write that keeps some of its rows cannot change that. Leave the layout out, or overwrite all of it.`,
  );
}

async function saveToPath(
  cluster: Cluster,
  command: Save,
  path: string,
  settings: Settings,
  action: Action,
): Promise<void> {
  const { format = 'parquet', mode, options } = command;
  if (command.layout.bucketing) {
    throw unsupported(
      'On a cluster, bucketing a folder that is not a table',
      "Spark keeps buckets in its catalog: use .option('path', folder).saveAsTable(name).",
    );
  }
  checkClusterOptions(options, format);
  const listable = FILE_FORMATS.includes(format) && (mode === 'append' || mode === 'overwrite');
  const found = listable ? await folderPartitions(cluster, path, format, action) : undefined;
  const layout = changeLayout({ ...NO_LAYOUT, partitionBy: found ?? [] }, command.layout);
  const keepsRows = found && (mode === 'append' || isDynamic(options, settings));
  if (keepsRows && !sameLayout({ ...layout, partitionBy: found }, layout)) refuseOtherLayout(path);
  const rows = await cluster.relation(command.query, action);
  checkReplacement(await cluster.storedSchema(rows, action), layout, format, settings);
  const input = arranged(rows, layout);
  await cluster.command({ write: { input, format, path, mode, options, partitionBy: layout.partitionBy } }, action);
}

/** Takes columns by position. It is said in SQL because Spark's own `insertInto` drops options, even the overwrite mode. */
async function insertRows(
  cluster: Cluster,
  input: Message,
  { table, overwrite, options }: Pick<Insert, 'table' | 'overwrite' | 'options'>,
  action: Action,
): Promise<void> {
  const name = `unshuffle_rows_${randomUUID().replaceAll('-', '')}`;
  const pairs = Object.entries(options).map((pair) => pair.map(quoteString).join(' = '));
  const target = `${qualifiedName(table)}${pairs.length > 0 ? ` WITH (${pairs.join(', ')})` : ''}`;
  const text = `INSERT ${overwrite ? 'OVERWRITE' : 'INTO'} ${target} SELECT * FROM ${name}`;
  const relation = { withRelations: { root: { sql: { text } }, references: [{ alias: { input, name } }] } };
  await gather(cluster.rows({ relation }, action));
}

async function saveToTable(
  cluster: Cluster,
  command: Save,
  name: TableName,
  settings: Settings,
  action: Action,
): Promise<void> {
  const { mode } = command;
  const found = mode === 'append' || mode === 'overwrite' ? await describeTable(cluster, name, action) : undefined;
  const table = found?.isView ? undefined : found;
  const format = command.format ?? table?.format ?? 'parquet';
  checkClusterOptions(command.options, format);
  const options = { ...(table?.overwriteMode && { partitionoverwritemode: table.overwriteMode }), ...command.options };
  const layout = changeLayout(table?.layout ?? NO_LAYOUT, command.layout);
  const input = await cluster.relation(command.query, action);
  const dynamic =
    mode === 'overwrite' &&
    isDynamic(options, settings) &&
    Boolean(table?.layout.partitionBy.length || layout.partitionBy.length);
  if (table && (dynamic || mode === 'append') && !sameLayout(table.layout, layout)) refuseOtherLayout(name.join('.'));
  if (table && dynamic) {
    // Spark's saveAsTable would drop every partition, whatever the overwrite mode.
    const given = (await cluster.storedSchema(input, action)).map((column) => column.name);
    const extra = given.filter((column) => !table.columns.some((stored) => sameName(stored.name, column)));
    if (extra.length > 0) {
      throw new UnshuffleError(
        'INCOMPATIBLE_DATA_FOR_TABLE',
        `${name.join('.')} has no column \`${extra[0]}\`. Drop it, or add it to the table.`,
      );
    }
    const byName = { project: { input, items: table.columns.map((column) => columnNamed(column.name)) } };
    const rows = arranged(byName, layout, table.columns);
    return insertRows(cluster, rows, { table: name, overwrite: true, options }, action);
  }
  if (!table || mode === 'overwrite')
    checkReplacement(await cluster.storedSchema(input, action), layout, format, settings);
  // Spark overwrites by dropping the table, so the new one is told where the old one was.
  const location = mode === 'overwrite' && table?.external ? { path: table.location } : {};
  const write = {
    ...layout,
    sortBy: layout.bucketing ? layout.sortBy : [],
    input: arranged(input, layout, mode === 'append' ? table?.columns : []),
    format,
    table: { name: qualifiedName(name), method: 'save' },
    mode,
    options: { ...location, ...options },
  };
  await cluster.command({ write }, action);
}

/** A DataFrame's `save` or `saveAsTable`. */
export function save(cluster: Cluster, command: Save, settings: Settings, action: Action): Promise<void> {
  const { target } = command;
  return 'path' in target
    ? saveToPath(cluster, command, target.path, settings, action)
    : saveToTable(cluster, command, target.table, settings, action);
}

/** A DataFrame's `insertInto`. */
export async function insert(cluster: Cluster, command: Insert, action: Action): Promise<void> {
  const input = await cluster.relation(command.query, action);
  const table = await describeTable(cluster, command.table, action);
  checkClusterOptions(command.options, table?.format);
  const names = table?.columns.map(({ name }) => name);
  const fits = table && names?.length === (await cluster.storedSchema(input, action)).length;
  // What does not fit goes as it is, for Spark to say why.
  const rows = fits ? arranged({ nameColumns: { input, names } }, table.layout, table.columns) : input;
  await insertRows(cluster, rows, command, action);
}
