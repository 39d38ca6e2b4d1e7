import { partition } from '../collections/lists.js';
import type { Expr } from '../plan/expression.js';
import { conditionOf, conjunctsOf, hasSubquery, sizeOf } from '../plan/expression-tree.js';
import { generatedBy, type Join, type LogicalPlan, type Named, outputOf, type Union } from '../plan/logical.js';
import { definitionsOf, filterBy, idsOf, substitute } from '../plan/plan-building.js';
import { mapInputs, referencesOf } from '../plan/plan-tree.js';
import { foldComparisons } from './fold-comparisons.js';
import { isTooDeepToInline, outputIds, usesAny, usesOnly } from './traversal.js';

/** A condition that would grow by more stops above the projection, since inlining can double it at every level. */
const MAX_INLINED_SIZE = 200;

/**
 * Moves each condition as near to the scans as it can go. Conditions keep their order, inner ones first, so one that
 * guards another still does. None passes a limit, which would then see other rows.
 */
export function pushFilters(plan: LogicalPlan): LogicalPlan {
  return push(plan, []);
}

const isTest = (conjunct: Expr): boolean => conjunct.kind !== 'literal' || conjunct.value !== true;

function push(plan: LogicalPlan, conjuncts: readonly Expr[]): LogicalPlan {
  switch (plan.kind) {
    case 'filter': {
      const own = conjunctsOf(plan.predicate).filter(isTest);
      return push(plan.input, [...own, ...conjuncts]);
    }
    case 'project':
      if (conjuncts.length === 0) break;
      return pushThroughDefinitions(plan, plan.items, conjuncts);
    case 'aggregate':
      // Without groups there is one row whatever the input, and grouping sets turn keys into NULL.
      if (plan.groups.length === 0 || plan.groupingSets) break;
      return pushThroughDefinitions(plan, plan.groups, conjuncts);
    case 'window': {
      const keys = idsOf(plan.partitionBy.filter((key) => key.kind === 'attribute'));
      return pushWhere(plan, conjuncts, (conjunct) => usesOnly(conjunct, keys));
    }
    case 'generate': {
      const generated = idsOf(generatedBy(plan));
      return pushWhere(plan, conjuncts, (conjunct) => !usesAny(conjunct, generated));
    }
    case 'sort':
    case 'repartition':
    case 'hinted':
      return { ...plan, input: push(plan.input, conjuncts) };
    case 'union':
      return pushIntoUnion(plan, conjuncts);
    case 'join':
      return pushIntoJoin(plan, conjuncts);
  }
  return filterBy(mapInputs(plan, pushFilters), conjuncts);
}

function pushWhere(plan: LogicalPlan, conjuncts: readonly Expr[], canPass: (conjunct: Expr) => boolean): LogicalPlan {
  const [passing, staying] = partition(conjuncts, canPass);
  return filterBy(
    mapInputs(plan, (input) => push(input, passing)),
    staying,
  );
}

function pushThroughDefinitions(plan: LogicalPlan, items: readonly Named[], conjuncts: readonly Expr[]): LogicalPlan {
  const [definitions, own] = [definitionsOf(items), outputIds(plan)];
  const [passing, staying] = partition(conjuncts, (conjunct) => {
    const values = referencesOf(conjunct).flatMap(({ id }) => (own.has(id) ? [definitions.get(id)] : []));
    const computed: (Expr | undefined)[] = values.filter((value) => value?.kind !== 'attribute');
    if (computed.length === 0) return true;
    const canInline = (value: Expr | undefined): value is Expr =>
      value !== undefined && !hasSubquery(value) && !isTooDeepToInline(value, conjunct);
    if (hasSubquery(conjunct) || !computed.every(canInline)) return false;
    return computed.length === 1 || computed.reduce((size, value) => size + sizeOf(value), 0) <= MAX_INLINED_SIZE;
  });
  const inlined = passing
    .flatMap((conjunct) => conjunctsOf(foldComparisons(substitute(conjunct, definitions))))
    .filter(isTest);
  return filterBy(
    mapInputs(plan, (input) => push(input, inlined)),
    staying,
  );
}

function pushIntoUnion(union: Union, conjuncts: readonly Expr[]): LogicalPlan {
  const [staying, passing] = partition(conjuncts, hasSubquery);
  const inputs = union.inputs.map((input) => {
    const columns = outputOf(input);
    const renamed = new Map(union.output.map((attribute, index) => [attribute.id, columns[index] ?? attribute]));
    return push(
      input,
      passing.map((conjunct) => substitute(conjunct, renamed)),
    );
  });
  return filterBy({ ...union, inputs }, staying);
}

/** A condition above a join may enter a side that is never padded with NULLs; the join's own, a side whose unmatched rows are dropped. */
function pushIntoJoin(join: Join, conjuncts: readonly Expr[]): LogicalPlan {
  const { type } = join;
  const [leftIds, rightIds] = [outputIds(join.left), outputIds(join.right)];
  const left: Expr[] = [];
  const right: Expr[] = [];
  const place = (candidates: readonly Expr[], intoLeft: boolean, intoRight: boolean) =>
    candidates.filter((conjunct) => {
      if (intoLeft && !usesAny(conjunct, rightIds)) left.push(conjunct);
      else if (intoRight && !usesAny(conjunct, leftIds)) right.push(conjunct);
      else return true;
      return false;
    });

  const dropsLeft = type === 'inner' || type === 'right' || type === 'semi';
  const dropsRight = type !== 'right' && type !== 'full' && !join.nullAware;
  let own = place(conjunctsOf(join.condition), dropsLeft, dropsRight);
  let above = place(conjuncts, type !== 'right' && type !== 'full', type === 'inner' || type === 'right');
  if (type === 'inner') [above, own] = partition([...own, ...above], hasSubquery);
  const condition = conditionOf(own);
  return filterBy({ ...join, left: push(join.left, left), right: push(join.right, right), condition }, above);
}
