import { describe, expect, it } from 'vitest';
import { broadcastCandidate } from '../../src/physical/adaptive/broadcast.js';
import { bucketJoinsFirst } from '../../src/physical/adaptive/bucket-joins-first.js';
import { joinMethod } from '../../src/physical/kernel/order.js';
import { childrenOf } from '../../src/physical/plan.js';
import { planPhysical } from '../../src/physical/planner.js';
import { nestLookups, sinkLookups } from '../../src/physical/stages/lookups.js';
import { planTasks } from '../../src/physical/stages/ready.js';
import { allOf, predicate } from '../../src/plan/expression-tree.js';
import { expectSameRows } from '../kernel/support.js';
import { operatorsOf } from '../support/plans.js';
import { sorted } from '../support/rows.js';
import { sharedSession } from '../support/session.js';
import { even, factsOf, filtered, graphOf, join, MB, ROW_BYTES, table } from './planning.js';

const BROADCASTS = { conf: { 'spark.sql.autoBroadcastJoinThreshold': '1mb' } };
const KERNEL = { 'unshuffle.kernel.enabled': 'true' };
const upTo = (max) => ({ min: 1n, max: BigInt(max) });
const named = (name, scan) => ({ ...scan, source: { ...scan.source, name } });
const fact = (name, values = 1000) => named(name, even(800, 8, { bounds: { v: upTo(values) } }));
const small = (name, rows, keys = rows) =>
  named(name, table([(rows * ROW_BYTES) / MB], { flat: true, bounds: { k: upTo(keys) } }));
/** Joins on the `v` of one table and the `k` of another. */
const lookUp = (left, from, right, more = {}) =>
  join(left, right, { condition: predicate('=', from.output[1], right.output[0]), ...more });

function shapeOf(plan) {
  if (plan.kind === 'scan') return plan.origin.source.name;
  const children = childrenOf(plan).map(shapeOf);
  return plan.kind === 'join' ? `(${children.join(' ')})` : children[0];
}

function shapeAfter(rule, plan) {
  const physical = planPhysical(plan, factsOf(BROADCASTS));
  const changed = rule(physical);
  expect(changed.output).toEqual(physical.output);
  return shapeOf(changed);
}

describe("a task's lookups", () => {
  const [a, b] = [fact('a'), fact('b')];

  it.each([
    ['((a d) b)', lookUp(join(a, b), a, small('d', 100))],
    ['(a (b d))', lookUp(join(a, b), b, small('d', 100), { type: 'semi' })],
    ['((a d) b)', lookUp(join(a, b, { type: 'anti' }), a, small('d', 100))],
    ['((a e) d)', lookUp(lookUp(a, a, small('d', 100)), a, small('e', 10))],
    ['((a d) e)', lookUp(lookUp(a, a, small('d', 10)), a, small('e', 100))],
    ['((a b) d)', lookUp(join(a, b), a, small('d', 900))],
    ['((a b) d)', lookUp(join(a, b, { type: 'left' }), b, small('d', 100))],
    ['((a b) d)', lookUp(join(a, b, { type: 'full' }), a, small('d', 100))],
    ['((a b) d)', lookUp(join(a, b), a, small('d', 100), { type: 'left' })],
    ['((a b) d)', lookUp(join(a, b), a, small('d', 100), { rightHint: 'broadcast' })],
  ])('come first where they drop most rows, and no rows are padded: %s, case %#', (shape, plan) => {
    expect(shapeAfter(sinkLookups, plan)).toBe(shape);
  });

  it('stay above a join that spares their condition an error', () => {
    const d = small('d', 100);
    const quotient = { kind: 'call', name: 'div', args: [d.output[1], a.output[1]], type: a.output[1].type };
    const condition = allOf([predicate('=', a.output[1], d.output[0]), predicate('>', quotient, a.output[0])]);
    expect(shapeAfter(sinkLookups, join(join(a, b), d, { condition }))).toBe('((a b) d)');
  });

  const d = small('d', 1000);
  it.each([
    ['a smaller table', '((a (d e)) b)', small('e', 10), {}],
    ['keys that must repeat', '(((a d) b) e)', small('e', 10, 5), {}],
    ['a larger table', '(((a d) b) e)', small('e', 2000), {}],
    ['an outer lookup', '(((a d) b) e)', small('e', 10), { type: 'left' }],
  ])('of a lookup are joined to it beforehand, but not for all: %s', (_, shape, e, more) => {
    expect(shapeAfter(nestLookups, lookUp(join(lookUp(a, a, d, more), b), d, e))).toBe(shape);
  });
});

