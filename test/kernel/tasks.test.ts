// When the kernel takes a task, and how it shares the process.
import { execFile } from 'node:child_process';
import { readdirSync, readFileSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { DuckDBInstance } from '@duckdb/node-api';
import { describe, expect, it } from 'vitest';
import { namesIn } from '../joins/support.js';
import { dataFiles } from '../support/files.js';
import { openSession, sharedSession, tempFolder } from '../support/session.js';
import { executorsOf, expectKernel, expectSameOutcome, expectSameRows, KERNEL } from './support.js';

const LAYOUT = 'CLUSTERED BY (k) SORTED BY (k) INTO 2 BUCKETS';
const { spark, warehouse } = await sharedSession({ conf: KERNEL });
await spark.execute(`CREATE TABLE facts USING parquet ${LAYOUT}
  AS SELECT id % 20000 AS k, id, concat('city ', id % 5) AS city, md5(string(id)) AS text, array(id) AS list FROM range(120000)`);
await spark.execute(`CREATE TABLE keys USING parquet ${LAYOUT} AS SELECT id AS k, id * 2 AS v FROM range(20000)`);
const JOIN = 'SELECT id, v, text FROM facts JOIN keys USING (k)';

const reasonsFor = async (session, sql) =>
  (await executorsOf(session, sql)).flatMap(({ reason }) => reason ?? []).join();

describe('the final plan', () => {
  it.each([
    [JOIN, ['SortMergeJoin']],
    ['SELECT k, count(*) FROM facts GROUP BY k', ['SortAggregate']],
    [
      'SELECT id FROM (SELECT *, row_number() OVER (PARTITION BY k ORDER BY id) AS n FROM facts) WHERE n = 1',
      ['WindowGroupLimit'],
    ],
    [
      'SELECT /*+ MERGE(r) */ v FROM facts f JOIN keys USING (k) JOIN range(50) r ON r.id = f.k',
      ['SortMergeJoin', 'Sort'],
    ],
  ])('names what the kernel did for %s', async (sql, names) => {
    await expectSameRows(spark, sql);
    expect(namesIn(await spark.sql(sql).explanation({ analyze: true }))).toEqual(expect.arrayContaining(names));
    expect((await spark.execute(`EXPLAIN ANALYZE ${sql}`))[0].plan).toContain('executor: kernel');
  });

  it.each([
    ['SELECT list FROM facts JOIN keys USING (k)', 'list, which is ARRAY<BIGINT>'],
    ['SELECT k, median(id) FROM facts GROUP BY k', 'cannot compute'],
    ['SELECT concat(text, v) FROM facts JOIN keys USING (k)', 'cannot compute concat'],
    ['SELECT upper(text), v FROM facts JOIN keys USING (k)', 'the column has many values'],
    ['SELECT /*+ SHUFFLE_HASH(keys) */ v FROM facts JOIN keys USING (k)', 'no ShuffledHashJoin'],
    ['SELECT city, count(*) FROM facts GROUP BY city', 'no join or grouping on a bucket key'],
  ])('says why DuckDB ran %s', async (sql, reason) => {
    expect(await reasonsFor(spark, sql)).toContain(reason);
  });
});

it('leaves a small query, or any when it is turned off, to DuckDB', async () => {
  const plain = await openSession({ warehouse, conf: { 'spark.sql.autoBroadcastJoinThreshold': '-1' } });
  await expectKernel(plain, JOIN);
  expect(await reasonsFor(plain, 'SELECT k, sum(v) FROM keys GROUP BY k')).toContain('too few rows');
  await plain.execute('SET unshuffle.kernel.enabled=false');
  expect(await reasonsFor(plain, JOIN)).toContain('unshuffle.kernel.enabled is false');
});

it.each([
  ['SortMergeJoin', 'SELECT count(*) FROM facts a JOIN facts b USING (k)'],
  ['BroadcastHashJoin', 'SELECT /*+ BROADCAST(b) */ count(*) FROM facts a JOIN facts b USING (k)'],
  ['BroadcastHashJoin', 'SELECT count(*) FROM facts JOIN keys USING (k)'],
  ['BroadcastHashJoin', 'SELECT count(*) FROM facts a JOIN facts b USING (id)'],
])('ends in a %s where the first plan broadcasts: %s', async (name, sql) => {
  const plain = await openSession({ warehouse });
  expect(namesIn(await plain.sql(sql).explanation())).toContain('BroadcastHashJoin');
  expect(namesIn(await plain.sql(sql).explanation({ analyze: true }))).toContain(name);
  if (name === 'SortMergeJoin') expect(await expectSameRows(plain, sql)).toEqual([['720000']]);
});

it('runs several small buckets in one task, each by itself', async () => {
  const session = await openSession({ threads: 1, conf: KERNEL });
  const layout = 'USING parquet CLUSTERED BY (k) SORTED BY (k) INTO 16 BUCKETS';
  await session.execute(
    `CREATE TABLE a ${layout} AS SELECT nullif(id % 40000, 7) AS k, concat('c', id % 5) AS c FROM range(120000)`,
  );
  await session.execute(
    `CREATE TABLE b ${layout} AS SELECT id * 2 AS k, md5(string(id % 3000)) AS t FROM range(30000)`,
  );
  for (const sql of [
    'SELECT c, t, count(*) FROM a FULL JOIN b USING (k) GROUP BY c, t',
    'SELECT k, max(t), count(*) AS n FROM a LEFT JOIN b USING (k) GROUP BY k ORDER BY k DESC LIMIT 5',
    'SELECT /*+ BROADCAST(r) */ count(*) FROM a JOIN b USING (k) JOIN range(0, 9000, 3) r ON r.id = b.k + 1',
  ]) {
    await expectSameRows(session, sql);
    expect((await executorsOf(session, sql)).find(({ name }) => name === 'kernel').tasks).toBeLessThan(8);
  }
});

/** Rewrites one of a table's files behind its back, keeping what the log knows it by. */
async function rewrite(path, select, options = '') {
  const { size, atimeMs, mtimeMs } = statSync(path);
  const copy = join(tempFolder(), 'copy.parquet');
  const instance = await DuckDBInstance.create();
  await (await instance.connect()).run(
    `COPY (${select.replace('file', `'${path}'`)}) TO '${copy}' (FORMAT parquet${options})`,
  );
  instance.closeSync();
  const bytes = readFileSync(copy);
  const footer = bytes.length - 8 - bytes.readUInt32LE(bytes.length - 8);
  writeFileSync(
    path,
    Buffer.concat([bytes.subarray(0, footer), Buffer.alloc(size - bytes.length), bytes.subarray(footer)]),
  );
  utimesSync(path, atimeMs / 1000, mtimeMs / 1000);
}

it.each([
  ['is out of order', 'SELECT k, v FROM file ORDER BY k DESC', '', 'not in the order'],
  ['has a codec that the kernel lacks', 'SELECT k, v FROM file', ', COMPRESSION brotli', 'BROTLI'],
])('gives DuckDB the one task whose file %s', async (_, select, options, reason) => {
  const folder = tempFolder();
  const session = await openSession({ warehouse: folder, conf: KERNEL });
  await session.execute(
    `CREATE TABLE t USING parquet ${LAYOUT} AS SELECT id AS k, id AS v, sha2(string(id), 256) AS pad FROM range(20000)`,
  );
  await rewrite(join(folder, 't', dataFiles(join(folder, 't'))[0]), select, options);
  const sql = 'SELECT a.v + b.v AS total FROM t a JOIN t b USING (k)';
  expect(await expectSameOutcome(session, sql)).toHaveLength(20000);
  expect(await executorsOf(session, sql)).toEqual([
    { name: 'kernel', tasks: 1 },
    { name: 'duckdb', tasks: 1, reason: expect.stringContaining(reason) },
  ]);
});

describe('a key with more rows than fit in memory', async () => {
  const small = await sharedSession({ memory: '100MB', conf: KERNEL });
  await spark.execute(`CREATE TABLE hot USING parquet ${LAYOUT} LOCATION '${small.folder}/hot'
    AS SELECT if(id % 50 = 0, id, 7) AS k, id, repeat(md5(string(id)), 4) AS pad FROM range(70000)`);
  await small.spark.execute(`CREATE TABLE hot USING parquet LOCATION '${small.folder}/hot'`);
  await small.spark.execute(
    `CREATE TABLE few USING parquet ${LAYOUT} AS SELECT if(id < 3, 7, id) AS k, id FROM range(80000)`,
  );

  it.each([
    'JOIN hot ON few.k = hot.k',
    'LEFT JOIN hot ON few.k = hot.k AND hot.id > 60000 * few.id',
    'FULL JOIN hot ON few.k = hot.k AND hot.id % 9 = few.id',
  ])('is spilled for a %s', (clause) =>
    expectSameRows(
      small.spark,
      `SELECT count(*) AS n, sum(few.id) AS a, sum(hot.id) AS b, max(pad) AS c FROM few ${clause}`,
    ),
  );
});

describe('a stream', () => {
  it('gives every row, while other queries run between them', async () => {
    let [rows, total] = [0, 0n];
    for await (const { id } of spark.sql(JOIN)) {
      if (rows++ % 50000 === 0) await expectKernel(spark, 'SELECT k, sum(v) FROM keys GROUP BY k');
      total += id;
    }
    expect([rows, total]).toEqual([120000, (119999n * 120000n) / 2n]);
  });

  it('lets go of its files when it is left', async () => {
    const openFiles = () => readdirSync('/proc/self/fd').length;
    const leave = async () => {
      for await (const _ of spark.sql(JOIN)) break;
    };
    await leave();
    const before = openFiles();
    for (let i = 0; i < 10; i++) await leave();
    expect(openFiles()).toBeLessThan(before + 10);
  });
});

it('reports progress, and stops when it is cancelled', async () => {
  const fractions = [];
  await spark.sql(JOIN).count({ onProgress: ({ fraction }) => fractions.push(fraction) });
  expect(fractions.length).toBeGreaterThan(1);
  expect(fractions.at(-1)).toBe(1);
  await spark.execute(`CREATE TABLE same USING parquet ${LAYOUT} AS SELECT 1 AS k, id FROM range(300000)`);
  const endless = spark.sql('SELECT sum(a.id * b.id % 7) FROM same a JOIN same b USING (k)');
  await expect(endless.collect({ signal: AbortSignal.timeout(500) })).rejects.toMatchObject({ name: 'TimeoutError' });
  await expectKernel(spark, JOIN);
});

describe('in another program', () => {
  const program = `
    const { Session } = await import(${JSON.stringify(new URL('../../dist/index.js', import.meta.url))});
    const spark = await Session.open({ warehouse: ${JSON.stringify(warehouse)}, conf: ${JSON.stringify(KERNEL)} });
    const [{ plan }] = await spark.execute('EXPLAIN ANALYZE ${JOIN}');
    await spark.sql('${JOIN}')[Symbol.asyncIterator]().next();
    console.log(plan);`;
  const run = async (text) =>
    (await promisify(execFile)(process.execPath, ['--input-type=module', '-e', text], { timeout: 60_000 })).stdout;

  it('lets the process end, with the session open and a stream half read', async () => {
    expect(await run(program)).toContain('executor: kernel');
  });

  it('works inside a worker thread', async () => {
    const url = `data:text/javascript,${encodeURIComponent(`${program} await spark.close();`)}`;
    const host = `import { Worker } from 'node:worker_threads'; new Worker(new URL(${JSON.stringify(url)}));`;
    expect(await run(host)).toContain('executor: kernel');
  });
});
