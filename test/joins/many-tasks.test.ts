import { expect, it } from 'vitest';
import { sharedSession } from '../support/session.js';
import { codesIn, NO_BROADCAST, namesIn, scanOf, TINY_TASKS } from './support.js';

const SPLIT_ANY_SKEW = { 'spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes': '100b' };
const { spark } = await sharedSession({ conf: { ...NO_BROADCAST, ...TINY_TASKS, ...SPLIT_ANY_SKEW } });
for (const [name, layout, rows] of [
  ['hot', 'CLUSTERED BY (k) INTO 4 BUCKETS', 'SELECT if(id < 500, 1, id % 20) AS k FROM range(540)'],
  ['even', 'CLUSTERED BY (k) INTO 4 BUCKETS', 'SELECT id AS k FROM range(20)'],
  ['odd', 'CLUSTERED BY (k) INTO 3 BUCKETS', 'SELECT id AS k FROM range(20)'],
  ['daily', 'PARTITIONED BY (day)', 'SELECT id, nullif(id % 5, 0) AS day FROM range(50)'],
]) {
  await spark.execute(`CREATE TABLE ${name} USING parquet ${layout} AS ${rows}`);
}

const ran = (sql) => spark.sql(sql).explanation({ analyze: true });

it('splits a skewed join only if the other side is the same in every piece', async () => {
  const joinedTo = (value) => `SELECT u FROM hot JOIN (SELECT k, ${value} AS u FROM even) USING (k)`;
  expect(codesIn(await ran(joinedTo('k + 1')))).toContain('SKEW_SPLIT');
  expect(new Set((await spark.execute(joinedTo('uuid()'))).map(({ u }) => u)).size).toBe(20);
});

it('groups a union bucket by bucket only if the buckets are alike', async () => {
  const unitedWith = (table) => `SELECT k FROM hot UNION SELECT k FROM ${table}`;
  expect(namesIn(await ran(unitedWith('even')))).not.toContain('Exchange');
  expect(namesIn(await ran(unitedWith('odd')))).toContain('Exchange');
  for (const table of ['even', 'odd']) expect(await spark.execute(unitedWith(table))).toHaveLength(20);
});

it('prunes partitions by a key that is computed from them', async () => {
  const sql = 'SELECT /*+ BROADCAST(r) */ daily.id FROM daily JOIN range(2) r ON coalesce(day, 0) = r.id';
  expect(scanOf(await ran(sql), 'daily').metrics.files).toBe(2);
  expect(await spark.execute(sql)).toHaveLength(20);
});

it('does not prune by a computed key beneath an outer join, whose NULLs it could match', async () => {
  const padded = 'SELECT day FROM even LEFT JOIN daily ON k = id';
  const sql = `SELECT /*+ BROADCAST(r) */ day FROM (${padded}) JOIN range(1) r ON coalesce(day, 0) = r.id`;
  expect(await spark.execute(sql)).toHaveLength(4);
});
