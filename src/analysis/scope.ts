import { type Attribute, type Expr, newAttribute } from '../plan/expression.js';
import { type LogicalPlan, outputOf } from '../plan/logical.js';
import { appendColumns, projectTo } from '../plan/plan-building.js';
import type { Located } from '../plan/syntax/expression.js';
import { errorAt } from '../sql/index.js';

/** An attribute as a query's text sees it. */
export interface Column {
  readonly name: string;
  readonly attribute: Attribute;
  /** Such as `['spark_catalog', 'default', 'rides']`. A name may use any tail of it. */
  readonly qualifier: readonly string[];
  /** Stays the same for as long as Spark would call it the same column, which `df.col()` relies on. */
  readonly identity: number;
  /** `hidden` is a key that USING merged away, which only a qualified name reaches. `file` is a scan's `_metadata`. */
  readonly role?: 'hidden' | 'file' | 'lateralAlias' | 'lambdaParameter' | undefined;
}

/** An analysed query. Its plan may give more attributes than `columns` shows; the rules prune them. */
export interface Scope {
  readonly plan: LogicalPlan;
  readonly columns: readonly Column[];
  readonly hidden?: readonly Column[] | undefined;
  /** What a projection left out, which a filter or sort above it may still use. */
  readonly beneath?: Scope | undefined;
}

export interface NamedExpr {
  readonly name: string;
  readonly value: Expr;
}

export function columnOf(attribute: Attribute, name = attribute.name): Column {
  return { name, attribute, qualifier: [], identity: attribute.id };
}

export function scopeOf(plan: LogicalPlan): Scope {
  return { plan, columns: outputOf(plan).map((attribute) => columnOf(attribute)) };
}

export function attributesIn(columns: readonly Column[]): Attribute[] {
  return columns.map(({ attribute }) => attribute);
}

/** A plan that gives exactly the scope's columns, for where they are taken by position. */
export function exactPlan({ plan, columns }: Scope): LogicalPlan {
  return projectTo(plan, attributesIn(columns));
}

/** Shows these columns in place of the scope's own, computing those that are new. */
export function reshape(scope: Scope, wanted: readonly (Column | NamedExpr)[]): Scope {
  const computed: { attribute: Attribute; value: Expr }[] = [];
  const columns = wanted.map((item) => {
    if ('attribute' in item) return item;
    const attribute = newAttribute(item.name, item.value.type);
    computed.push({ attribute, value: item.value });
    return columnOf(attribute);
  });
  return { plan: appendColumns(scope.plan, computed), columns, hidden: scope.hidden, beneath: scope };
}

export const fileColumnsOf = ({ hidden = [] }: Scope): Column[] => hidden.filter(({ role }) => role === 'file');

/** A relation as the query around it sees it: under one name, with nothing beneath it in reach but its rows' files. */
export function aliased(
  scope: Scope,
  qualifier: readonly string[],
  names: readonly string[] | undefined,
  { at }: Located,
): Scope {
  if (names?.length && names.length !== scope.columns.length) {
    const message = `${names.length} column names were given for ${scope.columns.length} columns.`;
    throw errorAt('ASSIGNMENT_ARITY_MISMATCH', message, at);
  }
  const renamed = scope.columns.map((column, index) => {
    const name = names?.[index];
    return name === undefined ? column : { name, value: column.attribute };
  });
  const { plan, columns } = reshape(scope, renamed);
  const qualified = (column: Column): Column => ({ ...column, qualifier });
  return { plan, columns: columns.map(qualified), hidden: fileColumnsOf(scope).map(qualified) };
}

export function layerOf({ columns, hidden }: Scope): readonly Column[] {
  return hidden?.length ? [...hidden, ...columns] : columns;
}
