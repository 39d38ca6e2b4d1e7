import { type BigDecimal, magnitude, parseBigDecimal, rescale } from '../../values/big-decimal.js';
import { type Sql, when } from '../sql.js';

const MAX_FAST_PLACES = 10;

/** A finite number's text, such as `-12.50` or `1.0E10`, without its sign. */
export function digitsOf(text: string): BigDecimal {
  const { unscaled, scale } = parseBigDecimal(text) as BigDecimal;
  return { unscaled: magnitude(unscaled), scale };
}

/** The digits before and after the point, once rounded to a number of places. */
export function rounded(digits: BigDecimal, places: number, rounding: 'half_up' | 'half_even'): [string, string] {
  const text = String(rescale(digits, places, rounding)).padStart(places + 1, '0');
  return [text.slice(0, text.length - places), text.slice(text.length - places)];
}

/**
 * A number to so many places by DuckDB's formatter, or else by `exact`. Only near a tie, or beyond the digits that a
 * DOUBLE holds, does it matter how Java rounds.
 */
export function fixedPointSql(number: Sql, places: number, grouping: ',' | '', exact: string): string {
  const scaled = `abs(${number}::DOUBLE) * 1e${places}`;
  const isClear = `${scaled} < 1e12 AND abs(${scaled} - floor(${scaled}) - 0.5) > 0.001`;
  return places > MAX_FAST_PLACES
    ? exact
    : when(isClear, `format('{:${grouping}.${places}f}', ${number}::DOUBLE)`, exact);
}

/** Java writes a decimal under a millionth with an exponent. */
export function javaDecimalText(text: string): string {
  const { unscaled, scale } = digitsOf(text);
  const [first, ...rest] = String(unscaled);
  if (scale - rest.length <= 6) return text;
  return `${text.startsWith('-') ? '-' : ''}${first}${rest.length > 0 ? '.' : ''}${rest.join('')}E-${scale - rest.length}`;
}
