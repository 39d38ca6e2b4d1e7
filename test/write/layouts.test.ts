import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { bucketOf, dataFiles } from '../support/files.js';
import { sorted } from '../support/rows.js';
import { openSession, sharedSession } from '../support/session.js';
import { storedValues } from './files.js';

const { spark, folder, warehouse } = await sharedSession();
let paths = 0;
const newPath = () => join(folder, `t${++paths}`);
const rides = spark.sql(
  `SELECT id, nullif(id * 7919 % 101, 5) AS driver, date_add(DATE '2026-03-01', CAST(id % 30 AS INT)) AS day FROM range(600)`,
);
const ascending = (values) => values.toSorted((a, b) => (a === b ? 0 : a === null || (b !== null && a < b) ? -1 : 1));
const expectRows = async (path, source) =>
  expect(
    sorted(
      await spark.read
        .parquet(path)
        .select(...(await source.columns()))
        .collect(),
    ),
  ).toEqual(sorted(await source.collect()));

describe('files', () => {
  test('30 dates make 30 files', async () => {
    const path = newPath();
    await rides.write.partitionBy('day').parquet(path);
    expect(dataFiles(path)).toHaveLength(30);
    expect(dataFiles(path)[0]).toMatch(/^day=2026-03-01\/part-00000-[0-9a-f-]{36}-c000\.snappy\.parquet$/);
    await expectRows(path, rides);
  });

  test('each partition and bucket is one file, sorted with NULLs first', async () => {
    const path = newPath();
    await rides
      .selectExpr('*', 'id % 2 AS half')
      .write.partitionBy('half')
      .bucketBy(3, 'driver')
      .sortBy('driver')
      .parquet(path);
    const stored = await storedValues(path, 'driver');
    expect([...stored.keys()].map(bucketOf)).toEqual([0, 1, 2, 0, 1, 2]);
    expect(dataFiles(path)[1]).toMatch(/^half=0\/part-00000-[0-9a-f-]{36}_00001\.c000\.snappy\.parquet$/);
    for (const drivers of stored.values()) expect(drivers).toEqual(ascending(drivers));
  });

  test.each([
    ['buckets', (writer) => writer.bucketBy(5, 'k'), 5],
    ['more buckets than slices', (writer) => writer.bucketBy(40, 'k'), 40],
    ['partitions and buckets', (writer) => writer.partitionBy('p').bucketBy(5, 'k'), 15],
  ])('rows that are cut into slices first still make one sorted file a group: %s', async (_, layOut, files) => {
    const small = await openSession({ memory: '64MB' });
    const path = newPath();
    const rows = small.sql('SELECT id * 7919 % 100003 AS k, id % 3 AS p, id, id AS again FROM range(400000)');
    await layOut(rows.write).sortBy('k').parquet(path);
    const stored = await storedValues(path, 'k::INTEGER');
    expect(stored.size).toBe(files);
    for (const keys of stored.values()) expect(keys.every((key, i) => i === 0 || keys[i - 1] <= key)).toBe(true);
    expect(await small.read.parquet(path).selectExpr('count(*) AS n', 'sum(id) AS ids').collect()).toEqual([
      { n: 400000n, ids: 79999800000n },
    ]);
  });

  test.each([4, 2, 8, 3])('a table in 4 buckets is copied into %i rightly', async (count) => {
    const [from, to] = [newPath(), newPath()];
    await rides.write.bucketBy(4, 'driver').parquet(from);
    const grouped = spark.read
      .parquet(from)
      .groupBy('driver')
      .count()
      .selectExpr('*', `pmod(hash(driver), ${count}) AS b`);
    await grouped.write.bucketBy(count, 'driver').parquet(to);
    for (const [path, buckets] of await storedValues(to, 'b'))
      expect(new Set(buckets)).toEqual(new Set([bucketOf(path)]));
    await expectRows(to, grouped);
  });

  test('maxRecordsPerFile cuts consecutive runs of the order', async () => {
    const path = newPath();
    await spark.sql('SELECT id FROM range(25) ORDER BY id DESC').write.option('maxRecordsPerFile', 10).parquet(path);
    const stored = [...(await storedValues(path, 'id::INTEGER')).values()];
    expect(stored.map((ids) => ids.length)).toEqual([10, 10, 5]);
    expect(stored.flat()).toEqual(Array.from({ length: 25 }, (_, i) => 24 - i));
  });

  test('the setting maxRecordsPerFile applies within each bucket', async () => {
    const limited = await openSession({ conf: { 'spark.sql.files.maxRecordsPerFile': '40' } });
    const path = newPath();
    await limited.range(200).write.bucketBy(2, 'id').sortBy('id').parquet(path);
    const sizes = [...(await storedValues(path, 'id')).values()].map((ids) => ids.length);
    expect([Math.max(...sizes), sizes.reduce((a, b) => a + b), sizes.length]).toEqual([40, 200, 6]);
  });

  test('a sorted write in many pieces makes consecutive ones', async () => {
    const path = newPath();
    await spark
      .sql('SELECT id * 7 % 200 AS k FROM range(200)')
      .write.sortBy('k')
      .option('maxRecordsPerFile', 3)
      .parquet(path);
    const stored = [...(await storedValues(path, 'k::INTEGER')).values()];
    expect([stored.length, stored.flat()]).toEqual([67, Array.from({ length: 200 }, (_, k) => k)]);
  });

  test('ORDER BY holds within each partition', async () => {
    const path = newPath();
    await spark.sql('SELECT id, id % 3 AS p FROM range(9000) ORDER BY id DESC').write.partitionBy('p').parquet(path);
    for (const ids of (await storedValues(path, 'id')).values()) expect(ids).toEqual(ascending(ids).reverse());
  });

  test('no rows leave a file that tells other programs the columns', async () => {
    const path = newPath();
    await rides.filter('id < 0').write.parquet(path);
    expect([...(await storedValues(path, 'driver')).values()]).toEqual([[]]);
  });

  test('the codec shows in the names', async () => {
    const path = newPath();
    await rides.write.option('compression', 'ZSTD').parquet(path);
    expect(dataFiles(path)[0]).toMatch(/\.zstd\.parquet$/);
    await expect(rides.write.option('compression', 'x; y').parquet(newPath())).rejects.toMatchObject({
      code: 'CODEC_NOT_AVAILABLE',
    });
  });

  test('progress rises to the end', async () => {
    const fractions = [];
    await rides.write.bucketBy(2, 'id').parquet(newPath(), { onProgress: ({ fraction }) => fractions.push(fraction) });
    expect(fractions.at(-1)).toBe(1);
  });
});

