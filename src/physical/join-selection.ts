import type { Join, JoinHint, JoinType } from '../plan/logical.js';
import type { Settings } from '../settings/settings.js';
import { type JoinStrategy, otherSide, type Physical, SIDES, type Side } from './plan.js';

export interface JoinChoice {
  readonly strategy: JoinStrategy;
  readonly build?: Side | undefined;
  /** The hint that decided it, if one did. */
  readonly followed?: JoinHint | undefined;
}

export interface JoinInputs {
  readonly join: Join;
  readonly left: Physical;
  readonly right: Physical;
  readonly hasKeys: boolean;
  /** Sides that were tried and proved too large or too slow to broadcast. */
  readonly unbroadcastable: readonly Side[];
  readonly settings: Settings;
}

/** Whether every task may hold all of this side. It may not if its unmatched rows are kept, since no one task knows them. */
export function canReplicate(type: JoinType, side: Side): boolean {
  return side === 'left' ? type === 'inner' || type === 'right' : type !== 'right' && type !== 'full';
}

export function canHash(type: JoinType, side: Side): boolean {
  return side === 'right' || (type !== 'semi' && type !== 'anti');
}

export function hintOn(join: Join, side: Side): JoinHint | undefined {
  return side === 'left' ? join.leftHint : join.rightHint;
}

/** Spark's order of preference: hints first (BROADCAST, MERGE, SHUFFLE_HASH, SHUFFLE_REPLICATE_NL), then sizes. */
export function chooseJoin(inputs: JoinInputs): JoinChoice {
  const { join, hasKeys, unbroadcastable, settings } = inputs;
  const size = (side: Side): number => inputs[side].estimate.plannedBytes;
  const smaller: Side = size('right') <= size('left') ? 'right' : 'left';
  const threshold = settings.value('spark.sql.autoBroadcastJoinThreshold');
  const isSmall = (side: Side): boolean => size(side) <= threshold;
  const hinted = (hint: JoinHint) => (side: Side) => hintOn(join, side) === hint;
  const building = (
    strategy: JoinStrategy,
    preferred: Side,
    allowed: (side: Side) => boolean,
  ): JoinChoice | undefined => {
    const build = [preferred, otherSide(preferred)].find(allowed);
    return build && { strategy, build };
  };
  const following = (followed: JoinHint, choice: JoinChoice | undefined | false): JoinChoice | undefined =>
    choice && SIDES.some(hinted(followed)) ? { ...choice, followed } : undefined;
  const fits = (side: Side): boolean => !unbroadcastable.includes(side);
  const cartesian: JoinChoice = { strategy: 'CartesianProduct' };
  const hintedCartesian = following('shuffle_replicate_nl', join.type === 'inner' && cartesian);

  if (join.nullAware) {
    const choice: JoinChoice = { strategy: fits('right') ? 'BroadcastHashJoin' : 'ShuffledHashJoin', build: 'right' };
    return following('broadcast', fits('right') && join.rightHint === 'broadcast' && choice) ?? choice;
  }

  if (!hasKeys) {
    const desired = join.type === 'inner' || join.type === 'full' ? smaller : join.type === 'right' ? 'left' : 'right';
    const loop = (wanted: (side: Side) => boolean): JoinChoice | undefined =>
      building('BroadcastNestedLoopJoin', desired, (side) => fits(side) && wanted(side));
    return (
      following('broadcast', loop(hinted('broadcast'))) ??
      hintedCartesian ??
      loop(isSmall) ??
      loop((side) => join.type !== 'inner' && side === desired) ??
      cartesian
    );
  }

  const broadcast = (wanted: (side: Side) => boolean): JoinChoice | undefined =>
    building('BroadcastHashJoin', smaller, (side) => canReplicate(join.type, side) && fits(side) && wanted(side));
  const hash = (wanted: (side: Side) => boolean): JoinChoice | undefined =>
    building('ShuffledHashJoin', smaller, (side) => canHash(join.type, side) && wanted(side));
  const isMuchSmaller = (side: Side): boolean =>
    !settings.value('spark.sql.join.preferSortMergeJoin') &&
    size(side) < threshold * settings.value('spark.sql.shuffle.partitions') &&
    size(side) * 3 <= size(otherSide(side));
  const merge: JoinChoice = { strategy: 'SortMergeJoin' };
  return (
    following('broadcast', broadcast(hinted('broadcast'))) ??
    following('merge', merge) ??
    following('shuffle_hash', hash(hinted('shuffle_hash'))) ??
    hintedCartesian ??
    broadcast(isSmall) ??
    hash(isMuchSmaller) ??
    merge
  );
}
