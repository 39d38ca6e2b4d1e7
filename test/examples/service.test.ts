import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { sharedSession } from '../support/session.js';

const { spark, warehouse } = await sharedSession();

async function start(...flags) {
  const program = fileURLToPath(new URL('../../examples/service.mjs', import.meta.url));
  const service = spawn(process.execPath, [program, '--warehouse', warehouse, '--port', '0', '--sample', ...flags], {
    env: { ...process.env, SPARK_REMOTE: '' },
  });
  onTestFinished(() => service.kill('SIGKILL'));
  const address = String((await once(service.stdout, 'data'))[0]).trim();
  const get = (path, options) => fetch(address + path, options);
  return { service, get, json: async (path) => (await get(path)).json() };
}

test('the service answers lookups, a report and an export, and sees new rows', async () => {
  const { service, get, json } = await start();
  const ids = async (driver) => (await json(`/drivers/${driver}/rides`)).map((row) => row.ride_id).sort();
  expect(await ids(7)).toEqual(['100007', '200007', '300007', '400007', '7']);
  expect((await json('/report')).reduce((sum, { rides }) => sum + Number(rides), 0)).toBe(500_000);
  const lines = (await (await get('/rides?city=city_3')).text()).trim().split('\n');
  expect([lines.length, JSON.parse(lines[0]).city]).toEqual([12_500, 'city_3']);
  expect(await (await get(`/rides?city=${encodeURIComponent("x' OR true --")}`)).text()).toBe('');
  expect([(await get('/drivers/x/rides')).status, (await get('/report', { method: 'POST' })).status]).toEqual([
    404, 405,
  ]);

  expect(await ids(123_456)).toEqual([]);
  await spark.execute("INSERT INTO rides VALUES (-1, 123456, 'Tura', 9)");
  expect(await ids(123_456)).toEqual(['-1']);
  service.kill('SIGTERM');
  expect(await once(service, 'exit')).toEqual([0, null]);
});

test('lookups pass a report that never ends, which stops when its client leaves or its time is up', async () => {
  await spark.execute("INSERT INTO rides SELECT id, id % 16, 'Tura', 1 FROM range(1600000)");
  await spark.execute("INSERT INTO payouts SELECT id % 16, 1, 'gold' FROM range(1600000)");
  const { service, get, json } = await start('--timeout-seconds', '600');
  const leaving = new AbortController();
  const report = get('/report', { signal: leaving.signal }).catch(({ name }) => name);
  for (let driver = 20; driver < 40; driver++) expect(await json(`/drivers/${driver}/rides`)).toHaveLength(5);
  leaving.abort();
  expect(await report).toBe('AbortError');
  service.kill('SIGTERM');
  expect(await once(service, 'exit')).toEqual([0, null]);

  expect((await (await start('--timeout-seconds', '0.2')).get('/report')).status).toBe(504);
});
