import { copyFileSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { tableFromIPC } from '@uwdata/flechette';
import { describe, expect, test } from 'vitest';
import { alter, deltaTable } from '../delta/support.js';
import { dataFiles } from '../support/files.js';
import { sharedSession, tempFolder } from '../support/session.js';
import { at, duck, failure, filesIn, folderOf, idsOf, rowsOf, sample } from './support.js';

const { spark } = await sharedSession();

/** A folder as a program that does not know our log sees it: the distinct schemas of its files, and the stored rows. */
async function seenByOthers(folder) {
  const schemas = new Set();
  const paths = dataFiles(folder).map((path) => `'${join(folder, path)}'`);
  for (const path of paths) {
    const entries = new Map(await duck(`SELECT decode(key), decode(value) FROM parquet_kv_metadata(${path})`));
    const encoded = entries.get('ARROW:schema');
    const arrow = encoded ? tableFromIPC(new Uint8Array(Buffer.from(encoded, 'base64'))) : undefined;
    const parquet = await duck(
      `SELECT name, type, duckdb_type, converted_type = 'TIMESTAMP_MILLIS' OR NULL FROM parquet_schema(${path}) OFFSET 1`,
    );
    const fields = arrow?.schema.fields.map(({ name, type }) => [name, { ...type, id: undefined }]);
    schemas.add(JSON.stringify([parquet, fields, JSON.parse(entries.get('pandas') ?? '{}').columns]));
  }
  return {
    schemas: [...schemas],
    rows: await duck(`SELECT COLUMNS(*)::VARCHAR FROM read_parquet([${paths}]) ORDER BY ALL`),
  };
}

const appendSelf = (folder) => spark.read.parquet(folder).write.mode('append').parquet(folder);

describe("a folder's writer reads the same types and values", () => {
  test.each([
    ['pandas-types', 'hard-inputs'],
    ['rich-types', 'arrow'],
    ['int96', 'arrow'],
  ])('after OPTIMIZE and appends to %s', async (name, archive) => {
    const folder = sample(name, archive);
    const [before, ours] = [await seenByOthers(folder), await rowsOf(spark, `SELECT * FROM ${at(folder)}`)];
    const [{ files_removed }] = await spark.execute(`OPTIMIZE ${at(folder)}`);
    expect(Number(files_removed)).toBe(2);
    expect(await seenByOthers(folder)).toEqual(before);
    await appendSelf(folder);
    expect(await seenByOthers(folder)).toEqual({ ...before, rows: before.rows.flatMap((row) => [row, row]) });
    expect(await rowsOf(spark, `SELECT DISTINCT * FROM ${at(folder)}`)).toEqual([
      ...new Map(ours.map((row) => [String(row), row])).values(),
    ]);
    const entry = JSON.parse(readFileSync(join(folder, '_unshuffle/log', `${'1'.padStart(20, '0')}.json`), 'utf8'));
    expect(entry.formatVersion).toBe(2);
  });

  test('where the files repeat the partition column, or have nested unsigned numbers', async () => {
    const select =
      "SELECT 1::TINYINT AS p, {'n': [200::UTINYINT]} AS s, '00000000-0000-0000-0000-000000000001'::UUID AS u";
    const folder = await folderOf({ 'p=1/a.parquet': select, 'p=1/b.parquet': select });
    const before = await seenByOthers(folder);
    await spark.execute(`OPTIMIZE ${at(folder)}`);
    expect(dataFiles(folder)).toHaveLength(1);
    expect(await seenByOthers(folder)).toEqual(before);
  });

  test('after it is bucketed, and so do we', async () => {
    const folder = sample('pandas-types');
    await spark.execute(`OPTIMIZE ${at(folder)} NOT PARTITIONED CLUSTERED BY (id) SORTED BY (id) INTO 2 BUCKETS`);
    const join = `SELECT /*+ MERGE(b) */ a.id, max(b.wait) AS wait FROM ${at(folder)} a JOIN ${at(folder)} b USING (id) GROUP BY a.id`;
    expect(await idsOf(spark, `(${join}) WHERE wait = INTERVAL 90 SECONDS`)).toEqual([0, 1, 2]);
    expect((await seenByOthers(folder)).rows.map(([, wait]) => wait)).toEqual(Array(3).fill('90000000000'));
  });

  test('when a column is added', async () => {
    const folder = sample('pandas-types');
    await spark
      .sql(`SELECT *, 'new' AS note FROM ${at(folder)}`)
      .write.mode('append')
      .option('mergeSchema', true)
      .parquet(folder);
    await spark.execute(`OPTIMIZE ${at(folder)}`);
    expect(
      await rowsOf(spark, `SELECT note, count(*) FROM ${at(folder)} WHERE wait = INTERVAL 90 SECONDS GROUP BY 1`),
    ).toEqual([
      ['new', '3'],
      [null, '3'],
    ]);
    expect((await seenByOthers(folder)).rows.map(([, wait]) => wait)).toEqual(Array(6).fill('90000000000'));
  });
});

describe('a write is refused, and changes nothing,', () => {
  test.each([
    ['fixed-binary', 'arrow', 'FIXED_LEN_BYTE_ARRAY'],
    ['fine-int96', 'arrow', 'nanoseconds'],
    ['durations', 'hard-inputs', 'DURATION_US'],
  ])('if OPTIMIZE would change %s', async (name, archive, cause) => {
    const folder = sample(name, archive);
    const before = filesIn(folder);
    await expect(spark.execute(`OPTIMIZE ${at(folder)}`)).rejects.toMatchObject(failure('CANNOT_KEEP_TYPES', cause));
    expect(filesIn(folder)).toEqual(before);
  });

  test('if it would drop the nanoseconds that a declared table hides', async () => {
    const folder = sample('nanoseconds');
    copyFileSync(join(folder, 'a.parquet'), join(folder, 'b.parquet'));
    await spark.execute(`CREATE TABLE fine (at TIMESTAMP_NTZ) USING parquet LOCATION '${folder}'`);
    await expect(spark.execute('OPTIMIZE fine')).rejects.toMatchObject(failure('CANNOT_KEEP_TYPES', 'nanoseconds'));
  });

  test.each([
    ['1::UTINYINT', '300'],
    ["TIMESTAMP_MS '2026-03-14'", "TIMESTAMP_NTZ '2026-03-14 00:00:00.000001'"],
  ])('if the stored type of %s cannot hold %s', async (stored, value) => {
    const folder = await folderOf({ 'a.parquet': `SELECT ${stored} AS v` });
    await expect(spark.execute(`INSERT INTO ${at(folder)} VALUES (${value})`)).rejects.toMatchObject(
      failure('CANNOT_KEEP_TYPES', ' v '),
    );
    expect(filesIn(folder)).toEqual(['a.parquet']);
  });
});

test.each([
  ['OPTIMIZE %', true],
  ['INSERT INTO % SELECT * FROM %', true],
  ['INSERT OVERWRITE % SELECT * FROM %', false],
])("%s leaves none of Dask's summaries untrue", async (statement, keepsSchema) => {
  const folder = sample('summary-file');
  await spark.execute(statement.replaceAll('%', at(folder)));
  expect(existsSync(join(folder, '_metadata'))).toBe(false);
  expect(existsSync(join(folder, '_common_metadata'))).toBe(keepsSchema);
});

describe('a column that has only been NULL takes the type of the first values', () => {
  test.each([
    ['an append', (folder, rows) => spark.read.parquet(rows).write.mode('append').parquet(folder)],
    ['an INSERT', (folder, rows) => spark.execute(`INSERT INTO ${at(folder)} SELECT * FROM ${at(rows)}`)],
  ])('in %s', async (_, add) => {
    const [days, table] = [sample('null-column'), join(tempFolder(), 't')];
    await spark.read.parquet(join(days, 'day1.parquet')).write.parquet(table);
    await add(table, join(days, 'day2.parquet'));
    expect(await rowsOf(spark, `SELECT id, note FROM ${at(table)}`)).toEqual([
      ['1', null],
      ['2', 'late'],
    ]);
    expect(await idsOf(spark, `${at(table)} WHERE note = 'late'`)).toEqual([2]);
  });
});

describe('a Delta table', () => {
  test('keeps a void column out of its files', async () => {
    const folder = sample('delta-void');
    const table = `delta.\`${folder}\``;
    await spark.execute(`INSERT INTO ${table} VALUES (3, NULL)`);
    await spark.execute(`OPTIMIZE ${table}`);
    expect(await duck(`SELECT DISTINCT path_in_schema FROM parquet_metadata('${folder}/*.parquet')`)).toEqual([['id']]);
    expect(await idsOf(spark, `${table} WHERE note IS NULL`)).toEqual([1, 2, 3]);
  });

  test("and a struct's void field", async () => {
    const { spark, folder, rows } = await deltaTable('AS SELECT struct(1 AS a) AS s');
    alter(folder, ({ fields }) =>
      fields[0].type.fields.unshift({ name: 'none', type: 'void', nullable: true, metadata: {} }),
    );
    await spark.execute('INSERT INTO t SELECT struct(NULL AS none, 2 AS a)');
    expect(await duck(`SELECT DISTINCT path_in_schema FROM parquet_metadata('${folder}/*.parquet')`)).toEqual([
      ['s, a'],
    ]);
    expect(await rows('SELECT s.a, s.none FROM t ORDER BY 1')).toEqual([
      [1, null],
      [2, null],
    ]);
  });

  test("loses Hadoop's checksum of a checkpoint pointer that we replace", async () => {
    const { spark, folder } = await deltaTable("TBLPROPERTIES ('delta.checkpointInterval' = '1') AS SELECT 1 AS id");
    const checksum = join(folder, '_delta_log/._last_checkpoint.crc');
    writeFileSync(checksum, 'crc');
    await spark.execute('INSERT INTO t VALUES (2)');
    expect([existsSync(join(folder, '_delta_log/_last_checkpoint')), existsSync(checksum)]).toEqual([true, false]);
  });

  test('that keeps manifests for other engines is not written to', async () => {
    const { spark, folder } = await deltaTable('AS SELECT 1 AS id');
    alter(folder, ({ configuration }) =>
      Object.assign(configuration, { 'delta.compatibility.symlinkFormatManifest.enabled': 'true' }),
    );
    await expect(spark.execute('INSERT INTO t VALUES (2)')).rejects.toThrow('symlinkFormatManifest');
  });
});
