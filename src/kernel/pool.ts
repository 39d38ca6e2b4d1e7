import { createRequire } from 'node:module';
import { MessageChannel } from 'node:worker_threads';
import type { Piscina } from 'piscina';
import { UnshuffleError } from '../errors/error.js';
import type { Scalar } from '../values/scalars.js';
import { Declined } from './faults.js';
import {
  ANSWERED,
  CANCELLED,
  type KernelTask,
  type Output,
  type Question,
  type Reply,
  type Request,
  type WorkerData,
} from './messages.js';
import { compileLoops } from './vectors/memory.js';

export interface TaskOptions {
  readonly signal?: AbortSignal | undefined;
  /** Whether it reads only a few pages. It then waits for no longer task. */
  readonly isShort?: boolean | undefined;
  /** Needed if the program has lookups. */
  readonly evaluate?: ((question: Question) => Promise<readonly Scalar[]>) | undefined;
}

/** WebAssembly's memory never shrinks, so workers that have had no work for this long are ended. */
const IDLE_MILLISECONDS = 30_000;
/** The share of the budget for the workers. The rest is for Node's threads themselves, and for DuckDB. */
const MEMORY_SHARE = 0.5;
/** Short-lived objects die young here, so a small nursery costs no time and saves tens of megabytes. */
const YOUNG_GENERATION_MEGABYTES = 4;

/** Workers kept for short tasks, beside the others. A key with very many rows makes such a task long, so one is not enough. */
const SHORT_TASK_THREADS = 2;

/** The most memory that one task may use. */
export const taskMemory = (budget: number, threads: number): number =>
  Math.min(2 ** 31, (budget * MEMORY_SHARE) / threads);

/** A session's worker threads. */
export class KernelPool {
  readonly threads: number;
  readonly #long: Workers;
  readonly #short: Workers;
  #stages = 0;

  constructor({ memory, threads }: { readonly memory: number; readonly threads: number }) {
    this.threads = threads;
    this.#long = new Workers(threads, taskMemory(memory, threads));
    this.#short = new Workers(SHORT_TASK_THREADS, taskMemory(memory, threads));
  }

  /** A number for the tasks of one stage to share. */
  newStage(): number {
    return ++this.#stages;
  }

  /** Gives one output, or for a stream several. It throws `Declined` only before any. */
  run(task: KernelTask, options: TaskOptions): AsyncGenerator<Output> {
    return (options.isShort ? this.#short : this.#long).run(task, options);
  }

  async close(): Promise<void> {
    await Promise.all([this.#long.close(), this.#short.close()]);
  }
}

/** Threads with one queue. They start when first needed, and keep the process alive only while they work. */
class Workers {
  readonly #threads: number;
  readonly #memory: number;
  #workers: Promise<Piscina> | undefined;
  #idleTimer: NodeJS.Timeout | undefined;
  #running = 0;
  #lastId = 0;

  constructor(threads: number, memory: number) {
    this.#threads = threads;
    this.#memory = memory;
  }

  async *run(task: KernelTask, { signal, evaluate }: TaskOptions): AsyncGenerator<Output> {
    signal?.throwIfAborted();
    const id = ++this.#lastId;
    const flags = new Int32Array(new SharedArrayBuffer(8));
    const cancel = (): void => void Atomics.store(flags, CANCELLED, 1);
    const channel = evaluate && new MessageChannel();
    let lookupFailure: unknown;
    channel?.port1.on('message', async (question: Question) => {
      const answer = await evaluate?.(question).catch((error) => {
        lookupFailure = error;
      });
      channel.port1.postMessage(answer);
      Atomics.store(flags, ANSWERED, 1);
      Atomics.notify(flags, ANSWERED);
    });
    channel?.port1.unref();
    signal?.addEventListener('abort', cancel);
    this.#running++;
    clearTimeout(this.#idleTimer);
    let thread: number | undefined;
    try {
      let request: Request = { kind: 'start', id, task, flags, lookups: channel?.port2 };
      do {
        const reply = await this.#post(request, thread);
        thread = reply.kind === 'output' ? reply.pausedOn : undefined;
        signal?.throwIfAborted();
        if (reply.kind === 'failed') throw lookupFailure ?? new UnshuffleError(reply.code, reply.message);
        if (reply.kind === 'declined')
          throw request.kind === 'start' ? new Declined(reply.reason) : tooLate(reply.reason);
        yield reply.output;
        request = { kind: 'continue', id };
      } while (thread !== undefined);
    } finally {
      if (thread !== undefined && this.#workers) await this.#post({ kind: 'close', id }, thread);
      signal?.removeEventListener('abort', cancel);
      channel?.port1.close();
      if (--this.#running === 0) this.#idleTimer = setTimeout(() => this.close(), IDLE_MILLISECONDS).unref();
    }
  }

  async close(): Promise<void> {
    const workers = this.#workers;
    this.#workers = undefined;
    clearTimeout(this.#idleTimer);
    await (await workers)?.destroy();
  }

  async #post(request: Request, thread: number | undefined): Promise<Reply> {
    this.#workers ??= this.#start();
    const [workers, { queueOptionsSymbol }] = await Promise.all([this.#workers, import('piscina')]);
    const transferList = request.kind === 'start' && request.lookups ? [request.lookups] : [];
    return workers.run({ ...request, [queueOptionsSymbol]: { thread } }, { transferList });
  }

  async #start(): Promise<Piscina> {
    const [{ Piscina, queueOptionsSymbol }, { WASM }] = await Promise.all([
      import('piscina'),
      import('./generated/loops.js'),
    ]);
    const workerData: WorkerData = { module: compileLoops(WASM), memory: this.#memory };
    const workers = new Piscina({
      filename: createRequire(import.meta.url).resolve('#kernel-worker'),
      workerData,
      minThreads: 0,
      maxThreads: this.#threads,
      idleTimeout: Infinity,
      recordTiming: false,
      // The host's flags, such as --input-type or a loader, are not meant for these threads.
      execArgv: [],
      resourceLimits: { maxYoungGenerationSizeMb: YOUNG_GENERATION_MEGABYTES },
      // A paused task goes on where it is.
      loadBalancer(task, all) {
        const { thread } = (task as unknown as Record<symbol, { thread?: number }>)[queueOptionsSymbol] ?? {};
        return all.find(({ id, currentUsage }) => currentUsage === 0 && (thread ?? id) === id) ?? null;
      },
    });
    // A worker that dies fails its own task.
    workers.on('error', () => {});
    return workers;
  }
}

function tooLate(reason: string): UnshuffleError {
  return new UnshuffleError(
    'KERNEL_STOPPED',
    `The query stopped after some of its rows, because ${reason}. Run it again with unshuffle.kernel.enabled=false.`,
  );
}
