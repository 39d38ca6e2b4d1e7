import { readdirSync } from 'node:fs';
import { beforeEach, describe, expect, it, vi } from 'vitest';
import { operatorsOf } from '../support/plans.js';
import { openSession, sharedSession, tempFolder } from '../support/session.js';
import { codesIn, NO_BROADCAST, namesIn, TINY_TASKS } from './support.js';

const { spark, warehouse } = await sharedSession();
const SORTED = 'CLUSTERED BY (k) SORTED BY (k) INTO 4 BUCKETS';
for (const [name, layout, key] of [
  ['a', SORTED, 'id'],
  ['b', SORTED, 'id'],
  ['hot', SORTED, 'if(id % 10 = 0, id, 5)'],
  ['flat', '', 'id'],
  ['twice', SORTED, 'id'],
]) {
  await spark.execute(
    `CREATE TABLE ${name} USING parquet ${layout} AS SELECT ${key} AS k, hash(id) AS v FROM range(2000)`,
  );
}
await spark.execute('INSERT INTO twice SELECT * FROM a');

beforeEach(() => spark.execute('RESET'));

async function analyze(sql, conf = {}) {
  for (const [key, value] of Object.entries(conf)) spark.conf.set(key, value);
  return spark.sql(sql).explanation({ analyze: true });
}

const tasksOf = (explanation) => explanation.plan.metrics.tasks;

describe('the final plan', () => {
  it('joins bucket by bucket with a hash table, where the first plan has a merge', async () => {
    const sql = 'SELECT * FROM a JOIN b USING (k)';
    const ran = await analyze(sql, { ...NO_BROADCAST, ...TINY_TASKS });
    expect(namesIn(await spark.sql(sql).explanation())).toContain('SortMergeJoin');
    expect(namesIn(ran).filter((name) => /Join|Exchange|Sort/.test(name))).toEqual(['ShuffledHashJoin']);
    expect(ran.plan.metrics).toMatchObject({ rows: 2000, tasks: 4 });
  });

  it('coalesces small partitions, unless told not to', async () => {
    const sql = 'SELECT * FROM a JOIN b USING (k)';
    expect(tasksOf(await analyze(sql, NO_BROADCAST))).toBe(1);
    expect(tasksOf(await analyze(sql, { 'spark.sql.adaptive.coalescePartitions.enabled': 'false' }))).toBe(4);
  });

  it('hashes sorted buckets a window of keys at a time, with no sort, and does not call that a merge', async () => {
    const ran = await analyze('SELECT /*+ MERGE(a) */ * FROM a JOIN b USING (k)', {
      'spark.sql.adaptive.advisoryPartitionSizeInBytes': '1kb',
    });
    expect(namesIn(ran).filter((name) => /Join|Exchange|Sort/.test(name))).toEqual(['ShuffledHashJoin']);
    expect(ran.plan.reasons).toContain('joined a window of keys at a time');
    expect(ran.plan.metrics.rows).toBe(2000);
    expect(tasksOf(ran)).toBeGreaterThan(12);
  });

  it('does not take two sorted files in a bucket for one sorted run', async () => {
    const sql = 'SELECT /*+ MERGE(a) */ * FROM a JOIN twice USING (k)';
    for (const explanation of [await spark.sql(sql).explanation(), await analyze(sql)]) {
      expect(namesIn(explanation).filter((name) => name === 'Sort')).toHaveLength(1);
    }
  });

  it('exchanges only the unbucketed side, and measures it', async () => {
    const ran = await analyze('SELECT * FROM a JOIN flat USING (k)', {
      ...NO_BROADCAST,
      'spark.sql.adaptive.enabled': 'false',
    });
    expect(operatorsOf(ran).filter(({ name }) => name === 'Exchange')).toMatchObject([
      { detail: 'hashpartitioning(k, 4)', metrics: { rows: 2000 } },
    ]);
  });

  it('broadcasts a side that its filter makes small', async () => {
    const sql = 'SELECT * FROM a JOIN flat USING (k) WHERE flat.v % 500 = 0';
    const ran = await analyze(sql, { 'spark.sql.autoBroadcastJoinThreshold': '2kb' });
    expect(namesIn(await spark.sql(sql).explanation())).toContain('SortMergeJoin');
    expect(namesIn(ran)).toContain('BroadcastHashJoin');
    expect(codesIn(ran)).toEqual(['BROADCAST_AFTER_MEASURING']);
  });

  it.each([
    ['spark.sql.maxBroadcastTableSize', '1kb'],
    ['spark.sql.broadcastTimeout', '0'],
  ])('gives up a hinted broadcast past %s', async (key, value) => {
    const sql = 'SELECT /*+ BROADCAST(flat) */ * FROM a JOIN flat USING (k) WHERE flat.v <> 0';
    const ran = await analyze(sql, { ...NO_BROADCAST, [key]: value });
    expect(namesIn(ran).filter((name) => name.startsWith('Broadcast'))).toEqual([]);
    expect(ran.notes.find(({ code }) => code === 'BROADCAST_ABANDONED').cause).toContain(key);
    expect(ran.plan.metrics.rows).toBe(2000);
  });

  it('splits a hot key, but only where the other side may be repeated and nothing above needs the buckets', async () => {
    const conf = {
      ...NO_BROADCAST,
      ...TINY_TASKS,
      'spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes': '1kb',
      'spark.sql.adaptive.skewJoin.skewedPartitionFactor': '2',
    };
    const split = await analyze('SELECT * FROM hot LEFT JOIN a USING (k)', conf);
    expect(codesIn(split)).toEqual(['SKEW_SPLIT']);
    expect(split.plan.metrics.rows).toBe(2000);
    expect(codesIn(await analyze('SELECT * FROM hot FULL JOIN a USING (k)'))).toEqual([]);
    expect(codesIn(await analyze('SELECT k, count(*) FROM hot JOIN a USING (k) GROUP BY k'))).toEqual([]);
  });
});

