// One statement is paused at each of its storage calls in turn, while another session runs whole statements.
import { cpSync, existsSync, mkdirSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { Session } from 'unshuffle';
import { afterAll, describe, expect, test } from 'vitest';
import { failEveryStorageCall } from '../support/failures.js';
import { changes, outcome, pauseAtEveryStorageCall } from '../support/races.js';
import { sharedSession, tempFolder } from '../support/session.js';
import { dataFilesIn, idsOf } from './support.js';

const { spark, warehouse, folder: root } = await sharedSession({ threads: 1 });
const other = await Session.open({ warehouse, threads: 1 });
afterAll(() => other.close());
const folder = join(warehouse, 't');
const link = join(root, 'link');
symlinkSync(folder, link);

const CONFLICT = 'CONCURRENT_MODIFICATION';
const NOT_FOUND = 'TABLE_OR_VIEW_NOT_FOUND';

const running = (session, statements) => async () => {
  let rows: unknown;
  for (const statement of statements) rows = await session.execute(statement);
  return rows;
};

async function race({ given, paused, rival, only = changes }, check) {
  const before = tempFolder();
  rmSync(warehouse, { recursive: true, force: true });
  mkdirSync(warehouse);
  await running(other, given)();
  cpSync(warehouse, before, { recursive: true, preserveTimestamps: true });
  return pauseAtEveryStorageCall({
    root,
    prepare() {
      rmSync(warehouse, { recursive: true, force: true });
      cpSync(before, warehouse, { recursive: true, preserveTimestamps: true });
    },
    paused: running(spark, [paused]),
    rival: running(other, rival),
    check,
    only,
  });
}

const everyCall = () => true;

describe.each(['parquet', 'delta'])('a %s table', (format) => {
  const create = (ids, using = format) =>
    `CREATE TABLE t USING ${using} PARTITIONED BY (p) AS SELECT id, id % 2 AS p FROM VALUES ${ids} AS v(id)`;
  const remake = ['DROP TABLE IF EXISTS t', create('10')];

  async function expectOnly(ids, where) {
    expect(await idsOf(other, 't'), where).toEqual(ids);
    expect(dataFilesIn(folder), where).toHaveLength(ids.length);
    expect(await other.execute('DESCRIBE HISTORY t'), where).toHaveLength(ids.length);
  }

  test('that is made during a DROP is never harmed by it', async () => {
    let spared = 0;
    await race(
      { given: [create('0, 1')], paused: 'DROP TABLE t', rival: remake, only: everyCall },
      async ({ paused, rival, where }) => {
        expect(outcome(rival), where).toBe('done');
        expect(['done', NOT_FOUND], where).toContain(outcome(paused));
        // A DROP that has yet to find out which table it means comes after the rival.
        if (spared === 0 && !existsSync(folder)) return;
        spared += 1;
        await expectOnly([10], where);
      },
    );
    expect(spared).toBeGreaterThan(20);
  });

  test.each([
    ['INSERT', 'INSERT INTO t VALUES (20, 0)', everyCall],
    ['OPTIMIZE', 'OPTIMIZE t', changes],
    ['RESTORE', 'RESTORE TABLE t TO VERSION AS OF 0', changes],
  ])('that replaces another gets nothing from its %s', async (name, paused, only) => {
    const given = [create('0'), ...(name !== 'INSERT' ? ['INSERT INTO t VALUES (2, 0)'] : [])];
    const seen = new Set();
    await race({ given, paused, rival: remake, only }, async ({ paused, rival, where }) => {
      expect(outcome(rival), where).toBe('done');
      expect(['done', CONFLICT], where).toContain(outcome(paused));
      seen.add(outcome(paused));
      const cameAfter = name === 'INSERT' && !seen.has(CONFLICT);
      await expectOnly(cameAfter ? [10, 20] : [10], where);
    });
    expect(seen).toContain(CONFLICT);
  });

  test('that is dropped during an INSERT leaves nothing', async () => {
    const statements = { given: [create('0')], paused: 'INSERT INTO t VALUES (20, 0)', rival: ['DROP TABLE t'] };
    await race(statements, async ({ rival, where }) => {
      expect(outcome(rival), where).toBe('done');
      expect(existsSync(folder) ? readdirSync(folder, { recursive: true }) : [], where).toEqual([]);
    });
  });

  test('is read by its path whole or not at all during its DROP', async () => {
    const given = [create('0, 1'), 'INSERT OVERWRITE t VALUES (2, 0), (3, 1)'];
    const read = `SELECT id FROM parquet.\`${folder}\` WHERE p IN (0, 1) ORDER BY id`;
    const seen = new Set();
    const expectWhole = (ended, where) => {
      seen.add(ended.status);
      if (ended.status === 'fulfilled') expect(ended.value, where).toEqual([{ id: 2 }, { id: 3 }]);
    };
    const dropping = { given, paused: 'DROP TABLE t', rival: [read] };
    await race(dropping, ({ rival, where }) => expectWhole(rival, where));
    await race({ given, paused: read, rival: ['DROP TABLE t'], only: everyCall }, ({ paused, where }) =>
      expectWhole(paused, where),
    );
    expect(seen.size).toBe(2);
  });

  test('whose DROP is cut short at any step is whole or gone, and its name can be used again', async () => {
    const tried = await failEveryStorageCall({
      root,
      kinds: ['crash'],
      prepare: running(other, ['DROP TABLE IF EXISTS t', create('0')]),
      attempt: () => spark.execute('DROP TABLE t'),
      async check({ failed }) {
        const [named, byPath] = await Promise.allSettled(
          ['t', `parquet.\`${folder}\``].map((from) => idsOf(other, from)),
        );
        expect(byPath.status, failed).toBe(named.status);
        if (named.status === 'rejected') await other.execute(create('0'));
        await expectOnly([0], failed);
      },
    });
    expect(tried).toBeGreaterThan(4);
  });

  test.each([
    ['through a link', `${format}.\`${link}\``],
    ...(format === 'parquet' ? [['by a glob', `parquet.\`${folder}/*/*.parquet\``]] : []),
  ])('that is overwritten from itself %s keeps a rival append', async (_, source) => {
    const statements = {
      given: [create('0')],
      paused: `INSERT OVERWRITE t SELECT id, 0 FROM ${source}`,
      rival: ['INSERT INTO t VALUES (5, 1)'],
      only: (call) => ['upload', 'putIfAbsent'].includes(call.method),
    };
    const pauses = await race(statements, async ({ where }) => expect(await idsOf(other, 't'), where).toEqual([0, 5]));
    expect(pauses).toBeGreaterThan(1);
  });

  test.each(['RESTORE', 'VACUUM'])('stays readable when its %s is paused for the other', async (first) => {
    const both = ['RESTORE TABLE t TO VERSION AS OF 0', 'VACUUM t RETAIN 0 HOURS'];
    const [paused, rival] = first === 'RESTORE' ? both : both.toReversed();
    const given = [create('0'), 'INSERT OVERWRITE t VALUES (2, 0)'];
    const pauses = await race({ given, paused, rival: [rival] }, async ({ paused, rival, where }) => {
      const [restore, vacuum] = (first === 'RESTORE' ? [paused, rival] : [rival, paused]).map(outcome);
      expect(vacuum, where).toBe('done');
      expect(['done', 'VERSION_EXPIRED', 'DELTA_RESTORE_MISSING_FILES'], where).toContain(restore);
      expect(await idsOf(other, 't'), where).toEqual(restore === 'done' ? [0] : [2]);
    });
    expect(pauses).toBeGreaterThan(0);
  });

  test('and one of the other format are not both made in one folder', async () => {
    const rival = [create('10', format === 'delta' ? 'parquet' : 'delta')];
    await race({ given: [], paused: create('0'), rival }, async ({ paused, rival, where }) => {
      const landed = [paused, rival].flatMap((ended, index) => (ended.status === 'fulfilled' ? index * 10 : []));
      expect(landed, where).toHaveLength(1);
      await expectOnly(landed, where);
    });
  });
});

test.each(['*/*/*.parquet', 'p=0'])(
  'the part %s of a Parquet table is read at one version, or not at all',
  async (part) => {
    const given = ['CREATE TABLE t PARTITIONED BY (p, q) AS SELECT id, 0 AS p, id AS q FROM range(2)'];
    const read = `SELECT id FROM parquet.\`${folder}/${part}\` ORDER BY id`;
    const seen = new Set();
    const note = (ended) => seen.add(ended.status === 'fulfilled' ? String(ended.value.map(({ id }) => id)) : 'failed');
    for (const change of ['DROP TABLE t', 'INSERT OVERWRITE t VALUES (2, 0, 0), (3, 0, 1)']) {
      const only = ({ method, path }) => method === 'list' && /q=\d$/.test(path);
      await race({ given, paused: read, rival: [change], only }, ({ paused }) => note(paused));
      await race({ given, paused: change, rival: [read] }, ({ rival }) => note(rival));
    }
    expect([...seen].sort()).toEqual(['0,1', '2,3', 'failed']);
  },
);

test('a CREATE whose files go with a rival table is done again', async () => {
  const rival = ['CREATE TABLE t AS SELECT 1 AS id', 'DROP TABLE t'];
  const only = ({ method }) => method === 'upload';
  const pauses = await race(
    { given: [], paused: 'CREATE TABLE t AS SELECT 2 AS id', rival, only },
    async ({ paused }) => {
      expect(outcome(paused)).toBe('done');
      expect(await idsOf(other, 't')).toEqual([2]);
    },
  );
  expect(pauses).toBe(1);
});

describe('the catalog', () => {
  test.each(['VIEW', 'TABLE'])('keeps a view that takes the place of a %s that is being dropped', async (kind) => {
    const statements = {
      given: [`CREATE ${kind} t AS SELECT 1 AS id`],
      paused: `DROP ${kind} t`,
      rival: [`DROP ${kind} IF EXISTS t`, 'CREATE VIEW t AS SELECT 2 AS id'],
    };
    const pauses = await race(statements, async ({ where }) => expect(await idsOf(other, 't'), where).toEqual([2]));
    expect(pauses).toBeGreaterThan(0);
  });

  test('leaves nothing of a table that loses its name to a view', async () => {
    const paused = 'CREATE TABLE t AS SELECT 1 AS id';
    let losses = 0;
    await race({ given: [], paused, rival: ['CREATE VIEW t AS SELECT 2 AS id'] }, async (ended) => {
      if (outcome(ended.paused) === 'done') return expect(await idsOf(other, 't'), ended.where).toEqual([1]);
      losses += 1;
      await other.execute('DROP VIEW t');
      expect(await other.execute('SHOW TABLES'), ended.where).toEqual([]);
    });
    expect(losses).toBeGreaterThan(0);
  });

  test('never lets CREATE OR REPLACE VIEW hide a table that has taken the name', async () => {
    const statements = {
      given: ['CREATE VIEW t AS SELECT 1 AS id'],
      paused: 'CREATE OR REPLACE VIEW t AS SELECT 2 AS id',
      rival: ['DROP VIEW t', 'CREATE TABLE t AS SELECT 3 AS id'],
    };
    await race(statements, async ({ where }) => expect(await idsOf(other, 't'), where).toEqual([3]));
  });

  test.each(['TABLE', 'VIEW'])('keeps a %s that is made while its empty database is dropped', async (kind) => {
    const both = ['DROP DATABASE d', `CREATE ${kind} d.t AS SELECT 1 AS id`];
    for (const [paused, rival] of [both, both.toReversed()]) {
      const only = paused === both[0] ? everyCall : changes;
      await race({ given: ['CREATE DATABASE d'], paused, rival: [rival], only }, async (ended) => {
        const created = paused === both[1] ? ended.paused : ended.rival;
        if (outcome(created) !== 'done') return expect(outcome(created), ended.where).toBe('SCHEMA_NOT_FOUND');
        expect(await other.execute('SHOW TABLES IN d'), ended.where).toHaveLength(1);
        expect(await idsOf(other, 'd.t'), ended.where).toEqual([1]);
      });
    }
  });

  test('leaves the files of a LOCATION that is spelt through a link', async () => {
    rmSync(warehouse, { recursive: true, force: true });
    const alias = join(root, 'alias');
    symlinkSync(warehouse, alias);
    await running(spark, [
      'CREATE DATABASE d',
      `CREATE TABLE kept LOCATION '${alias}/d.db/inside' AS SELECT 1 AS id`,
      'DROP DATABASE d CASCADE',
      `CREATE TABLE t LOCATION '${alias}/t' AS SELECT 2 AS id`,
      'DROP TABLE t',
      'DROP TABLE IF EXISTS t',
    ])();
    expect(await idsOf(spark, 'kept')).toEqual([1]);
    expect(await idsOf(spark, `parquet.\`${folder}\``)).toEqual([2]);
  });
});
