import { type ChildProcess, fork } from 'node:child_process';
import { UnshuffleError } from '../../errors/error.js';
import type { Chunk } from '../chunk.js';
import { type Resources, type Runner, type RunOptions, sessionClosed } from '../runner.js';
import { type Progress, pack, type Reply, type Request, unpackChunk } from './messages.js';

/**
 * Runs statements in a child process, for a session in a worker thread. A worker can be terminated with no warning,
 * and DuckDB's client aborts the whole process if one of its calls is then under way.
 */
export class ChildRunner implements Runner {
  readonly #resources: Resources;
  readonly #program: URL;
  readonly #waiting = new Map<number, (reply: Reply) => void>();
  readonly #watchers = new Map<number, RunOptions['onProgress']>();
  #child: ChildProcess | undefined;
  #lastId = 0;
  #closed = false;

  /** `program` calls `serve`, and takes the resources as its argument. */
  constructor(resources: Resources, program: URL) {
    this.#resources = resources;
    this.#program = program;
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
    if (this.#child?.connected) this.#child.disconnect();
  }

  async *#execute(sql: string, options: RunOptions, isStreamed: boolean): AsyncGenerator<Chunk[]> {
    const { mode, unordered, signal, onProgress } = options;
    const checkUsable = (): void => {
      signal?.throwIfAborted();
      if (this.#closed) throw sessionClosed();
    };
    checkUsable();
    this.#child ??= this.#start();
    const child = this.#child;
    const statement = ++this.#lastId;
    const given = options.given && {
      ...options.given,
      chunks: Array.from(options.given.chunks, (chunk) => chunk.map((column) => column.map(pack))),
    };
    const stop = (): Promise<Reply> => this.#ask(child, { statement, stop: true });
    signal?.addEventListener('abort', stop);
    this.#watchers.set(statement, onProgress);
    try {
      const start = { sql, isStreamed, isWatched: onProgress !== undefined, mode, unordered, given };
      for (let reply = await this.#ask(child, { statement, start }); ; reply = await this.#ask(child, { statement })) {
        checkUsable();
        if (reply.error) throw new UnshuffleError(reply.error.code, reply.error.message, { cause: reply.error.cause });
        if (reply.chunks.length === 0) return;
        yield reply.chunks.map(unpackChunk);
      }
    } finally {
      signal?.removeEventListener('abort', stop);
      this.#watchers.delete(statement);
      await stop();
    }
  }

  #ask(child: ChildProcess, request: Omit<Request, 'id'>): Promise<Reply> {
    const id = ++this.#lastId;
    return new Promise((resolve) => {
      this.#waiting.set(id, resolve);
      child.channel?.ref();
      child.send({ id, ...request }, (error) => error && this.#fail(id, error));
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
      'The process that runs DuckDB for this worker thread has ended, perhaps for lack of memory. Run the query again.';
    this.#settle({ id, chunks: [], error: { code: 'ENGINE_STOPPED', message, cause } });
  }

  #start(): ChildProcess {
    // Detached, so that Ctrl-C is for the program alone to handle.
    const child = fork(this.#program, [JSON.stringify(this.#resources)], {
      execArgv: [],
      serialization: 'advanced',
      detached: true,
      stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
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
    return child;
  }
}
