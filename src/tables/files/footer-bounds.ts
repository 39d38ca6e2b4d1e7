import { sumOf } from '../../collections/lists.js';
import type { ColumnBounds } from '../../plan/source.js';
import { MILLIS_PER_DAY } from '../../values/calendar.js';
import { compareScalars, type Scalar } from '../../values/scalars.js';
import { isFloating, isNested } from '../../values/types.js';
import { LAST_CHARACTER, scalarFromJson } from './bounds.js';
import type { FooterColumn } from './footer-schema.js';
import { leafType } from './leaf-types.js';

/** What the footer says of one leaf in one row group, with bounds as DuckDB prints them. */
export interface Chunk {
  readonly leaf: number;
  /** With NULLs. */
  readonly values: number;
  readonly min: string | null;
  readonly max: string | null;
  readonly nulls: number | null;
  readonly nans: number | null;
  /** Whether a bound comes from the deprecated fields, which are in signed order whatever the type. */
  readonly deprecated: boolean;
  readonly maxIsExact: boolean | null;
  readonly bytes: number;
  readonly isByteStreamSplit: boolean;
}

/** What the meaning of a file's bounds depends on. */
export interface Provenance {
  readonly createdBy: string;
  /** By leaf. Without one, the format leaves the order of the bounds undefined. */
  readonly columnOrders: readonly string[];
}

const LONGEST_STRING = 256;

/** Others, such as Polars and Arrow before 4.0, have compared a decimal's bytes as if it had no sign. */
const ORDERS_BINARY_DECIMALS = /^(parquet-mr|parquet-cpp-arrow|DuckDB|unshuffle)\b/;

/** Whether a leaf's statistics may not hold for its values. A fault in one row group casts doubt on all. */
export function mayBeFalse(stored: string, physical: string, chunks: readonly Chunk[], from: Provenance): boolean {
  const bounded = chunks.filter(({ min, max, nulls, values }) => nulls !== values && (min !== null || max !== null));
  const [first] = bounded;
  if (!first) return false;
  if (stored === 'INT96') return bounded.some(({ min, max }) => min !== max);
  const isBytes = physical.endsWith('BYTE_ARRAY');
  if (isBytes || stored.startsWith('U')) {
    const order = from.columnOrders[first.leaf];
    if (!order?.includes('TypeDefinedOrder') || bounded.some((chunk) => chunk.deprecated)) return true;
  }
  if (isBytes && stored.startsWith('DECIMAL') && !ORDERS_BINARY_DECIMALS.test(from.createdBy)) return true;
  return bounded.some((chunk) => {
    const [min, max] = [parseBound(chunk.min, stored), parseBound(chunk.max, stored)];
    if (min !== undefined && max !== undefined) return compareScalars(min, max) > 0;
    // A writer that let NaN become one bound has lost track of the other.
    return /^(FLOAT|DOUBLE)/.test(stored) && [chunk.min, chunk.max].some((text) => !text || /nan/i.test(text));
  });
}

/** Bounds over all of a file's row groups. A bound that any of them lacks is unknown. */
export function footerBounds(column: FooterColumn, chunks: readonly Chunk[]): ColumnBounds | undefined {
  if (isNested(column.type) || column.foreignType) return undefined;
  const withValues = chunks.filter(({ nulls, values }) => nulls !== values);
  const extreme = (side: 'min' | 'max', sign: number): Scalar | undefined => {
    const values = withValues.map((chunk) => {
      const value = parseBound(chunk[side], column.leafTypes[0] ?? '');
      // Not every writer rounds a maximum up when it cuts it short.
      const isCut = side === 'max' && chunk.maxIsExact === false && typeof value === 'string';
      return isCut ? value + LAST_CHARACTER : value;
    });
    if (values.length === 0 || values.includes(undefined)) return undefined;
    return (values as Scalar[]).reduce((best, value) => (compareScalars(value, best) * sign > 0 ? value : best));
  };
  // NaN is the greatest value in Spark's order, and writers leave it out of the maximum.
  const mayHoldNaN = isFloating(column.type) && withValues.some(({ nans }) => nans !== 0);
  const counted = chunks.every(({ nulls }) => nulls !== null && nulls >= 0);
  return {
    min: extreme('min', -1),
    max: mayHoldNaN ? undefined : extreme('max', 1),
    nulls: counted ? sumOf(chunks, ({ nulls }) => nulls ?? 0) : undefined,
  };
}

function parseBound(text: string | null, stored: string): Scalar | undefined {
  const { type, read } = leafType(stored) ?? {};
  if (text === null || !type || read || stored === 'INT96') return undefined;
  switch (type.kind) {
    case 'string':
      // A bound cut in the middle of a character is printed with escapes.
      return text.length > LONGEST_STRING || /\\x|\uFFFD/.test(text) ? undefined : text;
    case 'boolean':
      return text === 'true';
    case 'float':
    case 'double': {
      const value = type.kind === 'float' ? Math.fround(Number(text)) : Number(text);
      return Number.isFinite(value) ? value : undefined;
    }
    case 'date':
      return /^\d{4}-\d\d-\d\d$/.test(text) ? Date.parse(text) / MILLIS_PER_DAY : undefined;
    case 'timestamp':
    case 'timestamp_ntz': {
      const [, day, time, fraction = ''] = /^(\d{4}-\d\d-\d\d) ([\d:]{8})(?:\.(\d{1,6}))?(?:\+00)?$/.exec(text) ?? [];
      return day ? BigInt(Date.parse(`${day}T${time}Z`)) * 1000n + BigInt(fraction.padEnd(6, '0')) : undefined;
    }
    case 'binary':
    case 'void':
      return undefined;
    default:
      return /^-?\d*\.?\d+$/.test(text) ? scalarFromJson(text, type) : undefined;
  }
}
