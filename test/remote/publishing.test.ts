import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openSession, tempFolder } from '../support/session.js';
import { filesIn } from '../tables/support.js';
import { mockServer, sparkError } from './mock-server.js';

const TOKEN = 's3cr3t';
const bucketed = (count) => `USING parquet CLUSTERED BY (id) INTO ${count} BUCKETS`;
const REFUSED = { code: 'TABLE_IS_PUBLISHED' };

/** A table that had 2 buckets, has 4, and is published to a catalog that takes anything. */
async function published() {
  const server = await mockServer({
    AnalyzePlan: () => ({ inputFiles: { paths: ['a', 'b', 'c', 'd'] } }),
    ExecutePlan({ plan }, { send, end, fail }) {
      if (plan.relation.sql.text.startsWith('DESCRIBE')) return fail(sparkError('TABLE_OR_VIEW_NOT_FOUND'));
      send([{ complete: {} }]);
      return end();
    },
  });
  const warehouse = tempFolder();
  const spark = await openSession({ warehouse });
  for (const count of [2, 4])
    await spark.execute(`CREATE OR REPLACE TABLE t ${bucketed(count)} AS SELECT id FROM range(40)`);
  const remote = `sc://localhost:${server.port}/;token=${TOKEN}`;
  await spark.publish('t', { remote });
  return { spark, server, warehouse, remote };
}

test('no change of bucketing gets past a publication, which outlives other changes', async () => {
  const { spark } = await published();
  await spark.execute(`CREATE OR REPLACE TABLE t ${bucketed(4)} AS SELECT id FROM range(50)`);
  await spark.execute('RESTORE TABLE t TO VERSION AS OF 1');
  const overwrite = spark.range(5).write.mode('overwrite');
  await expect(overwrite.bucketBy(8, 'id').saveAsTable('t')).rejects.toMatchObject(REFUSED);
  await expect(overwrite.dropLayout().saveAsTable('t')).rejects.toMatchObject(REFUSED);
  for (const sql of [
    `CREATE OR REPLACE TABLE t ${bucketed(4)} AS SELECT int(id) id FROM range(5)`,
    'OPTIMIZE t CLUSTERED BY (id) INTO 8 BUCKETS',
    'RESTORE TABLE t TO VERSION AS OF 0',
  ]) {
    await expect(spark.execute(sql), sql).rejects.toMatchObject(REFUSED);
  }
  expect(await spark.table('t').count()).toBe(40);
});

test('after a forced change, the table can be written and can go back to what was published', async () => {
  const { spark } = await published();
  spark.conf.set('unshuffle.publish.force', true);
  await spark.execute('RESTORE TABLE t TO VERSION AS OF 0');
  spark.conf.unset('unshuffle.publish.force');
  await spark.execute('INSERT INTO t VALUES (40)');
  await expect(spark.execute('OPTIMIZE t CLUSTERED BY (id) INTO 8 BUCKETS')).rejects.toMatchObject(REFUSED);
  await spark.execute('OPTIMIZE t CLUSTERED BY (id) INTO 4 BUCKETS');
});

test('a published table is dropped only once withdrawn, or by force', async () => {
  const { spark, remote } = await published();
  await expect(spark.execute('DROP TABLE IF EXISTS t')).rejects.toMatchObject(REFUSED);
  expect(await spark.table('t').count()).toBe(40);
  await spark.withdraw('t', { remote });
  await spark.execute('DROP TABLE t');

  await spark.execute('CREATE DATABASE d');
  for (const name of ['d.a', 'd.t'])
    await spark.execute(`CREATE TABLE ${name} ${bucketed(4)} AS SELECT id FROM range(40)`);
  await spark.publish('d.t', { remote, as: 't' });
  await expect(spark.execute('DROP DATABASE d CASCADE')).rejects.toMatchObject(REFUSED);
  expect(await spark.execute('SHOW TABLES IN d')).toHaveLength(2);
  spark.conf.set('unshuffle.publish.force', true);
  await spark.execute('DROP DATABASE d CASCADE');
  expect(await spark.execute('SHOW DATABASES')).toHaveLength(1);
});

test('another name for a published folder can be dropped, which deletes nothing', async () => {
  const { spark, warehouse } = await published();
  await spark.execute(`CREATE TABLE other USING parquet LOCATION '${warehouse}/t'`);
  await spark.execute('DROP TABLE other');
  expect(await spark.table('t').count()).toBe(40);
});

test('the log names the server, and not the token', async () => {
  const { server, warehouse } = await published();
  const stored = filesIn(warehouse)
    .map((path) => readFileSync(join(warehouse, path), 'latin1'))
    .join();
  expect(stored).toContain(`sc://localhost:${server.port}`);
  expect(stored).not.toContain(TOKEN);
});

test('a cluster that is gone can be forgotten only by force', async () => {
  const { spark, server, remote } = await published();
  server.stop();
  await expect(spark.withdraw('t', { remote })).rejects.toMatchObject({ code: 'REMOTE_UNAVAILABLE' });
  spark.conf.set('unshuffle.publish.force', true);
  await spark.withdraw('t', { remote });
  spark.conf.unset('unshuffle.publish.force');
  await spark.execute('RESTORE TABLE t TO VERSION AS OF 0');
});

test('a partition value that Spark would read as NULL is not published', async () => {
  const { spark, remote } = await published();
  await spark.execute("CREATE TABLE blank PARTITIONED BY (p) AS SELECT 1 AS id, '' AS p");
  await expect(spark.publish('blank', { remote })).rejects.toThrow(/empty string as a partition value/);
});
