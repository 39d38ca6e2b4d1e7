// Every setting, option, property and clause is obeyed or refused.
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Session } from 'unshuffle';
import { describe, expect, onTestFinished, test } from 'vitest';
import { dataFiles } from '../support/files.js';
import { openSession, sharedSession } from '../support/session.js';
import { scripting } from './script.js';

const MODE = 'spark.sql.sources.partitionOverwriteMode';

const { spark, folder, warehouse } = await sharedSession();
const { run, rows, inOrder, detail, fails } = scripting(spark);
const one = (items) => spark.sql(`SELECT ${items}`).write;
const TWO_DAYS = 'AS SELECT * FROM VALUES (1, 1), (2, 2) t(id, p)';
const statementOf = async (table) => (await spark.execute(`SHOW CREATE TABLE ${table}`))[0].createtab_stmt;

function overwriteDynamically() {
  spark.conf.set(MODE, 'dynamic');
  onTestFinished(() => spark.conf.unset(MODE));
}

describe('a setting', () => {
  test.each([
    ['spark.sql.sources.partitionOverWriteMode', MODE],
    ['spark.sql.source.partitionOverwriteMode', MODE],
    ['spark.sql.partitionOverwriteMode', MODE],
    ['partitionOverwriteMode', MODE],
    ['spark.sql.session.timezone', 'spark.sql.session.timeZone'],
    ['spark.sql.ansi.enable', 'spark.sql.ansi.enabled'],
    ['unshufle.kernel.enabled', 'unshuffle.kernel.enabled'],
    ['unshuffle.kernel', 'unshuffle.kernel.enabled'],
    ['unshuffle.write.mostFilesAllowed', 'unshuffle.write.maxFiles'],
  ])('%s is refused with the right name at every entry point', async (key, meant) => {
    await fails(`SET ${key}=dynamic`, 'UNKNOWN_SETTING', meant);
    await fails(`RESET ${key}`, 'UNKNOWN_SETTING', meant);
    await fails(Session.open({ warehouse, conf: { [key]: 'dynamic' } }), 'UNKNOWN_SETTING', meant);
    expect(() => spark.conf.set(key, 'dynamic')).toThrow(meant);
    expect(spark.conf.getAll()).toEqual({});
  });

  test.each([
    'spark.sql.function.eltOutputAsString=true',
    'spark.sql.optimizer.decorrelateSubqueryLegacyIncorrectCountHandling.enabled=true',
    'spark.sql.optimizer.decorrelateExistsSubqueryLegacyIncorrectCountHandling.enabled=true',
    'spark.sql.chunkBase64String.enabled=false',
    'spark.sql.jsonGenerator.ignoreNullFields=false',
    'spark.sql.parquet.fieldId.read.enabled=true',
    'spark.sql.warehouse.dir=elsewhere',
    'spark.databricks.delta.write.txnAppId=loader',
  ])('%s would change answers, and is refused', (pair) => fails(`SET ${pair}`, 'UNSUPPORTED_SETTING'));

  test('is not silently left out of SQL that names it', async () => {
    const { run, rows, fails } = scripting(await openSession({ conf: { day: '2026-03-14' } }));
    await fails(`SELECT '\${day}'`, 'UNSUPPORTED_FEATURE', 'parameter');
    await run('SET spark.sql.variable.substitute=false');
    expect(await rows(`SELECT '\${day}'`)).toEqual([[`\${day}`]]);
  });

  test('a refusal does not repeat a secret', async () => {
    const error = await spark.execute('SET spark.hadoop.fs.s3a.secret.key=hunter2').catch((thrown) => thrown);
    expect(error.message).toMatch(/AWS_SECRET_ACCESS_KEY/);
    expect(error.message).not.toMatch(/hunter2/);
  });

  test("tuning keys, the user's own, and the value that we implement are stored", async () => {
    const conf = {
      'spark.sql.files.maxPartitionBytes': '64MB',
      'spark.sql.adaptive.autoBroadcastJoinThreshold': '1MB',
      'spark.sql.legacy.bucketedTableScan.outputOrdering': 'true',
      'spark.sql.function.eltOutputAsString': 'FALSE',
      'spark.app.name': 'loader',
      'my.job.day': '2026-03-14',
      partitions: '4',
    };
    expect((await openSession({ conf })).conf.getAll()).toEqual(conf);
  });
});

