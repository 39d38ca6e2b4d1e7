import { distance } from 'fastest-levenshtein';
import { BOOLEAN, INT, STRING } from '../../values/types.js';
import { type Argument, scalar, TOTAL } from '../definition.js';
import { isAscii, unlessNull } from '../guards.js';
import { javaScriptFunction } from '../javascript.js';
import { once, when } from '../sql.js';
import { isBytes, lengthOf, TEXT_OR_BYTES } from './text.js';

function containment(name: string, summary: string, duckName: string) {
  // A space after each byte keeps a match from starting in the middle of one.
  const spelt = (bytes: Argument): string => `regexp_replace(hex(${bytes}), '..', '\\0 ', 'g')`;
  return scalar({
    name,
    usage: `${name}(text, part)`,
    summary,
    takes: [TEXT_OR_BYTES, TEXT_OR_BYTES],
    prepare: (args, context) => (args.every(isBytes) ? args : args.map((arg) => context.cast(arg, STRING))),
    returns: BOOLEAN,
    ...TOTAL,
    exact: true,
    sql: (args) => `${duckName}(${args.map((arg) => (isBytes(arg) ? spelt(arg) : arg)).join(', ')})`,
  });
}

const byteCount = (value: Argument): string => (isBytes(value) ? lengthOf(value) : `strlen(${value})`);

/** DuckDB counts edits of bytes and the library edits of UTF-16 units, so each character is first made one unit. */
const editsOfCharacters = javaScriptFunction('levenshtein', (a, b) => {
  const alphabet = [...new Set(a + b)];
  const narrow = (text: string): string => text.replace(/./gsu, (char) => String.fromCharCode(alphabet.indexOf(char)));
  return distance(narrow(a), narrow(b));
});

/** By letter. 0 is a vowel, which parts equal codes; 7 is H or W, which does not. */
const SOUNDEX_CODES = '01230127022455012623017202';

const soundex = javaScriptFunction('soundex', (text) => {
  if (!/^[a-z]/i.test(text)) return text;
  const codes = text.replace(/./gs, (char) =>
    /[a-z]/i.test(char) ? SOUNDEX_CODES.charAt(Number.parseInt(char, 36) - 10) : '0',
  );
  const sounds = (codes.charAt(0) + codes.slice(1).replaceAll('7', '')).replace(/(.)\1+/g, '$1');
  return `${text.charAt(0).toUpperCase()}${sounds.slice(1).replaceAll('0', '')}000`.slice(0, 4);
});

const passesLuhn = javaScriptFunction('luhn_check', (text) => {
  const weigh = (digit: string, place: number): number => Number(place % 2 ? '0246813579'[Number(digit)] : digit);
  return (
    /^\d+$/.test(text) && [...text].reverse().reduce((sum, digit, place) => sum + weigh(digit, place), 0) % 10 === 0
  );
});

export const SEARCHING_FUNCTIONS = [
  scalar({
    name: 'length',
    aliases: ['len', 'char_length', 'character_length'],
    usage: 'length(text)',
    summary: 'The number of characters in a string, or of bytes in a binary.',
    takes: [TEXT_OR_BYTES],
    returns: INT,
    ...TOTAL,
    sql: ([value]) => lengthOf(value),
  }),
  scalar({
    name: 'octet_length',
    usage: 'octet_length(text)',
    summary: 'The number of bytes.',
    takes: [TEXT_OR_BYTES],
    returns: INT,
    ...TOTAL,
    sql: ([value]) => byteCount(value),
  }),
  scalar({
    name: 'bit_length',
    usage: 'bit_length(text)',
    summary: 'The number of bits.',
    takes: [TEXT_OR_BYTES],
    returns: INT,
    ...TOTAL,
    sql: ([value]) => `${byteCount(value)} * 8`,
  }),
  scalar({
    name: 'ascii',
    usage: 'ascii(text)',
    summary: 'The code point of the first character, or 0 for the empty string.',
    takes: [STRING],
    returns: INT,
    ...TOTAL,
    sql: ([text]) => `ascii(${text})`,
  }),
  containment('contains', 'Whether the text has the part in it.', 'contains'),
  containment('startswith', 'Whether the text starts with the part.', 'prefix'),
  containment('endswith', 'Whether the text ends with the part.', 'suffix'),
  scalar({
    name: 'instr',
    usage: 'instr(text, part)',
    summary: 'Where the part first occurs, counting from 1, or 0.',
    takes: [STRING, STRING],
    returns: INT,
    ...TOTAL,
    sql: ([text, part]) => `instr(${text}, ${part})`,
  }),
  scalar({
    name: 'locate',
    aliases: ['position'],
    usage: 'locate(part, text[, start])',
    summary: 'Where the part first occurs at or after `start`, counting from 1, or 0.',
    takes: [STRING, STRING],
    optional: [INT],
    rewrite: ([part, text, start], context) => (start ? undefined : context.call('instr', text, part)),
    returns: INT,
    neverFails: true,
    sql([part, text, start]) {
      const found = `coalesce(nullif(instr(substring(${text}, ${start}), ${part}), 0) + ${start} - 1, 0)`;
      const position = when(`${start} < 1`, '0', `${part} = ''`, '1', found);
      return when(`${start} IS NULL`, '0', unlessNull([part, text], position));
    },
  }),
  scalar({
    name: 'find_in_set',
    usage: 'find_in_set(item, list)',
    summary: 'The place of an item in a comma-separated list, counting from 1, or 0.',
    takes: [STRING, STRING],
    returns: INT,
    ...TOTAL,
    sql: ([item, list]) => unlessNull([item, list], `coalesce(list_position(string_split(${list}, ','), ${item}), 0)`),
  }),
  scalar({
    name: 'levenshtein',
    usage: 'levenshtein(a, b[, threshold])',
    summary: 'The edit distance between two strings, or -1 if it is over the threshold.',
    takes: [STRING, STRING],
    optional: [INT],
    returns: INT,
    ...TOTAL,
    sql([a, b, threshold]) {
      const edits = when(
        `${isAscii(a)} AND ${isAscii(b)}`,
        `levenshtein(${a}, ${b})`,
        `${editsOfCharacters(a, b)}::INTEGER`,
      );
      if (!threshold) return edits;
      return once(edits, (n) => when(`${n} <= ${threshold}`, n, `${n} > ${threshold}`, '-1'));
    },
  }),
  scalar({
    name: 'soundex',
    usage: 'soundex(text)',
    summary: 'The Soundex code of an English name.',
    takes: [STRING],
    returns: STRING,
    ...TOTAL,
    sql: ([text]) => soundex(text),
  }),
  scalar({
    name: 'luhn_check',
    usage: 'luhn_check(digits)',
    summary: 'Whether a string of digits passes the Luhn checksum.',
    takes: [STRING],
    returns: BOOLEAN,
    ...TOTAL,
    sql: ([text]) => passesLuhn(text),
  }),
];
