import { mkdirSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { input_file_name, rand } from 'unshuffle';
import { expect, test } from 'vitest';
import { valuesOf } from '../support/rows.js';
import { sharedSession, tempFolder } from '../support/session.js';

const { spark, folder: root } = await sharedSession({ conf: { 'unshuffle.kernel.minRows': 0 } });
const folder = join(root, 'in');
mkdirSync(folder);
for (const [name, text] of Object.entries({ 'a b.csv': '1\n2\n', 'c%é.csv': '3\n', 'empty.csv': '' }))
  writeFileSync(join(folder, name), text);
const csv = (paths = folder) => spark.read.csv(paths, { schema: 'n INT' });

test("_metadata describes each row's file, and is no part of *", async () => {
  utimesSync(join(folder, 'a b.csv'), 0, new Date('2026-03-14T02:00:00.5Z'));
  expect(await csv().filter('n = 2').select('*', '_metadata.*').first()).toEqual({
    n: 2,
    file_path: `file:${folder}/a%20b.csv`,
    file_name: 'a%20b.csv',
    file_size: 4n,
    file_block_start: 0n,
    file_block_length: 4n,
    file_modification_time: '2026-03-14T02:00:00.500000Z',
  });
  expect(await csv().alias('t').filter("t._metadata.file_name LIKE 'c%'").select('t.*').collect()).toEqual([{ n: 3 }]);
  expect(await csv().filter(rand().lt(2)).filter('_metadata.file_size = 2').count()).toBe(1);
});

test('input_file_name() follows rows from a folder, a glob or several paths, through views', async () => {
  for (const paths of [folder, `${folder}/*.csv`, [join(folder, 'a b.csv'), join(folder, 'c%é.csv')]]) {
    await csv(paths).selectExpr('n + 1 AS m').createOrReplaceTempView('v');
    expect(await valuesOf(spark.sql('SELECT input_file_name(), count(*) FROM v GROUP BY 1 ORDER BY 1'))).toEqual([
      [`file://${folder}/a%20b.csv`, 2n],
      [`file://${folder}/c%25é.csv`, 1n],
    ]);
  }
  expect(await spark.execute('SELECT input_file_name() FROM range(1)')).toEqual([{ 'input_file_name()': '' }]);
});

test.each(['parquet', 'delta'])('in a %s table', async (format) => {
  const writer = spark.range(40).selectExpr('id', "concat('p ', id % 2) AS p").write.format(format).partitionBy('p');
  await (format === 'parquet' ? writer.bucketBy(2, 'id').sortBy('id') : writer).saveAsTable(format);
  const files = await spark.execute(`SELECT /*+ MERGE(b) */ a._metadata.file_path AS url, a._metadata.file_size AS size,
    count(*) - max(a._metadata.row_index) AS one FROM ${format} a JOIN ${format} b USING (id) GROUP BY ALL`);
  expect(files).toHaveLength(format === 'parquet' ? 4 : 2);
  for (const { url, size, one } of files) expect([BigInt(statSync(fileURLToPath(url)).size), one]).toEqual([size, 1n]);
  const stamped = spark.table(format).withColumn('file', input_file_name());
  await stamped.write.bucketBy(2, 'id').saveAsTable(`${format}_files`);
  expect(await spark.table(`${format}_files`).select('file').distinct().count()).toBe(files.length);
  expect(await stamped.filter("p = 'none'").count()).toBe(0);
});

test('of one Parquet file, and beside a column of that name', async () => {
  const path = join(tempFolder(), 'one.parquet');
  await spark.sql('SELECT 1 AS _metadata').write.parquet(path, { singleFile: true });
  expect(await valuesOf(spark.read.parquet(path).select('_metadata', input_file_name()))).toEqual([
    [1, `file://${path}`],
  ]);
});

test('where a row has no one file, it is an error', async () => {
  const codeOf = (frame) =>
    frame
      .select(input_file_name())
      .count()
      .catch(({ code }) => code);
  expect(await codeOf(csv().join(csv(), 'n'))).toBe('MULTI_SOURCES_UNSUPPORTED_FOR_EXPRESSION');
  for (const frame of [csv().distinct(), csv().union(csv()), csv().cache()])
    expect(await codeOf(frame)).toBe('UNSUPPORTED_FEATURE');
  await expect(spark.range(1).select('_metadata').count()).rejects.toMatchObject({ code: 'UNRESOLVED_COLUMN' });
  await spark.range(1).write.saveAsTable('kept');
  await expect(spark.execute("DELETE FROM kept WHERE input_file_name() = ''")).rejects.toMatchObject({
    code: 'UNSUPPORTED_FEATURE',
  });
});
