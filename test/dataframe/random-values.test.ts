import { join } from 'node:path';
import { expr, rand, uuid } from 'unshuffle';
import { describe, expect, test } from 'vitest';
import { sharedSession } from '../support/session.js';

const { spark, folder } = await sharedSession({
  conf: { 'spark.sql.autoBroadcastJoinThreshold': -1, 'unshuffle.kernel.minRows': 0 },
});
// Every row has many twins, which must not draw alike.
const twins = spark.range(600).selectExpr('id % 3 AS k', 'id % 2 AS p');
await twins.write.partitionBy('p').bucketBy(4, 'k').saveAsTable('bucketed');
await twins.write.partitionBy('p').format('delta').saveAsTable('logged');
await twins.write.partitionBy('p').csv(join(folder, 'text'));
const table = spark.table('bucketed');

describe.each([
  ['a bucketed table', table, 600],
  ['a Delta table', spark.table('logged'), 600],
  ['CSV files', spark.read.csv(join(folder, 'text')), 600],
  ['local rows', spark.createDataFrame(Array(50).fill({ k: 1 })), 50],
  ['VALUES', spark.sql('VALUES (1), (1), (1)'), 3],
  ['a cache', twins.cache(), 600],
  ['a union', table.union(twins).union(table), 1800],
  ['a join', table.join(table.filter('p = 0').select('k'), 'k', 'full'), 60_000],
  ['a merge of buckets', table.join(table.groupBy('k').count(), 'k'), 600],
  ['a grouping', table.rollup('k', 'p').count(), 10],
  ['INTERSECT ALL', table.intersectAll(twins.limit(12)), 12],
  ['a generator', table.selectExpr('explode(array(k, k))'), 1200],
  ['a limit on a join', table.join(table.select('k'), 'k').limit(70), 70],
  ['a window', table.withColumn('n', expr('count(*) OVER (PARTITION BY k)')), 600],
])('over %s', (_, input, rows) => {
  test('each row draws once, on its own', async () => {
    const frame = input.withColumns({ r: rand(), u: uuid() });
    const summary = (of) =>
      of.selectExpr('count(DISTINCT r) AS rs', 'count(DISTINCT u) AS us', 'count(*) AS n', 'sum(hash(*)) AS h').first();
    const whole = await summary(frame);
    expect(whole).toMatchObject({ rs: BigInt(rows), us: BigInt(rows), n: BigInt(rows) });
    expect(await summary(frame.filter('r < .8').union(frame.filter('r >= .8')))).toEqual(whole);
  });
});

test('a filter that skips files changes no draw', async () => {
  for (const name of ['bucketed', 'logged']) {
    const frame = spark.table(name).withColumn('r', rand());
    expect(JSON.stringify(await frame.filter('p = 1').explanation())).toContain('PartitionFilters: [(p = 1)]');
    const all = await frame.orderBy('r').collect();
    expect(await frame.filter('p = 1 AND k = 2').orderBy('r').collect()).toEqual(
      all.filter(({ p, k }) => p === 1n && k === 2n),
    );
  }
});

test('one Column is one draw, and what is written is what was seen', async () => {
  const r = rand();
  const [train, rest] = [table.filter(r.lt(0.5)), table.filter(r.ge(0.5))];
  expect((await train.count()) + (await rest.count())).toBe(600);
  const frame = table.withColumn('u', uuid());
  await frame.write.bucketBy(2, 'u').saveAsTable('drawn');
  expect(await spark.table('drawn').select('u').subtract(frame.select('u')).count()).toBe(0);
});

test('each execute draws anew, as does each call and each use of a view', async () => {
  await spark.execute('CREATE TEMP VIEW draw AS SELECT rand() AS r');
  const sql = 'SELECT rand() AS a, rand() AS b, x.r AS c, y.r AS d FROM draw x, draw y';
  const rows = [...(await spark.execute(sql)), ...(await spark.execute(sql))];
  expect(new Set(rows.flatMap(Object.values)).size).toBe(8);
});

test.each([
  'SELECT explode(transform(array(1, 1), x -> rand())) AS r FROM range(3)',
  'SELECT (SELECT rand() + 0 * t.k) AS r FROM (SELECT 1 AS k FROM range(6)) t',
  'SELECT r FROM (SELECT 1 AS k FROM range(3)) t, LATERAL (SELECT rand() + 0 * k AS r FROM range(2))',
  'SELECT explode(array(rand(1), rand(1), rand(), rand(), rand(2), randn(1), rand(NULL)))',
])('%s gives six values', async (sql) => {
  expect(await spark.sql(sql).distinct().count()).toBe(6);
});

test('the values have the right distributions, whatever came before', async () => {
  const sampled = spark.range(400_000).sample(0.5, 1).sample(0.5, 1);
  const moments = await sampled
    .selectExpr('rand(1) AS u', 'rand(2) AS v', 'randn(1) AS z', 'uuid(1) AS id')
    .selectExpr(
      'count(*) / 100000 AS kept',
      '2 * avg(u) AS mean',
      '12 * variance(u) AS spread',
      '1 + corr(u, v) AS independent',
      '1 + avg(z) AS centre',
      'stddev(z) AS deviation',
      "avg(int(id RLIKE '^[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}$')) AS formed",
    )
    .first();
  for (const value of Object.values(moments)) expect(Math.abs(value - 1)).toBeLessThan(0.015);
});

test.each([
  ['rand(id)', 'SEED_EXPRESSION_IS_UNFOLDABLE'],
  ["rand('1')", 'DATATYPE_MISMATCH'],
  ['aggregate(array(1, 1), 0D, (a, x) -> a + rand())', 'UNSUPPORTED_FEATURE'],
])('%s is refused', (value, code) =>
  expect(spark.range(1).selectExpr(value).collect()).rejects.toMatchObject({ code }),
);
