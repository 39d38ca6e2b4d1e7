import { type Expr, newAttribute } from '../plan/expression.js';
import { attributesOf, hasSubquery } from '../plan/expression-tree.js';
import { ONE_ROW } from '../plan/plan-building.js';
import type { Scalar } from '../values/scalars.js';
import { isRepeatable } from './determinism.js';
import type { Environment } from './environment.js';

export function isConstant(expr: Expr): boolean {
  return attributesOf(expr).length === 0 && !hasSubquery(expr) && isRepeatable(expr);
}

/** The values of constant expressions. Only those that are not literals cost a trip to the engine. */
export async function evaluateAll(exprs: readonly Expr[], { analysis }: Environment): Promise<readonly Scalar[]> {
  if (exprs.every((expr) => expr.kind === 'literal')) return exprs.map(({ value }) => value);
  const items = exprs.map((value) => ({ attribute: newAttribute('constant', value.type), value }));
  const [row = []] = await analysis.context.evaluate({ kind: 'project', input: ONE_ROW, items });
  return row;
}

export async function evaluate(expr: Expr, environment: Environment): Promise<Scalar> {
  const [value = null] = await evaluateAll([expr], environment);
  return value;
}
