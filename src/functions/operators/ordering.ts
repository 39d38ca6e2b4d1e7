import type { DataType } from '../../values/types.js';
import { once, type Sql, transformed, when } from '../sql.js';

/**
 * A value that DuckDB orders as Spark orders the given one.
 * Inside an array or struct Spark puts NULL first and DuckDB last, so each part gets a flag before it.
 */
export function orderingKey(value: Sql, type: DataType): string {
  const flagged = (part: string, of: DataType): string => `${part} IS NOT NULL, ${orderingKey(part, of)}`;
  if (type.kind === 'array') return transformed(value, (item) => `row(${flagged(item, type.element)})`);
  if (type.kind !== 'struct') return String(value);
  return once(value, (struct) => {
    const fields = type.fields.map((field, index) => flagged(`struct_extract_at(${struct}, ${index + 1})`, field.type));
    return when(`${struct} IS NOT NULL`, `row(${fields.join(', ')})`);
  });
}
