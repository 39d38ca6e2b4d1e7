// Gets the table's fields from what one file stores, by field id.
import * as v from 'valibot';
import { duckType, quoteName, quoteText } from '../../duckdb/sql-text.js';
import { UnshuffleError } from '../../errors/error.js';
import { parseExactJson } from '../../text/exact-json.js';
import { type DataType, type Field, isNested, type Schema, sameType, typeName } from '../../values/types.js';
import type { Footer } from '../files/index.js';
import { damaged } from './errors.js';
import { dataType, type IcebergField, type IcebergType, Integer } from './schema.js';
import type { Shape } from './shape.js';
import { defaultSql } from './values.js';

const NAME_MAPPING = 'schema.name-mapping.default';

const Mapping = v.array(
  v.object({ 'field-id': v.nullish(Integer), names: v.array(v.string()), fields: v.optional(v.unknown()) }),
);

/** Finds a field among a file's columns, or among the fields of one of its structs. */
export type Finder = (fieldId: number, among: Schema) => Field | undefined;

function namesIn(mapping: unknown): [number | null | undefined, string[]][] {
  return v
    .parse(Mapping, mapping ?? [])
    .flatMap((field) => [[field['field-id'], field.names], ...namesIn(field.fields)]);
}

export const hasFieldIds = ({ namesById, schema }: Footer): boolean =>
  [...(namesById?.values() ?? [])].some((name) => schema.some((column) => column.name === name));

/** A file that was written for another kind of table has no ids, and the table's name mapping stands in for them. */
export function finderFor(footer: Footer, path: string, { metadata, folder }: Shape): Finder {
  if (hasFieldIds(footer)) return (id, among) => among.find(({ name }) => name === footer.namesById?.get(id));
  const mapping = metadata.properties[NAME_MAPPING];
  if (mapping === undefined) {
    const message = `${path} has no field ids, and the table has no ${NAME_MAPPING} to tell its columns by. Set that property in Spark.`;
    throw new UnshuffleError('FAILED_READ_FILE', message);
  }
  try {
    const names = new Map(namesIn(parseExactJson(mapping)));
    return (id, among) => among.find(({ name }) => names.get(id)?.includes(name));
  } catch (error) {
    throw damaged(`the property ${NAME_MAPPING} of ${folder.location}`, error);
  }
}

/** The promotions that Iceberg allows, and other ways in which files store its types. */
const READ_AS: Readonly<Record<string, readonly string[]>> = {
  tinyint: ['int', 'bigint'],
  smallint: ['int', 'bigint'],
  int: ['bigint'],
  float: ['double'],
  date: ['timestamp_ntz'],
  timestamp: ['timestamp_ntz'],
  timestamp_ntz: ['timestamp'],
  string: ['binary'],
  binary: ['string'],
};

function primitiveSql(value: string, held: DataType, type: string): string | undefined {
  const wanted = dataType(type);
  if (sameType(held, wanted)) return value;
  if (held.kind === 'void' || wanted.kind === 'void') return `NULL::${duckType(wanted)}`;
  const isWider = held.kind === 'decimal' && wanted.kind === 'decimal' && held.scale === wanted.scale;
  if (!isWider && !READ_AS[held.kind]?.includes(wanted.kind)) return undefined;
  if (held.kind === 'string') return `encode(${value})`;
  if (held.kind === 'binary') return type === 'uuid' ? `hex(${value})::UUID::VARCHAR` : `decode(${value})`;
  // A cast would shift it by the session's time zone.
  if (held.kind === 'timestamp') return `make_timestamp(epoch_us(${value}))`;
  return held.kind === 'timestamp_ntz' ? `make_timestamptz(epoch_us(${value}))` : `${value}::${duckType(wanted)}`;
}

/** SQL for a stored value as the table's type, or `value` itself if it is that already. */
export function projectSql(value: string, held: DataType, field: IcebergField, find: Finder, path: string): string {
  const project = (sql: string, from: DataType, to: IcebergType): string => {
    if (typeof to === 'string' || !isNested(from)) {
      const name = typeof to === 'string' ? to : undefined;
      const converted = name
        ? primitiveSql(sql, from, name)
        : from.kind === 'void' && `NULL::${duckType(dataType(to))}`;
      if (converted) return converted;
    } else if (to.type === 'list' && from.kind === 'array') {
      const item = project('item', from.element, to.element);
      return item === 'item' ? sql : `list_transform(${sql}, lambda item: ${item})`;
    } else if (to.type === 'map' && from.kind === 'map') {
      const [key, item] = [project("item['key']", from.key, to.key), project("item['value']", from.value, to.value)];
      if (key === "item['key']" && item === "item['value']") return sql;
      return `map_from_entries(list_transform(map_entries(${sql}), lambda item: {key: ${key}, value: ${item}}))`;
    } else if (to.type === 'struct' && from.kind === 'struct') {
      const member = (name: string): string => `${sql}[${quoteText(name)}]`;
      const members = to.fields.map((inner) => {
        const stored = find(inner.id, from.fields);
        return stored ? project(member(stored.name), stored.type, inner.type) : defaultSql(inner);
      });
      if (sameType(from, dataType(to)) && to.fields.every(({ name }, at) => members[at] === member(name))) return sql;
      const packed = to.fields.map(({ name }, at) => `${quoteName(name)} := ${members[at]}`);
      return `(CASE WHEN ${sql} IS NOT NULL THEN struct_pack(${packed.join(', ')}) END)`;
    }
    throw new UnshuffleError(
      'FAILED_READ_FILE',
      `Cannot read \`${field.name}\` in ${path}: it stores ${typeName(from)} where the table has ${typeName(dataType(to))}.`,
    );
  };
  return project(value, held, field.type);
}
