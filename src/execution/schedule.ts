import { partition, sumOf } from '../collections/lists.js';
import { mapConcurrently } from '../collections/map-concurrently.js';
import { exchanged } from '../physical/final-plan.js';
import { SINGLE } from '../physical/partitioning.js';
import { type MaterializedRows, mapChildren, nodesOf, type Physical, type StageInput } from '../physical/plan.js';
import { materializedPlan } from '../physical/planner.js';
import { isRowWise } from '../physical/runtime-filters.js';
import { planStages } from '../physical/stages/cut.js';
import type { Consumer, ReadyStage, Stage, Task } from '../physical/stages/graph.js';
import { cutWindows, type Sample, samplingsFor } from '../physical/stages/key-windows.js';
import { enoughRows, planTasks } from '../physical/stages/ready.js';
import { sampleKeys } from './duckdb/probes.js';
import type { StoreTarget } from './executor.js';
import type { Run } from './run.js';
import { StageRun } from './stage-run.js';

interface StoreOptions extends Omit<StoreTarget, 'path'> {
  /** Where the files go, if they must outlive the run. */
  readonly folder?: string | undefined;
}

/** Runs a stage into scratch files. */
export async function storeStage(stage: ReadyStage, run: Run, options: StoreOptions = {}): Promise<MaterializedRows> {
  const { folder = run.folder(), ...target } = options;
  const running = new StageRun(stage, run);
  let rows = 0;
  let attempts = 0;
  const written = await running.all(
    async (executor, attempt) => {
      const files = await executor.store(attempt, { ...target, path: `${folder}/${attempts++}` });
      rows += sumOf(files, (file) => file.rows);
      return target.scatter ? files : files.map((file) => ({ ...file, bucket: attempt.task.bucket }));
    },
    () => rows >= Math.min(enoughRows(stage), target.maxRows ?? Number.POSITIVE_INFINITY),
  );
  return { files: written.flat().filter((file) => file.rows > 0), ran: running.describe(rows) };
}

async function materialize({ stage, movement, output, partitioning }: StageInput, run: Run): Promise<Physical> {
  const scatter = typeof movement === 'string' ? undefined : movement;
  const rows = await storeStage(await runInputs(stage, run), run, { scatter });
  const moved = movement === 'none' ? rows : exchanged(rows, scatter ? partitioning : SINGLE);
  return materializedPlan(moved, output, partitioning);
}

async function inWindows(tasks: readonly Task[], run: Run): Promise<Task[]> {
  const windows = await mapConcurrently(tasks, run, async (task, signal) => {
    const samples: Sample[][] = [];
    for (const sampling of samplingsFor(task, run)) samples.push(await sampleKeys(sampling, task, { ...run, signal }));
    return cutWindows(task, samples.flat(), run);
  });
  return windows.flat();
}

const isOneSmallStatement = ({ stage, movement }: StageInput): boolean => movement === 'none' && isRowWise(stage.root);

/** Runs the stages that a stage reads, and has the planner cut it into tasks by what they gave. */
async function runInputs(stage: Stage, run: Run): Promise<ReadyStage> {
  const inputs = nodesOf(stage.root).filter((node) => node.kind === 'stage');
  // A stage of many tasks fills the cores, and may use all the memory. Lone statements are often too small to.
  const [small, large] = partition(inputs, (input) => !run.lowMemory && isOneSmallStatement(input));
  const results = new Map<Physical, Physical>();
  await mapConcurrently(small, run, async (input, signal) =>
    results.set(input, await materialize(input, { ...run, signal })),
  );
  for (const input of large) results.set(input, await materialize(input, run));
  const withResults = (plan: Physical): Physical => results.get(plan) ?? mapChildren(plan, withResults);
  const ready = planTasks({ ...stage, root: withResults(stage.root) }, run);
  run.notes.push(...ready.notes);
  const hasWindows = ready.split.kind === 'partitions' && ready.split.windows;
  return hasWindows ? { ...ready, tasks: await inWindows(ready.tasks, run) } : ready;
}

/** Runs every stage of a plan but the last, and gives that one. */
export function prepareStage(plan: Physical, consumer: Consumer, run: Run): Promise<ReadyStage> {
  return runInputs(planStages(plan, consumer, run), run);
}
