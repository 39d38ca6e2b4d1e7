import { mkdtemp } from 'node:fs/promises';
import { sumOf } from '../collections/lists.js';
import { hasCode } from '../errors/error.js';
import { bucketJoinsFirst } from '../physical/adaptive/bucket-joins-first.js';
import { groupBeforeLookups } from '../physical/adaptive/group-before-lookups.js';
import { withSemiJoins } from '../physical/adaptive/semi-joins.js';
import { describePlan, operator } from '../physical/describe.js';
import { notesOn } from '../physical/notes.js';
import type { MaterializedRows, Physical } from '../physical/plan.js';
import { planPhysical } from '../physical/planner.js';
import type { Consumer } from '../physical/stages/graph.js';
import { type Explanation, explanationOf, type Operator } from '../plan/explanation.js';
import { type LogicalPlan, type NotedPlan, outputOf, schemaOf } from '../plan/logical.js';
import type { Note } from '../plan/notes.js';
import type { DataFile, Source } from '../plan/source.js';
import { optimize } from '../rules/index.js';
import type { RowBuckets, RowSource } from '../tables/row-source.js';
import type { Scalar } from '../values/scalars.js';
import type { Rows } from '../values/values.js';
import { adapt, withNarrowGroupings } from './adaptive/adapt.js';
import { withRepeatsStored } from './adaptive/repeats.js';
import type { Batch } from './executor.js';
import { listFiles } from './listing.js';
import { allRecursions, withRecursiveRows } from './recursion.js';
import { rowSourceOf } from './row-source.js';
import { type Run, type RunContext, startRun } from './run.js';
import { withSubqueryValues } from './scalar-subqueries.js';
import { prepareStage, storeStage } from './schedule.js';
import { StageRun } from './stage-run.js';
import { scanOfStored } from './stored-source.js';

/**
 * Does some work in a run of its own, which lasts while its results are in use. This is the one place that handles
 * running out of memory: if no result has left yet, the work is planned and done once more, to use less.
 */
async function* resultsOf<T>(context: RunContext, work: (run: Run) => AsyncIterable<T>): AsyncGenerator<T> {
  for (const lowMemory of [false, true]) {
    const run = startRun(context, lowMemory);
    let hasBegun = false;
    try {
      for await (const result of work(run)) {
        hasBegun = true;
        yield result;
      }
      return;
    } catch (error) {
      if (lowMemory || hasBegun || !hasCode(error, 'OUT_OF_MEMORY')) throw error;
    } finally {
      await run.close();
    }
  }
}

/** The same, for work that has one result. */
async function inRun<T, R>(
  context: RunContext,
  work: (run: Run) => Promise<T>,
  use: (result: T) => Promise<R> | R,
): Promise<R> {
  async function* once(run: Run): AsyncGenerator<T> {
    yield await work(run);
  }
  const results = resultsOf(context, once);
  try {
    return await use((await results.next()).value);
  } finally {
    await results.return(undefined);
  }
}

const resultOf = <T>(context: RunContext, work: (run: Run) => Promise<T>): Promise<T> =>
  inRun(context, work, (result) => result);

function optimized(plan: LogicalPlan, run: Run): LogicalPlan {
  const result = optimize(plan);
  run.notes.push(...result.notes);
  return result.plan;
}

/** Takes an optimised plan as far as its final physical form, running whatever that depends on. */
async function finalPlan(plan: LogicalPlan, run: Run): Promise<Physical> {
  const valued = await withSubqueryValues(plan, async (subquery) => {
    const stage = await lastStage(subquery, 'other', run);
    const rows = (await collect(stage)).flatMap((batch) => batch.scalars());
    run.subqueries.push(operator('Subquery', '', [stage.describe(rows.length)]));
    return rows;
  });
  await listFiles(valued, run);
  if (!run.settings.value('spark.sql.adaptive.enabled')) return adapt(valued, run);
  const reduced = groupBeforeLookups(withSemiJoins(await withNarrowGroupings(valued, run), run), run);
  return adapt(bucketJoinsFirst(reduced, run), run);
}

/** The optimised plan that is to run, which reads what it repeats from scratch files. */
async function planToRun(given: LogicalPlan, run: Run): Promise<LogicalPlan> {
  const plan = await withRecursiveRows(given, store, run);
  const reuses = run.settings.value('spark.sql.adaptive.enabled');
  return (reuses && (await withRepeatsStored(plan, finalPlan, run))) || optimized(plan, run);
}

async function store(plan: LogicalPlan, folder: string, run: Run): Promise<MaterializedRows> {
  const physical = await finalPlan(await planToRun(plan, run), run);
  return storeStage(await prepareStage(physical, 'other', run), run, { folder });
}

