// The order in which the kernel can give an operator's rows without sorting them.
import type { Attribute, Expr } from '../../plan/expression.js';
import { sameExpr } from '../../plan/expression-tree.js';
import type { Named } from '../../plan/logical.js';
import { passThrough } from '../../plan/plan-building.js';
import { PRICES } from '../cost.js';
import { distinctValues } from '../distinct-values.js';
import type { JoinKey } from '../join-keys.js';
import { fieldsOn, isBuckets } from '../partitioning.js';
import { type Aggregate, type Join, otherSide, type Physical, SIDES, type Side } from '../plan.js';
import { expectedRows } from '../stages/lookups.js';

/** For each place in the order, the columns that are equal there. */
export type Order = readonly (readonly Attribute[])[];

export function startsWith(order: Order, keys: readonly Expr[]): boolean {
  return keys.every((key, i) => order[i]?.some((column) => sameExpr(column, key)));
}

/** The items, up to the first place in an order that has none, whose values are in that order. */
function inOrder<T>(order: Order, items: readonly T[], read: (item: T) => Expr): T[][] {
  const places = order.map((columns) => items.filter((item) => columns.some((column) => sameExpr(column, read(item)))));
  const end = places.findIndex((found) => found.length === 0);
  return end < 0 ? places : places.slice(0, end);
}

export function renamed(order: Order, items: readonly Named[]): Order {
  return inOrder(order, items, (item) => item.value).map((found) => found.map((item) => item.attribute));
}

export const partitionGroups = (keys: readonly Expr[]): Named[] =>
  keys.flatMap((key) => (key.kind === 'attribute' ? [passThrough(key)] : []));

/**
 * The keys that a merge advances by: those that both sides are sorted on, or else that one is, or else all. They must include the
 * buckets'. Merging on the day alone, say, would try every pair of a day's rows.
 */
export function mergeKeys(join: Join): JoinKey[] {
  const usable = join.keys.filter((key) => !key.nullSafe);
  const [left = [], right = []] = SIDES.map((side) =>
    inOrder(orderOf(join[side]), usable, (key) => key[side]).map(([key]) => key as JoinKey),
  );
  const differ = left.findIndex((key, i) => key !== right[i]);
  const candidates = [differ < 0 ? left : left.slice(0, differ), left, right];
  const isEnough = (keys: readonly JoinKey[]): boolean =>
    fieldsOn(
      join.left.partitioning,
      keys.map((key) => key.left),
    ).some(isBuckets);
  return candidates.find(isEnough) ?? usable;
}

/** The pairs of rows that a merge would make for each row of its sides, where that can be told. */
export function pairsPerRow(join: Join): number {
  const [key, ...others] = mergeKeys(join);
  if (!key || others.length > 0) return 0;
  const values = Math.max(...SIDES.map((side) => distinctValues(join[side], key[side]) ?? Number.POSITIVE_INFINITY));
  const [left, right] = [join.left.estimate.rows, join.right.estimate.rows];
  return (left * right) / values / (left + right || 1);
}

/** A bucket is hashed if its files are sorted by only some of the keys, and testing the others on every pair would cost more. */
export function joinMethod(join: Join): 'merge' | 'hash' | 'broadcast' {
  if (join.strategy === 'BroadcastHashJoin') return 'broadcast';
  const hasMoreKeys = join.keys.filter((key) => !key.nullSafe).length > mergeKeys(join).length;
  return hasMoreKeys && !join.hinted && pairsPerRow(join) * PRICES.testPair > PRICES.hashRow ? 'hash' : 'merge';
}

/** The keys by which a join finds its matches. It tests any others on each pair. */
export const matchedKeys = (join: Join): JoinKey[] =>
  joinMethod(join) === 'merge' ? mergeKeys(join) : join.keys.filter((key) => !key.nullSafe);

/** The side that passes through: the one that is not broadcast or hashed, or whose unmatched rows are kept, or else the larger. */
export function streamedSide(join: Join): Side {
  const { origin, strategy, build, left, right } = join;
  const { type } = origin;
  if (strategy === 'BroadcastHashJoin' && build) return otherSide(build);
  if (type === 'semi' || type === 'anti') return 'left';
  if (joinMethod(join) === 'hash') return expectedRows(right) > expectedRows(left) ? 'right' : 'left';
  if (type === 'left' || type === 'right') return type;
  return right.estimate.rows > left.estimate.rows ? 'right' : 'left';
}

function joinOrder(join: Join): Order {
  const { type } = join.origin;
  const streamed = streamedSide(join);
  const keys = matchedKeys(join);
  const hasCondition = join.residual.length > 0 || keys.length < join.keys.length;
  // Rows that turn out to have no match come late.
  if (type === 'full' || type === otherSide(streamed) || (type === streamed && hasCondition)) return [];
  if (joinMethod(join) !== 'merge') return orderOf(join[streamed]);
  const sides = type === 'inner' ? SIDES : [streamed];
  return keys.map((key) => sides.map((side) => key[side]).filter((value) => value.kind === 'attribute'));
}

/** A grouping needs its input in order only where a key's rows must meet. A partial one saves merging the files. */
export function groupOrder(plan: Aggregate): Order {
  return plan.partial ? [] : renamed(orderOf(plan.input), plan.groups);
}

const orders = new WeakMap<Physical, Order>();

/** Remembered, since each join asks it of its sides several times. */
export function orderOf(plan: Physical): Order {
  const order = orders.get(plan) ?? findOrder(plan);
  orders.set(plan, order);
  return order;
}

function findOrder(plan: Physical): Order {
  switch (plan.kind) {
    case 'scan': {
      const { sortBy } = plan.origin.source.layout;
      return renamed(
        sortBy.map((name) => plan.output.filter((column) => column.name === name)),
        plan.output.map(passThrough),
      );
    }
    case 'filter':
      return orderOf(plan.input);
    case 'project':
      return renamed(orderOf(plan.input), plan.items);
    case 'aggregate':
      return groupOrder(plan);
    case 'window':
      return renamed(orderOf(plan.input), partitionGroups(plan.partitionBy));
    case 'join':
      return joinOrder(plan);
    default:
      return [];
  }
}
