import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { checkCase, SUITES } from '../conformance/recorded.js';
import { sharedSession } from '../support/session.js';
import { NO_BROADCAST, TINY_TASKS } from './support.js';

const cases = JSON.parse(readFileSync(new URL('spark-plans.json', import.meta.url), 'utf8'));
const { spark } = await sharedSession({ conf: TINY_TASKS });
for (const { name, setup } of SUITES) {
  if (name === 'plan-buckets' || name === 'plan-joins') for (const sql of setup) await spark.execute(sql);
}

for (const recorded of cases) {
  it(`plans and answers as Spark does: ${recorded.sql}`, () => checkCase((sql) => spark.execute(sql), recorded));
}

it.each([
  ['(SELECT /*+ REPARTITION(3) */ * FROM orders) JOIN customers USING (customer_id)', 'lost in a repartition'],
  ['orders JOIN customers USING (region)', 'Bucket orders by region, and the other side alike.'],
  ['sales JOIN orders ON store = customer_id AND item = region', 'while orders is bucketed by customer_id'],
  ['orders o JOIN customers_int c ON CAST(o.customer_id AS INT) = c.customer_id', 'Store both as BIGINT'],
  ['(SELECT /*+ BROADCAST(o) */ 1 FROM orders o ANTI JOIN customers USING (region))', 'an anti join cannot broadcast'],
  ['(SELECT /*+ BROADCAST(o, c) */ 1 FROM orders o JOIN customers c USING (region))', 'both sides have it'],
])('gives the true cause and fix for %s', async (from, words) => {
  for (const [key, value] of Object.entries(NO_BROADCAST)) spark.conf.set(key, value);
  const [{ plan }] = await spark.execute(`EXPLAIN SELECT count(*) FROM ${from}`);
  expect(plan).toContain(words);
});
