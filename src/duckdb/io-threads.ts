const DEFAULT_POOL_SIZE = 4;

/**
 * A call to DuckDB holds one of Node's I/O threads for as long as it lasts, and their number is fixed when Node starts.
 * This hands out all but one, which is left for the program's files, DNS and compression.
 */
class IoThreads {
  readonly #count = Math.max(1, (Number(process.env.UV_THREADPOOL_SIZE) || DEFAULT_POOL_SIZE) - 1);
  readonly #waiting = new Set<() => void>();
  #reserved = 0;

  /** Keeps a thread for one statement's calls, until `release`. False if none comes free in time. */
  async reserve(milliseconds: number): Promise<boolean> {
    if (this.#reserved < this.#count) {
      this.#reserved += 1;
      return true;
    }
    if (milliseconds === 0) return false;
    return new Promise((resolve) => {
      const timer = setTimeout(() => resolve(!this.#waiting.delete(grant)), milliseconds);
      const grant = (): void => {
        clearTimeout(timer);
        resolve(true);
      };
      this.#waiting.add(grant);
    });
  }

  release(): void {
    const [next] = this.#waiting;
    if (next && this.#waiting.delete(next)) next();
    else this.#reserved -= 1;
  }
}

/** The threads belong to the process, so all its sessions share this. */
export const ioThreads = new IoThreads();
