import type { LocalData } from '../values/local-data.js';
import type { Schema } from '../values/types.js';
import type { AggregateCall, Attribute, Expr, SortKey, WindowCall } from './expression.js';
import type { Note } from './notes.js';
import type { Source } from './source.js';

/** Gives a value a column. A column passed through unchanged keeps its id, though its name may differ. */
export interface Named<T = Expr> {
  readonly attribute: Attribute;
  readonly value: T;
}

export interface Scan {
  readonly kind: 'scan';
  readonly source: Source;
  /** Some or all of the source's columns, named exactly as in its schema, and perhaps those of `position` and `metadata`. */
  readonly output: readonly Attribute[];
  /** Two BIGINT columns that no file stores: a hash of the path of each row's file, and the row's number in it. */
  readonly position?: { readonly file: Attribute; readonly row: Attribute } | undefined;
  /** `_metadata`, which no file stores either. It is read only if it is in the output. */
  readonly metadata?: Attribute | undefined;
}

export interface Range {
  readonly kind: 'range';
  readonly start: bigint;
  readonly end: bigint;
  readonly step: bigint;
  readonly attribute: Attribute;
}

/** Constant rows, of which there may be none. A SELECT without FROM reads one row of no columns. */
export interface Values {
  readonly kind: 'values';
  readonly rows: readonly (readonly Expr[])[];
  readonly output: readonly Attribute[];
}

export interface Local {
  readonly kind: 'local';
  readonly data: LocalData;
  /** One for each column of the data. */
  readonly output: readonly Attribute[];
}

export interface Filter {
  readonly kind: 'filter';
  readonly input: LogicalPlan;
  readonly predicate: Expr;
}

export interface Project {
  readonly kind: 'project';
  readonly input: LogicalPlan;
  readonly items: readonly Named[];
}

/** A cross join is an inner join, with or without a condition. */
export type JoinType = 'inner' | 'left' | 'right' | 'full' | 'semi' | 'anti';
export type JoinHint = 'broadcast' | 'merge' | 'shuffle_hash' | 'shuffle_replicate_nl';

export interface Join {
  readonly kind: 'join';
  readonly type: JoinType;
  readonly left: LogicalPlan;
  readonly right: LogicalPlan;
  readonly condition?: Expr | undefined;
  /** A NOT IN over one column: an anti join on `left = right` in which a NULL on either side counts as a match. */
  readonly nullAware?: boolean | undefined;
  readonly leftHint?: JoinHint | undefined;
  readonly rightHint?: JoinHint | undefined;
}

/** Gives its groups, then its aggregates, then the grouping id. With no aggregates it is a DISTINCT. */
export interface Aggregate {
  readonly kind: 'aggregate';
  readonly input: LogicalPlan;
  readonly groups: readonly Named[];
  readonly aggregates: readonly Named<AggregateCall>[];
  /** Each set lists positions in `groups`. `id` is Spark's `grouping_id()`, a BIGINT. */
  readonly groupingSets?: { readonly sets: readonly (readonly number[])[]; readonly id: Attribute } | undefined;
}

/** Appends columns computed over one partitioning of its input. */
export interface Window {
  readonly kind: 'window';
  readonly input: LogicalPlan;
  readonly partitionBy: readonly Expr[];
  readonly functions: readonly Named<WindowCall>[];
}

/** Repeats each row for each element of an array, appending the position (an INT, from 0), then the element. */
export interface Generate {
  readonly kind: 'generate';
  readonly input: LogicalPlan;
  readonly array: Expr;
  readonly position?: Attribute | undefined;
  readonly element: Attribute;
  /** Keeps a row whose array is empty or NULL. */
  readonly outer: boolean;
}

export interface Sort {
  readonly kind: 'sort';
  readonly input: LogicalPlan;
  readonly keys: readonly SortKey[];
}

export interface Limit {
  readonly kind: 'limit';
  readonly input: LogicalPlan;
  readonly count?: number | undefined;
  readonly offset: number;
}

/** UNION ALL, by position. Every input already has the output's types. */
export interface Union {
  readonly kind: 'union';
  readonly inputs: readonly LogicalPlan[];
  readonly output: readonly Attribute[];
}

/** Changes no rows. Without keys it is round-robin, or a `coalesce` when `shuffle` is false. */
export interface Repartition {
  readonly kind: 'repartition';
  readonly input: LogicalPlan;
  readonly keys: readonly Expr[];
  readonly count?: number | undefined;
  readonly shuffle: boolean;
}

/** A hint on its way to a join. The rules leave none of these in a plan. */
export interface Hinted {
  readonly kind: 'hinted';
  readonly input: LogicalPlan;
  readonly hint: JoinHint;
}

/**
 * Rows that `cache()` keeps for the session, shared by every node with the same `key`.
 * Nothing is pushed into `input`, and none of its columns is pruned.
 */
export interface Shared {
  readonly kind: 'shared';
  readonly input: LogicalPlan;
  readonly key: object;
}

/** One use of rows that a query computes once and reads several times. Only a plan that is about to run has these. */
export interface Reused {
  readonly kind: 'reused';
  readonly key: number;
  /** This use's attribute for each column of the definition. */
  readonly columns: readonly Attribute[];
  /** Those of them that it reads. */
  readonly output: readonly Attribute[];
}

/** A query with every name resolved and every type known. */
export type LogicalPlan =
  | Scan
  | Range
  | Values
  | Local
  | Filter
  | Project
  | Join
  | Aggregate
  | Window
  | Generate
  | Sort
  | Limit
  | Union
  | Repartition
  | Hinted
  | Shared
  | Reused;

/** A plan, with the notes gathered while it was made. */
export interface NotedPlan {
  readonly plan: LogicalPlan;
  readonly notes: readonly Note[];
}

export function generatedBy({ position, element }: Generate): Attribute[] {
  return position ? [position, element] : [element];
}

export function outputOf(plan: LogicalPlan): readonly Attribute[] {
  switch (plan.kind) {
    case 'scan':
    case 'values':
    case 'local':
    case 'reused':
    case 'union':
      return plan.output;
    case 'range':
      return [plan.attribute];
    case 'project':
      return plan.items.map((item) => item.attribute);
    case 'join':
      return plan.type === 'semi' || plan.type === 'anti'
        ? outputOf(plan.left)
        : [...outputOf(plan.left), ...outputOf(plan.right)];
    case 'aggregate': {
      const named = [...plan.groups, ...plan.aggregates].map((item) => item.attribute);
      return plan.groupingSets ? [...named, plan.groupingSets.id] : named;
    }
    case 'window':
      return [...outputOf(plan.input), ...plan.functions.map((item) => item.attribute)];
    case 'generate':
      return [...outputOf(plan.input), ...generatedBy(plan)];
    default:
      return outputOf(plan.input);
  }
}

export function schemaOf(plan: LogicalPlan): Schema {
  return outputOf(plan).map(({ name, type }) => ({ name, type }));
}
