import { duckType, quoteText } from '../../duckdb/sql-text.js';
import { unsupported } from '../../errors/error.js';
import { parseSchema, parseType } from '../../sql/index.js';
import {
  BIGINT,
  containsType,
  type DataType,
  isInterval,
  STRING,
  type StructType,
  structOf,
} from '../../values/types.js';
import { EPOCH_DAY } from '../datetime/moments.js';
import { instantSql, wallClockSql } from '../datetime/parsing.js';
import { type Argument, type CallContext, type SqlContext, scalar } from '../definition.js';
import { knownText, orElse } from '../guards.js';
import { javaScriptFunction, memoizingFunction } from '../javascript.js';
import { MAP, requireConstant, typeMismatch } from '../parameters.js';
import { once, raise, type Sql, transformed, when } from '../sql.js';
import { type Json, parseJson, READ_DIFFERENTLY, textOf, writeJson } from './document.js';
import { optionValues } from './options.js';

interface Reading extends SqlContext {
  /** SQL that raises an error for a value that does not fit. Without it such a value is NULL. */
  readonly failure: string | undefined;
  /** The pattern for each kind of date or timestamp that has one. */
  readonly patterns: Readonly<Partial<Record<DataType['kind'], string>>>;
}

const OPTIONS = ['mode', 'dateFormat', 'timestampFormat', 'timestampNTZFormat'];

const schemaOf = (ddl: string): DataType =>
  /^\s*(?:array|map|struct)\s*</i.test(ddl)
    ? parseType(ddl, { ignoreNotNull: true })
    : structOf(parseSchema(ddl, { ignoreNotNull: true }).map(({ name, type }) => ({ name, type })));

/** Turns into strings the values whose digits DuckDB would change, and keeps only the last of repeated keys. */
function protect(json: Json, type: DataType | undefined): Json {
  if (json.kind === 'null' || !type) return json;
  if (type.kind === 'string') return { kind: 'string', text: textOf(json) };
  if (type.kind === 'decimal' && json.kind === 'fraction') return { kind: 'string', text: json.text };
  const inner = type.kind === 'array' ? type.element : type;
  if (json.kind === 'array') return { kind: 'array', items: json.items.map((item) => protect(item, inner)) };
  if (json.kind !== 'object') return json;
  const typeAt = (key: string): DataType | undefined =>
    inner.kind === 'map' ? inner.value : (inner as Partial<StructType>).fields?.find(({ name }) => name === key)?.type;
  return {
    kind: 'object',
    entries: [...new Map(json.entries)].map(([key, value]) => [key, protect(value, typeAt(key))]),
  };
}

/** A document that DuckDB reads as Spark reads the given one. Blank text is NULL, and malformed text fits no schema. */
const normalize = memoizingFunction('from_json', (memo, text, ddl) => {
  if (/^[ \t\n\r]*$/.test(text)) return null;
  const json = parseJson(text, 'record');
  return json ? writeJson(protect(json, memo.of(schemaOf, ddl))) : 'false';
});

const withoutRepeatedKeys = javaScriptFunction('last_of_keys', (text) => {
  const json = parseJson(text, 'record');
  return json?.kind === 'object' ? writeJson({ kind: 'object', entries: [...new Map(json.entries)] }) : text;
});

const hasUniqueKeys = (json: Sql): string =>
  once(`json_keys(${json})`, (keys) => `list_unique(${keys}) = len(${keys})`);

/** Reads an object, or gives NULL for any other JSON. Of a repeated key DuckDB takes the first value, and Spark the last. */
const fromObject = (json: string, use: (object: string) => string): string =>
  when(startsWith(json, '{'), once(when(hasUniqueKeys(json), json, withoutRepeatedKeys(json)), use));

const startsWith = (json: Sql, char: string): string => `prefix(${json}, '${char}')`;

function readStruct(json: Sql, { fields }: StructType, reading: Reading): string {
  const structure = Object.fromEntries(fields.map(({ name, type }) => [name, rawType(type)]));
  return once(`from_json(${json}, ${quoteText(JSON.stringify(structure))})`, (raw) => {
    const members = fields.map(
      ({ name, type }) => `${quoteText(name)}: ${read(`struct_extract(${raw}, ${quoteText(name)})`, type, reading)}`,
    );
    return `{${members.join(', ')}}`;
  });
}

/** One element that does not fit makes the whole list NULL. */
function readList(rawList: Sql, element: DataType, reading: Reading): string {
  if (element.kind === 'string') return `${rawList}`;
  return once(rawList, (raw) =>
    once(
      transformed(raw, (item) => read(item, element, reading)),
      (items) => when(`list_count(${items}) = list_count(${raw})`, items),
    ),
  );
}

/** Any value can be a STRING. For other types the value's JSON is kept, to see what kind of value it is. */
const rawType = (type: DataType): string => (type.kind === 'string' ? 'VARCHAR' : 'JSON');

/** Spark 1.5 wrote a date as a count of days since 1970, and Spark still reads that. */
const dateOfDayCount = (text: Sql): string =>
  when(`regexp_full_match(${text}, '[+-]?\\d+')`, `${EPOCH_DAY} + TRY_CAST(${text} AS INTEGER)`);

