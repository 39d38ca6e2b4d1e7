import {
  type DuckDBConnection,
  type DuckDBDataChunk,
  DuckDBInstance,
  type DuckDBResult,
  type DuckDBValue,
} from '@duckdb/node-api';
import { UnshuffleError } from '../errors/error.js';
import { MB } from '../text/bytes.js';
import { translateError } from './errors.js';
import { onExit, stopForExit } from './exit.js';
import { Scratch } from './scratch.js';
import { keepByteOrderMarks } from './text-decoding.js';

export interface DatabaseOptions {
  /** Bytes. */
  readonly memory: number;
  readonly threads: number;
  /** Registers functions on each new instance. */
  readonly prepare?: (connection: DuckDBConnection) => void | Promise<void>;
}

/**
 * Which DuckDB instance runs a statement. These settings hold for a whole instance, so each has its own.
 * - `whole`: alone on all cores, with DuckDB free to order joins.
 * - `directed`: the same, but each join builds its hash table from the side written on the right.
 * - `task`: directed, and one of `concurrency` statements that run side by side, each on its own thread.
 * - `matching task`: a task in whose joins most rows match, so that filtering a scan by the other side's keys would be wasted.
 * - `sorting task`: a task whose main work is a sort, which gains from narrowing its columns first.
 */
export type Mode = 'whole' | 'directed' | 'task' | 'matching task' | 'sorting task';

export interface RunOptions {
  readonly mode?: Mode | undefined;
  readonly signal?: AbortSignal | undefined;
  /** Lets rows come in any order, without which a LIMIT runs on one thread. */
  readonly unordered?: boolean | undefined;
  /** Called now and then with a fraction from 0 to 1. */
  readonly onProgress?: ((fraction: number) => void) | undefined;
}

const MEMORY_PER_THREAD = 64 * MB;
const INTERRUPT_EVERY_MS = 10;
const PROGRESS_EVERY_MS = 100;

/** DuckDB does not count all that it allocates, so its own limit is somewhat under the budget. */
const COUNTED_SHARE = 0.875;

const DIRECTED = 'join_order,build_side_probe_side';
// What a task computes from a dictionary must stay below its joins and sorts, which take dictionaries apart.
const SORTING_TASK = `${DIRECTED},projection_pullup`;
// A task's hash tables fit the cache as they are, so neither narrowing them nor grouping below a join pays.
const TASK = `${SORTING_TASK},compressed_materialization,partial_aggregate_pushdown`;
// The other tasks already read while a task computes. An array of 2^16 groups still fits the cache.
const TASK_SETTINGS = { async_threads: '0', perfect_ht_threshold: '16' };
const MODE_SETTINGS: Readonly<Record<Mode, Readonly<Record<string, string>>>> = {
  whole: {},
  directed: { disabled_optimizers: DIRECTED },
  task: { ...TASK_SETTINGS, disabled_optimizers: TASK },
  'matching task': { ...TASK_SETTINGS, disabled_optimizers: `${TASK},join_filter_pushdown` },
  'sorting task': { ...TASK_SETTINGS, disabled_optimizers: SORTING_TASK },
};

/**
 * Closing a stream blocks this thread until DuckDB's own have stopped, and one of those may be waiting for this thread
 * to run a JavaScript function. So the stream is first interrupted and read to its end.
 */
async function endStream(stream: DuckDBResult, connection: DuckDBConnection): Promise<void> {
  connection.interrupt();
  while ((await stream.fetchChunk().catch(() => null))?.rowCount);
  stream.closeSync();
}

/** A session's DuckDB: its instances, opened when first needed, and the statements running on them. */
export class Database {
  readonly memory: number;
  readonly threads: number;
  /** How many tasks run at once. Each holds one of Node's I/O threads, and one of those is left for the file system. */
  readonly concurrency: number;
  readonly scratch = new Scratch();
  readonly #prepare: DatabaseOptions['prepare'];
  readonly #instances = new Map<Mode, Promise<DuckDBInstance>>();
  readonly #releases = new Set<() => Promise<void>>();
  readonly #running = new Set<DuckDBConnection>();
  readonly #offExit = onExit(() => {
    stopForExit([...this.#running]);
    this.scratch.closeSync();
  });
  #closed = false;

  constructor({ memory, threads, prepare }: DatabaseOptions) {
    this.memory = memory;
    this.threads = Math.max(1, Math.min(threads, Math.floor(memory / MEMORY_PER_THREAD)));
    this.concurrency = Math.max(1, Math.min(this.threads, (Number(process.env.UV_THREADPOOL_SIZE) || 4) - 1));
    this.#prepare = prepare;
    keepByteOrderMarks();
  }

  /** Runs a statement and gives its rows, by position, as DuckDB's values. */
  query(sql: string, options: RunOptions = {}): Promise<DuckDBValue[][]> {
    return this.withConnection(options, async (connection) => (await connection.run(sql)).getRows());
  }

