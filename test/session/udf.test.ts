import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { col, lit } from 'unshuffle';
import { describe, expect, test } from 'vitest';
import { valuesOf } from '../support/rows.js';
import { openSession, sharedSession, tempFolder } from '../support/session.js';

const { spark } = await sharedSession({ conf: { 'unshuffle.kernel.minRows': 0 } });
const rowsOf = (sql) => valuesOf(spark.sql(sql));
const failureOf = (action) =>
  action.then(
    () => expect.unreachable(),
    (error) => error,
  );

test('a function is called from SQL and as a column, with NULLs too', async () => {
  const label = await spark.udf.register('Label', (id, city) => `${id}:${city ?? 'nowhere'}`);
  expect(await spark.execute("SELECT LABEL(id, nullif('Tura', if(id = 0, 'Tura', ''))) AS x FROM range(2)")).toEqual([
    { x: '0:nowhere' },
    { x: '1:Tura' },
  ]);
  expect(
    await spark
      .range(1)
      .select(label('id', lit(null)))
      .collect(),
  ).toEqual([{ 'label(id, NULL)': '0:nowhere' }]);
});

describe('every type goes in as it is in a row, and comes back', () => {
  test.each([
    ['boolean', 'true'],
    ['tinyint', '-128Y'],
    ['smallint', '32767S'],
    ['int', '-2147483648'],
    ['bigint', '9223372036854775807L'],
    ['float', '0.1F'],
    ['double', "double('NaN')"],
    ['double', "double('-Infinity')"],
    ['double', "double('-0.0')"],
    ['double', '4.9e-324'],
    ['decimal(38,10)', '-1234567890123456789012345678.0123456789'],
    ['string', "concat(decode(X'EFBBBF', 'utf-8'), 'é😀\\'', chr(0), repeat('x', 20))"],
    ['string', "''"],
    ['binary', "X'00FF'"],
    ['date', "DATE '0001-01-01'"],
    ['timestamp', "TIMESTAMP '1969-12-31 23:59:59.999999'"],
    ['timestamp_ntz', "TIMESTAMP_NTZ '2026-03-14 10:30:00.000001'"],
    ['interval year to month', "INTERVAL '-1-2' YEAR TO MONTH"],
    ['interval day to second', "INTERVAL '1 02:03:04.5' DAY TO SECOND"],
    ['array<array<double>>', "array(array(1e0, NULL, double('NaN')), NULL, array())"],
    ['map<date,array<binary>>', "map(DATE '2026-03-14', array(X'01'), DATE '2026-03-15', NULL)"],
    [
      'struct<`a"b`:string,c:struct<d:bigint>>',
      "named_struct('a\"b', concat('\"', chr(0)), 'c', named_struct('d', 1L))",
    ],
    ['array<struct<m:map<string,int>>>', "array(named_struct('m', map()), NULL, named_struct('m', NULL))"],
  ])('%s %s', async (type, value) => {
    const seen = [];
    await spark.udf.register('same', (given) => seen[seen.push(given) - 1], type);
    const rows = await rowsOf(
      `SELECT x, same(x) AS y FROM (SELECT if(id = 0, CAST(${value} AS ${type}), NULL) AS x FROM range(2))`,
    );
    expect(seen).toEqual([rows[0][0], null]);
    expect(rows).toEqual(seen.map((each) => [each, each]));
  });
});

test('it can stand in any clause', async () => {
  await spark.udf.register('parity', (n) => Number(n) % 2, 'int');
  await spark.udf.register('text', (n) => String(n));
  const sql = `SELECT parity(a.id) AS p, sum(parity(b.id + 1)), max(transform(array(a.id), x -> parity(x))[0]),
      rank() OVER (ORDER BY parity(count(*) + parity(a.id))), max(try_cast(text(a.id) AS INT)), max(try_add(parity(a.id), 1))
    FROM range(4) a JOIN range(2) b ON parity(a.id) = parity(b.id)
    WHERE parity(a.id) IN (SELECT parity(id) FROM range(2)) GROUP BY parity(a.id) ORDER BY parity(p + 1)`;
  expect(await rowsOf(sql)).toEqual([
    [1, 0n, 1, 2, 3, 2],
    [0, 2n, 0, 1, 2, 1],
  ]);
});

test('it is called once for each row, whatever the table and however few its arguments', async () => {
  let calls = 0;
  await spark.udf.register('next', () => ++calls, 'bigint');
  await spark.execute(
    "CREATE TABLE cities CLUSTERED BY (id) SORTED BY (id) INTO 2 BUCKETS AS SELECT id, concat('c', id % 3) AS city FROM range(5000)",
  );
  expect(await rowsOf('SELECT count(DISTINCT next()) FROM cities')).toEqual([[5000n]]);
  await spark.execute('CREATE TABLE numbered AS SELECT next(a.city) AS n FROM cities a JOIN cities b USING (id)');
  expect(await rowsOf('SELECT count(DISTINCT n), max(n) FROM numbered')).toEqual([[5000n, 10000n]]);
  expect(await rowsOf('SELECT if(id < 2, next(), 0) > 0 AS x FROM range(3)')).toEqual([[true], [true], [false]]);
  expect(calls).toBe(10002);
  expect((await spark.execute('EXPLAIN SELECT * FROM cities WHERE next(city) > 0'))[0].plan).toContain('next(city)');
  expect(calls).toBe(10002);
  expect(await rowsOf('SELECT count(*) FROM cities WHERE next() % 2 = 0')).toEqual([[2500n]]);
});

