import { copyFileSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { scripting } from '../statements/script.js';
import { tracesOf } from '../support/bytes.js';
import { failEveryStorageCall } from '../support/failures.js';
import { dataFiles } from '../support/files.js';
import { changes, outcome, pauseAtEveryStorageCall } from '../support/races.js';
import { openSession, tempFolder } from '../support/session.js';

// Each is the largest of its column, and so a bound.
const [ID, NAME] = [7_777_777_777_123n, 'zz-secret'];
const COLUMNS = 'id BIGINT, name STRING, n INT';
const others = (count) => `SELECT id, concat('name', id % 140), 1 FROM range(${count})`;
const THEIR_ROW = `VALUES (${ID}, '${NAME}', 1)`;
const ERASE = [`DELETE FROM t WHERE id = ${ID}`, 'VACUUM t RETAIN 0 HOURS'];

async function open(warehouse = tempFolder()) {
  const spark = await openSession({ warehouse });
  return { warehouse, spark, ...scripting(spark), traces: () => tracesOf(warehouse, ID, NAME) };
}

describe('after DELETE and VACUUM, a Parquet table and its warehouse hold no trace', () => {
  test.each([
    ['', 20],
    ["CLUSTERED BY (id) SORTED BY (id) INTO 2 BUCKETS OPTIONS (compression 'gzip')", 20],
    ['CLUSTER BY (name, id)', 20],
    ['PARTITIONED BY (n, name)', 3],
    // Enough files for the checkpoint to have parts.
    ['PARTITIONED BY (name)', 140],
  ])('of a row in a table %s', async (layout, count) => {
    const { warehouse, run, rows, inOrder, fails, traces } = await open();
    await run(
      `CREATE TABLE t (${COLUMNS}) ${layout}`,
      `INSERT INTO t (id, name, n) ${others(count)} UNION ALL ${THEIR_ROW}`,
      `UPDATE t SET n = 2 WHERE id = ${ID}`,
      'RESTORE t TO VERSION AS OF 1',
      `INSERT INTO t (id, name, n) ${THEIR_ROW}`,
      'OPTIMIZE t',
      'ANALYZE TABLE t COMPUTE STATISTICS FOR ALL COLUMNS',
      ERASE[0],
      'VACUUM t',
      'VACUUM t RETAIN 0 HOURS DRY RUN',
    );
    expect(traces().join()).toMatch(
      /_unshuffle\/log\/.*_unshuffle\/retired\/|_unshuffle\/retired\/.*_unshuffle\/log\//,
    );
    expect(await rows(`SELECT n FROM t VERSION AS OF 2 WHERE id = ${ID}`)).toEqual([[2]]);
    const history = await inOrder('DESCRIBE HISTORY t');
    await run(ERASE[1]);
    expect(traces()).toEqual([]);
    expect(await inOrder('DESCRIBE HISTORY t')).toEqual(history);
    expect(await rows('SELECT * FROM t VERSION AS OF 0')).toEqual([]);
    await fails(`SELECT * FROM t VERSION AS OF 2 WHERE name = '${NAME}'`, 'VERSION_EXPIRED');
    await fails('RESTORE t TO VERSION AS OF 1', 'VERSION_EXPIRED');

    // The entries still stand in for the checkpoints.
    rmSync(join(warehouse, 't/_unshuffle/checkpoints'), { recursive: true });
    const later = await open(warehouse);
    await later.run("INSERT INTO t (id, name, n) VALUES (-1, 'new', 1)");
    expect(await later.rows('SELECT count(*) FROM t')).toEqual([[String(count + 1)]]);
  });

  test('of a dropped column or partition, under a new name too', async () => {
    const { run, rows, traces } = await open();
    await run(
      `CREATE TABLE old (${COLUMNS}) PARTITIONED BY (name)`,
      `INSERT INTO old VALUES (${ID}, 1, 'stays'), (1, 2, '${NAME}')`,
      'ANALYZE TABLE old COMPUTE STATISTICS FOR ALL COLUMNS',
      'ALTER TABLE old RENAME TO t',
      'ALTER TABLE t DROP COLUMN id',
      ERASE[1],
      `ALTER TABLE t DROP PARTITION (name = '${NAME}')`,
      ERASE[1],
    );
    expect(traces()).toEqual([]);
    expect(await rows('SELECT * FROM t')).toEqual([[1, 'stays']]);
  });

  test("of a row in another program's file, by whichever path and session it was read", async () => {
    const maker = await open();
    await maker.run(
      `CREATE TABLE made (${COLUMNS})`,
      `INSERT INTO made ${others(3)} UNION ALL ${THEIR_ROW}`,
      'CREATE TABLE plain AS SELECT 1L AS id',
    );
    const copy = (from, to) =>
      copyFileSync(join(maker.warehouse, from, dataFiles(join(maker.warehouse, from)).at(-1)), to);
    await maker.run('OPTIMIZE made');
    const { warehouse, run, traces } = await open();
    const reader = await open(warehouse);
    const [folder, link] = [join(warehouse, 't'), join(tempFolder(), 'link')];
    mkdirSync(join(folder, 'p=1'), { recursive: true });
    mkdirSync(join(folder, 'p=2'));
    symlinkSync(folder, link);
    copy('made', join(folder, 'p=1', `${NAME}.parquet`));
    for (let i = 0; i < 64; i++) copy('plain', join(folder, 'p=1', `${i}.parquet`));
    await run(
      `CREATE TABLE t LOCATION '${folder}'`,
      `ANALYZE TABLE parquet.\`${link}\` COMPUTE STATISTICS FOR ALL COLUMNS`,
    );
    await reader.run('SELECT * FROM t', `SELECT * FROM parquet.\`${folder}/p=1\``);
    expect(traces().filter((path) => /^(\.checked|_statistics)/.test(path))).toHaveLength(4);
    await run(...ERASE);
    // A session that remembers the file stores what it learns of others.
    for (let i = 0; i < 64; i++) copy('plain', join(folder, 'p=2', `${i}.parquet`));
    expect(await reader.rows('SELECT count(*) FROM t WHERE p = 2')).toEqual([['64']]);
    expect(traces()).toEqual([]);
  });

  test('when VACUUM fails at any step and is run again', async () => {
    const { warehouse, run, rows, traces } = await open();
    await failEveryStorageCall({
      root: warehouse,
      kinds: ['crash'],
      prepare: () =>
        run(
          'DROP TABLE IF EXISTS t',
          `CREATE TABLE t PARTITIONED BY (name) AS SELECT * FROM VALUES (${ID}, '${NAME}'), (1, 'a') AS v(id, name)`,
          ERASE[0],
        ),
      attempt: () => run(ERASE[1]),
      check: async ({ failed }) => {
        expect(await rows('SELECT * FROM t'), failed).toEqual([['1', 'a']]);
        await run(ERASE[1]);
        expect(traces(), failed).toEqual([]);
      },
    });
  });
});

test('VACUUM leaves old versions of other partitions readable, and statistics that still hold', async () => {
  const { run, rows } = await open();
  await run(
    `CREATE TABLE t (${COLUMNS}) PARTITIONED BY (n)`,
    `INSERT INTO t VALUES (1, 'a', 1), (2, 'b', 2), (${ID}, '${NAME}', 2)`,
    ERASE[0],
    'ANALYZE TABLE t COMPUTE STATISTICS FOR COLUMNS name',
    ERASE[1],
  );
  expect(await rows('SELECT name FROM t VERSION AS OF 1 WHERE n = 1')).toEqual([['a']]);
  expect(await rows('DESCRIBE t name')).toContainEqual(['max', 'b']);
});

const EXPIRING = "'delta.logRetentionDuration' = 'interval 0 hours', 'delta.checkpointInterval' = 2";

test.each(['USING parquet', `USING delta TBLPROPERTIES (${EXPIRING})`])(
  'a writer that stalls while others commit and vacuum loses nothing: %s',
  async (using) => {
    const { warehouse, run, rows } = await open();
    const slow = await open(warehouse);
    await pauseAtEveryStorageCall({
      root: warehouse,
      only: changes,
      prepare: () => run('DROP TABLE IF EXISTS t', `CREATE TABLE t ${using} AS SELECT 0 AS id`),
      paused: () => slow.run('INSERT INTO t VALUES (1)'),
      rival: () => run('INSERT INTO t VALUES (2)', 'DELETE FROM t WHERE id = 0', ERASE[1]),
      check: async ({ paused, rival, where }) => {
        expect([outcome(paused), outcome(rival)], where).toEqual(['done', 'done']);
        expect(await rows('SELECT * FROM t'), where).toEqual([[1], [2]]);
      },
    });
  },
);

describe("a Delta table's log", () => {
  const named = (version, extension) => `${String(version).padStart(20, '0')}.${extension}`;

  async function logged(properties) {
    const session = await open();
    const log = join(session.warehouse, 't/_delta_log');
    await session.run(`CREATE TABLE t (id INT) USING delta TBLPROPERTIES (${properties})`);
    for (let id = 1; id <= 5; id++) await session.run(`INSERT INTO t VALUES (${id})`);
    const versions = () =>
      readdirSync(log).flatMap((name) => (/^\d+\.json$/.test(name) ? Number.parseInt(name, 10) : []));
    return { ...session, log, versions };
  }

  test('expires below a checkpoint, with the files that repeat it', async () => {
    const { warehouse, log, run, fails, versions } = await logged(EXPIRING);
    for (const name of [
      named(3, 'crc'),
      `.${named(3, 'json.crc')}`,
      named(4, named(5, 'compacted.json')),
      named(4, 'crc'),
    ])
      writeFileSync(join(log, name), '{}');
    await run('VACUUM t DRY RUN');
    expect(versions()).toHaveLength(6);
    await run('VACUUM t');
    expect(readdirSync(log)).toEqual([
      named(4, 'checkpoint.parquet'),
      named(4, 'crc'),
      named(4, 'json'),
      named(5, 'json'),
      '_last_checkpoint',
    ]);
    await fails('SELECT * FROM t VERSION AS OF 3', 'DELTA_VERSION_NOT_FOUND');
    expect(await (await open(warehouse)).rows('SELECT count(*) FROM t VERSION AS OF 4')).toEqual([['4']]);
  });

  test.each([
    ['damaged', (log) => writeFileSync(join(log, named(4, 'checkpoint.parquet')), 'not Parquet')],
    [
      'short of files',
      (log) => copyFileSync(join(log, named(2, 'checkpoint.parquet')), join(log, named(4, 'checkpoint.parquet'))),
    ],
  ])('stays below a checkpoint that is %s', async (_, damage) => {
    const { log, run, versions } = await logged(EXPIRING);
    damage(log);
    await run('VACUUM t');
    expect(versions()).toEqual([2, 3, 4, 5]);
  });

  test('stays while it is young, cleanup is off, or its checkpoints are protected', async () => {
    const { log, run, versions } = await logged("'delta.checkpointInterval' = 2");
    await run(
      ERASE[1],
      `ALTER TABLE t SET TBLPROPERTIES (${EXPIRING}, 'delta.enableExpiredLogCleanup' = false)`,
      ERASE[1],
    );
    await run("ALTER TABLE t UNSET TBLPROPERTIES ('delta.enableExpiredLogCleanup')");
    const protocol = { minReaderVersion: 1, minWriterVersion: 7, writerFeatures: ['checkpointProtection'] };
    writeFileSync(join(log, named(8, 'json')), JSON.stringify({ protocol }));
    await run(ERASE[1]);
    expect(versions()).toHaveLength(9);
    expect(readFileSync(join(log, '_last_checkpoint'), 'utf8')).toContain('"version":6');
  });

  test('can be made to expire at once, and then neither it nor the change data holds a trace', async () => {
    const { run, rows, traces } = await open();
    await run(
      `CREATE TABLE t (${COLUMNS}) USING delta PARTITIONED BY (name) TBLPROPERTIES ('delta.enableChangeDataFeed' = true)`,
      `INSERT INTO t ${others(2)} UNION ALL ${THEIR_ROW} UNION ALL VALUES (${ID}, 'name0', 1)`,
      ...ERASE,
    );
    expect(traces().filter((path) => !path.includes('_delta_log'))).toEqual([]);
    await run(
      `ALTER TABLE t SET TBLPROPERTIES ('delta.checkpointInterval' = 1,
        'delta.logRetentionDuration' = 'interval 0 hours', 'delta.deletedFileRetentionDuration' = 'interval 0 hours')`,
      ERASE[1],
    );
    expect(traces()).toEqual([]);
    expect(await rows('SELECT count(*) FROM t')).toEqual([['2']]);
  });
});
