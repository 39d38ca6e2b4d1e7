import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { sharedSession } from '../support/session.js';
import { textRows, typesOf } from '../text/support.js';
import { startOracle } from './support/oracle.js';

const oracle = startOracle();
afterAll(() => oracle.close());
const { spark, folder } = await sharedSession();

const ROWS = String.raw`SELECT * FROM VALUES
  (1, 3000000000L, 1e10, true, DATE'2024-01-02', TIMESTAMP'2024-01-02 03:04:05.678', 'say "hi", a\\b'),
  (2, -1L, 0.1D + 0.2D, false, DATE'1999-12-31', TIMESTAMP'1999-12-31 00:00:00', 'é\\x'),
  (3, NULL, NULL, NULL, NULL, NULL, '') AS t(id, big, d, yes, day, at, s)`;

function textIn(path) {
  const parts = readdirSync(path).filter((name) => name.startsWith('part-'));
  return parts.map((name) => readFileSync(join(path, name), 'utf8')).join('');
}

test.each(['csv', 'json'])('%s is written and inferred as by Spark', async (format) => {
  const [theirs, ours] = [join(folder, `their-${format}`), join(folder, `our-${format}`)];
  const options = format === 'csv' ? { header: true, inferSchema: true } : {};
  const using = `USING ${format} OPTIONS (header true, inferSchema true, path '${theirs}')`;
  await oracle.rows(`CREATE TABLE written_${format} ${using} AS SELECT /*+ COALESCE(1) */ * FROM (${ROWS})`);
  await spark.sql(ROWS).write.format(format).save(ours, options);
  expect(textIn(ours)).toBe(textIn(theirs));

  await oracle.rows(`CREATE TEMPORARY VIEW read_${format} ${using}`);
  const described = await oracle.rows(`DESCRIBE read_${format}`);
  const frame = spark.read.format(format).load(theirs, options);
  expect(await typesOf(frame)).toBe(described.map(([name, type]) => `${name} ${type}`).join(', '));
  expect(await textRows(frame.select('id', 'big', 'd', 's'))).toEqual(
    await textRows(spark.sql(ROWS).select('id', 'big', 'd', 's')),
  );
});

test.each(['csv', 'json'])('Spark reads the microseconds in our %s', async (format) => {
  const path = join(folder, `fine-${format}`);
  await spark.sql("SELECT TIMESTAMP'2024-01-02 03:04:05.000006' AS at").write.format(format).save(path);
  await oracle.rows(`CREATE TEMPORARY VIEW fine_${format} (at TIMESTAMP) USING ${format} OPTIONS (path '${path}')`);
  expect(await oracle.rows(`SELECT string(at) FROM fine_${format}`)).toEqual([['2024-01-02 03:04:05.000006']]);
});
