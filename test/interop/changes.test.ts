import { join } from 'node:path';
import { col, Session } from 'unshuffle';
import { afterAll, expect, test } from 'vitest';
import { attemptOn } from '../changes/support.js';
import { KERNEL } from '../kernel/support.js';
import { sorted } from '../support/rows.js';
import { sharedSession } from '../support/session.js';
import { deltaConf } from './support/delta-jars.js';
import { python } from './support/python.js';
import { startCluster } from './support/servers.js';

const server = await startCluster({ ...deltaConf(), 'spark.master': 'local[2]', 'spark.sql.shuffle.partitions': 2 });
afterAll(server.close);
const spark = await Session.open({ remote: server.url });
afterAll(() => spark.close());
const { spark: embedded, folder, warehouse } = await sharedSession({ conf: KERNEL });

const FEED = "'delta.enableChangeDataFeed' = 'true'";
const ROWS = "SELECT INT(id) AS id, concat('v', id) AS v, INT(id % 3) AS day FROM range(24)";
const SOURCE = "(SELECT * FROM VALUES (1, 'a', 1), (2, 'b', 0), (4, NULL, 1), (30, 'c', NULL) AS v(id, v, day)) s";
const merge = (table) => `MERGE INTO ${table} t USING ${SOURCE} ON t.id = s.id WHEN MATCHED AND s.v IS NULL THEN DELETE
  WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT * WHEN NOT MATCHED BY SOURCE AND t.id = 9 THEN UPDATE SET v = 'left'`;

const at = (name) => `delta.\`${join(folder, name)}\``;
const rowsOf = async (session, sql) => sorted(await session.sql(sql).collect());
const feedOf = (name, from) =>
  rowsOf(spark, `SELECT * EXCEPT (_commit_timestamp) FROM table_changes('${at(name)}', ${from})`);

async function expectSparkReads(name, expected?) {
  const rows = await rowsOf(embedded, `SELECT * FROM ${at(name)}`);
  expect(rows).toEqual(expected ?? expect.arrayContaining([expect.anything()]));
  expect(await rowsOf(spark, `SELECT * FROM ${at(name)}`)).toEqual(rows);
}

test("counts, rows and the change feed equal Spark's, and delta-rs reads our feed", async () => {
  for (const statement of [
    (t) => `CREATE TABLE ${t} USING delta PARTITIONED BY (day) TBLPROPERTIES (${FEED}) AS ${ROWS}`,
    merge,
    (t) => `UPDATE ${t} SET day = day + 1, v = upper(v) WHERE id IN (7, 8)`,
    (t) => `DELETE FROM ${t} WHERE id > 20 OR day = 3`,
    (t) => `INSERT INTO ${t} REPLACE WHERE id BETWEEN 15 AND 18 VALUES (16, 'new', 4)`,
  ]) {
    const [ours, theirs] = [
      await attemptOn(embedded)(statement(at('ours'))),
      await attemptOn(spark)(statement(at('theirs'))),
    ];
    expect([ours.error, theirs.error]).toEqual([undefined, undefined]);
    if (/^(MERGE|UPDATE|DELETE)/.test(statement(''))) expect(ours).toEqual(theirs);
  }
  await expectSparkReads('ours', await rowsOf(spark, `SELECT * FROM ${at('theirs')}`));
  const feed = await feedOf('ours', 1);
  expect(feed).toEqual(await feedOf('theirs', 1));

  const read = `
import json, os, sys, pyarrow
from deltalake import DeltaTable
rows = pyarrow.table(DeltaTable(sys.argv[1]).load_cdf(starting_version=1).read_all()).to_pylist()
print(json.dumps([[row["id"], row["v"], row["day"], row["_change_type"], str(row["_commit_version"])] for row in rows]), flush=True)
os._exit(0)`;
  expect(sorted(JSON.parse(python(read, join(folder, 'ours'))))).toEqual(feed);
});

