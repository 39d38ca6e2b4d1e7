import { duckType } from '../../duckdb/sql-text.js';
import { UnshuffleError } from '../../errors/error.js';
import { magnitude, powerOfTen } from '../../values/big-decimal.js';
import type { Scalar } from '../../values/scalars.js';
import {
  type DataType,
  isDatetime,
  isFloating,
  isIntegral,
  isInterval,
  isNumeric,
  MAX_PRECISION,
} from '../../values/types.js';
import { formatDecimal } from '../../values/values.js';
import { Fixed, memoizingFunction } from '../javascript.js';
import { sqlName } from '../parameters.js';
import { once, when } from '../sql.js';
import { toInstant } from '../time-zone.js';
import type { Conversion } from './conversion.js';
import { parseScalar } from './parse.js';

const DAY = String.raw`\d{4}-\d\d?-\d\d?`;
const MINUTE = String.raw`[ T](?:[01]\d|2[0-3]):[0-5]\d`;
const SECOND = String.raw`:[0-5]\d(?:\.\d{1,9})?`;
const ZONE = String.raw`(?:Z|[+-](?:0\d|1[0-4]):[0-5]\d)`;
const LOCAL_TIME = `${DAY}(?:${MINUTE}(?:${SECOND})?)?`;
const BLANKS = String.raw`[\x00-\x20\x7f]*`;

/** The condition that a parsed value raises, if any. */
function faultOf(value: Scalar | undefined, to: DataType): string | undefined {
  if (value === undefined) return isInterval(to) ? 'INVALID_INTERVAL_FORMAT' : 'CAST_INVALID_INPUT';
  if (to.kind !== 'decimal' || magnitude(value as bigint) < powerOfTen(to.precision)) return undefined;
  const beyondAny = magnitude(value as bigint) >= powerOfTen(MAX_PRECISION + to.scale);
  return beyondAny ? 'NUMERIC_OUT_OF_SUPPORTED_RANGE' : 'NUMERIC_VALUE_OUT_OF_RANGE';
}

const conversionIn = (json: string): Conversion => JSON.parse(json);

const parseInJavaScript = memoizingFunction('cast_string', (memo, text, json) => {
  const { to, timeZone, mode } = memo.of(conversionIn, json);
  const value = parseScalar(text, to, timeZone);
  const fault = faultOf(value, to);
  if (fault && mode === 'try') return null;
  if (fault)
    throw new UnshuffleError(
      fault,
      `The STRING '${text}' cannot be cast to ${sqlName(to)}. Correct it, or use try_cast to get NULL.`,
    );
  if (to.kind === 'decimal') return formatDecimal(value as bigint, to.scale);
  return Object.is(value, -0) ? '-0.0' : String(value);
});

function fromScalarText(text: string, to: DataType): string {
  if (to.kind === 'date') return `(DATE '1970-01-01' + CAST(${text} AS INTEGER))`;
  if (to.kind === 'timestamp') return `make_timestamptz(CAST(${text} AS BIGINT))`;
  return to.kind === 'timestamp_ntz' ? `make_timestamp(CAST(${text} AS BIGINT))` : `CAST(${text} AS ${duckType(to)})`;
}

const matches = (text: string, pattern: string): string => `regexp_full_match(${text}, '${pattern}')`;

/** The cast of the usual spellings, which DuckDB and Spark read alike; NULL for any other. */
function usualSql(text: string, { to, timeZone }: Conversion): string {
  const native = `TRY_CAST(${text} AS ${duckType(to)})`;
  const spelt = (pattern: string, cast = native): string => when(matches(text, pattern), cast);
  // Writing the value back is quicker than a pattern.
  const canonical = (also = ''): string =>
    once(native, (value) => when(`CAST(${value} AS VARCHAR) = ${text}${also}`, value));
  if (isIntegral(to)) return `coalesce(${canonical()}, ${spelt(String.raw` *[+-]?\d+ *`)})`;
  if (isFloating(to)) return spelt(String.raw` *[+-]?\d*\.?\d+(?:[eE][+-]?\d\d?)? *`);
  switch (to.kind) {
    case 'decimal': {
      // Rounding can carry past the precision, which DuckDB does not always notice.
      const whole = to.precision - to.scale;
      const rounded = whole > 1 ? String.raw`|\d{1,${whole - 1}}\.\d{1,20}` : '';
      return spelt(String.raw` *-?(?:\d+(?:\.\d{0,${to.scale}})?${rounded}) *`);
    }
    case 'boolean':
      return spelt('(?i)true|false|yes|no|[tfyn01]');
    case 'date': {
      const beforeTime = spelt(`${DAY}(?:[ T].*)?`, `TRY_CAST(regexp_extract(${text}, '${DAY}') AS DATE)`);
      return `coalesce(${canonical(` AND strlen(${text}) = 10`)}, ${beforeTime})`;
    }
    case 'timestamp_ntz':
      return spelt(LOCAL_TIME);
    case 'timestamp': {
      const local = toInstant(`TRY_CAST(${text} AS TIMESTAMP)`, timeZone);
      return when(matches(text, LOCAL_TIME), local, matches(text, DAY + MINUTE + SECOND + ZONE), native);
    }
    default:
      return 'NULL';
  }
}

/** A loose pattern that every valid spelling matches. With it, `try_cast` turns down most dirty data inside DuckDB. */
function plausible(to: DataType): string {
  if (isIntegral(to)) return String.raw`[+-]?\d+`;
  if (isNumeric(to)) return String.raw`[+-]?(?:[\d.]+(?:e[+-]?\d+)?[df]?|0x.*p.*|inf|infinity|nan)`;
  if (isDatetime(to)) return String.raw`[+-]?\d{4,7}(?:-\d.*)?|T\d.*|\d\d?:.*`;
  return to.kind === 'boolean' ? 'true|false|yes|no|[tfyn01]' : '.*';
}

/**
 * DuckDB reads the usual spellings; whatever else goes to Spark's full grammar in JavaScript.
 * The outer CASE keeps DuckDB from lifting that call out as a common subexpression, and so running it on every row.
 */
export function fromStringSql(text: string, conversion: Conversion): string {
  const { to, mode } = conversion;
  if (to.kind === 'binary') return `encode(${text})`;
  const parsed = fromScalarText(parseInJavaScript(text, new Fixed(JSON.stringify(conversion))), to);
  const unusual = mode === 'try' ? when(matches(text, `(?is)${BLANKS}(?:${plausible(to)})${BLANKS}`), parsed) : parsed;
  return when(`${text} IS NOT NULL`, `coalesce(${usualSql(text, conversion)}, ${unusual})`);
}
