import { createHash } from 'node:crypto';
import * as v from 'valibot';
import { UnshuffleError } from '../errors/error.js';
import { didYouMean } from '../errors/suggest.js';
import { cast, resolveAggregate } from '../functions/index.js';
import { type AggregateCall, type Expr, literal, newAttribute } from '../plan/expression.js';
import type { Named } from '../plan/logical.js';
import type { DataFile, Source } from '../plan/source.js';
import type { Command, Inspection } from '../plan/syntax/statement.js';
import { mayReadFrom } from '../storage/identity.js';
import { folderOf, joinPath } from '../storage/index.js';
import { eachStored } from '../storage/many.js';
import type { TableEnvironment } from '../tables/table.js';
import type { LocalData } from '../values/local-data.js';
import { type Field, findField, INT, isNested, STRING, typeName } from '../values/types.js';
import type { StatementContext } from './context.js';
import { fixedPartitions } from './partitions.js';

const ColumnStatistics = v.object({
  name: v.string(),
  min: v.nullable(v.string()),
  max: v.nullable(v.string()),
  nulls: v.number(),
  distinct: v.number(),
});
const Saved = v.pipe(
  v.string(),
  v.parseJson(),
  v.object({ location: v.optional(v.string()), files: v.string(), columns: v.array(ColumnStatistics) }),
);

export type ColumnStatistics = v.InferOutput<typeof ColumnStatistics>;

const digest = (text: string): string => createHash('sha256').update(text).digest('hex');
const fingerprint = (files: readonly DataFile[]): string =>
  digest(
    files
      .map((file) => `${file.path} ${file.bytes}`)
      .sort()
      .join('\n'),
  );
const pathOf = ({ location }: Pick<Source, 'location'>, { warehouse }: TableEnvironment): string =>
  joinPath(warehouse, '_statistics', `${digest(location)}.json`);

async function savedAt(path: string, environment: TableEnvironment): Promise<v.InferOutput<typeof Saved> | undefined> {
  const content = await (await environment.storageFor(path)).read(path);
  const saved = content && v.safeParse(Saved, Buffer.from(content).toString());
  return saved?.success ? saved.output : undefined;
}

/** What ANALYZE found, provided that it saw exactly these files. So a figure is current or absent, never stale. */
export async function loadStatistics(
  source: Source,
  files: readonly DataFile[],
  environment: TableEnvironment,
): Promise<readonly ColumnStatistics[]> {
  const saved = await savedAt(pathOf(source, environment), environment);
  return saved?.files === fingerprint(files) ? saved.columns : [];
}

/** Deletes the figures that may hold values of rows that are gone: the table's own if they are out of date, and any that were taken by another path to its files. */
export async function eraseStatistics(source: Source, environment: TableEnvironment): Promise<void> {
  const own = pathOf(source, environment);
  const storage = await environment.storageFor(own);
  await eachStored((await storage.list(folderOf(own))).files, async ({ name }) => {
    const path = joinPath(folderOf(own), name);
    const saved = await savedAt(path, environment);
    const isStale =
      path === own
        ? saved?.files !== fingerprint((await source.list()).files)
        : saved?.location !== undefined && mayReadFrom(saved.location, source.location);
    if (isStale) await storage.delete(path);
  });
}

export async function forgetStatistics(source: Pick<Source, 'location'>, environment: TableEnvironment): Promise<void> {
  const path = pathOf(source, environment);
  const storage = await environment.storageFor(path);
  if (await storage.stat(path)) await storage.delete(path);
}

function columnNamed({ schema, name }: Source, column: string): Field {
  const field = findField(schema, column);
  if (field) return field;
  throw new UnshuffleError(
    'COLUMN_NOT_FOUND',
    `${name} has no column \`${column}\`.${didYouMean(
      column,
      schema.map((each) => each.name),
    )}`,
  );
}

async function measureColumn(source: Source, field: Field, context: StatementContext): Promise<ColumnStatistics> {
  const { functions } = context;
  const column = newAttribute(field.name, field.type);
  const aggregate = (name: string, arg: Expr, distinct = false): Named<AggregateCall> => {
    const value = resolveAggregate(name, [arg], { distinct, ignoreNulls: false, orderBy: [] }, functions);
    return { attribute: newAttribute(name, value.type), value };
  };
  const aggregates = [
    aggregate('min', column),
    aggregate('max', column),
    aggregate('count', literal(1, INT)),
    aggregate('count', column),
    aggregate('count', column, true),
  ];
  const items = aggregates.map(({ attribute }) => ({
    attribute: newAttribute(attribute.name, STRING),
    value: cast(attribute, STRING, functions),
  }));
  const [row = []] = await context.evaluate({
    kind: 'project',
    input: { kind: 'aggregate', input: { kind: 'scan', source, output: [column] }, groups: [], aggregates },
    items,
  });
  const [min = null, max = null, rows, present, distinct] = row as (string | null)[];
  return { name: field.name, min, max, nulls: Number(rows) - Number(present), distinct: Number(distinct) };
}

/** Sizes and row counts always come from the files, so listing them (which checks any new ones) is all that a plain ANALYZE needs. */
export async function analyzeTable(
  { table, partition = [], columns = [] }: Extract<Command, { kind: 'analyzeTable' }>,
  context: StatementContext,
): Promise<void> {
  const { environment, catalog, signal } = context;
  const source = await catalog.table(table);
  // The figures are the whole table's, which covers any partition of it.
  await fixedPartitions(partition, source, context);
  const fields =
    columns === 'all'
      ? source.schema.filter(({ type }) => !isNested(type))
      : columns.map((column) => columnNamed(source, column));
  const nested = fields.find(({ type }) => isNested(type));
  if (nested)
    throw new UnshuffleError(
      'UNSUPPORTED_FEATURE',
      `Statistics are not kept for \`${nested.name}\`, which is ${typeName(nested.type)}. Leave it out.`,
    );
  const { files } = await source.list(undefined, signal);
  if (fields.length === 0) return;
  const measured = (await loadStatistics(source, files, environment)).filter(({ name }) => !findField(fields, name));
  for (const field of fields) measured.push(await measureColumn(source, field, context));
  const path = pathOf(source, environment);
  await (await environment.storageFor(path)).put(
    path,
    Buffer.from(JSON.stringify({ location: source.location, files: fingerprint(files), columns: measured })),
  );
}

export async function describeColumn(
  { table, column }: Extract<Inspection, { kind: 'describeColumn' }>,
  context: StatementContext,
): Promise<LocalData> {
  const source = await context.catalog.table(table);
  const { name, type, comment } = columnNamed(source, column);
  const { files } = await source.list(undefined, context.signal);
  const found = (await loadStatistics(source, files, context.environment)).find((each) => each.name === name);
  const facts = {
    col_name: name,
    data_type: typeName(type),
    comment,
    min: found?.min,
    max: found?.max,
    num_nulls: found?.nulls,
    distinct_count: found?.distinct,
  };
  return {
    schema: ['info_name', 'info_value'].map((label) => ({ name: label, type: STRING })),
    rows: Object.entries(facts).map(([label, value]) => [label, String(value ?? 'NULL')]),
  };
}
