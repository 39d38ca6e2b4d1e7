import { expect, it } from 'vitest';
import { operatorsOf } from '../support/plans.js';
import { openSession, sharedSession } from '../support/session.js';
import { NO_BROADCAST, TINY_TASKS } from './support.js';

const { spark } = await sharedSession({
  conf: { ...NO_BROADCAST, ...TINY_TASKS, 'unshuffle.kernel.enabled': 'false' },
});
for (const name of ['a', 'b']) {
  await spark.execute(`CREATE TABLE ${name} CLUSTERED BY (k) SORTED BY (k) INTO 2 BUCKETS
    AS SELECT id AS k, id % 7 AS v FROM range(3000)`);
}

it.each([
  ['SELECT * FROM a JOIN b USING (k)', ['ShuffledHashJoin HASH_JOIN']],
  ['SELECT /*+ BROADCAST(b) */ * FROM a JOIN b USING (k)', ['BroadcastHashJoin HASH_JOIN']],
  ['SELECT * FROM a, range(2)', ['CartesianProduct CROSS_PRODUCT']],
  [
    'SELECT /*+ BROADCAST(r) */ * FROM a JOIN range(9) r ON a.k + r.id = 3',
    ['BroadcastNestedLoopJoin BLOCKWISE_NL_JOIN'],
  ],
  [
    'SELECT /*+ BROADCAST(b) */ * FROM a JOIN b ON a.k > b.k AND a.k < b.k + 3 JOIN range(5) r ON r.id = a.v',
    ['ShuffledHashJoin HASH_JOIN', 'BroadcastRangeJoin IE_JOIN'],
  ],
  [
    'SELECT sum(k) OVER (PARTITION BY v), rank() OVER (PARTITION BY k % 3 ORDER BY k) FROM a',
    ['Window WINDOW', 'HashAggregate HASH_GROUP_BY'],
  ],
  ['SELECT * FROM range(9) ORDER BY -id', ['Sort ORDER_BY']],
  ['SELECT * FROM a JOIN b USING (k) WHERE a.v = 100', ['OptimizedAway undefined']],
])('names what DuckDB ran for %s', async (sql, expected) => {
  const ran = operatorsOf(await spark.sql(sql).explanation({ analyze: true }));
  const named = ran.filter(({ name }) => !/Exchange|Scan|^Range$|Filter|Project/.test(name));
  expect(named.map(({ name, duckdb }) => `${name} ${duckdb}`)).toEqual(expected);
});

it("gives each stage its executor, and leaves the first plan as Spark's", async () => {
  const sql = 'SELECT a.v, count(*) FROM a JOIN b USING (k) GROUP BY 1';
  const [{ plan }] = await spark.execute(`EXPLAIN ANALYZE ${sql}`);
  expect(plan.match(/tasks: \d+, time: \d+ ms, executor: duckdb/g)).toHaveLength(2);
  expect(plan).toContain('-- by bucket');
  const [{ plan: first }] = await spark.execute(`EXPLAIN ${sql}`);
  expect(first).toContain('SortMergeJoin');
  expect(first).not.toMatch(/executor|DuckDB/);
});

it.each([
  [1_000_000, 'abcdefghijklmnopqrstuvwxyz'],
  [100_000, 'x'.repeat(1000)],
])('joins %i rows, most with one key, in a budget that cannot hold them', async (rows, pad) => {
  const small = await openSession({ memory: '64MB' });
  await small.execute(`CREATE TEMP VIEW big AS SELECT id, concat('${pad}', id) AS pad FROM range(${rows})`);
  const counted = await small.execute(`SELECT /*+ MERGE(b) */ count(a.pad) AS n
    FROM big a JOIN big b ON (CASE WHEN a.id % 10 = 0 THEN a.id ELSE 1 END) = b.id`);
  expect(counted).toEqual([{ n: BigInt(rows) }]);
});
