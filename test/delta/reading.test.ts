import { readFileSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { openSession } from '../support/session.js';
import { alter, commit, deltaTable, entryPath, find, protocol } from './support.js';

describe("other writers' statistics never hide a row", () => {
  test.each([
    ['text cut to a prefix', "'abcdef'", '"abc"', '"abc"', "v = 'abcdef'", "v = 'abd'"],
    ['text cut with a marker', "'ab😀'", '"ab"', '"ab\uFFFD"', "v > 'ab\uFFFF'", "v = 'ac'"],
    [
      'times cut to milliseconds',
      "TIMESTAMP '2026-01-01 00:00:00.123456'",
      '"2026-01-01T05:30:00.123+05:30"',
      '"2026-01-01T00:00:00.123Z"',
      "v = TIMESTAMP '2026-01-01 00:00:00.123456'",
      "v > TIMESTAMP '2026-01-01 00:00:01'",
    ],
    ['NaN left out', "double('NaN')", '1.0', '2.0', 'v > 5', 'v < 0'],
    ['a float printed short', 'float(0.1)', '0.1', '0.1', 'v <= float(0.1)', 'v < 0'],
    [
      'integers beyond a double',
      '9007199254740993',
      '9007199254740993',
      '9007199254740993',
      'v = 9007199254740993',
      'v = 9007199254740992',
    ],
    [
      'a decimal as a double',
      '12345678901234567890.12',
      '1.2345678901234567e+19',
      '1.2345678901234567e+19',
      'v = 12345678901234567890.12',
      'v = 1',
    ],
    ['a decimal off by rounding', '0.07', '0.07000000000000001', '0.06999999999999999', 'v = 0.07', 'v = 0.5'],
  ])('%s', async (_, value, min, max, matching, missing) => {
    const { rows, folder } = await deltaTable(`AS SELECT ${value} AS v`);
    const stats = `{"numRecords":1,"minValues":{"v":${min}},"maxValues":{"v":${max}},"nullCount":{"v":0}}`;
    commit(folder, { add: { ...find(folder, 0, 'add')[0], tags: null, stats } });
    expect(await rows(`SELECT count(*) FROM t WHERE ${matching}`)).toEqual([[1n]]);
    expect((await rows(`EXPLAIN ANALYZE SELECT * FROM t WHERE ${missing}`))[0][0]).toContain('files skipped: 1');
  });

  test('a file without any is counted, read and compacted', async () => {
    const { spark, rows, folder } = await deltaTable('AS SELECT id FROM range(5)');
    commit(folder, { add: { ...find(folder, 0, 'add')[0], tags: null, stats: null } });
    await spark.execute('INSERT INTO t VALUES (5)');
    expect(await rows('SELECT count(*) FROM t')).toEqual([[6n]]);
    expect(await spark.execute('OPTIMIZE t')).toMatchObject([{ files_after: 1n }]);
  });
});

describe('deletion vectors', () => {
  const Z85 = '0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#';
  const words = (...values) => Buffer.from(Uint16Array.from(values).buffer);
  const HEADER = Buffer.from(Uint32Array.of(1681511377, 1, 0, 0).buffer);
  /** Rows 3 and 7 as an array; the even rows of the second block as a bitmap; 131,072 to 131,081 as a run. */
  const MIXED = Buffer.concat([
    HEADER,
    words(12347, 2),
    Buffer.of(0b100),
    words(0, 1, 1, 32_767, 2, 9, 3, 7),
    Buffer.alloc(8192, 0b01010101),
    words(1, 0, 9),
  ]);
  const IS_DELETED = 'id IN (3, 7) OR (id BETWEEN 65536 AND 131071 AND id % 2 = 0) OR id BETWEEN 131072 AND 131081';
  const cardinality = 2 + 32_768 + 10;

  function z85(data) {
    const padded = Buffer.concat([data, Buffer.alloc(3)]);
    const word = (at) => [4, 3, 2, 1, 0].map((power) => Z85[Math.floor(padded.readUInt32BE(at) / 85 ** power) % 85]);
    return Array.from({ length: Math.ceil(data.length / 4) }, (_, index) => word(index * 4).join('')).join('');
  }

  function vectorFile(data) {
    const file = Buffer.concat([Buffer.of(1, 0, 0, 0, 0), data, Buffer.alloc(4)]);
    file.writeUInt32BE(data.length, 1);
    file.writeUInt32BE(gzipSync(data).subarray(-8).readUInt32LE(), 5 + data.length);
    return file;
  }

  const UUID = 'd2c639aa-8816-431a-aaf6-d3fe2512ff61';

  async function withVector(storageType) {
    const table = await deltaTable('AS SELECT id, nullif(id, 3) AS maybe FROM range(140000) ORDER BY id');
    const file = join(table.folder, `deletion_vector_${UUID}.bin`);
    writeFileSync(file, vectorFile(MIXED));
    const pathOrInlineDv = { i: z85(MIXED), u: '^-aqEH.-t@S}K{vb[*k^', p: pathToFileURL(file).href }[storageType];
    const offset = storageType === 'i' ? undefined : 1;
    const [add] = find(table.folder, 0, 'add');
    const deletionVector = { storageType, pathOrInlineDv, offset, sizeInBytes: MIXED.length, cardinality };
    commit(
      table.folder,
      protocol(['deletionVectors']),
      { add: { ...add, deletionVector } },
      { remove: { path: add.path } },
    );
    return { ...table, file };
  }

  const LIVE = `SELECT count(*), sum(id), count(nullif(id, 3)) FROM range(140000) WHERE NOT (${IS_DELETED})`;
  const SEEN = 'SELECT count(*), sum(id), count(maybe) FROM t';

  test.each(['i', 'u', 'p'])('of storage type %s hide exactly their rows', async (storageType) => {
    const { rows } = await withVector(storageType);
    expect(await rows(SEEN)).toEqual(await rows(LIVE));
    expect(await rows('SELECT count(*) FROM t')).toEqual([[BigInt(140_000 - cardinality)]]);
    expect(await rows(`SELECT id FROM t WHERE maybe IS NULL OR ${IS_DELETED}`)).toEqual([]);
    expect(await rows('SELECT count(*) FROM t VERSION AS OF 0')).toEqual([[140_000n]]);
  });

  test('VACUUM keeps a file that is live under another vector, and OPTIMIZE drops the deleted rows for good', async () => {
    const { spark, rows } = await withVector('u');
    expect(await spark.execute('VACUUM t RETAIN 0 HOURS')).toEqual([]);
    expect(await spark.execute('OPTIMIZE t')).toMatchObject([{ files_removed: 1n }]);
    expect(await spark.execute('VACUUM t RETAIN 0 HOURS')).toHaveLength(2);
    expect(await rows(SEEN)).toEqual(await rows(LIVE));
  });

  test('a damaged or missing one is an error, never a longer table', async () => {
    const { rows, file } = await withVector('u');
    writeFileSync(file, readFileSync(file).fill(0, 100, 101));
    await expect(rows(SEEN)).rejects.toThrow(/deletion_vector_.*checksum/);
    rmSync(file);
    await expect(rows(SEEN)).rejects.toThrow(/deletion_vector_.*missing/);
  });
});

describe('the log', () => {
  test('TIMESTAMP AS OF takes the last version at or before the time', async () => {
    const { spark, rows, folder } = await deltaTable('AS SELECT 1 AS id');
    await spark.execute('INSERT INTO t VALUES (2)');
    for (const version of [0, 1]) utimesSync(entryPath(folder, version), 0, new Date(`2020-01-0${version + 1}T12:00Z`));
    const countAt = async (time) => (await rows(`SELECT count(*) FROM t TIMESTAMP AS OF '${time}'`))[0][0];
    expect([await countAt('2020-01-02'), await countAt('2020-01-02 12:00:00')]).toEqual([1n, 2n]);
    await expect(countAt('2019-01-01')).rejects.toThrow(/no version as early/);
  });

  test('a renamed column keeps its values, and a new one of its old name has none', async () => {
    const { rows, folder } = await deltaTable("TBLPROPERTIES ('delta.columnMapping.mode' = 'name') AS SELECT 1 AS id");
    alter(folder, ({ fields }) => {
      const metadata = { 'delta.columnMapping.id': 2, 'delta.columnMapping.physicalName': 'col-new' };
      fields.push({ ...fields[0], metadata });
      fields[0].name = 'renamed';
    });
    expect(await rows('SELECT renamed, id FROM t WHERE renamed = 1')).toEqual([[1, null]]);
  });

  test('a widened column reads old files at its new type', async () => {
    const { rows, folder } = await deltaTable('AS SELECT 1 AS n, 1.5 AS d');
    alter(
      folder,
      ({ fields }) => [Object.assign(fields[0], { type: 'long' }), Object.assign(fields[1], { type: 'decimal(20,3)' })],
      protocol(['typeWidening']),
    );
    expect(await rows('SELECT * FROM t WHERE n = 1 AND d = 1.5')).toEqual([[1n, '1.500']]);
  });

  test.each([
    ['catalogManaged', (folder) => commit(folder, protocol(['catalogManaged']))],
    ['reader version 4', (folder) => commit(folder, { protocol: { minReaderVersion: 4, minWriterVersion: 7 } })],
    ['variant', (folder) => alter(folder, ({ fields }) => Object.assign(fields[0], { type: 'variant' }))],
    ['00002.json is damaged', (folder) => writeFileSync(entryPath(folder, 2), '{"add":{"path":"cut sh')],
    ['00001.json is missing', (folder) => [commit(folder, { commitInfo: {} }), rmSync(entryPath(folder, 1))]],
  ])('is refused with "%s"', async (message, spoil) => {
    const { spark, folder, warehouse } = await deltaTable('AS SELECT 1 AS id');
    await spark.execute('INSERT INTO t VALUES (2)');
    spoil(folder);
    await expect((await openSession({ warehouse })).table('t').collect()).rejects.toThrow(message);
  });
});

test("a struct's field that only its id would find is refused, not read as NULL", async () => {
  const { folder, rows } = await deltaTable(
    "TBLPROPERTIES ('delta.columnMapping.mode' = 'id') AS SELECT 1 AS id, struct(2 AS a) AS s",
  );
  alter(folder, ({ fields }) => {
    fields[0].metadata['delta.columnMapping.physicalName'] = 'other';
    fields[1].type.fields[0].metadata['delta.columnMapping.physicalName'] = 'renamed';
  });
  expect(await rows('SELECT id FROM t')).toEqual([[1]]);
  await expect(rows('SELECT s.a FROM t')).rejects.toThrow('the field a under another name');
});
