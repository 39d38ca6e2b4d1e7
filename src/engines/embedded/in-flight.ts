import { setMaxListeners } from 'node:events';
import { UnshuffleError } from '../../errors/error.js';

/** A session's running statements, so that closing can stop them and wait while they clear up. */
export class InFlight {
  readonly #stop = new AbortController();
  readonly #running = new Set<Promise<unknown>>();
  readonly #streams = new Set<AsyncGenerator<unknown>>();

  constructor() {
    setMaxListeners(0, this.#stop.signal);
  }

  get stopping(): AbortSignal {
    return this.#stop.signal;
  }

  async track<T>(work: () => Promise<T>): Promise<T> {
    this.stopping.throwIfAborted();
    const running = work();
    this.#running.add(running);
    try {
      return await running;
    } finally {
      this.#running.delete(running);
    }
  }

  async *trackEach<T>(stream: AsyncGenerator<T>): AsyncGenerator<T> {
    this.#streams.add(stream);
    try {
      yield* stream;
    } finally {
      this.#streams.delete(stream);
    }
  }

  async stop(): Promise<void> {
    this.#stop.abort(new UnshuffleError('SESSION_CLOSED', 'The session is closed. Open another with Session.open().'));
    await Promise.allSettled([...this.#running, ...[...this.#streams].map((stream) => stream.return(undefined))]);
  }
}
