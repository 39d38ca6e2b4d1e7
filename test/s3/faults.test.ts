import { randomBytes } from 'node:crypto';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { Scratch } from '../../src/duckdb/scratch.js';
import { Settings } from '../../src/settings/settings.js';
import { openS3 } from '../../src/storage/s3/index.js';
import { openSession } from '../support/session.js';
import { failure, idsOf, upTo } from '../tables/support.js';
import { servedWarehouse } from './support.js';

const { local, warehouse, s3 } = await servedWarehouse();
const content = randomBytes(200_000);
mkdirSync(warehouse, { recursive: true });
writeFileSync(join(warehouse, 'f'), content);

function openStorage(stallMs?) {
  const scratch = new Scratch();
  const storage = openS3(new Settings(), scratch, stallMs);
  onTestFinished(() => storage.close().then(() => scratch.close()));
  return storage;
}

const refusing = (status, code) => (_, outgoing) =>
  outgoing.writeHead(status).end(`<Error><Code>${code}</Code></Error>`);

test('requests that wait long for their turn are not taken for failed connections', async () => {
  const storage = openStorage();
  // Longer than a connection may take.
  const answered = sleep(11_000);
  let waiting = 0;
  s3.intercept = async () => void (await answered);
  const reads = Promise.all(upTo(100).map(() => storage.stat('s3://lake/f')));
  await sleep(10_000).then(() => {
    waiting = s3.log.length;
  });
  await reads;
  expect(waiting).toBe(64);
  expect(s3.log.map(({ headers }) => headers['amz-sdk-request'])).toEqual(upTo(100).map(() => 'attempt=1; max=8'));
});

test('a read of 150 partitions outlasts a second of reset connections', async () => {
  await local.execute('CREATE TABLE parts USING parquet PARTITIONED BY (p) AS SELECT id, id AS p FROM range(150)');
  const spark = await openSession();
  let [began, resets] = [0, 0];
  s3.intercept = ({ key }, outgoing) => {
    if (key.endsWith('.parquet')) began ||= Date.now();
    if (Date.now() - began > 1000 && (began === 0 || resets >= 100)) return false;
    resets += 1;
    return outgoing.socket.resetAndDestroy();
  };
  expect(await idsOf(spark, 'parquet.`s3://lake/parts`')).toEqual(upTo(150));
  expect(resets).toBeGreaterThanOrEqual(100);
});

test.each(['stalls', 'breaks off'])('a download that %s goes on from where it stopped', async (fault) => {
  const storage = openStorage(1000);
  const file = { path: 's3://lake/f', ...(await storage.stat('s3://lake/f')) };
  s3.intercept = (_, outgoing, reply) => {
    s3.intercept = undefined;
    const { status, headers, body } = reply();
    outgoing.writeHead(status, { ...headers, 'content-length': body.length });
    outgoing.write(body.subarray(0, 1000), () => fault === 'breaks off' && setTimeout(() => outgoing.destroy(), 300));
    return true;
  };
  const { paths } = await storage.localize([file]);
  expect(content.equals(readFileSync(paths[0]))).toBe(true);
  expect(s3.log.at(-1).headers).toMatchObject({ range: 'bytes=1000-199999', 'if-match': `"${file.stamp}"` });
});

test('a reply that lacks bytes is never handed out', async () => {
  process.env.AWS_MAX_ATTEMPTS = '2';
  onTestFinished(() => void delete process.env.AWS_MAX_ATTEMPTS);
  s3.intercept = (_, outgoing, reply) => {
    const { status, headers, body } = reply();
    return outgoing.writeHead(status, headers).end(body.subarray(0, 10));
  };
  const fetched = openStorage().localize([{ path: 's3://lake/f', bytes: content.length, stamp: '' }]);
  await expect(fetched).rejects.toMatchObject(failure('STORAGE_FAILED', 's3://lake/f', 'lacks bytes'));
});

test.each(['stat', 'list', 'read'])('an expired token is named as the cause, in a %s', async (method) => {
  s3.intercept = refusing(400, 'ExpiredToken');
  await expect(openStorage()[method]('s3://lake/f')).rejects.toMatchObject(
    failure('STORAGE_ACCESS_DENIED', 'expired', 'Renew'),
  );
});

test('an archived file is named as the cause', async () => {
  s3.intercept = refusing(403, 'InvalidObjectState');
  await expect(openStorage().read('s3://lake/f')).rejects.toMatchObject(
    failure('FILE_ARCHIVED', 's3://lake/f', 'Restore'),
  );
});
