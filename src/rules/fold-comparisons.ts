import { type Expr, literal } from '../plan/expression.js';
import { allOf, anyOf, termsOf } from '../plan/expression-tree.js';
import { BOOLEAN } from '../values/types.js';

const isText = (expr: Expr): expr is Expr & { value: string } =>
  expr.kind === 'literal' && typeof expr.value === 'string' && expr.type.kind === 'string';

const is = (expr: Expr, value: boolean): boolean => expr.kind === 'literal' && expr.value === value;

/** Decides `'web' = 'store'`, which is what a test of the label on a union's branch becomes inside that branch. */
export function foldComparisons(condition: Expr): Expr {
  if (condition.kind !== 'call') return condition;
  const { name, args } = condition;
  if (name === '=' && args.every(isText)) return literal(args[0]?.value === args[1]?.value, BOOLEAN);
  if (name !== 'and' && name !== 'or') return condition;
  const terms = termsOf(condition, name);
  const folded = terms.map(foldComparisons);
  if (folded.every((term, i) => term === terms[i])) return condition;
  const decisive = name === 'or';
  if (folded.some((term) => is(term, decisive))) return literal(decisive, BOOLEAN);
  return (decisive ? anyOf : allOf)(folded.filter((term) => !is(term, !decisive)));
}
