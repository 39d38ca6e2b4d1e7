const QUIET_MILLISECONDS = 15_000;
const ANSWER_MILLISECONDS = 30_000;

/**
 * Notices a server that has frozen, or a connection that leads nowhere, since neither closes anything. gRPC's own pings
 * will not do: a server that is sending nothing allows one in five minutes, and drops a client that sends more.
 * So while calls are waiting and the server is quiet, this makes a small call of its own.
 */
export class Heartbeat {
  readonly #probe: (signal: AbortSignal) => Promise<unknown>;
  readonly #onSilence: () => void;
  readonly #calls = new Set<() => void>();
  #timer: NodeJS.Timeout | undefined;
  /** Counts what has come from the server. */
  #heard = 0;

  constructor(probe: (signal: AbortSignal) => Promise<unknown>, onSilence: () => void) {
    this.#probe = probe;
    this.#onSilence = onSilence;
  }

  /** Calls `giveUp` if the server falls silent, until the function that it gives is called. */
  watch(giveUp: () => void): () => void {
    this.#calls.add(giveUp);
    this.#timer ??= this.#schedule();
    return () => this.#calls.delete(giveUp);
  }

  heard(): void {
    this.#heard += 1;
  }

  #schedule(): NodeJS.Timeout {
    const heard = this.#heard;
    return setTimeout(async () => {
      if (this.#calls.size > 0 && this.#heard === heard && !(await this.#answers())) {
        for (const giveUp of this.#calls) giveUp();
        this.#onSilence();
      }
      this.#timer = this.#calls.size > 0 ? this.#schedule() : undefined;
    }, QUIET_MILLISECONDS).unref();
  }

  /** An error is an answer too. */
  async #answers(): Promise<boolean> {
    const heard = this.#heard;
    const late = new AbortController();
    const timer = setTimeout(() => late.abort(), ANSWER_MILLISECONDS).unref();
    await this.#probe(late.signal).catch(() => {});
    clearTimeout(timer);
    return !late.signal.aborted || this.#heard !== heard;
  }
}
