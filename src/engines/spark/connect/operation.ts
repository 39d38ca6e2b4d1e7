import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { hasCode } from '../../../errors/error.js';
import type { Connection, Outage, ResponseStream } from './connection.js';
import { UNKNOWN_OPERATION, UNREACHABLE } from './failures.js';
import type { ExecuteResponse, Message } from './messages.js';

const INTERRUPT_ATTEMPTS = 20;

/** One run of a plan on the server. It outlives the streams that carry its responses. */
export class Operation {
  readonly #id = randomUUID();
  readonly #connection: Connection;
  #stream: ResponseStream | undefined;
  #lastResponse: string | undefined;
  /** Whether the server may still be working on it. */
  #running = false;
  #stopping: Promise<void> | undefined;

  constructor(connection: Connection) {
    this.#connection = connection;
  }

  /** Gives each response once, however often the stream drops. Leaving early, or an abort, stops the server's work. */
  async *run(plan: Message, signal: AbortSignal): AsyncGenerator<ExecuteResponse> {
    signal.throwIfAborted();
    const stop = () => this.stop();
    signal.addEventListener('abort', stop);
    try {
      for await (const response of this.#responses(plan, signal)) {
        yield response;
        signal.throwIfAborted();
        if (response.batch) void this.#release({ until: { id: response.id } });
      }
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

  /** An interrupt can overtake the plan that it is meant for, so it is repeated until it finds it. */
  async #interrupt(): Promise<void> {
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
