import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { sharedSession } from '../support/session.js';
import { fileOf, folderOf, textRows, typesOf } from './support.js';

const { spark } = await sharedSession();

const DROP = { header: true, mode: 'DROPMALFORMED' };
const KEEP = { header: true, columnNameOfCorruptRecord: 'bad' };
const notesOf = async (frame) =>
  (await frame.explanation()).notes.flatMap(({ code, cause }) => (code === 'MALFORMED_ROWS_DROPPED' ? cause : []));

describe('CSV', () => {
  const schema = 'id INT, name STRING, fare DOUBLE';
  const text = 'id,name,fare\n1,a,1.5\n2,b\n3,c,2.5,x\nx,d,3.5\n5,"e,4.5\n7,h,y\n8,"two\nlines",6.5\n\n9,é,7\n';

  test('a bad row is an error unless it is asked to be dropped or kept', async () => {
    for (const options of [
      {},
      { mode: 'PERMISSIVE' },
      { mode: 'FAILFAST', schema: `${schema}, _corrupt_record STRING` },
    ])
      await expect(spark.read.csv(fileOf(text), { header: true, schema, ...options }).count()).rejects.toMatchObject({
        code: 'MALFORMED_RECORD_IN_PARSING',
      });
  });

  test('dropped rows are the same whichever columns are read, and are counted', async () => {
    const path = fileOf(text);
    const frame = spark.read.csv(path, { ...DROP, schema });
    expect(await textRows(frame)).toEqual(['1|a|1.5', '8|two\nlines|6.5', '9|é|7.0']);
    expect(await frame.count()).toBe(3);
    expect(await textRows(frame.filter('fare > 2').select('id'))).toEqual(['8', '9']);
    expect(await notesOf(frame)).toEqual([`5 malformed rows of ${path} are dropped.`]);
  });

  test('a kept row has its text, and the values that could be read', async () => {
    const frame = spark.read.csv(fileOf(text), { ...KEEP, schema: 'id INT, bad STRING, name STRING, fare DOUBLE' });
    expect(await textRows(frame)).toEqual([
      '1|-|a|1.5',
      '2|2,b|b|-',
      '3|3,c,2.5,x|c|2.5',
      '-|x,d,3.5|d|3.5',
      '5|5,"e,4.5|-|-',
      '7|7,h,y|h|-',
      '8|-|two\nlines|6.5',
      '9|-|é|7.0',
    ]);
    expect(await frame.filter('bad IS NOT NULL').count()).toBe(5);
    expect(await notesOf(frame)).toEqual([]);
  });

  test("Spark's name for the column needs no option, and a sound file leaves it NULL", async () => {
    const read = (content) => textRows(spark.read.schema('a INT, b INT, _corrupt_record STRING').csv(fileOf(content)));
    expect(await read('1,2\n3\n')).toEqual(['1|2|-', '3|-|3']);
    expect(await read('1,2\n')).toEqual(['1|2|-']);
  });

  test('a value that can mean only one thing is no fault, and one that needs an option is', async () => {
    const sound = ['12.0;1,234.50;2026/3/14;14 Mar 2026 10:30', '(1,234,567);7.25-;Mar 14, 2026;', '−3;1 234;;'];
    const faulty = [
      '1.000;;;',
      '1.5;;;',
      '1,234;;;',
      ';1,234;;',
      ';7,25;;',
      ';1.234,5;;',
      ';;03/04/2026;',
      ';;2026/2/30;',
    ];
    const strict = spark.read.csv(fileOf('n\n12.0\n(3)\n'), { header: true, schema: 'n INT' });
    expect(await textRows(strict)).toEqual(['12', '-3']);
    const file = fileOf(['n;x;d;t', ...sound, ...faulty].join('\n'));
    const frame = spark.read.csv(file, { ...DROP, schema: 'n INT, x DECIMAL(8,2), d DATE, t TIMESTAMP' });
    expect(await textRows(frame)).toEqual([
      '12|1234.50|2026-03-14|2026-03-14 10:30:00',
      '-1234567|-7.25|2026-03-14|-',
      '-3|1234.00|-|-',
    ]);
  });

  test('types are inferred from the sound rows', async () => {
    const frame = spark.read.csv(fileOf('a,b\n1,2\noops\n3,4\nTotal,6\n'), { ...KEEP, inferSchema: true });
    expect(await typesOf(frame)).toBe('a int, b int, bad string');
    expect(await textRows(frame)).toEqual(['1|2|-', '-|-|oops', '3|4|-', '-|6|Total,6']);
  });

  test("a bad row does not change how the file's quotes are escaped", async () => {
    for (const quoted of ['"say \\"hi\\""', '"say ""hi"", C:\\d"']) {
      const rows = await textRows(spark.read.csv(fileOf(`a,b\n1,${quoted}\n2,"x"y"\n3,z\n`), DROP));
      expect(rows).toEqual([expect.stringMatching(/^1\|say "hi"(, C:\\d)?$/), '3|z']);
    }
  });

  test('titles, semicolons, gzip and partitions go as ever, and only the files read are counted', async () => {
    const folder = folderOf({
      'day=1/a.csv.gz': gzipSync('\uFEFFFares\r\n\r\nid;n\r\n1;2\r\n2;x\r\n3;4\r\n'),
      'day=2/b.csv': 'id;n\n4;5\n5;6;7\n6;7\n7;?\n',
    });
    const frame = spark.read.csv(folder, { ...DROP, schema: 'id INT, n INT' });
    expect(await textRows(frame.orderBy('id'))).toEqual(['1|2|1', '3|4|1', '4|5|2', '6|7|2']);
    expect(await notesOf(frame)).toEqual([expect.stringMatching(/^3 malformed rows of .* and 1 other file are/)]);
    expect(await notesOf(frame.filter('day = 1'))).toEqual([expect.stringMatching(/^1 malformed row of/)]);
  });

  test('every line comes back once, as a row or as its text', async () => {
    const sound = fc.constantFrom('1,a', '2,"b,c"', '3,"d ""e"""', '4,');
    const faulty = fc.constantFrom('1', 'x,a', '1,a,b', '1,"a', '"', '1,"a"b', '1,2,3,"');
    const files = fc.array(fc.tuple(sound, faulty, fc.constantFrom('\n', '\r\n')), { minLength: 1, maxLength: 4 });
    const property = fc.asyncProperty(files, async (pairs) => {
      const content = `n,s\n${pairs.map(([good, bad, end]) => `${good}${end}${bad}${end}5,"f"${end}`).join('')}`;
      const rows = await spark.read.csv(fileOf(content), { ...KEEP, schema: 'n INT, s STRING, bad STRING' }).collect();
      expect(rows.map(({ bad }) => bad)).toEqual(pairs.flatMap(([, bad]) => [null, bad, null]));
    });
    await fc.assert(property, { seed: 1, numRuns: 15 });
  });
});

