import { randomBytes, randomUUID } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeEach, describe, expect, onTestFinished, test } from 'vitest';
import { mapConcurrently } from '../../src/collections/map-concurrently.js';
import { Scratch } from '../../src/duckdb/scratch.js';
import { Settings } from '../../src/settings/settings.js';
import { openS3 } from '../../src/storage/s3/index.js';
import { interceptStorage, storageAt } from '../support/failures.js';
import { openSession, tempFolder } from '../support/session.js';
import { tableSuite } from '../tables/suite.js';
import { failure, idsOf, planOf, upTo } from '../tables/support.js';
import { startS3 } from './support/s3.js';

const s3 = await startS3('lake');
afterAll(s3.close);
beforeEach(() => {
  s3.fault = () => undefined;
  s3.log.length = 0;
});

const newFolder = () => `s3://lake/${randomUUID()}`;

function failFirst(fault, matches) {
  let failed = false;
  s3.fault = (entry) => {
    if (failed || !matches(entry)) return undefined;
    failed = true;
    return fault;
  };
}

const downloads = () => s3.log.filter(({ method, query }) => method === 'GET' && !query['list-type']);

describe('storage', () => {
  function openStorage(cacheSize = '1GB') {
    const scratch = new Scratch();
    const storage = openS3(new Settings(true, [['unshuffle.s3.cacheSize', cacheSize]]), scratch);
    onTestFinished(() => storage.close().then(() => scratch.close()));
    const store = async (path, content) => {
      await storage.put(path, content);
      return { path, ...(await storage.stat(path)) };
    };
    return { storage, store, folder: newFolder() };
  }

  test('one of many conditional puts wins, even with the same content', async () => {
    const { storage, folder } = openStorage();
    const won = await Promise.all(upTo(8).map(() => storage.putIfAbsent(`${folder}/0`, Buffer.from('same'))));
    expect(won.filter(Boolean)).toHaveLength(1);
  });

  test('a conditional put whose reply was lost has still won', async () => {
    const { storage, folder } = openStorage();
    failFirst('loseReply', ({ conditional }) => conditional);
    expect(await storage.putIfAbsent(`${folder}/0`, Buffer.from('mine'))).toBe(true);
    expect(s3.log.filter(({ conditional }) => conditional)).toHaveLength(2);
  });

  test('a large file is uploaded and moved in parts, and keeps its content and stamp', async () => {
    const { storage, folder } = openStorage();
    const [content, local] = [randomBytes(9 * 2 ** 20), join(tempFolder(), 'large')];
    writeFileSync(local, content);
    const [from, to] = [`${folder}/a b+c%2F?é`, `${folder}/p=x%3Ay/#moved`];
    failFirst('refuse', ({ query }) => query.partNumber === '2');
    const { stamp } = await storage.upload(local, from);
    expect([await storage.move(from, to), await storage.move(from, to)]).toEqual([true, false]);
    expect(s3.log.filter(({ query }) => query.partNumber)).toHaveLength(5);
    expect(await storage.list(folder)).toEqual({ files: [], folders: ['p=x%3Ay'] });
    expect(await storage.stat(to)).toMatchObject({ stamp });
    expect(content.equals(await storage.read(to))).toBe(true);
  });

  test('a server that refuses CRC32 checksums is sent none', async () => {
    const { storage, folder } = openStorage();
    s3.fault = () => 'refuseChecksums';
    const [content, local] = [randomBytes(9 * 2 ** 20), join(tempFolder(), 'large')];
    writeFileSync(local, content);
    await storage.upload(local, `${folder}/large`);
    expect(await storage.putIfAbsent(`${folder}/small`, Buffer.from('small'))).toBe(true);
    expect(content.equals(await storage.read(`${folder}/large`))).toBe(true);
  });

  test('a download that breaks off is made again', async () => {
    const { storage, store, folder } = openStorage();
    const content = randomBytes(200_000);
    const file = await store(`${folder}/f`, content);
    failFirst('cutBody', ({ method }) => method === 'GET');
    const { paths } = await storage.localize([file]);
    expect(content.equals(readFileSync(paths[0]))).toBe(true);
    expect(downloads()).toHaveLength(2);
  });

  test('the cache drops the least recently used files, but none in use', async () => {
    const { storage, store, folder } = openStorage('250');
    const [a, b, c] = await Promise.all(['a', 'b', 'c'].map((name) => store(`${folder}/${name}`, Buffer.alloc(100))));
    const [first, all] = await Promise.all([storage.localize([a]), storage.localize([a, b, c])]);
    expect(all.paths.map(existsSync)).toEqual([true, true, true]);
    await all.release();
    expect(all.paths.map(existsSync)).toEqual([true, false, true]);
    await first.release();
    await storage.localize([c, a]);
    expect(downloads()).toHaveLength(3);
  });

  test('the cache does not serve a file that was replaced, or remember a failure', async () => {
    const { storage, store, folder } = openStorage();
    const old = await store(`${folder}/f`, Buffer.from('old'));
    await storage.delete(old.path);
    await expect(storage.localize([old])).rejects.toMatchObject({ code: 'FILE_NOT_FOUND' });
    for (const text of ['old', 'new']) {
      const { paths } = await storage.localize([await store(old.path, Buffer.from(text))]);
      expect(readFileSync(paths[0], 'utf8')).toBe(text);
    }
  });

  test('a missing bucket is an error, not an empty folder', async () => {
    await expect(openStorage().storage.list('s3://no-such-bucket/t')).rejects.toMatchObject({ code: 'PATH_NOT_FOUND' });
  });

  test('a folder of several pages is read whole', async () => {
    const { storage, folder } = openStorage();
    const spark = await openSession();
    await spark.execute(
      `CREATE TABLE t USING parquet LOCATION '${folder}' CLUSTERED BY (id) INTO 20 BUCKETS AS SELECT id FROM range(2000)`,
    );
    s3.fault = () => 'shortPages';
    expect((await storage.list(folder)).files.length).toBeGreaterThanOrEqual(20);
    expect(await idsOf(spark, 't')).toEqual(upTo(2000));
    expect(s3.log.some(({ query }) => query['continuation-token'])).toBe(true);
  });
});

