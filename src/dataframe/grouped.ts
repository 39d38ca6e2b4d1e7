import type { ExprSyntax } from '../plan/syntax/expression.js';
import type { Grouping, Query } from '../plan/syntax/query.js';
import { call, cubeOf, groupingSets, rollupOf } from '../sql/index.js';
import { checkText, flatten, invalidArgument, type Many } from './arguments.js';
import { Column, type ColumnOrName, type ColumnOrValue, columnExpr, columnExprs, parsed, valueExpr } from './column.js';
import type { DataFrame } from './data-frame.js';
import { isRecord } from './values/input.js';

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
export class GroupedData {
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
  agg(...columns: Many<Aggregate>): DataFrame {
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

  /** The rows in each group, as the column `count`. */
  count(): DataFrame {
    return this.agg(new Column(call('count', [valueExpr(1)])).alias('count'));
  }

  sum(...columns: Many<string>): DataFrame {
    return this.#each('sum', columns);
  }
  avg(...columns: Many<string>): DataFrame {
    return this.#each('avg', columns);
  }
  mean(...columns: Many<string>): DataFrame {
    return this.#each('avg', columns);
  }
  min(...columns: Many<string>): DataFrame {
    return this.#each('min', columns);
  }
  max(...columns: Many<string>): DataFrame {
    return this.#each('max', columns);
  }

  #each(name: string, columns: Many<string>): DataFrame {
    return this.agg(columnExprs(columns).map((column) => new Column(call(name, [column]))));
  }
}
