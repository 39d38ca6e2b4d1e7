import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { desc } from 'unshuffle';
import { describe, expect, test } from 'vitest';
import { sharedSession, tempFolder } from '../support/session.js';

const { spark } = await sharedSession();
const numbers = (count) => spark.range(count).selectExpr('id', 'id % 2 AS p');

describe("a write's result", () => {
  test.each(['parquet', 'delta'])('of a %s table', async (format) => {
    const write = (count) => numbers(count).write.format(format);
    expect(await write(10).partitionBy('p').saveAsTable(format)).toEqual({ version: 0, rows: 10, files: 2 });
    expect(await write(1).insertInto(format)).toEqual({ version: 1, rows: 1, files: 1 });
    expect(await write(5).mode('ignore').saveAsTable(format)).toEqual({ version: 1, rows: 0, files: 0 });
    const once = write(3).mode('append').options({ txnAppId: 'load', txnVersion: 1 });
    expect(await once.saveAsTable(format)).toEqual({ version: 2, rows: 3, files: 2 });
    expect(await once.saveAsTable(format)).toEqual({ version: 2, rows: 0, files: 0 });
    expect(await write(1).saveAsTable(format, { mode: 'overwrite', replaceWhere: 'p = 0' })).toEqual({
      version: 3,
      rows: 1,
      files: 1,
    });
  });

  test('of a folder', async () => {
    const folder = tempFolder();
    expect(await numbers(4).write.parquet(`${folder}/a`)).toEqual({ version: 0, rows: 4, files: 1 });
    expect(await numbers(4).write.mode('ignore').parquet(`${folder}/a`)).toEqual({ version: 0, rows: 0, files: 0 });
    expect(await numbers(5).write.partitionBy('p').csv(`${folder}/b`, { header: true })).toEqual({
      version: null,
      rows: 5,
      files: 2,
    });
  });
});

describe('a single file', async () => {
  await numbers(1000).write.bucketBy(4, 'id').saveAsTable('bucketed');

  test.each(['csv', 'json', 'parquet'])('of %s holds the rows of many tasks', async (format) => {
    const folder = tempFolder();
    const path = join(folder, `out.${format}`);
    const options = format === 'csv' ? { header: true } : {};
    const joined = spark.table('bucketed').hint('merge').join(spark.table('bucketed').select('id'), 'id');
    expect(await joined.write.save(path, { format, singleFile: true, ...options })).toEqual({
      version: null,
      rows: 1000,
      files: 1,
    });
    expect(readdirSync(folder)).toEqual([`out.${format}`]);
    expect(await spark.read.format(format).load(path, options).distinct().count()).toBe(1000);
    await joined.filter('id < 0').write.save(path, { format, singleFile: true, mode: 'overwrite' });
    expect(statSync(path).size).toBeLessThan(1000);
  });

  test('keeps its order, follows the mode, and survives a failed overwrite', async () => {
    const path = join(tempFolder(), 'new/out.csv.gz');
    const write = (frame, mode = 'error') => frame.write.csv(path, { singleFile: true, mode });
    await write(spark.range(3).orderBy(desc('id')));
    await expect(write(spark.range(1))).rejects.toMatchObject({ code: 'PATH_ALREADY_EXISTS' });
    await expect(write(spark.range(1), 'append')).rejects.toMatchObject({ code: 'INVALID_OPTIONS' });
    await expect(write(spark.range(1).selectExpr('1 / id'), 'overwrite')).rejects.toMatchObject({
      code: 'DIVIDE_BY_ZERO',
    });
    expect(await write(spark.range(1), 'ignore')).toMatchObject({ rows: 0, files: 0 });
    expect(gunzipSync(readFileSync(path)).toString()).toBe('2\n1\n0\n');
  });

  test('never replaces a folder, and is no table', async () => {
    const folder = join(tempFolder(), 'a');
    await spark.range(1).write.csv(folder);
    const writer = spark.range(1).write.mode('overwrite').option('singleFile', true);
    await expect(writer.csv(folder)).rejects.toThrow('is a folder');
    await expect(writer.saveAsTable('t')).rejects.toThrow('singleFile');
    await expect(writer.format('delta').save(`${folder}2`)).rejects.toThrow('singleFile');
    expect(existsSync(`${folder}2`)).toBe(false);
  });
});

test('in a CSV for spreadsheets, text stays text and numbers stay numbers', async () => {
  const path = join(tempFolder(), 'out.csv');
  const texts = ['=1+1', '+1', '-x', '@A1', ' =1', '\t1', 'a;=1', 'é "q" \\', null];
  await spark
    .createDataFrame(
      texts.map((text) => [text, -1]),
      ['=name', 'n'],
    )
    .write.csv(path, { singleFile: true, spreadsheet: true });
  const cells = ["'=1+1", "'+1", "'-x", "'@A1", "' =1", `"'\t1"`, '"a;=1"', '"é ""q"" \\"', ''];
  expect(readFileSync(path, 'utf8')).toBe(`\uFEFF'=name,n\r\n${cells.map((cell) => `${cell},-1\r\n`).join('')}`);
});
