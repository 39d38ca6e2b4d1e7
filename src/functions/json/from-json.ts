import { quoteText } from '../../duckdb/sql-text.js';
import { UnshuffleError, unsupported } from '../../errors/error.js';
import { type DataType, type IntegralKind, isNested, STRING, structOf } from '../../plan/types.js';
import { formatTimestamp } from '../../plan/values.js';
import { parseSchema, parseType } from '../../sql/index.js';
import { integralScalar, parseScalar } from '../casts/parse.js';
import { containsType, isInterval } from '../coercion.js';
import { type Scope, type SqlContext, scalar } from '../definition.js';
import { knownText } from '../guards.js';
import { Fixed, hosted, remembering } from '../hosted.js';
import { MAP, requireConstant, typeMismatch } from '../parameters.js';
import { lambda, once, when } from '../sql.js';
import { type Json, parseJson, textOf } from './document.js';
import { optionValues } from './options.js';

// A document is checked against the schema in JavaScript and rewritten as plain JSON of the same shape, with each
// value as the text that casts to it. DuckDB then reads that and casts it.

const MISFIT = Symbol('a value of another type');

type Fitted = string | null | readonly Fitted[] | { readonly [key: string]: Fitted };

/** What fitting one document found. A misfit in a struct's field makes that field NULL, and the rest is kept. */
interface Findings {
  misfits: number;
}

const schemaOf = remembering(
  (ddl): DataType => (/^\s*(?:array|map|struct)\s*</i.test(ddl) ? parseType(ddl) : structOf(parseSchema(ddl))),
);

function fitValue(json: Json, type: DataType): string | typeof MISFIT {
  if (type.kind === 'string') return textOf(json);
  if (json.kind === 'array' || json.kind === 'object') return MISFIT;
  const { kind, text } = json;
  const given = (fits: boolean, value = text): string | typeof MISFIT => (fits ? value : MISFIT);
  const casts = (value: string): boolean => parseScalar(value, type, 'UTC') !== undefined;
  const isNumber = kind === 'integer' || kind === 'fraction';
  switch (type.kind) {
    case 'boolean':
      return given(kind === 'boolean');
    case 'float':
    case 'double':
      return given(isNumber || /^(?:NaN|[+-]?Infinity|[+-]INF)$/.test(text));
    case 'decimal':
      return given(casts(text.replaceAll(',', '')), text.replaceAll(',', ''));
    case 'timestamp':
      return kind === 'integer'
        ? formatTimestamp(BigInt(text) * 1_000_000n).concat('Z')
        : given(kind === 'string' && casts(text));
    case 'date':
    case 'timestamp_ntz':
      return given(kind === 'string' && casts(text));
    default:
      return given(kind === 'integer' && integralScalar(BigInt(text), type.kind as IntegralKind) !== undefined);
  }
}

const allOrMisfit = <T>(parts: readonly (T | typeof MISFIT)[]): T[] | typeof MISFIT =>
  parts.includes(MISFIT) ? MISFIT : (parts as T[]);

function fit(json: Json, type: DataType, findings: Findings): Fitted | typeof MISFIT {
  if (json.kind === 'null') return null;
  if (!isNested(type)) return fitValue(json, type);
  if (type.kind === 'array')
    return json.kind === 'array' ? allOrMisfit(json.items.map((item) => fit(item, type.element, findings))) : MISFIT;
  if (json.kind !== 'object') return MISFIT;
  const byKey = new Map(json.entries);
  if (type.kind === 'map') {
    const values = allOrMisfit([...byKey.values()].map((value) => fit(value, type.value, findings)));
    return values === MISFIT ? MISFIT : [...byKey.keys()].map((key, index) => ({ 0: key, 1: values[index] ?? null }));
  }
  const fields = type.fields.map(({ name, type: fieldType }) => {
    const value = byKey.get(name);
    const fitted = value ? fit(value, fieldType, findings) : null;
    if (fitted === MISFIT) findings.misfits += 1;
    return fitted === MISFIT ? null : fitted;
  });
  return { ...fields } as unknown as Fitted;
}

