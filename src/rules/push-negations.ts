import type { Expr } from '../plan/expression.js';
import { mapOperands, predicate } from '../plan/expression-tree.js';

const OPPOSITES = new Map([
  ['<', '>='],
  ['<=', '>'],
  ['>', '<='],
  ['>=', '<'],
  ['isnull', 'isnotnull'],
  ['isnotnull', 'isnull'],
]);

function negation(condition: Expr): Expr {
  if (condition.kind !== 'call') return predicate('not', condition);
  const { name, args } = condition;
  if (name === 'not' && args[0]) return pushNegations(args[0]);
  if (name === 'and' || name === 'or') return predicate(name === 'and' ? 'or' : 'and', ...args.map(negation));
  const opposite = OPPOSITES.get(name);
  return opposite ? { ...condition, name: opposite } : predicate('not', condition);
}

/** Turns `NOT (a < 1 OR b)` into `a >= 1 AND NOT b`, whose parts can move apart. NaN allows it, as it has a place in the order. */
export function pushNegations(condition: Expr): Expr {
  if (condition.kind !== 'call') return condition;
  const { name, args } = condition;
  if (name === 'not' && args[0]) return negation(args[0]);
  return name === 'and' || name === 'or' ? mapOperands(condition, pushNegations) : condition;
}
