import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { sharedSession } from '../support/session.js';
import { unshuffle } from './command.js';

const { spark, folder } = await sharedSession();
let tables = 0;

/** A table with one row on each of two days. */
async function twoDays(layout = 'PARTITIONED BY (day)') {
  const name = `days${tables++}`;
  await spark.execute(`CREATE TABLE ${name} (id BIGINT, code STRING, tip DOUBLE, day DATE) ${layout}`);
  await spark.execute(`INSERT INTO ${name} VALUES (1, 'a', 0, DATE '2026-03-13'), (2, 'b', 0, DATE '2026-03-14')`);
  return name;
}

function load(file, content, table, flags) {
  writeFileSync(join(folder, file), content);
  return unshuffle(folder, ['write', file, table, ...flags.split(' ')]);
}

const ids = async (table) => (await spark.table(table).orderBy('id').collect()).map(({ id }) => Number(id));
const DAY = 'id,code,tip,day\n3,c,1,2026-03-14\n';

test.each([
  '--mode overwrite-partitions',
  '--mode overwrite --conf spark.sql.sources.partitionOverwriteMode=dynamic',
  '--mode overwrite --write-option partitionOverwriteMode=dynamic',
])('%s replaces one day and keeps the other', async (flags) => {
  const table = await twoDays();
  expect(await load('day.csv', DAY, table, flags)).toMatchObject({ code: 0, stderr: '' });
  expect(await ids(table)).toEqual([1, 3]);
});

test("a table's own dynamic mode replaces one day, and its types are kept", async () => {
  const table = await twoDays("PARTITIONED BY (day) OPTIONS (partitionOverwriteMode 'dynamic')");
  await load('day.csv', 'id,code,tip,day\n3,1.10,1,2026-03-14\n', table, '--mode overwrite');
  expect(await spark.table(table).orderBy('id').select('code').collect()).toEqual([{ code: 'a' }, { code: '1.10' }]);
});

test.each(['first_day', 'out/first_day'])('overwrite-partitions makes %s on its first run', async (target) => {
  const { stdout } = await load('day.csv', DAY, target, '--mode overwrite-partitions --partition-by day');
  expect(stdout).toMatch(/1 row in 1 file.*partitioned by day/);
});

test('overwrite-partitions does not empty a table that has no partitions', async () => {
  const table = await twoDays('');
  const { code, stderr } = await load('day.csv', DAY, table, '--mode overwrite-partitions');
  expect([code, stderr, await ids(table)]).toEqual([1, expect.stringContaining('has no partitions'), [1, 2]]);
});

test.each([
  ['day.csv', 'id,code,tip,day\n3,1.10,,2026-03-15\n', '1.10'],
  ['day.csv', 'id,code,tip,day\n3.0,c,,2026-03-15\n', 'c'],
  ['day.jsonl', '{"id":3,"code":"c","tip":null,"day":"2026-03-15"}\n', 'c'],
])("an append reads %s by the table's types: %j", async (file, content, code) => {
  const table = await twoDays();
  expect(await load(file, content, table, '--mode append')).toMatchObject({ code: 0, stderr: '' });
  expect(await spark.table(table).filter('id = 3').collect()).toEqual([{ id: 3n, code, tip: null, day: '2026-03-15' }]);
});

test('an append still works out how dates are spelt', async () => {
  const table = await twoDays();
  await load('day.csv', 'id;code;tip;day\n3;c;1,5;25.03.2026\n', table, '--mode append');
  expect(await spark.table(table).filter('id = 3').first()).toMatchObject({ tip: 1.5, day: '2026-03-25' });
});

test('an append does not drop a fraction to fit an integer column', async () => {
  const table = await twoDays();
  const { code, stderr } = await load('day.csv', DAY.replace('3,c', '3.5,c'), table, '--mode append');
  expect([code, stderr, await ids(table)]).toEqual([1, expect.stringContaining('cannot hold 3.5'), [1, 2]]);
});

test('--write-option reaches the writer', async () => {
  const table = await twoDays();
  await load('day.csv', 'id,day,city\n3,2026-03-15,Tura\n', table, '--mode append --write-option mergeSchema=true');
  expect(await spark.table(table).filter('id = 3').first()).toMatchObject({ city: 'Tura', code: null });
});

test('--mode ignore says that it wrote nothing', async () => {
  const table = await twoDays();
  const { stdout } = await load('day.csv', DAY, table, '--mode ignore');
  expect([stdout, await ids(table)]).toEqual([`${table} already exists, so nothing was written.\n`, [1, 2]]);
});