describe('tables', () => {
  tableSuite({ newWarehouse: newFolder, failureKinds: ['crash'] });

  test.each([
    ['parquet', 'INSERT INTO t VALUES (1)', 'putIfAbsent', /\/log\//],
    ['delta', 'INSERT INTO t VALUES (1)', 'putIfAbsent', /\/_delta_log\//],
    ['parquet', 'DROP TABLE t', 'delete', /\/log\//],
    ['delta', 'DROP TABLE t', 'delete', /\/_delta_log\//],
  ])('a new %s table waits for a stalled %s on the old one', async (format, statement, method, path) => {
    const warehouse = newFolder();
    const [spark, other] = [await openSession({ warehouse }), await openSession({ warehouse })];
    await spark.execute(`CREATE TABLE t USING ${format} AS SELECT 0 AS id`);
    let remade: Promise<unknown> | undefined;
    const stall = async (call, proceed) => {
      if (remade || call.method !== method || !path.test(call.path)) return proceed();
      remade = other
        .execute('DROP TABLE IF EXISTS t')
        .then(() => other.execute(`CREATE TABLE t USING ${format} AS SELECT 2 AS id`));
      expect(await Promise.race([remade, sleep(2000, 'waiting')])).toBe('waiting');
      return proceed();
    };
    await interceptStorage(warehouse, stall, () => spark.execute(statement));
    await remade;
    expect(await idsOf(spark, 't')).toEqual([2]);
    expect(await spark.execute('DESCRIBE HISTORY t')).toHaveLength(1);
  });

  test('rival writers all land while S3 refuses requests and loses replies', async () => {
    const warehouse = newFolder();
    const spark = await openSession({ warehouse });
    await spark.execute('CREATE TABLE t (id INT) USING parquet CLUSTERED BY (id) INTO 2 BUCKETS');
    // No request fails twice, so that the outcome does not depend on luck.
    const failed = new Set();
    s3.fault = (entry) => {
      const request = JSON.stringify(entry);
      if (failed.has(request) || (s3.log.length % 5 !== 0 && !entry.conditional)) return undefined;
      failed.add(request);
      return failed.size % 2 === 0 ? 'refuse' : 'loseReply';
    };
    await mapConcurrently(upTo(8), { concurrency: 4 }, async (id) => {
      await (await openSession({ warehouse })).execute(`INSERT INTO t VALUES (${id})`);
    });
    expect(await idsOf(spark, 't')).toEqual(upTo(8));
    expect(failed.size).toBeGreaterThan(10);
  });

  test("a one-day query lists and fetches only that day's data, and only once", async () => {
    const warehouse = newFolder().replace('s3:', 's3a:');
    await (await openSession({ warehouse })).execute(
      `CREATE TABLE t USING parquet PARTITIONED BY (day) CLUSTERED BY (id) INTO 2 BUCKETS
       AS SELECT id, date_add(DATE '2026-03-10', CAST(id DIV 10 AS INT)) AS day FROM range(100)`,
    );
    const spark = await openSession({ warehouse });
    s3.log.length = 0;
    for (const _ of upTo(2)) expect(await idsOf(spark, "t WHERE day = '2026-03-14'")).toEqual(upTo(50, 40));
    const listed = s3.log.flatMap(({ query }) => query.prefix?.replace(/^[^/]+/, '') ?? []);
    expect(new Set(listed.filter((prefix) => !/\/_(unshuffle|delta_log)\//.test(prefix)))).toEqual(
      new Set(['/t/', '/t/day=2026-03-14/']),
    );
    // The table's own folder gives only the names of its partitions.
    expect(s3.log.filter(({ query }) => query['list-type'] && query.delimiter !== '/')).toEqual([]);
    const fetched = downloads().filter(({ path }) => path.endsWith('.parquet'));
    expect(fetched.map(({ path }) => path.split('/').at(-2))).toEqual(['day=2026-03-14', 'day=2026-03-14']);
  });

  test('a column is fetched by range, from the version that was listed', async () => {
    const warehouse = newFolder();
    const spark = await openSession({ warehouse });
    await spark.execute('CREATE TABLE t USING parquet AS SELECT id, rand(1) AS pad FROM range(20000)');
    s3.log.length = 0;
    expect(await idsOf(spark, 't')).toEqual(upTo(20_000));
    const fetched = downloads().filter(({ path }) => path.endsWith('.parquet'));
    expect(fetched.length).toBeGreaterThan(1);
    expect(fetched.every(({ isPinnedRange }) => isPinnedRange)).toBe(true);
  });

  test('the log still vouches for files whose ETags change with each copy, as under a KMS key', async () => {
    s3.fault = () => 'encrypt';
    const warehouse = newFolder();
    const writer = await openSession({ warehouse });
    await writer.execute('CREATE TABLE t USING parquet CLUSTERED BY (id) INTO 2 BUCKETS AS SELECT id FROM range(10)');
    await writer.execute('INSERT OVERWRITE t SELECT id FROM range(10, 20)');
    const { storage, close } = await storageAt(warehouse);
    expect((await storage.list(`${warehouse}/t`).finally(close)).files.at(-1).stamp).toMatch(/^kms/);
    const spark = await openSession({ warehouse });
    s3.log.length = 0;
    for (const from of ['t', 't VERSION AS OF 0'])
      expect(await planOf(spark, `SELECT id, count(*) FROM ${from} GROUP BY id`)).not.toMatch(/Exchange/);
    expect(downloads().filter(({ path }) => /\.parquet$|\/retired\//.test(path))).toEqual([]);
    expect([await idsOf(spark, 't'), await idsOf(spark, 't VERSION AS OF 0')]).toEqual([upTo(20, 10), upTo(10)]);
  });

  test('an overwrite of an archived file is refused, and blocks no other write', async () => {
    const warehouse = newFolder();
    const spark = await openSession({ warehouse });
    await spark.execute('CREATE TABLE t USING parquet PARTITIONED BY (p) AS SELECT id, id AS p FROM range(2)');
    const { storage, close } = await storageAt(warehouse);
    onTestFinished(close);
    const path = `${warehouse}/t/p=0/${(await storage.list(`${warehouse}/t/p=0`)).files[0].name}`;
    await s3.archive(path);
    const overwrite = () => spark.execute('INSERT OVERWRITE t PARTITION (p = 0) VALUES (5)');
    await expect(overwrite()).rejects.toMatchObject(failure('FILE_ARCHIVED', 'p=0', 'Restore it'));
    await spark.execute('INSERT INTO t VALUES (2, 1)');
    expect(await idsOf(spark, 't WHERE p = 1')).toEqual([1, 2]);
    await storage.delete(path);
    await overwrite();
    expect(await idsOf(spark, 't')).toEqual([1, 2, 5]);
  });

  test('bucketed tables larger than the cache join with no shuffle', async () => {
    const spark = await openSession({
      warehouse: newFolder(),
      conf: { 'unshuffle.s3.cacheSize': '1KB', 'spark.sql.autoBroadcastJoinThreshold': -1 },
    });
    for (const name of ['a', 'b']) await spark.range(2000).write.bucketBy(8, 'id').saveAsTable(name);
    expect(await planOf(spark, 'SELECT id FROM a JOIN b USING (id)')).not.toMatch(/Exchange|note:/);
    expect(await idsOf(spark, 'a JOIN b USING (id)')).toEqual(upTo(2000));
  });

  test.each(['parquet', 'delta', 'csv', 'json'])(
    'a %s folder with awkward partition values round-trips',
    async (format) => {
      const spark = await openSession();
      const folder = newFolder();
      const rows = ['a b', 'x+y', '5%', '../up', 'é?#&'].map((p, id) => ({ id, p }));
      await spark.createDataFrame(rows).write.format(format).partitionBy('p').save(folder);
      const reader = spark.read.format(format);
      const read = (format === 'delta' ? reader : reader.schema('id INT, p STRING')).load(folder);
      expect(await read.orderBy('id').collect()).toEqual(rows);
    },
  );
});

test('a server that ignores conditional puts is written to only by a single writer', async () => {
  s3.fault = () => 'ignoreCondition';
  const [spark, folder] = [await openSession(), newFolder()];
  await expect(spark.range(2).write.parquet(folder)).rejects.toMatchObject({ code: 'CONDITIONAL_PUTS_IGNORED' });
  await spark.execute('SET unshuffle.s3.singleWriter = true');
  await spark.range(2).write.parquet(folder);
  expect(await idsOf(spark, `parquet.\`${folder}\``)).toEqual([0, 1]);
});
