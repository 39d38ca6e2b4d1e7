import { quoteText } from '../../duckdb/sql-text.js';
import { UnshuffleError } from '../../errors/error.js';
import { BOOLEAN, STRING } from '../../values/types.js';
import { scalar } from '../definition.js';
import { knownText, unlessNull } from '../guards.js';
import { javaScriptFunction } from '../javascript.js';
import { constantOf } from '../parameters.js';
import { when } from '../sql.js';

/** The pattern with a backslash as its escape, which is the only kind that DuckDB is given. */
function withBackslashes(pattern: string, escapeChar: string): string {
  let result = '';
  let escaped = false;
  for (const char of pattern) {
    if (escaped && char !== '%' && char !== '_' && char !== escapeChar) break;
    if (escaped || char !== escapeChar) result += escaped || char === '\\' ? `\\${char}` : char;
    escaped = !escaped && char === escapeChar;
  }
  if (!escaped) return result;
  const advice = `${escapeChar} may stand only before %, _ or itself.`;
  throw new UnshuffleError('INVALID_FORMAT', `The LIKE pattern '${pattern}' is invalid: ${advice}`);
}

const rewritePattern = javaScriptFunction('like', withBackslashes);

export const LIKE_FUNCTIONS = [
  scalar({
    name: 'like',
    usage: 'text LIKE pattern [ESCAPE character]',
    summary: 'Whether the whole text fits a pattern, in which `_` is any character and `%` any run of them.',
    takes: [STRING, STRING],
    optional: [STRING],
    prepare([text, pattern, escapeChar]) {
      if (!escapeChar) return [text, pattern];
      const known = constantOf(escapeChar);
      if (typeof known === 'string' && known.length === 1) return [text, pattern, escapeChar];
      throw new UnshuffleError('INVALID_ESCAPE_CHAR', 'The escape of LIKE must be a literal of one character.');
    },
    returns: BOOLEAN,
    propagatesNull: true,
    exact: true,
    sql([text, pattern, escapeArg]) {
      const [known, escapeChar] = [knownText(pattern), knownText(escapeArg) ?? '\\'];
      const plain = `(${text} LIKE ${pattern})`;
      const escaping = (rewritten: string): string => `(${text} LIKE ${rewritten} ESCAPE '\\')`;
      if (known !== undefined)
        return known.includes(escapeChar) ? escaping(quoteText(withBackslashes(known, escapeChar))) : plain;
      const rewritten = unlessNull([text], rewritePattern(pattern, quoteText(escapeChar)));
      return `(${when(`contains(${pattern}, ${quoteText(escapeChar)})`, escaping(rewritten), plain)})`;
    },
  }),
  scalar({
    name: 'ilike',
    usage: 'text ILIKE pattern [ESCAPE character]',
    summary: 'As `LIKE`, without regard to case.',
    takes: [STRING, STRING],
    optional: [STRING],
    rewrite: ([text, pattern, ...escapeChar], context) =>
      context.call('like', context.call('lower', text), context.call('lower', pattern), ...escapeChar),
  }),
];
