import { newSeed } from '../plan/seeds.js';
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
import { type Aggregate, GroupedData } from './grouped.js';
import { type JoinHow, type JoinOn, joinQuery } from './joins.js';
import { conditionExpr, MergeIntoWriter } from './merge-writer.js';
import { type DropOptions, type FillValue, MissingValues } from './missing.js';
import { columnReference } from './names.js';
import type { Row } from './values/objects.js';

const sqlExpr = (text: string): ExprSyntax => ({ kind: 'sql', text: checkText(text, 'A SQL expression') });

/**
 * A lazy, immutable query, with PySpark's method names. Nothing is read until an action such as `collect` or `write`.
 * `T` is the type of a row. It is your word for it: nothing checks it.
 */
export class DataFrame<T = Row> extends Actions<T> {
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
  col(name: string): Column {
    return new Column(columnReference(name, this.query));
  }

  /** @example rides.select('city', col('fare').times(2).alias('double')) */
  select<U = Row>(...columns: Many<ColumnOrName>): DataFrame<U> {
    const items = columnExprs(columns);
    if (items.length === 0) throw invalidArgument('select needs at least one column.');
    return this.#derive({ kind: 'select', from: this.query, items, ordinals: false });
  }

  /** @example rides.selectExpr('city', 'fare * 2 AS double') */
  selectExpr<U = Row>(...expressions: Many<string>): DataFrame<U> {
    return this.select(flatten(expressions).map((text) => new Column(sqlExpr(text))));
  }

  /** Adds a column, or replaces the one of that name. */
  withColumn(name: string, value: Column): DataFrame {
    return this.withColumns({ [checkText(name, 'A column name')]: value });
  }

  /** @example rides.withColumns({ tax: col('fare').times(0.18), day: to_date('pickup') }) */
  withColumns(values: Readonly<Record<string, Column>>): DataFrame {
    const columns = Object.entries(values).map(([name, value]) => ({ name, value: columnExpr(value) }));
    return this.#derive(columns.length === 0 ? this.query : { kind: 'withColumns', input: this.query, columns });
  }

  /** Does nothing if there is no such column. */
  withColumnRenamed(from: string, to: string): DataFrame {
    return this.withColumnsRenamed({ [checkText(from, 'A column name')]: to });
  }

  withColumnsRenamed(renames: Readonly<Record<string, string>>): DataFrame {
    const names = Object.entries(renames).map(([from, to]) => ({ from, to: checkText(to, 'A column name') }));
    return this.#derive(names.length === 0 ? this.query : { kind: 'rename', input: this.query, names });
  }

  /** Renames all the columns, in order. */
  toDF<U = Row>(...names: Many<string>): DataFrame<U> {
    const columns = checkNames(names, 'toDF');
    return this.#derive(columns.length === 0 ? this.query : { kind: 'alias', input: this.query, columns });
  }

  /** Names that are not there are ignored. */
  drop(...dropped: Many<ColumnOrName>): DataFrame {
    const columns = flatten(dropped).map((column) => (typeof column === 'string' ? column : columnExpr(column)));
    return this.#derive(columns.length === 0 ? this.query : { kind: 'drop', input: this.query, columns });
  }

  /** @example rides.alias('r').join(drivers.alias('d'), col('r.driver_id').eq(col('d.id'))) */
  alias(name: string): DataFrame<T> {
    return this.#derive({ kind: 'alias', input: this.query, name: checkText(name, 'An alias') });
  }

  /** @example rides.filter(col('fare').gt(500)).filter("city <> 'Tura'") */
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

  /** The same as `filter`. */
  where(condition: Column | string): DataFrame<T> {
    return this.filter(condition);
  }

  /** @example rides.join(broadcast(drivers), 'driver_id', 'left') */
  join<U = Row>(other: DataFrame<unknown>, on?: JoinOn, how: JoinHow = 'inner'): DataFrame<U> {
    return this.#derive(joinQuery(this.query, this.#queryOf(other), on, how));
  }

  crossJoin<U = Row>(other: DataFrame<unknown>): DataFrame<U> {
    return this.join(other, undefined, 'cross');
  }

  /** @example rides.groupBy('city').agg(avg('fare').alias('fare')) */
  groupBy(...keys: Many<ColumnOrName>): GroupedData {
    return this.#group('groupBy', keys);
  }

  /** The same as `groupBy`. */
  groupby(...keys: Many<ColumnOrName>): GroupedData {
    return this.groupBy(...keys);
  }

  /** Groups by the keys and by each prefix of them, down to a grand total. */
  rollup(...keys: Many<ColumnOrName>): GroupedData {
    return this.#group('rollup', keys);
  }

  /** Groups by every subset of the keys. */
  cube(...keys: Many<ColumnOrName>): GroupedData {
    return this.#group('cube', keys);
  }

  #group(kind: 'groupBy' | 'rollup' | 'cube', keys: Many<ColumnOrName>): GroupedData {
    return new GroupedData({ input: this.query, keys: columnExprs(keys), kind }, (query) => this.#derive(query));
  }

  /** Aggregates all the rows into one. */
  agg(...aggregates: Many<Aggregate>): DataFrame {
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

  /** @example rides.orderBy(desc('fare'), 'city') */
  orderBy(...columns: Many<ColumnOrName>): DataFrame<T> {
    return this.#sort(columns, true);
  }

  /** The same as `orderBy`. */
  sort(...columns: Many<ColumnOrName>): DataFrame<T> {
    return this.#sort(columns, true);
  }

  sortWithinPartitions(...columns: Many<ColumnOrName>): DataFrame<T> {
    return this.#sort(columns, false);
  }

  #sort(columns: Many<ColumnOrName>, global: boolean): DataFrame<T> {
    const keys = sortKeys(columns);
    if (keys.length === 0) throw invalidArgument('Name at least one column to sort by.');
    return this.#derive({ kind: 'sort', input: this.query, keys, global, ordinals: false });
  }

