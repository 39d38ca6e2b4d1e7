// Finds the groupings and filtered joins that a plan computes more than once, as it does a CTE, view or DataFrame that is used twice.
import type { Expr } from '../plan/expression.js';
import { fingerprint, hasSubquery, operandsOf } from '../plan/expression-tree.js';
import { type LogicalPlan, outputOf } from '../plan/logical.js';
import { projectTo, withoutRepeats } from '../plan/plan-building.js';
import { expressionsOf, inputsOf, outerReferences, sourcesOf } from '../plan/plan-tree.js';
import { childrenOf, withChildren } from './traversal.js';

/** A plan that some `reused` leaves stand for. */
export interface Definition {
  readonly key: number;
  readonly plan: LogicalPlan;
  readonly uses: number;
  readonly isGrouped: boolean;
}

interface Occurrence {
  readonly plan: LogicalPlan;
  /** Whether it meets other rows, in a join or a subquery. */
  readonly isJoined: boolean;
}

function isGrouped(plan: LogicalPlan): boolean {
  const passesOn = ['project', 'filter', 'window', 'union'].includes(plan.kind);
  return plan.kind === 'aggregate' || (passesOn && inputsOf(plan).every(isGrouped));
}

/** A bare join is only the start of a query, whose WHERE clause and other joins may leave little of it to compute. */
function isFilteredJoin(plan: LogicalPlan, isFiltered = false): boolean {
  if (plan.kind === 'join') return isFiltered;
  if (plan.kind !== 'project' && plan.kind !== 'filter') return false;
  return isFilteredJoin(plan.input, isFiltered || plan.kind === 'filter');
}

const literalsIn = (expr: Expr): string =>
  expr.kind === 'literal' ? String(expr.value) : operandsOf(expr).map(literalsIn).join();

/** The nodes that share their operators, tables and constants with another. Signatures are costly, and only these need one. */
function withLookalikes(root: LogicalPlan): Set<LogicalPlan> {
  const byOutline = new Map<string, { readonly number: number; readonly plans: LogicalPlan[] }>();
  const visit = (plan: LogicalPlan): number => {
    const own = plan.kind === 'scan' ? plan.source.location : expressionsOf(plan).map(literalsIn);
    const outline = `${plan.kind} ${own} ${childrenOf(plan).map(visit)}`;
    const alike = byOutline.get(outline) ?? { number: byOutline.size, plans: [] };
    byOutline.set(outline, alike);
    alike.plans.push(plan);
    return alike.number;
  };
  visit(root);
  return new Set([...byOutline.values()].flatMap(({ plans }) => (plans.length > 1 ? plans : [])));
}

/** Equal for plans that differ only in the ids and aliases of their columns. */
export function signatureOf(plan: LogicalPlan, identities: Map<unknown, number>): string {
  const ids = new Map<unknown, number>();
  const numberIn = (numbers: Map<unknown, number>, item: unknown): number =>
    numbers.get(item) ?? numbers.set(item, numbers.size).size - 1;
  return JSON.stringify(plan, (field, value) => {
    if (field === 'source' || field === 'data' || field === 'key') return numberIn(identities, value);
    if (value?.kind === 'attribute') return numberIn(ids, value.id);
    if (value?.kind === 'literal') return fingerprint(value as Expr);
    if (value?.kind === 'scan') return { ...value, names: outputOf(value).map(({ name }) => name) };
    return typeof value === 'bigint' ? String(value) : value;
  });
}

