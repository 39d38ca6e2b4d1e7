import { hasSubquery } from '../../plan/expression-tree.js';
import { sharedFields } from '../exchanges.js';
import { canReplicate } from '../join-selection.js';
import { fieldsOf, hashOf, isBuckets, type PartitionField } from '../partitioning.js';
import { childrenOf, expressionsIn, type Join, nodesOf, type Physical } from '../plan.js';
import { ownField } from '../scan-partitioning.js';

/** Whether a node's inputs are stages of their own. */
function isBoundary(plan: Physical): boolean {
  if (plan.kind === 'join') return plan.strategy === 'CartesianProduct' || plan.strategy === 'LateralJoin';
  if (plan.kind === 'union') return plan.partitioning.kind !== 'keyed';
  return plan.kind === 'exchange' || childrenOf(plan).length === 0;
}

export function isShuffleJoin(
  plan: Physical,
): plan is Join & { readonly strategy: 'SortMergeJoin' | 'ShuffledHashJoin' } {
  return plan.kind === 'join' && (plan.strategy === 'SortMergeJoin' || plan.strategy === 'ShuffledHashJoin');
}

/** Whether an operator needs all the rows of a key, or all rows, in one task. */
function needsRowsTogether(plan: Physical): boolean {
  if (plan.kind === 'aggregate' || plan.kind === 'limit') return !plan.partial;
  return plan.kind === 'window' || plan.kind === 'sort';
}

/** The operators between a stage's root and the exchanges beneath it. */
export interface Region {
  readonly root: Physical;
  readonly operators: readonly Physical[];
  /** Where its rows come from, leaving out broadcast sides. */
  readonly inputs: readonly Physical[];
  readonly broadcasts: readonly Physical[];
  /** Whether it relies on how its inputs are partitioned. */
  readonly isKeyed: boolean;
  /** The fields that all its inputs have and all its operators keep together. It may be cut into tasks by any of them. */
  readonly fields: readonly PartitionField[];
  /** A subquery reads whole tables, and would do so again in every task. */
  readonly hasSubquery: boolean;
}

/** Each operator passes on only the fields that it relies on, so those of the topmost suit all beneath it. */
function commonFields(top: Physical | undefined, inputs: readonly Physical[]): PartitionField[] {
  const beneath = (top ? childrenOf(top) : inputs)[0];
  const fields =
    top?.kind === 'join' ? sharedFields(top, (left) => left) : beneath ? fieldsOf(beneath.partitioning) : [];
  const has = (input: Physical, field: PartitionField): unknown =>
    input.kind === 'scan' ? ownField(input, field) : field.function === 'spark' && hashOf(input.partitioning);
  return fields.filter((field) => inputs.every((input) => has(input, field)));
}

export function surveyRegion(root: Physical): Region {
  const operators: Physical[] = [];
  const inputs: Physical[] = [];
  const broadcasts: Physical[] = [];
  const visit = (plan: Physical): void => {
    (plan.kind === 'broadcast' ? broadcasts : isBoundary(plan) ? inputs : operators).push(plan);
    if (operators.at(-1) === plan) childrenOf(plan).forEach(visit);
  };
  visit(root);
  const top = operators.find((plan) => isShuffleJoin(plan) || needsRowsTogether(plan));
  return {
    root,
    operators,
    inputs,
    broadcasts,
    isKeyed: top !== undefined,
    fields: commonFields(top, inputs),
    hasSubquery: operators.some((plan) => expressionsIn(plan).some(hasSubquery)),
  };
}

/** Whether a plan is a join that its tables' buckets serve, with no exchange anywhere on the way to them. */
export const usesBuckets = (plan: Physical): boolean =>
  isShuffleJoin(plan) && surveyRegion(plan).inputs.every(({ kind }) => kind === 'scan');

/**
 * The inputs whose rows may be dealt out to tasks in any way, while each task has all that they match. Such an input's rows
 * reach the root one by one: through no grouping, and through joins only opposite a side that could be broadcast.
 */
export function splittableInputs(plan: Physical): Physical[] {
  if (plan.kind === 'broadcast' || plan.kind === 'union' || needsRowsTogether(plan)) return [];
  if (isBoundary(plan)) return [plan];
  if (plan.kind !== 'join') return childrenOf(plan).flatMap(splittableInputs);
  const { type } = plan.origin;
  return [
    ...(canReplicate(type, 'right') ? splittableInputs(plan.left) : []),
    ...(canReplicate(type, 'left') ? splittableInputs(plan.right) : []),
  ];
}

/** Whether a plan groups by nothing but its input's folders, which leaves one row of each. */
export function groupsByFolders(plan: Physical): boolean {
  if (plan.kind !== 'aggregate' || plan.partial) return false;
  const folders = fieldsOf(plan.input.partitioning).filter((field) => !isBuckets(field));
  return folders.length > 0 && folders.length >= plan.groups.length;
}

/** Whether a plan gives far fewer rows than it reads, as far as its shape can tell. */
export function reducesRows(plan: Physical): boolean {
  if (plan.kind === 'project' || plan.kind === 'filter')
    return reducesRows(plan.input) || (plan.kind === 'filter' && plan.input.kind === 'window');
  return plan.kind === 'aggregate' || plan.kind === 'limit';
}

/** Sides further apart in size than this are unlikely to hold the same keys. */
const COMPARABLE = 32;

/** Whether a plan joins whole, comparable tables, in which case nearly every row finds a match. */
export function mostRowsMatch(plan: Physical): boolean {
  const nodes = nodesOf(plan);
  const areComparable = ({ left, right }: Join): boolean =>
    Math.max(left.estimate.rows, right.estimate.rows) <= COMPARABLE * Math.min(left.estimate.rows, right.estimate.rows);
  const mayDropRows = (node: Physical): boolean =>
    node.kind === 'filter' || (node.kind === 'join' && !areComparable(node));
  return nodes.some(isShuffleJoin) && !nodes.some(mayDropRows);
}
