import { sumOf } from '../../collections/lists.js';
import { rowsIn, rowWidth } from '../../physical/estimate.js';
import { splitCondition } from '../../physical/join-keys.js';
import { canReplicate } from '../../physical/join-selection.js';
import { scansOf } from '../../physical/lineage.js';
import { otherSide, SIDES, type Side } from '../../physical/plan.js';
import { planPhysical } from '../../physical/planner.js';
import { isRowWise } from '../../physical/runtime-filters.js';
import { type Attribute, newAttribute } from '../../plan/expression.js';
import { predicate } from '../../plan/expression-tree.js';
import { type Join, type LogicalPlan, outputOf } from '../../plan/logical.js';
import { definitionsOf } from '../../plan/plan-building.js';
import { inputsOf, outerReferences } from '../../plan/plan-tree.js';
import { bottomUp, isLateral, outputIds, withInputs } from '../../rules/traversal.js';
import { sameType } from '../../values/types.js';
import { unlessItFails } from '../listing.js';
import type { Run } from '../run.js';
import { countRows } from '../stages/statement.js';
import { WHOLE } from '../stages/task.js';

/** A grouping is worth narrowing only if it reads this many times more than the keys that narrow it. */
const MIN_RATIO = 8;
/** Nor if the filter on those keys keeps more than this share of its table. */
const MAX_KEPT = 0.25;

/** A plan, and one of its columns. */
interface Keys {
  readonly plan: LogicalPlan;
  readonly column: Attribute;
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
function anotherUse({ plan, column }: Keys, run: Run): Keys {
  const input = bottomUp(plan, (node) => {
    if (node.kind !== 'scan') return node;
    const scan = { ...node };
    run.scans.set(scan, run.filesOf(node));
    return scan;
  });
  const attribute = newAttribute(column.name, column.type);
  return { plan: { kind: 'project', input, items: [{ attribute, value: column }] }, column: attribute };
}

async function isWorthUsing(keys: LogicalPlan, grouped: LogicalPlan, run: Run): Promise<boolean> {
  const { settings } = run;
  const plan = planPhysical(keys, run);
  const [scan] = scansOf(plan);
  if (!scan || !isRowWise(plan) || outerReferences(keys).length > 0) return false;
  const leastBytes = Math.max(
    MIN_RATIO * plan.estimate.bytes,
    settings.value('spark.sql.adaptive.advisoryPartitionSizeInBytes'),
  );
  if (planPhysical(grouped, run).estimate.bytes < leastBytes) return false;
  const kept = await unlessItFails(countRows(plan, WHOLE, run), run);
  if (kept === undefined || kept * rowWidth(plan.output) > settings.value('spark.sql.autoBroadcastJoinThreshold'))
    return false;
  return kept <= MAX_KEPT * sumOf(scan.listed, (file) => rowsIn(file, scan.origin.source));
}

/** Drops, beneath the grouping that gives a column, the rows whose group has none of some keys. */
async function narrowed({ plan, column }: Keys, candidates: readonly Keys[], run: Run): Promise<LogicalPlan> {
  if (plan.kind === 'filter' || plan.kind === 'project') {
    const value = plan.kind === 'filter' ? column : definitionsOf(plan.items).get(column.id);
    if (value?.kind !== 'attribute') return plan;
    return { ...plan, input: await narrowed({ plan: plan.input, column: value }, candidates, run) };
  }
  if (plan.kind === 'join') {
    let join = plan;
    const places = beneathJoin(plan, column);
    const isKept = plan.type === 'inner' || (plan.type === 'left' && places[0]?.side === 'left');
    for (const { side, column: equal } of isKept ? places : [])
      join = { ...join, [side]: await narrowed({ plan: join[side], column: equal }, candidates, run) };
    return join;
  }
  const group = plan.kind === 'aggregate' && !plan.groupingSets ? definitionsOf(plan.groups).get(column.id) : undefined;
  if (plan.kind !== 'aggregate' || group?.kind !== 'attribute') return plan;
  for (const candidate of candidates) {
    if (!(await isWorthUsing(candidate.plan, plan.input, run))) continue;
    const keys = anotherUse(candidate, run);
    const condition = predicate('=', group, keys.column);
    return { ...plan, input: { kind: 'join', type: 'semi', left: plan.input, right: keys.plan, condition } };
  }
  return plan;
}

async function narrowSides(join: Join, run: Run): Promise<Join> {
  const sides = { left: join.left, right: join.right };
  for (const side of SIDES.filter((each) => canReplicate(join.type, each) && !join.nullAware)) {
    const other = otherSide(side);
    for (const pair of equalColumns(join)) {
      const candidates = filtersHolding({ plan: join[other], column: pair[other] });
      if (candidates.length > 0)
        sides[side] = await narrowed({ plan: sides[side], column: pair[side] }, candidates, run);
    }
  }
  return { ...join, ...sides };
}

/**
 * Where a join keeps only the groups whose keys pass a small table's filter, groups only those. A correlated
 * aggregate becomes such a join. The grouped side must be one whose unmatched rows the join drops.
 */
export async function narrowGroupings(plan: LogicalPlan, run: Run): Promise<LogicalPlan> {
  if (plan.kind === 'shared' || (plan.kind === 'join' && isLateral(plan))) return plan;
  const inputs = new Map<LogicalPlan, LogicalPlan>();
  for (const input of inputsOf(plan)) inputs.set(input, await narrowGroupings(input, run));
  const rebuilt = withInputs(plan, (input) => inputs.get(input) ?? input);
  return rebuilt.kind === 'join' ? narrowSides(rebuilt, run) : rebuilt;
}