/** The ids of the columns that come unchanged from a table's bucket columns, or from its partition columns. */
function layoutColumns(plan: LogicalPlan, kind: 'buckets' | 'partitions'): number[] {
  if (plan.kind === 'scan') {
    const { bucketing, partitionBy } = plan.source.layout;
    const names = kind === 'buckets' ? (bucketing?.columns ?? []) : partitionBy;
    return plan.output.filter(({ name }) => names.includes(name)).map(({ id }) => id);
  }
  const beneath = inputsOf(plan).flatMap((input) => layoutColumns(input, kind));
  const isKept = (value: Expr | undefined): boolean => value?.kind === 'attribute' && beneath.includes(value.id);
  if (plan.kind === 'union')
    return plan.output.filter((_, i) => plan.inputs.some((input) => isKept(outputOf(input)[i]))).map(({ id }) => id);
  const items = plan.kind === 'project' ? plan.items : plan.kind === 'aggregate' ? plan.groups : undefined;
  return items ? items.filter(({ value }) => isKept(value)).map(({ attribute }) => attribute.id) : beneath;
}

/** Stored rows have no buckets for a join to use, and are computed before any join's keys could skip their partitions. */
function losesLayout(plan: LogicalPlan, occurrences: readonly Occurrence[]): boolean {
  const joined = occurrences.filter(({ isJoined }) => isJoined).length;
  if (joined > 0 && layoutColumns(plan, 'buckets').length > 0) return true;
  return joined === occurrences.length && layoutColumns(plan, 'partitions').length > 0;
}

function scannedSources(plan: LogicalPlan): unknown[] {
  return plan.kind === 'scan' ? [plan.source] : childrenOf(plan).flatMap(scannedSources);
}

const hasHint = (plan: LogicalPlan): boolean => plan.kind === 'hinted' || inputsOf(plan).some(hasHint);

/** Puts `reused` leaves in place of each repeat. A definition comes before those that it reads. */
export function findRepeats(root: LogicalPlan, withJoins: boolean): { plan: LogicalPlan; definitions: Definition[] } {
  const sources = scannedSources(root);
  if (new Set(sources).size === sources.length) return { plan: root, definitions: [] };

  const identities = new Map<unknown, number>();
  const candidates = withLookalikes(root);
  const bySignature = new Map<string, Occurrence[]>();
  const survey = (plan: LogicalPlan, isJoined: boolean): void => {
    if (plan.kind === 'shared') return;
    const reduces = candidates.has(plan) && (isGrouped(plan) || (withJoins && isFilteredJoin(plan)));
    if (reduces && !hasHint(plan) && sourcesOf(plan).length > 0 && outerReferences(plan).length === 0) {
      const signature = signatureOf(plan, identities);
      const earlier = bySignature.get(signature) ?? [];
      bySignature.set(signature, [...earlier, { plan, isJoined }]);
      // What is inside a repeat is computed only as often as that is.
      if (earlier.length > 0) return;
    }
    const joins = plan.kind === 'join' || expressionsOf(plan).some(hasSubquery);
    const inputs = inputsOf(plan);
    for (const child of childrenOf(plan)) survey(child, inputs.includes(child) ? isJoined || joins : false);
  };
  survey(root, false);

  const repeats = [...bySignature]
    .sort(([a], [b]) => b.length - a.length)
    .flatMap(([, occurrences]) => {
      const [first, second] = occurrences;
      return first && second && !losesLayout(first.plan, occurrences) ? [{ plan: first.plan, occurrences }] : [];
    });
  const keys = new Map(repeats.flatMap(({ occurrences }, key) => occurrences.map(({ plan }) => [plan, key] as const)));
  const replace = (plan: LogicalPlan): LogicalPlan => {
    const key = keys.get(plan);
    if (key === undefined) return plan.kind === 'shared' ? plan : withChildren(plan, replace);
    const columns = withoutRepeats(outputOf(plan));
    const leaf: LogicalPlan = { kind: 'reused', key, columns, output: columns };
    return projectTo(leaf, outputOf(plan));
  };
  const definitions = repeats.map(({ plan, occurrences }, key) => ({
    key,
    plan: withChildren(plan, replace),
    uses: occurrences.length,
    isGrouped: isGrouped(plan),
  }));
  return { plan: replace(root), definitions };
}
