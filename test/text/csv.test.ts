import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { sharedSession } from '../support/session.js';
import { sample } from '../tables/support.js';
import { fileOf, folderOf, textRows, typesOf } from './support.js';

const { spark } = await sharedSession();
const INFER = { header: true, inferSchema: true };
const read = (content, options = {}) => spark.read.csv(fileOf(content), { ...INFER, ...options });
const column = (values, options = {}) =>
  read(`id,v\n${values.map((value, id) => `${id},"${value}"`).join('\n')}`, options).select('v');

describe('a file as people save it', () => {
  const CLEAN = 'id,city,fare\n1,Zürich,1234.5\n2,,-7.25\n';
  const parted = (separator) => CLEAN.replaceAll(',', separator);

  test.each([
    ['clean', CLEAN],
    ['semicolons', parted(';')],
    ['tabs', parted('\t')],
    ['pipes', parted('|')],
    ['spaces after commas', parted(', ')],
    ['CRLF', CLEAN.replaceAll('\n', '\r\n')],
    ['CR', CLEAN.replaceAll('\n', '\r')],
    ['mixed line ends', CLEAN.replace('5\n', '5\r\n')],
    ['no last line end', CLEAN.trimEnd()],
    ['a byte-order mark', `\uFEFF${CLEAN}`],
    ['a sep= line', `\uFEFFsep=;\r\n${parted(';').replaceAll('\n', '\r\n')}`],
    ['a title', `Fares\n\n${CLEAN}`],
    ['padded titles', `Fares;;\nMade;2024-05-01;\n${parted(';')}`],
    ['empty rows', `\n${CLEAN.replace('5\n', '5\n\n  \n,\n')},,\n\n`],
    ['padded names', CLEAN.replace('id,city', ' id ,city ')],
    ['a last separator', CLEAN.replaceAll('\n', ',\n')],
    ['a last empty value', CLEAN.replaceAll('\n', ',""\n')],
    ['quotes throughout', '"id","city","fare"\n"1","Zürich","1234.5"\n"2","","-7.25"\n'],
    ['decimal commas', 'id;city;fare\n1;Zürich;1.234,5\n2;;-7,25\n'],
    ['thousands and brackets', 'id,city,fare\n1,Zürich,"1,234.5"\n2,,(7.25)\n'],
    ['UTF-16', Buffer.from(`\uFEFF${CLEAN}`, 'utf16le'), { encoding: 'UTF-16' }],
    ['Latin-1', Buffer.from(CLEAN, 'latin1'), { encoding: 'ISO-8859-1' }],
    ['comments', `# it's "odd\n${CLEAN}# end\n`, { comment: '#' }],
    ['a wordy title', `a,b,c\n${CLEAN}`, { skipRows: 1 }],
    ['a word for NULL', CLEAN.replace(',,', ',NA,'), { nullValue: 'NA' }],
  ])('with %s', async (_, content, options = {}) => {
    expect(await read(content, options).collect()).toEqual([
      { id: 1, city: 'Zürich', fare: 1234.5 },
      { id: 2, city: null, fare: -7.25 },
    ]);
  });

  test.each([
    ['UTF-16', Buffer.from(`\uFEFF${CLEAN}`, 'utf16le'), /line 1: .*option encoding/],
    ['Latin-1', Buffer.from(CLEAN, 'latin1'), /line 2: .*option encoding/],
    ['Latin-1 far down', Buffer.from(`a,b\n${'1,abcdefgh\n'.repeat(40_000)}2,é\n`, 'latin1'), /line 40002: .*encoding/],
    ['two likely separators', 'a;b,c\n1;2,3\n', /option sep/],
    ['a title that may be the header', 'name\nSmith,John\nDoe,Jane\n', /line 2: .*"Smith,John" has more.*skipRows/],
    ['a title above words alone', 'Towns\nname;land\nBern;CH\n', /line 1: .*skipRows/],
    ['a long last row of words', 'a,b\nx,y\n\np,q,r\n', /line 4: .*more fields/],
    ['a second table', 'a,b\n1,y\n\np,q,r\n1,2,3\n', /line 4: .*more fields/],
    ['a long row', 'a,b\n1,"x\ny"\n\n2,3,4\n', /data.csv, line 5: the row "2,3,4" has more fields than the 2/],
    ['a short row', 'a,b\n1,2\n3\n', /line 3: .*fewer fields/],
    ['an open quote', 'a,b\n1,2\n3,"x\n4,y\n', /line 3: .*quote/],
  ])('with %s gets a message', async (_, content, message) => {
    await expect(read(content, { inferSchema: false, mode: 'PERMISSIVE' }).count()).rejects.toThrow(message);
  });

  test.each([
    [String.raw`"say \"hi\"","a\\b,c",x\y`, String.raw`say "hi"|a\b,c|x\y`],
    [String.raw`"say ""hi""","C:\dir\",5" nail`, String.raw`say "hi"|C:\dir\|5" nail`],
    ['"a\r\nb",c,d\r\n', 'a\r\nb|c|d'],
  ])('keeps the quoted values of %j', async (row, values) => {
    expect(await textRows(read(`a,b,c\n${row}`))).toEqual([values]);
  });

  test('of one column is not split', async () => {
    expect(await textRows(read('tags\na;b\n\nc;d;e\n""\n'))).toEqual(['a;b', 'c;d;e', '-']);
  });
});

