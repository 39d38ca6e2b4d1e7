import { cpSync, existsSync, readdirSync, readFileSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openSession, tempFolder } from '../support/session.js';
import { scripting } from './script.js';

async function open(warehouse = join(tempFolder(), 'warehouse')) {
  const spark = await openSession({ warehouse });
  return { spark, warehouse, ...scripting(spark) };
}

test('looking makes no warehouse', async () => {
  const { warehouse, rows, fails } = await open();
  expect([await rows('SHOW TABLES'), await rows('SHOW DATABASES')]).toEqual([[], [['default']]]);
  await fails('SELECT * FROM nothing', 'TABLE_OR_VIEW_NOT_FOUND');
  await fails(`SELECT * FROM parquet.\`${warehouse}/nothing\``, 'PATH_NOT_FOUND');
  expect(existsSync(warehouse)).toBe(false);
});

test('a warehouse can be moved', async () => {
  const { warehouse, run } = await open();
  await run(
    'CREATE DATABASE Fleet',
    'CREATE TABLE fleet.Cars AS SELECT 1 AS id',
    `CREATE TABLE placed LOCATION '${warehouse}/some/where' AS SELECT 2 AS id`,
    'USE fleet',
    'CREATE VIEW default.both (n) AS SELECT * FROM cars UNION ALL SELECT * FROM spark_catalog.default.placed',
  );
  expect(existsSync(join(warehouse, 'fleet.db/cars'))).toBe(true);
  renameSync(warehouse, `${warehouse}-moved`);
  const moved = await open(`${warehouse}-moved`);
  expect(await moved.rows('SELECT n FROM `both`')).toEqual([[1], [2]]);
});

test('a folder with a log is a table, and a table stays one without its log', async () => {
  const { warehouse, run, rows } = await open();
  await run('CREATE TABLE a AS SELECT 1 AS id');
  cpSync(join(warehouse, 'a'), join(warehouse, 'b'), { recursive: true });
  rmSync(join(warehouse, 'a/_unshuffle'), { recursive: true });
  expect(await rows('SHOW TABLES')).toEqual([
    ['default', 'a', false],
    ['default', 'b', false],
  ]);
  expect(await rows('SELECT * FROM a UNION ALL SELECT * FROM b')).toEqual([[1], [1]]);
  rmSync(join(warehouse, 'a'), { recursive: true });
  await run('CREATE TABLE a AS SELECT 2 AS id');
  expect(await rows('SELECT * FROM a')).toEqual([[2]]);
});

test.each(['`../up`', '`a/b`', '`..`', '`a b`', '_unshuffle'])('%s names no table or database', async (name) => {
  const { warehouse, fails } = await open();
  await fails(`CREATE TABLE ${name} AS SELECT 1 AS id`, 'INVALID_SCHEMA_OR_RELATION_NAME');
  await fails(`CREATE DATABASE ${name}`, 'INVALID_SCHEMA_OR_RELATION_NAME');
  await fails(`CREATE TABLE ${name}.t AS SELECT 1 AS id`, 'SCHEMA_NOT_FOUND');
  await fails(`DROP TABLE ${name}`, 'TABLE_OR_VIEW_NOT_FOUND');
  expect(readdirSync(join(warehouse, '..'))).toEqual([]);
});

test('DROP removes only what is table data', async () => {
  const { warehouse, run, rows, fails } = await open();
  await run('CREATE TABLE t PARTITIONED BY (p) AS SELECT 1 AS id, 2 AS p', 'INSERT OVERWRITE t VALUES (3, 4)');
  writeFileSync(join(warehouse, 't/_notes.txt'), 'mine');
  await run('DROP TABLE t', 'DROP TABLE IF EXISTS t');
  expect(readdirSync(join(warehouse, 't'))).toEqual(['_notes.txt']);
  await fails('DROP TABLE t', 'TABLE_OR_VIEW_NOT_FOUND');

  await run(`CREATE TABLE here LOCATION '${warehouse}/here' AS SELECT 5 AS id`, 'DROP TABLE here');
  expect(await rows('SHOW TABLES')).toEqual([]);
  await run(`CREATE TABLE here LOCATION '${warehouse}/here'`);
  expect(await rows('SELECT * FROM here')).toEqual([[5]]);
});

