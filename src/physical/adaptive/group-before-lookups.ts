// Groups a large table's rows by its foreign keys first, so that only the groups need be looked up.
import { partition, sumOf } from '../../collections/lists.js';
import { canFail, isDeterministic } from '../../functions/index.js';
import type { AggregateCall, Attribute, Expr } from '../../plan/expression.js';
import { allOf, attributesOf, callsUserFunction, fingerprint, hasSubquery } from '../../plan/expression-tree.js';
import { type Aggregate, type LogicalPlan, type Named, outputOf } from '../../plan/logical.js';
import { filterBy, idsOf, passThrough, substitute, withoutRepeats } from '../../plan/plan-building.js';
import { expressionsOf, outerReferences, sourcesOf } from '../../plan/plan-tree.js';
import { type Chain, chainOf, joinChain } from '../../rules/reorder-joins.js';
import { outputIds, usesAny, usesOnly, withInputs } from '../../rules/traversal.js';
import { isFloating, isNested } from '../../values/types.js';
import { inPhases } from '../aggregates.js';
import { FEW_HASHED_ROWS, PRICES } from '../cost.js';
import { distinctValues } from '../distinct-values.js';
import { originOf } from '../lineage.js';
import { isFiltered, type Physical } from '../plan.js';
import { type Facts, planPhysical } from '../planner.js';
import { pinnedValues } from '../pruning/pinned.js';
import { FILTERED } from '../selectivity.js';
import { isCounted } from './broadcast.js';

/** A second grouping must save this much, in nanoseconds, to be worth planning and setting up. */
const MIN_SAVING = 4 * FEW_HASHED_ROWS * PRICES.hashRow;
/** A sum of wider decimals can overflow, which it must not do for rows that a lookup would have dropped. */
const MAX_SUMMED_DIGITS = 28;

/** These skip NULLs, and merge their partial results as cheaply as they take rows. */
const SIMPLE = ['sum', 'count', 'avg', 'min', 'max'];

type PlanOf = (relation: LogicalPlan) => Physical;

/** `sum(CASE WHEN c THEN x END)` as `sum(x) FILTER (WHERE c)`, whose condition can wait for the lookups. */
function withFilter(call: AggregateCall): AggregateCall {
  const [arg, other] = call.args;
  if (call.filter || other || arg?.kind !== 'case' || !SIMPLE.includes(call.name)) return call;
  const [branch, second] = arg.branches;
  const isNullOtherwise = arg.otherwise.kind === 'literal' && arg.otherwise.value === null;
  return branch && !second && isNullOtherwise ? { ...call, args: [branch.result], filter: branch.when } : call;
}

/** The whole tables that hang on a chain by one other relation, and give no value to aggregate. One with a layout is better joined by that. */
function lookupsIn({ relations, conditions }: Chain, values: readonly Expr[], planOf: PlanOf): LogicalPlan[] {
  const rowsOf = (relation: LogicalPlan): number => planOf(relation).estimate.rows;
  const mostRows = Math.max(...relations.map(rowsOf));
  const candidates = relations.filter(
    (relation) =>
      rowsOf(relation) < mostRows &&
      !values.some((value) => usesAny(value, outputIds(relation))) &&
      sourcesOf(relation).every(({ layout }) => !layout.bucketing && layout.partitionBy.length === 0) &&
      isCounted(planOf(relation)),
  );
  const linked = (a: LogicalPlan, b: LogicalPlan): boolean =>
    a !== b &&
    conditions.some(
      (condition) => usesAny(condition, idsOf(planOf(a).output)) && usesAny(condition, idsOf(planOf(b).output)),
    );
  const found: LogicalPlan[] = [];
  for (;;) {
    const rest = relations.filter((relation) => !found.includes(relation));
    const isOutermost = (relation: LogicalPlan) => rest.filter((other) => linked(relation, other)).length === 1;
    const next = rest.find((relation) => candidates.includes(relation) && isOutermost(relation));
    if (!next) return found;
    found.unshift(next);
  }
}