  limit(count: number): DataFrame<T> {
    return this.#derive(this.limited(count));
  }

  /** Skips the first rows. */
  offset(count: number): DataFrame<T> {
    return this.#derive({ kind: 'limit', input: this.query, offset: valueExpr(checkCount(count, 0, 'An offset')) });
  }

  /** Keeps each row with this probability. The DataFrame has the same rows at every action. */
  sample(fraction: number, seed?: number): DataFrame<T> {
    if (typeof fraction !== 'number' || !(fraction >= 0 && fraction <= 1)) {
      throw invalidArgument(`A sample's fraction must be from 0 to 1, not ${describeValue(fraction)}.`);
    }
    if (seed !== undefined && !Number.isSafeInteger(seed))
      throw invalidArgument(`A seed must be a whole number, not ${describeValue(seed)}.`);
    return this.#derive({ kind: 'sample', input: this.query, fraction, seed: seed ?? newSeed() });
  }

  distinct(): DataFrame<T> {
    return this.dropDuplicates();
  }

  /** Keeps one row, any one, for each value of the columns; by default, of all the columns. */
  dropDuplicates(...names: Many<string>): DataFrame<T> {
    const columns = checkNames(names, 'dropDuplicates');
    return this.#derive({
      kind: 'dropDuplicates',
      input: this.query,
      columns: columns.length > 0 ? columns : undefined,
    });
  }

  /** The rows of both, duplicates included, matching columns by position. */
  union(other: DataFrame<unknown>): DataFrame<T> {
    return this.#union(other, undefined);
  }

  /** The same as `union`. */
  unionAll(other: DataFrame<unknown>): DataFrame<T> {
    return this.union(other);
  }

  /** As `union`, matching columns by name. With `allowMissingColumns`, one that a side lacks is NULL there. */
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

  intersect(other: DataFrame<unknown>): DataFrame<T> {
    return this.#compare('intersect', false, other);
  }
  intersectAll(other: DataFrame<unknown>): DataFrame<T> {
    return this.#compare('intersect', true, other);
  }
  /** SQL's EXCEPT: the distinct rows that the other lacks. */
  subtract(other: DataFrame<unknown>): DataFrame<T> {
    return this.#compare('except', false, other);
  }
  exceptAll(other: DataFrame<unknown>): DataFrame<T> {
    return this.#compare('except', true, other);
  }

  #compare(operator: 'intersect' | 'except', all: boolean, other: DataFrame<unknown>): DataFrame<T> {
    return this.#derive({ kind: 'set', operator, all, left: this.query, right: this.#queryOf(other) });
  }

  /** `fill`, `drop` and `replace`, for missing values. */
  get na(): MissingValues<DataFrame<T>> {
    return new MissingValues(this.query, (query) => this.#derive(query));
  }

  /** The same as `na.fill`. */
  fillna(value: FillValue, subset?: string | readonly string[]): DataFrame<T> {
    return this.na.fill(value, subset);
  }

  /** The same as `na.drop`. */
  dropna(options?: DropOptions | 'any' | 'all'): DataFrame<T> {
    return this.na.drop(options);
  }

  /** @example rides.repartition(16, 'driver_id') */
  repartition(countOrKey: number | Many<ColumnOrName>[number], ...more: Many<ColumnOrName>): DataFrame<T> {
    const count = typeof countOrKey === 'number' ? checkCount(countOrKey, 1, 'A number of partitions') : undefined;
    const keys = columnExprs(typeof countOrKey === 'number' ? more : [countOrKey, ...more]);
    return this.#derive({ kind: 'repartition', input: this.query, keys, count, shuffle: true });
  }

  /** Merges partitions, without a shuffle. */
  coalesce(partitions: number): DataFrame<T> {
    const count = checkCount(partitions, 1, 'A number of partitions');
    return this.#derive({ kind: 'repartition', input: this.query, keys: [], count, shuffle: false });
  }

  /** @example rides.join(payouts.hint('shuffle_hash'), 'driver_id') */
  hint(name: string, ...parameters: Many<ColumnOrName | number>): DataFrame<T> {
    const args = flatten(parameters).map((arg) => (typeof arg === 'number' ? valueExpr(arg) : columnExpr(arg)));
    return this.#derive({
      kind: 'hint',
      input: this.query,
      hint: { name: checkText(name, 'A hint').toLowerCase(), args },
    });
  }

  /**
   * A DataFrame that keeps its rows from the first action that reads it until `unpersist`. Use the one returned.
   * @example const recent = rides.filter("day >= '2026-03-01'").cache();
   */
  cache(): DataFrame<T> {
    return this.query.kind === 'cache' ? this : this.#derive({ kind: 'cache', input: this.query });
  }

  /** The same as `cache`. */
  persist(): DataFrame<T> {
    return this.cache();
  }

  /** @example rides.transform(withTax, 0.18).transform(onlyWeekdays) */
  transform<Result, Args extends unknown[]>(
    step: (frame: DataFrame<T>, ...args: Args) => Result,
    ...args: Args
  ): Result {
    return step(this, ...args);
  }
}
