import type { DuckDBValue } from '@duckdb/node-api';
import { quoteName } from '../../../duckdb/sql-text.js';
import type { ColumnBounds } from '../../../plan/source.js';
import type { Scalar } from '../../../values/scalars.js';
import { type DataType, isNested, type Schema } from '../../../values/types.js';
import { parsePartitionText } from '../../layout/names.js';
import { entriesOf } from './copy.js';

function parseBound(text: DuckDBValue | undefined, type: DataType): Scalar | undefined {
  if (typeof text !== 'string') return undefined;
  if (type.kind === 'boolean') return text === '1' || text === 'true';
  if (type.kind === 'binary') return new Uint8Array(Buffer.from(text, 'hex'));
  return parsePartitionText(text, type, 'UTC');
}

/**
 * A file's bounds, from what its COPY reported. DuckDB rounds the bounds of long strings outwards, so they hold.
 * It leaves NaN out, so a column with one gets none.
 */
export function boundsOf(statistics: DuckDBValue, columns: Schema): Map<string, ColumnBounds> {
  const byColumn = entriesOf(statistics);
  const bounds = new Map<string, ColumnBounds>();
  for (const { name, type } of columns) {
    const facts = entriesOf(byColumn.get(quoteName(name)));
    if (isNested(type) || !facts.has('null_count')) continue;
    const nulls = Number(facts.get('null_count'));
    const range = { min: parseBound(facts.get('min'), type), max: parseBound(facts.get('max'), type) };
    bounds.set(name, facts.get('has_nan') === 'true' ? { nulls } : { ...range, nulls });
  }
  return bounds;
}
