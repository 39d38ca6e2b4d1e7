import { copyFileSync, mkdirSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { openSession, sharedSession, tempFolder } from '../support/session.js';
import { at, dataFilesIn, duck, failure, filesIn, folderOf, idsOf, rowsOf, spoil } from './support.js';

const { spark, warehouse } = await sharedSession();

const typesOf = async (from) =>
  (await spark.execute(`DESCRIBE SELECT * FROM ${from}`)).map((row) => `${row.col_name} ${row.data_type}`);

describe('files that differ', () => {
  const narrow = "SELECT 1 AS id, 1.5::FLOAT AS x, 1.5::DECIMAL(3,1) AS d, {'a': 1} AS s, [1] AS l";
  const wide =
    "SELECT [5000000000] AS L, {'b': 'z', 'A': 2} AS s, 0.25::DECIMAL(3,2) AS d, 1.6::DOUBLE AS X, 5000000000 AS ID, 'new' AS extra";

  test.each([
    ['a', 'b'],
    ['b', 'a'],
  ])('are merged by name without loss, as %s and %s', async (first, second) => {
    const folder = await folderOf({ [`${first}.parquet`]: narrow, [`${second}.parquet`]: wide });
    expect(await rowsOf(spark, `SELECT id, x, d, s.a, s.b, l, extra FROM ${at(folder)}`)).toEqual([
      ['1', 1.5, '1.50', 1, null, ['1'], null],
      ['5000000000', 1.6, '0.25', 2, 'z', ['5000000000'], 'new'],
    ]);
    expect(await idsOf(spark, `${at(folder)} WHERE d > 1 AND x < 1.55 AND extra IS NULL`)).toEqual([1]);
  });

  test('are read when their structs share no field', async () => {
    const folder = await folderOf({ 'a.parquet': "SELECT {'a': 1} AS s", 'b.parquet': "SELECT {'b': 2} AS s" });
    expect(await rowsOf(spark, `SELECT s.a, s.b FROM ${at(folder)}`)).toEqual([
      [1, null],
      [null, 2],
    ]);
  });

  test.each([
    ["'one'", 'string'],
    ['1.5::FLOAT', 'float'],
  ])('name the file and column when BIGINT meets %s', async (value, type) => {
    const folder = await folderOf({
      'a.parquet': 'SELECT 1::BIGINT AS amount',
      'b.parquet': `SELECT ${value} AS amount`,
    });
    await expect(rowsOf(spark, `SELECT * FROM ${at(folder)}`)).rejects.toMatchObject(
      failure('CANNOT_MERGE_SCHEMAS', 'b.parquet', 'amount', type),
    );
  });
});

describe('types that Spark lacks', () => {
  test('are widened where nothing is lost', async () => {
    const folder = await folderOf({
      'a.parquet': `SELECT 255::UTINYINT a, 4294967295::UINTEGER b, 18446744073709551615::UBIGINT c,
        '00000000-0000-0000-0000-000000000001'::UUID d, '2026-03-14 10:30:00.123456'::TIMESTAMP_NS e`,
    });
    expect(await typesOf(at(folder))).toEqual([
      'a smallint',
      'b bigint',
      'c decimal(20,0)',
      'd string',
      'e timestamp_ntz',
    ]);
    expect(await rowsOf(spark, `SELECT a, b, c, d, CAST(e AS STRING) FROM ${at(folder)}`)).toEqual([
      [255, '4294967295', '18446744073709551615', '00000000-0000-0000-0000-000000000001', '2026-03-14 10:30:00.123456'],
    ]);
  });

  test.each(['INTERVAL 1 DAY', "['2026-03-14 10:30:00.123456789'::TIMESTAMP_NS]"])(
    'are refused by name otherwise: %s',
    async (value) => {
      const folder = await folderOf({ 'a.parquet': `SELECT 1 AS id, ${value} AS odd` });
      await expect(rowsOf(spark, `SELECT * FROM ${at(folder)}`)).rejects.toMatchObject(
        failure('UNSUPPORTED_PARQUET_COLUMN', 'odd', 'a.parquet'),
      );
      expect(await idsOf(spark, at(folder))).toEqual([1]);
    },
  );

  test("dates in Spark's legacy calendar are refused only if they would shift", async () => {
    const select = "SELECT DATE '0001-01-01' AS old, DATE '2026-03-14' AS recent";
    const folder = await folderOf({ 'a.parquet': select }, ", KV_METADATA {'org.apache.spark.legacyDateTime': ''}");
    expect(await rowsOf(spark, `SELECT recent FROM ${at(folder)}`)).toEqual([['2026-03-14']]);
    await expect(rowsOf(spark, `SELECT old FROM ${at(folder)}`)).rejects.toMatchObject(
      failure('UNSUPPORTED_PARQUET_COLUMN', 'old', 'legacy calendar'),
    );
  });
});

describe('partition folders', () => {
  test.each([
    [['1', '02', '__HIVE_DEFAULT_PARTITION__'], 'int'],
    [['1', '5000000000'], 'bigint'],
    [['1', '12345678901234567890'], 'decimal(20,0)'],
    [['1', '1.5'], 'double'],
    [['5000000000', '1.5'], 'string'],
    [['01', '1'], 'string'],
    [['2026-03-14', '2026-03-14 10%3A30%3A00'], 'timestamp'],
    [['2026-03-14', '2026-02-30'], 'string'],
    [['true', 'false'], 'string'],
    [['', '1'], 'string'],
  ])('%j are read as %s, all distinct', async (texts, type) => {
    const folder = await folderOf(Object.fromEntries(texts.map((text) => [`p=${text}/a.parquet`, 'SELECT 1 AS id'])));
    expect(await typesOf(at(folder))).toEqual(['id int', `p ${type}`]);
    expect(await spark.execute(`SELECT DISTINCT p FROM ${at(folder)}`)).toHaveLength(texts.length);
  });

  test('give way to the type of a column that is in the files too', async () => {
    const folder = await folderOf({ 'p=07/a.parquet': "SELECT '07' AS p, 1 AS id" });
    expect(await spark.execute(`SELECT * FROM ${at(folder)}`)).toEqual([{ p: '07', id: 1 }]);
  });

  test('that DuckDB wrote are read', async () => {
    const folder = join(tempFolder(), 't');
    const values = ['a b', 'a+b', 'Zürich', '', null];
    await duck(
      `COPY (SELECT unnest(range(5)) AS id, unnest(['a b', 'a+b', 'Zürich', '', NULL]) AS p) TO '${folder}' (FORMAT parquet, PARTITION_BY (p))`,
    );
    expect(await spark.execute(`SELECT p FROM ${at(folder)} ORDER BY id`)).toEqual(values.map((p) => ({ p })));
  });

  test('above the table are not its columns', async () => {
    const folder = await folderOf({ 'year=2025/t/a.parquet': 'SELECT 2019 AS year' });
    expect(await rowsOf(spark, `SELECT * FROM ${at(`${folder}/year=2025/t`)}`)).toEqual([[2019]]);
  });

  test('that disagree are an error', async () => {
    const folder = await folderOf({ 'a=1/x.parquet': 'SELECT 1 AS id', 'b=1/x.parquet': 'SELECT 2 AS id' });
    await expect(idsOf(spark, at(folder))).rejects.toMatchObject(
      failure('CONFLICTING_PARTITION_COLUMN_NAMES', 'a=1', 'b=1'),
    );
  });

  test('keep NULL, the empty string and look-alikes apart, with or without the log', async () => {
    const values = [
      null,
      '',
      'NULL',
      '__HIVE_DEFAULT_PARTITION__',
      '01',
      '1',
      '..',
      'a/b',
      'a*',
      '[x]',
      "it's",
      '50%',
      '日本',
    ];
    const folder = join(tempFolder(), 't');
    await spark
      .createDataFrame(
        values.map((p, id) => ({ id, p })),
        'id INT, p STRING',
      )
      .write.partitionBy('p')
      .parquet(folder);
    const bare = tempFolder();
    for (const path of dataFilesIn(folder)) {
      mkdirSync(join(bare, path, '..'), { recursive: true });
      copyFileSync(join(folder, path), join(bare, path));
    }
    for (const table of [folder, bare]) {
      for (const [id, p] of values.entries()) {
        expect(await spark.execute(`SELECT * FROM ${at(table)} WHERE p <=> :p`, { p })).toEqual([{ id, p }]);
      }
    }
  });

  test("of timestamps do not shift with the session's zone", async () => {
    const own = await openSession({ conf: { 'spark.sql.session.timeZone': '+05:30' } });
    const moment = "TIMESTAMP '2026-03-14 10:00:00Z'";
    await own.execute(`CREATE TABLE t USING parquet PARTITIONED BY (p) AS SELECT 1 AS id, ${moment} AS p`);
    await own.execute('SET spark.sql.session.timeZone=America/New_York');
    expect(await idsOf(own, `t WHERE p = ${moment}`)).toEqual([1]);
    await own.execute(`INSERT INTO t VALUES (2, ${moment}), (3, TIMESTAMP '2026-03-14 15:30:00')`);
    expect(await idsOf(own, `t WHERE p = ${moment}`)).toEqual([1, 2]);
    await own.execute('SET spark.sql.sources.partitionOverwriteMode=dynamic');
    await own.execute(`INSERT OVERWRITE t VALUES (4, ${moment})`);
    expect(await idsOf(own, 't')).toEqual([3, 4]);
  });
});

describe('a folder', () => {
  test('is read without its hidden and other files, and is left as it was', async () => {
    const folder = await folderOf({
      'a.parquet': 'SELECT 1 AS id',
      '000000_0': 'SELECT 2 AS id',
      '_temporary/0/b.parquet': 'SELECT 3 AS id',
    });
    for (const name of ['_SUCCESS', '.a.parquet.crc', 'README.md']) writeFileSync(join(folder, name), 'text');
    const before = filesIn(folder);
    expect(await idsOf(spark, at(folder))).toEqual([1, 2]);
    expect(filesIn(folder)).toEqual(before);
  });

  test.each([0, 3, 100])('with a file cut to %i bytes is an error that names it', async (length) => {
    const folder = await folderOf({ 'a.parquet': 'SELECT 1 AS id', 'cut.parquet': 'SELECT 2 AS id' });
    truncateSync(join(folder, 'cut.parquet'), length);
    await expect(rowsOf(spark, `SELECT count(*) FROM ${at(folder)}`)).rejects.toMatchObject(
      failure('FAILED_READ_FILE', `^${folder}/cut.parquet`),
    );
  });

  test('of other files is not taken for an empty table', async () => {
    const folder = tempFolder();
    writeFileSync(join(folder, 'a.csv'), 'id\n1');
    await expect(spark.read.schema('id INT').parquet(folder).collect()).rejects.toThrow('no Parquet files');
    await expect(idsOf(spark, at(`${folder}/a.csv`))).rejects.toThrow('a.csv is not a Parquet file');
  });

  test('whose name looks like a glob is read as itself', async () => {
    const folder = await folderOf({
      'a[1]/f.parquet': 'SELECT 1 AS id',
      'a1/f.parquet': 'SELECT 2 AS id',
      'a*/f.parquet': 'SELECT 3 AS id',
      'a\\*/f.parquet': 'SELECT 4 AS id',
      'a/x/f.parquet': 'SELECT 5 AS id',
    });
    expect(await idsOf(spark, at(`${folder}/a\\*`))).toEqual([4]);
    expect(await idsOf(spark, at(`${folder}/a[1]`))).toEqual([1]);
    expect(await idsOf(spark, at(`${folder}/a*`))).toEqual([3]);
  });

  test.each(['parquet', 'delta'])('whose name has a backslash and a wildcard holds a %s table', async (format) => {
    const table = `${format}.\`${tempFolder()}/a\\*\``;
    await spark.execute(`CREATE TABLE ${table} AS SELECT 1 AS id`);
    await spark.execute(`INSERT INTO ${table} VALUES (2)`);
    await spark.execute(`OPTIMIZE ${table}`);
    await spark.execute(`RESTORE TABLE ${table} TO VERSION AS OF 1`);
    expect(await idsOf(spark, table)).toEqual([1, 2]);
  });

  test('can be read in part, by a file or a glob', async () => {
    const folder = await folderOf({
      'x/a.parquet': 'SELECT 1 AS id',
      'x/b.parquet': 'SELECT 2 AS id',
      'y/a.parquet': 'SELECT 3 AS id',
    });
    const cases = {
      'x/b.parquet': [2],
      'x/*.parquet': [1, 2],
      '*/a.parquet': [1, 3],
      '{x,y}': [1, 2, 3],
      '[!x]*': [3],
      '{x,z}/{a}.*': [1],
    };
    for (const [path, ids] of Object.entries(cases)) expect(await idsOf(spark, at(`${folder}/${path}`))).toEqual(ids);
    await expect(idsOf(spark, at(`${folder}/z*`))).rejects.toMatchObject({ code: 'PATH_NOT_FOUND' });
  });
});

test.each([
  'file_index',
  'file_row_number',
  'filename',
  'row_number',
  'f0',
  's0',
  'file',
  'constructor',
  '__proto__',
  'a"b',
])('a column named %s clashes with nothing', async (name) => {
  const folder = join(tempFolder(), 't');
  await spark.sql(`SELECT id + 10 AS \`${name}\`, id AS p FROM range(3)`).write.partitionBy('p').parquet(folder);
  expect(await rowsOf(spark, `SELECT \`${name}\` AS v, p FROM ${at(folder)} WHERE \`${name}\` > 10`)).toEqual([
    ['11', '1'],
    ['12', '2'],
  ]);
});

test('files that a filter rules out are never opened', async () => {
  await spark.execute('CREATE TABLE skipped (id INT, x DOUBLE, p INT) USING parquet PARTITIONED BY (p)');
  await spark.execute("INSERT INTO skipped VALUES (1, 1, 0), (2, 2, 1), (3, double('NaN'), 2), (4, 1, 2)");
  for (const path of dataFilesIn(join(warehouse, 'skipped')))
    if (!path.startsWith('p=2')) spoil(join(warehouse, 'skipped', path));
  const fresh = await openSession({ warehouse });
  expect(await idsOf(fresh, 'skipped WHERE p = 2')).toEqual([3, 4]);
  expect(await idsOf(fresh, 'skipped WHERE id > 2 AND x > 5')).toEqual([3]);
  expect(await fresh.execute('SELECT * FROM skipped WHERE p = 9')).toEqual([]);
  expect(await typesOf('skipped WHERE p = 9')).toEqual(['id int', 'x double', 'p int']);
});

test('a path may be a file: URL, and other schemes are refused', async () => {
  const folder = await folderOf({ 'a.parquet': 'SELECT 1 AS id' });
  for (const prefix of ['file:', 'file://']) expect(await idsOf(spark, at(`${prefix}${folder}/`))).toEqual([1]);
  await expect(idsOf(spark, at('hdfs://cluster/t'))).rejects.toMatchObject({ code: 'UNSUPPORTED_FEATURE' });
});
