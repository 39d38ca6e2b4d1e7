import { cast, resolveCase, resolveSubscript, typedLiteral } from '../functions/index.js';
import { type Expr, literal, type SortKey } from '../plan/expression.js';
import type { ExprSyntax, NameSyntax, ParameterSyntax, SortKeySyntax } from '../plan/syntax/expression.js';
import { errorAt, parseExpression } from '../sql/index.js';
import { BOOLEAN, isNumeric, isOrderable, typeName } from '../values/types.js';
import { resolveCall } from './calls.js';
import { spell } from './column-names.js';
import { inOrder, located } from './environment.js';
import { checkExpressionDepth } from './limits.js';
import { findName, type Reference, unresolvedName } from './names.js';
import type { Site } from './site.js';
import { resolveSubquery } from './subqueries.js';

/** Functions that may be called without parentheses, unless a column has their name. */
const BARE_FUNCTIONS = new Map([
  ['current_date', 'current_date'],
  ['current_timestamp', 'current_timestamp'],
  ['current_user', 'current_user'],
  ['session_user', 'session_user'],
  ['user', 'current_user'],
  ['grouping__id', 'grouping_id'],
]);

const parsedTexts = new WeakMap<ExprSyntax, ExprSyntax>();

/** The expression that a piece of SQL text stands for, and always the same object for the same piece. */
export function parsed(syntax: ExprSyntax): ExprSyntax {
  if (syntax.kind !== 'sql') return syntax;
  const known = parsedTexts.get(syntax) ?? parseExpression(syntax.text);
  parsedTexts.set(syntax, known);
  return known;
}

export async function resolveExpr(syntax: ExprSyntax, site: Site): Promise<Expr> {
  const expr = await resolveNode(syntax, site);
  site.environment.analysis.types.set(syntax, expr.type);
  return expr;
}

function isNegatedInside(syntax: ExprSyntax, { negated = false }: Site): boolean {
  if (syntax.kind !== 'call') return negated && (syntax.kind === 'subquery' || syntax.kind === 'sql');
  return syntax.name === 'not' ? !negated : negated && (syntax.name === 'and' || syntax.name === 'or');
}

async function resolveNode(syntax: ExprSyntax, around: Site): Promise<Expr> {
  if (syntax.kind === 'literal') return literal(syntax.value, syntax.type);
  if (syntax.kind === 'name') return (await resolveName(syntax, around)).value;
  const site = { ...around, depth: around.depth + 1, negated: isNegatedInside(syntax, around) };
  checkExpressionDepth(site.depth, syntax);
  const { functions } = site.environment;
  switch (syntax.kind) {
    case 'call':
      return resolveCall(syntax, site);
    case 'typedText':
      return located(syntax, () => typedLiteral(syntax.text, syntax.type, functions));
    case 'parameter':
      return resolveParameter(syntax, site);
    case 'cast': {
      const input = await resolveExpr(syntax.input, site);
      return located(syntax, () => cast(input, syntax.type, functions, syntax.mode));
    }
    case 'case': {
      const branches = await inOrder(syntax.branches, async ({ when, result }) => ({
        when: await resolveExpr(when, site),
        result: await resolveExpr(result, site),
      }));
      const otherwise = syntax.otherwise && (await resolveExpr(syntax.otherwise, site));
      return located(syntax, () => resolveCase(branches, otherwise, functions));
    }
    case 'subscript': {
      const input = await resolveExpr(syntax.input, site);
      const key = await resolveExpr(syntax.key, site);
      return located(syntax, () => resolveSubscript(input, key, functions));
    }
    case 'subquery':
      return resolveSubquery(syntax, site);
    case 'alias':
      return resolveExpr(syntax.input, site);
    case 'sql':
      return resolveExpr(parsed(syntax), site);
    case 'star':
      throw errorAt('INVALID_USAGE_OF_STAR_OR_REGEX', `\`*\` cannot stand here in ${site.clause}.`, syntax.at);
    case 'lambda': {
      const message = 'A lambda can only be an argument of a function that takes one, such as `transform`.';
      throw errorAt('INVALID_LAMBDA_FUNCTION_CALL', message, syntax.at);
    }
  }
}

export function resolveAll(list: readonly ExprSyntax[], site: Site): Promise<Expr[]> {
  return inOrder(list, (syntax) => resolveExpr(syntax, site));
}

export async function resolveName(name: NameSyntax, site: Site): Promise<Reference> {
  const reference = findName(name, site);
  if (reference) return reference;
  const bare = BARE_FUNCTIONS.get(name.parts.join('.').toLowerCase());
  if (!bare) throw unresolvedName(name, site);
  site.environment.analysis.spellings.set(name, `${bare}()`);
  return { value: await resolveCall({ kind: 'call', name: bare, args: [], at: name.at }, site) };
}

async function resolveParameter(parameter: ParameterSyntax, site: Site): Promise<Expr> {
  const { key, at } = parameter;
  const { parameters = {}, analysis } = site.environment;
  const bound = Object.hasOwn(parameters, key) && Array.isArray(parameters) === (typeof key === 'number');
  const syntax: ExprSyntax | undefined = bound ? Reflect.get(parameters, key) : undefined;
  if (!syntax) {
    const message =
      typeof key === 'number'
        ? `Parameter number ${key + 1} has no value. Pass it in an array after the SQL.`
        : `Parameter :${key} has no value. Pass it in an object after the SQL, or to the command as --param ${key}=...`;
    throw errorAt('UNBOUND_SQL_PARAMETER', message, at);
  }
  const value = await resolveExpr(syntax, { ...site, layers: [] });
  analysis.spellings.set(parameter, spell(syntax, site));
  return value;
}

export async function resolveCondition(syntax: ExprSyntax, site: Site, code = 'DATATYPE_MISMATCH'): Promise<Expr> {
  const condition = await resolveExpr(syntax, site);
  const { type } = condition;
  const converts = type.kind === 'void' || (site.clause === 'HAVING' && (isNumeric(type) || type.kind === 'string'));
  if (type.kind === 'boolean' || converts) return cast(condition, BOOLEAN, site.environment.functions);
  const message = `The condition of ${site.clause} is ${typeName(type)}, not boolean. Compare it with something.`;
  throw errorAt(code, message, syntax.at);
}

export function sortKey({ expr: syntax, descending, nullsFirst }: SortKeySyntax, expr: Expr): SortKey {
  if (isOrderable(expr.type)) return { expr, descending, nullsFirst };
  const message = `Values of type ${typeName(expr.type)} have no order. Sort by \`map_entries\` of the map instead.`;
  throw errorAt('DATATYPE_MISMATCH', message, syntax.at);
}

export function resolveSortKeys(keys: readonly SortKeySyntax[], site: Site): Promise<SortKey[]> {
  return inOrder(keys, async (key) => sortKey(key, await resolveExpr(key.expr, site)));
}
