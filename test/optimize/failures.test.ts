import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { failEveryStorageCall, interceptStorage } from '../support/failures.js';
import { dataFiles } from '../support/files.js';
import { openSession } from '../support/session.js';
import { workbench } from './support.js';

const ROWS = "VALUES (1, 'a'), (2, 'b')";

/** `t`, with two partitions of two files. */
async function twoByTwo(using) {
  const bench = await workbench();
  await bench.spark.execute(`CREATE TABLE t ${using} PARTITIONED BY (p) AS SELECT * FROM ${ROWS} AS v(id, p)`);
  await bench.spark.execute("INSERT INTO t VALUES (3, 'a'), (4, 'b')");
  return bench;
}

/** Fails each of a statement's calls to storage in turn. The table must be whole, old or new, and take the statement again. */
async function expectAtomic({ spark, rows, folder, warehouse }, statement, { before, after }) {
  const backup = join(warehouse, '_backup');
  cpSync(folder, backup, { recursive: true, preserveTimestamps: true });
  const state = async () => {
    const [{ numFiles }] = await spark.sql('DESCRIBE DETAIL t').collect();
    return `${(await rows('SELECT id FROM t ORDER BY id')).join(' ')} in ${numFiles}`;
  };
  const tried = await failEveryStorageCall({
    root: folder,
    prepare() {
      rmSync(folder, { recursive: true });
      cpSync(backup, folder, { recursive: true, preserveTimestamps: true });
    },
    attempt: () => spark.execute(statement),
    async check({ succeeded, kind, failed }) {
      const found = await state();
      // A process that died cannot say whether its commit landed.
      expect(succeeded ? [after] : kind === 'crash' ? [before, after] : [before], failed).toContain(found);
      if (found === after || kind !== 'crash') return;
      await spark.execute(statement);
      expect(await state(), failed).toBe(after);
    },
  });
  expect(tried).toBeGreaterThan(10);
}

describe('with any one storage call failing, or a crash at any write', () => {
  test.each([
    ['parquet', 'OPTIMIZE t', '1 2 3 4 in 2'],
    ['delta', 'OPTIMIZE t', '1 2 3 4 in 2'],
    ['delta', "INSERT INTO t VALUES (5, 'c')", '1 2 3 4 5 in 5'],
    ['delta', "INSERT OVERWRITE t VALUES (5, 'a')", '5 in 1'],
  ])('a %s table is whole after %s', async (format, statement, after) => {
    // The statement makes a Delta table's version 2, so its checkpoint fails at every step too.
    const bench = await twoByTwo(
      format === 'delta' ? "USING delta TBLPROPERTIES ('delta.checkpointInterval' = '2')" : 'USING parquet',
    );
    await expectAtomic(bench, statement, { before: '1 2 3 4 in 4', after });
  });

  test('a new Delta table is whole or absent, and can be made again', async () => {
    const { spark, folder } = await workbench();
    const save = (mode) =>
      spark.sql(`SELECT * FROM ${ROWS} AS v(id, p)`).write.format('delta').partitionBy('p').mode(mode).save(folder);
    await failEveryStorageCall({
      root: folder,
      prepare: () => rmSync(folder, { recursive: true, force: true }),
      attempt: () => save('error'),
      async check({ succeeded, failed }) {
        const count = await spark.read
          .parquet(folder)
          .count()
          .then(Number, () => 'no table');
        expect(succeeded ? [2] : [2, 'no table'], failed).toContain(count);
        await save('ignore');
        expect(Number(await spark.read.format('delta').load(folder).count()), failed).toBe(2);
      },
    });
  });
});

describe.each(['parquet', 'delta'])('when a rival commits to a %s table first', (format) => {
  /** Runs the rival's statement once ours has read the table and written its files. */
  async function race(ours, theirs) {
    const bench = await twoByTwo(`USING ${format}`);
    const rival = await openSession({ warehouse: bench.warehouse });
    let raced = false;
    const intercept = async ({ method }, proceed) => {
      if (method !== 'upload' || raced) return proceed();
      raced = true;
      await rival.execute(theirs);
      return proceed();
    };
    const outcome = await interceptStorage(bench.folder, intercept, () =>
      bench.spark.execute(ours).then(
        () => 'committed',
        (error) => error.code,
      ),
    );
    return `${outcome}: ${(await bench.rows('SELECT id FROM t ORDER BY id')).join(' ')}`;
  }

  const APPEND = "INSERT INTO t (id, p) VALUES (9, 'a')";
  test.each([
    ['OPTIMIZE t', APPEND, 'committed: 1 2 3 4 9'],
    ['OPTIMIZE t ZORDER BY (id)', APPEND, 'committed: 1 2 3 4 9'],
    ['OPTIMIZE t', "INSERT OVERWRITE t PARTITION (p = 'a') VALUES (9)", 'CONCURRENT_MODIFICATION: 2 4 9'],
    ['OPTIMIZE t NOT PARTITIONED', APPEND, 'CONCURRENT_MODIFICATION: 1 2 3 4 9'],
    [APPEND, 'OPTIMIZE t NOT PARTITIONED', 'committed: 1 2 3 4 9'],
    [APPEND, 'VACUUM t RETAIN 0 HOURS', 'committed: 1 2 3 4 9'],
    ['INSERT OVERWRITE t SELECT id + 4, p FROM t', APPEND, 'CONCURRENT_MODIFICATION: 1 2 3 4 9'],
    ['INSERT OVERWRITE t SELECT id + 4, p FROM t', 'OPTIMIZE t', 'committed: 5 6 7 8'],
  ])('%s, after %s, is %s', async (ours, theirs, expected) => {
    expect(await race(ours, theirs)).toBe(expected);
  });
});

test('a cancelled OPTIMIZE leaves the table as it was', async () => {
  const { spark, folder } = await twoByTwo('USING delta');
  const before = dataFiles(folder);
  const controller = new AbortController();
  const cancelling = { signal: controller.signal, onProgress: () => controller.abort() };
  await expect(spark.execute('OPTIMIZE t', undefined, cancelling)).rejects.toMatchObject({ name: 'AbortError' });
  expect(dataFiles(folder)).toEqual(before);
});
