import { type Chunk, rowsOf } from '../../duckdb/chunk.js';
import { toScalar } from '../../duckdb/scalars.js';
import { toValues } from '../../duckdb/values.js';
import type { Value } from '../../values/values.js';
import type { Batch } from '../executor.js';

export function batchOf(chunk: Chunk): Batch {
  return {
    rowCount: chunk.rowCount,
    // Working a column at a time is twice as fast.
    rows(schema) {
      const columns = schema.map(({ type }, i) => toValues(chunk.column(i), type));
      return Array.from({ length: chunk.rowCount }, (_, row) => columns.map((column) => column[row] as Value));
    },
    scalars: () => rowsOf(chunk).map((row) => row.map(toScalar)),
  };
}
