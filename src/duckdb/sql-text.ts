import { formatDate } from '../values/calendar.js';
import type { Scalar } from '../values/scalars.js';
import type { DataType } from '../values/types.js';
import { formatDecimal } from '../values/values.js';

export function quoteName(name: string): string {
  return `"${name.replaceAll('"', '""')}"`;
}

/** A NUL would end the statement early, so it is spelt out. */
export function quoteText(text: string): string {
  const quoted = `'${text.replaceAll("'", "''")}'`;
  return text.includes('\0') ? `(${quoted.replaceAll('\0', "' || chr(0) || '")})` : quoted;
}

/** DuckDB's globs take a backslash to part two folders, so no escape reaches a path that has both one and a wildcard. */
export function isQuotable(path: string): boolean {
  return !(path.includes('\\') && /[[*?]/.test(path));
}

/** A path to read from. DuckDB takes even an explicit path as a glob. */
export function quotePath(path: string): string {
  return quoteText(path.replace(/[[*?]/g, '[$&]'));
}

/**
 * The DuckDB type that holds a Spark type. Each survives a trip through Parquet, which is how rows pass between stages;
 * that is why intervals are plain counts of months or microseconds.
 */
export function duckType(type: DataType): string {
  switch (type.kind) {
    case 'void':
    case 'int':
    case 'year_month_interval':
      return 'INTEGER';
    case 'day_time_interval':
      return 'BIGINT';
    case 'string':
      return 'VARCHAR';
    case 'binary':
      return 'BLOB';
    case 'timestamp':
      return 'TIMESTAMPTZ';
    case 'timestamp_ntz':
      return 'TIMESTAMP';
    case 'decimal':
      return `DECIMAL(${type.precision},${type.scale})`;
    case 'array':
      return `${duckType(type.element)}[]`;
    case 'map':
      return `MAP(${duckType(type.key)}, ${duckType(type.value)})`;
    case 'struct':
      return `STRUCT(${type.fields.map((field) => `${quoteName(field.name)} ${duckType(field.type)}`).join(', ')})`;
    default:
      return type.kind.toUpperCase();
  }
}

/** A constant as text that `fromText` reads. */
export function toText(value: NonNullable<Scalar>, type: DataType): string {
  switch (type.kind) {
    case 'binary':
      return Buffer.from(value as Uint8Array).toString('hex');
    case 'decimal':
      return formatDecimal(value as bigint, type.scale);
    case 'date':
      return formatDate(value as number).replace(/^\+/, '');
    default:
      return Object.is(value, -0) && (type.kind === 'double' || type.kind === 'float') ? '-0.0' : String(value);
  }
}

export function fromText(sql: string, type: DataType): string {
  switch (type.kind) {
    case 'binary':
      return `from_hex(${sql})`;
    case 'timestamp':
      return `make_timestamptz(${sql}::BIGINT)`;
    case 'timestamp_ntz':
      return `make_timestamp(${sql}::BIGINT)`;
    default:
      return `${sql}::${duckType(type)}`;
  }
}

/** A constant of exactly its Spark type's DuckDB type. */
export function scalarSql(value: Scalar, type: DataType): string {
  if (value === null) return `NULL::${duckType(type)}`;
  return type.kind === 'boolean' ? String(value) : fromText(quoteText(toText(value, type)), type);
}

/** A list of constants, sent as one text: DuckDB's parser takes 10 KB for each value that it sees. */
export function scalarListSql(values: readonly Scalar[], type: DataType): string {
  // Through UTF-8, as any SQL goes, because DuckDB's JSON refuses half a surrogate pair.
  const texts = values.map((value) => (value === null ? null : Buffer.from(toText(value, type)).toString()));
  return `list_transform(from_json(${quoteText(JSON.stringify(texts))}, '["VARCHAR"]'), lambda item: ${fromText('item', type)})`;
}
