import { quoteText } from '../../duckdb/sql-text.js';
import { type Expr, literal } from '../../plan/expression.js';
import { arrayOf, BIGINT, BINARY, INT, STRING } from '../../values/types.js';
import { type Argument, type CallContext, sameAsFirst, scalar, TOTAL } from '../definition.js';
import { isAscii, knownNumber, knownText, notNegative, unlessNull } from '../guards.js';
import { Fixed, javaScriptFunction } from '../javascript.js';
import { ANY, ARRAY, constantOf, convertArgument, oneOf, typeMismatch, unify } from '../parameters.js';
import { raise, type Sql, transformed, when } from '../sql.js';
import { isBytes, TEXT_OR_BYTES } from './text.js';

/** Values stay BINARY only if all of them are. */
function allTextOrAllBytes(values: readonly Expr[], context: CallContext): Expr[] {
  const type = values.every(isBytes) ? BINARY : STRING;
  return values.map((value, index) => convertArgument(value, type, index, context));
}

const MAX_BYTES = 2 ** 31 - 1;

/** Guards a count, not the string made from it: DuckDB builds that outside its memory budget. */
function unlessTooLarge(bytes: Sql, count: Sql): string {
  const tooLarge = raise('EXCEED_LIMIT_LENGTH', 'A string of over 2GB cannot be made. Give a count below {}.', count);
  return when(`${bytes} > ${MAX_BYTES}`, tooLarge, count);
}

function pad(name: string, side: 'start' | 'end') {
  return scalar({
    name,
    usage: `${name}(text, length[, padding])`,
    summary: `The text cut to a length, or padded to it at its ${side}, by default with spaces.`,
    takes: [TEXT_OR_BYTES, INT],
    optional: [TEXT_OR_BYTES],
    prepare([text, length, padding], context) {
      const blank = isBytes(text) ? literal(Uint8Array.of(0), BINARY) : literal(' ', STRING);
      return allTextOrAllBytes([text, padding ?? blank], context).toSpliced(1, 0, length);
    },
    returns: sameAsFirst,
    propagatesNull: true,
    sql([text, length, padding]) {
      const padded = (value: string, count: string, fill: string): string =>
        when(`${fill} = ''`, `left(${value}, ${notNegative(count)})`, `${name}(${value}, ${count}, ${fill})`);
      if (isBytes(text)) return `unhex(${padded(`hex(${text})`, `${length} * 2`, `hex(${padding})`)})`;
      // A character has at most four bytes.
      const count =
        (knownNumber(length) ?? Infinity) * 4 <= MAX_BYTES
          ? `${length}`
          : unlessTooLarge(`${length}::BIGINT * strlen(${padding}) // greatest(length(${padding}), 1)`, length);
      return knownText(padding) ? `${name}(${text}, ${count}, ${padding})` : padded(`${text}`, count, `${padding}`);
    },
  });
}

/** DuckDB's `reverse` keeps a letter and its accents together. */
const reverseCodePoints = javaScriptFunction('reverse', (text) => [...text].reverse().join(''));

const MASKS = [
  [/\p{Uppercase}/u, 'X'],
  [/\p{Lowercase}/u, 'x'],
  [/\p{Nd}/u, 'n'],
  [/./su, null],
] as const;

const maskCharacters = javaScriptFunction('mask', (text, ...masks) =>
  text.replace(/./gs, (char) => masks[MASKS.findIndex(([kind]) => kind.test(char))] || char),
);

/** Joins the strings in a list that are not NULL. DuckDB's aggregate takes only a constant separator. */
function joinList(list: Sql, separator: Argument): string {
  const known = knownText(separator);
  if (known !== undefined) return `coalesce(list_aggregate(${list}, 'string_agg', ${quoteText(known)}), '')`;
  const prefixed = transformed(list, (item) => `${separator} || ${item}`);
  return `substring(coalesce(list_aggregate(${prefixed}, 'string_agg', ''), ''), length(${separator}) + 1)`;
}

