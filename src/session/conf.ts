import { checkText, type OptionValue, settingText } from '../dataframe/arguments.js';
import type { Settings } from '../settings/settings.js';

/**
 * `spark.conf`: the session's settings, under Spark's keys. A change applies from the next action.
 * @example spark.conf.set('spark.sql.autoBroadcastJoinThreshold', '50MB');
 */
export class RuntimeConfig {
  readonly #settings: Settings;

  constructor(settings: Settings) {
    this.#settings = settings;
  }

  /**
   * The value as text: what was set, or else the setting's default, or else `otherwise`.
   * @example spark.conf.get('spark.sql.session.timeZone')
   */
  get(key: string, otherwise?: string): string | undefined {
    return this.#settings.text(key) ?? otherwise;
  }

  /**
   * The settings that were set.
   * @example console.log(spark.conf.getAll());
   */
  getAll(): Record<string, string> {
    return Object.fromEntries(this.#settings.given());
  }

  /**
   * Changes a setting. A misspelt key is refused.
   * @example spark.conf.set('spark.sql.session.timeZone', 'Asia/Kolkata');
   */
  set(key: string, value: OptionValue): void {
    this.#settings.set(checkText(key, "A setting's key"), settingText(key, value));
  }

  /**
   * Puts a setting back to its default.
   * @example spark.conf.unset('spark.sql.session.timeZone');
   */
  unset(key: string): void {
    this.#settings.reset(checkText(key, "A setting's key"));
  }
}
