import { didYouMean } from '../errors/suggest.js';
import { functionKind, functionNames, isRandom, refusalOf, resolveScalar } from '../functions/index.js';
import { type Expr, literal } from '../plan/expression.js';
import type { CallSyntax, ExprSyntax } from '../plan/syntax/expression.js';
import { errorAt } from '../sql/index.js';
import { BIGINT } from '../values/types.js';
import { resolveGroupedCall } from './aggregate-calls.js';
import { isFunctionName, resolveArguments } from './arguments.js';
import { asWritten } from './canonical.js';
import type { ExprContext } from './environment.js';
import { located } from './environment.js';
import { parsed, resolveExpr } from './expressions.js';
import { resolveInputFileName } from './file-columns.js';
import { findRoutine, resolveRoutineCall } from './routines.js';
import type { NamedExpr } from './scope.js';
import { expandStar, structFrom } from './stars.js';
import { isTimeWindow, timeWindowOf } from './time-windows.js';
import { resolveWindowCall } from './windows.js';

export async function resolveCall(call: CallSyntax, context: ExprContext): Promise<Expr> {
  const { name, at } = call;
  if (name === 'grouping' || name === 'grouping_id') return resolveGroupedCall(call, context);
  if (name === 'input_file_name' && !call.over) return resolveInputFileName(call, context);
  const routine = await findRoutine(call, context.environment);
  if (routine) {
    refuseAggregateClauses(call, 'scalar');
    if (call.over)
      throw errorAt(
        routine.kind === 'sql' ? 'UNSUPPORTED_SQL_UDF_USAGE' : 'UNSUPPORTED_EXPR_FOR_WINDOW',
        `\`${name}\` is neither an aggregate nor a window function.`,
        at,
      );
    return resolveRoutineCall(routine, call, context);
  }
  const kind = name === 'struct' ? 'scalar' : functionKind(name);
  if (!kind) {
    const refusal = refusalOf(name);
    if (refusal) throw errorAt(refusal.code, refusal.message, at);
    const known = [
      ...functionNames().filter(isFunctionName),
      ...(await context.environment.analysis.context.routineNames()),
    ];
    throw errorAt('UNRESOLVED_ROUTINE', `There is no function named \`${name}\`.${didYouMean(name, known)}`, at);
  }
  if (kind === 'generator') {
    const message = `\`${name}\` gives several rows, so it must be a whole item of SELECT, or stand in FROM or LATERAL VIEW.`;
    throw errorAt(context.clause === 'RETURN' ? 'USER_DEFINED_FUNCTIONS' : 'UNSUPPORTED_GENERATOR', message, at);
  }
  if (kind !== 'aggregate') refuseAggregateClauses(call, kind);
  if (call.over) return resolveWindowCall(call, call.over, context);
  if (kind === 'aggregate') return resolveGroupedCall(call, context);
  if (kind === 'ranking') {
    throw errorAt('WINDOW_FUNCTION_WITHOUT_OVER_CLAUSE', `\`${name}\` needs an OVER clause.`, at);
  }
  if (isTimeWindow(name)) return timeWindowOf(call, context);
  if (name === 'struct') return structFrom(await resolveFields(call.args, context), context);
  const args =
    isRandom(name) && call.args.length === 0 ? [seedFor(call, context)] : await resolveArguments(call, context);
  const resolved = located(call, () => resolveScalar(name, args, context.environment.functions));
  return asWritten(resolved, { kind: 'call', name, args, type: resolved.type }, context.hasGroupingSets);
}

function seedFor(call: CallSyntax, { environment }: ExprContext): Expr {
  return literal(call.seed === undefined ? environment.seeds.of(call) : BigInt(call.seed), BIGINT);
}

function refuseAggregateClauses(call: CallSyntax, kind: 'scalar' | 'ranking'): void {
  const clause =
    (call.distinct && 'DISTINCT') ||
    (call.filter && 'FILTER') ||
    (call.withinGroup?.length && 'WITHIN GROUP') ||
    (call.ignoreNulls && kind === 'scalar' && 'IGNORE NULLS');
  if (clause) throw errorAt('INVALID_SQL_SYNTAX', `\`${call.name}\` does not take ${clause}.`, call.at);
}

function fieldName(arg: ExprSyntax): string | undefined {
  if (arg.kind === 'name') return arg.parts.at(-1);
  if (arg.kind === 'alias') return arg.names[0];
  const key = arg.kind === 'subscript' && arg.key.kind === 'literal' ? arg.key.value : undefined;
  return typeof key === 'string' ? key : undefined;
}

async function resolveFields(args: readonly ExprSyntax[], context: ExprContext): Promise<NamedExpr[]> {
  const fields: NamedExpr[] = [];
  for (const arg of args.map((each) => parsed(each, context))) {
    if (arg.kind === 'star') fields.push(...expandStar(arg, context));
    else fields.push({ name: fieldName(arg) ?? `col${fields.length + 1}`, value: await resolveExpr(arg, context) });
  }
  return fields;
}