describe.each(['parquet', 'delta'])('in %s', (format) => {
  const create = async (name, clauses) => {
    await run(`CREATE TABLE ${name}_${format} ${clauses.replace('USING', `USING ${format}`)}`);
    return `${name}_${format}`;
  };

  test('a dynamic overwrite cannot partition a table that has no partitions', async () => {
    const table = await create('flat', `USING ${TWO_DAYS}`);
    const writer = one('3 AS id, 2 AS p').mode('overwrite').partitionBy('p');
    const asked = writer.option('partitionOverwriteMode', 'dynamic');
    await fails(asked.saveAsTable(table), 'TABLE_LAYOUT_MISMATCH', 'static');
    await fails(asked.save(join(warehouse, table)), 'TABLE_LAYOUT_MISMATCH');
    overwriteDynamically();
    await fails(writer.saveAsTable(table), 'TABLE_LAYOUT_MISMATCH');
    expect(await detail(table)).toMatchObject({ version: 0n, numRows: 2n });
  });

  test("saveAsTable obeys the session's dynamic mode, unless an option says static", async () => {
    const table = await create('by_setting', `USING PARTITIONED BY (p) ${TWO_DAYS}`);
    overwriteDynamically();
    const writer = one('3 AS id, 2 AS p').mode('overwrite');
    await writer.saveAsTable(table);
    expect(await rows(`SELECT id FROM ${table}`)).toEqual([[1], [3]]);
    await fails(writer.option('overwriteSchema', true).saveAsTable(table), 'INVALID_OPTIONS', 'overwriteSchema');
    await writer.option('partitionOverwriteMode', 'static').saveAsTable(table);
    expect(await rows(`SELECT id FROM ${table}`)).toEqual([[3]]);
  });

  test("a table's OPTIONS hold for every later write, in any session", async () => {
    const options = "OPTIONS (partitionOverwriteMode 'dynamic', compression 'zstd')";
    const table = await create('by_options', `USING ${options} PARTITIONED BY (p) ${TWO_DAYS}`);
    const other = await openSession({ warehouse });
    const day = (p) => other.sql(`SELECT ${p * 10} AS id, ${p} AS p`).write.mode('overwrite');
    await other.execute(`INSERT OVERWRITE ${table} VALUES (20, 2)`);
    await day(3).saveAsTable(table);
    await day(4).insertInto(table);
    await day(5).save(join(warehouse, table));
    await run(`INSERT INTO ${table} VALUES (51, 5)`, `OPTIMIZE ${table}`);
    expect((await inOrder(`SELECT id FROM ${table} ORDER BY id`)).flat()).toEqual([1, 20, 30, 40, 50, 51]);
    expect(dataFiles(join(warehouse, table)).filter((path) => !path.includes('.zstd.'))).toEqual([]);
    expect(await statementOf(table)).toContain("'partitionoverwritemode' = 'dynamic'");
  });

  test('a write with txnAppId and txnVersion happens once', async () => {
    const table = `once_${format}`;
    const write = (session, txnAppId, txnVersion) =>
      session.range(1).write.format(format).mode('append').options({ txnAppId, txnVersion }).saveAsTable(table);
    for (const version of [5, 5, 4]) await write(spark, 'loader', version);
    expect(await detail(table)).toMatchObject({ version: 0n, numRows: 1n });
    const other = await openSession({ warehouse });
    await Promise.all([write(spark, 'loader', 6), write(other, 'loader', 6), write(other, 'constructor', 6)]);
    expect(await spark.table(table).count()).toBe(3);
    await run(`OPTIMIZE ${table}`, `RESTORE TABLE ${table} TO VERSION AS OF 0`);
    await write(await openSession({ warehouse }), 'loader', 6);
    expect(await spark.table(table).count()).toBe(1);
    await fails(write(spark, 'loader', undefined), 'INVALID_OPTIONS', 'go together');
    await fails(write(spark, 'loader', 'soon'), 'INVALID_OPTIONS', 'whole number');
  });

  test('NOT NULL is enforced on every write, and never inferred', async () => {
    const table = await create('required', '(id INT NOT NULL, tags ARRAY<INT> NOT NULL, note STRING) USING');
    await run(`INSERT INTO ${table} VALUES (1, array(NULL), NULL)`);
    const refused = (work) => expect(work).rejects.toThrow(/is NOT NULL/);
    await refused(spark.execute(`INSERT INTO ${table} VALUES (2, array(), 'a'), (NULL, array(), 'b')`));
    await refused(spark.execute(`INSERT OVERWRITE ${table} (id) VALUES (2)`));
    await refused(one("int(NULL) AS id, array(1) AS tags, '' AS note").mode('overwrite').saveAsTable(table));
    await fails(`ALTER TABLE ${table} ADD COLUMNS (more INT NOT NULL)`, 'UNSUPPORTED_FEATURE', 'has rows');
    expect(await rows(`SELECT id FROM ${table}`)).toEqual([[1]]);
    expect(await statementOf(table)).toContain('id INT NOT NULL');
    await run(
      `CREATE OR REPLACE TABLE ${table} USING ${format} AS SELECT * FROM ${table}`,
      `INSERT INTO ${table} (note) VALUES ('a')`,
    );
    expect(await spark.table(table).count()).toBe(2);
  });

  test('comments are kept', async () => {
    const table = await create('noted', "(id INT COMMENT 'the key') USING COMMENT 'All rides'");
    await run(`ALTER TABLE ${table} ADD COLUMNS (fare INT COMMENT 'in cents')`);
    await one('1 AS id, 2 AS fare').mode('overwrite').saveAsTable(table);
    const described = await scripting(await openSession({ warehouse })).inOrder(`DESCRIBE EXTENDED ${table}`);
    expect(described.slice(0, 2)).toEqual([
      ['id', 'int', 'the key'],
      ['fare', 'int', 'in cents'],
    ]);
    expect(described).toContainEqual(['Comment', 'All rides', '']);
    expect(await inOrder(`DESCRIBE ${table} fare`)).toContainEqual(['comment', 'in cents']);
    expect(await statementOf(table)).toMatch(/id INT COMMENT 'the key'.*COMMENT 'All rides'/s);
    expect((await spark.table(table).schema())[0]).toEqual({ name: 'id', type: { kind: 'int' } });
  });

  test("a reader's options are judged alike on a table and on its path", async () => {
    const table = await create('read', `USING ${TWO_DAYS}`);
    const reads = (options) => {
      const reader = spark.read.options(options);
      return [() => reader.table(table).count(), () => reader.format(format).load(join(warehouse, table)).count()];
    };
    for (const read of reads({ versionAsOff: 0 })) await fails(read(), 'INVALID_OPTIONS', 'Did you mean versionAsOf?');
    for (const options of [{ readChangeFeed: true }, { basePath: '.' }, { header: true }, { colour: 'red' }])
      for (const read of reads(options)) await fails(read(), 'UNSUPPORTED_FEATURE', Object.keys(options)[0]);
    for (const read of reads({ mergeSchema: true, readChangeFeed: false, versionAsOf: 0 }))
      expect(await read()).toBe(2);
    for (const read of reads({ versionAsOf: 0, timestampAsOf: '2026-03-14' }))
      await expect(async () => read()).rejects.toThrow('either');
  });

  test('a write that has both -0.0 and 0.0 keeps them in their own partitions', async () => {
    const table = await create(
      'zeros',
      'USING PARTITIONED BY (p) AS SELECT * FROM VALUES (1, -0.0D), (2, 0.0D), (3, NULL) t(id, p)',
    );
    await run(`INSERT OVERWRITE ${table} PARTITION (p = 0.0) VALUES (4)`);
    expect(await rows(`SELECT id, string(p) FROM ${table}`)).toEqual([
      [1, '-0.0'],
      [3, null],
      [4, '0.0'],
    ]);
  });
});

