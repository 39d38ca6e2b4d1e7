import { avg, broadcast, col, count, desc, expr, grouping, lit, max, sum } from 'unshuffle';
import { describe, expect, test } from 'vitest';
import { valuesOf } from '../../support/rows.js';
import { driversOf, expectRows, ridesOf } from './fixtures.js';

export function transformationTests(getSession) {
  const rides = () => ridesOf(getSession());
  const drivers = () => driversOf(getSession());
  const numbers = (...values) => getSession().createDataFrame(values.map((n) => ({ n })));

  describe('choosing columns', () => {
    test('select takes names, columns, arrays and SQL', async () => {
      const one = rides().filter('id = 1');
      expect(await one.select('id', col('fare').times(2).alias('twice')).collect()).toEqual([{ id: 1, twice: 201 }]);
      expect(await one.select(['city', 'id']).columns()).toEqual(['city', 'id']);
      expect(await one.selectExpr('id + 1 AS next', 'upper(city)').collect()).toEqual([
        { next: 2, 'upper(city)': 'TURA' },
      ]);
      expect(await one.select('*').columns()).toEqual(['id', 'driver', 'city', 'fare']);
    });

    test('withColumn replaces in place or adds at the end, and leaves its input as it was', async () => {
      const one = rides().where(col('id').eq(2));
      const changed = one.withColumn('DRIVER', lit('x')).withColumns({ tax: col('fare').divide(10) });
      expect(await changed.collect()).toEqual([{ id: 2, DRIVER: 'x', city: 'Tura', fare: 200, tax: 20 }]);
      expect(await valuesOf(one)).toEqual([[2, 10, 'Tura', 200]]);
    });

    test('drop and rename ignore names that are not there', async () => {
      const frame = rides().drop('fare', 'nothing').withColumnRenamed('city', 'town').withColumnRenamed('nothing', 'x');
      expect(await frame.columns()).toEqual(['id', 'driver', 'town']);
      expect(await frame.toDF('a', 'b', 'c').columns()).toEqual(['a', 'b', 'c']);
    });

    test('names may hold spaces, dots and backquotes', async () => {
      const frame = getSession().createDataFrame([{ 'a b': 1, 'a.b': 2, 'a`b': 3 }]);
      expect(await valuesOf(frame.select('a b', '`a.b`', '`a``b`'))).toEqual([[1, 2, 3]]);
    });
  });

  describe('joins', () => {
    test.each([
      [
        'inner',
        [
          [10, 'Asha'],
          [10, 'Asha'],
          [20, 'Banri'],
        ],
      ],
      [
        'left_outer',
        [
          [10, 'Asha'],
          [10, 'Asha'],
          [20, 'Banri'],
          [30, null],
          [null, null],
        ],
      ],
      [
        'right',
        [
          [10, 'Asha'],
          [10, 'Asha'],
          [20, 'Banri'],
          [40, 'Dara'],
        ],
      ],
      [
        'outer',
        [
          [10, 'Asha'],
          [10, 'Asha'],
          [20, 'Banri'],
          [30, null],
          [40, 'Dara'],
          [null, null],
        ],
      ],
      ['leftsemi', [[10], [10], [20]]],
      ['left_anti', [[30], [null]]],
    ])('%s on a shared name', (how, rows) => expectRows(rides().select('driver').join(drivers(), 'driver', how), rows));

    test("a DataFrame's own col tells apart columns of one name", async () => {
      const [left, right] = [rides(), drivers()];
      const joined = left.join(broadcast(right), left.col('driver').eq(right.col('driver')), 'left');
      await expectRows(joined.filter('id > 2').select('id', right.col('driver')), [
        [3, 20],
        [4, null],
        [5, null],
      ]);
      expect(await joined.drop(right.col('driver')).columns()).toEqual(['id', 'driver', 'city', 'fare', 'name']);
      await expect(joined.select('driver').collect()).rejects.toMatchObject({ code: 'AMBIGUOUS_REFERENCE' });
    });

    test('aliases make a self-join', async () => {
      const frame = rides();
      const pairs = frame
        .alias('a')
        .join(frame.alias('b'), [col('a.city').eq(col('b.city')), col('a.id').lt(col('b.id'))]);
      await expectRows(pairs.select('a.id', col('b.id').alias('other')), [
        [1, 2],
        [3, 4],
      ]);
    });

    test('crossJoin pairs every row', async () => {
      expect(await rides().crossJoin(drivers()).count()).toBe(15);
    });
  });

  describe('grouping', () => {
    test('agg gives the keys, then the aggregates', async () => {
      const totals = rides().groupBy('city').agg(sum('fare').alias('total'), count('*'), avg('fare'));
      expect(await totals.columns()).toEqual(['city', 'total', 'count(1)', 'avg(fare)']);
      await expectRows(totals, [
        ['Tura', 300.5, 2n, 150.25],
        ['Jowai', 50, 2n, 50],
        [null, 25, 1n, 25],
      ]);
    });

    test('shorthands, computed keys and no keys', async () => {
      await expectRows(rides().groupBy(expr('id % 2 AS odd')).count(), [
        [0, 2n],
        [1, 3n],
      ]);
      await expectRows(rides().groupBy(lit(1).alias('one')).max('id', 'fare'), [[1, 5, 200]]);
      expect(await rides().agg({ fare: 'min' }, max('id')).collect()).toEqual([{ 'min(fare)': 25, 'max(id)': 5 }]);
    });

    test('rollup and cube', async () => {
      const known = rides().dropna({ subset: 'city' });
      await expectRows(known.rollup('city').agg(grouping('city'), count('id')), [
        ['Tura', 0, 2n],
        ['Jowai', 0, 2n],
        [null, 1, 4n],
      ]);
      expect(await known.cube('city', 'driver').count().count()).toBe(9);
    });

    test('pivot, with values or finding them, and unpivot', async () => {
      const known = rides().filter('id <= 3').groupBy('driver');
      const wide = known.pivot('city', ['Tura', 'Jowai']).sum('fare');
      await expectRows(wide, [
        [10, 300.5, null],
        [20, null, 50],
      ]);
      expect(await known.pivot('city').sum('fare').columns()).toEqual(['driver', 'Jowai', 'Tura']);
      await expectRows(wide.filter('driver = 20').unpivot('driver', ['Tura', 'Jowai'], 'city', 'fare'), [
        [20, 'Tura', null],
        [20, 'Jowai', 50],
      ]);
    });
  });

  describe('choosing rows', () => {
    test('orderBy, offset and limit', async () => {
      const ids = async (frame) => (await frame.collect()).map(({ id }) => id);
      expect(await ids(rides().orderBy('fare'))).toEqual([4, 5, 3, 1, 2]);
      expect(await ids(rides().orderBy(desc('fare')))).toEqual([2, 1, 3, 5, 4]);
      expect(await ids(rides().sort(col('city').asc_nulls_last(), desc('id')).offset(1).limit(3))).toEqual([3, 2, 1]);
    });

    test('distinct and dropDuplicates', async () => {
      await expectRows(rides().select('city').distinct(), [['Tura'], ['Jowai'], [null]]);
      await expectRows(rides().dropDuplicates(['driver']).select('driver'), [[10], [20], [30], [null]]);
    });

    test('set operations', async () => {
      const [a, b] = [numbers(1, 1, 1, 2, 3), numbers(1, 1, 3, 4)];
      expect(await a.union(b).count()).toBe(9);
      await expectRows(a.intersect(b), [[1], [3]]);
      await expectRows(a.intersectAll(b), [[1], [1], [3]]);
      await expectRows(a.subtract(b), [[2]]);
      await expectRows(a.exceptAll(b), [[1], [2]]);
    });

    test('unionByName matches names, and fills gaps only if asked', async () => {
      const frame = (row) => getSession().createDataFrame([row]);
      await expectRows(frame({ a: 1, b: 2 }).unionByName(frame({ b: 4, a: 3 })), [
        [1, 2],
        [3, 4],
      ]);
      await expectRows(frame({ a: 1 }).unionByName(frame({ b: 2 }), { allowMissingColumns: true }), [
        [1, null],
        [null, 2],
      ]);
      await expect(
        frame({ a: 1 })
          .unionByName(frame({ b: 2 }))
          .collect(),
      ).rejects.toThrow(/\ba\b/);
    });

    test('missing values', async () => {
      const last = rides().filter('id > 3');
      await expectRows(last.na.fill(0), [
        [4, 30, 'Jowai', 0],
        [5, 0, null, 25],
      ]);
      await expectRows(last.fillna({ city: '?', fare: 1.5 }), [
        [4, 30, 'Jowai', 1.5],
        [5, null, '?', 25],
      ]);
      await expectRows(last.na.replace('Jowai', 'Sohra').select('city'), [['Sohra'], [null]]);
      expect(await rides().dropna().count()).toBe(3);
      expect(await rides().na.drop({ thresh: 3 }).count()).toBe(4);
      expect(
        await rides()
          .na.drop({ how: 'all', subset: ['driver', 'city'] })
          .count(),
      ).toBe(4);
    });

    test('sample keeps about its fraction', async () => {
      const kept = await getSession().range(10_000).sample(0.25).count();
      expect(kept).toBeGreaterThan(2000);
      expect(kept).toBeLessThan(3000);
    });

    test('repartition, coalesce, hint and cache change no row', async () => {
      const cached = rides().repartition(3, 'city').sortWithinPartitions('id').coalesce(2).hint('merge').cache();
      const expected = await valuesOf(rides());
      await expectRows(cached, expected);
      await cached.unpersist();
      await expectRows(
        cached.transform((frame, least) => frame.filter(col('id').ge(least)), 1),
        expected,
      );
    });
  });
}
