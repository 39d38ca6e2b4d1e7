import { type Schema, sameName } from '../values/types.js';
import type { Attribute, Expr } from './expression.js';
import { allOf, mapOperands } from './expression-tree.js';
import { type LogicalPlan, type Named, outputOf, type Project } from './logical.js';
import { mapExpressions, mapInputs, outerReferences } from './plan-tree.js';

/** What a SELECT without FROM reads. */
export const ONE_ROW: LogicalPlan = { kind: 'values', rows: [[]], output: [] };

export function passThrough(attribute: Attribute): Named {
  return { attribute, value: attribute };
}

export function isPassThrough({ attribute, value }: Named): boolean {
  return value.kind === 'attribute' && value.id === attribute.id;
}

export function idsOf(attributes: readonly Attribute[]): Set<number> {
  return new Set(attributes.map(({ id }) => id));
}

export function withoutRepeats(attributes: readonly Attribute[]): Attribute[] {
  return [...new Map(attributes.map((attribute) => [attribute.id, attribute])).values()];
}

/** A source's columns are found by name, so a repeated one gets its position too. */
export function withDistinctNames(columns: Schema): Schema {
  return columns.map(({ name, type }, i) => ({
    name: columns.findIndex((column) => sameName(column.name, name)) < i ? `${name} ${i}` : name,
    type,
  }));
}

export function projectTo(input: LogicalPlan, attributes: readonly Attribute[]): Project {
  return { kind: 'project', input, items: attributes.map(passThrough) };
}

export function appendColumns(input: LogicalPlan, items: readonly Named[]): LogicalPlan {
  if (items.length === 0) return input;
  return { kind: 'project', input, items: [...withoutRepeats(outputOf(input)).map(passThrough), ...items] };
}

export function filterBy(input: LogicalPlan, conjuncts: readonly Expr[]): LogicalPlan {
  return conjuncts.length === 0 ? input : { kind: 'filter', input, predicate: allOf(conjuncts) };
}

export function definitionsOf(items: readonly Named[]): Map<number, Expr> {
  return new Map(items.map(({ attribute, value }) => [attribute.id, value]));
}

/** Replaces attributes, by id, wherever an expression uses them, correlated subqueries included. */
export function substitute(expr: Expr, values: ReadonlyMap<number, Expr>): Expr {
  if (expr.kind === 'attribute') return values.get(expr.id) ?? expr;
  const changed = mapOperands(expr, (operand) => substitute(operand, values));
  return changed.kind === 'subquery' ? { ...changed, plan: substituteOuter(changed.plan, values) } : changed;
}

/** The same, for the attributes that a plan takes from around it. */
export function substituteOuter(plan: LogicalPlan, values: ReadonlyMap<number, Expr>): LogicalPlan {
  if (!outerReferences(plan).some(({ id }) => values.has(id))) return plan;
  const withInputs = mapInputs(plan, (input) => substituteOuter(input, values));
  return mapExpressions(withInputs, (expr) => substitute(expr, values));
}
