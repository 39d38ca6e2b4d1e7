import { type Call, type Case, type Expr, literal } from '../../plan/expression.js';
import { mapOperands, sizeOf } from '../../plan/expression-tree.js';
import { BOOLEAN, DOUBLE, FLOAT, INT, VOID } from '../../values/types.js';
import { type CallContext, type ScalarFunction, sameAsFirst, scalar } from '../definition.js';
import { ANY, LAMBDA, oneOf, sqlName, typeMismatch, unify } from '../parameters.js';
import { lambda, when } from '../sql.js';

const NULL = literal(null, VOID);
const ZERO = literal(0, INT);
/** Nested calls would otherwise double in size at each level. */
const MAX_INLINED_PARTS = 1000;
const FLOATING = oneOf(DOUBLE, FLOAT);

export function buildCase(branches: Case['branches'], otherwise: Expr | undefined, context: CallContext): Expr {
  const results = unify([...branches.map(({ result }) => result), otherwise ?? NULL], context);
  const last = results.at(-1) as Expr;
  const typed = branches.map(({ when }, index) => {
    if (when.type.kind !== 'boolean' && when.type.kind !== 'void')
      throw typeMismatch(context.name, `needs a BOOLEAN condition, but was given ${sqlName(when.type)}.`);
    return { when: context.cast(when, BOOLEAN), result: results[index] as Expr };
  });
  return { kind: 'case', branches: typed, otherwise: last, type: last.type };
}

/** A `let` with its value written out wherever it is used. */
function inlined({ args: [value, bound] }: Call): Expr | undefined {
  if (!value || bound?.kind !== 'lambda') return undefined;
  const replace = (expr: Expr): Expr =>
    expr.kind === 'attribute' && expr.id === bound.parameters[0]?.id ? value : mapOperands(expr, replace);
  return sizeOf(value) * sizeOf(bound.body) <= MAX_INLINED_PARTS ? replace(bound.body) : undefined;
}

export const CONDITIONAL_FUNCTIONS: readonly ScalarFunction[] = [
  scalar({
    name: 'if',
    usage: 'if(condition, a, b)',
    summary: 'a if the condition is true, else b.',
    takes: [ANY, ANY, ANY],
    rewrite: ([condition, a, b], context) => buildCase([{ when: condition, result: a }], b, context),
  }),
  scalar({
    name: 'coalesce',
    usage: 'coalesce(a, b, ...)',
    summary: 'The first value that is not NULL.',
    takes: [ANY],
    rest: ANY,
    prepare: unify,
    returns: sameAsFirst,
    neverFails: true,
    exact: true,
    kernel: () => 'coalesce',
    sql([first, ...others]) {
      const rest = others.join(', ');
      if (!others.some((other) => other.canFail())) return `coalesce(${[first, ...others].join(', ')})`;
      // DuckDB lifts a repeated expression out of COALESCE and computes it for every row, but leaves CASE alone.
      return `(${when(`${first} IS NULL`, `coalesce(${rest})`, first)})`;
    },
  }),
  scalar({
    name: 'nvl',
    aliases: ['ifnull'],
    usage: 'nvl(a, b)',
    summary: 'a, or b if a is NULL.',
    takes: [ANY, ANY],
    rewrite: (args, context) => context.call('coalesce', ...args),
  }),
  scalar({
    name: 'nvl2',
    usage: 'nvl2(x, a, b)',
    summary: 'a if x is not NULL, else b.',
    takes: [ANY, ANY, ANY],
    rewrite: ([x, a, b], context) => context.call('if', context.call('isnotnull', x), a, b),
  }),
  scalar({
    name: 'nullif',
    usage: 'nullif(a, b)',
    summary: 'NULL if the two are equal, else a.',
    takes: [ANY, ANY],
    rewrite: ([a, b], context) => context.reuse(a, (x) => context.call('if', context.call('=', x, b), NULL, x)),
  }),
  scalar({
    name: 'nullifzero',
    usage: 'nullifzero(x)',
    summary: 'NULL if x is zero, else x.',
    takes: [ANY],
    rewrite: ([x], context) => context.call('nullif', x, ZERO),
  }),
  scalar({
    name: 'zeroifnull',
    usage: 'zeroifnull(x)',
    summary: 'Zero if x is NULL, else x.',
    takes: [ANY],
    rewrite: ([x], context) => context.call('coalesce', x, ZERO),
  }),
  scalar({
    name: 'isnan',
    usage: 'isnan(x)',
    summary: 'Whether x is NaN; false for NULL.',
    takes: [FLOATING],
    returns: BOOLEAN,
    neverFails: true,
    sql: ([x]) => `coalesce(isnan(${x}), false)`,
  }),
  scalar({
    name: 'nanvl',
    usage: 'nanvl(a, b)',
    summary: 'a, or b if a is NaN.',
    takes: [FLOATING, FLOATING],
    prepare: unify,
    returns: sameAsFirst,
    neverFails: true,
    sql: ([a, b]) => when(`isnan(${a})`, b, a),
  }),
  scalar({
    name: 'let',
    internal: true,
    takes: [ANY, LAMBDA],
    returns: ([, body]) => body.type,
    neverFails: true,
    exact: true,
    kernel: inlined,
    sql: ([value, body]) => `invoke(${lambda((name) => body.apply(name))}, ${value})`,
  }),
];
