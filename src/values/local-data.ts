import type { Scalar } from './scalars.js';
import type { Schema } from './types.js';

/** A scalar, or a list for a nested value: an array's elements, a struct's fields in order, or a map's `[key, value]` pairs. */
export type Datum = Scalar | readonly Datum[];

/** Rows that the user supplied, already checked against their schema. */
export interface LocalData {
  readonly schema: Schema;
  readonly rows: readonly (readonly Datum[])[];
}
