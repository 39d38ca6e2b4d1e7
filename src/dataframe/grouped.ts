import type { ExprSyntax } from '../plan/syntax/expression.js';
import type { Grouping, Query } from '../plan/syntax/query.js';
import { call, cubeOf, groupingSets, rollupOf } from '../sql/index.js';
import { checkText, flatten, invalidArgument, type Many } from './arguments.js';
import { Column, type ColumnOrName, type ColumnOrValue, columnExpr, columnExprs, parsed, valueExpr } from './column.js';
import type { DataFrame } from './data-frame.js';
import type { CheckAll, IfTyped, Selected, Summarized } from './row-types.js';
import { isRecord } from './values/input.js';
import type { Row } from './values/objects.js';

/** A column such as `sum('fare')`, or functions by column, as `{ fare: 'sum' }`. */
export type Aggregate = Column | Readonly<Record<string, string>>;

interface Groups {
  readonly input: Query;
  readonly keys: readonly ExprSyntax[];
  readonly kind: 'groupBy' | 'rollup' | 'cube';
  readonly pivot?: { readonly column: ExprSyntax; readonly values: readonly ExprSyntax[] | undefined };
}

function aggregateExprs(aggregate: Aggregate): ExprSyntax[] {
  if (aggregate instanceof Column) return [aggregate.expr];
  if (!isRecord(aggregate))
    throw invalidArgument("agg takes columns such as sum('fare'), or an object such as { fare: 'sum' }.");
  return Object.entries(aggregate).map(([column, name]) =>
    call(
      checkText(name, "A function's name")
        .toLowerCase()
        .replace(/^mean$/, 'avg'),
      [columnExpr(column)],
    ),
  );
}

function groupingOf({ keys, kind }: Groups): Grouping | undefined {
  const bare = keys.map((key) => (key.kind === 'alias' ? key.input : key));
  if (bare.length === 0) return undefined;
  if (kind === 'groupBy') return { kind: 'keys', keys: bare };
  return groupingSets((kind === 'rollup' ? rollupOf : cubeOf)(bare.map((key) => [key])));
}

/** A DataFrame's rows in groups, waiting for aggregates. */
export class GroupedData<Known = Row, Keys = Row> {
  readonly #groups: Groups;
  readonly #toFrame: (query: Query) => DataFrame;

  constructor(groups: Groups, toFrame: (query: Query) => DataFrame) {
    this.#groups = { ...groups, keys: groups.keys.map(parsed) };
    this.#toFrame = toFrame;
  }

  /**
   * One row a group: its keys, then the aggregates.
   * @example rides.groupBy('city').agg(sum('fare').alias('fares'), count('*').alias('rides'))
   */
  agg<const Items extends Many<Aggregate>>(
    ...columns: CheckAll<Known, Items>
  ): DataFrame<IfTyped<Known, Selected<Known, Items, Keys>, Row>>;
  agg(...columns: Many<Aggregate>): DataFrame<unknown> {
    return this.#aggregate(columns);
  }

  #aggregate(columns: Many<Aggregate>): DataFrame {
    const { input, keys, pivot } = this.#groups;
    const aggregates = flatten(columns).flatMap(aggregateExprs);
    if (aggregates.length === 0)
      throw invalidArgument("Name what to aggregate, as in agg(sum('fare')) or sum('fare').");
    if (pivot) return this.#toFrame({ kind: 'pivot', input, groupBy: keys, aggregates, ...pivot });
    const groupBy = groupingOf(this.#groups);
    return this.#toFrame({ kind: 'select', from: input, items: [...keys, ...aggregates], groupBy, ordinals: false });
  }

  /**
   * Makes a column of each value. Without `values`, an extra query finds them.
   * @example rides.groupBy('day').pivot('city', ['Tura', 'Jowai']).sum('fare')
   */
  pivot(column: ColumnOrName, values?: readonly ColumnOrValue[]): GroupedData {
    if (this.#groups.kind !== 'groupBy' || this.#groups.pivot)
      throw invalidArgument('pivot must come straight after groupBy.');
    const pivot = { column: columnExpr(column), values: values?.map((value) => valueExpr(value)) };
    return new GroupedData({ ...this.#groups, pivot }, this.#toFrame);
  }

  /**
   * The rows in each group, as the column `count`.
   * @example rides.groupBy('city').count()
   */
  count(): DataFrame<IfTyped<Known, Selected<Known, [Column<'count', bigint>], Keys>, Row>>;
  count(): DataFrame<unknown> {
    return this.#aggregate([new Column(call('count', [valueExpr(1)])).alias('count')]);
  }

  /**
   * Each column's total, named as `sum(fare)`.
   * @example rides.groupBy('city').sum('fare', 'tip')
   */
  sum<const Items extends Many<string>>(
    ...columns: CheckAll<Known, Items>
  ): DataFrame<Summarized<Known, Keys, 'sum', 'sum', Items>>;
  sum(...columns: Many<string>): DataFrame<unknown> {
    return this.#each('sum', columns);
  }
  /**
   * Each column's mean, named as `avg(fare)`.
   * @example rides.groupBy('city').avg('fare')
   */
  avg<const Items extends Many<string>>(
    ...columns: CheckAll<Known, Items>
  ): DataFrame<Summarized<Known, Keys, 'avg', 'avg', Items>>;
  avg(...columns: Many<string>): DataFrame<unknown> {
    return this.#each('avg', columns);
  }
  /**
   * The same as `avg`.
   * @example rides.groupBy('city').mean('fare')
   */
  mean<const Items extends Many<string>>(
    ...columns: CheckAll<Known, Items>
  ): DataFrame<Summarized<Known, Keys, 'avg', 'avg', Items>>;
  mean(...columns: Many<string>): DataFrame<unknown> {
    return this.#each('avg', columns);
  }
  /**
   * Each column's least value, named as `min(fare)`.
   * @example rides.groupBy('city').min('fare')
   */
  min<const Items extends Many<string>>(
    ...columns: CheckAll<Known, Items>
  ): DataFrame<Summarized<Known, Keys, 'min', 'nullable', Items>>;
  min(...columns: Many<string>): DataFrame<unknown> {
    return this.#each('min', columns);
  }
  /**
   * Each column's greatest value, named as `max(fare)`.
   * @example rides.groupBy('city').max('fare')
   */
  max<const Items extends Many<string>>(
    ...columns: CheckAll<Known, Items>
  ): DataFrame<Summarized<Known, Keys, 'max', 'nullable', Items>>;
  max(...columns: Many<string>): DataFrame<unknown> {
    return this.#each('max', columns);
  }

  #each(name: string, columns: Many<string>): DataFrame {
    return this.#aggregate(columnExprs(columns).map((column) => new Column(call(name, [column]))));
  }
}