describe('a writer', async () => {
  await run(`CREATE TABLE target ${TWO_DAYS}`);
  const writer = one('3 AS id, 3 AS p');

  test.each([
    ['a misspelt option', () => writer.option('txnAppID_', 'a').mode('append').saveAsTable('target'), 'txnAppId'],
    ["a setting's key", () => writer.option(MODE, 'dynamic').insertInto('target', true), 'partitionOverwriteMode'],
    ["a reader's option", () => writer.option('versionAsOf', 0).mode('append').saveAsTable('target'), 'versionAsOf'],
    ['a flag that is neither', () => writer.option('mergeSchema', 'yes').insertInto('target'), 'true or false'],
    ['an option that insertInto lacks', () => writer.insertInto('target', { mode: 'overwrite' }), '`mode`'],
    ['another format', () => writer.format('delta').insertInto('target'), 'is a parquet table'],
    ['the mode ignore', () => writer.mode('ignore').insertInto('target'), 'ignore'],
    ['two paths', () => writer.option('path', join(folder, 'a')).save(join(folder, 'b')), 'Two paths'],
    ['two separators', () => writer.csv(join(folder, 'c'), { sep: ';', delimiter: '|' }), 'one option'],
    ['txnAppId for CSV', () => writer.csv(join(folder, 'c'), { txnAppId: 'a', txnVersion: 1 }), 'txnAppId'],
  ])('refuses %s', async (_, write, words) => {
    await expect(write()).rejects.toThrow(words);
    expect(await detail('target')).toMatchObject({ version: 0n });
  });

  test('keeps the columns of a Parquet table if overwriteSchema is false', () =>
    fails(
      one('1 AS other').mode('overwrite').option('overwriteSchema', false).saveAsTable('target'),
      'INCOMPATIBLE_DATA_FOR_TABLE',
    ));

  test('does not replace every partition of a CSV folder in the dynamic mode', async () => {
    const path = join(folder, 'days');
    await spark.table('target').write.partitionBy('p').csv(path);
    await fails(writer.mode('overwrite').csv(path, { partitionOverwriteMode: 'dynamic' }), 'TABLE_LAYOUT_MISMATCH');
    expect(await spark.read.csv(path).count()).toBe(2);
  });
});

