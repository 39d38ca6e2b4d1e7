import { rename, stat } from 'node:fs/promises';
import type { Database } from '../../duckdb/database.js';
import { dictionaryLimit } from '../../duckdb/dictionaries.js';
import { duckType, quoteName, quotePath, quoteText, scalarSql } from '../../duckdb/sql-text.js';
import { UnshuffleError } from '../../errors/error.js';
import { raise, when } from '../../functions/sql.js';
import type { Storage } from '../../storage/storage.js';
import { type Field, findField, sameType } from '../../values/types.js';
import type { StagedFile, TableDefinition } from '../table.js';
import { rowGroupBytes } from '../write/duckdb/copy.js';
import { sparkSchemaJson } from '../write/spark-schema.js';
import { detailsOf } from './footer.js';
import { leafType } from './leaf-types.js';
import { anyLeaf, leavesOf, mapLeaves } from './leaves.js';
import { type FormColumn, type FormSample, footerEntries, type StoredForm, storedLeaves } from './stored-form.js';
import { ARROW_SCHEMA_KEY, PANDAS_KEY, SPARK_SCHEMA_KEY, sparkFields } from './writer-schemas.js';

const WAY_OUT = 'Write the rows to a new table, or overwrite all of this one';

function cannotKeep(table: string, problem: string): UnshuffleError {
  return new UnshuffleError('CANNOT_KEEP_TYPES', `Nothing was written to ${table}: ${problem}. ${WAY_OUT}.`);
}

/** A column that the table has given another type since is ours to store. */
function inForm(form: StoredForm | undefined, field: Field): FormColumn | undefined {
  const column = findField(form?.columns ?? [], field.name);
  return column && sameType(column.type, field.type) ? column : undefined;
}

const ownLeaves = ({ type }: Field): string[] => leavesOf(type).map(duckType);

function storedSql(value: string, { name, type, leaves }: FormColumn, table: string): string {
  return mapLeaves(value, type, undefined, ({ value: leaf, index, type: own }) => {
    const stored = leaves[index] ?? '';
    if (stored === duckType(own)) return leaf;
    if (stored === 'BLOB') return `encode(${leaf})`;
    const { write, read = (sql: string) => sql } = leafType(stored) ?? {};
    if (!write) throw cannotKeep(table, `its files store ${name} as ${stored}, which unshuffle cannot write`);
    if (own.kind === 'void') return write(leaf);
    const misfit = `Nothing was written to {}: its files store {} as ${stored}, which cannot hold one of the new values. ${WAY_OUT}.`;
    const fits = `${read(write(leaf))}::${duckType(own)} IS NOT DISTINCT FROM ${leaf}`;
    return when(fits, write(leaf), raise('CANNOT_KEEP_TYPES', misfit, quoteText(table), quoteText(name)));
  });
}

async function describe(columns: readonly FormColumn[], form: StoredForm): Promise<[string, string][]> {
  const { [ARROW_SCHEMA_KEY]: arrow, [PANDAS_KEY]: pandas, [SPARK_SCHEMA_KEY]: spark } = form.metadata;
  const isKept = (name: string): boolean =>
    columns.some((column) => column.name === name && form.columns.includes(column));
  const entries: [string, string][] = pandas ? [[PANDAS_KEY, pandas]] : [];
  if (arrow) {
    const { arrowSchemaFor } = await import('./arrow-schema.js');
    entries.push([ARROW_SCHEMA_KEY, arrowSchemaFor(columns, (name) => (isKept(name) ? arrow : undefined), pandas)]);
  } else if (spark || sparkSchemaJson(columns).includes(':"interval ')) {
    const given = sparkFields(spark).filter(({ name }) => isKept(name));
    const fields = sparkFields(sparkSchemaJson(columns)).map(
      (field) => given.find(({ name }) => name === field.name) ?? field,
    );
    entries.push([SPARK_SCHEMA_KEY, JSON.stringify({ type: 'struct', fields })]);
  }
  return entries;
}

export interface Destination extends Pick<TableDefinition, 'schema' | 'layout'> {
  readonly name: string;
  readonly form: StoredForm;
}

