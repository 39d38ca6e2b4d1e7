import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { workbench } from '../optimize/support.js';
import { interceptStorage } from '../support/failures.js';
import { openSession } from '../support/session.js';

const upsert = (source) =>
  `MERGE INTO t USING ${source} ON t.id = s.id WHEN MATCHED THEN UPDATE SET n = t.n + s.n WHEN NOT MATCHED THEN INSERT *`;
const adding = (id, day) => upsert(`VALUES (${id}, 1, ${day}) AS s(id, n, day)`);
const backfill = (day) => `INSERT OVERWRITE t PARTITION (day = ${day}) SELECT id, n + 1 FROM t WHERE day = ${day}`;
const replacing = (day, id) => `INSERT INTO t REPLACE WHERE day = ${day} VALUES (${id}, 5, ${day})`;
const INCREMENT = 'UPDATE t SET n = n + 1 WHERE id = 1';

describe.each(['parquet', 'delta'])('when a rival commits to a %s table first', (format) => {
  async function twoDays() {
    const bench = await workbench();
    await bench.spark.execute(
      `CREATE TABLE t USING ${format} PARTITIONED BY (day) AS SELECT * FROM VALUES (1, 0, 1), (2, 0, 2) AS v(id, n, day)`,
    );
    return {
      ...bench,
      state: async () => (await bench.rows('SELECT id, n FROM t ORDER BY id, n')).map((row) => row.join('=')).join(' '),
    };
  }

  /** Runs the rival once our statement has read the table and written its files. Gives how often it wrote them. */
  async function race({ spark, folder, warehouse }, ours, rivalWork) {
    const rival = await openSession({ warehouse });
    const attempts = new Set();
    let isRivals = false;
    const intercept = async ({ method, path }, proceed) => {
      if (method !== 'upload' || isRivals) return proceed();
      const isFirst = attempts.size === 0;
      attempts.add(/staging[-/][^/]+/.exec(path)[0]);
      isRivals = isFirst;
      if (isFirst) await rivalWork(rival);
      isRivals = false;
      return proceed();
    };
    await interceptStorage(folder, intercept, () => spark.execute(ours));
    return attempts.size;
  }

  test.each([
    [backfill(1), backfill(2), 1, '1=1 2=1'],
    [replacing(1, 3), replacing(2, 4), 1, '3=5 4=5'],
    [adding(1, 1), adding(2, 2), 1, '1=1 2=1'],
    [adding(3, 1), adding(4, 1), 1, '1=0 2=0 3=1 4=1'],
    [INCREMENT, 'INSERT INTO t VALUES (0, 0, 1), (9, 0, 1)', 1, '0=0 1=1 2=0 9=0'],
    [adding(3, 1), adding(3, 2), 2, '1=0 2=0 3=2'],
    [INCREMENT, INCREMENT, 2, '1=2 2=0'],
    [INCREMENT, 'INSERT INTO t VALUES (1, 7, 2)', 2, '1=1 1=8 2=0'],
    [INCREMENT, 'OPTIMIZE t FULL ZORDER BY (id)', 2, '1=1 2=0'],
    [INCREMENT, 'ALTER TABLE t ADD COLUMNS (more INT)', 2, '1=1 2=0'],
    [replacing(3, 3), replacing(3, 4), 2, '1=0 2=0 3=5'],
    [adding(1, 1), 'DELETE FROM t WHERE id = 1', 2, '1=1 2=0'],
    // Its source comes from the table, so the rows that it first got are out of date.
    [upsert('(SELECT 1 AS id, n + 10 AS n, day FROM t WHERE id = 2) s'), adding(2, 2), 2, '1=11 2=1'],
  ])('%s, after %s, lands at attempt %i', async (ours, theirs, attempts, expected) => {
    const bench = await twoDays();
    expect(await race(bench, ours, (rival) => rival.execute(theirs))).toBe(attempts);
    expect(await bench.state()).toBe(expected);
  });

  test('the loser runs again on the source that it first read', async () => {
    const bench = await twoDays();
    const path = join(bench.warehouse, 'today.json');
    writeFileSync(path, '{"id": 1, "n": 10, "day": 1}');
    await race(bench, upsert(`json.\`${path}\` s`), async (rival) => {
      writeFileSync(path, '{"id": 1, "n": 9000, "day": 1}');
      await rival.execute(INCREMENT);
    });
    expect(await bench.state()).toBe('1=11 2=0');
  });

  test('a backfill of the same day fails', async () => {
    const bench = await twoDays();
    await expect(race(bench, backfill(1), (rival) => rival.execute(backfill(1)))).rejects.toMatchObject({
      code: 'CONCURRENT_MODIFICATION',
    });
    expect(await bench.state()).toBe('1=1 2=0');
  });

  test('five updates of one row at once all count', async () => {
    const { spark, state } = await twoDays();
    await Promise.all(Array.from({ length: 5 }, () => spark.execute(INCREMENT)));
    expect(await state()).toBe('1=5 2=0');
  });
});
