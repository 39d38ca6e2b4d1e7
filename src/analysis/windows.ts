import { functionKind, resolveRanking, zoneOf } from '../functions/index.js';
import { type Attribute, type Expr, type Frame, type FrameBound, literal, type SortKey } from '../plan/expression.js';
import { attributesOf } from '../plan/expression-tree.js';
import type { CallSyntax, ExprSyntax, WindowSyntax } from '../plan/syntax/expression.js';
import { errorAt } from '../sql/index.js';
import {
  type DataType,
  isDatetime,
  isIntegral,
  isInterval,
  isNumeric,
  isOrderable,
  sameName,
  typeName,
} from '../values/types.js';
import { toValue } from '../values/values.js';
import { resolveAggregateCall } from './aggregate-calls.js';
import { operandsOfAggregate } from './aggregation.js';
import { resolveArguments } from './arguments.js';
import { evaluate, isConstant } from './constants.js';
import type { ExprContext } from './environment.js';
import { located } from './environment.js';
import { lambdaParametersIn } from './expr-context.js';
import { resolveAll, resolveExpr, resolveSortKeys } from './expressions.js';

function definitionOf(
  window: WindowSyntax,
  call: CallSyntax,
  context: ExprContext,
  seen: readonly WindowSyntax[] = [],
): WindowSyntax {
  const { name } = window;
  if (name === undefined) return window;
  const named = context.windows?.find((candidate) => sameName(candidate.name, name))?.window;
  if (named && !seen.includes(named)) return definitionOf(named, call, context, [...seen, named]);
  throw errorAt('MISSING_WINDOW_SPECIFICATION', `Window \`${name}\` is not defined in a WINDOW clause.`, call.at);
}

export async function resolveWindowCall(call: CallSyntax, over: WindowSyntax, around: ExprContext): Promise<Attribute> {
  const { name, at } = call;
  const { steps } = around;
  if (!steps) {
    const place = around.within === 'aggregate' ? 'an aggregate function' : around.clause;
    const message = `A window function cannot be used in ${place}. Select it in a subquery and use that column.`;
    throw errorAt('UNSUPPORTED_EXPR_FOR_OPERATOR', message, at);
  }
  const kind = functionKind(name);
  if (kind !== 'aggregate' && kind !== 'ranking') {
    throw errorAt('UNSUPPORTED_EXPR_FOR_WINDOW', `\`${name}\` is neither an aggregate nor a window function.`, at);
  }
  if (call.distinct) {
    const message = 'A window function cannot use DISTINCT. To count values, use `size(collect_set(x) OVER ...)`.';
    throw errorAt('DISTINCT_WINDOW_FUNCTION_UNSUPPORTED', message, at);
  }
  const context: ExprContext = { ...around, within: 'window' };
  const window = definitionOf(over, call, context);
  const resolved =
    kind === 'aggregate' ? await resolveAggregateCall(call, context) : await resolveRankingCall(call, context);
  const partitionBy = await resolveAll(window.partitionBy, context);
  if (!partitionBy.every(({ type }) => isOrderable(type))) {
    const message = 'A window cannot be partitioned by a map. Use `array_sort(map_entries(...))` of it.';
    throw errorAt('EXPRESSION_TYPE_IS_NOT_ORDERABLE', message, at);
  }
  const orderBy = await resolveSortKeys(window.orderBy, context);
  if (kind === 'ranking' && orderBy.length === 0) {
    throw errorAt('WINDOW_FUNCTION_FRAME_NOT_ORDERED', `\`${name}\` needs an ORDER BY in its window.`, at);
  }
  const operands = resolved.kind === 'aggregate' ? operandsOfAggregate(resolved) : resolved.args;
  const used = [...operands, ...partitionBy, ...orderBy.map(({ expr }) => expr)].flatMap(attributesOf);
  const parameter = lambdaParametersIn(context).find((candidate) => used.includes(candidate));
  if (parameter) {
    const message = `A window function cannot use \`${parameter.name}\`, a lambda's parameter. Explode the array first.`;
    throw errorAt('MISSING_ATTRIBUTES', message, at);
  }
  const frame = window.frame && (await resolveFrame(window.frame, orderBy, call, context));
  const framed = kind === 'aggregate' || name === 'nth_value';
  if (frame && !framed && !isRunningFrame(frame, name)) {
    throw errorAt('WINDOW_FUNCTION_AND_FRAME_MISMATCH', `\`${name}\` has a frame of its own. Remove this one.`, at);
  }
  return steps.window(partitionBy, {
    function: resolved,
    orderBy,
    frame: framed ? frame : undefined,
    ...zoneOf(context.environment.functions),
  });
}

