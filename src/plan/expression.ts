import type { Scalar } from '../values/scalars.js';
import type { DataType } from '../values/types.js';
import type { LogicalPlan } from './logical.js';
import type { UserFunction } from './routine.js';

/** A column, or a lambda's parameter. Its id is unique in the process, so a reference needs no qualifier. */
export interface Attribute {
  readonly kind: 'attribute';
  readonly id: number;
  readonly name: string;
  readonly type: DataType;
}

export interface Literal {
  readonly kind: 'literal';
  /** Of a nested type, only NULL. */
  readonly value: Scalar;
  readonly type: DataType;
  /** Worked out from an expression. Spark types `price * 2` by the digits of 2, but not `price * CAST(2 AS INT)`. */
  readonly folded?: true;
  /** That expression, where grouping sets have to tell `a + 2` from `a + (1 + 1)`. */
  readonly written?: Call | Cast;
}

/** Something that a view can hold, and that may depend on the time zone. */
export interface Zoned {
  /** The view's, where that is not the session's. */
  readonly timeZone?: string;
}

/**
 * A function or operator, by its catalogue name, with its arguments already cast.
 * The planner knows `and`, `or` (both binary), `not`, `=`, `<=>`, `<`, `<=`, `>`, `>=` (both sides of one type),
 * `in` (the value, then the list, all of one type), `isnull`, `isnotnull` and `coalesce`.
 */
export interface Call extends Zoned {
  readonly kind: 'call';
  readonly name: string;
  readonly args: readonly Expr[];
  readonly type: DataType;
  /** In a call of a user's function. Its id is then the first argument. */
  readonly udf?: UserFunction;
}

export interface Cast extends Zoned {
  readonly kind: 'cast';
  readonly input: Expr;
  readonly type: DataType;
  /** `try` gives NULL where `ansi` fails; `store` is the cast of an INSERT, with its own error condition. */
  readonly mode: 'ansi' | 'try' | 'store';
}

export interface Case {
  readonly kind: 'case';
  readonly branches: readonly { readonly when: Expr; readonly result: Expr }[];
  readonly otherwise: Expr;
  readonly type: DataType;
}

export interface Lambda {
  readonly kind: 'lambda';
  readonly parameters: readonly Attribute[];
  readonly body: Expr;
  /** The body's type. */
  readonly type: DataType;
}

/** A correlated subquery simply uses attributes of the query around it. */
export interface Subquery {
  readonly kind: 'subquery';
  readonly test: 'scalar' | 'exists' | 'in';
  /** For `in`: the values looked for, one for each of the plan's columns and of its type. */
  readonly values: readonly Expr[];
  readonly plan: LogicalPlan;
  readonly type: DataType;
}

/** A typed expression. Aggregates and window functions are not among these: they stand only in their own plan nodes. */
export type Expr = Attribute | Literal | Call | Cast | Case | Lambda | Subquery;

export interface SortKey {
  readonly expr: Expr;
  readonly descending: boolean;
  readonly nullsFirst: boolean;
}

export interface AggregateCall {
  readonly kind: 'aggregate';
  readonly name: string;
  readonly args: readonly Expr[];
  readonly distinct: boolean;
  readonly ignoreNulls: boolean;
  readonly filter?: Expr | undefined;
  /** WITHIN GROUP (ORDER BY ...). */
  readonly orderBy: readonly SortKey[];
  readonly type: DataType;
}

/** A function that exists only over a window, such as `rank` or `lag`. */
export interface RankingCall {
  readonly kind: 'ranking';
  readonly name: string;
  readonly args: readonly Expr[];
  readonly ignoreNulls: boolean;
  readonly type: DataType;
}

export type FrameBound<Offset> =
  { readonly kind: 'unbounded' | 'current' } | { readonly kind: 'preceding' | 'following'; readonly offset: Offset };

export interface Frame<Offset> {
  readonly unit: 'rows' | 'range';
  readonly start: FrameBound<Offset>;
  readonly end: FrameBound<Offset>;
}

export interface WindowCall extends Zoned {
  readonly function: AggregateCall | RankingCall;
  readonly orderBy: readonly SortKey[];
  /** Absent for SQL's default frame. */
  readonly frame?: Frame<Expr> | undefined;
}

let lastId = 0;

export function newAttribute(name: string, type: DataType): Attribute {
  lastId += 1;
  return { kind: 'attribute', id: lastId, name, type };
}

export function literal(value: Scalar, type: DataType): Literal {
  return { kind: 'literal', value, type };
}
