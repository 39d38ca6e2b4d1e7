import { lambdaParameterTypes } from '../functions/index.js';
import { type Expr, type Lambda, newAttribute } from '../plan/expression.js';
import type { CallSyntax, LambdaSyntax } from '../plan/syntax/expression.js';
import { errorAt } from '../sql/index.js';
import type { DataType } from '../values/types.js';
import type { ExprContext } from './environment.js';
import { located } from './environment.js';
import { parsed, resolveExpr } from './expressions.js';
import { type Column, columnOf } from './scope.js';
import { expandStar } from './stars.js';

/** As opposed to an operator's symbol. */
export const isFunctionName = (name: string) => /^\w/.test(name);

/** A function's arguments, with stars expanded. Lambdas come last, since their parameters' types depend on the rest. */
export async function resolveArguments(call: CallSyntax, context: ExprContext): Promise<Expr[]> {
  const args: (Expr | undefined)[] = [];
  const lambdas = new Map<number, LambdaSyntax>();
  for (const arg of call.args.map((each) => parsed(each, context))) {
    if (arg.kind === 'lambda') lambdas.set(args.push(undefined) - 1, arg);
    else if (arg.kind === 'star' && isFunctionName(call.name))
      args.push(...expandStar(arg, context).map(({ value }) => value));
    else args.push(await resolveExpr(arg, context));
  }
  for (const [position, lambda] of lambdas) {
    const types = located(call, () => lambdaParameterTypes(call.name, args, position));
    args[position] = await resolveLambda(lambda, types, context);
  }
  return args.filter((arg) => arg !== undefined);
}

async function resolveLambda(lambda: LambdaSyntax, types: readonly DataType[], context: ExprContext): Promise<Lambda> {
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
    ...context,
    layers: [layer, ...context.layers],
    within: context.within ?? 'lambda',
  });
  return { kind: 'lambda', parameters, body, type: body.type };
}

export function isCountOfRows({ name, args, distinct }: CallSyntax, context: ExprContext): boolean {
  const [arg, extra] = args.map((each) => parsed(each, context));
  return name === 'count' && !distinct && !extra && arg?.kind === 'star' && arg.qualifier.length === 0;
}
