import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { inspect } from 'node:util';
import { doctor } from 'unshuffle';
import { afterAll, expect, test } from 'vitest';
import { unshuffle } from '../cli/command.js';
import { openSession, sharedSession } from '../support/session.js';
import { failure, unpack } from '../tables/support.js';
import { catalogConf, editManifests, newestMetadata, startCatalog } from './support.js';

const { folder } = await sharedSession();
unpack('../iceberg/tables.tar.gz', folder);

// A catalog's paths are taken as they stand, so they must lead to this copy.
const moved = (text) => text.replace(/file:[^"]*?\/lake\/db\//g, `${folder}/lake/db/`);
for (const name of ['rides', 'drivers', 'rebucketed']) {
  await editManifests(join(folder, 'lake/db', name), (record) => {
    if (record.data_file) record.data_file.file_path = moved(record.data_file.file_path);
    else record.manifest_path = moved(record.manifest_path);
  });
}

const catalog = await startCatalog((namespace, name) => {
  const isOdd = String(namespace) === 'a/b,c' && name === 'd e?';
  const table = join(folder, 'lake', ...(isOdd ? ['db', 'rides'] : [...namespace, name]));
  return existsSync(table) && moved(readFileSync(newestMetadata(table), 'utf8'));
});
afterAll(catalog.close);

const open = (access?) => openSession({ conf: catalogConf('lake', catalog, access) });
const JOIN = 'SELECT count(*) AS n FROM lake.db.rides JOIN lake.db.drivers ON rides.driver = drivers.id';

test('reads tables by name, at any snapshot', async () => {
  const spark = await open();
  expect(await spark.execute(JOIN)).toEqual([{ n: 156n }]);
  expect(await spark.table('LAKE.`a/b`.c.`d e?`').count()).toBe(200);
  const [, { version }] = await spark.execute('DESCRIBE HISTORY lake.db.rebucketed');
  expect(await spark.read.option('versionAsOf', version).table('lake.db.rebucketed').count()).toBe(20);
  await expect(spark.table('lake.db.nothing').count()).rejects.toMatchObject(
    failure('TABLE_OR_VIEW_NOT_FOUND', 'lake.db.nothing'),
  );
});

test('trades a credential for a token once, and again when that expires', async () => {
  const spark = await open({ credential: 'reader:open sesame' });
  const logins = () => catalog.requests.filter((request) => request.includes('oauth')).length;
  const before = logins();
  await spark.execute(JOIN);
  expect(logins()).toBe(before + 1);
  catalog.tokens = new Set(['token-0']);
  await spark.execute(JOIN);
  expect(logins()).toBe(before + 2);
});

test('shows no secret in a plan, a description or SET', async () => {
  const spark = await open({ token: 'token-0', credential: 'reader:open sesame' });
  const statements = [
    `EXPLAIN ANALYZE ${JOIN}`,
    'DESCRIBE EXTENDED lake.db.rides',
    'SET',
    'SET spark.sql.catalog.lake.credential',
    'SET spark.sql.catalog.lake.token=token-0',
  ];
  for (const sql of statements)
    expect(inspect(await spark.execute(sql), { depth: null })).not.toMatch(/token-0|sesame/);
  expect(await spark.execute('SET spark.sql.catalog.lake.warehouse')).toMatchObject([{ value: 'main' }]);
});

test.each([
  [{ token: 'hush' }, 'CATALOG_ACCESS_DENIED'],
  [{ credential: 'reader:hush & hush' }, 'CATALOG_ACCESS_DENIED'],
  [{ token: 'hush', uri: `${catalog.uri}/wrong` }, 'CATALOG_ERROR'],
  [{ token: 'hush\nhush' }, 'INVALID_CONF_VALUE'],
  [{ uri: catalog.uri.replace('//', '//reader:hush@') }, 'INVALID_CONF_VALUE'],
  [{ type: 'hive' }, 'INVALID_CONF_VALUE'],
  [{ tokn: 'hush' }, 'UNSUPPORTED_SETTING'],
])('shows no secret in the error for %j', async (access, code) => {
  const error = await open(access)
    .then((spark) => spark.execute(JOIN))
    .catch((thrown) => thrown);
  expect(error).toMatchObject(failure(code, 'spark.sql.catalog.lake'));
  expect(inspect(error, { depth: null })).not.toContain('hush');
});

test('says when the catalog is down, or half set up', async () => {
  const stopped = await startCatalog(() => undefined);
  stopped.close();
  const spark = await openSession({ conf: { ...catalogConf('lake', stopped), 'spark.sql.catalog.half.type': 'rest' } });
  await expect(spark.execute(JOIN)).rejects.toMatchObject(failure('CATALOG_ERROR', stopped.uri, 'ECONNREFUSED'));
  await expect(spark.table('half.db.t').count()).rejects.toMatchObject(failure('CATALOG_NOT_FOUND', 'half.uri'));
});

test.each([
  'INSERT INTO lake.db.rides VALUES (1, 1)',
  'CREATE TABLE lake.db.made AS SELECT 1 AS id',
  'DROP TABLE lake.db.rides',
  'ALTER TABLE lake.db.rides RENAME TO other',
])('refuses %s', async (sql) => {
  await expect((await open()).execute(sql)).rejects.toMatchObject(failure('UNSUPPORTED_FEATURE', 'Iceberg', 'cluster'));
});

test('the doctor finds the older spec behind a shuffle, and offers nothing that would be refused', async () => {
  const spark = await open();
  spark.conf.set('spark.sql.autoBroadcastJoinThreshold', -1);
  const queries = ['SELECT count(*) FROM lake.db.rides JOIN lake.db.rebucketed ON driver = id'];
  const { findings, tables } = await doctor(spark, { queries });
  expect(tables.map(({ name, partitions }) => [name, partitions]).sort()).toEqual([
    ['lake.db.rebucketed', 3],
    ['lake.db.rides', 5],
  ]);
  expect(findings).toMatchObject([{ table: 'lake.db.rebucketed', message: expect.stringContaining('spec') }]);
  expect(findings[0].fix.sparkSql).toContain("CALL lake.system.rewrite_data_files(table => 'db.rebucketed'");
  expect(findings[0].fix.sql).toBeUndefined();
});

test('the command describes a table by name or by folder', async () => {
  const flags = Object.entries(catalogConf('lake', catalog)).flatMap((pair) => ['--conf', pair.join('=')]);
  for (const table of ['lake.db.rides', 'lake/db/rides']) {
    const { stdout } = await unshuffle(folder, ['describe', table, ...flags]);
    expect(stdout).toMatch(
      /iceberg, version \d{10}.*partitioned by bucket\(4, driver\) \(5 partitions\); sorted by driver/s,
    );
  }
});
