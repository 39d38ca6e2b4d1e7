import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { openSession, sharedSession } from '../support/session.js';

const { spark, warehouse } = await sharedSession();
const replace = (items) => spark.execute(`CREATE OR REPLACE TABLE p AS SELECT ${items}`);
const rowsOf = (view, session = spark) => session.execute(`SELECT * FROM ${view}`);

describe.each([
  ['VIEW', 'lasting'],
  ['TEMP VIEW', 'temporary'],
])('a %s keeps its columns', (kind, view) => {
  test('when its table swaps, adds or retypes some', async () => {
    await replace('10 AS fare, 1 AS fee');
    await spark.execute(`CREATE OR REPLACE ${kind} ${view} (price, cut) AS SELECT * FROM p`);
    await replace("'new' AS note, 2L AS FEE, '20' AS fare");
    expect(await rowsOf(view)).toEqual([{ price: 20, cut: 2 }]);
  });

  test('and the fields of its structs', async () => {
    await replace('array(struct(1 AS a, 2 AS b)) AS s');
    await spark.execute(`CREATE OR REPLACE ${kind} ${view} AS SELECT * FROM p`);
    await replace('array(struct(2 AS b, 1 AS a)) AS s');
    expect(await rowsOf(view)).toEqual([{ s: [{ a: 1, b: 2 }] }]);
  });

  test('of one name, by their order', async () => {
    await replace('1 AS id');
    await spark.execute(`CREATE OR REPLACE ${kind} ${view} (a, b) AS SELECT * FROM p, range(5, 6)`);
    await replace('0 AS first, 1 AS id');
    expect(await rowsOf(view)).toEqual([{ a: 1, b: 5n }]);
  });

  test.each([
    ['1 AS other', 'INCOMPATIBLE_VIEW_SCHEMA_CHANGE'],
    ['array(1) AS n', 'INCOMPATIBLE_VIEW_SCHEMA_CHANGE'],
    ['3000000000 AS n', 'CAST_OVERFLOW'],
  ])('or fails, as for %s', async (items, code) => {
    await replace('1 AS n');
    await spark.execute(`CREATE OR REPLACE ${kind} ${view} AS SELECT * FROM p`);
    await replace(items);
    await expect(rowsOf(view)).rejects.toMatchObject({ code });
    await spark.execute(`DROP VIEW ${view}`);
  });
});

test.each(['VIEW', 'TEMP VIEW'])('a %s keeps the time zone that it was made in', async (kind) => {
  const session = await openSession();
  const run = async (...statements) => {
    for (const sql of statements) await session.execute(sql);
  };
  await run(
    "CREATE TABLE t AS SELECT timestamp_seconds(72000 + id) AS ts, '2026-01-01' AS text FROM range(1)",
    `CREATE ${kind} home AS SELECT *, hour(ts) AS at_home FROM t`,
    "SET TIME ZONE 'Asia/Tokyo'",
    `CREATE ${kind} away AS SELECT *, hour(ts) AS away, CAST(ts AS DATE) AS day, CAST(text AS TIMESTAMP) AS parsed,
       TIMESTAMP '2026-01-01' AS typed, transform(array(ts), x -> string(x))[0] AS shown FROM home`,
    "SET TIME ZONE 'UTC'",
  );
  const midnight = '2025-12-31T15:00:00.000000Z';
  expect(await session.execute("SELECT *, hour(ts) AS now FROM away WHERE day = '1970-01-02'")).toMatchObject([
    { at_home: 20, away: 5, now: 20, parsed: midnight, typed: midnight, shown: '1970-01-02 05:00:00' },
  ]);
});

test('a stored view reads the same in a later session, whatever its types', async () => {
  const query = "SELECT NULL AS n, INTERVAL 1 DAY AS i, array() AS a, map('k', struct(1 AS `a b`)) AS m, 1.5 + 1";
  await spark.execute(`CREATE VIEW typed AS ${query}`);
  expect(await rowsOf('typed', await openSession({ warehouse }))).toEqual(await spark.execute(query));
});

test('a view of format version 1 takes the columns of the day', async () => {
  await replace('1 AS a');
  await spark.execute('CREATE VIEW old AS SELECT * FROM p');
  const path = join(warehouse, '_unshuffle-catalog/default/old.json');
  const { formatVersion, schema: _, ...entry } = JSON.parse(readFileSync(path, 'utf8'));
  expect(formatVersion).toBe(2);
  writeFileSync(path, JSON.stringify({ formatVersion: 1, ...entry }));
  await replace('2 AS b, 1 AS a');
  expect(await rowsOf('old')).toEqual([{ b: 2, a: 1 }]);
});

test("a DataFrame's view keeps its columns, and cuts no value to fit an old type", async () => {
  await replace('1 AS a');
  await spark.table('p').createOrReplaceTempView('framed');
  await replace('0 AS b, 1.5D AS a');
  expect(await rowsOf('framed')).toEqual([{ a: 1.5 }]);
});

test('a view in SQL looks its names up at each use, and a DataFrame is one use', async () => {
  await spark.range(1).createOrReplaceTempView('base');
  await spark.execute('CREATE TEMP VIEW above AS SELECT * FROM base');
  const built = [spark.table('above'), spark.range(9).filter('id IN (SELECT id FROM base)')];
  const plan = spark.sql('EXPLAIN SELECT * FROM above');
  await spark.range(5, 7).createOrReplaceTempView('base');
  expect(await rowsOf('above')).toEqual([{ id: 5n }, { id: 6n }]);
  for (const frame of built) expect(await frame.collect()).toEqual([{ id: 0n }]);
  expect((await plan.first()).plan).toContain('Range (0, 1');
  await expect(spark.execute('CREATE OR REPLACE TEMP VIEW base AS SELECT * FROM above')).rejects.toMatchObject({
    code: 'RECURSIVE_VIEW',
  });
});
