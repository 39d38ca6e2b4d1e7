import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { failEveryStorageCall } from '../support/failures.js';
import { sorted } from '../support/rows.js';
import { sharedSession } from '../support/session.js';
import { at, idsOf, planOf, rowsOf, runProcess, TROUBLE, upTo } from '../tables/support.js';
import { startOracle } from './support/oracle.js';
import { python } from './support/python.js';

const { spark, folder, warehouse } = await sharedSession();
const oracle = startOracle();
afterAll(() => oracle.close());

async function expectSameAsSpark(sql) {
  expect(await rowsOf(spark, sql)).toEqual(sorted(await oracle.rows(sql)));
}

test('after a crash at any storage call, or a kill, and then the next write, Spark sees the rows that we do', async () => {
  const tables = [];
  const create = async () => {
    tables.push(`t${tables.length}`);
    await spark.execute(
      `CREATE TABLE ${tables.at(-1)} USING parquet PARTITIONED BY (p) AS SELECT id, CAST(id AS INT) AS p FROM range(2)`,
    );
  };
  const nextWrite = () => spark.execute(`INSERT INTO ${tables.at(-1)} VALUES (99, 0)`);
  const statement = (verb) => `INSERT ${verb} ${tables.at(-1)} VALUES (10, 1), (11, 2)`;
  for (const verb of ['INTO', 'OVERWRITE']) {
    const attempt = () => spark.execute(statement(verb));
    await failEveryStorageCall({ root: warehouse, kinds: ['crash'], prepare: create, attempt, check: nextWrite });
  }
  await create();
  expect(await runProcess(warehouse, [statement('OVERWRITE')], '^move .* .*/p=2/')).toBe('SIGKILL');
  await nextWrite();
  await expectSameAsSpark(
    tables.map((name) => `SELECT '${name}' AS t, id, p FROM ${at(join(warehouse, name))}`).join(' UNION ALL '),
  );
});

test("Spark's bucketed folder is adopted, and stays right as both programs append to it", async () => {
  const path = join(folder, 'bucketed');
  const rows = (start) =>
    `SELECT id, concat('k', id % 37) AS k, CAST(id % 11 AS INT) AS n, CAST(id % 2 AS INT) AS p FROM range(${start}, ${start + 300})`;
  await oracle.rows(
    `CREATE TABLE b USING parquet PARTITIONED BY (p) CLUSTERED BY (n, k) SORTED BY (n, k) INTO 6 BUCKETS LOCATION '${path}' AS ${rows(0)}`,
  );
  await spark.adopt(path, 'b');
  await oracle.rows(`INSERT INTO b ${rows(300)}`);
  await spark.execute(`INSERT INTO b ${rows(600)}`);
  await oracle.rows('REFRESH TABLE b');
  const grouped = 'SELECT n, k, count(*) AS c, sum(id) AS s FROM b GROUP BY n, k';
  await expectSameAsSpark(grouped);
  expect(await idsOf(spark, 'b')).toEqual(upTo(900));
  expect(await planOf(spark, grouped)).not.toMatch(TROUBLE);

  await oracle.rows(`INSERT OVERWRITE b ${rows(5000)}`);
  await expectSameAsSpark(grouped);
});

test("Spark's types are read exactly", async () => {
  const path = join(folder, 'types');
  await oracle.rows(`CREATE TABLE types USING parquet LOCATION '${path}' AS SELECT * FROM VALUES
    (TIMESTAMP '0001-01-01 00:00:00', TIMESTAMP_NTZ '0001-01-01 00:00:00', DATE '0001-01-01', 1Y, 1.5BD, X'00ff',
      array(named_struct('t', TIMESTAMP '2026-03-14 10:30:00.123456')), map('a', array(1, NULL)), INTERVAL '1-2' YEAR TO MONTH, INTERVAL '3' HOUR),
    (TIMESTAMP '9999-12-31 23:59:59.999999', NULL, NULL, NULL, NULL, NULL, array(), map(), NULL, NULL) AS t(a, b, c, d, e, f, g, h, i, j)`);
  const each = (call) => [...'abcdeghij'].map((name) => `${call(name)} AS ${name}`);
  await expectSameAsSpark(`SELECT ${each((name) => `CAST(${name} AS STRING)`)}, hex(f) FROM ${at(path)}`);
  await expectSameAsSpark(`SELECT ${each((name) => `typeof(${name})`)} FROM ${at(path)}`);
});

