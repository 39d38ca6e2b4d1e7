import { existsSync, mkdirSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { dataFiles } from '../support/files.js';
import { openSession, tempFolder } from '../support/session.js';
import { workbench } from './support.js';

const MAX_RECORDS = 'spark.sql.files.maxRecordsPerFile';

/** Makes `t` with ten rows a file. */
async function withSmallFiles(definition, count = 200) {
  const bench = await workbench({ [MAX_RECORDS]: '10' });
  await bench.spark.execute(
    `CREATE TABLE t ${definition} AS SELECT id, md5(CAST(id AS STRING)) AS text, CAST(id % 2 AS INT) AS p FROM range(${count})`,
  );
  await bench.spark.execute(`RESET ${MAX_RECORDS}`);
  return bench;
}

describe.each(['parquet', 'delta'])('compacting a %s table', (format) => {
  test('merges each partition into one file, reports it, and then has nothing to do', async () => {
    const { optimize, fingerprint, rows } = await withSmallFiles(`USING ${format} PARTITIONED BY (p)`);
    const before = await fingerprint();
    const report = await optimize();
    expect(report).toMatchObject({ files_before: 20, files_after: 2, files_removed: 20, files_added: 2 });
    expect(report.bytes_after).toBeLessThan(report.bytes_before);
    expect(await fingerprint()).toEqual(before);
    expect(await optimize()).toMatchObject({ files_before: 2, files_removed: 0, bytes_before: report.bytes_after });
    expect(await rows('DESCRIBE HISTORY t')).toHaveLength(2);
  });

  test('WHERE limits it to some partitions, and takes no other column', async () => {
    const { optimize } = await withSmallFiles(`USING ${format} PARTITIONED BY (p)`);
    expect(await optimize('WHERE p = 1')).toMatchObject({ files_before: 10, files_after: 1 });
    await expect(optimize('WHERE id = 1')).rejects.toThrow(/partition/);
    expect(await optimize()).toMatchObject({ files_before: 11, files_removed: 10 });
  });

  test('a dry run predicts the files and writes nothing', async () => {
    const { optimize, folder } = await withSmallFiles(`USING ${format}`);
    const before = readdirSync(folder, { recursive: true });
    expect(await optimize('DRY RUN')).toMatchObject({ files_before: 20, files_after: 1 });
    expect(await optimize('PARTITIONED BY (p) DRY RUN')).toMatchObject({ files_after: 2 });
    expect(await optimize('ZORDER BY (id, text) OPTIONS (maxRecordsPerFile 50) DRY RUN')).toMatchObject({
      files_after: 4,
    });
    expect(readdirSync(folder, { recursive: true })).toEqual(before);
  });

  test('stays within maxRecordsPerFile, and leaves finished files alone', async () => {
    const { spark, optimize, rows } = await withSmallFiles(`USING ${format}`);
    await spark.execute(`SET ${MAX_RECORDS} = 50`);
    expect(await optimize()).toMatchObject({ files_after: 4 });
    await spark.execute("INSERT INTO t VALUES (200, 'a', 0)");
    await spark.execute("INSERT INTO t VALUES (201, 'b', 1)");
    expect(await optimize()).toMatchObject({ files_removed: 2, files_added: 1 });
    expect(await optimize('OPTIONS (maxRecordsPerFile 25)')).toMatchObject({ files_removed: 4, files_added: 8 });
    expect(await rows('SELECT count(DISTINCT id) FROM t')).toEqual([[202n]]);
  });

  test('one run is enough even when the files were mostly footer', async () => {
    const { optimize } = await withSmallFiles(`USING ${format}`, 1000);
    const first = await optimize("OPTIONS (targetFileSize '16KB')");
    expect(first.bytes_after / first.files_after).toBeGreaterThan(6 * 1024);
    expect(first.bytes_after / first.files_after).toBeLessThan(16 * 1024);
    expect(await optimize("OPTIONS (targetFileSize '16KB')")).toMatchObject({ files_removed: 0 });
  });

  test('changes the partitioning in one commit, which RESTORE undoes', async () => {
    const { spark, optimize, rows } = await withSmallFiles(`USING ${format} PARTITIONED BY (p)`);
    const sums = 'SELECT p, sum(id) FROM t GROUP BY p ORDER BY p';
    const before = await rows(sums);
    expect(await optimize('NOT PARTITIONED')).toMatchObject({ files_after: 1 });
    expect(await rows(sums)).toEqual(before);
    const history = await spark.sql('DESCRIBE HISTORY t').collect();
    expect(history).toHaveLength(2);
    await spark.execute(`RESTORE TABLE t TO VERSION AS OF ${history[1].version}`);
    expect(await rows('SHOW PARTITIONS t')).toHaveLength(2);
    expect(await rows(sums)).toEqual(before);
  });

  test('keeps NULL, empty and awkward partition values apart', async () => {
    const { spark, optimize, rows } = await workbench();
    const values = "VALUES (1, NULL), (2, ''), (3, 'NULL'), (4, '__HIVE_DEFAULT_PARTITION__'), (5, 'a/b%20 é+:=[*]')";
    await spark.execute(`CREATE TABLE t USING ${format} PARTITIONED BY (p) AS SELECT * FROM ${values} AS v(id, p)`);
    await spark.execute(`INSERT INTO t ${values}`);
    expect(await optimize()).toMatchObject({ files_before: 10, files_after: 5 });
    expect(await rows('SELECT p, sum(id) FROM t GROUP BY p ORDER BY 2')).toEqual([
      [null, 2n],
      ['', 4n],
      ['NULL', 6n],
      ['__HIVE_DEFAULT_PARTITION__', 8n],
      ['a/b%20 é+:=[*]', 10n],
    ]);
  });

  test('runs beside appends and loses none of them', async () => {
    const { optimize, rows, warehouse } = await withSmallFiles(`USING ${format}`);
    const rival = await openSession({ warehouse });
    const appends = [1, 2, 3, 4].map((n) => rival.execute(`INSERT INTO t VALUES (${-n}, 'new', 0)`));
    await Promise.all([optimize(), ...appends]);
    expect(await rows('SELECT count(*), count(DISTINCT id) FROM t')).toEqual([[204n, 204n]]);
  });

  test('of two at once, neither repeats a row', async () => {
    const { spark, fingerprint, warehouse } = await withSmallFiles(`USING ${format}`);
    const before = await fingerprint();
    const rival = await openSession({ warehouse });
    const outcomes = await Promise.allSettled([spark.execute('OPTIMIZE t'), rival.execute('OPTIMIZE t')]);
    const failures = outcomes.flatMap((outcome) => outcome.reason?.code ?? []);
    expect([[], ['CONCURRENT_MODIFICATION']]).toContainEqual(failures);
    expect(await fingerprint()).toEqual(before);
  });
});

describe('buckets and order', () => {
  const BUCKETED = 'USING parquet CLUSTERED BY (id) SORTED BY (text) INTO 4 BUCKETS';
  const SELF_JOIN = 'SELECT /*+ MERGE(a) */ count(*) FROM t a JOIN t b USING (id)';

  async function expectBuckets({ rows, folder }, count) {
    const files = dataFiles(folder);
    expect(files.map((name) => Number(/_(\d{5})\./.exec(name)[1])).sort((a, b) => a - b)).toEqual([
      ...Array(count).keys(),
    ]);
    for (const name of files) {
      const stored = await rows(`SELECT text, pmod(hash(id), ${count}) FROM parquet.\`${join(folder, name)}\``);
      expect(new Set(stored.map(([, bucket]) => bucket))).toEqual(new Set([Number(/_(\d{5})\./.exec(name)[1])]));
      expect(stored.map(([text]) => text)).toEqual(stored.map(([text]) => text).sort());
    }
    expect((await rows(`EXPLAIN ${SELF_JOIN}`))[0][0]).not.toContain('Exchange hashpartitioning');
    expect(await rows(SELF_JOIN)).toEqual([[200n]]);
  }

  test('each bucket becomes one sorted file', async () => {
    const bench = await withSmallFiles(BUCKETED);
    await bench.optimize();
    await expectBuckets(bench, 4);
  });

  test('4 buckets become 8', async () => {
    const bench = await withSmallFiles(BUCKETED);
    await bench.optimize('CLUSTERED BY (id) INTO 8 BUCKETS');
    await expectBuckets(bench, 8);
  });

  test('rows of a file that another program dropped in go to their buckets', async () => {
    const bench = await withSmallFiles(BUCKETED, 150);
    const stray = join(tempFolder(), 'stray');
    await bench.spark.sql("SELECT id, 'x' AS text, 0 AS p FROM range(150, 200)").write.parquet(stray);
    renameSync(join(stray, dataFiles(stray)[0]), join(bench.folder, 'stray.parquet'));
    await bench.optimize();
    await expectBuckets(bench, 4);
  });

  test('an unsorted table keeps the order in which rows were appended', async () => {
    const { spark, optimize, rows } = await workbench();
    await spark.execute('CREATE TABLE t USING parquet AS SELECT id FROM range(3)');
    for (const start of [3, 6, 9]) await spark.execute(`INSERT INTO t SELECT id FROM range(${start}, ${start + 3})`);
    await optimize();
    expect((await rows('SELECT id FROM t')).flat().map(Number)).toEqual([...Array(12).keys()]);
  });
});

describe('a bare folder', () => {
  async function bareFolder(spark, files) {
    const folder = join(tempFolder(), 'bare');
    for (const [path, query] of Object.entries(files)) {
      const written = join(tempFolder(), 'one');
      await spark.sql(query).write.parquet(written);
      mkdirSync(dirname(join(folder, path)), { recursive: true });
      renameSync(join(written, dataFiles(written)[0]), join(folder, path));
      rmSync(written, { recursive: true });
    }
    return folder;
  }

  test('keeps the names of its partitions, and the columns that only some files have', async () => {
    const { spark, optimize, rows } = await workbench();
    const folder = await bareFolder(spark, {
      'at=2026-01-01 10%3A00%3A00.0/a.parquet': 'SELECT 1 AS id',
      'at=2026-01-01 10%3A00%3A00.0/b.parquet': "SELECT 'b' AS note, 5000000000 AS id",
    });
    const table = `parquet.\`${folder}\``;
    const before = await rows(`SELECT * FROM ${table} ORDER BY id`);
    expect(await optimize('', table)).toMatchObject({ files_after: 1 });
    expect(dataFiles(folder).map(dirname)).toEqual(['at=2026-01-01 10%3A00%3A00.0']);
    expect(await rows(`SELECT * FROM ${table} ORDER BY id`)).toEqual(before);
  });

  test('loses no column that the table declared over it leaves out', async () => {
    const { spark, optimize } = await workbench();
    const folder = await bareFolder(spark, {
      'a.parquet': "SELECT 1 id, 'a' note",
      'b.parquet': "SELECT 2 id, 'b' note",
    });
    await spark.execute(`CREATE TABLE t (id INT) USING parquet LOCATION '${folder}'`);
    await expect(optimize()).rejects.toMatchObject({ code: 'UNDECLARED_COLUMNS' });
    expect(dataFiles(folder)).toEqual(['a.parquet', 'b.parquet']);
  });

  test('is not touched when there is nothing to do', async () => {
    const { spark, optimize } = await workbench();
    const folder = await bareFolder(spark, { 'a.parquet': 'SELECT 1 AS id' });
    expect(await optimize('', `parquet.\`${folder}\``)).toMatchObject({ files_removed: 0 });
    expect(existsSync(join(folder, '_unshuffle'))).toBe(false);
  });
});

test('FULL rewrites the files that are finished too', async () => {
  const { optimize, rows } = await withSmallFiles('USING parquet PARTITIONED BY (p)', 2);
  const before = await rows('SELECT id FROM t ORDER BY id');
  const { files_after: files } = await optimize();
  expect(await optimize()).toMatchObject({ files_removed: 0 });
  expect(await optimize('FULL')).toMatchObject({ files_removed: files, files_added: files });
  expect(files).toBeGreaterThan(0);
  expect(await rows('SELECT id FROM t ORDER BY id')).toEqual(before);
});

test.each([
  ['OPTIONS (size 1)', 'INVALID_OPTIONS'],
  ["OPTIONS (targetFileSize 'big')", 'INVALID_OPTIONS'],
  ["OPTIONS (maxRecordsPerFile 'many')", 'INVALID_OPTIONS'],
  ['ZORDER BY (nope)', 'UNRESOLVED_COLUMN'],
  ['ZORDER BY (p)', 'DELTA_ZORDERING_ON_PARTITION_COLUMN'],
  ['ZORDER BY (id) CLUSTER BY (text)', 'DELTA_CLUSTERING_WITH_ZORDER_BY'],
  ['WHERE p = 1 NOT PARTITIONED', 'INVALID_LAYOUT'],
])('OPTIMIZE t %s is refused', async (rest, code) => {
  const { optimize } = await withSmallFiles('USING parquet PARTITIONED BY (p)', 2);
  await expect(optimize(rest)).rejects.toMatchObject({ code });
});
