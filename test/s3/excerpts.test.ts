import { cpSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parquetMetadata } from 'hyparquet';
import { describe, expect, test } from 'vitest';
import { chooser, expectKernel, KERNEL } from '../kernel/support.js';
import { sorted } from '../support/rows.js';
import { openSession } from '../support/session.js';
import { dataFilesIn, upTo, writeParquet } from '../tables/support.js';
import { servedWarehouse } from './support.js';

const { local, warehouse, s3, fetching } = await servedWarehouse();
const EXECUTORS = { kernel: KERNEL, DuckDB: { 'unshuffle.kernel.enabled': 'false' } };

const noise = upTo(10).map((i) => `rand(${i}) AS c${i}`);
const WIDE = `SELECT id, CAST(id % 7 AS INT) AS small, ${noise} FROM range(200000)`;
await local.execute(`CREATE TABLE wide USING parquet CLUSTERED BY (id) SORTED BY (id) INTO 2 BUCKETS AS ${WIDE}`);
await local.execute('CREATE TABLE lake USING delta AS SELECT * FROM wide');
for (const name of dataFilesIn(join(warehouse, 'wide')))
  cpSync(join(warehouse, 'wide', name), join(warehouse, 'bare', name));

// The figures in docs/s3.md are these.
describe.each(Object.entries(EXECUTORS))('of a wide table in two files, %s fetches', (executor, conf) => {
  test.each([
    ['one small column', 'SELECT small, count(*) FROM $t GROUP BY small', 0.01, 4],
    ['two neighbours', 'SELECT max(c3), max(c4) FROM $t', 0.21, 4],
    ['one key', 'SELECT * FROM $t WHERE id = 123456', 0.09, 14],
    ['a count', 'SELECT count(*) FROM $t', 0, 0],
    [
      'everything',
      `SELECT max(id + small), max(${upTo(10)
        .map((i) => `c${i}`)
        .join(' + ')}) FROM $t`,
      1,
      2,
    ],
  ])('%s', async (name, sql, maxShare, maxRequests) => {
    const { spark, remote, rows, expected, share, requests } = await fetching('wide', sql, { conf });
    expect(sorted(rows)).toEqual(sorted(expected));
    expect(share).toBeLessThanOrEqual(maxShare);
    expect(requests.length).toBeLessThanOrEqual(maxRequests);
    if (executor !== 'kernel' || !/small/.test(name)) return;
    await expectKernel(spark, remote.replace('GROUP BY small', 'GROUP BY id, small'));
  });
});

test.each([
  ['bare', 'parquet', 'SELECT count(*) FROM $t', 0.004, 1],
  ['bare', 'parquet', 'EXPLAIN SELECT * FROM $t', 0.004, 1],
  ['lake', 'delta', 'SELECT count(*) FROM $t', 0.004, 1],
  ['lake', 'delta', 'SELECT sum(small) FROM $t', 0.01, 3],
])(
  '%s, as %s, gives under a hundredth of its bytes to %s',
  async (table, format, sql, maxShare, maxRequestsPerFile) => {
    const { rows, expected, share, requests } = await fetching(table, sql, { format });
    if (!sql.startsWith('EXPLAIN')) expect(rows).toEqual(expected);
    expect(share).toBeGreaterThan(0);
    expect(share).toBeLessThan(maxShare);
    expect(requests.length).toBeLessThanOrEqual(maxRequestsPerFile * new Set(requests.map(({ key }) => key)).size);
  },
);

test('the kernel joins excerpts of some pages', async () => {
  const sql = 'SELECT count(*), max(a.c0), max(b.c1) FROM $t a JOIN $t b USING (id) WHERE a.id < 100 AND b.id < 100';
  const { spark, remote, rows, expected, share } = await fetching('wide', sql, { conf: KERNEL });
  expect(rows).toEqual(expected);
  expect(share).toBeLessThan(0.06);
  await expectKernel(spark, remote);
});

test('a column that one query fetched is not fetched for the next', async () => {
  const { spark, remote } = await fetching('wide', 'SELECT max(c0), max(c5) FROM $t');
  s3.log.length = 0;
  const sql = remote.replace('max(c0)', 'max(small)');
  expect(await spark.execute(sql)).toEqual(await local.execute('SELECT max(small), max(c5) FROM wide'));
  const fetched = s3.log.filter(({ key }) => key.endsWith('.parquet'));
  expect(fetched.map(({ bytes }) => bytes < 50_000)).toEqual([true, true]);
});

