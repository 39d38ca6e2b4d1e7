import { type Batch, Column, columnFromArray, tableFromColumns, tableToIPC } from '@uwdata/flechette';
import { arrowType } from './arrow-types.js';
import type { LocalData } from './local-data.js';
import type { Schema } from './types.js';

/** For each column, its values in Arrow's form. */
export type RecordBatch = readonly (readonly Batch<unknown>[])[];

export function recordBatch(rows: LocalData['rows'], schema: Schema): RecordBatch {
  return schema.map(
    ({ type }, i) =>
      columnFromArray(
        rows.map((row) => row[i]),
        arrowType(type, true),
      ).data,
  );
}

/** The bytes of an Arrow IPC stream. */
export function arrowStream(batches: readonly RecordBatch[], schema: Schema): Uint8Array {
  const columns = schema.map(({ name, type }, i): [string, Column<unknown>] => [
    name,
    new Column(
      batches.flatMap((batch) => batch[i] ?? []),
      arrowType(type, false),
    ),
  ]);
  return tableToIPC(tableFromColumns(columns), { format: 'stream' }) as Uint8Array;
}
