import { duckType } from '../../duckdb/sql-text.js';
import { UnshuffleError } from '../../errors/error.js';
import { type DataType, isFloating, isIntegral } from '../../plan/types.js';
import { formatDecimal } from '../../plan/values.js';
import { isInterval, MAX_PRECISION } from '../coercion.js';
import { Fixed, hosted } from '../hosted.js';
import { sqlName } from '../parameters.js';
import { once, when } from '../sql.js';
import { toInstant } from '../time-zone.js';
import { magnitude, powerOfTen } from './big-decimal.js';
import type { Conversion } from './conversion.js';
import { parseScalar } from './parse.js';

const DAY = String.raw`\d{4}-\d\d-\d\d`;
const TIME = String.raw`[ T](?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d{1,6})?`;
const ZONE = String.raw`(?:Z|[+-](?:0\d|1[0-4]):[0-5]\d)`;

function failure(code: string, text: string, to: DataType): UnshuffleError {
  const message = `The STRING '${text}' cannot be cast to ${sqlName(to)}. Correct it, or use try_cast to get NULL.`;
  return new UnshuffleError(code, message);
}

function parseStrictly(text: string, to: DataType, timeZone: string): string | UnshuffleError {
  const value = parseScalar(text, to, timeZone);
  if (value === undefined) return failure(isInterval(to) ? 'INVALID_INTERVAL_FORMAT' : 'CAST_INVALID_INPUT', text, to);
  if (to.kind !== 'decimal') return Object.is(value, -0) ? '-0.0' : String(value);
  const size = magnitude(value as bigint);
  if (size < powerOfTen(to.precision)) return formatDecimal(value as bigint, to.scale);
  const beyondAny = size >= powerOfTen(MAX_PRECISION + to.scale);
  return failure(beyondAny ? 'NUMERIC_OUT_OF_SUPPORTED_RANGE' : 'NUMERIC_VALUE_OUT_OF_RANGE', text, to);
}

const parseInHost = hosted('cast_string', (text, type, timeZone, mode) => {
  const parsed = parseStrictly(text, JSON.parse(type), timeZone);
  if (typeof parsed === 'string') return parsed;
  if (mode === 'try') return null;
  throw parsed;
});

/** The cast of the usual spellings, which DuckDB and Spark read alike; NULL for any other. */
function usualSql(text: string, { to, timeZone }: Conversion): string | undefined {
  const native = `TRY_CAST(${text} AS ${duckType(to)})`;
  const matches = (pattern: string): string => `regexp_full_match(${text}, '${pattern}')`;
  // Writing the value back is quicker than a pattern.
  const ifCanonical = (also: string): string =>
    once(native, (value) => when(`CAST(${value} AS VARCHAR) = ${text}${also}`, value));
  if (isIntegral(to)) return `coalesce(${ifCanonical('')}, ${when(matches(String.raw` *-?\d+ *`), native)})`;
  if (isFloating(to)) return when(matches(String.raw`-?\d+(?:\.\d+)?(?:[eE][+-]?\d\d?)?`), native);
  switch (to.kind) {
    case 'decimal':
      return when(matches(String.raw`-?\d+(?:\.\d{0,${to.scale}})?`), native);
    case 'boolean':
      return when(matches('(?i)true|false|[tf01]'), native);
    case 'date': {
      const beforeTime = when(matches(`${DAY}[ T].*`), `TRY_CAST(left(${text}, 10) AS DATE)`);
      return `coalesce(${ifCanonical(` AND strlen(${text}) = 10`)}, ${beforeTime})`;
    }
    case 'timestamp_ntz':
      return when(matches(`${DAY}(?:${TIME})?`), native);
    case 'timestamp': {
      const local = toInstant(`TRY_CAST(${text} AS TIMESTAMP)`, timeZone);
      return when(matches(`${DAY}(?:${TIME})?`), local, matches(DAY + TIME + ZONE), native);
    }
    default:
      return undefined;
  }
}

function fromScalarText(text: string, to: DataType): string {
  if (to.kind === 'date') return `(DATE '1970-01-01' + CAST(${text} AS INTEGER))`;
  if (to.kind === 'timestamp') return `make_timestamptz(CAST(${text} AS BIGINT))`;
  return to.kind === 'timestamp_ntz' ? `make_timestamp(CAST(${text} AS BIGINT))` : `CAST(${text} AS ${duckType(to)})`;
}

/**
 * DuckDB reads the usual spellings; whatever else, valid or not, goes to Spark's full grammar in JavaScript.
 * The outer CASE keeps DuckDB from lifting that call out as a common subexpression, and so running it on every row.
 */
export function fromStringSql(text: string, conversion: Conversion): string {
  const { to, timeZone, mode } = conversion;
  if (to.kind === 'binary') return `encode(${text})`;
  const slow = fromScalarText(
    parseInHost(text, ...[JSON.stringify(to), timeZone, mode].map((setting) => new Fixed(setting))),
    to,
  );
  const usual = usualSql(text, conversion);
  return usual ? when(`${text} IS NOT NULL`, `coalesce(${usual}, ${slow})`) : slow;
}
