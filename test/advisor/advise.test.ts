import { advise, doctor, formatAdvice } from 'unshuffle';
import { expect, test } from 'vitest';
import { openSession } from '../support/session.js';
import { run } from './support.js';

const JOIN =
  'SELECT tier, count(*) AS n FROM rides JOIN payouts USING (driver_id) JOIN tiers USING (tier) GROUP BY tier ORDER BY tier;';
const GROUP =
  'SELECT driver_id, sum(fare) AS total FROM rides GROUP BY driver_id ORDER BY total DESC, driver_id LIMIT 3;';
const proposals = ({ tables }) =>
  Object.fromEntries(tables.flatMap(({ name, proposed }) => (proposed ? [[name, proposed]] : [])));

/** Buckets gain nothing until a hash table outgrows the cache, so these have many keys, and few bytes. */
async function withRides() {
  const spark = await openSession({
    conf: { 'unshuffle.advisor.minTableSize': '1MB', 'spark.sql.autoBroadcastJoinThreshold': '100KB' },
  });
  await run(
    spark,
    `
    CREATE TABLE rides AS SELECT id % 500000 AS driver_id, id % 7 AS fare FROM range(600000);
    CREATE TABLE payouts AS SELECT id AS driver_id, id % 4 AS tier FROM range(500000);
    CREATE TABLE tiers AS SELECT id AS tier FROM range(4)`,
  );
  return spark;
}

test('tables that join repeatedly get one key and count, and keep their rows', async () => {
  const spark = await withRides();
  const queries = (JOIN + GROUP).repeat(3);
  const answers = async () => [await spark.execute(JOIN), await spark.execute(GROUP)];
  const before = await answers();

  expect(proposals(await advise(spark, { queries: JOIN }))).toEqual({});
  const advice = await advise(spark, { queries, verify: true });
  const layout = { bucketing: { columns: ['driver_id'], count: 8 }, sortBy: ['driver_id'] };
  expect(proposals(advice)).toMatchObject({ rides: layout, payouts: layout });
  expect(advice).toMatchObject({ applied: false, before: { exchanges: 12 }, after: { exchanges: 3 } });
  expect(advice.measured.rewriteSeconds).toBeGreaterThan(0);
  expect(formatAdvice(advice)).toMatch(/tiers: leave it alone\n.*\n.*broadcast/);
  expect(await spark.execute('DESCRIBE HISTORY rides')).toHaveLength(1);
  expect((await advise(spark, { queries: queries.repeat(2) })).paybackRuns).toBeCloseTo(advice.paybackRuns / 2);

  spark.conf.unset('unshuffle.advisor.minTableSize');
  expect(await advise(spark, { queries: queries.repeat(100), apply: true })).toMatchObject({ applied: false });
  spark.conf.set('unshuffle.advisor.minTableSize', '1MB');

  expect(await advise(spark, { queries, apply: true })).toMatchObject({ applied: true });
  expect(await answers()).toEqual(before);
  expect((await spark.sql(JOIN).explanation()).joinShuffles).toBe(0);
  expect(proposals(await advise(spark, { queries }))).toEqual({});
  expect((await doctor(spark, { queries })).findings).toEqual([]);
});

test('a filter gets partitions if its values are few, and clustering if they are many', async () => {
  const spark = await openSession({
    conf: { 'unshuffle.advisor.minTableSize': 0, 'unshuffle.optimize.targetFileSize': '256KB' },
  });
  await spark.execute(
    `CREATE TABLE t AS SELECT hash(id) AS k, date_add(DATE '2026-01-01', CAST(id % 5 AS INT)) AS day, id FROM range(200000)`,
  );
  const byDay = "SELECT * FROM t WHERE day = '2026-01-02';".repeat(20);
  const advice = await advise(spark, { queries: byDay });
  expect(proposals(advice).t).toMatchObject({ partitionBy: ['day'] });
  expect(advice.after.bytesRead).toBeLessThan(advice.before.bytesRead / 3);
  const overwrite = 'INSERT OVERWRITE t SELECT 1, current_date(), 1';
  expect(proposals(await advise(spark, { queries: byDay + overwrite })).t).toMatchObject({ partitionBy: [] });

  const byKey = 'SELECT * FROM t WHERE k BETWEEN 0 AND 1000000';
  expect(proposals(await advise(spark, { queries: Array(20).fill(byKey), apply: true })).t).toMatchObject({
    clusterBy: ['k'],
  });
  expect((await spark.execute(`EXPLAIN ANALYZE ${byKey}`))[0].plan).toMatch(/files read: [12],/);
});

test('statements that cannot be planned are reported, and none at all is an error', async () => {
  const spark = await openSession();
  expect(await advise(spark, { queries: 'SELECT * FROM nope; SELECT 1' })).toMatchObject({
    findings: [{ code: 'QUERY_NOT_PLANNED', statements: [1] }],
    queries: [{ statements: [2] }],
  });
  await expect(advise(spark, { queries: '-- nothing' })).rejects.toMatchObject({ code: 'INVALID_ARGUMENT' });
});
