import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { sorted } from '../support/rows.js';
import { openSession, sharedSession } from '../support/session.js';
import { duck } from '../tables/support.js';
import { deltaConf } from './support/delta-jars.js';
import { startOracle } from './support/oracle.js';
import { python } from './support/python.js';
import { startS3 } from './support/s3.js';

const { spark, folder } = await sharedSession();
const oracle = startOracle(deltaConf());
afterAll(() => oracle.close());

const at = (name) => `delta.\`${join(folder, name)}\``;
const ours = async (sql) => sorted(await spark.sql(sql).collect());

async function expectSparkAgrees(sql) {
  const rows = await ours(sql);
  expect(rows).not.toEqual([]);
  expect(sorted(await oracle.rows(sql))).toEqual(rows);
}

/** Runs Python with `path` set to a table's folder, and `ask(sql)` printing delta-rs's rows for the table `t`. */
function deltaRs(name, source) {
  const prelude = `
import datetime, decimal, json, os, sys, pyarrow as pa
from deltalake import DeltaTable, QueryBuilder, write_deltalake
path = sys.argv[1]
def ask(sql):
    rows = pa.table(QueryBuilder().register("t", DeltaTable(path)).execute(sql).read_all()).to_pylist()
    print(json.dumps([[None if value is None else str(value) for value in row.values()] for row in rows]))
`;
  const printed = python(`${prelude}${source}\nsys.stdout.flush()\nos._exit(0)`, join(folder, name));
  return printed === '' ? [] : sorted(JSON.parse(printed));
}

/** Leaves the last checkpoint as the only record of what came before it. */
function dropCommitsBeforeCheckpoint(name) {
  const log = join(folder, name, '_delta_log');
  const names = readdirSync(log).sort();
  const checkpoint = names.findLast((file) => /^\d+\.checkpoint\./.test(file));
  for (const file of names.filter((other) => /^\d/.test(other) && other < checkpoint.slice(0, 20)))
    rmSync(join(log, file));
}

const rowsOfEveryType = (from, to) => `
  SELECT id, CAST(id AS TINYINT) AS tiny, id % 2 = 0 AS flag, CAST(id / 4 AS FLOAT) AS single,
    CASE WHEN id = 5 THEN double('NaN') ELSE id / 8 END AS ratio, CAST(id AS DECIMAL(9, 2)) AS price,
    CAST(12345678901234567890.12 + id AS DECIMAL(30, 2)) AS big, concat(repeat('é', 200), id) AS long_text,
    CAST(CAST(id AS STRING) AS BINARY) AS bytes, date_add(DATE '2026-01-01', CAST(id AS INT)) AS day,
    timestamp_micros(1767225600123456 + id) AS at, CAST(timestamp_micros(id) AS TIMESTAMP_NTZ) AS wall,
    array(id, NULL) AS list, map('k', id) AS pairs, named_struct('x', id, 'inner', named_struct('y', 'z')) AS nested,
    CASE id % 3 WHEN 0 THEN 'a/b%20 é+:=' WHEN 1 THEN 'plain' END AS p, timestamp_micros(1767225600000001 + id % 2) AS moment
  FROM range(${from}, ${to})`;

/** Each side must find these rows through the other's statistics and partition values. */
const EDGES = `ratio > 1000 OR at = TIMESTAMP '2026-01-01 00:00:00.123485' OR long_text = concat(repeat('é', 200), 9)
  OR big = 12345678901234567890.12 OR (p = 'a/b%20 é+:=' AND id = 3)`;

describe('what we write', () => {
  beforeAll(async () => {
    const often = "'delta.checkpointInterval' = '3'";
    const layouts = {
      compacted: `PARTITIONED BY (p, moment) TBLPROPERTIES (${often})`,
      clustered: `CLUSTER BY (id, day) TBLPROPERTIES (${often})`,
      mapped: `PARTITIONED BY (p) TBLPROPERTIES (${often}, 'delta.columnMapping.mode' = 'id')`,
    };
    for (const [name, layout] of Object.entries(layouts)) {
      await spark.execute(`CREATE TABLE ${at(name)} USING delta ${layout} AS ${rowsOfEveryType(90, 99)}`);
      await spark.execute(`INSERT OVERWRITE ${at(name)} ${rowsOfEveryType(0, 10)}`);
      await spark.execute(`INSERT INTO ${at(name)} ${rowsOfEveryType(10, 20)}`);
      const order = name === 'mapped' ? 'ZORDER BY (id, day)' : '';
      await spark.execute(`OPTIMIZE ${at(name)} ${order} OPTIONS (maxRecordsPerFile 5)`);
      await spark.execute(`INSERT INTO ${at(name)} ${rowsOfEveryType(20, 30)}`);
      await spark.execute(`VACUUM ${at(name)} RETAIN 0 HOURS`);
      dropCommitsBeforeCheckpoint(name);
    }
  });

  test.each(['compacted', 'clustered', 'mapped'])('Spark reads a %s table from our checkpoint', async (name) => {
    await expectSparkAgrees(`SELECT * FROM ${at(name)}`);
    expect(sorted(await oracle.rows(`SELECT id FROM ${at(name)} WHERE ${EDGES}`))).toEqual([
      ['0'],
      ['29'],
      ['3'],
      ['5'],
      ['9'],
    ]);
  });

  test.each(['compacted', 'clustered', 'mapped'])('delta-rs reads a %s table from our checkpoint', async (name) => {
    const select = (table) =>
      `SELECT id, p, big, long_text, day, nested.inner.y, CAST(moment = '2026-01-01T00:00:00.000001Z' AS INT) AS first FROM ${table} WHERE id >= 2`;
    const rows = (await ours(select(at(name)))).map((row) =>
      row.map((value) => (value === null ? null : String(value))),
    );
    expect(rows).toHaveLength(28);
    expect(deltaRs(name, `ask("""${select('t')}""")`)).toEqual(rows);
  });

  test('Spark knows our clustering, and we go on from its commits', async () => {
    const { columns, rows } = await oracle.attempt(`DESCRIBE DETAIL ${at('clustered')}`);
    expect(rows[0][columns.indexOf('clusteringColumns')]).toEqual(['id', 'day']);
    await oracle.rows(`INSERT INTO ${at('clustered')} ${rowsOfEveryType(30, 35)}`);
    await spark.execute(`OPTIMIZE ${at('clustered')} FULL`);
    await expectSparkAgrees(`SELECT count(*), sum(id) FROM ${at('clustered')}`);
  });
});

