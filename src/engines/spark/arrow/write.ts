import { arrowStream, recordBatch } from '../../../values/arrow-stream.js';
import type { LocalData } from '../../../values/local-data.js';
import type { Schema } from '../../../values/types.js';

/** One Arrow stream that holds these rows. Their names travel apart. */
export function writeRows(rows: LocalData['rows'], schema: Schema): Uint8Array {
  const numbered = schema.map(({ type }, i) => ({ name: `c${i}`, type }));
  return arrowStream([recordBatch(rows, schema)], numbered);
}
