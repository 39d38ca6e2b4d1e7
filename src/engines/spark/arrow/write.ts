import * as arrow from '@uwdata/flechette';
import { arrowType } from '../../../values/arrow-types.js';
import type { Datum } from '../../../values/local-data.js';
import type { Schema } from '../../../values/types.js';

/** One Arrow stream that holds these rows. */
export function writeRows(rows: readonly (readonly Datum[])[], schema: Schema): Uint8Array {
  const columns = schema.map(({ type }, i): [string, arrow.Column<unknown>] => {
    const built = arrow.columnFromArray(
      rows.map((row) => row[i]),
      arrowType(type, true),
    );
    return [`c${i}`, new arrow.Column([...built.data], arrowType(type, false))];
  });
  return arrow.tableToIPC(arrow.tableFromColumns(columns), { format: 'stream' }) as Uint8Array;
}
