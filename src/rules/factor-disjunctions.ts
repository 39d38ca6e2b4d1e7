import { canFail } from '../functions/index.js';
import type { Expr } from '../plan/expression.js';
import { allOf, anyOf, conjunctsOf, mapOperands, sameExpr, termsOf } from '../plan/expression-tree.js';

/**
 * Turns `(k AND a) OR (k AND b)` into `k AND (a OR b)`, so that `k` can be a join key or reach a scan.
 * A term that can fail moves only if it leads every branch, since `a` and `b` may be its guards.
 */
export function factorDisjunctions(condition: Expr): Expr {
  if (condition.kind !== 'call') return condition;
  if (condition.name === 'and') return mapOperands(condition, factorDisjunctions);
  if (condition.name !== 'or') return condition;
  const branches = termsOf(condition, 'or').map(conjunctsOf);
  const isIn = (terms: readonly Expr[], term: Expr) => terms.some((other) => sameExpr(other, term));
  const common = (branches[0] ?? []).filter((term) =>
    branches.every((branch) => isIn(canFail(term) ? branch.slice(0, 1) : branch, term)),
  );
  if (common.length === 0) return condition;
  const rests = branches.map((branch) => branch.filter((term) => !isIn(common, term)));
  return allOf(rests.some((rest) => rest.length === 0) ? common : [...common, anyOf(rests.map(allOf))]);
}
