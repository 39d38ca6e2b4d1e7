import { expect, it } from 'vitest';
import { sorted } from '../support/rows.js';
import { sharedSession } from '../support/session.js';
import { NO_BROADCAST } from './support.js';

const { spark } = await sharedSession({ conf: NO_BROADCAST });
const LAYOUT = 'USING parquet CLUSTERED BY (k) SORTED BY (k) INTO 8 BUCKETS';
// Enough rows for string keys to be given codes. `rare` has one value that no sample will see.
await spark.execute(`CREATE TABLE facts ${LAYOUT} AS SELECT id % 500000 AS k,
  element_at(array('a', '', NULL, 'it\\'s "q" \\\\', 'é😀', 'null'), int(id % 6) + 1) AS city, if(id = 499999, 'once', 'often') AS rare FROM range(2100000)`);
await spark.execute(
  `CREATE TABLE dims ${LAYOUT} AS SELECT id AS k, nullif(concat('t', id % 5), 't0') AS tier FROM range(400000)`,
);

it.each([
  'SELECT city, tier, count(*), sum(k) FROM facts JOIN dims USING (k) GROUP BY ALL',
  'SELECT tier, k % 2, max(city) FROM facts LEFT JOIN dims USING (k) GROUP BY ALL',
  'SELECT rare, city, tier, count(*) FROM facts FULL JOIN dims USING (k) GROUP BY ALL',
  'SELECT rare, city, count(*) FROM facts ANTI JOIN dims USING (k) GROUP BY ALL',
])('groups a large join by strings as the plain query does: %s', async (sql) => {
  spark.conf.set('spark.sql.sources.bucketing.enabled', 'false');
  const plain = await spark.execute(sql);
  spark.conf.set('spark.sql.sources.bucketing.enabled', 'true');
  expect(sorted(await spark.execute(sql))).toEqual(sorted(plain));
});
