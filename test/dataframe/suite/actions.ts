import { broadcast, col, lit } from 'unshuffle';
import { describe, expect, onTestFinished, test } from 'vitest';
import { valuesOf } from '../../support/rows.js';
import { driversOf, expectRows, printedBy, ridesOf } from './fixtures.js';

export function actionTests(getSession) {
  const rides = () => ridesOf(getSession());

  describe('actions', () => {
    test('values of every type come back as they went in', async () => {
      const row = {
        flag: true,
        tiny: -128,
        big: 9007199254740993n,
        single: 1.5,
        real: Number.NaN,
        money: '-12.50',
        text: "it's 🚕",
        bytes: new Uint8Array([0, 255]),
        day: '0001-01-01',
        instant: '1969-12-31T23:59:59.999999Z',
        local: '2026-03-14T10:30:00.000001',
        list: [1n, null],
        pairs: new Map([['a', '2026-03-14']]),
        record: { x: 1, y: ['z'] },
      };
      const schema = `flag BOOLEAN, tiny TINYINT, big BIGINT, single FLOAT, real DOUBLE, money DECIMAL(6,2), text STRING,
        bytes BINARY, day DATE, instant TIMESTAMP, local TIMESTAMP_NTZ, list ARRAY<BIGINT>, pairs MAP<STRING, DATE>,
        record STRUCT<x: INT, y: ARRAY<STRING>>`;
      const nulls = Object.fromEntries(Object.keys(row).map((name) => [name, null]));
      expect(await getSession().createDataFrame([{}, row], schema).orderBy('flag').collect()).toEqual([nulls, row]);
    });

    test('count, first, take and isEmpty', async () => {
      const ids = getSession().range(10, 0, -3).orderBy('id');
      expect(await ids.count()).toBe(4);
      expect(await ids.first()).toEqual({ id: 1n });
      expect(await ids.head(2)).toEqual([{ id: 1n }, { id: 4n }]);
      expect(await ids.limit(0).head()).toBeUndefined();
      expect([await ids.isEmpty(), await ids.filter('id < 0').isEmpty()]).toEqual([false, true]);
    });

    test('iteration streams, and may stop early', async () => {
      let total = 0n;
      for await (const { id } of getSession().range(10_000)) total += id;
      expect(total).toBe(49_995_000n);
      for await (const _ of getSession().range(2e6)) break;
      expect(await getSession().range(3).count()).toBe(3);
    });

    test('a repeated name fails as an object, and works by position', async () => {
      const twice = rides().filter('id = 1').select('id', col('driver').alias('id'));
      await expect(twice.collect()).rejects.toThrow(/named `id`/);
      const rows = [];
      for await (const batch of twice.batches()) rows.push(...batch.rows);
      expect(rows).toEqual([[1, 10]]);
    });

    test('a column named __proto__ is only a column', async () => {
      const row = await getSession()
        .range(1)
        .select(lit({ a: 1 }).alias('__proto__'))
        .first();
      expect(Object.entries(row)).toEqual([['__proto__', { a: 1 }]]);
      expect(Object.getPrototypeOf(row)).toBe(Object.prototype);
    });

    test('show prints as Spark does', async () => {
      const frame = rides().orderBy(col('id').desc()).select('id', 'city', 'fare');
      expect((await printedBy(() => frame.show(2))).split('\n')).toEqual([
        '+---+-----+----+',
        '| id| city|fare|',
        '+---+-----+----+',
        '|  5| NULL|25.0|',
        '|  4|Jowai|NULL|',
        '+---+-----+----+',
        'only showing top 2 rows',
      ]);
      expect(await printedBy(() => frame.printSchema())).toContain(' |-- id: integer (nullable = true)');
    });

    test('SQL takes named and positional parameters as values', async () => {
      const text = "x'; DROP TABLE t; --";
      expect(await getSession().sql('SELECT :text AS a, :n + 1 AS b', { text, n: 1n }).collect()).toEqual([
        { a: text, b: 2n },
      ]);
      expect(await getSession().execute("SELECT ? AS a, '?' AS b, ? AS c", [null, 1.5])).toEqual([
        { a: null, b: '?', c: 1.5 },
      ]);
    });

    test('a temporary view joins DataFrames to SQL, and may be redefined from itself', async () => {
      const spark = getSession();
      await rides().createOrReplaceTempView('suite_view');
      await spark.table('suite_view').filter('id < 3').createOrReplaceTempView('suite_view');
      expect(await valuesOf(spark.sql('SELECT id FROM suite_view').orderBy('id'))).toEqual([[1], [2]]);
      await expect(rides().createTempView('suite_view')).rejects.toMatchObject({
        code: 'TEMP_TABLE_OR_VIEW_ALREADY_EXISTS',
      });
    });

    test('the plan is text or data', async () => {
      const joined = getSession()
        .range(100)
        .withColumn('driver', col('id').cast('int'))
        .join(broadcast(driversOf(getSession())), 'driver');
      expect(await printedBy(() => joined.explain())).toMatch(/BroadcastHashJoin.*BuildRight/);
      expect(await joined.explanation({ analyze: true })).toMatchObject({ analyzed: true, joinShuffles: 0 });
    });

    test('errors carry Spark’s condition names', async () => {
      await expect(rides().select('fair').collect()).rejects.toMatchObject({
        code: 'UNRESOLVED_COLUMN',
        message: expect.stringContaining('fare'),
      });
      await expect(rides().select(col('id').divide(0)).collect()).rejects.toMatchObject({ code: 'DIVIDE_BY_ZERO' });
      expect(() => getSession().sql('DROP TABLE rides')).toThrow(/execute/);
    });

    test('a signal stops an action, and the session goes on', async () => {
      const endless = getSession().range(1e13).filter('hash(id) = 1 AND id % 7 = 9');
      await expect(endless.count({ signal: AbortSignal.abort() })).rejects.toMatchObject({ name: 'AbortError' });
      await expect(endless.count({ signal: AbortSignal.timeout(200) })).rejects.toMatchObject({ name: 'TimeoutError' });
      expect(await rides().count()).toBe(5);
    });

    test('a table keeps its layout through appends and overwrites', async () => {
      const spark = getSession();
      onTestFinished(() => spark.execute('DROP TABLE IF EXISTS suite_rides'));
      await rides().write.partitionBy('city').bucketBy(4, 'driver').sortBy('driver').saveAsTable('suite_rides');
      await expect(rides().write.saveAsTable('suite_rides')).rejects.toMatchObject({
        code: 'TABLE_OR_VIEW_ALREADY_EXISTS',
      });
      await rides().filter('id = 1').write.mode('overwrite').saveAsTable('suite_rides');
      await rides().filter('id = 2').write.mode('append').saveAsTable('suite_rides');
      await rides().filter('id = 3').select('id', 'driver', 'fare', 'city').write.insertInto('suite_rides');
      await expectRows(spark.table('suite_rides').select('id', 'city'), [
        [1, 'Tura'],
        [2, 'Tura'],
        [3, 'Jowai'],
      ]);
      const facts = await spark.execute('DESCRIBE FORMATTED suite_rides');
      expect(facts.find(({ col_name }) => col_name === 'Num Buckets').data_type).toBe('4');
    });
  });
}
