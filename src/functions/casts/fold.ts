import type { Literal } from '../../plan/expression.js';
import { type BigDecimal, magnitude, parseBigDecimal, powerOfTen, rescale } from '../../values/big-decimal.js';
import { MICROS_PER_DAY } from '../../values/calendar.js';
import type { Scalar } from '../../values/scalars.js';
import { integralScalar } from '../../values/scalars.js';
import { instantAt, wallClockAt } from '../../values/time-zones.js';
import { type DataType, type IntegralKind, isDatetime, isFloating, isIntegral, isNumeric } from '../../values/types.js';
import { formatDecimal } from '../../values/values.js';
import { asDecimal } from '../coercion.js';
import type { FunctionContext } from '../definition.js';
import { parseScalar } from './parse.js';

const DAYS_FROM_TODAY: Record<string, bigint> = { yesterday: -1n, today: 0n, tomorrow: 1n };

function exactValue({ value, type }: Literal): BigDecimal | undefined {
  if (isFloating(type)) return parseBigDecimal(String(value));
  return { unscaled: BigInt(value as number | bigint), scale: asDecimal(type).scale };
}

function foldNumber(from: Literal, to: DataType): Scalar | undefined {
  const exact = exactValue(from);
  if (isFloating(to)) {
    const value =
      exact && !isFloating(from.type) ? Number(formatDecimal(exact.unscaled, exact.scale)) : Number(from.value);
    return to.kind === 'float' ? Math.fround(value) : value;
  }
  if (exact && to.kind === 'decimal') return rescale(exact, to.scale);
  if (!exact || isFloating(from.type)) return undefined;
  return integralScalar(rescale(exact, 0, 'down'), to.kind as IntegralKind);
}

function fromWallClock(wallClock: bigint, to: DataType, timeZone: string): Scalar | undefined {
  if (to.kind === 'timestamp') return instantAt(wallClock, timeZone);
  if (to.kind === 'timestamp_ntz') return wallClock;
  return Number(wallClock / MICROS_PER_DAY) - Number(wallClock % MICROS_PER_DAY < 0n);
}

/** Spark reads words such as `today` only in a constant. */
function foldWord(word: string, to: DataType, { now, timeZone }: FunctionContext): Scalar | undefined {
  if (word === 'epoch') return to.kind === 'date' ? 0 : 0n;
  if (word === 'now') return to.kind === 'timestamp' ? now : fromWallClock(wallClockAt(now, timeZone), to, timeZone);
  if (!Object.hasOwn(DAYS_FROM_TODAY, word)) return undefined;
  const today = wallClockAt(now, timeZone) / MICROS_PER_DAY;
  return fromWallClock((today + (DAYS_FROM_TODAY[word] as bigint)) * MICROS_PER_DAY, to, timeZone);
}

function fold(from: Literal, to: DataType, context: FunctionContext): Scalar | undefined {
  const { value, type } = from;
  if (value === null) return null;
  if (typeof value === 'string') {
    const word = isDatetime(to) ? foldWord(value.trim().toLowerCase(), to, context) : undefined;
    return word ?? parseScalar(value, to, context.timeZone);
  }
  if (isNumeric(type) && isNumeric(to)) return foldNumber(from, to);
  if (isIntegral(type) && to.kind === 'string') return String(value);
  if (type.kind !== 'date' || !isDatetime(to)) return undefined;
  const midnight = BigInt(value as number) * MICROS_PER_DAY;
  return BigInt.asIntN(63, midnight) === midnight ? fromWallClock(midnight, to, context.timeZone) : undefined;
}

/** The value of a literal's cast. Undefined leaves it to run time, where a failure raises only if it is reached. */
export function foldCast(from: Literal, to: DataType, context: FunctionContext): Scalar | undefined {
  const value = fold(from, to, context);
  const overflows = to.kind === 'decimal' && typeof value === 'bigint' && magnitude(value) >= powerOfTen(to.precision);
  return overflows ? undefined : value;
}
