import { col, lit } from 'unshuffle';
import { expect, test } from 'vitest';
import { sharedSession } from '../support/session.js';

const { spark } = await sharedSession();
const times = (count, make) => Array.from({ length: count }, (_, i) => make(i));
const repeat = (count, start, step) => times(count, (i) => i).reduce(step, start);

test.each([
  ['parentheses', `SELECT ${'('.repeat(50_000)}1${')'.repeat(50_000)}`],
  ['CASE', `SELECT ${'CASE WHEN true THEN '.repeat(20_000)}1${' END'.repeat(20_000)}`],
  ['a sum', `SELECT 1${' + 1'.repeat(20_000)}`],
  ['NOT', `SELECT ${'NOT '.repeat(20_000)}true`],
  ['a type', `SELECT NULL::${'ARRAY<'.repeat(300)}INT${'>'.repeat(300)}`],
  ['joins', `SELECT 1 FROM t${', t'.repeat(5000)}`],
])('too deep a nest of %s is refused', async (_, text) => {
  await expect(spark.execute(text)).rejects.toMatchObject({ code: 'QUERY_TOO_DEEP' });
});

test('too many tokens, grouping sets or copies of a part are refused', async () => {
  const tooLarge = { code: 'QUERY_TOO_LARGE' };
  await expect(spark.execute(`SELECT 1${',1'.repeat(500_000)}`)).rejects.toMatchObject(tooLarge);
  await expect(spark.execute(`SELECT 1 GROUP BY CUBE(${times(40, (i) => `c${i}`)})`)).rejects.toMatchObject(tooLarge);
  const doubled = repeat(60, lit(1), (column) => column.plus(column));
  expect(() => spark.range(1).select(doubled)).toThrow(expect.objectContaining(tooLarge));
});

test('a DataFrame that grows too deep is refused as it is built', () => {
  const grow = () => repeat(1000, spark.range(1), (frame) => frame.filter('id > 0'));
  expect(grow).toThrow(expect.objectContaining({ code: 'QUERY_TOO_DEEP' }));
});

test.each([
  ['a sum', `SELECT id${' + id'.repeat(239)} AS n FROM range(1, 2)`, 240n],
  ['subqueries', `${'SELECT n + 1 AS n FROM ('.repeat(100)}SELECT id AS n FROM range(1)${') t'.repeat(100)}`, 100n],
  ['OR', `SELECT count(*) AS n FROM range(10) WHERE ${times(1000, (i) => `id = ${i * 2}`).join(' OR ')}`, 5n],
  ['||', `SELECT length(${times(1000, () => 'id').join(' || ')}) AS n FROM range(1)`, 1000],
  ['UNION ALL', `SELECT count(*) AS n FROM (${times(300, (i) => `SELECT ${i}`).join(' UNION ALL ')})`, 300n],
])('a long chain of %s within the limits runs', async (_, text, n) => {
  expect(await spark.execute(text)).toEqual([{ n }]);
});

test('hundreds of withColumn calls run', async () => {
  const frame = repeat(600, spark.range(1), (rows) => rows.withColumn('id', col('id').plus(1)));
  expect(await frame.collect()).toEqual([{ id: 600n }]);
});

test('long chains of union and or, built one at a time, run', async () => {
  const all = times(300, (i) => spark.range(i, i + 1)).reduce((a, b) => a.union(b));
  const even = times(1000, (i) => col('id').eq(i * 2)).reduce((a, b) => a.or(b));
  expect(await all.count()).toBe(300);
  expect(await spark.range(10).filter(even).count()).toBe(5);
});
