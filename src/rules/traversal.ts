import type { Expr } from '../plan/expression.js';
import { hasSubquery, mapOperands, operandsOf } from '../plan/expression-tree.js';
import { type Join, type LogicalPlan, outputOf } from '../plan/logical.js';
import { idsOf } from '../plan/plan-building.js';
import {
  expressionsOf,
  inputsOf,
  mapExpressions,
  mapInputs,
  outerReferences,
  referencesOf,
  subqueryPlansOf,
} from '../plan/plan-tree.js';
import type { Source } from '../plan/source.js';

/** Like `mapInputs`, but gives the same node if no input changed. */
export function withInputs(plan: LogicalPlan, change: (input: LogicalPlan) => LogicalPlan): LogicalPlan {
  const changed = mapInputs(plan, change);
  const before = inputsOf(plan);
  return inputsOf(changed).every((input, index) => input === before[index]) ? plan : changed;
}

/** Changes every node, inputs first. Subqueries are not entered. */
export function bottomUp(plan: LogicalPlan, change: (node: LogicalPlan) => LogicalPlan): LogicalPlan {
  return change(withInputs(plan, (input) => bottomUp(input, change)));
}

export function mapConditions(plan: LogicalPlan, change: (condition: Expr) => Expr): LogicalPlan {
  const hasCondition = (node: LogicalPlan) => node.kind === 'filter' || (node.kind === 'join' && !node.nullAware);
  return bottomUp(plan, (node) => (hasCondition(node) ? mapExpressions(node, change) : node));
}

function withSubqueries(node: LogicalPlan, change: (subquery: LogicalPlan) => LogicalPlan): LogicalPlan {
  const visit = (expr: Expr): Expr => {
    const visited = mapOperands(expr, visit);
    return visited.kind === 'subquery' ? { ...visited, plan: change(visited.plan) } : visited;
  };
  return expressionsOf(node).some(hasSubquery) ? mapExpressions(node, visit) : node;
}

/** Changes the plan of each subquery, but not of those nested in it. */
export function mapSubqueries(plan: LogicalPlan, change: (subquery: LogicalPlan) => LogicalPlan): LogicalPlan {
  return bottomUp(plan, (node) => withSubqueries(node, change));
}

/** A node's inputs, and the plans of the subqueries among its expressions. */
export function childrenOf(plan: LogicalPlan): LogicalPlan[] {
  return [...inputsOf(plan), ...expressionsOf(plan).flatMap(subqueryPlansOf)];
}

export function withChildren(plan: LogicalPlan, change: (child: LogicalPlan) => LogicalPlan): LogicalPlan {
  return withSubqueries(withInputs(plan, change), change);
}

/** Changes what each scan reads, in subqueries too. */
export function withSources(plan: LogicalPlan, change: (source: Source) => Source): LogicalPlan {
  const changed = (source: Source): Source => {
    const { recursion } = source;
    if (!recursion) return change(source);
    const inside = (part: LogicalPlan) =>
      withSources(part, (each) => (each === recursion.previous ? each : change(each)));
    return { ...source, recursion: { ...recursion, anchor: inside(recursion.anchor), step: inside(recursion.step) } };
  };
  return bottomUp(
    mapSubqueries(plan, (subquery) => withSources(subquery, change)),
    (node) => (node.kind === 'scan' ? { ...node, source: changed(node.source) } : node),
  );
}

export function outputIds(plan: LogicalPlan): Set<number> {
  return idsOf(outputOf(plan));
}

/** The ids of the columns that a node's own expressions read, along with some others. */
export function usedBy(plan: LogicalPlan, alsoNeeded: Iterable<number> = []): Set<number> {
  const used = new Set(alsoNeeded);
  for (const expr of expressionsOf(plan)) {
    if (expr.kind === 'attribute') used.add(expr.id);
    else for (const { id } of referencesOf(expr)) used.add(id);
  }
  return used;
}

export function usesAny(expr: Expr, ids: ReadonlySet<number>): boolean {
  return referencesOf(expr).some(({ id }) => ids.has(id));
}

export function usesOnly(expr: Expr, ids: ReadonlySet<number>): boolean {
  return referencesOf(expr).every(({ id }) => ids.has(id));
}

export function isLateral({ left, right }: Join): boolean {
  const outer = outerReferences(right);
  if (outer.length === 0) return false;
  const ids = outputIds(left);
  return outer.some(({ id }) => ids.has(id));
}

function depthOf(expr: Expr): number {
  return operandsOf(expr).reduce((most, operand) => Math.max(most, depthOf(operand)), 0) + 1;
}

const MAX_INLINED_DEPTH = 20;

/** Keeps a long chain of `withColumn` from becoming one expression too deep to compile. */
export function isTooDeepToInline(definition: Expr, into: Expr): boolean {
  return depthOf(definition) + depthOf(into) > MAX_INLINED_DEPTH;
}
