import { UnshuffleError } from '../errors/error.js';
import type { ActionOptions } from '../plan/action.js';
import type { Options } from '../plan/syntax/query.js';
import type { TableName } from '../plan/syntax/statement.js';
import { parseTableName } from '../sql/index.js';

/** Rest arguments that may also be given as one array: `select('a', 'b')` or `select(['a', 'b'])`. */
export type Many<T> = readonly (T | readonly T[])[];

export type OptionValue = string | number | bigint | boolean;

/** An action's options, or just its signal. */
export type OrSignal<T extends ActionOptions = ActionOptions> = T | AbortSignal;

/** Refuses a name that a method does not take. The compiler catches only those in a literal, and only in TypeScript. */
export function checkKeys<T extends object>(given: T, ...names: readonly (keyof T & string)[]): T {
  const unknown = Object.entries(given).find(
    ([key, value]) => value !== undefined && !names.some((name) => name === key),
  );
  if (!unknown) return given;
  throw invalidArgument(`There is no option \`${unknown[0]}\` here. The options are ${names.join(', ')}.`);
}

/** An action's options, which may have `others` beside those of every action. */
export function optionsOf<T extends ActionOptions>(given: OrSignal<T>, ...others: readonly (keyof T & string)[]): T {
  return checkKeys(objectOf(given), ...others, 'signal', 'onProgress');
}

export function objectOf<T extends ActionOptions>(given: OrSignal<T>): T {
  if (given instanceof AbortSignal) return { signal: given } as T;
  if (typeof given === 'object' && given !== null) return given;
  throw invalidArgument(`Options come as an object of names and values, not ${describeValue(given)}.`);
}

export function flatten<T>(items: Many<T>): T[] {
  return items.flat() as T[];
}

export function invalidArgument(message: string): UnshuffleError {
  return new UnshuffleError('INVALID_ARGUMENT', message);
}

/** A short description of any value, for errors. */
export function describeValue(value: unknown): string {
  if (typeof value === 'string') return JSON.stringify(value.length > 40 ? `${value.slice(0, 40)}...` : value);
  if (typeof value === 'function') return 'a function';
  if (typeof value !== 'object' || value === null) return String(value);
  return `an instance of ${value.constructor?.name ?? 'Object'}`;
}

export function checkText(value: unknown, what: string): string {
  if (typeof value === 'string' && value !== '') return value;
  throw invalidArgument(`${what} must be a string that is not empty, not ${describeValue(value)}.`);
}

export function checkNames(names: Many<string>, method: string): string[] {
  return flatten(names).map((name) => checkText(name, `A column name given to ${method}`));
}

export function checkCount(value: unknown, least: number, what: string): number {
  if (Number.isInteger(value) && (value as number) >= least && (value as number) < 2 ** 31) return value as number;
  throw invalidArgument(`${what} must be a whole number from ${least} to ${2 ** 31 - 1}, not ${describeValue(value)}.`);
}

export function settingText(key: string, value: unknown): string {
  if (['string', 'number', 'bigint', 'boolean'].includes(typeof value)) return String(value);
  throw invalidArgument(`${key} takes a string, number or boolean, not ${describeValue(value)}.`);
}

/** Options as plans hold them: keys in lower case, values as text. */
export function toOptions(options: Readonly<Record<string, OptionValue | undefined>>): Options {
  const given = Object.entries(options).filter(([, value]) => value !== undefined);
  return Object.fromEntries(given.map(([key, value]) => [key.toLowerCase(), settingText(key, value)]));
}

export function checkTableName(name: string, what = "A table's name"): TableName {
  return parseTableName(checkText(name, what));
}
