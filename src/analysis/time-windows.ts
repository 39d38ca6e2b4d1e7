// `window` and `session_window` add a column to the input of the clause that calls them, and may drop or repeat its rows.
import { type FunctionContext, resolveAggregate, resolveScalar, resolveSubscript } from '../functions/index.js';
import { type Attribute, type Expr, literal, newAttribute, type WindowCall } from '../plan/expression.js';
import { predicate, sameExpr } from '../plan/expression-tree.js';
import { type LogicalPlan, outputOf } from '../plan/logical.js';
import { appendColumns, filterBy } from '../plan/plan-building.js';
import { referencesOf } from '../plan/plan-tree.js';
import type { CallSyntax, ExprSyntax } from '../plan/syntax/expression.js';
import { errorAt, NOT_CHILDREN } from '../sql/index.js';
import { INT, STRING, sameName } from '../values/types.js';
import type { Aggregation } from './aggregation.js';
import { resolveArguments } from './arguments.js';
import { type Environment, type ExprContext, inOrder, located } from './environment.js';
import { contextIn } from './expr-context.js';
import { parsed } from './expressions.js';
import { columnOf, type Scope } from './scope.js';

export const isTimeWindow = (name: string): boolean => name === 'window' || name === 'session_window';

/** A clause's input, with the column of its time window if it has one. */
export interface Windowed {
  readonly scope: Scope;
  /** The plan to group. Sessions are found anew for each value of the other keys. */
  groupedBy(aggregation: Aggregation): LogicalPlan;
}

function collectCalls(node: unknown, context: ExprContext, calls: CallSyntax[]): void {
  if (typeof node !== 'object' || node === null) return;
  const syntax = parsed(node as ExprSyntax, context);
  if (syntax.kind === 'literal' || syntax.kind === 'name') return;
  if (syntax.kind === 'call' && isTimeWindow(syntax.name)) calls.push(syntax);
  else
    for (const [field, child] of Object.entries(syntax))
      if (field !== 'query' && !NOT_CHILDREN.has(field)) collectCalls(child, context, calls);
}

/** Gives each row the window from the first start to the last end of the rows whose own windows touch or overlap. */
function mergeSessions(
  input: LogicalPlan,
  own: Attribute,
  keys: readonly Expr[],
  functions: FunctionContext,
): [LogicalPlan, Expr] {
  let plan = input;
  const column = (value: Expr): Attribute => {
    const attribute = newAttribute(own.name, value.type);
    plan = appendColumns(plan, [{ attribute, value }]);
    return attribute;
  };
  const latest = (value: Expr, partitionBy: readonly Expr[], over: Omit<WindowCall, 'function'>): Attribute => {
    const attribute = newAttribute(own.name, value.type);
    const call = { ...over, function: resolveAggregate('max', [value], {}, functions) };
    plan = { kind: 'window', input: plan, partitionBy, functions: [{ attribute, value: call }] };
    return attribute;
  };
  const field = (name: string): Attribute => column(resolveSubscript(own, literal(name, STRING), functions));
  const [start, end] = [field('start'), field('end')];
  const groups = keys.map((key) => column(resolveScalar('sort_maps', [key], functions)));
  const orderBy = [{ expr: start, descending: false, nullsFirst: true }];
  const endBefore = latest(end, groups, {
    orderBy,
    frame: { unit: 'rows', start: { kind: 'unbounded' }, end: { kind: 'preceding', offset: literal(1, INT) } },
  });
  const opening = column({
    kind: 'case',
    branches: [{ when: predicate('<=', start, endBefore), result: literal(null, start.type) }],
    otherwise: start,
    type: start.type,
  });
  const first = latest(opening, groups, { orderBy });
  const last = latest(end, [...groups, first], { orderBy: [] });
  return [
    plan,
    resolveScalar('named_struct', [literal('start', STRING), first, literal('end', STRING), last], functions),
  ];
}

/** `clauses` is any syntax that holds expressions over the input. */
export async function withTimeWindow(clauses: unknown, input: Scope, environment: Environment): Promise<Windowed> {
  const { analysis, functions } = environment;
  const context = contextIn(input, 'a time window', environment);
  const calls: CallSyntax[] = [];
  collectCalls(clauses, context, calls);
  const [value, ...others] = await inOrder(calls, async (call) => {
    const args = await resolveArguments(call, context);
    return located(call, () => resolveScalar(call.name, args, functions));
  });
  const [call] = calls;
  if (!call || !value) return { scope: input, groupedBy: () => input.plan };
  if (others.some((other) => !sameExpr(other, value))) {
    const message = 'A SELECT can have only one time window. Compute the other in a subquery.';
    throw errorAt('UNSUPPORTED_FEATURE', message, call.at);
  }
  const type = value.type.kind === 'array' ? value.type.element : value.type;
  const [own, attribute] = [newAttribute(call.name, type), newAttribute(call.name, type)];
  const rows: LogicalPlan =
    value.type.kind === 'array'
      ? { kind: 'generate', input: input.plan, array: value, element: own, outer: false }
      : filterBy(appendColumns(input.plan, [{ attribute: own, value }]), [predicate('isnotnull', own)]);
  const plan = appendColumns(rows, [{ attribute, value: own }]);
  for (const each of calls) {
    analysis.timeWindows.set(each, attribute);
    analysis.spellings.set(each, call.name);
  }
  const isTaken = input.columns.some(({ name }) => sameName(name, call.name));
  return {
    scope: { ...input, plan, hidden: [...(input.hidden ?? []), ...(isTaken ? [] : [columnOf(attribute)])] },
    groupedBy({ groups, hasSets }) {
      const keys = groups.map((group) => group.value);
      const rest = keys.filter((key) => !sameExpr(key, attribute));
      if (call.name === 'window' || rest.length === keys.length) return plan;
      if (hasSets) throw errorAt('UNSUPPORTED_FEATURE', 'A session window cannot be a key of grouping sets.', call.at);
      if (rest.flatMap(referencesOf).some(({ id }) => id === attribute.id))
        throw errorAt('UNSUPPORTED_FEATURE', 'No other key of GROUP BY can be made from the session window.', call.at);
      const [merged, session] = mergeSessions(rows, own, rest, functions);
      return appendColumns(merged, [{ attribute, value: session }]);
    },
  };
}

export function timeWindowOf(call: CallSyntax, { environment, clause, scope }: ExprContext): Attribute {
  const attribute = environment.analysis.timeWindows.get(call);
  if (attribute && outputOf(scope.plan).some(({ id }) => id === attribute.id)) return attribute;
  const message = `\`${call.name}\` cannot be used in ${clause}. Select it, or group by it, and use that column.`;
  throw errorAt('UNSUPPORTED_EXPR_FOR_OPERATOR', message, call.at);
}
