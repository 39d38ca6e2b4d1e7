import {
  avg,
  broadcast,
  col,
  collect_list,
  count,
  type DataFrame,
  date_format,
  desc,
  expr,
  lit,
  max,
  type Row,
  round,
  type Session,
  sum,
  upper,
  type Value,
  when,
} from 'unshuffle';
import { expectTypeOf } from 'vitest';

interface Ride {
  id: bigint;
  driver_id: bigint;
  city: string;
  fare: number | null;
}
interface Driver {
  driver_id: bigint;
  name: string;
  home: { zone: number } | null;
}

declare const spark: Session;
declare function rowOf<T>(frame: DataFrame<T>): T;
const rides = spark.table<Ride>('rides');
const drivers = spark.table<Driver>('drivers');

expectTypeOf(rowOf(rides.select('city', col('fare')))).toEqualTypeOf<{ city: string; fare: number | null }>();
expectTypeOf(rowOf(rides.select(['id', 'city']))).toEqualTypeOf<{ id: bigint; city: string }>();
expectTypeOf(rowOf(rides.select('*', lit(1).alias('one')))).toEqualTypeOf<{
  id: bigint;
  driver_id: bigint;
  city: string;
  fare: number | null;
  one: number;
}>();
expectTypeOf(rowOf(drivers.alias('d').select('d.name', 'home.zone'))).toEqualTypeOf<{
  name: string;
  zone: number | null;
}>();
expectTypeOf(rowOf(rides.select(col('id').cast('string').alias('key'), expr('1').alias('any')))).toEqualTypeOf<{
  key: string | null;
  any: Value;
}>();
expectTypeOf(rowOf(rides.select<{ n: number }>(expr('1 AS n')))).toEqualTypeOf<{ n: number }>();
expectTypeOf(rowOf(rides.select('city', expr('1 AS n'))).city).toEqualTypeOf<string>();
rides.select('city', expr('1 AS n')).select('n');

const small = rides.select('id', 'fare');
expectTypeOf(rowOf(small.withColumn('twice', col('fare').times(2)))).toEqualTypeOf<{
  id: bigint;
  fare: number | null;
  twice: number | null;
}>();
expectTypeOf(rowOf(small.withColumn('fare', col('fare').isNull()))).toEqualTypeOf<{ id: bigint; fare: boolean }>();
expectTypeOf(rowOf(small.withColumns({ big: lit(3000000000), part: lit(0.123456789) }))).toEqualTypeOf<{
  id: bigint;
  fare: number | null;
  big: number | bigint;
  part: number;
}>();
expectTypeOf(rowOf(small.withColumnRenamed('id', 'key'))).toEqualTypeOf<{ key: bigint; fare: number | null }>();
expectTypeOf(rowOf(small.drop('fare'))).toEqualTypeOf<{ id: bigint }>();
expectTypeOf(rowOf(rides.filter(col('fare').gt(1)).orderBy(desc('fare')).limit(1))).toEqualTypeOf<Ride>();

const [left, right] = [rides.select('driver_id', 'city'), drivers.select('driver_id', 'name')];
expectTypeOf(rowOf(left.join(broadcast(right), 'driver_id'))).toEqualTypeOf<{
  driver_id: bigint;
  city: string;
  name: string;
}>();
expectTypeOf(rowOf(left.join(right, ['driver_id'], 'left'))).toEqualTypeOf<{
  driver_id: bigint;
  city: string;
  name: string | null;
}>();
expectTypeOf(rowOf(left.join(right, 'driver_id', 'full_outer'))).toEqualTypeOf<{
  driver_id: bigint;
  city: string | null;
  name: string | null;
}>();
expectTypeOf(rowOf(left.join(right, 'driver_id', 'left_anti'))).toEqualTypeOf<{ driver_id: bigint; city: string }>();
expectTypeOf(rowOf(small.join(right, col('id').eq(right.col('driver_id')), 'right')).id).toEqualTypeOf<bigint | null>();
expectTypeOf(rowOf(left.join(spark.table('other'), 'driver_id'))).toEqualTypeOf<Row>();

const totals = rides
  .groupBy('city')
  .agg(
    count('*').alias('n'),
    max('id').alias('last'),
    avg('fare').alias('mean'),
    sum('id').alias('ids'),
    collect_list('fare').alias('fares'),
  );
expectTypeOf(rowOf(totals)).toEqualTypeOf<{
  city: string;
  n: bigint;
  last: bigint | null;
  mean: number | null;
  ids: bigint | null;
  fares: readonly number[];
}>();
expectTypeOf(rowOf(rides.rollup('city').count())).toEqualTypeOf<{ city: string | null; count: bigint }>();
expectTypeOf(rowOf(rides.groupBy('city').max('fare'))).toEqualTypeOf<{ city: string; 'max(fare)': number | null }>();

rides.select(date_format('id', 'yyyy'), when(col('fare').gt(1), 'long').otherwise('short'));
rides.select(String('anything'), col(String('anything')));

// @ts-expect-error
rides.select('cty');
// @ts-expect-error
rides.select(['id', 'cty']);
// @ts-expect-error
rides.select(upper('cty').alias('city'));
// @ts-expect-error
rides.select(round('fre', 2));
// @ts-expect-error
drivers.select('home.zon');
// @ts-expect-error
rides.col('cty');
// @ts-expect-error
rides.withColumn('x', col('fare').plus(col('tip')));
// @ts-expect-error
rides.withColumns({ x: col('tip') });
// @ts-expect-error
rides.withColumnRenamed('cty', 'town');
// @ts-expect-error
rides.withColumnsRenamed({ cty: 'town' });
// @ts-expect-error
rides.drop('cty');
// @ts-expect-error
rides.drop('city').select('city');
// @ts-expect-error
rides.filter(expr('true').and(col('cty').eq('Tura')));
// @ts-expect-error
rides.orderBy(desc('fre'));
// @ts-expect-error
rides.repartition(4, 'cty');
// @ts-expect-error
rides.join(drivers, 'city');
// @ts-expect-error
rides.join(drivers, col('id').eq(col('nme')));
// @ts-expect-error
rides.groupBy('cty');
// @ts-expect-error
rides.groupBy('city').agg(sum('fre').alias('fare'));
// @ts-expect-error
rides.groupBy('city').sum('fre');
// @ts-expect-error
totals.select('fare');

export function costly<T extends { fare: number | null }>(rows: DataFrame<T>): DataFrame<T> {
  // @ts-expect-error
  rows.orderBy('fre');
  return rows.filter(col('fare').gt(100)).orderBy('fare');
}
expectTypeOf(rowOf(rides.transform(costly))).toEqualTypeOf<Ride>();

const initial = await spark.udf.register('initial', (name: string | null) => name?.[0]);
const width = await spark.udf.register('width', (name) => name.length, 'int');
await spark.udf.register(
  'parts',
  (name: string) => ({ first: name, at: new Date() }),
  'struct<first:string,at:timestamp>',
);
expectTypeOf(rowOf(drivers.select(initial('name').alias('i'), width(col('name')).alias('w')))).toEqualTypeOf<{
  i: string | null;
  w: number | null;
}>();
// @ts-expect-error
drivers.select(initial('nme'));
// @ts-expect-error
await spark.udf.register('later', async () => 'x');
