import { duckType } from '../../duckdb/sql-text.js';
import { raise, when } from '../../functions/sql.js';
import { type Field, findField, isDatetime, isIntegral, sameType } from '../../values/types.js';
import { type ColumnDetails, detailsOf, type Footer } from './footer.js';
import { leafType } from './leaf-types.js';
import { duckTypeWith, type Leaf, mapLeaves } from './leaves.js';

/** How to get a table's column from a file in which DuckDB's own cast would not give it. */
export interface Conversion {
  /** The DuckDB type to read the stored values as. */
  readonly duck: string;
  /** Whether only DuckDB needs it, and the kernel can take the pages as they are. */
  readonly isOnlyForDuckDB: boolean;
  /** `path` is SQL for the file's path, for messages. */
  sql(value: string, path: string): string;
}

/** INT96 counts days from here. Spark lets the count overflow, and DuckDB then reads an earlier time. */
const JULIAN_EPOCH = "TIMESTAMP '4713-01-01 (BC) 00:00:00'";

function convertLeaf(
  { value, index, type, other }: Leaf,
  column: string,
  details: ColumnDetails,
  path: string,
): string {
  if (!other) return value;
  if (details.empty?.includes(index)) return sameType(type, other) ? value : `NULL::${duckType(other)}`;
  const refuse = (code: string, problem: string): string =>
    raise(code, `The column ${column.replaceAll('{}', '{ }')} of {} ${problem}.`, path);
  const stored = details.leaves?.[index] ?? '';
  if (stored === 'INT96') {
    const problem =
      'holds an INT96 time that has overflowed. Rewrite it in Spark with spark.sql.parquet.outputTimestampType=TIMESTAMP_MICROS';
    return when(`epoch_us(${value}) < epoch_us(${JULIAN_EPOCH})`, refuse('UNSUPPORTED_PARQUET_COLUMN', problem), value);
  }
  if (type.kind === 'binary' && other.kind === 'string') {
    const problem = 'holds bytes that are not UTF-8 text. Read it as BINARY';
    return when(`${value} IS NOT NULL`, `coalesce(try(decode(${value})), ${refuse('FAILED_READ_FILE', problem)})`);
  }
  if (type.kind === 'bigint' && other.kind === 'double') {
    const problem = 'holds a BIGINT that DOUBLE, its type elsewhere, would round. Rewrite the files with one type';
    return when(`${value}::DOUBLE::HUGEINT <> ${value}`, refuse('CANNOT_MERGE_SCHEMAS', problem), `${value}::DOUBLE`);
  }
  // A duration that is declared BIGINT is the stored count of its unit.
  if (other.kind === 'bigint') return value;
  const { read, truncate } = leafType(stored) ?? {};
  return ((details.tooFine && truncate) || read)?.(value) ?? value;
}

/** Undefined where the file lacks the column, or a cast will do. */
export function conversionOf(
  column: Field & { readonly fieldId?: number | undefined },
  file: Pick<Footer, 'schema' | 'details' | 'namesById'>,
): Conversion | undefined {
  const name = column.fieldId === undefined ? column.name : file.namesById?.get(column.fieldId);
  const held = name === undefined ? undefined : findField(file.schema, name);
  if (!held) return undefined;
  const details = detailsOf(file, held.name);
  const sql = (stored: string, path: string): string => {
    // DuckDB believes any bounds, but knows none for what a lambda returns.
    const value = details.falseBounds ? `(list_transform([${stored}], lambda same: same)[1])` : stored;
    return mapLeaves(value, held.type, column.type, (leaf) => convertLeaf(leaf, column.name, details, path));
  };
  if (sql('value', 'path') === 'value') return undefined;
  // The kernel reads INT96 as Spark does, and believes no bounds but those of integers and times.
  const isOnlyForDuckDB =
    sameType(held.type, column.type) &&
    (details.leaves ?? []).every((leaf) => leaf === 'INT96') &&
    !(details.falseBounds && (isIntegral(column.type) || isDatetime(column.type)));
  return {
    duck: duckTypeWith(held.type, (index) => leafType(details.leaves?.[index] ?? '')?.duck),
    sql,
    isOnlyForDuckDB,
  };
}
