import { cpSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { dataFiles } from '../support/files.js';
import { openSession, sharedSession } from '../support/session.js';
import { scripting } from './script.js';

const { spark, folder, warehouse } = await sharedSession();
const { run, rows, detail, fails } = scripting(spark);
const one = (items) => spark.sql(`SELECT ${items}`).write;

describe.each([
  [
    'a path',
    (writer, name) => writer.parquet(join(folder, name)),
    (name) => `parquet.\`${join(folder, name)}\``,
    'PATH_ALREADY_EXISTS',
  ],
  ['a table', (writer, name) => writer.saveAsTable(name), (name) => name, 'TABLE_OR_VIEW_ALREADY_EXISTS'],
])('saving to %s', (_, save, named, exists) => {
  test('has four modes', async () => {
    await save(one('1 AS id').mode('append'), 'modes');
    await fails(save(one('2 AS id'), 'modes'), exists);
    await save(one('3 AS id').mode('ignore'), 'modes');
    await save(one('4 AS ID').mode('append'), 'modes');
    expect(await rows(`SELECT * FROM ${named('modes')}`)).toEqual([[1], [4]]);
    await save(one("'new' AS other").mode('overwrite'), 'modes');
    expect(await spark.execute(`SELECT * FROM ${named('modes')}`)).toEqual([{ other: 'new' }]);
  });

  test('keeps the layout unless told otherwise', async () => {
    const writer = one('1 AS id, 2 AS p');
    const layout = { partitionColumns: ['p'], bucketColumns: ['id'], numBuckets: 4, sortColumns: ['id'] };
    await save(writer.partitionBy('P').bucketBy(4, 'id').sortBy('id'), 'kept');
    await save(writer.mode('append'), 'kept');
    expect(await detail(named('kept'))).toMatchObject({ ...layout, numRows: 2n });
    await save(writer.mode('overwrite'), 'kept');
    expect(await detail(named('kept'))).toMatchObject({ ...layout, numRows: 1n, numFiles: 1n });
    await fails(save(writer.mode('append').bucketBy(8, 'id'), 'kept'), 'TABLE_LAYOUT_MISMATCH', 'INTO 4 BUCKETS');
    await fails(save(one('1 AS id, 2 AS q').mode('overwrite'), 'kept'), 'COLUMN_NOT_DEFINED_IN_TABLE', '`p`');
    await save(writer.mode('overwrite').bucketBy(8, 'id'), 'kept');
    expect(await detail(named('kept'))).toMatchObject({ ...layout, numBuckets: 8 });
    await save(writer.mode('overwrite').dropLayout(), 'kept');
    expect(await detail(named('kept'))).toMatchObject({ partitionColumns: [], numBuckets: null, sortColumns: [] });
  });

  test('appends by name, and grows only when asked', async () => {
    await save(one('1L AS a, struct(1 AS x, 2 AS y) AS s, 3 AS p').partitionBy('p'), 'grown');
    const append = (items) => one(items).mode('append');
    await save(append('4 AS p, struct(5 AS x, 6 AS y) AS s, 7 AS a'), 'grown');
    await fails(
      save(append('1 AS a, NULL AS s, 3 AS p, 0 AS extra'), 'grown'),
      'INCOMPATIBLE_DATA_FOR_TABLE',
      '`extra`',
    );
    await fails(save(append('NULL AS s, 3 AS p'), 'grown'), 'INCOMPATIBLE_DATA_FOR_TABLE', 'lack `a`');
    await fails(
      save(append('1 AS a, struct(1 AS y, 2 AS x) AS s, 3 AS p'), 'grown'),
      'INCOMPATIBLE_DATA_FOR_TABLE',
      '`s`',
    );
    await save(append("8 AS a, 3 AS p, 'new' AS extra").option('mergeSchema', true), 'grown');
    expect(await rows(`SELECT * FROM ${named('grown')}`)).toEqual([
      ['1', [1, 2], null, 3],
      ['7', [5, 6], null, 4],
      ['8', null, 'new', 3],
    ]);
  });

  test('overwrites from itself', async () => {
    await save(spark.range(4).write.bucketBy(2, 'id'), 'own');
    await save(spark.sql(`SELECT id + 10 AS id FROM ${named('own')} WHERE id < 2`).write.mode('overwrite'), 'own');
    expect(await rows(`SELECT * FROM ${named('own')}`)).toEqual([['10'], ['11']]);
  });

  test('overwrites only the partitions written, when dynamic', async () => {
    await save(
      spark.sql("SELECT * FROM VALUES (1, 'a'), (2, ''), (3, NULL), (4, 'null') AS t(id, p)").write.partitionBy('p'),
      'days',
    );
    await save(one('5 AS id, NULL AS p').mode('overwrite').option('partitionOverwriteMode', 'dynamic'), 'days');
    for (const key of ['partition_overwrite_mode', 'spark.sql.sources.partitionOverwriteMode'])
      await fails(save(one("6 AS id, 'a' AS p").mode('overwrite').option(key, 'dynamic'), 'days'), 'INVALID_OPTIONS');
    expect(await rows(`SELECT * FROM ${named('days')}`)).toEqual([
      [1, 'a'],
      [2, ''],
      [4, 'null'],
      [5, null],
    ]);
  });

  test('lets sessions race to make it', async () => {
    const sessions = await Promise.all([0, 1, 2].map(() => openSession({ warehouse })));
    await Promise.all(
      sessions.map((session, id) => save(session.sql(`SELECT ${id} AS id`).write.mode('append'), 'raced')),
    );
    expect(await rows(`SELECT * FROM ${named('raced')}`)).toEqual([[0], [1], [2]]);
  });
});

test('saveAsTable with a path makes a table whose files outlive it', async () => {
  const path = join(folder, 'outside');
  await one('1 AS id').option('path', path).bucketBy(2, 'id').saveAsTable('outside');
  await one('2 AS id').mode('append').saveAsTable('outside');
  await run('DROP TABLE outside');
  await fails(one('3 AS id').option('path', path).saveAsTable('outside'), 'PATH_ALREADY_EXISTS');
  await run(`CREATE TABLE outside LOCATION '${path}'`);
  expect(await detail('outside')).toMatchObject({ location: path, numBuckets: 2, numRows: 2n });
  await fails(`CREATE TABLE mistyped (id STRING) LOCATION '${path}'`, 'TABLE_SCHEMA_MISMATCH', '`id`');
});

test('an append to a bare folder keeps the type of its partition values', async () => {
  const path = join(folder, 'bare');
  await one("1 AS id, '10' AS month").partitionBy('month').parquet(path);
  rmSync(join(path, '_unshuffle'), { recursive: true });
  await one("2 AS id, '07' AS month").mode('append').parquet(path);
  expect(await rows(`SELECT * FROM parquet.\`${path}\``)).toEqual([
    [1, '10'],
    [2, '07'],
  ]);
});

test('a folder of other things is not overwritten', async () => {
  const path = join(folder, 'documents');
  mkdirSync(path);
  writeFileSync(join(path, 'notes.txt'), 'mine');
  await fails(one('1 AS id').mode('overwrite').parquet(path), 'NOT_A_TABLE');
  expect(readFileSync(join(path, 'notes.txt'), 'utf8')).toBe('mine');
});

test("files that lie in a new table's folder are not taken over", async () => {
  await one('1 AS id').parquet(join(folder, 'loose'));
  const [file] = dataFiles(join(folder, 'loose'));
  cpSync(join(folder, 'loose', file), join(warehouse, 'squatted', file));
  await fails('SELECT * FROM squatted', 'TABLE_OR_VIEW_NOT_FOUND');
  await fails('CREATE OR REPLACE TABLE squatted AS SELECT 2 AS id', 'LOCATION_ALREADY_EXISTS');
  await fails(one('2 AS id').mode('overwrite').saveAsTable('squatted'), 'LOCATION_ALREADY_EXISTS');
  expect(existsSync(join(warehouse, 'squatted', file))).toBe(true);
});

test('a Delta table keeps its format, and its columns unless told otherwise', async () => {
  await one('1 AS id').format('delta').saveAsTable('lake');
  await one('2 AS id').mode('append').saveAsTable('lake');
  await fails(one('3 AS id').mode('overwrite').parquet(join(warehouse, 'lake')), 'TABLE_FORMAT_MISMATCH');
  expect(await detail('lake')).toMatchObject({ format: 'delta', numRows: 2n });
  const renamed = one('1 AS other').mode('overwrite');
  await fails(renamed.saveAsTable('lake'), 'INCOMPATIBLE_DATA_FOR_TABLE', 'overwriteSchema');
  await renamed.option('overwriteSchema', true).saveAsTable('lake');
  expect(await spark.execute('SELECT * FROM lake')).toEqual([{ other: 1 }]);
  await run('DROP TABLE lake');
  expect(existsSync(join(warehouse, 'lake'))).toBe(false);
});

describe('INSERT', () => {
  test('takes column lists, BY NAME and fixed partitions', async () => {
    await run(
      'CREATE TABLE sales (day DATE, id INT, price DECIMAL(5,2), code STRING) PARTITIONED BY (day, code)',
      "INSERT INTO sales PARTITION (day = '2026-03-14', code = 7) VALUES (1, 2)",
      "INSERT INTO sales PARTITION (DAY = DATE '2026-03-15') (code, id) VALUES ('x', 2)",
      "INSERT INTO sales BY NAME SELECT 'y' AS code, 3 AS ID",
    );
    await one("4, 1.5, NULL, 'z'").insertInto('sales');
    expect(await rows('SELECT * FROM sales')).toEqual([
      [1, '2.00', '2026-03-14', '7'],
      [2, null, '2026-03-15', 'x'],
      [3, null, null, 'y'],
      [4, '1.50', null, 'z'],
    ]);
    await run("TRUNCATE TABLE sales PARTITION (code = 'y')");
    expect(await rows('SELECT id FROM sales')).toEqual([[1], [2], [4]]);
    await run('TRUNCATE TABLE sales');
    expect(await rows('SELECT id FROM sales')).toEqual([]);
  });

  test.each([
    ['VALUES (1)', 'INSERT_COLUMN_ARITY_MISMATCH'],
    ['PARTITION (p = 1) VALUES (1, 2)', 'INSERT_PARTITION_COLUMN_ARITY_MISMATCH'],
    ['(id, nope) VALUES (1, 2)', 'UNRESOLVED_COLUMN'],
    ['(id, ID) VALUES (1, 2)', 'COLUMN_ALREADY_EXISTS'],
    ['PARTITION (id = 1) VALUES (1)', 'PARTITIONS_NOT_FOUND'],
    ["PARTITION (p = 'x') VALUES (1)", 'CAST_INVALID_INPUT'],
    ['PARTITION (p = 1) (id, p) VALUES (1, 2)', 'INCOMPATIBLE_DATA_FOR_TABLE'],
    ['BY NAME SELECT 1 AS nope', 'INCOMPATIBLE_DATA_FOR_TABLE'],
    ["VALUES ('1', 1)", 'INCOMPATIBLE_DATA_FOR_TABLE'],
    ['VALUES (3000000000, 1)', 'CAST_OVERFLOW_IN_TABLE_INSERT'],
  ])('OVERWRITE %s fails with %s and changes nothing', async (rest, code) => {
    await run('CREATE TABLE IF NOT EXISTS strict PARTITIONED BY (p) AS SELECT 1 AS id, 1 AS p');
    await fails(`INSERT OVERWRITE strict ${rest}`, code);
    expect(await rows('SELECT * FROM strict')).toEqual([[1, 1]]);
  });
});

test('ADD COLUMNS, CREATE OR REPLACE and RESTORE are versions of one table', async () => {
  await run(
    "CREATE TABLE versions PARTITIONED BY (p) TBLPROPERTIES (owner_team = 'rides') AS SELECT 1 AS id, 2 AS p",
    'ALTER TABLE versions ADD COLUMNS (note STRING)',
    "INSERT INTO versions VALUES (3, 'n', 4)",
  );
  await fails('ALTER TABLE versions ADD COLUMNS (NOTE INT)', 'COLUMN_ALREADY_EXISTS');
  await fails('ALTER TABLE versions CLUSTER BY (id)', 'SPECIFY_CLUSTER_BY_WITH_PARTITIONED_BY_IS_NOT_ALLOWED');
  await run(
    'CREATE OR REPLACE TABLE versions AS SELECT sum(id) AS total FROM versions',
    'ALTER TABLE versions CLUSTER BY (total)',
  );
  expect(await detail('versions')).toMatchObject({
    partitionColumns: [],
    clusteringColumns: ['total'],
    properties: new Map([['owner_team', 'rides']]),
  });
  await run('RESTORE TABLE versions TO VERSION AS OF 2');
  expect(await rows('SELECT * FROM versions')).toEqual([
    [1, null, 2],
    [3, 'n', 4],
  ]);
  const history = await spark.execute('DESCRIBE HISTORY versions');
  expect(history.map(({ operation }) => operation)).toEqual([
    'RESTORE',
    'CLUSTER BY',
    'REPLACE',
    'APPEND',
    'ADD COLUMNS',
    'CREATE',
  ]);
  expect(await spark.execute('VACUUM versions RETAIN 0 HOURS DRY RUN')).toContainEqual({ path: expect.any(String) });
});

test('a VARCHAR column refuses a longer value, and drops spaces past its length', async () => {
  await run('CREATE TABLE codes (code VARCHAR(3), n INT NOT NULL)', "INSERT INTO codes VALUES ('añb  ', 1), (NULL, 2)");
  await run('ALTER TABLE codes ADD COLUMNS (note VARCHAR(1))');
  const later = scripting(await openSession({ warehouse }));
  await later.fails("INSERT INTO codes VALUES ('abcd', 3, 'x')", 'EXCEED_LIMIT_LENGTH', '`code` is VARCHAR(3)');
  await fails(one("'a' code, 4 n, 'xy' note").mode('append').saveAsTable('codes'), 'EXCEED_LIMIT_LENGTH', '`note`');
  expect(await spark.execute('SELECT code FROM codes ORDER BY n')).toEqual([{ code: 'añb' }, { code: null }]);
  expect((await spark.execute('DESCRIBE codes'))[0].data_type).toBe('varchar(3)');
  expect((await spark.execute('SHOW CREATE TABLE codes'))[0].createtab_stmt).toContain('code VARCHAR(3)');
});

test.each(['parquet', 'delta'])("a reader's schema chooses the columns of a %s folder with a log", async (format) => {
  const path = join(folder, `chosen-${format}`);
  const struct = "named_struct('x', 1, 'y', 2)";
  await one(`1 p, 2 a, 3 b, array(${struct}) s, map(1, ${struct}) m`).format(format).partitionBy('p').save(path);
  const reader = spark.read.format(format);
  expect(
    await reader
      .schema('z INT, A BIGINT, s ARRAY<STRUCT<y: INT, w: INT>>, m MAP<INT, STRUCT<y: INT, x: INT>>')
      .load(path)
      .collect(),
  ).toEqual([{ z: null, A: 2n, s: [{ y: 2, w: null }], m: new Map([[1, { y: 2, x: 1 }]]), p: 1 }]);
  await fails(reader.schema('a DATE').load(path).collect(), 'INCOMPATIBLE_DATA_FOR_TABLE', '`a`');
});

test('PARTITION (YEAR = 2019) replaces only that value of the column year', async () => {
  await run(
    'CREATE TABLE years PARTITIONED BY (year) AS SELECT * FROM VALUES (1, 2019), (2, 2020) t(id, year)',
    'INSERT OVERWRITE years PARTITION (YEAR = 2019) VALUES (3)',
  );
  expect(await rows('SELECT * FROM years')).toEqual([
    [2, 2020],
    [3, 2019],
  ]);
});

test('a Delta table keeps the length of a VARCHAR too', async () => {
  await run('CREATE TABLE delta_codes (code VARCHAR(2)) USING delta', "INSERT INTO delta_codes VALUES ('ab')");
  await fails("INSERT INTO delta_codes VALUES ('abc')", 'DELTA_EXCEED_CHAR_VARCHAR_LIMIT');
});

test("a save's options may name the format, but not the buckets", async () => {
  await one('1 id').saveAsTable('by_option', { format: 'delta' });
  expect((await detail('by_option')).format).toBe('delta');
  await fails(one('1 id').saveAsTable('no_buckets', { bucketBy: 'id' }), 'INVALID_ARGUMENT', 'write.bucketBy(');
});

test('a Parquet table enforces NOT NULL on its partition columns', async () => {
  const spark = await openSession();
  await spark.execute('CREATE TABLE t (a INT, p INT NOT NULL) USING parquet PARTITIONED BY (p)');
  await spark.execute('INSERT INTO t VALUES (NULL, 1)');
  await spark.execute('ALTER TABLE t ADD COLUMNS (b INT)');
  for (const write of [
    'INTO t (a, p) VALUES (1, 2), (2, NULL)',
    'INTO t (a) VALUES (1)',
    'OVERWRITE t PARTITION (p = NULL) VALUES (1, 1)',
  ])
    await expect(spark.execute(`INSERT ${write}`), write).rejects.toMatchObject({ code: 'NOT_NULL_ASSERT_VIOLATION' });
  expect(await spark.table('t').collect()).toEqual([{ a: null, b: null, p: 1 }]);
  expect(JSON.stringify(await spark.execute('SHOW CREATE TABLE t'))).toContain('p INT NOT NULL');

  await spark.execute('CREATE TABLE copy USING parquet PARTITIONED BY (p) AS SELECT * FROM t');
  await spark.execute('INSERT INTO copy (a) VALUES (1)');
  expect(await spark.table('copy').count()).toBe(2);
});

test.each([
  ['parquet', 'DOUBLE'],
  ['parquet', 'FLOAT'],
  ['delta', 'DOUBLE'],
])('as in Spark, -0.0 is a partition apart from 0.0 in %s, as %s', async (format, type) => {
  const spark = await openSession();
  const found = async (where = 'true') =>
    (await spark.execute(`SELECT concat(a, ':', p) AS row FROM z WHERE ${where} ORDER BY a`)).map(({ row }) => row);
  await spark.execute(`CREATE TABLE z (a INT, p ${type}) USING ${format} PARTITIONED BY (p)`);
  for (const row of ["1, double('-0.0')", "2, double('0.0')"]) await spark.execute(`INSERT INTO z VALUES (${row})`);
  expect(await found('p = 0')).toEqual(['1:-0.0', '2:0.0']);
  expect(await found("string(p) = '-0.0'")).toEqual(['1:-0.0']);
  await spark.execute('INSERT OVERWRITE z PARTITION (p = 0.0) VALUES (3)');
  expect(await found()).toEqual(['1:-0.0', '3:0.0']);
  spark.conf.set('spark.sql.sources.partitionOverwriteMode', 'dynamic');
  await spark.execute("INSERT OVERWRITE z VALUES (4, double('-0.0'))");
  await spark.execute("INSERT INTO z PARTITION (p = '-0.0') VALUES (5)");
  await spark.execute('OPTIMIZE z');
  expect(await found()).toEqual(['3:0.0', '4:-0.0', '5:-0.0']);
});
