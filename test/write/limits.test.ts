import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { dataFiles } from '../support/files.js';
import { openSession, tempFolder } from '../support/session.js';
import { storedValues } from './files.js';

const wide = (spark, rows) =>
  spark.sql(`SELECT id * 7919 % ${rows} AS k, 1 AS p, repeat(md5(CAST(id AS STRING)), 32) AS text FROM range(${rows})`);

test('500,000 rows of 1 KB go into one partition with 128MB', async () => {
  const spark = await openSession({ memory: '128MB' });
  const path = join(tempFolder(), 'wide');
  await wide(spark, 500_000).write.partitionBy('p').parquet(path);
  expect(dataFiles(path)).toHaveLength(1);
  const totals = await spark.read.parquet(path).selectExpr('count(*) AS n', 'sum(length(text)) AS bytes').collect();
  expect(totals).toEqual([{ n: 500_000n, bytes: 512_000_000n }]);
});

test('wide rows that outgrow the memory still make one sorted file', async () => {
  const spark = await openSession({ memory: '64MB' });
  const path = join(tempFolder(), 'sorted');
  await wide(spark, 80_000).write.sortBy('k').parquet(path);
  const stored = [...(await storedValues(path, 'k::INTEGER')).values()];
  expect(stored).toEqual([Array.from({ length: 80_000 }, (_, k) => k)]);
});

// The built package, since Node opens more modules than that at once to load the source.
test('200 interleaved partitions are written with 64 open files', async () => {
  const path = join(tempFolder(), 'many');
  const script = `
    import { Session } from ${JSON.stringify(new URL('../../dist/index.js', import.meta.url))};
    const spark = await Session.open({ warehouse: process.argv[1] + '-warehouse', memory: '128MB' });
    await spark.sql('SELECT id, id % 200 AS p, md5(CAST(id AS STRING)) AS s FROM range(600000)').write.partitionBy('p').parquet(process.argv[1]);
    await spark.close();`;
  const node = [process.execPath, '--input-type=module', '-e', script, path];
  execFileSync('sh', ['-c', 'ulimit -n 64 && exec "$@"', 'sh', ...node]);
  expect(dataFiles(path)).toHaveLength(200);
  const spark = await openSession();
  expect(await spark.read.parquet(path).filter('id % 200 = p').selectExpr('count(*) AS n').collect()).toEqual([
    { n: 600_000n },
  ]);
});
