import { setMaxListeners } from 'node:events';

type Combined = AbortSignal & { readonly controller: AbortController };

/** The signals that abort with each source. They are held weakly, and forgotten once they are collected. */
const followers = new WeakMap<AbortSignal, Set<WeakRef<Combined>>>();

function abortFollowers(this: AbortSignal): void {
  for (const follower of followers.get(this) ?? []) follower.deref()?.controller.abort(this.reason);
}

const collected = new FinalizationRegistry<{ follower: WeakRef<Combined>; sources: readonly AbortSignal[] }>(
  ({ follower, sources }) => {
    for (const source of sources) {
      followers.get(source)?.delete(follower);
      if (followers.get(source)?.size === 0) source.removeEventListener('abort', abortFollowers);
    }
  },
);

/**
 * Aborts when any of these does. Any number of tasks may listen to it. On Node 20, `AbortSignal.any` leaves an entry in
 * each source for good, so a session would grow with every query; and it lets a timeout among the sources be collected.
 */
export function anySignal(...signals: readonly (AbortSignal | undefined)[]): AbortSignal {
  const sources = signals.filter((signal) => signal !== undefined);
  const aborted = sources.find((source) => source.aborted);
  if (aborted) return aborted;
  const controller = new AbortController();
  const combined = Object.assign(controller.signal, { controller });
  const follower = new WeakRef(combined);
  for (const source of sources) {
    followers.set(source, (followers.get(source) ?? new Set()).add(follower));
    source.addEventListener('abort', abortFollowers);
  }
  collected.register(combined, { follower, sources });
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