test("we keep to Spark's deletion vectors, column mapping and constraints", async () => {
  const t = at('vectors');
  const features = `${FEED}, 'delta.enableDeletionVectors' = 'true', 'delta.columnMapping.mode' = 'name'`;
  await spark.execute(`CREATE TABLE ${t} (id INT, v STRING, day INT) USING delta TBLPROPERTIES (${features})`);
  await spark.execute(`INSERT INTO ${t} ${ROWS} WHERE id < 6`);
  await spark.execute(`ALTER TABLE ${t} ADD CONSTRAINT small CHECK (id < 50)`);
  await spark.execute(`DELETE FROM ${t} WHERE id IN (1, 5)`);
  await expect(embedded.execute(`UPDATE ${t} SET id = 50 WHERE id = 0`)).rejects.toThrow('small');
  await embedded.execute(merge(t));
  await expectSparkReads(
    'vectors',
    sorted([
      [0, 'v0', 0],
      [1, 'a', 1],
      [2, 'b', 0],
      [3, 'v3', 0],
      [30, 'c', null],
    ]),
  );
  expect((await feedOf('vectors', 4)).map(([id, , , type]) => `${id} ${type}`).sort()).toEqual([
    '1 insert',
    '2 update_postimage',
    '2 update_preimage',
    '30 insert',
    '4 delete',
  ]);
});

test.each([
  ['rewritten', ''],
  ['mapped', ", 'delta.columnMapping.mode' = 'name', 'delta.enableTypeWidening' = 'true'"],
])('Spark reads a Delta table that ALTER TABLE has %s, and whose log has expired', async (name, features) => {
  const t = at(name);
  const expiring = "'delta.logRetentionDuration' = 'interval 0 hours', 'delta.checkpointInterval' = 4";
  for (const sql of [
    `CREATE TABLE ${t} USING delta PARTITIONED BY (day) AS SELECT *, named_struct('x', id, 'y', v) AS s FROM (${ROWS})`,
    `ALTER TABLE ${t} SET TBLPROPERTIES (${expiring}${features})`,
    `ALTER TABLE ${t} RENAME COLUMN day TO part`,
    `ALTER TABLE ${t} DROP COLUMNS (v, s.y)`,
    `ALTER TABLE ${t} ADD COLUMNS (v STRING)`,
    `ALTER TABLE ${t} ALTER COLUMN id TYPE BIGINT`,
    `UPDATE ${t} SET id = 5000000000, s.x = -1, v = 'new' WHERE id = 3`,
  ])
    await embedded.execute(sql);
  expect(JSON.stringify(await embedded.execute(`VACUUM ${t} RETAIN 0 HOURS`))).toContain('00000.json');
  await expectSparkReads(name);
});

test('Spark joins a changed Parquet table by its buckets', async () => {
  const layout = 'USING parquet PARTITIONED BY (day) CLUSTERED BY (id) SORTED BY (id) INTO 4 BUCKETS';
  for (const sql of [
    `CREATE TABLE bucketed ${layout} AS ${ROWS}`,
    merge('bucketed'),
    'ALTER TABLE bucketed ALTER COLUMN id TYPE BIGINT',
    'ALTER TABLE bucketed RENAME COLUMN v TO w',
    'UPDATE bucketed SET id = id + 100 WHERE id % 4 = 2',
  ])
    await embedded.execute(sql);
  await spark.execute(
    `CREATE TABLE bucketed (id BIGINT, w STRING, day INT) ${layout} LOCATION '${join(warehouse, 'bucketed')}'`,
  );
  await spark.execute('MSCK REPAIR TABLE bucketed');
  // Only one side is shuffled, so a row in the wrong bucket finds no partner.
  const joined = 'SELECT /*+ MERGE(b) */ b.* FROM bucketed b JOIN range(200) r ON b.id = r.id';
  expect((await spark.execute(`EXPLAIN ${joined}`))[0].plan).toContain('SelectedBucketsCount: 4 out of 4');
  expect(await rowsOf(spark, joined)).toEqual(await rowsOf(embedded, 'SELECT * FROM bucketed'));
});

test('mergeInto does the same on a cluster', async () => {
  const results = [];
  for (const session of [embedded, spark]) {
    await session.execute(`CREATE TABLE merged USING delta AS ${ROWS} WHERE id < 5`);
    const today = session.sql(`SELECT *, 7 AS extra FROM ${SOURCE}`).alias('s');
    await today
      .mergeInto('merged', col('merged.id').eq(col('s.id')))
      .whenMatched(col('s.v').isNull())
      .delete()
      .whenMatched()
      .update({ v: col('s.v') })
      .whenNotMatched()
      .insertAll()
      .whenNotMatchedBySource('merged.id = 0')
      .delete()
      .withSchemaEvolution()
      .merge();
    results.push(await rowsOf(session, 'SELECT * FROM merged'));
  }
  expect(results[0]).toContainEqual([30, 'c', null, 7]);
  expect(results[1]).toEqual(results[0]);
});
