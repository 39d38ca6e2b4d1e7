import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import {
  col,
  type DataFrame,
  type DataFrameReader,
  quoteIdentifier,
  type Schema,
  type Session,
  UnshuffleError,
} from '../index.js';
import { LOG_FOLDERS } from '../tables/formats.js';
import { type DataType, type Field, findField, isIntegral, typeName } from '../values/types.js';
import type { Action } from './run.js';

export interface SourceFlags {
  readonly sourceFormat?: string;
  readonly schema?: string;
  readonly option?: Record<string, string>;
}

export const TEXT_FILE = /\.(csv|tsv|json|jsonl|ndjson)(\.gz)?$/i;

/** The path itself, or a data file in a local folder. A manifest.json beside the data does not speak for it. */
function sampleFile(path: string): string {
  if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) return path;
  const entries = readdirSync(path);
  if (LOG_FOLDERS.some((name) => entries.includes(name))) return path;
  const visible = entries.filter((entry) => !/^[._]/.test(entry));
  const name = visible.find((entry) => /\.parquet$|=/i.test(entry)) ?? visible[0];
  return name === undefined ? path : sampleFile(join(path, name));
}

const textExtension = (path: string): string | undefined => TEXT_FILE.exec(sampleFile(path))?.[1]?.toLowerCase();

/** The format that the flag names, or else the files' extension. */
export function formatOf(path: string, { sourceFormat }: SourceFlags = {}): string {
  const extension = textExtension(path);
  return sourceFormat ?? (extension === undefined ? 'parquet' : extension.includes('json') ? 'json' : 'csv');
}

export function readerFor(spark: Session, path: string, flags: SourceFlags = {}): DataFrameReader {
  const format = formatOf(path, flags);
  const namesDelimiter = Object.keys(flags.option ?? {}).some((key) => key.toLowerCase() === 'delimiter');
  const sep = textExtension(path) === 'tsv' && !namesDelimiter ? '\t' : undefined;
  const reader = spark.read
    .format(format)
    .options(format === 'csv' ? { header: true, inferSchema: true, sep } : {})
    .options(flags.option ?? {});
  return flags.schema === undefined ? reader : reader.schema(flags.schema);
}

async function refuseFractions(rows: DataFrame, { name, type }: Field, action: Action): Promise<void> {
  const value = col(quoteIdentifier(name));
  const [row] = await rows.select(value.alias('value')).filter(col('value').mod(1).ne(0)).take(1, action);
  if (!row) return;
  throw new UnshuffleError(
    'INCOMPATIBLE_DATA_FOR_TABLE',
    `Column \`${name}\` is ${typeName(type).toUpperCase()} and cannot hold ${row.value}. Correct the file, or rewrite the table with a wider type.`,
  );
}

/**
 * Reads CSV or JSON that is to join a table's rows. One day's file may suggest other types than the table has: the
 * code 1.10 would be stored as '1.1', an empty column would pass for text, and an integer column would drop fractions.
 */
export async function readToFit(
  reader: DataFrameReader,
  path: string,
  table: Schema,
  action: Action,
): Promise<DataFrame> {
  const isText = ({ kind }: DataType): boolean => kind === 'string';
  const inferred = await reader.load(path).schema(action);
  const fitted = inferred.map((field) => {
    const { type } = findField(table, field.name) ?? field;
    return isText(type) === isText(field.type) ? field : { ...field, type };
  });
  // Only inference knows spellings such as 25.03.2024, so a schema is given only if it must be.
  const rows = (fitted.every((field, index) => field === inferred[index]) ? reader : reader.schema(fitted)).load(path);
  for (const { name, type } of fitted) {
    const column = findField(table, name);
    const hasFractions = type.kind === 'double' || type.kind === 'decimal';
    if (column && isIntegral(column.type) && hasFractions) await refuseFractions(rows, column, action);
  }
  return rows;
}
