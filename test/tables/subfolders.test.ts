import { existsSync, mkdirSync, readdirSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { sharedSession, tempFolder } from '../support/session.js';
import { at, failure, filesIn, folderOf, idsOf, planOf, rowsOf, sample, writeParquet } from './support.js';

const { spark } = await sharedSession();

function put(folder, files) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
  return folder;
}

const countOf = async (folder, recursive?, format = 'parquet') => {
  const reader = spark.read.format(format);
  return Number(
    await (recursive === undefined ? reader : reader.option('recursiveFileLookup', recursive)).load(folder).count(),
  );
};
const one = (id) => `SELECT ${id}::BIGINT AS id`;

describe('a folder with no data of its own is read through its subfolders', () => {
  test('beneath a partition', async () => {
    const folder = sample('subfolders');
    expect(await rowsOf(spark, `SELECT day, count(*) FROM ${at(folder)} GROUP BY day`)).toEqual([
      [1, '1'],
      [2, '2'],
    ]);
    expect(await rowsOf(spark, `SELECT count(*) FROM ${at(folder)} WHERE day = 2`)).toEqual([['2']]);
    expect(await countOf(folder, false)).toBe(1);
  });

  test('at any depth, past a README, and from a glob', async () => {
    const folder = put(sample('dated-folders'), { README: 'text' });
    expect([await countOf(folder), await countOf(folder, true), await countOf(`${folder}/20*`)]).toEqual([1, 1, 1]);
  });

  test('above partitions', async () => {
    const folder = await folderOf({ 'eu/day=1/a.parquet': one(1), 'us/day=2/a.parquet': one(2) });
    expect(await idsOf(spark, `${at(folder)} WHERE day = 2`)).toEqual([2]);
  });

  test('and still is after an append or OPTIMIZE, until an overwrite', async () => {
    const folder = sample('subfolders');
    await spark
      .sql(`SELECT * FROM ${at(folder)} WHERE day = 2 LIMIT 1`)
      .write.mode('append')
      .parquet(folder);
    await spark.execute(`OPTIMIZE ${at(folder)}`);
    expect(await countOf(folder)).toBe(4);
    await spark
      .sql(`SELECT * FROM ${at(folder)} WHERE day = 1`)
      .write.mode('overwrite')
      .parquet(folder);
    expect([await countOf(folder), await countOf(folder, true)]).toEqual([1, 1]);
  });
});

describe('a folder with data and subfolders', () => {
  test.each([
    ['parquet', () => folderOf({ 'a.parquet': one(1), 'old/a.parquet': one(1) })],
    ['csv', () => put(tempFolder(), { 'a.csv': '1', 'old/a.csv': '1' })],
    ['json', () => put(tempFolder(), { 'p=1/a.json': '{"id":1}', 'p=1/old/2025/a.json': '{"id":1}' })],
  ])('of %s is refused until recursiveFileLookup settles it', async (format, make) => {
    const folder = await make();
    await expect(countOf(folder, undefined, format)).rejects.toThrow(/old.*recursiveFileLookup/);
    expect([await countOf(folder, true, format), await countOf(folder, false, format)]).toEqual([2, 1]);
  });

  test("takes the option from a table's OPTIONS, and an overwrite spares what it skips", async () => {
    const folder = await folderOf({ 'a.parquet': one(1), 'b.parquet': one(2), 'old/a.parquet': one(3) });
    await expect(spark.range(1).write.mode('overwrite').parquet(folder)).rejects.toThrow('recursiveFileLookup');
    await spark.execute(`CREATE TABLE flat USING parquet OPTIONS (recursiveFileLookup false) LOCATION '${folder}'`);
    await spark.execute('INSERT OVERWRITE flat VALUES (9)');
    expect(await idsOf(spark, 'flat')).toEqual([9]);
    expect(existsSync(join(folder, 'old/a.parquet'))).toBe(true);
  });

  test('is read if they hold no data', async () => {
    expect(await countOf(put(await folderOf({ 'a.parquet': one(1) }), { 'docs/notes.md': 'text' }))).toBe(1);
  });

  test('skips them, with a note, if it has our log', async () => {
    const folder = join(tempFolder(), 't');
    await spark.range(2).write.parquet(folder);
    await writeParquet(join(folder, 'old/a.parquet'), one(7));
    expect(await planOf(spark, `SELECT * FROM ${at(folder)}`)).toMatch(/note: The subfolder old/);
    expect([await countOf(folder), await countOf(folder, true)]).toEqual([2, 3]);
    await spark.range(0).write.mode('overwrite').parquet(folder);
    expect(await countOf(folder)).toBe(0);
    expect(existsSync(join(folder, 'old/a.parquet'))).toBe(true);
  });

  test('of text is not overwritten in part', async () => {
    const folder = put(tempFolder(), { 'p=1/run/part-00000.csv': '1' });
    const write = spark.sql('SELECT 5 AS id, 2 AS p').write.mode('overwrite').partitionBy('p').csv(folder);
    await expect(write).rejects.toMatchObject(failure('NOT_A_TABLE', 'p=1/run'));
  });

  test('keeps them through a Delta VACUUM', async () => {
    const folder = join(tempFolder(), 't');
    await spark.range(2).write.format('delta').save(folder);
    await writeParquet(join(folder, 'exports/a.parquet'), one(7));
    utimesSync(join(folder, 'exports/a.parquet'), 0, 0);
    await spark.execute(`VACUUM delta.\`${folder}\``);
    expect(existsSync(join(folder, 'exports/a.parquet'))).toBe(true);
  });
});

