import type { DuckDBDataChunk } from '@duckdb/node-api';
import { sumOf } from '../collections/lists.js';
import { toScalar } from '../duckdb/scalars.js';
import { hasCode } from '../errors/error.js';
import { describePlan, operator } from '../physical/describe.js';
import { notesOn } from '../physical/notes.js';
import type { Physical } from '../physical/plan.js';
import { planPhysical } from '../physical/planner.js';
import { type Explanation, explanationOf, type Operator } from '../plan/explanation.js';
import { type LogicalPlan, type NotedPlan, schemaOf } from '../plan/logical.js';
import type { Note } from '../plan/notes.js';
import { optimize } from '../rules/index.js';
import type { RowBuckets, RowSource } from '../tables/row-source.js';
import type { Scalar } from '../values/scalars.js';
import type { Rows } from '../values/values.js';
import { adapt } from './adaptive/adapt.js';
import { narrowGroupings } from './adaptive/narrow-groupings.js';
import { listFiles } from './listing.js';
import { rowReader } from './results.js';
import { rowSourceOf } from './row-source.js';
import { type Run, type RunContext, startRun } from './run.js';
import { withSubqueryValues } from './scalar-subqueries.js';
import { byPosition } from './sql.js';
import { prepareStage } from './stages/prepare.js';
import { describeStage, runTasks } from './stages/schedule.js';
import { streamStage } from './stages/stream.js';
import type { Stage } from './stages/task.js';

/** Does some work in a run of its own. If DuckDB runs out of memory, it is done once more, with less memory. */
async function inRun<T>(context: RunContext, work: (run: Run) => Promise<T>, lowMemory = false): Promise<T> {
  const run = startRun(context, lowMemory);
  try {
    return await work(run);
  } catch (error) {
    if (lowMemory || !hasCode(error, 'OUT_OF_MEMORY')) throw error;
  } finally {
    await run.close();
  }
  return inRun(context, work, true);
}

function optimized(plan: LogicalPlan, run: Run): LogicalPlan {
  const result = optimize(plan);
  run.notes.push(...result.notes);
  return result.plan;
}

async function fetchChunks(stage: Stage, run: Run): Promise<DuckDBDataChunk[]> {
  const results = await runTasks(stage, run, (sql, options) =>
    run.database.chunks(byPosition(sql, stage.root.output), options),
  );
  return results.flat();
}

const scalarsOf = (chunks: readonly DuckDBDataChunk[]): Scalar[][] =>
  chunks.flatMap((chunk) => chunk.getRows().map((row) => row.map(toScalar)));

/** Takes an optimised plan as far as its final physical form, running whatever that depends on. */
async function finalPlan(plan: LogicalPlan, run: Run): Promise<Physical> {
  const valued = await withSubqueryValues(plan, async (subquery) => {
    const stage = await prepareStage(await finalPlan(subquery, run), 'other', run);
    const started = performance.now();
    const rows = scalarsOf(await fetchChunks(stage, run));
    run.subqueries.push(
      operator('Subquery', '', [
        describeStage(stage, { rows: rows.length, milliseconds: performance.now() - started }, run),
      ]),
    );
    return rows;
  });
  await listFiles(valued, run);
  return adapt(run.settings.value('spark.sql.adaptive.enabled') ? await narrowGroupings(valued, run) : valued, run);
}

function collectChunks(plan: LogicalPlan, context: RunContext): Promise<DuckDBDataChunk[]> {
  return inRun(context, async (run) =>
    fetchChunks(await prepareStage(await finalPlan(optimized(plan, run), run), 'other', run), run),
  );
}

export async function collectRows(plan: LogicalPlan, context: RunContext): Promise<Rows> {
  const schema = schemaOf(plan);
  return { schema, rows: (await collectChunks(plan, context)).flatMap(rowReader(schema)) };
}

export async function evaluate(plan: LogicalPlan, context: RunContext): Promise<Scalar[][]> {
  return scalarsOf(await collectChunks(plan, context));
}

export async function* streamRows(plan: LogicalPlan, context: RunContext, lowMemory = false): AsyncGenerator<Rows> {
  const schema = schemaOf(plan);
  const read = rowReader(schema);
  const run = startRun(context, lowMemory);
  let hasBegun = false;
  try {
    const stage = await prepareStage(await finalPlan(optimized(plan, run), run), 'stream', run);
    for await (const chunk of streamStage(stage, run)) {
      hasBegun = true;
      yield { schema, rows: read(chunk) };
    }
    if (!hasBegun) yield { schema, rows: [] };
    return;
  } catch (error) {
    if (lowMemory || hasBegun || !hasCode(error, 'OUT_OF_MEMORY')) throw error;
  } finally {
    await run.close();
  }
  yield* streamRows(plan, context, true);
}

/** Runs a plan up to its last stage, and hands that to a writer. */
export async function withRows<T>(
  plan: LogicalPlan,
  context: RunContext,
  work: (rows: RowSource) => Promise<T>,
  wanted?: RowBuckets,
): Promise<T> {
  const run = startRun(context);
  try {
    return await work(await rowSourceOf(plan, await finalPlan(optimized(plan, run), run), wanted, run));
  } finally {
    await run.close();
  }
}

function distinctNotes(notes: readonly Note[]): Note[] {
  return [...new Map(notes.map((note) => [note.cause, note])).values()];
}

/** The first plan, which follows Spark's rules. It lists files but reads no rows. */
export function explainPlan({ plan, notes }: NotedPlan, context: RunContext): Promise<Explanation> {
  return inRun(context, async (run) => {
    const logical = optimized(plan, run);
    await listFiles(logical, run);
    const physical = planPhysical(logical, run);
    const tree = describePlan(physical, {
      facts: run,
      ran: false,
      planSubquery: (subquery) => planPhysical(subquery, run),
    });
    return explanationOf(tree, distinctNotes([...notes, ...run.notes, ...notesOn(physical, run.settings)]), false);
  });
}

/** Runs a query, drops its rows, and describes what ran. */
export function explainRun({ plan, notes }: NotedPlan, context: RunContext): Promise<Explanation> {
  return inRun(context, async (run) => {
    const physical = await finalPlan(optimized(plan, run), run);
    const stage = await prepareStage(physical, 'other', run);
    const started = performance.now();
    const counts = await runTasks(stage, run, async (sql, options) => {
      let rows = 0;
      for await (const chunk of run.database.stream(sql, options)) rows += chunk.rowCount;
      return rows;
    });
    const ran = describeStage(
      stage,
      { rows: sumOf(counts, (rows) => rows), milliseconds: performance.now() - started },
      run,
    );
    const tree: Operator = { ...ran, children: [...ran.children, ...run.subqueries] };
    return explanationOf(tree, distinctNotes([...notes, ...run.notes, ...notesOn(physical, run.settings)]), true);
  });
}
