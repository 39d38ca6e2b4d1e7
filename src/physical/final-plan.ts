// The plan that ran. It keeps Spark's name for an operator only where that is true.

import { sumOf } from '../collections/lists.js';
import type { ExecutorUse, Operator } from '../plan/explanation.js';
import type { Expr } from '../plan/expression.js';
import { describePlan, operator, partitioningText } from './describe.js';
import { sortKeysText } from './expression-text.js';
import { isBuckets, type Partitioning } from './partitioning.js';
import { childrenOf, type Join, type MaterializedRows, type Physical } from './plan.js';
import type { Facts } from './planner.js';
import type { ReadyStage } from './stages/graph.js';
import { reasonText } from './stages/reasons.js';
import { surveyRegion } from './stages/region.js';

/** What was measured while a stage ran. */
export interface Measurements {
  readonly rows: number;
  readonly milliseconds: number;
  /** One for each task that ran. */
  readonly uses: readonly Omit<ExecutorUse, 'tasks'>[];
  /** For each task that DuckDB profiled, what did the work of each operator. */
  readonly profiles: readonly ReadonlyMap<Physical, readonly string[]>[];
}

const RANGE_JOINS = ['IE_JOIN', 'PIECEWISE_MERGE_JOIN'];
/** The operators that a profile shows, unless DuckDB found a way to do without them. */
const PROFILED: readonly Physical['kind'][] = ['join', 'aggregate', 'window', 'sort'];

function joinName({ strategy }: Join, duckdb: readonly string[]): string {
  if (strategy === 'LateralJoin') return strategy;
  const isBroadcast = strategy.startsWith('Broadcast');
  if (duckdb.includes('HASH_JOIN')) return isBroadcast ? 'BroadcastHashJoin' : 'ShuffledHashJoin';
  if (duckdb.some((name) => RANGE_JOINS.includes(name))) return isBroadcast ? 'BroadcastRangeJoin' : 'RangeJoin';
  return isBroadcast ? 'BroadcastNestedLoopJoin' : 'CartesianProduct';
}

/** The name that is true of an operator which only DuckDB ran. */
function nameOnDuckDB(plan: Physical, planned: string, duckdb: readonly string[]): string {
  if (duckdb.length === 0) return PROFILED.includes(plan.kind) ? 'OptimizedAway' : planned;
  if (plan.kind === 'join') return joinName(plan, duckdb);
  return plan.kind === 'window' && !duckdb.some((name) => name.endsWith('WINDOW')) ? 'HashAggregate' : planned;
}

function withSort(input: Operator, keys: readonly Expr[] | undefined): Operator {
  const ascending = keys?.map((expr) => ({ expr, descending: false, nullsFirst: true }));
  return ascending ? operator('Sort', sortKeysText(ascending), [input]) : input;
}

function executorsOf(uses: Measurements['uses']): ExecutorUse[] {
  return (['kernel', 'duckdb'] as const).flatMap((name) => {
    const own = uses.filter((use) => use.name === name);
    const reason = own.find((use) => use.reason)?.reason;
    return own.length > 0 ? [{ name, tasks: own.length, ...(reason && { reason }) }] : [];
  });
}

export function describeStage(stage: ReadyStage, measured: Measurements, facts: Facts): Operator {
  const { rows, milliseconds, uses, profiles } = measured;
  const { root, split, inlined, subqueries } = stage;
  const isAllProfiled = profiles.length === uses.length;
  const kernel = uses.some(({ name }) => name === 'kernel') ? stage.kernel : undefined;
  const ran = describePlan(root, {
    facts,
    planSubquery: (plan) => subqueries.get(plan) as Physical,
    ranAs(plan, planned) {
      const duckdb = [...new Set(profiles.flatMap((profile) => profile.get(plan) ?? []))];
      const name = isAllProfiled ? nameOnDuckDB(plan, planned.name, duckdb) : (kernel?.names.get(plan) ?? planned.name);
      const sorted = (child: Physical, i: number): Operator =>
        withSort(planned.children[i] as Operator, kernel?.sorts.get(child));
      const children = kernel && plan.kind === 'join' ? childrenOf(plan).map(sorted) : planned.children;
      return { ...planned, name, children, ...(duckdb.length > 0 && { duckdb }) };
    },
  });
  const windows = split.kind === 'partitions' && split.windows ? ['joined a window of keys at a time'] : [];
  const { fields } = surveyRegion(root);
  const byFolder = fields.length > 0 && !fields.some(isBuckets);
  const reasons = [
    ...new Set([split.reason, ...inlined].flatMap((reason) => reasonText(reason, byFolder) ?? [])),
    ...windows,
  ];
  return {
    ...ran,
    metrics: { ...ran.metrics, rows, tasks: uses.length, milliseconds, executors: executorsOf(uses) },
    ...(reasons.length > 0 && { reasons }),
  };
}

/** Shows a stage's rows as having passed through an exchange. */
export function exchanged({ files, ran }: MaterializedRows, partitioning: Partitioning): MaterializedRows {
  const metrics = { rows: sumOf(files, (file) => file.rows), bytes: sumOf(files, (file) => file.bytes) };
  return { files, ran: operator('Exchange', partitioningText(partitioning), [ran], metrics) };
}
