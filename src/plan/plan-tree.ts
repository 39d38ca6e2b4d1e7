import type { AggregateCall, Attribute, Expr, FrameBound, SortKey, WindowCall } from './expression.js';
import { attributesOf, hasSubquery, operandsOf } from './expression-tree.js';
import { type LogicalPlan, type Named, outputOf } from './logical.js';
import type { Source } from './source.js';

type Change = (expr: Expr) => Expr;

/** The plans directly beneath one. Plans inside its subquery expressions are not among them. */
export function inputsOf(plan: LogicalPlan): readonly LogicalPlan[] {
  if (plan.kind === 'join') return [plan.left, plan.right];
  if (plan.kind === 'union') return plan.inputs;
  return 'input' in plan ? [plan.input] : [];
}

export function mapInputs(plan: LogicalPlan, change: (input: LogicalPlan) => LogicalPlan): LogicalPlan {
  if (plan.kind === 'join') return { ...plan, left: change(plan.left), right: change(plan.right) };
  if (plan.kind === 'union') return { ...plan, inputs: plan.inputs.map((input) => change(input)) };
  return 'input' in plan ? { ...plan, input: change(plan.input) } : plan;
}

function mapNamed<T>(items: readonly Named<T>[], change: (value: T) => T): Named<T>[] {
  return items.map(({ attribute, value }) => ({ attribute, value: change(value) }));
}

function mapKeys(keys: readonly SortKey[], change: Change): SortKey[] {
  return keys.map((key) => ({ ...key, expr: change(key.expr) }));
}

function mapAggregateCall(call: AggregateCall, change: Change): AggregateCall {
  const args = call.args.map((arg) => change(arg));
  return { ...call, args, filter: call.filter && change(call.filter), orderBy: mapKeys(call.orderBy, change) };
}

function mapWindowCall({ function: call, orderBy, frame, ...rest }: WindowCall, change: Change): WindowCall {
  const mapBound = (bound: FrameBound<Expr>) =>
    'offset' in bound ? { ...bound, offset: change(bound.offset) } : bound;
  return {
    ...rest,
    function:
      call.kind === 'aggregate'
        ? mapAggregateCall(call, change)
        : { ...call, args: call.args.map((arg) => change(arg)) },
    orderBy: mapKeys(orderBy, change),
    frame: frame && { ...frame, start: mapBound(frame.start), end: mapBound(frame.end) },
  };
}

/** Changes each of a node's own expressions, leaving its inputs and the attributes that it defines. */
export function mapExpressions(plan: LogicalPlan, change: Change): LogicalPlan {
  const mapAll = (exprs: readonly Expr[]) => exprs.map((expr) => change(expr));
  switch (plan.kind) {
    case 'values':
      return { ...plan, rows: plan.rows.map(mapAll) };
    case 'filter':
      return { ...plan, predicate: change(plan.predicate) };
    case 'project':
      return { ...plan, items: mapNamed(plan.items, change) };
    case 'join':
      return { ...plan, condition: plan.condition && change(plan.condition) };
    case 'aggregate': {
      const groups = mapNamed(plan.groups, change);
      return { ...plan, groups, aggregates: mapNamed(plan.aggregates, (call) => mapAggregateCall(call, change)) };
    }
    case 'window': {
      const partitionBy = mapAll(plan.partitionBy);
      return { ...plan, partitionBy, functions: mapNamed(plan.functions, (call) => mapWindowCall(call, change)) };
    }
    case 'generate':
      return { ...plan, array: change(plan.array) };
    case 'sort':
      return { ...plan, keys: mapKeys(plan.keys, change) };
    case 'repartition':
      return { ...plan, keys: mapAll(plan.keys) };
    default:
      return plan;
  }
}

/** A node's own expressions, not those of its inputs. */
export function expressionsOf(plan: LogicalPlan): Expr[] {
  if (plan.kind === 'project') return plan.items.map((item) => item.value);
  const found: Expr[] = [];
  mapExpressions(plan, (expr) => {
    found.push(expr);
    return expr;
  });
  return found;
}

/** The plans of the subqueries in an expression, but not of those nested in them. */
export function subqueryPlansOf(expr: Expr): LogicalPlan[] {
  if (!hasSubquery(expr)) return [];
  const inOperands = operandsOf(expr).flatMap(subqueryPlansOf);
  return expr.kind === 'subquery' ? [expr.plan, ...inOperands] : inOperands;
}

/** Every column that an expression needs from around it, counting those that its subqueries use. */
export function referencesOf(expr: Expr): Attribute[] {
  if (!hasSubquery(expr)) return attributesOf(expr);
  return [...attributesOf(expr), ...subqueryPlansOf(expr).flatMap(outerReferences)];
}

const knownOuterReferences = new WeakMap<LogicalPlan, readonly Attribute[]>();

/** The columns that a plan uses but does not produce: those of the query around a correlated subquery or lateral join. */
export function outerReferences(plan: LogicalPlan): readonly Attribute[] {
  // Each join asks this of all that lies beneath it, whenever it is planned.
  const known = knownOuterReferences.get(plan);
  if (known) return known;
  const inputs = inputsOf(plan);
  const outer = new Map<number, Attribute>();
  for (const expr of expressionsOf(plan)) for (const used of referencesOf(expr)) outer.set(used.id, used);
  for (const input of inputs) for (const used of outerReferences(input)) outer.set(used.id, used);
  for (const input of inputs) if (outer.size > 0) for (const { id } of outputOf(input)) outer.delete(id);
  const found = [...outer.values()];
  knownOuterReferences.set(plan, found);
  return found;
}

/** The tables that a plan reads, in its subqueries too, each once. */
export function sourcesOf(plan: LogicalPlan): Source[] {
  if (plan.kind === 'scan') {
    const { recursion } = plan.source;
    if (!recursion) return [plan.source];
    const read = new Set([recursion.anchor, recursion.step].flatMap(sourcesOf));
    return [...read].filter((source) => source !== recursion.previous);
  }
  return [...new Set([...inputsOf(plan), ...expressionsOf(plan).flatMap(subqueryPlansOf)].flatMap(sourcesOf))];
}
