import { sumOf } from '../../collections/lists.js';
import { type Attribute, newAttribute } from '../../plan/expression.js';
import { predicate } from '../../plan/expression-tree.js';
import { type Join, type LogicalPlan, outputOf, type Scan } from '../../plan/logical.js';
import { definitionsOf } from '../../plan/plan-building.js';
import { outerReferences } from '../../plan/plan-tree.js';
import { bottomUp, isLateral, outputIds, withInputs } from '../../rules/traversal.js';
import { sameType } from '../../values/types.js';
import { rowsIn, rowWidth } from '../estimate.js';
import { splitCondition } from '../join-keys.js';
import { canReplicate } from '../join-selection.js';
import { scansOf } from '../lineage.js';
import { otherSide, type ScanFiles, SIDES, type Side } from '../plan.js';
import { type Facts, planPhysical } from '../planner.js';
import { isRowWise } from '../runtime-filters.js';

/** A grouping is worth narrowing only if it reads this many times more than the keys that narrow it. */
const MIN_RATIO = 8;
/** Nor if the filter on those keys keeps more than this share of its table. */
const MAX_KEPT = 0.25;

/** A plan, and one of its columns. */
interface Keys {
  readonly plan: LogicalPlan;
  readonly column: Attribute;
}

interface Narrowing {
  readonly facts: Facts;
  /** The scans that have been added. */
  readonly scans: Map<Scan, ScanFiles>;
  rowsPassing(filter: LogicalPlan): number | undefined;
}

/** The pairs of columns that a join's condition makes equal. */
function equalColumns({ condition, left, right }: Join): { left: Attribute; right: Attribute }[] {
  return splitCondition(condition, outputOf(left), outputOf(right)).keys.flatMap(({ left, right, nullSafe }) =>
    left.kind === 'attribute' && right.kind === 'attribute' && !nullSafe && sameType(left.type, right.type)
      ? [{ left, right }]
      : [],
  );
}

/** A join's column in its own side, then the columns of the other side that the condition makes equal to it. */
function beneathJoin(join: Join, column: Attribute): (Keys & { readonly side: Side })[] {
  if (isLateral(join) || join.nullAware) return [];
  const side = outputIds(join.left).has(column.id) ? 'left' : 'right';
  const other = otherSide(side);
  const pairs = equalColumns(join).filter((pair) => pair[side].id === column.id);
  return [
    { side, plan: join[side], column },
    ...pairs.map((pair) => ({ side: other, plan: join[other], column: pair[other] })),
  ];
}

/** The filters beneath a plan whose rows hold every value of its column, NULL aside. */
function filtersHolding({ plan, column }: Keys): Keys[] {
  if (plan.kind === 'filter') return [{ plan, column }, ...filtersHolding({ plan: plan.input, column })];
  if (plan.kind === 'project') {
    const value = definitionsOf(plan.items).get(column.id);
    return value?.kind === 'attribute' ? filtersHolding({ plan: plan.input, column: value }) : [];
  }
  if (plan.kind !== 'join') return [];
  const isMatched = plan.type === 'inner' || plan.type === 'semi';
  const [own, ...equal] = beneathJoin(plan, column);
  return own ? [own, ...(isMatched ? equal : [])].flatMap(filtersHolding) : [];
}

/** The same rows from scans of their own, so that pruning one use cannot thin the other. */
function anotherUse({ plan, column }: Keys, narrowing: Narrowing): Keys {
  const input = bottomUp(plan, (node) => {
    if (node.kind !== 'scan') return node;
    const scan = { ...node };
    narrowing.scans.set(scan, narrowing.facts.filesOf(node));
    return scan;
  });
  const attribute = newAttribute(column.name, column.type);
  return { plan: { kind: 'project', input, items: [{ attribute, value: column }] }, column: attribute };
}

