import type { Scalar } from '../../values/scalars.js';
import type { DataType } from '../../values/types.js';
import type { Frame } from '../expression.js';
import type { UserFunction } from '../routine.js';
import type { Query } from './query.js';

/** Where in which SQL text something stands, for errors. */
export interface Position {
  readonly text: string;
  readonly offset: number;
}

export interface Located {
  readonly at?: Position | undefined;
}

export interface NameSyntax extends Located {
  readonly kind: 'name';
  readonly parts: readonly string[];
  /** It came from an IDENTIFIER clause. */
  readonly isIdentifier?: true;
  /** The DataFrame that `df.col()` was called on. It tells apart columns of one name on two sides of a join. */
  readonly owner?: Query | undefined;
}

export interface StarSyntax extends Located {
  readonly kind: 'star';
  /** A relation or a struct, or empty for a bare `*`. */
  readonly qualifier: readonly string[];
  readonly except: readonly (readonly string[])[];
  readonly owner?: Query | undefined;
}

export interface LiteralSyntax extends Located {
  readonly kind: 'literal';
  readonly value: Scalar;
  readonly type: DataType;
}

/** `DATE '...'` or `TIMESTAMP '...'`, whose value may depend on the session's time zone. */
export interface TypedTextSyntax extends Located {
  readonly kind: 'typedText';
  readonly text: string;
  readonly type: DataType;
}

/** `:name`, or `?` numbered from 0. */
export interface ParameterSyntax extends Located {
  readonly kind: 'parameter';
  readonly key: string | number;
}

export interface SortKeySyntax {
  readonly expr: ExprSyntax;
  readonly descending: boolean;
  readonly nullsFirst: boolean;
}

export interface WindowSyntax {
  /** A window named in the WINDOW clause. */
  readonly name?: string | undefined;
  readonly partitionBy: readonly ExprSyntax[];
  readonly orderBy: readonly SortKeySyntax[];
  readonly frame?: Frame<ExprSyntax> | undefined;
}

/**
 * A function, by its lower-case name, or an operator under the name of Spark's function for it:
 * `+ - * / % div & | ^ ~ = <=> < <= > >= and or not negative positive concat shiftleft shiftright isnull isnotnull`,
 * `in` (value, ...list), `between`, `like` and `ilike` (text, pattern, escape?), `rlike`. `a <> b` is `not(a = b)`.
 * Keyword forms become plain calls: `extract('YEAR', d)`, `timestampdiff('DAY', a, b)`, `ltrim(characters, text)`, `struct(a, b)`.
 */
export interface CallSyntax extends Located {
  readonly kind: 'call';
  readonly name: string;
  readonly args: readonly ExprSyntax[];
  readonly distinct?: boolean | undefined;
  readonly ignoreNulls?: boolean | undefined;
  readonly filter?: ExprSyntax | undefined;
  readonly withinGroup?: readonly SortKeySyntax[] | undefined;
  readonly over?: WindowSyntax | undefined;
  /** For a random function that was given none: the seed chosen when its Column was made. */
  readonly seed?: number | undefined;
  /** The registered function whose Column this is, whatever has taken its name since. */
  readonly udf?: UserFunction | undefined;
}

export interface CastSyntax extends Located {
  readonly kind: 'cast';
  readonly input: ExprSyntax;
  readonly type: DataType;
  readonly mode: 'ansi' | 'try';
}

/** `CASE x WHEN a` arrives as `CASE WHEN x = a`. */
export interface CaseSyntax extends Located {
  readonly kind: 'case';
  readonly branches: readonly { readonly when: ExprSyntax; readonly result: ExprSyntax }[];
  readonly otherwise?: ExprSyntax | undefined;
}

/** `input[key]`, and `input.field` where the input is not a plain name, with the field as a string literal. */
export interface SubscriptSyntax extends Located {
  readonly kind: 'subscript';
  readonly input: ExprSyntax;
  readonly key: ExprSyntax;
}

export interface LambdaSyntax extends Located {
  readonly kind: 'lambda';
  readonly parameters: readonly string[];
  readonly body: ExprSyntax;
}

export interface SubquerySyntax extends Located {
  readonly kind: 'subquery';
  readonly test: 'scalar' | 'exists' | 'in';
  readonly values: readonly ExprSyntax[];
  readonly query: Query;
}

/** Several names are for a generator: `posexplode(xs) AS (position, x)`. */
export interface AliasSyntax extends Located {
  readonly kind: 'alias';
  readonly input: ExprSyntax;
  readonly names: readonly string[];
  /** `name => input`, among a function's arguments. */
  readonly isArgumentName?: true;
}

/** SQL text given to a DataFrame method. It may end in an alias. */
export interface ExprTextSyntax extends Located {
  readonly kind: 'sql';
  readonly text: string;
}

/** An expression as typed: names unresolved, types unknown. */
export type ExprSyntax =
  | NameSyntax
  | StarSyntax
  | LiteralSyntax
  | TypedTextSyntax
  | ParameterSyntax
  | CallSyntax
  | CastSyntax
  | CaseSyntax
  | SubscriptSyntax
  | LambdaSyntax
  | SubquerySyntax
  | AliasSyntax
  | ExprTextSyntax;

/** Values for `:name` or for `?`, as constant expressions. */
export type Parameters = Readonly<Record<string, ExprSyntax>> | readonly ExprSyntax[];
