import { quoteText } from '../../duckdb/sql-text.js';
import { raise } from '../../functions/sql.js';
import type { Job } from './job.js';

/**
 * The string columns that have few values, each with its DuckDB type. As enums they take one byte, which makes rows a third
 * cheaper to cut into slices. A table's own files never hold one: DuckDB pads its dictionary with repeated empty strings.
 */
export type Enums = ReadonlyMap<string, string>;

/** Each value is spelt out in the statement. */
const LONGEST_VALUE = 256;
/** The values were read from the same files, so a row with another means that they have changed. */
const CHANGED = raise('FILE_NOT_FOUND', 'A file was replaced while it was being read. Try again.');

const fitsEnum = (value: string): boolean => value.length <= LONGEST_VALUE && !value.includes('\0');

/** Keys are left alone, since an enum neither hashes nor sorts as its text does. */
export async function findEnums({ rows, schema, dataColumns, bucketColumns, sortColumns }: Job): Promise<Enums> {
  const enums = new Map<string, string>();
  for (const column of dataColumns) {
    if (bucketColumns.includes(column) || sortColumns.includes(column)) continue;
    const values = await rows.fewValuesOf?.(schema.findIndex(({ name }) => name === column.name));
    if (values?.length && values.every(fitsEnum)) enums.set(column.sql, `ENUM(${values.map(quoteText)})`);
  }
  return enums;
}

function replacing(sql: string, enums: Enums, value: (column: string, type: string) => string): string {
  const replacements = [...enums].map(([column, type]) => `${value(column, type)} AS ${column}`);
  return replacements.length > 0 ? `SELECT * REPLACE (${replacements}) FROM (${sql})` : sql;
}

/** A cast that may fail runs for every row, and `try_cast` only for each entry of a dictionary. */
export function toEnums(sql: string, enums: Enums): string {
  return replacing(
    sql,
    enums,
    (column, type) => `coalesce(try_cast(${column} AS ${type}), CASE WHEN ${column} IS NOT NULL THEN ${CHANGED} END)`,
  );
}

/** Scratch files need none of this, as an enum reads back from Parquet as a string. */
export function fromEnums(sql: string, enums: Enums): string {
  return replacing(sql, enums, (column) => `${column}::VARCHAR`);
}
