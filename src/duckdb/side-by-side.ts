import { anySignal } from '../errors/abort.js';

/**
 * Works through items, `width` at a time, and gives the results in order. The first failure aborts the others,
 * and is thrown only once they have stopped, so that the caller can safely clear up.
 */
export async function sideBySide<T, R>(
  items: readonly T[],
  { width, signal }: { readonly width: number; readonly signal?: AbortSignal | undefined },
  work: (item: T, signal: AbortSignal, index: number) => Promise<R>,
): Promise<R[]> {
  const failed = new AbortController();
  const stop = anySignal(signal, failed.signal);
  const results: R[] = [];
  const queue = items.entries();
  const lane = async (): Promise<void> => {
    for (const [index, item] of queue) {
      if (stop.aborted) return;
      results[index] = await work(item, stop, index);
    }
  };
  await Promise.all(
    Array.from({ length: Math.min(width, items.length) }, () => lane().catch((error) => failed.abort(error))),
  );
  stop.throwIfAborted();
  return results;
}
