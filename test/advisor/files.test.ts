import { copyFileSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { doctor } from 'unshuffle';
import { expect, test } from 'vitest';
import { dataFiles } from '../support/files.js';
import { openSession, tempFolder } from '../support/session.js';
import { bucketed, codesOf, expectCured, run } from './support.js';

const TARGET = 'unshuffle.optimize.targetFileSize';
const SKEW = { 'spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes': '10KB' };
const inPieces = (rows, create) =>
  `SET spark.sql.files.maxRecordsPerFile=${rows}; ${create}; RESET spark.sql.files.maxRecordsPerFile;`;

async function withTable(script, conf = {}) {
  const warehouse = join(tempFolder(), 'warehouse');
  const spark = await openSession({ warehouse, conf });
  await run(spark, script);
  return { spark, folder: join(warehouse, 't') };
}

test('healthy tables get no finding, however small', async () => {
  const { spark } = await withTable(`
    CREATE TABLE plain AS SELECT * FROM range(10);
    CREATE TABLE empty (id INT, day DATE) USING parquet PARTITIONED BY (day) CLUSTERED BY (id) INTO 64 BUCKETS;
    ${bucketed('sixteen', 16, 'SELECT * FROM range(100)')}
    INSERT INTO sixteen SELECT * FROM range(100);
    CREATE TABLE daily USING parquet PARTITIONED BY (day) CLUSTERED BY (id) INTO 4 BUCKETS
      AS SELECT id, date_add(DATE '2026-01-01', CAST(id % 10 AS INT)) AS day FROM range(1000);
    ${inPieces(10, 'CREATE TABLE few_files AS SELECT * FROM range(80)')}
    CREATE DATABASE other;
    CREATE TABLE other.clustered USING delta CLUSTER BY (id) AS SELECT * FROM range(100);
    CREATE VIEW v AS SELECT * FROM plain`);
  const { findings, tables } = await doctor(spark);
  expect(findings).toEqual([]);
  expect(tables.map(({ name }) => name).sort()).toEqual([
    'daily',
    'empty',
    'few_files',
    'other.clustered',
    'plain',
    'sixteen',
  ]);
});

test.each(['parquet', 'delta'])('SMALL_FILES in %s', async (format) => {
  const { spark } = await withTable(inPieces(2, `CREATE TABLE t USING ${format} AS SELECT * FROM range(100)`));
  expect((await expectCured(spark, 'SMALL_FILES')).evidence).toMatchObject({ files: 50, filesNeeded: 1 });
});

test('a bare folder is examined without being written to', async () => {
  const { spark, folder } = await withTable('CREATE TABLE t AS SELECT * FROM range(3)');
  const bare = tempFolder();
  for (let i = 0; i < 100; i++) copyFileSync(join(folder, dataFiles(folder)[0]), join(bare, `part-${i}.parquet`));
  const table = `parquet.\`${bare}\``;
  expect(await codesOf(spark, { table })).toEqual(['SMALL_FILES']);
  expect(readdirSync(bare)).toHaveLength(100);
  await expectCured(spark, 'SMALL_FILES', { table }, table);
});

test('HIGH_CARDINALITY_PARTITION keeps the partition columns that are sound', async () => {
  const { spark } = await withTable(
    'CREATE TABLE t USING parquet PARTITIONED BY (k, id) AS SELECT 1 AS v, id % 2 AS k, id FROM range(100)',
  );
  expect(await codesOf(spark)).toEqual(['HIGH_CARDINALITY_PARTITION', 'SMALL_FILES']);
  expect((await expectCured(spark, 'HIGH_CARDINALITY_PARTITION')).evidence.values).toBe(100);
  expect((await doctor(spark)).tables[0].layout.partitionBy).toEqual(['k']);
});

test('OVER_PARTITIONED', async () => {
  const { spark } = await withTable(`CREATE TABLE t USING parquet PARTITIONED BY (day)
    AS SELECT id, date_add(DATE '2026-01-01', CAST(id AS INT)) AS day FROM range(100)`);
  await expectCured(spark, 'OVER_PARTITIONED');
});

test.each([
  [30, 8, 'OVER_PARTITIONED'],
  [6, 16, 'TOO_MANY_BUCKETS'],
])('%i partitions of %i buckets cost more to open than to read', async (partitions, buckets, code) => {
  const { spark } =
    await withTable(`CREATE TABLE t USING parquet PARTITIONED BY (p) CLUSTERED BY (id) INTO ${buckets} BUCKETS
    AS SELECT id, id % ${partitions} AS p FROM range(6000)`);
  expect(await codesOf(spark)).toEqual([code, 'SMALL_FILES']);
  spark.conf.set(TARGET, '8KB');
  expect(await codesOf(spark)).not.toContain(code);
  spark.conf.unset(TARGET);
  await expectCured(spark, code);
});

test.each([
  [
    'SKEWED_PARTITIONS',
    (key) => `CREATE TABLE t USING parquet PARTITIONED BY (k) AS SELECT id, ${key} % 4 AS k FROM range(20000)`,
  ],
  ['SKEWED_BUCKETS', (key) => bucketed('t', 4, `SELECT id, ${key} AS k FROM range(20000)`, 'k')],
])('%s', async (code, create) => {
  expect(await codesOf((await withTable(create('id'), SKEW)).spark)).toEqual([]);
  await expectCured((await withTable(create('if(id < 400, id, 0)'), SKEW)).spark, code);
});

test('MANY_FILES_PER_BUCKET', async () => {
  const { spark } = await withTable(inPieces(10, bucketed('t', 2, 'SELECT * FROM range(100)')));
  await expectCured(spark, 'MANY_FILES_PER_BUCKET');
});

test('TOO_FEW_BUCKETS proposes a multiple of the count', async () => {
  const { spark } = await withTable(bucketed('t', 3, 'SELECT id, md5(string(id)) AS text FROM range(9000)'), {
    [TARGET]: '10KB',
  });
  await expectCured(spark, 'TOO_FEW_BUCKETS');
  expect((await doctor(spark)).tables[0].layout.bucketing.count % 3).toBe(0);
});

test('TOO_MANY_BUCKETS', async () => {
  await expectCured((await withTable(bucketed('t', 128, 'SELECT * FROM range(20000)'))).spark, 'TOO_MANY_BUCKETS');
});

test('TOO_SMALL_TO_BUCKET', async () => {
  await expectCured((await withTable(bucketed('t', 32, 'SELECT * FROM range(500)'))).spark, 'TOO_SMALL_TO_BUCKET');
});

test.each([
  ['liquid clustering', 'USING delta CLUSTER BY (id, k)', ''],
  ['Z-order', 'USING parquet', 'OPTIMIZE t ZORDER BY (k, id);'],
])('STALE_CLUSTERING of %s', async (_, layout, order) => {
  const rows = 'SELECT id, hash(id) AS k FROM range(5000)';
  const { spark } = await withTable(`CREATE TABLE t ${layout} AS ${rows}; ${order}`, { [TARGET]: '16KB' });
  expect(await codesOf(spark)).toEqual([]);
  await spark.execute(`INSERT INTO t ${rows}`);
  await expectCured(spark, 'STALE_CLUSTERING');
});

test.each([
  ['with its log', false],
  ['with no log', true],
])('BUCKETING_BROKEN in a table %s', async (_, dropsLog) => {
  const { spark, folder } = await withTable(bucketed('t', 4, 'SELECT * FROM range(400)'));
  copyFileSync(join(folder, dataFiles(folder)[0]), join(folder, 'stray.parquet'));
  if (dropsLog) rmSync(join(folder, '_unshuffle'), { recursive: true });
  expect((await expectCured(spark, 'BUCKETING_BROKEN')).evidence.strayFiles).toBe(1);
});

test('BUCKETING_LOST when another program overwrites a table', async () => {
  const { spark, folder } = await withTable(
    `${bucketed('t', 4, 'SELECT * FROM range(400)')} CREATE TABLE flat AS SELECT * FROM range(9)`,
  );
  rmSync(folder, { recursive: true });
  mkdirSync(folder);
  copyFileSync(join(folder, '../flat', dataFiles(join(folder, '../flat'))[0]), join(folder, 'part-0.parquet'));
  await expectCured(spark, 'BUCKETING_LOST');
});

test('BUCKETING_LOST names the buckets of a folder that nobody has adopted', async () => {
  const spark = await openSession();
  const folder = join(tempFolder(), 'rides');
  await spark.range(400).write.bucketBy(4, 'id').parquet(folder);
  rmSync(join(folder, '_unshuffle'), { recursive: true });
  const table = `parquet.\`${folder}\``;
  expect(await codesOf(spark, { table })).toEqual([]);
  spark.conf.set('spark.sql.autoBroadcastJoinThreshold', '1KB');
  expect((await doctor(spark, { table })).findings).toMatchObject([
    {
      code: 'BUCKETING_LOST',
      message: expect.stringContaining('4 buckets by id'),
      fix: { command: expect.stringContaining('adopt') },
    },
  ]);
  await spark.adopt(folder, 'rides');
  expect(await codesOf(spark, { table })).toEqual([]);
});

test('FILE_MISSING', async () => {
  const { spark, folder } = await withTable(bucketed('t', 4, 'SELECT * FROM range(400)'));
  rmSync(join(folder, dataFiles(folder)[0]));
  const [finding] = (await doctor(spark)).findings;
  expect(finding).toMatchObject({ code: 'FILE_MISSING', severity: 'error' });
  await spark.execute(finding.fix.sql);
  expect(await codesOf(spark)).toEqual([]);
  expect(await spark.table('t').count()).toBeLessThan(400);
});

test('an unreadable table does not hide the others, but is an error when named', async () => {
  const { spark, folder } = await withTable('CREATE TABLE t AS SELECT 1 AS id; CREATE TABLE u AS SELECT 1 AS id');
  writeFileSync(join(folder, 'cut.parquet'), 'PAR1');
  expect(await doctor(spark)).toMatchObject({
    findings: [{ code: 'TABLE_UNREADABLE', table: 't' }],
    tables: [{ name: 'u' }],
  });
  await expect(doctor(spark, { table: 't' })).rejects.toThrow('cut.parquet');
  await expect(doctor(spark, { table: 'nope' })).rejects.toMatchObject({ code: 'TABLE_OR_VIEW_NOT_FOUND' });
  await expect(doctor(spark, { tabel: 't' })).rejects.toThrow('table');
});

test('LOG_DAMAGED', async () => {
  const { spark, folder } = await withTable(bucketed('t', 4, 'SELECT * FROM range(400)'));
  const log = join(folder, '_unshuffle');
  for (const name of readdirSync(log, { recursive: true }))
    if (name.endsWith('.json')) writeFileSync(join(log, name), '{');
  expect(await codesOf(await openSession({ warehouse: join(folder, '..') }))).toEqual(['LOG_DAMAGED']);
  rmSync(log, { recursive: true });
  await expectCured(spark, 'BUCKETING_LOST');
});