describe('tables whose buckets line up', () => {
  const [a, b, d] = [fact('a'), fact('b'), small('d', 10)];
  const large = named('c', even(100, 1, { flat: true }));
  const written = (second, more) => lookUp(join(lookUp(a, a, large, more), second), a, d);
  const shape = (plan) => {
    const facts = factsOf(BROADCASTS);
    return shapeOf(planPhysical(bucketJoinsFirst(plan, facts), facts));
  };

  it('are joined before a shuffle, and so are their lookups', () => {
    expect(shape(written(filtered(b)))).toBe('(((a b) d) c)');
    const condition = predicate('=', a.output[1], d.output[0]);
    expect(shape(join(join(lookUp(a, a, large), b), filtered(d), { condition }))).toBe('(((a b) d) c)');
  });

  it('are handed to DuckDB from the kernel only if their lookups leave few enough rows', () => {
    const given = { consumer: 'statement', memory: 4096, conf: { ...BROADCASTS.conf, ...KERNEL } };
    const executors = [100, 1000].map((rows) => graphOf(lookUp(join(a, b), a, small('d', rows)), given).executor.name);
    expect(executors).toEqual(['kernel', 'duckdb']);
  });

  it.each([
    ['kernel', 800, 400_000],
    ['kernel', 12, 50_000],
    ['duckdb', 12, 400_000],
  ])('are merged by the %s at %i MB each, under a lookup of %i rows', (executor, size, rows) => {
    const [left, right] = [even(size), even(size)];
    const plan = lookUp(join(left, right, { leftHint: 'merge' }), left, small('d', rows));
    const conf = { 'spark.sql.autoBroadcastJoinThreshold': '2500kb', ...KERNEL };
    expect(graphOf(plan, { conf }).executor.name).toBe(executor);
  });

  it('give up their merge only for the broadcast of a few rows', () => {
    const facts = factsOf({ conf: { 'spark.sql.autoBroadcastJoinThreshold': '10mb', ...KERNEL } });
    const limit = (right) => broadcastCandidate(planPhysical(join(a, filtered(right)), facts), true, facts).maxBytes;
    expect([limit(b), limit(large)]).toEqual([2 ** 15 * ROW_BYTES, 10 * MB]);
  });

  it('keep their places with no filter, an outer or hinted join, or no shuffle to spare', () => {
    expect(shape(written(b))).toBe('(((a c) b) d)');
    expect(shape(written(filtered(b), { type: 'left' }))).toBe('(((a c) b) d)');
    expect(shape(written(filtered(b), { rightHint: 'merge' }))).toBe('(((a c) b) d)');
    expect(shape(join(lookUp(a, a, d), filtered(b)))).toBe('((a d) b)');
  });

  it.each([
    ['merge', 10 ** 7, 1024],
    ['hash', 10 ** 4, 4096],
    ['duckdb', 10 ** 4, 1024],
  ])(
    'are merged on one of two keys only if it seldom repeats, and else hashed if they fit: %s',
    (how, keys, memory) => {
      const [left, right] = [0, 1].map(() => even(800, 8, { bounds: { k: upTo(keys) } }));
      const condition = allOf(left.output.map((column, i) => predicate('=', column, right.output[i])));
      const { executor, root } = graphOf(join(left, right, { condition }), { conf: KERNEL, memory });
      expect(executor.name === 'kernel' ? joinMethod(root) : executor.name).toBe(how);
    },
  );

  it.each([
    ['kernel', 10 ** 7, 3],
    ['kernel', 10 ** 4, 2],
    ['duckdb', 10 ** 4, 3],
  ])('are merged by the %s with %i keys under %i lookups', (executor, keys, lookups) => {
    const [left, right] = [0, 1].map(() => even(800, 8, { bounds: { k: upTo(keys) } }));
    let plan = join(filtered(left), right);
    for (let i = 0; i < lookups; i++) plan = lookUp(plan, left, small('d', 10));
    const stage = graphOf(plan, { conf: { ...BROADCASTS.conf, ...KERNEL } });
    expect(stage.executor.name).toBe(executor);
  });
});

it.each([
  ['directed', 100, 200_000],
  ['directed', 0.001, 50_000],
  ['whole', 0.001, 200_000],
])('a lone join is %s when %f MB look for no match in %i broadcast rows', (mode, size, rows) => {
  const given = { conf: { 'spark.sql.autoBroadcastJoinThreshold': '10mb' } };
  const plan = join(table([size], { flat: true }), small('d', rows), { type: 'anti' });
  expect(planTasks(graphOf(plan, given), factsOf(given)).mode).toBe(mode);
});