async function lastStage(plan: LogicalPlan, consumer: Consumer, run: Run): Promise<StageRun> {
  return new StageRun(await prepareStage(await finalPlan(plan, run), consumer, run), run);
}

async function collect(stage: StageRun): Promise<Batch[]> {
  return (await stage.all((executor, attempt) => executor.collect(attempt))).flat();
}

function collectBatches(plan: LogicalPlan, context: RunContext): Promise<Batch[]> {
  return resultOf(context, async (run) => collect(await lastStage(await planToRun(plan, run), 'other', run)));
}

export async function collectRows(plan: LogicalPlan, context: RunContext): Promise<Rows> {
  const schema = schemaOf(plan);
  return { schema, rows: (await collectBatches(plan, context)).flatMap((batch) => batch.rows(schema)) };
}

export async function evaluate(plan: LogicalPlan, context: RunContext): Promise<Scalar[][]> {
  return (await collectBatches(plan, context)).flatMap((batch) => batch.scalars());
}

export function streamRows(plan: LogicalPlan, context: RunContext): AsyncGenerator<Rows> {
  const schema = schemaOf(plan);
  return resultsOf(context, async function* (run) {
    let isEmpty = true;
    for await (const batch of (await lastStage(await planToRun(plan, run), 'stream', run)).stream()) {
      isEmpty = false;
      yield { schema, rows: batch.rows(schema) };
    }
    if (isEmpty) yield { schema, rows: [] };
  });
}

/** Runs a plan up to its last stage, and hands that to a writer. The writer is never called twice. */
export async function withRows<T>(
  plan: LogicalPlan,
  context: RunContext,
  write: (rows: RowSource) => Promise<T>,
  wanted?: RowBuckets,
): Promise<T> {
  const prepare = async (run: Run): Promise<RowSource> =>
    rowSourceOf(plan, await finalPlan(await planToRun(plan, run), run), wanted, run);
  return inRun(context, prepare, write);
}

/** Runs a plan into a folder, and gives one with the same columns that reads it from there. */
export function storeRows(plan: LogicalPlan, folder: string, context: RunContext): Promise<LogicalPlan> {
  return resultOf(context, async (run) => {
    // An attempt that ran out of memory may have left files.
    const { files } = await store(plan, await mkdtemp(`${folder}/rows-`), run);
    return scanOfStored(folder, outputOf(plan), files);
  });
}

/** The files of a source that a plan's filters do not rule out. It reads no rows. */
export function filesRead(plan: LogicalPlan, source: Source, context: RunContext): Promise<DataFile[]> {
  return resultOf(context, async (run) => {
    const parts = allRecursions(plan).flatMap(({ recursion }) => [recursion.anchor, recursion.step]);
    for (const part of [plan, ...parts]) await listFiles(optimized(part, run), run);
    return [...run.scans].flatMap(([scan, { files }]) => (scan.source === source ? files : []));
  });
}

function explanation(tree: Operator, physical: Physical, given: readonly Note[], run: Run): Explanation {
  const notes = [...given, ...run.notes, ...notesOn(physical, run.settings)];
  return explanationOf(tree, [...new Map(notes.map((note) => [note.cause, note])).values()], run.profiled === true);
}

/** The first plan, which follows Spark's rules. It lists files but reads no rows. */
export function explainPlan({ plan, notes }: NotedPlan, context: RunContext): Promise<Explanation> {
  return resultOf(context, async (run) => {
    const firstPlan = async (part: LogicalPlan): Promise<Physical> => {
      const logical = optimized(part, run);
      await listFiles(logical, run);
      return planPhysical(logical, run);
    };
    const describe = (physical: Physical): Operator =>
      describePlan(physical, { facts: run, planSubquery: (subquery) => planPhysical(subquery, run) });
    const loops: Operator[] = [];
    for (const { name, recursion } of allRecursions(plan))
      loops.push(
        operator('UnionLoop', name, [await firstPlan(recursion.anchor), await firstPlan(recursion.step)].map(describe)),
      );
    const physical = await firstPlan(plan);
    const tree = describe(physical);
    return explanation({ ...tree, children: [...tree.children, ...loops] }, physical, notes, run);
  });
}

/** Runs a query, drops its rows, and describes what ran. */
export function explainRun({ plan, notes }: NotedPlan, context: RunContext): Promise<Explanation> {
  return resultOf({ ...context, profiled: true }, async (run) => {
    const physical = await finalPlan(await planToRun(plan, run), run);
    const stage = new StageRun(await prepareStage(physical, 'other', run), run);
    const counts = await stage.all((executor, attempt) => executor.count(attempt));
    const ran = stage.describe(sumOf(counts, (rows) => rows));
    return explanation({ ...ran, children: [...ran.children, ...run.subqueries] }, physical, notes, run);
  });
}