test('what it throws is the cause, in every kind of action, and nothing is written', async () => {
  const thrown = new RangeError('no such plate');
  const check = await spark.udf.register('check', (id) => {
    if (id === 300_000n) throw thrown;
    return 'fine';
  });
  const frame = spark.range(300_001).select(check('id').alias('x'));
  const drain = async () => {
    for await (const _ of frame.batches());
  };
  for (const act of [() => frame.collect(), drain, () => frame.write.saveAsTable('checked')]) {
    const error = await failureOf(act());
    expect(error).toMatchObject({ code: 'FAILED_EXECUTE_UDF', message: 'The function `check` failed: no such plate' });
    expect(error.cause).toBe(thrown);
  }
  expect(await spark.execute("SHOW TABLES LIKE 'checked'")).toEqual([]);
});

test('queries that fail together each get their own cause', async () => {
  await spark.udf.register('fail', (n) => {
    throw { n };
  });
  const numbers = Array.from({ length: 8 }, (_, n) => n);
  const errors = await Promise.all(numbers.map((n) => failureOf(spark.execute('SELECT fail(?)', [n]))));
  expect(errors.map(({ cause }) => cause.n)).toEqual(numbers);
});

test.each([
  [() => 1.5, 'int', 'FIELD_DATA_TYPE_UNACCEPTABLE', /return type: `bad` is INT and cannot hold 1.5/],
  [() => 7, 'string', 'FIELD_DATA_TYPE_UNACCEPTABLE', /STRING/],
  [() => ({ b: 1 }), 'struct<a:int>', 'UNRESOLVED_COLUMN', /extra field `b`/],
  [() => Promise.reject(new Error('late')), 'string', 'FAILED_EXECUTE_UDF', /promise/],
])('a result that does not fit is an error: %s as %s', async (compute, type, code, message) => {
  await spark.udf.register('bad', compute, type);
  expect(await failureOf(spark.execute('SELECT bad()'))).toMatchObject({
    code,
    message: expect.stringMatching(message),
  });
});

test('registering a name again replaces it in SQL, and leaves earlier columns as they were', async () => {
  const first = await spark.udf.register('double', (n) => n * 2, 'int');
  await spark.udf.register('double', (n) => `${n}${n}`);
  expect(await valuesOf(spark.sql('SELECT double(4) AS x').select(col('*'), first(4)))).toEqual([['44', 8]]);
  await spark.execute('DROP TEMPORARY FUNCTION double');
  expect(await rowsOf('SELECT double(4)')).toEqual([[4]]);
});

test('mistakes are refused', async () => {
  const one = await spark.udf.register('one', () => 1, 'int');
  const other = await openSession();
  const codes = await Promise.all(
    [
      spark.udf.register('a b', String),
      spark.udf.register('f', 'x => x'),
      spark.udf.register('f', String, 'strng'),
      spark.udf.register('concat', String),
      spark.udf.register('sum', String),
      spark.execute('CREATE VIEW lasting AS SELECT one() AS x'),
      other.range(1).select(one()).collect(),
    ].map(async (action) => (await failureOf(action)).code),
  );
  expect(codes).toEqual([
    'INVALID_ARGUMENT',
    'INVALID_ARGUMENT',
    'UNSUPPORTED_DATATYPE',
    'ROUTINE_ALREADY_EXISTS',
    'ROUTINE_ALREADY_EXISTS',
    'INVALID_TEMP_OBJ_REFERENCE',
    'UNRESOLVED_ROUTINE',
  ]);
});

test('a session whose DuckDB is in a child process calls back for it', async () => {
  const program = `(async () => {
    const { parentPort, workerData } = require('node:worker_threads');
    const spark = await (await import(workerData.library)).Session.open({ warehouse: workerData.warehouse });
    const thrown = new Error('odd');
    await spark.udf.register('size_of', (day, text) => { if (!text) throw thrown; return day.length + text.length; }, 'int');
    const [{ total }] = await spark.execute("SELECT sum(size_of(current_date(), repeat('x', 100))) AS total FROM range(10000)");
    const isCause = await spark.execute("SELECT size_of(1, '')").catch((error) => error.cause === thrown);
    await spark.close();
    parentPort.postMessage({ total, isCause });
  })()`;
  const library = new URL('../../dist/index.js', import.meta.url).href;
  const worker = new Worker(program, { eval: true, workerData: { library, warehouse: tempFolder() } });
  const [[answer]] = await Promise.all([once(worker, 'message'), once(worker, 'exit')]);
  expect(answer).toEqual({ total: 1_100_000n, isCause: true });
});
