import { quoteText } from '../../duckdb/sql-text.js';
import { type Expr, literal } from '../../plan/expression.js';
import {
  BIGINT,
  BOOLEAN,
  DATE,
  type DataType,
  isDatetime,
  STRING,
  TIMESTAMP,
  TIMESTAMP_NTZ,
} from '../../values/types.js';
import { type CallContext, scalar, TOTAL } from '../definition.js';
import { knownText, orElse } from '../guards.js';
import { Fixed, memoizingFunction } from '../javascript.js';
import { ANY, constantOf, convertArgument, oneOf, requireConstant } from '../parameters.js';
import { once, raise, type Sql, when } from '../sql.js';
import { toInstant } from '../time-zone.js';
import { MICROS_IN } from './moments.js';
import { DEFAULT_PATTERN, isZoneField, SPECIFIERS, spelling, type Token, widthOf } from './pattern.js';
import { escapeRegex, fieldShape, readerFor, readMoment } from './reading.js';
import { instantByKey, zoneKey } from './zones.js';

const readWallClock = memoizingFunction(
  'read_wall_clock',
  (memo, text, pattern) => readMoment(text, memo.of(readerFor, pattern))?.micros.toString() ?? null,
);

const readZoned = memoizingFunction('read_zoned', (memo, text, pattern, sessionZone) => {
  const moment = readMoment(text, memo.of(readerFor, pattern));
  return moment ? `${moment.micros} ${moment.zone ?? zoneKey(sessionZone)}` : null;
});

/** Narrower shapes, for fields that strptime would read differently from Java at their edges. */
const SAFE_SHAPES: Readonly<Partial<Record<string, string>>> = {
  yyyy: '[1-9]\\d{3}',
  yy: '[0-5]\\d',
  HH: '[01]\\d|2[0-3]',
  H: '[01]?\\d|2[0-3]',
  hh: '0[1-9]|1[0-2]',
  h: '0?[1-9]|1[0-2]',
  ss: '[0-5]\\d',
  SSS: '\\d{3}',
  SSSSSS: '\\d{6}',
  M: '\\d\\d?',
  d: '\\d\\d?',
  m: '[0-5]?\\d',
  s: '[0-5]?\\d',
  XXX: 'Z|[+-](?:0\\d|1[0-4]):[0-5]\\d',
  Z: '[+-](?:0\\d|1[0-4])[0-5]\\d',
};

/** Each field once, a year among them, and `a` with `h`: strptime has other defaults than Spark. */
function suitsStrptime(tokens: readonly Token[]): boolean {
  const letters = tokens.flatMap((token) => (token.kind === 'field' ? [token.letter] : []));
  const has = (letter: string): boolean => letters.includes(letter);
  const runsTogether = tokens.some((token, index) => {
    const nextWidth = widthOf(tokens[index + 1]);
    return token.kind === 'field' && widthOf(token) && nextWidth && (token.count === 1 || nextWidth !== 'fixed');
  });
  const isPlain = new Set(letters).size === letters.length && !tokens.some(({ kind }) => kind === 'open');
  return isPlain && !runsTogether && has('y') && !has('D') && has('h') === has('a') && !(has('h') && has('H'));
}

/** DuckDB's lenient strptime, for text of just the usual shape. It is NULL for any other, which is then read slowly. */
function readUsual(text: Sql, tokens: readonly Token[]): string {
  if (!suitsStrptime(tokens)) return 'NULL';
  let [shape, format] = ['', ''];
  for (const token of tokens) {
    if (token.kind === 'text') {
      shape += escapeRegex(token.text);
      format += token.text.replaceAll('%', '%%');
    } else if (token.kind === 'field') {
      const safe = SAFE_SHAPES[spelling(token)];
      const specifier = isZoneField(token) ? safe && '%z' : SPECIFIERS[spelling(token)];
      if (!specifier) return 'NULL';
      shape += `(?:${safe ?? fieldShape(token)})`;
      format += specifier;
    }
  }
  return when(`regexp_full_match(${text}, ${quoteText(shape)})`, `try_strptime(${text}, ${quoteText(format)})`);
}

/** Text as a wall-clock time, or NULL if it does not fit the pattern. A zone in the text is ignored. */
export function wallClockSql(text: Sql, pattern: string): string {
  const { tokens } = readerFor(pattern);
  const usual = tokens.some(isZoneField) ? 'NULL' : readUsual(text, tokens);
  return `coalesce(${usual}, make_timestamp(${readWallClock(text, new Fixed(pattern))}::BIGINT))`;
}

