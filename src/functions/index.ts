import { UnshuffleError } from '../errors/error.js';
import type { AggregateCall, Case, Expr, RankingCall } from '../plan/expression.js';
import type { DataType } from '../values/types.js';
import type { AggregateOptions, SplitAggregate } from './aggregates/definition.js';
import { callContext, ENTRIES, type Entry, entryOf } from './catalogue.js';
import type { FunctionContext } from './definition.js';
import { buildCase } from './operators/conditional.js';
import { buildSubscript } from './operators/subscript.js';

export { compileAggregate } from './aggregates/compile.js';
export type { AggregateOptions, SplitAggregate } from './aggregates/definition.js';
export { cast, storeAssign, typedLiteral } from './casts/cast.js';
export { canFail, FAMILIES, isDeterministic, isRandom, propagatesNull } from './catalogue.js';
export { commonType, sameShape } from './coercion.js';
export { compileCondition, compileExpr, compileSortKey } from './compile.js';
export { type CompileContext, type FunctionContext, zoneOf } from './definition.js';
export { registerJavaScriptFunctions } from './javascript.js';
export { refusalOf } from './refusals.js';
export {
  type Batch,
  type BatchResult,
  callUserFunction,
  registerUserFunctions,
  UserFunctions,
} from './user-functions.js';
export { compileWindow } from './windows/compile.js';

/** What kind of function users can call by this name, if any. */
export function functionKind(name: string): Entry['kind'] | undefined {
  const entry = ENTRIES.get(name);
  return entry?.internal ? undefined : entry?.kind;
}

export function functionNames(): string[] {
  return [...ENTRIES.keys()].filter(functionKind).sort();
}

export function resolveScalar(name: string, args: readonly Expr[], context: FunctionContext): Expr {
  return entryOf(name, 'scalar').resolve(args, callContext(name, context));
}

/** For an expansion that may use a value several times: one that is large or random is computed once. */
export function reuse(value: Expr, use: (value: Expr) => Expr, context: FunctionContext): Expr {
  return callContext('let', context).reuse(value, use);
}

/** Operators, keyword forms and DataFrame methods arrive as calls of these. */
const PARTS_OF_SYNTAX = new Set(
  `and array between concat div extract grouping grouping_id ilike in isnan isnotnull isnull like locate ltrim map named_struct negative not or
  positive rlike rtrim session_window shiftleft shiftright shiftrightunsigned struct substr timestampadd timestampdiff trim window`.split(
    /\s+/,
  ),
);

/** As in Spark, a temporary function may hide a built-in one, but here only an ordinary scalar one. */
export function checkReplaceable(name: string): void {
  if (!PARTS_OF_SYNTAX.has(name) && (functionKind(name) ?? 'scalar') === 'scalar') return;
  throw new UnshuffleError(
    'ROUTINE_ALREADY_EXISTS',
    `The built-in \`${name}\` cannot be replaced. Choose another name.`,
  );
}

/** The types of the parameters that the lambda at `position` may declare. Lambdas not yet typed are undefined in `args`. */
export function lambdaParameterTypes(name: string, args: readonly (Expr | undefined)[], position: number): DataType[] {
  const entry = ENTRIES.get(name);
  if (entry?.kind === 'scalar' && entry.lambdaParameters) return entry.lambdaParameters(args, position);
  throw new UnshuffleError('INVALID_LAMBDA_FUNCTION_CALL', `\`${name}\` does not take a lambda.`);
}

const refuseClause = (name: string, clause: string): UnshuffleError =>
  new UnshuffleError('INVALID_SQL_SYNTAX', `\`${name}\` does not take ${clause}.`);

export function resolveAggregate(
  name: string,
  args: readonly Expr[],
  options: AggregateOptions,
  context: FunctionContext,
): AggregateCall {
  const entry = entryOf(name, 'aggregate');
  if (options.ignoreNulls && !entry.skipsNulls) throw refuseClause(name, 'IGNORE NULLS');
  if (options.orderBy?.length && !entry.ordered) throw refuseClause(name, 'WITHIN GROUP');
  return entry.resolve(args, options, callContext(name, context));
}

export function resolveRanking(
  name: string,
  args: readonly Expr[],
  ignoreNulls: boolean,
  context: FunctionContext,
): RankingCall {
  const entry = entryOf(name, 'ranking');
  if (ignoreNulls && !entry.skipsNulls) throw refuseClause(name, 'IGNORE NULLS');
  return { kind: 'ranking', name, ignoreNulls, ...entry.resolve(args, callContext(name, context)) };
}

export function resolveCase(branches: Case['branches'], otherwise: Expr | undefined, context: FunctionContext): Expr {
  return buildCase(branches, otherwise, callContext('CASE', context));
}

export function resolveSubscript(input: Expr, key: Expr, context: FunctionContext): Expr {
  return buildSubscript(input, key, callContext('[]', context));
}

/** An aggregate as partial, then final aggregation, or undefined if it needs all of a group's rows at once. */
export function splitAggregate(call: AggregateCall, context: FunctionContext): SplitAggregate | undefined {
  if (call.distinct || call.orderBy.length > 0) return undefined;
  return entryOf(call.name, 'aggregate').split?.(call, callContext(call.name, context));
}
export { atPosition } from './random.js';
