import { col, expr, rand, randn, uuid } from 'unshuffle';
import { describe, expect, test } from 'vitest';

const ids = async (frame) => (await frame.orderBy('id').collect()).map(({ id }) => Number(id));

export function meaningTests(getSession) {
  describe('a DataFrame keeps the temporary views that it was built on', () => {
    test('when they are replaced or dropped', async () => {
      const spark = getSession();
      await spark.range(2).createOrReplaceTempView('kept');
      const frames = [
        spark.table('Kept'),
        spark.sql('SELECT kept.id FROM `KEPT` WHERE id < :n; -- all', { n: 9 }),
        spark.sql('WITH w AS (SELECT id FROM kept) SELECT id FROM range(9) WHERE id IN (TABLE w)'),
      ];
      await spark.range(5, 6).createOrReplaceTempView('kept');
      for (const frame of frames) expect(await ids(frame)).toEqual([0, 1]);
      const second = spark.table('kept');
      expect(await ids(frames[1].union(second))).toEqual([0, 1, 5]);
      await spark.execute('CREATE OR REPLACE TEMP VIEW kept AS SELECT 7L AS id');
      expect([await ids(second), await ids(spark.table('kept'))]).toEqual([[5], [7]]);
      await spark.execute('DROP VIEW kept');
      expect(await ids(second)).toEqual([5]);
    });

    test('when it takes the name of one, or of its table', async () => {
      const spark = getSession();
      await spark.range(1).write.saveAsTable('stepped');
      const steps = [];
      for (const _ of [1, 2, 3]) {
        steps.push(spark.sql('SELECT id + 1 AS id FROM stepped'));
        await steps.at(-1).createOrReplaceTempView('stepped');
      }
      expect(await Promise.all([...steps, spark.table('stepped')].map(ids))).toEqual([[1], [2], [3], [3]]);
    });

    test('and finds at the action a name that was none', async () => {
      const early = getSession().table('made_later');
      await getSession().range(1).createOrReplaceTempView('made_later');
      expect(await ids(early)).toEqual([0]);
    });
  });

  describe("a DataFrame's random values are one draw", () => {
    test.each([
      ['rand()', (spark) => spark.range(1000).withColumn('r', rand())],
      ['randn()', (spark) => spark.range(1000).withColumn('r', randn())],
      ['an expression', (spark) => spark.range(1000).withColumn('r', expr('random()'))],
      ['SQL', (spark) => spark.sql('SELECT id, rand() AS r, uuid() AS u FROM range(1000)')],
    ])('of %s', async (_, make) => {
      const frame = make(getSession());
      const parts = [frame.filter('r < .8'), frame.filter(col('r').ge(0.8))];
      expect(await ids(parts[0].union(parts[1]))).toEqual(Array.from({ length: 1000 }, (_, id) => id));
      expect(await frame.orderBy('id').collect()).toEqual(await frame.orderBy('id').collect());
      expect(await make(getSession()).first()).not.toEqual(await frame.first());
    });

    test('of a sample, of uuid(), and of a seed', async () => {
      const all = getSession().range(200);
      const seeded = () => all.sample(0.5, 0).select('id', rand(7).alias('r'), uuid(7).alias('u'));
      expect(await seeded().collect()).toEqual(await seeded().collect());
      const tableSample = getSession().sql('SELECT * FROM (SELECT * FROM range(200)) TABLESAMPLE (50 PERCENT)');
      for (const frame of [all.sample(0.5), tableSample, all.select(uuid())])
        expect(await frame.collect()).toEqual(await frame.collect());
    });
  });
}
