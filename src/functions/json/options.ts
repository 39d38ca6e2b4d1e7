import { unsupported } from '../../errors/error.js';
import { type Expr, literal } from '../../plan/expression.js';
import { STRING, sameName } from '../../values/types.js';
import type { CallContext } from '../definition.js';
import { constantOf, typeMismatch } from '../parameters.js';

const argumentsOf = (expr: Expr | undefined, name: string): readonly Expr[] | undefined =>
  expr?.kind === 'call' && expr.name === name ? expr.args : undefined;

/** The values of the known options, in order, from a `map(...)` of literals. One that is not given is NULL. */
export function optionValues(map: Expr | undefined, known: readonly string[], context: CallContext): Expr[] {
  const arrays = argumentsOf(map, 'map_from_arrays')?.map((array) => argumentsOf(array, 'array')?.map(constantOf));
  const [names, values] = map ? (arrays ?? []) : [[], []];
  if (!names || !values || [...names, ...values].some((text) => typeof text !== 'string'))
    throw typeMismatch(context.name, "needs its options as string literals in map('name', 'value', ...).");
  const unknown = names.find((name) => !known.some((option) => sameName(option, String(name))));
  if (unknown !== undefined) throw unsupported(`The option ${unknown} of ${context.name}`);
  return known.map((option) =>
    literal(values[names.findIndex((name) => sameName(option, String(name)))] ?? null, STRING),
  );
}