describe('statistics', () => {
  const described = async () =>
    Object.fromEntries((await spark.execute('DESCRIBE EXTENDED counted k')).map(Object.values));

  it('are those of the files as they are now, or absent', async () => {
    await spark.execute('CREATE TABLE counted USING parquet AS SELECT nullif(id % 10, 0) AS k FROM range(100)');
    await spark.execute('ANALYZE TABLE counted COMPUTE STATISTICS');
    await spark.execute('ANALYZE TABLE counted COMPUTE STATISTICS FOR COLUMNS k');
    expect(await described()).toMatchObject({ min: '1', max: '9', num_nulls: '10', distinct_count: '9' });
    await spark.execute('INSERT INTO counted VALUES (77)');
    expect(await described()).toMatchObject({ max: 'NULL', distinct_count: 'NULL' });
    await expect(spark.execute('ANALYZE TABLE counted COMPUTE STATISTICS FOR COLUMNS kk')).rejects.toMatchObject({
      code: 'COLUMN_NOT_FOUND',
    });
  });
});

describe('a running query', () => {
  const ENDLESS = 'SELECT a.k, id FROM range(1000000000000) JOIN a ON id % 2000 = a.k';

  it('streams its first rows at once, and can be left', async () => {
    for await (const row of spark.sql(ENDLESS)) {
      expect(row.k).toBe(row.id % 2000n);
      break;
    }
    expect(await spark.table('a').count()).toBe(2000);
  });

  it('can be left while its other threads are calling into JavaScript', async () => {
    for (let attempt = 0; attempt < 5; attempt += 1) {
      const rows = spark.sql('SELECT id FROM range(10000000000000) WHERE hash(id) % 2 = 0').toLocalIterator();
      expect((await rows.next()).done).toBe(false);
      await rows.return();
    }
    expect(await spark.table('a').count()).toBe(2000);
  });

  it('stops when aborted, and leaves no scratch files once its session closes', async () => {
    const scratch = tempFolder();
    vi.stubEnv('TMPDIR', scratch);
    const own = await openSession({ warehouse });
    const endless = own.sql(`SELECT sum(k) FROM (${ENDLESS} WHERE v <> 0)`);
    await expect(endless.collect({ signal: AbortSignal.timeout(200) })).rejects.toMatchObject({ name: 'TimeoutError' });
    const interrupted = expect(endless.collect()).rejects.toMatchObject({ code: 'SESSION_CLOSED' });
    await own.close();
    await interrupted;
    vi.unstubAllEnvs();
    expect(readdirSync(scratch)).toEqual([]);
  });

  it('fails, rather than ends early, when its session closes beneath a stream', async () => {
    const own = await openSession({ warehouse });
    const read = async () => {
      for await (const _ of own.sql(ENDLESS)) await own.close();
    };
    await expect(read()).rejects.toMatchObject({ code: 'SESSION_CLOSED' });
  });
});
