import { expect, test } from 'vitest';
import { explanationPage } from '../../src/report/pages.js';
import { operatorsOf } from '../support/plans.js';
import { sharedSession } from '../support/session.js';

const { spark, folder } = await sharedSession();
const scanned = async (sql) =>
  operatorsOf(await spark.sql(sql).explanation({ analyze: true })).find(({ name }) => name === 'FileScan').metrics;

test.each(['parquet', 'delta', 'csv'])('EXPLAIN ANALYZE counts the partitions of %s that it skips', async (format) => {
  const rows = spark.sql('SELECT id, id % 3 AS p, id % 2 AS q FROM range(60)');
  await rows.write.format(format).partitionBy('p', 'q').save(`${folder}/${format}`);
  await rows.where('p = 2').write.format(format).partitionBy('p', 'q').mode('append').save(`${folder}/${format}`);
  const table = `${format}.\`${folder}/${format}\``;
  for (const [filter, files, filesSkipped, partitions, partitionsSkipped] of [
    ['p = 1', 2, 6, 2, 4],
    ['p > 0 AND q = 1', 3, 5, 2, 4],
    ['p = 9', 0, 8, 0, 6],
    ['true', 8, 0, 6, 0],
  ]) {
    const expected = { files, filesSkipped, partitions, partitionsSkipped };
    expect(await scanned(`SELECT * FROM ${table} WHERE ${filter}`), filter).toMatchObject(expected);
  }
});

test('the text and the page show them, for an earlier version too', async () => {
  await spark.execute('CREATE TABLE t PARTITIONED BY (p) AS SELECT id, id % 3 AS p FROM range(9)');
  await spark.execute('INSERT INTO t VALUES (1, 7)');
  const sql = 'SELECT * FROM t VERSION AS OF 0 WHERE p = 1';
  expect((await spark.execute(`EXPLAIN ANALYZE ${sql}`))[0].plan).toContain(
    'files read: 1, files skipped: 2, partitions read: 1, partitions skipped: 2',
  );
  const page = explanationPage(await spark.sql(sql).explanation({ analyze: true }));
  expect(page).toContain('Partitions skipped');
  expect(page).toContain('partitions skipped: 2');
});
