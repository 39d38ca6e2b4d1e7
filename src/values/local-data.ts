import type { Scalar } from './scalars.js';
import type { Schema } from './types.js';

/** A scalar, or a list for a nested value: an array's elements, a struct's fields in order, or a map's `[key, value]` pairs. */
export type Datum = Scalar | readonly Datum[];

/** Rows that the user supplied, already checked against their schema. */
export interface LocalData {
  readonly schema: Schema;
  readonly rows: readonly (readonly Datum[])[];
}

const BYTES_PER_VALUE = 32;
const BATCH_BYTES = 4 * 2 ** 20;

/** Roughly the bytes that a value takes in JavaScript's heap. */
export function weightOf(datum: Datum): number {
  if (typeof datum === 'string' || datum instanceof Uint8Array) return BYTES_PER_VALUE + datum.length;
  if (!Array.isArray(datum)) return BYTES_PER_VALUE;
  let weight = BYTES_PER_VALUE;
  for (const item of datum) weight += weightOf(item);
  return weight;
}

/** Rows on their way in are held this many at a time, whether they are narrow or wide. */
export const batchIsFull = (weight: number): boolean => weight >= BATCH_BYTES;
