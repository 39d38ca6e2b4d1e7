import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { beforeEach, describe, expect, it } from 'vitest';
import { operatorsOf } from '../support/plans.js';
import { sorted } from '../support/rows.js';
import { sharedSession } from '../support/session.js';
import { NO_BROADCAST, namesIn, TINY_TASKS } from './support.js';

const { spark, folder } = await sharedSession();

/** The sides share some days and not others, and both have NULL in every key. */
const ROWS = {
  a: `SELECT int(nullif(id % 11, 10)) k, int(id) v, int(nullif(id % 5, 4)) day, nullif(elt(int(id % 3) + 1, 'a/b', 'é =', '-'), '-') zone FROM range(120)`,
  b: `SELECT int(nullif(id % 9, 8)) k, int(id) v, bigint(nullif(id % 4 + 2, 5)) day, nullif(elt(int(id % 3) + 1, 'a/b', 'A/B', '-'), '-') zone FROM range(70)`,
};
const LAYOUTS = {
  day: 'USING parquet PARTITIONED BY (day)',
  day_zone: 'USING parquet PARTITIONED BY (day, zone)',
  zone_day: 'USING delta PARTITIONED BY (zone, day)',
  day_4: 'USING parquet PARTITIONED BY (day) CLUSTERED BY (k) SORTED BY (k) INTO 4 BUCKETS',
  day_6: 'USING parquet PARTITIONED BY (day) CLUSTERED BY (k) INTO 6 BUCKETS',
  flat: 'USING parquet',
};
for (const [side, rows] of Object.entries(ROWS)) {
  for (const [layout, clause] of Object.entries(LAYOUTS))
    await spark.execute(`CREATE TABLE ${side}_${layout} ${clause} AS ${rows}`);
  await spark.sql(rows).write.partitionBy('day').json(join(folder, side));
  await spark.read
    .schema(`k INT, v INT, zone STRING, day ${side === 'a' ? 'INT' : 'BIGINT'}`)
    .json(join(folder, side))
    .createOrReplaceTempView(`${side}_json`);
}

async function use(settings) {
  await spark.execute('RESET');
  for (const [key, value] of Object.entries({ ...NO_BROADCAST, ...settings })) spark.conf.set(key, value);
}
beforeEach(() => use({}));

const A_TASK_EACH = { 'spark.sql.adaptive.coalescePartitions.enabled': 'false' };
const ran = (sql) => spark.sql(sql).explanation({ analyze: true });
const exchanges = async (sql) =>
  namesIn(await spark.sql(sql).explanation()).filter((name) => name === 'Exchange').length;

describe('the plan', () => {
  it.each([
    ...['INNER', 'LEFT', 'RIGHT', 'FULL', 'SEMI', 'ANTI'].map((type) => [
      0,
      `* FROM a_day ${type} JOIN b_day USING (day, k)`,
    ]),
    [0, '* FROM a_json JOIN b_zone_day USING (day)'],
    [0, '* FROM a_day a JOIN b_day b ON a.day <=> b.day'],
    [0, '* FROM a_day_4 JOIN b_day USING (k, day)'],
    [0, 'zone, count(*) FROM a_day_zone JOIN b_zone_day USING (day, zone) GROUP BY zone'],
    [0, 'day, median(v) FROM a_day GROUP BY day'],
    [0, 'rank() OVER (PARTITION BY k, zone ORDER BY v) FROM a_zone_day'],
    [0, 'day, k FROM a_day UNION SELECT day, k FROM b_day_4'],
    [1, 'zone, count(*) FROM a_day_zone JOIN b_day USING (day, zone) GROUP BY zone'],
    [1, 'b.day, count(*) FROM a_day a LEFT JOIN b_day b ON a.day = b.day GROUP BY b.day'],
    [1, 'day, count(*) FROM a_day GROUP BY ROLLUP (day)'],
    [2, '* FROM a_day JOIN b_day USING (k)'],
    [2, '* FROM a_day JOIN b_flat USING (day)'],
    [2, '* FROM a_day a JOIN b_day b ON a.day + 1 = b.day'],
    [2, '* FROM a_day a JOIN b_day b ON a.day = b.k AND a.k = b.day'],
    [2, '* FROM a_day a JOIN b_day b ON a.day = try_cast(b.day AS TINYINT)'],
    [2, '* FROM a_day_zone a JOIN b_day b ON a.zone = b.day'],
  ])('has %i exchanges for SELECT %s', async (count, sql) => {
    const { plan } = await spark.sql(`SELECT ${sql}`).explanation();
    const hashed = operatorsOf({ plan }).filter(({ name, detail }) => name === 'Exchange' && detail.startsWith('hash'));
    expect(hashed).toHaveLength(count);
  });

  it.each([
    ['spark.sql.sources.v2.bucketing.enabled', 'false'],
    ['spark.sql.requireAllClusterKeysForCoPartition', 'true'],
  ])('shuffles when %s is %s', async (key, value) => {
    await use({ [key]: value });
    expect(await exchanges('SELECT * FROM a_day JOIN b_day USING (day, k)')).toBe(2);
  });

  it('tells the side with no folders that it could have them', async () => {
    const { notes } = await spark.sql('SELECT * FROM a_day JOIN a_flat USING (day)').explanation();
    expect(notes.find(({ table }) => table === 'a_flat').fix).toContain('partition a_flat by day, like a_day');
  });
});

