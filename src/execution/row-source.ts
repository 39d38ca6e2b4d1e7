import { keyPositions } from '../physical/partitioning.js';
import type { Physical } from '../physical/plan.js';
import type { Attribute } from '../plan/expression.js';
import { type LogicalPlan, schemaOf } from '../plan/logical.js';
import { sourcesOf } from '../plan/plan-tree.js';
import { isLocal } from '../storage/index.js';
import type { RowBuckets, RowSource } from '../tables/row-source.js';
import type { Run } from './run.js';
import { byPosition } from './sql.js';
import { fewValuesIn, MIN_ROWS_TO_CODE, storedStringOf } from './stages/few-values.js';
import { prepareStage } from './stages/prepare.js';
import { spreadOf } from './stages/spread.js';
import { withStatement } from './stages/statement.js';
import { SAMPLE_ROWS, sampleTask, WHOLE } from './stages/task.js';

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

/**
 * Reads a whole column to learn its values, if a sample has few. That is cheap beside the write
 * only where the table is local, in large files, and mostly used.
 */
async function fewValuesOf(root: Physical, column: Attribute, run: Run): Promise<string[] | undefined> {
  const stored = storedStringOf(root, column);
  if (!stored || root.estimate.rows < Math.max(MIN_ROWS_TO_CODE, stored.scan.estimate.rows / 2)) return undefined;
  const { origin, files, estimate } = stored.scan;
  if (!isLocal(origin.source.location) || estimate.rows < files.length * SAMPLE_ROWS) return undefined;
  const sample = sampleTask(stored.scan);
  return sample && (await fewValuesIn(stored, sample, run)) && fewValuesIn(stored, WHOLE, run);
}

/** Runs a plan up to its last stage, and gives that as a writer takes it. */
export async function rowSourceOf(
  plan: LogicalPlan,
  physical: Physical,
  wanted: RowBuckets | undefined,
  run: Run,
): Promise<RowSource> {
  const stage = await prepareStage(physical, wanted && hasBuckets(physical, wanted, run) ? 'buckets' : 'other', run);
  const { root, tasks } = stage;
  const areBuckets =
    wanted !== undefined &&
    stage.buckets === wanted.count &&
    hasBuckets(root, wanted, run) &&
    tasks.every((task) => task.bucket !== undefined);
  return {
    schema: schemaOf(plan),
    parts: tasks.map((task) => ({
      bucket: areBuckets ? task.bucket : undefined,
      use: (work) =>
        withStatement(root, task, run, { signal: run.signal }, (sql) => work(byPosition(sql, root.output))),
    })),
    areBuckets,
    ordered: isOrdered(root),
    estimatedBytes: root.estimate.bytes,
    sources: sourcesOf(plan),
    fewValuesOf: (column) => fewValuesOf(root, root.output[column] as Attribute, run),
  };
}
