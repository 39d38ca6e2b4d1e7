import { describe, expect, test } from 'vitest';
import { startOf } from '../../src/tables/optimize/curves.js';
import { workbench } from './support.js';

const IN_64_FILES = { 'spark.sql.files.maxRecordsPerFile': '250' };
const uniform = (from, to) =>
  `SELECT id, pmod(hash(id), 5000) AS a, pmod(hash(id, 1), 5000) AS b FROM range(${from}, ${to})`;

/** The most files that a filter for one value reads, over values taken from rows spread through the table. */
async function mostFilesRead({ rows, filesRead }, column) {
  const values = await rows(`SELECT ${column} FROM t WHERE id % 3001 = 1 AND ${column} IS NOT NULL`);
  const counts = [];
  for (const [value] of values) counts.push(await filesRead(`${column} = '${value}'`));
  expect(Math.min(...counts)).toBeGreaterThan(0);
  return Math.max(...counts);
}

async function expectAThirdAtMost(bench) {
  expect(await mostFilesRead(bench, 'a')).toBeLessThanOrEqual(64 / 3);
  expect(await mostFilesRead(bench, 'b')).toBeLessThanOrEqual(64 / 3);
}

describe.each(['parquet', 'delta'])('clustering a %s table', (format) => {
  test('after ZORDER BY, a point filter on either column reads at most a third of 64 files', async () => {
    const bench = await workbench(IN_64_FILES);
    await bench.spark.execute(`CREATE TABLE t USING ${format} AS ${uniform(0, 16_000)}`);
    const before = await bench.fingerprint();
    expect(await bench.filesRead('a = 2500')).toBe(64);
    expect(await bench.optimize('ZORDER BY (a, b)')).toMatchObject({ files_removed: 64, files_after: 64 });
    expect(await bench.fingerprint()).toEqual(before);
    await expectAThirdAtMost(bench);
    expect(await bench.optimize('ZORDER BY (a, b)')).toMatchObject({ files_removed: 0 });
  });

  test('CLUSTER BY clusters the first write, and after a 2% append OPTIMIZE rewrites only that', async () => {
    const bench = await workbench(IN_64_FILES);
    await bench.spark.execute(`CREATE TABLE t USING ${format} CLUSTER BY (a, b) AS ${uniform(0, 16_000)}`);
    await expectAThirdAtMost(bench);
    await bench.spark.execute(`INSERT INTO t ${uniform(16_000, 16_320)}`);
    const before = await bench.fingerprint();
    expect(await bench.optimize()).toMatchObject({ files_before: 66, files_removed: 2, files_added: 2 });
    expect(await bench.optimize()).toMatchObject({ files_removed: 0 });
    expect(await bench.optimize('FULL')).toMatchObject({ files_removed: 66, files_added: 66 });
    expect(await bench.fingerprint()).toEqual(before);
  });

  test('ALTER TABLE CLUSTER BY moves no file until OPTIMIZE, which follows the new columns', async () => {
    const { spark, optimize, filesRead } = await workbench(IN_64_FILES);
    await spark.execute(`CREATE TABLE t USING ${format} CLUSTER BY (a) AS ${uniform(0, 2000)}`);
    await spark.execute('ALTER TABLE t CLUSTER BY (b)');
    expect([await filesRead('a = 2222'), await filesRead('b = 2222')]).toEqual([1, 8]);
    await optimize();
    expect([await filesRead('a = 2222'), await filesRead('b = 2222')]).toEqual([8, 1]);
  });
});

