import type { SortKey } from '../plan/expression.js';
import type { ExprSyntax } from '../plan/syntax/expression.js';
import type { SelectQuery, Transformation } from '../plan/syntax/query.js';
import { errorAt } from '../sql/index.js';
import { sameName, typeName } from '../values/types.js';
import { evaluate, isConstant } from './constants.js';
import type { ExprContext } from './environment.js';
import { type Environment, inOrder } from './environment.js';
import { contextIn, deepContextIn } from './expr-context.js';
import { parsed, resolveExpr, sortKey } from './expressions.js';
import { matchIn } from './names.js';
import type { Column, Scope } from './scope.js';
import { Steps } from './steps.js';

export type SortQuery = Extract<Transformation, { kind: 'sort' }>;

/** The item that a key such as the `2` of `ORDER BY 2` stands for, if the key is a position. */
export function itemAtOrdinal<T>(key: ExprSyntax, items: readonly T[], clause: 'GROUP' | 'ORDER'): T | undefined {
  if (key.kind !== 'literal' || key.type.kind !== 'int' || key.value === null) return undefined;
  const item = items[Number(key.value) - 1];
  if (item) return item;
  const message = `${clause} BY position ${key.value} is not in the select list, which has ${items.length} items.`;
  throw errorAt(`${clause}_BY_POS_OUT_OF_RANGE`, message, key.at);
}

function meansAll(key: ExprSyntax, { layers }: ExprContext): boolean {
  return key.kind === 'name' && sameName(key.parts.join('.'), 'all') && !layers.some((layer) => matchIn(layer, key));
}

export async function resolveOrder(
  sort: SortQuery,
  columns: readonly Column[],
  context: ExprContext,
): Promise<SortKey[]> {
  const [only, second] = sort.keys;
  if (only && !second && meansAll(only.expr, context)) return columns.map(({ attribute }) => sortKey(only, attribute));
  return inOrder(sort.keys, async (key) => {
    const numbered = sort.ordinals ? itemAtOrdinal(parsed(key.expr, context), columns, 'ORDER') : undefined;
    return sortKey(key, numbered?.attribute ?? (await resolveExpr(key.expr, context)));
  });
}

/** A sort within partitions is done as a whole sort, which is one of the orders that it allows. */
export async function sortScope(
  sort: SortQuery,
  input: Scope,
  environment: Environment,
  windows?: SelectQuery['windows'],
): Promise<Scope> {
  const steps = new Steps();
  const keys = await resolveOrder(sort, input.columns, {
    ...deepContextIn(input, 'ORDER BY', environment),
    steps,
    windows,
  });
  return keys.length === 0 ? input : { ...input, plan: { kind: 'sort', input: steps.applyTo(input.plan), keys } };
}

async function rowCount(syntax: ExprSyntax, context: ExprContext): Promise<number> {
  const { clause, environment } = context;
  const invalid = (problem: string) =>
    errorAt('INVALID_LIMIT_LIKE_EXPRESSION', `${clause} needs a constant INT of 0 or more, not ${problem}.`, syntax.at);
  const expr = await resolveExpr(syntax, context);
  if (!isConstant(expr)) throw invalid('a value that varies');
  if (expr.type.kind !== 'int') throw invalid(typeName(expr.type));
  const count = await evaluate(expr, environment);
  if (typeof count !== 'number' || count < 0) throw invalid(String(count));
  return count;
}

export async function limitScope(
  query: Extract<Transformation, { kind: 'limit' }>,
  input: Scope,
  environment: Environment,
): Promise<Scope> {
  const count = query.count && (await rowCount(query.count, contextIn(input, 'LIMIT', environment)));
  const offset = query.offset ? await rowCount(query.offset, contextIn(input, 'OFFSET', environment)) : 0;
  if (count === undefined && offset === 0) return input;
  return { ...input, plan: { kind: 'limit', input: input.plan, count, offset } };
}
