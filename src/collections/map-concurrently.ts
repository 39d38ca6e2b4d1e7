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
