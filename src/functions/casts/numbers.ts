import { duckType } from '../../duckdb/sql-text.js';
import { type BigDecimal, parseBigDecimal, powerOfTen, type Rounding, rescale } from '../../values/big-decimal.js';
import {
  type DataType,
  type DecimalType,
  INTEGRAL_BITS,
  isFloating,
  isIntegral,
  MAX_PRECISION,
} from '../../values/types.js';
import { formatDecimal } from '../../values/values.js';
import { asDecimal } from '../coercion.js';
import { Fixed, javaScriptFunction } from '../javascript.js';
import { asDouble, once, when } from '../sql.js';
import { type Conversion, narrow } from './conversion.js';

/** Decimal digits that a DOUBLE and a FLOAT always hold. */
const EXACT_DIGITS = { double: 15, float: 7 };
/** The largest powers of ten that they hold exactly. */
const EXACT_POWER = { double: 22, float: 10 };

/** The most digits that DuckDB keeps in 64 bits. Dividing anything wider, as dropping places does, is very slow. */
export const NARROW_PRECISION = 18;

const wholeDigits = (type: DataType): number =>
  type.kind === 'bigint' ? 19 : asDecimal(type).precision - asDecimal(type).scale;

/** Whether every number of one type is within the range of another. */
export function alwaysFits(from: DataType, to: DataType): boolean {
  if (isFloating(to) || isFloating(from)) return isFloating(to);
  if (isIntegral(from) && isIntegral(to)) return INTEGRAL_BITS[from.kind] <= INTEGRAL_BITS[to.kind];
  const mayCarry = to.kind !== 'decimal' || to.scale < asDecimal(from).scale;
  return wholeDigits(from) + Number(mayCarry) <= wholeDigits(to);
}

/** The decimal whose digits are those of an integer, with the point moved left by `scale`. */
export function fromUnscaled(integer: string, scale: number, digits = MAX_PRECISION): string {
  const whole = `CAST(${integer} AS DECIMAL(${digits},0))`;
  return scale === 0 ? whole : `(${whole} * '${formatDecimal(1n, scale)}'::DECIMAL(${scale},${scale}))`;
}

/** Rounds the text of a number at a scale, which may be negative, and gives it as plain text. */
export const roundInJavaScript = javaScriptFunction('round', (text, scale, rounding) => {
  const rounded = rescale(parseBigDecimal(text) as BigDecimal, Number(scale), rounding as Rounding);
  const shown = Math.max(0, Number(scale));
  return formatDecimal(rescale({ unscaled: rounded, scale: Number(scale) }, shown), shown);
});

/**
 * Spark rounds the digits that a DOUBLE prints as, so 1.005 goes up although it is stored as a little less.
 * Comparing it with the DOUBLE nearest to the halfway point gives the same answer without printing, while that point
 * has at most 15 digits. `use` gets the rounded value times 10^scale; `otherwise` covers the other values.
 */
export function roundDoubleSql(
  value: string,
  { scale, rounding }: { scale: number; rounding: Exclude<Rounding, 'down'> },
  use: (scaled: string) => string,
  otherwise: string,
): string {
  if (scale < 0 || scale > EXACT_POWER.double) return otherwise;
  const power = asDouble(Number(`1e${scale}`));
  const scaled = once(`floor(abs(${value}) * ${power})`, (below) => {
    const halfway = `(${below} + 0.5e0) / ${power}`;
    const tieGoesUp = rounding === 'half_up' ? '' : ` AND (abs(${value}) > ${halfway} OR ${below} % 2 = 1)`;
    const goesUp = `abs(${value}) >= ${halfway}${tieGoesUp}`;
    return `sign(${value}) * (${below} + CAST(${goesUp} AS DOUBLE))`;
  });
  return when(`abs(${value}) < 1e${EXACT_DIGITS.double - 1 - scale}`, use(scaled), otherwise);
}

function floatingToDecimal(value: string, to: DecimalType, conversion: Conversion): string {
  return once(`CAST(${value} AS DOUBLE)`, (double) => {
    const exact = narrow(roundInJavaScript(double, new Fixed(to.scale), new Fixed('half_up')), conversion);
    const fromScaled = (scaled: string): string =>
      narrow(
        fromUnscaled(
          `CAST(${scaled} AS BIGINT)`,
          to.scale,
          to.scale < NARROW_PRECISION ? NARROW_PRECISION : MAX_PRECISION,
        ),
        conversion,
      );
    return roundDoubleSql(
      double,
      { scale: to.scale, rounding: 'half_up' },
      fromScaled,
      when(`isfinite(${double})`, exact),
    );
  });
}

/** DuckDB's own cast can be wrong in the last bit once the digits no longer fit the mantissa. */
function decimalToFloating(value: string, { precision, scale }: DecimalType, kind: 'float' | 'double'): string {
  const [native, byText] = [value, `CAST(${value} AS VARCHAR)`].map((sql) => `CAST(${sql} AS ${kind.toUpperCase()})`);
  if (scale > EXACT_POWER[kind]) return byText as string;
  if (precision <= EXACT_DIGITS[kind]) return native as string;
  return when(`abs(${native}) < 1e${EXACT_DIGITS[kind] - scale}`, native as string, byText as string);
}

/** Rounds half up to fewer places, in a type with room for a carry. Values that fit 64 bits are rounded there. */
export function dropPlaces(value: string, { precision, scale }: DecimalType, places: number): string {
  const rounded = (sql: string, digits: number): string => `CAST(${sql} AS DECIMAL(${digits},${places}))`;
  if (precision <= NARROW_PRECISION || scale >= NARROW_PRECISION) return rounded(value, precision);
  const small = `abs(${value}) < '${powerOfTen(NARROW_PRECISION - scale)}'::DECIMAL(${precision},${scale})`;
  const inNarrow = rounded(`CAST(${value} AS DECIMAL(${NARROW_PRECISION},${scale}))`, NARROW_PRECISION);
  return when(small, rounded(inNarrow, precision), rounded(value, precision));
}

export function numberSql(value: string, conversion: Conversion): string {
  const { from, to } = conversion;
  if (to.kind === 'float' || to.kind === 'double') {
    if (from.kind === 'decimal') return decimalToFloating(value, from, to.kind);
    if (from.kind === 'double') return `coalesce(TRY_CAST(${value} AS FLOAT), sign(${value}) * 'inf'::FLOAT)`;
  }
  if (from.kind === 'decimal' && to.kind === 'decimal' && from.scale > to.scale)
    return narrow(dropPlaces(value, from, to.scale), conversion);
  // Spark takes a decimal to the smaller integers through a DOUBLE, which rounds 1.999999999999999999 up.
  if (
    from.kind === 'decimal' &&
    from.precision > EXACT_DIGITS.double &&
    from.scale > 0 &&
    isIntegral(to) &&
    to.kind !== 'bigint'
  )
    return narrow(`trunc(${decimalToFloating(value, from, 'double')})`, conversion);
  const whole = isIntegral(to) && !isIntegral(from) ? `trunc(${value})` : value;
  if (alwaysFits(from, to)) return `CAST(${whole} AS ${duckType(to)})`;
  if (to.kind === 'decimal' && isFloating(from)) return floatingToDecimal(value, to, conversion);
  // The largest BIGINT, as a DOUBLE, is one more than itself, and Spark lets that through.
  if (to.kind === 'bigint' && isFloating(from))
    return when(`${value} = ${asDouble(2 ** 63)}`, String(2n ** 63n - 1n), narrow(whole, conversion));
  return narrow(whole, conversion);
}
