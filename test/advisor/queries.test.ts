import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { doctor } from 'unshuffle';
import { expect, test } from 'vitest';
import { openSession, tempFolder } from '../support/session.js';
import { bucketed, codesOf, expectCured, run } from './support.js';

const ROWS = 'SELECT id, id % 400 AS k FROM range(1000)';
const INTS = 'SELECT CAST(id AS INT) AS id FROM range(1000)';
const JOIN = 'SELECT count(*) FROM a JOIN t USING (id)';
const NO_BROADCAST = 'SET spark.sql.autoBroadcastJoinThreshold=-1;';

async function withTables(script, conf = {}) {
  const spark = await openSession({ conf });
  await run(spark, script);
  return spark;
}

test.each([
  ['BUCKET_COUNT_MISMATCH', bucketed('t', 7, ROWS), JOIN],
  ['BUCKET_KEY_TYPE_MISMATCH', bucketed('t', 16, INTS), JOIN],
  ['NOT_BUCKETED', `CREATE TABLE t AS ${ROWS}`, NO_BROADCAST + JOIN],
  ['BUCKETED_ON_OTHER_COLUMNS', bucketed('t', 4, ROWS, 'k'), NO_BROADCAST + JOIN],
  ['JOIN_ON_SOME_BUCKET_COLUMNS', bucketed('t', 4, ROWS, 'id, k'), NO_BROADCAST + JOIN],
])('%s', async (code, create, queries) => {
  const spark = await withTables(bucketed('a', 16, ROWS) + create);
  expect(await codesOf(spark)).toEqual([]);
  expect((await expectCured(spark, code, { queries })).table).toBe('t');
  await run(spark, NO_BROADCAST);
  expect((await spark.sql(JOIN).explanation()).joinShuffles).toBe(0);
});

test('BUCKET_KEY_ORDER_MISMATCH', async () => {
  const spark = await withTables(bucketed('a', 4, ROWS, 'id, k') + bucketed('t', 4, ROWS, 'k, id'));
  await expectCured(spark, 'BUCKET_KEY_ORDER_MISMATCH', { queries: 'SELECT * FROM a JOIN t USING (id, k)' });
});

test('folders that differ in both type and count get both findings, and one fix', async () => {
  const spark = await openSession();
  const [a, t] = [join(tempFolder(), 'a'), join(tempFolder(), 't')];
  await spark.sql(ROWS).write.bucketBy(16, 'id').parquet(a);
  await spark.sql(INTS).write.bucketBy(7, 'id').parquet(t);
  const queries = `SELECT * FROM parquet.\`${a}\` JOIN parquet.\`${t}\` USING (id)`;
  expect(await codesOf(spark, { queries })).toEqual(['BUCKET_KEY_TYPE_MISMATCH', 'BUCKET_COUNT_MISMATCH']);
  rmSync(join(t, '_unshuffle'), { recursive: true });
  await expectCured(spark, 'BUCKET_COUNT_MISMATCH', { queries }, `parquet.\`${t}\``);
});

test('sound queries get no finding', async () => {
  const spark = await withTables(`${bucketed('a', 16, ROWS)} ${bucketed('t', 8, ROWS)} CREATE TABLE small AS ${ROWS}`);
  const queries = `${JOIN}; ${JOIN};
    SELECT /*+ BROADCAST(small) */ * FROM a JOIN small USING (k);
    SELECT * FROM a JOIN small USING (id);
    SELECT k, count(*) FROM a GROUP BY k;
    SELECT * FROM a CROSS JOIN small;
    SELECT * FROM a WHERE k > (SELECT avg(k) FROM small);
    ${NO_BROADCAST} ${JOIN}; SELECT * FROM small x JOIN small y USING (id)`;
  expect(await codesOf(spark, { queries })).toEqual([]);
});

test('REPEATED_SHUFFLE needs a large table, many keys and a second statement', async () => {
  const spark = await withTables('CREATE TABLE t AS SELECT id, id % 2 AS k FROM range(5000)');
  const grouped = (key) => `SELECT ${key}, count(*) FROM t GROUP BY ${key};`;
  expect(await codesOf(spark, { queries: grouped('id').repeat(2) })).toEqual([]);
  spark.conf.set('unshuffle.advisor.minTableSize', 0);
  expect(await codesOf(spark, { queries: grouped('id') + grouped('k').repeat(2) })).toEqual([]);
  const queries = [grouped('id'), 'SELECT rank() OVER (PARTITION BY id ORDER BY k) FROM t'];
  expect((await expectCured(spark, 'REPEATED_SHUFFLE', { queries })).statements).toEqual([1, 2]);
});

