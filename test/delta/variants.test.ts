import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { failure } from '../tables/support.js';
import { alter, deltaTable, entryPath, protocol } from './support.js';

/** Its files lack the VARIANT columns. The interop tests read Spark's own. */
async function withVariants() {
  const table = await deltaTable('PARTITIONED BY (p) AS SELECT id, id % 2 AS p FROM range(4)');
  const field = (name, type) => ({ name, type, nullable: true, metadata: {} });
  alter(
    table.folder,
    ({ fields }) =>
      fields.push(field('v', 'variant'), field('s', { type: 'struct', fields: [field('inner', 'variant')] })),
    protocol(['variantType', 'variantShredding']),
  );
  const types = async () => (await table.rows('DESCRIBE t')).slice(2, 4).map(([, type]) => type);
  return { ...table, types };
}

const TYPES = ['variant', 'struct<inner:variant>'];

test('a VARIANT column blocks only the queries that need it', async () => {
  const { rows, types } = await withVariants();
  expect(await rows('SELECT count(*), sum(id) FROM (SELECT * FROM t) WHERE p = 1')).toEqual([[2n, 4n]]);
  expect(await types()).toEqual(TYPES);
  for (const sql of [
    'SELECT * FROM t',
    'SELECT id FROM t WHERE v IS NULL',
    'SELECT v FROM t WHERE p = 9',
    'SELECT s FROM t',
  ])
    await expect(rows(sql), sql).rejects.toMatchObject(failure('UNSUPPORTED_FEATURE', 'variant', 'other columns'));
});

test.each([
  "INSERT INTO t VALUES (5, 1, 'text', NULL)",
  "INSERT OVERWRITE t VALUES (5, 1, 'text', NULL)",
  'UPDATE t SET id = 7 WHERE id = 1',
  'DELETE FROM t WHERE id = 1',
  'OPTIMIZE t ZORDER BY (id)',
  'ALTER TABLE t ADD COLUMN s.more INT',
  'CREATE TABLE copy LIKE t',
])('%s is refused, since it would write or lose VARIANT values', async (sql) => {
  const { spark, folder } = await withVariants();
  await expect(spark.execute(sql)).rejects.toMatchObject(failure('UNSUPPORTED_FEATURE', 'variant'));
  expect(existsSync(entryPath(folder, 2))).toBe(false);
});

test('changes that touch no values keep the columns VARIANT', async () => {
  const { spark, rows, types } = await withVariants();
  await spark.execute('ALTER TABLE t ADD COLUMN more INT');
  await spark.execute("ALTER TABLE t SET TBLPROPERTIES ('delta.columnMapping.mode' = 'name')");
  await spark.execute('ALTER TABLE t RENAME COLUMN v TO w');
  await spark.execute('DELETE FROM t WHERE p = 0');
  expect(await rows('SELECT sum(id), count(more) FROM t')).toEqual([[4n, 0n]]);
  await spark.execute('DELETE FROM t');
  expect(await types()).toEqual(TYPES);
  expect(String(await rows('SHOW CREATE TABLE t'))).toMatch(/w variant/);
  await spark.execute("CREATE OR REPLACE TABLE t USING delta AS SELECT 'text' AS w");
  expect(await rows('SELECT * FROM t')).toEqual([['text']]);
});
