import { rename } from 'node:fs/promises';
import { isDeepStrictEqual } from 'node:util';
import { dictionaryLimit } from '../../duckdb/dictionaries.js';
import { duckType, quoteName, quotePath, quoteText } from '../../duckdb/sql-text.js';
import { type DataType, sameType } from '../../values/types.js';
import type { StagedFile, TableEnvironment } from '../table.js';
import { type Column, type ColumnType, columnId, dataType, physicalName } from './columns.js';
import type { Shape } from './definition.js';
import { withoutVoidColumns } from './void-columns.js';

/** Gives the fields of a value's structs other names, by position. A cast would match them by name. */
export function renameFields(value: string, from: DataType, to: DataType): string {
  if (sameType(from, to)) return value;
  if (from.kind === 'array' && to.kind === 'array') {
    return `list_transform(${value}, lambda item: ${renameFields('item', from.element, to.element)})`;
  }
  if (from.kind === 'map' && to.kind === 'map') {
    const [key, item] = [
      renameFields("entry['key']", from.key, to.key),
      renameFields("entry['value']", from.value, to.value),
    ];
    return `map_from_entries(list_transform(map_entries(${value}), lambda entry: {key: ${key}, value: ${item}}))`;
  }
  if (from.kind !== 'struct' || to.kind !== 'struct') return value;
  const fields = from.fields.map((field, index) => {
    const { name, type } = to.fields[index] ?? field;
    return `${quoteName(name)} := ${renameFields(`${value}[${quoteText(field.name)}]`, field.type, type)}`;
  });
  return `CASE WHEN ${value} IS NOT NULL THEN struct_pack(${fields.join(', ')}) END`;
}

function fieldIds(columns: readonly Column[]): string[] {
  return columns.map((column) => {
    const entries = [`__duckdb_field_id: ${columnId(column)}`, ...fieldIdsWithin(column.type)];
    return `${quoteText(physicalName(column, 'name'))}: {${entries.join(', ')}}`;
  });
}

function fieldIdsWithin(type: ColumnType): string[] {
  if (typeof type === 'string') return [];
  if (type.type === 'struct') return fieldIds(type.fields);
  const parts = type.type === 'array' ? { element: type.elementType } : { key: type.keyType, value: type.valueType };
  return Object.entries(parts).flatMap(([name, part]) => {
    const ids = fieldIdsWithin(part);
    return ids.length > 0 ? `'${name}': {${ids.join(', ')}}` : [];
  });
}

const dataColumns = ({ columns, metadata }: Shape): Column[] =>
  columns.filter((column) => !metadata.partitionColumns.includes(column.name));

/** Whether the table's files hold other names or fields than its rows have. */
export function storesOtherColumns(shape: Shape): boolean {
  return shape.mapping !== 'none' || !isDeepStrictEqual(withoutVoidColumns(dataColumns(shape)), dataColumns(shape));
}

/** Rewrites a staged file, in place and in order, without `void` columns, and with any physical names and field ids. `extra` columns stay as they are. */
export async function toStoredColumns(
  { localPath }: StagedFile,
  shape: Shape,
  { database, settings }: TableEnvironment,
  extra: readonly string[] = [],
): Promise<void> {
  const { mapping } = shape;
  const stored = withoutVoidColumns(dataColumns(shape));
  const values = stored.map((column) => {
    const type = dataType(column.type);
    const value = renameFields(
      `(staged.${quoteName(column.name)}::${duckType(type)})`,
      type,
      dataType(column.type, mapping),
    );
    return `${value} AS ${quoteName(physicalName(column, mapping))}`;
  });
  const ids = mapping === 'none' ? '' : `, FIELD_IDS {${fieldIds(stored).join(', ')}}`;
  const codec = settings.value('spark.sql.parquet.compression.codec');
  const dictionaries = dictionaryLimit(
    stored.map((column) => ({ type: dataType(column.type) })),
    database,
  );
  await database.query(
    `COPY (SELECT ${[...values, ...extra.map(quoteName)].join(', ')} FROM read_parquet(${quotePath(localPath)}, hive_partitioning = false) staged)
     TO ${quoteText(`${localPath}.mapped`)}
     (FORMAT parquet, COMPRESSION ${codec === 'none' ? 'uncompressed' : codec}, ${dictionaries}${ids})`,
  );
  await rename(`${localPath}.mapped`, localPath);
}
