import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { sorted } from '../support/rows.js';
import { sharedSession } from '../support/session.js';
import { startOracle } from './support/oracle.js';

const { hashes } = JSON.parse(readFileSync(new URL('../conformance/hashes.json', import.meta.url), 'utf8'));
const { spark, warehouse } = await sharedSession();
const oracle = startOracle({ 'spark.sql.autoBroadcastJoinThreshold': '-1' });
afterAll(() => oracle.close());

const folder = (table) => `parquet.\`${join(warehouse, table)}\``;

const edgeValues = Object.entries(hashes)
  .filter(([type]) => !['multi-column', 'NULL'].includes(type))
  .map(([type, cases]) => {
    const values = cases.filter(({ sql }) => type !== 'BOOLEAN' || !sql.includes(',')).map(({ sql }) => `(${sql})`);
    return [type, 'k', `SELECT * FROM VALUES ${values} AS t(k)`];
  });

const keys = [
  ...edgeValues,
  ['many BIGINTs', 'k', 'SELECT (id - 2500) * 1234567891011 AS k FROM range(5000)'],
  ['many STRINGs', 'k', "SELECT concat(repeat('é', CAST(id % 23 AS INT)), id) AS k FROM range(5000)"],
  [
    'several columns',
    'a, b, c',
    "SELECT CAST(id % 7 AS INT) AS a, nullif(concat('b', id % 5), 'b1') AS b, id * 0.25 AS c FROM range(200)",
  ],
  [
    'nested values',
    'a, s',
    "SELECT array(id, NULL, -id) AS a, struct(concat('a long enough name ', id), id * 0.5D) AS s FROM range(200)",
  ],
  [
    'intervals',
    'd, m',
    "SELECT * FROM VALUES (INTERVAL '1' DAY, INTERVAL '3' MONTH), (INTERVAL '-9' DAY, INTERVAL '14' MONTH) AS t(d, m)",
  ],
];

test.each(keys.map((key, index) => [...key, `keys_${index}`]))(
  'Spark finds every row in the bucket of its own hash: %s',
  async (_, columns, query, table) => {
    await spark.execute(`CREATE TABLE ${table} CLUSTERED BY (${columns}) INTO 7 BUCKETS AS ${query}`);
    const named = "CAST(regexp_extract(_metadata.file_name, '_([0-9]+)[.]c000', 1) AS INT)";
    const placed = await oracle.rows(
      `SELECT count(*), count_if(pmod(hash(${columns}), 7) = ${named}) FROM ${folder(table)}`,
    );
    const rows = String(await spark.sql(query).count());
    expect(placed).toEqual([[rows, rows]]);
  },
);

test('Spark joins two of our tables with no Exchange', async () => {
  await spark.execute(`CREATE TABLE rides PARTITIONED BY (day) CLUSTERED BY (driver) SORTED BY (driver) INTO 6 BUCKETS
    AS SELECT id, id % 50 AS driver, date_add(DATE '2026-03-01', CAST(id % 3 AS INT)) AS day FROM range(300)`);
  await spark.execute(
    'CREATE TABLE payouts CLUSTERED BY (driver) INTO 6 BUCKETS AS SELECT id AS driver, id * 2 AS payout FROM range(40)',
  );
  for (const table of ['rides', 'payouts']) {
    const [{ createtab_stmt: statement }] = await spark.execute(`SHOW CREATE TABLE ${table}`);
    await oracle.rows(`${statement} LOCATION '${join(warehouse, table)}'`);
  }
  await oracle.rows('MSCK REPAIR TABLE rides');

  const query = 'SELECT id, day, payout FROM rides JOIN payouts USING (driver)';
  const [[plan]] = await oracle.rows(`EXPLAIN ${query}`);
  expect(plan).toContain('SortMergeJoin');
  expect(plan).not.toContain('Exchange');
  const rows = sorted(await oracle.rows(query));
  expect(rows).toHaveLength(240);
  expect(rows).toEqual(sorted(await spark.execute(query)));
});

test.each(['snappy', 'zstd', 'gzip', 'lz4_raw', 'none'])(
  'Spark reads every type that we write with %s',
  async (codec) => {
    const query = `SELECT id, 1Y AS y, 2S AS s, 0.5F AS f, id / 7 AS r, 1.50 AS d, CAST(-1.5 AS DECIMAL(30, 3)) AS wide, X'00FF' AS b, true AS t,
    DATE '0001-01-01' AS day, TIMESTAMP '1500-01-01 23:59:59.999999' AS ts, TIMESTAMP_NTZ '2026-03-14 10:30:00' AS ntz,
    array(named_struct('n', id, 'm', map('k', array(1, NULL)))) AS nested, 'é' AS \`a b.c\` FROM range(3)`;
    await spark.sql(query).write.option('compression', codec).saveAsTable(`types_${codec}`);
    expect(await oracle.attempt(`SELECT * FROM ${folder(`types_${codec}`)}`)).toEqual(await oracle.attempt(query));
  },
);

test('Spark reads the columns of a table with no rows, and the values in our folder names', async () => {
  await spark.execute('CREATE TABLE nothing AS SELECT id FROM range(0)');
  expect(await oracle.attempt(`SELECT * FROM ${folder('nothing')}`)).toEqual({
    columns: ['id'],
    types: ['bigint'],
    rows: [],
  });
  const values = "SELECT * FROM VALUES (1, 'a/b c+d'), (2, '日本 50%'), (3, NULL), (4, 'x=[y]*') AS t(id, p)";
  await spark.execute(`CREATE TABLE awkward PARTITIONED BY (p) AS ${values}`);
  expect(sorted(await oracle.rows(`SELECT * FROM ${folder('awkward')}`))).toEqual(sorted(await spark.execute(values)));
});
