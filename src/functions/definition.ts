import type { Expr, Subquery, Zoned } from '../plan/expression.js';
import type { DataType } from '../values/types.js';
import type { KernelForm } from './kernel-forms.js';
import { checkArity, convertArgument, type Parameter } from './parameters.js';

export interface FunctionContext {
  /** `UTC`, an offset such as `+05:30`, or a region. */
  readonly timeZone: string;
  /** Given inside a view, whose own zone is then `timeZone`. */
  readonly sessionTimeZone?: string | undefined;
  /** When the query began, in microseconds. */
  readonly now: bigint;
  readonly currentDatabase: string;
}

export function zoneOf({ timeZone, sessionTimeZone = timeZone }: FunctionContext): Zoned {
  return timeZone === sessionTimeZone ? {} : { timeZone };
}

export interface CompileContext {
  readonly timeZone: string;
  subquery(subquery: Subquery): string;
}

/** What a catalogue entry has at hand while its call is typed. */
export interface CallContext extends FunctionContext {
  /** The function's name or alias, as it was called. */
  readonly name: string;
  /** Types a call to any other entry, internal ones included. */
  call(name: string, ...args: readonly Expr[]): Expr;
  cast(expr: Expr, type: DataType, mode?: 'ansi' | 'try'): Expr;
  /** For a rewrite that uses an expression several times: one that is large or random is computed once. */
  reuse(expr: Expr, use: (value: Expr) => Expr): Expr;
}

/**
 * An argument while its call is compiled. In a template it stands for its SQL, which needs no parentheses.
 * Use it as often as you like: one that is long or random is computed once. Its text is a placeholder, so never inspect it.
 */
export interface Argument {
  readonly expr: Expr;
  readonly type: DataType;
  readonly sql: string;
  toString(): string;
  canFail(): boolean;
  /** For a lambda: its body, with this SQL for its parameters. */
  apply(...parameters: readonly string[]): string;
}

export interface SqlContext {
  readonly timeZone: string;
  /** The call's type. */
  readonly type: DataType;
  /** Spark's cast of some SQL from one type to another. */
  cast(sql: string | Argument, from: DataType, to: DataType, mode?: 'ansi' | 'try'): string;
}

/** An entry's part of the reference page. An internal entry, which only rewrites can call, has none. */
export type Documentation = { readonly name: string; readonly aliases?: readonly string[] } & (
  | { readonly internal?: undefined; readonly usage: string; readonly summary: string }
  | { readonly internal: true }
);

/** What the planner may assume. Each defaults to the answer that assumes least, except `random`. */
interface Traits {
  /** NULL in any argument gives NULL. */
  readonly propagatesNull?: boolean;
  /** No value makes it raise an error. */
  readonly neverFails?: boolean;
  /** Two calls with the same arguments may differ. */
  readonly random?: boolean;
  /** Its SQL already has the call's type and can be embedded as it is. Otherwise it is wrapped in a cast. */
  readonly exact?: boolean;
  /** Without one, the kernel has DuckDB compute it, if it is a function of one column with few values. */
  readonly kernel?: KernelForm;
}

export type ScalarFunction = Documentation &
  Traits & {
    readonly kind: 'scalar';
    resolve(args: readonly Expr[], context: CallContext): Expr;
    lambdaParameters?(args: readonly (Expr | undefined)[], position: number): DataType[];
    sql?(args: readonly Argument[], context: SqlContext): string;
  };

type Parameters = readonly Parameter[];

/** One `T` for each required parameter, then any others. */
export type Each<Required extends Parameters, T> = readonly [...{ [Index in keyof Required]: T }, ...T[]];

/** Arguments are counted against these and cast to them before an entry sees them. */
export interface Signature<Required extends Parameters = Parameters> {
  readonly takes: Required;
  readonly optional?: Parameters;
  /** Any number of further arguments. */
  readonly rest?: Parameter;
}

interface Behaviour<Required extends Parameters> {
  /** The types of the parameters of the lambda at `position`. Lambdas not yet typed are undefined in `args`. */
  lambdaParameters?(args: readonly (Expr | undefined)[], position: number): DataType[];
  /** Gives an expression to stand for the call, or undefined to go on with `returns` and `sql`. */
  rewrite?(args: Each<Required, Expr>, context: CallContext): Expr | undefined;
  /** Casts, checks or adds arguments, where the signature cannot say how. */
  prepare?(args: Each<Required, Expr>, context: CallContext): readonly Expr[];
  readonly returns?: DataType | ((args: Each<Required, Expr>, context: CallContext) => DataType);
  sql?(args: Each<Required, Argument>, context: SqlContext): string;
}

export function applySignature(signature: Signature, args: readonly Expr[], context: CallContext): Expr[] {
  const { takes, optional = [], rest } = signature;
  const parameters = [...takes, ...optional];
  checkArity(context.name, args.length, takes.length, rest ? Infinity : parameters.length);
  return args.map((arg, index) => convertArgument(arg, (parameters[index] ?? rest) as Parameter, index, context));
}

/**
 * Defines a scalar function.
 *
 * @example
 * scalar({
 *   name: 'upper', aliases: ['ucase'], usage: 'upper(text)', summary: 'The text in capitals.',
 *   takes: [STRING], returns: STRING, ...TOTAL, sql: ([text]) => `upper(${text})`,
 * })
 */
export function scalar<const Required extends Parameters>(
  entry: Documentation & Traits & Signature<Required> & Behaviour<Required>,
): ScalarFunction {
  const { name, rewrite, prepare, returns } = entry;
  const resolve = (given: readonly Expr[], context: CallContext): Expr => {
    const converted = applySignature(entry, given, context) as unknown as Each<Required, Expr>;
    const rewritten = rewrite?.(converted, context);
    if (rewritten) return rewritten;
    if (!returns) throw new TypeError(`${name} was not rewritten and has no type`);
    const args = (prepare?.(converted, context) ?? converted) as Each<Required, Expr>;
    const type = typeof returns === 'function' ? returns(args, context) : returns;
    return { kind: 'call', name, args, type, ...zoneOf(context) };
  };
  return { ...entry, kind: 'scalar', resolve } as ScalarFunction;
}

/** The traits of most functions: NULL for NULL, and a value for every value. */
export const TOTAL = { propagatesNull: true, neverFails: true } as const;

/** For `returns`: the type of the first argument. */
export const sameAsFirst = ([first]: readonly [Expr, ...Expr[]]): DataType => first.type;
