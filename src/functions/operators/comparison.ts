import type { Comparison } from '../../kernel/program.js';
import { type Expr, literal } from '../../plan/expression.js';
import { BOOLEAN, type DataType, isFloating, isNested, isNumeric } from '../../values/types.js';
import { foldCast } from '../casts/fold.js';
import { commonType, comparisonType } from '../coercion.js';
import { type CallContext, type ScalarFunction, sameAsFirst, scalar, TOTAL } from '../definition.js';
import { ANY, ORDERABLE, sqlName, typeMismatch, unify } from '../parameters.js';
import { lambda, withoutNulls } from '../sql.js';
import { orderingKey } from './ordering.js';

/** A constant in a narrower type, if that type holds it exactly. */
function narrowed(constant: Expr, type: DataType, context: CallContext): Expr | undefined {
  if (constant.kind !== 'literal') return undefined;
  const value = foldCast(constant, type, context);
  if (value === undefined) return undefined;
  const narrow = literal(value, type);
  return foldCast(narrow, constant.type, context) === constant.value ? narrow : undefined;
}

/**
 * Casts a value and what it is compared with to one type. Constants take the value's own type where they can:
 * a cast on a column would hide it from partition, bucket and file pruning.
 */
function comparable(value: Expr, others: readonly Expr[], context: CallContext): Expr[] {
  const types = [value, ...others].map((expr) => expr.type);
  const type = types.reduce<DataType | undefined>(
    (all, next) => all && comparisonType(all, next),
    commonType(types) ?? value.type,
  );
  if (!type) {
    const names = [...new Set(types.map(sqlName))].join(' with ');
    throw typeMismatch(context.name, `cannot compare ${names}. Cast them to one type that can be ordered.`);
  }
  const widened = others.map((other) => context.cast(other, type));
  const widensExactly = isNumeric(value.type) && (isFloating(value.type) || !isFloating(type));
  const constants = widensExactly ? widened.flatMap((other) => narrowed(other, value.type, context) ?? []) : [];
  return constants.length === others.length ? [value, ...constants] : [context.cast(value, type), ...widened];
}

function comparison(
  name: Comparison,
  summary: string,
  sqlOperator: string = name,
  aliases: string[] = [],
): ScalarFunction {
  return scalar({
    name,
    aliases,
    usage: `a ${name} b`,
    summary,
    takes: [ANY, ANY],
    returns: BOOLEAN,
    ...TOTAL,
    propagatesNull: name !== '<=>',
    kernel: () => name,
    exact: true,
    prepare: ([a, b], context) =>
      a.kind === 'literal' ? comparable(b, [a], context).reverse() : comparable(a, [b], context),
    sql(args) {
      const isEquality = name === '=' || name === '<=>';
      return `(${args.map((side) => (isEquality ? side : orderingKey(side, side.type))).join(` ${sqlOperator} `)})`;
    },
  });
}

function extreme(name: 'greatest' | 'least'): ScalarFunction {
  return scalar({
    name,
    usage: `${name}(a, b, ...)`,
    summary: `The ${name} value that is not NULL.`,
    takes: [ORDERABLE, ORDERABLE],
    rest: ORDERABLE,
    prepare(args, context) {
      // Unlike most functions, these do not read a string as the type beside it.
      const kinds = new Set(args.flatMap(({ type }) => (type.kind === 'void' ? [] : type.kind === 'string')));
      if (kinds.size > 1) throw typeMismatch(name, 'cannot mix STRING with other types. Cast them to one.');
      return unify(args, context);
    },
    returns: sameAsFirst,
    neverFails: true,
    sql(args, { type }) {
      if (!isNested(type)) return `${name}(${args.join(', ')})`;
      const keyed = lambda((item) => `{'key': ${orderingKey(item, type)}, 'value': ${item}}`);
      const present = withoutNulls(`[${args.join(', ')}]`);
      return `struct_extract(list_${name === 'least' ? 'min' : 'max'}(list_transform(${present}, ${keyed})), 'value')`;
    },
  });
}

export const COMPARISON_FUNCTIONS: readonly ScalarFunction[] = [
  comparison('=', 'Whether the two are equal. NaN equals NaN.', '=', ['==']),
  comparison('<=>', 'Whether the two are equal or both NULL.', 'IS NOT DISTINCT FROM', ['equal_null']),
  comparison('<', 'Whether a is less than b. NaN is the greatest number.'),
  comparison('<=', 'Whether a is at most b.'),
  comparison('>', 'Whether a is greater than b.'),
  comparison('>=', 'Whether a is at least b.'),
  scalar({
    name: 'in',
    usage: 'x IN (a, b, ...)',
    summary: 'Whether x equals one of the values; NULL if it equals none and one is NULL.',
    takes: [ANY, ANY],
    rest: ANY,
    prepare: ([value, ...list], context) => comparable(value, list, context),
    returns: BOOLEAN,
    neverFails: true,
    exact: true,
    kernel: () => 'in',
    sql: ([value, ...list]) => `(${value} IN (${list.join(', ')}))`,
  }),
  scalar({
    name: 'between',
    usage: 'x BETWEEN low AND high',
    summary: 'Whether x is at least low and at most high.',
    takes: [ANY, ANY, ANY],
    rewrite: ([value, low, high], context) =>
      context.reuse(value, (x) => context.call('and', context.call('>=', x, low), context.call('<=', x, high))),
  }),
  extreme('greatest'),
  extreme('least'),
];
