import { sumOf } from '../collections/lists.js';

const DIVIDE_EVERY_MS = 25;

/** A DuckDB instance, or a process that has several. */
export interface MemoryUser {
  bytesUsed(): Promise<number>;
  /** May fail while its operators hold more. */
  setLimit(bytes: number): Promise<unknown>;
}

interface Account {
  statements: number;
  /** Unknown until it is first set. */
  limit?: number;
}

/**
 * One budget for several DuckDB instances. An idle instance holds nothing, so one that runs alone has it all. While
 * several run, each may have what the others leave, and at least an equal part: a lookup costs a long join only what it uses.
 * A child process's budget is in turn a user of its parent's.
 */
export class MemoryBudget implements MemoryUser {
  #bytes: number;
  readonly #accounts = new Map<MemoryUser, Account>();
  #timer: NodeJS.Timeout | undefined;
  #dividing: Promise<void> | undefined;

  constructor(bytes: number) {
    this.#bytes = bytes;
  }

  get bytes(): number {
    return this.#bytes;
  }

  /** Counts a statement, until the function that it gives is called. */
  async admit(user: MemoryUser): Promise<() => void> {
    const account = this.#accounts.get(user) ?? { statements: 0 };
    this.#accounts.set(user, account);
    account.statements += 1;
    if (this.#busy().length > 1) this.#divideSoon();
    else await this.#limit(user, this.#bytes);
    return () => {
      account.statements -= 1;
    };
  }

  async bytesUsed(): Promise<number> {
    return sumOf(await usedBy(this.#busy()), Number);
  }

  async setLimit(bytes: number): Promise<void> {
    this.#bytes = bytes;
    this.#divideSoon();
  }

  /** Once no statement is left, waits until the users are no longer being asked. */
  async close(): Promise<void> {
    clearTimeout(this.#timer);
    await this.#dividing;
  }

  #busy(): MemoryUser[] {
    return [...this.#accounts].flatMap(([user, { statements }]) => (statements > 0 ? [user] : []));
  }

  /** Most statements overlap for less time than this waits, and so cost nothing. */
  #divideSoon(): void {
    this.#timer ??= setTimeout(() => {
      this.#dividing = this.#divide();
    }, DIVIDE_EVERY_MS).unref();
  }

  async #divide(): Promise<void> {
    const [busy, bytes] = [this.#busy(), this.#bytes];
    const used = busy.length > 1 ? await usedBy(busy) : [];
    const free = bytes - sumOf(used, Number);
    await Promise.all(busy.map((user, i) => this.#limit(user, Math.max(bytes / busy.length, free + (used[i] ?? 0)))));
    this.#timer = undefined;
    // One more round after the others have ended gives the last instance everything back.
    if (bytes !== this.#bytes || this.#busy().length > (busy.length > 1 ? 0 : 1)) this.#divideSoon();
  }

  /** DuckDB spills to get under a lower limit. If it refuses, it is asked again later. */
  async #limit(user: MemoryUser, limit: number): Promise<void> {
    const account = this.#accounts.get(user) as Account;
    if (account.limit === limit) return;
    await user.setLimit(Math.floor(limit)).then(
      () => Object.assign(account, { limit }),
      () => {},
    );
  }
}

function usedBy(users: readonly MemoryUser[]): Promise<number[]> {
  return Promise.all(users.map((user) => user.bytesUsed().catch(() => 0)));
}
