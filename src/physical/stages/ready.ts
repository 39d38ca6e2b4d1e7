import { hasSubquery } from '../../plan/expression-tree.js';
import { FEW_HASHED_ROWS } from '../cost.js';
import { planKernel } from '../kernel/program.js';
import { expressionsIn, type Join, joinsOf, nodesOf, otherSide, type Physical } from '../plan.js';
import type { Facts } from '../planner.js';
import { isLeaf, type PartitionSplit, type ReadyStage, type Stage, WHOLE } from './graph.js';
import { fragmentOf, withFiltersShown, withoutBuildSides } from './inline.js';
import { ordersLookups, sinkLookups } from './lookups.js';
import { bytesOf } from './payoff.js';
import { isShuffleJoin, mostRowsMatch, splittableInputs, surveyRegion } from './region.js';
import { splitSkewedTasks } from './skew.js';
import { coalesceTasks, fileTasks, inParts, partitionTasks, rowTasks } from './tasks.js';

/** Spark must broadcast the right side of an outer, semi or anti join, however small the left is. DuckDB can build from either. */
function buildsWell(join: Join): boolean {
  const { build } = join;
  return (
    build !== undefined && join[build].estimate.rows <= Math.max(FEW_HASHED_ROWS, join[otherSide(build)].estimate.rows)
  );
}

/** Whether we, rather than DuckDB, should decide how one statement's joins are built. It orders several better than they were written. */
function directsJoins(root: Physical): boolean {
  if (nodesOf(root).some((node) => expressionsIn(node).some(hasSubquery))) return false;
  const joins = joinsOf(root);
  return joins.some((join) => join.hinted) || (joins.length === 1 && joins.every(buildsWell));
}

function byPartition(root: Physical, split: PartitionSplit, facts: Facts): Pick<ReadyStage, 'tasks' | 'notes'> {
  const { operators, inputs, broadcasts } = surveyRegion(root);
  const partitions = partitionTasks(inputs.filter(isLeaf), split);
  // A stage has at least one task, since an aggregate over no rows still gives one.
  if (partitions.length === 0) return { tasks: [WHOLE], notes: [] };
  if (split.windows) return { tasks: partitions, notes: [] };
  const { tasks, notes } = splitSkewedTasks(
    partitions,
    operators.some(isShuffleJoin) ? splittableInputs(root) : [],
    facts,
  );
  const sized = split.apart ? tasks : coalesceTasks(tasks, bytesOf(broadcasts), facts);
  return { tasks: split.hasParts ? inParts(sized, facts) : sized, notes };
}

function kernelFor({ executor, root }: Stage): Partial<ReadyStage> {
  if (executor.name !== 'kernel') return {};
  const planned = planKernel(root);
  return 'reason' in planned ? { executor: { name: 'duckdb', reason: planned.reason } } : { kernel: planned };
}

/** Cuts a stage into tasks, once each `stage` leaf has given way to its rows. Windows of keys await samples: see `cutWindows`. */
export function planTasks(given: Stage, facts: Facts): ReadyStage {
  const stage = ordersLookups(given.split, facts) ? { ...given, root: sinkLookups(given.root) } : given;
  const { root, split } = stage;
  const ready = { ...stage, ...kernelFor(stage), ...fragmentOf(root, facts), tasks: [WHOLE], notes: [] };
  switch (split.kind) {
    case 'files':
      return { ...ready, mode: 'task', tasks: fileTasks(split.scan, split.maxBytes) };
    case 'rows':
      return { ...ready, mode: 'task', tasks: rowTasks(split.scan) };
    case 'partitions':
      return { ...ready, mode: mostRowsMatch(root) ? 'matching task' : 'task', ...byPartition(root, split, facts) };
    case 'whole':
      if (directsJoins(root)) return { ...ready, mode: 'directed' };
      return { ...ready, mode: 'whole', root: withoutBuildSides(withFiltersShown(root)) };
  }
}

/** The rows after which a stage need begin no more tasks. Under a LIMIT with no order, any tasks' rows will do. */
export function enoughRows({ root }: Stage): number {
  return (root.kind === 'limit' && root.partial && root.keys.length === 0 && root.count) || Number.POSITIVE_INFINITY;
}
