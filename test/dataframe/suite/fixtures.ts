import { expect, vi } from 'vitest';
import { sorted } from '../../support/rows.js';

export const ridesOf = (spark) =>
  spark.createDataFrame(
    [
      [1, 10, 'Tura', 100.5],
      [2, 10, 'Tura', 200],
      [3, 20, 'Jowai', 50],
      [4, 30, 'Jowai', null],
      [5, null, null, 25],
    ],
    'id INT, driver INT, city STRING, fare DOUBLE',
  );

export const driversOf = (spark) =>
  spark.createDataFrame([
    { driver: 10, name: 'Asha' },
    { driver: 20, name: 'Banri' },
    { driver: 40, name: 'Dara' },
  ]);

/** In any order. */
export async function expectRows(frame, rows) {
  expect(sorted(await frame.collect())).toEqual(sorted(rows));
}

export async function printedBy(action) {
  const log = vi.spyOn(console, 'log').mockImplementation(() => {});
  try {
    await action();
    return log.mock.calls.join('\n');
  } finally {
    log.mockRestore();
  }
}
