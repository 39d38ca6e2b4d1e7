import { duckType, scalarSql } from '../../duckdb/sql-text.js';
import type { Expr } from '../../plan/expression.js';
import { type BigDecimal, parseBigDecimal, powerOfTen } from '../../values/big-decimal.js';
import { calculate, type DecimalOperator } from '../../values/decimal-arithmetic.js';
import { type DecimalType, decimal, MAX_PRECISION } from '../../values/types.js';
import { formatDecimal } from '../../values/values.js';
import { fromUnscaled, NARROW_PRECISION } from '../casts/numbers.js';
import { Fixed, javaScriptFunction } from '../javascript.js';
import { constantOf } from '../parameters.js';
import { once, when, withValues } from '../sql.js';

export interface DecimalOperand {
  readonly sql: string;
  readonly type: DecimalType;
  readonly expr?: Expr;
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

/** A decimal times 10^zeros as an integer, given that its digits and those zeros fit in `digits`. */
function unscaled({ sql, type: { scale } }: DecimalOperand, zeros: number, digits: number): string {
  const moved = `CAST(${sql} AS DECIMAL(${digits},${scale})) * '${powerOfTen(zeros)}'::DECIMAL(${zeros + 1},0)`;
  return `CAST(${zeros === 0 ? sql : moved} AS ${digits === NARROW_PRECISION ? 'BIGINT' : 'HUGEINT'})`;
}

/** DuckDB's `/` divides decimals as doubles, so this divides their digits. */
function wholeQuotient(a: DecimalOperand, b: DecimalOperand): NativeForm {
  const zeros = Math.max(a.type.scale, b.type.scale);
  return {
    sql: `${unscaled(a, zeros, MAX_PRECISION)} // ${unscaled(b, zeros, MAX_PRECISION)}`,
    room: [MAX_PRECISION - 1 - a.type.scale - zeros, MAX_PRECISION - 1 - b.type.scale - zeros],
  };
}

/** Dividing by a constant such as 2 or 100 is multiplying by another, where the result has the places for that. */
function byReciprocal(a: DecimalOperand, b: DecimalOperand, result: DecimalType): NativeForm[] {
  const places = result.scale - a.type.scale;
  const divisor = constantOf(b.expr);
  if (places < 0 || typeof divisor !== 'bigint' || divisor <= 0n) return [];
  const one = powerOfTen(places + b.type.scale);
  const type = decimal(Math.max(places, String(one / divisor).length), places);
  if (one % divisor !== 0n || a.type.precision + type.precision > MAX_PRECISION) return [];
  return [product(a, { sql: scalarSql(one / divisor, type), type }, result)];
}

/** The first `places` digits after the point of a quotient of BIGINTs, rounded half up. */
function fraction(dividend: string, divisor: string, places: number): string {
  const step = Math.min(places, STEP_DIGITS);
  const rest = `${dividend} % nullif(${divisor}, 0) * ${powerOfTen(step)}`;
  if (step === places) return `(${rest} + sign(${dividend}) * (abs(${divisor}) // 2)) // ${divisor}`;
  return once(
    rest,
    (next) => `${next} // ${divisor} * ${powerOfTen(places - step)} + ${fraction(next, divisor, places - step)}`,
  );
}

/** Long division in 64 bits, which takes half the time of `wideQuotient`. */
function narrowQuotient(a: DecimalOperand, b: DecimalOperand, result: DecimalType): NativeForm[] {
  const zeros = Math.max(a.type.scale, b.type.scale);
  const wholeScale = zeros - b.type.scale;
  const places = result.scale - wholeScale;
  if (places < 0 || result.scale >= NARROW_PRECISION) return [];
  const sql = withValues(
    [unscaled(a, zeros, NARROW_PRECISION), unscaled(b, b.type.scale, NARROW_PRECISION)],
    (dividend, divisor) =>
      `CAST(${fromUnscaled(`${dividend} // ${divisor}`, wholeScale, NARROW_PRECISION)} AS ${duckType(result)})` +
      ` + ${fromUnscaled(fraction(dividend, divisor, places), result.scale, NARROW_PRECISION)}`,
  );
  return [{ sql, room: [NARROW_PRECISION - a.type.scale - zeros, STEP_DIGITS - b.type.scale] }];
}

/**
 * DuckDB's exact division rounds a tie to even, so the dividend is first moved away from zero, by too little to pass any
 * other quotient over a halfway point. The function misreads operands unless both are stored in as many bits.
 */
function wideQuotient(a: DecimalOperand, b: DecimalOperand, { scale }: DecimalType): NativeForm[] {
  const places = Math.max(a.type.scale, scale + b.type.scale) + 1;
  if (places >= MAX_PRECISION) return [];
  const widened = (sql: string, to: number): string => `CAST(${sql} AS DECIMAL(${MAX_PRECISION},${to}))`;
  const dividend = `${widened(a.sql, places)} + sign(${a.sql}) * ${scalarSql(1n, decimal(places, places))}`;
  const sql = `decimal_division(${dividend}, ${widened(b.sql, b.type.scale)}, ${scale})`;
  return [{ sql, room: [MAX_PRECISION - 1 - places, MAX_PRECISION - 1 - places + scale] }];
}

/** From the fastest to the most general. */
function nativeForms(
  operator: DecimalOperator,
  a: DecimalOperand,
  b: DecimalOperand,
  result: DecimalType,
): NativeForm[] {
  if (operator === '*') return a.type.scale + b.type.scale < MAX_PRECISION ? [product(a, b, result)] : [];
  if (operator === 'div') return [wholeQuotient(a, b)];
  if (operator === '/') return [byReciprocal, narrowQuotient, wideQuotient].flatMap((form) => form(a, b, result));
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
