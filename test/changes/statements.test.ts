import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { col } from 'unshuffle';
import { describe, expect, test } from 'vitest';
import { expectKernel, KERNEL } from '../kernel/support.js';
import { workbench } from '../optimize/support.js';
import { bucketOf, dataFiles } from '../support/files.js';
import { writeParquet } from '../tables/support.js';

const BUCKETS = 'CLUSTERED BY (id) SORTED BY (id) INTO 8 BUCKETS';
const UPSERT = 'ON t.id = s.id WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *';

/** `t` has the ids 0 to 199, with `n` equal to `id`. `changing` gives the files that a statement removes and adds. */
async function table(layout, conf = {}) {
  const bench = await workbench(conf);
  const { spark, folder } = bench;
  await spark.execute(`CREATE TABLE t ${layout} AS SELECT INT(id) AS id, id AS n, INT(id % 2) AS day FROM range(200)`);
  return {
    ...bench,
    plan: async (sql) => (await spark.execute(`EXPLAIN ${sql}`))[0].plan,
    async changing(sql) {
      const before = dataFiles(folder);
      await spark.execute(sql);
      const after = dataFiles(folder);
      return [before.filter((path) => !after.includes(path)), after.filter((path) => !before.includes(path))];
    },
  };
}

describe('a table in sorted buckets', () => {
  test('has only the files with a changed row rewritten', async () => {
    const { changing, rows } = await table(`USING parquet ${BUCKETS}`, KERNEL);
    const [[removed, ...more], added] = await changing('DELETE FROM t WHERE id = 7');
    expect([more, added.map(bucketOf)]).toEqual([[], [bucketOf(removed)]]);
    const merge = `MERGE INTO t USING range(201) s ON t.id = s.id
      WHEN MATCHED AND s.id = 9 THEN UPDATE SET n = -1 WHEN NOT MATCHED AND s.id > 7 THEN INSERT (id) VALUES (s.id)`;
    expect((await changing(merge))[0]).toHaveLength(1);
    expect(await changing('UPDATE t SET n = 0 WHERE n > 500')).toEqual([[], []]);
    expect(await rows('SELECT count(*), min(n), max(id) FROM t')).toEqual([[200n, -1n, 200]]);
  });

  test('is merged on the kernel, unshuffled, and keeps its layout when keys move', async () => {
    const { spark, plan, rows, folder } = await table(`USING parquet ${BUCKETS}`, KERNEL);
    // The source's key is a BIGINT, which hashes differently from the table's INT.
    const upsert = `MERGE INTO t USING (SELECT id, -id AS n, 5 AS day FROM range(190, 210)) s ${UPSERT}`;
    expect((await plan(upsert)).match(/Exchange.*/g)).toEqual([expect.stringMatching(/hashpartitioning\(.*, 8\)/)]);
    expect(await plan(upsert)).toMatch(/FullOuter\n.*FileScan parquet t\[/);
    expect(await plan(`ANALYZE ${upsert}`)).toContain('executor: kernel');
    expect(await rows('SELECT count(*) FROM t')).toEqual([[200n]]);
    await spark.execute(upsert);
    expect(dataFiles(folder).map(bucketOf).sort()).toEqual([0, 1, 2, 3, 4, 5, 6, 7]);
    await spark.execute('UPDATE t SET id = 1000 - id WHERE id % 3 = 0');
    const selfJoin = 'SELECT count(*) FROM t a JOIN t b USING (id)';
    await expectKernel(spark, selfJoin);
    expect(await plan(selfJoin)).not.toMatch(/Exchange hash|BUCKETING_BROKEN/);
    expect(await rows(selfJoin)).toEqual([[210n]]);
  });

  test('is merged on the kernel by a source that is small enough to broadcast, and notices its repeated keys', async () => {
    const { spark, plan, rows } = await table(`USING parquet ${BUCKETS}`, {
      ...KERNEL,
      'spark.sql.autoBroadcastJoinThreshold': '10MB',
    });
    const merge = (source, rest = '') =>
      `MERGE INTO t USING (SELECT ${source} AS id, -1 AS n, 0 AS day FROM range(9)) s ON t.id = s.id WHEN MATCHED THEN UPDATE SET * ${rest}`;
    expect(await plan(`ANALYZE ${merge('id')}`)).toMatch(/executor: kernel.*SortMergeJoin.*LeftOuter/s);
    expect(await plan(merge('id'))).not.toContain('note:');
    await spark.execute(merge('id'));
    await expect(spark.execute(merge('id % 8', 'WHEN NOT MATCHED THEN INSERT *'))).rejects.toMatchObject({
      code: 'MERGE_CARDINALITY_VIOLATION',
    });
    await spark.execute(merge('least(id + 193, 200)', 'WHEN NOT MATCHED THEN INSERT *'));
    expect(await rows('SELECT count(*), count_if(n = -1) FROM t')).toEqual([[202n, 18n]]);
  });

  test('is not shuffled to meet a source that has more buckets', async () => {
    const { spark, plan } = await table(`USING parquet ${BUCKETS}`, KERNEL);
    await spark.execute('CREATE TABLE s USING parquet CLUSTERED BY (id) INTO 9 BUCKETS AS FROM t SELECT *');
    await spark.execute(`CREATE TABLE twin USING parquet ${BUCKETS} AS FROM t SELECT *`);
    expect((await plan(`MERGE INTO t USING s ${UPSERT}`)).match(/Exchange.*/g)).toEqual([
      expect.stringMatching(/, 8\)/),
    ]);
    expect(await plan(`MERGE INTO t USING twin s ${UPSERT}`)).not.toContain('Exchange');
  });
});

