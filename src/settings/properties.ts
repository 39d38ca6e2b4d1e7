import { UnshuffleError, unsupported } from '../errors/error.js';
import { MISPLACED_PROPERTIES, PROPERTIES } from './names.js';
import { misspelt } from './near-miss.js';

type Properties = Readonly<Record<string, string>>;

const NAMES = Object.keys(PROPERTIES);

const prefixOf = (key: string): string => (key.includes('.') ? key.slice(0, key.indexOf('.')).toLowerCase() : '');

const invalidKey = (message: string): UnshuffleError => new UnshuffleError('INVALID_PROPERTY_KEY', message);

/** All that is checked for a cluster. */
export function refuseMisspeltProperties(properties: Properties): void {
  for (const key of Object.keys(properties).filter((each) => !NAMES.includes(each))) {
    const meant = misspelt(key, NAMES);
    if (meant) throw unsupported(`The property ${key}`, `Did you mean ${meant}?`);
  }
}

/** Refuses a property of a format's own that its tables would not obey. Any other key passes. */
export function checkFormatProperty(key: string, value: string, format: string): void {
  const owner = prefixOf(key);
  const settable = NAMES.filter((name) => prefixOf(name) === owner);
  if (settable.length === 0) return;
  if (owner !== format)
    throw unsupported(`The property ${key} on a ${format} table`, `Add USING ${owner}, or leave it out.`);
  if (!settable.includes(key))
    throw unsupported(`Setting the property ${key}`, `These can be set: ${settable.join(', ')}.`);
  const { parse, expects } = PROPERTIES[key as keyof typeof PROPERTIES];
  if (parse(value) !== undefined) return;
  throw new UnshuffleError('INVALID_PROPERTY_VALUE', `${key} cannot be '${value}'. It takes ${expects}.`);
}

/** Checks TBLPROPERTIES. What passes is either obeyed, or is the user's own and only stored. */
export function checkProperties(properties: Properties, format: string): void {
  refuseMisspeltProperties(properties);
  const misplaced = Object.keys(MISPLACED_PROPERTIES);
  for (const [key, value] of Object.entries(properties)) {
    checkFormatProperty(key, value, format);
    if (prefixOf(key) === 'unshuffle')
      throw invalidKey(`Properties such as ${key} are set only by unshuffle. Give yours another prefix.`);
    // A plain word that is only near one of these, such as `locations`, is the user's own.
    const meant =
      misplaced.find((name) => name.toLowerCase() === key.toLowerCase()) ??
      misspelt(
        key.replace(/^spark\..*\./, ''),
        misplaced.filter((name) => /[A-Z.]/.test(name)),
      );
    if (meant) throw invalidKey(`The property ${key} would have no effect. Use ${MISPLACED_PROPERTIES[meant]}.`);
  }
}

/** Checks the keys of UNSET TBLPROPERTIES. What cannot be set cannot be removed either. */
export function checkRemovable(keys: readonly string[], format: string): void {
  const others = keys.filter((key) => !NAMES.includes(key) || prefixOf(key) !== format);
  checkProperties(Object.fromEntries(others.map((key) => [key, ''])), format);
}

/** Whether TBLPROPERTIES could give a new table this property, which some table has. */
export function isPortable(key: string): boolean {
  const owner = prefixOf(key);
  if (NAMES.includes(key)) return !key.endsWith('.maxColumnId');
  return owner !== 'unshuffle' && !NAMES.some((name) => prefixOf(name) === owner);
}

/**
 * What CREATE TABLE ... LIKE copies. As in Spark, that is nothing unless the format has properties of its own.
 * A constraint is among them, so that it is refused rather than lost.
 */
export function copiedProperties(properties: Properties, format: string): Properties {
  if (!NAMES.some((name) => prefixOf(name) === format)) return {};
  return Object.fromEntries(
    Object.entries(properties).filter(([key]) => isPortable(key) || key.startsWith(`${format}.constraints.`)),
  );
}
