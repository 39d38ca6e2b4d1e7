import { cpSync, existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { workbench } from '../optimize/support.js';
import { failEveryStorageCall } from '../support/failures.js';
import { tempFolder } from '../support/session.js';
import { runProcess } from '../tables/support.js';

const BEFORE = 't(id int, v int): 1 2 3';
const STATEMENTS = [
  ['DELETE FROM t WHERE id = 1', 't(id int, v int): 2 3'],
  ['UPDATE t SET id = 5, p = 1 WHERE id = 1', 't(id int, v int): 2 3 5'],
  [
    'MERGE INTO t USING VALUES (1, 0, 0), (4, 0, 1) AS s(id, v, p) ON t.id = s.id WHEN MATCHED THEN DELETE WHEN NOT MATCHED THEN INSERT *',
    't(id int, v int): 2 3 4',
  ],
  ['INSERT INTO t REPLACE WHERE id < 2 VALUES (0, 0, 1)', 't(id int, v int): 0 2 3'],
  ['ALTER TABLE t RENAME COLUMN id TO k', 't(k int, v int): 1 2 3'],
  ['ALTER TABLE t DROP COLUMN v', 't(id int): 1 2 3'],
  ['ALTER TABLE t ALTER COLUMN id TYPE BIGINT', 't(id bigint, v int): 1 2 3'],
  ['ALTER TABLE t DROP PARTITION (p = 0)', 't(id int, v int): 3'],
  ["ALTER TABLE t ALTER COLUMN v COMMENT 'noted'", 't(id int, v int noted): 1 2 3'],
  ['ALTER TABLE t RENAME TO u', 'u(id int, v int): 1 2 3'],
];
const FORMATS = {
  parquet: { using: 'parquet', later: '^move .* .*/retired/' },
  delta: {
    using: "delta TBLPROPERTIES ('delta.enableChangeDataFeed' = 'true')",
    commit: '^putIfAbsent .*/\\d+\\.json',
  },
};
/** The formats take turns, so that each statement meets a fault in one and a kill in the other. */
const inTurns = (statements, ...formats) => statements.map((statement, i) => [formats[i % 2], ...statement]);

/** `state` gives each table with its columns, and the values of its first. */
async function threeRows(format) {
  const bench = await workbench();
  const { spark, rows } = bench;
  await spark.execute(
    `CREATE TABLE t USING ${FORMATS[format].using} PARTITIONED BY (p) AS SELECT * FROM VALUES (1, 0, 0), (2, 0, 0), (3, 0, 1) AS v(id, v, p)`,
  );
  async function state() {
    const found = [];
    for (const { tableName } of await spark.execute('SHOW TABLES')) {
      const described = (await rows(`DESCRIBE ${tableName}`)).map((row) => row.join(' ').trim());
      const values = (await rows(`SELECT * FROM ${tableName} ORDER BY 1`)).map(([first]) => first);
      found.push(`${tableName}(${described.slice(0, described.indexOf('p int')).join(', ')}): ${values.join(' ')}`);
    }
    return found.join('; ');
  }
  return { ...bench, state };
}

test.each(inTurns(STATEMENTS, 'delta', 'parquet'))(
  'a %s table is whole if storage fails during %s',
  async (format, statement, after) => {
    const { spark, warehouse, state } = await threeRows(format);
    const backup = join(tempFolder(), 'backup');
    cpSync(warehouse, backup, { recursive: true, preserveTimestamps: true });
    const tried = await failEveryStorageCall({
      root: warehouse,
      // The statements share their reads and their commit, so only some meet every kind of fault.
      kinds: /^DELETE|RENAME TO/.test(statement) ? ['once', 'landed', 'crash'] : ['crash'],
      prepare() {
        rmSync(warehouse, { recursive: true });
        cpSync(backup, warehouse, { recursive: true, preserveTimestamps: true });
      },
      attempt: () => spark.execute(statement),
      async check({ succeeded, kind, failed }) {
        const found = await state();
        expect(succeeded ? [after] : kind === 'crash' ? [BEFORE, after] : [BEFORE], failed).toContain(found);
        if (found === after || kind !== 'crash') return;
        await spark.execute(statement);
        expect(await state(), failed).toBe(after);
      },
    });
    expect(tried).toBeGreaterThan(0);
  },
  120_000,
);

// A Delta commit is over once its entry is written, and a Parquet one still has files to move.
test.each(inTurns(STATEMENTS.slice(0, -2), 'parquet', 'delta'))(
  'a %s table is whole if the process is killed during %s',
  async (format, statement, after) => {
    const { spark, warehouse, state } = await threeRows(format);
    const { commit, later } = FORMATS[format];
    expect(await runProcess(warehouse, [statement], later ?? commit)).toBe('SIGKILL');
    expect(await state()).toBe(later ? after : BEFORE);
    await spark.execute(later ? 'VACUUM t' : statement);
    expect(await state()).toBe(after);
  },
  60_000,
);

test('a table has its old name if the process is killed before its folder moves', async () => {
  const { spark, warehouse, state } = await threeRows('delta');
  const [statement, after] = STATEMENTS.at(-1);
  expect(await runProcess(warehouse, [statement], '^rename ')).toBe('SIGKILL');
  expect(await state()).toBe(BEFORE);
  await spark.execute(statement);
  expect([await state(), existsSync(join(warehouse, 't'))]).toEqual([after, false]);
});
