import { describe, expect, test } from 'vitest';
import { withDescendants } from '../support/plans.js';
import { sharedSession } from '../support/session.js';
import { SETUP } from './cases.js';

const { spark } = await sharedSession({ conf: { 'spark.sql.autoBroadcastJoinThreshold': '-1' } });
for (const sql of SETUP) await spark.execute(sql);

async function planOf(sql) {
  const { plan, notes } = await spark.sql(sql).explanation();
  const operators = withDescendants(plan);
  const named = (pattern) =>
    operators.filter(({ name }) => pattern.test(name)).map(({ name, detail }) => `${name} ${detail}`);
  return {
    named,
    joins: named(/Join$|^Cartesian/),
    scan: (table) => named(/^FileScan/).find((line) => line.includes(` ${table}[`)),
    ignoredHints: notes.filter(({ code }) => code === 'HINT_IGNORED').map(({ cause }) => cause),
  };
}

const ONE_BUCKET = 'SelectedBucketsCount: 1 out of';

describe('a filter on the bucket key', () => {
  test.each([
    'SELECT * FROM (SELECT k AS key, v + 1 FROM a) WHERE key = 3',
    'SELECT * FROM (SELECT k, sum(v) FROM a GROUP BY k) WHERE k = 3',
    'SELECT * FROM (SELECT k, rank() OVER (PARTITION BY k ORDER BY v) FROM a) WHERE k = 3',
    'SELECT * FROM (SELECT k FROM b UNION SELECT k FROM a) WHERE k = 3',
    'SELECT * FROM (SELECT k, explode(array(v, 1)) FROM a) WHERE k = 3',
    'SELECT * FROM a WHERE k = 3L',
    'SELECT * FROM a WHERE k IN (3.0, 4.5, 3000000000)',
    'SELECT * FROM a WHERE NOT (k <> 3 OR v > 1)',
    'SELECT * FROM b JOIN a ON a.k = b.k WHERE b.k = 3',
    'SELECT * FROM b LEFT JOIN a ON a.k = b.k WHERE b.k = 3',
    'SELECT * FROM a JOIN b ON a.k = b.k JOIN c ON b.k = c.k WHERE c.k = 3',
    'SELECT * FROM a, b WHERE (a.k = 3 AND w = 1) OR (a.k = 3 AND v = w)',
  ])('reaches the scan in %s', async (sql) => {
    expect((await planOf(sql)).scan('a')).toContain(ONE_BUCKET);
  });

  test.each([
    'SELECT * FROM (SELECT k FROM a LIMIT 5) WHERE k = 3',
    'SELECT * FROM (SELECT k, rank() OVER (PARTITION BY v ORDER BY k) FROM a) WHERE k = 3',
    'SELECT * FROM a LEFT JOIN b ON a.k = b.k AND b.k = 3',
    'SELECT * FROM a LEFT ANTI JOIN b ON a.k = b.k AND a.k = 3',
    'SELECT * FROM b WHERE k = 3 AND k NOT IN (SELECT k FROM a)',
  ])('stays away from the scan in %s', async (sql) => {
    expect((await planOf(sql)).scan('a')).not.toContain(ONE_BUCKET);
  });
});

test('a filter that can fail is not copied to the other side of a join', async () => {
  const rows = await spark.execute('SELECT DISTINCT a.k FROM b JOIN a ON a.k = b.k WHERE 6 / b.k = 2');
  expect(rows).toEqual([{ k: 3 }]);
});

test.each([
  ['SELECT * FROM a LEFT JOIN b USING (k) WHERE w > 0', ['Inner']],
  ['SELECT * FROM a FULL JOIN b ON a.k = b.k WHERE v > 0', ['LeftOuter']],
  ['SELECT * FROM a LEFT JOIN b USING (k) JOIN c ON c.x = b.w', ['Inner', 'Inner']],
  ['SELECT * FROM a LEFT JOIN b USING (k) WHERE coalesce(w, 1) > 0', ['LeftOuter']],
  ['SELECT * FROM a LEFT JOIN b USING (k) WHERE w > 0 OR v > 0', ['LeftOuter']],
  ['SELECT * FROM a, c, b WHERE a.k = b.k AND c.x = b.w', ['Inner', 'Inner']],
  ['SELECT * FROM a, b WHERE (a.k = b.k AND v = 0) OR (a.k = b.k AND w = 1)', ['Inner']],
  ['SELECT * FROM a WHERE k IN (SELECT k FROM b WHERE b.s = a.s)', ['LeftSemi']],
  ['SELECT * FROM a WHERE NOT EXISTS (SELECT 1 FROM b WHERE b.k = a.k AND w > v)', ['LeftAnti']],
  ['SELECT * FROM a WHERE (SELECT count(*) FROM b WHERE b.k = a.k) BETWEEN 0 AND 1', ['LeftOuter']],
  ['SELECT * FROM a, LATERAL explode(array(k, v))', []],
])('%s has the equi-joins %j', async (sql, types) => {
  const { joins } = await planOf(sql);
  expect(joins).toEqual(types.map((type) => expect.stringMatching(new RegExp(`^SortMergeJoin .*\\b${type}\\b`))));
});

test('a scan reads only the columns that are used', async () => {
  const plan = await planOf(
    'SELECT v FROM (SELECT *, upper(s) AS u FROM a) t WHERE EXISTS (SELECT * FROM b WHERE b.k = t.k)',
  );
  expect([plan.scan('a'), plan.scan('b')]).toEqual([
    expect.stringContaining('a[k, v]'),
    expect.stringContaining('b[k]'),
  ]);
  expect((await planOf('SELECT count(*) FROM (SELECT * FROM e)')).scan('e')).toContain('e[]');
});

test('a sort is kept only where its order is seen', async () => {
  expect((await planOf('SELECT max(v) FROM (SELECT * FROM a ORDER BY s)')).named(/^Sort$/)).toEqual([]);
  const [{ first }] = await spark.execute('SELECT first(v) AS first FROM (SELECT * FROM a ORDER BY v DESC)');
  expect(first).toBe(4);
});

describe('a hint', () => {
  test.each([
    'SELECT * FROM a JOIN (SELECT /*+ BROADCAST(b) */ k, count(*) FROM b WHERE w > 0 GROUP BY k LIMIT 5) USING (k)',
    'SELECT /*+ MAPJOIN(T) */ * FROM a JOIN b t USING (k)',
    'SELECT * FROM a WHERE k IN (SELECT /*+ BROADCAST(b) */ k FROM b)',
    'WITH small AS (TABLE b) SELECT /*+ BROADCAST(small) */ * FROM a JOIN small USING (k)',
  ])('reaches the join in %s', async (sql) => {
    const { joins, ignoredHints } = await planOf(sql);
    expect({ joins, ignoredHints }).toEqual({
      joins: [expect.stringMatching(/^BroadcastHashJoin .*BuildRight/)],
      ignoredHints: [],
    });
  });

  test.each([
    ['SELECT /*+ BROADCAST(b) */ * FROM a JOIN b t USING (k)', 'no relation in its FROM clause is called b'],
    ['SELECT /*+ BRODCAST(b) */ * FROM a JOIN b USING (k)', 'no such hint'],
    ['SELECT /*+ BROADCAST(b) */ * FROM b', 'not a side of a join'],
    ['SELECT /*+ MERGE(b), BROADCAST(b) */ * FROM a JOIN b USING (k)', 'also has the hint MERGE'],
  ])('is reported as ignored in %s', async (sql, reason) => {
    expect((await planOf(sql)).ignoredHints).toEqual([expect.stringContaining(reason)]);
  });
});
