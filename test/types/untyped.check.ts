// Programs that give no row type must compile whatever they name.
import {
  type Column,
  col,
  type DataFrame,
  type GroupedData,
  type JoinHow,
  lit,
  type Row,
  type Session,
  sum,
} from 'unshuffle';
import { expectTypeOf } from 'vitest';

declare const spark: Session;
declare const names: string[];
declare const how: JoinHow;

let frame = spark.table('rides');
frame = frame.select('a', col('b').alias('c')).withColumn('d', lit(1)).drop('e').join(frame, 'f', how);
frame = frame.groupBy('a').agg(sum('b').alias('c'), { d: 'max' });
frame = frame
  .select(...names)
  .orderBy(names)
  .repartition(2, ...names);
frame = spark.range(3);
expectTypeOf(frame.groupBy('a').count()).toEqualTypeOf<DataFrame<Row>>();

let numbers = spark.range(3).withColumn('a', col('ID'));
numbers = numbers.select('b');
expectTypeOf((await spark.range(3).first())?.id).toEqualTypeOf<bigint | undefined>();

let condition = col('a').gt(1);
condition = condition.and(col('b').isNull());
let column = col('a');
column = column.plus(1).alias('b');
const columns = [col('a'), lit(1)];
columns.push(sum('b'), condition, ...names.map(sum), ...names.map(col));
export const total: Column = columns.reduce((a, b) => a.plus(b), lit(0));
export const groups: GroupedData = frame.groupBy('a');

export const stated: DataFrame<{ a: number }> = frame.select('a');
export const joined: DataFrame<{ a: number }> = frame.join<{ a: number }>(frame, 'a', 'left');
export const widened: DataFrame = spark.table<{ a: number }>('t');
export const anything: DataFrame<unknown> = stated;
anything.select('b');

export function recent<T>(rows: DataFrame<T>): DataFrame<T> {
  return rows.filter(col('day').gt('2026-03-01')).orderBy('day');
}
export function taxed<T>(rows: DataFrame<T>): DataFrame {
  return rows.withColumn('tax', col('fare').times(0.18)).select('tax');
}
export function pick<Name extends string>(name: Name, value: Column): DataFrame {
  return frame.select(name, col(name).plus(value)).groupBy(name).sum(name);
}
