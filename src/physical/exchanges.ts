import type { Expr } from '../plan/expression.js';
import type { Settings } from '../settings/settings.js';
import type { JoinKey } from './join-keys.js';
import {
  clusterKey,
  combined,
  fieldsOf,
  fieldsOn,
  greatestCommonDivisor,
  hashPartitioning,
  isStored,
  keyed,
  keyPositions,
  type PartitionField,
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

/** A plan that claims only these fields, which are the ones that its parent relies on. */
function partitionedBy(plan: Physical, fields: readonly PartitionField[]): Physical {
  const own = fieldsOf(plan.partitioning);
  const isSame = own.length === fields.length && own.every((field, i) => field === fields[i]);
  return isSame ? plan : { ...plan, partitioning: keyed(fields) };
}

/** A union of tables with like buckets or folders, seen through any projections, as partitioned by those. */
function withUnitedFields(plan: Physical): Physical {
  if (plan.kind === 'project') {
    const input = withUnitedFields(plan.input);
    return input === plan.input ? plan : { ...plan, input, partitioning: projected(input.partitioning, plan.items) };
  }
  if (plan.kind !== 'union') return plan;
  const [first = [], ...others] = plan.inputs.map(({ partitioning, output }) => {
    const items = plan.output.map((attribute, i) => ({ attribute, value: output[i] ?? attribute }));
    return fieldsOf(projected(partitioning, items)).filter(isStored);
  });
  const united = first.flatMap((field) => {
    const keys = field.keys.map((equals) => equals.slice(0, 1));
    const isAlike = (other: PartitionField): boolean =>
      other.function === field.function &&
      other.count === field.count &&
      other.keys.length === keys.length &&
      keyPositions(other, keys.flat()).every((positions, i) => positions.includes(i));
    const twins = others.flatMap((fields) => fields.find(isAlike) ?? []);
    return twins.length === others.length ? [twins.reduce((a, b) => combined(a, b, keys), field)] : [];
  });
  return partitionedBy(plan, united);
}

/** The input with rows of equal keys together, through an exchange only if they are not already. */
export function clustered(input: Physical, keys: readonly Expr[], settings: Settings): Physical {
  if (keys.length === 0 || input.partitioning.kind === 'single') return gathered(input);
  const united = withUnitedFields(input);
  const fields = fieldsOn(united.partitioning, keys);
  if (fields.length > 0) return partitionedBy(united, fields);
  return exchange(input, hashPartitioning(keys, settings.value('spark.sql.shuffle.partitions')));
}

/** A field of one side that can serve a join. */
interface Offer {
  readonly side: Side;
  readonly field: PartitionField;
  /** For each of its keys, the join keys that it equals. */
  readonly positions: readonly (readonly number[])[];
}

function lineUp(a: Offer, b: Offer, settings: Settings): boolean {
  const [x, y] = [a.field, b.field];
  const sameKeys =
    a.positions.length === b.positions.length &&
    a.positions.every((positions, i) => positions.some((at) => b.positions[i]?.includes(at)));
  const grouped = isStored(x) && isStored(y) && settings.value('spark.sql.bucketing.coalesceBucketsInJoin.enabled');
  const fits = x.count === y.count || (grouped && greatestCommonDivisor(x.count, y.count) > 1);
  return x.function === y.function && sameKeys && fits;
}

/**
 * Both sides of a join with matching rows in matching partitions, exchanging as few sides as will do.
 * Each is left with just the fields that line up, in the same order.
 */
export function coPartition(sides: Sides, joinKeys: readonly JoinKey[], settings: Settings): Sides {
  if (sides.left.partitioning.kind === 'single' && sides.right.partitioning.kind === 'single') return sides;
  const keysOf = (side: Side): Expr[] => joinKeys.map((key) => clusterKey(key[side], key.nullSafe));
  const [left = [], right = []] = SIDES.map((side) =>
    fieldsOn(sides[side].partitioning, keysOf(side)).map(
      (field): Offer => ({ side, field, positions: keyPositions(field, keysOf(side)) }),
    ),
  );
  const areEnough = (offers: readonly Offer[]): boolean =>
    !settings.value('spark.sql.requireAllClusterKeysForCoPartition') ||
    new Set(offers.flatMap(({ positions }) => positions.flat())).size === joinKeys.length;

  const pairs = left.flatMap((a) => {
    const b = right.find((offer) => lineUp(a, offer, settings));
    return b ? [{ left: a, right: b }] : [];
  });
  if (pairs.length > 0 && SIDES.every((side) => areEnough(pairs.map((pair) => pair[side])))) {
    const linedUp = (side: Side): Physical =>
      partitionedBy(
        sides[side],
        pairs.map((pair) => pair[side].field),
      );
    return { left: linedUp('left'), right: linedUp('right') };
  }

  // An exchange can meet Spark's hash, but never Iceberg's buckets or a table's folders.
  const [kept] = [...left, ...right]
    .filter((offer) => offer.field.function === 'spark' && areEnough([offer]))
    .sort((a, b) => Number(isStored(b.field)) - Number(isStored(a.field)) || b.field.count - a.field.count);
  if (!kept) {
    const shuffled = (side: Side): Physical =>
      exchange(sides[side], hashPartitioning(keysOf(side), settings.value('spark.sql.shuffle.partitions')));
    return { left: shuffled('left'), right: shuffled('right') };
  }
  const moved = otherSide(kept.side);
  const keys = kept.positions.flatMap(([at]) => keysOf(moved).filter((_, i) => i === at));
  return {
    ...sides,
    [kept.side]: partitionedBy(sides[kept.side], [kept.field]),
    [moved]: exchange(sides[moved], hashPartitioning(keys, kept.field.count)),
  };
}

/** The fields that a shuffle join's sides share, each with the keys that `keysOf` makes of the two sides' own. */
export function sharedFields(
  { left, right }: Sides,
  keysOf: (left: readonly Expr[], right: readonly Expr[]) => readonly Expr[],
): PartitionField[] {
  return fieldsOf(left.partitioning).flatMap((a, at) => {
    const b = fieldsOf(right.partitioning)[at];
    return b
      ? [
          combined(
            a,
            b,
            a.keys.map((equals, i) => keysOf(equals, b.keys[i] ?? [])),
          ),
        ]
      : [];
  });
}
