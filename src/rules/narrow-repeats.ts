import type { Attribute, Expr } from '../plan/expression.js';
import { allOf, anyOf, attributesOf, conjunctsOf, fingerprint, hasSubquery } from '../plan/expression-tree.js';
import { type LogicalPlan, outputOf, type Reused } from '../plan/logical.js';
import { filterBy, idsOf, projectTo, substitute, withoutRepeats } from '../plan/plan-building.js';
import type { Definition } from './find-repeats.js';
import { childrenOf, usesOnly, withChildren } from './traversal.js';

interface Use {
  readonly leaf: Reused;
  readonly predicate?: Expr;
}

function usesIn(plan: LogicalPlan): Use[] {
  if (plan.kind === 'reused') return [{ leaf: plan }];
  const uses = childrenOf(plan).flatMap(usesIn);
  return uses.map((use) =>
    plan.kind === 'filter' && plan.input === use.leaf ? { ...use, predicate: plan.predicate } : use,
  );
}

/** A use's conditions, said of the definition's own columns. */
function conditionsOf({ leaf, predicate }: Use, columns: readonly Attribute[]): Expr[] {
  const renamed = new Map(leaf.columns.map(({ id }, i) => [id, columns[i] as Attribute]));
  return conjunctsOf(predicate)
    .filter((conjunct) => !hasSubquery(conjunct) && usesOnly(conjunct, idsOf(leaf.columns)))
    .map((conjunct) => substitute(conjunct, renamed));
}

const distinct = (exprs: readonly Expr[]): Expr[] => [
  ...new Map(exprs.map((expr) => [fingerprint(expr), expr])).values(),
];

/** What a row must meet for some use to keep it. Nothing, if one of them keeps all. */
function eitherOf(uses: readonly (readonly Expr[])[]): Expr[] {
  return uses.every((conditions) => conditions.length > 0) ? conjunctsOf(anyOf(distinct(uses.map(allOf)))) : [];
}

/**
 * A definition cut down to the rows and columns that its uses need, given the optimised plans that hold them. The filter is also
 * stated for each column alone, since `(day = 1 AND n > 5) OR (day = 2 AND n > 9)` cannot pass the grouping that makes `n`.
 */
export function narrowRepeat(
  { key, plan }: Definition,
  users: readonly LogicalPlan[],
): { plan: LogicalPlan; positions: number[] } | undefined {
  const uses = users.flatMap(usesIn).filter(({ leaf }) => leaf.key === key);
  if (uses.length === 0) return undefined;
  const columns = withoutRepeats(outputOf(plan));
  const conditions = uses.map((use) => conditionsOf(use, columns));
  const onColumn = ({ id }: Attribute): Expr[] =>
    eitherOf(conditions.map((own) => own.filter((each) => attributesOf(each).every((used) => used.id === id))));
  const isRead = (i: number): boolean =>
    uses.some(({ leaf }) => leaf.output.some(({ id }) => id === leaf.columns[i]?.id));
  const positions = [...columns.keys()].filter(isRead);
  const filtered = filterBy(plan, distinct([...columns.flatMap(onColumn), ...eitherOf(conditions)]));
  return {
    positions,
    plan: projectTo(
      filtered,
      columns.filter((_, i) => positions.includes(i)),
    ),
  };
}

/** Has each leaf give exactly the columns that its definition stores, which are at `positions` among all that it has. */
export function withStoredColumns(plan: LogicalPlan, positions: ReadonlyMap<number, readonly number[]>): LogicalPlan {
  if (plan.kind !== 'reused') return withChildren(plan, (child) => withStoredColumns(child, positions));
  const output = plan.columns.filter((_, i) => positions.get(plan.key)?.includes(i));
  return output.length === plan.output.length ? plan : projectTo({ ...plan, output }, plan.output);
}