describe('the tasks', () => {
  it('are one for each folder that either side has', async () => {
    await use(A_TASK_EACH);
    const { plan } = await ran('SELECT * FROM a_day FULL JOIN b_day USING (day)');
    expect(plan).toMatchObject({ metrics: { tasks: 6 }, reasons: ['by folder, as coalescing is off'] });
  });

  it('are one for each folder of each group of buckets, on the kernel', async () => {
    await use({ ...A_TASK_EACH, 'unshuffle.kernel.minRows': 0 });
    const { plan } = await ran('SELECT * FROM a_day_4 JOIN b_day_6 USING (day, k)');
    expect(plan.metrics.executors).toEqual([{ name: 'kernel', tasks: 12 }]);
  });

  it('are whole buckets for a writer of those buckets', async () => {
    await use({ ...A_TASK_EACH, 'unshuffle.kernel.minRows': 0 });
    const joined = 'SELECT k, a.v, day FROM a_day_4 a JOIN a_day_4 b USING (k, day)';
    await spark.execute(`CREATE TABLE written USING parquet CLUSTERED BY (k) INTO 4 BUCKETS AS ${joined}`);
    const rows = async (sql) => sorted(await spark.sql(sql).collect());
    expect(await rows('SELECT * FROM written WHERE k = 3')).toEqual(await rows(`${joined} WHERE k = 3`));
    expect((await spark.sql('DESCRIBE DETAIL written').collect())[0].numFiles).toBeLessThanOrEqual(4);
  });
});

it.each([
  ['INT', ['1', '01', '2'], 'BIGINT', ['001', '3'], 2],
  ['INT', ['1', '10'], 'DECIMAL(14,2)', ['1.00', '1.0', '10', '0.10'], 3],
  ['DECIMAL(5,1)', ['1.5', '15'], 'DECIMAL(8,3)', ['1.500', '0.015'], 1],
  ['DOUBLE', ['0.0', 'NaN', '1e1'], 'DOUBLE', ['-0.0', 'NaN', '10.0'], 3],
  ['STRING', ['a%2Fb', 'null', '01'], 'STRING', ['a%2fb', '__HIVE_DEFAULT_PARTITION__', '1'], 1],
  ['STRING', ['01', '1', '2', '__HIVE_DEFAULT_PARTITION__'], 'INT', ['1', '3'], 2],
  ['DATE', ['2026-01-05', '2026-01-07'], 'STRING', ['2026-1-5', '2026-01-05'], 2],
  ['DATE', ['2026-01-05'], 'DATE', ['2026-1-5', '2026-01-06'], 1],
])('matches %s folders %j with %s folders %j', async (leftType, left, rightType, right, matches) => {
  await use(A_TASK_EACH);
  const read = (name, type, values) => {
    const root = join(folder, `${name} ${leftType} ${rightType}`);
    for (const value of values) {
      mkdirSync(join(root, `p=${value}`), { recursive: true });
      writeFileSync(join(root, `p=${value}`, 'rows.csv'), '1\n');
    }
    return spark.read.schema(`v INT, p ${type}`).csv(root).createOrReplaceTempView(name);
  };
  await read('l', leftType, left);
  await read('r', rightType, right);
  const explanation = await ran('SELECT * FROM l JOIN r ON l.p = r.p');
  expect(namesIn(explanation)).not.toContain('Exchange');
  expect(explanation.plan.metrics.tasks).toBeGreaterThan(1);
  expect(explanation.plan.metrics.rows).toBe(matches);
});

