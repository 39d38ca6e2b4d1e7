import { rm } from 'node:fs/promises';
import { sumOf } from '../../collections/lists.js';
import type { RunOptions } from '../../duckdb/database.js';
import { operator } from '../../physical/describe.js';
import type { MaterializedFile } from '../../physical/plan.js';
import { materializedPlan } from '../../physical/planner.js';
import { isRowWise } from '../../physical/runtime-filters.js';
import { filesOf, WHOLE } from '../../physical/stages/graph.js';
import { operatorsOf } from '../../physical/stages/inline.js';
import { MAX_PINNED_FILES } from '../../physical/stages/tasks.js';
import type { Batch, StoreTarget, TaskAttempt, TaskExecutor } from '../executor.js';
import { reportProgress } from '../run.js';
import { batchOf } from './batch.js';
import { profiling } from './profile.js';
import { byPosition } from './sql.js';
import { namingDamage, openStatement, relocating, withStatement } from './statement.js';
import { copySql, materializedFile } from './store.js';

/** A lone statement reports its own progress. */
function optionsFor({ stage, run }: TaskAttempt): RunOptions {
  const isWatched = stage.tasks.length === 1 && run.onProgress;
  const onProgress = isWatched ? (fraction: number) => reportProgress(run, fraction) : undefined;
  return { mode: stage.mode, signal: run.signal, onProgress };
}

/** Gives `work` the task's SELECT, whose columns are `f0`, `f1`, .... */
function withSelect<T>({ stage, task, run }: TaskAttempt, work: (sql: string) => Promise<T>): Promise<T> {
  return withStatement(stage, task, run, (sql) => work(byPosition(sql, stage.root.output)));
}

/** Runs a statement made from the task's SELECT, in its turn. */
function execute<T>(
  attempt: TaskAttempt,
  make: (select: string) => string,
  run: (sql: string) => Promise<T>,
): Promise<T> {
  return withSelect(attempt, (select) => attempt.inTurn(() => profiling(attempt, make(select), run)));
}

function store(attempt: TaskAttempt, target: StoreTarget): Promise<MaterializedFile[]> {
  const { stage, run } = attempt;
  const options = { ...optionsFor(attempt), unordered: target.maxRows !== undefined && isRowWise(stage.root) };
  return execute(
    attempt,
    (select) => copySql(select, stage.root, target, run),
    async (sql) => {
      if (target.scatter) await rm(target.path, { recursive: true, force: true });
      return (await run.database.query(sql, options)).map(materializedFile);
    },
  );
}

/** A task's files are pinned, or else its result is stored first, so that no commit can interrupt its rows halfway. */
async function* stream(attempt: TaskAttempt): AsyncGenerator<Batch> {
  const { stage, task, run } = attempt;
  const scans = operatorsOf(stage).filter((node) => node.kind === 'scan');
  if (sumOf(scans, (scan) => filesOf(scan, task).length) > 2 * MAX_PINNED_FILES) {
    const files = await store(attempt, { path: `${run.folder()}/rows` });
    const root = materializedPlan({ files, ran: operator('Exchange', '', []) }, stage.root.output);
    return yield* stream({ ...attempt, stage: { ...stage, root, subqueries: new Map() }, task: WHOLE });
  }
  const pinFolder = run.folder();
  const statement = await relocating((relocate) => openStatement(stage, task, run, { pinFolder, relocate }));
  try {
    for await (const chunk of run.database.stream(byPosition(statement.sql, stage.root.output), optionsFor(attempt)))
      yield batchOf(chunk);
  } catch (error) {
    throw await namingDamage(error, stage, task, run);
  } finally {
    await statement.release();
  }
}

/** Runs each task as one statement. */
export const duckdbExecutor: TaskExecutor = {
  store,
  stream,
  write: withSelect,
  collect: (attempt) =>
    execute(attempt, String, async (sql) => (await attempt.run.database.chunks(sql, optionsFor(attempt))).map(batchOf)),
  count: (attempt) =>
    execute(attempt, String, async (sql) => {
      let rows = 0;
      for await (const chunk of attempt.run.database.stream(sql, optionsFor(attempt))) rows += chunk.rowCount;
      return rows;
    }),
};