test('large files are rewritten one by one, and so keep their bounds', async () => {
  const { spark, filesRead, rows } = await workbench();
  await spark.execute('CREATE TABLE t (id BIGINT, pad STRING) USING delta');
  for (const start of [0, 80_000])
    await spark.execute(`INSERT INTO t SELECT id, sha2(STRING(id), 256) FROM range(${start}, ${start + 80_000})`);
  await spark.execute(`MERGE INTO t USING (SELECT id * 60000 AS id, 'new' AS pad FROM range(4)) s ${UPSERT}`);
  expect(await rows("SELECT count(*), count_if(pad = 'new') FROM t")).toEqual([[160_001n, 4n]]);
  expect([await filesRead('id = 5'), await filesRead('id IN (5, 90000)')]).toEqual([1, 2]);
});

test('EXPLAIN says when the whole table is read or rewritten', async () => {
  const { plan } = await table(`USING parquet PARTITIONED BY (day) ${BUCKETS}`);
  const notes = async (sql) => (await plan(sql)).match(/because.*\[WHOLE_TABLE_\w+\]/g)?.join();
  const merge = 'MERGE INTO t USING range(3) s ON';
  expect(await plan('DELETE FROM t WHERE id = 7 AND day = 1')).toMatch(/^DeleteCommand t, replaces at most 1 of 16/);
  for (const sql of [
    'DELETE FROM t WHERE id = 7',
    'DELETE FROM t WHERE id IN (SELECT INT(id) FROM range(3))',
    'UPDATE t SET n = 0 WHERE day = 1',
    'INSERT INTO t REPLACE WHERE day = 1 VALUES (1, 1, 1)',
    `${merge} t.id = s.id WHEN MATCHED THEN DELETE`,
  ])
    expect(await notes(sql), sql).toBeUndefined();
  expect(await notes('UPDATE t SET n = 0')).toMatch(/no WHERE.*REWRITTEN/);
  expect(await notes('DELETE FROM t WHERE n % 7 = 1')).toMatch(/rules out no.*READ/);
  expect(await notes(`${merge} t.n = s.id WHEN MATCHED THEN DELETE`)).toMatch(/rules out no.*READ/);
  expect(await notes(`${merge} t.id = s.id WHEN NOT MATCHED BY SOURCE THEN DELETE`)).toMatch(/BY SOURCE.*READ/);
});

