import { statSync } from 'node:fs';
import { LRUCache } from 'lru-cache';

/** A folder's time stands still for one tick of its disk's clock, so a listing made within that tick may miss a change. */
const tickMs = (time: number): number => (time % 1000 === 0 ? 2000 : 50);

/** Undefined while the folder could change again without showing it. */
function settledStamp(folder: string): string | undefined {
  try {
    const { ino, ctimeMs, mtimeMs } = statSync(folder);
    return Date.now() - ctimeMs > tickMs(ctimeMs) ? `${ino} ${ctimeMs} ${mtimeMs}` : undefined;
  } catch {
    // The listing reports whatever is wrong.
    return undefined;
  }
}

/** The names in local folders, each good until its folder's own time moves. */
export class RememberedFolders {
  readonly #known = new LRUCache<string, { stamp: string; names: readonly string[] }>({ max: 256 });

  of(folder: string, list: () => readonly string[]): readonly string[] {
    const stamp = settledStamp(folder);
    const known = this.#known.get(folder);
    if (known && known.stamp === stamp) return known.names;
    const names = list();
    if (stamp) this.#known.set(folder, { stamp, names });
    return names;
  }
}
