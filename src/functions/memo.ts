import { LRUCache } from 'lru-cache';

const MAX_REMEMBERED = 1000;

/** Remembers what functions gave for recent texts, so that the pattern in a column is not parsed for every row. */
export class Memo {
  readonly #caches = new Map<unknown, LRUCache<string, { value: unknown }>>();

  of<T>(parse: (text: string) => T, text: string): T {
    let cache = this.#caches.get(parse);
    if (!cache) {
      cache = new LRUCache<string, { value: unknown }>({
        max: MAX_REMEMBERED,
        memoMethod: (key) => ({ value: parse(key) }),
      });
      this.#caches.set(parse, cache);
    }
    return cache.memo(text).value as T;
  }
}
