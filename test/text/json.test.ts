import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { openSession, sharedSession } from '../support/session.js';
import { fileOf, folderOf, textRows, typesOf } from './support.js';

const { spark } = await sharedSession();
const read = (content, schema = undefined) =>
  (schema ? spark.read.schema(schema) : spark.read).json(fileOf(content, 'data.json'));

const RECORDS = [
  { id: 1, tags: [{ k: 'a' }], 'a/b.c': '007' },
  { id: 2, tags: [null, { n: 1.5 }] },
];
const LINES = RECORDS.map((record) => JSON.stringify(record)).join('\n');

test.each([
  ['lines', LINES],
  ['CRLF and empty lines', `\r\n${LINES.replace('\n', '\r\n \r\n')}\r\n`],
  ['a byte-order mark', `\uFEFF${LINES}`],
  ['an array', JSON.stringify(RECORDS, null, 2)],
  ['indented objects', RECORDS.map((record) => JSON.stringify(record, null, 2)).join('\n')],
  ['keys in another case', LINES.replace('"id":2,"tags"', '"ID":2,"Tags"')],
])('reads %s', async (_, content) => {
  expect(await read(content).collect()).toEqual([
    { 'a/b.c': '007', id: 1n, tags: [{ k: 'a', n: null }] },
    { 'a/b.c': null, id: 2n, tags: [null, { k: null, n: 1.5 }] },
  ]);
});

test('keys and types come from every record of every file', async () => {
  const folder = folderOf({
    'a.json': `${'{"n":1,"mixed":1}\n'.repeat(30_000)}{"n":0.5,"late":true}`,
    'b.json.gz': gzipSync('{"mixed":{"x":1},"none":null}'),
  });
  expect(await typesOf(spark.read.json(folder))).toBe('late boolean, mixed string, n double, none string');
});

test('a mix of kinds is not mistaken for empty objects', async () => {
  const frame = read('{"a":[{ }]}\n{"a":[{},1]}\n{"a":[{"b":1}]}');
  expect(await textRows(frame)).toEqual(['[{}]', '[{}, 1]', '[{"b":1}]']);
});

test('a file larger than the memory is read', async () => {
  const small = await openSession({ memory: '128MB', threads: 1 });
  const path = fileOf(`{"id":1,"note":"${'x'.repeat(1000)}"}\n`.repeat(140_000), 'large.json');
  expect(await small.read.json(path).count()).toBe(140_000);
});

test('long numbers keep their digits', async () => {
  const frame = read(
    '{"a":18446744073709551615,"b":[0.1234567890123456789012],"c":0.30000000000000004,"d":"x\\":12345678901234567890"}',
  );
  expect(await typesOf(frame)).toBe('a decimal(20,0), b array<decimal(38,22)>, c double, d string');
  expect(await textRows(frame)).toEqual([
    '18446744073709551615|[0.1234567890123456789012]|0.30000000000000004|x":12345678901234567890',
  ]);
});

test('a schema picks and converts values', async () => {
  const frame = read(
    '{"DAY":"2024-01-02","m":{"x":[1],"y":null},"s":{"A":"aGk="},"o":{"p":1},"at":86400,"other":1}\n{}',
    'day DATE, m MAP<STRING, ARRAY<INT>>, s STRUCT<a: BINARY>, o STRING, absent INT, at TIMESTAMP',
  );
  expect(await textRows(frame)).toEqual([
    '2024-01-02|{x -> [1], y -> null}|{hi}|{"p":1}|-|1970-01-02 00:00:00',
    '-|-|-|-|-|-',
  ]);
});

test('a repeated key does no harm in text, or in a value that is not read', async () => {
  const frame = read('{"o":{"a":1,"a":2},"m":{"k":1,"K":2},"other":{"b":1,"b":2}}', 'o STRING, m MAP<STRING, INT>');
  expect(await textRows(frame)).toEqual(['{"a":1,"a":2}|{k -> 1, K -> 2}']);
});

test.each([
  ['{"a":1}\n\n{"a":\n{"a":2}', undefined, /data.json, line 3: the text is not JSON/],
  ['[\n{"a":1},\n{"a":oops},\n{"a":2}\n]', undefined, /line 3: the text is not JSON/],
  ['[\n{"a":1},\n{"a":2}', undefined, /line 3: the text is not JSON/],
  ['{"a":1}\n7', undefined, /line 2: .*not an object/],
  ['{"a":1}\nnull', undefined, /line 2: .*not an object/],
  ['{"a":1}\n{"a":1,"A":2}', undefined, /line 2: .*a key twice/],
  ['{"o":{"a":1}}\n{"o":{"a":1,"a":2}}', undefined, /line 2: .* in `o` has a key twice/],
  ['{"l":[{"o":{"a":1}},{"o":{"a":1,"a":null}}]}', undefined, /line 1: .* in `l.o` has a key twice/],
  ['{"o":{"a":1,"a":2}}', 'o STRUCT<a: INT>', /line 1: .* in `o` has a key twice/],
  ['{"o":{"a":1,"a":2}}', 'o MAP<STRING, INT>', /line 1: .* in `o` has a key twice/],
  ['[\n{"a":1},\n]', undefined, /line 3: .*no value follows a comma/],
  ['{"a":1}\n\n{"a":1.5}', 'a INT', /line 3: "1.5" in `a` does not fit INT/],
  ['[\n{"a":[{"b":1}]},\n{"a":[{"b":"x"}]}\n]', 'a ARRAY<STRUCT<b: INT>>', /line 3: "x" in `a.b`/],
  ['{"a":""}', 'a MAP<STRING, INT>', /line 1: .*does not fit MAP/],
  ['{"a":3}', 'a ARRAY<INT>', /line 1: .*does not fit ARRAY<INT>/],
])('refuses %j', async (content, schema, message) => {
  await expect(read(content, schema).collect()).rejects.toThrow(message);
});

test('a nested value that is read as STRING keeps its long numbers as numbers', async () => {
  const value = '{"id":12345678901234567890,"text":"12345678901234567890","list":[0.1234567890123456789012]}';
  expect(await textRows(spark.read.schema('v STRING').json(fileOf(`{"v":${value}}`, 'a.json')))).toEqual([value]);
});
