import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openSession } from '../support/session.js';
import { duck } from '../tables/support.js';
import { commit, deltaTable, entryPath, find } from './support.js';

/** Commits `id` as an identity column, with numbers that may not fit a double. */
function setIdentity(folder, step, mark) {
  const [metaData] = find(folder, 0, 'metaData');
  const identity = `"delta.identity.start":0,"delta.identity.step":${step}${mark ? `,"delta.identity.highWaterMark":${mark}` : ''}`;
  const schemaString = metaData.schemaString.replace('"metadata":{}', `"metadata":{${identity}}`);
  commit(
    folder,
    { protocol: { minReaderVersion: 1, minWriterVersion: 6 } },
    { metaData: { ...metaData, schemaString } },
  );
}

function latestSchema(folder, version) {
  return find(folder, version, 'metaData')[0]?.schemaString ?? latestSchema(folder, version - 1);
}

test.each([
  [1, '5', '9007199254740993'],
  [-1, '-5', '-9007199254740993'],
  [1, undefined, '7'],
])('with a step of %d, a high-water mark of %s is not put back in place of %s', async (step, old, latest) => {
  const { spark, folder } = await deltaTable('AS SELECT id FROM range(3)');
  setIdentity(folder, step, old);
  setIdentity(folder, step, latest);
  await spark.execute('ALTER TABLE t ADD COLUMNS (extra INT)');
  await spark.execute('RESTORE TABLE t TO VERSION AS OF 1');
  expect(latestSchema(folder, 3)).toContain(`"delta.identity.highWaterMark":${latest}}`);
  expect(latestSchema(folder, 4)).toContain(`"delta.identity.highWaterMark":${latest}}`);
  expect(latestSchema(folder, 4)).not.toContain('extra');
});

test('statistics that a checkpoint holds only as a struct skip files, and are restored', async () => {
  const { spark, warehouse, folder } = await deltaTable(
    `TBLPROPERTIES ('delta.checkpointInterval' = '1') AS SELECT 9007199254740993 AS id, 1.50 AS fare,
     TIMESTAMP '2026-03-14 10:30:00Z' AS at, DATE '2026-03-14' AS day, named_struct('s', 'a"b') AS r`,
  );
  await spark.execute('ALTER TABLE t ADD COLUMNS (extra INT)');
  const checkpoint = entryPath(folder, 1).replace('.json', '.checkpoint.parquet');
  const bounds = `{id: 9007199254740993, fare: 1.50, "at": TIMESTAMPTZ '2026-03-14 10:30:00Z', day: DATE '2026-03-14', r: {s: 'a"b'}, extra: NULL::INT}`;
  const parsed = `{numRecords: 1, minValues: ${bounds}, maxValues: ${bounds}, nullCount: {id: 0, r: {s: 0}}}`;
  const rewritten = join(warehouse, 'rewritten');
  await duck(
    `COPY (SELECT * REPLACE (CASE WHEN "add" IS NOT NULL THEN struct_insert(struct_update("add", stats := NULL::VARCHAR), stats_parsed := ${parsed}) END AS "add")
     FROM '${checkpoint}') TO '${rewritten}' (FORMAT parquet)`,
  );
  writeFileSync(checkpoint, readFileSync(rewritten));
  rmSync(entryPath(folder, 0));

  const fresh = await openSession({ warehouse });
  expect((await fresh.execute('EXPLAIN ANALYZE SELECT * FROM t WHERE id = 5'))[0].plan).toContain('files skipped: 1');
  await fresh.execute('TRUNCATE TABLE t');
  await fresh.execute('RESTORE TABLE t TO VERSION AS OF 1');
  const json =
    '{"id":9007199254740993,"fare":1.50,"at":"2026-03-14T10:30:00.000Z","day":"2026-03-14","r":{"s":"a\\"b"}}';
  expect(find(folder, 3, 'add')[0].stats).toBe(
    `{"numRecords":1,"minValues":${json},"maxValues":${json},"nullCount":{"id":0,"r":{"s":0}}}`,
  );
});
