import { sumOf } from '../collections/lists.js';
import type { FunctionContext } from '../functions/index.js';
import type { Attribute, Expr, SortKey } from '../plan/expression.js';
import { allOf, conjunctsOf, hasSubquery, someExpr } from '../plan/expression-tree.js';
import {
  type Aggregate,
  generatedBy,
  type Limit,
  type LogicalPlan,
  type Named,
  outputOf,
  type Scan,
} from '../plan/logical.js';
import { outerReferences } from '../plan/plan-tree.js';
import type { Settings } from '../settings/settings.js';
import { isNested } from '../values/types.js';
import { groupDistinctFirst } from './aggregates.js';
import { estimateRows, estimateScan, measure, reshaped } from './estimate.js';
import { clustered, exchange, gathered } from './exchanges.js';
import { planJoin } from './joins.js';
import { clusterKey, hashPartitioning, type Partitioning, projected, SINGLE, UNKNOWN } from './partitioning.js';
import {
  type FileScan,
  type MaterializedRows,
  type MaterializedStage,
  type Physical,
  type ScanFiles,
  SIDES,
} from './plan.js';
import { scanPartitioning } from './scan-partitioning.js';
import { FILTERED, scanSelectivity } from './selectivity.js';

/** All that planning knows of the world. Adaptive execution adds to it and plans again. */
export interface Facts {
  readonly settings: Settings;
  readonly functions: FunctionContext;
  /** The budget, in bytes. */
  readonly memory: number;
  readonly threads: number;
  /** How many of DuckDB's tasks run at once. */
  readonly concurrency: number;
  /** Set on a second attempt, after running out of memory: every exchange goes to disk, and every join goes by windows of keys. */
  readonly lowMemory: boolean;
  filesOf(scan: Scan): ScanFiles;
  /** Parts of the plan that have been computed already. */
  readonly materialized: ReadonlyMap<LogicalPlan, MaterializedStage>;
  /** The rows of each repeat, by its key. */
  readonly reused: ReadonlyMap<number, MaterializedRows>;
  /** Join inputs that proved too large or too slow to broadcast, or are better merged. */
  readonly unbroadcastable: ReadonlySet<LogicalPlan>;
}

/** A guess at the share of rows that is left after grouping. */
const GROUPED = 0.25;

export function materializedPlan(
  rows: MaterializedRows,
  output: readonly Attribute[],
  partitioning: Partitioning = UNKNOWN,
): MaterializedStage {
  return { kind: 'materialized', ...rows, output, partitioning, estimate: measure(rows.files, output) };
}

export function projectPlan(input: Physical, items: readonly Named[]): Physical {
  const output = items.map((item) => item.attribute);
  return {
    kind: 'project',
    input,
    items,
    output,
    partitioning: projected(input.partitioning, items),
    estimate: reshaped(input, output),
  };
}

/** Whether a filter's subqueries are all single values that can be worked out before the query runs. */
function awaitsValues(filter: Expr): boolean {
  const isLate = (part: Expr): boolean =>
    part.kind === 'subquery' &&
    (part.test !== 'scalar' || isNested(part.type) || outerReferences(part.plan).length > 0);
  return hasSubquery(filter) && !someExpr(filter, isLate);
}

function planScan(origin: Scan, facts: Facts): FileScan {
  const { source, output } = origin;
  const files = facts.filesOf(origin);
  const partitioning = scanPartitioning(origin, files, facts);
  return { kind: 'scan', origin, ...files, output, partitioning, estimate: estimateScan(source, output, files) };
}

function planAggregate(plan: Aggregate, facts: Facts): Physical {
  const twoLevels = groupDistinctFirst(plan, facts.functions);
  if (twoLevels) return planPhysical(twoLevels, facts);
  const keys = plan.groups.map((group) => group.value);
  const child = planPhysical(plan.input, facts);
  // A grouping set may leave out any key, and with it the partitioning.
  const input = plan.groupingSets ? gathered(child) : clustered(child, keys, facts.settings);
  const output = outputOf(plan);
  const estimate = keys.length === 0 ? estimateRows(1, output) : reshaped(input, output, GROUPED);
  const partitioning = plan.groupingSets ? UNKNOWN : projected(input.partitioning, plan.groups);
  return { ...plan, input, output, estimate, partitioning };
}