test('DROP deletes a link to a table or a partition, and not what it leads to', async () => {
  const { spark, warehouse, run, rows } = await open();
  const elsewhere = join(tempFolder(), 'elsewhere');
  await spark.sql('SELECT 1 AS id, 1 AS p').write.partitionBy('p').parquet(elsewhere);
  await run('CREATE TABLE t PARTITIONED BY (p) AS SELECT 2 AS id, 2 AS p');
  symlinkSync(elsewhere, join(warehouse, 'linked'));
  symlinkSync(join(elsewhere, 'p=1'), join(warehouse, 't/p=1'));
  await run('DROP TABLE linked', 'DROP TABLE t');
  expect(await rows('SHOW TABLES')).toEqual([]);
  expect(await spark.read.parquet(elsewhere).collect()).toEqual([{ id: 1, p: 1 }]);
});

test('a DROP that was cut short hides the table, and the next CREATE finishes it', async () => {
  const { warehouse, run, rows, fails } = await open();
  await run('CREATE TABLE t AS SELECT 1 AS id');
  const entry = { formatVersion: 1, kind: 'dropped', deleting: true };
  writeFileSync(join(warehouse, '_unshuffle-catalog/default/t.json'), JSON.stringify(entry));
  await fails('SELECT * FROM t', 'TABLE_OR_VIEW_NOT_FOUND');
  await run('CREATE TABLE t AS SELECT 2 AS id');
  expect(await rows('SELECT * FROM t')).toEqual([[2]]);
});

test('an entry that is newer or damaged is refused clearly, and spoils no other name', async () => {
  const { warehouse, run, rows, fails } = await open();
  await run('CREATE VIEW v AS SELECT 1 AS id', 'CREATE VIEW other AS SELECT 2 AS id');
  const path = join(warehouse, '_unshuffle-catalog/default/v.json');
  writeFileSync(path, readFileSync(path, 'utf8').replace(/"formatVersion": \d/, '"formatVersion": 3'));
  await fails('SELECT * FROM v', 'UNSUPPORTED_TABLE_VERSION', 'Upgrade');
  writeFileSync(path, '{');
  await fails('SELECT * FROM v', 'CATALOG_DAMAGED', path);
  await fails('SELECT * FROM othre', 'TABLE_OR_VIEW_NOT_FOUND', '`other`');
  expect(await rows('SELECT * FROM other')).toEqual([[2]]);
});

test('of sessions that race for a name, one wins', async () => {
  const { warehouse, rows } = await open();
  const sessions = await Promise.all([0, 1, 2].map(() => open(warehouse)));
  const outcomes = await Promise.allSettled(sessions.map(({ run }, id) => run(`CREATE TABLE t AS SELECT ${id} AS id`)));
  const codes = outcomes.map((outcome) => outcome.reason?.code);
  expect(codes.filter(Boolean)).toEqual(['TABLE_OR_VIEW_ALREADY_EXISTS', 'TABLE_OR_VIEW_ALREADY_EXISTS']);
  expect(await rows('SELECT * FROM t')).toEqual([[codes.indexOf(undefined)]]);
});

test('databases', async () => {
  const { warehouse, run, rows, fails } = await open();
  await fails('USE fleet', 'SCHEMA_NOT_FOUND');
  await run('CREATE DATABASE fleet', 'CREATE DATABASE IF NOT EXISTS fleet', 'USE fleet', 'CREATE TABLE t (id INT)');
  await fails('CREATE DATABASE FLEET', 'SCHEMA_ALREADY_EXISTS');
  expect(await rows('SELECT current_database()')).toEqual([['fleet']]);
  expect([await rows('SHOW TABLES'), await rows('SHOW TABLES IN default')]).toEqual([[['fleet', 't', false]], []]);
  await fails('DROP DATABASE fleet', 'SCHEMA_NOT_EMPTY');
  await run('USE default', 'DROP DATABASE fleet CASCADE', 'DROP DATABASE IF EXISTS fleet');
  expect([await rows('SHOW DATABASES'), existsSync(join(warehouse, 'fleet.db'))]).toEqual([[['default']], false]);
});