export const COMPOSING_FUNCTIONS = [
  scalar({
    name: 'concat',
    aliases: ['||'],
    usage: 'concat(value, ...)',
    summary: 'Strings, binaries or arrays joined end to end. NULL if any is NULL.',
    takes: [],
    rest: ANY,
    rewrite(parts) {
      // A pattern put together from literals and parameters can then be compiled like any literal.
      const texts = parts.map(constantOf);
      return texts.every((text) => typeof text === 'string') ? literal(texts.join(''), STRING) : undefined;
    },
    prepare: (parts, context) =>
      parts.some(({ type }) => type.kind === 'array') ? unify(parts, context) : allTextOrAllBytes(parts, context),
    returns: ([first]) => (first as Expr).type,
    ...TOTAL,
    sql: (parts) => parts.join(' || '),
  }),
  scalar({
    name: 'concat_ws',
    usage: 'concat_ws(separator, value, ...)',
    summary: 'Strings, and the elements of arrays, joined by a separator. NULLs are skipped.',
    takes: [STRING],
    rest: oneOf(STRING, arrayOf(STRING)),
    returns: STRING,
    neverFails: true,
    sql([separator, ...parts]) {
      if (parts.length > 0 && parts.every(({ type }) => type.kind === 'string'))
        return `concat_ws(${separator}, ${parts.join(', ')})`;
      const lists = parts.map((part) => (part.type.kind === 'array' ? part : `[${part}]`));
      return joinList(`list_concat(${['[]::VARCHAR[]', ...lists].join(', ')})`, separator);
    },
  }),
  scalar({
    name: 'array_join',
    usage: 'array_join(array, separator[, for_null])',
    summary: 'The elements joined by a separator. NULLs are skipped, or replaced by `for_null`.',
    takes: [arrayOf(STRING), STRING],
    optional: [STRING],
    returns: STRING,
    ...TOTAL,
    sql([items, separator, forNull]) {
      const filled = forNull ? transformed(items, (item) => `coalesce(${item}, ${forNull})`) : items;
      return unlessNull([items, forNull], joinList(filled, separator));
    },
  }),
  scalar({
    name: 'elt',
    usage: 'elt(n, value, ...)',
    summary: 'The nth value, counting from 1.',
    takes: [INT, TEXT_OR_BYTES],
    rest: TEXT_OR_BYTES,
    prepare: ([n, ...values], context) => [n, ...allTextOrAllBytes(values, context)],
    returns: ([, first]) => first.type,
    sql: ([n, ...values]) =>
      when(
        ...values.flatMap((value, index) => [`${n} = ${index + 1}`, value]),
        `${n} IS NOT NULL`,
        raise('INVALID_ARRAY_INDEX', `elt has ${values.length} values, so none is number {}.`, n),
      ),
  }),
  pad('lpad', 'start'),
  pad('rpad', 'end'),
  scalar({
    name: 'repeat',
    usage: 'repeat(text, n)',
    summary: 'The text n times.',
    takes: [STRING, INT],
    returns: STRING,
    propagatesNull: true,
    sql: ([text, n]) => `repeat(${text}, ${unlessTooLarge(`strlen(${text}) * ${n}`, n)})`,
  }),
  scalar({
    name: 'space',
    usage: 'space(n)',
    summary: 'A string of n spaces.',
    takes: [INT],
    rewrite: ([n], context) => context.call('repeat', literal(' ', STRING), n),
  }),
  scalar({
    name: 'reverse',
    usage: 'reverse(value)',
    summary: 'A string or an array backwards.',
    takes: [oneOf(STRING, ARRAY)],
    returns: sameAsFirst,
    ...TOTAL,
    sql: ([value]) =>
      value.type.kind === 'array'
        ? `list_reverse(${value})`
        : when(isAscii(value), `reverse(${value})`, reverseCodePoints(value)),
  }),
  scalar({
    name: 'replace',
    usage: 'replace(text, search[, replacement])',
    summary: 'The text with each occurrence of `search` replaced, or removed.',
    takes: [STRING, STRING],
    optional: [STRING],
    returns: STRING,
    ...TOTAL,
    sql: ([text, search, replacement]) => `replace(${text}, ${search}, ${replacement ?? "''"})`,
  }),
  scalar({
    name: 'translate',
    usage: 'translate(text, from, to)',
    summary: 'The text with each character in `from` replaced by the one at its place in `to`, or removed.',
    takes: [STRING, STRING, STRING],
    returns: STRING,
    ...TOTAL,
    sql: ([text, from, to]) => `translate(${text}, ${from}, ${to})`,
  }),
  scalar({
    name: 'mask',
    usage: 'mask(text[, upper, lower, digit, other])',
    summary: 'The text with capitals as `X`, small letters as `x` and digits as `n`. A NULL mask keeps its characters.',
    takes: [STRING],
    optional: [STRING, STRING, STRING, STRING],
    prepare([text, ...masks], context) {
      if (masks.some((mask) => mask.kind !== 'literal' || (mask.value !== null && `${mask.value}`.length !== 1)))
        throw typeMismatch(context.name, 'needs each mask as a literal of one character, or NULL.');
      return [text, ...MASKS.map(([, usual], index) => masks[index] ?? literal(usual, STRING))];
    },
    returns: STRING,
    neverFails: true,
    sql: ([text, ...masks]) => maskCharacters(text, ...masks.map((mask) => new Fixed(knownText(mask) ?? ''))),
  }),
  scalar({
    name: 'quote',
    usage: 'quote(text)',
    summary: 'The text in single quotes, with a backslash before each quote in it.',
    takes: [STRING],
    returns: STRING,
    ...TOTAL,
    sql: ([text]) => `'''' || replace(${text}, '''', '\\''') || ''''`,
  }),
  scalar({
    name: 'chr',
    aliases: ['char'],
    usage: 'chr(n)',
    summary: 'The character whose code is n modulo 256, or the empty string if n is negative.',
    takes: [BIGINT],
    returns: STRING,
    ...TOTAL,
    sql: ([n]) => when(`${n} < 0`, "''", `chr((${n} & 255)::INTEGER)`),
  }),
];
