import type { Physical } from '../../physical/plan.js';
import { type LogicalPlan, outputOf } from '../../plan/logical.js';
import { expressionsOf, inputsOf, subqueryPlansOf } from '../../plan/plan-tree.js';
import type { Source } from '../../plan/source.js';
import type { RowSource } from '../../tables/row-source.js';
import type { Run } from './run.js';
import { byPosition } from './sql.js';
import { withStatement } from './stages/statement.js';
import type { Stage } from './stages/task.js';

function isOrdered(plan: Physical): boolean {
  if (plan.kind === 'sort' || (plan.kind === 'limit' && plan.keys.length > 0)) return true;
  return (plan.kind === 'project' || plan.kind === 'filter' || plan.kind === 'limit') && isOrdered(plan.input);
}

function sourcesIn(plan: LogicalPlan): Source[] {
  if (plan.kind === 'scan') return [plan.source];
  return [...inputsOf(plan), ...expressionsOf(plan).flatMap(subqueryPlansOf)].flatMap(sourcesIn);
}

/** The buckets that a stage's tasks stand for, if each is one whole bucket by columns of the result. */
function bucketingOf({ root: { partitioning, output }, tasks, buckets }: Stage): RowSource['bucketing'] {
  if (partitioning.kind !== 'hash' || buckets === undefined || tasks.some((task) => task.bucket === undefined))
    return undefined;
  const columns = partitioning.keys.map((equals) =>
    output.findIndex(({ id }) => equals.some((key) => key.kind === 'attribute' && key.id === id)),
  );
  return columns.includes(-1) ? undefined : { columns, count: buckets };
}

/** A plan's last stage, as a writer takes it. */
export function rowSourceOf(stage: Stage, plan: LogicalPlan, run: Run): RowSource {
  const { root, tasks } = stage;
  const bucketing = bucketingOf(stage);
  return {
    schema: outputOf(plan).map(({ name, type }) => ({ name, type })),
    parts: tasks.map((task) => ({
      bucket: bucketing && task.bucket,
      use: (work) =>
        withStatement(root, task, run, { signal: run.signal }, (sql) => work(byPosition(sql, root.output))),
    })),
    bucketing,
    ordered: isOrdered(root),
    estimatedBytes: root.estimate.bytes,
    sources: [...new Set(sourcesIn(plan))],
  };
}
