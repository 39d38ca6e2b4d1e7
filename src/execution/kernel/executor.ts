import { rm } from 'node:fs/promises';
import { toScalar } from '../../duckdb/scalars.js';
import { quotePath, scalarSql } from '../../duckdb/sql-text.js';
import type { Output, Question, Sink } from '../../kernel/messages.js';
import { type PackedBatch, unpack } from '../../kernel/vectors/scalars.js';
import type { WriteSink, Written } from '../../kernel/write/sinks.js';
import { isKeyLookup } from '../../physical/kernel/key-lookups.js';
import type { KernelPlan } from '../../physical/kernel/program.js';
import type { MaterializedFile } from '../../physical/plan.js';
import type { Task } from '../../physical/stages/graph.js';
import type { Attribute, Expr } from '../../plan/expression.js';
import { attributesOf } from '../../plan/expression-tree.js';
import type { Scalar } from '../../values/scalars.js';
import { toValue } from '../../values/values.js';
import { columnName, plainSql } from '../duckdb/sql.js';
import { relocating } from '../duckdb/statement.js';
import { copySql, materializedFile } from '../duckdb/store.js';
import type { Batch, StoreTarget, TaskAttempt, TaskExecutor } from '../executor.js';
import type { Run } from '../run.js';
import { openInputs } from './inputs.js';

function batchOf({ count, columns }: PackedBatch, output: readonly Attribute[]): Batch {
  const byRow = <T>(convert: (value: Scalar, column: Attribute) => T): T[][] => {
    const values = columns.flatMap((packed, i) => {
      const column = output[i];
      return column ? [unpack(packed, column.type, count).map((value) => convert(value, column))] : [];
    });
    return Array.from({ length: count }, (_, row) => values.map((column) => column[row] as T));
  };
  return {
    rowCount: count,
    rows: () => byRow((value, { type }) => toValue(value, type)),
    scalars: () => byRow((value) => value),
  };
}

async function evaluate(expr: Expr, values: readonly Scalar[], run: Run): Promise<Scalar[]> {
  const [column] = attributesOf(expr);
  const rows = column && values.map((value, i) => `(${i}, ${scalarSql(value, column.type)})`);
  const from = column ? ` FROM (VALUES ${rows}) v(i, ${columnName(column)}) ORDER BY i` : '';
  const results = await run.database.query(`SELECT ${plainSql(expr, run)}${from}`, { signal: run.signal });
  return results.map(([value = null]) => toScalar(value));
}

/** Runs one stage's tasks on the session's workers. Where DuckDB must take the rows on, they cross as a Parquet file. */
export class KernelExecutor implements TaskExecutor {
  readonly #plan: KernelPlan;
  readonly #stage: number;
  readonly #run: Run;
  readonly #isShort: boolean;
  #folder: string | undefined;
  #paths = 0;

  constructor(plan: KernelPlan, run: Run) {
    this.#plan = plan;
    this.#stage = run.kernel.newStage();
    this.#run = run;
    this.#isShort = plan.leaves.every(isKeyLookup);
  }

  async collect(attempt: TaskAttempt): Promise<Batch[]> {
    const { batches } = await this.#finish(attempt, { kind: 'collect' });
    return batches.map((batch) => batchOf(batch, attempt.stage.root.output));
  }

  async *stream(attempt: TaskAttempt): AsyncGenerator<Batch> {
    const { first, rest } = await this.#begin(attempt, { kind: 'stream' });
    const batchesOf = ({ batches }: Output): Batch[] =>
      batches.map((batch) => batchOf(batch, attempt.stage.root.output));
    try {
      yield* batchesOf(first);
      for await (const output of rest) yield* batchesOf(output);
    } finally {
      await rest.return(undefined);
    }
  }

  async count(attempt: TaskAttempt): Promise<number> {
    return (await this.#finish(attempt, { kind: 'count' })).rows;
  }

  async store(attempt: TaskAttempt, target: StoreTarget): Promise<MaterializedFile[]> {
    const { path, scatter, maxRows } = target;
    const { stage, run } = attempt;
    if (!scatter) {
      const { rows, bytes } = await this.#finish(attempt, { kind: 'file', path, maxRows });
      return [{ path, rows, bytes }];
    }
    const copy = (select: string) =>
      run.database.query(copySql(select, stage.root, target, run), { mode: 'task', signal: run.signal });
    return (await this.write(attempt, (select) => attempt.inTurn(() => copy(select)))).map(materializedFile);
  }

  async write<T>(attempt: TaskAttempt, writer: (sql: string) => Promise<T>): Promise<T> {
    const path = this.#newPath();
    try {
      await this.#finish(attempt, { kind: 'file', path });
      return await writer(`SELECT * FROM read_parquet(${quotePath(path)}, hive_partitioning=false)`);
    } finally {
      await rm(path, { force: true });
    }
  }

  /** Gives the rows to a table's writer within the worker. */
  async feed(task: Task, run: Run, sink: WriteSink): Promise<Written> {
    return (await this.#finish({ task, run }, sink)).written as Written;
  }

  #newPath(): string {
    this.#folder ??= this.#run.folder();
    return `${this.#folder}/${this.#paths++}`;
  }

  async #finish(attempt: Pick<TaskAttempt, 'task' | 'run'>, sink: Sink): Promise<Output> {
    const { first, rest } = await this.#begin(attempt, sink);
    await rest.return(undefined);
    return first;
  }

  /** A worker opens all its files before its first output, so only that can fail for a file that a commit has moved. */
  #begin(
    { task, run }: Pick<TaskAttempt, 'task' | 'run'>,
    sink: Sink,
  ): Promise<{ first: Output; rest: AsyncGenerator<Output> }> {
    const { program, lookups } = this.#plan;
    // Making and removing a folder is a tenth of a lookup's time.
    const mayNeedScratch =
      program.root.kind !== 'scan' || !!program.root.merge || !['collect', 'stream'].includes(sink.kind);
    const answer = ({ lookup, values, isGuess }: Question) =>
      evaluate(lookups[lookup] as Expr, values, run).catch((error) => (isGuess ? [] : Promise.reject(error)));
    return relocating(async (relocate) => {
      const { inputs, release } = await openInputs(this.#plan, task, run, relocate);
      try {
        const rest = run.kernel.run(
          { stage: this.#stage, program, inputs, sink, scratch: mayNeedScratch ? this.#newPath() : '' },
          { signal: run.signal, isShort: this.#isShort, evaluate: lookups.length > 0 ? answer : undefined },
        );
        return { first: (await rest.next()).value as Output, rest };
      } finally {
        await release();
      }
    });
  }
}
