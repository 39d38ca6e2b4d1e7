import { existsSync, mkdirSync, readdirSync, rmSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { dataFiles } from '../support/files.js';
import { openSession, tempFolder } from '../support/session.js';
import { alter, commit, deltaTable, find, protocol } from './support.js';

const TWO_ROWS = "AS SELECT * FROM VALUES (1, 'a'), (2, 'b') AS v(id, p)";
const IDS = 'SELECT id FROM t ORDER BY id';

describe('changing rows', () => {
  test('appends and overwrites make versions that can be read and restored', async () => {
    const { spark, rows } = await deltaTable(`PARTITIONED BY (p) ${TWO_ROWS}`);
    await spark.execute("INSERT INTO t VALUES (3, 'a')");
    await spark.execute("INSERT OVERWRITE t PARTITION (p = 'a') VALUES (4)");
    await spark.execute('INSERT OVERWRITE t SELECT id * 10, p FROM t');
    const versions = [
      [1, 2],
      [1, 2, 3],
      [2, 4],
      [20, 40],
    ];
    for (const [version, ids] of versions.entries()) {
      expect((await rows(`SELECT id FROM t VERSION AS OF ${version} ORDER BY id`)).flat()).toEqual(ids);
    }
    await spark.execute('RESTORE TABLE t TO VERSION AS OF 1');
    expect((await rows(IDS)).flat()).toEqual([1, 2, 3]);
    const history = await spark.sql('DESCRIBE HISTORY t').collect();
    expect(history.map((entry) => entry.operation)).toEqual(['RESTORE', 'OVERWRITE', 'OVERWRITE', 'APPEND', 'CREATE']);
    await expect(rows('SELECT * FROM t VERSION AS OF 9')).rejects.toMatchObject({ code: 'DELTA_VERSION_NOT_FOUND' });
  });

  test('a folder with a Delta log is never read as plain Parquet', async () => {
    const { spark, folder } = await deltaTable(TWO_ROWS);
    await spark.execute("INSERT OVERWRITE t VALUES (3, 'c')");
    expect(await spark.read.parquet(folder).collect()).toEqual([{ id: 3, p: 'c' }]);
  });

  test('new columns are NULL in old files', async () => {
    const { spark, rows } = await deltaTable(TWO_ROWS);
    await spark.execute('ALTER TABLE t ADD COLUMNS (at TIMESTAMP_NTZ)');
    await spark.sql("SELECT 3 AS id, 'x' AS note").write.mode('append').option('mergeSchema', 'true').saveAsTable('t');
    expect(await rows('SELECT * FROM t WHERE id > 1 ORDER BY id')).toEqual([
      [2, 'b', null, null],
      [3, null, null, 'x'],
    ]);
  });

  test('compaction is marked as changing no data', async () => {
    const { spark, folder } = await deltaTable(TWO_ROWS);
    await spark.execute("INSERT INTO t VALUES (3, 'c')");
    await spark.execute('OPTIMIZE t');
    const actions = [...find(folder, 2, 'add'), ...find(folder, 2, 'remove')];
    expect(actions.map((action) => action.dataChange)).toEqual([false, false, false]);
  });

  test.each(['name', 'id'])('a table that maps columns by %s takes any names, at any depth', async (mode) => {
    const select =
      "SELECT 1 AS `a b`, array(named_struct('x,y', map('k', named_struct('z', 2)))) AS nested, 'v' AS `p=q`";
    const { spark, rows } = await deltaTable(
      `PARTITIONED BY (\`p=q\`) TBLPROPERTIES ('delta.columnMapping.mode' = '${mode}') AS ${select}`,
    );
    await spark.execute("INSERT INTO t VALUES (2, array(NULL), 'v')");
    await spark.execute('OPTIMIZE t');
    await spark.execute('ALTER TABLE t ADD COLUMNS (more INT)');
    expect(await rows('SELECT * FROM t ORDER BY 1')).toEqual([
      [1, [{ 'x,y': new Map([['k', { z: 2 }]]) }], 'v', null],
      [2, [null], 'v', null],
    ]);
  });

  test('appends from several sessions at once all land', async () => {
    const { rows, warehouse } = await deltaTable(TWO_ROWS);
    const sessions = await Promise.all([1, 2, 3].map(() => openSession({ warehouse })));
    await Promise.all(
      sessions.flatMap((spark, n) =>
        [10, 20, 30, 40].map((id) => spark.execute(`INSERT INTO t VALUES (${id + n}, 'x')`)),
      ),
    );
    expect(await rows('SELECT count(*), count(DISTINCT id) FROM t')).toEqual([[14n, 14n]]);
  });

  test('a table made again in the same folder is not mistaken for the old one', async () => {
    const { rows, warehouse } = await deltaTable(TWO_ROWS);
    expect(await rows(IDS)).toEqual([[1], [2]]);
    const rival = await openSession({ warehouse });
    await rival.execute('DROP TABLE t');
    await rival.execute('CREATE TABLE t USING delta AS SELECT 7 AS id');
    expect(await rows(IDS)).toEqual([[7]]);
  });
});

describe('checkpoints', () => {
  async function checkpointed() {
    const table = await deltaTable(`CLUSTER BY (id) TBLPROPERTIES ('delta.checkpointInterval' = '3') ${TWO_ROWS}`);
    commit(table.folder, { txn: { appId: 'stream', version: 5 } });
    await table.spark.execute("INSERT OVERWRITE t VALUES (3, 'c')");
    await table.spark.execute("INSERT INTO t VALUES (4, 'd')");
    await table.spark.execute("INSERT INTO t VALUES (5, 'e')");
    const log = (name) =>
      join(
        table.folder,
        '_delta_log',
        name.replace(/^\d+/, (version) => version.padStart(20, '0')),
      );
    return { ...table, log, fresh: await openSession({ warehouse: table.warehouse }) };
  }

  test('one stands in for the commits before it', async () => {
    const { log, fresh } = await checkpointed();
    for (const version of [0, 1, 2]) rmSync(log(`${version}.json`));
    expect(await fresh.sql(IDS).collect()).toEqual([{ id: 3 }, { id: 4 }, { id: 5 }]);
    expect(JSON.stringify(await fresh.sql('SHOW CREATE TABLE t').collect())).toContain('CLUSTER BY (id)');
    const kept = await fresh.read
      .parquet(log('3.checkpoint.parquet'))
      .selectExpr('max(txn.version) AS txn', 'count(remove) AS gone')
      .collect();
    expect(kept).toEqual([{ txn: 5n, gone: 1n }]);
    await expect(fresh.sql('SELECT * FROM t VERSION AS OF 1').collect()).rejects.toThrow(/from 3 to 4/);
  });

  test('a damaged or unfinished one is passed over while the commits are there', async () => {
    const { log, fresh } = await checkpointed();
    writeFileSync(log('3.checkpoint.parquet'), 'not Parquet');
    writeFileSync(log('4.checkpoint.0000000001.0000000002.parquet'), 'half of one');
    expect(await fresh.sql(IDS).collect()).toEqual([{ id: 3 }, { id: 4 }, { id: 5 }]);
  });
});

describe('VACUUM', () => {
  test('keeps replaced files for a week, or as long as told', async () => {
    const { spark, rows, folder } = await deltaTable(`PARTITIONED BY (p) ${TWO_ROWS}`);
    await spark.execute("INSERT OVERWRITE t VALUES (3, 'a')");
    expect(await spark.execute('VACUUM t')).toEqual([]);
    expect(await spark.execute('VACUUM t RETAIN 0 HOURS DRY RUN')).toHaveLength(2);
    expect(dataFiles(folder)).toHaveLength(3);
    await spark.execute('VACUUM t RETAIN 0 HOURS');
    expect(readdirSync(folder).sort()).toEqual(['_delta_log', 'p=a']);
    expect(await rows(IDS)).toEqual([[3]]);
    await expect(rows('SELECT * FROM t VERSION AS OF 0')).rejects.toThrow(/has been deleted/);
    await expect(spark.execute('RESTORE TABLE t TO VERSION AS OF 0')).rejects.toThrow(/has been deleted/);
  });

  test('deletes a file that was never committed only once it is old, and nothing else that is kept there', async () => {
    const { spark, folder } = await deltaTable(TWO_ROWS);
    await spark.sql('SELECT 1 AS id').write.format('delta').save(join(folder, 'inner'));
    mkdirSync(join(folder, '_stream'));
    symlinkSync(tempFolder(), join(folder, 'linked'));
    for (const name of ['abandoned.parquet', 'notes.txt', '_stream/offsets', 'linked/theirs.parquet'])
      writeFileSync(join(folder, name), '');
    for (const path of readdirSync(folder, { recursive: true })) utimesSync(join(folder, path), 0, 0);
    utimesSync(join(folder, 'linked/theirs.parquet'), 0, 0);
    writeFileSync(join(folder, 'under-way.parquet'), '');
    expect(await spark.execute('VACUUM t RETAIN 0 HOURS')).toEqual([{ path: join(folder, 'abandoned.parquet') }]);
  });
});

describe('what is refused', () => {
  test.each([
    ['bucketing', 'CLUSTERED BY (id) INTO 4 BUCKETS AS SELECT 1 AS id', /clusterBy/],
    ['a name that needs column mapping', 'AS SELECT 1 AS `a b`', /columnMapping/],
    ['an interval', "AS SELECT INTERVAL '1' DAY AS span", /span/],
    [
      'a property that we do not implement',
      "TBLPROPERTIES ('delta.enableRowTracking' = 'true') AS SELECT 1 AS id",
      /enableRowTracking/,
    ],
  ])('%s leaves no folder behind', async (_, definition, message) => {
    const warehouse = tempFolder();
    const spark = await openSession({ warehouse });
    await expect(spark.execute(`CREATE TABLE t USING delta ${definition}`)).rejects.toThrow(message);
    expect(existsSync(join(warehouse, 't'))).toBe(false);
  });

  test('a new table among other files', async () => {
    const [spark, folder] = [await openSession(), tempFolder()];
    writeFileSync(join(folder, 'notes.txt'), 'mine');
    await expect(spark.range(1).write.format('delta').save(folder)).rejects.toThrow(/notes\.txt/);
    expect(readdirSync(folder)).toEqual(['notes.txt']);
  });

  test('a writer feature that we lack stops writes and VACUUM, by name, but not reads', async () => {
    const { spark, rows, folder } = await deltaTable(TWO_ROWS);
    commit(folder, protocol([], ['rowTracking']));
    expect(await rows(IDS)).toEqual([[1], [2]]);
    for (const statement of ["INSERT INTO t VALUES (3, 'c')", 'OPTIMIZE t', 'VACUUM t']) {
      await expect(spark.execute(statement)).rejects.toThrow(/rowTracking/);
    }
  });

  test.each([
    ['invariants', ({ fields }) => Object.assign(fields[0].metadata, { 'delta.invariants': '{}' })],
    [
      'generatedColumns',
      ({ fields }) => Object.assign(fields[0].metadata, { 'delta.generationExpression': 'length(p)' }),
    ],
    ['identityColumns', ({ fields }) => Object.assign(fields[0].metadata, { 'delta.identity.start': 1 })],
  ])('%s stop new rows, but not compaction', async (feature, change) => {
    const { spark, rows, folder } = await deltaTable(`PARTITIONED BY (p) ${TWO_ROWS}`);
    await spark.execute("INSERT INTO t VALUES (3, 'a')");
    alter(folder, change, protocol([], [feature]));
    await expect(spark.execute("INSERT INTO t VALUES (4, 'd')")).rejects.toThrow(feature);
    expect(await spark.execute('OPTIMIZE t')).toMatchObject([{ files_removed: 2n }]);
    expect(await rows(IDS)).toEqual([[1], [2], [3]]);
  });

  test('an append-only table takes appends and compaction only', async () => {
    const { spark, rows } = await deltaTable(`TBLPROPERTIES ('delta.appendOnly' = 'true') ${TWO_ROWS}`);
    await spark.execute("INSERT INTO t VALUES (3, 'c')");
    await spark.execute('OPTIMIZE t');
    for (const statement of [
      "INSERT OVERWRITE t VALUES (4, 'd')",
      'TRUNCATE TABLE t',
      'RESTORE TABLE t TO VERSION AS OF 0',
    ]) {
      await expect(spark.execute(statement)).rejects.toMatchObject({ code: 'DELTA_CANNOT_MODIFY_APPEND_ONLY' });
    }
    expect(await rows(IDS)).toEqual([[1], [2], [3]]);
  });

  test('NULL in a column created NOT NULL', async () => {
    const { spark, rows } = await deltaTable(TWO_ROWS);
    await spark.execute('CREATE OR REPLACE TABLE t (id INT NOT NULL, note STRING) USING delta');
    await spark.execute('INSERT INTO t VALUES (1, NULL)');
    await expect(spark.execute("INSERT INTO t VALUES (2, 'a'), (NULL, 'b')")).rejects.toMatchObject({
      code: 'DELTA_NOT_NULL_CONSTRAINT_VIOLATED',
    });
    await expect(spark.execute('ALTER TABLE t ADD COLUMNS (n INT NOT NULL)')).rejects.toThrow(/NOT NULL/);
    expect(await rows(IDS)).toEqual([[1]]);
  });

  test("other writers' NOT NULL and VARCHAR limits are enforced, at any depth", async () => {
    const { spark, rows, folder } = await deltaTable(
      "AS SELECT 1 AS id, 'ab' AS code, array(named_struct('x', 1)) AS points",
    );
    alter(folder, ({ fields: [id, code, points] }) => {
      id.nullable = false;
      code.metadata.__CHAR_VARCHAR_TYPE_STRING = 'varchar(2)';
      points.type.elementType.fields[0].nullable = false;
    });
    const insert = (values) => spark.execute(`INSERT INTO t VALUES (${values})`);
    await expect(insert('NULL, NULL, NULL')).rejects.toThrow('`id` is NOT NULL');
    await expect(insert("2, 'abc', NULL")).rejects.toThrow('at most 2');
    await expect(insert("2, NULL, array(named_struct('x', NULL))")).rejects.toThrow('`points.element.x` is NOT NULL');
    await insert('2, NULL, array(NULL)');
    expect(await rows(IDS)).toEqual([[1], [2]]);
    expect(dataFiles(folder)).toHaveLength(2);
  });
});