describe('what Spark writes', () => {
  test.each([false, true])('we read around VARIANT columns (shredded: %s)', async (isShredded) => {
    const name = `variants-${isShredded}`;
    await oracle.rows(`CREATE TABLE ${at(name)} (id BIGINT, v VARIANT, s STRUCT<inner: VARIANT>, last STRING) USING delta TBLPROPERTIES (
      'delta.enableVariantShredding' = '${isShredded}', 'delta.checkpointInterval' = '1', 'delta.checkpoint.writeStatsAsJson' = 'false')`);
    await oracle.rows(`INSERT INTO ${at(name)} SELECT id, v, struct(v), string(id)
      FROM (SELECT id, parse_json(concat('{"a": ', id, ', "b": [1.5, "x"]}')) AS v FROM range(100))`);
    dropCommitsBeforeCheckpoint(name);
    const shreds = await duck(`FROM parquet_schema('${join(folder, name)}/*.parquet') WHERE name = 'typed_value'`);
    expect(shreds.length > 0).toBe(isShredded);
    await expectSparkAgrees(`SELECT id, last FROM ${at(name)} WHERE id > 90`);
    await expectSparkAgrees(`SELECT count(*) FROM ${at(name)}`);
    await expect(ours(`SELECT v FROM ${at(name)}`)).rejects.toThrow('variant');
  });

  test('we write to a table whose checkpoints it has protected', async () => {
    const table = at('protected');
    await oracle.rows(`CREATE TABLE ${table} USING delta TBLPROPERTIES ('delta.enableTypeWidening' = 'true', 'delta.checkpointInterval' = '2')
      AS SELECT id FROM range(3)`);
    await oracle.rows(`ALTER TABLE ${table} DROP FEATURE typeWidening`);
    for (const id of [3, 4]) await spark.execute(`INSERT INTO ${table} VALUES (${id})`);
    await spark.execute(`VACUUM ${table} RETAIN 0 HOURS`);
    await expectSparkAgrees(`SELECT id FROM ${table}`);
    expect(String(await oracle.rows(`SHOW TBLPROPERTIES ${table}`))).toMatch(
      /checkpointProtection.*requireCheckpointProtection/,
    );
  });

  test('we read deletion vectors, renamed columns and a multi-part checkpoint, and it reads our compaction', async () => {
    const table = at('spark');
    await oracle.rows('SET spark.databricks.delta.checkpoint.partSize = 4');
    await oracle.rows(`CREATE TABLE ${table} USING delta PARTITIONED BY (p) TBLPROPERTIES ('delta.columnMapping.mode' = 'name',
      'delta.enableDeletionVectors' = 'true', 'delta.checkpointInterval' = '2') AS ${rowsOfEveryType(0, 30)}`);
    await oracle.rows(`DELETE FROM ${table} WHERE id IN (1, 2, 12, 28)`);
    await oracle.rows(`ALTER TABLE ${table} RENAME COLUMN nested.inner.y TO renamed_within`);
    await oracle.rows(`ALTER TABLE ${table} RENAME COLUMN price TO cost`);
    await oracle.rows('RESET spark.databricks.delta.checkpoint.partSize');
    expect(await ours(`SELECT count(price) FROM ${table} VERSION AS OF 0`)).toEqual([['30']]);
    expect(String(readdirSync(join(folder, 'spark'), { recursive: true }))).toMatch(
      /checkpoint\.0+2\.\d+\.parquet.*deletion_vector|deletion_vector.*checkpoint\.0+2\./,
    );
    dropCommitsBeforeCheckpoint('spark');
    await expectSparkAgrees(`SELECT *, nested.inner.renamed_within FROM ${table}`);
    expect(await ours(`SELECT id FROM ${table} WHERE cost >= 0 AND (${EDGES})`)).toEqual([
      ['0'],
      ['29'],
      ['3'],
      ['5'],
      ['9'],
    ]);

    const before = await ours(`SELECT * FROM ${table}`);
    expect(await spark.execute(`OPTIMIZE ${table}`)).toMatchObject([{ files_after: 3n }]);
    await spark.execute(`VACUUM ${table} RETAIN 0 HOURS`);
    dropCommitsBeforeCheckpoint('spark');
    expect(sorted(await oracle.rows(`SELECT * FROM ${table}`))).toEqual(before);
  });

  test('we read a V2 checkpoint and large deletion vectors, and append with in-commit timestamps', async () => {
    const table = at('v2');
    await oracle.rows(`CREATE TABLE ${table} USING delta CLUSTER BY (id) TBLPROPERTIES ('delta.checkpointPolicy' = 'v2',
      'delta.enableDeletionVectors' = 'true', 'delta.checkpointInterval' = '1', 'delta.enableInCommitTimestamps' = 'true')
      AS SELECT id FROM range(0, 400000, 1, 1)`);
    await oracle.rows(
      `DELETE FROM ${table} WHERE (id < 70000 AND id % 3 = 0) OR id BETWEEN 140000 AND 270000 OR id % 9999 = 1`,
    );
    dropCommitsBeforeCheckpoint('v2');
    await spark.execute(`INSERT INTO ${table} VALUES (-1)`);
    await expectSparkAgrees(`SELECT count(*), sum(id) FROM ${table}`);
    expect(JSON.stringify(await ours(`DESCRIBE DETAIL ${table}`))).toContain('["id"]');
  });
});