test('MISSING_PARTITION_FILTER gives a predicate that keeps the rows', async () => {
  const spark = await withTables(`
    CREATE TEMP VIEW times AS SELECT id, timestamp_seconds(1772323200 + id * 3600) AS at FROM range(96);
    CREATE TABLE t USING parquet PARTITIONED BY (day) AS SELECT *, to_date(at) AS day FROM times;
    CREATE TABLE unrelated USING parquet PARTITIONED BY (day) AS SELECT *, date_add(DATE '2026-03-01', CAST(id % 4 AS INT)) AS day FROM times`);
  for (const [filter, predicate] of [
    ["at >= '2026-03-02' AND at < '2026-03-03'", "AND day = DATE '2026-03-02'"],
    ["at BETWEEN '2026-03-02 10:00' AND '2026-03-03 00:00'", "AND day BETWEEN DATE '2026-03-02' AND DATE '2026-03-03'"],
    ["to_date(at) > '2026-03-03'", "AND day >= DATE '2026-03-03'"],
  ]) {
    const query = `SELECT count(*) FROM t WHERE ${filter}`;
    expect((await doctor(spark, { queries: query })).findings).toMatchObject([
      { code: 'MISSING_PARTITION_FILTER', fix: { sparkSql: predicate } },
    ]);
    expect(await spark.execute(`${query} ${predicate}`)).toEqual(await spark.execute(query));
    expect(
      await codesOf(spark, { queries: [`${query} ${predicate}`, `SELECT * FROM unrelated WHERE ${filter}`] }),
    ).toEqual([]);
  }
});

test.each([
  ['HINT_IGNORED', 'SELECT /*+ BROADCAST(a) */ * FROM a LEFT JOIN t USING (id)', (_, fix) => fix],
  ['BROADCAST_TOO_LARGE', 'SELECT /*+ BROADCAST(a) */ * FROM a JOIN t USING (id)', (_, fix) => fix],
  ['CARTESIAN_JOIN', 'SELECT * FROM a, t', (query, fix) => `${query} WHERE ${fix}`],
])('%s', async (code, queries, mend) => {
  const spark = await withTables(`CREATE TABLE a AS ${ROWS}; CREATE TABLE t AS ${ROWS}`, {
    'spark.sql.maxBroadcastTableSize': '1KB',
  });
  const { findings } = await doctor(spark, { queries });
  expect(findings).toMatchObject([{ code }]);
  expect(await codesOf(spark, { queries: mend(queries, findings[0].fix.sparkSql) })).toEqual([]);
});

test('a script is planned and never run, and leaves the session as it was', async () => {
  const spark = await withTables(`CREATE DATABASE d; ${bucketed('d.a', 16, ROWS)} ${bucketed('d.t', 7, ROWS)}`);
  const queries = `USE d; ${NO_BROADCAST}
    CREATE TEMP VIEW recent AS SELECT * FROM t WHERE k > 1;
    CREATE VIEW lasting AS SELECT * FROM a;
    SELEC 1;
    INSERT INTO a SELECT id, recent.k FROM lasting JOIN recent USING (id) WHERE id > :least;
    CREATE TABLE made AS ${JOIN};
    SELECT * FROM made;
    DROP TABLE a; TRUNCATE TABLE t; OPTIMIZE t NOT CLUSTERED; DROP DATABASE d CASCADE`;
  expect((await doctor(spark, { queries, parameters: { least: 3 } })).findings).toMatchObject([
    { code: 'BUCKET_COUNT_MISMATCH', table: 'd.t', statements: [6, 7] },
    { code: 'QUERY_NOT_PLANNED', statements: [5] },
    { code: 'QUERY_NOT_PLANNED', statements: [8] },
  ]);
  expect(spark.conf.getAll()).toEqual({});
  expect(await spark.execute('SHOW TABLES')).toEqual([]);
  expect(await spark.execute('SHOW TABLES IN d')).toHaveLength(2);
  for (const table of ['d.a', 'd.t']) expect(await spark.execute(`DESCRIBE HISTORY ${table}`)).toHaveLength(1);
});

test('LARGE_NON_EQUI_JOIN', async () => {
  const spark = await withTables('CREATE TABLE t AS SELECT id, id % 400 AS k FROM range(20000)');
  const queries = 'SELECT * FROM t x JOIN t y ON x.id < y.id';
  expect(await codesOf(spark, { queries })).toEqual(['LARGE_NON_EQUI_JOIN']);
  expect(await codesOf(spark, { queries: `${queries} AND x.k = y.k` })).toEqual([]);
});