function readMoment(text: string, type: DataType, { patterns, cast, timeZone }: Reading): string {
  const pattern = patterns[type.kind];
  if (pattern === undefined) {
    const moment = cast(text, STRING, type, 'try');
    return type.kind === 'date' ? `coalesce(${moment}, ${dateOfDayCount(text)})` : moment;
  }
  if (type.kind === 'timestamp') return instantSql(text, pattern, timeZone);
  return `${wallClockSql(text, pattern)}::${duckType(type)}`;
}

function convert(json: string, type: DataType, reading: Reading): string {
  const unquoted = `trim(${json}, '"')`;
  const asInteger = (of: DataType): string =>
    when(`NOT contains(${json}, '.') AND NOT contains(${json}, 'e')`, `TRY_CAST(${json} AS ${duckType(of)})`);
  switch (type.kind) {
    case 'struct':
      return fromObject(json, (object) => readStruct(object, type, reading));
    case 'array':
      return readList(`from_json(${json}, '["${rawType(type.element)}"]')`, type.element, reading);
    case 'map':
      return fromObject(json, (object) => {
        const values =
          type.value.kind === 'string'
            ? `json_extract_string(${object}, '$.*')`
            : transformed(`json_extract(${object}, '$.*')`, (value) => `nullif(${value}::VARCHAR, 'null')`);
        return `map(json_keys(${object}), ${readList(values, type.value, reading)})`;
      });
    case 'boolean':
      return when(`${json} IN ('true', 'false')`, `${json} = 'true'`);
    case 'float':
    case 'double': {
      const number = when(
        `${json} IN ('"NaN"', '"Infinity"', '"+Infinity"', '"-Infinity"', '"+INF"', '"-INF"')`,
        unquoted,
        json,
      );
      return `TRY_CAST(${number} AS ${duckType(type)})`;
    }
    case 'decimal':
      return reading.cast(`replace(${unquoted}, ',', '')`, STRING, type, 'try');
    case 'date':
    case 'timestamp_ntz':
    case 'timestamp': {
      const ofSeconds = type.kind === 'timestamp' ? reading.cast(asInteger(BIGINT), BIGINT, type, 'try') : 'NULL';
      return when(startsWith(json, '"'), readMoment(unquoted, type, reading), ofSeconds);
    }
    default:
      return asInteger(type);
  }
}

/** A value from its `rawType`, or NULL if it does not fit. */
function read(raw: Sql, type: DataType, reading: Reading): string {
  if (type.kind === 'string') return `${raw}`;
  return once(`${raw}::VARCHAR`, (json) => {
    const value = convert(json, type, reading);
    return reading.failure ? orElse(json, value, reading.failure) : value;
  });
}

function readDocument(text: Argument, schema: Argument, reading: Reading): string {
  const { type } = reading;
  const tooManyDigits = containsType(type, ({ kind }) => kind === 'decimal') ? String.raw`|[\d.]{17}` : '';
  const isUsual = `json_valid(${text}) AND NOT regexp_matches(${text}, '^\\s|${READ_DIFFERENTLY}${tooManyDigits}')`;
  return once(when(when(isUsual, hasUniqueKeys(text)), text, normalize(text, schema)), (json) => {
    if (type.kind === 'array' && type.element.kind === 'struct')
      return read(`(${when(startsWith(json, '{'), `'[' || ${json} || ']'`, json)})`, type, reading);
    if (type.kind !== 'struct' || reading.failure) return read(json, type, reading);
    // A document of another kind gives a struct of NULLs.
    return when(`${json} IS NOT NULL`, readStruct(json, type, reading));
  });
}

function checkedSchema(ddl: string, context: CallContext): DataType {
  if (/^\s*\{/.test(ddl))
    throw unsupported('A schema written as JSON in from_json', "Write it like 'id INT, name STRING'.");
  const type = schemaOf(ddl);
  if (containsType(type, (part) => part.kind === 'map' && part.key.kind !== 'string'))
    throw typeMismatch(context.name, 'can read only maps whose keys are STRING.');
  if (containsType(type, (part) => isInterval(part) || part.kind === 'binary' || part.kind === 'void'))
    throw unsupported('BINARY, VOID or an interval in the schema of from_json', 'Read it as STRING.');
  return type;
}

export const FROM_JSON = scalar({
  name: 'from_json',
  usage: 'from_json(json, schema[, options])',
  summary: `JSON as a value of a schema such as \`id INT, tags ARRAY<STRING>\`. A field that does not fit is NULL, or an error in the mode FAILFAST. Options: ${OPTIONS.join(', ')}.`,
  takes: [STRING, STRING],
  optional: [MAP],
  prepare: ([text, schema, options], context) => [text, schema, ...optionValues(options, OPTIONS, context)],
  returns: ([, schema], context) => checkedSchema(String(requireConstant(schema, 'The schema of from_json')), context),
  sql([text, schema, ...options], context) {
    const [mode, date, timestamp, timestamp_ntz] = options.map(knownText);
    const misfit = raise(
      'MALFORMED_RECORD_IN_PARSING',
      '{} does not fit the schema. Leave out FAILFAST to get NULLs.',
      text,
    );
    return readDocument(text, schema, {
      ...context,
      patterns: { date, timestamp, timestamp_ntz },
      failure: mode?.toUpperCase() === 'FAILFAST' ? misfit : undefined,
    });
  },
});