const fitDocument = hosted('from_json', (text, ddl, mode) => {
  if (/^[ \t\n\r]*$/.test(text)) return null;
  const [json, type, findings] = [parseJson(text, 'record'), schemaOf(ddl), { misfits: 0 }];
  const isLoneRecord = json?.kind === 'object' && type.kind === 'array' && type.element.kind === 'struct';
  const fitted =
    json && json.kind !== 'null' ? fit(isLoneRecord ? { kind: 'array', items: [json] } : json, type, findings) : MISFIT;
  if (mode === 'FAILFAST' && (fitted === MISFIT || findings.misfits > 0))
    throw new UnshuffleError(
      'MALFORMED_RECORD_IN_PARSING',
      `${text} does not fit the schema. Leave out FAILFAST to get NULLs.`,
    );
  return fitted !== MISFIT ? JSON.stringify(fitted) : type.kind === 'struct' ? '{}' : null;
});

/** The rewritten document's structure, as DuckDB's `from_json` takes it. Fields go by their numbers. */
function structureOf(type: DataType): unknown {
  if (type.kind === 'array') return [structureOf(type.element)];
  if (type.kind === 'map') return [{ 0: 'VARCHAR', 1: structureOf(type.value) }];
  return type.kind === 'struct' ? { ...type.fields.map((field) => structureOf(field.type)) } : 'VARCHAR';
}

function typed(sql: string, type: DataType, context: SqlContext): string {
  const field = (struct: string, index: number, of: DataType): string =>
    typed(`struct_extract_at(${struct}, ${index + 1})`, of, context);
  if (type.kind === 'array') return `list_transform(${sql}, ${lambda((item) => typed(item, type.element, context))})`;
  if (type.kind === 'map')
    return `map_from_entries(list_transform(${sql}, ${lambda((entry) => `row(${field(entry, 0, STRING)}, ${field(entry, 1, type.value)})`)}))`;
  if (type.kind !== 'struct') return type.kind === 'string' ? sql : context.cast(sql, STRING, type, 'try');
  return once(sql, (struct) => {
    const fields = type.fields.map(({ name, type: of }, index) => `${quoteText(name)}: ${field(struct, index, of)}`);
    return when(`${struct} IS NOT NULL`, `{${fields.join(', ')}}`);
  });
}

function checkedSchema(ddl: string, scope: Scope): DataType {
  const type = schemaOf(ddl);
  if (containsType(type, (part) => part.kind === 'map' && part.key.kind !== 'string'))
    throw typeMismatch(scope.name, 'can read only maps whose keys are STRING.');
  if (containsType(type, (part) => isInterval(part) || part.kind === 'binary' || part.kind === 'void'))
    throw unsupported('BINARY, VOID or an interval in the schema of from_json', 'Read it as STRING.');
  return type;
}

export const FROM_JSON = scalar({
  name: 'from_json',
  usage: "from_json(json, schema[, map('mode', 'FAILFAST')])",
  summary: 'JSON as a value of a schema such as `id INT, tags ARRAY<STRING>`. A field that does not fit is NULL.',
  takes: [STRING, STRING],
  optional: [MAP],
  prepare: ([text, schema, options], scope) => [text, schema, ...optionValues(options, ['mode'], scope)],
  returns: ([, schema], scope) => checkedSchema(String(requireConstant(schema, 'The schema of from_json')), scope),
  sql([text, schema, mode], context) {
    const document = fitDocument(text, schema, new Fixed(knownText(mode)?.toUpperCase() ?? ''));
    return typed(
      `from_json(${document}, ${quoteText(JSON.stringify(structureOf(context.type)))})`,
      context.type,
      context,
    );
  },
});
