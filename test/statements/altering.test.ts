import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parquetMetadata, parquetSchema } from 'hyparquet';
import { describe, expect, test } from 'vitest';
import { dataFiles } from '../support/files.js';
import { sharedSession } from '../support/session.js';
import { scripting } from './script.js';

const { spark, folder, warehouse } = await sharedSession();
const { run, rows, inOrder, detail, fails } = scripting(spark);

const FEATURES = "TBLPROPERTIES ('delta.columnMapping.mode' = 'name', 'delta.enableTypeWidening' = 'true')";
const KINDS = [
  ['Parquet', 'USING parquet', true],
  ['Delta', 'USING delta', true],
  ['Delta with mapping and widening', `USING delta ${FEATURES}`, false],
];

let count = 0;
async function table(columns, clauses, values) {
  const name = `t${count++}`;
  await run(`CREATE TABLE ${name} (${columns}) ${clauses}`);
  if (values) await run(`INSERT INTO ${name} VALUES ${values}`);
  return name;
}
const columnsOf = async (name) =>
  (await inOrder(`DESCRIBE QUERY SELECT * FROM ${name}`)).map(([column, type]) => `${column} ${type}`);
const filesOf = (name) => dataFiles(join(warehouse, name));
const propertiesOf = async (name) => Object.fromEntries(await inOrder(`SHOW TBLPROPERTIES ${name}`));
const lastOperation = async (name) => (await spark.execute(`DESCRIBE HISTORY ${name} LIMIT 1`))[0].operation;

