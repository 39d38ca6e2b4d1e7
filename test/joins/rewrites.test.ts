// Rules that change only the final plan: when each fires, when it must not, and that the rows stay the same.
import { beforeEach, describe, expect, it } from 'vitest';
import { operatorsOf } from '../support/plans.js';
import { sorted } from '../support/rows.js';
import { sharedSession } from '../support/session.js';

const { spark } = await sharedSession();
await spark.execute(`CREATE TABLE sales AS SELECT id, nullif(id % 41, 3) AS shop_id, id % 97 AS item_id, id % 9000 AS ticket,
  nullif(int(id % 13), 5) AS n, CAST(id % 1000 AS DECIMAL(7, 2)) AS price, id % 4 / 2 AS share FROM range(400000)`);
// Shop 40 is missing, shop 7 is there twice, and one has no id.
await spark.execute(`CREATE TABLE shops AS SELECT CASE id WHEN 40 THEN 7 WHEN 41 THEN NULL ELSE id END AS shop_id,
  nullif(concat('city ', id % 6), 'city 2') AS city, id % 3 AS region_id, id AS rent FROM range(42)`);
await spark.execute(`CREATE TABLE regions AS SELECT id AS region_id, concat('region ', id) AS region FROM range(3)`);
await spark.execute(`CREATE TABLE items AS SELECT id AS item_id, concat('kind ', id % 5) AS kind FROM range(97)`);
await spark.execute(`CREATE TABLE laid_out CLUSTERED BY (shop_id) INTO 2 BUCKETS AS SELECT * FROM shops`);

beforeEach(() => spark.execute('RESET'));

const ran = async (sql) => operatorsOf(await spark.sql(sql).explanation({ analyze: true }));

const firstPlan = async (sql) => (await spark.execute(`EXPLAIN ${sql}`))[0].plan;

async function expectRowsOfFirstPlan(sql) {
  const rows = await spark.execute(sql);
  spark.conf.set('spark.sql.adaptive.enabled', 'false');
  expect(sorted(rows)).toEqual(sorted(await spark.execute(sql)));
}

describe('a grouping by columns that are looked up', () => {
  const SHOPS = 'sales JOIN shops USING (shop_id)';

  it.each([
    [true, `SELECT city, count(*), count(n), sum(price / 2), avg(n), avg(price), max(id) FROM ${SHOPS} GROUP BY 1`],
    [true, `SELECT upper(city), n, min(price) FROM ${SHOPS} GROUP BY 1, 2`],
    [true, `SELECT DISTINCT city, n FROM ${SHOPS}`],
    [true, `SELECT city, grouping_id(), sum(n) FROM ${SHOPS} GROUP BY ROLLUP (city)`],
    [true, `SELECT region, sum(n) FROM ${SHOPS} JOIN regions USING (region_id) GROUP BY 1`],
    [
      true,
      `SELECT sum(CASE WHEN city = 'city 1' THEN n END), count(*) FILTER (WHERE city = 'none'), avg(n) FILTER (WHERE n > 3) FROM ${SHOPS}`,
    ],
    [
      true,
      `SELECT city, region_id, count(*) FROM sales s JOIN shops h ON s.shop_id = h.shop_id AND n < rent GROUP BY 1, 2`,
    ],
    [false, `SELECT city, sum(n * rent) FROM ${SHOPS} GROUP BY 1`],
    [false, `SELECT city, sum(CASE WHEN city = 'city 1' THEN n ELSE 1 END) FROM ${SHOPS} GROUP BY 1`],
    [false, `SELECT city, round(stddev(n), 6) FROM ${SHOPS} GROUP BY 1`],
    [false, `SELECT city, median(n) FROM ${SHOPS} GROUP BY 1`],
    [false, `SELECT city, id % 2, count(*) FROM ${SHOPS} GROUP BY 1, 2`],
    [false, `SELECT city, string(-share), count(*) FROM ${SHOPS} GROUP BY 1, 2`],
    [false, `SELECT city, sum(n) FROM ${SHOPS} WHERE rent < 5 GROUP BY 1`],
    [false, 'SELECT city, count(*) FROM sales LEFT JOIN shops USING (shop_id) GROUP BY 1'],
    [false, 'SELECT city, count(*) FROM sales JOIN laid_out USING (shop_id) GROUP BY 1'],
    [false, `SELECT /*+ BROADCAST(shops) */ city, count(*) FROM ${SHOPS} GROUP BY 1`],
    // Only the rows of the missing shop would divide by zero.
    [false, `SELECT city, sum(100 DIV (sales.shop_id - 40)) FROM ${SHOPS} GROUP BY 1`],
  ])('groups by the foreign key first (%s): %s', async (isEarly, sql) => {
    const groupings = (await ran(sql)).filter(({ name }) => name.endsWith('Aggregate'));
    expect(groupings.some(({ detail }) => /keys=\[[^\]]*shop_id/.test(detail))).toBe(isEarly);
    await expectRowsOfFirstPlan(sql);
  });

  it('leaves the first plan as Spark has it', async () => {
    expect(await firstPlan(`SELECT city, count(*) FROM ${SHOPS} GROUP BY 1`)).not.toContain('keys=[shop_id]');
  });

  it('does not fire with adaptive execution off', async () => {
    spark.conf.set('spark.sql.adaptive.enabled', 'false');
    const details = (await ran(`SELECT city, count(*) FROM ${SHOPS} GROUP BY 1`)).map(({ detail }) => detail);
    expect(details.join()).not.toContain('keys=[shop_id]');
  });
});

