import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { sparkHash } from '../../src/hashing/index.js';
import { STRING } from '../../src/values/types.js';
import { bucketOf } from '../support/files.js';
import { sharedSession } from '../support/session.js';
import { storedValues } from './files.js';

const { hashes, folders } = JSON.parse(readFileSync(new URL('../conformance/hashes.json', import.meta.url), 'utf8'));
const { spark, folder, warehouse } = await sharedSession();

test.each(Object.keys(hashes))("hash() of %s is Spark's", async (type) => {
  const [row] = await spark.execute(`SELECT array(${hashes[type].map(({ sql }) => `hash(${sql})`)}) AS hashes`);
  expect(row.hashes).toEqual(hashes[type].map(({ hash }) => hash));
});

const keyTypes = Object.keys(hashes).filter((type) => !['multi-column', 'NULL'].includes(type));

test.each(keyTypes)("a %s key is written to Spark's bucket, and found there", async (type) => {
  const cases = hashes[type].filter(({ sql }) => type !== 'BOOLEAN' || !sql.includes(','));
  const name = `keys_${keyTypes.indexOf(type)}`;
  const rows = cases.map(({ sql }, id) => `(${id}, ${sql})`);
  await spark.execute(
    `CREATE TABLE ${name} CLUSTERED BY (k) INTO 12 BUCKETS AS SELECT * FROM VALUES ${rows} AS t(id, k)`,
  );
  const buckets = [];
  for (const [path, ids] of await storedValues(join(warehouse, name), 'id')) {
    for (const id of ids) buckets[id] = bucketOf(path);
  }
  expect(buckets).toEqual(cases.map(({ bucketOf12 }) => bucketOf12));

  const lookups = cases.map(({ sql }, id) => `SELECT id FROM ${name} WHERE k <=> ${sql} AND id = ${id}`);
  expect(await spark.execute(lookups.join(' UNION ALL '))).toHaveLength(cases.length);
});

test('several integer keys, with NULLs, go to the bucket of their hash', async () => {
  await spark.execute(`CREATE TABLE pairs CLUSTERED BY (a, b, d) INTO 7 BUCKETS AS
    SELECT *, pmod(hash(a, b, d), 7) AS expected FROM (
      SELECT nullif(CAST(id % 9 - 4 AS INT), 0) AS a, nullif(id % 5 - 2, 1) * 4000000000 AS b,
             date_add(DATE '1969-12-01', CAST(id AS INT)) AS d FROM range(90))`);
  const stored = await storedValues(join(warehouse, 'pairs'), 'expected');
  expect(stored.size).toBe(7);
  for (const [path, expected] of stored) expect(new Set(expected)).toEqual(new Set([bucketOf(path)]));
});

test('an array or struct hashes as its values in turn', async () => {
  const [row] = await spark.execute(`SELECT hash(1, 'a longer piece of text', 2, 3) AS flat,
    hash(struct(1, array('a longer piece of text', NULL), struct(array(2, 3)))) AS nested, hash(array()) AS empty`);
  expect(row).toEqual({ flat: row.nested, nested: row.flat, empty: 42 });
});

test('strings hash the same in bulk as one by one', async () => {
  const text = fc.option(fc.string({ unit: 'grapheme', maxLength: 40 }));
  const values = [...fc.sample(text, { numRuns: 3000, seed: 1 }), 'x'.repeat(10_000)];
  const path = join(folder, 'strings');
  await spark
    .createDataFrame(
      [...values, ...values].map((s) => ({ s })),
      's STRING',
    )
    .write.parquet(path);
  const rows = await spark.read.parquet(path).selectExpr('s', 'hash(s) AS h').collect();
  expect(rows).toHaveLength(values.length * 2);
  expect(rows.map(({ h }) => h)).toEqual(rows.map(({ s }) => sparkHash([s], [STRING])));
});

const typeOf = ({ sql }) => / AS (.*)\)$/.exec(sql)?.[1] ?? 'STRING';

test.each([...new Set(folders.map(typeOf))])("folders of %s values have Spark's names and read back", async (type) => {
  const cases = folders.filter((recorded) => typeOf(recorded) === type);
  const path = join(folder, `folders ${type}`);
  const values = spark.sql(`SELECT * FROM VALUES ${cases.map(({ sql }, id) => `(${id}, ${sql})`)} AS t(id, p)`);
  await values.write.partitionBy('p').parquet(path);
  const names = readdirSync(path).filter((name) => name.startsWith('p='));
  expect(new Set(names)).toEqual(new Set(cases.map((recorded) => recorded.folder)));
  expect(await spark.read.parquet(path).orderBy('id').collect()).toEqual(await values.orderBy('id').collect());
});

test('xxhash64 takes an array as its values in turn, and crc32 a string of any length', async () => {
  const [row] =
    await spark.execute(`SELECT xxhash64('Spark', array(123), 2) AS nested, xxhash64('Spark', 123, NULL, 2) AS flat,
    transform(array('', '123456789', NULL, 'The quick brown fox jumps over the lazy dog'), s -> crc32(s)) AS sums`);
  expect(row.nested).toBe(5602566077635097486n);
  expect(row.flat).toBe(row.nested);
  expect(row.sums).toEqual([0n, 0xcbf43926n, null, 0x414fa339n]);
});
