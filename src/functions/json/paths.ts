import { quoteText } from '../../duckdb/sql-text.js';
import { arrayOf, INT, STRING } from '../../values/types.js';
import { type Argument, scalar, TOTAL } from '../definition.js';
import { knownText } from '../guards.js';
import { javaScriptFunction, memoizingFunction } from '../javascript.js';
import { textsFromJson, when } from '../sql.js';
import { type Json, parseJson, READ_DIFFERENTLY, textOf, writeJson } from './document.js';

const EVERY = Symbol('[*]');

/** A key, an index or `[*]`. */
type Step = string | number | typeof EVERY;

/** Undefined for a path that can match nothing. */
function stepsOf(path: string): Step[] | undefined {
  const found = [...path.slice(1).matchAll(/\[(\d+)\]|(\[\*\])|\.\s*(?!\*)([^.[]+)|\['(?!\*')([^']+)'\]/gy)];
  if (`$${found.map(([text]) => text).join('')}` !== path) return undefined;
  return found.map(([, index, every, dotted, quoted]) =>
    index ? Number(index) : every ? EVERY : ((dotted ?? quoted) as string),
  );
}

/** How matches are written: a lone string without quotes, as JSON, or with arrays spread among their neighbours. */
type Style = 'raw' | 'quoted' | 'flat';

function wildcardMatches(items: readonly Json[], rest: readonly Step[], style: Style): string[] {
  // Spark keeps Hive's rule that two wildcards in a row take one step and flatten all that they find.
  const flattens = rest[0] === EVERY;
  const innerStyle = flattens || style === 'flat' ? 'flat' : 'quoted';
  const found = items
    .map((item) => matches(item, flattens ? rest.slice(1) : rest, innerStyle))
    .filter((one) => one.length > 0);
  if (found.length === 0) return [];
  return found.length === 1 && !flattens && style !== 'quoted' ? found.flat() : [`[${found.flat()}]`];
}

function matches(json: Json, [step, ...rest]: readonly Step[], style: Style): string[] {
  if (step === undefined) {
    if (json.kind === 'array' && style === 'flat') return json.items.flatMap((item) => matches(item, [], style));
    return [style === 'raw' ? textOf(json) : writeJson(json)];
  }
  if (typeof step === 'string') {
    const named =
      json.kind === 'object' ? json.entries.filter(([key, value]) => key === step && value.kind !== 'null') : [];
    return named.map(([, value]) => matches(value, rest, style)).find((found) => found.length > 0) ?? [];
  }
  if (json.kind !== 'array') return [];
  if (step === EVERY) return wildcardMatches(json.items, rest, style);
  const item = json.items[step];
  return item ? matches(item, rest, rest[0] === EVERY ? 'quoted' : style) : [];
}

const extractExactly = memoizingFunction('get_json_object', (memo, text, path) => {
  const [json, steps] = [parseJson(text, 'path'), memo.of(stepsOf, path)];
  const found = json && steps ? matches(json, steps, 'raw') : [];
  return found.length > 0 ? found.join(' ') : null;
});

function extract(text: Argument, path: Argument): string {
  const steps = stepsOf(knownText(path) ?? '');
  if (!steps?.every((step) => typeof step === 'number' || (step !== EVERY && !/["\\]/.test(step))))
    return extractExactly(text, path);
  const duckPath = quoteText(
    `$${steps.map((step) => (typeof step === 'number' ? `[${step}]` : `."${String(step)}"`)).join('')}`,
  );
  // JSON's null is NULL under a key, and the text 'null' anywhere else.
  const spelledNull = typeof steps.at(-1) === 'string' ? 'NULL' : `json_extract(${text}, ${duckPath})::VARCHAR`;
  const exact = extractExactly(text, path);
  // DuckDB looks only under the first of a repeated key. Where that gives nothing, Spark goes on to the next.
  const repeats = steps.flatMap((step) => {
    const key = quoteText(`"${String(step)}"`);
    return typeof step === 'string' ? `strlen(${text}) - strlen(replace(${text}, ${key}, '')) > strlen(${key})` : [];
  });
  const isSettled = `json_valid(${text}) AND NOT (${repeats.join(' OR ') || 'false'})`;
  const found = `coalesce(TRY(json_extract_string(${text}, ${duckPath})), ${when(isSettled, spelledNull, exact)})`;
  return when(`regexp_matches(${text}, '${READ_DIFFERENTLY}')`, exact, found);
}

const countItems = javaScriptFunction('json_array_length', (text) => {
  const json = parseJson(text, 'path');
  return json?.kind === 'array' ? json.items.length : null;
});

const listKeys = javaScriptFunction('json_object_keys', (text) => {
  const json = parseJson(text, 'path');
  return json?.kind === 'object' ? JSON.stringify(json.entries.map(([key]) => key)) : null;
});

export const JSON_PATH_FUNCTIONS = [
  scalar({
    name: 'get_json_object',
    usage: 'get_json_object(json, path)',
    summary:
      'The text at a path such as `$.stops[0].name` or `$.stops[*].name`. NULL if there is none or the JSON is malformed.',
    takes: [STRING, STRING],
    returns: STRING,
    ...TOTAL,
    sql: ([text, path]) => extract(text, path),
  }),
  scalar({
    name: 'json_array_length',
    usage: 'json_array_length(json)',
    summary: 'The number of elements in a JSON array, or NULL for any other text.',
    takes: [STRING],
    returns: INT,
    ...TOTAL,
    sql: ([text]) => countItems(text),
  }),
  scalar({
    name: 'json_object_keys',
    usage: 'json_object_keys(json)',
    summary: 'The keys of a JSON object, or NULL for any other text.',
    takes: [STRING],
    returns: arrayOf(STRING),
    ...TOTAL,
    sql: ([text]) => textsFromJson(listKeys(text)),
  }),
];
