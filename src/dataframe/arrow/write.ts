import { arrowStream, type RecordBatch, recordBatch } from '../../values/arrow-stream.js';
import type { Schema } from '../../values/types.js';
import type { Rows } from '../../values/values.js';
import { RowConverter } from '../values/local-data.js';

/** One Arrow IPC stream of a result, whose rows are held as JavaScript values only a batch at a time. */
export async function toArrow(results: AsyncIterable<Rows>): Promise<Uint8Array> {
  const converter = new RowConverter('UTC');
  const batches: RecordBatch[] = [];
  let schema: Schema = [];
  for await (const result of results) {
    schema = result.schema;
    if (result.rows.length > 0) batches.push(recordBatch(converter.rows(result.rows, schema), schema));
  }
  return arrowStream(batches, schema);
}
