// Warehouses that earlier releases wrote. Never remake one: add another when the format changes.
import { createHash } from 'node:crypto';
import { readdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { openSession, tempFolder } from '../support/session.js';
import { dataFilesIn, idsOf, planOf, rowsOf, spoil, TROUBLE, unpack, upTo } from './support.js';

async function openStored() {
  const warehouse = unpack('stored/format-1.tar.gz', tempFolder());
  return { warehouse, spark: await openSession({ warehouse }) };
}

test('a warehouse in format 1 gives its tables, views and history', async () => {
  const { spark } = await openStored();
  expect(await idsOf(spark, 'rides')).toEqual([0, 2, 4, 6, 8, 10, 21, 22]);
  expect(await rowsOf(spark, 'SELECT fare, day, tags FROM rides WHERE id = 22')).toEqual([
    ['9.99', '2026-03-16', [['late']]],
  ]);
  expect(await idsOf(spark, 'rides VERSION AS OF 0')).toEqual(upTo(12));
  expect(await planOf(spark, 'SELECT id, count(*) FROM rides GROUP BY id')).not.toMatch(TROUBLE);
  expect(await rowsOf(spark, 'SELECT id, label FROM labels')).toEqual([
    [0, null],
    [1, ''],
    [2, 'a/b'],
  ]);
  expect(await idsOf(spark, 'archive.many')).toEqual(upTo(130));
  expect(await rowsOf(spark, 'SELECT * FROM raw')).toEqual([[1, 'one']]);
  expect(await idsOf(spark, 'dear')).toEqual([8, 10, 22]);
});

test('its logs still vouch for their files', async () => {
  const { warehouse, spark } = await openStored();
  for (const path of dataFilesIn(warehouse)) spoil(join(warehouse, path));
  for (const table of ['rides', 'archive.many']) expect(await idsOf(spark, `${table} WHERE id > 500`)).toEqual([]);
});

test('it takes writes', async () => {
  const { spark } = await openStored();
  await spark.execute('RESTORE TABLE rides TO VERSION AS OF 0');
  await spark.execute("INSERT INTO rides VALUES (12, 1.00, DATE '2026-03-14')");
  expect(await idsOf(spark, 'rides')).toEqual(upTo(13));
  await spark.execute('INSERT OVERWRITE archive.many PARTITION (p = 1) VALUES (1)');
  expect(await idsOf(spark, 'archive.many WHERE id < 6')).toEqual([0, 1, 2, 4]);
});

describe('a warehouse in format 1 with every layout', () => {
  async function openLayouts() {
    const warehouse = unpack('stored/format-1-layouts.tar.gz', tempFolder());
    // Statistics are filed under a digest of their table's absolute path, so the archive has them under its relative one.
    const statistics = join(warehouse, '_statistics');
    for (const name of readdirSync(statistics)) {
      const digest = createHash('sha256')
        .update(join(warehouse, decodeURIComponent(name)))
        .digest('hex');
      renameSync(join(statistics, name), join(statistics, `${digest}.json`));
    }
    return openSession({ warehouse });
  }

  test.each([
    ['plain', { format: 'parquet', properties: new Map([['owner.team', 'fleet']]) }],
    ['daily', { format: 'parquet', partitionColumns: ['day'] }],
    ['bucketed', { format: 'parquet', bucketColumns: ['id'], numBuckets: 2, sortColumns: ['id'] }],
    ['clustered', { format: 'parquet', clusteringColumns: ['k', 'id'] }],
    ['lake.plain', { format: 'delta', properties: new Map([['delta.checkpointInterval', '2']]) }],
    ['lake.daily', { format: 'delta', partitionColumns: ['day'] }],
    ['lake.mapped', { format: 'delta' }],
    ['lake.clustered', { format: 'delta', clusteringColumns: ['k', 'id'] }],
    ['lake.outside', { format: 'delta' }],
  ])('gives %s with its rows, layout, history and statistics, and takes writes', async (table, detail) => {
    const spark = await openLayouts();
    expect(await spark.execute(`DESCRIBE DETAIL ${table}`)).toMatchObject([{ ...detail, version: 2n, numRows: 13n }]);
    expect(await spark.execute(`SELECT * FROM ${table} WHERE id IN (5, 12) ORDER BY id`)).toEqual([
      { id: 5n, k: 2, name: 'n5', fare: '1.25', day: '2026-03-15' },
      { id: 12n, k: null, name: null, fare: null, day: '2026-03-14' },
    ]);
    const history = await spark.execute(`DESCRIBE HISTORY ${table}`);
    expect(history.map(({ operation }) => operation)).toEqual(['OPTIMIZE', 'APPEND', 'CREATE']);
    expect(await rowsOf(spark, `DESCRIBE EXTENDED ${table} k`)).toContainEqual(['distinct_count', '3']);
    await spark.execute(`RESTORE TABLE ${table} TO VERSION AS OF 0`);
    await spark.execute(`INSERT INTO ${table} (id) VALUES (20)`);
    expect(await idsOf(spark, table)).toEqual([...upTo(12), 20]);
  });

  test('gives its databases, views and types, and keeps a dropped name hidden', async () => {
    const spark = await openLayouts();
    const namesIn = async (database) => (await spark.execute(`SHOW TABLES IN ${database}`)).map((row) => row.tableName);
    expect(await rowsOf(spark, 'SHOW DATABASES')).toEqual([['default'], ['lake'], ['vacant']]);
    expect(await namesIn('default')).toEqual([
      'bucketed',
      'clustered',
      'daily',
      'everything',
      'plain',
      'text',
      'typed',
    ]);
    expect(await namesIn('lake')).toEqual(['clustered', 'daily', 'mapped', 'outside', 'plain', 'totals']);
    expect(await spark.execute('SELECT * FROM lake.totals WHERE k = 1')).toEqual([{ k: 1, total: 22n }]);
    expect(await idsOf(spark, 'text')).toEqual(upTo(3));
    expect(await planOf(spark, 'SELECT id, count(*) FROM bucketed GROUP BY id')).not.toMatch(TROUBLE);
    expect(await spark.execute('SELECT * FROM typed')).toEqual([
      {
        s: 'abc',
        at: '2026-03-14T10:30:00.000000Z',
        ntz: '2026-03-14T10:30:00.000000',
        b: Uint8Array.of(1),
        a: [1, null],
        m: new Map([['a', 0.5]]),
        r: { x: true },
      },
    ]);
    await expect(spark.execute("INSERT INTO typed (s) VALUES ('abcd')")).rejects.toMatchObject({
      code: 'EXCEED_LIMIT_LENGTH',
    });
    await spark.execute('DROP DATABASE lake CASCADE');
    expect(await rowsOf(spark, 'SHOW DATABASES')).toEqual([['default'], ['vacant']]);
  });
});
