import { UnshuffleError } from '../errors/error.js';
import { DEFINITIONS, type Definition, FIXED } from './definitions.js';

export type SettingKey = keyof typeof DEFINITIONS;
type SettingValue<K extends SettingKey> = (typeof DEFINITIONS)[K] extends Definition<infer T> ? T : never;

const definitionOf = (key: string): Definition<unknown> | undefined =>
  Object.hasOwn(DEFINITIONS, key) ? DEFINITIONS[key as SettingKey] : undefined;

function refuseUnimplemented(key: string, text: string): void {
  const isLegacy = key.startsWith('spark.sql.legacy.') && key !== 'spark.sql.legacy.bucketedTableScan.outputOrdering';
  const only = Object.hasOwn(FIXED, key) ? FIXED[key] : undefined;
  if (only === undefined ? !isLegacy : only === text.trim().toLowerCase()) return;
  throw new UnshuffleError(
    'UNSUPPORTED_SETTING',
    `${key}=${text} would change answers, and the embedded engine does not implement it. Leave it ${only ?? 'unset'}, or run on a Spark cluster.`,
  );
}

/** A session's settings, under Spark's keys. */
export class Settings {
  readonly #given: Map<string, string>;
  readonly #checked: boolean;

  /** A cluster judges its own settings, so a remote session's are not `checked`. */
  constructor(checked = true, given: Iterable<readonly [string, string]> = []) {
    this.#checked = checked;
    this.#given = new Map(given);
  }

  value<K extends SettingKey>(key: K): SettingValue<K> {
    const { initial, parse } = DEFINITIONS[key];
    return parse(this.#given.get(key) ?? initial) as SettingValue<K>;
  }

  text(key: string): string | undefined {
    return this.#given.get(key) ?? definitionOf(key)?.initial ?? (Object.hasOwn(FIXED, key) ? FIXED[key] : undefined);
  }

  /** The settings that were set, rather than left at their defaults. */
  given(): ReadonlyMap<string, string> {
    return this.#given;
  }

  set(key: string, text: string): void {
    if (this.#checked) {
      refuseUnimplemented(key, text);
      const definition = definitionOf(key);
      if (definition && definition.parse(text) === undefined) {
        throw new UnshuffleError('INVALID_CONF_VALUE', `${key} cannot be '${text}'. It takes ${definition.expects}.`);
      }
    }
    this.#given.set(key, text);
  }

  reset(key?: string): void {
    if (key === undefined) this.#given.clear();
    else this.#given.delete(key);
  }

  /** A copy that later changes do not reach, so that one query sees one set of settings. */
  snapshot(): Settings {
    return new Settings(this.#checked, this.#given);
  }
}
