import type { Database } from '../../duckdb/database.js';
import { duckType, quotePath } from '../../duckdb/sql-text.js';
import type { FilePlace, Storage } from '../../storage/storage.js';
import { type DataType, type Field, findField, type Schema, sameName, sameType, VOID } from '../../values/types.js';
import { detailsOf, type Footer } from './footer.js';
import { leafType } from './leaf-types.js';
import { leavesOf, withLeafTypes } from './leaves.js';
import { localizeParquet } from './localize.js';
import {
  ARROW_SCHEMA_KEY,
  mergePandas,
  PANDAS_KEY,
  pandasWithout,
  SPARK_SCHEMA_KEY,
  sparkFields,
} from './writer-schemas.js';

export interface FormColumn extends Field {
  /** The stored type of each leaf. */
  readonly leaves: readonly string[];
  /** Whether the files hold it although their folders do too. */
  readonly repeatsFolder?: boolean | undefined;
}

/** How another program stores a folder's columns, where that is not how we would. Our files there follow it. */
export interface StoredForm {
  readonly columns: readonly FormColumn[];
  /** The entries of its footers that describe those columns. */
  readonly metadata: Readonly<Record<string, string>>;
}

export interface FormSample {
  readonly place: FilePlace;
  readonly footer: Footer;
}

/** The kinds that a table may declare over another, with the same stored values. */
const REINTERPRETED = [
  'bigint day_time_interval',
  'string binary',
  'timestamp timestamp_ntz',
  'timestamp_ntz timestamp',
];

/** How a file stores the leaves of a table's column. Undefined if it lacks the column, or has another type for it. */
export function storedLeaves({ name, type }: Field, footer: Footer): string[] | undefined {
  const held = findField(footer.schema, name)?.type;
  if (!held) return undefined;
  const wanted = leavesOf(type);
  const declared = (leaf: DataType, index: number): DataType =>
    REINTERPRETED.includes(`${wanted[index]?.kind} ${leaf.kind}`) ? (wanted[index] as DataType) : leaf;
  if (!sameType(withLeafTypes(held, declared), type)) return undefined;
  return leavesOf(held).map((leaf, index) => {
    const stored = detailsOf(footer, name).leaves?.[index] ?? duckType(leaf);
    if (stored.startsWith('interval') || (leaf.kind === 'day_time_interval' && wanted[index]?.kind === 'bigint'))
      return duckType(leaf);
    // Spark reads all its ways of storing a TIMESTAMP alike.
    return footer.describedBy === 'spark' && leafType(stored)?.type.kind === 'timestamp' ? 'TIMESTAMPTZ' : stored;
  });
}

export const isOwnForm = ({ type, leaves }: FormColumn): boolean =>
  leavesOf(type).every((leaf, index) => leaves[index] === duckType(leaf));

/** The entries of a local file's footer, as text. */
export async function footerEntries(localPath: string, database: Database): Promise<Map<string, string>> {
  const rows = await database.query(
    `SELECT try(decode(key)), try(decode(value)) FROM parquet_kv_metadata(${quotePath(localPath)})`,
  );
  return new Map(rows.map(([key, value]) => [String(key), String(value)]));
}

/** Each column is stored as in the first file that has the table's type for it. Undefined if our own files would do. */
export async function storedFormOf(
  files: readonly FormSample[],
  { schema, partitionBy }: { readonly schema: Schema; readonly partitionBy: readonly string[] },
  storage: Storage,
  database: Database,
): Promise<StoredForm | undefined> {
  const samples = [
    ...new Map(files.toReversed().map((file) => [`${file.footer.encoding} ${file.footer.describedBy}`, file])).values(),
  ].reverse();
  const columns: FormColumn[] = [];
  const sources = new Map<FormSample, Map<string, string>>();
  const entriesByColumn = new Map<string, Map<string, string>>();
  for (const field of schema) {
    const sample = samples.find(({ footer }) => storedLeaves(field, footer));
    if (!sample) continue;
    const { name } = findField(sample.footer.schema, field.name) as Field;
    const repeatsFolder = partitionBy.some((column) => sameName(column, name)) || undefined;
    columns.push({ name, type: field.type, leaves: storedLeaves(field, sample.footer) ?? [], repeatsFolder });
    if (sample.footer.describedBy && !sources.has(sample)) {
      const local = await localizeParquet(storage, [sample.place], undefined);
      sources.set(sample, await footerEntries(String(local.paths[0]), database).finally(local.release));
    }
    entriesByColumn.set(name, sources.get(sample) ?? new Map());
  }
  const metadata = await describingEntries(columns, entriesByColumn);
  const isPlain =
    columns.every((column) => isOwnForm(column) && !column.repeatsFolder) && Object.keys(metadata).length === 0;
  return isPlain ? undefined : { columns, metadata };
}

/** What is left of a form once columns have been dropped, renamed or widened. Those are ours to store. */
export function formWithin(form: StoredForm, schema: Schema): StoredForm {
  const columns = form.columns.filter(({ name, type }) => sameType(findField(schema, name)?.type ?? VOID, type));
  const pandas = form.metadata[PANDAS_KEY];
  const isGone = (name: string): boolean => Boolean(findField(form.columns, name) && !findField(columns, name));
  return { columns, metadata: { ...form.metadata, ...(pandas && { [PANDAS_KEY]: pandasWithout(pandas, isGone) }) } };
}

/** Puts together what each column's own file says of it, leaving out a schema that says no more than Parquet's. */
async function describingEntries(
  columns: readonly FormColumn[],
  entriesByColumn: ReadonlyMap<string, ReadonlyMap<string, string>>,
): Promise<Record<string, string>> {
  const entryOf = (column: string, key: string): string | undefined => entriesByColumn.get(column)?.get(key);
  const metadata: Record<string, string> = {};
  const inPandas = columns.flatMap(({ name }) => entryOf(name, PANDAS_KEY) ?? []);
  if (inPandas[0]) metadata[PANDAS_KEY] = mergePandas(inPandas[0], (name) => entryOf(name, PANDAS_KEY));
  if (columns.some(({ name }) => entryOf(name, ARROW_SCHEMA_KEY))) {
    const { arrowSchemaFor } = await import('./arrow-schema.js');
    const merged = arrowSchemaFor(columns, (name) => entryOf(name, ARROW_SCHEMA_KEY));
    const saysMore = merged !== arrowSchemaFor(columns, () => undefined) || !columns.every(isOwnForm);
    if (saysMore || inPandas.length > 0) metadata[ARROW_SCHEMA_KEY] = merged;
  }
  const fields = columns.flatMap(({ name }) =>
    sparkFields(entryOf(name, SPARK_SCHEMA_KEY)).filter((field) => field.name === name),
  );
  const spark = JSON.stringify({ type: 'struct', fields });
  // A user-defined type, such as a vector, or a field's own metadata.
  if (/"type":"udt"|"metadata":\{"/.test(spark)) metadata[SPARK_SCHEMA_KEY] = spark;
  return metadata;
}
