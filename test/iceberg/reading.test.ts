// On tables that Spark and PyIceberg wrote, in another folder. `record.ts` makes them again.
import { cpSync, readdirSync, readFileSync, renameSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { snappyCompress } from 'hyparquet-writer/src/snappy.js';
import { describe, expect, test } from 'vitest';
import { crc32 } from '../../src/hashing/crc32.js';
import { interceptStorage } from '../support/failures.js';
import { operatorsOf } from '../support/plans.js';
import { sorted } from '../support/rows.js';
import { openSession, sharedSession, tempFolder } from '../support/session.js';
import { failure, unpack } from '../tables/support.js';
import { beside, byFolder } from './lake.js';
import { editManifests, editText, newestMetadata, scansOf } from './support.js';

const conf = { 'spark.sql.autoBroadcastJoinThreshold': -1, 'unshuffle.kernel.minRows': 0 };
const { spark, folder } = await sharedSession({ conf });
unpack('../iceberg/tables.tar.gz', folder);

const frame = (sql) => spark.sql(byFolder(sql, folder));
const rows = async (sql) => sorted(await frame(sql).collect());
const analyzed = (sql) => frame(sql).explanation({ analyze: true });
const pathOf = (name) => join(folder, 'lake/db', name);
const at = (path) => `iceberg.\`${path}\``;
const read = (path) => rows(`SELECT * FROM ${at(path)}`);

function copyOf(name) {
  const copy = join(tempFolder(), name);
  cpSync(pathOf(name), copy, { recursive: true });
  return copy;
}

const fileIn = (table, pattern) =>
  join(
    table,
    readdirSync(table, { recursive: true, encoding: 'utf8' }).find((path) => pattern.test(path)),
  );

const answers = JSON.parse(readFileSync(beside('answers.json'), 'utf8'));

test.each(answers.map((answer) => [answer.sql, answer]))('as Spark: %s', async (sql, answer) => {
  expect(await rows(sql)).toEqual(answer.rows);
  expect((await rows(`DESCRIBE ${sql}`)).map(([, type]) => type).sort()).toEqual(answer.types.toSorted());
});

test('an equality delete takes only older rows, of its own partition or, if it has none, of all', async () => {
  const left = await rows(
    "SELECT concat(coalesce(p, '-'), coalesce(string(id), '?')) FROM lake.db.upserts WHERE value LIKE 'old%'",
  );
  expect(left.join(' ')).toBe('-1 -3 -4 -6 -? a2 a3 a4 a6 b1 b2 b4 b6 b?');
  expect(await rows("SELECT id, p FROM lake.db.upserts WHERE value LIKE 'new%'")).toEqual([
    ['1', 'a'],
    ['5', 'b'],
  ]);
  expect(await rows('SELECT id FROM lake.db.nested')).toEqual([['1'], [null]]);
});

test('a file that lacks a field has its default, of any type', async () => {
  expect(await rows('SELECT * FROM lake.db.defaults WHERE id = 1')).toEqual([
    [
      '1',
      ['1', "it's"],
      '9007199254740993',
      false,
      Math.fround(1.1),
      '-14.20',
      '2017-11-16',
      '00ff',
      '2017-11-16T22:31:08.123456Z',
      '2017-11-16T22:31:08.000000',
      '',
    ],
  ]);
  const table = copyOf('rides');
  const inner = [
    { id: 20, name: 'x', type: 'int', 'initial-default': 7 },
    { id: 21, name: 'y', type: 'int' },
  ];
  const added = [
    [{ type: 'struct', fields: inner }, {}],
    [{ type: 'list', element: 'long' }, [1, null]],
    [
      { type: 'map', key: 'string', value: 'date' },
      { keys: ['k'], values: ['2026-03-14'] },
    ],
    ['time', '22:31:08.5'],
    ['unknown', null],
  ].map(([type, value], index) =>
    JSON.stringify({ id: 10 + index, name: `c${index}`, type, 'initial-default': value }),
  );
  editText(newestMetadata(table), (text) => text.replaceAll('{"id":2,"name":"fare"', `${added},$&`));
  expect(await rows(`SELECT c0, c1, c2, c3, c4 FROM ${at(table)} LIMIT 1`)).toEqual([
    [[7, null], ['1', null], [['k', '2026-03-14']], '22:31:08.5', null],
  ]);
});

describe('pruning', () => {
  const filesRead = async (sql) => scansOf(await analyzed(sql))[0]?.metrics.files ?? 0;

  // The table has no statistics, and a partition for each row.
  test.each([
    'id = 5',
    'i = -2',
    'price = -1.30',
    'big = -37037036703703703670.36',
    `text = '𝄞${'é'.repeat(20)}3'`,
    'text IS NULL',
    "bytes = X'2EE0'",
    "day = DATE '1969-12-10'",
    'moment = timestamp_micros(-80000000000002)',
  ])('by bucket: %s', async (filter) => {
    expect(await rows(`SELECT count(id) FROM lake.db.buckets WHERE ${filter}`)).toEqual([['1']]);
    expect(await filesRead(`SELECT id FROM lake.db.buckets WHERE ${filter}`)).toBe(1);
  });

  test.each([
    ['i < -2', 1],
    ['i >= 3', 3],
    ['huge <= 9007199254740995', 3],
    ['price < -1', 2],
    ["text LIKE 'b%' AND text >= 'b' AND text < 'c'", 3],
    [`text = 'b${'é'.repeat(20)}1'`, 2],
    ["bytes > X'30'", 1],
    ["day >= DATE '1970-03-01'", 2],
    ["moment > TIMESTAMP '1974-06-01'", 1],
    ["clock >= TIMESTAMP_NTZ '1970-01-02 04:00:00'", 2],
    ["i < -2 OR day >= DATE '1970-04-01'", 2],
  ])('by a range: %s', async (filter, files) => {
    const sql = `SELECT id FROM lake.db.ranges WHERE ${filter}`;
    expect(await rows(sql)).toEqual(await rows(sql.replace('lake.db.ranges', 'hadoop.db.types')));
    expect(await filesRead(sql)).toBe(files);
  });

  test("by a file's bounds, which leave NaN out", async () => {
    expect(await filesRead('SELECT text FROM hadoop.db.types WHERE id = 1')).toBe(1);
    expect(await filesRead('SELECT text FROM hadoop.db.types WHERE ratio > 5')).toBe(1);
    expect(await filesRead('SELECT a FROM lake.db.evolved WHERE single > 2')).toBe(1);
  });

  test('keeps NaN, which is above every number, where Spark skips its file', async () => {
    for (const table of ['hadoop.db.types', 'lake.db.identity'])
      expect(await rows(`SELECT id FROM ${table} WHERE ratio > 5`)).toEqual([['5']]);
  });

  test('counts the files of the partitions that it skips', async () => {
    const [scan] = scansOf(await analyzed('SELECT i FROM lake.db.buckets WHERE id = 5'));
    expect(scan.metrics).toMatchObject({ files: 1, filesSkipped: 7 });
  });

  test('reads no manifest whose partitions cannot match', async () => {
    const fresh = await openSession();
    const manifests: string[] = [];
    const note = ({ method, path }, proceed) => {
      if (method === 'read' && /-m\d+\.avro$/.test(path)) manifests.push(path);
      return proceed();
    };
    const sql = `SELECT count(id) AS n FROM ${at(pathOf('events'))} WHERE moment >= TIMESTAMP '2026-03-03'`;
    expect(await interceptStorage(folder, note, () => fresh.execute(sql))).toEqual([{ n: 3n }]);
    expect(manifests).toHaveLength(1);
  });
});

describe('buckets', () => {
  const JOIN = 'SELECT city, sum(fare) FROM lake.db.rides JOIN lake.db.drivers ON driver = id GROUP BY city';
  const executorsOf = (explanation) => operatorsOf(explanation).flatMap(({ metrics }) => metrics?.executors ?? []);

  test('4 of a BIGINT and 6 of an INT join on the kernel, which sorts only the table that is not', async () => {
    const explanation = await analyzed(JOIN);
    expect(explanation.joinShuffles).toBe(0);
    expect(executorsOf(explanation)).toContainEqual(expect.objectContaining({ name: 'kernel' }));
    expect(operatorsOf(explanation).filter(({ name }) => name === 'Sort')).toHaveLength(1);
  });

  test.each(['=', '<=>'])(
    'give the rows of a shuffled full join on %s, in windows of INT and BIGINT keys',
    async (op) => {
      const sql = `SELECT /*+ MERGE(d) */ * FROM lake.db.rides FULL JOIN lake.db.drivers d ON driver ${op} id`;
      const tiny = await openSession({ conf: { 'spark.sql.adaptive.advisoryPartitionSizeInBytes': '100b' } });
      const query = tiny.sql(byFolder(sql, folder));
      const { plan, joinShuffles } = await query.explanation({ analyze: true });
      expect([joinShuffles, plan.metrics.tasks > 3]).toEqual([0, true]);
      const inWindows = sorted(await query.collect());
      tiny.conf.set('spark.sql.sources.v2.bucketing.enabled', false);
      expect(inWindows).toEqual(sorted(await query.collect()));
    },
  );

  test('group with no shuffle', async () => {
    const explanation = await frame('SELECT driver, sum(fare) FROM lake.db.rides GROUP BY driver').explanation();
    expect(operatorsOf(explanation).map(({ name }) => name)).not.toContain('Exchange');
  });

  test('are not relied on while a file of an older spec is read', async () => {
    const sql = 'SELECT count(*) FROM lake.db.rides JOIN lake.db.rebucketed ON driver = id';
    expect((await frame(sql).explanation()).joinShuffles).toBeGreaterThan(0);
    expect((await frame(`${sql} WHERE id >= 20`).explanation()).joinShuffles).toBe(0);
  });

  test("do not line up with Spark's", async () => {
    await spark.execute(
      'CREATE TABLE hashed USING parquet CLUSTERED BY (id) INTO 4 BUCKETS AS SELECT id FROM range(50)',
    );
    const sql = 'SELECT count(*) FROM lake.db.rides JOIN hashed ON driver = id';
    const { joinShuffles, notes } = await frame(sql).explanation();
    expect(joinShuffles).toBeGreaterThan(0);
    expect(JSON.stringify(notes)).toMatch(/Iceberg.*Spark|Spark.*Iceberg/);
    expect(await rows(sql)).toEqual([['196']]);
  });

  test('the kernel finds columns by id, and leaves a default to DuckDB', async () => {
    const table = copyOf('rides');
    const sql = (column) => `SELECT driver, sum(${column}) FROM ${at(table)} GROUP BY driver`;
    const before = await rows(sql('fare'));
    editText(newestMetadata(table), (text) => {
      const added = '{"id":3,"name":"fare","type":"int"},{"id":4,"name":"tip","type":"int","initial-default":2}';
      return text.replaceAll('{"id":2,"name":"fare"', `${added},{"id":2,"name":"price"`);
    });
    expect(await rows(sql('price'))).toEqual(before);
    expect(await rows(sql('fare'))).toEqual(before.map(([driver]) => [driver, null]));
    expect(executorsOf(await analyzed(sql('price + fare')))).toMatchObject([{ name: 'kernel' }]);
    expect(await rows(sql('tip'))).toEqual(before.map(([driver]) => [driver, '8']));
    expect(JSON.stringify(executorsOf(await analyzed(sql('tip'))))).toContain('tip from its default');
  });
});

describe('time travel', () => {
  test('goes to any snapshot that the history lists, by its id or its time', async () => {
    const history = await frame('DESCRIBE HISTORY lake.db.rebucketed').collect();
    expect(history.map(({ operation }) => operation)).toEqual(['APPEND', 'APPEND']);
    const { version, timestamp } = history[1];
    expect(await rows(`SELECT count(*) FROM lake.db.rebucketed VERSION AS OF ${version}`)).toEqual([['20']]);
    expect(await rows(`SELECT count(*) FROM lake.db.rebucketed TIMESTAMP AS OF '${timestamp}'`)).toEqual([['20']]);
    expect(await spark.read.format('iceberg').option('versionAsOf', version).load(pathOf('rebucketed')).count()).toBe(
      20,
    );
    await expect(rows(`SELECT * FROM lake.db.rebucketed VERSION AS OF ${version + 1n}`)).rejects.toMatchObject(
      failure('VERSION_NOT_FOUND', version + 1n),
    );
  });

  test.each(["VERSION AS OF 'constructor'", "TIMESTAMP AS OF '2001-01-01'"])('finds nothing at %s', async (clause) => {
    await expect(rows(`SELECT * FROM lake.db.evolved ${clause}`)).rejects.toMatchObject({ code: 'VERSION_NOT_FOUND' });
  });

  test('by a tag is refused for other formats', async () => {
    await spark.execute('CREATE TABLE numbered USING delta AS SELECT 1 AS id');
    await expect(rows("SELECT * FROM numbered VERSION AS OF 'first'")).rejects.toMatchObject({
      code: 'INVALID_TIME_TRAVEL_SPEC',
    });
  });
});

describe('finding a table', () => {
  test('by a metadata file, by a name, or as Parquet', async () => {
    expect(await read(fileIn(pathOf('rebucketed'), /00000-.*json/))).toHaveLength(20);
    await spark.execute(`CREATE TABLE named USING iceberg LOCATION '${pathOf('deleted')}'`);
    const expected = await read(pathOf('deleted'));
    expect(await rows('SELECT * FROM named')).toEqual(expected);
    await spark.execute('DROP TABLE named');
    expect(sorted(await spark.read.parquet(pathOf('deleted')).collect())).toEqual(expected);
    await expect(spark.read.parquet(join(pathOf('deleted'), 'data')).count()).rejects.toMatchObject(
      failure('NOT_A_TABLE', 'Iceberg'),
    );
  });

  test('sees a commit that came after the last query', async () => {
    const table = copyOf('voided');
    const newest = newestMetadata(table);
    renameSync(newest, `${newest}.tmp`);
    expect(await read(table)).toHaveLength(4);
    renameSync(`${newest}.tmp`, newest);
    expect(await read(table)).toHaveLength(6);
  });

  test('does not guess between rival commits, or between a dropped table and its successor', async () => {
    const [rivals, reused] = [copyOf('voided'), copyOf('voided')];
    cpSync(newestMetadata(rivals), newestMetadata(rivals).replace(/-\w{8}-/, '-00000000-'));
    cpSync(join(pathOf('orc'), 'metadata'), join(reused, 'metadata'), { recursive: true });
    for (const table of [rivals, reused])
      await expect(read(table)).rejects.toMatchObject(failure('ICEBERG_AMBIGUOUS_METADATA', 'catalog'));
  });

  test('says when a folder holds none', async () => {
    await expect(read(folder)).rejects.toMatchObject(failure('NOT_A_TABLE', 'metadata'));
    await expect(read(join(folder, 'nowhere'))).rejects.toMatchObject({ code: 'PATH_NOT_FOUND' });
  });
});

describe('older and rarer metadata', () => {
  test('manifests in Snappy', async () => {
    const table = copyOf('deleted');
    const snappy = (block, done) => {
      const checksum = Buffer.alloc(4);
      checksum.writeUInt32BE(crc32(block));
      done(null, Buffer.concat([snappyCompress(block), checksum]));
    };
    await editManifests(table, () => {}, { codec: 'snappy', codecs: { snappy } });
    expect(await read(table)).toEqual(await read(pathOf('deleted')));
  });

  test('version 1 with one schema, and manifests named in the snapshot', async () => {
    const table = copyOf('added');
    editText(newestMetadata(table), (text) => {
      const { location, properties, schemas } = JSON.parse(text);
      const snapshots = [{ 'snapshot-id': 7, 'timestamp-ms': 0, manifests: [fileIn(table, /-m0\.avro/)] }];
      const schema = { fields: schemas.at(-1).fields };
      return JSON.stringify({
        'format-version': 1,
        location,
        properties,
        schema,
        'partition-spec': [],
        'current-snapshot-id': 7,
        snapshots,
      });
    });
    expect(await read(table)).toEqual(await read(pathOf('added')));
  });

  test('a transform that is unknown prunes nothing', async () => {
    const table = copyOf('rides');
    editText(newestMetadata(table), (text) => text.replaceAll('bucket[4]', 'zorder[4]'));
    expect(await rows(`SELECT count(fare) FROM ${at(table)} WHERE driver = 7`)).toEqual([['4']]);
  });

  test('an equality delete still compares a column that has been dropped', async () => {
    const table = copyOf('upserts');
    editText(newestMetadata(table), (text) => {
      const { schemas } = JSON.parse(text);
      const dropped = { 'schema-id': 9, fields: schemas.at(-1).fields.filter(({ name }) => name === 'value') };
      return text.replace('"schemas":[', `$&${JSON.stringify(dropped)},`).replace(/("current-schema-id":)\d+/, '$19');
    });
    expect(await read(table)).toEqual(await rows('SELECT value FROM lake.db.upserts'));
  });
});

test('a sample of a table with deletes is the same each time, and can be streamed and written', async () => {
  for (const name of ['deleted', 'upserts']) {
    const sample = frame(`SELECT * FROM lake.db.${name} WHERE rand(1) < 0.6`);
    const streamed: unknown[] = [];
    for await (const row of sample) streamed.push(row);
    await sample.write.saveAsTable(`sample_of_${name}`);
    expect(streamed.length).toBeGreaterThan(0);
    expect(await rows(`SELECT * FROM sample_of_${name}`)).toEqual(sorted(streamed));
  }
});

test('DESCRIBE shows the transforms and the snapshot', async () => {
  expect(await rows('DESCRIBE lake.db.events')).toEqual(
    expect.arrayContaining([
      ['Part 0', 'days(moment)', ''],
      ['Part 1', 'bucket(2, id)', ''],
    ]),
  );
  const [{ version }] = await frame('DESCRIBE HISTORY lake.db.rides').collect();
  expect(await frame('DESCRIBE DETAIL lake.db.rides').collect()).toMatchObject([
    {
      format: 'iceberg',
      version,
      partitionColumns: ['bucket(4, driver)'],
      sortColumns: ['driver'],
      numPartitions: 5n,
      numRows: 200n,
    },
  ]);
});

describe('refusals', () => {
  test.each([
    ['SELECT v FROM lake.db.variants', 'variant'],
    ['SELECT id FROM lake.db.orc', 'ORC'],
    ['SHOW PARTITIONS lake.db.events', 'transforms'],
  ])('%s', async (sql, name) => {
    await expect(rows(sql)).rejects.toMatchObject(failure('UNSUPPORTED_FEATURE', name));
  });

  test('a later format version, and encryption', async () => {
    const [later, encrypted] = [copyOf('voided'), copyOf('voided')];
    editText(newestMetadata(later), (text) => text.replace('"format-version":1', '"format-version":4'));
    await expect(read(later)).rejects.toMatchObject(failure('UNSUPPORTED_FEATURE', 'format version 4'));
    await editManifests(encrypted, ({ data_file }) =>
      Object.assign(data_file ?? {}, { key_metadata: Buffer.from('key') }),
    );
    await expect(read(encrypted)).rejects.toMatchObject(failure('UNSUPPORTED_FEATURE', 'encrypted'));
  });

  test('a file with neither field ids nor a name mapping', async () => {
    const table = copyOf('added');
    editText(newestMetadata(table), (text) => text.replace('schema.name-mapping.default', 'other'));
    await expect(read(table)).rejects.toMatchObject(failure('FAILED_READ_FILE', 'field ids'));
  });

  test('every write, which leaves the folder as it was', async () => {
    const table = copyOf('voided');
    const before = readdirSync(dirname(table), { recursive: true });
    const one = spark.sql('SELECT 1L AS id, 1L AS p');
    const statements = [
      'INSERT INTO $ VALUES (1, 1)',
      'INSERT OVERWRITE $ VALUES (1, 1)',
      'DELETE FROM $ WHERE false',
      'UPDATE $ SET id = 1',
      'TRUNCATE TABLE $',
      'OPTIMIZE $',
      'VACUUM $',
      'RESTORE $ TO VERSION AS OF 1',
      'ALTER TABLE $ ADD COLUMN x INT',
      "ALTER TABLE $ SET TBLPROPERTIES ('a' = 'b')",
      'CREATE OR REPLACE TABLE $ USING iceberg AS SELECT 1 AS id',
      'CREATE TABLE fresh (id INT) USING iceberg',
    ];
    const writes = [
      ...statements.map((sql) => () => spark.execute(sql.replace('$', at(table)))),
      () => one.write.mode('overwrite').save(table),
      () => one.write.format('iceberg').save(`${table}2`),
    ];
    for (const [index, write] of writes.entries())
      await expect(write(), statements[index]).rejects.toMatchObject(
        failure('UNSUPPORTED_FEATURE', 'Iceberg', 'cluster'),
      );
    for (const format of ['parquet', 'delta', 'csv'])
      await expect(one.write.format(format).mode('overwrite').save(table)).rejects.toThrow(/iceberg/i);
    expect(readdirSync(dirname(table), { recursive: true })).toEqual(before);
  });
});

describe('damage is an error that names the file', () => {
  const cut = (path) => truncateSync(path, readFileSync(path).length - 20);
  const flip = (path) =>
    writeFileSync(
      path,
      readFileSync(path).map((byte, index) => (index === 40 ? ~byte : byte)),
    );
  const everyMatch = (table, pattern) =>
    readdirSync(table, { recursive: true, encoding: 'utf8' }).filter((path) => pattern.test(path));

  test.each([
    [/\.json$/, cut, 'ICEBERG_METADATA_DAMAGED'],
    [/snap-.*avro$/, cut, 'ICEBERG_METADATA_DAMAGED'],
    [/-m0\.avro$/, cut, 'ICEBERG_METADATA_DAMAGED'],
    [/-m0\.avro$/, (path) => writeFileSync(path, ''), 'ICEBERG_METADATA_DAMAGED'],
    [/\.puffin$/, flip, 'ICEBERG_METADATA_DAMAGED'],
    [/-m0\.avro$/, rmSync, 'FAILED_READ_FILE'],
    [/-deletes\.parquet$/, rmSync, 'FAILED_READ_FILE'],
    [/\d\.parquet$/, rmSync, 'FAILED_READ_FILE'],
  ])('%s %#', async (pattern, damage, code) => {
    const table = copyOf('deleted');
    for (const path of everyMatch(table, pattern)) damage(join(table, path));
    await expect(read(table)).rejects.toMatchObject(failure(code, table, pattern.source.replace('$', '')));
  });
});