/** A sort just beneath a limit, even with projections between, need only keep the top rows. */
function planLimit(plan: Limit, facts: Facts): Physical {
  const isSorted = (node: LogicalPlan): boolean =>
    node.kind === 'sort' || (node.kind === 'project' && isSorted(node.input));
  const beneath = plan.input;
  if (beneath.kind === 'project' && isSorted(beneath))
    return projectPlan(planLimit({ ...plan, input: beneath.input }, facts), beneath.items);
  const keys: readonly SortKey[] = beneath.kind === 'sort' ? beneath.keys : [];
  const input = gathered(planPhysical(beneath.kind === 'sort' ? beneath.input : beneath, facts));
  const estimate =
    plan.count === undefined
      ? input.estimate
      : estimateRows(Math.min(plan.count, Math.ceil(input.estimate.rows / FILTERED)), input.output);
  return { ...plan, input, keys, output: input.output, partitioning: SINGLE, estimate };
}

/** Chooses each join's strategy, and adds an exchange wherever an input's partitioning falls short. */
export function planPhysical(plan: LogicalPlan, facts: Facts): Physical {
  const { settings } = facts;
  const materialized = facts.materialized.get(plan);
  if (materialized) return materialized;
  const constant = (rows: number) => ({
    output: outputOf(plan),
    partitioning: UNKNOWN,
    estimate: estimateRows(rows, outputOf(plan)),
  });
  const over = (input: Physical, added: readonly Attribute[] = [], fraction = 1) => {
    const output = [...input.output, ...added];
    return { input, output, partitioning: input.partitioning, estimate: reshaped(input, output, fraction) };
  };
  switch (plan.kind) {
    case 'scan':
      return planScan(plan, facts);
    case 'reused':
      return materializedPlan(facts.reused.get(plan.key) as MaterializedRows, plan.output);
    case 'range': {
      const rows = Math.max(0, Math.ceil(Number(plan.end - plan.start) / Number(plan.step)));
      const properties = constant(rows);
      return { ...plan, ...properties, estimate: { ...properties.estimate, plannedBytes: rows * 8 } };
    }
    case 'values':
      return { ...plan, ...constant(plan.rows.length) };
    case 'local':
      return { ...plan, ...constant(plan.data.rows.length) };
    case 'filter': {
      const input = planPhysical(plan.input, facts);
      if (input.kind !== 'scan') return { ...plan, ...over(input, [], FILTERED) };
      const left = conjunctsOf(plan.predicate).filter((conjunct) => !input.settled?.includes(conjunct));
      if (left.length === 0) return input;
      const scan = { ...input, awaited: left.filter(awaitsValues) };
      return { ...plan, predicate: allOf(left), ...over(scan, [], scanSelectivity(left, scan)) };
    }
    case 'project':
      return projectPlan(planPhysical(plan.input, facts), plan.items);
    case 'generate':
      return {
        ...plan,
        ...over(planPhysical(plan.input, facts), generatedBy(plan)),
      };
    case 'window': {
      const input = clustered(
        planPhysical(plan.input, facts),
        plan.partitionBy.map((key) => clusterKey(key)),
        settings,
      );
      return {
        ...plan,
        ...over(
          input,
          plan.functions.map((item) => item.attribute),
        ),
      };
    }
    case 'sort':
      return { ...plan, ...over(gathered(planPhysical(plan.input, facts))) };
    case 'shared':
      return { ...plan, ...over(planPhysical(plan.input, facts)), origin: plan, partitioning: UNKNOWN };
    case 'hinted':
      return planPhysical(plan.input, facts);
    case 'aggregate':
      return planAggregate(plan, facts);
    case 'limit':
      return planLimit(plan, facts);
    case 'repartition': {
      const input = planPhysical(plan.input, facts);
      if (plan.count === 1) return gathered(input);
      if (plan.keys.length === 0) return plan.shuffle ? exchange(input, UNKNOWN) : input;
      return exchange(input, hashPartitioning(plan.keys, plan.count ?? settings.value('spark.sql.shuffle.partitions')));
    }
    case 'join': {
      const sides = { left: planPhysical(plan.left, facts), right: planPhysical(plan.right, facts) };
      const unbroadcastable = SIDES.filter((side) => facts.unbroadcastable.has(plan[side]));
      return planJoin(plan, sides, unbroadcastable, settings);
    }
    case 'union': {
      const inputs = plan.inputs.map((input) => planPhysical(input, facts));
      const total = (figure: 'plannedBytes' | 'rows' | 'bytes'): number =>
        sumOf(inputs, (input) => input.estimate[figure]);
      const estimate = { plannedBytes: total('plannedBytes'), rows: total('rows'), bytes: total('bytes') };
      return { kind: 'union', inputs, output: plan.output, partitioning: UNKNOWN, estimate };
    }
  }
}
