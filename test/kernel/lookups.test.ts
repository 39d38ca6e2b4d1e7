// Joins that the kernel hashes, and the rows that their keys let its scans leave out.
import { expect, it } from 'vitest';
import { operatorsOf } from '../support/plans.js';
import { openSession } from '../support/session.js';
import { chooser, expectSameRows, KERNEL, ROUNDS, SEED } from './support.js';

/** Each makes a foreign key from a small number. Their columns get dictionaries, differences and plain values. */
const FOREIGN_KEYS = [
  (n) => `int(${n} - 100)`,
  (n) => `${n} * 1000003 - 77`,
  (n) => `CASE ${n} WHEN 0 THEN -9223372036854775807 - 1 WHEN 1 THEN 9223372036854775807 ELSE xxhash64(${n}) END`,
  (n) => `date_add(DATE '1969-12-01', int(${n}))`,
  (n) => `CAST(${n} - 20 AS DECIMAL(9, 0)) * 0.01`,
];

const seeds = Array.from({ length: FOREIGN_KEYS.length * ROUNDS }, (_, i) => SEED + i);

it.each(seeds)('gives the rows that DuckDB gives (seed %i)', async (seed) => {
  const { below, one } = chooser(seed * 104729);
  const spark = await openSession({ conf: KERNEL });
  const [foreign, values] = [FOREIGN_KEYS[seed % FOREIGN_KEYS.length], one([300, 40000])];
  const draw = (count) => `bigint(pmod(hash(id, ${below(10000)}), ${count}))`;
  const orNull = (value) => one([value, `if(${draw(one([2, 20]))} = 0, NULL, ${value})`]);
  const layout = `${one(['', 'PARTITIONED BY (part)'])} CLUSTERED BY (item) SORTED BY (item) INTO 2 BUCKETS`;
  const create = (name, rows) =>
    spark.execute(`CREATE TABLE ${name} ${layout} AS SELECT id, ${orNull(draw(150))} AS item, ${orNull(draw(400))} AS ticket,
      ${orNull(foreign(draw(values)))} AS day, ${orNull(`int(${draw(50)})`)} AS shop, ${orNull(`md5(string(${draw(one([9, 1e6]))}))`)} AS text,
      ${orNull(`CAST(${draw(one([9, 1e6]))} AS DECIMAL(30, 2))`)} AS wide, ${orNull(`CAST(${draw(1000)} AS DECIMAL(7, 2))`)} AS price,
      ${orNull(`${draw(2)} = 0`)} AS flag, int(id % 3) AS part FROM range(${rows})`);
  await create('sales', 70000);
  await create('returns', 6000);
  await spark.execute(`CREATE TABLE days AS SELECT ${orNull(foreign('id'))} AS day, id AS n FROM range(${values})`);
  const days = () =>
    `(SELECT * FROM days WHERE ${one(['n % 50 = 1', 'n < 3', 'n % 3 = 0', 'n % 9 > 0', 'n < 0', `n = ${values - 1}`])})`;
  const shops = () => `(SELECT id % ${one([7, 99])} AS shop, id AS m FROM range(${one([2, 12, 50])}))`;
  const filter = () =>
    one(['true', 's.price BETWEEN 10 AND 90.5', 's.id > 69000', 's.ticket IN (3, 300)', 's.part = 1']);
  const tickets = (type) =>
    `${type} JOIN returns r ON s.item = r.item AND s.ticket = r.ticket${one(['', ' AND s.price < r.price'])}`;
  const outer = () => one(['INNER', 'LEFT', 'RIGHT', 'FULL']);
  const MEASURES =
    'count(*) AS c, count(s.day) AS days, sum(s.wide) AS wide, max(s.text) AS text, count_if(s.flag) AS flags';
  const queries = [
    `SELECT /*+ BROADCAST(d, h) */ s.item, sum(n + m) AS looked_up, ${MEASURES} FROM sales s JOIN ${days()} d USING (day)
      ${one(['INNER', 'LEFT'])} JOIN ${shops()} h USING (shop) WHERE ${filter()} GROUP BY 1`,
    `SELECT /*+ BROADCAST(d) */ s.item, ${MEASURES} FROM sales s ${one(['SEMI', 'ANTI'])} JOIN ${days()} d USING (day) GROUP BY 1`,
    `SELECT /*+ BROADCAST(h) */ * FROM (SELECT item AS shop, ${MEASURES} FROM sales s GROUP BY 1) JOIN ${shops()} h USING (shop)`,
    `SELECT /*+ BROADCAST(d) */ s.id, r.id AS other, s.text, r.wide FROM sales s ${tickets(outer())} JOIN ${days()} d ON ${one(['s', 'r'])}.day = d.day`,
  ];
  const hashed = [
    ...['INNER', 'LEFT', 'RIGHT', 'FULL'].map(
      (type) =>
        `SELECT s.part, r.flag, sum(r.id) AS ids, ${MEASURES} FROM (SELECT * FROM sales s WHERE ${one(['true', 'id < 900'])}) s ${tickets(type)} GROUP BY 1, 2`,
    ),
    `SELECT s.item, ${MEASURES} FROM sales s ${tickets(one(['SEMI', 'ANTI', 'LEFT']))} GROUP BY 1`,
    `SELECT s.item, count(r.id) AS c FROM returns s ${tickets('LEFT').replace('returns', 'sales')} GROUP BY 1`,
  ];
  for (const sql of [...queries, ...hashed]) await expectSameRows(spark, sql);
  for (const sql of hashed) {
    const names = operatorsOf(await spark.sql(sql).explanation({ analyze: true })).map(({ name }) => name);
    expect(names, sql).toContain('ShuffledHashJoin');
  }
});

it.each([
  ['ShuffledHashJoin', 'id % 100', ''],
  ['SortMergeJoin', 'id DIV 2', ''],
  ['SortMergeJoin', 'id % 100', '/*+ MERGE(b) */'],
])('uses a %s on two keys, where the files are sorted by %s %s', async (name, key, hint) => {
  const spark = await openSession({ conf: KERNEL });
  await spark.execute(
    `CREATE TABLE t CLUSTERED BY (k) SORTED BY (k) INTO 2 BUCKETS AS SELECT ${key} AS k, id FROM range(1500)`,
  );
  const sql = `SELECT ${hint} count(*) AS n FROM t a JOIN t b USING (k, id)`;
  expect(await expectSameRows(spark, sql)).toEqual([['1500']]);
  expect(operatorsOf(await spark.sql(sql).explanation({ analyze: true })).map((each) => each.name)).toContain(name);
});
