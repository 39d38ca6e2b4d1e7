// The kernel on files that other programs wrote.
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { DuckDBInstance } from '@duckdb/node-api';
import { afterAll, expect, test } from 'vitest';
import { expectSameRows, KERNEL } from '../kernel/support.js';
import { dataFiles } from '../support/files.js';
import { sharedSession } from '../support/session.js';
import { startOracle } from './support/oracle.js';
import { python } from './support/python.js';

const { spark, folder } = await sharedSession({ conf: KERNEL });
const oracle = startOracle();
afterAll(() => oracle.close());

const VALUES = {
  flag: 'id % 3 = 0',
  small: 'smallint(id % 999)',
  single: 'float(id / 8)',
  real: 'id / 3',
  short: 'CAST(id / 7 AS DECIMAL(9, 2))',
  long: 'CAST(-id / 7 AS DECIMAL(18, 6))',
  wide: 'CAST(id AS DECIMAL(25, 3)) * -100000',
  day: "date_add(DATE '1960-01-01', int(id % 30000))",
  seen: 'timestamp_millis(id * 100000007 - 900000000000)',
  city: "concat('città ', id % 7)",
  // Few values at first, then many, so that a dictionary gives way to plain pages.
  text: "if(id < 9000, 'same', md5(string(id)))",
};
const columns = Object.entries(VALUES).map(([name, value], i) => `if(id % ${i + 5} = 0, NULL, ${value}) AS ${name}`);
const LAYOUT = 'CLUSTERED BY (k) SORTED BY (k) INTO 4 BUCKETS';
const ROWS = `SELECT id DIV 3 AS k, ${columns} FROM range(30000)`;

await spark.execute(`CREATE TABLE ours USING parquet ${LAYOUT} LOCATION '${folder}/ours' AS ${ROWS}`);
const joined = (table) => `SELECT t.* FROM ${table} t SEMI JOIN ours USING (k)`;
const expected = await expectSameRows(spark, joined('ours'));
let tables = 0;

async function expectRead(write) {
  const name = `t${tables++}`;
  await write(join(folder, name));
  await spark.adopt(join(folder, name), name, { bucketBy: ['k'], buckets: 4, sortBy: ['k'] });
  expect(await expectSameRows(spark, joined(name))).toEqual(expected);
}

test.each(['snappy', 'zstd', 'uncompressed'])("Spark's files, with INT96 and %s", (codec) =>
  expectRead((path) =>
    oracle.rows(`CREATE TABLE by_spark_${codec} USING parquet OPTIONS (compression '${codec}', 'parquet.page.row.count.limit' '700',
      'parquet.dictionary.page.size' '4096') ${LAYOUT} LOCATION '${path}' AS ${ROWS}`),
  ),
);

test.each([
  "data_page_version='1.0', compression='snappy', dictionary_pagesize_limit=4096",
  "data_page_version='2.0', compression='zstd', dictionary_pagesize_limit=4096, coerce_timestamps='ms'",
  "data_page_version='2.0', compression='none', use_dictionary=False, store_decimal_as_integer=True",
])("pyarrow's files, with %s", (options) =>
  expectRead((path) =>
    python(
      `import os, sys, pyarrow.parquet as pq
os.mkdir(sys.argv[2])
for name in sys.argv[3:]:
    table = pq.ParquetFile(f'{sys.argv[1]}/{name}').read()
    pq.write_table(table, f'{sys.argv[2]}/{name}', row_group_size=5000, data_page_size=2000, write_batch_size=300, ${options})`,
      join(folder, 'ours'),
      path,
      ...dataFiles(join(folder, 'ours')),
    ),
  ),
);

test("DuckDB's files", () =>
  expectRead(async (path) => {
    const instance = await DuckDBInstance.create();
    const connection = await instance.connect();
    mkdirSync(path);
    for (const name of dataFiles(join(folder, 'ours')))
      await connection.run(`COPY (FROM '${folder}/ours/${name}') TO '${path}/${name}' (ROW_GROUP_SIZE 2048)`);
    instance.closeSync();
  }));
