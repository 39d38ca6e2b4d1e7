import { beforeEach, describe, expect, it } from 'vitest';
import { operatorsOf } from '../support/plans.js';
import { sorted } from '../support/rows.js';
import { sharedSession } from '../support/session.js';
import { scanOf } from './support.js';

const { spark } = await sharedSession();
const ROWS = 'SELECT id, nullif(id % 50, 3) AS k, id % 7 AS n, id % 4 AS day FROM range(3000)';
await spark.execute(`CREATE TABLE sales AS ${ROWS}`);
await spark.execute(`CREATE TABLE daily PARTITIONED BY (day) AS ${ROWS}`);
await spark.execute(`CREATE TABLE bucketed CLUSTERED BY (k) INTO 4 BUCKETS AS ${ROWS}`);
await spark.execute('CREATE TABLE items AS SELECT id AS k, id % 8 AS size FROM range(50)');

beforeEach(() => spark.execute('RESET'));

const totals = (table, key = 'k') =>
  `WITH t AS (SELECT ${key}, sum(id) AS total, count(*) AS c FROM ${table} GROUP BY ALL)`;
const joined = (where) => `WITH t AS (SELECT id, n, size FROM sales s, items i WHERE s.k = i.k AND ${where})`;
const analyze = (sql) => spark.sql(sql).explanation({ analyze: true });
const named = (explanation, wanted) => operatorsOf(explanation).filter(({ name }) => name === wanted);

describe('what a query repeats', () => {
  it.each([
    [1, `${totals('sales')} SELECT k FROM t WHERE total = (SELECT max(total) FROM t)`],
    [1, `${totals('sales')} SELECT a.k, b.c FROM t a LEFT JOIN t b ON a.k = b.k + 1 AND b.total > 90000`],
    [1, `${totals('sales')} SELECT c FROM t WHERE k IS NULL UNION ALL SELECT total FROM t WHERE k < 3 AND c > 0`],
    [1, `${totals('sales')} SELECT count(*) AS c FROM t UNION ALL SELECT count(*) FROM t WHERE k > 9`],
    [1, `${totals('sales', 'k, n')} SELECT * FROM t a WHERE total > (SELECT avg(total) FROM t b WHERE a.n < b.n)`],
    [1, `${totals('bucketed')} SELECT k FROM t WHERE k < 3 UNION ALL SELECT c FROM t`],
    [1, `${joined('size = 0 AND n = 0')} SELECT sum(id) AS s FROM t UNION ALL SELECT max(n) FROM t`],
    [
      2,
      `${totals('sales', 'k, n')}, u AS (SELECT n, max(total) AS most FROM t GROUP BY n)
        SELECT k, b.n FROM t JOIN u a ON total = a.most JOIN u b ON b.n = a.n + 1`,
    ],
    [0, `${totals('sales')} SELECT * FROM t`],
    [0, 'SELECT sum(id) AS s FROM sales UNION ALL SELECT sum(n) FROM sales'],
    [0, 'SELECT sum(id + 1) AS s FROM sales UNION ALL SELECT sum(id + 2) FROM sales'],
    [0, 'SELECT sum(id) AS s FROM sales UNION ALL SELECT sum(id) FROM daily'],
    [0, 'WITH t AS (SELECT * FROM sales WHERE n = 1) SELECT id FROM t UNION ALL SELECT k FROM t'],
    [0, `${totals('bucketed')} SELECT a.c, b.total FROM t a JOIN t b USING (k)`],
    [0, `${totals('daily', 'day')} SELECT a.c, b.total FROM t a JOIN t b USING (day) JOIN items ON k = day`],
    [
      0,
      'WITH t AS (SELECT a.id, b.n FROM sales a, sales b WHERE a.k = b.k) SELECT sum(id) AS s FROM t UNION ALL SELECT sum(n) FROM t',
    ],
  ])('is stored %i times, with the same rows: %s', async (stored, sql) => {
    expect(named(await analyze(sql), 'CTERelationDef')).toHaveLength(stored);
    const rows = await spark.execute(sql);
    spark.conf.set('spark.sql.adaptive.enabled', 'false');
    expect(sorted(rows)).toEqual(sorted(await spark.execute(sql)));
  });

  it('is read once in the final plan of a DataFrame, and twice in the first', async () => {
    const counts = spark.table('sales').groupBy('k').count();
    const both = counts.union(counts);
    expect(named(await both.explanation(), 'FileScan')).toHaveLength(2);
    const ran = await both.explanation({ analyze: true });
    expect(named(ran, 'FileScan')).toHaveLength(1);
    expect(named(ran, 'CTERelationRef').map(({ metrics }) => metrics.rows)).toEqual([50, 50]);
  });

  it('reads only the partitions and columns that some use wants', async () => {
    const ran = await analyze(
      `${totals('daily', 'day')} SELECT c FROM t WHERE day = 1 AND c > 5 UNION ALL SELECT c FROM t WHERE day = 2 AND c > 9`,
    );
    expect(named(ran, 'CTERelationDef')).toHaveLength(1);
    expect(scanOf(ran, 'daily')).toMatchObject({
      detail: expect.stringContaining('daily[day]'),
      metrics: { files: 2 },
    });
  });

  it('raises an error only if one of its uses would', async () => {
    const shares = 'WITH t AS (SELECT n, count(*) AS c, max(id / n) AS most FROM sales GROUP BY n)';
    expect(await spark.execute(`${shares} SELECT most FROM t WHERE n = 1 UNION ALL SELECT c FROM t`)).toHaveLength(8);
    await expect(spark.execute(`${shares} SELECT most FROM t UNION ALL SELECT c FROM t`)).rejects.toMatchObject({
      code: 'DIVIDE_BY_ZERO',
    });
  });
});
