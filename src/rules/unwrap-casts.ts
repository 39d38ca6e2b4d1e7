import { type Call, type Expr, type Literal, literal } from '../plan/expression.js';
import { MIRRORED, mapOperands, predicate } from '../plan/expression-tree.js';
import { type BigDecimal, powerOfTen } from '../values/big-decimal.js';
import { BOOLEAN, type DataType, INTEGRAL_BITS, isIntegral } from '../values/types.js';

/** The values of an exact numeric type: from `min` to `max`, in units of 10^-scale. */
interface Grid {
  readonly min: bigint;
  readonly max: bigint;
  readonly scale: number;
}

function gridOf(type: DataType): Grid | undefined {
  if (type.kind === 'decimal')
    return { min: 1n - powerOfTen(type.precision), max: powerOfTen(type.precision) - 1n, scale: type.scale };
  if (!isIntegral(type)) return undefined;
  const half = 1n << BigInt(INTEGRAL_BITS[type.kind] - 1);
  return { min: -half, max: half - 1n, scale: 0 };
}

/** Whether a cast keeps every value exactly. BIGINT to DOUBLE does not. */
export function isWidening(from: DataType, to: DataType): boolean {
  const narrow = gridOf(from);
  const wide = to.kind === 'double' ? { min: -(1n << 53n), max: 1n << 53n, scale: 0 } : gridOf(to);
  if (!narrow || !wide || wide.scale < narrow.scale) return false;
  const factor = powerOfTen(wide.scale - narrow.scale);
  return narrow.min * factor >= wide.min && narrow.max * factor <= wide.max;
}

function exactValue(expr: Expr): BigDecimal | undefined {
  if (expr.kind === 'cast') {
    const { input, type } = expr;
    if (isWidening(input.type, type)) return exactValue(input);
    const isDigits = input.kind === 'literal' && typeof input.value === 'string' && /^-?\d{1,18}$/.test(input.value);
    return isDigits && type.kind === 'bigint' ? { unscaled: BigInt(String(input.value)), scale: 0 } : undefined;
  }
  if (expr.kind !== 'literal' || expr.value === null) return undefined;
  const { value, type } = expr;
  if (type.kind === 'decimal') return { unscaled: value as bigint, scale: type.scale };
  const isWhole = isIntegral(type) || (type.kind === 'double' && Number.isInteger(value));
  return isWhole ? { unscaled: BigInt(value as number | bigint), scale: 0 } : undefined;
}

/** The greatest value of a type that is at most the number, and whether it is the number. Nothing if out of range. */
function floorIn({ unscaled, scale }: BigDecimal, type: DataType): { floor: Literal; isExact: boolean } | undefined {
  const grid = gridOf(type);
  if (!grid) return undefined;
  const [scaled, unit] = [unscaled * powerOfTen(grid.scale), powerOfTen(scale)];
  const floor = scaled / unit - (scaled % unit < 0n ? 1n : 0n);
  if (floor < grid.min || floor > grid.max) return undefined;
  const value = type.kind === 'bigint' || type.kind === 'decimal' ? floor : Number(floor);
  return { floor: literal(value, type), isExact: scaled % unit === 0n };
}

function widened(expr: Expr | undefined): Expr | undefined {
  if (expr?.kind !== 'cast' || exactValue(expr) || !isWidening(expr.input.type, expr.type)) return undefined;
  return widened(expr.input) ?? expr.input;
}

/** False, but NULL for NULL, as the comparison would be. */
const never = (value: Expr) => predicate('and', predicate('isnull', value), literal(null, BOOLEAN));

function unwrapComparison(name: string, wide: Expr | undefined, constant: Expr | undefined): Expr | undefined {
  const value = widened(wide);
  const number = value && constant && exactValue(constant);
  if (!number) return undefined;
  const nearest = floorIn(number, value.type);
  if (nearest?.isExact) return predicate(name, value, nearest.floor);
  if (name === '=') return never(value);
  if (!nearest || name === '<=>') return undefined;
  return predicate(name.startsWith('<') ? '<=' : '>', value, nearest.floor);
}

function unwrapList({ args: [wide, ...list] }: Call): Expr | undefined {
  const value = widened(wide);
  if (!value) return undefined;
  const kept: Expr[] = [];
  for (const item of list) {
    const number = exactValue(item);
    const nearest = number && floorIn(number, value.type);
    if (nearest?.isExact) kept.push(nearest.floor);
    else if (item.kind === 'literal' && item.value === null) kept.push(literal(null, value.type));
    else if (!number) return undefined;
  }
  return kept.length > 0 ? { kind: 'call', name: 'in', args: [value, ...kept], type: BOOLEAN } : never(value);
}

/** Compares a column in its own type, which pruning needs: `CAST(k AS BIGINT) = 7L` becomes `k = 7`. */
export function unwrapCasts(condition: Expr): Expr {
  if (condition.kind !== 'call') return condition;
  const { name, args } = condition;
  if (name === 'and' || name === 'or' || name === 'not') return mapOperands(condition, unwrapCasts);
  if (name === 'in') return unwrapList(condition) ?? condition;
  const mirrored = MIRRORED.get(name);
  if (!mirrored) return condition;
  return unwrapComparison(name, args[0], args[1]) ?? unwrapComparison(mirrored, args[1], args[0]) ?? condition;
}
