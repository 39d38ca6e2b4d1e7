import { col, functions as F, lit, Window, when } from 'unshuffle';
import { describe, expect, test } from 'vitest';
import { valuesOf } from '../../support/rows.js';
import { expectRows, ridesOf } from './fixtures.js';

const SCHEMA = 'n INT, none INT, s STRING, d DATE, xs ARRAY<INT>, m MAP<STRING, INT>, p STRUCT<x: INT>';
const ROW = [7, null, 'Tura road', '2026-03-14', [3, 1, 2], new Map([['k', 5]]), { x: 9 }];
const n = col('n');

const CASES = {
  arithmetic: [
    [n.plus(1).times(2).minus(6).mod(4).negate(), -2],
    [n.divide(2), 3.5],
    [n.bitwiseAND(3).bitwiseOR(8).bitwiseXOR(1), 10],
  ],
  comparisons: [
    [n.gt(6).and(n.le(7)).and(n.ne(8)), true],
    [n.lt(0).or(n.between(8, 9)).not(), true],
    [col('none').eq(null), null],
    [col('none').eqNullSafe(null), true],
    [col('none').isNull(), true],
    [n.isin(1, 7), true],
    [n.isin([]), false],
    [col('d').eq('2026-03-14'), true],
  ],
  'case and casts': [
    [when(n.gt(9), 'big').when(n.gt(5), 'medium').otherwise('small'), 'medium'],
    [when(n.gt(9), 1), null],
    [n.cast('decimal(5,2)'), '7.00'],
    [col('s').try_cast('int'), null],
    [F.coalesce('none', 'n'), 7],
  ],
  constants: [
    [lit(2 ** 40), 2n ** 40n],
    [lit(0.1), 0.1],
    [lit("it's \\ $" + '{x}\n'), "it's \\ $" + '{x}\n'],
    [lit(new Date('2026-03-14T10:30:00.250Z')), '2026-03-14T10:30:00.250000Z'],
    [lit([1, null]), [1, null]],
    [lit({ a: 1 }), { a: 1 }],
  ],
  strings: [
    [
      col('s').like('Tura%').and(col('s').rlike('r.ad')).and(col('s').startswith('T')).and(col('s').contains(' ')),
      true,
    ],
    [col('s').substr(1, 4), 'Tura'],
    [F.concat_ws('-', 's', 'n'), 'Tura road-7'],
    [F.regexp_replace('s', '[aeiou]', '_'), 'T_r_ r__d'],
    [F.regexp_extract('s', '(\\w+) (\\w+)', 2), 'road'],
    [F.split('s', ' '), ['Tura', 'road']],
    [F.lpad('n', 3, '0'), '007'],
    [F.locate('road', 's'), 6],
    [F.ltrim('s', lit('Tu')), 'ra road'],
  ],
  dates: [
    [F.date_add('d', 'n'), '2026-03-21'],
    [F.date_format('d', 'dd/MM'), '14/03'],
    [F.trunc('d', 'month'), '2026-03-01'],
    [F.date_trunc('year', 'd'), '2026-01-01T00:00:00.000000Z'],
    [F.to_date(lit('14.03.2026'), 'dd.MM.yyyy'), '2026-03-14'],
    [F.timestamp_diff('DAY', 'd', F.date_add('d', 2)), 2n],
  ],
  'nested values': [
    [col('xs').getItem(0), 3],
    [col('m').getItem('k'), 5],
    [col('p').getField('x').plus(col('p.x')), 18],
    [F.element_at('m', 'k'), 5],
    [F.array_contains('xs', 2), true],
    [F.struct('n', lit(1).alias('one')), { n: 7, one: 1 }],
    [F.create_map(lit('a'), 'n'), new Map([['a', 7]])],
  ],
  lambdas: [
    [F.transform('xs', (x, i) => x.times(i).plus(n)), [7, 8, 11]],
    [F.transform('xs', (x) => F.size(F.filter('xs', (y) => y.lt(x)))), [2, 0, 1]],
    [F.aggregate('xs', lit(0), (total, x) => total.plus(x)), 6],
  ],
};

export function columnTests(getSession) {
  const oneRow = () => getSession().createDataFrame([ROW], SCHEMA);

  describe('columns and functions', () => {
    test.each(Object.keys(CASES))('%s', async (name) => {
      const columns = CASES[name].map(([column], i) => column.alias(`c${i}`));
      expect(await valuesOf(oneRow().select(columns))).toEqual([CASES[name].map(([, value]) => value)]);
    });

    test('generators', async () => {
      await expectRows(oneRow().withColumn('x', F.explode('xs')).select('n', 'x'), [
        [7, 3],
        [7, 1],
        [7, 2],
      ]);
      expect(await oneRow().select(F.posexplode('xs').alias('i', 'x')).orderBy('i').first()).toEqual({ i: 0, x: 3 });
    });

    test('aggregates with modifiers', async () => {
      const last = ridesOf(getSession()).filter('id > 3');
      await expectRows(last.agg(F.first('fare', true), F.countDistinct('city'), F.sum_distinct(lit(2))), [
        [25, 1n, 2n],
      ]);
    });

    test('windows and frames', async () => {
      const byId = Window.orderBy('id');
      const frame = ridesOf(getSession()).select(
        F.row_number()
          .over(Window.partitionBy('city').orderBy(F.desc('id')))
          .alias('rank'),
        F.lag('id', 1, 0).over(byId).alias('before'),
        F.sum('id').over(byId.rowsBetween(-1, Window.currentRow)).alias('pair'),
        F.expr('count(*)').over(byId.rangeBetween(1, Window.unboundedFollowing)).alias('later'),
      );
      await expectRows(frame, [
        [2, 0, 1n, 4n],
        [1, 1, 3n, 3n],
        [2, 2, 5n, 2n],
        [1, 3, 7n, 1n],
        [1, 4, 9n, 0n],
      ]);
    });
  });
}