describe('awkward rows', () => {
  test("NULL, '', 'NULL' and Spark's name for NULL each keep their value", async () => {
    const path = newPath();
    const values = [null, '', 'NULL', '__HIVE_DEFAULT_PARTITION__'];
    const rows = spark.createDataFrame(values.flatMap((p) => values.map((q) => ({ id: `${p}/${q}`, p, q }))));
    await rows.write.partitionBy('p', 'q').parquet(path);
    await expectRows(path, rows);
    expect(await spark.read.parquet(path).filter("p = '' AND q IS NULL").collect()).toEqual([
      { id: '/null', p: '', q: null },
    ]);
  });

  test('partition values stay inside the table and are found by a filter', async () => {
    const values = [
      'a+b',
      'a/b',
      '../../up',
      '..',
      '10:30',
      '50%',
      'a%2Fb',
      'x=y',
      'a*',
      '[x]',
      "it's",
      'a b',
      'ü日本',
      '01',
      '1',
      'a\0b',
    ];
    await spark
      .createDataFrame(values.map((p, id) => ({ id, p })))
      .write.partitionBy('p')
      .saveAsTable('awkward');
    expect(dataFiles(join(warehouse, 'awkward')).map((path) => path.split('/').length)).toEqual(values.map(() => 2));
    for (const p of values) expect(await spark.execute('SELECT p FROM awkward WHERE p = :p', { p })).toEqual([{ p }]);
  });

  test("columns named like ours or DuckDB's do not clash", async () => {
    const names = [
      'f1',
      'f0',
      'bucket',
      'slice',
      'grp',
      'grp_',
      'input',
      'n',
      'filename',
      'file_row_number',
      'sorted_rank',
      'a"b.c',
    ];
    const rows = spark.range(40).selectExpr(...names.map((name, i) => `id * ${i + 1} % ${i + 7} AS \`${name}\``));
    for (const layOut of [(w) => w.sortBy('f0'), (w) => w.partitionBy('bucket').bucketBy(2, 'slice').sortBy('f0')]) {
      const path = newPath();
      await layOut(rows.write).parquet(path);
      const read = await spark.read
        .parquet(path)
        .selectExpr(...names.map((name) => `\`${name}\``))
        .collect();
      expect(sorted(read)).toEqual(sorted(await rows.collect()));
      for (const keys of (await storedValues(path, 'f0')).values()) expect(keys).toEqual(ascending(keys));
    }
  });

  test('0.0 and -0.0 share a bucket but not a folder, and NaNs share both', async () => {
    const rows = spark.createDataFrame(
      [0, -0, Number.NaN, -Number.NaN].map((k, id) => ({ id, k })),
      'id INT, k DOUBLE',
    );
    for (const [layOut, files] of [
      [(writer) => writer.bucketBy(12, 'k'), 2],
      [(writer) => writer.partitionBy('k'), 3],
    ]) {
      const path = newPath();
      await layOut(rows.write).parquet(path);
      expect(dataFiles(path)).toHaveLength(files);
      expect(await spark.read.parquet(path).filter('k = 0').count()).toEqual(await rows.filter('id < 2').count());
    }
  });

  test('bounds never hide NaN or long strings', async () => {
    const path = newPath();
    const rows = [
      { d: 1, s: 'a' },
      { d: Number.NaN, s: `${'z'.repeat(400)}y` },
      { d: 2, s: 'b' },
    ];
    await spark.createDataFrame(rows, 'd DOUBLE, s STRING').write.parquet(path);
    expect(await spark.read.parquet(path).filter(`d > 5 AND s = '${rows[1].s}'`).collect()).toEqual([rows[1]]);
  });

  test('every type comes back, in any layout', async () => {
    const rows =
      spark.sql(`SELECT id, id % 2 AS p, 1Y AS y, 2S AS s, 0.1F AS f, 1.50 AS d, X'00FF' AS b, true AS t, DATE '0001-01-01' AS day,
      TIMESTAMP '9999-12-31 23:59:59.999999' AS ts, TIMESTAMP_NTZ '2026-03-14 10:30:00' AS ntz, INTERVAL 3 DAYS AS span, NULL AS nothing, array() AS empty,
      array(struct(id, map('k', array(1, NULL)) AS m)) AS nested FROM range(4)`);
    for (const layOut of [(writer) => writer, (writer) => writer.partitionBy('p').bucketBy(2, 'id')]) {
      const path = newPath();
      await layOut(rows.write).parquet(path);
      await expectRows(path, rows);
    }
  });
});