test("Spark's legacy lists are read, and its legacy calendar is never shifted", async () => {
  const path = join(folder, 'legacy');
  const settings = { writeLegacyFormat: true, datetimeRebaseModeInWrite: 'LEGACY', int96RebaseModeInWrite: 'LEGACY' };
  for (const [key, value] of Object.entries(settings)) await oracle.rows(`SET spark.sql.parquet.${key}=${value}`);
  await oracle.rows(`CREATE TABLE legacy USING parquet LOCATION '${path}' AS SELECT DATE '0001-01-01' AS d, TIMESTAMP '1500-01-01 00:00:00' AS t,
    TIMESTAMP '2026-03-14 10:30:00' AS recent, array(1, 2) AS a, array(named_struct('x', 1), NULL) AS s, array(array(1)) AS aa, map(1, 2.5BD) AS m`);
  for (const key of Object.keys(settings)) await oracle.rows(`RESET spark.sql.parquet.${key}`);
  await expectSameAsSpark(
    `SELECT ${['recent', 'a', 's', 'aa', 'm'].map((name) => `CAST(${name} AS STRING) AS ${name}`)} FROM ${at(path)}`,
  );
  for (const column of ['d', 't'])
    await expect(spark.execute(`SELECT ${column} FROM ${at(path)}`)).rejects.toThrow('legacy calendar');
});

test('partition types are inferred as Spark infers them', async () => {
  const sets = [
    ['1', '1.5'],
    ['-7', '007'],
    ['1e3'],
    ['NaN'],
    ['12345678901234567890'],
    ['5000000000', '1.5'],
    ['2026-3-4'],
    ['true'],
    ['2026-03-14', '2026-03-14 10:30:00.5'],
    ['2026-03-14 10:30:00.123456'],
    ['2026-03-14T10:30:00'],
  ];
  python(
    `import json, os, sys, pyarrow as pa, pyarrow.parquet as pq
for index, texts in enumerate(json.loads(sys.argv[2])):
    for text in texts:
        path = f"{sys.argv[1]}/inferred{index}/p={text.replace(':', '%3A')}"
        os.makedirs(path)
        pq.write_table(pa.table({'id': [1]}), path + '/a.parquet')`,
    folder,
    JSON.stringify(sets),
  );
  const selects = sets.map(
    (_, index) =>
      `SELECT ${index} AS i, typeof(p) AS type, CAST(p AS STRING) AS p FROM ${at(join(folder, `inferred${index}`))}`,
  );
  await expectSameAsSpark(selects.join(' UNION ALL '));
});

test('folders that pyarrow and Polars partition are read', async () => {
  const values = ['a b', 'a+b', 'a/b', '50%', 'Zürich', null];
  python(
    `import datetime, json, sys, polars, pyarrow as pa, pyarrow.parquet as pq
p = json.loads(sys.argv[2])
table = pa.table({'id': pa.array(range(6), pa.uint32()), 'p': p, 'x': [1.0, float('nan'), 2.0] * 2,
    'at': pa.array([datetime.datetime(2026, 3, 14, 10, 30)] * 6, pa.timestamp('ns')), 'tags': [['a'], []] * 3})
pq.write_to_dataset(table, sys.argv[1] + '/pyarrow', partition_cols=['p'])
pq.write_table(table, sys.argv[1] + '/single.parquet')
polars.from_arrow(table).write_parquet(sys.argv[1] + '/polars', partition_by='p')`,
    folder,
    JSON.stringify(values),
  );
  for (const name of ['pyarrow', 'polars', 'single.parquet']) {
    const table = at(join(folder, name));
    const rows = await spark.execute(`SELECT p, CAST(\`at\` AS STRING) AS moment, tags FROM ${table} ORDER BY id`);
    expect(rows).toEqual(values.map((p, id) => ({ p, moment: '2026-03-14 10:30:00', tags: id % 2 ? [] : ['a'] })));
    expect(await idsOf(spark, `${table} WHERE x > 5`)).toEqual([1, 4]);
  }
});
