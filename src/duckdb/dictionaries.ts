import { sumOf } from '../collections/lists.js';
import { type DataType, innerTypes } from '../values/types.js';
import type { Database } from './database.js';

/** DuckDB joins and groups by a dictionary's entries, rather than row by row, while it has fewer than 20,000. */
const MAX_ENTRIES = 19_999;
const EMPTY_BYTES = 256 * 1024;
const ENTRY_BYTES = 100;

const leafCount = (type: DataType): number => sumOf(innerTypes(type), leafCount) || 1;

/** An option of a COPY to Parquet. Each thread allocates every column's dictionary at its limit, however few the rows. */
export function dictionaryLimit(
  columns: readonly { readonly type: DataType }[],
  database: Database,
  maxEntries = MAX_ENTRIES,
): string {
  const bytesEach = database.memory / database.threads / 2 / sumOf(columns, ({ type }) => leafCount(type));
  const affordable = Math.max(0, Math.floor((bytesEach - EMPTY_BYTES) / ENTRY_BYTES));
  return `DICTIONARY_SIZE_LIMIT ${Math.min(maxEntries, affordable)}`;
}