describe('a join that only repeats rows', () => {
  const FEW = '(SELECT * FROM sales WHERE id < 200)';
  const PAIRS = `${FEW} a JOIN sales b ON a.ticket = b.ticket AND a.n < b.n`;

  it.each([
    [1, 'SELECT DISTINCT kind FROM items JOIN sales USING (item_id)'],
    [1, 'SELECT kind FROM sales JOIN items USING (item_id) WHERE n = 4 GROUP BY kind'],
    [2, `SELECT * FROM items WHERE item_id IN (SELECT a.id FROM ${PAIRS})`],
    [1, `SELECT * FROM items WHERE item_id NOT IN (SELECT a.n FROM ${PAIRS})`],
    [1, `SELECT * FROM items WHERE item_id IN (SELECT a.id + b.n FROM ${PAIRS})`],
    [1, `SELECT * FROM items WHERE item_id IN (SELECT count(*) FROM ${PAIRS} GROUP BY a.id)`],
    [0, 'SELECT kind, count(*) FROM items JOIN sales USING (item_id) GROUP BY 1'],
    [0, 'SELECT DISTINCT n FROM sales JOIN items USING (item_id)'],
    [0, 'SELECT DISTINCT kind FROM items LEFT JOIN sales USING (item_id)'],
    [0, 'SELECT /*+ MERGE(sales) */ DISTINCT kind FROM items JOIN sales USING (item_id)'],
  ])('leaves %i semi joins in: %s', async (count, sql) => {
    expect((await ran(sql)).filter(({ detail }) => detail.includes('LeftSemi'))).toHaveLength(count);
    await expectRowsOfFirstPlan(sql);
  });
});

describe('scalar subqueries', () => {
  const total = (value, rest = 'WHERE n < 4') => `(SELECT ${value} FROM sales ${rest})`;
  const MOST = '(SELECT shop_id FROM sales GROUP BY 1 ORDER BY count(*) DESC, 1 LIMIT 1)';

  it.each([
    [1, [total('count(*)'), total('avg(price)'), total('max(id) - min(ticket)')]],
    [1, [total('sum(n)', ''), total('count(DISTINCT shop_id)', '')]],
    [1, [total('count(*)', 'WHERE n > 99'), total('sum(id)', 'WHERE n > 99')]],
    [1, [MOST, MOST]],
    [2, [total('count(*)'), total('count(*)', 'WHERE n < 5')]],
    [2, [total('count(*)', 'WHERE id < 4'), total('count(*)', 'WHERE ticket < 4')]],
    [2, [total('count(*)', ''), '(SELECT count(*) FROM shops)']],
    [2, [total('count(*)'), total('max(id)', 'WHERE n < 4 HAVING count(*) = 0')]],
  ])('run %i times for %j', async (runs, subqueries) => {
    const sql = `SELECT ${subqueries.map((subquery, i) => `${subquery} AS v${i}`)}`;
    expect((await ran(sql)).filter(({ name }) => name === 'Subquery')).toHaveLength(runs);
    const [row] = await spark.execute(sql);
    for (const [i, subquery] of subqueries.entries())
      expect([{ v: row[`v${i}`] }]).toEqual(await spark.execute(`SELECT ${subquery} AS v`));
  });
});

it.each([
  ["side = 'a'", 400000n],
  ["side = 'b' OR n = 4", 30811n],
  ["NOT side = 'b' AND n = 4", 30769n],
  ["side = 'c'", 0n],
  ['side = NULL', 0n],
])("decides a test of a union's label inside each branch: %s", async (filter, count) => {
  const sql = `SELECT count(*) AS n FROM (SELECT 'a' AS side, n FROM sales UNION ALL SELECT 'b', 1 FROM shops) WHERE ${filter}`;
  expect(await spark.execute(sql)).toEqual([{ n: count }]);
  if (!filter.startsWith('NOT')) expect(await firstPlan(sql)).not.toMatch(/\([ab] = [abc]\)/);
});

it.each([
  [false, 'id', ''],
  [true, 'id', 'WHERE code = 1'],
  [true, 'id % 2 * 100000', ''],
])('asks a table for its keys only if it may have few (%s): %s %s', async (isAsked, key, filter) => {
  await spark.execute(`CREATE OR REPLACE TABLE codes AS SELECT ${key} AS shop_id, id AS code FROM range(1000)`);
  const scans = (
    await ran(`SELECT /*+ BROADCAST(c) */ * FROM laid_out JOIN (SELECT * FROM codes ${filter}) c USING (shop_id)`)
  ).filter(({ name, detail }) => name === 'FileScan' && detail.includes('laid_out'));
  expect(scans.some(({ detail }) => detail.includes('1 out of 2'))).toBe(isAsked);
});
