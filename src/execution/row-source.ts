import { keyPositions } from '../physical/partitioning.js';
import type { Physical } from '../physical/plan.js';
import { spreadOf } from '../physical/stages/spread.js';
import type { Attribute } from '../plan/expression.js';
import { type LogicalPlan, schemaOf } from '../plan/logical.js';
import { sourcesOf } from '../plan/plan-tree.js';
import type { RowBuckets, RowSource } from '../tables/row-source.js';
import { fewValuesOf } from './duckdb/few-values.js';
import type { Run } from './run.js';
import { prepareStage } from './schedule.js';
import { StageRun } from './stage-run.js';

function isOrdered(plan: Physical): boolean {
  if (plan.kind === 'sort' || (plan.kind === 'limit' && plan.keys.length > 0)) return true;
  return (plan.kind === 'project' || plan.kind === 'filter' || plan.kind === 'limit') && isOrdered(plan.input);
}

/** Whether a plan's tasks would hold the buckets that a writer wants. */
function hasBuckets(plan: Physical, { columns, count }: RowBuckets, run: Run): boolean {
  const spread = spreadOf(plan, run);
  if (spread.kind !== 'hash' || spread.count !== count || spread.keys.length !== columns.length) return false;
  return keyPositions(spread, plan.output).every((positions, i) => positions.includes(columns[i] ?? -1));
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
    !split.windows &&
    split.count === wanted.count &&
    hasBuckets(root, wanted, run) &&
    tasks.every((task) => task.bucket !== undefined);
  return {
    schema: schemaOf(plan),
    parts: tasks.map((task) => ({
      bucket: areBuckets ? task.bucket : undefined,
      use: (writer) => running.task(task, (executor, attempt) => executor.write(attempt, writer)),
    })),
    areBuckets,
    ordered: isOrdered(root),
    estimatedBytes: root.estimate.bytes,
    sources: sourcesOf(plan),
    fewValuesOf: (column) => fewValuesOf(root, root.output[column] as Attribute, run),
  };
}
