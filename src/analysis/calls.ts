import { didYouMean } from '../errors/suggest.js';
import {
  functionKind,
  functionNames,
  lambdaParameterTypes,
  refusalOf,
  resolveAggregate,
  resolveScalar,
} from '../functions/index.js';
import { type AggregateCall, type Expr, type Lambda, literal, newAttribute } from '../plan/expression.js';
import type { CallSyntax, ExprSyntax, LambdaSyntax } from '../plan/syntax/expression.js';
import { errorAt } from '../sql/index.js';
import { type DataType, INT } from '../values/types.js';
import { resolveGroupedCall } from './aggregation.js';
import { located } from './environment.js';
import { parsed, resolveCondition, resolveExpr, resolveSortKeys } from './expressions.js';
import { type Column, columnOf, type NamedExpr } from './scope.js';
import type { Site } from './site.js';
import { expandStar, structFrom } from './stars.js';
import { resolveWindowCall } from './windows.js';

/** As opposed to an operator's symbol. */
const isFunctionName = (name: string) => /^\w/.test(name);

export async function resolveCall(call: CallSyntax, site: Site): Promise<Expr> {
  const { name, at } = call;
  if (name === 'grouping' || name === 'grouping_id') return resolveGroupedCall(call, site);
  const kind = name === 'struct' ? 'scalar' : functionKind(name);
  if (!kind) {
    const refusal = refusalOf(name);
    if (refusal) throw errorAt(refusal.code, refusal.message, at);
    const known = functionNames().filter(isFunctionName);
    throw errorAt('UNRESOLVED_ROUTINE', `There is no function named \`${name}\`.${didYouMean(name, known)}`, at);
  }
  if (kind === 'generator') {
    const message = `\`${name}\` gives several rows, so it must be a whole item of SELECT, or stand in FROM or LATERAL VIEW.`;
    throw errorAt('UNSUPPORTED_GENERATOR', message, at);
  }
  if (kind !== 'aggregate') refuseAggregateClauses(call, kind);
  if (call.over) return resolveWindowCall(call, call.over, site);
  if (kind === 'aggregate') return resolveGroupedCall(call, site);
  if (kind === 'ranking') {
    throw errorAt('WINDOW_FUNCTION_WITHOUT_OVER_CLAUSE', `\`${name}\` needs an OVER clause.`, at);
  }
  if (name === 'struct') return structFrom(await resolveFields(call.args, site), site);
  const args = await resolveArguments(call, site);
  return located(call, () => resolveScalar(name, args, site.environment.functions));
}

function refuseAggregateClauses(call: CallSyntax, kind: 'scalar' | 'ranking'): void {
  const clause =
    (call.distinct && 'DISTINCT') ||
    (call.filter && 'FILTER') ||
    (call.withinGroup?.length && 'WITHIN GROUP') ||
    (call.ignoreNulls && kind === 'scalar' && 'IGNORE NULLS');
  if (clause) throw errorAt('INVALID_SQL_SYNTAX', `\`${call.name}\` does not take ${clause}.`, call.at);
}

/** A function's arguments, with stars expanded. Lambdas come last, since their parameters' types depend on the rest. */
export async function resolveArguments(call: CallSyntax, site: Site): Promise<Expr[]> {
  const args: (Expr | undefined)[] = [];
  const lambdas = new Map<number, LambdaSyntax>();
  for (const arg of call.args.map(parsed)) {
    if (arg.kind === 'lambda') lambdas.set(args.push(undefined) - 1, arg);
    else if (arg.kind === 'star' && isFunctionName(call.name))
      args.push(...expandStar(arg, site).map(({ value }) => value));
    else args.push(await resolveExpr(arg, site));
  }
  for (const [position, lambda] of lambdas) {
    const types = located(call, () => lambdaParameterTypes(call.name, args, position));
    args[position] = await resolveLambda(lambda, types, site);
  }
  return args.filter((arg) => arg !== undefined);
}

async function resolveLambda(lambda: LambdaSyntax, types: readonly DataType[], site: Site): Promise<Lambda> {
  const invalid = (message: string) => errorAt('INVALID_LAMBDA_FUNCTION_CALL', message, lambda.at);
  if (new Set(lambda.parameters.map((name) => name.toLowerCase())).size < lambda.parameters.length) {
    throw invalid("A lambda's parameters must have different names.");
  }
  const parameters = lambda.parameters.map((name, index) => {
    const type = types[index];
    if (!type) throw invalid(`This lambda has ${lambda.parameters.length} parameters but is given ${types.length}.`);
    return newAttribute(name, type);
  });
  const layer = parameters.map((parameter): Column => ({ ...columnOf(parameter), role: 'lambdaParameter' }));
  const body = await resolveExpr(lambda.body, {
    ...site,
    layers: [layer, ...site.layers],
    within: site.within ?? 'lambda',
  });
  return { kind: 'lambda', parameters, body, type: body.type };
}

function fieldName(arg: ExprSyntax): string | undefined {
  if (arg.kind === 'name') return arg.parts.at(-1);
  if (arg.kind === 'alias') return arg.names[0];
  const key = arg.kind === 'subscript' && arg.key.kind === 'literal' ? arg.key.value : undefined;
  return typeof key === 'string' ? key : undefined;
}

async function resolveFields(args: readonly ExprSyntax[], site: Site): Promise<NamedExpr[]> {
  const fields: NamedExpr[] = [];
  for (const arg of args.map(parsed)) {
    if (arg.kind === 'star') fields.push(...expandStar(arg, site));
    else fields.push({ name: fieldName(arg) ?? `col${fields.length + 1}`, value: await resolveExpr(arg, site) });
  }
  return fields;
}

export function isCountOfRows({ name, args, distinct }: CallSyntax): boolean {
  const [arg, extra] = args.map(parsed);
  return name === 'count' && !distinct && !extra && arg?.kind === 'star' && arg.qualifier.length === 0;
}

export async function resolveAggregateCall(call: CallSyntax, site: Site): Promise<AggregateCall> {
  const args = isCountOfRows(call) ? [literal(1, INT)] : await resolveArguments(call, site);
  const filterSite = { ...site, clause: 'FILTER' };
  const options = {
    distinct: call.distinct ?? false,
    ignoreNulls: call.ignoreNulls ?? false,
    filter: call.filter && (await resolveCondition(call.filter, filterSite, 'INVALID_AGGREGATE_FILTER')),
    orderBy: await resolveSortKeys(call.withinGroup ?? [], site),
  };
  return located(call, () => resolveAggregate(call.name, args, options, site.environment.functions));
}