function valuesOf(plan: Physical, column: Attribute): number {
  const origin = originOf(plan, column);
  const pinned = origin && pinnedValues(allOf(origin.scan.filters), origin.column);
  return pinned?.length ?? distinctValues(plan, column) ?? Number.POSITIVE_INFINITY;
}

/** A foreign key is taken to have no more values than its table has rows. */
function countGroups(keys: readonly Attribute[], early: Chain, late: Chain, planOf: PlanOf): number {
  const product = (factors: readonly number[]): number => factors.reduce((a, b) => a * b, 1);
  const lookedUp = (key: Attribute): number[] =>
    late.relations
      .filter((table) => late.conditions.some((link) => usesAny(link, idsOf([key])) && usesAny(link, outputIds(table))))
      .map((table) => planOf(table).estimate.rows);
  return product(
    early.relations.map((relation) => {
      const [plan, ids] = [planOf(relation), outputIds(relation)];
      const own = keys.filter(({ id }) => ids.has(id));
      return Math.min(plan.estimate.rows, product(own.map((key) => Math.min(valuesOf(plan, key), ...lookedUp(key)))));
    }),
  );
}

function rowsJoined({ relations }: Chain, planOf: PlanOf): number {
  const [largest, ...others] = relations.map(planOf).sort((a, b) => b.estimate.rows - a.estimate.rows);
  return (largest?.estimate.rows ?? 0) * FILTERED ** others.filter(isFiltered).length;
}

interface Proposal {
  readonly lookups: readonly LogicalPlan[];
  /** What the first grouping is by, and what the second reads besides its results. */
  readonly keys: readonly Attribute[];
  readonly read: readonly Attribute[];
  readonly rows: number;
  readonly groups: number;
}

/** Each row has only the keys hashed. The lookups and the columns that are read cost as much, but for each group. */
function saving({ lookups, keys, read, rows, groups }: Proposal): number {
  const hashes = (columns: readonly Attribute[]): number =>
    sumOf(withoutRepeats(columns), ({ type }) => (type.kind === 'string' ? 2 : 1));
  const hashed = (rows - groups) * (lookups.length + hashes(read)) - rows * hashes(keys);
  return hashed * PRICES.hashRow - groups * PRICES.cacheMiss;
}

/** Each function as partial results, their merge and its finish. A filter that needs more than `early` applies to the merge. */
function splitCalls(calls: readonly Named<AggregateCall>[], early: ReadonlySet<number>, facts: Facts) {
  const partials = new Map<string, Named<AggregateCall>>();
  const [merges, finishes]: [Named<AggregateCall>[], Named[]] = [[], []];
  for (const { attribute, value } of calls) {
    const waits = value.filter && !usesOnly(value.filter, early) ? value.filter : undefined;
    const phases = inPhases([{ attribute, value: waits ? { ...value, filter: undefined } : value }], facts.functions);
    if (!phases) return undefined;
    const shared = new Map<number, Expr>();
    for (const partial of phases.partial) {
      const { name, args, filter, ignoreNulls } = partial.value;
      const key = JSON.stringify([name, ignoreNulls, [filter, ...args].map((part) => part && fingerprint(part))]);
      if (!partials.has(key)) partials.set(key, partial);
      shared.set(partial.attribute.id, (partials.get(key) ?? partial).attribute);
    }
    for (const merge of phases.merge) {
      const args = merge.value.args.map((arg) => substitute(arg, shared));
      merges.push({ ...merge, value: { ...merge.value, args, filter: waits } });
    }
    finishes.push(...phases.finish);
  }
  return { partials: [...partials.values()], merges, finishes };
}

/** These will be computed for rows that a lookup would have dropped. */
const isSafeEarly = (expr: Expr): boolean => !canFail(expr) && !hasSubquery(expr);