test('any columns under any filter are the same as on disk', async () => {
  // Long strings make short pages, so the columns' pages start at different rows.
  await local.execute(`CREATE TABLE mixed USING parquet CLUSTERED BY (k) SORTED BY (k) INTO 1 BUCKETS AS
    SELECT IF(id < 20000, NULL, id) AS k, CAST(id DIV 9000 AS TINYINT) AS tiny, concat('é', lpad(id, 6, '0'), repeat('x', 70)) AS text,
      date_add(DATE '2020-01-01', CAST(id DIV 100 AS INT)) AS day, timestamp_seconds(id) AS time, CAST(id / 100 AS DECIMAL(9, 2)) AS price,
      IF(id = 30000, double('NaN'), id) AS real, IF(id % 3 = 0, NULL, id % 2 = 0) AS flag FROM range(70000)`);
  const columns = ['k', 'tiny', 'text', 'day', 'time', 'price', 'real', 'flag'];
  const { below, one } = chooser(7);
  const comparison = () => {
    const id = one([20000, 32767, 32768, 49152, 69999, below(70000)]);
    const [column, value] = one([
      ['k', id],
      ['tiny', Math.floor(id / 9000)],
      ['text', `'é${String(id).padStart(6, '0')}${'x'.repeat(70)}'`],
      ['day', `date_add(DATE '2020-01-01', ${Math.floor(id / 100)})`],
      ['time', `timestamp_seconds(${id})`],
      ['price', `CAST(${id / 100} AS DECIMAL(9, 2))`],
      ['real', id],
    ]);
    return below(6) === 0
      ? `${column} IS ${one(['', 'NOT'])} NULL`
      : `${column} ${one(['=', '=', '<', '>=', '<=>', '<>'])} ${value}`;
  };
  const spark = await openSession({ conf: { 'unshuffle.s3.cacheSize': '1KB' } });
  const shares = new Set();
  for (const _ of upTo(20)) {
    const filter = one([comparison(), `${comparison()} ${one(['AND', 'OR', 'AND NOT'])} ${comparison()}`]);
    const sql = `SELECT count(*), max(concat(${one(columns)}, '|', ${one(columns)})) AS pair, min(k) FROM $t WHERE ${filter}`;
    s3.log.length = 0;
    const rows = await spark.execute(sql.replace('$t', 'parquet.`s3://lake/mixed`'));
    expect(rows, sql).toEqual(await local.execute(sql.replace('$t', 'mixed')));
    shares.add(s3.log.reduce((sum, { bytes }) => sum + bytes, 0));
  }
  expect(shares.size).toBeGreaterThan(10);
});

test('files of other programs, with nested and missing columns, give their row groups', async () => {
  const select = (
    from,
    extra,
  ) => `SELECT range AS id, (range % 200)::UTINYINT AS byte, [range, NULL] AS list, {a: range, b: md5(range::VARCHAR)} AS pair,
    MAP {'k': range} AS map, md5(range::VARCHAR) AS pad ${extra} FROM range(${from}, ${from + 20000})`;
  await writeParquet(join(warehouse, 'other/a.parquet'), select(0, ''), ', ROW_GROUP_SIZE 2048');
  await writeParquet(join(warehouse, 'other/b.parquet'), select(20000, ', range AS added'), ', ROW_GROUP_SIZE 2048');
  await writeParquet(join(warehouse, 'other/tiny.parquet'), 'SELECT -1::BIGINT AS id');
  for (const sql of [
    'SELECT id, byte, list, pair.a, map, added FROM $t WHERE id IN (-1, 5000, 39999)',
    'SELECT count(added), count(*) FROM $t',
    'SELECT count(*) FROM $t',
    'SELECT pad FROM $t WHERE id = 2047 AND id = 2048',
  ]) {
    const { rows, expected, share } = await fetching('other', sql);
    expect(sorted(rows), sql).toEqual(sorted(expected));
    expect(share, sql).toBeLessThan(0.12);
  }
});

test.each([
  ['groups', 'parquet', 'SELECT id, pad FROM $t LIMIT 5 OFFSET 2046', 0.12],
  ['wide', 'parquet', 'SELECT * FROM $t LIMIT 3', 0.51],
  ['wide', 'parquet', 'SELECT count(*) FROM (SELECT id FROM $t LIMIT 150000) WHERE id >= 0', 0.05],
  ['lake', 'delta', 'SELECT * FROM $t LIMIT 3', 0.7],
])('of %s, as %s, %s fetches only the first row groups', async (table, format, sql, maxShare) => {
  const select = 'SELECT range AS id, md5(range::VARCHAR) AS pad FROM range(40000)';
  if (table === 'groups') await writeParquet(join(warehouse, 'groups/f.parquet'), select, ', ROW_GROUP_SIZE 2048');
  const { rows, expected, share } = await fetching(table, sql, { format });
  expect(rows).toEqual(expected);
  expect(share).toBeLessThan(maxShare);
});

test("a Delta table's columns that have swapped names are not taken for each other", async () => {
  await local.execute(`CREATE TABLE renamed USING delta TBLPROPERTIES ('delta.columnMapping.mode' = 'name')
    AS SELECT id AS a, -id AS b, rand(1) AS pad FROM range(20000)`);
  for (const [from, to] of ['ac', 'ba', 'cb'])
    await local.execute(`ALTER TABLE renamed RENAME COLUMN ${from} TO ${to}`);
  const { rows } = await fetching('renamed', 'SELECT b FROM $t WHERE a = -7', { format: 'delta' });
  expect(rows).toEqual([{ b: 7n }]);
});

