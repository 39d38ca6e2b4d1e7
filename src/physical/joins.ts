import type { Expr } from '../plan/expression.js';
import type { Join as LogicalJoin } from '../plan/logical.js';
import { isLateral } from '../rules/traversal.js';
import type { Settings } from '../settings/settings.js';
import { type Estimate, rowWidth } from './estimate.js';
import { coPartition, gathered, sharedFields } from './exchanges.js';
import { splitCondition } from './join-keys.js';
import { canReplicate, chooseJoin, type JoinChoice } from './join-selection.js';
import { keyed, type Partitioning, SINGLE, UNKNOWN } from './partitioning.js';
import { type Join, otherSide, type Physical, type Side, type Sides } from './plan.js';

const keepsOnlyLeft = ({ type }: LogicalJoin): boolean => type === 'semi' || type === 'anti';

/** An outer join fills the other side's key with NULLs in any partition, so only a kept side's partitioning survives. */
function shuffledPartitioning({ type }: LogicalJoin, sides: Sides): Partitioning {
  if (sides.left.partitioning.kind !== 'keyed') return SINGLE;
  if (type === 'full') return UNKNOWN;
  return keyed(sharedFields(sides, (a, b) => (type === 'inner' ? [...a, ...b] : type === 'right' ? b : a)));
}

/** After an inner broadcast join, the small side's key is as good as the streamed key that it equals. */
function streamedPartitioning(
  join: Pick<Join, 'origin' | 'keys'>,
  streamed: Side,
  { partitioning }: Physical,
): Partitioning {
  if (partitioning.kind !== 'keyed' || join.origin.type !== 'inner') return partitioning;
  const withMatches = (equals: readonly Expr[]): Expr[] => {
    const ids = equals.flatMap((equal) => (equal.kind === 'attribute' ? [equal.id] : []));
    const matched = join.keys.filter(({ [streamed]: key }) => key.kind === 'attribute' && ids.includes(key.id));
    return [...equals, ...matched.map((key) => key[otherSide(streamed)])];
  };
  return keyed(partitioning.fields.map((field) => ({ ...field, keys: field.keys.map(withMatches) })));
}

function arrange(
  join: Pick<Join, 'origin' | 'keys'>,
  sides: Sides,
  { strategy, build }: JoinChoice,
  settings: Settings,
): Sides & { readonly partitioning: Partitioning } {
  if (build && (strategy === 'BroadcastHashJoin' || strategy === 'BroadcastNestedLoopJoin')) {
    const input = sides[build];
    const broadcast: Physical = {
      kind: 'broadcast',
      input,
      output: input.output,
      estimate: input.estimate,
      partitioning: UNKNOWN,
    };
    const other = otherSide(build);
    const streamed = canReplicate(join.origin.type, build) ? sides[other] : gathered(sides[other]);
    const partitioning = streamed === sides[other] ? streamedPartitioning(join, other, streamed) : UNKNOWN;
    return { ...sides, [build]: broadcast, [other]: streamed, partitioning };
  }
  if (strategy === 'CartesianProduct' || strategy === 'LateralJoin') return { ...sides, partitioning: UNKNOWN };
  const moved = join.origin.nullAware
    ? { left: gathered(sides.left), right: gathered(sides.right) }
    : coPartition(sides, join.keys, settings);
  return { ...moved, partitioning: shuffledPartitioning(join.origin, moved) };
}

function estimateJoin(join: LogicalJoin, { left, right }: Sides, hasKeys: boolean): Estimate {
  if (keepsOnlyLeft(join)) return left.estimate;
  const [a, b] = [left.estimate, right.estimate];
  const rows = hasKeys ? Math.max(a.rows, b.rows) : a.rows * b.rows;
  return {
    plannedBytes: Math.max(1, a.plannedBytes) * Math.max(1, b.plannedBytes),
    rows,
    bytes: rows * rowWidth([...left.output, ...right.output]),
  };
}

export function planJoin(
  origin: LogicalJoin,
  sides: Sides,
  unbroadcastable: readonly Side[],
  settings: Settings,
): Join {
  const { left, right } = sides;

  const { keys, residual } = splitCondition(origin.condition, left.output, right.output);
  const hasKeys = keys.length > 0;
  const choice: JoinChoice = isLateral(origin)
    ? { strategy: 'LateralJoin' }
    : chooseJoin({ join: origin, ...sides, hasKeys, unbroadcastable, settings });
  return {
    kind: 'join',
    origin,
    strategy: choice.strategy,
    build: choice.build,
    hinted: choice.followed !== undefined,
    keys,
    residual,
    ...arrange({ origin, keys }, sides, choice, settings),
    output: keepsOnlyLeft(origin) ? left.output : [...left.output, ...right.output],
    estimate: estimateJoin(origin, sides, hasKeys),
  };
}
