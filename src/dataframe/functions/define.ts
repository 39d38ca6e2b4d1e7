import { newSeed } from '../../plan/seeds.js';
import type { CallSyntax } from '../../plan/syntax/expression.js';
import { call } from '../../sql/index.js';
import type { Value } from '../../values/values.js';
import { flatten, type Many } from '../arguments.js';
import { Column, type ColumnOrName, columnExpr, valueExpr } from '../column.js';
import type { ColumnReads, Derived, OperandType, Reads } from '../column-types.js';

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

/** A string is a column's name where the parameter is an `Operand` or a `Whole`: it takes numbers, but not every value. */
type ArgumentReads<Parameter, Argument> = string | number extends Parameter
  ? Uint8Array extends Parameter
    ? ColumnReads<Argument>
    : Reads<Argument>
  : ColumnReads<Argument>;

type CallReads<Parameters, Given extends unknown[]> = {
  [I in keyof Given]: ArgumentReads<I extends keyof Parameters ? Parameters[I] : never, Given[I]>;
}[number];

export function define<Args extends unknown[], Result = Value>(
  name: string,
  roles?: string,
): <Given extends Args>(...args: Given) => Column<string, Result, CallReads<Args, Given>> {
  return (...args) => new Column(callOf(name, args, roles));
}

/** It ignores further arguments, so that `names.map(sum)` works. */
export function unary<Result = Value>(
  name: string,
): <Given extends Operand>(column: Given) => Column<string, Result, Reads<Given>> {
  return (column) => new Column(callOf(name, [column]));
}

/** As `unary`, for a function whose type follows its argument's by one of the rules in row-types.ts. */
export function following<Rule extends string>(
  name: string,
): <Given extends Operand>(column: Given) => Column<string, Derived<Rule, OperandType<Given>>, Reads<Given>> {
  return unary(name);
}

/** A random function. Its Column is one draw, wherever it is used. */
export function random(name: string): (seed?: number | bigint) => Column<string, Value, never> {
  return (seed) => new Column({ ...callOf(name, [seed]), seed: seed === undefined ? newSeed() : undefined });
}

export const nullary = <Result = Value>(name: string) => define<[], Result>(name);

export const binary = <Result = Value>(name: string) => define<[left: Operand, right: Operand], Result>(name);

export function variadic(
  name: string,
): <const Given extends Many<Operand>>(...columns: Given) => Column<string, Value, Reads<Given[number]>> {
  return (...columns) => new Column(callOf(name, flatten<Operand>(columns)));
}
