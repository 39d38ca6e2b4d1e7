import type { Attribute, Expr } from '../plan/expression.js';
import { attributesOf, conjunctsOf, hasSubquery } from '../plan/expression-tree.js';

export interface JoinKey {
  readonly left: Expr;
  readonly right: Expr;
  readonly nullSafe: boolean;
}

/** Whether an expression is a function of these columns, and of at least one. */
export function dependsOnlyOn(expr: Expr, columns: readonly Attribute[]): boolean {
  const used = attributesOf(expr);
  return used.length > 0 && used.every(({ id }) => columns.some((column) => column.id === id)) && !hasSubquery(expr);
}

/** Splits a join's condition into equalities between its two sides, and the rest. */
export function splitCondition(
  condition: Expr | undefined,
  left: readonly Attribute[],
  right: readonly Attribute[],
): { keys: JoinKey[]; residual: Expr[] } {
  const keys: JoinKey[] = [];
  const residual: Expr[] = [];
  for (const conjunct of conjunctsOf(condition)) {
    const nullSafe = conjunct.kind === 'call' && conjunct.name === '<=>';
    const [a, b] = conjunct.kind === 'call' && (nullSafe || conjunct.name === '=') ? conjunct.args : [];
    if (a && b && dependsOnlyOn(a, left) && dependsOnlyOn(b, right)) keys.push({ left: a, right: b, nullSafe });
    else if (a && b && dependsOnlyOn(b, left) && dependsOnlyOn(a, right)) keys.push({ left: b, right: a, nullSafe });
    else residual.push(conjunct);
  }
  return { keys, residual };
}
