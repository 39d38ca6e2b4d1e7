import { utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { sharedSession, tempFolder } from '../support/session.js';
import { fileOf, folderOf, textRows } from './support.js';

const { spark } = await sharedSession();

describe('the text format', () => {
  test('gives each line as it is', async () => {
    const path = fileOf('\uFEFFa,"\r\n\r\n b\\ \rc\0\n', 'a.txt');
    expect(await spark.read.text(path).collect()).toEqual(['a,"', '', ' b\\ ', 'c\0'].map((value) => ({ value })));
    expect(await textRows(spark.read.text(path, { lineSep: 'b' }))).toEqual(['a,"\r\n\r\n ', '\\ \rc\0\n']);
    expect(await textRows(spark.read.text(path, { wholetext: true }))).toEqual(['a,"\r\n\r\n b\\ \rc\0\n']);
    expect(await spark.sql(`FROM text.\`${path}\` SELECT *`).count()).toBe(4);
  });

  test('reads long, packed and empty files', async () => {
    const folder = folderOf({ 'a.log.gz': gzipSync('ab\r\n'.repeat(50_001)), 'b.log': '' });
    expect(await spark.read.text(folder).groupBy('value').count().collect()).toEqual([{ value: 'ab', count: 50_001n }]);
  });

  test('writes one STRING column', async () => {
    const out = join(tempFolder(), 'out');
    await spark.sql(`FROM VALUES ('a,"b', 1), (NULL, 1), ('#c', 2) t(s, p) SELECT *`).write.partitionBy('p').text(out);
    expect(await textRows(spark.read.text(out).orderBy('value'))).toEqual(['|1', '#c|2', 'a,"b|1']);
    await expect(spark.range(1).write.text(`${out}2`)).rejects.toThrow('one STRING column');
  });

  test('a database may be named text', async () => {
    await spark.execute('CREATE DATABASE text');
    await spark.execute('CREATE TABLE text.notes AS SELECT 1 AS n');
    expect(await spark.table('text.notes').collect()).toEqual([{ n: 1 }]);
  });
});

describe('choosing files', () => {
  test('by name and by age', async () => {
    const folder = folderOf({ 'p=1/a.csv': '1\n', 'p=2/b.csv': '2\n', 'p=2/c.zip': 'x', 'notes.md': 'x' });
    utimesSync(join(folder, 'p=1/a.csv'), 0, new Date('2026-03-14T02:00:00Z'));
    utimesSync(join(folder, 'p=2/b.csv'), 0, new Date('2026-03-15T02:00:00Z'));
    const read = (options) =>
      textRows(spark.read.csv(folder, { pathGlobFilter: '*.{csv,tsv}', schema: 'n INT', ...options }).orderBy('n'));
    expect(await read({})).toEqual(['1|1', '2|2']);
    expect(await read({ modifiedAfter: '2026-03-14T02:00:00' })).toEqual(['2|2']);
    expect(await read({ modifiedAfter: '2026-03-14T02:00:00', timeZone: 'Europe/Paris' })).toEqual(['1|1', '2|2']);
    expect(await read({ modifiedBefore: '2026-03-15T03:00:00+01:00' })).toEqual(['1|1']);
    expect(await read({ modifiedAfter: '2027-01-01T00:00:00.000Z' })).toEqual([]);
    await expect(read({ modifiedAfter: 'yesterday' })).rejects.toThrow('takes a time');
  });

  test('of a Parquet folder, but not of a Delta table', async () => {
    const folder = tempFolder();
    await spark.sql('SELECT 1 AS n').write.parquet(join(folder, 'a.parquet'), { singleFile: true });
    await spark.sql('SELECT 2 AS n').write.parquet(join(folder, 'a2.parquet'), { singleFile: true });
    writeFileSync(join(folder, 'b.parquet'), 'damaged');
    utimesSync(join(folder, 'a.parquet'), 0, 0);
    const reader = spark.read.option('pathGlobFilter', 'a*');
    expect(await reader.parquet(folder).count()).toBe(2);
    expect(await reader.option('modifiedAfter', '2000-01-01T00:00:00').parquet(folder).collect()).toEqual([{ n: 2 }]);
    const delta = join(tempFolder(), 'd');
    await spark.range(1).write.format('delta').save(delta);
    await expect(reader.parquet(delta).count()).rejects.toMatchObject({ code: 'UNSUPPORTED_FEATURE' });
  });
});
