import { UnshuffleError, unsupported } from '../errors/error.js';
import { functionNames } from '../functions/index.js';
import type { Inspection } from '../plan/syntax/statement.js';
import { layoutClauses, nameSql, quoteString } from '../sql/index.js';
import { CATALOG } from '../tables/catalog/names.js';
import type { View } from '../tables/catalog/warehouse.js';
import { partitionFolder } from '../tables/layout/names.js';
import { COMMENT } from '../tables/properties.js';
import type { LocalData } from '../values/local-data.js';
import { BOOLEAN, STRING } from '../values/types.js';
import { columnSql } from './columns.js';
import type { StatementContext } from './context.js';
import { fixedPartitions, partitionFields, within } from './partitions.js';
import { matching, result } from './results.js';
import { isManaged, subjectOf, type TableSubject } from './subject.js';
import { tableOptions, tableProperties } from './table-options.js';

type Of<Kind> = Extract<Inspection, { kind: Kind }>;

const column = (name: string, values: readonly string[]): LocalData =>
  result(
    { [name]: STRING },
    values.map((value) => [value]),
  );

export async function showTables(
  { database, pattern, viewsOnly }: Of<'showTables'>,
  { catalog }: StatementContext,
): Promise<LocalData> {
  const stored = await catalog.warehouse.list(
    await catalog.warehouse.requireDatabase(database ?? catalog.currentDatabase),
  );
  const temporary = [...catalog.temporaryViews.values()].sort((a, b) => (a.name < b.name ? -1 : 1));
  const matches = matching(pattern);
  const shown = [...stored, ...temporary].filter(
    ({ kind, id, name }) => (kind === 'view' || !viewsOnly) && matches(id?.name ?? name),
  );
  return result(
    { namespace: STRING, [viewsOnly ? 'viewName' : 'tableName']: STRING, isTemporary: BOOLEAN },
    shown.map(({ id, name }) => [id?.database ?? '', id?.name ?? name, !id]),
  );
}

export async function showDatabases(
  { pattern }: Of<'showDatabases'>,
  { catalog }: StatementContext,
): Promise<LocalData> {
  return column('namespace', (await catalog.warehouse.databases()).filter(matching(pattern)));
}

export async function showFunctions(
  { only, pattern }: Of<'showFunctions'>,
  { catalog }: StatementContext,
): Promise<LocalData> {
  const matches = matching(pattern);
  const own = only === 'system' ? [] : (await catalog.routines()).filter(({ name }) => matches(name));
  const builtIn = only === 'user' ? [] : functionNames().filter(matches);
  return column('function', [...new Set([...builtIn, ...own.map(({ fullName }) => fullName)])].sort());
}

export async function showColumns({ table }: Of<'showColumns'>, context: StatementContext): Promise<LocalData> {
  return column(
    'col_name',
    (await subjectOf(table, context)).schema.map(({ name }) => name),
  );
}

export async function showPartitions(inspection: Of<'showPartitions'>, context: StatementContext): Promise<LocalData> {
  const table = await context.catalog.table(inspection.table);
  if (table.partitionSpec && String(table.partitionSpec) !== String(table.layout.partitionBy))
    throw unsupported(
      `SHOW PARTITIONS of ${table.name}, which has transforms or several specs,`,
      'DESCRIBE DETAIL counts them.',
    );
  const fields = partitionFields(table);
  if (fields.length === 0) throw new UnshuffleError('INVALID_PARTITION_OPERATION', `${table.name} is not partitioned.`);
  const wanted = within(await fixedPartitions(inspection.partition, table, context));
  const { files } = await table.list(undefined, context.signal);
  const folders = files
    .filter(({ partition }) => wanted(partition))
    .map(({ partition }) =>
      fields
        .map((field, depth) => partitionFolder(field, partition[depth] ?? null, context.functions.timeZone))
        .join('/'),
    );
  return column('partition', [...new Set(folders)].sort());
}

export async function showProperties(
  { table, key }: Of<'showProperties'>,
  context: StatementContext,
): Promise<LocalData> {
  const subject = await subjectOf(table, context);
  const all = subject.source ? tableProperties(subject.named, subject.source) : (subject.named.notes?.properties ?? {});
  const pairs = Object.entries(all).filter(([name]) => name !== COMMENT && !name.startsWith('unshuffle.'));
  const absent = `Table ${subject.named.name} does not have property: ${key}`;
  return result(
    { key: STRING, value: STRING },
    key === undefined ? pairs.sort(([a], [b]) => (a < b ? -1 : 1)) : [[key, new Map(pairs).get(key) ?? absent]],
  );
}

const commentClause = (comment: string | undefined): string[] =>
  comment === undefined ? [] : [`COMMENT ${quoteString(comment)}`];

function pairsClause(words: string, pairs: Readonly<Record<string, string>>): string[] {
  const lines = Object.entries(pairs).map(([key, value]) => `  ${quoteString(key)} = ${quoteString(value)}`);
  return lines.length > 0 ? [`${words} (\n${lines.join(',\n')})`] : [];
}

function tableStatement(name: string, { named, source, schema }: TableSubject): string[] {
  const { [COMMENT]: comment, ...properties } = tableProperties(named, source);
  const ownKeys = Object.entries(properties).filter(([key]) => !key.startsWith('unshuffle.'));
  return [
    `CREATE TABLE ${name} (\n${schema.map((field) => `  ${columnSql(field)}`).join(',\n')})`,
    `USING ${source.format}`,
    ...pairsClause('OPTIONS', tableOptions(named, source)),
    // SQL can say SORTED BY only of buckets.
    ...(source.partitionSpec?.length
      ? [`PARTITIONED BY (${source.partitionSpec.join(', ')})`]
      : layoutClauses(source.layout.bucketing ? source.layout : { ...source.layout, sortBy: [] })),
    ...commentClause(comment),
    ...(isManaged(named) ? [] : [`LOCATION ${quoteString(source.location)}`]),
    ...pairsClause('TBLPROPERTIES', Object.fromEntries(ownKeys)),
  ];
}

function viewStatement(name: string, { id, query, columns, notes }: View): string[] {
  if (!id || query.kind !== 'sql') {
    throw new UnshuffleError(
      'EXPECT_PERMANENT_VIEW_NOT_TEMP',
      `${name} is a temporary view, which has no stored statement.`,
    );
  }
  const { [COMMENT]: comment, ...properties } = notes?.properties ?? {};
  const list = columns?.map((each, i) => [nameSql(each), ...commentClause(notes?.comments[i] ?? undefined)].join(' '));
  return [
    `CREATE VIEW ${name}${list ? ` (${list.join(', ')})` : ''}`,
    ...commentClause(comment),
    ...pairsClause('TBLPROPERTIES', properties),
    `AS ${query.text}`,
  ];
}

export async function showCreateTable({ table }: Of<'showCreateTable'>, context: StatementContext): Promise<LocalData> {
  const subject = await subjectOf(table, context);
  const { id } = subject.named;
  const name = (id ? [...(subject.source ? [CATALOG] : []), id.database, id.name] : table).map(nameSql).join('.');
  const lines = subject.source ? tableStatement(name, subject) : viewStatement(name, subject.named);
  return column('createtab_stmt', [`${lines.join('\n')}\n`]);
}
