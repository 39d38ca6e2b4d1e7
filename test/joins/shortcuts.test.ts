import { beforeEach, describe, expect, it } from 'vitest';
import { operatorsOf } from '../support/plans.js';
import { sorted } from '../support/rows.js';
import { sharedSession } from '../support/session.js';
import { NO_BROADCAST, TINY_TASKS } from './support.js';

const { spark } = await sharedSession();
await spark.execute(`CREATE TABLE sales CLUSTERED BY (k) INTO 16 BUCKETS AS SELECT id, nullif(id % 50, 3) AS k, id % 7 AS n,
  element_at(array(1D, double('nan'), NULL, double('-inf'), -2D), int(id * id % 11 % 5) + 1) AS x FROM range(3000)`);
await spark.execute(
  `CREATE TABLE items PARTITIONED BY (k) AS SELECT id % 8 AS size, nullif(id % 60, 8) AS k FROM range(70)`,
);

beforeEach(() => spark.execute('RESET'));

async function ranWith(conf, sql) {
  for (const [key, value] of Object.entries(conf)) spark.conf.set(key, value);
  return operatorsOf(await spark.sql(sql).explanation({ analyze: true }));
}

describe('a grouping joined to a filtered table', () => {
  const FEW = '(SELECT * FROM items WHERE size = 0) i';
  const TOTALS = '(SELECT k, sum(id) AS total FROM sales GROUP BY k) t';

  it.each([
    [true, `SELECT * FROM ${FEW} JOIN ${TOTALS} USING (k)`],
    [true, `SELECT * FROM ${FEW} LEFT JOIN ${TOTALS} USING (k)`],
    [true, `SELECT * FROM ${FEW} ANTI JOIN ${TOTALS} USING (k)`],
    [true, `SELECT k, (SELECT count(*) FROM sales s WHERE s.k = i.k) AS c FROM ${FEW}`],
    [true, `SELECT id FROM sales s JOIN ${FEW} USING (k) WHERE id > (SELECT avg(id) FROM sales WHERE k = s.k)`],
    [false, `SELECT * FROM ${FEW} RIGHT JOIN ${TOTALS} USING (k)`],
    [false, `SELECT * FROM ${FEW} FULL JOIN ${TOTALS} USING (k)`],
    [false, `SELECT i.k, total FROM ${FEW} JOIN ${TOTALS} ON i.k <=> t.k`],
    [false, `SELECT * FROM ${FEW} JOIN (SELECT k, count(*) AS c FROM sales GROUP BY ROLLUP (k)) t USING (k)`],
    [false, `SELECT * FROM ${FEW} JOIN (SELECT * FROM ${TOTALS} ORDER BY total LIMIT 20) t USING (k)`],
    [false, `SELECT id, total FROM sales s LEFT JOIN ${FEW} ON s.k = i.k JOIN ${TOTALS} ON s.k = t.k`],
    [false, `SELECT * FROM (SELECT * FROM items WHERE size > 0) i JOIN ${TOTALS} USING (k)`],
  ])('groups only the keys that it needs (%s), with the same rows: %s', async (isNarrowed, sql) => {
    const ran = await ranWith(TINY_TASKS, sql);
    expect(ran.some(({ detail }) => detail.includes('LeftSemi'))).toBe(isNarrowed);
    const rows = await spark.execute(sql);
    spark.conf.set('spark.sql.adaptive.enabled', 'false');
    expect(sorted(rows)).toEqual(sorted(await spark.execute(sql)));
  });
});

it.each(['x DESC', 'x', 'x NULLS LAST', 'x DESC NULLS FIRST', 'string(x) DESC', 'n DESC, x'])(
  'finds the first row of each group by %s as a sort does',
  async (order) => {
    const first = (test) =>
      spark.execute(`SELECT k, g, string(x) AS x, place FROM (SELECT k, id % 23 AS g, x,
        row_number() OVER (PARTITION BY k, id % 23 ORDER BY ${order}) AS place FROM sales) WHERE ${test} AND g <> 4`);
    expect(sorted(await first('place = 1'))).toEqual(sorted(await first('place + 0 < 2')));
  },
);

it('stops joining buckets once a LIMIT has its rows, unless they are ordered', async () => {
  const sql = (order) => `SELECT a.id FROM sales a JOIN sales b USING (k) ${order} LIMIT 5`;
  const mostTasks = async (order) =>
    Math.max(
      ...(await ranWith({ ...NO_BROADCAST, ...TINY_TASKS }, sql(order))).map(({ metrics }) => metrics?.tasks ?? 0),
    );
  expect(await mostTasks('')).toBeLessThan(await mostTasks('ORDER BY a.id'));
  expect(await spark.execute(sql(''))).toHaveLength(5);
});
