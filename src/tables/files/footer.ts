import type { FilePlace } from '../../storage/storage.js';
import { type Schema, STRING, VOID } from '../../values/types.js';
import { PARTITION_FOOTER_KEY } from '../layout/names.js';
import { type BoundsJson, boundsToJson } from './bounds.js';
import { type Chunk, footerBounds, mayBeFalse, type Provenance } from './footer-bounds.js';
import type { FooterColumn } from './footer-schema.js';
import { isPlainLeaf } from './leaf-types.js';
import { withLeafTypes } from './leaves.js';
import { ARROW_SCHEMA_KEY, PANDAS_KEY, SPARK_SCHEMA_KEY } from './writer-schemas.js';

/** What a column's type does not tell of it in one file. */
export interface ColumnDetails {
  /** The stored types of its leaves, if any is not one that we write. */
  readonly leaves?: readonly string[] | undefined;
  /** The leaves that hold no values. */
  readonly empty?: readonly number[] | undefined;
  /** Whether the footer's statistics must be kept from DuckDB. */
  readonly falseBounds?: boolean | undefined;
  /** Whether it has digits below a microsecond. */
  readonly tooFine?: boolean | undefined;
  /** Why its values cannot be read at all. */
  readonly unreadable?: string | undefined;
}

/** What a Parquet file says of itself. */
export interface Footer {
  readonly rows: number;
  /** Files with the same columns share one object. A column of an unsupported type is an unreadable STRING. */
  readonly schema: Schema;
  /** The same only for files whose Parquet schemas are the same. */
  readonly encoding: string;
  /** By lower-case column name. */
  readonly bounds: Readonly<Record<string, BoundsJson>>;
  /** By lower-case name, for the columns that have any. */
  readonly details?: Readonly<Record<string, ColumnDetails>> | undefined;
  /** The names of the columns and fields that have field ids. Only a footer that was read in this session has it. */
  readonly namesById?: ReadonlyMap<number, string> | undefined;
  /** Whose schema the footer holds beside Parquet's own. */
  readonly describedBy?: 'arrow' | 'spark' | undefined;
  /** Partition values that the folder's name cannot hold, by column. */
  readonly partition?: Readonly<Record<string, string>> | undefined;
}

/** Bounds are kept for this many leading columns. */
export const COLUMNS_WITH_BOUNDS = 64;

export function detailsOf({ details }: Pick<Footer, 'details'>, column: string): ColumnDetails {
  const key = column.toLowerCase();
  return (details && Object.hasOwn(details, key) && details[key]) || {};
}

/** Why a column cannot be read exactly, and the way out. With `truncates`, microseconds are exact enough. */
export function whyUnreadable(footer: Footer, column: string, truncates = false): string | undefined {
  const { unreadable, tooFine } = detailsOf(footer, column);
  if (unreadable || !tooFine || truncates) return unreadable;
  return (
    'it holds times finer than a microsecond. To read whole microseconds, give the files a schema that has the ' +
    'column, with spark.read.schema(...) or CREATE TABLE ... (columns) LOCATION'
  );
}

/** The types that a file's values show: VOID for a leaf that has none, whatever its writer called it. */
export function schemaOfValues(footer: Footer, binaryAsString: (column: string) => boolean): Schema {
  if (footer.rows === 0) return footer.schema.map(({ name }) => ({ name, type: VOID }));
  return footer.schema.map(({ name, type }) => {
    const { empty, leaves } = detailsOf(footer, name);
    // Spark says which of its columns are binary.
    const takesText = binaryAsString(name) && footer.describedBy !== 'spark';
    const isText = (index: number): boolean => takesText && (leaves?.[index] ?? 'BLOB') === 'BLOB';
    return {
      name,
      type: withLeafTypes(type, (leaf, index) =>
        empty?.includes(index) ? VOID : leaf.kind === 'binary' && isText(index) ? STRING : leaf,
      ),
    };
  });
}

export interface Shape {
  readonly columns: readonly FooterColumn[];
  readonly schema: Schema;
  readonly namesById: ReadonlyMap<number, string>;
  readonly encoding: string;
}

export interface ParsedFooter extends Shape, Provenance {
  readonly place: FilePlace;
  readonly rows: number;
  /** By leaf. */
  readonly chunks: readonly (readonly Chunk[] | undefined)[];
  readonly metadata: ReadonlyMap<string, string>;
}

/** What a look at a column's values showed. */
export type Finding = readonly [FooterColumn, ColumnDetails];

export function unsupportedReason(column: FooterColumn, { chunks }: ParsedFooter): string | undefined {
  if (column.foreignType) return `its type, ${column.foreignType}, is not supported. Rewrite it with another type`;
  const isSplit = (physical: string, index: number): boolean =>
    physical === 'FIXED_LEN_BYTE_ARRAY' && (chunks[column.leaf + index] ?? []).some((chunk) => chunk.isByteStreamSplit);
  if (!column.physicalTypes.some(isSplit)) return undefined;
  return 'BYTE_STREAM_SPLIT is supported only for integers, FLOAT and DOUBLE. Rewrite it with another encoding';
}

function detailsInFooter(column: FooterColumn, footer: ParsedFooter): ColumnDetails {
  const { leafTypes, physicalTypes } = column;
  const chunksOf = (index: number): readonly Chunk[] => footer.chunks[column.leaf + index] ?? [];
  const empty = [...leafTypes.keys()].filter((index) =>
    chunksOf(index).every(({ nulls, values }) => values === 0 || nulls === values),
  );
  const isFalse = (stored: string, index: number): boolean =>
    mayBeFalse(stored, physicalTypes[index] ?? '', chunksOf(index), footer);
  return {
    leaves: leafTypes.every(isPlainLeaf) ? undefined : leafTypes,
    empty: empty.length > 0 ? empty : undefined,
    falseBounds: leafTypes.some(isFalse) || undefined,
    unreadable: unsupportedReason(column, footer),
  };
}

export function summarize(footer: ParsedFooter, findings: readonly Finding[]): Footer {
  const { metadata } = footer;
  const bounds: [string, BoundsJson][] = [];
  const details: [string, ColumnDetails][] = [];
  for (const column of footer.columns) {
    const key = column.name.toLowerCase();
    const shown = findings.filter(([about]) => about === column).map(([, finding]) => finding);
    const found: ColumnDetails = Object.assign(detailsInFooter(column, footer), ...shown);
    if (Object.values(found).some(Boolean)) details.push([key, found]);
    const chunks = column.leaf < COLUMNS_WITH_BOUNDS ? footer.chunks[column.leaf] : undefined;
    const known = chunks && !(found.unreadable || found.tooFine || found.falseBounds) && footerBounds(column, chunks);
    if (known) bounds.push([key, boundsToJson(known, column.type)]);
  }
  const partition = metadata.get(PARTITION_FOOTER_KEY);
  const isArrow = metadata.has(ARROW_SCHEMA_KEY) || metadata.has(PANDAS_KEY);
  return {
    rows: footer.rows,
    schema: footer.schema,
    encoding: footer.encoding,
    namesById: footer.namesById,
    bounds: Object.fromEntries(bounds),
    details: details.length > 0 ? Object.fromEntries(details) : undefined,
    describedBy: isArrow ? 'arrow' : metadata.has(SPARK_SCHEMA_KEY) ? 'spark' : undefined,
    partition: partition ? JSON.parse(partition) : undefined,
  };
}
