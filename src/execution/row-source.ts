import { orderOf, startsWith } from '../physical/kernel/order.js';
import { type KernelPlan, planKernel } from '../physical/kernel/program.js';
import { hashOf, keyPositions } from '../physical/partitioning.js';
import type { Physical } from '../physical/plan.js';
import { fedScan, rangeTasks } from '../physical/stages/feeds.js';
import type { Task } from '../physical/stages/graph.js';
import { spreadOf } from '../physical/stages/spread.js';
import type { Attribute } from '../plan/expression.js';
import { type LogicalPlan, schemaOf } from '../plan/logical.js';
import { sourcesOf } from '../plan/plan-tree.js';
import type { RowBuckets, RowPart, RowSource } from '../tables/row-source.js';
import { KernelExecutor } from './kernel/executor.js';
import { type Run, until } from './run.js';
import { prepareStage } from './schedule.js';
import { StageRun } from './stage-run.js';

function isOrdered(plan: Physical): boolean {
  if (plan.kind === 'sort' || (plan.kind === 'limit' && plan.keys.length > 0)) return true;
  return (plan.kind === 'project' || plan.kind === 'filter' || plan.kind === 'limit') && isOrdered(plan.input);
}

/** Whether a plan's tasks would hold the buckets that a writer wants. */
function hasBuckets(plan: Physical, { columns, count }: RowBuckets, run: Run): boolean {
  const spread = hashOf(spreadOf(plan, run));
  if (spread?.count !== count || spread.keys.length !== columns.length) return false;
  return keyPositions(spread, plan.output).every((positions, i) => positions.includes(columns[i] ?? -1));
}

/** Runs a stage's tasks into a writer's sinks. Rows that the kernel can give in the writer's order are merged, and not sorted. */
function feeder(root: Physical, run: Run): (task: Task) => NonNullable<RowPart['feed']> {
  const executors = new Map<boolean, KernelExecutor>();
  return (task) => (sink, signal) => {
    const keys = sink.kind === 'files' ? sink.format.sortBy.map((at) => root.output[at] as Attribute) : [];
    const isSorted = keys.length > 0 && !task.parts && startsWith(orderOf(root), keys);
    const executor =
      executors.get(isSorted) ?? new KernelExecutor(planKernel(root, isSorted ? keys : []) as KernelPlan, run);
    executors.set(isSorted, executor);
    return executor.feed(task, signal ? until(signal, run) : run, sink.kind === 'files' ? { ...sink, isSorted } : sink);
  };
}

/** Runs a plan up to its last stage, and gives that as a writer takes it. */
export async function rowSourceOf(
  plan: LogicalPlan,
  physical: Physical,
  wanted: RowBuckets | undefined,
  run: Run,
): Promise<RowSource> {
  const stage = await prepareStage(physical, wanted && hasBuckets(physical, wanted, run) ? 'buckets' : 'other', run);
  const { root, split, tasks } = stage;
  const running = new StageRun(stage, run);
  const areBuckets =
    wanted !== undefined &&
    split.kind === 'partitions' &&
    split.bucketed &&
    split.count === wanted.count &&
    hasBuckets(root, wanted, run) &&
    tasks.every((task) => task.bucket !== undefined) &&
    // A large bucket may have been cut into windows of keys.
    new Set(tasks.map((task) => task.bucket)).size === tasks.length;
  const scan = fedScan(stage);
  const isWhole = split.kind === 'whole';
  const feedOf = feeder(root, run);
  const partOf = (task: Task, isFed: boolean): RowPart => ({
    bucket: areBuckets ? task.bucket : undefined,
    use: (writer) => running.task(task, (executor, attempt) => executor.write(attempt, writer)),
    ...(isFed && { feed: feedOf(task) }),
  });
  return {
    schema: schemaOf(plan),
    parts: tasks.map((task) => partOf(task, stage.kernel !== undefined || (scan !== undefined && !isWhole))),
    ...(scan && isWhole && { split: () => rangeTasks(scan, run).map((task) => partOf(task, true)) }),
    areBuckets,
    ordered: isOrdered(root),
    estimatedBytes: root.estimate.bytes,
    estimatedRows: root.estimate.rows,
    sources: sourcesOf(plan),
  };
}
