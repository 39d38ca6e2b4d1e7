import type { Column, ColumnType } from './columns.js';

function withoutVoidFields(type: ColumnType): ColumnType {
  if (typeof type === 'string') return type;
  if (type.type === 'struct') return { ...type, fields: withoutVoidColumns(type.fields) };
  if (type.type === 'array') return { ...type, elementType: withoutVoidFields(type.elementType) };
  return { ...type, valueType: withoutVoidFields(type.valueType) };
}

/** The columns and fields that data files hold. Spark cannot read a file that stores a `void` one, but Parquet needs at least one. */
export function withoutVoidColumns(columns: readonly Column[]): readonly Column[] {
  const kept = columns.filter(({ type }) => type !== 'void');
  return kept.length === 0 ? columns : kept.map((column) => ({ ...column, type: withoutVoidFields(column.type) }));
}
