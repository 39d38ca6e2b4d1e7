import { readFileSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parquetMetadata, readOffsetIndex } from 'hyparquet';
import { describe, expect, it } from 'vitest';
import { dataFiles } from '../support/files.js';
import { sharedSession } from '../support/session.js';
import { chooser, executorsOf, expectKernel, expectSameRows, KERNEL, SEED } from './support.js';

const { spark, warehouse } = await sharedSession({ conf: KERNEL, threads: 2 });
const create = (table, key, rows = 120_000, buckets = 2) =>
  spark.execute(`CREATE TABLE ${table} USING parquet CLUSTERED BY (k) SORTED BY (k) INTO ${buckets} BUCKETS
    AS SELECT if(id % 10 < 3, NULL, ${key}) AS k, id, if(id % 3 = 0, NULL, concat('city ', id % 5)) AS city FROM range(${rows})`);

describe.each([
  ['numbers', 'id % 4001 - 2000', (n) => `${n - 2000}`],
  [
    'dates',
    "date_add(DATE '1965-01-01', int(id % 4001))",
    (n) => `DATE '${new Date(Date.UTC(1965, 0, 1 + n)).toISOString().slice(0, 10)}'`,
  ],
  ['texts', "concat(if(id % 4001 % 2 = 0, 'é', '😀'), id % 4001)", (n) => `'${n % 2 ? '😀' : 'é'}${n}'`],
  ['long_texts', "concat(repeat('é', 140), id % 4001)", (n) => `'${'é'.repeat(140)}${n}'`],
])('a lookup among %s', async (table, key, valueAt) => {
  await create(table, key);

  it("gives DuckDB's rows", async () => {
    const { below } = chooser(SEED);
    const any = () => valueAt(below(4001));
    const filters = [
      ...[0, 4000, below(4001)].map((n) => `k = ${valueAt(n)}`),
      `k IN (${Array.from({ length: 40 }, any)}, NULL)`,
      `(k = ${any()} OR ${any()} = k) AND id > 60000 AND city >= 'city 2'`,
    ];
    for (const filter of filters)
      expect(await expectSameRows(spark, `SELECT * FROM ${table} WHERE ${filter}`)).not.toEqual([]);
  });
});

it('finds every row of a key that runs over several pages and files', async () => {
  await create('wide', 'id % 3');
  await spark.execute('INSERT INTO wide VALUES (1, -1, NULL)');
  expect(await expectSameRows(spark, 'SELECT id FROM wide WHERE k = 1')).toHaveLength(28_001);
});

it.each(['k IS NULL', 'k <=> NULL OR k = 5', 'k > 5', "k = 5 AND upper(city) = 'CITY 1'", 'id = 5'])(
  'leaves %s to DuckDB',
  async (filter) => {
    expect(await executorsOf(spark, `SELECT * FROM numbers WHERE ${filter}`)).toMatchObject([{ name: 'duckdb' }]);
  },
);

it('reads only the pages that hold the key, and does without a damaged index', async () => {
  await create('paged', 'id', 120_000, 1);
  const path = join(warehouse, 'paged', dataFiles(join(warehouse, 'paged'))[0]);
  const { mtime, mtimeMs } = statSync(path);
  const original = readFileSync(path);
  const { columns } = parquetMetadata(Uint8Array.from(original).buffer).row_groups[0];
  const overwrite = (ranges) => {
    const bytes = Buffer.from(original);
    for (const [start, length] of ranges) bytes.fill(255, Number(start), Number(start) + length);
    writeFileSync(path, bytes);
    utimesSync(path, mtime, mtimeMs / 1000);
  };
  const sql = 'SELECT id FROM paged WHERE k = 119999';
  overwrite([[columns[0].column_index_offset, columns[0].column_index_length]]);
  expect(await spark.execute(sql)).toEqual([{ id: 119_999n }]);

  // All of each page but its header, which is needed to find the next.
  const bodies = columns.slice(0, 2).flatMap(({ offset_index_offset: start }) => {
    const view = new DataView(original.buffer, original.byteOffset + Number(start));
    const pages = readOffsetIndex({ view, offset: 0 }).page_locations.slice(0, -1);
    return pages.map(({ offset, compressed_page_size: size }) => [Number(offset) + 24, Math.max(0, size - 24)]);
  });
  overwrite(bodies);
  const joined = `SELECT /*+ BROADCAST(r) */ k, max(paged.id) AS id
    FROM paged JOIN range(119998, 119999) r ON k = r.id GROUP BY k`;
  expect(await spark.execute(joined)).toEqual([{ k: 119_998n, id: 119_998n }]);
  expect(await spark.execute(sql)).toEqual([{ id: 119_999n }]);
  await expect(spark.execute('SELECT id FROM paged WHERE k = 60500')).rejects.toMatchObject({
    code: 'FAILED_READ_FILE',
  });
});

it.each([true, false])('passes joins that never end, with the kernel enabled: %s', async (enabled) => {
  await spark.execute(`CREATE TABLE IF NOT EXISTS same USING parquet CLUSTERED BY (k) SORTED BY (k) INTO 8 BUCKETS
    AS SELECT id % 16 AS k, id FROM range(3200000)`);
  spark.conf.set('unshuffle.kernel.enabled', enabled);
  const stop = new AbortController();
  const endless = spark.sql('SELECT sum(a.id * b.id % 7) FROM same a JOIN same b USING (k)');
  const joins = [1, 2, 3].map(() => endless.collect(stop.signal).catch(({ name }) => name));
  for (let k = 0; k < 10; k++)
    expect(await spark.execute(`SELECT k FROM numbers WHERE k = ${k}`)).toContainEqual({ k: BigInt(k) });
  if (enabled) await expectKernel(spark, 'SELECT a.id FROM numbers a JOIN numbers b USING (k) WHERE k = 5');
  stop.abort();
  expect(await Promise.all(joins)).toEqual(['AbortError', 'AbortError', 'AbortError']);
});
