import { duckType } from '../../duckdb/sql-text.js';
import { type BigDecimal, parseBigDecimal, powerOfTen, type Rounding } from '../../values/big-decimal.js';
import { calculate, type DecimalOperator } from '../../values/decimal-arithmetic.js';
import { type DecimalType, decimal, MAX_PRECISION } from '../../values/types.js';
import { formatDecimal } from '../../values/values.js';
import { fromUnscaled, NARROW_PRECISION } from '../casts/numbers.js';
import { Fixed, javaScriptFunction } from '../javascript.js';
import { once, when, withValues } from '../sql.js';

export interface DecimalOperand {
  readonly sql: string;
  readonly type: DecimalType;
}

/** A divisor of this many digits leaves as many again for each step of a long division in 64 bits. */
const STEP_DIGITS = 9;
const MIN_SCALE_KEPT = 6;

const whole = ({ precision, scale }: DecimalType): number => precision - scale;

/** Past 38 digits Spark gives up digits after the point, down to six, to keep those before it. */
function adjusted(precision: number, scale: number): DecimalType {
  if (precision <= MAX_PRECISION) return decimal(precision, scale);
  return decimal(MAX_PRECISION, Math.max(MAX_PRECISION - (precision - scale), Math.min(scale, MIN_SCALE_KEPT)));
}

export function decimalResult(operator: DecimalOperator, a: DecimalType, b: DecimalType): DecimalType {
  const scale = Math.max(a.scale, b.scale);
  if (operator === '*') return adjusted(a.precision + b.precision + 1, a.scale + b.scale);
  if (operator === '%') return adjusted(Math.min(whole(a), whole(b)) + scale, scale);
  if (operator !== '/') return adjusted(Math.max(whole(a), whole(b)) + scale + 1, scale);
  const quotientScale = Math.max(MIN_SCALE_KEPT, a.scale + b.precision + 1);
  return adjusted(whole(a) + b.scale + quotientScale, quotientScale);
}

const calculateInJavaScript = javaScriptFunction('decimal', (operator, left, right, scale) => {
  const [a, b] = [left, right].map(parseBigDecimal) as [BigDecimal, BigDecimal];
  return formatDecimal(calculate(operator as DecimalOperator, a, b, Number(scale)), Number(scale));
});

/** A form that DuckDB computes exactly, while each operand has no more than so many digits before the point. */
interface NativeForm {
  readonly sql: string;
  readonly room: readonly [number, number];
}

const ALWAYS = [MAX_PRECISION, MAX_PRECISION] as const;

function product(a: DecimalOperand, b: DecimalOperand, result: DecimalType): NativeForm {
  const scale = a.type.scale + b.type.scale;
  // DuckDB would keep the product of two 64-bit decimals in 64 bits, and overflow.
  const widens = a.type.precision + b.type.precision > NARROW_PRECISION && a.type.precision <= NARROW_PRECISION;
  const sql = `${widens ? `CAST(${a.sql} AS DECIMAL(${NARROW_PRECISION + 1},${a.type.scale}))` : a.sql} * ${b.sql}`;
  if (scale === result.scale) return { sql, room: ALWAYS };
  const room = MAX_PRECISION - scale;
  const half = Math.floor(room / 2);
  const forLeft = Math.min(whole(a.type), Math.max(half, room - whole(b.type)));
  return { sql, room: [forLeft, room - forLeft] };
}

/** A decimal's digits as an integer, given that they and as many zeros as it has places fit in `digits`. */
function unscaled({ sql, type: { scale } }: DecimalOperand, digits: number): string {
  const moved = `CAST(${sql} AS DECIMAL(${digits},${scale})) * '${powerOfTen(scale)}'::DECIMAL(${scale + 1},0)`;
  return `CAST(${moved} AS ${digits === NARROW_PRECISION ? 'BIGINT' : 'HUGEINT'})`;
}

/** dividend × 10^zeros / divisor, rounded half up, for BIGINTs that are not negative. */
function longDivision(dividend: string, divisor: string, zeros: number): string {
  if (zeros === 0) return `CAST((${dividend} + ${divisor} // 2) // ${divisor} AS HUGEINT)`;
  const step = Math.min(zeros, STEP_DIGITS);
  const rest = once(`${dividend} % nullif(${divisor}, 0) * ${powerOfTen(step)}`, (next) =>
    longDivision(next, divisor, zeros - step),
  );
  return `CAST(${dividend} // ${divisor} AS HUGEINT) * '${powerOfTen(zeros)}'::HUGEINT + ${rest}`;
}

