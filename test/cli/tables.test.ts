import { cpSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { sharedSession, tempFolder } from '../support/session.js';
import { unshuffle } from './command.js';

const { spark, folder } = await sharedSession();
await spark.range(1000).selectExpr('id', 'CAST(id % 3 AS INT) AS day').write.parquet(join(folder, 'raw'));

async function run(line, ...more) {
  const { code, stdout, stderr } = await unshuffle(folder, [...line.split(' '), ...more]);
  expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
  return stdout;
}

test('write lays out a folder, which describe, explain and optimize then see', async () => {
  expect(await run('write raw rides --partition-by day --bucket-by id --buckets 4 --sort-by id')).toMatch(
    /^rides: 1,000 rows in 12 files, .*; partitioned by day \(3 partitions\); bucketed by id \(4 buckets\); sorted by id\nwrote 1,000 rows in 12 files, as version 0\n$/,
  );
  expect(await run('describe rides')).toMatch(/Layout +partitioned by day.*\n {2}id +bigint\n/s);
  const selfJoin = 'SELECT count(*) FROM rides a JOIN rides b USING (id)';
  const plan = await run('--conf spark.sql.autoBroadcastJoinThreshold=-1 explain --analyze --format json', selfJoin);
  expect(JSON.parse(plan)).toMatchObject({ analyzed: true, joinShuffles: 0 });
  expect(await run('optimize rides --buckets 2 --dry-run')).toMatch(/12 files .* would become about 6 files/);
  expect(await run('optimize warehouse/rides --drop-layout --buckets 2')).toMatch(
    /12 files .* became 2 files.*\nLayout: bucketed by id \(2 buckets\)\n$/,
  );
  const detail = JSON.parse(await run('describe rides --format json'));
  expect(detail).toMatchObject({ partitionColumns: [], bucketColumns: ['id'], numBuckets: 2, numRows: 1000 });
});

test('write reads CSV with its options, and replaces a table only when told to', async () => {
  writeFileSync(join(folder, 'drivers.csv'), 'id;code\n1;007\n');
  const write = 'write drivers.csv drivers --option sep=; --table-format delta';
  await run(write, '--schema', 'id BIGINT, code STRING');
  expect(await spark.table('drivers').collect()).toEqual([{ id: 1n, code: '007' }]);
  expect(await unshuffle(folder, write.split(' '))).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('ALREADY_EXISTS'),
  });
});

test('describe shows the types that write would infer for CSV', async () => {
  writeFileSync(join(folder, 'cities.csv'), 'id,city\n1,Tura\n');
  expect(await run('describe cities.csv')).toMatch(/Format +csv\n.*id +int\n +city +string\n$/s);
});

test('a manifest beside Parquet files does not make the folder JSON', async () => {
  cpSync(join(folder, 'raw'), join(folder, 'export'), { recursive: true });
  rmSync(join(folder, 'export/_unshuffle'), { recursive: true });
  writeFileSync(join(folder, 'export/manifest.json'), '{"files":1}');
  expect(await run('write export exported')).toMatch(/^exported: 1,000 rows/);
});

test('write makes one file under the name of a CSV file', async () => {
  expect(await run('write raw out.csv')).toBe('out.csv: wrote 1,000 rows in 1 file\n');
  expect(await run('write out.csv out.jsonl')).toBe('out.jsonl: wrote 1,000 rows in 1 file\n');
});

test('adopt finds the buckets of a bare folder', async () => {
  await spark.read.parquet(join(folder, 'raw')).write.bucketBy(4, 'id').parquet(join(folder, 'ours'));
  cpSync(join(folder, 'ours'), join(folder, 'bare'), { recursive: true });
  rmSync(join(folder, 'bare/_unshuffle'), { recursive: true });
  expect(await run('adopt bare adopted')).toContain('bucketed by id (4 buckets)');
});

test('the demo shows the three techniques and leaves nothing behind', async () => {
  const scratch = tempFolder();
  const { code, stdout } = await unshuffle(scratch, ['demo', '--rows', '5000'], { env: { TMPDIR: scratch } });
  expect(code).toBe(0);
  expect(stdout).toMatch(
    /Partitioning.*PartitionFilters.*1 file read.*Bucketing.*0 join shuffles.*BroadcastHashJoin.*note: /s,
  );
  expect(readdirSync(scratch)).toEqual([]);
});