describe.each(KINDS)('%s', (_, using, rewrites) => {
  test('a renamed column keeps its values, its declarations and its place in the layout', async () => {
    const t = await table(
      "a INT NOT NULL COMMENT 'first', b VARCHAR(3), p INT",
      `${using} PARTITIONED BY (p)`,
      "(1, 'x', 7), (2, 'y', 8)",
    );
    const before = filesOf(t);
    await run(
      `ALTER TABLE ${t} RENAME COLUMN a TO spare`,
      `ALTER TABLE ${t} RENAME COLUMN B TO a`,
      `ALTER TABLE ${t} RENAME COLUMN spare TO b`,
      `ALTER TABLE ${t} RENAME COLUMN p TO q`,
      `ALTER TABLE ${t} RENAME COLUMN q TO Q`,
    );
    expect(filesOf(t).some((path) => !before.includes(path))).toBe(rewrites);
    expect(await lastOperation(t)).toBe('RENAME COLUMN');
    await run(`INSERT INTO ${t} VALUES (3, 'z', 8)`);
    expect(await columnsOf(t)).toEqual(['b int', 'a string', 'Q int']);
    expect(await rows(`SELECT b, a FROM ${t} WHERE q = 8 AND b > 1`)).toEqual([
      [2, 'y'],
      [3, 'z'],
    ]);
    expect((await detail(t)).partitionColumns).toEqual(['Q']);
    expect((await inOrder(`DESCRIBE ${t}`))[0]).toEqual(['b', 'int', 'first']);
    await expect(run(`INSERT INTO ${t} VALUES (NULL, 'z', 8)`)).rejects.toThrow(/NOT NULL/);
    await expect(run(`INSERT INTO ${t} VALUES (4, 'long', 8)`)).rejects.toThrow(/3/);
    expect(await rows(`SELECT a, p FROM ${t} VERSION AS OF 1`)).toEqual([
      [1, 7],
      [2, 8],
    ]);
  });

  test("a dropped column's values do not come back under its name, except by RESTORE", async () => {
    const t = await table('id INT, secret STRING, s STRUCT<x: INT, y: INT>', using, "(1, 'old', struct(2, 3))");
    await run(
      `ANALYZE TABLE ${t} COMPUTE STATISTICS FOR COLUMNS secret`,
      `ALTER TABLE ${t} DROP COLUMNS (secret, s.x)`,
      `ALTER TABLE ${t} DROP COLUMN IF EXISTS secret, s.x`,
      `ALTER TABLE ${t} ADD COLUMNS (secret STRING AFTER id, s.x INT FIRST)`,
    );
    expect(await rows(`SELECT * FROM ${t}`)).toEqual([[1, null, [null, 3]]]);
    expect(await rows(`SELECT count(secret), max(secret), count(s.x) FROM ${t}`)).toEqual([['0', null, '0']]);
    expect(await rows(`SELECT id FROM ${t} WHERE secret IS NULL`)).toEqual([[1]]);
    expect(JSON.stringify(await rows(`DESCRIBE ${t} secret`))).not.toContain('old');
    await run(`RESTORE ${t} TO VERSION AS OF 1`);
    expect(await rows(`SELECT * FROM ${t}`)).toEqual([[1, 'old', [2, 3]]]);
  });

  test('widening keeps every value, and filters still find it', async () => {
    const t = await table(
      'b TINYINT, i INT, j INT, k BIGINT, f FLOAT, d DECIMAL(4,2), day DATE, v VARCHAR(2), p INT',
      `${using} PARTITIONED BY (p)`,
      "(-128, 2147483647, 5, 9007199254740993, 0.7, 12.34, DATE '2026-03-14', 'ab', 4)",
    );
    const before = filesOf(t);
    await run(`ALTER TABLE ${t} ALTER COLUMN b TYPE BIGINT, i TYPE DOUBLE, j TYPE DECIMAL(12,2), k TYPE DECIMAL(21,1),
      f TYPE DOUBLE, d TYPE DECIMAL(20,4), day TYPE TIMESTAMP_NTZ, v TYPE VARCHAR(4), p TYPE DECIMAL(11,1)`);
    expect(filesOf(t).some((path) => !before.includes(path))).toBe(rewrites);
    await run(
      `INSERT INTO ${t} VALUES (1e12, 0.5, 0.25, 0.5, 0.1, 0.0001, TIMESTAMP_NTZ '2026-03-15 10:00:00', 'abcd', 4.5)`,
    );
    const found = await rows(`SELECT * FROM ${t} WHERE b = -128 AND i = 2147483647 AND j = 5 AND k = 9007199254740993
      AND f = CAST(CAST(0.7 AS FLOAT) AS DOUBLE) AND d = 12.34 AND day = TIMESTAMP_NTZ '2026-03-14 00:00:00' AND p = 4`);
    expect(found).toEqual([
      [
        '-128',
        2147483647,
        '5.00',
        '9007199254740993.0',
        Math.fround(0.7),
        '12.3400',
        '2026-03-14T00:00:00.000000',
        'ab',
        '4.0',
      ],
    ]);
    await expect(run(`INSERT INTO ${t} (v, p) VALUES ('abcde', 1)`)).rejects.toThrow(/4/);
    await fails(`ALTER TABLE ${t} ALTER COLUMN v TYPE VARCHAR(3)`, 'NOT_SUPPORTED_CHANGE_COLUMN', 'VARCHAR(4)');
    await run(`ALTER TABLE ${t} ALTER COLUMN v TYPE STRING`, `INSERT INTO ${t} (v, p) VALUES ('abcde', 1)`);
    expect(await rows(`SELECT count(*) FROM ${t}`)).toEqual([['3']]);
  });

  test('fields inside structs, arrays and maps change too, and NULLs stay NULL', async () => {
    const t = await table(
      'id INT, s STRUCT<a: INT, b: INT>, l ARRAY<STRUCT<a: INT, b: INT>>, m MAP<INT, STRUCT<a: INT, b: INT>>',
      using,
      '(1, struct(1, 2), array(struct(3, 4), NULL), map(5, struct(6, 7))), (2, NULL, NULL, NULL)',
    );
    await run(
      `ALTER TABLE ${t} RENAME COLUMN s.a TO c`,
      `ALTER TABLE ${t} RENAME COLUMN s.b TO a`,
      `ALTER TABLE ${t} RENAME COLUMN l.element.a TO z`,
      `ALTER TABLE ${t} RENAME COLUMN m.value.b TO w`,
      `ALTER TABLE ${t} DROP COLUMN m.value.a`,
      `ALTER TABLE ${t} ALTER COLUMN m.key TYPE BIGINT, l.element.b TYPE DOUBLE`,
      `ALTER TABLE ${t} ALTER COLUMN s.a FIRST`,
      `ALTER TABLE ${t} ADD COLUMN l.element.n STRING AFTER z`,
    );
    expect(await columnsOf(t)).toEqual([
      'id int',
      's struct<a:int,c:int>',
      'l array<struct<z:int,n:string,b:double>>',
      'm map<bigint,struct<w:int>>',
    ]);
    expect(await rows(`SELECT * FROM ${t}`)).toEqual([
      [1, [2, 1], [[3, null, 4], null], [['5', [7]]]],
      [2, null, null, null],
    ]);
    expect(await rows(`SELECT s.c FROM ${t} WHERE s.a = 2`)).toEqual([[1]]);
  });

  test('comments, positions, NOT NULL and properties rewrite nothing', async () => {
    const t = await table('a INT, b INT', using, '(1, NULL)');
    const before = filesOf(t);
    await run(
      `ALTER TABLE ${t} ALTER COLUMN a COMMENT 'one', b FIRST`,
      `ALTER TABLE ${t} CHANGE COLUMN b b INT COMMENT 'two'`,
      `ALTER TABLE ${t} ALTER a SET NOT NULL`,
      `COMMENT ON TABLE ${t} IS 'all'`,
      `ALTER TABLE ${t} SET TBLPROPERTIES (team = 'fleet', 'a.b' = 1, constructor = 'x')`,
      `ALTER TABLE ${t} UNSET TBLPROPERTIES IF EXISTS (a.b, absent, constructor)`,
    );
    expect(await inOrder(`DESCRIBE ${t}`)).toEqual([
      ['b', 'int', 'two'],
      ['a', 'int', 'one'],
    ]);
    expect(await rows(`SELECT * FROM ${t}`)).toEqual([[null, 1]]);
    expect(await inOrder(`DESCRIBE FORMATTED ${t}`)).toContainEqual(['Comment', 'all', '']);
    expect(Object.entries(await propertiesOf(t)).filter(([key]) => !key.startsWith('delta.'))).toEqual([
      ['team', 'fleet'],
    ]);
    await fails(`ALTER TABLE ${t} ALTER b SET NOT NULL`, 'NOT_NULL_ASSERT_VIOLATION', '`b`');
    await expect(run(`INSERT INTO ${t} VALUES (1, NULL)`)).rejects.toThrow(/NOT NULL/);
    expect(filesOf(t)).toEqual(before);
    await run(`ALTER TABLE ${t} ALTER a DROP NOT NULL`, `INSERT INTO ${t} VALUES (1, NULL)`);
    await run(`COMMENT ON TABLE ${t} IS NULL`, `COMMENT ON COLUMN ${t}.a IS NULL`);
    expect(JSON.stringify(await inOrder(`DESCRIBE FORMATTED ${t}`))).not.toMatch(/"all"|"one"/);
  });

  test('DROP PARTITION takes all that it names or none', async () => {
    const t = await table(
      'id INT, y INT, r STRING',
      `${using} PARTITIONED BY (y, r)`,
      "(1, 1, 'a'), (2, 1, 'b'), (3, 2, NULL), (4, 2, 'a')",
    );
    await fails(`ALTER TABLE ${t} DROP PARTITION (y = 1), PARTITION (y = 9)`, 'PARTITIONS_NOT_FOUND', 'y=9');
    await fails(`ALTER TABLE ${t} DROP PARTITION (y)`, 'INVALID_SQL_SYNTAX');
    await fails(`ALTER TABLE ${t} DROP PARTITION (id = 1)`, 'PARTITIONS_NOT_FOUND');
    await run(`ALTER TABLE ${t} DROP IF EXISTS PARTITION (y = '1'), PARTITION (y = 9), PARTITION (r = NULL, y = 2)`);
    expect(await rows(`SELECT id FROM ${t}`)).toEqual([[4]]);
    await run(`RESTORE ${t} TO VERSION AS OF 1`);
    expect(await rows(`SELECT count(*) FROM ${t}`)).toEqual([['4']]);
  });

  test('a change that cannot be made changes nothing', async () => {
    const t = await table(
      'a BIGINT, s STRUCT<x: INT>, l ARRAY<INT>, p INT',
      `${using} PARTITIONED BY (p)`,
      '(1, struct(1), array(1), 1)',
    );
    for (const [change, code] of [
      ['ALTER COLUMN a TYPE INT', 'NOT_SUPPORTED_CHANGE_COLUMN'],
      ['ALTER COLUMN a TYPE DOUBLE', 'NOT_SUPPORTED_CHANGE_COLUMN'],
      ['ALTER COLUMN a TYPE STRING', 'NOT_SUPPORTED_CHANGE_COLUMN'],
      ['ALTER COLUMN a TYPE DECIMAL(20,1)', 'NOT_SUPPORTED_CHANGE_COLUMN'],
      ['ALTER COLUMN l TYPE ARRAY<BIGINT>', 'NOT_SUPPORTED_CHANGE_COLUMN'],
      ['RENAME COLUMN a TO S', 'COLUMN_ALREADY_EXISTS'],
      ['RENAME COLUMN nope TO b', 'UNRESOLVED_COLUMN'],
      ['RENAME COLUMN l.element TO b', 'INVALID_FIELD_NAME'],
      ['DROP COLUMNS (a, nope)', 'UNRESOLVED_COLUMN'],
      ['DROP COLUMN p', 'UNSUPPORTED_FEATURE'],
      ['DROP COLUMN s.x', 'EMPTY_SCHEMA_NOT_SUPPORTED_FOR_DATASOURCE'],
      ['DROP COLUMNS (a, s, l)', 'ALL_PARTITION_COLUMNS_NOT_ALLOWED'],
      ["ALTER COLUMN s.x COMMENT 'no'", 'UNSUPPORTED_FEATURE'],
      ['ALTER COLUMN a SET DEFAULT 1', 'UNSUPPORTED_FEATURE'],
      ["SET TBLPROPERTIES ('unshuffle.sortBy' = 'a')", 'INVALID_PROPERTY_KEY'],
      ["UNSET TBLPROPERTIES ('unshuffle.sortBy')", 'INVALID_PROPERTY_KEY'],
      ["UNSET TBLPROPERTIES ('delta.enableInCommitTimestamps')", 'UNSUPPORTED_FEATURE'],
    ])
      await fails(`ALTER TABLE ${t} ${change}`, code);
    expect((await detail(t)).version).toBe(1n);
  });

  test('RENAME TO moves the table with its history, and frees its name', async () => {
    const [t, other] = [await table('a INT', using, '(1)'), await table('b STRING', using, "('x')")];
    await fails(`ALTER TABLE ${t} RENAME TO ${other}`, 'TABLE_OR_VIEW_ALREADY_EXISTS');
    await run(`ALTER TABLE ${t} RENAME TO ${t}_Old`, `ALTER TABLE ${other} RENAME TO default.${t}`);
    expect(await rows(`SELECT * FROM ${t}`)).toEqual([['x']]);
    await run(`INSERT INTO ${t}_old VALUES (2)`);
    expect(await rows(`SELECT * FROM ${t}_old VERSION AS OF 1`)).toEqual([[1]]);
    await fails(`SELECT * FROM ${other}`, 'TABLE_OR_VIEW_NOT_FOUND');
    await fails(`ALTER TABLE ${other} RENAME TO anything`, 'TABLE_OR_VIEW_NOT_FOUND');
    await run(`DROP TABLE ${t}_old`);
    expect([other, `${t}_old`].filter((name) => existsSync(join(warehouse, name)))).toEqual([]);
  });

  test('CREATE TABLE LIKE copies the columns, layout and options, and no rows', async () => {
    const t = await table(
      "a INT NOT NULL COMMENT 'c', v VARCHAR(2), p INT",
      `${using} PARTITIONED BY (p) OPTIONS (compression 'zstd')`,
      "(1, 'x', 1)",
    );
    await run(`CREATE TABLE ${t}_copy LIKE ${t}`, `CREATE TABLE IF NOT EXISTS ${t} LIKE ${t}_copy`);
    await fails(`CREATE TABLE ${t} LIKE ${t}_copy`, 'TABLE_OR_VIEW_ALREADY_EXISTS');
    const statement = async (name) =>
      (await inOrder(`SHOW CREATE TABLE ${name}`))[0][0]
        .replace(name, '')
        .split(/[,)]?\n/)
        .sort();
    expect(await statement(`${t}_copy`)).toEqual(await statement(t));
    expect(await rows(`SELECT * FROM ${t}_copy`)).toEqual([]);
    await expect(run(`INSERT INTO ${t}_copy VALUES (1, 'long', 1)`)).rejects.toThrow(/2/);
  });

  test('mergeSchema adds fields inside structs, and matches them by name', async () => {
    const t = await table(
      's STRUCT<a: INT, b: INT>, l ARRAY<STRUCT<a: INT>>, m MAP<INT, STRUCT<a: INT>>',
      using,
      '(struct(1, 2), array(struct(3)), map(4, struct(5)))',
    );
    const { write } = spark.sql(
      `SELECT named_struct('n', 'x', 'B', 6) AS s, array(named_struct('n', 7, 'a', 8)) AS l, map(9, named_struct('n', 0)) AS m`,
    );
    await fails(write.mode('append').saveAsTable(t), 'INCOMPATIBLE_DATA_FOR_TABLE');
    await write.mode('append').option('mergeSchema', true).saveAsTable(t);
    expect(await inOrder(`SELECT * FROM ${t} ORDER BY s.b`)).toEqual([
      [[1, 2, null], [[3, null]], [[4, [5, null]]]],
      [[null, 6, 'x'], [[8, 7]], [[9, [null, 0]]]],
    ]);
  });
});

