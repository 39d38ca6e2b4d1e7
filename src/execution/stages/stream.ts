import type { DuckDBDataChunk } from '@duckdb/node-api';
import { sumOf } from '../../collections/lists.js';
import { storedPlan } from '../../physical/planner.js';
import { type Run, until } from '../run.js';
import { byPosition } from '../sql.js';
import { reportProgress, runOptions } from './schedule.js';
import { leavesOf, namingDamage, openStatement, relocating } from './statement.js';
import { storeStage } from './store.js';
import { type Stage, type Task, WHOLE } from './task.js';
import { MAX_PINNED_FILES } from './tasks.js';

/** A task's rows. Its files are held open, or else its result is stored first, so that no commit can interrupt them halfway. */
async function* streamTask(stage: Stage, task: Task, run: Run): AsyncGenerator<DuckDBDataChunk> {
  const { signal } = run;
  const scans = leavesOf(stage.root, new Map(), run).filter((leaf) => leaf.kind === 'scan');
  if (sumOf(scans, (scan) => (task.shares.get(scan) ?? scan).files.length) > 2 * MAX_PINNED_FILES) {
    const root = storedPlan(await storeStage({ ...stage, tasks: [task] }, run), stage.root.output);
    return yield* streamTask({ ...stage, root }, WHOLE, run);
  }
  const statement = await relocating((relocate) =>
    openStatement(stage.root, task, run, { signal, pinned: true, relocate }),
  );
  try {
    yield* run.database.stream(byPosition(statement.sql, stage.root.output), runOptions(stage, signal, run));
  } catch (error) {
    throw await namingDamage(error, stage.root, task, run);
  } finally {
    await statement.release();
  }
}

/** A stage's rows, task after task. The next few tasks start early, and wait at their first rows. */
export async function* streamStage(stage: Stage, run: Run): AsyncGenerator<DuckDBDataChunk> {
  const left = new AbortController();
  const started: { rest: AsyncGenerator<DuckDBDataChunk>; first: Promise<IteratorResult<DuckDBDataChunk>> }[] = [];
  const waiting = [...stage.tasks];
  try {
    for (let done = 0; done < stage.tasks.length; done++) {
      for (const task of waiting.splice(0, run.database.concurrency - started.length)) {
        const rest = streamTask(stage, task, until(left.signal, run));
        const first = rest.next();
        // Its failure is met when its turn comes.
        first.catch(() => {});
        started.push({ rest, first });
      }
      const [current] = started;
      const first = await current?.first;
      if (first && !first.done) yield first.value;
      yield* current?.rest ?? [];
      started.shift();
      reportProgress(run, (done + 1) / stage.tasks.length);
    }
  } finally {
    left.abort();
    await Promise.allSettled(started.map(({ rest }) => rest.return(undefined)));
  }
}
