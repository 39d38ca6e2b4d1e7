import { newSeed } from '../plan/seeds.js';
import { DESCRIBED, summaryOf } from '../plan/summary.js';
import type { ExprSyntax } from '../plan/syntax/expression.js';
import type { Query, SetQuery } from '../plan/syntax/query.js';
import { Actions } from './actions.js';
import {
  checkCount,
  checkKeys,
  checkNames,
  checkTableName,
  checkText,
  describeValue,
  flatten,
  invalidArgument,
  type Many,
} from './arguments.js';
import { extendChain } from './chains.js';
import { Column, type ColumnOrName, columnExpr, columnExprs, sortKeys, valueExpr } from './column.js';
import type { NameOf, OperandType } from './column-types.js';
import { type Aggregate, GroupedData } from './grouped.js';
import { type JoinHow, type JoinOn, joinQuery } from './joins.js';
import { conditionExpr, MergeIntoWriter } from './merge-writer.js';
import { type DropOptions, type FillValue, MissingValues } from './missing.js';
import { columnReference } from './names.js';
import type {
  Check,
  CheckAll,
  CheckColumn,
  CheckJoin,
  Dropped,
  Having,
  IfTyped,
  Joined,
  Nullable,
  Renamed,
  Selected,
  WithColumns,
} from './row-types.js';
import type { Row } from './values/objects.js';

const sqlExpr = (text: string): ExprSyntax => ({ kind: 'sql', text: checkText(text, 'A SQL expression') });

/**
 * A lazy, immutable query, with PySpark's method names. Nothing is read until an action such as `collect` or `write`.
 * `T` is the type of a row. If you give one, the compiler checks column names against it and works out each step's rows.
 */
export class DataFrame<T = Row> extends Actions<T> {
  /** Only for the compiler: it does not exist at run time. */
  declare readonly '~row': T;

