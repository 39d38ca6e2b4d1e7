import { sumOf } from '../collections/lists.js';
import { UnshuffleError } from '../errors/error.js';
import { schemaOf } from '../plan/logical.js';
import type { Source } from '../plan/source.js';
import type { Inspection } from '../plan/syntax/statement.js';
import { quoteIdentifier } from '../sql/index.js';
import { CATALOG } from '../tables/catalog/names.js';
import type { View } from '../tables/catalog/warehouse.js';
import { partitionOfFile } from '../tables/partition-groups.js';
import { COMMENT } from '../tables/properties.js';
import { formatBytes } from '../text/bytes.js';
import type { Datum, LocalData } from '../values/local-data.js';
import { arrayOf, BIGINT, findField, INT, mapOf, type Schema, STRING, TIMESTAMP, typeName } from '../values/types.js';
import type { StatementContext } from './context.js';
import { result } from './results.js';
import { isManaged, type Subject, subjectOf, type TableSubject } from './subject.js';
import { tableOptions, tableProperties } from './table-options.js';

type Of<Kind> = Extract<Inspection, { kind: Kind }>;
type Fact = readonly [label: string, value: string | number | bigint | undefined];

const COLUMNS = { col_name: STRING, data_type: STRING, comment: STRING };

const columnRows = (schema: Schema): Datum[][] =>
  schema.map(({ name, type, maxLength, unreadableType, comment }) => [
    name,
    unreadableType ?? (maxLength === undefined ? typeName(type) : `varchar(${maxLength})`),
    comment ?? null,
  ]);

function section(title: string, names: readonly string[], schema: Schema): Datum[][] {
  const fields = names.flatMap((name) => findField(schema, name) ?? []);
  return names.length === 0
    ? []
    : [[`# ${title} Information`, '', ''], ['# col_name', 'data_type', 'comment'], ...columnRows(fields)];
}

/** As in Spark, a partition spec that is only columns is shown as any other table's partitions are. */
function partitionRows(source: Subject['source'], schema: Schema): Datum[][] {
  const parts = source?.partitionSpec ?? source?.layout.partitionBy ?? [];
  if (parts.every((part) => findField(schema, part))) return section('Partition', parts, schema);
  return [['', '', ''], ['# Partitioning', '', ''], ...parts.map((part, index) => [`Part ${index}`, part, ''])];
}

const versionOf = ({ version, snapshotId }: TableSubject['source']): number | bigint | undefined =>
  snapshotId === undefined ? version : (snapshotId ?? undefined);

async function measure(source: Source, { signal }: StatementContext) {
  const { files } = await source.list(undefined, signal);
  return {
    files: files.length,
    bytes: sumOf(files, ({ bytes }) => bytes),
    rows: files.every(({ rows }) => rows !== undefined) ? sumOf(files, ({ rows }) => rows ?? 0) : undefined,
    partitions: new Set(files.map(partitionOfFile)).size,
    modified: files.reduce((latest, { modified }) => Math.max(latest, modified), 0),
  };
}

function pairsText(pairs: Readonly<Record<string, string>>): string | undefined {
  const texts = Object.entries(pairs).map(([key, value]) => `${key}=${value}`);
  return texts.length > 0 ? `[${texts.join(', ')}]` : undefined;
}

async function tableFacts({ named, source }: TableSubject, context: StatementContext): Promise<Fact[]> {
  const { bucketing, sortBy } = source.layout;
  const { files, bytes, rows } = await measure(source, context);
  const list = (names: readonly string[]): string => `[${names.map(quoteIdentifier).join(', ')}]`;
  const { [COMMENT]: comment, ...properties } = tableProperties(named, source);
  return [
    ['Type', isManaged(named) ? 'MANAGED' : 'EXTERNAL'],
    ['Provider', source.format],
    ['Num Buckets', bucketing?.count],
    ['Bucket Columns', bucketing && list(bucketing.columns)],
    ['Sort Columns', bucketing || sortBy.length > 0 ? list(sortBy) : undefined],
    ['Comment', comment],
    ['Table Properties', pairsText(properties)],
    ['Statistics', `${bytes} bytes${rows === undefined ? '' : `, ${rows} rows`}`],
    ['Location', source.location],
    ['Storage Properties', pairsText(tableOptions(named, source))],
    ['Num Files', files],
    ['Size', formatBytes(bytes)],
    ['Version', versionOf(source)],
  ];
}