test.each(['parquet', 'delta'])('a %s table in a subfolder is never part of the folder', async (format) => {
  const folder = await folderOf({ 'x/a.parquet': one(1) });
  await spark.range(5).write.format(format).save(join(folder, 'inner'));
  await expect(countOf(folder)).rejects.toThrow('inner is a table of its own');
  expect(await countOf(folder, true)).toBe(1);
});

describe('a folder whose files another log decides', () => {
  async function partitioned(format) {
    const folder = join(tempFolder(), 't');
    for (const mode of ['append', 'overwrite', 'append'])
      await spark.sql('SELECT 1 AS id, 1 AS p').write.format(format).mode(mode).partitionBy('p').save(folder);
    return folder;
  }

  test('is refused if it is part of a Delta table', async () => {
    const folder = await partitioned('delta');
    const before = filesIn(folder);
    for (const work of [
      () => countOf(`${folder}/p=1`),
      () => countOf(`${folder}/*/*.parquet`),
      () => spark.execute(`OPTIMIZE ${at(`${folder}/p=1`)}`),
      () => spark.range(1).write.parquet(`${folder}/p=2`),
    ])
      await expect(work()).rejects.toMatchObject(failure('NOT_A_TABLE', 'Delta Lake'));
    expect(filesIn(folder)).toEqual(before);
  });

  test('or has a Delta table for a partition', async () => {
    const folder = tempFolder();
    await spark.range(1).write.format('delta').save(join(folder, 'p=1'));
    await expect(countOf(folder)).rejects.toThrow('Delta Lake');
  });

  test('is read, but not optimized, if it is part of one of ours', async () => {
    const folder = await partitioned('parquet');
    expect(await countOf(`${folder}/p=1`)).toBe(2);
    await expect(spark.execute(`OPTIMIZE ${at(`${folder}/p=1`)}`)).rejects.toThrow('is a partition of');
    expect(await countOf(folder)).toBe(2);
  });

  test.each([
    ['Iceberg', 'data/a.parquet', 'metadata/v1.metadata.json', 'data'],
    ['Iceberg', 'data/p=1/a.parquet', 'metadata/v1.metadata.json', 'data/p=1'],
    ['Hudi', 'a.parquet', '.hoodie/hoodie.properties', ''],
    ['Hudi', '2026/03/a.parquet', '2026/03/.hoodie_partition_metadata', '2026/03'],
    ['Hive', 'delta_0000001_0000001_0000/000000_0', 'base_0000002/_metadata_acid', ''],
  ])('is refused for %s: %s', async (owner, data, sign, path) => {
    const folder = put(await folderOf({ [data]: one(1) }), { [sign]: '' });
    await expect(countOf(join(folder, path))).rejects.toMatchObject(failure('NOT_A_TABLE', owner));
  });

  test("is read by the log of Spark's streaming sink", async () => {
    const folder = await folderOf({ 'p=1/a.parquet': one(1), 'p=1/failed.parquet': one(1), 'p=2/b.parquet': one(2) });
    const batch = (path) => `v1\n${JSON.stringify({ path: `file:///elsewhere/${path}`, size: 1, action: 'add' })}`;
    put(folder, { '_spark_metadata/9.compact': batch('p=1/a.parquet'), '_spark_metadata/10': batch('p=2/b.parquet') });
    expect(await idsOf(spark, at(folder))).toEqual([1, 2]);
    expect(await idsOf(spark, at(`${folder}/p=1`))).toEqual([1]);
    await expect(spark.execute(`OPTIMIZE ${at(folder)}`)).rejects.toThrow('streaming sink');
    rmSync(join(folder, 'p=2/b.parquet'));
    await expect(countOf(folder)).rejects.toMatchObject(failure('FILE_MISSING', 'b.parquet'));
  });
});

