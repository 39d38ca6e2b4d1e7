import { UnshuffleError, unsupported } from '../errors/error.js';
import { asOfVersion, type Options, type TimeTravel } from '../plan/syntax/query.js';
import type { Definition } from './definitions.js';
import { OPTIONS, type OptionDefinition } from './names.js';
import { misspelt } from './near-miss.js';

export type OptionName = keyof typeof OPTIONS;
type OptionValue<K extends OptionName> = (typeof OPTIONS)[K]['takes'] extends Definition<infer T> ? T : never;

/** `creating` is a table's OPTIONS clause, which holds for its later reads and writes. */
export type OptionUse = 'reading' | 'reading by name' | 'writing' | 'creating' | 'optimizing';

const NAMES = Object.keys(OPTIONS) as OptionName[];

const nameOf = (key: string): OptionName | undefined => NAMES.find((name) => name.toLowerCase() === key);

export function invalidOptions(message: string): UnshuffleError {
  return new UnshuffleError('INVALID_OPTIONS', message);
}

export function optionValue<K extends OptionName>(options: Options, name: K): OptionValue<K> | undefined {
  const text = options[name.toLowerCase()];
  if (text === undefined) return undefined;
  const { parse, expects } = OPTIONS[name].takes;
  const value = parse(text);
  if (value === undefined) throw invalidOptions(`The option ${name} cannot be '${text}'. It takes ${expects}.`);
  return value as OptionValue<K>;
}

/** All that is checked for a cluster, whose data sources have options of their own. `among` narrows the names that count. */
export function refuseMisspeltOptions(options: Options, among: (name: OptionName) => boolean = () => true): void {
  for (const key of Object.keys(options).filter((each) => !nameOf(each))) {
    const names = NAMES.filter(among);
    // A setting's key is often given in place of its option.
    const meant = misspelt(key, names) ?? (key.startsWith('spark.') && misspelt(key.replace(/.*\./, ''), names));
    if (meant) throw invalidOptions(`There is no option ${key}. Did you mean ${meant}?`);
  }
}

/** The first of these options that Spark would silently ignore on a plain folder of files. */
export function optionNeedingLog(options: Options): OptionName | undefined {
  return NAMES.find((name) => 'needsLog' in OPTIONS[name] && name.toLowerCase() in options);
}

export function embeddedOnlyOption(options: Options): OptionName | undefined {
  return NAMES.find((name) => 'embeddedOnly' in OPTIONS[name] && optionValue(options, name) === true);
}

function applies(definition: OptionDefinition, use: OptionUse, format?: string): boolean {
  const { reading, writing, optimizing, byName, once, only } = definition;
  const kind = format === 'csv' || format === 'json' || format === 'text' ? format : 'table';
  const [reads = false, writes = false] = [reading?.includes(kind), writing?.includes(kind)];
  if (use === 'optimizing') return optimizing === true;
  if (use === 'reading by name') return byName === true || (reads && only !== undefined);
  if (use === 'creating') return !once && (reads || writes);
  return use === 'reading' ? reads : writes;
}

/** Refuses every option that would not be obeyed. With no format, it is a table of any format that has a log. */
export function checkOptions(options: Options, use: OptionUse, format?: string): void {
  refuseMisspeltOptions(options);
  for (const [key, text] of Object.entries(options)) {
    const name = nameOf(key);
    const definition: OptionDefinition | undefined = name && OPTIONS[name];
    if (!name || !definition || !applies(definition, use, format)) {
      const others = NAMES.filter((each) => applies(OPTIONS[each], use, format) && !('only' in OPTIONS[each]));
      const own = use === 'creating' ? ' Your own keys go in TBLPROPERTIES.' : '';
      const what = use === 'creating' && format ? `a ${format} table` : (format ?? 'a table');
      const advice = definition?.instead ?? `The options are ${others.sort().join(', ')}.${own}`;
      const refusal = unsupported(`The option ${name ?? key} for ${use.replace(/^\w+/, `$& ${what}`)}`, advice);
      // OPTIMIZE's options are all ours, so there is none that Spark has and we lack.
      throw use === 'optimizing' ? invalidOptions(refusal.message) : refusal;
    }
    const { only, alias, instead } = definition;
    const value = String(optionValue(options, name)).toLowerCase();
    if (only !== undefined && value !== only) throw unsupported(`The option ${name}=${text}`, instead);
    if (alias !== undefined && (options[alias] ?? text) !== text)
      throw invalidOptions(`${name} and ${alias} are one option, and were given two values. Keep one.`);
  }
}

export function timeTravelOf(options: Options): TimeTravel | undefined {
  const [version, timestamp] = [optionValue(options, 'versionAsOf'), optionValue(options, 'timestampAsOf')];
  if (version === undefined) return timestamp === undefined ? undefined : { timestamp };
  if (timestamp === undefined) return asOfVersion(version);
  throw new UnshuffleError('INVALID_TIME_TRAVEL_SPEC', 'Give either versionAsOf or timestampAsOf.');
}
