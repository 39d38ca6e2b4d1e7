import { join } from 'node:path';
import { expect, test } from 'vitest';
import { alter, deltaTable, find, protocol } from '../delta/support.js';
import { sorted } from '../support/rows.js';
import { duck } from '../tables/support.js';

const ROWS = "AS SELECT INT(id) AS id, 'old' AS v FROM range(4)";
const FEED = "TBLPROPERTIES ('delta.enableChangeDataFeed' = 'true')";

async function changesIn(folder, version) {
  const paths = find(folder, version, 'cdc').map(({ path }) => `'${join(folder, decodeURIComponent(path))}'`);
  return paths.length === 0 ? [] : sorted(await duck(`SELECT id, v, _change_type FROM read_parquet([${paths}])`));
}

test('change data files hold each changed row once, with the values that the table got', async () => {
  const { spark, rows, folder } = await deltaTable(`${FEED} ${ROWS}`);
  await spark.execute(`MERGE INTO t USING VALUES (0), (1), (9) AS s(id) ON t.id = s.id WHEN MATCHED AND s.id = 0 THEN DELETE
    WHEN MATCHED THEN UPDATE SET v = uuid() WHEN NOT MATCHED THEN INSERT (id, v) VALUES (id, uuid())`);
  const v = Object.fromEntries(await rows('SELECT id, v FROM t'));
  expect(await changesIn(folder, 1)).toEqual(
    sorted([
      [0, 'old', 'delete'],
      [1, 'old', 'update_preimage'],
      [1, v[1], 'update_postimage'],
      [9, v[9], 'insert'],
    ]),
  );
  await spark.execute('UPDATE t SET v = uuid() WHERE id = 2');
  expect(await changesIn(folder, 2)).toContainEqual([
    2,
    (await rows('SELECT v FROM t WHERE id = 2'))[0][0],
    'update_postimage',
  ]);
  await spark.execute('MERGE INTO t USING VALUES (3), (3) AS s(id) ON t.id = s.id WHEN MATCHED THEN DELETE');
  expect(await changesIn(folder, 3)).toEqual([[3, 'old', 'delete']]);
  await spark.execute('DELETE FROM t');
  expect(await changesIn(folder, 4)).toEqual([]);
});

test('an append-only table takes a MERGE that only inserts, and no other change', async () => {
  const { spark, rows } = await deltaTable(`TBLPROPERTIES ('delta.appendOnly' = 'true') ${ROWS}`);
  const merge = "MERGE INTO t USING VALUES (3, 'new'), (4, 'new') AS s(id, v) ON t.id = s.id";
  for (const sql of ['DELETE FROM t WHERE id = 1', "UPDATE t SET v = ''", `${merge} WHEN MATCHED THEN UPDATE SET *`])
    await expect(spark.execute(sql)).rejects.toMatchObject({ code: 'DELTA_CANNOT_MODIFY_APPEND_ONLY' });
  await spark.execute(`${merge} WHEN NOT MATCHED THEN INSERT *`);
  expect(await rows("SELECT count(*), count_if(v = 'new') FROM t")).toEqual([[5n, 1n]]);
});

test('CHECK constraints are evaluated for every kind of write', async () => {
  const { spark, rows, folder } = await deltaTable(`PARTITIONED BY (v) ${ROWS}`);
  const constraints = { 'delta.constraints.small': 'id < 9', 'delta.constraints.named': 'length ( v ) > 1' };
  alter(folder, ({ configuration }) => Object.assign(configuration, constraints), protocol([], ['checkConstraints']));
  for (const [sql, message] of [
    ["INSERT INTO t VALUES (5, 'ok'), (9, 'ok')", /with id = 9 .* small \(id < 9\)/],
    ["INSERT OVERWRITE t VALUES (NULL, 'ok')", /with id = NULL/],
    ["UPDATE t SET v = 'x' WHERE id = 1", /with v = x .* named/],
    ["MERGE INTO t USING range(10) s ON t.id = s.id WHEN NOT MATCHED THEN INSERT (id, v) VALUES (id, 'ok')", /small/],
  ]) {
    const failure = { code: 'DELTA_VIOLATE_CONSTRAINT_WITH_VALUES', message: expect.stringMatching(message) };
    await expect(spark.execute(sql), sql).rejects.toMatchObject(failure);
  }
  await spark.execute("INSERT INTO t VALUES (5, 'ok')");
  await spark.execute('UPDATE t SET id = id + 3');
  expect(await rows('SELECT count(*), max(id) FROM t')).toEqual([[5n, 8]]);
});

test('a table with generated columns can be deleted from, but not updated', async () => {
  const { spark, rows, folder } = await deltaTable(ROWS);
  const generate = ({ fields }) => Object.assign(fields[1].metadata, { 'delta.generationExpression': "'old'" });
  alter(folder, generate, protocol([], ['generatedColumns']));
  await expect(spark.execute('UPDATE t SET id = 1')).rejects.toThrow('generatedColumns');
  await spark.execute('DELETE FROM t WHERE id > 0');
  expect(await rows('SELECT id FROM t')).toEqual([[0]]);
});
