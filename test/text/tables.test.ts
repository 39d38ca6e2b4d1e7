import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { sharedSession, tempFolder } from '../support/session.js';
import { folderOf, textRows } from './support.js';

const { spark, warehouse } = await sharedSession();
const rowsOf = async (name) => (await textRows(spark.table(name))).sort();

test.each(['csv', 'json'])(
  'a managed %s table takes INSERT, overwrites and TRUNCATE, and goes when dropped',
  async (format) => {
    const create = `CREATE TABLE t (p STRING, id INT, day DATE) USING ${format} PARTITIONED BY (p)`;
    await spark.execute(create);
    expect(await spark.table('t').columns()).toEqual(['id', 'day', 'p']);
    await spark.execute("INSERT INTO t VALUES (1, DATE'2026-03-14', '07'), (2, NULL, 'a b')");
    await spark.execute("INSERT INTO t PARTITION (p = 'c') (id) VALUES (3)");
    expect(await rowsOf('t')).toEqual(['1|2026-03-14|07', '2|-|a b', '3|-|c']);
    await spark.execute("INSERT OVERWRITE t PARTITION (p = 'a b') SELECT id + 10, day FROM t WHERE p = 'c'");
    await spark
      .sql("SELECT 'c' AS p, 4 AS id, NULL AS day")
      .write.saveAsTable('t', { mode: 'overwrite', partitionOverwriteMode: 'dynamic' });
    expect(await rowsOf('t')).toEqual(['13|-|a b', '1|2026-03-14|07', '4|-|c']);
    await expect(spark.execute("INSERT INTO t VALUES ('x', NULL, 'c')")).rejects.toThrow();
    await spark.execute("TRUNCATE TABLE t PARTITION (p = '07')");
    expect(await rowsOf('t')).toEqual(['13|-|a b', '4|-|c']);
    await expect(spark.execute('ALTER TABLE t RENAME TO u')).rejects.toMatchObject({ code: 'UNSUPPORTED_FEATURE' });
    await spark.execute('DROP TABLE t');
    expect(existsSync(join(warehouse, 't'))).toBe(false);
    await spark.execute(create);
    expect(await rowsOf('t')).toEqual([]);
    await spark.execute('DROP TABLE t');
  },
);

test("rows are written by the table's options, beside the files that it has", async () => {
  const folder = folderOf({ 'old.csv': 'id;day\n1;14.03.2026\n' });
  const options = "OPTIONS (header true, sep ';', dateFormat 'dd.MM.yyyy')";
  await spark.execute(`CREATE TABLE e (id INT, day DATE) USING csv ${options} LOCATION '${folder}'`);
  expect(await spark.sql("SELECT 2, DATE'2026-03-15'").write.insertInto('e')).toEqual({
    version: null,
    rows: 1,
    files: 1,
  });
  expect(await rowsOf('e')).toEqual(['1|2026-03-14', '2|2026-03-15']);
  await expect(spark.table('e').write.saveAsTable('e', { mode: 'append', sep: '|' })).rejects.toThrow(
    'its own OPTIONS',
  );
  await expect(spark.execute('INSERT OVERWRITE e VALUES (3, NULL)')).rejects.toThrow('holds old.csv');
  await spark.execute('DROP TABLE e');
  expect(readFileSync(join(folder, 'old.csv'), 'utf8')).toContain('14.03');
});

test('saveAsTable and AS SELECT keep the types, and the format stays', async () => {
  await spark.sql("SELECT '007' AS code, 1.50 AS fare").write.saveAsTable('s', { format: 'csv', header: true });
  await spark.sql("SELECT 2 AS fare, '8' AS code").write.mode('append').saveAsTable('s');
  await spark.execute(`CREATE TABLE c USING json LOCATION '${tempFolder()}/c' AS SELECT * FROM s`);
  expect(await rowsOf('c')).toEqual(['007|1.50', '8|2.00']);
  await spark.range(1).write.mode('overwrite').saveAsTable('s');
  expect(await spark.table('s').collect()).toEqual([{ id: 0n }]);
  await spark.range(1).write.saveAsTable('q');
  for (const [name, format] of [
    ['s', 'parquet'],
    ['s', 'json'],
    ['q', 'csv'],
  ])
    await expect(spark.range(1).write.saveAsTable(name, { mode: 'overwrite', format })).rejects.toMatchObject({
      code: 'TABLE_FORMAT_MISMATCH',
    });
});

test.each([
  "(n DOUBLE) USING csv OPTIONS (header true, locale 'de-DE')",
  '(n INT) USING csv OPTIONS (skipRows 1)',
  'USING csv OPTIONS (header true, inferSchema true)',
])('a table that would misread new rows refuses them: %s', async (definition) => {
  await spark.execute(`CREATE OR REPLACE TABLE r ${definition} LOCATION '${folderOf({ 'a.csv': 'n\n1\n' })}'`);
  await expect(spark.execute('INSERT INTO r VALUES (2)')).rejects.toMatchObject({ code: 'UNSUPPORTED_FEATURE' });
});
