import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { col, formatRows, functions, lit, Session } from 'unshuffle';
import { describe, expect, test } from 'vitest';
import { functionKind } from '../../src/functions/index.js';
import { typeName } from '../../src/values/types.js';
import { printedBy } from '../dataframe/suite/fixtures.js';
import { openSession, sharedSession } from '../support/session.js';

const { spark, folder } = await sharedSession();
const typesOf = async (frame) => (await frame.schema()).map(({ name, type }) => `${name} ${typeName(type)}`);

describe('a session', () => {
  test.each([
    [{ memory: 'lots' }, /512MB/],
    [{ threads: 0 }, /threads/],
    [{ wharehouse: 'w' }, /Did you mean `warehouse`/],
    [{ conf: { 'spark.sql.ansi.enabled': false } }, /would change answers/],
  ])('refuses %o', (options, message) => expect(Session.open(options)).rejects.toThrow(message));

  test('conf and SET share their settings', async () => {
    const key = 'spark.sql.shuffle.partitions';
    const session = await openSession({ memory: '256MB', threads: 1, conf: { [key]: 8 } });
    expect(await session.execute(`SET ${key}`)).toEqual([{ key, value: '8' }]);
    await session.execute(`SET ${key}=4`);
    expect(session.conf.getAll()).toEqual({ [key]: '4' });
    session.conf.unset(key);
    expect([session.conf.get(key), session.conf.get('mine', 'none')]).toEqual(['200', 'none']);
  });

  test('makes no warehouse until it writes, and runs nothing once closed', async () => {
    const warehouse = join(folder, 'unused');
    const session = await Session.open({ warehouse });
    const frame = session.range(3);
    expect(await frame.count()).toBe(3);
    await session[Symbol.asyncDispose]();
    await session.close();
    await expect(frame.count()).rejects.toMatchObject({ code: 'SESSION_CLOSED' });
    expect(existsSync(warehouse)).toBe(false);
  });

  test('tells a misspelt query from a change, and an absent parameter from NULL', async () => {
    expect(() => spark.sql('SELEC 1')).toThrow(/Syntax error/);
    expect(() => spark.sql('CREATE TABLE t (a INT)')).toThrow(/execute/);
    await expect(spark.execute('SELECT :a', { a: undefined })).rejects.toMatchObject({ code: 'UNBOUND_SQL_PARAMETER' });
    await expect(spark.execute('SELECT 1', { signal: AbortSignal.abort() })).rejects.toThrow(/after parameters/);
  });
});

describe('createDataFrame', () => {
  test('infers types from all the rows', async () => {
    const frame = spark.createDataFrame([
      { small: 1, large: 1, real: 1, list: [], at: new Date(0) },
      { small: null, large: 2 ** 40, real: 0.5, list: [{ a: 1n }], pairs: new Map([['k', true]]) },
    ]);
    expect(await typesOf(frame)).toEqual([
      'small int',
      'large bigint',
      'real double',
      'list array<struct<a:bigint>>',
      'at timestamp',
      'pairs map<string,boolean>',
    ]);
    expect(await typesOf(spark.createDataFrame([[1, 'a']], ['n', 's']))).toEqual(['n int', 's string']);
    expect(await spark.createDataFrame([], await frame.schema()).count()).toBe(0);
  });

  test('converts what is unambiguous', async () => {
    const row = [0.1 + 0.2, '2026-03-14 10:30:00+05:30', new Date('2026-03-14'), 'P1Y2M', '-P1DT2H3M4.5S'];
    const schema = 'a DECIMAL(3,2), b TIMESTAMP, c DATE, d INTERVAL YEAR TO MONTH, e INTERVAL DAY TO SECOND';
    expect(Object.values(await spark.createDataFrame([row], schema).first())).toEqual([
      '0.30',
      '2026-03-14T05:00:00.000000Z',
      '2026-03-14',
      'P1Y2M',
      '-P1DT2H3M4.500000S',
    ]);
  });

  const cyclic = { a: null };
  cyclic.a = cyclic;

  test.each([
    [[[1], [2 ** 31]], 'a INT', /Row 2.*`a` is INT and cannot hold 2147483648/],
    [[[2 ** 53]], 'a BIGINT', /bigint/],
    [[['1']], 'a INT', /cannot hold "1"/],
    [[['2026-02-30']], 'a DATE', /DATE/],
    [[[new Date('2026-03-14T23:00Z')]], 'a DATE', /midnight/],
    [[['999.995']], 'a DECIMAL(5,2)', /DECIMAL/],
    [[[1, 2]], 'a INT', /has 2 values/],
    [[{ a: 1, b: 2 }], 'a INT', /extra field `b`/],
    [[{ a: 1 }, { a: 'x' }], undefined, /`a` holds both 1 and "x"/],
    [[{ a: 2n ** 60n }, { a: 0.5 }], undefined, /cannot hold/],
    [[{ a: null }], undefined, /Give a schema/],
    [[], undefined, /Give a schema/],
    [[cyclic], undefined, /nests/],
  ])('refuses bad rows (%#)', (rows, schema, message) => {
    expect(() => spark.createDataFrame(rows, schema)).toThrow(message);
  });
});

