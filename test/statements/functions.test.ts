import { expect, test } from 'vitest';
import { valuesOf } from '../support/rows.js';
import { openSession, tempFolder } from '../support/session.js';

const codeOf = (action) =>
  action.then(
    () => 'no error',
    ({ code }) => code,
  );

test('a function outlives its session, and keeps its database and time zone', async () => {
  const warehouse = tempFolder();
  const first = await openSession({ warehouse, conf: { 'spark.sql.session.timeZone': 'Asia/Kolkata' } });
  await first.execute('CREATE DATABASE sales');
  await first.execute('USE sales');
  await first.execute('CREATE TABLE shift AS SELECT 1 AS hours');
  await first.execute(
    'CREATE FUNCTION IDENTIFIER(:name)(t TIMESTAMP) RETURN hour(t) + (SELECT max(hours) FROM shift)',
    { name: 'shift' },
  );
  expect((await first.execute('SHOW TABLES')).map(({ tableName }) => tableName)).toEqual(['shift']);

  const second = await openSession({ warehouse });
  await second.execute('CREATE TEMPORARY VIEW shift AS SELECT 100 AS hours');
  expect(await valuesOf(second.sql("SELECT sales.shift(TIMESTAMP '2026-03-14 00:00:00')"))).toEqual([[6]]);
  expect(await valuesOf(second.sql('DESCRIBE FUNCTION sales.shift'))).toContainEqual([
    expect.stringContaining('RETURN hour(t)'),
  ]);
  await second.execute('DROP TABLE sales.shift');
  expect(await codeOf(second.execute('DROP DATABASE sales'))).toBe('SCHEMA_NOT_EMPTY');
  await second.execute('DROP DATABASE sales CASCADE');
  await second.execute('CREATE DATABASE sales');
  expect(await codeOf(second.execute('SELECT sales.shift(now())'))).toBe('UNRESOLVED_ROUTINE');
});

test('the planner sees through a function', async () => {
  const spark = await openSession();
  await spark.execute('CREATE TABLE t CLUSTERED BY (id) INTO 8 BUCKETS AS SELECT id FROM range(100)');
  await spark.execute('CREATE FUNCTION row_of(wanted BIGINT) RETURNS TABLE RETURN SELECT id FROM t WHERE id = wanted');
  const [{ plan }] = await spark.execute('EXPLAIN SELECT * FROM row_of(7)');
  expect(plan).toMatch(/1 (out )?of 8/);
});

test('a function that runs a query is refused where its argument would change under it', async () => {
  const spark = await openSession();
  await spark.execute('CREATE TEMPORARY FUNCTION below(x DOUBLE) RETURN SELECT count(*) FROM range(9) WHERE id < x');
  for (const call of ['below(rand())', 'transform(array(1), x -> below(x))'])
    expect(await codeOf(spark.execute(`SELECT ${call}`))).toBe('UNSUPPORTED_SQL_UDF_USAGE');
  expect(await valuesOf(spark.sql('SELECT below(count(*)), below((SELECT 2)) FROM range(3)'))).toEqual([[3n, 2n]]);
});

test('functions that double at each level are refused before they fill the memory', async () => {
  const spark = await openSession();
  await spark.execute('CREATE TEMPORARY FUNCTION f0(x INT) RETURN x');
  const build = async () => {
    for (let i = 1; i < 40; i++)
      await spark.execute(`CREATE TEMPORARY FUNCTION f${i}(x INT) RETURN f${i - 1}(x) + f${i - 1}(x)`);
  };
  expect(await codeOf(build())).toBe('QUERY_TOO_LARGE');
});

test('a name given as a parameter is only ever a name', async () => {
  const spark = await openSession();
  await spark.execute('CREATE TABLE IDENTIFIER(?) AS SELECT ? AS IDENTIFIER(?), ? AS b', ['t', 1, '`a ``b`', 2]);
  expect(await spark.execute('SELECT * FROM t')).toEqual([{ 'a `b': 1, b: 2 }]);
  for (const name of ['t; DROP TABLE t', 't WHERE b = 3', "IDENTIFIER('t')", '`t', 't)'])
    expect(await codeOf(spark.execute('SELECT * FROM IDENTIFIER(:name)', { name }))).toBe('PARSE_SYNTAX_ERROR');
  expect(await codeOf(spark.execute('CREATE VIEW v AS SELECT * FROM IDENTIFIER(:name)', { name: 't' }))).toBe(
    'UNBOUND_SQL_PARAMETER',
  );

  await spark.execute('CREATE TEMPORARY VIEW t AS SELECT 5 AS b');
  const frame = spark.sql("SELECT b FROM IDENTIFIER('' || :name)", { name: 't' });
  await spark.execute('CREATE OR REPLACE TEMPORARY VIEW t AS SELECT 6 AS b');
  expect(await valuesOf(frame.filter("IDENTIFIER('b') > 0"))).toEqual([[5]]);
});
