import { mkdirSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { openSession, sharedSession, tempFolder } from '../support/session.js';
import { folderOf, textRows } from './support.js';

const { spark } = await sharedSession();
const filesIn = (folder) =>
  readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((path) => statSync(join(folder, path)).isFile())
    .sort();

const VALUES = String.raw`SELECT 1e10 AS d, 1.50 AS m, DATE'2024-01-02' AS day, TIMESTAMP'2024-01-02 03:04:05' AS at,
  TIMESTAMP_NTZ'2024-01-02 03:04:05.000006' AS fine, 'a"b\\' AS s, '' AS empty, string(NULL) AS none`;

test.each([
  [
    'csv',
    { header: true, sep: ';' },
    'd;m;day;at;fine;s;empty;none\n' +
      String.raw`1.0E10;1.50;2024-01-02;2024-01-02T03:04:05.000Z;2024-01-02T03:04:05.000006;"a\"b\\";"";`,
  ],
  [
    'csv',
    {
      escape: '"',
      nullValue: 'NA',
      dateFormat: 'd/M/yy',
      timestampFormat: 'HH:mm',
      timeZone: '+01:00',
      lineSep: '\r\n',
    },
    '1.0E10,1.50,2/1/24,04:04,2024-01-02T03:04:05.000006,"a""b\\","",NA\r',
  ],
  [
    'json',
    {},
    String.raw`{"d":1.0E10,"m":1.50,"day":"2024-01-02","at":"2024-01-02T03:04:05.000Z","fine":"2024-01-02T03:04:05.000006","s":"a\"b\\","empty":""}`,
  ],
])('%s with %j is named and spelt as by Spark', async (format, options, text) => {
  const folder = tempFolder();
  await spark.sql(VALUES).write.format(format).save(folder, options);
  const [marker, name] = filesIn(folder);
  expect([marker, name]).toEqual(['_SUCCESS', expect.stringMatching(`^part-00000-[\\w-]{36}-c000\\.${format}$`)]);
  expect(readFileSync(join(folder, name), 'utf8')).toBe(`${text}\n`);
});

describe.each(['csv', 'json'])('%s', (format) => {
  const options = format === 'csv' ? { header: true } : {};
  const save = (writer, folder, more = {}) => writer.format(format).save(folder, { ...options, ...more });
  const load = (folder, schema = 'id INT') => spark.read.format(format).schema(schema).load(folder, options);
  const idsIn = (folder) => textRows(load(folder).orderBy('id'));
  const ids = (...values) => spark.sql(`SELECT id, id % 2 AS p FROM VALUES ${values.join(', ')} AS t(id)`);

  test('gives back any text, and rows of NULLs', async () => {
    const unit = fc.constantFrom(...'a1é"\\,;\t|\r\n #\'');
    const text = fc.option(fc.string({ unit, maxLength: 5 }));
    const rows = [...fc.sample(fc.record({ a: text, b: text }), { seed: 1, numRuns: 500 }), { a: null, b: null }];
    for (const [schema, kept] of [
      ['a STRING, b STRING', rows],
      ['a STRING', rows.map(({ a }) => ({ a }))],
    ] as const) {
      const folder = tempFolder();
      await save(spark.createDataFrame(kept, schema).write, folder, { compression: 'gzip' });
      expect(await load(folder, schema).collect()).toEqual(kept);
    }
  });

  test('keeps to the save mode, even when reading itself', async () => {
    const folder = tempFolder();
    await save(ids(1).select('id').write, folder);
    await expect(save(ids(2).write, folder)).rejects.toMatchObject({ code: 'PATH_ALREADY_EXISTS' });
    await save(ids(2).write.mode('ignore'), folder);
    await save(ids(3).select('id').write.mode('append'), folder);
    await save(load(folder).selectExpr('id * 10 AS id').write.mode('overwrite'), folder);
    expect(await idsIn(folder)).toEqual(['10', '30']);
    await save(load(folder).where('false').write.mode('overwrite'), folder);
    expect(await idsIn(folder)).toEqual([]);
  });

  test('is partitioned, and overwritten by partition', async () => {
    const folder = tempFolder();
    await save(ids(1, 2, 3, 5).write.partitionBy('p'), folder, { maxRecordsPerFile: 2 });
    expect(filesIn(folder).map((path) => path.replace(/part.*-/, ''))).toEqual([
      '_SUCCESS',
      ...['p=0/c000', 'p=1/c000', 'p=1/c001'].map((name) => `${name}.${format}`),
    ]);
    expect(await idsIn(folder)).toEqual(['1|1', '2|0', '3|1', '5|1']);
    await expect(save(ids(7).write.mode('append'), folder)).rejects.toThrow('partitioned by p');
    await save(ids(7).write.partitionBy('p').mode('overwrite'), folder, { partitionOverwriteMode: 'dynamic' });
    expect(await idsIn(folder)).toEqual(['2|0', '7|1']);
    await save(ids(9).write.partitionBy('p').mode('overwrite'), folder);
    expect(readdirSync(folder).sort()).toEqual(['_SUCCESS', 'p=1']);
  });

  test('is left as it was by a query or a swap that fails', async () => {
    const folder = folderOf({ [`p=1/part-00000.${format}`]: 'old' });
    const before = readdirSync(folder, { recursive: true }).sort();
    await expect(save(ids(0).selectExpr('1 / id AS id').write.mode('overwrite'), folder)).rejects.toThrow('by zero');
    mkdirSync(join(folder, '_SUCCESS'));
    await expect(save(ids(2).write.partitionBy('p').mode('overwrite'), folder)).rejects.toThrow('_SUCCESS');
    expect(readdirSync(folder, { recursive: true }).sort()).toEqual(['_SUCCESS', ...before]);
  });

  test.each(['notes.txt', `mine.${format}`, 'part-00000.parquet'])('never overwrites %s', async (name) => {
    const folder = folderOf({ [name]: 'mine' });
    await expect(save(ids(1).write.mode('overwrite'), folder)).rejects.toThrow(`it holds ${name}`);
    await expect(save(ids(1).write.mode('overwrite'), join(folder, name))).rejects.toThrow('it is a file');
    expect(filesIn(folder)).toEqual([name]);
  });
});

test('what cannot be written is refused before anything is', async () => {
  const folder = tempFolder();
  const session = await openSession({ conf: { 'unshuffle.write.maxFiles': 2 } });
  const rows = session.sql("SELECT id, array(id) AS list, '' AS blank FROM range(3)");
  await expect(rows.write.bucketBy(2, 'id').json(folder)).rejects.toThrow('bucketBy for json');
  await expect(rows.write.csv(folder)).rejects.toThrow('CSV cannot hold `list`');
  await expect(rows.write.partitionBy('id').json(folder)).rejects.toMatchObject({ code: 'TOO_MANY_FILES' });
  await expect(rows.write.partitionBy('blank').json(folder)).rejects.toThrow('read back as NULL');
  expect(readdirSync(folder)).toEqual([]);
});
