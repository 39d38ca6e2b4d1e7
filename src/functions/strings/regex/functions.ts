import { quoteText } from '../../../duckdb/sql-text.js';
import { type Expr, literal } from '../../../plan/expression.js';
import { arrayOf, BOOLEAN, INT, STRING } from '../../../values/types.js';
import { type Argument, scalar } from '../../definition.js';
import { isAscii, knownNumber, knownText } from '../../guards.js';
import { requireConstant, typeMismatch } from '../../parameters.js';
import { once, textsFromJson, transformed, when } from '../../sql.js';
import { backtracking, checkedPattern, replacementParts } from './matching.js';
import { type Translation, translatePattern } from './translate.js';

const LINE_BREAKS = [0x0a, 0x0d, 0x85, 0x2028, 0x2029];
const LAST_RE2_GROUP = 9;

const int = (value: number): Expr => literal(value, INT);

/** DuckDB's form for a literal pattern and the texts on which RE2 agrees with Java; otherwise the exact, slow form. */
function fastWherePossible(
  text: Argument,
  pattern: Argument,
  exact: string,
  fast: (re2: string, translation: Translation) => string | undefined,
  translate = checkedPattern,
): string {
  const known = knownText(pattern);
  const translation = known === undefined ? undefined : translate(known);
  const native = translation?.re2 === undefined ? undefined : fast(quoteText(translation.re2), translation);
  if (!translation || !native) return exact;
  const unusual = [
    ...(translation.hasDollar ? LINE_BREAKS.map((code) => `suffix(${text}, chr(${code}))`) : []),
    ...(translation.hasWordBoundary ? [`NOT ${isAscii(text)}`] : []),
  ];
  return unusual.length === 0 ? native : when(unusual.join(' OR '), exact, native);
}

function isRe2Group(group: number | undefined, { groupCount }: Translation): boolean {
  return group !== undefined && group >= 0 && group <= Math.min(groupCount, LAST_RE2_GROUP);
}

function re2Replacement(replacement: string | undefined, translation: Translation): string | undefined {
  // RE2 skips an empty match that follows another match, which shows unless the replacement is empty.
  if (replacement === undefined || (translation.matchesEmpty && replacement !== '')) return undefined;
  const parts = replacementParts(replacement, translation);
  if (!parts || parts.some((part) => typeof part === 'number' && !isRe2Group(part, translation))) return undefined;
  return quoteText(
    parts.map((part) => (typeof part === 'number' ? `\\${part}` : part.replaceAll('\\', '\\\\'))).join(''),
  );
}

/** The one text that a pattern matches, if it has nothing but plain and escaped characters. */
function plainText(pattern: string): string | undefined {
  return /^(?:[^\\.[\]{}()*+?^$|]|\\[^a-zA-Z0-9])+$/.test(pattern) ? pattern.replace(/\\(.)/gs, '$1') : undefined;
}

function splitSql(text: Argument, pattern: Argument, limit: Argument): string {
  const exact = textsFromJson(backtracking.split(text, pattern, limit));
  const [most, delimiter] = [knownNumber(limit), plainText(knownText(pattern) ?? '')];
  if (most === undefined) return exact;
  if (delimiter === undefined) {
    return fastWherePossible(text, pattern, exact, (re2, { matchesEmpty, hasAnchor }) =>
      matchesEmpty || hasAnchor || most > 0 ? undefined : `regexp_split_to_array(${text}, ${re2})`,
    );
  }
  const all = `string_split(${text}, ${quoteText(delimiter)})`;
  if (most <= 0) return all;
  return once(all, (parts) => {
    const rest = `list_aggregate(${parts}[${most}:], 'string_agg', ${quoteText(delimiter)})`;
    return when(`len(${parts}) > ${most}`, `${parts}[:${most - 1}] || [${rest}]`, parts);
  });
}

