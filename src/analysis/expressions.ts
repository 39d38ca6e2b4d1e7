import { cast } from '../functions/index.js';
import type { Expr, SortKey } from '../plan/expression.js';
import type { ExprSyntax, NameSyntax, SortKeySyntax } from '../plan/syntax/expression.js';
import { errorAt, parseExpression } from '../sql/index.js';
import { BOOLEAN, isNumeric, isOrderable, typeName } from '../values/types.js';
import type { ExprContext } from './environment.js';
import { inOrder } from './environment.js';
import { findName, type Reference, unresolvedName } from './names.js';

/** Functions that may be called without parentheses, unless a column of the same query has their name. */
const BARE_FUNCTIONS = new Map([
  ['current_date', 'current_date'],
  ['current_time', 'current_time'],
  ['current_timestamp', 'current_timestamp'],
  ['current_user', 'current_user'],
  ['session_user', 'session_user'],
  ['user', 'current_user'],
  ['grouping__id', 'grouping_id'],
]);

/** The expression that a piece of SQL text stands for, and always the same object for the same piece. */
export function parsed(syntax: ExprSyntax, { environment }: ExprContext): ExprSyntax {
  if (syntax.kind !== 'sql') return syntax;
  const { parsedTexts } = environment.analysis;
  const known = parsedTexts.get(syntax) ?? parseExpression(syntax.text);
  parsedTexts.set(syntax, known);
  return known;
}

export async function resolveExpr(syntax: ExprSyntax, context: ExprContext): Promise<Expr> {
  const key = context.within ? undefined : await context.asKey?.(syntax);
  const expr = key ?? (await context.environment.analysis.resolveNode(syntax, context));
  context.environment.analysis.types.set(syntax, expr.type);
  const isComputed = syntax.kind === 'call' || syntax.kind === 'cast' || syntax.kind === 'case';
  return isComputed && expr.kind === 'literal' ? { ...expr, folded: true } : expr;
}

export function resolveAll(list: readonly ExprSyntax[], context: ExprContext): Promise<Expr[]> {
  return inOrder(list, (syntax) => resolveExpr(syntax, context));
}

export async function resolveName(name: NameSyntax, context: ExprContext): Promise<Reference> {
  const reference = findName(name, context);
  const bare = BARE_FUNCTIONS.get(name.parts.join('.').toLowerCase());
  // Such a function comes before an earlier item's alias and an outer query's column.
  if (reference && (reference.column || !bare)) return reference;
  if (!bare) throw unresolvedName(name, context);
  context.environment.analysis.spellings.set(name, `${bare}()`);
  return { value: await resolveExpr({ kind: 'call', name: bare, args: [], at: name.at }, context) };
}

export async function resolveCondition(
  syntax: ExprSyntax,
  context: ExprContext,
  code = 'DATATYPE_MISMATCH',
): Promise<Expr> {
  const condition = await resolveExpr(syntax, context);
  const { type } = condition;
  const converts = type.kind === 'void' || (context.clause === 'HAVING' && (isNumeric(type) || type.kind === 'string'));
  if (type.kind === 'boolean' || converts) return cast(condition, BOOLEAN, context.environment.functions);
  const message = `The condition of ${context.clause} is ${typeName(type)}, not boolean. Compare it with something.`;
  throw errorAt(code, message, syntax.at);
}

export function sortKey({ expr: syntax, descending, nullsFirst }: SortKeySyntax, expr: Expr): SortKey {
  if (isOrderable(expr.type)) return { expr, descending, nullsFirst };
  const message = `Values of type ${typeName(expr.type)} have no order. Sort by \`map_entries\` of the map instead.`;
  throw errorAt('DATATYPE_MISMATCH', message, syntax.at);
}

export function resolveSortKeys(keys: readonly SortKeySyntax[], context: ExprContext): Promise<SortKey[]> {
  return inOrder(keys, async (key) => sortKey(key, await resolveExpr(key.expr, context)));
}
