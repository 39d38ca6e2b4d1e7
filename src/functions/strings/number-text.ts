import { unsupported } from '../../errors/error.js';
import { DOUBLE, INT, isFloating, STRING } from '../../plan/types.js';
import { scalar } from '../definition.js';
import { Fixed, hosted } from '../hosted.js';
import { NUMERIC, oneOf } from '../parameters.js';
import { when } from '../sql.js';
import { digitsOf, grouped, rounded } from './digits.js';

const DECIMAL_FORMAT = /^([^#0,.;'‰¤E]*)([#,]*[0,]*)(?:(\.)(0*)(#*))?([^#0,.;'‰¤E]*)$/;
const MOST_DOUBLE_PLACES = 340;

/** Java's DecimalFormat. A DOUBLE that needs rounding is rounded from its exact binary value. */
function formatDecimal(text: string, pattern: string, floating: string): string {
  const match = DECIMAL_FORMAT.exec(pattern || '#,##0');
  if (!match || !/[#0]/.test(pattern || '0')) throw unsupported(`The pattern '${pattern}' of format_number`);
  const [, prefix = '', wholePattern = '', point, required = '', optional = '', suffix = ''] = match;
  if (text === 'NaN') return text;
  const dress = (number: string): string => `${text.startsWith('-') ? '-' : ''}${prefix}${number}${suffix}`;
  if (text.endsWith('Infinity')) return dress('∞');
  const percent = pattern.includes('%');
  const places = Math.min(required.length + optional.length, MOST_DOUBLE_PLACES);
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

const formatNumber = hosted('format_number', formatDecimal);

export const NUMBER_TEXT_FUNCTIONS = [
  scalar({
    name: 'format_number',
    usage: 'format_number(number, places or pattern)',
    summary: 'The number with commas between thousands, rounded half to even; or by a pattern such as `#,##0.00`.',
    takes: [NUMERIC, oneOf(INT, STRING)],
    prepare: ([number, form], scope) => [isFloating(number.type) ? scope.cast(number, DOUBLE) : number, form],
    returns: STRING,
    propagatesNull: true,
    sql([number, form], { cast }) {
      const withPlaces = when(`${form} = 0`, "'#,##0'", `${form} > 0`, `'#,##0.' || repeat('0', ${form})`);
      const floating = new Fixed(isFloating(number.type) ? 'floating' : '');
      return formatNumber(cast(number, number.type, STRING), form.type.kind === 'string' ? form : withPlaces, floating);
    },
  }),
];
