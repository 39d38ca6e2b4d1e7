// Scalar subqueries that aggregate the same rows of one table need only one scan of it.
import type { Attribute } from '../plan/expression.js';
import { fingerprint, hasSubquery } from '../plan/expression-tree.js';
import { type Aggregate, type Filter, type LogicalPlan, type Named, outputOf, type Scan } from '../plan/logical.js';
import { filterBy, isPassThrough, passThrough, substitute } from '../plan/plan-building.js';
import { expressionsOf, mapExpressions } from '../plan/plan-tree.js';
import { signatureOf } from './find-repeats.js';

/** A plan with a column for each of some subqueries. */
export interface Merged {
  readonly plan: LogicalPlan;
  /** Those whose value is in each column. */
  readonly subqueries: readonly (readonly LogicalPlan[])[];
}

interface Total {
  readonly result: Named;
  readonly aggregate: Aggregate;
  readonly filter: Filter | undefined;
  readonly scan: Scan;
}

const beneathPicks = (plan: LogicalPlan): LogicalPlan =>
  plan.kind === 'project' && plan.items.every(isPassThrough) ? beneathPicks(plan.input) : plan;

function totalOf(plan: LogicalPlan): Total | undefined {
  const aggregate = plan.kind === 'project' ? plan.input : plan;
  const [result] = plan.kind === 'project' ? plan.items : outputOf(plan).map(passThrough);
  if (!result || aggregate.kind !== 'aggregate' || aggregate.groups.length > 0 || aggregate.groupingSets)
    return undefined;
  const rows = beneathPicks(aggregate.input);
  const [filter, scan] = rows.kind === 'filter' ? [rows, beneathPicks(rows.input)] : [undefined, rows];
  if (scan.kind !== 'scan' || scan.position || scan.metadata) return undefined;
  return [plan, aggregate, rows].flatMap(expressionsOf).some(hasSubquery)
    ? undefined
    : { result, aggregate, filter, scan };
}

function together(totals: readonly [Total, ...Total[]]): LogicalPlan {
  const all = totals.flatMap(({ scan }) => scan.output);
  const byName = new Map(all.map((column) => [column.name, column]));
  const shared = new Map(all.map(({ id, name }) => [id, byName.get(name) as Attribute]));
  const [{ scan, filter }] = totals;
  const aggregate: Aggregate = {
    kind: 'aggregate',
    input: filterBy({ ...scan, output: [...byName.values()] }, filter ? [substitute(filter.predicate, shared)] : []),
    groups: [],
    aggregates: totals.flatMap((total) => total.aggregate.aggregates),
  };
  const input = mapExpressions(aggregate, (expr) => substitute(expr, shared));
  return { kind: 'project', input, items: totals.map(({ result }) => result) };
}

function groupsOf<T>(items: readonly T[], keyOf: (item: T) => unknown): [T, ...T[]][] {
  const groups = new Map<unknown, [T, ...T[]]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return [...groups.values()];
}

/** As few plans as will give the values of some optimised subqueries, each of one column. */
export function mergeSubqueries(plans: readonly LogicalPlan[]): Merged[] {
  const identities = new Map<unknown, number>();
  const alike = groupsOf(plans, (plan) => plans.length > 1 && signatureOf(plan, identities));
  const rowsOf = ({ scan, filter }: Total): string => {
    const names = new Map(scan.output.map(({ id, name }) => [id, JSON.stringify(name)]));
    return `${signatureOf({ ...scan, output: [] }, identities)} ${filter ? fingerprint(filter.predicate, names) : ''}`;
  };
  const candidates = alike.map((same) => ({ same, total: totalOf(same[0]) }));
  return groupsOf(candidates, ({ same, total }) => (total ? rowsOf(total) : same)).map((group) => ({
    plan: group.length > 1 ? together(group.map(({ total }) => total) as [Total, ...Total[]]) : group[0].same[0],
    subqueries: group.map(({ same }) => same),
  }));
}