function viewFacts({ query, notes }: View): Fact[] {
  const { [COMMENT]: comment, ...properties } = notes?.properties ?? {};
  return [
    ['Type', 'VIEW'],
    ['Comment', comment],
    ['View Text', query.kind === 'sql' ? query.text : undefined],
    ['Table Properties', pairsText(properties)],
  ];
}

async function details(subject: Subject, context: StatementContext): Promise<Datum[][]> {
  const { id, name } = subject.named;
  const facts: Fact[] = [
    ['Catalog', id && CATALOG],
    ['Database', id?.database],
    ['Table', id?.name ?? name],
  ];
  facts.push(...(subject.source ? await tableFacts(subject, context) : viewFacts(subject.named)));
  const known = facts.flatMap(([label, value]) => (value === undefined ? [] : [[label, String(value), '']]));
  return [['', '', ''], ['# Detailed Table Information', '', ''], ...known];
}

export async function describeTable(
  { table, extended }: Of<'describeTable'>,
  context: StatementContext,
): Promise<LocalData> {
  const subject = await subjectOf(table, context);
  const { schema, source } = subject;
  return result(COLUMNS, [
    ...columnRows(schema),
    ...partitionRows(source, schema),
    ...section('Clustering', source?.layout.clusterBy ?? [], schema),
    ...(extended && (source || subject.named.id) ? await details(subject, context) : []),
  ]);
}

export async function describeDatabase(
  { database, extended }: Of<'describeDatabase'>,
  { catalog }: StatementContext,
): Promise<LocalData> {
  const name = await catalog.warehouse.requireDatabase(database);
  const { location, comment = '' } = await catalog.warehouse.describeDatabase(name);
  return result({ info_name: STRING, info_value: STRING }, [
    ['Catalog Name', CATALOG],
    ['Namespace Name', name],
    ['Comment', comment],
    ['Location', location],
    ...(extended ? [['Properties', '']] : []),
  ]);
}

export async function describeQuery({ query }: Of<'describeQuery'>, context: StatementContext): Promise<LocalData> {
  return result(COLUMNS, columnRows(schemaOf(await context.analyze(query))));
}

/** One row. The columns that Delta's DESCRIBE DETAIL has keep their names. */
export async function describeDetail({ table }: Of<'describeDetail'>, context: StatementContext): Promise<LocalData> {
  const { named, source } = await subjectOf(table, context);
  if (!source)
    throw new UnshuffleError('EXPECT_TABLE_NOT_VIEW', `${named.name} is a view and has no files. Use DESCRIBE.`);
  const { bucketing, sortBy, clusterBy } = source.layout;
  const partitionBy = source.partitionSpec ?? source.layout.partitionBy;
  const { files, bytes, rows, partitions, modified } = await measure(source, context);
  const long = (value: number | bigint | undefined): Datum => (value === undefined ? null : BigInt(value));
  const names = arrayOf(STRING);
  const columns = [
    ['format', STRING, source.format],
    ['name', STRING, named.id ? named.name : null],
    ['location', STRING, source.location],
    ['version', BIGINT, long(versionOf(source))],
    ['lastModified', TIMESTAMP, files > 0 ? BigInt(Math.floor(modified)) * 1000n : null],
    ['partitionColumns', names, partitionBy],
    ['bucketColumns', names, bucketing?.columns ?? []],
    ['numBuckets', INT, bucketing?.count ?? null],
    ['sortColumns', names, sortBy],
    ['clusteringColumns', names, clusterBy],
    ['numPartitions', BIGINT, long(partitionBy.length > 0 ? partitions : undefined)],
    ['numFiles', BIGINT, long(files)],
    ['sizeInBytes', BIGINT, long(bytes)],
    ['numRows', BIGINT, long(rows)],
    ['properties', mapOf(STRING, STRING), Object.entries(tableProperties(named, source))],
  ] as const;
  return { schema: columns.map(([name, type]) => ({ name, type })), rows: [columns.map(([, , value]) => value)] };
}

export async function describeHistory(
  { table, limit }: Of<'describeHistory'>,
  { catalog }: StatementContext,
): Promise<LocalData> {
  const history = await (await catalog.table(table)).history();
  return result(
    { version: BIGINT, timestamp: TIMESTAMP, operation: STRING, numFilesAdded: BIGINT, numFilesRemoved: BIGINT },
    history
      .slice(0, limit)
      .map(({ version, timestamp, operation, filesAdded, filesRemoved }) => [
        BigInt(version),
        BigInt(Math.floor(timestamp)) * 1000n,
        operation,
        BigInt(filesAdded),
        BigInt(filesRemoved),
      ]),
  );
}
