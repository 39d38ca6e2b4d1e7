import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { doctor } from 'unshuffle';
import { expect, test } from 'vitest';
import { BIN, unshuffle } from '../cli/command.js';
import { openSession, tempFolder } from '../support/session.js';
import { bucketed, codesOf, run } from './support.js';

test('doctor gates on severity, and advise and explain write pages', async () => {
  const folder = tempFolder();
  const spark = await openSession({ warehouse: join(folder, 'warehouse') });
  await run(spark, bucketed('a', 4, 'SELECT * FROM range(99)') + bucketed('b', 3, 'SELECT * FROM range(99)'));
  writeFileSync(join(folder, 'q.sql'), 'SELECT * FROM a JOIN b USING (id)');

  const gated = await unshuffle(folder, ['doctor', '--queries', 'q.sql', '--format', 'json', '--fail-on', 'warning']);
  expect(gated.code).toBe(1);
  expect(JSON.parse(gated.stdout).findings).toMatchObject([
    { code: 'BUCKET_COUNT_MISMATCH', evidence: { buckets: 3, otherBuckets: 4 } },
  ]);
  expect(await unshuffle(folder, ['doctor', 'a', '--queries', 'q.sql', '--fail-on', 'error'])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('unshuffle optimize b --bucket-by id --buckets 4 --sort-by id\n'),
  });
  for (const args of [
    ['advise', '--queries', 'q.sql'],
    ['explain', '--analyze', '--file', 'q.sql'],
  ]) {
    expect((await unshuffle(folder, [...args, '--format', 'html'])).stdout).toMatch(
      /^<!doctype html>.*BroadcastHashJoin/s,
    );
  }
});

test.skipIf(process.platform === 'win32').each(['id', "i'd, $x"])(
  'a fix can be pasted into a shell, for a key named %s',
  async (key) => {
    const folder = tempFolder();
    const spark = await openSession({ warehouse: join(folder, "it's $here") });
    const path = join(folder, "o'brien $(x) rides");
    await spark.sql(`SELECT 1 AS v, id AS \`${key}\` FROM range(40)`).write.partitionBy(key).parquet(path);
    const table = `parquet.\`${path}\``;
    const [{ fix }] = (await doctor(spark, { table })).findings;
    const env = { ...process.env, NODE: process.execPath, BIN };
    await promisify(execFile)('sh', ['-c', `unshuffle() { "$NODE" "$BIN" "$@"; }; ${fix.command}`], {
      cwd: folder,
      env,
    });
    expect(await codesOf(spark, { table })).toEqual([]);
  },
);