describe('refusals', () => {
  test.each([
    ['INVALID_BUCKET_COUNT', (writer) => writer.bucketBy(100_001, 'id')],
    ['INVALID_BUCKET_COUNT', (writer) => writer.bucketBy(1.5, 'id')],
    ['COLUMN_NOT_DEFINED_IN_TABLE', (writer) => writer.sortBy('missing')],
    ['COLUMN_ALREADY_EXISTS', (writer) => writer.partitionBy('id', 'ID')],
    ['INVALID_PARTITION_COLUMN_DATA_TYPE', (writer) => writer.partitionBy('m')],
    ['INVALID_BUCKET_COLUMN_DATA_TYPE', (writer) => writer.bucketBy(2, 'm')],
    ['INVALID_LAYOUT', (writer) => writer.partitionBy('id').bucketBy(2, 'id')],
    ['SPECIFY_CLUSTER_BY_WITH_BUCKETING_IS_NOT_ALLOWED', (writer) => writer.clusterBy('id').bucketBy(2, 'id')],
    ['INVALID_PARTITION_VALUE', (writer) => writer.partitionBy('long')],
    ['INVALID_PARTITION_VALUE', (writer) => writer.partitionBy('bytes')],
    ['UNSUPPORTED_FEATURE', (writer) => writer.format('delta').bucketBy(2, 'id')],
    ['DATA_SOURCE_NOT_FOUND', (writer) => writer.format('orc')],
  ])('%s leaves nothing behind', async (code, layOut) => {
    const path = newPath();
    const rows = spark.sql("SELECT 1 AS id, map(1, 2) AS m, repeat('é', 130) AS long, X'FF' AS bytes");
    await expect(layOut(rows.write).save(path)).rejects.toMatchObject({ code });
    expect(existsSync(path) ? readdirSync(path) : []).toEqual([]);
  });

  test('a repeated column is named', async () => {
    const write = spark.sql('SELECT 1 AS twice, 2 AS TWICE').write.parquet(newPath());
    await expect(write).rejects.toMatchObject({
      code: 'COLUMN_ALREADY_EXISTS',
      message: expect.stringContaining('TWICE'),
    });
  });

  test('partitioning by an id is refused before any file is written', async () => {
    const path = newPath();
    const write = spark
      .sql('SELECT id AS user_id, 1 AS v FROM range(100001)')
      .write.partitionBy('user_id')
      .parquet(path);
    await expect(write).rejects.toMatchObject({
      code: 'TOO_MANY_FILES',
      message: expect.stringMatching(/user_id.*bucket.*maxFiles/is),
    });
    expect(existsSync(path) ? dataFiles(path) : []).toEqual([]);
  });

  test('the file limit is a setting, and counts buckets and pieces', async () => {
    const limited = await openSession({ conf: { 'unshuffle.write.maxFiles': '4' } });
    const writer = limited.range(100).write;
    await writer.bucketBy(4, 'id').parquet(newPath());
    for (const tooMany of [writer.bucketBy(5, 'id'), writer.option('maxRecordsPerFile', 24)]) {
      await expect(tooMany.parquet(newPath())).rejects.toMatchObject({ code: 'TOO_MANY_FILES' });
    }
  });

  test('a timestamp that a folder name cannot tell from another is refused', async () => {
    const local = await openSession({ conf: { 'spark.sql.session.timeZone': 'Europe/Berlin' } });
    const at = (time) => local.sql(`SELECT 1 AS id, TIMESTAMP '2026-10-25 ${time}Z' AS t`).write.partitionBy('t');
    const path = newPath();
    await at('00:30:00').parquet(path);
    expect(dataFiles(path)[0]).toMatch(/^t=2026-10-25 02%3A30%3A00\//);
    await expect(at('01:30:00').parquet(newPath())).rejects.toMatchObject({ code: 'INVALID_PARTITION_VALUE' });
  });

  test('a write that fails or is cancelled leaves the table as it was', async () => {
    const path = newPath();
    await rides.write.bucketBy(3, 'id').parquet(path);
    const before = dataFiles(path);
    const failing = rides.selectExpr('id', 'id div (id - 599) AS q').write.mode('overwrite').parquet(path);
    await expect(failing).rejects.toMatchObject({ code: 'DIVIDE_BY_ZERO' });
    const stop = new AbortController();
    const cancelled = rides.write
      .mode('overwrite')
      .parquet(path, { signal: stop.signal, onProgress: () => stop.abort() });
    await expect(cancelled).rejects.toMatchObject({ name: 'AbortError' });
    expect(dataFiles(path)).toEqual(before);
    await expectRows(path, rides);
  });
});