describe('a row that may not be data', () => {
  const [HEADER, FIRST, SECOND] = ['id,city,fare\n', '1,Bern,2.5\n', '2,Oslo,4\n'];
  const CLEAN = HEADER + FIRST + SECOND;

  test.each([
    ['a total', `${CLEAN}Total,,6.5\n`, /line 4: .*a total/],
    ['a total further in', `${CLEAN},,\n,GRAND TOTAL:,"$6.50"\n,,\n`, /line 5: .*a total/],
    ['subtotals', `${HEADER}${FIRST},Bern Total,2.5\n${SECOND}Summe,,6.5`, /line 3: .*a total/],
    ['units', `${HEADER},,CHF\n${FIRST}${SECOND}`, /line 2: .*the units/],
    ['units in brackets', `${HEADER}-,[name],[m2]\n${FIRST}${SECOND}`, /line 2: .*the units/],
    ['a header again', `\uFEFF${HEADER}${FIRST}\uFEFF${HEADER}${SECOND}`, /line 3: .*the header again/],
  ])('is asked about, and can be skipped or kept: %s', async (_, content, message) => {
    await expect(read(content).collect()).rejects.toThrow(message);
    expect(await read(content, { nonDataRows: 'skip' }).collect()).toEqual(await read(CLEAN).collect());
    expect(await read(content, { nonDataRows: 'keep' }).count()).toBeGreaterThan(2);
  });

  test.each([
    ['long', 'a.csv', (text) => text, {}],
    ['packed', 'a.csv.gz', gzipSync, {}],
    ['UTF-16', 'a.csv', (text) => Buffer.from(text, 'utf16le'), { encoding: 'UTF-16LE' }],
  ])('is found above the footnote of a %s file', async (_, name, save, options) => {
    const path = fileOf(save(`${HEADER}${FIRST.repeat(9000)}Total,,22500\nSource: meters,,\n`), name);
    await expect(spark.read.csv(path, { header: true, ...options }).count()).rejects.toThrow(/line 9002: .*a total/);
  });

  test.each([
    ['a company among others', 'name,staff\nTotal,5\nShell,4\nBP,3\nEni,2\n', 4],
    ['a row with other words', 'name,land,staff\nEni,IT,2\nTotal,FR,5\n', 2],
    ['a name that starts alike', 'film,year\nUp,2009\nTotal Recall,1990\n', 2],
    ['a missing first figure', 'city,fare\nBern,unknown\nOslo,1\nRome,2\n', 3],
    ['a first row of odd figures', 'a,b\nNaN,1e5\n1,2\n3,4\n', 3],
  ])('is not seen in %s', async (_, content, rows) => {
    expect(await read(content).count()).toBe(rows);
  });

  test('does not put off the line of a later fault', async () => {
    const path = fileOf(`${HEADER}${FIRST}${HEADER}x,Oslo,4\n`);
    const frame = spark.read
      .schema('id INT, city STRING, fare DOUBLE')
      .csv(path, { header: true, nonDataRows: 'skip' });
    await expect(frame.collect()).rejects.toThrow('line 4: "x" in `id`');
  });
});

