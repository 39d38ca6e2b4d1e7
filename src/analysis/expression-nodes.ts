import { cast, resolveCase, resolveSubscript, typedLiteral } from '../functions/index.js';
import { type Expr, literal } from '../plan/expression.js';
import type { ExprSyntax, ParameterSyntax } from '../plan/syntax/expression.js';
import { errorAt } from '../sql/index.js';
import { resolveCall } from './calls.js';
import { asWritten } from './canonical.js';
import { spell } from './column-names.js';
import type { ExprContext } from './environment.js';
import { inOrder, located } from './environment.js';
import { parsed, resolveExpr, resolveName } from './expressions.js';
import { checkExpressionDepth } from './limits.js';
import { resolveSubquery } from './subqueries.js';

function isNegatedInside(syntax: ExprSyntax, { negated = false }: ExprContext): boolean {
  if (syntax.kind !== 'call') return negated && (syntax.kind === 'subquery' || syntax.kind === 'sql');
  return syntax.name === 'not' ? !negated : negated && (syntax.name === 'and' || syntax.name === 'or');
}

export async function resolveNode(syntax: ExprSyntax, around: ExprContext): Promise<Expr> {
  if (syntax.kind === 'literal') return literal(syntax.value, syntax.type);
  if (syntax.kind === 'name') return (await resolveName(syntax, around)).value;
  const context = { ...around, depth: around.depth + 1, negated: isNegatedInside(syntax, around) };
  checkExpressionDepth(context.depth, syntax);
  const { functions } = context.environment;
  switch (syntax.kind) {
    case 'call':
      return resolveCall(syntax, context);
    case 'typedText':
      return located(syntax, () => typedLiteral(syntax.text, syntax.type, functions));
    case 'parameter':
      return resolveParameter(syntax, context);
    case 'cast': {
      const input = await resolveExpr(syntax.input, context);
      const { type, mode } = syntax;
      const resolved = located(syntax, () => cast(input, type, functions, mode));
      return asWritten(resolved, { kind: 'cast', input, type, mode }, context.hasGroupingSets);
    }
    case 'case': {
      const branches = await inOrder(syntax.branches, async ({ when, result }) => ({
        when: await resolveExpr(when, context),
        result: await resolveExpr(result, context),
      }));
      const otherwise = syntax.otherwise && (await resolveExpr(syntax.otherwise, context));
      return located(syntax, () => resolveCase(branches, otherwise, functions));
    }
    case 'subscript': {
      const input = await resolveExpr(syntax.input, context);
      const key = await resolveExpr(syntax.key, context);
      return located(syntax, () => resolveSubscript(input, key, functions));
    }
    case 'subquery':
      return resolveSubquery(syntax, context);
    case 'alias':
      if (syntax.isArgumentName) {
        const message = 'Only a function made with CREATE FUNCTION takes named arguments. Pass these in order.';
        throw errorAt('UNSUPPORTED_FEATURE', message, syntax.at);
      }
      return resolveExpr(syntax.input, context);
    case 'sql':
      return resolveExpr(parsed(syntax, context), context);
    case 'star':
      throw errorAt('INVALID_USAGE_OF_STAR_OR_REGEX', `\`*\` cannot stand here in ${context.clause}.`, syntax.at);
    case 'lambda': {
      const message = 'A lambda can only be an argument of a function that takes one, such as `transform`.';
      throw errorAt('INVALID_LAMBDA_FUNCTION_CALL', message, syntax.at);
    }
  }
}

async function resolveParameter(parameter: ParameterSyntax, context: ExprContext): Promise<Expr> {
  const { key, at } = parameter;
  const { parameters = {}, analysis } = context.environment;
  const bound = Object.hasOwn(parameters, key) && Array.isArray(parameters) === (typeof key === 'number');
  const syntax: ExprSyntax | undefined = bound ? Reflect.get(parameters, key) : undefined;
  if (!syntax) {
    const message =
      typeof key === 'number'
        ? `Parameter number ${key + 1} has no value. Pass it in an array after the SQL.`
        : `Parameter :${key} has no value. Pass it in an object after the SQL, or to the command as --param ${key}=...`;
    throw errorAt('UNBOUND_SQL_PARAMETER', message, at);
  }
  const value = await resolveExpr(syntax, { ...context, layers: [] });
  analysis.spellings.set(parameter, spell(syntax, context));
  return value;
}