const mayOverflow = ({ name, args }: AggregateCall): boolean =>
  name !== 'min' &&
  name !== 'max' &&
  args.some(({ type }) => type.kind === 'decimal' && type.precision > MAX_SUMMED_DIGITS);

function groupedEarly(plan: Aggregate, facts: Facts): LogicalPlan | undefined {
  const chain = chainOf(plan.input);
  if (chain.relations.length < 2) return undefined;
  const calls = plan.aggregates.map((item) => ({ ...item, value: withFilter(item.value) }));
  const values = calls.flatMap(({ value }) => value.args);
  const filters = calls.flatMap(({ value }) => value.filter ?? []);
  const isPlain = expressionsOf(plan).every(
    (expr) => !hasSubquery(expr) && isDeterministic(expr) && !callsUserFunction(expr),
  );
  if (!isPlain || ![...values, ...filters, ...chain.conditions].every(isSafeEarly)) return undefined;
  if (calls.some(({ value }) => !SIMPLE.includes(value.name) || mayOverflow(value)) || outerReferences(plan).length > 0)
    return undefined;

  const plans = new Map(chain.relations.map((relation) => [relation, planPhysical(relation, facts)]));
  const planOf: PlanOf = (relation) => plans.get(relation) as Physical;
  const lookups = lookupsIn(chain, values, planOf);
  const relations = chain.relations.filter((relation) => !lookups.includes(relation));
  const earlyIds = idsOf(relations.flatMap(outputOf));
  const [before, after] = partition(chain.conditions, (condition) => usesOnly(condition, earlyIds));
  const lateFilters = filters.filter((filter) => !usesOnly(filter, earlyIds));
  const read = [...plan.groups.map(({ value }) => value), ...lateFilters].flatMap(attributesOf);
  if (read.every(({ id }) => earlyIds.has(id))) return undefined;
  const keys = withoutRepeats([...read, ...after.flatMap(attributesOf)]).filter(({ id }) => earlyIds.has(id));
  // A grouping makes -0.0 into 0.0.
  if (keys.some(({ type }) => isFloating(type) || isNested(type))) return undefined;

  const [early, late] = [
    { relations, conditions: before },
    { relations: lookups, conditions: after },
  ];
  const rows = rowsJoined(early, planOf);
  const groups = Math.min(rows, countGroups(keys, early, late, planOf));
  const split = saving({ lookups, keys, read, rows, groups }) > MIN_SAVING && splitCalls(calls, earlyIds, facts);
  if (!split) return undefined;

  const joined = (parts: Chain, wanted: readonly Attribute[]): LogicalPlan => {
    const result = joinChain(parts, wanted);
    return filterBy(result.joined, result.unused);
  };
  const grouped: LogicalPlan = {
    kind: 'aggregate',
    input: joined(early, [...keys, ...[...values, ...filters].flatMap(attributesOf)]),
    groups: keys.map(passThrough),
    aggregates: split.partials,
  };
  const partials = split.partials.map(({ attribute }) => attribute);
  // Few groups are looked up in one statement, which spares the tasks beneath from storing the tables.
  const gathered: LogicalPlan =
    groups <= FEW_HASHED_ROWS ? { kind: 'repartition', input: grouped, keys: [], count: 1, shuffle: false } : grouped;
  const input = joined({ ...late, relations: [gathered, ...lookups] }, [...read, ...partials]);
  return {
    kind: 'project',
    input: { ...plan, input, aggregates: split.merges },
    items: outputOf(plan).map(
      (column) => split.finishes.find(({ attribute }) => attribute.id === column.id) ?? passThrough(column),
    ),
  };
}

export function groupBeforeLookups(plan: LogicalPlan, facts: Facts): LogicalPlan {
  if (plan.kind === 'shared') return plan;
  const rebuilt = withInputs(plan, (input) => groupBeforeLookups(input, facts));
  return (rebuilt.kind === 'aggregate' && groupedEarly(rebuilt, facts)) || rebuilt;
}