  /** Runs a statement to its end and gives its result in DuckDB's chunks. */
  chunks(sql: string, options: RunOptions = {}): Promise<DuckDBDataChunk[]> {
    return this.withConnection(options, async (connection) => {
      const result = await connection.run(sql);
      return Array.from({ length: result.chunkCount }, (_, index) => result.getChunk(index));
    });
  }

  async *stream(sql: string, options: RunOptions = {}): AsyncGenerator<DuckDBDataChunk> {
    const lease = await this.#lease(options);
    try {
      const result = await lease.guard(async () => {
        const begun = await lease.connection.stream(sql);
        // Inside the guard, which throws if cancelled meanwhile: DuckDB runs a stream in the background until it is closed.
        lease.beforeRelease(() => endStream(begun, lease.connection));
        return begun;
      });
      for (;;) {
        const chunk = await lease.guard(() => result.fetchChunk());
        if (!chunk || chunk.rowCount === 0) return;
        yield chunk;
      }
    } finally {
      await lease.release();
    }
  }

  /** For what needs more than one call on one connection, such as an appender or a temporary table. */
  async withConnection<T>(options: RunOptions, work: (connection: DuckDBConnection) => Promise<T>): Promise<T> {
    const lease = await this.#lease(options);
    try {
      return await lease.guard(() => work(lease.connection));
    } finally {
      await lease.release();
    }
  }

  async close(): Promise<void> {
    const wasOpen = !this.#closed;
    this.#closed = true;
    await Promise.all([...this.#releases].map((release) => release()));
    for (const opened of await Promise.allSettled(this.#instances.values())) {
      if (opened.status === 'fulfilled') opened.value.closeSync();
    }
    this.#instances.clear();
    await this.scratch.close();
    if (wasOpen) this.#offExit();
  }

  #checkUsable(signal: AbortSignal | undefined): void {
    signal?.throwIfAborted();
    if (this.#closed)
      throw new UnshuffleError('SESSION_CLOSED', 'The session is closed. Open another with Session.open().');
  }

  async #lease({ mode = 'whole', signal, unordered, onProgress }: RunOptions): Promise<Lease> {
    this.#checkUsable(signal);
    const connection = await (await this.#instance(mode)).connect();
    let running: Promise<unknown> = Promise.resolve();
    let released: Promise<void> | undefined;
    let finish = async (): Promise<void> => {};
    // An interrupt that arrives just as a statement starts is lost, so it is repeated.
    const interrupt = async (): Promise<void> => {
      const repeat = setInterval(() => connection.interrupt(), INTERRUPT_EVERY_MS);
      await running.catch(() => {});
      await finish();
      clearInterval(repeat);
    };
    const progress =
      onProgress &&
      setInterval(() => onProgress(Math.max(0, connection.progress.percentage) / 100), PROGRESS_EVERY_MS).unref();
    const release = (): Promise<void> => {
      released ??= interrupt().then(() => {
        clearInterval(progress);
        signal?.removeEventListener('abort', release);
        connection.closeSync();
        this.#releases.delete(release);
      });
      return released;
    };
    this.#releases.add(release);
    signal?.addEventListener('abort', release);
    const guard = async <T>(call: () => Promise<T>): Promise<T> => {
      this.#checkUsable(signal);
      try {
        this.#running.add(connection);
        const result = call();
        running = result;
        await result;
      } catch (error) {
        this.#checkUsable(signal);
        throw translateError(error);
      } finally {
        this.#running.delete(connection);
      }
      // An interrupted stream ends as if it were complete.
      this.#checkUsable(signal);
      return running as Promise<T>;
    };
    if (unordered) await guard(() => connection.run('SET SESSION preserve_insertion_order=false'));
    if (onProgress)
      await guard(() => connection.run('SET enable_progress_bar=true; SET enable_progress_bar_print=false'));
    return { connection, guard, release, beforeRelease: (step) => (finish = step) };
  }

  #instance(mode: Mode): Promise<DuckDBInstance> {
    const instance = this.#instances.get(mode) ?? this.#open(mode);
    this.#instances.set(mode, instance);
    return instance;
  }

  async #open(mode: Mode): Promise<DuckDBInstance> {
    const instance = await DuckDBInstance.create(':memory:', {
      autoinstall_known_extensions: 'false',
      autoload_known_extensions: 'false',
      enable_external_file_cache: 'false',
      memory_limit: `${Math.floor(this.memory * COUNTED_SHARE)}B`,
      temp_directory: this.scratch.folder().path,
      // The thread that submits a statement works on it too.
      threads: String(mode.endsWith('task') ? this.threads - this.concurrency + 1 : this.threads),
      ...MODE_SETTINGS[mode],
    });
    const connection = await instance.connect();
    await connection.run("SET GLOBAL TimeZone='UTC'; SET GLOBAL Calendar='gregorian'");
    await this.#prepare?.(connection);
    connection.closeSync();
    return instance;
  }
}

interface Lease {
  readonly connection: DuckDBConnection;
  /** Makes one call to DuckDB that can be interrupted, and gives its failure a code. */
  guard<T>(call: () => Promise<T>): Promise<T>;
  /** The step runs while the connection is being interrupted. */
  beforeRelease(step: () => Promise<void>): void;
  release(): Promise<void>;
}