describe('a stream', () => {
  const tasksOf = (plan, consumer = 'stream') => planTasks(graphOf(plan, { consumer }), factsOf()).tasks;

  it('behind a filter reads every row once, in order, in ranges that grow', () => {
    const inputs = tasksOf(filtered(table([2400, 6, 6], { flat: true }))).flatMap(({ inputs }) => [...inputs.values()]);
    const ranges = inputs.flatMap(({ rows }) => rows ?? []);
    expect(ranges.map(({ from }) => from)).toEqual([0, ...ranges.slice(0, -1).map(({ to }) => to)]);
    expect([ranges[0].to, ranges.at(-1).to]).toEqual([2 ** 20, Number.MAX_SAFE_INTEGER]);
    expect(ranges.length).toBeLessThan(25);
    expect(inputs.slice(ranges.length).map(({ files }) => files.map(({ path }) => path))).toEqual([['1', '2']]);
  });

  it('is one statement if it is short or has no filter, as is a query that is collected', () => {
    const counts = [tasksOf(filtered(even(24))), tasksOf(even(2400)), tasksOf(filtered(even(2400)), 'other')];
    expect(counts.map((tasks) => tasks.length)).toEqual([1, 1, 1]);
  });
});

describe('on real tables', async () => {
  const { spark } = await sharedSession();
  const bucketed = 'CLUSTERED BY (k) SORTED BY (k) INTO 4 BUCKETS AS SELECT';
  await spark.execute(
    `CREATE TABLE lines ${bucketed} id % 9000 AS k, nullif(id % 200, 7) AS s, id AS n FROM range(30000)`,
  );
  await spark.execute(`CREATE TABLE orders ${bucketed} id AS k, id * 7 % 5000 AS c, id % 3 AS day FROM range(8000)`);
  await spark.execute('CREATE TABLE sellers AS SELECT id AS s, id % 20 AS land FROM range(200)');
  await spark.execute('CREATE TABLE lands AS SELECT id AS land, id % 4 AS area FROM range(20)');
  await spark.execute('CREATE TABLE buyers AS SELECT id AS c, md5(string(id)) AS name FROM range(5000)');

  it.each([
    'SELECT area, count(*) AS c, sum(n) AS t FROM lines JOIN orders USING (k) JOIN sellers USING (s) JOIN lands USING (land) WHERE area = 1 GROUP BY area',
    'SELECT * FROM sellers JOIN lines USING (s) LEFT JOIN orders USING (k) JOIN lands USING (land) WHERE area = 1 AND n < 900',
    'SELECT n, land FROM lines ANTI JOIN orders USING (k) JOIN sellers USING (s) WHERE land = 3',
    'SELECT max(name) AS m, sum(n) AS t FROM buyers JOIN orders USING (c) JOIN lines USING (k) JOIN sellers USING (s) WHERE day = 1 AND land < 3',
  ])('the rows are those of the order written: %s', async (sql) => {
    await spark.execute('RESET');
    spark.conf.set('unshuffle.kernel.minRows', 0);
    spark.conf.set('spark.sql.shuffle.partitions', 2);
    spark.conf.set('spark.sql.autoBroadcastJoinThreshold', '3kb');
    await expectSameRows(spark, sql);
    const joins = operatorsOf(await spark.sql(sql).explanation({ analyze: true })).map(({ name }) => name);
    expect(joins.indexOf('SortMergeJoin')).toBeLessThan(joins.indexOf('BroadcastHashJoin'));
    const rows = await spark.execute(sql);
    spark.conf.set('spark.sql.adaptive.enabled', 'false');
    expect(sorted(rows)).toEqual(sorted(await spark.execute(sql)));
  });

  it('a selective stream gives its first rows before it reads the last', async () => {
    await spark.execute('RESET');
    await spark.execute('CREATE TABLE long AS SELECT CAST(id AS INT) AS n FROM range(2200000)');
    const rows = spark.sql("SELECT n FROM long WHERE if(n < 2199999, n % 1000000 = 0, raise_error('the end'))");
    const seen = [];
    await expect(async () => {
      for await (const { n } of rows) seen.push(n);
    }).rejects.toThrow('the end');
    expect(seen.slice(0, 2)).toEqual([0, 1000000]);
  });
});
