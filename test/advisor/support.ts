import { doctor, splitStatements } from 'unshuffle';
import { expect } from 'vitest';

export async function run(spark, script) {
  for (const statement of splitStatements(script)) await spark.execute(statement);
}

export const codesOf = async (spark, options) => (await doctor(spark, options)).findings.map(({ code }) => code);

export const bucketed = (name, count, query, key = 'id') =>
  `CREATE TABLE ${name} USING parquet CLUSTERED BY (${key}) INTO ${count} BUCKETS AS ${query};`;

/** Checks that a fault is found, and that its fix leaves the same rows and nothing to find. */
export async function expectCured(spark, code, options = {}, table = 't') {
  const { findings } = await doctor(spark, options);
  const finding = findings.find((found) => found.code === code);
  expect(finding, JSON.stringify(findings)).toMatchObject({
    message: expect.any(String),
    cost: expect.any(String),
    fix: { command: expect.stringMatching(/^unshuffle /), sparkSql: expect.any(String) },
  });
  const digest = () => spark.execute(`SELECT count(*), sum(id) FROM ${table}`);
  const before = await digest();
  await spark.execute(finding.fix.sql);
  expect(await digest()).toEqual(before);
  expect(await codesOf(spark, options)).toEqual([]);
  return finding;
}
