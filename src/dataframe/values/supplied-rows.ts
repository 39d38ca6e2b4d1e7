import type { RowStream } from '../../plan/row-stream.js';
import type { Query } from '../../plan/syntax/query.js';
import { describeValue, invalidArgument } from '../arguments.js';
import { IterableRows } from './iterable-rows.js';
import { declaredSchema, type SchemaInput, toLocalData } from './local-data.js';

/** Objects or arrays, at hand or yet to come, or the bytes of an Arrow IPC stream or file. */
export type RowsInput = Iterable<object> | AsyncIterable<object> | Uint8Array | ArrayBuffer;

/** Arrow's library loads when the rows are first used. */
function arrowRows(given: Uint8Array | ArrayBuffer, schema: SchemaInput | undefined, timeZone: string): RowStream {
  declaredSchema(schema);
  // The copy is aligned, as typed arrays need, and the caller may reuse its buffer.
  const bytes = new Uint8Array(given instanceof Uint8Array ? given : new Uint8Array(given));
  let decoded: Promise<RowStream> | undefined;
  const decode = (): Promise<RowStream> =>
    (decoded ??= import('../arrow/read.js').then(({ readArrow }) => readArrow(bytes, schema, timeZone)));
  return {
    schema: async (signal) => (await decode()).schema(signal),
    async *batches(signal) {
      yield* (await decode()).batches(signal);
    },
  };
}

/** What `createDataFrame` makes of its arguments. `opened` holds the async iterables that the session has begun to read. */
export function suppliedRows(
  rows: RowsInput,
  schema: SchemaInput | undefined,
  timeZone: string,
  opened: WeakSet<object>,
): Query {
  if (rows instanceof Uint8Array || rows instanceof ArrayBuffer)
    return { kind: 'stream', data: arrowRows(rows, schema, timeZone) };
  if (typeof rows === 'object' && rows !== null) {
    if (Symbol.iterator in rows) return { kind: 'local', data: toLocalData([...rows], schema, timeZone) };
    if (Symbol.asyncIterator in rows) return { kind: 'stream', data: new IterableRows(rows, schema, timeZone, opened) };
  }
  throw invalidArgument(
    `createDataFrame takes an array of rows, an async iterable of them or Arrow IPC bytes, not ${describeValue(rows)}.`,
  );
}
