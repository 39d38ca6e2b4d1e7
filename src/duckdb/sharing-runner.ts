import type { ChildRunner } from './child/child-runner.js';
import type { Chunk } from './chunk.js';
import { ioThreads } from './io-threads.js';
import type { Runner, RunOptions } from './runner.js';

/** A burst of short statements is over sooner than a process starts. */
const WAIT_MS = 100;

/**
 * Runs statements in this process while it has I/O threads to spare, and the rest in a child process, which has plenty.
 * So no statement waits for a slow one, and a stage can have a task on every core.
 */
export class SharingRunner implements Runner {
  readonly #local: Runner;
  readonly #child: ChildRunner;

  constructor(local: Runner, child: ChildRunner) {
    this.#local = local;
    this.#child = child;
  }

  async chunks(sql: string, options: RunOptions): Promise<Chunk[]> {
    const { runner, release } = await this.#choose();
    return runner.chunks(sql, options).finally(release);
  }

  async *stream(sql: string, options: RunOptions): AsyncGenerator<Chunk> {
    const { runner, release } = await this.#choose();
    try {
      yield* runner.stream(sql, options);
    } finally {
      release();
    }
  }

  async close(): Promise<void> {
    await Promise.all([this.#local.close(), this.#child.close()]);
  }

  closeSync(): void {
    this.#child.closeSync();
    this.#local.closeSync();
  }

  async #choose(): Promise<{ runner: Runner; release(): void }> {
    const isReserved = await ioThreads.reserve(this.#child.isStarted ? 0 : WAIT_MS);
    if (isReserved) return { runner: this.#local, release: () => ioThreads.release() };
    return { runner: this.#child, release: () => {} };
  }
}