/** DuckDB divides decimals as doubles, so these divide their digits as integers: in 64 bits, else in 128. */
function quotients(a: DecimalOperand, b: DecimalOperand, scale: number, rounding: Rounding): NativeForm[] {
  const shift = scale + b.type.scale - a.type.scale;
  const [zeros, divisorZeros] = [Math.max(0, shift), Math.max(0, -shift)];
  const roomOf = ({ type }: DecimalOperand, digits: number, appended: number): number =>
    digits - type.scale - Math.max(type.scale, appended);
  const shifted = (operand: DecimalOperand, by: number): string =>
    `${unscaled(operand, MAX_PRECISION)} * '${powerOfTen(by)}'::HUGEINT`;
  const wideSql = withValues([shifted(a, zeros), shifted(b, divisorZeros)], (dividend, divisor) =>
    rounding === 'down'
      ? `${dividend} // ${divisor}`
      : `(${dividend} + sign(${dividend}) * (abs(${divisor}) // 2)) // ${divisor}`,
  );
  const wide: NativeForm = {
    sql: fromUnscaled(wideSql, scale),
    room: [roomOf(a, MAX_PRECISION - 1, zeros), roomOf(b, MAX_PRECISION - 1, divisorZeros)],
  };
  if (rounding === 'down' || shift < 0) return [wide];
  const narrowSql = withValues(
    [a, b].map((operand) => `abs(${unscaled(operand, NARROW_PRECISION)})`),
    (dividend, divisor) =>
      `(${longDivision(dividend as string, divisor as string, zeros)}) * (sign(${a.sql}) * sign(${b.sql}))`,
  );
  const room = [Math.min(roomOf(a, NARROW_PRECISION, 0), wide.room[0]), STEP_DIGITS - b.type.scale] as const;
  return [{ sql: fromUnscaled(narrowSql, scale), room }, wide];
}

/** From the fastest to the most general. */
function nativeForms(
  operator: DecimalOperator,
  a: DecimalOperand,
  b: DecimalOperand,
  result: DecimalType,
): NativeForm[] {
  if (operator === '*') return a.type.scale + b.type.scale < MAX_PRECISION ? [product(a, b, result)] : [];
  if (operator === '/' || operator === 'div')
    return quotients(a, b, result.scale, operator === '/' ? 'half_up' : 'down');
  const scale = Math.max(a.type.scale, b.type.scale);
  const room = MAX_PRECISION - scale;
  if (operator === '%') {
    const common = duckType(decimal(Math.min(MAX_PRECISION, Math.max(whole(a.type), whole(b.type)) + scale), scale));
    return [{ sql: `CAST(${a.sql} AS ${common}) % CAST(${b.sql} AS ${common})`, room: [room, room] }];
  }
  return [{ sql: `${a.sql} ${operator} ${b.sql}`, room: scale === result.scale ? ALWAYS : [room - 1, room - 1] }];
}

/**
 * Exact decimal arithmetic, rounded half up to the result's type. It runs in DuckDB wherever 128 bits are enough,
 * which the types usually show; where they do not, the values decide, and the few too large go to JavaScript.
 * Operands may be repeated, so they should be shared names.
 */
export function decimalSql(
  operator: DecimalOperator,
  a: DecimalOperand,
  b: DecimalOperand,
  result: DecimalType,
): string {
  const typed = (sql: string): string => `CAST(${sql} AS ${duckType(result)})`;
  const exact = typed(calculateInJavaScript(new Fixed(operator), a.sql, b.sql, new Fixed(result.scale)));
  const usable = nativeForms(operator, a, b, result).filter(({ room }) => Math.min(...room) >= 0);
  return usable.reduceRight((slower, form) => {
    const tooLarge = [a, b].flatMap(({ sql, type }, index) => {
      const room = form.room[index] as number;
      return room < whole(type) ? `abs(${sql}) >= '${powerOfTen(room)}'::${duckType(type)}` : [];
    });
    return tooLarge.length === 0 ? typed(form.sql) : `(${when(tooLarge.join(' OR '), slower, typed(form.sql))})`;
  }, exact);
}
