import type { SchemaElement } from 'hyparquet';
import type { ColumnBounds } from '../../plan/source.js';
import { compareScalars, type Scalar } from '../../values/scalars.js';
import type { DataType } from '../../values/types.js';
import type { Memory } from '../vectors/memory.js';
import { readInteger, writeInteger } from '../vectors/scalars.js';
import { storageOf } from '../vectors/vector.js';

/** A string is its bytes. */
interface Bound {
  readonly value: bigint | number | Uint8Array;
  /** False for a long string that was cut short, and rounded outwards. */
  readonly isExact: boolean;
}

/** Of a page, a chunk or a file. */
export interface Statistics {
  readonly nulls: number;
  /** Absent if every value is NULL. */
  readonly range?: readonly [min: Bound, max: Bound] | undefined;
}

const MAX_BOUND_BYTES = 256;
const [SURROGATES, AFTER_SURROGATES, MAX_CODE_POINT] = [0xd800, 0xe000, 0x10ffff];

const exactly = (value: Bound['value']): Bound => ({ value, isExact: true });

/** The shortest step past everything that starts with `prefix`, if there is one. */
function successor(prefix: Buffer, isText: boolean): Uint8Array | undefined {
  const units = isText ? Array.from(prefix.toString(), (character) => character.codePointAt(0) ?? 0) : [...prefix];
  const last = units.findLastIndex((unit) => unit < (isText ? MAX_CODE_POINT : 255));
  if (last < 0) return undefined;
  const next = (units[last] as number) + 1;
  const raised = [...units.slice(0, last), next === SURROGATES ? AFTER_SURROGATES : next];
  return isText ? Buffer.from(String.fromCodePoint(...raised)) : Uint8Array.from(raised);
}

function stringBound({ bytes, view }: Memory, cell: number, isText: boolean, isMax: boolean): Bound {
  const start = view.getInt32(cell, true);
  const whole = bytes.subarray(start, start + view.getInt32(cell + 4, true));
  if (whole.length <= MAX_BOUND_BYTES) return exactly(new Uint8Array(whole));
  let length = MAX_BOUND_BYTES;
  while (isText && (whole[length] as number) >> 6 === 2) length--;
  const prefix = whole.subarray(0, length);
  const rounded = isMax ? successor(prefix, isText) : new Uint8Array(prefix);
  return rounded ? { value: rounded, isExact: false } : exactly(new Uint8Array(whole));
}

/** Reads what a loop of `assembly/bounds.ts` wrote. Parquet wants a zero to stand for both zeros. */
export function readRange(memory: Memory, address: number, type: DataType): [Bound, Bound] {
  const storage = storageOf(type);
  const bound = (row: number): Bound => {
    if (storage === 'string') return stringBound(memory, address + 8 * row, type.kind === 'string', row === 1);
    if (storage !== 'double') return exactly(readInteger(memory.view, storage, address, row));
    const value = memory.view.getFloat64(address + 8 * row, true);
    return exactly(value === 0 ? (row === 0 ? -0 : 0) : value);
  };
  return [bound(0), bound(1)];
}

export const compareBounds = (a: Bound, b: Bound): number => compareScalars(a.value, b.value);

export function mergeStatistics(a: Statistics, b: Statistics): Statistics {
  const nulls = a.nulls + b.nulls;
  if (!a.range || !b.range) return { nulls, range: a.range ?? b.range };
  const [[aMin, aMax], [bMin, bMax]] = [a.range, b.range];
  return { nulls, range: [compareBounds(aMin, bMin) <= 0 ? aMin : bMin, compareBounds(aMax, bMax) >= 0 ? aMax : bMax] };
}

/** Parquet's bounds leave NaN out, and Spark's order puts it last, so values with one among them are given no bounds. */
export const hasNaN = ({ range }: Statistics): boolean => Number.isNaN(range?.[1].value);

/** In the plain encoding, but with no length. */
export function boundBytes({ value }: Bound, { type }: SchemaElement): Uint8Array {
  if (value instanceof Uint8Array) return value;
  const bytes = new Uint8Array(16);
  const view = new DataView(bytes.buffer);
  if (typeof value === 'bigint') writeInteger(view, 'wide', 0, 0, value);
  else if (type === 'FLOAT') view.setFloat32(0, value, true);
  else view.setFloat64(0, value, true);
  if (type === 'FIXED_LEN_BYTE_ARRAY') return bytes.reverse();
  return bytes.subarray(0, type === 'BOOLEAN' ? 1 : type === 'INT32' || type === 'FLOAT' ? 4 : 8);
}

function scalarOf({ value }: Bound, { kind }: DataType): Scalar {
  if (kind === 'string') return Buffer.from(value as Uint8Array).toString();
  if (kind === 'boolean') return value === 1n;
  return ['tinyint', 'smallint', 'int', 'date'].includes(kind) ? Number(value) : value;
}

export function columnBounds(statistics: Statistics, type: DataType): ColumnBounds {
  const { nulls, range } = statistics;
  if (!range || hasNaN(statistics)) return { nulls };
  return { min: scalarOf(range[0], type), max: scalarOf(range[1], type), nulls };
}
