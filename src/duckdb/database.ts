import type { DuckDBValue } from '@duckdb/node-api';
import { MB } from '../text/bytes.js';
import { type Chunk, rowsOf } from './chunk.js';
import { onExit } from './exit.js';
import type { Resources, Runner, RunOptions } from './runner.js';
import { Scratch } from './scratch.js';

export type { Mode, RunOptions } from './runner.js';

export interface DatabaseOptions {
  /** Bytes. */
  readonly memory: number;
  readonly threads: number;
  runner(resources: Resources, scratch: Scratch): Runner;
}

const MEMORY_PER_THREAD = 64 * MB;

/** A session's DuckDB, and its scratch folder. */
export class Database implements Resources {
  readonly memory: number;
  readonly threads: number;
  /** Each task holds one of Node's I/O threads, and one of those is left for the file system. */
  readonly concurrency: number;
  readonly scratch = new Scratch();
  readonly #runner: Runner;
  readonly #offExit: () => void;
  #closing: Promise<void> | undefined;

  constructor({ memory, threads, runner }: DatabaseOptions) {
    this.memory = memory;
    this.threads = Math.max(1, Math.min(threads, Math.floor(memory / MEMORY_PER_THREAD)));
    this.concurrency = Math.max(1, Math.min(this.threads, (Number(process.env.UV_THREADPOOL_SIZE) || 4) - 1));
    this.#runner = runner({ memory, threads: this.threads, concurrency: this.concurrency }, this.scratch);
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
