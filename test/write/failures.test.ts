// A write on the kernel leaves one whole version, whatever stops it.
import { execFile } from 'node:child_process';
import { cpSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { failEveryStorageCall } from '../support/failures.js';
import { openSession, tempFolder } from '../support/session.js';
import { filesIn, idsOf, runProcess, upTo } from '../tables/support.js';
import { ENCODERS, encodersOf } from './files.js';

const ON_KERNEL = 'SET unshuffle.kernel.minRows=0';
const OVERWRITE = 'INSERT OVERWRITE t SELECT id, id % 2 FROM range(10, 14)';
const [BEFORE, AFTER] = [upTo(4), upTo(14, 10)];

async function table() {
  const warehouse = tempFolder();
  const spark = await openSession({ warehouse, conf: ENCODERS.kernel });
  await spark.execute(`CREATE TABLE t USING parquet PARTITIONED BY (p) CLUSTERED BY (id) SORTED BY (id) INTO 1 BUCKETS
    AS SELECT id, id % 2 AS p FROM range(4)`);
  return { spark, warehouse, folder: join(warehouse, 't') };
}

test.each([
  ['before it commits', '^putIfAbsent .*/log/', BEFORE],
  ['between two moves', '^move .* .*/p=1/', AFTER],
])('a process killed %s', async (_, dieAt, expected) => {
  const { spark, warehouse, folder } = await table();
  expect(await runProcess(warehouse, [ON_KERNEL, OVERWRITE], dieAt)).toBe('SIGKILL');
  expect(await idsOf(spark, 't')).toEqual(expected);
  await spark.execute('INSERT INTO t VALUES (20, 0)');
  expect(await idsOf(spark, 't')).toEqual([...expected, 20]);
  expect(encodersOf(folder)).toBe('kernel');
  expect(filesIn(join(folder, '_unshuffle/staging'))).toEqual([]);
});

test('any one storage call failing, or a crash at any write', async () => {
  const { spark, folder } = await table();
  const backup = tempFolder();
  cpSync(folder, backup, { recursive: true, preserveTimestamps: true });
  const tried = await failEveryStorageCall({
    root: folder,
    prepare() {
      rmSync(folder, { recursive: true });
      cpSync(backup, folder, { recursive: true, preserveTimestamps: true });
    },
    attempt: () => spark.execute(OVERWRITE),
    async check({ succeeded, kind, failed }) {
      const allowed = succeeded ? [AFTER] : kind === 'crash' ? [BEFORE, AFTER] : [BEFORE];
      expect(allowed, failed).toContainEqual(await idsOf(spark, 't'));
    },
  });
  expect(tried).toBeGreaterThan(10);
  expect(encodersOf(folder)).toBe('kernel');
});

test.each(['scratch', 'staging'])('a disk that fills up under the %s files', async (place) => {
  const { spark, warehouse, folder } = await table();
  const [files, scratch] = [filesIn(folder), tempFolder()];
  const env = {
    ...process.env,
    TMPDIR: scratch,
    FULL_DISK: place === 'scratch' ? scratch : '/staging/',
    NODE_OPTIONS: `--require ${JSON.stringify(fileURLToPath(new URL('full-disk.cjs', import.meta.url)))}`,
  };
  const overwrite = 'INSERT OVERWRITE t SELECT xxhash64(id), id % 2 FROM range(200000)';
  const command = ['bin/unshuffle.cjs', 'sql', '--warehouse', warehouse, overwrite];
  await expect(promisify(execFile)(process.execPath, command, { env })).rejects.toMatchObject({
    stderr: expect.stringContaining('The disk is full'),
  });
  expect(await idsOf(spark, 't')).toEqual(BEFORE);
  expect(filesIn(folder)).toEqual(files);
  expect(readdirSync(scratch, { recursive: true }).filter((name) => name.includes('/'))).toEqual([]);
});