/** Rewrites a staged file, in place and in order, with the stored types and the footer that the folder's writer expects. */
export async function conform(
  file: StagedFile,
  { name, schema, layout, form }: Destination,
  database: Database,
): Promise<StagedFile> {
  const columns: FormColumn[] = [];
  const values: string[] = [];
  for (const field of schema) {
    const depth = layout.partitionBy.indexOf(field.name);
    const column = inForm(form, field) ?? { name: field.name, type: field.type, leaves: ownLeaves(field) };
    if (depth >= 0 && !column.repeatsFolder) continue;
    const value = depth < 0 ? `staged.${quoteName(field.name)}` : scalarSql(file.partition[depth] ?? null, field.type);
    columns.push(column);
    values.push(`${storedSql(value, column, name)} AS ${quoteName(column.name)}`);
  }
  const leaves = columns.flatMap((column) => column.leaves);
  const hasInt96 = leaves.includes('INT96');
  if (hasInt96 && leaves.some((leaf) => leaf.startsWith('TIMESTAMP')))
    throw cannotKeep(name, 'unshuffle cannot write INT96, which its files have, beside another kind of timestamp');

  const path = quotePath(file.localPath);
  const own = [...(await footerEntries(file.localPath, database))].filter(([key]) => key !== SPARK_SCHEMA_KEY);
  const metadata = [...own, ...(await describe(columns, form))].map((pair) => pair.map(quoteText).join(': '));
  const [[codec = 'snappy'] = []] = await database.query(`SELECT compression FROM parquet_metadata(${path}) LIMIT 1`);
  const options = [
    `FORMAT parquet, COMPRESSION ${codec}, PRESERVE_ORDER true, WRITE_BLOOM_FILTER false`,
    `ROW_GROUP_SIZE_BYTES ${rowGroupBytes(database)}, ${dictionaryLimit(columns, database)}`,
    ...(hasInt96 ? ['WRITE_TIMESTAMP_AS_INT96 true'] : []),
    ...(metadata.length > 0 ? [`KV_METADATA {${metadata.join(', ')}}`] : []),
  ];
  const conformed = `${file.localPath}.conformed`;
  await database.query(
    `COPY (SELECT ${values.join(', ')} FROM read_parquet(${path}, hive_partitioning=false) AS staged)
     TO ${quoteText(conformed)} (${options.join(', ')})`,
  );
  await rename(conformed, file.localPath);
  return { ...file, bytes: (await stat(file.localPath)).size };
}

/** Refuses to rewrite files if their writer would then read other types or values. */
export async function refuseChanging(
  files: readonly FormSample[],
  { name, schema, form }: Pick<Destination, 'name' | 'schema'> & { readonly form: StoredForm | undefined },
  storage: Storage,
  database: Database,
): Promise<void> {
  for (const { footer, place } of files) {
    const inInt96: string[] = [];
    for (const field of schema) {
      const details = detailsOf(footer, field.name);
      if (details.tooFine) throw cannotKeep(name, `${field.name} in ${place.path} would lose its nanoseconds`);
      const stored = storedLeaves(field, footer);
      const wanted = inForm(form, field)?.leaves;
      if (stored && wanted && String(stored) !== String(wanted) && details.empty?.length !== stored.length)
        throw cannotKeep(name, `${place.path} stores ${field.name} as ${stored}, and other files as ${wanted}`);
      if (!stored?.includes('INT96')) continue;
      const hasNanos = (value: string, index: number) =>
        stored[index] === 'INT96' ? `isfinite(${value}) AND epoch_ns(${value}) % 1000 <> 0` : undefined;
      inInt96.push(anyLeaf(quoteName(field.name), field.type, hasNanos));
    }
    if (inInt96.length === 0) continue;
    const local = await storage.localize([place]);
    const from = `read_parquet(${quotePath(String(local.paths[0]))}, hive_partitioning=false, int96_as='timestamp_ns')`;
    const found = await database
      .query(`SELECT 1 FROM ${from} WHERE ${inInt96.join(' OR ')} LIMIT 1`)
      .finally(local.release);
    if (found.length > 0) throw cannotKeep(name, `the INT96 times in ${place.path} would lose their nanoseconds`);
  }
}
