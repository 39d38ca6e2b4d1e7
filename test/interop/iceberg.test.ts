import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { doctor } from 'unshuffle';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { byFolder, startLake, statementsIn } from '../iceberg/lake.js';
import { catalogConf, newestMetadata, startCatalog } from '../iceberg/support.js';
import { sorted } from '../support/rows.js';
import { sharedSession } from '../support/session.js';
import { PYTHON } from './support/python.js';
import { startS3 } from './support/s3.js';

const s3 = await startS3('lake');
const catalog = await startCatalog((namespace, name) =>
  readFileSync(newestMetadata(join(folder, 'lake', ...namespace, name)), 'utf8'),
);
const { spark, folder } = await sharedSession({
  conf: { ...catalogConf('lake', catalog), 'spark.sql.autoBroadcastJoinThreshold': -1, 'unshuffle.kernel.minRows': 0 },
});
const lake = startLake(folder, process.env.AWS_ENDPOINT_URL);

/** The tables that are written to S3 as well. Between them they have each kind of file. */
const ON_S3 = /db\.(deleted|rides|drivers|upserts|events|added)\b/;

beforeAll(async () => {
  await lake.write('lake');
  await lake.write('cloud', (statement) => ON_S3.test(statement));
});
afterAll(async () => {
  catalog.close();
  await lake.close();
  await s3.close();
});

const ours = async (sql) => sorted(await spark.sql(sql).collect());

test.each(statementsIn('queries.sql'))('%s', async (sql) => {
  const expected = sorted(await lake.rows(sql));
  expect(expected).not.toEqual([]);
  expect(await ours(byFolder(sql, folder))).toEqual(expected);
  if (sql.includes('lake.')) expect(await ours(sql)).toEqual(expected);
  if (sql.match(/db\.\w+/g).every((name) => ON_S3.test(name)))
    expect(await ours(byFolder(sql.replaceAll('lake.', 'cloud.'), 's3://lake'))).toEqual(expected);
});

test('every snapshot of a table with deletes, by its id and by its time', async () => {
  const snapshots = await lake.rows('SELECT snapshot_id, committed_at FROM cloud.db.deleted.snapshots');
  expect(snapshots).toHaveLength(5);
  for (const [id, time] of snapshots) {
    const expected = sorted(await lake.rows(`SELECT * FROM cloud.db.deleted VERSION AS OF ${id}`));
    for (const clause of [`VERSION AS OF ${id}`, `TIMESTAMP AS OF '${time}'`])
      expect(await ours(`SELECT * FROM iceberg.\`s3://lake/cloud/db/deleted\` ${clause}`)).toEqual(expected);
  }
});

test("the catalog's server is one that PyIceberg's client can use too", async () => {
  const source = `
import sys
from pyiceberg.catalog.rest import RestCatalog
catalog = RestCatalog("lake", uri=sys.argv[1], warehouse="main", credential="reader:open sesame")
print(catalog.load_table("db.rides").scan().count())`;
  const { stdout } = await promisify(execFile)(PYTHON, ['-c', source, catalog.uri]);
  expect(Number(stdout)).toBe(await spark.table('lake.db.rides').count());
});

test("Spark takes the doctor's fix for small files", async () => {
  await lake.rows(
    "CREATE TABLE lake.db.crumbs (id BIGINT) USING iceberg TBLPROPERTIES ('write.distribution-mode' = 'none')",
  );
  await lake.rows('INSERT INTO lake.db.crumbs SELECT id FROM range(0, 40, 1, 40)');
  const { findings } = await doctor(spark, { table: 'lake.db.crumbs' });
  expect(findings).toMatchObject([{ code: 'SMALL_FILES' }]);
  await lake.rows(findings[0].fix.sparkSql);
  expect(await spark.execute('DESCRIBE DETAIL lake.db.crumbs')).toMatchObject([{ numFiles: 1n, numRows: 40n }]);
});
