import { afterAll, expect, test } from 'vitest';
import { attempt, comparable, SETUP, SPARK_SETUP } from '../analysis/cases.js';
import { sharedSession } from '../support/session.js';
import { QueryGenerator } from './queries/generator.js';
import { scopingQueries } from './queries/scoping.js';
import { startOracle } from './support/oracle.js';

const SEED = Number(process.env.QUERY_SEED ?? 1);
const COUNT = Number(process.env.QUERY_COUNT ?? 120);

// On tables this small, Spark would spend most of its time compiling code and scheduling tasks.
const oracle = startOracle({
  'spark.sql.shuffle.partitions': '1',
  'spark.sql.leafNodeDefaultParallelism': '1',
  'spark.sql.adaptive.enabled': 'false',
  'spark.sql.codegen.wholeStage': 'false',
  'spark.sql.codegen.factoryMode': 'NO_CODEGEN',
});
afterAll(() => oracle.close());
const { spark } = await sharedSession();
for (const sql of SETUP) await spark.execute(sql);
for (const sql of SPARK_SETUP) await oracle.rows(sql);

test("random queries give Spark's rows, column names and types", async () => {
  const generator = new QueryGenerator(SEED);
  let withRows = 0;
  for (let index = 0; index < COUNT; index++) {
    const sql = generator.next();
    const expected = comparable(sql, await oracle.attempt(sql));
    withRows += Number(Boolean(expected.rows));
    // Without broadcasts, joins run bucket by bucket or through an exchange.
    for (const threshold of ['10MB', '-1']) {
      await spark.execute(`SET spark.sql.autoBroadcastJoinThreshold=${threshold}`);
      expect.soft(comparable(sql, await attempt(spark, sql)), sql).toEqual(expected);
    }
  }
  expect(withRows).toBeGreaterThan(COUNT / 2);
});

/** Spark gives NULL for a subquery with a LIMIT whose correlated equality casts the inner column, though rows match. */
const hasLimitedSubquery = (sql) => /LIMIT \d+\)/.test(sql);

test("random queries with subqueries, grouping sets and shadowed names give Spark's answers", async () => {
  const next = scopingQueries(SEED);
  let compared = 0;
  for (let index = 0; index < COUNT; index++) {
    const sql = next();
    const actual = comparable(sql, await attempt(spark, sql));
    expect.soft(actual.error ?? 'NONE', sql).toMatch(/^(?!ENGINE_ERROR)[A-Z_]+$/);
    if (hasLimitedSubquery(sql)) continue;
    const expected = comparable(sql, await oracle.attempt(sql));
    // Spark refuses many queries whose meaning is plain, and those may run here.
    if (expected.error) continue;
    compared += 1;
    expect.soft(actual, sql).toEqual(expected);
  }
  expect(compared).toBeGreaterThan(COUNT / 3);
});