export const REGEX_FUNCTIONS = [
  scalar({
    name: 'rlike',
    aliases: ['regexp', 'regexp_like'],
    usage: 'text RLIKE regex',
    summary: 'Whether the regular expression matches anywhere in the text.',
    takes: [STRING, STRING],
    returns: BOOLEAN,
    propagatesNull: true,
    sql: ([text, pattern]) =>
      fastWherePossible(
        text,
        pattern,
        `${backtracking.position(text, pattern)} <> '0'`,
        (re2) => `regexp_matches(${text}, ${re2})`,
        translatePattern,
      ),
  }),
  scalar({
    name: 'regexp_extract',
    usage: 'regexp_extract(text, regex[, group])',
    summary: 'A group, by default 1, of the first match, or the empty string. Group 0 is the whole match.',
    takes: [STRING, STRING],
    optional: [INT],
    prepare: ([text, pattern, group]) => [text, pattern, group ?? int(1)],
    returns: STRING,
    propagatesNull: true,
    sql: ([text, pattern, group]) =>
      fastWherePossible(text, pattern, backtracking.extract(text, pattern, `${group}`), (re2, translation) =>
        isRe2Group(knownNumber(group), translation) ? `regexp_extract(${text}, ${re2}, ${group})` : undefined,
      ),
  }),
  scalar({
    name: 'regexp_extract_all',
    usage: 'regexp_extract_all(text, regex[, group])',
    summary: 'A group, by default 1, of every match.',
    takes: [STRING, STRING],
    optional: [INT],
    prepare: ([text, pattern, group]) => [text, pattern, group ?? int(1)],
    returns: arrayOf(STRING),
    propagatesNull: true,
    sql([text, pattern, group]) {
      const exact = textsFromJson(backtracking.extractAll(text, pattern, `${group}`));
      return fastWherePossible(text, pattern, exact, (re2, translation) => {
        if (translation.matchesEmpty || !isRe2Group(knownNumber(group), translation)) return undefined;
        return transformed(`regexp_extract_all(${text}, ${re2}, ${group})`, (found) => `coalesce(${found}, '')`);
      });
    },
  }),
  scalar({
    name: 'regexp_replace',
    usage: 'regexp_replace(text, regex, replacement[, position])',
    summary: 'The text with every match, from a position on, replaced. `$1` in the replacement is the first group.',
    takes: [STRING, STRING, STRING],
    optional: [INT],
    prepare([text, pattern, replacement, position = int(1)], context) {
      if (Number(requireConstant(position, 'The position of regexp_replace') ?? 1) < 1)
        throw typeMismatch(context.name, 'needs a position of at least 1.');
      return [text, pattern, replacement, position];
    },
    returns: STRING,
    propagatesNull: true,
    sql: ([text, pattern, replacement, position]) =>
      fastWherePossible(
        text,
        pattern,
        backtracking.replace(text, pattern, replacement, `${position}`),
        (re2, translation) => {
          const rewrite = knownNumber(position) === 1 ? re2Replacement(knownText(replacement), translation) : undefined;
          return rewrite && `regexp_replace(${text}, ${re2}, ${rewrite}, 'g')`;
        },
      ),
  }),
  scalar({
    name: 'regexp_count',
    usage: 'regexp_count(text, regex)',
    summary: 'The number of matches.',
    takes: [STRING, STRING],
    rewrite: ([text, pattern], context) =>
      context.call('size', context.call('regexp_extract_all', text, pattern, int(0))),
  }),
  scalar({
    name: 'regexp_substr',
    usage: 'regexp_substr(text, regex)',
    summary: 'The first match, or NULL if there is none or it is empty.',
    takes: [STRING, STRING],
    rewrite: ([text, pattern], context) =>
      context.call('nullif', context.call('regexp_extract', text, pattern, int(0)), literal('', STRING)),
  }),
  scalar({
    name: 'regexp_instr',
    usage: 'regexp_instr(text, regex)',
    summary: 'Where the first match starts, counting from 1, or 0.',
    takes: [STRING, STRING],
    optional: [INT],
    returns: INT,
    propagatesNull: true,
    // Spark takes a group, and looks only at whether it is NULL.
    sql: (args) => backtracking.position(...args),
  }),
  scalar({
    name: 'split',
    usage: 'split(text, regex[, limit])',
    summary: 'The parts between matches: at most `limit` of them, if that is positive.',
    takes: [STRING, STRING],
    optional: [INT],
    prepare: ([text, pattern, limit]) => [text, pattern, limit ?? int(-1)],
    returns: arrayOf(STRING),
    propagatesNull: true,
    sql: ([text, pattern, limit]) => splitSql(text, pattern, limit as Argument),
  }),
];