test('a temporary view hides a table, but not from a lasting view', async () => {
  const { run, rows, fails } = await open();
  await run(
    'CREATE TABLE t AS SELECT 1 AS id',
    'CREATE VIEW lasting AS SELECT * FROM t',
    'CREATE TEMP VIEW T AS SELECT 2 AS id',
  );
  expect([await rows('SELECT * FROM t'), await rows('SELECT * FROM lasting')]).toEqual([[[2]], [[1]]]);
  await fails('CREATE TEMP VIEW t AS SELECT 3', 'TEMP_TABLE_OR_VIEW_ALREADY_EXISTS');
  await fails('CREATE VIEW other AS SELECT * FROM t', 'INVALID_TEMP_OBJ_REFERENCE');
  await fails('CREATE VIEW other (a, b) AS SELECT 1', 'CREATE_VIEW_COLUMN_ARITY_MISMATCH');
  await fails('INSERT INTO lasting VALUES (1)', 'EXPECT_TABLE_NOT_VIEW');
  await fails('DROP TABLE lasting', 'WRONG_COMMAND_FOR_OBJECT_TYPE');
  await fails('CREATE OR REPLACE VIEW default.t AS SELECT 1 AS id', 'EXPECT_VIEW_NOT_TABLE');
  await run('DROP VIEW t', 'DROP VIEW lasting');
  expect(await rows('SHOW TABLES')).toEqual([['default', 't', false]]);
});

test('a view cannot read itself, but a DataFrame may take the name of the view that it reads', async () => {
  const { spark, run, rows, fails } = await open();
  await run(
    'CREATE VIEW a AS SELECT 1 AS id',
    'CREATE VIEW b AS SELECT * FROM a',
    'CREATE TEMP VIEW v AS SELECT 1 AS id',
  );
  await fails('CREATE OR REPLACE VIEW a AS SELECT * FROM b', 'RECURSIVE_VIEW');
  await fails('CREATE OR REPLACE TEMP VIEW v AS SELECT * FROM v', 'RECURSIVE_VIEW');
  await spark.table('v').selectExpr('id + 1 AS id').createOrReplaceTempView('v');
  await spark.sql('SELECT id * 10 AS id FROM v').createOrReplaceTempView('v');
  expect(await rows('SELECT * FROM v')).toEqual([[20]]);
});

test('a temporary view keeps its parameters, and a lasting one may have none', async () => {
  const { spark } = await open();
  await spark.execute('CREATE TEMP VIEW v AS SELECT :a AS a', { a: 7 });
  expect(await spark.execute('SELECT a, :a AS b FROM v', { a: 8 })).toEqual([{ a: 7, b: 8 }]);
  await expect(spark.execute('CREATE VIEW w AS SELECT :a AS a', { a: 7 })).rejects.toMatchObject({
    code: 'UNBOUND_SQL_PARAMETER',
  });
});

test('dropping a database leaves the files of a LOCATION inside its folder', async () => {
  const { spark, warehouse } = await open();
  const location = join(warehouse, 'db.db', 'kept');
  await spark.execute('CREATE DATABASE db');
  await spark.execute(`CREATE TABLE db.outside USING parquet LOCATION '${location}' AS SELECT 1 AS a`);
  await spark.execute('CREATE TABLE db.own USING parquet AS SELECT 2 AS a');
  await spark.execute('DROP DATABASE db CASCADE');
  expect(await spark.read.parquet(location).collect()).toEqual([{ a: 1 }]);
  expect(existsSync(join(warehouse, 'db.db', 'own'))).toBe(false);
});
