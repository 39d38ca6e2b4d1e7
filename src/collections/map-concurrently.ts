import pLimit from 'p-limit';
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
  // One item, as in a lookup, needs no queue and has no others to stop.
  if (items.length === 1 && signal) {
    signal.throwIfAborted();
    return [await work(items[0] as T, signal, 0).finally(() => signal.throwIfAborted())];
  }
  const failed = new AbortController();
  const stop = anySignal(signal, failed.signal);
  const results: R[] = [];
  await pLimit(Math.max(1, concurrency)).map(items, async (item, index) => {
    try {
      if (!stop.aborted) results[index] = await work(item, stop, index);
    } catch (error) {
      failed.abort(error);
    }
  });
  stop.throwIfAborted();
  return results;
}
