// Warehouses that earlier releases wrote. Never remake one: add another when the format changes.
import { join } from 'node:path';
import { expect, test } from 'vitest';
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
