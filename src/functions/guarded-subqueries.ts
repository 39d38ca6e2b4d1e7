import { type Case, type Expr, literal } from '../plan/expression.js';
import { hasSubquery, predicate } from '../plan/expression-tree.js';
import { BOOLEAN } from '../values/types.js';
import { canFail, isDeterministic } from './catalogue.js';

/** Conditions, in order, any of which means that the expression at hand is not reached. */
export type Exits = () => readonly Expr[];

export function exitsBeforeTerm(connective: 'and' | 'or', earlier: readonly Expr[]): Expr[] {
  return earlier.map((term) => (connective === 'and' ? predicate('not', term) : term));
}

export function exitsBeforeBranch({ branches }: Case, index: number): Expr[] {
  return branches.slice(0, index).map((branch) => branch.when);
}

export function exitUnless(condition: Expr): Expr {
  return predicate('not', predicate('coalesce', condition, literal(false, BOOLEAN)));
}

/**
 * DuckDB computes the left side of `IN (subquery)` for every row, ahead of the expression around it. So that
 * `n <> 0 AND 10 / n IN (...)` does not fail, that side repeats the conditions that lead to it.
 */
export function guardValues(values: readonly Expr[], exits: Exits | undefined): readonly Expr[] {
  if (!exits || !values.some(canFail)) return values;
  const conditions = exits().filter((exit) => isDeterministic(exit) && !hasSubquery(exit));
  if (conditions.length === 0) return values;
  return values.map((value): Expr => {
    const branches = conditions.map((when) => ({ when, result: literal(null, value.type) }));
    return { kind: 'case', branches, otherwise: value, type: value.type };
  });
}
