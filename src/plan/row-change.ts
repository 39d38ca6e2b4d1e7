import type { Schema } from '../values/types.js';
import type { Attribute, Expr } from './expression.js';
import type { LogicalPlan } from './logical.js';

/** A WHEN clause of a MERGE. */
export interface Clause {
  readonly kind: 'update' | 'delete' | 'insert';
  readonly condition?: Expr | undefined;
  /** By position in the change's schema. A column with no value keeps its own, or is NULL in a new row. */
  readonly values: readonly (Expr | undefined)[];
}

/** A MERGE, UPDATE, DELETE or REPLACE WHERE with every name resolved. A row takes the first clause of its kind that holds. */
export interface RowChange {
  /** The table's columns as they are. */
  readonly target: readonly Attribute[];
  /** Its columns afterwards. */
  readonly schema: Schema;
  readonly source?: LogicalPlan | undefined;
  /** Without it no rows match. */
  readonly on?: Expr | undefined;
  readonly matched: readonly Clause[];
  readonly notMatched: readonly Clause[];
  readonly notMatchedBySource: readonly Clause[];
}

/** A clause's number is its place here. */
export function clausesOf({ matched, notMatched, notMatchedBySource }: RowChange): Clause[] {
  return [...matched, ...notMatched, ...notMatchedBySource];
}

export function expressionsOfChange(change: RowChange): Expr[] {
  const exprs = [change.on, ...clausesOf(change).flatMap(({ condition, values }) => [condition, ...values])];
  return exprs.filter((expr) => expr !== undefined);
}

export function mapChangeExpressions(change: RowChange, map: (expr: Expr) => Expr): RowChange {
  const mapClause = ({ kind, condition, values }: Clause): Clause => ({
    kind,
    condition: condition && map(condition),
    values: values.map((value) => value && map(value)),
  });
  return {
    ...change,
    on: change.on && map(change.on),
    matched: change.matched.map(mapClause),
    notMatched: change.notMatched.map(mapClause),
    notMatchedBySource: change.notMatchedBySource.map(mapClause),
  };
}
