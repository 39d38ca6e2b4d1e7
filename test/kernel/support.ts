import { expect } from 'vitest';
import { operatorsOf } from '../support/plans.js';
import { alike, plain } from '../support/rows.js';

/** Sends even the smallest bucketed tables to the kernel. */
export const KERNEL = { 'unshuffle.kernel.minRows': '0', 'spark.sql.autoBroadcastJoinThreshold': '-1' };

/** What ran each stage: `{ name, tasks, reason }`. */
export async function executorsOf(spark, sql) {
  const explanation = await spark.sql(sql).explanation({ analyze: true });
  return operatorsOf(explanation).flatMap(({ metrics }) => metrics?.executors ?? []);
}

/** Asserts that the kernel ran every task of some stage. */
export async function expectKernel(spark, sql) {
  const explanation = await spark.sql(sql).explanation({ analyze: true });
  const stages = operatorsOf(explanation).flatMap(({ metrics }) => (metrics?.executors ? [metrics.executors] : []));
  const whole = stages.some((uses) => uses.length === 1 && uses[0].name === 'kernel');
  expect(whole, `${sql}\n${JSON.stringify(stages)}`).toBe(true);
}

const SUM_DIGITS = 1e-9;
const rough = (row) => JSON.stringify(row, (_, value) => (typeof value === 'number' ? value.toPrecision(6) : value));

/** The rows in an order of their own, or the code of the error. */
export async function outcomeOf(spark, sql) {
  try {
    const rows = (await spark.execute(sql)).map((row) => ({ row: plain(row), key: rough(plain(row)) }));
    return rows.sort((a, b) => (a.key < b.key ? -1 : Number(a.key > b.key))).map(({ row }) => row);
  } catch (error) {
    if (!error.code || error.code === 'FAILED_READ_FILE') throw error;
    return error.code;
  }
}

export async function outcomeOnDuckDB(spark, sql) {
  await spark.execute('SET unshuffle.kernel.enabled=false');
  try {
    return await outcomeOf(spark, sql);
  } finally {
    await spark.execute('RESET unshuffle.kernel.enabled');
  }
}

/** Asserts that the kernel gives DuckDB's rows or error, and gives that. */
export async function expectSameOutcome(spark, sql) {
  const [expected, actual] = [await outcomeOnDuckDB(spark, sql), await outcomeOf(spark, sql)];
  if (!alike(expected, actual, SUM_DIGITS)) {
    const at = typeof expected === 'string' ? 0 : expected.findIndex((row, i) => !alike(row, actual[i], SUM_DIGITS));
    const near = (rows) =>
      typeof rows === 'string' ? rows : { count: rows.length, rows: rows.slice(Math.max(0, at), at + 3) };
    expect(near(actual), sql).toEqual(near(expected));
  }
  return actual;
}

/** Asserts that the kernel runs a query, and gives DuckDB's rows. */
export async function expectSameRows(spark, sql) {
  const rows = await expectSameOutcome(spark, sql);
  expect(rows, sql).toBeInstanceOf(Array);
  await expectKernel(spark, sql);
  return rows;
}

/** A seeded source of choices. */
export function chooser(seed) {
  let state = seed;
  const below = (count) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * count);
  };
  return { below, one: (items) => items[below(items.length)] };
}

/** How much longer than usual the seeded tests run, and from which seed. */
export const ROUNDS = Number(process.env.KERNEL_ROUNDS ?? 1);
export const SEED = Number(process.env.KERNEL_SEED ?? 1);
