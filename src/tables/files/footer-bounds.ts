import { sumOf } from '../../collections/lists.js';
import type { ColumnBounds } from '../../plan/source.js';
import { MILLIS_PER_DAY } from '../../values/calendar.js';
import { compareScalars, type Scalar } from '../../values/scalars.js';
import { isFloating, isNested } from '../../values/types.js';
import { scalarFromJson } from './bounds.js';
import type { FooterColumn } from './footer-schema.js';

/** One column's statistics in one row group, as DuckDB prints them. */
export type ChunkStatistics = readonly [
  leaf: number,
  rows: number,
  min: string | null,
  max: string | null,
  nulls: number | null,
  nans: number | null,
];

const LONGEST_STRING = 256;

/** Bounds over all of a file's row groups. A bound that any of them lacks is unknown. */
export function footerBounds(column: FooterColumn, chunks: readonly ChunkStatistics[]): ColumnBounds | undefined {
  if (isNested(column.type) || column.foreignType) return undefined;
  const withValues = chunks.filter(([, rows, , , nulls]) => nulls !== rows);
  const extreme = (side: 2 | 3, sign: number): Scalar | undefined => {
    const values = withValues.map((chunk) => parseBound(chunk[side], column));
    if (values.length === 0 || values.includes(undefined)) return undefined;
    return (values as Scalar[]).reduce((best, value) => (compareScalars(value, best) * sign > 0 ? value : best));
  };
  // NaN is the greatest value in Spark's order, and writers leave it out of the maximum.
  const mayHoldNaN = isFloating(column.type) && withValues.some(([, , , , , nans]) => nans !== 0);
  const counted = chunks.every(([, , , , nulls]) => nulls !== null);
  return {
    min: extreme(2, -1),
    max: mayHoldNaN ? undefined : extreme(3, 1),
    nulls: counted ? sumOf(chunks, ([, , , , nulls]) => nulls ?? 0) : undefined,
  };
}

function parseBound(text: string | null, { type, leafTypes: [stored] }: FooterColumn): Scalar | undefined {
  if (text === null || stored === 'INT96') return undefined;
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