describe('a logged file that is gone', () => {
  /** Each of the partitions 0 and 1 has two files. */
  async function setUp() {
    const folder = join(tempFolder(), 't');
    for (const start of [0, 10])
      await spark
        .sql(`SELECT id + ${start} AS id, id AS p FROM range(2)`)
        .write.mode('append')
        .partitionBy('p')
        .parquet(folder);
    const remove = (count) => {
      for (const name of readdirSync(join(folder, 'p=1')).slice(0, count)) rmSync(join(folder, 'p=1', name));
    };
    return { folder, table: at(folder), remove };
  }
  const MISSING = failure('FILE_MISSING', 'p=1', 'MSCK REPAIR TABLE');

  test('fails the queries that would have read it, until the table is repaired', async () => {
    const { folder, table } = await setUp();
    rmSync(join(folder, 'p=1'), { recursive: true });
    for (const filter of ['true', 'p = 1', 'p > 0', 'id = 11'])
      await expect(rowsOf(spark, `SELECT count(*) FROM ${table} WHERE ${filter}`)).rejects.toMatchObject(MISSING);
    await expect(spark.execute(`OPTIMIZE ${table} NOT PARTITIONED`)).rejects.toMatchObject(MISSING);
    expect(await idsOf(spark, `${table} WHERE p = 0`)).toEqual([0, 10]);
    expect(await idsOf(spark, `${table} WHERE id = 10`)).toEqual([10]);
    const { message } = await countOf(folder).catch((error) => error);
    await spark.execute(/MSCK.*`/.exec(message)[0]);
    expect(await idsOf(spark, table)).toEqual([0, 10]);
  });

  test('is not made up for by a new file, and does not stop an overwrite', async () => {
    const { folder, table, remove } = await setUp();
    remove(1);
    await writeParquet(join(folder, 'p=1/new.parquet'), one(7));
    await expect(idsOf(spark, table)).rejects.toMatchObject(MISSING);
    await spark.execute(`INSERT OVERWRITE ${table} PARTITION (p = 1) VALUES (5)`);
    expect(await idsOf(spark, table)).toEqual([0, 5, 10]);
  });

  test('is no fault in a partition that another program has overwritten', async () => {
    const { folder, table, remove } = await setUp();
    remove(2);
    await writeParquet(join(folder, 'p=1/new.parquet'), one(7));
    expect(await idsOf(spark, table)).toEqual([0, 7, 10]);
    for (const statement of [`INSERT INTO ${table} VALUES (8, 1)`, `OPTIMIZE ${table}`]) {
      await spark.execute(statement);
      expect(await idsOf(spark, table)).toEqual([0, 7, 8, 10]);
    }
  });
});