  #derive<U = T>(query: Query): DataFrame<U> {
    return new DataFrame<U>(this.engine, query);
  }

  #queryOf(other: DataFrame<unknown>): Query {
    if (!(other instanceof DataFrame)) throw invalidArgument(`Expected a DataFrame, not ${describeValue(other)}.`);
    if (other.engine !== this.engine) throw invalidArgument('These DataFrames belong to different sessions. Use one.');
    return other.query;
  }

  /**
   * A column of this DataFrame in particular, where both sides of a join have the name.
   * @example rides.join(drivers, rides.col('driver_id').eq(drivers.col('id')))
   */
  col<Known, Name extends string>(
    this: Having<Known>,
    name: Check<Known, Name>,
  ): Column<NameOf<Name>, OperandType<Name>, never>;
  col(name: string): Column {
    return new Column(columnReference(name, this.query));
  }

  /**
   * Keeps or computes these columns.
   * @example rides.select('city', col('fare').times(2).alias('double'))
   */
  select<U = Row, Known = Row, const Items extends Many<ColumnOrName> = Many<ColumnOrName>>(
    this: Having<Known>,
    ...columns: CheckAll<Known, Items>
  ): DataFrame<IfTyped<Known, Selected<Known, Items>, U>>;
  select(...columns: Many<ColumnOrName>): DataFrame<unknown> {
    const items = columnExprs(columns);
    if (items.length === 0) throw invalidArgument('select needs at least one column.');
    return this.#derive({ kind: 'select', from: this.query, items, ordinals: false });
  }

  /**
   * As `select`, with each column written in SQL.
   * @example rides.selectExpr('city', 'fare * 2 AS double')
   */
  selectExpr<U = Row>(...expressions: Many<string>): DataFrame<U> {
    return this.select<U>(flatten(expressions).map((text) => new Column(sqlExpr(text))));
  }

  /**
   * Adds a column, or replaces the one of that name.
   * @example rides.withColumn('total', col('fare').plus(col('tip')))
   */
  withColumn<Known, Name extends string, Given extends Column>(
    this: Having<Known>,
    name: Name,
    value: CheckColumn<Known, Given>,
  ): DataFrame<IfTyped<Known, WithColumns<Known, Record<Name, Given>>, Row>>;
  withColumn(name: string, value: Column): DataFrame<unknown> {
    return this.withColumns({ [checkText(name, 'A column name')]: value });
  }

  /**
   * Adds or replaces several columns.
   * @example rides.withColumns({ tax: col('fare').times(0.18), day: to_date('pickup') })
   */
  withColumns<Known, Added extends Readonly<Record<string, Column>>>(
    this: Having<Known>,
    values: Added & { [Name in keyof Added]: CheckColumn<Known, Added[Name]> },
  ): DataFrame<IfTyped<Known, WithColumns<Known, Added>, Row>>;
  withColumns(values: Readonly<Record<string, Column>>): DataFrame<unknown> {
    const columns = Object.entries(values).map(([name, value]) => ({ name, value: columnExpr(value) }));
    return this.#derive(columns.length === 0 ? this.query : { kind: 'withColumns', input: this.query, columns });
  }

  /**
   * Does nothing if there is no such column.
   * @example rides.withColumnRenamed('fare', 'price')
   */
  withColumnRenamed<Known, From extends string, To extends string>(
    this: Having<Known>,
    from: Check<Known, From>,
    to: To,
  ): DataFrame<IfTyped<Known, Renamed<Known, Record<From, To>>, Row>>;
  withColumnRenamed(from: string, to: string): DataFrame<unknown> {
    return this.withColumnsRenamed({ [checkText(from, 'A column name')]: to });
  }

  /**
   * Renames several columns.
   * @example rides.withColumnsRenamed({ fare: 'price', day: 'date' })
   */
  withColumnsRenamed<Known, const Renames extends Readonly<Record<string, string>>>(
    this: Having<Known>,
    renames: Check<Known, Renames, keyof Renames>,
  ): DataFrame<IfTyped<Known, Renamed<Known, Renames>, Row>>;
  withColumnsRenamed(renames: Readonly<Record<string, string>>): DataFrame<unknown> {
    const names = Object.entries(renames).map(([from, to]) => ({ from, to: checkText(to, 'A column name') }));
    return this.#derive(names.length === 0 ? this.query : { kind: 'rename', input: this.query, names });
  }

  /**
   * Renames all the columns, in order.
   * @example spark.range(3).toDF('n')
   */
  toDF<U = Row>(...names: Many<string>): DataFrame<U> {
    const columns = checkNames(names, 'toDF');
    return this.#derive(columns.length === 0 ? this.query : { kind: 'alias', input: this.query, columns });
  }

  /**
   * Names that are not there are ignored.
   * @example rides.drop('tip', 'note')
   */
  drop<Known, const Items extends Many<ColumnOrName>>(
    this: Having<Known>,
    ...dropped: CheckAll<Known, Items>
  ): DataFrame<IfTyped<Known, Dropped<Known, Items>, Row>>;
  drop(...dropped: Many<ColumnOrName>): DataFrame<unknown> {
    const columns = flatten(dropped).map((column) => (typeof column === 'string' ? column : columnExpr(column)));
    return this.#derive(columns.length === 0 ? this.query : { kind: 'drop', input: this.query, columns });
  }

  /**
   * Names this DataFrame, so that a column can be told from another of its name.
   * @example rides.alias('r').join(drivers.alias('d'), col('r.driver_id').eq(col('d.id')))
   */
  alias(name: string): DataFrame<T> {
    return this.#derive({ kind: 'alias', input: this.query, name: checkText(name, 'An alias') });
  }

  /**
   * Keeps the rows for which a condition is true. A string is SQL.
   * @example rides.filter(col('fare').gt(500)).filter("city <> 'Tura'")
   */
  filter<Known, Condition extends Column | string>(
    this: Having<Known>,
    condition: CheckColumn<Known, Condition>,
  ): DataFrame<T>;
  filter(condition: Column | string): DataFrame<T> {
    return this.#derive({ kind: 'filter', input: this.query, condition: conditionExpr(condition) });
  }

  /**
   * Merges these rows into a table, whose columns go by its name.
   * @example await today.alias('s').mergeInto('payouts', 'payouts.id = s.id').whenMatched().updateAll().whenNotMatched().insertAll().merge();
   */
  mergeInto(table: string, condition: Column | string): MergeIntoWriter {
    return new MergeIntoWriter(this.engine, {
      kind: 'changeRows',
      operation: 'MERGE',
      table: checkTableName(table),
      source: this.query,
      on: conditionExpr(condition),
      matched: [],
      notMatched: [],
      notMatchedBySource: [],
    });
  }

  /**
   * The same as `filter`.
   * @example rides.where('fare > 500')
   */
  where<Known, Condition extends Column | string>(
    this: Having<Known>,
    condition: CheckColumn<Known, Condition>,
  ): DataFrame<T>;
  where(condition: Column | string): DataFrame<T> {
    return this.filter(condition);
  }

  /**
   * Joins on columns that both sides have, or on a condition.
   * @example rides.join(broadcast(drivers), 'driver_id', 'left')
   */
  join<
    U = Row,
    Known = Row,
    Other = Row,
    const On extends JoinOn | undefined = JoinOn | undefined,
    How extends JoinHow = 'inner',
  >(
    this: Having<Known>,
    other: DataFrame<unknown> & Having<Other>,
    on?: CheckJoin<Known, Other, On>,
    how?: IfTyped<Known, How, JoinHow>,
  ): DataFrame<Joined<Known, Other, On, How, U>>;
  join(other: DataFrame<unknown>, on?: JoinOn, how: JoinHow = 'inner'): DataFrame<unknown> {
    return this.#derive(joinQuery(this.query, this.#queryOf(other), on, how));
  }

  /**
   * Pairs every row with every row of the other.
   * @example cities.crossJoin(days)
   */
  crossJoin<U = Row, Known = Row, Other = Row>(
    this: Having<Known>,
    other: DataFrame<unknown> & Having<Other>,
  ): DataFrame<Joined<Known, Other, undefined, 'cross', U>>;
  crossJoin(other: DataFrame<unknown>): DataFrame<unknown> {
    return this.join(other, undefined, 'cross');
  }

  /**
   * Puts rows with equal keys in groups, to be aggregated.
   * @example rides.groupBy('city').agg(avg('fare').alias('fare'))
   */
  groupBy<Known, const Items extends Many<ColumnOrName>>(
    this: Having<Known>,
    ...keys: CheckAll<Known, Items>
  ): GroupedData<IfTyped<Known, Known, Row>, IfTyped<Known, Selected<Known, Items>, Row>>;
  groupBy(...keys: Many<ColumnOrName>): GroupedData<unknown, unknown> {
    return this.#group('groupBy', keys);
  }

  /**
   * The same as `groupBy`.
   * @example rides.groupby('city').count()
   */
  groupby<Known, const Items extends Many<ColumnOrName>>(
    this: Having<Known>,
    ...keys: CheckAll<Known, Items>
  ): GroupedData<IfTyped<Known, Known, Row>, IfTyped<Known, Selected<Known, Items>, Row>>;
  groupby(...keys: Many<ColumnOrName>): GroupedData<unknown, unknown> {
    return this.groupBy(...keys);
  }

  /**
   * Groups by the keys and by each prefix of them, down to a grand total.
   * @example rides.rollup('city', 'day').sum('fare')
   */
  rollup<Known, const Items extends Many<ColumnOrName>>(
    this: Having<Known>,
    ...keys: CheckAll<Known, Items>
  ): GroupedData<IfTyped<Known, Known, Row>, IfTyped<Known, Nullable<Selected<Known, Items>>, Row>>;
  rollup(...keys: Many<ColumnOrName>): GroupedData<unknown, unknown> {
    return this.#group('rollup', keys);
  }

  /**
   * Groups by every subset of the keys.
   * @example rides.cube('city', 'day').sum('fare')
   */
  cube<Known, const Items extends Many<ColumnOrName>>(
    this: Having<Known>,
    ...keys: CheckAll<Known, Items>
  ): GroupedData<IfTyped<Known, Known, Row>, IfTyped<Known, Nullable<Selected<Known, Items>>, Row>>;
  cube(...keys: Many<ColumnOrName>): GroupedData<unknown, unknown> {
    return this.#group('cube', keys);
  }

  #group(kind: 'groupBy' | 'rollup' | 'cube', keys: Many<ColumnOrName>): GroupedData {
    return new GroupedData({ input: this.query, keys: columnExprs(keys), kind }, (query) => this.#derive(query));
  }

  /**
   * Aggregates all the rows into one.
   * @example rides.agg(max('fare').alias('highest'))
   */
  agg<Known, const Items extends Many<Aggregate>>(
    this: Having<Known>,
    ...aggregates: CheckAll<Known, Items>
  ): DataFrame<IfTyped<Known, Selected<Known, Items>, Row>>;
  agg(...aggregates: Many<Aggregate>): DataFrame<unknown> {
    return this.groupBy().agg(...aggregates);
  }

  /**
   * Turns columns into rows. With `null` for `values`, it takes every column that is not an id.
   * @example sales.unpivot('shop', ['jan', 'feb'], 'month', 'amount')
   */
  unpivot(
    ids: Many<ColumnOrName>[number],
    values: Many<ColumnOrName>[number] | null,
    nameColumn: string,
    valueColumn: string,
  ): DataFrame {
    return this.#derive({
      kind: 'unpivot',
      input: this.query,
      ids: columnExprs([ids]),
      groups: values === null ? undefined : columnExprs([values]).map((column) => ({ columns: [column] })),
      nameColumn: checkText(nameColumn, 'A column name'),
      valueColumns: [checkText(valueColumn, 'A column name')],
      includeNulls: true,
    });
  }

  /**
   * Sorts the rows. NULLs come first when ascending.
   * @example rides.orderBy(desc('fare'), 'city')
   */
  orderBy<Known, const Items extends Many<ColumnOrName>>(
    this: Having<Known>,
    ...columns: CheckAll<Known, Items>
  ): DataFrame<T>;
  orderBy(...columns: Many<ColumnOrName>): DataFrame<T> {
    return this.#sort(columns, true);
  }

  /**
   * The same as `orderBy`.
   * @example rides.sort('day', desc('fare'))
   */
  sort<Known, const Items extends Many<ColumnOrName>>(
    this: Having<Known>,
    ...columns: CheckAll<Known, Items>
  ): DataFrame<T>;
  sort(...columns: Many<ColumnOrName>): DataFrame<T> {
    return this.#sort(columns, true);
  }

  /**
   * Sorts the rows of each partition, with no order among partitions.
   * @example rides.repartition('city').sortWithinPartitions('day')
   */
  sortWithinPartitions<Known, const Items extends Many<ColumnOrName>>(
    this: Having<Known>,
    ...columns: CheckAll<Known, Items>
  ): DataFrame<T>;
  sortWithinPartitions(...columns: Many<ColumnOrName>): DataFrame<T> {
    return this.#sort(columns, false);
  }

  #sort(columns: Many<ColumnOrName>, global: boolean): DataFrame<T> {
    const keys = sortKeys(columns);
    if (keys.length === 0) throw invalidArgument('Name at least one column to sort by.');
    return this.#derive({ kind: 'sort', input: this.query, keys, global, ordinals: false });
  }

  /**
   * Keeps the first rows.
   * @example rides.orderBy(desc('fare')).limit(10)
   */
  limit(count: number): DataFrame<T> {
    return this.#derive(this.limited(count));
  }

  /**
   * Skips the first rows.
   * @example rides.orderBy('id').offset(20).limit(10)
   */
  offset(count: number): DataFrame<T> {
    return this.#derive({ kind: 'limit', input: this.query, offset: valueExpr(checkCount(count, 0, 'An offset')) });
  }

  /**
   * Keeps each row with this probability. The DataFrame has the same rows at every action.
   * @example rides.sample(0.01, 42)
   */
  sample(fraction: number, seed?: number): DataFrame<T> {
    if (typeof fraction !== 'number' || !(fraction >= 0 && fraction <= 1)) {
      throw invalidArgument(`A sample's fraction must be from 0 to 1, not ${describeValue(fraction)}.`);
    }
    if (seed !== undefined && !Number.isSafeInteger(seed))
      throw invalidArgument(`A seed must be a whole number, not ${describeValue(seed)}.`);
    return this.#derive({ kind: 'sample', input: this.query, fraction, seed: seed ?? newSeed() });
  }

  /**
   * Keeps one of each set of equal rows.
   * @example rides.select('city').distinct()
   */
  distinct(): DataFrame<T> {
    return this.dropDuplicates();
  }

  /**
   * Keeps one row, any one, for each value of the columns; by default, of all the columns.
   * @example rides.dropDuplicates('driver_id', 'day')
   */
  dropDuplicates<Known, const Items extends Many<string>>(
    this: Having<Known>,
    ...names: CheckAll<Known, Items>
  ): DataFrame<T>;
  dropDuplicates(...names: Many<string>): DataFrame<T> {
    const columns = checkNames(names, 'dropDuplicates');
    return this.#derive({
      kind: 'dropDuplicates',
      input: this.query,
      columns: columns.length > 0 ? columns : undefined,
    });
  }

  /**
   * The rows of both, duplicates included, matching columns by position.
   * @example march.union(april)
   */
  union(other: DataFrame<unknown>): DataFrame<T> {
    return this.#union(other, undefined);
  }

  /**
   * The same as `union`.
   * @example march.unionAll(april)
   */
  unionAll(other: DataFrame<unknown>): DataFrame<T> {
    return this.union(other);
  }

  /**
   * As `union`, matching columns by name. With `allowMissingColumns`, one that a side lacks is NULL there.
   * @example march.unionByName(april, { allowMissingColumns: true })
   */
  unionByName(
    other: DataFrame<unknown>,
    options: { readonly allowMissingColumns?: boolean } | boolean = {},
  ): DataFrame<T> {
    const allowMissingColumns =
      typeof options === 'boolean' ? options : (checkKeys(options, 'allowMissingColumns').allowMissingColumns ?? false);
    return this.#union(other, { allowMissingColumns });
  }

  #union(other: DataFrame<unknown>, byName: SetQuery['byName']): DataFrame<T> {
    const unite = (left: Query, right: Query): Query => ({
      kind: 'set',
      operator: 'union',
      all: true,
      left,
      right,
      byName,
    });
    return this.#derive(extendChain(`union ${byName?.allowMissingColumns}`, this.query, this.#queryOf(other), unite));
  }

  /**
   * The distinct rows that both have.
   * @example march.select('driver_id').intersect(april.select('driver_id'))
   */
  intersect(other: DataFrame<unknown>): DataFrame<T> {
    return this.#compare('intersect', false, other);
  }
  /**
   * The rows that both have, as often as the side with fewer has them.
   * @example march.intersectAll(april)
   */
  intersectAll(other: DataFrame<unknown>): DataFrame<T> {
    return this.#compare('intersect', true, other);
  }
  /**
   * SQL's EXCEPT: the distinct rows that the other lacks.
   * @example drivers.select('driver_id').subtract(rides.select('driver_id'))
   */
  subtract(other: DataFrame<unknown>): DataFrame<T> {
    return this.#compare('except', false, other);
  }
  /**
   * These rows, less one copy for each equal row of the other.
   * @example expected.exceptAll(actual)
   */
  exceptAll(other: DataFrame<unknown>): DataFrame<T> {
    return this.#compare('except', true, other);
  }

  #compare(operator: 'intersect' | 'except', all: boolean, other: DataFrame<unknown>): DataFrame<T> {
    return this.#derive({ kind: 'set', operator, all, left: this.query, right: this.#queryOf(other) });
  }

  /**
   * `fill`, `drop` and `replace`, for missing values.
   * @example rides.na.fill({ tip: 0 })
   */
  get na(): MissingValues<DataFrame<T>> {
    return new MissingValues(this.query, (query) => this.#derive(query));
  }

  /**
   * The same as `na.fill`.
   * @example rides.fillna(0, ['tip'])
   */
  fillna(value: FillValue, subset?: string | readonly string[]): DataFrame<T> {
    return this.na.fill(value, subset);
  }

  /**
   * The same as `na.drop`.
   * @example rides.dropna({ subset: ['fare'] })
   */
  dropna(options?: DropOptions | 'any' | 'all'): DataFrame<T> {
    return this.na.drop(options);
  }

  /**
   * Shuffles the rows into partitions, by keys if any are given.
   * @example rides.repartition(16, 'driver_id')
   */
  repartition<Known, const Items extends readonly [number | Many<ColumnOrName>[number], ...Many<ColumnOrName>]>(
    this: Having<Known>,
    ...countAndKeys: CheckAll<Known, Items>
  ): DataFrame<T>;
  repartition(countOrKey: number | Many<ColumnOrName>[number], ...more: Many<ColumnOrName>): DataFrame<T> {
    const count = typeof countOrKey === 'number' ? checkCount(countOrKey, 1, 'A number of partitions') : undefined;
    const keys = columnExprs(typeof countOrKey === 'number' ? more : [countOrKey, ...more]);
    return this.#derive({ kind: 'repartition', input: this.query, keys, count, shuffle: true });
  }

  /**
   * Merges partitions, without a shuffle.
   * @example await rides.coalesce(1).write.csv('out/rides');
   */
  coalesce(partitions: number): DataFrame<T> {
    const count = checkCount(partitions, 1, 'A number of partitions');
    return this.#derive({ kind: 'repartition', input: this.query, keys: [], count, shuffle: false });
  }

  /**
   * Asks for a join strategy or a partitioning, as a hint in SQL does.
   * @example rides.join(payouts.hint('shuffle_hash'), 'driver_id')
   */
  hint(name: string, ...parameters: Many<ColumnOrName | number>): DataFrame<T> {
    const args = flatten(parameters).map((arg) => (typeof arg === 'number' ? valueExpr(arg) : columnExpr(arg)));
    return this.#derive({
      kind: 'hint',
      input: this.query,
      hint: { name: checkText(name, 'A hint').toLowerCase(), args },
    });
  }

  /**
   * The count, mean, standard deviation, least and greatest value of these columns, or of all numbers and strings, as text.
   * @example await rides.describe('fare').show();
   */
  describe(...columns: Many<string>): DataFrame<Row> {
    const items = columnExprs(checkNames(columns, 'describe'));
    const chosen: Query = items.length > 0 ? { kind: 'select', from: this.query, items, ordinals: false } : this.query;
    return this.#derive(summaryOf(chosen, DESCRIBED));
  }

  /**
   * A row of text for each statistic, with a column for each of numbers or strings. By default, those of `describe` and the quartiles.
   * @example await rides.select('fare').summary('count', '50%', '99%').show();
   */
  summary(...statistics: Many<string>): DataFrame<Row> {
    return this.#derive(summaryOf(this.query, flatten(statistics)));
  }

  /**
   * A DataFrame that keeps its rows from the first action that reads it until `unpersist`. Use the one returned.
   * @example const recent = rides.filter("day >= '2026-03-01'").cache();
   */
  cache(): DataFrame<T> {
    return this.query.kind === 'cache' ? this : this.#derive({ kind: 'cache', input: this.query });
  }

  /**
   * The same as `cache`.
   * @example const kept = rides.persist();
   */
  persist(): DataFrame<T> {
    return this.cache();
  }

  /**
   * Applies a function of your own, so that it can stand in a chain of steps.
   * @example rides.transform(withTax, 0.18).transform(onlyWeekdays)
   */
  transform<Result, Args extends unknown[]>(
    step: (frame: DataFrame<T>, ...args: Args) => Result,
    ...args: Args
  ): Result {
    return step(this, ...args);
  }
}
