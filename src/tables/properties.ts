import type { Options } from '../plan/syntax/query.js';
import type { TableDefinition } from './table.js';

type Properties = TableDefinition['properties'];

/** The property that holds a table's COMMENT, as in Spark. */
export const COMMENT = 'comment';

const OPTION_PREFIX = 'unshuffle.option.';

/** A table's OPTIONS are kept in its log, so that they hold by any name or path. */
export function optionsAsProperties(options: Options): Properties {
  return Object.fromEntries(Object.entries(options).map(([key, value]) => [OPTION_PREFIX + key, value]));
}

export function optionsIn(properties: Properties): Options {
  const held = Object.entries(properties).filter(([key]) => key.startsWith(OPTION_PREFIX));
  return Object.fromEntries(held.map(([key, value]) => [key.slice(OPTION_PREFIX.length), value]));
}

export function withoutOptions(properties: Properties): Properties {
  return Object.fromEntries(Object.entries(properties).filter(([key]) => !key.startsWith(OPTION_PREFIX)));
}

/** Whether a release that knows no table options would lose or miss rows for ignoring these. */
export function optionsGuardRows({ partitionoverwritemode = '', recursivefilelookup = '' }: Options): boolean {
  return /dynamic/i.test(partitionoverwritemode) || /true/i.test(recursivefilelookup);
}
