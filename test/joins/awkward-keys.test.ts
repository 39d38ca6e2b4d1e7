import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { sharedSession } from '../support/session.js';
import { rowsOf, writeParquet } from '../tables/support.js';
import { codesIn, NO_BROADCAST, TINY_TASKS } from './support.js';

const { spark, folder } = await sharedSession({ conf: { ...NO_BROADCAST, ...TINY_TASKS } });
const BUCKETS = 'CLUSTERED BY (k) SORTED BY (k) INTO 4 BUCKETS';
const HINTS = ['BROADCAST', 'MERGE', 'SHUFFLE_HASH', 'SHUFFLE_REPLICATE_NL'];
const count = async (from, hint = '') => Number((await rowsOf(spark, `SELECT ${hint} count(*) FROM ${from}`))[0][0]);

describe.each([
  ['flat', ''],
  ['bucketed', BUCKETS],
  ['partitioned', 'PARTITIONED BY (k)'],
])('zeros of both signs, and NaNs, in a %s table', async (name, layout) => {
  // Appended one by one, so that each has a file and bounds of its own.
  await spark.execute(`CREATE TABLE ${name} (v INT, k DOUBLE) ${layout}`);
  for (const key of ["double('0.0')", "double('-0.0')", "double('NaN')", "-double('NaN')", '1D'])
    await spark.execute(`INSERT INTO ${name} SELECT 1, ${key}`);

  test.each(HINTS)('join under %s', async (hint) => {
    expect(await count(`${name} a JOIN ${name} b USING (k)`, `/*+ ${hint}(b) */`)).toBe(9);
    for (const key of ['-0.0', '0.0', 'NaN'])
      expect(await count(`${name} JOIN (SELECT double('${key}') AS k) b USING (k)`, `/*+ ${hint}(b) */`)).toBe(2);
  });

  test('group together, and survive pruning', async () => {
    expect(await rowsOf(spark, `SELECT k, count(*) FROM ${name} GROUP BY k`)).toEqual([
      ['NaN', '2'],
      [0, '2'],
      [1, '1'],
    ]);
    for (const filter of ["k = double('-0.0')", 'k = 0', 'k <= 0', "k = double('NaN')", 'k > 1'])
      expect(await count(`${name} WHERE ${filter}`), filter).toBe(2);
  });
});

describe('tables in 4 buckets', async () => {
  await spark.execute(`CREATE TABLE wide ${BUCKETS} AS SELECT id AS k FROM range(40)`);
  await spark.execute(`CREATE TABLE narrow ${BUCKETS} AS SELECT int(id) AS k FROM range(40)`);
  await spark.execute(`CREATE TABLE one_null ${BUCKETS} AS SELECT nullif(id, 0) AS k FROM range(10)`);

  test("NOT IN gives no rows when the subquery's only NULL is in another bucket", async () => {
    expect(await count('wide WHERE k NOT IN (SELECT k FROM one_null WHERE k > 0)')).toBe(31);
    expect(await count('wide WHERE k NOT IN (SELECT k FROM one_null)')).toBe(0);
    for (const key of [20, 21, 22, 23, 24])
      expect(await count(`wide WHERE k = ${key} AND k NOT IN (SELECT k FROM one_null)`)).toBe(0);
  });

  test('INT keys meet every BIGINT key, with one side exchanged', async () => {
    const joined = spark.sql('SELECT * FROM wide JOIN narrow USING (k)');
    expect(await joined.count()).toBe(40);
    expect(await joined.explanation()).toMatchObject({
      joinShuffles: 1,
      notes: [{ code: 'BUCKET_KEY_TYPE_MISMATCH' }],
    });
  });

  test("a folder bucketed with Hive's hash is read as unbucketed, with a note", async () => {
    const path = join(folder, 'hive');
    // Hive hashes a small integer to itself.
    for (const bucket of [0, 1, 2, 3]) {
      const file = join(path, `part-00000-hive_0000${bucket}.c000.parquet`);
      await writeParquet(file, `SELECT range AS k FROM range(${bucket}, 40, 4)`);
    }
    await spark.execute(`CREATE TABLE hive (k BIGINT) USING parquet ${BUCKETS} LOCATION '${path}'`);
    const joined = spark.sql('SELECT * FROM wide JOIN hive USING (k)');
    expect(await joined.count()).toBe(40);
    expect(codesIn(await joined.explanation())).toContain('BUCKETING_BROKEN');
    for (const key of [4, 5, 6, 7]) expect(await count(`hive WHERE k = ${key}`)).toBe(1);
  });
});
