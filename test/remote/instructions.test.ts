import { expect, test } from 'vitest';
import { openSession } from '../support/session.js';
import { counting, mockServer } from './mock-server.js';

async function openCluster() {
  const server = await mockServer({
    ExecutePlan: (_, { send, end }) => {
      send(counting(1));
      end();
    },
  });
  return { server, spark: await openSession({ remote: server.url }) };
}

test('a near miss never reaches the cluster', async () => {
  const { server, spark } = await openCluster();
  const key = 'spark.sql.sources.partitionOverWriteMode';
  const attempts = [
    () => spark.conf.set(key, 'dynamic'),
    () => spark.execute(`SET ${key}=dynamic`),
    () => openSession({ remote: server.url, conf: { [key]: 'dynamic' } }),
    () => spark.execute("CREATE TABLE t (a INT) USING orc OPTIONS (partitionOverwritMode 'dynamic')"),
    () => spark.range(1).write.option('partition_overwrite_mode', 'dynamic').parquet('out'),
  ];
  for (const attempt of attempts) await expect(async () => attempt()).rejects.toThrow('partitionOverwriteMode');
  await expect(spark.read.option('versionAsOff', 1).table('t').collect()).rejects.toThrow('versionAsOf?');
  expect(server.callsTo('ExecutePlan')).toEqual([]);
});

test('an option that Spark ignores on a plain folder, at the cost of rows, is refused', async () => {
  const { spark } = await openCluster();
  const writer = spark.range(1).write.mode('append').options({ txnAppId: 'loader', txnVersion: 1 });
  await expect(writer.parquet('out')).rejects.toThrow('Spark would ignore it');
});

test('everything else is for the cluster to judge', async () => {
  const { server, spark } = await openCluster();
  spark.conf.set('spark.sql.function.eltOutputAsString', true);
  await spark.read.options({ readChangeFeed: true, versionAsOf: 3, colour: 'red' }).table('t').collect();
  await spark.read.format('http').option('headers', 'a').load('feed').collect();
  const sent = JSON.stringify(server.calls.map(({ request }) => request));
  for (const word of ['eltOutputAsString', 'readchangefeed', 'versionasof', 'colour', 'headers'])
    expect(sent).toContain(word);
});

test('a JavaScript function is refused by name, and so is a column that calls one', async () => {
  const { server, spark } = await openCluster();
  await expect(spark.udf.register('f', String)).rejects.toMatchObject({
    code: 'UNSUPPORTED_FEATURE',
    message: expect.stringContaining('spark.udf.register'),
  });
  const upper = await (await openSession()).udf.register('upper', String);
  await expect(spark.range(1).select(upper('id')).collect()).rejects.toThrow('JavaScript function `upper`');
  expect(server.callsTo('ExecutePlan')).toEqual([]);
});
