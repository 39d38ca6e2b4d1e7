import { byZeroError } from '../errors/arithmetic.js';
import { UnshuffleError } from '../errors/error.js';

interface Translation {
  readonly pattern: RegExp;
  readonly code: string;
  /** `$1` and so on stand for the pattern's groups. */
  readonly message: string;
}

const RESTORE = 'Restore it, or move it out of the folder.';
const TRY_CAST = 'Use a wider type, or try_cast to get NULL instead.';
const WIDEN = 'Cast to a wider type first, or use try_add, try_subtract, try_multiply or try_sum to get NULL instead.';

/**
 * Common operators compile to DuckDB's own, with no guards, so DuckDB's errors are given Spark's names here.
 * The first match wins. Each starts at the kind of error, so that no user's text quoted further on can match.
 */
const TRANSLATIONS: readonly Translation[] = [
  {
    pattern: /^Out of Range Error: Overflow in \w+ of INT(?:8|16) \((.*)\)/,
    code: 'BINARY_ARITHMETIC_OVERFLOW',
    message: `$1 overflows. ${WIDEN}`,
  },
  {
    pattern: /^Out of Range Error: Overflow in (addition|subtract\w*|multiplication) of DECIMAL/,
    code: 'NUMERIC_VALUE_OUT_OF_RANGE',
    message: 'The result of a decimal $1 has more than 38 digits. Cast to DOUBLE, or to a smaller scale, first.',
  },
  {
    pattern:
      /^(?:Out of Range|Conversion) Error: (?:Date out of range|Date and time not in timestamp range|Timestamp \w+ out of range|Type INT32 with value \d+-)/,
    code: 'DATETIME_OVERFLOW',
    message: 'A date or timestamp is too far in the past or future. Check the units of the number that it comes from.',
  },
  { pattern: /^Out of Range Error: (Overflow [^!\n]*)/, code: 'ARITHMETIC_OVERFLOW', message: `$1. ${WIDEN}` },
  {
    pattern: /^Conversion Error: Type INT128 with value (\S+) can't be cast/,
    code: 'ARITHMETIC_OVERFLOW',
    message: `The result $1 overflows its type. ${WIDEN}`,
  },
  {
    pattern:
      /^Conversion Error: (?:Casting value|Could not cast value|Could not convert string) ["']?([-+.\w]+)["']? to (?:type )?(DECIMAL\(\d+,\d+\))/,
    code: 'NUMERIC_VALUE_OUT_OF_RANGE',
    message: `$1 does not fit $2. ${TRY_CAST}`,
  },
  {
    pattern: /^Conversion Error: (?:Type \w+ with value (\S+) can't be cast|Failed to cast decimal value (\S+))/,
    code: 'CAST_OVERFLOW',
    message: `$1$2 does not fit the type that it is cast to. ${TRY_CAST}`,
  },
  {
    pattern: /^Invalid Input Error: More than one row returned by a subquery/,
    code: 'SCALAR_SUBQUERY_TOO_MANY_ROWS',
    message: 'A subquery used as a value gave more than one row. Aggregate it, or use IN or EXISTS.',
  },
  {
    pattern: /^Invalid Input Error: Map keys must be unique/,
    code: 'DUPLICATED_MAP_KEY',
    message: 'A map was given the same key twice. Remove the repeated keys first.',
  },
  {
    pattern: /^Invalid Input Error: Map keys can ?not be NULL/,
    code: 'NULL_MAP_KEY',
    message: 'A map was given NULL as a key. Filter out or replace such keys first.',
  },
  {
    pattern: /^Binder Error: QUANTILE/,
    code: 'DATATYPE_MISMATCH',
    message: 'A percentile needs constant fractions from 0 to 1.',
  },
  {
    pattern: /^\w+ Error: Maximum tree depth/,
    code: 'QUERY_TOO_DEEP',
    message: 'The query has too many steps, one upon another. Save or cache() a result part of the way.',
  },
  {
    pattern: /^\w+ Error: Max expression depth limit/,
    code: 'EXPRESSION_TOO_DEEP',
    message: 'An expression is nested too deeply to run. Compute parts of it in separate steps.',
  },
  {
    pattern:
      /^IO Error: (.*(?:No space left on device|Disk quota exceeded))|^Out of Memory Error: (failed to offload.*)/,
    code: 'DISK_FULL',
    message: 'The disk is full. Free some space and run it again. $1$2',
  },
  {
    pattern: /^Out of Memory Error/,
    code: 'OUT_OF_MEMORY',
    message: 'The query does not fit the memory budget. Raise it with `memory` or --memory.',
  },
  {
    pattern: /^IO Error: (No files found that match.*|Cannot open file .*No such file.*)/,
    code: 'FILE_NOT_FOUND',
    message: '$1',
  },
  {
    pattern:
      /^(?:Invalid Input|IO) Error: (?:No magic bytes|Footer length|Failed to read file|Could not read enough|Invalid string encoding found in Parquet|File (?=.* too small))[^'"\n]*(['"])(.+?)\1(?=[: ]|$)/m,
    code: 'FAILED_READ_FILE',
    message: `$2 is damaged or is not a Parquet file. ${RESTORE}`,
  },
  {
    // DuckDB's decoders do not say which file they were reading.
    pattern:
      /^Invalid Error: (TProtocolException.*|don't know what type|Out of buffer|Decode bit width.*|Prefetch registered.*|.*(?:GZIP|likely corrupted).*)/,
    code: 'FAILED_READ_FILE',
    message: `A Parquet file is damaged ($1). ${RESTORE}`,
  },
];

/** DuckDB quotes the expression that divided by zero. Its own operator is the one outside all inner parentheses. */
function quotesRemainder(text: string): boolean {
  let depth = 0;
  for (const [token] of text.matchAll(/'[^']*'|"[^"]*"|[()%]/g)) {
    if (token === '%' && depth === 1) return true;
    depth += token === '(' ? 1 : token === ')' ? -1 : 0;
  }
  return false;
}

/** Gives one of DuckDB's failures a code. SQL that we generate raises Spark's conditions as `error('[CODE] message')`. */
export function translateError(error: unknown): UnshuffleError {
  if (error instanceof UnshuffleError) return error;
  const text = error instanceof Error ? error.message : String(error);
  const [, raised, explanation] = /^[\w ]*Error: \[([A-Z_0-9.]+)\] (.*)/s.exec(text) ?? [];
  if (raised) return new UnshuffleError(raised, explanation as string, { cause: error });
  if (text.startsWith('Invalid Input Error: Division by zero'))
    return byZeroError(quotesRemainder(text), { cause: error });
  if (text.startsWith('Invalid Input Error: decimal_division: division by zero'))
    return byZeroError(false, { cause: error });
  for (const { pattern, code, message } of TRANSLATIONS) {
    const groups = pattern.exec(text);
    if (groups)
      return new UnshuffleError(
        code,
        message.replace(/\$(\d)/g, (_, index) => groups[index] ?? ''),
        { cause: error },
      );
  }
  return new UnshuffleError('ENGINE_ERROR', text, { cause: error });
}
