import { beforeEach, expect, it } from 'vitest';
import { sharedSession } from '../support/session.js';
import { codesIn, NO_BROADCAST } from './support.js';

const { spark } = await sharedSession();
const ROWS = 'SELECT id AS k, id % 5 AS g, id % 3 AS day FROM range(50)';
for (const [name, layout, rows = ROWS] of [
  ['a', 'CLUSTERED BY (k) INTO 8 BUCKETS'],
  ['twin', 'CLUSTERED BY (k) INTO 8 BUCKETS'],
  ['twelve', 'CLUSTERED BY (k) INTO 12 BUCKETS'],
  ['seven', 'CLUSTERED BY (k) INTO 7 BUCKETS'],
  ['narrow', 'CLUSTERED BY (k) INTO 8 BUCKETS', 'SELECT CAST(id AS INT) AS k FROM range(50)'],
  ['k_g', 'CLUSTERED BY (k, g) INTO 8 BUCKETS'],
  ['g_k', 'CLUSTERED BY (g, k) INTO 8 BUCKETS'],
  ['daily', 'PARTITIONED BY (day)'],
  ['flat', ''],
]) {
  await spark.execute(`CREATE TABLE ${name} USING parquet ${layout} AS ${rows}`);
}

beforeEach(async () => {
  await spark.execute('RESET');
  for (const [key, value] of Object.entries(NO_BROADCAST)) spark.conf.set(key, value);
});

it.each([
  'SELECT * FROM a JOIN twin USING (k)',
  'SELECT * FROM a JOIN twelve USING (k)',
  'SELECT * FROM a JOIN twin USING (k, g)',
  'SELECT * FROM (SELECT k AS renamed, count(*) FROM a GROUP BY k) JOIN twin ON renamed = k JOIN a USING (k)',
  'SELECT DISTINCT k, rank() OVER (PARTITION BY k ORDER BY g) FROM a',
  'SELECT * FROM daily WHERE day = 1',
])('has no shuffle and no note for %s', async (sql) => {
  expect(await spark.sql(sql).explanation()).toMatchObject({ joinShuffles: 0, notes: [] });
});

it.each([
  [
    'a JOIN flat USING (k)',
    ['NOT_BUCKETED'],
    /flat is shuffled because it is not bucketed.*by k into 8 buckets, like a/,
  ],
  ['a JOIN seven USING (k)', ['BUCKET_COUNT_MISMATCH'], /seven .* has 7 buckets while a has 8/],
  ['a JOIN narrow USING (k)', ['BUCKET_KEY_TYPE_MISMATCH'], /k is INT while a.k is BIGINT/],
  ['a JOIN twin ON a.k = twin.g', ['BUCKETED_ON_OTHER_COLUMNS'], /bucketed by k but joined on g/],
  ['a JOIN k_g USING (k)', ['JOIN_ON_SOME_BUCKET_COLUMNS'], /leaves out g/],
  ['k_g JOIN g_k USING (k, g)', ['BUCKET_KEY_ORDER_MISMATCH'], /\(g, k\) while k_g is bucketed by \(k, g\)/],
  ['a JOIN twin ON a.k = twin.k + 1', ['JOIN_KEY_IS_EXPRESSION'], /computed/],
  ['a FULL JOIN twin ON a.k = twin.k LEFT JOIN twelve ON a.k = twelve.k', ['LAYOUT_LOST'], /lost in a full join/],
  ['(SELECT g, count(*) FROM a GROUP BY g)', ['BUCKETING_UNUSED'], /grouping by g/],
  ['daily WHERE g = 1', ['PARTITIONS_NOT_PRUNED'], /Filter on day/],
  ['a, flat', ['CARTESIAN_JOIN'], /no condition/],
  ['range(100000) x JOIN range(100000) y ON x.id < y.id', ['LARGE_NON_EQUI_JOIN'], /no equality/],
  [
    '(SELECT /*+ BROADCAST(a) */ a.* FROM a LEFT JOIN twin USING (k))',
    ['HINT_IGNORED'],
    /left join cannot broadcast its left side/,
  ],
  [
    '(SELECT /*+ MERGE(a), BROADCAST(twin) */ a.* FROM a JOIN twin USING (k))',
    ['HINT_IGNORED'],
    /other side comes first/,
  ],
  ['(SELECT /*+ BROADCAST(nobody) */ * FROM a)', ['HINT_IGNORED'], /nobody/],
])('says why, and what to do, for %s', async (from, codes, words) => {
  const explanation = await spark.sql(`SELECT * FROM ${from}`).explanation();
  expect(codesIn(explanation)).toEqual(codes);
  expect(`${explanation.notes[0].cause} ${explanation.notes[0].fix}`).toMatch(words);
});

it.each([
  ['spark.sql.sources.bucketing.enabled', 'false', 'BUCKETING_DISABLED'],
  ['spark.sql.requireAllClusterKeysForCoPartition', 'true', 'EXTRA_JOIN_KEYS'],
])('names %s when it causes the shuffle', async (key, value, code) => {
  spark.conf.set(key, value);
  const explanation = await spark.sql('SELECT * FROM a JOIN twin USING (k, g)').explanation();
  expect(explanation.joinShuffles).toBe(2);
  expect(codesIn(explanation)).toEqual([code, code]);
  expect(explanation.notes[0].fix).toContain(key);
});

it('prints one operator a line, then the notes, whatever a value holds', async () => {
  const [{ plan }] = await spark.execute(
    "EXPLAIN SELECT * FROM a JOIN flat USING (k) WHERE CAST(a.g AS STRING) <> 'x\\nExchange'",
  );
  expect(plan.match(/^[ :+-]*Exchange/gm)).toHaveLength(1);
  expect(plan).toMatch(/FileScan parquet a\[.*SelectedBucketsCount: 8 out of 8/);
  expect(plan).toMatch(/\n\nnote: flat is shuffled/);
});
