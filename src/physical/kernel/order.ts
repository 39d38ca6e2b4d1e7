// The order in which the kernel can give an operator's rows without sorting them.
import type { Attribute, Expr } from '../../plan/expression.js';
import { sameExpr } from '../../plan/expression-tree.js';
import type { Named } from '../../plan/logical.js';
import { passThrough } from '../../plan/plan-building.js';
import type { JoinKey } from '../join-keys.js';
import { fieldsOn, isBuckets } from '../partitioning.js';
import { type Aggregate, type Join, otherSide, type Physical, SIDES, type Side } from '../plan.js';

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

/** The side that passes through: the one that is not broadcast, or whose unmatched rows are kept, or else the larger. */
export function streamedSide({ origin: { type }, strategy, build, left, right }: Join): Side {
  if (strategy === 'BroadcastHashJoin' && build) return otherSide(build);
  if (type !== 'inner' && type !== 'full') return type === 'right' ? 'right' : 'left';
  return right.estimate.rows > left.estimate.rows ? 'right' : 'left';
}

function joinOrder(join: Join): Order {
  const { type } = join.origin;
  const streamed = streamedSide(join);
  const keys = join.strategy === 'BroadcastHashJoin' ? join.keys.filter((key) => !key.nullSafe) : mergeKeys(join);
  const hasCondition = join.residual.length > 0 || keys.length < join.keys.length;
  // Rows that turn out to have no match come late.
  if (type === 'full' || (hasCondition && (type === 'left' || type === 'right'))) return [];
  if (join.strategy === 'BroadcastHashJoin') return orderOf(join[streamed]);
  const sides = type === 'inner' ? SIDES : [streamed];
  return keys.map((key) => sides.map((side) => key[side]).filter((value) => value.kind === 'attribute'));
}

/** A grouping needs its input in order only where a key's rows must meet. A partial one saves merging the files. */
export function groupOrder(plan: Aggregate): Order {
  return plan.partial ? [] : renamed(orderOf(plan.input), plan.groups);
}

export function orderOf(plan: Physical): Order {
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