describe('a Parquet table', () => {
  const BUCKETS = 'USING parquet CLUSTERED BY (k) SORTED BY (k) INTO 4 BUCKETS';

  test('has the same columns in every file, and is rebucketed when its key is widened', async () => {
    await run(
      `CREATE TABLE narrow ${BUCKETS} AS SELECT CAST(id AS INT) AS k, id AS old, id AS gone FROM range(100)`,
      `CREATE TABLE wide ${BUCKETS} AS SELECT id AS k FROM range(100)`,
      'ALTER TABLE narrow ALTER COLUMN k TYPE BIGINT',
      'ALTER TABLE narrow RENAME COLUMN old TO v',
      'ALTER TABLE narrow RENAME COLUMN k TO id',
      'ALTER TABLE narrow DROP COLUMN gone',
    );
    await fails('ALTER TABLE narrow DROP COLUMN id', 'UNSUPPORTED_FEATURE', 'bucketed');
    const stored = filesOf('narrow').map((path) => {
      const { children } = parquetSchema(
        parquetMetadata(new Uint8Array(readFileSync(join(warehouse, 'narrow', path))).buffer),
      );
      return children.map(({ element }) => `${element.name} ${element.type}`).join();
    });
    expect(stored).toEqual(Array(4).fill('id INT64,v INT64'));
    const joined = 'SELECT /*+ MERGE(wide) */ id FROM narrow JOIN wide ON id = k';
    expect((await inOrder(`EXPLAIN ${joined}`))[0][0]).not.toContain('Exchange');
    expect(await rows(joined)).toHaveLength(100);
    expect(await rows('SELECT v FROM narrow WHERE id = 77')).toEqual([['77']]);
  });

  test('keeps its partition columns last', async () => {
    const t = await table('a INT, p INT', 'PARTITIONED BY (p)');
    await fails(`ALTER TABLE ${t} ALTER COLUMN p FIRST`, 'UNSUPPORTED_FEATURE', 'come last');
    await run(`ALTER TABLE ${t} ADD COLUMNS (b INT FIRST, c INT)`, `ALTER TABLE ${t} RENAME COLUMN p TO q`);
    expect(await columnsOf(t)).toEqual(['b int', 'a int', 'c int', 'q int']);
  });

  test('over a folder is renamed without it, and never loses columns that it does not declare', async () => {
    const path = join(folder, 'theirs');
    await run('CREATE TABLE maker AS SELECT 1 AS a, 2 AS b, 3 AS hidden');
    mkdirSync(path);
    writeFileSync(join(path, 'part.parquet'), readFileSync(join(warehouse, 'maker', filesOf('maker')[0])));
    await run(
      `CREATE TABLE theirs (a INT, b INT) LOCATION '${path}' TBLPROPERTIES (x = 1, y = 2)`,
      'ALTER TABLE theirs RENAME TO ours',
    );
    await fails('ALTER TABLE ours DROP COLUMN b', 'UNDECLARED_COLUMNS');
    await run('ALTER TABLE ours SET TBLPROPERTIES (x = 3)', 'ALTER TABLE ours UNSET TBLPROPERTIES (y)');
    expect(await propertiesOf('ours')).toEqual({ x: '3' });
    await fails('SELECT * FROM theirs', 'TABLE_OR_VIEW_NOT_FOUND');
    await run('DROP TABLE ours');
    expect(dataFiles(path)).toEqual(['part.parquet']);
  });

  test("is not renamed onto someone's files, or into another database", async () => {
    const t = await table('a INT', '', '(1)');
    mkdirSync(join(warehouse, 'notes'));
    writeFileSync(join(warehouse, 'notes', 'todo.txt'), '');
    await fails(`ALTER TABLE ${t} RENAME TO notes`, 'LOCATION_ALREADY_EXISTS');
    await run('CREATE DATABASE db', 'CREATE TABLE db.one AS SELECT 1 AS a', 'ALTER TABLE db.one RENAME TO two');
    await fails(`ALTER TABLE ${t} RENAME TO db.three`, 'UNSUPPORTED_FEATURE');
    expect(await rows(`SELECT * FROM ${t} UNION ALL SELECT * FROM db.two`)).toEqual([[1], [1]]);
  });
});

