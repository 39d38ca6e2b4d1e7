import * as arrow from '@uwdata/flechette';
import { describe, expect, test } from 'vitest';
import { valuesOf } from '../support/rows.js';
import { openSession, sharedSession } from '../support/session.js';

const { spark } = await sharedSession();

describe('an async iterable', () => {
  test('is not read for its schema, and a failure leaves the table as it was', async () => {
    let pulled = 0;
    async function* rows(count, error) {
      for (; pulled < count; pulled += 1) yield [pulled, 'x'.repeat(10_000)];
      if (error) throw error;
    }
    const frame = spark.createDataFrame(rows(1000), 'id BIGINT, pad STRING');
    await frame.createTempView('padded');
    expect([await frame.columns(), pulled]).toEqual([['id', 'pad'], 0]);
    expect(await frame.write.bucketBy(4, 'id').saveAsTable('t')).toEqual({ version: 0, rows: 1000, files: 4 });
    for (const [name, mode] of [
      ['t', 'overwrite'],
      ['t', 'append'],
      ['u', 'error'],
    ]) {
      pulled = 0;
      const failing = spark.createDataFrame(rows(500, new Error('lost')), 'id BIGINT, pad STRING');
      await expect(failing.write.mode(mode).saveAsTable(name)).rejects.toThrow('lost');
    }
    expect([await spark.table('t').count(), await spark.catalog.tableExists('u')]).toEqual([1000, false]);
    await spark.execute('MERGE INTO t USING padded p ON t.id = p.id WHEN MATCHED THEN DELETE');
    expect(await spark.table('t').count()).toBe(0);
  });

  test('is left waiting while a batch is stored', async () => {
    const controller = new AbortController();
    let pulled = 0;
    async function* endless() {
      // Only a reader that stops to store a batch lets a timer fire.
      setTimeout(() => controller.abort(new Error('enough')));
      for (; ; pulled += 1) yield ['x'.repeat(100_000)];
    }
    await expect(spark.createDataFrame(endless(), 's STRING').count(controller.signal)).rejects.toThrow('enough');
    expect(pulled).toBeLessThan(200);
  });

  test('that hangs does not keep the session from closing', async () => {
    const session = await openSession();
    let closing = Promise.resolve();
    async function* hanging() {
      closing = session.close();
      yield await new Promise(() => {});
    }
    await expect(session.createDataFrame(hanging(), 'n INT').count()).rejects.toMatchObject({ code: 'SESSION_CLOSED' });
    await closing;
  });

  test('whose late rows do not fit the inferred types asks for a schema', async () => {
    async function* rows() {
      for (let n = 0; n < 10_000; n += 1) yield { n };
      yield { n: 0.5 };
    }
    await expect(spark.createDataFrame(rows()).count()).rejects.toThrow(/Row 10001.*give a schema/);
  });
});

describe('Arrow', () => {
  const bytesOf = (values, type, format = 'stream') =>
    arrow.tableToIPC(arrow.tableFromColumns({ x: arrow.columnFromArray(values, type, { maxBatchRows: 2 }) }), {
      format,
    });

  test.each([
    ['a dictionary', arrow.dictionary(arrow.utf8()), ['a', null, 'b', 'a'], ['a', null, 'b', 'a']],
    ['large text', arrow.largeUtf8(), ['a', null, ''], ['a', null, '']],
    ['unsigned bytes', arrow.uint8(), [255], [255]],
    ['unsigned longs', arrow.uint64(), [2n ** 64n - 1n], ['18446744073709551615']],
    ['small decimals', arrow.decimal64(5, 2), [1.25], ['1.25']],
    ['dates in milliseconds', arrow.dateMillisecond(), [-86_400_000], ['1969-12-31']],
    ['nanoseconds', arrow.timestamp(arrow.TimeUnit.NANOSECOND, 'Asia/Tokyo'), [1], ['1970-01-01T00:00:00.001000Z']],
    ['fixed lists', arrow.fixedSizeList(arrow.int32(), 2), [[1, 2], null, [3, 4]], [[1, 2], null, [3, 4]]],
  ])('reads %s, from a stream or a file', async (_, type, values, expected) => {
    for (const format of ['stream', 'file']) {
      const unaligned = Buffer.concat([Buffer.alloc(1), bytesOf(values, type, format)]).subarray(1);
      expect((await valuesOf(spark.createDataFrame(unaligned))).map(([value]) => value)).toEqual(expected);
    }
  });

  test('takes a schema by name', async () => {
    const bytes = await spark.sql("SELECT '2026-03-14' AS day, 1 AS id").toArrow();
    expect(await spark.createDataFrame(bytes, 'id BIGINT, day DATE').collect()).toEqual([
      { id: 1n, day: '2026-03-14' },
    ]);
    await expect(spark.createDataFrame(bytes, 'id BIGINT').count()).rejects.toThrow('`day`');
  });

  test('refuses what it cannot read exactly', async () => {
    const codeOf = (bytes) =>
      spark
        .createDataFrame(bytes)
        .count()
        .catch(({ code }) => code);
    const sound = bytesOf([1, 2, 3], arrow.int32());
    for (const bytes of [new Uint8Array(), Buffer.from('id,name\n1,a\n'), sound.subarray(0, -12)])
      expect(await codeOf(bytes)).toBe('INVALID_ARROW_DATA');
    expect(await codeOf(bytesOf([1], arrow.timeSecond()))).toBe('UNSUPPORTED_FEATURE');
    expect(await codeOf(bytesOf([1n], arrow.duration(arrow.TimeUnit.NANOSECOND)))).toBe('FIELD_DATA_TYPE_UNACCEPTABLE');
  });
});
