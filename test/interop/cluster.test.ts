import { once } from 'node:events';
import { cpSync, existsSync, readdirSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { formatExplanation, Session } from 'unshuffle';
import { afterAll, describe, expect, onTestFinished, test } from 'vitest';
import { unshuffle } from '../cli/command.js';
import { checkCase, SUITES, setUpSuite } from '../conformance/recorded.js';
import { dataFrameSuite } from '../dataframe/suite.js';
import { withDescendants } from '../support/plans.js';
import { sorted } from '../support/rows.js';
import { openSession, sharedSession, tempFolder } from '../support/session.js';
import { dataFilesIn } from '../tables/support.js';
import { startCluster } from './support/servers.js';

const NO_BROADCAST = { 'spark.sql.autoBroadcastJoinThreshold': -1, 'spark.sql.shuffle.partitions': 2 };

const cluster = await startCluster();
afterAll(cluster.close);
const remote = cluster.url;
const spark = await Session.open({ remote, conf: NO_BROADCAST });
afterAll(() => spark.close());
const { spark: embedded, folder, warehouse } = await sharedSession({ conf: NO_BROADCAST });

test.each([
  ['running', (text) => spark.execute('SELECT raise_error(?)', [text])],
  ['analysing', (text) => spark.range(1).select(text).schema()],
])('a long message from %s a query arrives whole', async (_, fail) => {
  const text = `${'x'.repeat(5000)}_the_end`;
  await expect(fail(text)).rejects.toMatchObject({
    code: expect.stringMatching(/USER_RAISED_EXCEPTION|UNRESOLVED_COLUMN/),
    message: expect.stringContaining(text),
  });
});

describe('the DataFrame suite', async () => {
  const plain = await Session.open({ remote, conf: { 'spark.sql.shuffle.partitions': 2 } });
  afterAll(() => plain.close());
  dataFrameSuite(() => plain);
});

test.each([
  ['sql-expressions', 6],
  ['sql-errors', 2],
  ['plan-seeds', 1],
])('a sample of the recorded answers: %s', async (name, step) => {
  const suite = SUITES.find((candidate) => candidate.name === name);
  const session = await openSession({ remote });
  const database = name.replace('-', '_');
  for (const sql of [`CREATE DATABASE ${database}`, `USE ${database}`]) await session.execute(sql);
  const execute = await setUpSuite(session, suite, tempFolder());
  for (const recorded of suite.cases.filter((_, i) => i % step === 0)) await checkCase(execute, recorded);
});

test("a row's file is described as the embedded engine describes it", async () => {
  const path = join(folder, 'é +%#');
  const rows = embedded.range(3).selectExpr('id', "concat('a:b ', id % 2) AS p").write.partitionBy('p');
  for (const format of ['parquet', 'json']) {
    await rows.format(format).save(join(path, format));
    const sql = `SELECT id, _metadata, input_file_name() FROM ${format}.\`${join(path, format)}\` ORDER BY id`;
    expect(await spark.execute(sql)).toEqual(await embedded.execute(sql));
  }
});

describe('values', () => {
  test('and their types are those of the embedded engine', async () => {
    const sql = `SELECT 1Y a, 2S b, -9223372036854775808L c, 1.1F d, double('nan') e, -0.0100BD f, 'é' g, X'00ff' h,
      DATE '0001-01-01' i, TIMESTAMP '9999-12-31 23:59:59.999999' j, TIMESTAMP_NTZ '1969-12-31 23:59:59.5' k, NULL l,
      INTERVAL 14 MONTH m, INTERVAL -90 MINUTE n, array(array(), NULL, array(1.5)) o,
      map(DATE '2026-03-14', named_struct('x', 1L, '0', CAST(NULL AS STRING))) p`;
    expect(await spark.sql(sql).schema()).toEqual(await embedded.sql(sql).schema());
    expect(await spark.execute(sql)).toEqual(await embedded.execute(sql));
  });

  test('that only Spark has are text, or a clear error', async () => {
    await spark.sql("SELECT parse_json('1') v").write.saveAsTable('variants');
    expect(await spark.execute('SELECT make_interval(1, 2, 0, 3, 0, 0, 4.5) i')).toEqual([{ i: 'P14M3DT4.500000S' }]);
    await expect(spark.table('variants').collect()).rejects.toMatchObject({
      code: 'UNSUPPORTED_FEATURE',
      message: expect.stringContaining('to_json'),
    });
  });

  test('upload unchanged, in a plan or in pieces', async () => {
    const schema = 'd DECIMAL(30,2), day DATE, at TIMESTAMP, m MAP<STRING, STRUCT<b: BINARY, days: ARRAY<DATE>>>';
    const m = new Map([['k', { b: new Uint8Array([1]), days: ['1500-01-01', null] }]]);
    const rows = [
      { d: '-1234567890123456789012345678.90', day: '0001-01-01', at: '2026-03-14T10:30:00.000001Z', m },
      { d: null, day: null, at: null, m: null },
    ];
    expect(await spark.createDataFrame(rows, schema).collect()).toEqual(rows);
    const many = spark.createDataFrame(Array.from({ length: 100_001 }, (_, n) => ({ n })));
    expect(await many.selectExpr('sum(n) total').collect()).toEqual([{ total: 5_000_050_000n }]);
  });
});

test('settings go both ways, and one that Spark refuses fails only once', async () => {
  const key = 'spark.sql.requireAllClusterKeysForCoPartition';
  const session = await openSession({ remote });
  const onServer = async () => (await session.execute(`SET ${key}`))[0].value;
  expect(await onServer()).toBe('false');
  await session.execute(`SET ${key}=true`);
  expect(session.conf.get(key)).toBe('true');
  await session.execute('RESET');
  expect([session.conf.get(key), await onServer()]).toEqual(['false', 'false']);
  session.conf.set(key, 'perhaps');
  await expect(onServer()).rejects.toMatchObject({ code: 'INVALID_CONF_VALUE' });
  session.conf.set(key, true);
  expect(await onServer()).toBe('true');
});

test('an abort frees the executors', async () => {
  const session = await openSession({ remote });
  const controller = new AbortController();
  const options = { signal: controller.signal, onProgress: () => controller.abort(new Error('Enough')) };
  const endless = session.sql('SELECT max(hash(id)) FROM range(0, 1000000000000000, 1, 2)');
  await expect(endless.collect(options)).rejects.toThrow('Enough');
  expect(await session.range(5).count()).toBe(5);
});

test('a stream whose connection is cut loses and repeats nothing', async () => {
  let cuts = 0;
  const proxy = createServer((client) => {
    const server = connect(cluster.port, '127.0.0.1');
    client.pipe(server).pipe(client);
    for (const socket of [client, server]) socket.on('error', () => {});
    client.on('close', () => server.destroy());
    server.on('data', () => {
      if (server.bytesRead < 500_000 || client.destroyed) return;
      cuts += 1;
      client.destroy();
    });
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void proxy.close());
  const session = await openSession({ remote: `sc://127.0.0.1:${proxy.address().port}` });
  const ids = (await session.range(200_000).collect()).map(({ id }) => Number(id));
  expect([ids.length, ids.every((id, position) => id === position)]).toEqual([200_000, true]);
  expect(cuts).toBeGreaterThan(1);
});

describe('DataFrame writes', () => {
  const rows = spark.range(60).selectExpr('id k', 'id % 2 p');
  const fileCount = (table) => dataFilesIn(join(cluster.warehouse, table)).length;

  test("make one file for each partition and bucket, and keep a table's layout", async () => {
    await rows.write.partitionBy('p').bucketBy(3, 'k').sortBy('k').saveAsTable('kept');
    await rows.write.mode('overwrite').saveAsTable('kept');
    expect(fileCount('kept')).toBe(6);
    await rows.selectExpr('p', 'int(k) k').write.mode('append').saveAsTable('kept');
    await rows.toDF('a', 'b').write.insertInto('kept');
    expect(fileCount('kept')).toBe(18);
    await rows.filter('p = 1').write.mode('overwrite').option('partitionOverwriteMode', 'dynamic').saveAsTable('kept');
    expect([await spark.table('kept').count(), fileCount('kept')]).toEqual([120, 12]);
  });

  test('lose nothing to an overwrite that does not fit the layout', async () => {
    await rows.write.bucketBy(2, 'k').sortBy('p').saveAsTable('safe');
    const overwrite = rows.drop('p').write.mode('overwrite').saveAsTable('safe');
    await expect(overwrite).rejects.toMatchObject({ code: 'COLUMN_NOT_DEFINED_IN_TABLE' });
    expect(await spark.table('safe').count()).toBe(60);
  });

  test("keep a folder's partitions", async () => {
    const path = join(tempFolder(), 'year=2026/a b');
    await rows.write.partitionBy('p').parquet(path);
    await rows.write.mode('append').parquet(path);
    expect(dataFilesIn(path).map((file) => file.split('/')[0])).toEqual(['p=0', 'p=0', 'p=1', 'p=1']);
    await expect(rows.write.mode('append').partitionBy('k').parquet(path)).rejects.toMatchObject({
      code: 'TABLE_LAYOUT_MISMATCH',
    });
  });

  test('make tables that can be adopted and joined bucket by bucket on a laptop', async () => {
    for (const name of ['theirs_a', 'theirs_b']) {
      await spark.range(500).write.bucketBy(4, 'id').saveAsTable(name);
      await embedded.adopt(join(cluster.warehouse, name), name);
    }
    const joined = embedded.table('theirs_a').join(embedded.table('theirs_b'), 'id');
    expect(await joined.explanation()).toMatchObject({ joinShuffles: 0, notes: [] });
    expect(await joined.count()).toBe(500);
  });
});

describe('published tables', async () => {
  const sources = {
    rides:
      "SELECT id % 300 driver, id fare, element_at(array('a/b', 'é', NULL), int(id % 3) + 1) city FROM range(3000)",
    payouts: 'SELECT id driver, id * 2 payout FROM range(250)',
  };
  for (const [name, sql] of Object.entries(sources)) {
    const writer = embedded.sql(sql).write;
    await writer.saveAsTable(`flat_${name}`);
    await (name === 'rides' ? writer.partitionBy('city') : writer)
      .bucketBy(4, 'driver')
      .sortBy('driver')
      .saveAsTable(name);
  }
  const totals = (session, rides = 'rides', payouts = 'payouts') =>
    session.sql(`SELECT city, count(*), sum(fare + payout) FROM ${rides} JOIN ${payouts} USING (driver) GROUP BY city`);
  const expectSameTotals = async () =>
    expect(sorted(await totals(spark).collect())).toEqual(sorted(await totals(embedded).collect()));

  test('join with no shuffle, and give the same rows as embedded', async () => {
    await embedded.publish('rides', { remote });
    const command = await unshuffle(folder, ['publish', 'payouts', '--remote', remote]);
    expect(command).toMatchObject({ code: 0, stdout: expect.stringContaining('in 4 buckets') });
    await expectSameTotals();
    const explanation = await totals(spark).explanation({ analyze: true });
    const beneath = withDescendants(withDescendants(explanation.plan).find(({ name }) => name === 'SortMergeJoin'));
    expect(beneath.map(({ name }) => name).join()).not.toContain('Exchange');
    expect(beneath.filter(({ name }) => name === 'FileScan')).toMatchObject([
      { detail: expect.stringContaining('SelectedBucketsCount: 4 out of 4'), metrics: { files: 12 } },
      { metrics: { files: 4, rows: 250 } },
    ]);
    expect(explanation).toMatchObject({ joinShuffles: 0, notes: [] });
  });

  test('that are not bucketed show their shuffle bytes, and why', async () => {
    for (const name of ['flat_rides', 'flat_payouts']) await embedded.publish(name, { remote });
    const explanation = await totals(spark, 'flat_rides', 'flat_payouts').explanation({ analyze: true });
    const shuffles = withDescendants(explanation.plan).filter(({ detail }) =>
      detail.startsWith('hashpartitioning(driver'),
    );
    expect(shuffles.map(({ metrics }) => [metrics.rows, metrics.bytes > 0])).toEqual([
      [3000, true],
      [250, true],
    ]);
    expect(explanation.joinShuffles).toBe(2);
    expect(formatExplanation(explanation)).toContain('note: flat_rides is shuffled because it is not bucketed.');
  });

  test.each([
    ['rides r JOIN payouts p ON r.fare = p.driver', 'BUCKETED_ON_OTHER_COLUMNS'],
    ['rides r JOIN (SELECT driver AS id FROM payouts) p ON r.driver = p.id + 1', 'JOIN_KEY_IS_EXPRESSION'],
    ['rides r JOIN narrow p ON r.driver = p.driver', 'BUCKET_KEY_TYPE_MISMATCH'],
    ['rides r JOIN (SELECT wide AS id FROM narrow) p ON r.driver = p.id', 'BUCKET_COUNT_MISMATCH'],
  ])('%s has the note %s', async (from, code) => {
    await spark.execute(
      'CREATE TABLE IF NOT EXISTS narrow (driver INT, wide BIGINT) USING parquet CLUSTERED BY (wide) INTO 3 BUCKETS',
    );
    expect((await spark.sql(`SELECT * FROM ${from}`).explanation()).notes).toMatchObject([{ code }]);
  });

  test('show their new partitions without being published again', async () => {
    await embedded.execute("INSERT INTO rides VALUES (1, 1, 'later')");
    expect(await (await openSession({ remote })).table('rides').count()).toBe(3001);
    await spark.execute('REFRESH TABLE rides');
    await expectSameTotals();
  });

  test('whose partitions the catalog has been given are refreshed by publishing again', async () => {
    await spark.execute('MSCK REPAIR TABLE rides');
    await embedded.execute("INSERT OVERWRITE rides SELECT driver, fare, nvl(nullif(city, 'é'), 'new') FROM rides");
    await embedded.publish('rides', { remote });
    await spark.execute('REFRESH TABLE rides');
    await expectSameTotals();
  });

  test('change their buckets only by force, and then are published anew', async () => {
    const rebucket = ['optimize', 'payouts', '--buckets', '8'];
    expect(await unshuffle(folder, rebucket)).toMatchObject({ code: 1, stderr: expect.stringContaining(remote) });
    expect(await unshuffle(folder, [...rebucket, '--force'])).toMatchObject({ code: 0 });
    expect((await embedded.publish('payouts', { remote })).layout).toContain('8 buckets');
    await spark.execute('REFRESH TABLE payouts');
    await expectSameTotals();
    expect((await totals(spark).explanation()).joinShuffles).toBe(0);
  });

  test('replace another table only when asked, and never one that owns their files', async () => {
    const taken = { code: 'TABLE_OR_VIEW_ALREADY_EXISTS' };
    await expect(embedded.publish('payouts', { remote, as: 'flat_rides' })).rejects.toMatchObject(taken);
    await embedded.publish('payouts', { remote, as: 'flat_rides', replace: true });
    expect(await (await openSession({ remote })).table('flat_rides').columns()).toEqual(['driver', 'payout']);

    await spark.range(9).write.saveAsTable('owner');
    const owned = join(cluster.warehouse, 'owner');
    await embedded.adopt(owned, 'owner');
    await embedded.execute('OPTIMIZE owner CLUSTERED BY (id) INTO 2 BUCKETS');
    await expect(embedded.publish('owner', { remote, replace: true })).rejects.toMatchObject(taken);
    expect(dataFilesIn(owned)).not.toEqual([]);
  });

  test('must be where the cluster can see them', async () => {
    const location = join(tempFolder(), 'mount');
    const options = { remote, as: 'lake.payouts', location };
    await expect(embedded.publish('payouts', options)).rejects.toMatchObject({ code: 'PATH_NOT_FOUND' });
    expect(existsSync(location)).toBe(false);
    cpSync(join(warehouse, 'payouts'), location, { recursive: true });
    await embedded.publish('payouts', options);
    expect(await spark.table('lake.payouts').count()).toBe(250);
  });

  test('are free to change once withdrawn, and keep their files', async () => {
    const before = readdirSync(join(warehouse, 'rides'));
    await embedded.withdraw('rides', { remote });
    await expect(spark.table('rides').count()).rejects.toMatchObject({ code: 'TABLE_OR_VIEW_NOT_FOUND' });
    expect(readdirSync(join(warehouse, 'rides'))).toEqual(before);
    await embedded.execute('OPTIMIZE rides CLUSTERED BY (driver) INTO 2 BUCKETS');
  });
});
