import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { hasCode } from '../../../errors/error.js';
import type { Connection, Outage, ResponseStream } from './connection.js';
import { UNKNOWN_OPERATION, UNREACHABLE } from './failures.js';
import type { ExecuteResponse, Message } from './messages.js';

const INTERRUPT_ATTEMPTS = 20;
const SETTLING_MILLISECONDS = 2000;

/** One run of a plan on the server. It outlives the streams that carry its responses. */
export class Operation {
  readonly #id = randomUUID();
  readonly #connection: Connection;
  #stream: ResponseStream | undefined;
  #lastResponse: string | undefined;
  /** Whether the server may still be working on it. */
  #running = false;
  #stopping: Promise<void> | undefined;
  /** Whether its stages are known to be running, rather than about to be submitted. */
  #settled = false;
  #stages = 0;
  readonly #onlyReads: boolean;

  constructor(connection: Connection, onlyReads: boolean) {
    this.#connection = connection;
    this.#onlyReads = onlyReads;
  }

  /** Gives each response once, however often the stream drops. Leaving early, or an abort, stops the server's work. */
  async *run(plan: Message, signal: AbortSignal): AsyncGenerator<ExecuteResponse> {
    signal.throwIfAborted();
    const stop = () => this.stop();
    signal.addEventListener('abort', stop);
    try {
      for await (const response of this.#responses(plan, signal)) {
        this.#observe(response);
        // After an abort the stream is still read, to see when to interrupt.
        if (signal.aborted) continue;
        yield response;
        if (response.batch) signal.throwIfAborted();
        if (response.batch) void this.#release({ until: { id: response.id } });
      }
      signal.throwIfAborted();
    } finally {
      signal.removeEventListener('abort', stop);
      await this.stop();
    }
  }

  stop(): Promise<void> {
    this.#stopping ??= this.#interrupt().then(() => {
      this.#stream?.cancel();
      void this.#release({ all: {} });
    });
    return this.#stopping;
  }

  async *#responses(plan: Message, signal: AbortSignal): AsyncGenerator<ExecuteResponse> {
    const operation = this.#id;
    let outage: Outage | undefined;
    for (;;) {
      signal.throwIfAborted();
      this.#stream = this.#running
        ? this.#connection.stream('ReattachExecute', { operation, after: this.#lastResponse })
        : this.#connection.stream('ExecutePlan', { operation, plan, options: [{ reattach: { allowed: true } }] });
      this.#running = true;
      try {
        // The server also ends a healthy stream every two minutes or so, with no error.
        for await (const response of this.#stream) {
          outage = undefined;
          this.#lastResponse = response.id;
          this.#running = !response.complete;
          if (!response.complete) yield response;
        }
        if (!this.#running) return;
      } catch (error) {
        if (!this.#running) return;
        this.#running = hasCode(error, UNREACHABLE);
        // The plan never arrived, so sending it again cannot run it twice.
        if (hasCode(error, UNKNOWN_OPERATION) && outage && this.#lastResponse === undefined) continue;
        outage ??= this.#connection.outage();
        await outage.endure(error, signal);
      }
    }
  }

  #observe({ batch, progress }: ExecuteResponse): void {
    if (batch) this.#stages = Number.POSITIVE_INFINITY;
    const stages = progress?.stages.length ?? 0;
    this.#settled = this.#stages > 0 && stages <= this.#stages;
    this.#stages = Math.max(this.#stages, stages);
  }

  /**
   * Spark cancels only the stages that it has already submitted: one on its way in runs on to its end, for nobody.
   * So a query gets a moment to settle. A write does not, since it might commit meanwhile.
   */
  async #settle(): Promise<void> {
    const deadline = performance.now() + SETTLING_MILLISECONDS;
    while (this.#onlyReads && this.#running && !this.#settled && performance.now() < deadline) await sleep(20);
  }

  /** An interrupt can overtake the plan that it is meant for, so it is repeated until it finds it. */
  async #interrupt(): Promise<void> {
    await this.#settle();
    for (let attempt = 0; this.#running && attempt < INTERRUPT_ATTEMPTS; attempt += 1) {
      const arrived = this.#lastResponse !== undefined;
      const answer = await this.#connection.notify('Interrupt', { scope: 'one', operation: this.#id });
      if (arrived || answer?.interrupted.length !== 0) return;
      await sleep(50);
    }
  }

  /** Lets the server forget responses that it keeps in case we reattach. */
  #release(extent: Message): Promise<unknown> {
    return this.#connection.notify('ReleaseExecute', { operation: this.#id, ...extent });
  }
}