describe.each([
  ['ZORDER BY', 'ZORDER BY (a, b)'],
  ['CLUSTER BY', 'CLUSTER BY (a, b)'],
])('%s', (_, clause) => {
  test.each([
    [
      'strings that share a long prefix',
      "concat('https://example.com/customers/', a)",
      "concat('é', md5(CAST(b AS STRING)))",
    ],
    ['skewed numbers', 'CAST(exp(a / 125) AS BIGINT) + a', 'pow(b / 5000, 12)'],
    [
      'columns with NULLs',
      'CASE WHEN id % 3 > 0 THEN a END',
      "CASE WHEN id % 5 > 0 THEN date_add(DATE '2000-01-01', b) END",
    ],
    ['columns that rise together', 'a', 'a * 2 + b % 7'],
  ])('gives narrow ranges on %s', async (_, a, b) => {
    const bench = await workbench();
    await bench.spark.execute(
      `CREATE TABLE t USING parquet AS SELECT id, ${a} AS a, ${b} AS b FROM (${uniform(0, 16_000)})`,
    );
    expect(await bench.optimize(`${clause} OPTIONS (maxRecordsPerFile 250)`)).toMatchObject({ files_after: 64 });
    await expectAThirdAtMost(bench);
  });
});

test('with no count of rows set, files come within a factor of two of the target size', async () => {
  const bench = await workbench();
  await bench.spark.execute(`CREATE TABLE t USING delta AS ${uniform(0, 100_000)}`);
  const before = await bench.fingerprint();
  const { files_after, bytes_after } = await bench.optimize("ZORDER BY (a, b) OPTIONS (targetFileSize '48KB')");
  expect(bytes_after / files_after / 1024).toBeGreaterThan(24);
  expect(bytes_after / files_after / 1024).toBeLessThan(96);
  expect(await bench.filesRead('a = 2222')).toBeLessThan(files_after / 2);
  expect(await bench.filesRead('b = 2222')).toBeLessThan(files_after / 2);
  expect(await bench.fingerprint()).toEqual(before);
});

test('columns of any type, even constant or all NULL, keep their rows and their limit on files', async () => {
  const { spark, optimize, fingerprint } = await workbench();
  await spark.execute(`CREATE TABLE t USING parquet PARTITIONED BY (p) AS SELECT id % 2 AS p, 7 AS same, CAST(NULL AS INT) AS nothing,
    id % 3 = 0 AS flag, CAST(id AS DECIMAL(30, 2)) AS part, timestamp_seconds(id) AS box, CAST(CAST(id AS STRING) AS BINARY) AS position,
    CASE id % 5 WHEN 0 THEN double('NaN') WHEN 1 THEN double('-Infinity') ELSE id END AS n FROM range(400)`);
  const before = await fingerprint();
  for (const columns of ['same, nothing', 'flag, part, box', 'position, n']) {
    expect(await optimize(`ZORDER BY (${columns}) OPTIONS (maxRecordsPerFile 50)`)).toMatchObject({ files_added: 8 });
    expect(await fingerprint()).toEqual(before);
  }
});

test('many appends leave few cubes, without rewriting the oldest each time', async () => {
  const { spark, optimize } = await workbench({ 'spark.sql.files.maxRecordsPerFile': '100' });
  await spark.execute(`CREATE TABLE t USING parquet CLUSTER BY (a, b) AS ${uniform(0, 800)}`);
  const removed = [];
  for (let start = 800; start < 1200; start += 100) {
    await spark.execute(`INSERT INTO t ${uniform(start, start + 100)}`);
    removed.push((await optimize()).files_removed);
  }
  expect(removed).toEqual([1, 2, 1, 4]);
});

test.each([2, 3, 4])('in %i dimensions the Hilbert curve visits every cell, each next to the last', (axes) => {
  const walk = (course, depth, corner) => {
    if (depth === 0) return [corner];
    return [0, 1].flatMap((half) => {
      const side = Number(course.descends === (half === 0));
      return walk(course.within(half), depth - 1, corner.with(course.axis, corner[course.axis] * 2 + side));
    });
  };
  const cells = walk(startOf('hilbert', axes), axes * 3, Array(axes).fill(0));
  expect(new Set(cells.map(String)).size).toBe(8 ** axes);
  const steps = cells
    .slice(1)
    .map((cell, index) => cell.reduce((sum, at, axis) => sum + Math.abs(at - cells[index][axis]), 0));
  expect(new Set(steps)).toEqual(new Set([1]));
});