test.each([
  ["CREATE TABLE no (a INT) OPTIONS (partitionOverwrite 'dynamic')", 'partitionOverwriteMode'],
  ["CREATE TABLE no (a INT) OPTIONS (txnAppId 'a', txnVersion 1)", 'txnAppId'],
  ["CREATE TABLE no (a INT) OPTIONS (compression 'rar')", 'rar'],
  ["CREATE TABLE no (a INT) OPTIONS (compression 'zstd', COMPRESSION 'gzip')", 'twice'],
  ["CREATE TABLE no (a INT) OPTIONS (path 'a') LOCATION 'b'", 'Two paths'],
  ["CREATE TABLE no (a INT) TBLPROPERTIES (partitionOverwriteMode = 'dynamic')", 'OPTIONS'],
  ["CREATE TABLE no (a INT) TBLPROPERTIES ('delta.appendOnly' = true)", 'USING delta'],
  ["CREATE TABLE no (a INT) USING delta TBLPROPERTIES ('detla.appendOnly' = true)", 'delta.appendOnly'],
  ["CREATE TABLE no (a INT) TBLPROPERTIES ('unshuffle.sortBy' = 'a')", 'only by unshuffle'],
  ['CREATE TABLE no (a STRUCT<b INT NOT NULL>)', 'NOT NULL inside'],
  ['CREATE TABLE no (a ARRAY<VARCHAR(3)>)', 'VARCHAR inside'],
  ['CREATE EXTERNAL TABLE no (a INT)', 'LOCATION'],
  ['REPLACE TABLE no (a INT)', 'no table or view'],
  ['WITH no AS (SELECT 1) SELECT * FROM no VERSION AS OF 1', 'no versions'],
  ['EXPLAIN CODEGEN SELECT 1', 'CODEGEN'],
  ['EXPLAIN EXTENDED SELECT 1', 'EXTENDED'],
  ['EXPLAIN COST SELECT 1', 'COST'],
  ['SHOW COLUMNS FROM a.no IN b', 'Two databases'],
])('%s is refused', async (statement, words) => {
  await expect(spark.execute(statement)).rejects.toThrow(words);
  expect(await rows("SHOW TABLES LIKE 'no'")).toEqual([]);
});

