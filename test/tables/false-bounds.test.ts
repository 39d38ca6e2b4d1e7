import { mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { deserializeTCompactProtocol } from 'hyparquet/src/thrift.js';
import { ByteWriter } from 'hyparquet-writer';
import { serializeTCompactProtocol } from 'hyparquet-writer/src/thrift.js';
import { describe, expect, test } from 'vitest';
import { sharedSession } from '../support/session.js';
import { at, folderOf, rowsOf, sample } from './support.js';

const { spark } = await sharedSession();

const countOf = async (from, filter) =>
  Number((await rowsOf(spark, `SELECT count(*) FROM ${from} WHERE ${filter}`))[0][0]);

/** The numbers of fields in Parquet's Statistics. */
const FIELDS = { oldMax: 1, oldMin: 2, nulls: 3, max: 5, min: 6, maxIsExact: 7 };

/** A file with one leaf, whose footer says what another writer's would. */
async function fileClaiming(values, { createdBy, ordered = true, ...statistics }) {
  const folder = await folderOf({ 'a.parquet': `SELECT unnest(${values}) AS v` }, ', WRITE_BLOOM_FILTER false');
  const bytes = readFileSync(join(folder, 'a.parquet'));
  const start = bytes.length - 8 - bytes.readUInt32LE(bytes.length - 8);
  const footer = deserializeTCompactProtocol({ view: new DataView(new Uint8Array(bytes).buffer), offset: start });
  const entries = Object.entries(statistics).sort(([a], [b]) => FIELDS[a] - FIELDS[b]);
  footer.field_4[0].field_1[0].field_3.field_12 = Object.fromEntries(
    entries.map(([name, value]) => [`field_${FIELDS[name]}`, value]),
  );
  footer.field_6 = createdBy ?? footer.field_6;
  if (!ordered) delete footer.field_7;
  const writer = new ByteWriter();
  serializeTCompactProtocol(writer, footer);
  writer.appendUint32(writer.offset);
  writeFileSync(
    join(folder, 'a.parquet'),
    Buffer.concat([bytes.subarray(0, start), Buffer.from(writer.getBuffer()), Buffer.from('PAR1')]),
  );
  return folder;
}

/** Puts a log around a folder's `a.parquet`. */
function asDelta(folder, type, statistics?) {
  const schemaString = JSON.stringify({ type: 'struct', fields: [{ name: 'v', type, nullable: true, metadata: {} }] });
  const { size } = statSync(join(folder, 'a.parquet'));
  const actions = [
    { protocol: { minReaderVersion: 1, minWriterVersion: 2 } },
    {
      metaData: {
        id: 'a',
        format: { provider: 'parquet', options: {} },
        schemaString,
        partitionColumns: [],
        configuration: {},
      },
    },
    {
      add: {
        path: 'a.parquet',
        partitionValues: {},
        size,
        modificationTime: 0,
        dataChange: true,
        stats: JSON.stringify(statistics),
      },
    },
  ];
  mkdirSync(join(folder, '_delta_log'));
  writeFileSync(
    join(folder, '_delta_log', `${'0'.repeat(20)}.json`),
    actions.map((action) => JSON.stringify(action)).join('\n'),
  );
  return `delta.\`${folder}\``;
}

const text = (value) => Buffer.from(value);
const int = (value) => Buffer.from(new Int32Array([value]).buffer);
const double = (value) => Buffer.from(new Float64Array([value]).buffer);
const wideDecimal = (value) => Buffer.from(value.toString(16).padStart(32, '0'), 'hex');

// In signed order the bytes of 'é' come first.
const SIGNED_TEXT = ["['aé', 'ab', 'b']", { oldMin: text('aé'), oldMax: text('b') }];

describe("a footer's bounds lose no row", () => {
  test('when the minimum is above the maximum', async () => {
    const folder = sample('impossible-bounds');
    expect(await countOf(at(folder), 'v < 0')).toBe(100);
    await spark.sql('SELECT CAST(5 AS DECIMAL(38,2)) AS v').write.mode('append').parquet(folder);
    expect(await countOf(at(folder), 'v < 0')).toBe(100);
  });

  test.each([
    ['text in the old signed order', ...SIGNED_TEXT, "v = 'ab'"],
    ['text in no stated order', "['aé', 'ab', 'b']", { min: text('aé'), max: text('b'), ordered: false }, "v = 'ab'"],
    ['text in a struct', "[{'s': 'aé'}, {'s': 'ab'}]", { oldMin: text('aé'), oldMax: text('b') }, "v.s = 'ab'"],
    [
      'a maximum that was cut short',
      "['a', 'abc']",
      { min: text('a'), max: text('ab'), maxIsExact: false },
      "v = 'abc'",
    ],
    [
      'decimals compared as bytes',
      '[-5, 1, 9]::DECIMAL(38,0)[]',
      { min: wideDecimal(1), max: wideDecimal(9), createdBy: 'Polars' },
      'v < 0',
    ],
    ['a minimum beside a NaN', "[1, 'NaN'::DOUBLE, 7]", { min: double(7), max: double(Number.NaN) }, 'v < 5'],
    ['integers the wrong way round', '[1, 9]', { min: int(9), max: int(1) }, 'v = 9'],
  ])('with %s', async (_, values, claims, filter) => {
    expect(await countOf(at(await fileClaiming(values, claims)), filter)).toBe(1);
  });

  test('in an aggregate, a join or a top-N', async () => {
    const from = at(
      await fileClaiming('[-5, 1, 9]::DECIMAL(38,0)[]', {
        min: wideDecimal(1),
        max: wideDecimal(9),
        nulls: 0n,
        createdBy: 'Polars',
      }),
    );
    expect(await rowsOf(spark, `SELECT min(v) FROM ${from}`)).toEqual([['-5']]);
    expect(await rowsOf(spark, `SELECT v FROM ${from} ORDER BY v LIMIT 1`)).toEqual([['-5']]);
    expect(await rowsOf(spark, `SELECT v FROM ${from} JOIN range(-5, -4) ON v = id GROUP BY v`)).toEqual([['-5']]);
  });

  test('once a log has taken the file on', async () => {
    const folder = await fileClaiming(...SIGNED_TEXT);
    await spark.sql("SELECT 'z' AS v").write.mode('append').parquet(folder);
    expect(await countOf(at(folder), "v = 'ab'")).toBe(1);
    expect(await countOf(asDelta(await fileClaiming(...SIGNED_TEXT), 'string'), "v = 'ab'")).toBe(1);
  });
});

describe("a Delta log's statistics lose no row", () => {
  const list = { type: 'array', elementType: 'integer', containsNull: true };
  const range = (min, max) => ({ minValues: { v: min }, maxValues: { v: max } });

  test.each([
    ['a FLOAT that was widened', '0.7::FLOAT', 'double', range(0.7, 0.7), 'v < 0.7D'],
    ['a minimum above the maximum', '-1.00::DECIMAL(38,2)', 'decimal(38,2)', range(0.2, -0.41), 'v < 0'],
    ['an empty list counted as NULL', '[]::INTEGER[]', list, { nullCount: { v: 1 } }, 'v IS NOT NULL'],
    [
      'an offset without its seconds',
      "TIMESTAMPTZ '1970-01-01 00:44:30+00'",
      'timestamp',
      range('1970-01-01T00:00:00.000-00:44', '1970-01-01T00:00:00.000-00:44'),
      "v = TIMESTAMP '1970-01-01 00:44:30Z'",
    ],
  ])('with %s', async (_, value, type, statistics, filter) => {
    const folder = await folderOf({ 'a.parquet': `SELECT ${value} AS v` });
    expect(await countOf(asDelta(folder, type, { numRecords: 1, ...statistics }), filter)).toBe(1);
  });
});
