import type { DuckDBValue } from '@duckdb/node-api';
import { UnshuffleError } from '../errors/error.js';
import type { Chunk } from './chunk.js';

/**
 * Which DuckDB instance runs a statement. These settings hold for a whole instance, so each has its own.
 * - `whole`: alone on all cores, with DuckDB free to order joins.
 * - `directed`: the same, but each join builds its hash table from the side written on the right.
 * - `task`: directed, and one of several statements that run side by side, each on its own thread.
 * - `matching task`: a task in whose joins most rows match, so that filtering a scan by the other side's keys would be wasted.
 * - `sorting task`: a task whose main work is a sort, which gains from narrowing its columns first.
 */
export type Mode = 'whole' | 'directed' | 'task' | 'matching task' | 'sorting task';

/** Rows that a statement reads as the table `given`, with the columns `f0`, `f1`, .... */
export interface GivenRows {
  /** DuckDB's. */
  readonly types: readonly string[];
  /** Each is a list of columns, of up to 2,048 values. */
  readonly chunks: Iterable<DuckDBValue[][]>;
}

export interface RunOptions {
  readonly mode?: Mode | undefined;
  readonly signal?: AbortSignal | undefined;
  /** Lets rows come in any order, without which a LIMIT runs on one thread. */
  readonly unordered?: boolean | undefined;
  readonly given?: GivenRows | undefined;
  /** Called now and then with a fraction from 0 to 1. */
  readonly onProgress?: ((fraction: number) => void) | undefined;
}

/** Runs statements on DuckDB, in this thread or in a child process. */
export interface Runner {
  chunks(sql: string, options: RunOptions): Promise<Chunk[]>;
  stream(sql: string, options: RunOptions): AsyncGenerator<Chunk>;
  /** Cancels what is running, and waits for it to stop. */
  close(): Promise<void>;
  /** As much of that as can be done while the process exits. */
  closeSync(): void;
}

export function sessionClosed(): UnshuffleError {
  return new UnshuffleError('SESSION_CLOSED', 'The session is closed. Open another with Session.open().');
}
