import { literal } from '../../plan/expression.js';
import { STRING } from '../../values/types.js';
import { scalar, TOTAL } from '../definition.js';
import { isAscii } from '../guards.js';
import { javaScriptFunction } from '../javascript.js';
import { constantOf } from '../parameters.js';
import { lambda, when } from '../sql.js';

// DuckDB maps each letter to one letter. Spark follows Unicode's full rules, by which ß becomes SS and a final Σ
// becomes ς. Text with such a letter is left to JavaScript.
const UPPER_IS_SPECIAL = String.raw`[ßŉǰΐΰև\x{1E96}-\x{1E9A}\x{1F50}-\x{1FFC}\x{FB00}-\x{FB17}]`;
const LOWER_IS_SPECIAL = '[İΣ]';

/** The digraphs, such as ǆ, have a third form for the start of a word. */
const TITLE_FORMS = 'ǅǈǋǲ';

function titleCase(letter: string): string {
  const upper = letter.toUpperCase();
  if (/\p{Script=Georgian}/u.test(letter)) return letter;
  const digraph = [...TITLE_FORMS].find((form) => form.toUpperCase() === upper);
  return digraph ?? upper.replace(/(?<=\p{Lu}).+/u, (rest) => rest.toLowerCase());
}

const capitalizeWords = javaScriptFunction('initcap', (text) =>
  text.replace(
    /([^ ])[^ ]*/gu,
    (word, first) => titleCase(first) + word.toLowerCase().slice(first.toLowerCase().length),
  ),
);

function caseChange(name: string, alias: string, summary: string, special: string, change: (text: string) => string) {
  const byFullRules = javaScriptFunction(name, change);
  return scalar({
    name,
    aliases: [alias],
    usage: `${name}(text)`,
    summary,
    takes: [STRING],
    rewrite([text]) {
      const known = constantOf(text);
      return typeof known === 'string' ? literal(change(known), STRING) : undefined;
    },
    returns: STRING,
    ...TOTAL,
    sql: ([text]) =>
      when(`NOT ${isAscii(text)} AND regexp_matches(${text}, '${special}')`, byFullRules(text), `${name}(${text})`),
  });
}

export const CASE_FUNCTIONS = [
  caseChange('upper', 'ucase', 'The text in capitals.', UPPER_IS_SPECIAL, (text) => text.toUpperCase()),
  caseChange('lower', 'lcase', 'The text in small letters.', LOWER_IS_SPECIAL, (text) => text.toLowerCase()),
  scalar({
    name: 'initcap',
    usage: 'initcap(text)',
    summary: 'The text in small letters, with a capital at its start and after each space.',
    takes: [STRING],
    returns: STRING,
    ...TOTAL,
    sql([text]) {
      const capitalize = lambda((word) => `upper(left(${word}, 1)) || substring(${word}, 2)`);
      const words = `list_transform(string_split(lower(${text}), ' '), ${capitalize})`;
      return when(isAscii(text), `list_aggregate(${words}, 'string_agg', ' ')`, capitalizeWords(text));
    },
  }),
];
