// The bounds of row groups and pages, for the types whose order every writer agrees on.
import { isUtf8 } from 'node:buffer';
import type { SchemaElement } from 'hyparquet';
import { holdsType, timeUnitOf } from '../../../kernel/parquet/stored-types.js';
import type { KnownValues } from '../../../plan/source.js';
import { compareScalars, type Scalar } from '../../../values/scalars.js';
import type { DataType } from '../../../values/types.js';
import { LAST_CHARACTER } from '../bounds.js';
import type { Chunk, Struct } from './metadata.js';

export type BoundReader = (bound: Buffer, isMax: boolean) => Scalar | undefined;

/** `hasOrder` is whether the footer says that the column's bounds follow its type's order. */
export function boundReader(element: SchemaElement, type: DataType, hasOrder: boolean): BoundReader | undefined {
  if (!holdsType(element, type)) return undefined;
  if (type.kind === 'string' && hasOrder) {
    // Not every writer rounds a maximum up when it cuts it short.
    return (bound, isMax) => (isUtf8(bound) ? bound.toString() + (isMax ? LAST_CHARACTER : '') : undefined);
  }
  const width = element.type === 'INT32' ? 4 : element.type === 'INT64' ? 8 : undefined;
  if (!width) return undefined;
  const scale = timeUnitOf(element) === 'MILLIS' ? 1000n : 1n;
  // These compare rightly with the scalars that are numbers, too.
  return (bound) =>
    bound.length === width ? scale * (width === 4 ? BigInt(bound.readInt32LE()) : bound.readBigInt64LE()) : undefined;
}

function known(read: BoundReader, bounds: readonly unknown[], nulls: unknown, rows: number): KnownValues | undefined {
  const [min, max] = bounds.map((bound, i) =>
    bound instanceof Uint8Array ? read(Buffer.from(bound), i > 0) : undefined,
  );
  if (Number(nulls) === rows && min === undefined) return { allNull: true };
  if (min === undefined || max === undefined || compareScalars(min, max) > 0) return undefined;
  return { min, max, nulls: Number(nulls) >= 0 ? Number(nulls) : undefined };
}

export function chunkValues({ metadata, values }: Chunk, read: BoundReader): KnownValues | undefined {
  const { field_3: nulls, field_5: max, field_6: min } = metadata.field_12 ?? {};
  return known(read, [min, max], nulls, values);
}

/** From a chunk's ColumnIndex. */
export function pageValues(index: Struct, page: number, rows: number, read: BoundReader): KnownValues | undefined {
  const { field_1: nullPages, field_2: mins, field_3: maxes, field_5: nulls } = index;
  return known(read, nullPages[page] ? [] : [mins[page], maxes[page]], nulls?.[page], rows);
}
