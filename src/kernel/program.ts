import type { Attribute, Literal } from '../plan/expression.js';
import type { JoinType } from '../plan/logical.js';
import type { ColumnSource, LocalFile } from '../plan/source.js';
import type { DataType } from '../values/types.js';

/** What the kernel runs for one stage. It is plain data, so that it can be posted to a worker. */
export interface Program {
  readonly root: Operator;
  readonly output: readonly Attribute[];
  /** The columns that lookups take, which must have few values. */
  readonly lookupColumns: readonly Attribute[];
}

export type Arithmetic = '+' | '-' | '*' | '/' | '%' | 'div' | 'pmod';
export type Comparison = '=' | '<=>' | '<' | '<=' | '>' | '>=';
/** In the order of their numbers in `assembly/dates.ts`. */
export const DATE_FIELDS = ['year', 'quarter', 'month', 'day'] as const;
export type Operation =
  | (typeof DATE_FIELDS)[number]
  | Arithmetic
  | Comparison
  | 'and'
  | 'or'
  | 'not'
  | 'isnull'
  | 'isnotnull'
  | 'in'
  | 'coalesce'
  | 'negative'
  | 'abs'
  | 'round';

export interface Call {
  readonly kind: 'call';
  readonly operation: Operation;
  readonly args: readonly Expression[];
  readonly type: DataType;
}

export interface Cast {
  readonly kind: 'cast';
  readonly input: Expression;
  readonly type: DataType;
  /** Whether it is the cast of an INSERT, which has its own error condition. */
  readonly stores: boolean;
}

export interface Case {
  readonly kind: 'case';
  readonly branches: readonly { readonly when: Expression; readonly result: Expression }[];
  readonly otherwise: Expression;
  readonly type: DataType;
}

/** A function of one column, or of none, that DuckDB computes once for each distinct value. */
export interface Lookup {
  readonly kind: 'lookup';
  /** Which of the stage's lookups this is. */
  readonly index: number;
  readonly column?: Attribute | undefined;
  readonly type: DataType;
}

export type Expression = Attribute | Literal | Call | Cast | Case | Lookup;

export interface SortKey {
  readonly value: Expression;
  readonly descending: boolean;
  readonly nullsFirst: boolean;
}

export interface Computed {
  readonly attribute: Attribute;
  readonly value: Expression;
}

export type Step =
  | { readonly kind: 'filter'; readonly predicate: Expression }
  | { readonly kind: 'project'; readonly items: readonly Computed[] };

/** Rows that ascend by some columns, NULLs first. Only `columns` can be read from them. */
export interface Ordering {
  readonly keys: readonly Attribute[];
  readonly columns: readonly Attribute[];
}

/** An integer, or a string's bytes. */
export type Bound = bigint | Uint8Array;

/** The values of a column outside which no row passes the scan's steps. NULL is always outside. */
export interface Range {
  readonly column: Attribute;
  readonly min?: Bound | undefined;
  readonly max?: Bound | undefined;
  /** All that pass, where they are few. */
  readonly values?: readonly Bound[] | undefined;
  /** For a join's keys: a bitmap, in which each bit stands for `1 << shift` values from `min` on. */
  readonly marks?: { readonly bits: number; readonly shift: number } | undefined;
}

/** More values than this are in most pages anyway. */
export const MAX_RANGE_VALUES = 64;

export interface Scan {
  readonly kind: 'scan';
  /** Which of a task's inputs it reads. */
  readonly input: number;
  readonly output: readonly Attribute[];
  /** Applied to each file's rows, before files are merged. */
  readonly steps: readonly Step[];
  readonly ranges: readonly Range[];
  /** Merges the files, which are in this order where the task says that they are sorted. */
  readonly merge?: Ordering | undefined;
}

export interface Steps {
  readonly kind: 'steps';
  readonly input: Operator;
  readonly steps: readonly Step[];
}

export interface Sort extends Ordering {
  readonly kind: 'sort';
  readonly input: Operator;
}

export interface JoinSide extends Ordering {
  readonly input: Operator;
}

/**
 * The `streamed` side passes through once. A `merge` needs both sides in key order. The others hash the `buffered` side:
 * a `broadcast` once for the stage, and a `hash` for each bucket.
 */
export interface Join {
  readonly kind: 'join';
  readonly method: 'merge' | 'hash' | 'broadcast';
  /** The streamed side counts as the left. Only a `hash` can be `right`. */
  readonly type: JoinType;
  readonly streamed: JoinSide;
  readonly buffered: JoinSide;
  readonly condition?: Expression | undefined;
  /** Whether the condition has equalities, by which a hash join would avoid trying every pair of a key's rows. */
  readonly hasMoreKeys: boolean;
}

export type Aggregation =
  | { readonly kind: 'count'; readonly attribute: Attribute; readonly value: Expression }
  | { readonly kind: 'sum'; readonly attribute: Attribute; readonly value: Expression }
  /** Takes values from each group's first row in some order. */
  | {
      readonly kind: 'pick';
      readonly order: readonly SortKey[];
      readonly skipsNulls: boolean;
      readonly values: readonly Computed[];
    };

export interface Aggregate {
  readonly kind: 'aggregate';
  readonly input: Operator;
  readonly groups: readonly Attribute[];
  /** The groups by which the input is in order. The output is too. */
  readonly ordered: readonly Attribute[];
  /** Those of the groups that are read above. */
  readonly kept: readonly Attribute[];
  readonly aggregations: readonly Aggregation[];
  /** A partial aggregate may give a group more than once. */
  readonly partial: boolean;
}

/** The first `count` rows, in order if there are keys. */
export interface Limit {
  readonly kind: 'limit';
  readonly input: Operator;
  readonly keys: readonly SortKey[];
  readonly count: number;
  readonly columns: readonly Attribute[];
}

export type Operator = Scan | Steps | Sort | Join | Aggregate | Limit;

export interface InputFile extends LocalFile {
  readonly sorted: boolean;
  /** The positions to read, if not all: from the first up to the second. */
  readonly rows?: readonly [number, number] | undefined;
  /** In a task of several parts, the only one that reads it. */
  readonly part?: number | undefined;
}

/** What one scan reads in one task. */
export interface ScanInput {
  /** One for each column of the scan's output. */
  readonly columns: readonly ColumnSource[];
  readonly files: readonly InputFile[];
}

function inputsOf(operator: Operator): Operator[] {
  if (operator.kind === 'scan') return [];
  return operator.kind === 'join' ? [operator.streamed.input, operator.buffered.input] : [operator.input];
}

export function scansOf(operator: Operator): Scan[] {
  return operator.kind === 'scan' ? [operator] : inputsOf(operator).flatMap(scansOf);
}
