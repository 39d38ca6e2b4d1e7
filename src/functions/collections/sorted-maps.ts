import { duckType } from '../../duckdb/sql-text.js';
import { type DataType, isOrderable, type MapType } from '../../values/types.js';
import { sameAsFirst, scalar, TOTAL } from '../definition.js';
import { orderingKey } from '../operators/ordering.js';
import { ANY } from '../parameters.js';
import { once, type Sql, transformed, when } from '../sql.js';

function sortedSql(sql: Sql, type: DataType): string {
  if (isOrderable(type)) return String(sql);
  return once(sql, (value) => {
    if (type.kind === 'array') return transformed(value, (item) => sortedSql(item, type.element));
    if (type.kind === 'struct') {
      const fields = type.fields.map((field, at) => sortedSql(`struct_extract_at(${value}, ${at + 1})`, field.type));
      return when(`${value} IS NOT NULL`, `CAST(row(${fields.join(', ')}) AS ${duckType(type)})`);
    }
    const { key, value: inner } = type as MapType;
    const keys = `map_keys(${value})`;
    const values = transformed(`map_values(${value})`, (item) => sortedSql(item, inner));
    return once(
      `list_grade_up(${transformed(keys, (item) => orderingKey(item, key))})`,
      (order) => `map(list_select(${keys}, ${order}), list_select(${values}, ${order}))`,
    );
  });
}

/** A value with the entries of every map in it in the order of their keys, so that equal maps fall in one group. */
export const SORT_MAPS = scalar({
  name: 'sort_maps',
  internal: true,
  takes: [ANY],
  rewrite: ([value]) => (isOrderable(value.type) ? value : undefined),
  returns: sameAsFirst,
  ...TOTAL,
  sql: ([value]) => sortedSql(value, value.type),
});
