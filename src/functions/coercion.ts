import { INTERVAL_UNITS } from '../values/intervals.js';
import {
  arrayOf,
  BIGINT,
  type DataType,
  type DayTimeUnit,
  type DecimalType,
  DOUBLE,
  decimal,
  INTEGRAL_DIGITS,
  type IntegralKind,
  innerTypes,
  isDatetime,
  isFloating,
  isIntegral,
  isInterval,
  isNested,
  isNumeric,
  isOrderable,
  MAX_PRECISION,
  mapOf,
  sameName,
  sameType,
  structOf,
  VOID,
} from '../values/types.js';

const NUMBERS_BY_WIDTH = ['tinyint', 'smallint', 'int', 'bigint', 'float', 'double'];
const MOMENTS_BY_WIDTH = ['date', 'timestamp_ntz', 'timestamp'];
const UNITS = Object.keys(INTERVAL_UNITS);

/** The decimal type that Spark gives a decimal or an integer in decimal arithmetic. */
export function asDecimal(type: DataType): DecimalType {
  return type.kind === 'decimal' ? type : decimal(INTEGRAL_DIGITS[type.kind as IntegralKind], 0);
}

/** The decimal types that Spark gives other values, where a function works on decimals. */
export const DECIMAL_FOR: Partial<Record<DataType['kind'], DecimalType>> = {
  void: decimal(38, 18),
  string: decimal(38, 18),
  float: decimal(14, 7),
  double: decimal(30, 15),
};

/** Whether Spark, in ANSI mode, casts an argument to a parameter's type without being asked. */
export function castsImplicitly(from: DataType, to: DataType): boolean {
  if (from.kind === 'void' || sameType(from, to)) return true;
  if (isNested(from) || isNested(to)) return from.kind === to.kind && pairwise(from, to, castsImplicitly);
  return from.kind === 'string' || isAssignable(from, to);
}

/** Whether an INSERT may cast a value to a column's type. */
export function isAssignable(from: DataType, to: DataType): boolean {
  if (from.kind === 'void') return true;
  if (isNested(from) || isNested(to)) return from.kind === to.kind && pairwise(from, to, isAssignable);
  const both = (test: (type: DataType) => boolean): boolean => test(from) && test(to);
  return from.kind === to.kind || to.kind === 'string' || both(isNumeric) || both(isDatetime);
}

/** Whether two nested types have as many inner types, and each pair passes a test. */
export function pairwise(a: DataType, b: DataType, test: (a: DataType, b: DataType) => boolean): boolean {
  const [left, right] = [innerTypes(a), innerTypes(b)];
  return left.length === right.length && left.every((type, index) => test(type, right[index] as DataType));
}

/** The type that values of all these types take in UNION, CASE, IN and the like. */
export function commonType(types: readonly DataType[]): DataType | undefined {
  return types.reduce<DataType | undefined>((common, type) => common && widerType(common, type), VOID);
}

/** The type in which two values are compared. Unlike elsewhere, the names of struct fields do not matter. */
export function comparisonType(a: DataType, b: DataType): DataType | undefined {
  const common = widerType(a, b) ?? (sameShape(a, b) ? a : undefined);
  return common && isOrderable(common) ? common : undefined;
}

/** The same type, but perhaps for the names of struct fields. */
export function sameShape(a: DataType, b: DataType): boolean {
  return isNested(a) ? a.kind === b.kind && pairwise(a, b, sameShape) : sameType(a, b);
}

function widerType(a: DataType, b: DataType): DataType | undefined {
  if (b.kind === 'void' || sameType(a, b)) return a;
  if (a.kind === 'void') return b;
  if (isNested(a) || isNested(b)) return widerNested(a, b);
  if (a.kind === 'string' || b.kind === 'string') return besideString(a.kind === 'string' ? b : a);
  if (isNumeric(a) && isNumeric(b)) return widerNumber(a, b);
  if (isDatetime(a) && isDatetime(b)) return later(MOMENTS_BY_WIDTH, a.kind, b.kind) === a.kind ? a : b;
  if (!isInterval(a) || !isInterval(b) || a.kind !== b.kind) return undefined;
  const from = later(UNITS, a.from, b.from) === a.from ? b.from : a.from;
  return { kind: a.kind, from, to: later(UNITS, a.to, b.to) as DayTimeUnit } as DataType;
}

const later = (order: readonly string[], a: string, b: string): string =>
  order.indexOf(a) >= order.indexOf(b) ? a : b;

function besideString(type: DataType): DataType | undefined {
  if (isNumeric(type)) return isIntegral(type) ? BIGINT : DOUBLE;
  return isInterval(type) ? undefined : type;
}

function widerNumber(a: DataType, b: DataType): DataType {
  // FLOAT cannot hold every integer, so any mix with it is DOUBLE.
  if (isFloating(a) || isFloating(b)) return DOUBLE;
  if (isIntegral(a) && isIntegral(b)) return later(NUMBERS_BY_WIDTH, a.kind, b.kind) === a.kind ? a : b;
  const [left, right] = [asDecimal(a), asDecimal(b)];
  const whole = Math.max(left.precision - left.scale, right.precision - right.scale);
  const scale = Math.min(Math.max(left.scale, right.scale), MAX_PRECISION - whole);
  return decimal(whole + scale, scale);
}

function widerNested(a: DataType, b: DataType): DataType | undefined {
  const others = innerTypes(b);
  if (a.kind !== b.kind || innerTypes(a).length !== others.length) return undefined;
  const inner = innerTypes(a).flatMap((type, index) => widerType(type, others[index] as DataType) ?? []);
  if (inner.length !== others.length) return undefined;
  const at = (index: number): DataType => inner[index] as DataType;
  if (a.kind !== 'struct' || b.kind !== 'struct') return a.kind === 'array' ? arrayOf(at(0)) : mapOf(at(0), at(1));
  if (!a.fields.every(({ name }, index) => sameName(name, b.fields[index]?.name ?? ''))) return undefined;
  return structOf(a.fields.map(({ name }, index) => ({ name, type: at(index) })));
}