describe('DataFrame methods', () => {
  test.each([
    [() => col('a') > 1, /operators/],
    [() => lit(undefined), /use null/],
    [() => col('a..b'), /not a column name/],
    [() => col('a').otherwise(1), /when/],
    [() => spark.range(1).select(1), /lit\(\)/],
    [() => spark.range(1).limit(-1), /whole number/],
    [() => spark.range(1).join(spark.range(1), 'id', 'sideways'), /no join type/],
    [() => spark.range(1).join(spark.range(1), []), /crossJoin/],
    [() => spark.range(1).write.mode('replace'), /no mode/],
    [() => spark.range(1).write.bucketBy('id', 4), /count and then columns/],
    [() => spark.table('t; DROP TABLE t'), /Syntax error/],
  ])('refuse misuse (%#)', (misuse, message) => expect(misuse).toThrow(message));

  test('every exported function is one that the engine has', () => {
    const builtByHand = /^(broadcast|call_function|grouping|grouping_id|input_file_name)$/;
    const clusterOnly = ['monotonically_increasing_id'];
    const called = Object.entries(functions)
      .filter(([name]) => !builtByHand.test(name) && !clusterOnly.includes(name))
      .map(([name, build]) => {
        try {
          return build('a', 'b', 'c').expr;
        } catch {
          return { kind: 'call', name: name === 'when' ? 'if' : name };
        }
      });
    expect(called.filter(({ kind, name }) => kind === 'call' && !functionKind(name)).map(({ name }) => name)).toEqual(
      [],
    );
  });

  test('a folder round-trips, and dropLayout forgets its buckets', async () => {
    const path = join(folder, 'numbers');
    const buckets = async () => (await spark.execute(`DESCRIBE DETAIL parquet.\`${path}\``))[0].bucketColumns;
    await spark.range(10).write.bucketBy(2, 'id').parquet(path);
    await spark.range(5).write.parquet(path, { mode: 'overwrite' });
    expect([await spark.read.parquet(path).count(), await buckets()]).toEqual([5, ['id']]);
    await spark.range(3).write.mode('overwrite').dropLayout().option('path', path).save();
    expect([await spark.read.load(path).count(), await buckets()]).toEqual([3, []]);
  });
});

describe('printing', () => {
  test("values look as in Spark, in the session's zone, with control characters spelt out", async () => {
    const session = await openSession({ conf: { 'spark.sql.session.timeZone': 'Asia/Kolkata' } });
    const frame = session.sql(String.raw`SELECT 1e7 a, 0.1F b, TIMESTAMP '2026-03-14 10:30:00.5' c, X'0aff' d,
      map('k', array(1, NULL)) e, struct(1, 'x') f, 'a\n\u001b[2J' g`);
    expect(await printedBy(() => frame.show(1, false))).toContain(
      String.raw`|1.0E7|0.1|2026-03-14 10:30:00.5|[0A FF]|{k -> [1, NULL]}|{1, x}|a\n\x1b[2J|`,
    );
  });

  test('long cells are cut, and wide rows may go down the page', () => {
    const table = { schema: [{ name: 'text', type: { kind: 'string' } }], rows: [['abcdefghij']] };
    expect(formatRows(table, { truncate: 6, vertical: true })).toBe('-RECORD 0------\n text | abc... ');
  });
});

test('an action takes a signal by itself, and refuses options that are no object', async () => {
  const frame = spark.range(3);
  for (const action of ['collect', 'count', 'show', 'explain'])
    await expect(frame[action](AbortSignal.abort())).rejects.toMatchObject({ name: 'AbortError' });
  const path = join(folder, 'aborted');
  await expect(frame.write.parquet(path, AbortSignal.abort())).rejects.toMatchObject({ name: 'AbortError' });
  await expect(frame.write.parquet(path, 'overwrite')).rejects.toMatchObject({ code: 'INVALID_ARGUMENT' });
  expect(existsSync(path)).toBe(false);
});

test.each([
  ['n <> 0 AND #', false],
  ['n = 0 OR #', true],
  ['CASE WHEN n <> 0 THEN # END', null],
  ['CASE WHEN n = 0 THEN false WHEN 10 / n > 1 AND # THEN true END', false],
])('in %s, the left side of IN (subquery) is computed only where it is reached', async (shape, forZero) => {
  const value = shape.replace('#', '10 / n IN (SELECT id FROM range(20))');
  expect(await spark.execute(`SELECT ${value} AS v FROM VALUES (0), (2) t(n) ORDER BY n`)).toEqual([
    { v: forZero },
    { v: true },
  ]);
});

test('a string keeps its leading U+FEFF wherever it stands', async () => {
  const [short, long] = ['\ufeff', '\ufeffmore than twelve bytes'];
  const row = { short, long, list: [null, long], pairs: new Map([[short, { inner: [short] }]]) };
  expect(await spark.createDataFrame([row]).collect()).toEqual([row]);
});
