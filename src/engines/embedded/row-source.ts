import type { Physical } from '../../physical/plan.js';
import type { Attribute } from '../../plan/expression.js';
import { type LogicalPlan, schemaOf } from '../../plan/logical.js';
import { sourcesOf } from '../../plan/plan-tree.js';
import { isLocal } from '../../storage/index.js';
import type { RowPart, RowSource } from '../../tables/row-source.js';
import type { Run } from './run.js';
import { byPosition } from './sql.js';
import { FEWEST_ROWS_TO_CODE, fewValuesIn, storedStringOf } from './stages/few-values.js';
import { spreadOf } from './stages/spread.js';
import { withStatement } from './stages/statement.js';
import { SAMPLE_ROWS, type Stage, sampleTask, type Task, WHOLE } from './stages/task.js';

function isOrdered(plan: Physical): boolean {
  if (plan.kind === 'sort' || (plan.kind === 'limit' && plan.keys.length > 0)) return true;
  return (plan.kind === 'project' || plan.kind === 'filter' || plan.kind === 'limit') && isOrdered(plan.input);
}

function partsOf(root: Physical, tasks: readonly Task[], run: Run): RowPart[] {
  return tasks.map((task) => ({
    bucket: task.bucket,
    use: (work) => withStatement(root, task, run, { signal: run.signal }, (sql) => work(byPosition(sql, root.output))),
  }));
}

/** A stage's rows bucket by bucket, if its buckets are whole and are by columns of the result. */
function bucketingOf({ root, buckets }: Stage, run: Run): RowSource['bucketing'] {
  if (!buckets?.tasks.length || buckets.tasks.some((task) => task.bucket === undefined)) return undefined;
  const partitioning = spreadOf(root, run);
  if (partitioning.kind !== 'hash') return undefined;
  const columns = partitioning.keys.map((equals) =>
    root.output.findIndex(({ id }) => equals.some((key) => key.kind === 'attribute' && key.id === id)),
  );
  return columns.includes(-1) ? undefined : { columns, count: buckets.count, parts: partsOf(root, buckets.tasks, run) };
}

/** Reads a whole column to learn its values, where a sample has few and that is cheap beside the write: it is local, in large files, and mostly used. */
async function fewValuesOf(root: Physical, column: Attribute, run: Run): Promise<string[] | undefined> {
  const stored = storedStringOf(root, column);
  if (!stored || root.estimate.rows < Math.max(FEWEST_ROWS_TO_CODE, stored.scan.estimate.rows / 2)) return undefined;
  const { origin, files, estimate } = stored.scan;
  if (!isLocal(origin.source.location) || estimate.rows < files.length * SAMPLE_ROWS) return undefined;
  const sample = sampleTask(stored.scan);
  return sample && (await fewValuesIn(stored, sample, run)) && fewValuesIn(stored, WHOLE, run);
}

/** A plan's last stage, as a writer takes it. */
export function rowSourceOf(stage: Stage, plan: LogicalPlan, run: Run): RowSource {
  const { root, tasks } = stage;
  return {
    schema: schemaOf(plan),
    parts: partsOf(root, tasks, run),
    bucketing: bucketingOf(stage, run),
    ordered: isOrdered(root),
    estimatedBytes: root.estimate.bytes,
    sources: sourcesOf(plan),
    fewValuesOf: (column) => fewValuesOf(root, root.output[column] as Attribute, run),
  };
}
