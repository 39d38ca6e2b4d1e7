import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect } from 'vitest';

const here = fileURLToPath(new URL('.', import.meta.url));

/** The suites recorded from Apache Spark 4.1.2: each has `setup` statements and `cases`. */
export const SUITES = readdirSync(join(here, 'answers')).map((file) => ({
  name: file.replace('.json', ''),
  ...JSON.parse(readFileSync(join(here, 'answers', file), 'utf8')),
}));

/** Unpacks the tables that Spark wrote, runs a suite's setup, and gives a function that runs its statements. */
export async function setUpSuite(spark, { setup }, folder) {
  const tables = join(folder, 'tables');
  mkdirSync(tables);
  execFileSync('tar', ['-xzf', join(here, 'tables.tar.gz'), '-C', tables]);
  const execute = (sql) => spark.execute(sql.replace(/\$\{TABLES\}/g, tables));
  for (const sql of ['SET TIME ZONE "UTC"', ...setup]) await execute(sql);
  return execute;
}

/** Finite floating-point values were recorded as numbers, and everything else as text. */
function asRecorded(value, recorded) {
  if (value === null || typeof value === 'boolean') return value;
  if (Array.isArray(value)) return value.map((item, i) => asRecorded(item, recorded?.[i]));
  if (typeof recorded !== 'number' || typeof value !== 'number') return String(value);
  const isClose = Math.abs(value - recorded) <= 1e-9 * Math.abs(recorded) || Math.fround(value) === recorded;
  return isClose ? recorded : value;
}

/** Our rows in the recorded form and, where order is free, in the recorded order. Rows with no match come last. */
function alignRows(rows, recorded, ordered) {
  if (ordered) return rows.map((row, i) => asRecorded(row, recorded[i]));
  const left = [...rows];
  const matched = recorded.filter((expected) => {
    const at = left.findIndex((row) => JSON.stringify(asRecorded(row, expected)) === JSON.stringify(expected));
    return at >= 0 && left.splice(at, 1);
  });
  return [...matched, ...left];
}

function summarisePlan(text) {
  const lines = text.split('\n').map((line) => line.replace(/^[^A-Za-z]*/, ''));
  const scans = lines.filter((line) => line.startsWith('FileScan')).join('\n');
  const joinName = (line) =>
    line.startsWith('Broadcast') ? `${line.split(' ')[0]} ${/Build\w+/.exec(line)}` : line.split(' ')[0];
  return {
    joins: lines
      .filter((line) => /^(\w+Join|CartesianProduct)\b/.test(line))
      .map(joinName)
      .sort(),
    shuffles: lines.filter((line) => line.startsWith('Exchange hashpartitioning')).length,
    buckets: [...scans.matchAll(/SelectedBucketsCount: (\d+) out of (\d+)/g)].map(([, read, of]) => ({
      read: Number(read),
      of: Number(of),
    })),
    prunesPartitions: /PartitionFilters: \[[^\]]*([=<>]| IN |isnull)/i.test(scans),
    prunesAtRunTime: scans.includes('dynamicpruning'),
  };
}

/** The joins and shuffles are Spark's, and we prune at least as well. */
function expectPlanLikeSpark(ours, spark, mayShuffleLess) {
  expect(ours.joins).toEqual(spark.joins);
  expect(ours.shuffles).toBe(mayShuffleLess ? Math.min(ours.shuffles, spark.shuffles) : spark.shuffles);
  for (const { read, of } of spark.buckets.filter((scan) => scan.read < scan.of)) {
    expect(Math.min(...ours.buckets.filter((scan) => scan.of === of).map((scan) => scan.read))).toBeLessThanOrEqual(
      read,
    );
  }
  if (spark.prunesPartitions) expect(ours.prunesPartitions).toBe(true);
  if (spark.prunesAtRunTime) expect(ours.prunesAtRunTime).toBe(true);
}

/** Checks one recorded case: its error, or its rows, columns and plan. */
export async function checkCase(execute, { sql, conf = {}, before = [], flags = [], error, rows, columns, sparkPlan }) {
  try {
    for (const statement of [...Object.entries(conf).map(([key, value]) => `SET ${key}=${value}`), ...before])
      await execute(statement);
    if (error) return await expect(execute(sql)).rejects.toMatchObject({ code: error });
    const actual = await execute(sql);
    expect(alignRows(actual.map(Object.values), rows, flags.includes('ordered'))).toEqual(rows);
    for (const row of actual) expect(Object.keys(row)).toEqual(columns);
    if (!sparkPlan) return;
    const [{ plan }] = await execute(`EXPLAIN ${sql}`);
    expectPlanLikeSpark(summarisePlan(plan), summarisePlan(sparkPlan.join('\n')), flags.includes('or-fewer'));
  } finally {
    for (const key of Object.keys(conf)) await execute(`RESET ${key}`);
    await execute('SET TIME ZONE "UTC"');
  }
}
