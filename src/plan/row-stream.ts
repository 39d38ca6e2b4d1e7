import type { LocalData } from '../values/local-data.js';
import type { Schema } from '../values/types.js';

/** Rows that the user supplies and that need not fit in memory. An engine reads them once, and keeps them for later actions. */
export interface RowStream {
  /** It may have to read the first rows, which `batches` still gives. */
  schema(signal: AbortSignal | undefined): Promise<Schema>;
  /** Reads a batch only when it is asked for. A source that cannot start again fails when this is called a second time. */
  batches(signal: AbortSignal | undefined): AsyncIterable<LocalData['rows']>;
}
