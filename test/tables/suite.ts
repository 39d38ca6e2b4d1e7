import { describe, expect, onTestFinished, test } from 'vitest';
import { failEveryStorageCall, interceptStorage, storageAt, withFailure } from '../support/failures.js';
import { openSession } from '../support/session.js';
import { idsOf, planOf, rowsOf, TROUBLE, upTo } from './support.js';

const BUCKETED = 'USING parquet PARTITIONED BY (p) CLUSTERED BY (id) INTO 2 BUCKETS';
const rows = (start, end) => `SELECT id, CAST(id % 2 AS INT) AS p FROM range(${start}, ${end})`;

/**
 * What must hold of tables on any storage. `newWarehouse` gives an unused path for the running test.
 * `failureKinds` lets a slow storage try fewer kinds of failure.
 */
export function tableSuite({ newWarehouse, failureKinds = undefined }) {
  async function setUp(create = `CREATE TABLE t ${BUCKETED} AS ${rows(0, 6)}`) {
    const warehouse = await newWarehouse();
    const spark = await openSession({ warehouse });
    const { storage, close } = await storageAt(warehouse);
    onTestFinished(close);
    await spark.execute(create);

    const under = async (folder) => {
      const { files, folders } = await storage.list(`${warehouse}/t${folder}`);
      const nested = await Promise.all(folders.map((name) => under(`${folder}/${name}`)));
      return [...files.map(({ name }) => `${folder}/${name}`), ...nested.flat()];
    };
    /** Runs `work`, and lets a rival session run a statement just before the first commit. */
    const racing = async (statement, work) => {
      const rival = await openSession({ warehouse });
      let raced = false;
      const intercept = async ({ method, path }, proceed) => {
        if (method === 'putIfAbsent' && path.includes('/_unshuffle/log/') && !raced) {
          raced = true;
          await rival.execute(statement);
        }
        return proceed();
      };
      return interceptStorage(warehouse, intercept, work);
    };
    return { warehouse, spark, storage, under, racing };
  }

  describe('a failure at any storage call', () => {
    test.each([
      ['an append', 'INSERT INTO t VALUES (10, 0), (11, 1)', [0, 1, 10, 11]],
      ['an overwrite', 'INSERT OVERWRITE t VALUES (10, 0), (11, 2)', [10, 11]],
    ])('of %s leaves the old table or the new one', async (_, statement, after) => {
      const { warehouse, spark, under } = await setUp(`CREATE TABLE t ${BUCKETED} AS ${rows(0, 2)}`);
      const outcomes = new Set();
      let isOld = true;
      await failEveryStorageCall({
        root: warehouse,
        kinds: failureKinds,
        prepare: () => isOld || spark.execute('INSERT OVERWRITE t VALUES (0, 0), (1, 1)'),
        attempt: () => spark.execute(statement),
        async check({ succeeded, kind, failed }) {
          const ids = await idsOf(spark, 't');
          isOld = String(ids) === '0,1';
          outcomes.add(isOld);
          expect(ids, failed).toEqual(isOld ? [0, 1] : after);
          // Only a process that dies cannot tell whether it committed.
          if (succeeded || kind !== 'crash') expect(isOld, failed).toBe(!succeeded);
          await spark.execute('VACUUM t');
          const visible = (await under('')).filter((path) => path.endsWith('.parquet'));
          expect(visible, failed).toHaveLength(ids.length);
        },
      });
      expect(outcomes.size).toBe(2);
    });

    test('of a first write leaves no table or all of it', async () => {
      const { warehouse, spark } = await setUp('SELECT 1');
      let path = '';
      let count = 0;
      await failEveryStorageCall({
        root: warehouse,
        kinds: ['crash'],
        prepare: () => {
          path = `${warehouse}/t${count++}`;
        },
        attempt: () => spark.range(3).write.parquet(path),
        async check({ failed }) {
          await spark.range(10, 11).write.mode('append').parquet(path);
          expect([[10], [0, 1, 2, 10]], failed).toContainEqual(await idsOf(spark, `parquet.\`${path}\``));
        },
      });
    });
  });

  describe('rival writers', () => {
    test('that append all land', async () => {
      const { warehouse, spark } = await setUp();
      const append = async (start) => {
        const rival = await openSession({ warehouse });
        for (const id of upTo(start + 3, start)) await rival.execute(`INSERT INTO t VALUES (${id}, 0)`);
      };
      await Promise.all([6, 9, 12, 15].map(append));
      expect(await idsOf(spark, 't')).toEqual(upTo(18));
      expect(await planOf(spark, 'SELECT * FROM t')).not.toMatch(TROUBLE);
    });

    test('an append that races a change of bucket count is redone in the new buckets', async () => {
      const { spark, racing } = await setUp();
      const replace = `CREATE OR REPLACE TABLE t ${BUCKETED.replace('INTO 2', 'INTO 5')} AS ${rows(0, 6)}`;
      await racing(replace, () => spark.execute(`INSERT INTO t ${rows(6, 12)}`));
      for (const id of upTo(12)) expect(await idsOf(spark, `t WHERE id = ${id}`)).toEqual([id]);
      const plan = await planOf(spark, 'SELECT id, count(*) FROM t GROUP BY id');
      expect(plan).toContain('out of 5');
      expect(plan).not.toMatch(TROUBLE);
    });

    test('an overwrite also replaces what a rival appended meanwhile', async () => {
      const { spark, racing } = await setUp();
      await racing('INSERT INTO t VALUES (50, 0)', () => spark.execute('INSERT OVERWRITE t VALUES (99, 1)'));
      expect(await idsOf(spark, 't')).toEqual([99]);
    });

    test('a write that read the table fails if the table changed', async () => {
      const { spark, racing, under } = await setUp();
      const rewrite = () => spark.execute('INSERT OVERWRITE t SELECT id + 100, p FROM t');
      await expect(racing('INSERT INTO t VALUES (6, 0)', rewrite)).rejects.toMatchObject({
        code: 'CONCURRENT_MODIFICATION',
      });
      expect(await idsOf(spark, 't')).toEqual(upTo(7));
      expect(await under('/_unshuffle/staging')).toEqual([]);
    });

    test("a VACUUM leaves a running writer's staged files alone", async () => {
      const { spark, racing } = await setUp();
      await racing('VACUUM t RETAIN 0 HOURS', () => spark.execute('INSERT OVERWRITE t VALUES (99, 1)'));
      expect(await idsOf(spark, 't')).toEqual([99]);
    });
  });

  describe('a reader', () => {
    test('sees one version when an overwrite lands at any of its storage calls', async () => {
      const { warehouse, spark } = await setUp();
      const rival = await openSession({ warehouse });
      for (let at = 0, calls = 1; at < calls; at++) {
        calls = 0;
        let busy = false;
        const intercept = async (_, proceed) => {
          const result = await proceed();
          if (!busy && calls++ === at) {
            busy = true;
            await rival.execute(`INSERT OVERWRITE t ${rows(6 * at + 6, 6 * at + 12)}`);
          }
          return result;
        };
        const ids = await interceptStorage(warehouse, intercept, () => idsOf(spark, 't'));
        expect(ids).toEqual(upTo(ids[0] + 6, ids[0]));
        expect([6 * at, 6 * at + 6]).toContain(ids[0]);
        if (busy) calls = at + 2;
      }
    });

    test('streams one version through an overwrite', async () => {
      const { spark } = await setUp(
        `CREATE TABLE t USING parquet PARTITIONED BY (p) AS SELECT id, id % 8 AS p FROM range(200000)`,
      );
      const seen = new Set();
      let count = 0;
      for await (const { id } of spark.table('t')) {
        if (count++ === 0) await spark.execute('INSERT OVERWRITE t VALUES (-1, 0)');
        seen.add(id);
      }
      expect([count, seen.size, seen.has(-1n)]).toEqual([200_000, 200_000, false]);
      expect(await idsOf(spark, 't')).toEqual([-1]);
    });

    test('of one day lists that day alone', async () => {
      const { warehouse, spark } = await setUp(
        `CREATE TABLE t USING parquet PARTITIONED BY (day) AS SELECT id, date_add(DATE '2026-03-10', CAST(id AS INT)) AS day FROM range(9)`,
      );
      const touched = [];
      const watch = ({ path }, proceed) => {
        touched.push(...[path].flat().map((file) => file.path ?? file));
        return proceed();
      };
      const ids = await interceptStorage(warehouse, watch, () => idsOf(spark, "t WHERE day = '2026-03-14'"));
      expect(ids).toEqual([4]);
      // S3 can give the names of the table's folders, among which may be another spelling of the day, only by a listing.
      expect(touched.includes(`${warehouse}/t`)).toBe(warehouse.startsWith('s3://'));
      expect(new Set(touched.flatMap((path) => /day=[^/]*/.exec(path) ?? []))).toEqual(new Set(['day=2026-03-14']));
    });

    test('finds a commit whose files are still staged, and the next write moves them', async () => {
      const { warehouse, spark, under } = await setUp();
      const stopMoves = ({ method, args }, proceed) =>
        method === 'move' && args[1].endsWith('.parquet') ? Promise.reject(new Error('No rename')) : proceed();
      const overwrite = () =>
        interceptStorage(warehouse, stopMoves, () => spark.execute('INSERT OVERWRITE t VALUES (7, 3)'));
      expect(await withFailure({ root: warehouse, kind: 'once', at: -1 }, overwrite)).toMatchObject({
        succeeded: true,
      });
      expect(await under('/p=3')).toEqual([]);
      expect(await idsOf(await openSession({ warehouse }), 't WHERE p = 3')).toEqual([7]);
      await spark.execute('INSERT INTO t VALUES (8, 3)');
      expect((await under('')).filter((path) => path.endsWith('.parquet'))).toHaveLength(2);
    });
  });

  describe('history', () => {
    test('earlier versions can be read and restored, with their layout', async () => {
      const { spark } = await setUp();
      await spark.execute('INSERT OVERWRITE t PARTITION (p = 1) VALUES (7)');
      await spark.execute("CREATE OR REPLACE TABLE t USING parquet AS SELECT 'x' AS other");
      expect(await idsOf(spark, 't VERSION AS OF 0')).toEqual(upTo(6));
      expect(await idsOf(spark, 't VERSION AS OF 1 WHERE p = 1')).toEqual([7]);
      await spark.execute('RESTORE TABLE t TO VERSION AS OF 1');
      expect(await idsOf(spark, 't')).toEqual([0, 2, 4, 7]);
      expect(await planOf(spark, 'SELECT id, count(*) FROM t GROUP BY id')).not.toMatch(TROUBLE);
      expect(await rowsOf(spark, 'SELECT * FROM t VERSION AS OF 2')).toEqual([['x']]);
      const history = await spark.execute('DESCRIBE HISTORY t');
      expect(history.map(({ operation }) => operation)).toEqual(['RESTORE', 'REPLACE', 'OVERWRITE', 'CREATE']);
      await expect(idsOf(spark, 't VERSION AS OF 9')).rejects.toMatchObject({ code: 'VERSION_NOT_FOUND' });
    });

    test('RESTORE leaves alone the files that both versions have', async () => {
      const { spark, under } = await setUp();
      const untouched = await under('/p=0');
      await spark.execute('INSERT OVERWRITE t PARTITION (p = 1) VALUES (7)');
      await spark.execute('RESTORE TABLE t TO VERSION AS OF 0');
      expect(await idsOf(spark, 't')).toEqual(upTo(6));
      expect(await idsOf(spark, 't VERSION AS OF 1')).toEqual([0, 2, 4, 7]);
      expect(await under('/p=0')).toEqual(untouched);
    });

    test('VACUUM deletes only retired files, and only once they have expired', async () => {
      const { warehouse, spark, storage, under } = await setUp();
      await storage.put(`${warehouse}/t/p=0/notes.txt`, Buffer.from('keep me'));
      await spark.execute('INSERT OVERWRITE t VALUES (7, 1)');
      const retired = await under('/_unshuffle/retired');
      expect(await spark.execute('VACUUM t')).toEqual([]);
      expect(await spark.execute('VACUUM t RETAIN 0 HOURS DRY RUN')).toHaveLength(retired.length);
      expect(await idsOf(spark, 't VERSION AS OF 0')).toEqual(upTo(6));
      await spark.execute('VACUUM t RETAIN 0 HOURS');
      expect(await under('/_unshuffle/retired')).toEqual([]);
      expect(await under('/p=0')).toEqual(['/p=0/notes.txt']);
      await expect(spark.execute('RESTORE TABLE t TO VERSION AS OF 0')).rejects.toMatchObject({
        code: 'VERSION_EXPIRED',
      });
      expect(await idsOf(spark, 't')).toEqual([7]);
    });
  });

  test('a table too large for one checkpoint keeps track of every file', async () => {
    const { warehouse, spark, under } = await setUp(
      `CREATE TABLE t USING parquet PARTITIONED BY (p) AS SELECT id, id % 70 AS p FROM range(70)`,
    );
    await spark.execute('INSERT INTO t SELECT id, id % 70 FROM range(70, 140)');
    await spark.execute('INSERT OVERWRITE t PARTITION (p = 3) VALUES (500)');
    await spark.execute('INSERT INTO t VALUES (501, 3)');
    const fresh = await openSession({ warehouse });
    expect(await idsOf(fresh, 't WHERE p = 3')).toEqual([500, 501]);
    expect(await idsOf(fresh, 't VERSION AS OF 1 WHERE p = 3')).toEqual([3, 73]);
    expect(await planOf(fresh, 'SELECT * FROM t')).not.toMatch(TROUBLE);
    expect(await under('/_unshuffle/parts')).not.toEqual([]);
    for (const id of [1, 2]) await spark.execute(`INSERT OVERWRITE t VALUES (${id}, 0)`);
    expect(await under('/_unshuffle/parts')).toEqual([]);
    expect(await under('/_unshuffle/checkpoints')).toHaveLength(2);
  });

  test.each([
    ["DATE '2026-03-05'", 'DAY=2026-3-5'],
    ["'a-b'", 'day=a%2Db'],
  ])('a filter for %s finds the folder %s, which another program added', async (value, name) => {
    const { warehouse, spark, storage, under } = await setUp(
      `CREATE TABLE t USING parquet PARTITIONED BY (day) AS SELECT 1 AS id, ${value} AS day`,
    );
    const own = (await under('')).find((path) => path.endsWith('.parquet'));
    await storage.put(`${warehouse}/t/${name}/copy.parquet`, await storage.read(`${warehouse}/t${own}`));
    expect(await idsOf(spark, `t WHERE day = ${value}`)).toEqual([1, 1]);
  });

  test('a table that is dropped and made again is not mistaken for the old one', async () => {
    const { warehouse, spark } = await setUp();
    expect(await idsOf(spark, 't')).toEqual(upTo(6));
    const other = await openSession({ warehouse });
    await other.execute('DROP TABLE t');
    await other.execute("CREATE TABLE t USING parquet AS SELECT 'new' AS word");
    expect(await spark.execute('SELECT * FROM t')).toEqual([{ word: 'new' }]);
  });
}
