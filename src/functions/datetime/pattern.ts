import { UnshuffleError } from '../../errors/error.js';

/** A run of one letter, such as `yyyy`; plain text; or a bracket around an optional section. */
export type Token =
  | { readonly kind: 'field'; readonly letter: string; readonly count: number }
  | { readonly kind: 'text'; readonly text: string }
  | { readonly kind: 'open' | 'close' };

export type FieldToken = Extract<Token, { kind: 'field' }>;

export const DEFAULT_PATTERN = 'yyyy-MM-dd HH:mm:ss';

const VALID_FIELD = /^(?:[GMLQqEz]{1,4}|y{1,6}|D{1,3}|[dhKkHms]{1,2}|[Fa]|S{1,9}|VV|O|OOOO|[XxZ]{1,5})$/;

/** Spark refuses old and week-based uses of these letters under a condition of their own. */
const LEGACY_LETTER = /[GyYMLwWDdFEecuaHkKhmsSzZ]/;

export function invalidPattern(pattern: string, problem: string, wasValid = false): UnshuffleError {
  const code = wasValid ? 'INCONSISTENT_BEHAVIOR_CROSS_VERSION' : 'INVALID_DATETIME_PATTERN';
  return new UnshuffleError(
    code,
    `The pattern '${pattern}' ${problem}. Write it like '${DEFAULT_PATTERN}', with other text in quotes.`,
  );
}

/** Splits one of Spark's datetime patterns. Sections left open are closed at its end. */
export function tokenize(pattern: string): Token[] {
  let depth = 0;
  const tokens = [...pattern.matchAll(/'((?:[^']|'')*)'|([a-zA-Z])\2*|./gsu)].map(([text, quoted, letter]): Token => {
    if (quoted !== undefined) return { kind: 'text', text: quoted.replaceAll("''", "'") || "'" };
    if (letter && VALID_FIELD.test(text))
      return { kind: 'field', letter: letter === 'L' ? 'M' : letter, count: text.length };
    if (letter) throw invalidPattern(pattern, `has the unknown field ${text}`, LEGACY_LETTER.test(letter));
    depth += Number(text === '[') - Number(text === ']');
    if (depth < 0 || /['{}#]/.test(text)) throw invalidPattern(pattern, `has a stray ${text}`, text !== "'");
    return text === '[' ? { kind: 'open' } : text === ']' ? { kind: 'close' } : { kind: 'text', text };
  });
  return [...tokens, ...Array.from({ length: depth }, (): Token => ({ kind: 'close' }))];
}

export const spelling = ({ letter, count }: FieldToken): string => letter.repeat(count);

/** How many digits a numeric field takes. Undefined for any other token. */
export function widthOf(token: Token | undefined): 'fixed' | 'open' | 'fraction' | undefined {
  if (token?.kind !== 'field') return undefined;
  if (token.letter === 'S') return 'fraction';
  if (/^(?:([yMdhHkKms])\1|DDD)$/.test(spelling(token))) return 'fixed';
  return /^(?:[MdhHkKms]|y+|D+)$/.test(spelling(token)) ? 'open' : undefined;
}

export const isZoneField = (token: Token): boolean => token.kind === 'field' && 'VzOXxZ'.includes(token.letter);

/** The fields that DuckDB's strftime and strptime know. Its years are right only from 1 to 9999. */
export const SPECIFIERS: Readonly<Partial<Record<string, string>>> = {
  yyyy: '%Y',
  yy: '%y',
  M: '%-m',
  MM: '%m',
  MMM: '%b',
  MMMM: '%B',
  d: '%-d',
  dd: '%d',
  D: '%-j',
  DDD: '%j',
  E: '%a',
  EE: '%a',
  EEE: '%a',
  EEEE: '%A',
  H: '%-H',
  HH: '%H',
  h: '%-I',
  hh: '%I',
  m: '%-M',
  mm: '%M',
  s: '%-S',
  ss: '%S',
  SSS: '%g',
  SSSSSS: '%f',
  a: '%p',
};