describe('inferSchema', () => {
  test.each([
    [['1', '-2'], 'int'],
    [['1', '3000000000'], 'bigint'],
    [['1', '12345678901234567890123'], 'decimal(23,0)'],
    [['0.30000000000000004', '1.0E20', 'NaN'], 'double'],
    [['0.5', '9007199254740993.5'], 'decimal(38,1)'],
    [['1', '9'.repeat(40)], 'string'],
    [['007', '12'], 'string'],
    [['+4915112345678'], 'string'],
    [['1.2.10', '1.3.11'], 'string'],
    [['2024-02-29', '0000-00-00x'], 'string'],
    [['2024-02-29', '2023-02-29'], 'string'],
    [['TRUE', 'false'], 'boolean', ['true', 'false']],
    [['2024-01-02', '2024-01-02T03:04:05+01:00'], 'timestamp', ['2024-01-02 00:00:00', '2024-01-02 02:04:05']],
    [['02/01/2024', '25/03/2024'], 'date', ['2024-01-02', '2024-03-25']],
    [['1/2/2024 3:04 PM', '3/25/2024 0:00:01.5'], 'timestamp', ['2024-01-02 15:04:00', '2024-03-25 00:00:01.5']],
    [['2 Jan 2024', '25-March-2024'], 'date', ['2024-01-02', '2024-03-25']],
    [['Jan 2, 2024'], 'date', ['2024-01-02']],
    [['02/01/24'], 'date', ['2024-01-02'], { dateFormat: 'dd/MM/yy' }],
    [['1,234,567', '12'], 'int', ['1234567', '12']],
    [['1,234', '1.000'], 'double', ['1.234', '1000.0'], { locale: 'de-DE' }],
  ])('reads %j as %s', async (values, type, expected = values, options = {}) => {
    const frame = column(values, options);
    expect([await typesOf(frame), await textRows(frame)]).toEqual([`v ${type}`, expected]);
  });

  test.each([
    [['', '01/02/2024'], /line 3: "01\/02\/2024" in `v`.*dateFormat/],
    [['13/01/2024', '01/13/2024'], /line 2: .*dateFormat/],
    [['01/02/2024 10:00'], /timestampFormat/],
    [['25/03/24'], /dateFormat/],
    [['7', '1,234'], /line 3: "1,234" in `v`.*locale/],
    [['1,2'], /locale/],
  ])('asks about %j', async (values, message) => {
    await expect(column(values).collect()).rejects.toThrow(message);
  });

  test('goes by every row', async () => {
    const frame = read(`a,b,c,d\n${'1,1,,01/02/2024\n'.repeat(30_000)}0.5,01,7,01/13/2024\n`);
    expect(await typesOf(frame)).toBe('a double, b string, c int, d date');
    expect(await textRows(frame.limit(1))).toEqual(['1.0|1|-|2024-01-02']);
  });

  test('is off by default, as is the header', async () => {
    expect(await spark.read.csv(fileOf('a,b\n1,\n,\n')).collect()).toEqual([
      { _c0: 'a', _c1: 'b' },
      { _c0: '1', _c1: null },
      { _c0: null, _c1: null },
    ]);
  });

  test('numbers the names that are missing or repeated', async () => {
    expect(await read(',a,A,"b ""c""\nd"\n1,2,3,4\n').collect()).toEqual([{ _c0: 1, a1: 2, A2: 3, 'b "c"\nd': 4 }]);
  });
});

describe('a given schema', () => {
  const typed = (content, options = {}) =>
    spark.read.schema('id INT, day DATE').csv(fileOf(content), { header: true, ...options });

  test.each([
    ['DAY,extra,Id\n2024-01-02,x,1', {}],
    ['no,when\n1,2024-01-02', {}],
    ['1;02.01.2024', { header: false, dateFormat: 'dd.MM.yyyy' }],
  ])('fits %j', async (content, options) => {
    expect(await textRows(typed(content, options))).toEqual(['1|2024-01-02']);
  });

  test.each([
    ['id,day\n1,2024-01-02\n\n1.5,2024-01-02', /line 4: "1.5" in `id` does not fit INT/],
    ['id,day\n1,02/01/2024', /line 2: .*dateFormat/],
    ['id,day\n1,45376', /line 2: "45376" in `day` does not fit DATE/],
    ['dya,id\n2024-01-02,1', /line 1: the header has no `day`/],
  ])('refuses %j', async (content, message) => {
    await expect(typed(content).collect()).rejects.toThrow(message);
  });
});

