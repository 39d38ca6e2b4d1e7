import type { MaterializedFile, Physical } from '../physical/plan.js';
import type { ReadyStage, Scatter, Task } from '../physical/stages/graph.js';
import type { Scalar } from '../values/scalars.js';
import type { Schema } from '../values/types.js';
import type { Value } from '../values/values.js';
import type { Run } from './run.js';

/** Some of a task's rows, still in its executor's own form. */
export interface Batch {
  readonly rowCount: number;
  /** As users see them. */
  rows(schema: Schema): Value[][];
  scalars(): Scalar[][];
}

/** One attempt at one task. */
export interface TaskAttempt {
  readonly stage: ReadyStage;
  readonly task: Task;
  /** Its signal also fires when another task of the stage fails. */
  readonly run: Run;
  /** Waits for a free core. An executor makes its files ready first, so that those on S3 arrive ahead of their turn. */
  inTurn<T>(work: () => Promise<T>): Promise<T>;
  /** Given when the run is profiled. Takes the operator in DuckDB's profile for each of the stage's that has one. */
  readonly onProfile?: ((operators: ReadonlyMap<Physical, readonly string[]>) => void) | undefined;
}

export interface StoreTarget {
  /** Where the file goes or, with `scatter`, a folder of them. Whatever an earlier attempt left there is replaced. */
  readonly path: string;
  readonly scatter?: Scatter | undefined;
  /** The task may stop after this many rows. */
  readonly maxRows?: number | undefined;
}

/** Runs one task of a stage. The methods differ only in where its rows go. The kernel's may throw `Declined`, before any row has left. */
export interface TaskExecutor {
  collect(attempt: TaskAttempt): Promise<Batch[]>;
  stream(attempt: TaskAttempt): AsyncGenerator<Batch>;
  /** Into Parquet files whose columns are `f0`, `f1`, .... */
  store(attempt: TaskAttempt, target: StoreTarget): Promise<MaterializedFile[]>;
  /** Computes every row, and drops it. */
  count(attempt: TaskAttempt): Promise<number>;
  /** Hands the rows to a table's writer, as `RowPart.use` says. */
  write<T>(attempt: TaskAttempt, writer: (sql: string) => Promise<T>): Promise<T>;
}
