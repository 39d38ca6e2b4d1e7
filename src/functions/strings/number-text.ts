import { UnshuffleError, unsupported } from '../../errors/error.js';
import type { Expr } from '../../plan/expression.js';
import { grouped } from '../../text/amounts.js';
import { BINARY, DOUBLE, decimal, INT, isDatetime, isFloating, STRING, TIMESTAMP } from '../../values/types.js';
import { DECIMAL_FOR } from '../coercion.js';
import { type CallContext, scalar } from '../definition.js';
import { knownNumber, orElse } from '../guards.js';
import { Fixed, javaScriptFunction, memoizingFunction } from '../javascript.js';
import { NUMERIC, oneOf, requireConstant } from '../parameters.js';
import { raise, when } from '../sql.js';
import { digitsOf, fixedPointSql, rounded } from './digits.js';
import { pictureOf, readNumber, writeNumber } from './number-picture.js';

const DECIMAL_FORMAT = /^([^#0,.;'‰¤E]*)([#,]*[0,]*)(?:(\.)(0*)(#*))?([^#0,.;'‰¤E]*)$/;
const MAX_PLACES = 340;

/** Java's DecimalFormat. A DOUBLE that needs rounding is rounded from its exact binary value. */
function formatByPattern(text: string, pattern: string, floating: string): string {
  const match = DECIMAL_FORMAT.exec(pattern || '#,##0');
  if (!match || !/[#0]/.test(pattern || '0')) throw unsupported(`The pattern '${pattern}' of format_number`);
  const [, prefix = '', wholePattern = '', point, required = '', optional = '', suffix = ''] = match;
  if (text === 'NaN') return text;
  const dress = (number: string): string => `${text.startsWith('-') ? '-' : ''}${prefix}${number}${suffix}`;
  if (text.endsWith('Infinity')) return dress('∞');
  const percent = pattern.includes('%');
  const places = Math.min(required.length + optional.length, MAX_PLACES);
  const double = Number(text) * (percent ? 100 : 1);
  let digits = digitsOf(floating && percent ? String(double) : text);
  if (floating && digits.scale > places) digits = digitsOf(double.toFixed(100));
  if (!floating && percent) digits = { ...digits, scale: digits.scale - 2 };
  const [allWhole, allFraction] = rounded(digits, places, 'half_even');
  const fraction = allFraction.replace(/0+$/, '').padEnd(required.length, '0');
  // A pattern with no 0 at all, such as #.##, is read as if its last # before the point were one.
  const leastWhole =
    wholePattern.replace(/[#,]/g, '').length || Number(!fraction || (!required && wholePattern !== ''));
  const whole = allWhole.replace(/^0/, '').padStart(leastWhole, '0');
  const groupSize = /,([#0]+)$/.exec(wholePattern)?.[1]?.length;
  const showsPoint = fraction || (point && places === 0);
  return dress(`${groupSize ? grouped(whole, groupSize) : whole}${showsPoint ? '.' : ''}${fraction}`);
}

const formatNumber = javaScriptFunction('format_number', formatByPattern);

const readByPicture = memoizingFunction('to_number', readNumber);
const writeByPicture = memoizingFunction('to_char', writeNumber);

function bytesAsText(bytes: Expr, format: Expr, context: CallContext): Expr {
  const name = String(requireConstant(format, `The format of ${context.name}`)).toLowerCase();
  if (name === 'hex' || name === 'base64') return context.call(name, bytes);
  if (name === 'utf-8') return context.call('decode', bytes, format);
  throw new UnshuffleError(
    'INVALID_PARAMETER_VALUE',
    `A binary can be written as hex, base64 or utf-8, not as ${name}.`,
  );
}

function toNumber(name: string, lenient: boolean) {
  return scalar({
    name,
    usage: `${name}(text, format)`,
    summary: `Text as a DECIMAL, by a format such as \`S$9,999.99\`. Text that does not fit gives ${lenient ? 'NULL' : 'an error'}.`,
    takes: [STRING, STRING],
    returns([, format]) {
      const known = requireConstant(format, `The format of ${name}`);
      return known === null ? decimal(10, 0) : pictureOf(String(known)).type;
    },
    propagatesNull: true,
    sql([text, format]) {
      const misfit = raise(
        'INVALID_FORMAT',
        "'{}' does not fit the format '{}'. Use try_to_number to get NULL.",
        text,
        format,
      );
      return lenient
        ? readByPicture(text, format)
        : orElse(`${text} || ${format}`, readByPicture(text, format), misfit);
    },
  });
}

export const NUMBER_TEXT_FUNCTIONS = [
  scalar({
    name: 'format_number',
    usage: 'format_number(number, places or pattern)',
    summary: 'The number with commas between thousands, rounded half to even; or by a pattern such as `#,##0.00`.',
    takes: [NUMERIC, oneOf(INT, STRING)],
    prepare: ([number, form], context) => [isFloating(number.type) ? context.cast(number, DOUBLE) : number, form],
    returns: STRING,
    propagatesNull: true,
    sql([number, form], { cast }) {
      const withPlaces = when(
        `${form} = 0`,
        "'#,##0'",
        `${form} > 0`,
        `'#,##0.' || repeat('0', least(${form}, ${MAX_PLACES}))`,
      );
      const floating = new Fixed(isFloating(number.type) ? 'floating' : '');
      const exact = formatNumber(
        cast(number, number.type, STRING),
        form.type.kind === 'string' ? form : withPlaces,
        floating,
      );
      const places = knownNumber(form) ?? -1;
      return places < 0 ? exact : fixedPointSql(number, places, ',', exact);
    },
  }),
  toNumber('to_number', false),
  toNumber('try_to_number', true),
  scalar({
    name: 'to_char',
    aliases: ['to_varchar'],
    usage: 'to_char(value, format)',
    summary:
      'A number as text, by a format such as `S9,990.00`; a date or timestamp, by a pattern; a binary as `hex`, `base64` or `utf-8`.',
    takes: [oneOf(NUMERIC, TIMESTAMP, BINARY), STRING],
    rewrite([value, format], context) {
      if (isDatetime(value.type)) return context.call('date_format', value, format);
      return value.type.kind === 'binary' ? bytesAsText(value, format, context) : undefined;
    },
    prepare: ([number, format], context) => [
      context.cast(number, DECIMAL_FOR[number.type.kind] ?? number.type),
      format,
    ],
    returns: STRING,
    propagatesNull: true,
    sql: ([number, format], { cast }) => writeByPicture(cast(number, number.type, STRING), format),
  }),
];
