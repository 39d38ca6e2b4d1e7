import type { Expr } from '../../plan/expression.js';
import { arrayOf, type DataType, isOrderable, type MapType, sameType, VOID } from '../../values/types.js';
import { commonType, sameShape } from '../coercion.js';
import type { CallContext } from '../definition.js';
import { sqlName, typeClass, typeMismatch } from '../parameters.js';
import { once, raise, type Sql, transformed, when } from '../sql.js';

type Typed = Pick<Expr, 'type'> | undefined;

export const COMPARABLE_ARRAY = typeClass(
  'an ARRAY with no MAP in it',
  (type) => type.kind === 'array' && isOrderable(type),
  arrayOf(VOID),
);

/** VOID for anything but an array, whose own check then says what is wrong. */
export const elementOf = (array: Typed): DataType => (array?.type.kind === 'array' ? array.type.element : VOID);

export const entryTypesOf = (map: Typed): Pick<MapType, 'key' | 'value'> =>
  map?.type.kind === 'map' ? map.type : { key: VOID, value: VOID };

/** The type in which elements meet. Unlike in a comparison, a string is not read as the type beside it. */
export function sharedElementType(a: DataType, b: DataType, context: CallContext): DataType {
  const common = commonType([a, b]);
  const mixesText = (a.kind === 'string') !== (b.kind === 'string') && a.kind !== 'void' && b.kind !== 'void';
  if (common && !mixesText) return common;
  throw typeMismatch(
    context.name,
    `needs elements of one type, but was given ${sqlName(a)} and ${sqlName(b)}. Cast one.`,
  );
}

/** For `prepare`: casts an array, and a value to look for in it or add to it, to one element type. */
export function arrayAndElement([array, item]: readonly [Expr, Expr, ...Expr[]], context: CallContext): [Expr, Expr] {
  const type = sharedElementType(elementOf(array), item.type, context);
  return [context.cast(array, arrayOf(type)), context.cast(item, type)];
}

/** The positions of a list's elements in the order of their keys, with ties left as they were. */
export const stableOrder = (list: Sql, key: (item: string, at: string) => Sql): string =>
  `list_grade_up(${transformed(list, (item, at) => `row(${key(item, at)}, ${at})`)})`;

/** Unlike `list_contains`, it can look for NULL. */
export const holds = (list: Sql, item: Sql): string => `(list_position(${list}, ${item}) IS NOT NULL)`;

/** Whether anything in a list of BOOLEAN is true: NULL if nothing is but something is NULL, as with OR. */
export const anyTrue = (tests: Sql): string =>
  once(tests, (list) =>
    when(`list_contains(${list}, true)`, 'true', `${list} IS NOT NULL AND NOT ${holds(list, 'NULL')}`, 'false'),
  );

/** Checks that a lambda gives a type. Struct fields are matched by position. */
export function giving(lambdaExpr: Expr, type: DataType, context: CallContext): Expr {
  if (sameType(lambdaExpr.type, type)) return lambdaExpr;
  if (lambdaExpr.kind === 'lambda' && (lambdaExpr.type.kind === 'void' || sameShape(lambdaExpr.type, type)))
    return { ...lambdaExpr, body: context.cast(lambdaExpr.body, type), type };
  throw typeMismatch(
    context.name,
    `needs a lambda that gives ${sqlName(type)}, but it gives ${sqlName(lambdaExpr.type)}.`,
  );
}

/** DuckDB builds a list outside its memory budget, so one made from a mere count needs a limit. */
const MAX_GENERATED = 50_000_000;

/** Guards a bound of the list, not the list itself: DuckDB computes a constant even in a branch that is not taken. */
export function unlessTooLong(count: Sql, bound: Sql): string {
  const message = `An array of over ${MAX_GENERATED} elements cannot be made. To make rows, select from range().`;
  return when(`${count} > ${MAX_GENERATED}`, raise('COLLECTION_SIZE_LIMIT_EXCEEDED', message), bound);
}

/** The numbers from 0 up to a count. */
export const upTo = (count: Sql): string => `range(${once(count, (n) => unlessTooLong(n, n))})`;
