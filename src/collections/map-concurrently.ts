import { anySignal } from '../errors/abort.js';

/**
 * Works through items, `concurrency` at a time, and gives the results in order. The first failure aborts the others,
 * and is thrown only once they have stopped, so that the caller can safely clear up.
 */
export async function mapConcurrently<T, R>(
  items: readonly T[],
  { concurrency, signal }: { readonly concurrency: number; readonly signal?: AbortSignal | undefined },
  work: (item: T, signal: AbortSignal, index: number) => Promise<R>,
): Promise<R[]> {
  const failed = new AbortController();
  const stop = anySignal(signal, failed.signal);
  const results: R[] = [];
  const queue = items.entries();
  const drain = async (): Promise<void> => {
    for (const [index, item] of queue) {
      if (stop.aborted) return;
      results[index] = await work(item, stop, index);
    }
  };
  await Promise.all(
    Array.from({ length: Math.min(concurrency, items.length) }, () => drain().catch((error) => failed.abort(error))),
  );
  stop.throwIfAborted();
  return results;
}
