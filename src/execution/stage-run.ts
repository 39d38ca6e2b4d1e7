import pLimit, { type LimitFunction } from 'p-limit';
import { mapConcurrently } from '../collections/map-concurrently.js';
import { Declined } from '../kernel/faults.js';
import { describeStage } from '../physical/final-plan.js';
import type { Physical } from '../physical/plan.js';
import type { ExecutorChoice, ReadyStage, Task } from '../physical/stages/graph.js';
import { tasksAhead } from '../physical/stages/read-ahead.js';
import type { ExecutorUse, Operator } from '../plan/explanation.js';
import { duckdbExecutor } from './duckdb/executor.js';
import type { Batch, TaskAttempt, TaskExecutor } from './executor.js';
import { KernelExecutor } from './kernel/executor.js';
import { type Run, reportProgress, until } from './run.js';

type Work<T> = (executor: TaskExecutor, attempt: TaskAttempt) => Promise<T>;

/** Runs a stage's tasks on their executors, and keeps what is measured. */
export class StageRun {
  readonly stage: ReadyStage;
  readonly #run: Run;
  readonly #limit: LimitFunction;
  readonly #kernel: TaskExecutor | undefined;
  readonly #started = performance.now();
  /** One for each task that has run. */
  readonly #uses: Omit<ExecutorUse, 'tasks'>[] = [];
  readonly #profiles: ReadonlyMap<Physical, readonly string[]>[] = [];

  constructor(stage: ReadyStage, run: Run) {
    this.stage = stage;
    this.#run = run;
    this.#limit = pLimit(run.concurrency);
    this.#kernel = stage.kernel && new KernelExecutor(stage.kernel, run);
  }

  /** Runs one task on the stage's executor or, if that declines it, on DuckDB. */
  async task<T>(task: Task, work: Work<T>, run = this.#run): Promise<T> {
    const attempt: TaskAttempt = {
      stage: this.stage,
      task,
      run,
      inTurn: this.#limit,
      onProfile: run.profiled ? (profile) => void this.#profiles.push(profile) : undefined,
    };
    const runOn = async (executor: TaskExecutor, choice: ExecutorChoice): Promise<T> => {
      const result = await work(executor, attempt);
      this.#uses.push(choice);
      return result;
    };
    try {
      return await runOn(this.#kernel ?? duckdbExecutor, this.stage.executor);
    } catch (error) {
      if (!(error instanceof Declined)) throw error;
      return runOn(duckdbExecutor, { name: 'duckdb', reason: error.message });
    }
  }

  /** Runs the tasks on every core, with more getting ready, and begins no more once `hasEnough`. */
  async all<T>(work: Work<T>, hasEnough = (): boolean => false): Promise<T[]> {
    const { tasks } = this.stage;
    const run = this.#run;
    const results = await mapConcurrently(
      tasks,
      { concurrency: run.concurrency + tasksAhead(this.stage, run), signal: run.signal },
      async (task, signal) => {
        if (hasEnough()) return [];
        const result = await this.task(task, work, { ...run, signal });
        reportProgress(run, this.#uses.length / tasks.length);
        return [result];
      },
    );
    return results.flat(1) as T[];
  }

  /** The rows, task after task. The next few tasks start early, and wait at their first rows. */
  async *stream(): AsyncGenerator<Batch> {
    const { tasks } = this.stage;
    const left = new AbortController();
    const run = until(left.signal, this.#run);
    const begin: Work<{ first: IteratorResult<Batch>; rest: AsyncGenerator<Batch> }> = async (executor, attempt) => {
      const rest = executor.stream(attempt);
      return { first: await rest.next(), rest };
    };
    const started: ReturnType<typeof begin>[] = [];
    const waiting = [...tasks];
    try {
      for (let done = 0; done < tasks.length; done++) {
        for (const task of waiting.splice(0, run.concurrency - started.length)) {
          const begun = this.task(task, begin, run);
          // Its failure is met when its turn comes.
          begun.catch(() => {});
          started.push(begun);
        }
        const current = await started[0];
        if (current && !current.first.done) yield current.first.value;
        yield* current?.rest ?? [];
        started.shift();
        reportProgress(run, (done + 1) / tasks.length);
      }
    } finally {
      left.abort();
      await Promise.allSettled(started.map(async (begun) => (await begun).rest.return(undefined)));
    }
  }

  /** What has run so far, given the rows that came out. */
  describe(rows: number): Operator {
    const milliseconds = performance.now() - this.#started;
    return describeStage(this.stage, { rows, milliseconds, uses: this.#uses, profiles: this.#profiles }, this.#run);
  }
}
