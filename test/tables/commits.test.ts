import { existsSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { openSession, tempFolder } from '../support/session.js';
import { tableSuite } from './suite.js';
import { dataFilesIn, duck, filesIn, idsOf, runProcess, upTo } from './support.js';

tableSuite({ newWarehouse: tempFolder });

const CREATE = 'CREATE TABLE t USING parquet PARTITIONED BY (p) AS SELECT id, id % 2 AS p FROM range(4)';

test.each([
  ['before it commits', '^putIfAbsent .*/log/', upTo(4)],
  ['between two moves', '^move .* .*/p=1/', [10, 11]],
  ['while it retires files', '^move .*/p=1/.* .*/retired/', [10, 11]],
])('a process killed %s leaves one whole version', async (_, dieAt, expected) => {
  const warehouse = tempFolder();
  const spark = await openSession({ warehouse });
  await spark.execute(CREATE);
  expect(await runProcess(warehouse, ['INSERT OVERWRITE t VALUES (10, 0), (11, 1)'], dieAt)).toBe('SIGKILL');
  expect(await idsOf(spark, 't')).toEqual(expected);

  await spark.execute('INSERT INTO t VALUES (20, 0)');
  const seenByOthers = await duck(`SELECT id::INT FROM '${warehouse}/t/**/*.parquet' ORDER BY id`);
  expect(seenByOthers.flat()).toEqual([...expected, 20]);
  expect(filesIn(join(warehouse, 't/_unshuffle/staging'))).toEqual([]);
});

test('four processes that create and append at once all succeed', async () => {
  const warehouse = tempFolder();
  const statements = (writer) => [
    'CREATE TABLE IF NOT EXISTS t (id INT) USING parquet CLUSTERED BY (id) INTO 4 BUCKETS',
    ...upTo(8).map((step) => `INSERT INTO t VALUES (${writer * 8 + step})`),
  ];
  expect(await Promise.all(upTo(4).map((writer) => runProcess(warehouse, statements(writer))))).toEqual([0, 0, 0, 0]);
  expect(await idsOf(await openSession({ warehouse }), 't')).toEqual(upTo(32));
});

test('a later commit purges files that were retired over seven days ago', async () => {
  const warehouse = tempFolder();
  const spark = await openSession({ warehouse });
  const retired = () => filesIn(join(warehouse, 't/_unshuffle/retired'));
  await spark.execute(CREATE);
  await spark.execute('INSERT OVERWRITE t VALUES (9, 0)');
  const start = Date.now();
  const now = vi.spyOn(Date, 'now');
  onTestFinished(() => now.mockRestore());
  for (const [days, count] of [
    [6.9, 2],
    [7.1, 0],
  ]) {
    now.mockReturnValue(start + days * 86_400_000);
    await spark.execute('INSERT INTO t VALUES (9, 0)');
    expect(retired()).toHaveLength(count);
  }
  const between = new Date(start + 7 * 86_400_000).toISOString();
  expect(await idsOf(spark, `t TIMESTAMP AS OF '${between}'`)).toEqual([9, 9]);
});

test('overwriting two files with one, from a query on the table itself, leaves only the new rows', async () => {
  const warehouse = tempFolder();
  const spark = await openSession({ warehouse });
  await spark.execute(CREATE);
  await spark.execute('INSERT OVERWRITE t SELECT id + 10, 5 FROM t');
  expect(await idsOf(spark, 't')).toEqual([10, 11, 12, 13]);
  expect(dataFilesIn(join(warehouse, 't'))).toEqual([expect.stringMatching(/^p=5\//)]);
});

test.each([
  ['a name that is too long', 'x'.repeat(300), /255 bytes/],
  ['a file in the way of its folder', 'blocked', /p=blocked/],
  ['a folder that the disk would take for another', 'OSLO', /p=Oslo and p=OSLO/],
])('a write with %s is refused before it commits', async (_, value, message) => {
  const warehouse = tempFolder();
  const spark = await openSession({ warehouse });
  await spark.execute("CREATE TABLE t USING parquet PARTITIONED BY (p) AS SELECT 1 AS id, 'Oslo' AS p");
  writeFileSync(join(warehouse, 't/p=blocked'), '');
  // The log's folder under a second spelling is how a disk that ignores case shows itself.
  if (!existsSync(join(warehouse, 't/_UNSHUFFLE'))) symlinkSync('_unshuffle', join(warehouse, 't/_UNSHUFFLE'));
  await expect(spark.execute(`INSERT INTO t VALUES (2, '${value}')`)).rejects.toThrow(message);
  await spark.execute("INSERT INTO t VALUES (3, 'Oslo')");
  expect(await idsOf(spark, 't')).toEqual([1, 3]);
});
