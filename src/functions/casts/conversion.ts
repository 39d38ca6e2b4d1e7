import { duckType } from '../../duckdb/sql-text.js';
import type { Cast } from '../../plan/expression.js';
import type { DataType } from '../../values/types.js';
import { sqlName } from '../parameters.js';
import { once, raise, when } from '../sql.js';

export interface Conversion {
  readonly from: DataType;
  readonly to: DataType;
  readonly mode: Cast['mode'];
  readonly timeZone: string;
}

/** DuckDB's own cast to the target, for a value that may not fit. Its error is given Spark's name by `translateError`. */
export function narrow(sql: string, { to, mode }: Pick<Conversion, 'to' | 'mode'>): string {
  if (mode !== 'store') return `${mode === 'try' ? 'TRY_CAST' : 'CAST'}(${sql} AS ${duckType(to)})`;
  const message = `The value {} does not fit a column of type ${sqlName(to)}. Widen the column, or use try_cast.`;
  return once(sql, (value) => {
    const overflow = raise('CAST_OVERFLOW_IN_TABLE_INSERT', message, value);
    return when(`${value} IS NOT NULL`, `coalesce(TRY_CAST(${value} AS ${duckType(to)}), ${overflow})`);
  });
}
