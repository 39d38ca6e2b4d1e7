import { quoteText } from '../../duckdb/sql-text.js';
import { unsupported } from '../../errors/error.js';
import { literal } from '../../plan/expression.js';
import { fixedOffset, zoneId } from '../../values/time-zones.js';
import { BIGINT, STRING, TIMESTAMP } from '../../values/types.js';
import { scalar, TOTAL } from '../definition.js';
import { knownText } from '../guards.js';
import { requireConstant } from '../parameters.js';
import { type Sql, when } from '../sql.js';
import { toWallClock } from '../time-zone.js';
import { MICROS_IN, microsBetween } from './moments.js';
import {
  DEFAULT_PATTERN,
  type FieldToken,
  isZoneField,
  SPECIFIERS,
  spelling,
  type Token,
  tokenize,
} from './pattern.js';

const padded = (number: Sql, width: number): string => `printf('%0${width}d', ${number})`;

function yearSql(wallClock: string, count: number, hasEra: boolean): string {
  const proleptic = `year(${wallClock})`;
  const year = hasEra ? `(${when(`${proleptic} < 1`, `1 - ${proleptic}`, proleptic)})` : proleptic;
  if (count === 2) return padded(`abs(${year}) % 100`, 2);
  const sign = when(`${year} < 0`, "'-'", `${count >= 4} AND ${year} >= ${10 ** count}`, "'+'", "''");
  return `${sign} || ${padded(`abs(${year})`, count)}`;
}

function fieldSql({ letter, count }: FieldToken, wallClock: string, hasEra: boolean): string {
  switch (letter) {
    case 'y':
      return yearSql(wallClock, count, hasEra);
    case 'G':
      return when(
        `year(${wallClock}) < 1`,
        count === 4 ? "'Before Christ'" : "'BC'",
        count === 4 ? "'Anno Domini'" : "'AD'",
      );
    case 'D':
      return padded(`dayofyear(${wallClock})`, count);
    case 'F':
      return padded(`(day(${wallClock}) - 1) % 7 + 1`, count);
    case 'K':
      return padded(`hour(${wallClock}) % 12`, count);
    case 'k':
      return padded(`(hour(${wallClock}) + 23) % 24 + 1`, count);
    case 'S':
      return `rpad(strftime(${wallClock}, '%f'), ${count}, '0')`;
    default: {
      const quarter = `quarter(${wallClock})`;
      if (count === 4) return `['1st', '2nd', '3rd', '4th'][${quarter}] || ' quarter'`;
      return count === 3 ? `'Q' || ${quarter}` : padded(quarter, count);
    }
  }
}

function zoneSql(field: FieldToken, offset: string, zone: string): string {
  const name = spelling(field);
  const [sign, hours, minutes] = [
    when(`${offset} < 0`, "'-'", "'+'"),
    `abs(${offset}) // 3600`,
    `abs(${offset}) // 60 % 60`,
  ];
  const signed = (format: string): string => `printf('%s${format}', ${sign}, ${hours}, ${minutes})`;
  // Before standard time, a place's offset had seconds too. The longer patterns show them.
  const seconds = (colon: string): string =>
    when(`${offset} % 60 = 0`, "''", `'${colon}' || ${padded(`abs(${offset}) % 60`, 2)}`);
  const ifZero = (text: string, otherwise: string): string => when(`${offset} = 0`, `'${text}'`, otherwise);
  if (name === 'VV' || (field.letter === 'z' && fixedOffset(zone) !== undefined))
    return quoteText(name === 'zzzz' && zone === 'UTC' ? 'Coordinated Universal Time' : zoneId(zone));
  if (field.letter === 'z') throw unsupported(`The pattern letter z in the time zone ${zone}`, 'Use VV or XXX.');
  if (name === 'O')
    return ifZero(
      'GMT',
      `'GMT' || ${when(`${offset} % 3600 = 0`, signed('%d'), signed('%d:%02d'))} || ${seconds(':')}`,
    );
  if (name === 'OOOO' || name === 'ZZZZ') return ifZero('GMT', `'GMT' || ${signed('%02d:%02d')} || ${seconds(':')}`);
  const colon = field.count === 5 || (field.count === 3 && field.letter !== 'Z') ? ':' : '';
  const inFull = `${signed(`%02d${colon}%02d`)}${field.count > 3 ? ` || ${seconds(colon)}` : ''}`;
  const digits = name === 'X' || name === 'x' ? when(`${minutes} = 0`, signed('%02d'), inFull) : inFull;
  return field.letter === 'X' || name === 'ZZZZZ' ? ifZero('Z', digits) : digits;
}

/** One strftime for each run of fields that it knows, and other SQL between them. */
function formatTokens(tokens: readonly Token[], instant: Sql, zone: string, anyYear: boolean): string {
  const wallClock = toWallClock(instant, zone);
  const hasEra = tokens.some((token) => token.kind === 'field' && token.letter === 'G');
  const offset = `(${microsBetween(instant, wallClock)} // ${MICROS_IN.SECOND})`;
  const pieces: string[] = [];
  let format = '';
  const flush = (): void => {
    if (format) pieces.push(`strftime(${wallClock}, ${quoteText(format)})`);
    format = '';
  };
  for (const token of tokens) {
    if (token.kind === 'text') format += token.text.replaceAll('%', '%%');
    if (token.kind !== 'field') continue;
    const specifier = anyYear && token.letter === 'y' ? undefined : SPECIFIERS[spelling(token)];
    if (specifier) format += specifier;
    else {
      flush();
      pieces.push(isZoneField(token) ? zoneSql(token, offset, zone) : fieldSql(token, wallClock, hasEra));
    }
  }
  flush();
  return pieces.join(' || ') || "''";
}

/** An instant as text, by one of Spark's patterns. */
export function formatInstant(instant: Sql, pattern: string, zone: string): string {
  const tokens = tokenize(pattern);
  const hasUsualYear = `${instant} BETWEEN TIMESTAMPTZ '0001-01-02' AND TIMESTAMPTZ '9999-12-31'`;
  return when(
    hasUsualYear,
    formatTokens(tokens, instant, zone, false),
    `${instant} IS NOT NULL`,
    formatTokens(tokens, instant, zone, true),
  );
}

export const FORMATTING_FUNCTIONS = [
  scalar({
    name: 'date_format',
    usage: 'date_format(timestamp, pattern)',
    summary: 'The timestamp as text, by a pattern such as `yyyy-MM-dd HH:mm`.',
    takes: [TIMESTAMP, STRING],
    rewrite: ([, pattern], { name }) =>
      requireConstant(pattern, `The pattern of ${name}`) === null ? literal(null, STRING) : undefined,
    returns: STRING,
    ...TOTAL,
    sql: ([moment, pattern], { timeZone }) => formatInstant(moment, knownText(pattern) as string, timeZone),
  }),
  scalar({
    name: 'from_unixtime',
    usage: 'from_unixtime(seconds[, pattern])',
    summary: `Seconds since 1970 as text, by default as \`${DEFAULT_PATTERN}\`.`,
    takes: [BIGINT],
    optional: [STRING],
    rewrite: ([seconds, pattern], context) =>
      context.call(
        'date_format',
        context.call('timestamp_seconds', seconds),
        pattern ?? literal(DEFAULT_PATTERN, STRING),
      ),
  }),
];
