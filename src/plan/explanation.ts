import type { Note } from './notes.js';

/** Some of a stage's tasks, and what ran them. */
export interface ExecutorUse {
  readonly name: 'duckdb' | 'kernel';
  readonly tasks: number;
  /** Why it was not the kernel. */
  readonly reason?: string | undefined;
}

/** What was measured at an operator. A figure that could not be measured there is absent. */
export interface Metrics {
  readonly rows?: number;
  readonly files?: number;
  readonly filesSkipped?: number;
  /** Only of a partitioned table. */
  readonly partitions?: number;
  readonly partitionsSkipped?: number;
  readonly bytes?: number;
  readonly tasks?: number;
  readonly milliseconds?: number;
  readonly executors?: readonly ExecutorUse[];
}

/** One line of a plan, in Spark's vocabulary. */
export interface Operator {
  /** `FileScan`, `Exchange`, `BroadcastHashJoin` and so on. */
  readonly name: string;
  readonly detail: string;
  /** In a final plan, the operators in DuckDB's profile that did this one's work, such as `HASH_JOIN`. */
  readonly duckdb?: readonly string[] | undefined;
  readonly metrics?: Metrics | undefined;
  /** At the top of a stage that ran: why it was or was not cut into tasks. */
  readonly reasons?: readonly string[] | undefined;
  readonly children: readonly Operator[];
}

/** A query's plan and the notes on it. */
export interface Explanation {
  /** Whether the query was run, which makes this the final plan. */
  readonly analyzed: boolean;
  readonly plan: Operator;
  /** How many hash exchanges lie beneath a join. Zero means that no join shuffles. */
  readonly joinShuffles: number;
  readonly notes: readonly Note[];
}

const isShuffle = ({ name, detail }: Operator): boolean => name === 'Exchange' && detail.startsWith('hashpartitioning');

function countJoinShuffles(operator: Operator, beneathJoin: boolean): number {
  const below = beneathJoin || /Join$|^CartesianProduct$/.test(operator.name);
  const own = Number(beneathJoin && isShuffle(operator));
  return operator.children.reduce((sum, child) => sum + countJoinShuffles(child, below), own);
}

export function explanationOf(plan: Operator, notes: readonly Note[], analyzed: boolean): Explanation {
  return { analyzed, plan, joinShuffles: countJoinShuffles(plan, false), notes };
}
