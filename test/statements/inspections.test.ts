import { join } from 'node:path';
import { expect, test } from 'vitest';
import { sharedSession } from '../support/session.js';
import { scripting } from './script.js';

const { spark, warehouse } = await sharedSession();
const { run, inOrder, detail, fails } = scripting(spark);

await run(
  `CREATE TABLE rides (id INT, \`fare amount\` DECIMAL(5,2), year INT, city STRING)
   PARTITIONED BY (year, city) CLUSTERED BY (id) SORTED BY (id) INTO 4 BUCKETS TBLPROPERTIES (team = "o'neil")`,
  "INSERT INTO rides VALUES (1, 2.5, 2026, 'a/b'), (1, 3, 2025, NULL), (1, 4, 2026, 'a/b')",
  'CREATE VIEW ids (n) AS SELECT id FROM rides',
  'CREATE TEMP VIEW scratch AS SELECT 1 AS one',
);

test('DESCRIBE lists columns, then partitions', async () => {
  const partitions = [
    ['year', 'int', null],
    ['city', 'string', null],
  ];
  expect(await inOrder('DESCRIBE rides')).toEqual([
    ['id', 'int', null],
    ['fare amount', 'decimal(5,2)', null],
    ...partitions,
    ['# Partition Information', '', ''],
    ['# col_name', 'data_type', 'comment'],
    ...partitions,
  ]);
  expect(await spark.execute('DESCRIBE ids')).toEqual([{ col_name: 'n', data_type: 'int', comment: null }]);
  expect(await inOrder('DESCRIBE QUERY SELECT 1L AS n')).toEqual([['n', 'bigint', null]]);
});

test('DESCRIBE FORMATTED and DETAIL give the layout and the size', async () => {
  expect(Object.fromEntries(await inOrder('DESCRIBE FORMATTED rides'))).toMatchObject({
    Type: 'MANAGED',
    'Num Buckets': '4',
    'Bucket Columns': '[`id`]',
    'Sort Columns': '[`id`]',
    'Num Files': '2',
    Location: join(warehouse, 'rides'),
  });
  expect(await detail('rides')).toMatchObject({
    format: 'parquet',
    version: 1n,
    numPartitions: 2n,
    numFiles: 2n,
    numRows: 3n,
  });
  await fails('DESCRIBE DETAIL ids', 'EXPECT_TABLE_NOT_VIEW');
  await fails('DESCRIBE ridse', 'TABLE_OR_VIEW_NOT_FOUND', '`rides`');
});

test('SHOW lists names, by pattern', async () => {
  expect(await spark.execute("SHOW TABLES LIKE 'RI*|s.ratch|(['")).toEqual([
    { namespace: 'default', tableName: 'rides', isTemporary: false },
    { namespace: '', tableName: 'scratch', isTemporary: true },
  ]);
  expect(await inOrder('SHOW VIEWS')).toEqual([
    ['default', 'ids', false],
    ['', 'scratch', true],
  ]);
  expect(await inOrder('SHOW COLUMNS IN ids')).toEqual([['n']]);
  expect(await inOrder("SHOW FUNCTIONS LIKE 'pmo*'")).toEqual([['pmod']]);
});

test("SHOW PARTITIONS gives the folders' names", async () => {
  expect(await inOrder('SHOW PARTITIONS rides')).toEqual([
    ['year=2025/city=__HIVE_DEFAULT_PARTITION__'],
    ['year=2026/city=a%2Fb'],
  ]);
  expect(await spark.execute("SHOW PARTITIONS rides PARTITION (city = 'a/b')")).toEqual([
    { partition: 'year=2026/city=a%2Fb' },
  ]);
});

test.each(['rides', 'ids'])('SHOW CREATE TABLE %s makes the same again', async (name) => {
  const statementOf = async (table) => (await spark.execute(`SHOW CREATE TABLE ${table}`))[0].createtab_stmt;
  await run('CREATE DATABASE IF NOT EXISTS copies');
  const copy = (await statementOf(name)).replace('default.', 'copies.');
  await run(copy);
  expect(await statementOf(`copies.${name}`)).toBe(copy);
  expect(await inOrder(`DESCRIBE copies.${name}`)).toEqual(await inOrder(`DESCRIBE ${name}`));
});