async function resolveRankingCall(call: CallSyntax, context: ExprContext) {
  const args = await resolveArguments(call, context);
  return located(call, () => resolveRanking(call.name, args, call.ignoreNulls ?? false, context.environment.functions));
}

/** The one frame that may be written out for a ranking function. */
function isRunningFrame({ unit, start, end }: Frame<Expr>, name: string): boolean {
  const ownUnit = name === 'cume_dist' ? 'range' : 'rows';
  return name !== 'lag' && name !== 'lead' && unit === ownUnit && start.kind === 'unbounded' && end.kind === 'current';
}

function measuresDistance(offset: DataType, key: DataType): boolean {
  if (key.kind === 'date') return offset.kind === 'int' || isInterval(offset);
  if (isDatetime(key)) return isInterval(offset);
  return isNumeric(key) ? isNumeric(offset) : isInterval(offset) && offset.kind === key.kind;
}

function asDistance(bound: FrameBound<Expr>, other: FrameBound<Expr>): FrameBound<Expr> {
  if (bound.kind !== 'current' || !('offset' in other) || other.offset.kind !== 'literal') return bound;
  const { value, type } = other.offset;
  return { kind: other.kind, offset: literal(typeof value === 'bigint' ? 0n : 0, type) };
}

async function resolveFrame(
  frame: Frame<ExprSyntax>,
  orderBy: readonly SortKey[],
  { at }: CallSyntax,
  context: ExprContext,
): Promise<Frame<Expr>> {
  const mismatch = (message: string) => errorAt('DATATYPE_MISMATCH', message, at);

  /** Also gives the bound's distance ahead of the current row. */
  async function resolveBound(bound: FrameBound<ExprSyntax>, unbounded: number): Promise<[FrameBound<Expr>, number]> {
    if (!('offset' in bound)) return [bound, bound.kind === 'current' ? 0 : unbounded];
    const offset = await resolveExpr(bound.offset, context);
    const { type } = offset;
    const value = isConstant(offset) ? await evaluate(offset, context.environment) : null;
    if (value === null) throw mismatch("A window frame's bound must be a constant that is not NULL.");
    const [key, extra] = orderBy;
    if (frame.unit === 'rows') {
      if (!isIntegral(type)) throw mismatch(`A ROWS frame counts rows, so its bound cannot be ${typeName(type)}.`);
    } else if (!key || extra) {
      throw mismatch('A RANGE frame with a distance needs exactly one ORDER BY key.');
    } else if (!measuresDistance(type, key.expr.type)) {
      throw mismatch(`A RANGE frame over ${typeName(key.expr.type)} cannot have a bound of type ${typeName(type)}.`);
    }
    const size = Number(type.kind === 'decimal' ? toValue(value, type) : value);
    const ahead = bound.kind === 'following' ? size : -size;
    const magnitude = size < 0 ? -(value as number | bigint) : value;
    const kind = size >= 0 ? bound.kind : ahead > 0 ? 'following' : 'preceding';
    return [{ kind, offset: literal(magnitude, type) }, ahead];
  }

  const [start, from] = await resolveBound(frame.start, -Infinity);
  const [end, to] = await resolveBound(frame.end, Infinity);
  if (from > to && 'offset' in start && 'offset' in end) throw mismatch('This window frame starts after it ends.');
  if (frame.unit === 'range' && orderBy.length === 0 && (from !== -Infinity || to !== Infinity)) {
    throw mismatch('A RANGE frame needs an ORDER BY in its window.');
  }
  if (from <= to) return { unit: frame.unit, start, end };
  // An empty frame such as `1 FOLLOWING AND CURRENT ROW`, which DuckDB accepts only with two distances.
  return { unit: frame.unit, start: asDistance(start, end), end: asDistance(end, start) };
}