test('a filter leaves the positions of rows alone', async () => {
  const { rows, expected } = await fetching('bare', 'SELECT id, rand(1) AS r FROM $t WHERE id = 150000');
  expect(rows).toEqual(expected);
});

describe('a file that contradicts itself is fetched whole', () => {
  const [name] = dataFilesIn(join(warehouse, 'bare'));
  const original = readFileSync(join(warehouse, 'bare', name));
  const chunk = parquetMetadata(original).row_groups[0].columns[2];
  const varint = (n) => (n < 128 ? [n] : [(n & 127) | 128, ...varint(n >> 7)]);
  function rewritten(table, from, before, after) {
    const content = Buffer.from(original);
    content.set(varint(2 * after), content.indexOf(Buffer.from(varint(2 * before)), from));
    mkdirSync(join(warehouse, table));
    writeFileSync(join(warehouse, table, 'f.parquet'), content);
  }

  test('if its page index has the wrong rows', async () => {
    // Every column's second page is said to end a row early.
    const content = Buffer.from(original);
    for (const { offset_index_offset: offset } of parquetMetadata(original).row_groups[0].columns)
      content.set(varint(2 * 32767), content.indexOf(Buffer.from([0x16, ...varint(2 * 32768), 0]), Number(offset)) + 1);
    mkdirSync(join(warehouse, 'index'));
    writeFileSync(join(warehouse, 'index/f.parquet'), content);
    const { rows, expected, share } = await fetching('index', 'SELECT id, c0 FROM $t WHERE id BETWEEN 40000 AND 40020');
    expect(rows).toEqual(expected);
    expect(share).toBeGreaterThan(1);
  });

  test('if its footer cuts a chunk short', async () => {
    const footer = original.length - 8 - original.readUInt32LE(original.length - 8);
    const bytes = Number(chunk.meta_data.total_compressed_size);
    rewritten('short', footer, bytes, bytes - 20);
    const { rows, expected, share } = await fetching('short', 'SELECT count(DISTINCT c0), max(c5) FROM $t');
    expect(rows).toEqual(expected);
    expect(share).toBeGreaterThan(1);
  });

  test('and is named if it is not Parquet', async () => {
    mkdirSync(join(warehouse, 'cut'));
    writeFileSync(join(warehouse, 'cut/f.parquet'), original.subarray(0, 100_000));
    const message = expect.stringContaining('s3://lake/cut/f.parquet is not a whole Parquet file');
    await expect(fetching('cut', 'SELECT id FROM $t')).rejects.toMatchObject({ code: 'FAILED_READ_FILE', message });
  });
});

test.each([true, false])('no answer mixes two versions of a file (the server obeys If-Match: %s)', async (obeys) => {
  const [path, next] = [join(warehouse, `swapped-${obeys}/f.parquet`), join(warehouse, `next-${obeys}`)];
  const select = (a, b) =>
    `SELECT hash(range)::VARCHAR AS pad, (range + ${a})::INT AS a, hash(range) AS more, (range + ${b})::INT AS b FROM range(20000)`;
  await writeParquet(path, select(1, 1), ", COMPRESSION 'uncompressed'");
  await writeParquet(next, select(2, 2), ", COMPRESSION 'uncompressed'");
  let chunks = 0;
  s3.intercept = ({ key, headers }) => {
    const [start, last] = headers.range?.match(/\d+/g).map(Number) ?? [];
    if (key.endsWith('.parquet') && last - start > 50_000 && ++chunks === 2) renameSync(next, path);
    if (!obeys) delete headers['if-match'];
  };
  const { rows } = await fetching(`swapped-${obeys}`, 'SELECT min(a) AS a, min(b) AS b FROM $t');
  expect(rows).toEqual([{ a: 2, b: 2 }]);
  expect(chunks).toBe(4);
});

test('a server that ignores ranges gives the same rows', async () => {
  s3.intercept = ({ headers }) => void delete headers.range;
  const { rows, expected } = await fetching('wide', 'SELECT id, c7 FROM $t WHERE id = 99');
  expect(rows).toEqual(expected);
});

test('opens the tables of a join side by side', async () => {
  for (const name of ['first', 'second']) await local.execute(`CREATE TABLE ${name} AS SELECT id FROM range(3)`);
  const spark = await openSession();
  s3.log.length = 0;
  const rows = await spark.execute(`WITH a AS (SELECT * FROM parquet.\`s3://lake/first\`)
    SELECT count(*) AS n FROM a JOIN parquet.\`s3://lake/second\` USING (id)`);
  expect(rows).toEqual([{ n: 3n }]);
  const asked = s3.log.map(({ key, query }) => query.prefix ?? key);
  const start = asked.findIndex((path) => path.startsWith('second/'));
  expect(start).toBeLessThan(asked.findIndex((path) => path.startsWith('first/_unshuffle/log/')));
});