describe('CREATE TABLE ... LOCATION', () => {
  test('refuses what the log contradicts', async () => {
    await run(`CREATE TABLE logged USING delta ${TWO_DAYS}`);
    const at = `LOCATION '${join(warehouse, 'logged')}'`;
    await fails(`CREATE TABLE no PARTITIONED BY (p) ${at}`, 'TABLE_LAYOUT_MISMATCH');
    await fails(`CREATE TABLE no (p INT, id INT) ${at}`, 'TABLE_SCHEMA_MISMATCH', 'order');
    await fails(`CREATE TABLE no (id INT NOT NULL, p INT) ${at}`, 'TABLE_SCHEMA_MISMATCH', 'NOT NULL');
    await fails(`CREATE TABLE no TBLPROPERTIES ('delta.appendOnly' = true) ${at}`, 'UNSUPPORTED_FEATURE');
  });

  test('keeps what it says of a folder with no log, through later writes', async () => {
    const path = join(folder, 'bare');
    await spark.sql('SELECT 1 AS id, string(NULL) AS note, 1 AS p').write.partitionBy('p').parquet(path);
    rmSync(join(path, '_unshuffle'), { recursive: true });
    const rest = `PARTITIONED BY (p INT) OPTIONS (partitionOverwriteMode 'dynamic') TBLPROPERTIES (owner = 'ops') LOCATION '${path}'`;
    await fails(`CREATE TABLE bare (id INT, note STRING NOT NULL) ${rest}`, 'NOT_NULL_ASSERT_VIOLATION');
    await run(`CREATE TABLE bare (id INT NOT NULL COMMENT 'the key', note STRING) ${rest}`);
    for (const p of [2, 3]) {
      await fails(`INSERT INTO bare VALUES (NULL, 'a', ${p})`, 'NOT_NULL_ASSERT_VIOLATION');
      await one(`${p} AS id, 'a' AS note, ${p} AS p`).mode('overwrite').saveAsTable('bare');
    }
    expect(await rows('SELECT id FROM bare')).toEqual([[1], [2], [3]]);
    expect(await statementOf('bare')).toMatch(/NOT NULL COMMENT 'the key'.*'owner' = 'ops'/s);
  });
});

test('a view keeps its comments and properties', async () => {
  const statement =
    "CREATE VIEW default.noted (a COMMENT 'first', b)\nCOMMENT 'Two numbers'\nTBLPROPERTIES (\n  'owner' = 'ops')\nAS SELECT 1, 2\n";
  await run(statement);
  expect(await statementOf('noted')).toBe(statement);
  expect(await inOrder('DESCRIBE noted')).toEqual([
    ['a', 'int', 'first'],
    ['b', 'int', null],
  ]);
});

