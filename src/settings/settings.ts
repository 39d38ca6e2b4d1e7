import { UnshuffleError, unsupported } from '../errors/error.js';
import { didYouMean } from '../errors/suggest.js';
import { checkCatalogSetting } from './catalogs.js';
import type { Definition } from './definitions.js';
import { FIXED_SETTINGS, REFUSED_SETTINGS, SETTINGS, STORED_SETTINGS } from './names.js';
import { misspelt } from './near-miss.js';

export type SettingKey = keyof typeof SETTINGS;
type SettingValue<K extends SettingKey> = (typeof SETTINGS)[K] extends Definition<infer T> ? T : never;

const definitionOf = (key: string): Definition<unknown> | undefined =>
  Object.hasOwn(SETTINGS, key) ? SETTINGS[key as SettingKey] : undefined;

const fixedValue = (key: string): string | undefined =>
  Object.hasOwn(FIXED_SETTINGS, key) ? FIXED_SETTINGS[key] : undefined;

const isOurs = (key: string): boolean => /^unshuffle\./i.test(key);

/** Refuses a key that is nearly one that we know. Spark would store it, and the one meant would keep its value. */
export function checkSettingKey(key: string): void {
  const whole = Object.keys({ ...SETTINGS, ...FIXED_SETTINGS, ...REFUSED_SETTINGS }).filter(
    (name) => !name.endsWith('.'),
  );
  const known = [...whole, ...STORED_SETTINGS];
  if (known.includes(key)) return;
  const meant = misspelt(key, known);
  if (meant === undefined && !isOurs(key)) return;
  const hint = didYouMean(key, meant === undefined ? known.filter(isOurs) : [meant], 1);
  throw new UnshuffleError('UNKNOWN_SETTING', `There is no setting ${key}.${hint}`);
}

function refuseUnimplemented(key: string, text: string): void {
  const only = fixedValue(key);
  if (checkCatalogSetting(key, text)) return;
  if (STORED_SETTINGS.includes(key) || only?.toLowerCase() === text.trim().toLowerCase()) return;
  const refusal = (given: string, advice: string) =>
    new UnshuffleError(
      'UNSUPPORTED_SETTING',
      `${given} would change answers, and the embedded engine does not implement it. ${advice}`,
    );
  if (only !== undefined) throw refusal(`${key}=${text}`, `Leave it ${only}, or run on a Spark cluster.`);
  const covers = (name: string) =>
    name.endsWith('.') ? key.toLowerCase().startsWith(name.toLowerCase()) : key === name;
  const [, advice] = Object.entries(REFUSED_SETTINGS).find(([name]) => covers(name)) ?? [];
  // The value may be a secret.
  if (advice !== undefined) throw refusal(key, advice);
}

/** A session's settings, under Spark's keys. */
export class Settings {
  readonly #given: Map<string, string>;
  readonly #checked: boolean;

  /** A cluster judges its own settings, so a remote session's are not `checked`, but for their spelling. */
  constructor(checked = true, given: Iterable<readonly [string, string]> = []) {
    this.#checked = checked;
    this.#given = new Map(given);
  }

  value<K extends SettingKey>(key: K): SettingValue<K> {
    const { initial, parse } = SETTINGS[key];
    return parse(this.#given.get(key) ?? initial) as SettingValue<K>;
  }

  text(key: string): string | undefined {
    return this.#given.get(key) ?? definitionOf(key)?.initial ?? fixedValue(key);
  }

  /** The settings that were set, rather than left at their defaults. */
  given(): ReadonlyMap<string, string> {
    return this.#given;
  }

  set(key: string, text: string): void {
    checkSettingKey(key);
    const definition = definitionOf(key);
    if (this.#checked && !definition) refuseUnimplemented(key, text);
    if ((this.#checked || isOurs(key)) && definition && definition.parse(text) === undefined) {
      throw new UnshuffleError('INVALID_CONF_VALUE', `${key} cannot be '${text}'. It takes ${definition.expects}.`);
    }
    this.#given.set(key, text);
  }

  reset(key?: string): void {
    if (key === undefined) this.#given.clear();
    else if (!this.#given.delete(key)) checkSettingKey(key);
  }

  /** Takes on a value, or its absence, that needs no check. */
  protected accept(key: string, text: string | undefined): void {
    if (text === undefined) this.#given.delete(key);
    else this.#given.set(key, text);
  }

  /** A copy that later changes do not reach, so that one query sees one set of settings. */
  snapshot(): Settings {
    return new Settings(this.#checked, this.#given);
  }
}

/** Spark pastes a setting's value over `${key}`, even inside a string. We never paste, so the text would mean something else. */
export function refuseSubstitution(sql: string, settings: Settings): void {
  const given = settings.given();
  if (given.has('spark.sql.variable.substitute')) return;
  for (const [written, key = '', bare = ''] of sql.matchAll(/\$\{((?:\w+:)?([\w.-]+))\}/g)) {
    if (!given.has(key) && !given.has(bare)) continue;
    throw unsupported(
      `Putting a setting's value in place of ${written}`,
      'Pass it as a parameter, or keep the text as it is with SET spark.sql.variable.substitute=false.',
    );
  }
}
