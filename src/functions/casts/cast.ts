import { UnshuffleError } from '../../errors/error.js';
import { type Cast, type Expr, literal } from '../../plan/expression.js';
import {
  type DataType,
  isDatetime,
  isFloating,
  isInterval,
  isNested,
  isNumeric,
  STRING,
  sameType,
} from '../../values/types.js';
import { isAssignable, pairwise } from '../coercion.js';
import { type FunctionContext, zoneOf } from '../definition.js';
import { sqlName } from '../parameters.js';
import { foldCast } from './fold.js';

function canCast(from: DataType, to: DataType): boolean {
  if (from.kind === 'void' || to.kind === 'string') return true;
  if (isNested(from) || isNested(to)) return from.kind === to.kind && pairwise(from, to, canCast);
  if (from.kind === to.kind || (isDatetime(from) && isDatetime(to))) return true;
  if (from.kind === 'string') return to.kind !== 'void';
  const [number, other] = isNumeric(from) ? [from, to] : [to, from];
  if (!isNumeric(number)) return false;
  return (
    isNumeric(other) ||
    other.kind === 'boolean' ||
    other.kind === 'timestamp' ||
    (isInterval(other) && !isFloating(number))
  );
}

export function cast(expr: Expr, type: DataType, context: FunctionContext, mode: Cast['mode'] = 'ansi'): Expr {
  if (sameType(expr.type, type)) return expr;
  if (!canCast(expr.type, type)) {
    const advice = expr.type.kind === 'date' && isNumeric(type) ? ' Use unix_date() for the days since 1970.' : '';
    throw new UnshuffleError('DATATYPE_MISMATCH', `${sqlName(expr.type)} cannot be cast to ${sqlName(type)}.${advice}`);
  }
  const value = expr.kind === 'literal' ? foldCast(expr, type, context) : undefined;
  const written: Cast = { kind: 'cast', input: expr, type, mode, ...zoneOf(context) };
  if (value === undefined) return written;
  return { ...literal(value, type), folded: true, ...('written' in expr && { written }) };
}

/** The cast of a value that is inserted into a column. */
export function storeAssign(expr: Expr, type: DataType, columnName: string, context: FunctionContext): Expr {
  if (isAssignable(expr.type, type)) return cast(expr, type, context, 'store');
  throw new UnshuffleError(
    'INCOMPATIBLE_DATA_FOR_TABLE',
    `Column \`${columnName}\` is ${sqlName(type)} and cannot safely take ${sqlName(expr.type)}. Cast the value first.`,
  );
}

/** `DATE '2026-03-14'` and the like. */
export function typedLiteral(text: string, type: DataType, context: FunctionContext): Expr {
  const value = foldCast(literal(text, STRING), type, context);
  if (value !== undefined) return literal(value, type);
  throw new UnshuffleError('INVALID_TYPED_LITERAL', `'${text}' is not a valid ${sqlName(type)}.`);
}
