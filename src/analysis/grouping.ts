import type { Expr } from '../plan/expression.js';
import { hasSubquery } from '../plan/expression-tree.js';
import { idsOf, substitute } from '../plan/plan-building.js';
import { referencesOf } from '../plan/plan-tree.js';
import type { ExprSyntax } from '../plan/syntax/expression.js';
import type { Grouping, SelectQuery } from '../plan/syntax/query.js';
import { errorAt, sameSyntax } from '../sql/index.js';
import { sameName } from '../values/types.js';
import type { Aggregation } from './aggregation.js';
import type { ExprContext } from './environment.js';
import { parsed, resolveExpr } from './expressions.js';
import { itemAtOrdinal } from './ordering.js';
import type { Column } from './scope.js';
import { type Item, withoutAliases } from './select-items.js';
import { expandStar } from './stars.js';
import type { Steps } from './steps.js';

/** The context of a SELECT's items. */
export type SelectContext = ExprContext & { readonly aggregation: Aggregation; readonly steps: Steps };

function isAggregated(value: Expr, { aggregation }: SelectContext): boolean {
  return referencesOf(value).some((attribute) => aggregation.isAggregate(attribute));
}

function keyFromItem({ name, value }: Item, key: ExprSyntax, context: SelectContext): Expr {
  if (isAggregated(value, context)) {
    const code = key.kind === 'literal' ? 'GROUP_BY_POS_AGGREGATE' : 'GROUP_BY_AGGREGATE';
    throw errorAt(code, `\`${name}\` contains an aggregate function, so it cannot be a key of GROUP BY.`, key.at);
  }
  if (context.steps.behind(value).length === 0) return value;
  const message = `\`${name}\` uses a window function, a generator or another item's alias. Compute it in a subquery to group by it.`;
  throw errorAt('UNSUPPORTED_FEATURE', message, key.at);
}

const isFirstOfItsName = ({ name }: Column, index: number, all: readonly Column[]) =>
  all.findIndex((other) => sameName(other.name, name)) === index;

async function resolveKey(
  key: ExprSyntax,
  query: SelectQuery,
  items: readonly Item[],
  context: SelectContext,
): Promise<Expr[]> {
  if (key.kind === 'star') return expandStar(key, context).map(({ value }) => value);
  const item =
    (query.ordinals ? itemAtOrdinal(key, items, 'GROUP') : undefined) ?? items.find(({ syntax }) => syntax === key);
  if (item) return [keyFromItem(item, key, context)];
  const layers = [...context.layers, items.map(({ column }) => column).filter(isFirstOfItsName)];
  const expr = await resolveExpr(key, {
    ...context,
    clause: 'GROUP BY',
    layers,
    aggregation: undefined,
    steps: undefined,
  });
  // Two subqueries are never equal once resolved, so the text decides.
  const twin = hasSubquery(expr) && items.find(({ syntax }) => sameSyntax(withoutAliases(syntax, context), key));
  if (twin) return [keyFromItem(twin, key, context)];
  const used = idsOf(referencesOf(expr));
  const aliased = items.filter(({ column }) => used.has(column.attribute.id));
  return [
    substitute(expr, new Map(aliased.map((each) => [each.column.attribute.id, keyFromItem(each, key, context)]))),
  ];
}

/** `ALL` means every item without an aggregate only if no column or item has that name. */
function groupingOf(
  { groupBy = { kind: 'keys', keys: [] } }: SelectQuery,
  items: readonly Item[],
  { scope }: SelectContext,
): Grouping {
  const isTaken = [...scope.columns, ...items].some(({ name }) => sameName(name, 'all'));
  return groupBy.kind === 'all' && isTaken ? { kind: 'keys', keys: [{ kind: 'name', parts: ['all'] }] } : groupBy;
}

/** Gives the aggregation its groups. A key may be an expression, or an item's position or alias. */
export async function resolveGrouping(
  query: SelectQuery,
  items: readonly Item[],
  context: SelectContext,
): Promise<void> {
  const groupBy = groupingOf(query, items, context);
  const keys: Expr[] = [];
  if (groupBy.kind === 'all') {
    const plain = items.filter(
      ({ value }) => !isAggregated(value, context) && context.steps.behind(value).length === 0,
    );
    keys.push(...plain.map(({ value }) => value));
  } else {
    for (const key of groupBy.keys) keys.push(...(await resolveKey(parsed(key, context), query, items, context)));
  }
  const constants = items.map(({ value }) => value).filter(({ kind }) => kind === 'literal');
  context.aggregation.groupBy(keys, groupBy.kind === 'sets' ? groupBy.sets : undefined, constants);
}
