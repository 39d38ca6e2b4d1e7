import { afterAll, beforeAll, expect, test } from 'vitest';
import { sharedSession } from '../support/session.js';
import { compareExpressions } from './expressions/compare.js';
import { EDGE_VALUES } from './expressions/edge-values.js';
import { randomExpressions } from './expressions/generator.js';
import { startOracle } from './support/oracle.js';

// Search further with, say, SEED=7 EXPRESSIONS=2000.
const seed = Number(process.env.SEED ?? 1);
const count = Number(process.env.EXPRESSIONS ?? 200);

const { spark } = await sharedSession();
const oracle = startOracle();
afterAll(() => oracle.close());

// Over a view of VALUES, Spark answers without starting a job.
beforeAll(async () => {
  await spark.execute(`CREATE TABLE edge USING parquet AS ${EDGE_VALUES}`);
  await oracle.rows(`CREATE TEMP VIEW edge AS ${EDGE_VALUES}`);
});

test.each([
  ['UTC', seed],
  ['America/New_York', seed + 1000],
])('random expressions give the types, values and errors that Spark gives, in %s', async (timeZone, ownSeed) => {
  await spark.execute(`SET TIME ZONE '${timeZone}'`);
  await oracle.rows(`SET TIME ZONE '${timeZone}'`);
  expect(await compareExpressions(spark, oracle, randomExpressions(ownSeed, count))).toEqual([]);
});
