import { type ChildProcess, fork } from 'node:child_process';
import { createRequire } from 'node:module';
import type { Socket } from 'node:net';
import { UnshuffleError } from '../../errors/error.js';
import type { Chunk } from '../chunk.js';
import type { MemoryBudget, MemoryUser } from '../memory-budget.js';
import { type Runner, type RunOptions, sessionClosed } from '../runner.js';
import { answerChild, CALLBACK_FD } from './callbacks.js';
import { type Order, type Progress, pack, type Reply, unpackChunk } from './messages.js';

/** Each statement holds one. A thread that is never used costs only address space. */
const SPARE_IO_THREADS = 128;
/** The process's memory is given back once it has had no statement for this long. */
const IDLE_MS = 30_000;

/**
 * Runs statements in a child process, which starts when first needed. A session in a worker thread runs all of them
 * there: a worker can be terminated with no warning, and DuckDB's client aborts the whole process if one of its calls
 * is then under way.
 */
export class ChildRunner implements Runner, MemoryUser {
  readonly #threads: number;
  readonly #budget: MemoryBudget;
  readonly #answer: (question: never) => unknown;
  readonly #waiting = new Map<number, (reply: Reply) => void>();
  /** Has an entry for every statement that is running. */
  readonly #watchers = new Map<number, RunOptions['onProgress']>();
  #child: ChildProcess | undefined;
  #limit: number;
  #idleTimer: NodeJS.Timeout | undefined;
  #lastId = 0;
  #closed = false;

  /** `answer` serves the child's calls of `askParent`. */
  constructor(threads: number, budget: MemoryBudget, answer: (question: never) => unknown) {
    this.#answer = answer;
    this.#threads = threads;
    this.#budget = budget;
    this.#limit = budget.bytes;
  }

  get isStarted(): boolean {
    return this.#child !== undefined;
  }

  async bytesUsed(): Promise<number> {
    return (this.#child && (await this.#ask(this.#child, { kind: 'measure' })).bytes) ?? 0;
  }

  async setLimit(bytes: number): Promise<void> {
    this.#limit = bytes;
    // No reply is awaited: the child obeys in order, and may still be starting.
    if (this.#child) void this.#ask(this.#child, { kind: 'limit', bytes });
  }

  async chunks(sql: string, options: RunOptions): Promise<Chunk[]> {
    for await (const chunks of this.#execute(sql, options, false)) return chunks;
    return [];
  }

  async *stream(sql: string, options: RunOptions): AsyncGenerator<Chunk> {
    for await (const chunks of this.#execute(sql, options, true)) yield* chunks;
  }

  async close(): Promise<void> {
    this.#closed = true;
    const child = this.#child;
    if (!child) return;
    child.ref();
    this.closeSync();
    await new Promise((resolve) => child.on('exit', resolve));
  }

  closeSync(): void {
    clearTimeout(this.#idleTimer);
    if (this.#child?.connected) this.#child.disconnect();
  }

  async *#execute(sql: string, options: RunOptions, isStreamed: boolean): AsyncGenerator<Chunk[]> {
    const { mode, unordered, signal, onProgress } = options;
    const checkUsable = (): void => {
      signal?.throwIfAborted();
      if (this.#closed) throw sessionClosed();
    };
    checkUsable();
    if (!this.#child) this.#start();
    clearTimeout(this.#idleTimer);
    const child = this.#child as ChildProcess;
    const statement = ++this.#lastId;
    const given = options.given && {
      ...options.given,
      chunks: Array.from(options.given.chunks, (chunk) => chunk.map((column) => column.map(pack))),
    };
    const stop = (): Promise<Reply> => this.#ask(child, { kind: 'stop', statement });
    signal?.addEventListener('abort', stop);
    this.#watchers.set(statement, onProgress);
    const leave = await this.#budget.admit(this);
    try {
      checkUsable();
      const start = { sql, isStreamed, isWatched: onProgress !== undefined, mode, unordered, given };
      for (let order: Order = { kind: 'start', statement, start }; ; order = { kind: 'next', statement }) {
        const reply = await this.#ask(child, order);
        checkUsable();
        if (reply.error) throw new UnshuffleError(reply.error.code, reply.error.message, { cause: reply.error.cause });
        if (reply.chunks.length === 0) return;
        yield reply.chunks.map(unpackChunk);
      }
    } finally {
      signal?.removeEventListener('abort', stop);
      await stop();
      leave();
      this.#watchers.delete(statement);
      if (this.#watchers.size === 0) this.#idleTimer = setTimeout(() => this.#rest(), IDLE_MS).unref();
    }
  }

  #rest(): void {
    this.closeSync();
    this.#child = undefined;
  }

  #ask(child: ChildProcess, order: Order): Promise<Reply> {
    const id = ++this.#lastId;
    return new Promise((resolve) => {
      this.#waiting.set(id, resolve);
      child.channel?.ref();
      child.send({ id, ...order }, (error) => error && this.#fail(id, error));
    });
  }

  #settle(reply: Reply): void {
    this.#waiting.get(reply.id)?.(reply);
    this.#waiting.delete(reply.id);
    // An idle session does not keep its thread alive.
    if (this.#waiting.size === 0) this.#child?.channel?.unref();
  }

  #fail(id: number, cause: unknown): void {
    const message =
      'The process that runs DuckDB for this session has ended, perhaps for lack of memory. Run the query again.';
    this.#settle({ id, chunks: [], error: { code: 'ENGINE_STOPPED', message, cause } });
  }

  #start(): void {
    // Detached, so that Ctrl-C is for the program alone to handle. On Windows that would open a console window.
    const child = fork(createRequire(import.meta.url).resolve('#duckdb-process'), [String(this.#threads)], {
      env: { ...process.env, UV_THREADPOOL_SIZE: String(this.#threads + SPARE_IO_THREADS) },
      execArgv: [],
      serialization: 'advanced',
      detached: process.platform !== 'win32',
      stdio: ['ignore', 'ignore', 'inherit', 'ipc', 'pipe'],
    });
    const ended = (cause?: unknown): void => {
      if (this.#child !== child) return;
      this.#child = undefined;
      for (const id of [...this.#waiting.keys()]) this.#fail(id, cause);
    };
    child
      .on('error', ended)
      .on('disconnect', ended)
      .on('message', (message: Reply | Progress) => {
        if ('id' in message) this.#settle(message);
        else this.#watchers.get(message.statement)?.(message.fraction);
      });
    child.unref();
    // A process that fails to start may have no streams.
    const pipe = child.stdio?.[CALLBACK_FD] as Socket | undefined;
    if (pipe) answerChild(pipe.unref(), this.#answer);
    this.#child = child;
    void this.setLimit(this.#limit);
  }
}
