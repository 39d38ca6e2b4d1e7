import { copyFileSync, mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { openSession, sharedSession, tempFolder } from '../support/session.js';
import { at, failure, folderOf, idsOf, rowsOf, sample, writeParquet } from './support.js';

const { spark } = await sharedSession();

const typesOf = async (from) => (await spark.execute(`DESCRIBE SELECT * FROM ${from}`)).map((row) => row.data_type);
const declared = (schema, folder, ...values) =>
  spark.read
    .schema(schema)
    .parquet(folder)
    .selectExpr(...values)
    .collect();
const NINETY = "INTERVAL '0 00:01:30' DAY TO SECOND";

describe("Arrow's durations", () => {
  test('are equal intervals in any unit', async () => {
    const from = at(sample('durations'));
    expect(await rowsOf(spark, `SELECT CAST(wait AS STRING) FROM ${from}`)).toEqual([[NINETY], [NINETY]]);
    expect(await idsOf(spark, `${from} WHERE wait = INTERVAL 90 SECONDS`)).toEqual([1, 2]);
  });

  test('keep their unit within lists, structs and maps', async () => {
    const values = ['wait', 'laps[0]', 'trip.took', "stops['a']"].map((value) => `CAST(${value} AS STRING)`);
    const sql = `SELECT ${values}, trip.id, count(*) FROM ${at(sample('nested-durations', 'arrow'))} GROUP BY ALL`;
    expect(await rowsOf(spark, sql)).toEqual([[NINETY, NINETY, NINETY, NINETY, '1', '4']]);
  });

  test('are not rounded unasked', async () => {
    const folder = sample('fine-duration', 'arrow');
    await expect(rowsOf(spark, `SELECT * FROM ${at(folder)}`)).rejects.toThrow('finer than a microsecond');
    expect(await declared('wait BIGINT', folder, 'wait')).toEqual([{ wait: 1500n }]);
  });
});

test("Spark's intervals keep their type within a list", async () => {
  const type = { type: 'array', elementType: 'interval year to month', containsNull: true };
  const schema = JSON.stringify({ type: 'struct', fields: [{ name: 'terms', type }] });
  const metadata = `, KV_METADATA {'org.apache.spark.sql.parquet.row.metadata': '${schema}'}`;
  const folder = await folderOf({ 'a.parquet': 'SELECT [14] AS terms' }, metadata);
  expect(await typesOf(at(folder))).toEqual(['array<interval year to month>']);
});

describe('BIGINT beside DOUBLE', () => {
  test('is DOUBLE', async () => {
    const from = at(sample('int-then-double'));
    expect(await rowsOf(spark, `SELECT count(*), sum(n) FROM ${from}`)).toEqual([['4', 6]]);
    expect(await idsOf(spark, `${from} WHERE n > 1.5`)).toEqual([2, 3]);
  });

  test('is refused if an integer would change', async () => {
    const folder = await folderOf({
      'a.parquet': 'SELECT 1::BIGINT AS n',
      'b.parquet': 'SELECT 9007199254740993 AS n',
      'c.parquet': 'SELECT 1.5::DOUBLE AS n',
    });
    await expect(rowsOf(spark, `SELECT n FROM ${at(folder)}`)).rejects.toMatchObject(
      failure('CANNOT_MERGE_SCHEMAS', ' n ', 'b.parquet'),
    );
  });

  test('is refused where a log or a schema says BIGINT', async () => {
    await expect(declared('n BIGINT', sample('int-then-double'), 'n')).rejects.toMatchObject(
      failure('CANNOT_MERGE_SCHEMAS', 'b.parquet'),
    );
    const table = join(tempFolder(), 't');
    await spark.range(2).write.parquet(table);
    await writeParquet(join(table, 'b.parquet'), 'SELECT 1.5::DOUBLE AS id');
    await expect(idsOf(spark, at(table))).rejects.toMatchObject(failure('CANNOT_MERGE_SCHEMAS', 'b.parquet'));
  });
});

describe('a column with no values takes the type that it has in other files', () => {
  test.each(['empty-text', 'null-column'])('%s', async (name) => {
    const from = at(sample(name));
    expect(await typesOf(from)).toEqual(['bigint', 'string']);
    expect(await rowsOf(spark, `SELECT note FROM ${from}`)).toEqual([['late'], [null]]);
    expect(await idsOf(spark, `${from} WHERE note = 'late'`)).toEqual([2]);
  });

  test('even if the footer does not count NULLs', async () => {
    const sql = `SELECT count(*), max(note) FROM ${at(sample('no-statistics', 'arrow'))}`;
    expect(await rowsOf(spark, sql)).toEqual([['5001', 'late']]);
  });

  test('within nested types, and in a file with no rows', async () => {
    const folder = await folderOf({
      'a.parquet': "SELECT []::DOUBLE[] AS l, {'x': NULL::DATE, 'y': 1} AS s, NULL::DOUBLE AS m, NULL::DATE AS never",
      'b.parquet': "SELECT ['a'] AS l, {'x': 'b', 'y': 2} AS s, [3] AS m, NULL::DATE AS never",
      'c.parquet': "SELECT 1 AS l, [1] AS s, 'a' AS m WHERE false",
    });
    expect(await typesOf(at(folder))).toEqual(['array<string>', 'struct<x:string,y:int>', 'array<int>', 'date']);
    expect(await rowsOf(spark, `SELECT s.y, l, s.x, m FROM ${at(folder)}`)).toEqual([
      [1, [], null, null],
      [2, ['a'], 'b', [3]],
    ]);
  });

  test("or in a table's log", async () => {
    const table = join(tempFolder(), 't');
    await spark.sql("SELECT 5L AS id, 'early' AS note").write.parquet(table);
    copyFileSync(join(sample('empty-text'), 'a.parquet'), join(table, 'a.parquet'));
    expect(await idsOf(spark, `${at(table)} WHERE note IS NULL`)).toEqual([1]);
  });
});

describe('text with no annotation', () => {
  test('is STRING if the schema or the setting says so', async () => {
    const folder = sample('bare-binary');
    expect(await typesOf(at(folder))).toEqual(['binary']);
    expect(await declared('s STRING', folder, 's')).toEqual([{ s: 'café' }]);
    const other = await openSession();
    await other.execute('SET spark.sql.parquet.binaryAsString = true');
    expect(await rowsOf(other, `SELECT s FROM ${at(folder)} WHERE s = 'café'`)).toEqual([['café']]);
  });

  test('is refused if it is not UTF-8', async () => {
    const folder = await folderOf({ 'a.parquet': String.raw`SELECT ['\xFF'::BLOB] AS s` });
    await expect(declared('s ARRAY<STRING>', folder, 's')).rejects.toMatchObject(
      failure('FAILED_READ_FILE', 'a.parquet', 'UTF-8', 'BINARY'),
    );
  });
});

test('nanoseconds are read once a schema asks for microseconds', async () => {
  const folder = sample('nanoseconds');
  await expect(rowsOf(spark, `SELECT * FROM ${at(folder)}`)).rejects.toMatchObject(
    failure('UNSUPPORTED_PARQUET_COLUMN', 'a.parquet', 'spark.read.schema'),
  );
  await writeParquet(join(folder, 'b.parquet'), `SELECT '1969-12-31 23:59:59.999999999'::TIMESTAMP_NS AS "at"`);
  expect(await declared('at TIMESTAMP_NTZ', folder, 'CAST(at AS STRING) AS t')).toEqual([
    { t: '2026-03-14 10:30:00.123456' },
    { t: '1969-12-31 23:59:59.999999' },
  ]);
});

test('a time of day is STRING', async () => {
  const folder = sample('time-of-day');
  await writeParquet(join(folder, 'b.parquet'), "SELECT TIMETZ '10:15:00.5+00' AS opens");
  expect(await rowsOf(spark, `SELECT * FROM ${at(folder)} WHERE opens > '09'`)).toEqual([['09:30:00'], ['10:15:00.5']]);
});

test.each([
  ['split-decimal', 'BYTE_STREAM_SPLIT'],
  ['far-int96', 'INT96'],
])('%s is refused by name', async (name, cause) => {
  const folder = sample(name);
  const file = readdirSync(folder).find((each) => each.endsWith('.parquet'));
  await expect(rowsOf(spark, `SELECT * FROM ${at(folder)}`)).rejects.toMatchObject(
    failure('UNSUPPORTED_PARQUET_COLUMN', file, cause, 'Rewrite'),
  );
});

test('partition values stay with their files when those are converted differently', async () => {
  const [from, folder] = [sample('durations'), tempFolder()];
  for (const [day, name] of ['pandas', 'polars', 'pandas'].entries()) {
    mkdirSync(join(folder, `day=${day}`));
    copyFileSync(join(from, `${name}.parquet`), join(folder, `day=${day}`, 'a.parquet'));
  }
  expect(await rowsOf(spark, `SELECT day, id, wait = INTERVAL 90 SECONDS FROM ${at(folder)}`)).toEqual([
    [0, '1', true],
    [1, '2', true],
    [2, '1', true],
  ]);
});

test('a Delta log whose first commit has no schema is read', async () => {
  expect(await idsOf(spark, `delta.\`${sample('delta-late-schema')}\``)).toEqual([1, 2]);
});
