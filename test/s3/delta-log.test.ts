import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openSession } from '../support/session.js';
import { idsOf, upTo } from '../tables/support.js';
import { servedWarehouse } from './support.js';

const { local, warehouse, s3 } = await servedWarehouse();
await local.execute("CREATE TABLE t (id INT) USING delta TBLPROPERTIES ('delta.checkpointInterval' = '2')");
for (const id of upTo(5)) await local.execute(`INSERT INTO t VALUES (${id})`);
const log = join(warehouse, 't/_delta_log');

/** Reads the table, on S3 and on disk, and gives the version from which each listing of its log started. */
async function listingsOfRead() {
  const spark = await openSession();
  for (const root of ['s3://lake', warehouse]) expect(await idsOf(spark, `delta.\`${root}/t\``)).toEqual(upTo(5));
  const listings = s3.log.filter(({ query }) => query.prefix === 't/_delta_log/');
  return listings.map(({ query }) => Number(query['start-after']?.match(/\d+/)[0] ?? 0));
}

test('the log is listed only from its last checkpoint', async () => {
  expect(await listingsOfRead()).toEqual([4]);
  expect(
    s3.log
      .flatMap(({ method, key }) => (method === 'GET' && key.match(/0(\d\.\w+)/)?.[1]) || [])
      .filter((name) => /json|check/.test(name)),
  ).toEqual(['4.checkpoint', '5.json']);
});

test.each([
  ['behind', '{"version":2}', [2]],
  ['ahead', '{"version":40}', [40, 0]],
  ['at an entry after the last checkpoint', '{"version":5}', [5, 0]],
  ['cut short', '{"vers', [0]],
])('a pointer that is %s changes no answer', async (_, pointer, listings) => {
  writeFileSync(join(log, '_last_checkpoint'), pointer);
  expect(await listingsOfRead()).toEqual(listings);
});

test.each(['damaged', 'gone'])('nor does a checkpoint that is %s', async (fault) => {
  writeFileSync(join(log, '_last_checkpoint'), '{"version":4}');
  const checkpoint = join(log, '00000000000000000004.checkpoint.parquet');
  if (fault === 'gone') rmSync(checkpoint);
  else writeFileSync(checkpoint, 'damaged');
  expect(await listingsOfRead()).toEqual([4, 0]);
});
