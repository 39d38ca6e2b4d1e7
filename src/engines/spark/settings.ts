import { hasCode } from '../../errors/error.js';
import { FIXED_SETTINGS, SETTINGS } from '../../settings/names.js';
import { type SettingKey, Settings } from '../../settings/settings.js';
import type { Connection } from './connect/connection.js';
import { UNREACHABLE } from './connect/failures.js';
import type { Message } from './connect/messages.js';

/** Where our defaults differ from Spark's: no needless shuffles, the same times as embedded, and livelier progress. */
const OUR_DEFAULTS = {
  'spark.sql.bucketing.coalesceBucketsInJoin.enabled': 'true',
  'spark.sql.requireAllClusterKeysForCoPartition': 'false',
  'spark.sql.session.timeZone': 'UTC',
  'spark.connect.progress.reportInterval': '250ms',
};

/** A session's settings, kept in step with the server's: changes made here go out before the next action. */
export class ClusterSettings extends Settings {
  /** What the server has when we ask for nothing. */
  #inherited: ReadonlyMap<string, string> = new Map();
  /** Those of our defaults that whoever runs the cluster left open. */
  #defaults: ReadonlyMap<string, string> = new Map();
  readonly #sent = new Map<string, string>();
  #turn: Promise<unknown> = Promise.resolve();

  constructor(given: Iterable<readonly [string, string]>) {
    super(false);
    for (const [key, text] of given) this.set(key, text);
  }

  override text(key: string): string | undefined {
    return this.given().get(key) ?? this.#defaults.get(key) ?? this.#inherited.get(key) ?? super.text(key);
  }

  override value<K extends SettingKey>(key: K) {
    return new Settings(false, [[key, this.text(key) ?? '']]).value(key) ?? new Settings().value(key);
  }

  async load(connection: Connection): Promise<void> {
    const chosen = await ask(connection, { getAll: {} });
    const known = await ask(connection, { get: { keys: Object.keys({ ...SETTINGS, ...FIXED_SETTINGS }) } });
    this.#inherited = new Map([...chosen, ...known]);
    this.#defaults = new Map(Object.entries(OUR_DEFAULTS).filter(([key]) => !chosen.has(key)));
    await this.send(connection);
  }

  send(connection: Connection, signal?: AbortSignal): Promise<void> {
    return this.#inTurn(() => this.#sendChanges(connection, signal));
  }

  /** Runs a SET or RESET statement, and takes on what it changed. */
  follow<T>(connection: Connection, statement: () => Promise<T>, signal: AbortSignal): Promise<T> {
    return this.#inTurn(async () => {
      const before = await ask(connection, { getAll: {} }, signal);
      const result = await statement();
      const after = await ask(connection, { getAll: {} });
      for (const key of new Set([...before.keys(), ...after.keys()])) {
        const value = after.get(key);
        if (value !== before.get(key)) this.#agree(key, value);
      }
      return result;
    });
  }

  #inTurn<T>(work: () => Promise<T>): Promise<T> {
    const result = this.#turn.then(work, work);
    this.#turn = result;
    return result;
  }

  #agree(key: string, value: string | undefined): void {
    this.accept(key, value);
    if (value === undefined) this.#sent.delete(key);
    else this.#sent.set(key, value);
  }

  async #sendChanges(connection: Connection, signal?: AbortSignal): Promise<void> {
    const wanted = new Map([...this.#defaults, ...this.given()]);
    for (const key of new Set([...this.#sent.keys(), ...wanted.keys()])) {
      const value = wanted.get(key);
      if (value === this.#sent.get(key)) continue;
      const change = value === undefined ? { unset: { keys: [key] } } : { set: { settings: [{ key, value }] } };
      await ask(connection, change, signal).catch((error) => {
        // A value that the server refused is taken back, or every later action would fail on it too.
        if (!signal?.aborted && !hasCode(error, UNREACHABLE)) this.#agree(key, this.#sent.get(key));
        throw error;
      });
      if (value === undefined) this.#sent.delete(key);
      else this.#sent.set(key, value);
    }
  }
}

async function ask(connection: Connection, operation: Message, signal?: AbortSignal): Promise<Map<string, string>> {
  const { settings } = await connection.call('Config', { operation }, signal);
  return new Map(settings.flatMap(({ key, value }) => (value === undefined ? [] : [[key, value]])));
}
