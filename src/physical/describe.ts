import { sumOf } from '../collections/lists.js';
import type { Metrics, Operator } from '../plan/explanation.js';
import type { Expr } from '../plan/expression.js';
import type { JoinType, LogicalPlan } from '../plan/logical.js';
import { subqueryPlansOf } from '../plan/plan-tree.js';
import { partitionOfFile } from '../tables/partition-groups.js';
import { firstGroupings, inPhases } from './aggregates.js';
import { rowsIn } from './estimate.js';
import { callText, expressionText, listText, sortKeysText } from './expression-text.js';
import { arrivesSorted } from './ordering.js';
import { hashOf, hashPartitioning, keepsTogether, type Partitioning, SINGLE } from './partitioning.js';
import {
  type Aggregate,
  childrenOf,
  expressionsIn,
  type FileScan,
  type Join,
  joinsOf,
  type KeyFilter,
  type Physical,
} from './plan.js';
import type { Facts } from './planner.js';
import { partitionFiltersOf, testsOnlyPartitions } from './pruning/partition-filters.js';
import { type RuntimeFilter, runtimeFilters } from './runtime-filters.js';
import { commonIcebergBuckets } from './scan-partitioning.js';

export interface DescribeOptions {
  readonly facts: Facts;
  /**
   * Given for a plan that ran, to say what each operator ran as. Such a plan holds every step itself;
   * a first plan only implies its sorts and partial aggregates.
   */
  ranAs?(plan: Physical, planned: Operator): Operator;
  planSubquery(plan: LogicalPlan): Physical;
}

const JOIN_TYPES: Readonly<Record<JoinType, string>> = {
  inner: 'Inner',
  left: 'LeftOuter',
  right: 'RightOuter',
  full: 'FullOuter',
  semi: 'LeftSemi',
  anti: 'LeftAnti',
};

export function operator(name: string, detail: string, children: readonly Operator[], metrics?: Metrics): Operator {
  return metrics ? { name, detail, metrics, children } : { name, detail, children };
}

export function partitioningText(partitioning: Partitioning): string {
  const hash = hashOf(partitioning);
  if (!hash) return partitioning.kind === 'single' ? 'SinglePartition' : 'RoundRobinPartitioning';
  return `hashpartitioning(${listText(hash.keys.flatMap((equals) => equals.slice(0, 1)))}, ${hash.count})`;
}

function runtimeFilterText({ columns, computed, keys }: KeyFilter): string {
  return `dynamicpruningexpression(${computed ? expressionText(computed) : columns.join(', ')} IN the other side's ${listText(keys)})`;
}

function describeScan(scan: FileScan, planned: readonly RuntimeFilter[], ran: boolean): Operator {
  const { source } = scan.origin;
  const { partitionBy, bucketing } = source.layout;
  const pushed = scan.filters.filter((filter) => !testsOnlyPartitions(filter, scan));
  const dynamic = (prunes: RuntimeFilter['prunes']): string[] =>
    (ran ? (scan.prunedBy ?? []) : planned.filter((filter) => filter.scan === scan))
      .filter((filter) => filter.prunes === prunes)
      .map(runtimeFilterText);
  const selected =
    scan.bucketed &&
    bucketing &&
    `SelectedBucketsCount: ${scan.buckets?.size ?? bucketing.count} out of ${bucketing.count}`;
  const iceberg = commonIcebergBuckets(scan).map(({ column, count }) => `bucket(${count}, ${column})`);
  const details = [
    partitionBy.length > 0 &&
      `PartitionFilters: [${[...partitionFiltersOf(scan).map(expressionText), ...dynamic('partitions')].join(', ')}]`,
    pushed.length > 0 && `PushedFilters: [${listText(pushed)}]`,
    dynamic('buckets').length > 0 && `BucketFilters: [${dynamic('buckets').join(', ')}]`,
    selected,
    iceberg.length > 0 && `IcebergBuckets: [${iceberg.join(', ')}]`,
    !ran && `Files: ${scan.files.length}`,
  ];
  const metrics = {
    ...(scan.files.every((file) => file.rows !== undefined) && {
      rows: sumOf(scan.files, (file) => rowsIn(file, source)),
    }),
    files: scan.files.length,
    filesSkipped: scan.listed.length - scan.files.length + (scan.unlisted?.files ?? 0),
    ...(ran && partitionBy.length > 0 && partitionCounts(scan)),
    bytes: sumOf(scan.files, (file) => file.bytes),
  };
  const detail = `${source.format} ${source.name}[${listText(scan.output)}] ${details.filter(Boolean).join(', ')}`;
  return operator('FileScan', detail.trim(), [], ran ? metrics : undefined);
}

function partitionCounts({ files, listed, unlisted }: FileScan): Metrics {
  const count = (some: FileScan['files']): number => new Set(some.map(partitionOfFile)).size;
  const partitions = count(files);
  return { partitions, partitionsSkipped: count(listed) - partitions + (unlisted?.partitions ?? 0) };
}

function joinText({ keys, residual, origin, build, strategy }: Join): string {
  const isKeyed = keys.length > 0 && strategy !== 'CartesianProduct' && strategy !== 'LateralJoin';
  const condition = isKeyed
    ? residual.map(expressionText).join(' AND ')
    : origin.condition && expressionText(origin.condition);
  return [
    isKeyed && `[${listText(keys.map((key) => key.left))}], [${listText(keys.map((key) => key.right))}]`,
    JOIN_TYPES[origin.type],
    build && (build === 'left' ? 'BuildLeft' : 'BuildRight'),
    origin.nullAware && 'null-aware',
    condition,
  ]
    .filter(Boolean)
    .join(', ');
}