function isWorthUsing(keys: LogicalPlan, grouped: LogicalPlan, narrowing: Narrowing): boolean {
  const { facts } = narrowing;
  const { settings } = facts;
  const plan = planPhysical(keys, facts);
  const [scan] = scansOf(plan);
  if (!scan || !isRowWise(plan) || outerReferences(keys).length > 0) return false;
  const leastBytes = Math.max(
    MIN_RATIO * plan.estimate.bytes,
    settings.value('spark.sql.adaptive.advisoryPartitionSizeInBytes'),
  );
  if (planPhysical(grouped, facts).estimate.bytes < leastBytes) return false;
  const kept = narrowing.rowsPassing(keys);
  if (kept === undefined || kept * rowWidth(plan.output) > settings.value('spark.sql.autoBroadcastJoinThreshold'))
    return false;
  return kept <= MAX_KEPT * sumOf(scan.listed, (file) => rowsIn(file, scan.origin.source));
}

/** Drops, beneath the grouping that gives a column, the rows whose group has none of some keys. */
function narrowed({ plan, column }: Keys, candidates: readonly Keys[], narrowing: Narrowing): LogicalPlan {
  if (plan.kind === 'filter' || plan.kind === 'project') {
    const value = plan.kind === 'filter' ? column : definitionsOf(plan.items).get(column.id);
    if (value?.kind !== 'attribute') return plan;
    return withInputs(plan, (input) => narrowed({ plan: input, column: value }, candidates, narrowing));
  }
  if (plan.kind === 'join') {
    let join = plan;
    const places = beneathJoin(plan, column);
    const isKept = plan.type === 'inner' || (plan.type === 'left' && places[0]?.side === 'left');
    for (const { side, column: equal } of isKept ? places : [])
      join = { ...join, [side]: narrowed({ plan: join[side], column: equal }, candidates, narrowing) };
    return join;
  }
  const group = plan.kind === 'aggregate' && !plan.groupingSets ? definitionsOf(plan.groups).get(column.id) : undefined;
  if (plan.kind !== 'aggregate' || group?.kind !== 'attribute') return plan;
  for (const candidate of candidates) {
    if (!isWorthUsing(candidate.plan, plan.input, narrowing)) continue;
    const keys = anotherUse(candidate, narrowing);
    const condition = predicate('=', group, keys.column);
    return { ...plan, input: { kind: 'join', type: 'semi', left: plan.input, right: keys.plan, condition } };
  }
  return plan;
}

function narrowSides(join: Join, narrowing: Narrowing): Join {
  const sides = { left: join.left, right: join.right };
  for (const side of SIDES.filter((each) => canReplicate(join.type, each) && !join.nullAware)) {
    const other = otherSide(side);
    for (const pair of equalColumns(join)) {
      const candidates = filtersHolding({ plan: join[other], column: pair[other] });
      if (candidates.length > 0)
        sides[side] = narrowed({ plan: sides[side], column: pair[side] }, candidates, narrowing);
    }
  }
  return { ...join, ...sides };
}

function narrowAll(plan: LogicalPlan, narrowing: Narrowing): LogicalPlan {
  if (plan.kind === 'shared' || (plan.kind === 'join' && isLateral(plan))) return plan;
  const rebuilt = withInputs(plan, (input) => narrowAll(input, narrowing));
  return rebuilt.kind === 'join' ? narrowSides(rebuilt, narrowing) : rebuilt;
}

/**
 * Where a join keeps only the groups whose keys pass a small table's filter, groups only those. A correlated
 * aggregate becomes such a join. The grouped side must be one whose unmatched rows the join drops.
 * A filter is used only once its rows are among `counts`; those that are worth counting come back as `uncounted`.
 */
export function narrowGroupings(
  plan: LogicalPlan,
  counts: ReadonlyMap<LogicalPlan, number | undefined>,
  facts: Facts,
): { plan: LogicalPlan; scans: ReadonlyMap<Scan, ScanFiles>; uncounted: LogicalPlan[] } {
  const scans = new Map<Scan, ScanFiles>();
  const uncounted = new Set<LogicalPlan>();
  const result = narrowAll(plan, {
    facts: { ...facts, filesOf: (scan) => scans.get(scan) ?? facts.filesOf(scan) },
    scans,
    rowsPassing(filter) {
      if (!counts.has(filter)) uncounted.add(filter);
      return counts.get(filter);
    },
  });
  return { plan: result, scans, uncounted: [...uncounted] };
}
