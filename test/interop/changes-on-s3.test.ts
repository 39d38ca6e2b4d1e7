import { afterAll, expect, test } from 'vitest';
import { KERNEL } from '../kernel/support.js';
import { scripting } from '../statements/script.js';
import { storageAt } from '../support/failures.js';
import { openSession } from '../support/session.js';
import { startS3 } from './support/s3.js';

const s3 = await startS3('changes');
afterAll(() => s3.close());

const LAYOUTS = {
  parquet: 'CLUSTERED BY (id) SORTED BY (id) INTO 2 BUCKETS',
  delta: "TBLPROPERTIES ('delta.enableChangeDataFeed' = 'true')",
};

test.each(Object.keys(LAYOUTS))('a %s table on S3 is changed, altered and vacuumed', async (format) => {
  const warehouse = `s3://changes/${format}`;
  const { run, rows, fails } = scripting(await openSession({ warehouse, conf: KERNEL }));
  await run(
    `CREATE TABLE t USING ${format} ${LAYOUTS[format]} AS SELECT INT(id) AS id, IF(id = 3, 'secret', 'old') AS v FROM range(4)`,
    `MERGE INTO t USING VALUES (1, 'new'), (9, 'new') AS s(id, v) ON t.id = s.id
      WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *`,
    'ALTER TABLE t RENAME COLUMN v TO w',
    'DELETE FROM t WHERE id = 3',
    'VACUUM t RETAIN 0 HOURS',
    'UPDATE t SET id = 5 WHERE id = 0',
  );
  expect(await rows('SELECT id, w FROM t')).toEqual([
    [1, 'new'],
    [2, 'old'],
    [5, 'old'],
    [9, 'new'],
  ]);
  if (format === 'delta') return;
  await fails('SELECT * FROM t VERSION AS OF 0', 'VERSION_EXPIRED');
  const { storage, close } = await storageAt(warehouse);
  const first = Buffer.from(await storage.read(`${warehouse}/t/_unshuffle/log/${'0'.repeat(20)}.json`).finally(close));
  expect([first.includes('erased-'), first.includes('secret')]).toEqual([true, false]);
});
