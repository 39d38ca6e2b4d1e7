import type { DuckDBConnection } from '@duckdb/node-api';
import { sumOf } from '../collections/lists.js';

const DIVIDE_EVERY_MS = 25;

interface Account {
  statements: number;
  limit: number;
}

async function bytesUsed(instance: DuckDBConnection): Promise<number> {
  const result = await instance.run('SELECT sum(memory_usage_bytes)::BIGINT FROM duckdb_memory()');
  return Number((await result.getRows())[0]?.[0]);
}

/**
 * One budget for several DuckDB instances, each known by a connection kept for the purpose. An idle instance holds
 * nothing, so one that runs alone has it all. While several run, each may have what the others leave, and at least an
 * equal part: a lookup costs a long join only what it uses.
 */
export class MemoryBudget {
  readonly bytes: number;
  readonly #accounts = new Map<DuckDBConnection, Account>();
  #timer: NodeJS.Timeout | undefined;
  #dividing: Promise<void> | undefined;

  constructor(bytes: number) {
    this.bytes = bytes;
  }

  /** Counts a statement on an instance, until the function that it gives is called. */
  async admit(instance: DuckDBConnection): Promise<() => void> {
    const account = this.#accounts.get(instance) ?? { statements: 0, limit: this.bytes };
    this.#accounts.set(instance, account);
    account.statements += 1;
    if (this.#busy().length > 1) this.#divideSoon();
    else await this.#limit(instance, this.bytes);
    return () => {
      account.statements -= 1;
    };
  }

  /** Once no statement is left, waits until the connections are no longer in use. */
  async close(): Promise<void> {
    clearTimeout(this.#timer);
    await this.#dividing;
  }

  #busy(): DuckDBConnection[] {
    return [...this.#accounts].flatMap(([instance, { statements }]) => (statements > 0 ? [instance] : []));
  }

  /** Most statements overlap for less time than this waits, and so cost nothing. */
  #divideSoon(): void {
    this.#timer ??= setTimeout(() => {
      this.#dividing = this.#divide();
    }, DIVIDE_EVERY_MS).unref();
  }

  async #divide(): Promise<void> {
    const busy = this.#busy();
    const used = await Promise.all(busy.map((instance) => bytesUsed(instance).catch(() => 0)));
    const free = this.bytes - sumOf(used, Number);
    await Promise.all(
      busy.map((instance, i) => this.#limit(instance, Math.max(this.bytes / busy.length, free + (used[i] ?? 0)))),
    );
    this.#timer = undefined;
    // One more round after the others have ended gives the last instance everything back.
    if (this.#busy().length > (busy.length > 1 ? 0 : 1)) this.#divideSoon();
  }

  /** DuckDB spills to get under a lower limit. It refuses while its operators hold more, and is asked again later. */
  async #limit(instance: DuckDBConnection, limit: number): Promise<void> {
    const account = this.#accounts.get(instance) as Account;
    if (account.limit === limit) return;
    await instance.run(`SET memory_limit='${Math.floor(limit)}B'`).then(
      () => Object.assign(account, { limit }),
      () => {},
    );
  }
}
