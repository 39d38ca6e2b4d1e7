import type { Attribute } from '../plan/expression.js';
import { ONE_ROW } from '../plan/plan-building.js';
import type { Environment, ExprContext } from './environment.js';
import { attributesIn, type Column, layerOf, type Scope } from './scope.js';

export function contextIn(scope: Scope, clause: string, environment: Environment): ExprContext {
  return { environment, clause, scope, layers: [layerOf(scope)], depth: environment.outer?.depth ?? 0 };
}

/** A context that also sees the columns that projections beneath it left out. */
export function deepContextIn(scope: Scope, clause: string, environment: Environment): ExprContext {
  const layers: (readonly Column[])[] = [];
  for (let level: Scope | undefined = scope; level; level = level.beneath) layers.push(layerOf(level));
  return { ...contextIn(scope, clause, environment), layers };
}

export function contextWithoutColumns(clause: string, environment: Environment): ExprContext {
  return contextIn({ plan: ONE_ROW, columns: [] }, clause, environment);
}

/** The parameters of the lambdas around an expression. */
export function lambdaParametersIn({ layers }: ExprContext): Attribute[] {
  return layers.flatMap((layer) => (layer[0]?.role === 'lambdaParameter' ? attributesIn(layer) : []));
}
