import type { Expr } from '../plan/expression.js';
import { conjunctsOf, mapOperands, predicate, sameExpr } from '../plan/expression-tree.js';

function asNullSafe(equality: Expr | undefined, bothNull: Expr | undefined): Expr | undefined {
  if (equality?.kind !== 'call' || equality.name !== '=') return undefined;
  const tested = conjunctsOf(bothNull).map((test) =>
    test.kind === 'call' && test.name === 'isnull' ? test.args[0] : undefined,
  );
  const are = ([a, b]: readonly (Expr | undefined)[]): boolean =>
    [a, b].every((value, i) => value && sameExpr(value, equality.args[i] ?? value));
  return tested.length === 2 && (are(tested) || are(tested.toReversed()))
    ? predicate('<=>', ...equality.args)
    : undefined;
}

/**
 * Turns `a = b OR (a IS NULL AND b IS NULL)` into `a <=> b`, which can be a join key.
 * The first is NULL where the second is false, so this holds only where a condition drops both.
 */
export function findNullSafeEqualities(condition: Expr): Expr {
  if (condition.kind !== 'call') return condition;
  if (condition.name === 'and') return mapOperands(condition, findNullSafeEqualities);
  if (condition.name !== 'or' || condition.args.length !== 2) return condition;
  const [a, b] = condition.args;
  return asNullSafe(a, b) ?? asNullSafe(b, a) ?? condition;
}
