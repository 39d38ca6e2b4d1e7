import { type DuckDBConnection, DuckDBDataChunk, DuckDBInstance, type DuckDBResult } from '@duckdb/node-api';
import { type Chunk, chunkOf } from './chunk.js';
import { translateError } from './errors.js';
import { stopForExit } from './exit.js';
import type { MemoryBudget, MemoryUser } from './memory-budget.js';
import { type GivenRows, type Mode, type Runner, type RunOptions, sessionClosed } from './runner.js';
import type { Scratch } from './scratch.js';

/** Registers functions on each new instance. */
type Prepare = (connection: DuckDBConnection) => void;

interface Opened extends MemoryUser {
  readonly instance: DuckDBInstance;
  /** For its settings. */
  readonly control: DuckDBConnection;
}

const INTERRUPT_EVERY_MS = 10;
const PROGRESS_EVERY_MS = 100;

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

async function load({ types, chunks }: GivenRows, connection: DuckDBConnection): Promise<void> {
  await connection.run(`CREATE TEMP TABLE given (${types.map((type, i) => `f${i} ${type}`)})`);
  const appender = await connection.createAppender('given', 'main', 'temp');
  const columnTypes = types.map((_, i) => appender.columnType(i));
  for (const columns of chunks) {
    const chunk = DuckDBDataChunk.create(columnTypes);
    chunk.setColumns(columns);
    appender.appendDataChunk(chunk);
  }
  appender.closeSync();
}

async function configure({ connection, guard }: Lease, { unordered, given, onProgress }: RunOptions): Promise<void> {
  if (given) await guard(() => load(given, connection));
  if (unordered) await guard(() => connection.run('SET SESSION preserve_insertion_order=false'));
  if (onProgress)
    await guard(() => connection.run('SET enable_progress_bar=true; SET enable_progress_bar_print=false'));
}

/** DuckDB's instances in this thread, opened when first needed, and the statements running on them. */
export class Instances implements Runner {
  readonly #threads: number;
  readonly #scratch: Scratch;
  readonly #prepare: Prepare;
  readonly #budget: MemoryBudget;
  readonly #instances = new Map<Mode, Promise<Opened>>();
  readonly #releases = new Set<() => Promise<void>>();
  readonly #running = new Set<DuckDBConnection>();
  #closed = false;

  constructor(threads: number, budget: MemoryBudget, scratch: Scratch, prepare: Prepare) {
    this.#threads = threads;
    this.#scratch = scratch;
    this.#prepare = prepare;
    this.#budget = budget;
  }

  async chunks(sql: string, options: RunOptions): Promise<Chunk[]> {
    const lease = await this.#lease(options);
    try {
      await configure(lease, options);
      const result = await lease.guard(() => lease.connection.run(sql));
      return Array.from({ length: result.chunkCount }, (_, index) => chunkOf(result.getChunk(index)));
    } finally {
      await lease.release();
    }
  }

  async *stream(sql: string, options: RunOptions): AsyncGenerator<Chunk> {
    const lease = await this.#lease(options);
    try {
      await configure(lease, options);
      const result = await lease.guard(async () => {
        const begun = await lease.connection.stream(sql);
        // Inside the guard, which throws if cancelled meanwhile: DuckDB runs a stream in the background until it is closed.
        lease.beforeRelease(() => endStream(begun, lease.connection));
        return begun;
      });
      for (;;) {
        const chunk = await lease.guard(() => result.fetchChunk());
        if (!chunk || chunk.rowCount === 0) return;
        yield chunkOf(chunk);
      }
    } finally {
      await lease.release();
    }
  }

  async close(): Promise<void> {
    this.#closed = true;
    await Promise.all([...this.#releases].map((release) => release()));
    await this.#budget.close();
    for (const opened of await Promise.allSettled(this.#instances.values())) {
      if (opened.status === 'rejected') continue;
      opened.value.control.closeSync();
      opened.value.instance.closeSync();
    }
  }

  closeSync(): void {
    stopForExit([...this.#running]);
  }

  #checkUsable(signal: AbortSignal | undefined): void {
    signal?.throwIfAborted();
    if (this.#closed) throw sessionClosed();
  }

  async #lease({ mode = 'whole', signal, onProgress }: RunOptions): Promise<Lease> {
    this.#checkUsable(signal);
    const opened = await this.#instance(mode);
    const [connection, leave] = await Promise.all([opened.instance.connect(), this.#budget.admit(opened)]);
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
        leave();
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
        running = call();
        await running;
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
    return { connection, guard, release, beforeRelease: (step) => (finish = step) };
  }

  #instance(mode: Mode): Promise<Opened> {
    const instance = this.#instances.get(mode) ?? this.#open(mode);
    this.#instances.set(mode, instance);
    return instance;
  }

  async #open(mode: Mode): Promise<Opened> {
    const instance = await DuckDBInstance.create(':memory:', {
      autoinstall_known_extensions: 'false',
      autoload_known_extensions: 'false',
      enable_external_file_cache: 'false',
      memory_limit: `${this.#budget.bytes}B`,
      temp_directory: this.#scratch.folder().path,
      // The thread that submits a statement works on it too.
      threads: String(mode.endsWith('task') ? 1 : this.#threads),
      ...MODE_SETTINGS[mode],
    });
    const control = await instance.connect();
    await control.run("SET GLOBAL TimeZone='UTC'; SET GLOBAL Calendar='gregorian'");
    this.#prepare(control);
    return {
      instance,
      control,
      setLimit: (bytes) => control.run(`SET memory_limit='${bytes}B'`),
      async bytesUsed() {
        const result = await control.run('SELECT sum(memory_usage_bytes)::BIGINT FROM duckdb_memory()');
        return Number((await result.getRows())[0]?.[0]);
      },
    };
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