describe('a Delta table', () => {
  const entryPath = (name, version) => join(warehouse, name, '_delta_log', `${String(version).padStart(20, '0')}.json`);
  const actionsOf = (name, version) =>
    Object.assign(
      {},
      ...readFileSync(entryPath(name, version), 'utf8')
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line)),
    );

  test('takes on column mapping and type widening without a rewrite, as the protocol records them', async () => {
    const t = await table(
      'a INT, s STRUCT<m: MAP<INT, ARRAY<FLOAT>>>',
      'USING delta',
      '(1, struct(map(2, array(0.5))))',
    );
    const before = filesOf(t);
    await run(
      `ALTER TABLE ${t} SET ${FEATURES}`,
      `ALTER TABLE ${t} RENAME COLUMN a TO \`a b\``,
      `ALTER TABLE ${t} ALTER COLUMN s.m.value.element TYPE DOUBLE`,
    );
    expect(filesOf(t)).toEqual(before);
    expect(await rows(`SELECT * FROM ${t}`)).toEqual([[1, [[[2, [0.5]]]]]]);
    expect(actionsOf(t, 2).protocol.readerFeatures).toEqual(['columnMapping', 'typeWidening']);
    const [a, s] = JSON.parse(actionsOf(t, 4).metaData.schemaString).fields;
    expect(a.metadata).toEqual({ 'delta.columnMapping.id': 1, 'delta.columnMapping.physicalName': 'a' });
    expect(s.type.fields[0].metadata['delta.typeChanges']).toEqual([
      { fromType: 'float', toType: 'double', fieldPath: 'value.element' },
    ]);
    await fails(`ALTER TABLE ${t} UNSET TBLPROPERTIES ('delta.columnMapping.mode')`, 'UNSUPPORTED_FEATURE');
    await fails(`ALTER TABLE ${t} SET TBLPROPERTIES ('delta.columnMapping.maxColumnId' = 1)`, 'UNSUPPORTED_FEATURE');
  });

  test('keeps a column that a constraint uses, and its rows while it is append-only', async () => {
    const t = await table('a INT, b INT, c INT', "USING delta TBLPROPERTIES ('delta.appendOnly' = true)", '(1, 2, 3)');
    await fails(`ALTER TABLE ${t} DROP COLUMN c`, 'DELTA_CANNOT_MODIFY_APPEND_ONLY');
    await run(
      `ALTER TABLE ${t} UNSET TBLPROPERTIES ('delta.appendOnly')`,
      `ALTER TABLE ${t} DROP COLUMN c`,
      `ALTER TABLE ${t} SET ${FEATURES}`,
    );
    const { metaData } = actionsOf(t, 4);
    metaData.configuration['delta.constraints.positive'] = '`A` > 0';
    writeFileSync(entryPath(t, 5), JSON.stringify({ metaData }));
    for (const change of ['RENAME COLUMN a TO z', 'DROP COLUMN a', 'ALTER COLUMN a TYPE BIGINT'])
      await fails(`ALTER TABLE ${t} ${change}`, 'DELTA_CONSTRAINT_DEPENDENT_COLUMN_CHANGE', 'positive');
    await run(`ALTER TABLE ${t} DROP COLUMN b`);
    expect(await rows(`SELECT * FROM ${t}`)).toEqual([[1]]);
  });
});
