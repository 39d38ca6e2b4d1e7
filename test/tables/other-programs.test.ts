import {
  cpSync,
  existsSync,
  mkdirSync,
  readFileSync,
  renameSync,
  truncateSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { interceptStorage } from '../support/failures.js';
import { openSession, sharedSession, tempFolder } from '../support/session.js';
import {
  at,
  dataFilesIn,
  filesIn,
  idsOf,
  planOf,
  rowsOf,
  spoil,
  TROUBLE,
  unpack,
  upTo,
  writeParquet,
} from './support.js';

const sparkTables = unpack('../conformance/tables.tar.gz', (await sharedSession()).folder);
const GROUPED = 'SELECT id, count(*) FROM t GROUP BY id';

async function setUp(layout = 'CLUSTERED BY (id) SORTED BY (id) INTO 4 BUCKETS') {
  const warehouse = tempFolder();
  const spark = await openSession({ warehouse });
  await spark.execute(
    `CREATE TABLE t USING parquet ${layout} AS SELECT CAST(id AS INT) AS id, CAST(id % 2 AS INT) AS p FROM range(20)`,
  );
  return { warehouse, spark, folder: join(warehouse, 't') };
}

function copyOfSparkTable(name) {
  const folder = join(tempFolder(), name);
  cpSync(join(sparkTables, name), folder, { recursive: true });
  return folder;
}

describe('a file that another program', () => {
  test('adds to the right bucket keeps the table bucketed', async () => {
    const { spark, folder } = await setUp();
    const [first] = dataFilesIn(folder);
    cpSync(join(folder, first), join(folder, first.replace('part-', 'copy-')));
    expect((await idsOf(spark, 't')).length).toBeGreaterThan(20);
    expect(await planOf(spark, GROUPED)).not.toMatch(TROUBLE);
  });

  test.each([
    ['the wrong bucket', 'part-0_00001.c000.parquet', 'SELECT i::INT AS id FROM range(20, 30) t(i)'],
    ['no bucket', 'part-0.parquet', 'SELECT i::INT AS id FROM range(20, 30) t(i)'],
    ['a wider key', 'part-0_00001.c000.parquet', 'SELECT i AS id FROM range(20, 30) t(i)'],
  ])('adds with %s makes the table unbucketed, with a note', async (_, name, select) => {
    const { spark, folder } = await setUp();
    await writeParquet(join(folder, name), select);
    expect(await idsOf(spark, 't WHERE id IN (3, 21, 22, 23, 24)')).toEqual([3, 21, 22, 23, 24]);
    expect(await planOf(spark, GROUPED)).toMatch(/Exchange.*note: t is read as unbucketed/s);
    await spark.execute('OPTIMIZE t');
    expect(await idsOf(spark, 't')).toEqual(upTo(30));
    expect(await planOf(spark, GROUPED)).not.toMatch(TROUBLE);
  });

  test('replaces is not judged by the old bounds', async () => {
    const { spark, folder } = await setUp('');
    await writeParquet(join(folder, dataFilesIn(folder)[0]), 'SELECT 500 AS id, 0 AS p');
    expect(await idsOf(spark, 't WHERE id > 100')).toEqual([500]);
  });

  test.each(['', 'PARTITIONED BY (p)'])('adds with another column grows the table %s', async (layout) => {
    const { spark, folder } = await setUp(layout);
    await writeParquet(join(folder, layout && 'p=1', 'a.parquet'), "SELECT 5000000000 AS id, 'x' AS extra");
    expect(await spark.execute('SELECT * FROM t WHERE id > 100')).toEqual([
      { id: 5000000000n, p: layout ? 1 : null, extra: 'x' },
    ]);
  });

  test('adds under another spelling of a partition is found and replaced with it', async () => {
    const { spark, folder } = await setUp('PARTITIONED BY (p)');
    await writeParquet(join(folder, 'P=01/a.parquet'), 'SELECT 99 AS id');
    expect(await idsOf(spark, 't WHERE p = 1 AND id > 18')).toEqual([19, 99]);
    await spark.execute('INSERT OVERWRITE t PARTITION (p = 1) VALUES (50)');
    expect(await idsOf(spark, 't WHERE p = 1')).toEqual([50]);
  });

  test.each([
    ["DATE '2026-03-05'", 'day=2026-3-5'],
    ["'a-b'", 'day=a%2Db'],
    ["'a'", 'DAY=a'],
  ])('adds beside the folder of %s, as %s, is found by a filter', async (value, name) => {
    const spark = await openSession();
    const folder = join(tempFolder(), 't');
    await spark.sql(`SELECT 1 AS id, ${value} AS day`).write.partitionBy('day').parquet(folder);
    const filtered = `${at(folder)} WHERE day = ${value}`;
    // A folder's names are remembered only once it has been still for a moment.
    await setTimeout(60);
    expect(await idsOf(spark, filtered)).toEqual([1]);
    await writeParquet(join(folder, name, 'a.parquet'), 'SELECT 2 AS id');
    expect(await idsOf(spark, filtered)).toEqual([1, 2]);
  });

  test.each([
    ['', 'late.parquet', 'true'],
    ['PARTITIONED BY (p)', 'p=7/late.parquet', 'p % 2 = 1'],
  ])('moves in with an old time stops an overwrite that read the table %s', async (layout, path, filter) => {
    const { warehouse, spark, folder } = await setUp(layout);
    const overwrite = () => spark.execute(`INSERT OVERWRITE t SELECT * FROM t WHERE ${filter}`);
    const intercept = async ({ method }, proceed) => {
      if (method === 'upload' && !existsSync(join(folder, path))) {
        await writeParquet(join(folder, path), 'SELECT 99::BIGINT AS id');
        utimesSync(join(folder, path), 1000, 1000);
      }
      return proceed();
    };
    await expect(interceptStorage(warehouse, intercept, overwrite)).rejects.toThrow(/late.parquet appeared/);
    if (layout) await writeParquet(join(folder, 'p=8/unwanted.parquet'), 'SELECT 100::BIGINT AS id');
    await overwrite();
    expect(await idsOf(spark, 't WHERE id > 90')).toEqual([99]);
  });

  test('left is still read when an overwrite retires it before it is checked', async () => {
    const { warehouse, spark, folder } = await setUp('PARTITIONED BY (p)');
    await writeParquet(join(folder, 'p=0/a.parquet'), 'SELECT 20 AS id');
    let raced = false;
    const intercept = async ({ method }, proceed) => {
      if (method === 'localize' && !raced) {
        raced = true;
        await (await openSession({ warehouse })).execute('INSERT OVERWRITE t VALUES (99, 1)');
      }
      return proceed();
    };
    expect(await interceptStorage(warehouse, intercept, () => idsOf(spark, 't'))).toEqual(upTo(21));
  });

  test('puts outside the partitions is an error that names it', async () => {
    const { spark, folder } = await setUp('PARTITIONED BY (p)');
    await writeParquet(join(folder, 'p=one/a.parquet'), 'SELECT 99 AS id');
    await expect(idsOf(spark, 't')).rejects.toThrow('p=one/a.parquet');
  });

  test('truncates is an error, and can be overwritten', async () => {
    const { spark, folder } = await setUp();
    const [first] = dataFilesIn(folder);
    truncateSync(join(folder, first), 50);
    await expect(spark.execute('SELECT count(*) FROM t')).rejects.toThrow(first);
    await spark.execute('INSERT OVERWRITE t VALUES (1, 1)');
    expect(await idsOf(spark, 't')).toEqual([1]);
  });
});

test('a copy with new times reads the same, and is checked only once', async () => {
  const { warehouse, spark, folder } = await setUp();
  await spark.execute('INSERT OVERWRITE t SELECT id + 1, p FROM t');
  const copy = join(tempFolder(), 'copy');
  cpSync(folder, copy, { recursive: true });
  const before = filesIn(copy);
  expect(await planOf(spark, GROUPED.replace('FROM t', `FROM ${at(copy)}`))).not.toMatch(TROUBLE);
  expect(await idsOf(spark, `${at(copy)} VERSION AS OF 0`)).toEqual(upTo(20));
  expect(await idsOf(spark, at(copy))).toEqual(upTo(21, 1));
  expect(filesIn(copy)).toEqual(before);

  for (const path of dataFilesIn(copy)) spoil(join(copy, path));
  expect(await planOf(await openSession({ warehouse }), GROUPED.replace('FROM t', `FROM ${at(copy)}`))).not.toMatch(
    /Exchange|note:/,
  );
});

describe('a log', () => {
  const logFiles = (folder, pattern) =>
    filesIn(join(folder, '_unshuffle'))
      .filter((path) => pattern.test(path))
      .map((path) => join(folder, '_unshuffle', path));

  test.each([
    ['entries', /^log/],
    ['checkpoints', /^checkpoints/],
  ])('with damaged %s still gives the rows and layout, and takes writes', async (_, pattern) => {
    const { warehouse, spark, folder } = await setUp();
    await spark.execute('INSERT INTO t VALUES (20, 0)');
    for (const path of logFiles(folder, pattern)) truncateSync(path, 40);
    const fresh = await openSession({ warehouse });
    expect(await idsOf(fresh, 't')).toEqual(upTo(21));
    await fresh.execute('INSERT INTO t VALUES (21, 0)');
    expect(await idsOf(fresh, 't')).toEqual(upTo(22));
    expect(await planOf(fresh, GROUPED)).not.toMatch(TROUBLE);
  });

  test('that is all damaged leaves the files readable and refuses writes', async () => {
    const { spark, folder } = await setUp();
    for (const path of logFiles(folder, /json$/)) writeFileSync(path, '{"formatVersion": 1}');
    const before = filesIn(folder);
    expect(await idsOf(spark, 't')).toEqual(upTo(20));
    expect(await planOf(spark, 'SELECT * FROM t')).toContain('log is damaged');
    for (const statement of ['INSERT OVERWRITE t VALUES (1, 1)', 'VACUUM t RETAIN 0 HOURS']) {
      await expect(spark.execute(statement)).rejects.toMatchObject({ code: 'LOG_DAMAGED' });
    }
    expect(filesIn(folder)).toEqual(before);
  });

  test('from a newer version is refused', async () => {
    const { spark, folder } = await setUp();
    writeFileSync(logFiles(folder, /^log/)[0].replace('0.json', '1.json'), '{"formatVersion": 3}');
    await expect(idsOf(spark, 't')).rejects.toMatchObject({ code: 'UNSUPPORTED_TABLE_VERSION' });
  });

  test('cannot make us touch a file outside the table', async () => {
    const { warehouse, spark, folder } = await setUp();
    writeFileSync(join(warehouse, 'other'), 'x');
    const [path] = logFiles(folder, /^log/);
    const removed = [{ path: '../other', bytes: 1, modified: 0, stamp: '' }];
    writeFileSync(
      path.replace('0.json', '1.json'),
      JSON.stringify({ ...JSON.parse(readFileSync(path, 'utf8')), version: 1, added: [], removed }),
    );
    await expect(spark.execute('VACUUM t')).rejects.toMatchObject({ code: 'LOG_DAMAGED' });
    expect(existsSync(join(warehouse, 'other'))).toBe(true);
  });
});

describe('a first write into a folder', () => {
  test('of Parquet keeps its partitions, and can be undone', async () => {
    const spark = await openSession();
    const folder = copyOfSparkTable('partitioned_by_int');
    await spark.execute(`INSERT INTO ${at(folder)} VALUES (100, 2)`);
    expect(await idsOf(spark, at(folder))).toEqual([...upTo(13, 1), 100]);
    const other = copyOfSparkTable('partitioned_by_int');
    await spark.execute(`INSERT OVERWRITE ${at(other)} VALUES (100, 2)`);
    expect(dataFilesIn(other)).toEqual([expect.stringMatching(/^p=2\//)]);
    await spark.execute(`RESTORE TABLE ${at(other)} TO VERSION AS OF 0`);
    expect(await idsOf(spark, at(other))).toEqual(upTo(13, 1));
  });

  test.each([[['thesis.docx']], [['photos/cat.jpg']], [['a.pdf', 'b.pdf', 'data.parquet']]])(
    'that holds %j is refused',
    async (paths) => {
      const spark = await openSession();
      const folder = tempFolder();
      for (const path of paths) {
        mkdirSync(join(folder, path, '..'), { recursive: true });
        if (path.endsWith('.parquet')) await writeParquet(join(folder, path), 'SELECT 1::BIGINT AS id');
        else writeFileSync(join(folder, path), 'precious');
      }
      await expect(spark.range(1).write.mode('overwrite').parquet(folder)).rejects.toMatchObject({
        code: 'NOT_A_TABLE',
      });
      expect(filesIn(folder)).toEqual(paths);
    },
  );

  test('that fails leaves nothing behind', async () => {
    const spark = await openSession();
    const folder = join(tempFolder(), 't');
    const fullDisk = ({ method }, proceed) => (method === 'upload' ? Promise.reject(new Error('No space')) : proceed());
    await expect(interceptStorage(folder, fullDisk, () => spark.range(1).write.parquet(folder))).rejects.toThrow(
      'No space',
    );
    expect(existsSync(folder)).toBe(false);
  });
});

test('a declared table with the wrong bucket count gives right answers, with a note', async () => {
  const spark = await openSession();
  await spark.execute(
    `CREATE TABLE t (id INT, k INT) USING parquet CLUSTERED BY (k) INTO 8 BUCKETS LOCATION '${sparkTables}/bucketed_by_int'`,
  );
  const query = (from) => `SELECT id FROM ${from} WHERE k IN (-1, 42, 65536)`;
  expect(await rowsOf(spark, query('t'))).toEqual(await rowsOf(spark, query(at(`${sparkTables}/bucketed_by_int`))));
  expect(await planOf(spark, query('t'))).toContain('note: t is read as unbucketed');
});

test('columns that a declaration leaves out are neither dropped nor hidden from others', async () => {
  const spark = await openSession();
  const folder = copyOfSparkTable('added_column');
  await spark.execute(`CREATE TABLE t (id BIGINT) USING parquet LOCATION '${folder}'`);
  await expect(spark.execute('OPTIMIZE t')).rejects.toMatchObject({ code: 'UNDECLARED_COLUMNS' });
  expect(existsSync(join(folder, '_unshuffle'))).toBe(false);
  await spark.execute('INSERT INTO t VALUES (7)');
  expect(await rowsOf(spark, 'SELECT * FROM t WHERE id > 5')).toEqual([['6'], ['7']]);
  expect(await rowsOf(spark, `SELECT name FROM ${at(folder)} WHERE id > 5`)).toEqual([['n6'], [null]]);
  await expect(spark.execute('OPTIMIZE t')).rejects.toMatchObject({ code: 'UNDECLARED_COLUMNS' });
});

describe('adopt', () => {
  test.each([
    ['bucketed_by_int', 'k', 7],
    ['bucketed_by_string', 'k', 7],
    ['bucketed_by_decimal_28_4', 'k', 7],
    ['bucketed_by_int_and_string', 'a, b', 12],
    ['bucketed_for_appending', 'k', 6],
    ['partitioned_and_bucketed', 'k', 4],
  ])('finds that %s is by %s in %i buckets, and changes no data file', async (name, keys, count) => {
    const spark = await openSession();
    const folder = copyOfSparkTable(name);
    const before = dataFilesIn(folder);
    await spark.adopt(folder, 't');
    const plan = await planOf(spark, `SELECT ${keys}, count(*) FROM t GROUP BY ${keys}`);
    expect(plan).toContain(`out of ${count}`);
    expect(plan).not.toMatch(TROUBLE);
    expect(dataFilesIn(folder)).toEqual(before);
  });

  test('says so when the rows fit two counts', async () => {
    const spark = await openSession();
    await expect(spark.adopt(copyOfSparkTable('bucketed_with_empty_buckets'), 't')).rejects.toThrow(
      /both 16 buckets by k and 32/,
    );
  });

  test('verifies the count that it is told', async () => {
    const spark = await openSession();
    const folder = copyOfSparkTable('bucketed_with_empty_buckets');
    await expect(spark.adopt(folder, 't', { bucketBy: ['k'], buckets: 17 })).rejects.toMatchObject({
      code: 'CANNOT_ADOPT',
    });
    await spark.adopt(folder, 't', { buckets: 16 });
    expect(await planOf(spark, 'SELECT k, count(*) FROM t GROUP BY k')).toContain('out of 16');
  });

  test('refuses files that are named for the wrong buckets, and writes nothing', async () => {
    const spark = await openSession();
    const folder = copyOfSparkTable('bucketed_by_string');
    const [first] = dataFilesIn(folder);
    renameSync(join(folder, first), join(folder, 'part-00000_00003.c000.parquet'));
    await expect(spark.adopt(folder, 't')).rejects.toMatchObject({ code: 'CANNOT_ADOPT' });
    expect(existsSync(join(folder, '_unshuffle'))).toBe(false);
  });
});
