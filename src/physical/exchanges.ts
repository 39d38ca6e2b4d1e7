import type { Expr } from '../plan/expression.js';
import type { Settings } from '../settings/settings.js';
import type { JoinKey } from './join-keys.js';
import {
  clusterKey,
  greatestCommonDivisor,
  type HashPartitioning,
  hashPartitioning,
  keepsTogether,
  keyPositions,
  type Partitioning,
  projected,
  SINGLE,
} from './partitioning.js';
import { type Exchange, otherSide, type Physical, SIDES, type Side, type Sides } from './plan.js';

export function exchange(input: Physical, partitioning: Partitioning): Exchange {
  // Moving rows twice in a row is the same as moving them once.
  const source = input.kind === 'exchange' ? input.input : input;
  return { kind: 'exchange', input: source, partitioning, output: input.output, estimate: input.estimate };
}

export function gathered(input: Physical): Physical {
  return input.partitioning.kind === 'single' ? input : exchange(input, SINGLE);
}

/** A union of tables with like buckets, seen through any projections, as partitioned by those buckets. */
function withUnitedBuckets(plan: Physical): Physical {
  if (plan.kind === 'project') {
    const input = withUnitedBuckets(plan.input);
    return input === plan.input ? plan : { ...plan, input, partitioning: projected(input.partitioning, plan.items) };
  }
  if (plan.kind !== 'union') return plan;
  const [first, ...others] = plan.inputs.map(({ partitioning, output }) =>
    projected(
      partitioning,
      plan.output.map((attribute, i) => ({ attribute, value: output[i] ?? attribute })),
    ),
  );
  if (first?.kind !== 'hash' || !first.stored) return plan;
  const keys = first.keys.flatMap((equals) => equals.slice(0, 1));
  const isAlike = (other: Partitioning): boolean =>
    other.kind === 'hash' &&
    other.stored &&
    other.count === first.count &&
    other.keys.length === keys.length &&
    keyPositions(other, keys).every((positions, i) => positions.includes(i));
  return others.every(isAlike) ? { ...plan, partitioning: hashPartitioning(keys, first.count, true) } : plan;
}

/** The input with rows of equal keys together, through an exchange only if they are not already. */
export function clustered(input: Physical, keys: readonly Expr[], settings: Settings): Physical {
  if (keys.length === 0) return gathered(input);
  const united = withUnitedBuckets(input);
  if (keepsTogether(united.partitioning, keys)) return united;
  return exchange(input, hashPartitioning(keys, settings.value('spark.sql.shuffle.partitions')));
}

/** A side's partitioning, where it can serve a join. */
interface Offer {
  readonly side: Side;
  readonly partitioning: HashPartitioning;
  /** For each of its keys, the join keys that it equals. */
  readonly positions: readonly (readonly number[])[];
}

function lineUp(a: Offer, b: Offer, settings: Settings): boolean {
  const sameKeys =
    a.positions.length === b.positions.length &&
    a.positions.every((positions, i) => positions.some((at) => b.positions[i]?.includes(at)));
  const [x, y] = [a.partitioning, b.partitioning];
  const grouped = x.stored && y.stored && settings.value('spark.sql.bucketing.coalesceBucketsInJoin.enabled');
  return sameKeys && (x.count === y.count || (grouped && greatestCommonDivisor(x.count, y.count) > 1));
}

/** Both sides of a join with matching rows in matching partitions, exchanging as few sides as will do. */
export function coPartition(sides: Sides, joinKeys: readonly JoinKey[], settings: Settings): Sides {
  if (sides.left.partitioning.kind === 'single' && sides.right.partitioning.kind === 'single') return sides;
  const keysOf = (side: Side): Expr[] => joinKeys.map((key) => clusterKey(key[side], key.nullSafe));
  const offers = SIDES.flatMap((side): Offer[] => {
    const { partitioning } = sides[side];
    if (partitioning.kind !== 'hash' || !keepsTogether(partitioning, keysOf(side))) return [];
    const positions = keyPositions(partitioning, keysOf(side));
    const usesAllKeys = new Set(positions.flat()).size === joinKeys.length;
    return usesAllKeys || !settings.value('spark.sql.requireAllClusterKeysForCoPartition')
      ? [{ side, partitioning, positions }]
      : [];
  });
  const [first, second] = offers;
  if (first && second && lineUp(first, second, settings)) return sides;

  const [kept] = offers.sort(
    (a, b) =>
      Number(b.partitioning.stored) - Number(a.partitioning.stored) || b.partitioning.count - a.partitioning.count,
  );
  if (!kept) {
    const shuffled = (side: Side): Physical =>
      exchange(sides[side], hashPartitioning(keysOf(side), settings.value('spark.sql.shuffle.partitions')));
    return { left: shuffled('left'), right: shuffled('right') };
  }
  const moved = otherSide(kept.side);
  const keys = kept.positions.flatMap(([at]) => keysOf(moved).filter((_, i) => i === at));
  return { ...sides, [moved]: exchange(sides[moved], hashPartitioning(keys, kept.partitioning.count)) };
}