function aggregateText({ groups, aggregates, groupingSets }: Aggregate, partial: boolean | undefined): string {
  const functions = aggregates.map(({ value }) => `${partial ? 'partial_' : ''}${callText(value)}`);
  const sets = groupingSets ? `, grouping sets: ${groupingSets.sets.length}` : '';
  return `keys=[${listText(groups.map((group) => group.value))}], functions=[${functions.join(', ')}]${sets}`;
}

function nameAndDetail(
  plan: Exclude<Physical, { kind: 'scan' | 'materialized' | 'stage' }>,
): readonly [string, string] {
  switch (plan.kind) {
    case 'range':
      return ['Range', `(${plan.start}, ${plan.end}, step=${plan.step})`];
    case 'values':
    case 'local':
      return ['LocalTableScan', `[${listText(plan.output)}]`];
    case 'filter':
      return ['Filter', expressionText(plan.predicate)];
    case 'project': {
      const texts = plan.items.map(({ attribute: { name }, value }) =>
        [...new Set([expressionText(value), name])].join(' AS '),
      );
      return ['Project', `[${texts.join(', ')}]`];
    }
    case 'join':
      return [plan.strategy, joinText(plan)];
    case 'aggregate':
      return ['HashAggregate', aggregateText(plan, plan.partial)];
    case 'window':
      return [
        'Window',
        `[${plan.functions.map(({ value }) => callText(value.function)).join(', ')}], [${listText(plan.partitionBy)}]`,
      ];
    case 'generate':
      return ['Generate', `explode(${expressionText(plan.array)})${plan.outer ? ', outer' : ''}`];
    case 'sort':
      return ['Sort', sortKeysText(plan.keys)];
    case 'limit': {
      const detail = `limit=${plan.count ?? 'all'}${plan.offset > 0 ? `, offset=${plan.offset}` : ''}`;
      if (plan.keys.length > 0) return ['TakeOrderedAndProject', `${detail}, orderBy=${sortKeysText(plan.keys)}`];
      return [plan.partial ? 'LocalLimit' : 'GlobalLimit', detail];
    }
    case 'union':
      return ['Union', ''];
    case 'exchange': {
      const text = partitioningText(plan.partitioning);
      return ['Exchange', plan.inline ? `${text.replace(/, \d+\)$/, ')')}, inside DuckDB` : text];
    }
    case 'broadcast':
      return ['BroadcastExchange', ''];
    case 'shared':
      return ['InMemoryTableScan', `[${listText(plan.output)}]`];
  }
}

/** The shuffles that Spark makes for grouping sets or DISTINCT arguments, where DuckDB takes the aggregate in one step. */
function withFirstGroupings(plan: Aggregate, described: Operator, { settings }: Facts): Operator | undefined {
  const { expands, steps } = firstGroupings(plan);
  const isExchanged = plan.input.kind === 'exchange';
  const source = plan.input.kind === 'exchange' ? plan.input.input : plan.input;
  const [first, ...later] = steps;
  if (!first || (!expands && keepsTogether(source.partitioning, first))) return undefined;
  const moved = (keys: readonly Expr[], input: Operator): Operator => {
    const target = keys.length > 0 ? hashPartitioning(keys, settings.value('spark.sql.shuffle.partitions')) : SINGLE;
    return operator('Exchange', partitioningText(target), [input]);
  };
  const rows = (isExchanged && described.children[0]) || described;
  return later.reduce(
    (input, keys, i) => moved(keys, operator('HashAggregate', `keys=[${listText(steps[i] ?? [])}]`, [input])),
    moved(first, expands ? operator('Expand', '', [rows]) : rows),
  );
}

/** The steps that a first plan implies between a node and this child of it. */
function withImpliedSteps(parent: Physical, child: Physical, described: Operator, facts: Facts): Operator {
  if (parent.kind === 'join' && parent.strategy === 'SortMergeJoin' && !arrivesSorted(child)) {
    const keys = parent.keys.map((key) => (child === parent.left ? key.left : key.right));
    return operator('Sort', sortKeysText(keys.map((expr) => ({ expr, descending: false, nullsFirst: true }))), [
      described,
    ]);
  }
  if (parent.kind !== 'aggregate') return described;
  const regrouped = withFirstGroupings(parent, described, facts);
  if (regrouped) return regrouped;
  if (child.kind === 'exchange' && inPhases(parent.aggregates, facts.functions)) {
    return { ...described, children: [operator('HashAggregate', aggregateText(parent, true), described.children)] };
  }
  return described;
}

/** A physical plan in Spark's vocabulary. */
export function describePlan(root: Physical, options: DescribeOptions): Operator {
  const { facts, ranAs } = options;
  const ran = ranAs !== undefined;
  const planned = ran ? [] : joinsOf(root).flatMap((join) => runtimeFilters(join, facts.settings));
  const describe = (plan: Physical): Operator => {
    if (plan.kind === 'materialized') return plan.ran;
    if (plan.kind === 'stage') return describe(plan.stage.root);
    // Picking and renaming columns is no work, and only clutters a plan.
    const onlyRenames = plan.kind === 'project' && plan.items.every(({ value }) => value.kind === 'attribute');
    if (onlyRenames && plan.input.kind !== 'materialized') return describe(plan.input);
    if (plan.kind === 'scan') return describeScan(plan, planned, ran);
    const children = childrenOf(plan).map((child) =>
      ran ? describe(child) : withImpliedSteps(plan, child, describe(child), facts),
    );
    const subqueries = expressionsIn(plan)
      .flatMap(subqueryPlansOf)
      .map((subquery) => operator('Subquery', '', [describePlan(options.planSubquery(subquery), options)]));
    const described = operator(...nameAndDetail(plan), [...children, ...subqueries]);
    return ranAs?.(plan, described) ?? described;
  };
  return describe(root);
}
