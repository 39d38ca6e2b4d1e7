import type { Operator } from '../plan/explanation.js';
import type { Attribute, Expr, SortKey } from '../plan/expression.js';
import type * as logical from '../plan/logical.js';
import type { DataFile } from '../plan/source.js';
import type { Estimate } from './estimate.js';
import type { JoinKey } from './join-keys.js';
import type { Partitioning } from './partitioning.js';
import type { Scatter, Stage } from './stages/graph.js';

interface Properties {
  readonly output: readonly Attribute[];
  readonly partitioning: Partitioning;
  readonly estimate: Estimate;
}

/** A logical node's own fields, over a physical input. */
type Over<Node> = Omit<Node, 'input'> & Properties & { readonly input: Physical };

/** The files that a scan reads. */
export interface ScanFiles {
  readonly files: readonly DataFile[];
  /** The files in the partitions that the filters keep, before buckets and bounds narrow them. */
  readonly listed: readonly DataFile[];
  /** What lies in the other partitions. It is counted only for EXPLAIN ANALYZE. */
  readonly unlisted?: { readonly partitions: number; readonly files: number } | undefined;
  readonly bucketed: boolean;
  /** Absent when no bucket is ruled out. */
  readonly buckets?: ReadonlySet<number> | undefined;
  /** The filters just above the scan that prune, with their constants worked out. */
  readonly filters: readonly Expr[];
  /** The conjuncts of the filter above that every row of these files passes, as they test only partition values. */
  readonly settled?: readonly Expr[] | undefined;
  /** Each column's number of distinct values, where it is known. */
  readonly distinct?: ReadonlyMap<string, number> | undefined;
  /** The run-time filters that have been applied. */
  readonly prunedBy?: readonly KeyFilter[] | undefined;
}

/** Skips the partitions or buckets that hold none of a join's keys. */
export interface KeyFilter {
  readonly prunes: 'partitions' | 'buckets';
  /** One partition column, or all the bucket columns. */
  readonly columns: readonly string[];
  /** What the join compares, over the scan's output, when that is computed from the partition column. */
  readonly computed?: Expr | undefined;
  /** One for each column, over the join's other side. */
  readonly keys: readonly Expr[];
}

export interface FileScan extends Properties, ScanFiles {
  readonly kind: 'scan';
  readonly origin: logical.Scan;
  /** Filters that will prune too, once the scalar subqueries in them have run. */
  readonly awaited?: readonly Expr[] | undefined;
}

export interface MaterializedFile {
  readonly path: string;
  readonly rows: number;
  readonly bytes: number;
  /** Its partition, when the rows are partitioned. */
  readonly bucket?: number | undefined;
}

/** Rows already computed, in scratch files whose columns are `f0`, `f1`, .... */
export interface MaterializedRows {
  readonly files: readonly MaterializedFile[];
  /** What ran to make them. */
  readonly ran: Operator;
}

export interface MaterializedStage extends Properties, MaterializedRows {
  readonly kind: 'materialized';
  /** The filtered scan that gave the rows, and would give them again. */
  readonly filtered?: Physical | undefined;
}

/** The rows of a stage that has yet to run. Once it has, a `MaterializedStage` takes this place. */
export interface StageInput extends Properties {
  readonly kind: 'stage';
  readonly stage: Stage;
  /** Its tasks' rows are put together, left in their partitions, or spread over new ones. */
  readonly movement: 'gather' | 'none' | Scatter;
}

export const SIDES = ['left', 'right'] as const;
export type Side = (typeof SIDES)[number];
export type Sides = Readonly<Record<Side, Physical>>;

export type JoinStrategy =
  | 'BroadcastHashJoin'
  | 'SortMergeJoin'
  | 'ShuffledHashJoin'
  | 'BroadcastNestedLoopJoin'
  | 'CartesianProduct'
  | 'LateralJoin';

export interface Join extends Properties {
  readonly kind: 'join';
  readonly origin: logical.Join;
  readonly strategy: JoinStrategy;
  /** Absent for a merge, and where the choice is left until the join runs. */
  readonly build?: Side | undefined;
  readonly hinted: boolean;
  readonly left: Physical;
  readonly right: Physical;
  readonly keys: readonly JoinKey[];
  readonly residual: readonly Expr[];
}

