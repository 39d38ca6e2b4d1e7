import { quoteText } from '../../duckdb/sql-text.js';
import { unsupported } from '../../errors/error.js';
import { type DataType, isNested, type MapType, STRING, type StructType } from '../../values/types.js';
import { formatInstant } from '../datetime/formatting.js';
import { type SqlContext, scalar } from '../definition.js';
import { knownText } from '../guards.js';
import { javaScriptFunction } from '../javascript.js';
import { MAP, sqlName, typeClass } from '../parameters.js';
import { once, type Sql, transformed, when } from '../sql.js';
import { javaDecimalText } from '../strings/digits.js';
import { toInstant } from '../time-zone.js';
import { quoteJson } from './document.js';
import { optionValues } from './options.js';

interface Writing extends SqlContext {
  readonly keepsNulls: boolean;
  readonly dateFormat: string;
  readonly timestampFormat: string;
  readonly timestampNtzFormat: string;
}

const OPTIONS = ['ignoreNullFields', 'dateFormat', 'timestampFormat', 'timestampNTZFormat'];

const withExponent = javaScriptFunction('java_decimal', javaDecimalText);

const quoted = (text: Sql): string => `to_json(${text})::VARCHAR`;
const orNull = (json: string): string => `coalesce(${json}, 'null')`;

function listed(list: Sql, [open, close]: '[]' | '{}', member: (item: string) => string): string {
  const members = `list_aggregate(${transformed(list, member)}, 'string_agg', ',')`;
  return when(`${list} IS NOT NULL`, `concat('${open}', ${members}, '${close}')`);
}

function structJson(struct: string, { fields }: StructType, writing: Writing): string {
  const members = fields.map(({ name, type }, index) => {
    const json = jsonOf(`struct_extract_at(${struct}, ${index + 1})`, type, writing);
    return `${quoteText(`${quoteJson(name)}:`)} || ${writing.keepsNulls ? orNull(json) : json}`;
  });
  return when(`${struct} IS NOT NULL`, `'{' || concat_ws(',', ${members.join(', ')}) || '}'`);
}

function mapJson(map: string, { key, value }: MapType, writing: Writing): string {
  // Spark writes the internal form of other keys, such as a date's number of days.
  if (!/^(?:string|boolean|\w*int|float|double|decimal|void)$/.test(key.kind))
    throw unsupported(`A map with ${sqlName(key)} keys in to_json`);
  return listed(`map_entries(${map})`, '{}', (entry) => {
    const name = quoted(writing.cast(`struct_extract(${entry}, 'key')`, key, STRING));
    return `${name} || ':' || ${orNull(jsonOf(`struct_extract(${entry}, 'value')`, value, writing))}`;
  });
}

/** SQL for a value's JSON text, which is NULL if the value is. */
function jsonOf(sql: Sql, type: DataType, writing: Writing): string {
  return once(sql, (value) => {
    const text = (): string => writing.cast(value, type, STRING);
    const wallClockBy = (pattern: string): string =>
      quoted(formatInstant(toInstant(`${value}::TIMESTAMP`, 'UTC'), pattern, 'UTC'));
    switch (type.kind) {
      case 'struct':
        return structJson(value, type, writing);
      case 'map':
        return mapJson(value, type, writing);
      case 'array':
        return listed(value, '[]', (item) => orNull(jsonOf(item, type.element, writing)));
      case 'string':
        return quoted(value);
      case 'binary':
        return quoted(`base64(${value})`);
      case 'date':
        return wallClockBy(writing.dateFormat);
      case 'timestamp_ntz':
        return wallClockBy(writing.timestampNtzFormat);
      case 'timestamp':
        return quoted(formatInstant(value, writing.timestampFormat, writing.timeZone));
      case 'float':
      case 'double':
        return once(text(), (number) => when(`isfinite(${value})`, number, quoted(number)));
      case 'decimal':
        return type.scale > 6 ? when(`abs(${value}) < 0.000001`, withExponent(text()), text()) : text();
      case 'day_time_interval':
      case 'year_month_interval':
        return quoted(text());
      default:
        return text();
    }
  });
}

export const TO_JSON = scalar({
  name: 'to_json',
  usage: 'to_json(value[, options])',
  summary: `A struct, map or array as JSON, without the fields that are NULL. Options: ${OPTIONS.join(', ')}.`,
  takes: [typeClass('a STRUCT, MAP or ARRAY', isNested)],
  optional: [MAP],
  prepare: ([value, options], context) => [value, ...optionValues(options, OPTIONS, context)],
  returns: STRING,
  neverFails: true,
  sql: ([value, ignoreNullFields, dateFormat, timestampFormat, timestampNtzFormat], context) =>
    jsonOf(value, value.type, {
      ...context,
      keepsNulls: knownText(ignoreNullFields)?.toLowerCase() === 'false',
      dateFormat: knownText(dateFormat) ?? 'yyyy-MM-dd',
      timestampFormat: knownText(timestampFormat) ?? "yyyy-MM-dd'T'HH:mm:ss.SSSXXXXX",
      timestampNtzFormat: knownText(timestampNtzFormat) ?? "yyyy-MM-dd'T'HH:mm:ss.SSS",
    }),
});