it('gives the rows of the plain query on tables with no layout', async () => {
  const layout = fc.constantFrom(...Object.keys(LAYOUTS), 'json');
  const cases = fc.record({
    layouts: fc.tuple(layout, layout, layout),
    type: fc.constantFrom('INNER', 'LEFT', 'RIGHT', 'FULL', 'SEMI', 'ANTI'),
    on: fc.subarray(['a.k = b.k', 'a.zone = b.zone', 'a.zone <=> b.zone', 'a.v < b.v', 'b.day > 2'], { maxLength: 2 }),
    day: fc.constantFrom('a.day = b.day', 'b.day = a.day', 'a.day <=> b.day', 'a.day = b.k'),
    hint: fc.constantFrom('', '', '', '/*+ MERGE(a) */', '/*+ SHUFFLE_HASH(b) */', '/*+ BROADCAST(b) */'),
    top: fc.constantFrom(
      'SELECT * FROM j',
      'SELECT day, count(*), sum(v) FROM j GROUP BY day',
      'SELECT other, count(*) FROM j GROUP BY other',
      'SELECT k, count(DISTINCT day) FROM j GROUP BY k',
      'SELECT zone, day, median(v) FROM j GROUP BY zone, day',
      'SELECT v, sum(v) OVER (PARTITION BY day), count(*) OVER (PARTITION BY k, day) FROM j',
      'SELECT g.*, c.v FROM (SELECT day, count(*) FROM j GROUP BY day) g FULL JOIN $c c ON g.day = c.day',
      'SELECT day, k, count(*) FROM (SELECT day, k FROM j UNION ALL SELECT day, k FROM $c) GROUP BY day, k',
      'SELECT count(*), sum(c.v) FROM j JOIN $c c ON j.k = c.k AND j.zone = c.zone',
    ),
    settings: fc.constantFrom(
      A_TASK_EACH,
      TINY_TASKS,
      { ...TINY_TASKS, 'spark.sql.adaptive.enabled': 'false' },
      {
        ...TINY_TASKS,
        'spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes': '100b',
        'spark.sql.adaptive.skewJoin.skewedPartitionFactor': '1',
      },
    ),
    onKernel: fc.boolean(),
  });
  const seen = new Set();
  const check = async ({ layouts, type, on, day, hint, top, settings, onKernel }) => {
    const other = type === 'SEMI' || type === 'ANTI' ? 'a.day' : 'b.day';
    const query = ([a, b, c], hints) => {
      const from = `a_${a} a ${type} JOIN b_${b} b ON ${[day, ...on].join(' AND ')}`;
      const joined = `SELECT ${hints} a.k, a.v, a.day, a.zone, ${other} AS other FROM ${from}`;
      return spark.sql(`WITH j AS (${joined}) ${top.replace('$c', `b_${c}`)}`);
    };
    await use({});
    const expected = sorted(await query(['flat', 'flat', 'flat'], '').collect());
    await use({ ...settings, ...(onKernel && { 'unshuffle.kernel.minRows': 0 }) });
    expect(sorted(await query(layouts, hint).collect())).toEqual(expected);
    if (seen.has('by folder') && seen.has('kernel')) return;
    for (const { reasons = [], metrics } of operatorsOf(await query(layouts, hint).explanation({ analyze: true })))
      for (const text of [...reasons, ...(metrics?.executors ?? []).map(({ name }) => name)])
        seen.add(text.split(',')[0]);
  };
  await fc.assert(fc.asyncProperty(cases, check), {
    seed: Number(process.env.SEED ?? 2026),
    numRuns: Number(process.env.RUNS ?? 60),
    endOnFailure: true,
  });
  expect([...seen]).toEqual(expect.arrayContaining(['by folder', 'kernel']));
}, 600_000);
