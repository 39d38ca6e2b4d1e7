import { duckType, quoteName } from '../../duckdb/sql-text.js';
import {
  type DataType,
  INT,
  innerTypes,
  isDatetime,
  isNested,
  isNumeric,
  sameType,
  TINYINT,
} from '../../values/types.js';
import { pairwise } from '../coercion.js';
import { transformed, when } from '../sql.js';
import type { Conversion } from './conversion.js';
import { fromStringSql } from './from-string.js';
import { alwaysFits, numberSql } from './numbers.js';
import { temporalSql } from './temporal.js';
import { toStringSql } from './to-string.js';

export function castCanFail(from: DataType, to: DataType): boolean {
  if (from.kind === 'void' || to.kind === 'string' || to.kind === 'binary' || sameType(from, to)) return false;
  if (isNested(from)) return !pairwise(from, to, (a, b) => !castCanFail(a, b));
  if (from.kind === 'string') return true;
  if (isNumeric(from) && isNumeric(to)) return !alwaysFits(from, to);
  return !(to.kind === 'boolean' || (isDatetime(from) && isDatetime(to)));
}

/** DuckDB casts structs by field name and Spark by position, so nested values are taken apart. */
function nestedSql(value: string, conversion: Conversion): string {
  const { from, to } = conversion;
  const inner = (sql: string, index: number): string =>
    castSql(sql, { ...conversion, from: innerTypes(from)[index] as DataType, to: innerTypes(to)[index] as DataType });
  const each = (list: string, index: number): string => transformed(list, (item) => inner(item, index));
  if (to.kind === 'array') return each(value, 0);
  if (to.kind !== 'struct') return `map(${each(`map_keys(${value})`, 0)}, ${each(`map_values(${value})`, 1)})`;
  const fields = to.fields.map(
    ({ name }, index) => `${quoteName(name)} := ${inner(`struct_extract_at(${value}, ${index + 1})`, index)}`,
  );
  return when(`${value} IS NOT NULL`, `struct_pack(${fields.join(', ')})`);
}

function convert(value: string, conversion: Conversion): string {
  const { from, to, timeZone } = conversion;
  // The value is always NULL, but computing it may raise, as `raise_error` does.
  if (from.kind === 'void') return `CAST(CAST(${value} AS VARCHAR) AS ${duckType(to)})`;
  if (to.kind === 'string') return toStringSql(value, from, timeZone);
  if (from.kind === 'string') return fromStringSql(value, conversion);
  if (isNested(to)) return nestedSql(value, conversion);
  if (to.kind === 'boolean') return `(${value} <> 0)`;
  if (from.kind === 'boolean')
    return numberSql(`CAST(${value} AS TINYINT)`, { ...conversion, from: to.kind === 'tinyint' ? INT : TINYINT });
  return isNumeric(from) && isNumeric(to) ? numberSql(value, conversion) : temporalSql(value, conversion);
}

/** Spark's cast, as SQL of exactly the target's type. `value` may be repeated in it, so it should be a shared name. */
export function castSql(value: string, conversion: Conversion): string {
  if (sameType(conversion.from, conversion.to)) return value;
  const sql = convert(value, conversion);
  const type = duckType(conversion.to);
  return sql.startsWith('CAST(') && sql.endsWith(` AS ${type})`) ? sql : `CAST(${sql} AS ${type})`;
}
