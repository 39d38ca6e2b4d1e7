import { UnshuffleError } from '../../errors/error.js';
import type { Options } from '../../plan/syntax/query.js';
import { parseTimeZone } from '../../settings/definitions.js';
import type { OptionName } from '../../settings/options.js';
import type { Settings } from '../../settings/settings.js';

export type TextFormat = 'csv' | 'json' | 'text';

export function invalidOption(name: string, value: string | undefined, wanted: string): UnshuffleError {
  return new UnshuffleError('INVALID_OPTIONS', `The option ${name} is ${JSON.stringify(value)}. Give ${wanted}.`);
}

/** A reader's or writer's options. Their names have been checked, and their values are as they are asked for. */
export class TextOptions {
  readonly format: TextFormat;
  readonly timeZone: string;
  /** The name that `TextDecoder` gives it. */
  readonly encoding: string;
  readonly #options: Options;

  constructor(options: Options, format: TextFormat, settings: Settings) {
    this.#options = options;
    this.format = format;
    const zone = this.text('timeZone');
    const timeZone = zone === undefined ? settings.value('spark.sql.session.timeZone') : parseTimeZone(zone);
    if (timeZone === undefined) throw invalidOption('timeZone', zone, 'a zone such as UTC or Europe/Paris');
    this.timeZone = timeZone;
    const label = this.text('encoding') ?? this.text('charset') ?? 'utf-8';
    try {
      this.encoding = new TextDecoder(label.replace(/^latin-/i, 'latin')).encoding;
    } catch {
      throw invalidOption('encoding', label, 'a name such as UTF-8, UTF-16LE, UTF-16BE or windows-1252');
    }
  }

  text(name: OptionName): string | undefined {
    return this.#options[name.toLowerCase()];
  }

  flag(name: OptionName): boolean | undefined {
    const text = this.text(name);
    if (text !== undefined && !/^(true|false)$/i.test(text)) throw invalidOption(name, text, 'true or false');
    return text === undefined ? undefined : text.toLowerCase() === 'true';
  }

  count(name: OptionName): number | undefined {
    const text = this.text(name);
    if (text !== undefined && !/^\d{1,15}$/.test(text)) throw invalidOption(name, text, 'a whole number');
    return text === undefined ? undefined : Number(text);
  }

  /** Empty if the option turns the feature off. */
  character(name: OptionName): string | undefined {
    const text = this.text(name)?.replace('\0', '');
    if (text !== undefined && !/^[!-~]?$/.test(text)) throw invalidOption(name, text, 'one ASCII character');
    return text;
  }

  get separator(): string | undefined {
    const text = (this.text('sep') ?? this.text('delimiter'))?.replaceAll('\\t', '\t');
    if (text === undefined || (/^[^\r\n\0]+$/.test(text) && Buffer.byteLength(text) <= 4 && text !== this.quote))
      return text;
    throw invalidOption('sep', text, 'one to four bytes, other than the quote or a line end');
  }

  get extension(): string {
    return this.format === 'text' ? 'txt' : this.format;
  }

  get quote(): string {
    return this.character('quote') ?? '"';
  }

  /** What the locale puts before a fraction. */
  get decimalMark(): string | undefined {
    const locale = this.text('locale');
    if (locale === undefined) return undefined;
    try {
      return (0.5).toLocaleString(locale).includes(',') ? ',' : '.';
    } catch {
      throw invalidOption('locale', locale, 'a language tag such as en-US or de-DE');
    }
  }
}
