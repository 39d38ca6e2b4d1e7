import { setMaxListeners } from 'node:events';

/** Aborts when any of these does. Any number of tasks may listen to it. */
export function anySignal(...signals: readonly (AbortSignal | undefined)[]): AbortSignal {
  const sources = signals.filter((signal) => signal !== undefined);
  // Node holds the sources weakly, so a timeout among them could be collected and never fire.
  const combined = Object.assign(AbortSignal.any(sources), { sources });
  setMaxListeners(0, combined);
  return combined;
}

/** Stops waiting for work that cannot itself be cancelled. */
export function unlessAborted<T>(work: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal?.reason);
    if (signal?.aborted) abort();
    signal?.addEventListener('abort', abort);
    work.then(resolve, reject).finally(() => signal?.removeEventListener('abort', abort));
  });
}