/** Moves rows so that they have its `partitioning`. */
export interface Exchange extends Properties {
  readonly kind: 'exchange';
  readonly input: Physical;
  /** Set when DuckDB partitions the rows in memory, within the statement that uses them. */
  readonly inline?: boolean | undefined;
}

export interface Broadcast extends Properties {
  readonly kind: 'broadcast';
  readonly input: Physical;
}

/** A partial aggregate or limit works on whatever rows its task has, and another above an exchange finishes the job. */
export type Aggregate = Over<logical.Aggregate> & { readonly partial?: boolean | undefined };
export type Limit = Over<logical.Limit> & { readonly keys: readonly SortKey[]; readonly partial?: boolean | undefined };

export interface Union extends Properties {
  readonly kind: 'union';
  readonly inputs: readonly Physical[];
}

export type Shared = Over<logical.Shared> & { readonly origin: logical.Shared };

export type Physical =
  | FileScan
  | StageInput
  | MaterializedStage
  | ((logical.Range | logical.Values | logical.Local) & Properties)
  | Over<logical.Filter>
  | Over<logical.Project>
  | Over<logical.Window>
  | Over<logical.Generate>
  | Over<logical.Sort>
  | Aggregate
  | Limit
  | Join
  | Union
  | Exchange
  | Broadcast
  | Shared;

export const otherSide = (side: Side): Side => (side === 'left' ? 'right' : 'left');

export function childrenOf(plan: Physical): readonly Physical[] {
  if (plan.kind === 'join') return [plan.left, plan.right];
  if (plan.kind === 'union') return plan.inputs;
  return 'input' in plan ? [plan.input] : [];
}

export function withChildren(plan: Physical, children: readonly Physical[]): Physical {
  const [first, second] = children;
  if (plan.kind === 'union') return { ...plan, inputs: children };
  if (plan.kind === 'join') return first && second ? { ...plan, left: first, right: second } : plan;
  return first && 'input' in plan ? { ...plan, input: first } : plan;
}

export function mapChildren(plan: Physical, change: (child: Physical) => Physical): Physical {
  return withChildren(plan, childrenOf(plan).map(change));
}

/** Every node, parents before children. */
export function nodesOf(plan: Physical): Physical[] {
  const nodes: Physical[] = [];
  const visit = (node: Physical): void => {
    nodes.push(node);
    childrenOf(node).forEach(visit);
  };
  visit(plan);
  return nodes;
}

export const joinsOf = (plan: Physical): Join[] => nodesOf(plan).filter((node) => node.kind === 'join');

/** Whether a plan gives only some of the rows that it was written over. An earlier stage's may have been filtered too. */
export const isFiltered = (plan: Physical): boolean =>
  nodesOf(plan).some(({ kind }) => kind === 'filter' || kind === 'materialized');

/** Whether a node moves rows by the hash of some keys. */
export const isShuffled = ({ kind, partitioning }: Physical): boolean =>
  kind === 'exchange' && partitioning.kind === 'keyed';

/** The expressions that a node itself works out. */
export function expressionsIn(plan: Physical): readonly Expr[] {
  switch (plan.kind) {
    case 'values':
      return plan.rows.flat();
    case 'filter':
      return [plan.predicate];
    case 'project':
      return plan.items.map((item) => item.value);
    case 'join':
      return plan.origin.condition ? [plan.origin.condition] : [];
    case 'generate':
      return [plan.array];
    case 'sort':
    case 'limit':
      return plan.keys.map((key) => key.expr);
    case 'aggregate':
      return [
        ...plan.groups.map((group) => group.value),
        ...plan.aggregates.flatMap(({ value }) => [...value.args, ...(value.filter ? [value.filter] : [])]),
      ];
    case 'window':
      return [
        ...plan.partitionBy,
        ...plan.functions.flatMap(({ value }) => [...value.function.args, ...value.orderBy.map((key) => key.expr)]),
      ];
    default:
      return [];
  }
}