describe('JSON', () => {
  const schema = 'id INT, n STRING, s STRUCT<x: INT>';
  const lines = [
    '{"id":2,',
    '{"id":1,"n":"a","s":{"x":1}}',
    '{"id":"x","n":"c"}',
    '3',
    '',
    '{"id":6,"s":{"x":"q"}}',
    'null',
    '{"id":7} x',
    '{"id":8,"id":9}',
    ' {"id":10}',
  ];
  const file = () => fileOf(lines.join('\n'), 'data.json');

  test('drops and counts', async () => {
    const frame = spark.read.json(file(), { mode: 'dropMalformed', schema });
    expect(await textRows(frame)).toEqual(['1|a|{1}', '10|-|-']);
    expect(await notesOf(frame)).toEqual([expect.stringMatching(/^7 malformed rows/)]);
  });

  test('keeps', async () => {
    expect(await textRows(spark.read.json(file(), { schema: `${schema}, _corrupt_record STRING` }))).toEqual([
      '-|-|-|{"id":2,',
      '1|a|{1}|-',
      '-|c|-|{"id":"x","n":"c"}',
      '-|-|-|3',
      '6|-|-|{"id":6,"s":{"x":"q"}}',
      '-|-|-|null',
      '-|-|-|{"id":7} x',
      '-|-|-|{"id":8,"id":9}',
      '10|-|-|-',
    ]);
  });

  test('infers from the lines that parse', async () => {
    const frame = spark.read.json(fileOf('[warn] x\n{"c":1,"a":true}\n{"c":', 'a.json'), {
      columnNameOfCorruptRecord: 'bad',
    });
    expect(await typesOf(frame)).toBe('a boolean, bad string, c bigint');
    expect(await textRows(frame)).toEqual(['-|[warn] x|-', 'true|-|1', '-|{"c":|-']);
  });

  test('an array loses only its bad records, and is an error if it does not parse', async () => {
    const read = (content) =>
      textRows(spark.read.json(fileOf(content, 'a.json'), { mode: 'DROPMALFORMED', schema: 'id INT' }));
    expect(await read('[\n{"id":1},\n{"id":"x"},\n7,\n{"id":2}\n]')).toEqual(['1', '2']);
    await expect(read('[\n{"id":1},\n{"id":\n]')).rejects.toThrow('not JSON');
  });
});

test.each([
  [{ mode: 'SKIP' }, 'INVALID_OPTIONS'],
  [{ columnNameOfCorruptRecord: 'bad', schema: 'a INT' }, 'INVALID_OPTIONS'],
  [{ schema: 'a INT, _corrupt_record INT' }, 'INVALID_CORRUPT_RECORD_TYPE'],
  [{ columnNameOfCorruptRecord: 'a' }, 'COLUMN_ALREADY_EXISTS'],
])('%o is refused', async (options, code) => {
  await expect(spark.read.csv(fileOf('a\n1\n'), { header: true, ...options }).count()).rejects.toMatchObject({ code });
});