test("a database's comment is kept", async () => {
  await run("CREATE DATABASE noted COMMENT 'by region'");
  expect(await spark.execute('DESCRIBE SCHEMA Noted')).toContainEqual({
    info_name: 'Comment',
    info_value: 'by region',
  });
});

test('NOT NULL inside a struct is refused wherever it would be dropped', async () => {
  await fails('SELECT CAST(struct(1) AS STRUCT<a: INT NOT NULL>)', 'UNSUPPORTED_FEATURE', 'NOT NULL inside');
  for (const ddl of ['s ARRAY<STRUCT<a INT NOT NULL>>', 'STRUCT<a: INT NOT NULL>']) {
    expect(() => spark.read.schema(ddl)).toThrow('NOT NULL inside');
    expect(() => spark.createDataFrame([], ddl)).toThrow('NOT NULL inside');
  }
});

test("a reader's format must be that of the table that it names", async () => {
  await run('CREATE TABLE formatted USING delta AS SELECT 1 AS a');
  expect(await spark.read.format('DELTA').table('formatted').count()).toBe(1);
  await expect(spark.read.format('csv').table('formatted').count()).rejects.toThrow('is a delta table');
});

test('NOT NULL holds in the schema of a reader and of createDataFrame', async () => {
  const path = join(folder, 'gaps.csv');
  writeFileSync(path, '1,a\n2,\n');
  expect(await spark.read.schema('id INT NOT NULL, note STRING').csv(path).collect()).toHaveLength(2);
  await fails(
    spark.read.schema('id INT, note STRING NOT NULL').csv(path).collect(),
    'NOT_NULL_ASSERT_VIOLATION',
    'note',
  );
  expect(() => spark.createDataFrame([[null]], 'id INT NOT NULL')).toThrow('NOT NULL');
});

test("a method's options object has no unknown names", async () => {
  const rides = spark.range(1);
  for (const call of [
    () => rides.dropna({ subsets: ['id'] }),
    () => rides.explain({ analyse: true }),
    () => rides.collect({ timeout: 5 }),
    () => spark.adopt(folder, 'no', { bucketsBy: ['id'] }),
  ])
    await expect(async () => call()).rejects.toThrow('There is no option');
});

test('only a table with a guarantee that version 1 would drop is in format version 2', async () => {
  const versionIn = (path) => JSON.parse(readFileSync(join(warehouse, path), 'utf8')).formatVersion;
  const versions = (table) =>
    ['log', 'checkpoints'].map((kind) => {
      const files = join(table, '_unshuffle', kind);
      return versionIn(join(files, readdirSync(join(warehouse, files)).sort().at(-1)));
    });
  await run(
    "CREATE TABLE v1 (a INT COMMENT 'a', p INT NOT NULL) PARTITIONED BY (p) OPTIONS (compression 'zstd') COMMENT 'b'",
    'CREATE TABLE v2_column (a INT NOT NULL)',
    "CREATE TABLE v2_mode (a INT) OPTIONS (partitionOverwriteMode 'dynamic')",
    "CREATE TABLE v2_entry (a INT) USING delta OPTIONS (partitionOverwriteMode 'dynamic')",
  );
  await one('1 AS a').options({ txnAppId: 'a', txnVersion: 1 }).saveAsTable('v2_txn');
  await run('INSERT INTO v2_txn VALUES (2)', 'INSERT INTO v1 VALUES (1, 1)');
  expect(['v1', 'v2_column', 'v2_mode', 'v2_txn'].map(versions)).toEqual([
    [1, 1],
    [2, 2],
    [2, 2],
    [2, 2],
  ]);
  expect(['v1', 'v2_entry'].map((name) => versionIn(`_unshuffle-catalog/default/${name}.json`))).toEqual([1, 2]);
});