describe('a folder', () => {
  const files = {
    'p=1/a.csv': 'id,City\n1,x\n',
    'p=2/b[1].csv.gz': gzipSync('CITY;id;late\ny;2.5;z\n'),
    'p=2/empty.csv': '',
    _SUCCESS: '',
  };

  test('unites its files by name', async () => {
    const folder = folderOf(files);
    const frame = spark.read.csv(folder, INFER);
    expect(await typesOf(frame)).toBe('id double, City string, late string, p int');
    expect(await textRows(frame.orderBy('id'))).toEqual(['1.0|x|-|1', '2.5|y|z|2']);
    expect(await textRows(spark.read.csv(`${folder}/*/a*`, INFER).select('id'))).toEqual(['1']);
  });

  test('with a schema is read only where a filter allows', async () => {
    const frame = spark.read.schema('id INT, city STRING').csv(folderOf(files), { header: true });
    expect(await textRows(frame.where('p = 1'))).toEqual(['1|x|1']);
    expect(await frame.where('p = 3').collect()).toEqual([]);
    await expect(frame.collect()).rejects.toThrow('b[1].csv.gz, line 2');
  });

  test('is a table in SQL, and shows changes', async () => {
    const path = fileOf('id\n1\n');
    await spark.execute(`CREATE TABLE ids USING csv OPTIONS (header true, inferSchema true) LOCATION '${path}'`);
    expect(await textRows(spark.table('ids'))).toEqual(['1']);
    writeFileSync(path, 'id\n1.5\n');
    expect(await textRows(spark.table('ids'))).toEqual(['1.5']);
    expect(await textRows(spark.sql(`SELECT * FROM csv.\`${path}\``))).toEqual(['id', '1.5']);
  });
});

test.each([
  [{ nanValue: 'x' }, 'option nanvalue'],
  [{ header: 'yes' }, 'true or false'],
  [{ encoding: 'klingon' }, 'option encoding'],
])('the options %j are refused', async (options, message) => {
  await expect(read('a\n1', options).collect()).rejects.toThrow(message);
});

test('a missing path and a cut gzip file are reported', async () => {
  await expect(spark.read.csv(`${folderOf({})}/none`).collect()).rejects.toMatchObject({ code: 'PATH_NOT_FOUND' });
  const cut = fileOf(gzipSync('a\n1\n').subarray(0, -6), 'a.csv.gz');
  await expect(spark.read.csv(cut).collect()).rejects.toMatchObject({ code: 'FAILED_READ_FILE' });
});

describe('a header that differs from the schema', () => {
  const load = (content, schema, options = {}) =>
    textRows(spark.read.schema(schema).csv(fileOf(content), { header: true, ...options }));

  test('gives no column to another name by position, unless asked', async () => {
    await expect(load('id,discount\n1,5', 'id BIGINT, amount DOUBLE')).rejects.toThrow(/amount.*enforceSchema/);
    expect(await load('id,discount\n1,5', 'id BIGINT, amount DOUBLE', { enforceSchema: true })).toEqual(['1|5.0']);
  });

  test.each([
    ['id,discount', 'id INT', '1'],
    ['id,discount', 'id INT, amount INT, discount INT', '1|-|5'],
    ['Nr,Rabatt', 'id INT, discount INT', '1|5'],
    [',discount', 'id INT, discount INT', '1|5'],
  ])('%s is read by %s', async (header, schema, row) => {
    expect(await load(`${header}\n1,5`, schema)).toEqual([row]);
  });
});

describe("a column's doubt", () => {
  test('about a comma is settled by another column', async () => {
    const frame = spark.read.csv(join(sample('csv'), 'thousands.csv'), INFER);
    expect(await textRows(frame)).toEqual(['2|1234.5', '1500|10400.75']);
    expect(await textRows(read('quantity;amount\n1.500;7,25'))).toEqual(['1500|7.25']);
  });

  test('about the order of a date is too', async () => {
    expect(await textRows(read('sent,due\n01/02/2024,02/25/2024'))).toEqual(['2024-01-02|2024-02-25']);
  });

  test.each(['a,b,c\n"1,500","1,234.5","1.234,5"', 'a,b\n"1,500",−5'])(
    'stays where the others do not tell: %j',
    async (content) => {
      await expect(read(content).collect()).rejects.toThrow('locale');
    },
  );
});

test('n/a among amounts is an error that names nullValue', async () => {
  const load = (options) =>
    textRows(
      spark.read.schema('id INT, amount DOUBLE').csv(join(sample('csv'), 'na.csv'), { header: true, ...options }),
    );
  await expect(load({})).rejects.toThrow(/na.csv.*nullValue/);
  expect(await load({ nullValue: 'n/a' })).toEqual(['1|9.5', '2|-', '3|100.25']);
});
