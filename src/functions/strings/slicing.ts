import { type Expr, literal } from '../../plan/expression.js';
import { INT, STRING } from '../../values/types.js';
import { type Argument, sameAsFirst, scalar, TOTAL } from '../definition.js';
import { knownNumber, knownText, notNegative, unlessNull } from '../guards.js';
import { javaScriptFunction } from '../javascript.js';
import { raise, type Sql, when } from '../sql.js';
import { isBytes, lengthOf, TEXT_OR_BYTES } from './text.js';

/** From a position of at least 1, for a count of at least 0 or to the end. */
function slice(value: Argument, from: Sql, count?: Sql): string {
  if (!isBytes(value)) return `substring(${value}, ${from}${count === undefined ? '' : `, ${count}`})`;
  return `array_slice(${value}, ${from}, ${count === undefined ? '-1' : `(${from})::BIGINT + ${count} - 1`})`;
}

/** Spark reads position 0 as 1 and a negative one from the end. What lies before the start uses up the count. */
function substring(value: Argument, position: Sql, count?: Sql): string {
  const skipped = when(
    `${position} > 0`,
    `${position} - 1`,
    `${position} = 0`,
    '0',
    `${lengthOf(value)} + ${position}`,
  );
  const left = count && notNegative(`${count}::BIGINT + least(${skipped}, 0)`);
  return slice(value, `${notNegative(skipped)} + 1`, left);
}

function trim(name: string, where: string) {
  return scalar({
    name,
    usage: `${name}([characters, ]text)`,
    summary: `The text without spaces, or any of the characters, at ${where}.`,
    takes: [STRING],
    optional: [STRING],
    returns: STRING,
    ...TOTAL,
    // Without characters DuckDB would trim other blanks too, such as the no-break space.
    sql: ([first, second]) => (second ? `${name}(${second}, ${first})` : `${name}(${first}, ' ')`),
  });
}

/** Occurrences of the delimiter may overlap. */
const upToOccurrence = javaScriptFunction('substring_index', (text, delimiter, countText) => {
  const count = Number(countText);
  if (delimiter === '' || count === 0) return '';
  let at = count > 0 ? -1 : text.length;
  for (let left = Math.abs(count); left > 0; left -= 1) {
    at = count > 0 ? text.indexOf(delimiter, at + 1) : at > 0 ? text.lastIndexOf(delimiter, at - 1) : -1;
    if (at < 0) return text;
  }
  return count > 0 ? text.slice(0, at) : text.slice(at + delimiter.length);
});

function substringIndex(text: Argument, delimiter: Argument, count: Argument): string {
  const [known, n] = [knownText(delimiter), knownNumber(count)];
  if (!known || !n || known.includes(known.charAt(0), 1)) return upToOccurrence(text, delimiter, count);
  if (Math.abs(n) === 1) return `split_part(${text}, ${delimiter}, ${n})`;
  const parts = `array_slice(string_split(${text}, ${delimiter}), ${n > 0 ? `1, ${n}` : `${n}, -1`})`;
  return `list_aggregate(${parts}, 'string_agg', ${delimiter})`;
}

export const SLICING_FUNCTIONS = [
  scalar({
    name: 'substring',
    aliases: ['substr'],
    usage: 'substring(text, position[, length])',
    summary: 'Part of a string or binary. Positions count from 1, or from the end if negative.',
    takes: [TEXT_OR_BYTES, INT],
    optional: [INT],
    returns: sameAsFirst,
    ...TOTAL,
    sql([value, position, count]) {
      const from = knownNumber(position) ?? -1;
      if (from < 0) return substring(value, position, count);
      return slice(value, Math.max(from, 1), count && notNegative(count));
    },
  }),
  scalar({
    name: 'left',
    usage: 'left(text, n)',
    summary: 'The first n characters.',
    takes: [TEXT_OR_BYTES, INT],
    rewrite: ([value, n], context) => context.call('substring', value, literal(1, INT), n),
  }),
  scalar({
    name: 'right',
    usage: 'right(text, n)',
    summary: 'The last n characters.',
    takes: [STRING, INT],
    returns: STRING,
    ...TOTAL,
    sql: ([text, n]) => `right(${text}, ${notNegative(n)})`,
  }),
  scalar({
    name: 'overlay',
    usage: 'overlay(text PLACING replacement FROM position [FOR length])',
    summary: 'The text with a part replaced, by default one as long as the replacement.',
    takes: [TEXT_OR_BYTES, TEXT_OR_BYTES, INT],
    optional: [INT],
    prepare: ([text, replacement, position, count], context): Expr[] => [
      text,
      context.cast(replacement, text.type),
      position,
      count ?? literal(-1, INT),
    ],
    returns: sameAsFirst,
    ...TOTAL,
    sql([text, replacement, position, count]) {
      const resume = `(${position}::BIGINT + ${when(`${count} < 0`, lengthOf(replacement), `${count}`)})`;
      return `${slice(text, '1', notNegative(`${position}::BIGINT - 1`))} || ${replacement} || ${substring(text, resume)}`;
    },
  }),
  trim('trim', 'either end'),
  trim('ltrim', 'its start'),
  trim('rtrim', 'its end'),
  scalar({
    name: 'btrim',
    usage: 'btrim(text[, characters])',
    summary: 'As `trim`, with the text first.',
    takes: [STRING],
    optional: [STRING],
    rewrite: (args, context) => context.call('trim', ...args.toReversed()),
  }),
  scalar({
    name: 'split_part',
    usage: 'split_part(text, delimiter, n)',
    summary: 'The nth part, counting from 1 or from the end if negative; the empty string if there is none.',
    takes: [STRING, STRING, INT],
    returns: STRING,
    propagatesNull: true,
    sql([text, delimiter, n]) {
      const part = `split_part(${text}, ${delimiter}, ${n})`;
      if (knownText(delimiter) && knownNumber(n)) return unlessNull([text], part);
      const zero = raise(
        'INVALID_INDEX_OF_ZERO',
        'split_part counts from 1, or from -1 at the end. There is no part 0.',
      );
      const whole = when(`${n} IN (1, -1)`, text, "''");
      return unlessNull([text, delimiter, n], when(`${n} = 0`, zero, `${delimiter} = ''`, whole, part));
    },
  }),
  scalar({
    name: 'substring_index',
    usage: 'substring_index(text, delimiter, n)',
    summary: 'The text before the nth delimiter or, if n is negative, after the nth from the end.',
    takes: [STRING, STRING, INT],
    returns: STRING,
    ...TOTAL,
    sql: ([text, delimiter, n]) => unlessNull([text], substringIndex(text, delimiter, n)),
  }),
];
