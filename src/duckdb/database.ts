import type { DuckDBValue } from '@duckdb/node-api';
import { MB } from '../text/bytes.js';
import { type Chunk, rowsOf } from './chunk.js';
import { onExit } from './exit.js';
import { MemoryBudget } from './memory-budget.js';
import type { Runner, RunOptions } from './runner.js';
import { Scratch } from './scratch.js';

export type { Mode, RunOptions } from './runner.js';

export interface DatabaseOptions {
  /** Bytes. */
  readonly memory: number;
  readonly threads: number;
  runner(threads: number, budget: MemoryBudget, scratch: Scratch): Runner;
}

const MEMORY_PER_THREAD = 64 * MB;
/** DuckDB does not count all that it allocates, so its own limit is somewhat under the budget. */
const COUNTED_SHARE = 0.875;

/** A session's DuckDB, and its scratch folder. */
export class Database {
  readonly memory: number;
  readonly threads: number;
  /** How many tasks run at once. */
  readonly concurrency: number;
  readonly budget: MemoryBudget;
  readonly scratch = new Scratch();
  readonly #runner: Runner;
  readonly #offExit: () => void;
  #closing: Promise<void> | undefined;

  constructor({ memory, threads, runner }: DatabaseOptions) {
    this.memory = memory;
    this.threads = Math.max(1, Math.min(threads, Math.floor(memory / MEMORY_PER_THREAD)));
    this.concurrency = this.threads;
    this.budget = new MemoryBudget(Math.floor(memory * COUNTED_SHARE));
    this.#runner = runner(this.threads, this.budget, this.scratch);
    this.#offExit = onExit(() => {
      this.#runner.closeSync();
      this.scratch.closeSync();
    });
  }

  /** Runs a statement and gives its rows, by position, as DuckDB's values. */
  async query(sql: string, options: RunOptions = {}): Promise<DuckDBValue[][]> {
    return (await this.chunks(sql, options)).flatMap(rowsOf);
  }

  /** Runs a statement to its end and gives its result in chunks. */
  chunks(sql: string, options: RunOptions = {}): Promise<Chunk[]> {
    return this.#runner.chunks(sql, options);
  }

  stream(sql: string, options: RunOptions = {}): AsyncGenerator<Chunk> {
    return this.#runner.stream(sql, options);
  }

  close(): Promise<void> {
    this.#closing ??= this.#runner
      .close()
      .then(() => this.scratch.close())
      .finally(this.#offExit);
    return this.#closing;
  }
}
