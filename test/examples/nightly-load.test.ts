import { execFile } from 'node:child_process';
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { valuesOf } from '../support/rows.js';
import { sharedSession } from '../support/session.js';

const examples = fileURLToPath(new URL('../../examples', import.meta.url));
const { spark, folder } = await sharedSession();
cpSync(join(examples, 'inbox'), join(folder, 'inbox'), { recursive: true });

async function load(day) {
  const args = [join(examples, 'nightly-load.mjs'), day, '--inbox', 'inbox'];
  const options = { cwd: folder, env: { ...process.env, SPARK_REMOTE: '' } };
  return JSON.parse((await promisify(execFile)(process.execPath, args, options)).stdout);
}

const ridesByDay = () => valuesOf(spark.sql('SELECT day, count(*) FROM rides GROUP BY day ORDER BY day'));

test('the nightly load sets bad rows aside, stops at too many, and replaces a day that is run again', async () => {
  expect(await load('2026-03-14')).toEqual({ day: '2026-03-14', loaded: 8, rejected: 2, version: 1 });
  expect(await valuesOf(spark.table('rejected_rides').drop('day').orderBy('file'))).toEqual([
    ['north.csv', 'malformed', 3n, '3,1,free'],
    ['south.csv', 'no key', 7n, null],
  ]);
  expect(readFileSync(join(folder, 'reports/2026-03-14.csv'), 'utf8')).toBe(
    '\uFEFFcity,rides,fares\r\nJowai,3,365.50\r\nTura,5,354.75\r\n',
  );
  expect(await load('2026-03-15')).toMatchObject({ loaded: 2, rejected: 0 });

  const resend = (name, rows) =>
    writeFileSync(join(folder, 'inbox/2026-03-14', name), `ride_id,driver_id,fare\n${rows}`);
  resend('north.csv', '1,1\n2,"2\n3,1,-4\n');
  await expect(load('2026-03-14')).rejects.toMatchObject({ code: 1, stderr: expect.stringContaining('4 of 8 rows') });
  expect(await ridesByDay()).toEqual([
    ['2026-03-14', 8n],
    ['2026-03-15', 2n],
  ]);

  resend('north.csv', '1,1,5\n');
  resend('south.csv', '');
  expect(await load('2026-03-14')).toMatchObject({ loaded: 1, rejected: 0 });
  expect(await ridesByDay()).toEqual([
    ['2026-03-14', 1n],
    ['2026-03-15', 2n],
  ]);
  expect(await spark.table('rejected_rides').count()).toBe(0);
}, 120_000);