/** Text as an instant, in its own zone or else in the given one, or NULL if it does not fit the pattern. */
export function instantSql(text: Sql, pattern: string, zone: string): string {
  const { tokens } = readerFor(pattern);
  if (!tokens.some(isZoneField)) return once(wallClockSql(text, pattern), (wallClock) => toInstant(wallClock, zone));
  const parts = `string_split(${readZoned(text, new Fixed(pattern), new Fixed(zone))}, ' ')`;
  const exact = once(parts, (part) => instantByKey(`make_timestamp(${part}[1]::BIGINT)`, `${part}[2]`));
  return `coalesce(${readUsual(text, tokens)}, ${exact})`;
}

function reader(name: string, returns: DataType, read: typeof instantSql) {
  return scalar({
    name,
    internal: true,
    takes: [STRING, STRING, BOOLEAN],
    returns,
    propagatesNull: true,
    sql([text, pattern, lenient], { timeZone }) {
      const moment = read(text, knownText(pattern) as string, timeZone);
      const advice = 'Use try_to_timestamp or try_to_date to get NULL.';
      const misfit = raise('CANNOT_PARSE_TIMESTAMP', `'{}' does not fit the pattern '{}'. ${advice}`, text, pattern);
      return constantOf(lenient.expr) ? moment : orElse(text, moment, misfit);
    },
  });
}

function parse(source: Expr, pattern: Expr, type: DataType, lenient: boolean, context: CallContext): Expr {
  if (isDatetime(source.type)) return context.cast(source, type);
  const known = requireConstant(pattern, `The pattern of ${context.name}`);
  if (known === null) return literal(null, type);
  const isZoned = readerFor(String(known)).tokens.some(isZoneField) && type.kind !== 'timestamp_ntz';
  const text = convertArgument(source, STRING, 0, context);
  return context.cast(
    context.call(isZoned ? 'read_instant' : 'read_wall_clock', text, pattern, literal(lenient, BOOLEAN)),
    type,
  );
}

function conversion(names: string, type: DataType) {
  const [name = '', ...aliases] = names.split(' ');
  const lenient = name.startsWith('try_');
  return scalar({
    name,
    aliases,
    usage: `${name}(text[, pattern])`,
    summary: `Text as a ${type.kind.toUpperCase()}, by a pattern or else as a cast. Text that does not fit gives ${lenient ? 'NULL' : 'an error'}.`,
    takes: [ANY],
    optional: [STRING],
    rewrite([source, pattern], context) {
      if (pattern) return parse(source, pattern, type, lenient, context);
      // A number is seconds to a TIMESTAMP, and text to the others.
      const value =
        type.kind === 'timestamp' || isDatetime(source.type) ? source : convertArgument(source, STRING, 0, context);
      return context.cast(value, type, lenient ? 'try' : 'ansi');
    },
  });
}

export const PARSING_FUNCTIONS = [
  conversion('to_date', DATE),
  conversion('try_to_date', DATE),
  conversion('to_timestamp to_timestamp_ltz', TIMESTAMP),
  conversion('try_to_timestamp', TIMESTAMP),
  conversion('to_timestamp_ntz', TIMESTAMP_NTZ),
  scalar({
    name: 'unix_timestamp',
    aliases: ['to_unix_timestamp'],
    usage: 'unix_timestamp([value[, pattern]])',
    summary: `The seconds since 1970 at a timestamp, a date, text (by default \`${DEFAULT_PATTERN}\`) or now.`,
    takes: [],
    optional: [oneOf(STRING, DATE, TIMESTAMP, TIMESTAMP_NTZ), STRING],
    prepare: ([source, pattern = literal(DEFAULT_PATTERN, STRING)], context) => [
      source?.type.kind === 'timestamp_ntz'
        ? source
        : parse(source ?? context.call('now'), pattern, TIMESTAMP, false, context),
    ],
    returns: BIGINT,
    ...TOTAL,
    sql: ([moment]) => `epoch_us(${moment}) // ${MICROS_IN.SECOND}`,
  }),
  reader('read_wall_clock', TIMESTAMP_NTZ, wallClockSql),
  reader('read_instant', TIMESTAMP, instantSql),
];