test('we read what delta-rs writes, with a checkpoint and deleted rows, and it reads what we add', async () => {
  deltaRs(
    'rs',
    `
def rows(ids):
    return pa.table({
        "id": ids, "p": ["a/b%20 é" if i % 2 else None for i in ids],
        "ratio": [float("nan") if i == 5 else i / 2 for i in ids],
        "big": pa.array([decimal.Decimal("12345678901234567890.12") + i for i in ids], pa.decimal128(30, 2)),
        "at": pa.array([datetime.datetime(2026, 1, 1, 0, 0, 0, 123456 + i) for i in ids], pa.timestamp("us", "UTC"))})
for start in (0, 4):
    write_deltalake(path, rows(list(range(start, start + 4))), partition_by=["p"], mode="append")
DeltaTable(path).delete("id = 2")
DeltaTable(path).create_checkpoint()
write_deltalake(path, rows([8]), mode="append")`,
  );
  dropCommitsBeforeCheckpoint('rs');
  const ids = async (filter) => (await ours(`SELECT id FROM ${at('rs')} WHERE ${filter}`)).join(' ');
  expect(await ids('true')).toBe('0 1 3 4 5 6 7 8');
  expect(await ids("p = 'a/b%20 é'")).toBe('1 3 5 7');
  expect(await ids('ratio > 1000')).toBe('5');
  expect(await ids('big = 12345678901234567898.12')).toBe('8');
  expect(await ids("at = TIMESTAMP '2026-01-01 00:00:00.123463'")).toBe('7');

  await spark.execute(`INSERT INTO ${at('rs')} (id, p) VALUES (9, 'a/b%20 é')`);
  await spark.execute(`OPTIMIZE ${at('rs')}`);
  expect(deltaRs('rs', 'ask("SELECT p, sum(id) FROM t GROUP BY p")')).toEqual([
    ['a/b%20 é', '25'],
    [null, '18'],
  ]);
});

test('on S3, a table takes racing appends, a lost reply, OPTIMIZE, checkpoints and VACUUM', async () => {
  const s3 = await startS3('lake');
  onTestFinished(s3.close);
  const [first, second, reader] = [await openSession(), await openSession(), await openSession()];
  const table = 'delta.`s3://lake/events`';
  await first.execute(`CREATE TABLE ${table} USING delta PARTITIONED BY (p) TBLPROPERTIES ('delta.checkpointInterval' = '2')
    AS SELECT 0 AS id, 'a/b é' AS p`);
  let lost = false;
  s3.fault = ({ conditional, path }) => {
    if (lost || !conditional || !path.endsWith('.json')) return undefined;
    lost = true;
    return 'loseReply';
  };
  await Promise.all(
    [first, second, first].map((session, n) => session.execute(`INSERT INTO ${table} VALUES (${n + 1}, 'a/b é')`)),
  );
  await second.execute(`OPTIMIZE ${table} ZORDER BY (id)`);
  expect(await first.execute(`VACUUM ${table} RETAIN 0 HOURS`)).toHaveLength(4);
  s3.log.length = 0;
  expect(sorted(await reader.sql(`SELECT id FROM ${table} WHERE p = 'a/b é'`).collect())).toEqual([[0], [1], [2], [3]]);
  expect(s3.log.filter(({ method, path }) => method === 'GET' && path.endsWith('.json'))).toEqual([]);
});
