import { mapConcurrently } from '../../collections/map-concurrently.js';
import type { RunOptions } from '../../duckdb/database.js';
import { hasCode } from '../../errors/error.js';
import { UNSEEN_KEY } from '../../functions/index.js';
import { describePlan } from '../../physical/describe.js';
import type { Physical } from '../../physical/plan.js';
import type { Metrics, Operator } from '../../plan/explanation.js';
import type { Run } from '../run.js';
import { planSubquery } from './inline.js';
import { withStatement } from './statement.js';
import type { Stage, Task } from './task.js';

const ACTIVITY = 'running the query';

/** Lets at most `width` calls run at once. */
function turnstile(width: number): <T>(work: () => Promise<T>) => Promise<T> {
  const waiting: (() => void)[] = [];
  let free = width;
  return async (work) => {
    if (free > 0) free -= 1;
    else await new Promise<void>((resolve) => waiting.push(resolve));
    try {
      return await work();
    } finally {
      const next = waiting.shift();
      if (next) next();
      else free += 1;
    }
  };
}

export function reportProgress(run: Run, fraction: number): void {
  run.onProgress?.({ activity: ACTIVITY, fraction });
}

/** How DuckDB should run one of a stage's statements. A lone statement reports its own progress. */
export function runOptions({ mode, tasks }: Stage, signal: AbortSignal | undefined, run: Run): RunOptions {
  const isWatched = tasks.length === 1 && run.onProgress;
  return { mode, signal, onProgress: isWatched ? (fraction) => reportProgress(run, fraction) : undefined };
}

/**
 * Runs a stage's tasks on every lane, and begins no more once `hasEnough`. As many again are made ready meanwhile,
 * so that files on S3 arrive ahead of their turn.
 */
export async function runTasks<T>(
  stage: Stage,
  run: Run,
  work: (sql: string, options: RunOptions, task: Task, index: number) => Promise<T>,
  hasEnough = (): boolean => false,
): Promise<T[]> {
  const { concurrency } = run.database;
  const inTurn = turnstile(concurrency);
  let { shortcut } = stage;
  let done = 0;
  const results = await mapConcurrently(
    stage.tasks,
    { concurrency: 2 * concurrency, signal: run.signal },
    async (task, signal, index) => {
      if (hasEnough()) return [];
      const attempt = (root: Physical): Promise<T> =>
        withStatement(root, task, run, { signal }, (sql) =>
          inTurn(() => work(sql, runOptions(stage, signal, run), task, index)),
        );
      const result = await attempt(shortcut ?? stage.root).catch((error) => {
        if (!hasCode(error, UNSEEN_KEY)) throw error;
        shortcut = undefined;
        return attempt(stage.root);
      });
      done += 1;
      reportProgress(run, done / stage.tasks.length);
      return [result];
    },
  );
  return results.flat(1) as T[];
}

/** What a stage ran, with what was measured at its end. */
export function describeStage({ root, tasks }: Stage, measured: Metrics, run: Run): Operator {
  const ran = describePlan(root, { facts: run, ran: true, planSubquery: (plan) => planSubquery(plan, run) });
  return { ...ran, metrics: { ...ran.metrics, tasks: tasks.length, ...measured } };
}
