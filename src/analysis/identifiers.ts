import type { ExprSyntax } from '../plan/syntax/expression.js';
import { errorAt, type Identifiers, identifierArguments } from '../sql/index.js';
import { evaluate, isConstant } from './constants.js';
import type { Environment } from './environment.js';
import { contextWithoutColumns } from './expr-context.js';
import { resolveExpr } from './expressions.js';

async function textOf(argument: ExprSyntax, environment: Environment): Promise<string> {
  const expr = await resolveExpr(argument, contextWithoutColumns('IDENTIFIER', { ...environment, outer: undefined }));
  const value = expr.type.kind === 'string' && isConstant(expr) ? await evaluate(expr, environment) : null;
  if (typeof value === 'string') return value;
  throw errorAt('NOT_A_CONSTANT_STRING', 'IDENTIFIER takes a constant string that is not NULL.', argument.at);
}

/** Works out what each `IDENTIFIER(...)` in some SQL says, which its parser needs to know. */
export async function resolveIdentifiers(text: string, environment: Environment): Promise<Identifiers> {
  const identifiers = new Map<number, string>();
  for (const [offset, argument] of identifierArguments(text))
    identifiers.set(offset, await textOf(argument, environment));
  return identifiers;
}