describe.each(['parquet', 'delta'])('on a %s table', (format) => {
  test('conditions and values take subqueries and parameters', async () => {
    const { spark, rows } = await table(`USING ${format}`);
    const affected = async (sql, parameters?) => Number((await spark.execute(sql, parameters))[0].num_affected_rows);
    await spark.execute('CREATE TEMP VIEW s AS SELECT * FROM VALUES (1, 10), (2, 20), (NULL, 30) AS s(id, n)');
    expect(await affected('DELETE FROM t WHERE id NOT IN (SELECT id FROM s)')).toBe(0);
    expect(await affected('DELETE FROM t WHERE id >= :low OR id IN (SELECT n FROM s)', { low: 100 })).toBe(103);
    expect(await affected('DELETE FROM t WHERE id IN (SELECT id FROM t WHERE id > 40 LIMIT 7)')).toBe(7);
    expect(
      await affected(
        'UPDATE t SET n = (SELECT max(n) FROM s WHERE s.id = t.id) WHERE EXISTS (FROM s SELECT 1 WHERE s.id = t.id)',
      ),
    ).toBe(2);
    expect(
      await affected(
        'WITH w AS (SELECT 4 AS id) DELETE FROM t WHERE id > 2 AND NOT EXISTS (SELECT 1 FROM w WHERE w.id = t.id)',
      ),
    ).toBe(86);
    expect(
      await affected(`MERGE INTO t USING s ON t.id = s.id AND t.id IN (SELECT 2) WHEN MATCHED AND s.n IN (SELECT n FROM t) THEN DELETE
        WHEN NOT MATCHED AND n = (SELECT max(n) FROM s) THEN INSERT (n) VALUES (n)`),
    ).toBe(2);
    expect(await rows('SELECT id, INT(n) FROM t ORDER BY 2')).toEqual([
      [0, 0],
      [4, 4],
      [1, 10],
      [null, 30],
    ]);
  });

  test('mergeInto takes every kind of clause', async () => {
    const { spark, rows } = await table(`USING ${format}`);
    const today = spark.createDataFrame(
      [
        [1, 'a'],
        [2, 'b'],
        [300, 'c'],
      ],
      'id INT, note STRING',
    );
    const counts = await today
      .mergeInto('t', col('t.id').eq(today.col('id')))
      .whenMatched("note = 'a'")
      .delete()
      .whenMatched()
      .update({ n: col('t.n').plus(5), note: col('note') })
      .whenNotMatched()
      .insertAll()
      .whenNotMatchedBySource(col('id').gt(0))
      .delete()
      .withSchemaEvolution()
      .merge();
    expect(counts).toEqual({
      num_affected_rows: 200n,
      num_updated_rows: 1n,
      num_deleted_rows: 198n,
      num_inserted_rows: 1n,
    });
    expect(await rows('SELECT id, n, note FROM t ORDER BY id')).toEqual([
      [0, 0n, null],
      [2, 7n, 'b'],
      [300, null, 'c'],
    ]);
  });

  test('replaceWhere replaces just its rows, and refuses others', async () => {
    const { spark, rows, warehouse } = await table(`USING ${format} PARTITIONED BY (day)`);
    const writer = (day, condition) =>
      spark
        .sql(`SELECT 1 AS id, 1L AS n, ${day} AS day`)
        .write.format(format)
        .mode('overwrite')
        .option('replaceWhere', condition);
    const refused = (work, code) => expect(work).rejects.toMatchObject({ code });
    await refused(writer(0, 'day = 1').saveAsTable('t'), 'DELTA_REPLACE_WHERE_MISMATCH');
    await refused(writer(0, 'day = 1').save(join(warehouse, 'new')), 'DELTA_REPLACE_WHERE_MISMATCH');
    await refused(writer(1, 'day = 1').mode('append').saveAsTable('t'), 'INVALID_OPTIONS');
    await refused(writer(1, 'day = 1').option('partitionOverwriteMode', 'dynamic').saveAsTable('t'), 'INVALID_OPTIONS');
    await writer(1, 'day = 1').saveAsTable('t');
    await writer(0, 'day = 0 AND id < 10').insertInto('t');
    await writer(7, 'day = 7').saveAsTable('fresh');
    expect(await rows('SELECT day, count(*) FROM t GROUP BY day ORDER BY day')).toEqual([
      [0, 96n],
      [1, 1n],
    ]);
    expect(await rows('SELECT day FROM fresh')).toEqual([[7]]);
  });

  test('NOT NULL and VARCHAR hold for changed rows', async () => {
    const { spark, rows } = await workbench();
    await spark.execute(`CREATE TABLE t (id INT NOT NULL, _file VARCHAR(2)) USING ${format}`);
    await spark.execute("INSERT INTO t VALUES (1, 'a')");
    await expect(spark.execute('UPDATE t SET id = NULL')).rejects.toThrow('NOT NULL');
    await expect(spark.execute("UPDATE t SET _file = 'abc'")).rejects.toThrow('2');
    await spark.execute("UPDATE t SET _file = 'b'");
    expect(await rows('SELECT * FROM t')).toEqual([[1, 'b']]);
  });
});

test("another program's folder can be changed, restored, and emptied without losing its columns", async () => {
  const { spark, rows, warehouse } = await workbench();
  const folder = join(warehouse, 'theirs');
  const name = `parquet.\`${folder}\``;
  await writeParquet(join(folder, 'a.parquet'), 'SELECT 1 AS id UNION ALL SELECT 2');
  await writeParquet(join(folder, 'b.parquet'), 'SELECT 3 AS id');
  await spark.execute(`DELETE FROM ${name} WHERE id = 1`);
  expect(readdirSync(folder).filter((file) => /^[ab]\./.test(file))).toEqual(['b.parquet']);
  await spark.execute(`RESTORE ${name} TO VERSION AS OF 0`);
  expect(await rows(`SELECT sum(id) FROM ${name}`)).toEqual([[6n]]);
  await spark.execute(`DELETE FROM ${name}`);
  expect(await rows(`SELECT count(id) FROM parquet.\`${folder}/*.parquet\``)).toEqual([[0n]]);
});
