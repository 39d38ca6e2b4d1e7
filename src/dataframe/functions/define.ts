import { newSeed } from '../../plan/seeds.js';
import type { CallSyntax } from '../../plan/syntax/expression.js';
import { call } from '../../sql/index.js';
import { flatten, type Many } from '../arguments.js';
import { Column, type ColumnOrName, columnExpr, valueExpr } from '../column.js';

/** A column, a column's name, or a constant that is not a string. */
export type Operand = ColumnOrName | number | bigint | boolean | Date | null;
/** A column, or a string that is a constant. */
export type Text = Column | string;
export type Whole = ColumnOrName | number;

/**
 * Calls a SQL function. As in PySpark, a string means a column in some places and a constant in others. `roles` has a
 * letter for each place, `c` for a column and `v` for a value, and its last letter stands for the places after it.
 */
export function callOf(name: string, args: readonly unknown[], roles = 'c'): CallSyntax {
  const given = args.slice(0, args.findLastIndex((arg) => arg !== undefined) + 1);
  const isName = (arg: unknown, i: number): arg is string =>
    typeof arg === 'string' && (roles[i] ?? roles.at(-1)) === 'c';
  return call(
    name,
    given.map((arg, i) => (isName(arg, i) ? columnExpr(arg) : valueExpr(arg))),
  );
}

export function define<Args extends unknown[]>(name: string, roles?: string): (...args: Args) => Column {
  return (...args) => new Column(callOf(name, args, roles));
}

/** It ignores further arguments, so that `names.map(sum)` works. */
export function unary(name: string): (column: Operand) => Column {
  return (column) => new Column(callOf(name, [column]));
}

/** A random function. Its Column is one draw, wherever it is used. */
export function random(name: string): (seed?: number | bigint) => Column {
  return (seed) => new Column({ ...callOf(name, [seed]), seed: seed === undefined ? newSeed() : undefined });
}

export const nullary = (name: string) => define<[]>(name);

export const binary = (name: string) => define<[left: Operand, right: Operand]>(name);

export function variadic(name: string): (...columns: Many<Operand>) => Column {
  return (...columns) => new Column(callOf(name, flatten(columns)));
}
