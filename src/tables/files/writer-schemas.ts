// Parquet has no type for a duration. Writers store a plain integer, and name its unit in a schema of their own in the footer.
import type { Refinement } from './footer-schema.js';

export const SPARK_SCHEMA_KEY = 'org.apache.spark.sql.parquet.row.metadata';
export const ARROW_SCHEMA_KEY = 'ARROW:schema';
export const PANDAS_KEY = 'pandas';

type SparkType =
  | string
  | {
      readonly fields?: readonly SparkField[];
      readonly elementType?: SparkType;
      readonly keyType?: SparkType;
      readonly valueType?: SparkType;
      readonly sqlType?: SparkType;
    };

export interface SparkField {
  readonly name: string;
  readonly type: SparkType;
}

/** What is not JSON says nothing. */
function parsed<T>(json: string | undefined): Partial<T> {
  try {
    return JSON.parse(json ?? '{}') ?? {};
  } catch {
    return {};
  }
}

export const sparkFields = (json: string | undefined): readonly SparkField[] =>
  parsed<{ fields: SparkField[] }>(json).fields ?? [];

function sparkLeaves(type: SparkType): string[] {
  if (typeof type === 'string') return [type];
  const { fields = [], elementType, keyType, valueType, sqlType } = type;
  const inner = [...fields.map((field) => field.type), elementType, keyType, valueType, sqlType];
  return inner.flatMap((part) => (part ? sparkLeaves(part) : []));
}

/** By column, the types that a footer's metadata gives to leaves that are stored as integers. */
export async function writerTypes(metadata: ReadonlyMap<string, string>): Promise<Map<string, (string | undefined)[]>> {
  const [spark, arrow, pandas] = [SPARK_SCHEMA_KEY, ARROW_SCHEMA_KEY, PANDAS_KEY].map((key) => metadata.get(key));
  if (arrow) return (await import('./arrow-schema.js')).arrowDurations(arrow);
  if (spark?.includes('"interval ')) {
    const intervals = ({ type }: SparkField) =>
      sparkLeaves(type).map((leaf) => (leaf.startsWith('interval ') ? leaf : undefined));
    return new Map(sparkFields(spark).map((field) => [field.name, intervals(field)]));
  }
  // fastparquet stores a timedelta as a time of day, however long it is.
  const { columns = [] } = parsed<PandasSchema>(pandas);
  const timedeltas = columns.filter((column) => column.numpy_type?.startsWith('timedelta'));
  return new Map(timedeltas.map(({ name }) => [name, ["fastparquet's timedelta"]]));
}

export function refinementBy(types: ReadonlyMap<string, readonly (string | undefined)[]>): Refinement {
  return (column, leafTypes) => {
    const meant = types.get(column);
    if (meant?.length !== leafTypes.length) return leafTypes;
    return leafTypes.map((name, index) => (/^(INTEGER|BIGINT|TIME|TIMETZ)$/.test(name) && meant[index]) || name);
  };
}

interface PandasSchema {
  readonly columns: readonly { readonly field_name?: string; readonly numpy_type?: string; readonly name: string }[];
}

/** One file's description of a frame, with each column as the file that `sourceOf` gives describes it. */
export function mergePandas(json: string, sourceOf: (column: string) => string | undefined): string {
  const frame = parsed<PandasSchema>(json);
  const columns = frame.columns?.map((column) => {
    const others = parsed<PandasSchema>(sourceOf(column.field_name ?? column.name)).columns;
    return others?.find(({ name, field_name }) => name === column.name && field_name === column.field_name) ?? column;
  });
  return JSON.stringify({ ...frame, columns });
}

export function pandasWithout(json: string, isGone: (column: string) => boolean): string {
  const frame = parsed<PandasSchema & { index_columns: unknown[] }>(json);
  return JSON.stringify({
    ...frame,
    index_columns: frame.index_columns?.filter((index) => typeof index !== 'string' || !isGone(index)),
    columns: frame.columns?.filter(({ name, field_name }) => !isGone(field_name ?? name)),
  });
}
