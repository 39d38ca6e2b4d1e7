import { col, count, session_window, window } from 'unshuffle';
import { expect, test } from 'vitest';
import { valuesOf } from '../support/rows.js';
import { sharedSession } from '../support/session.js';

const { spark } = await sharedSession();
const taps = spark.sql('SELECT id % 2 AS card, timestamp_seconds(id * id) AS at FROM range(6)');
const spans = (frame, name) =>
  valuesOf(frame.selectExpr(`int(${name}.start) AS s`, `int(${name}.end) AS e`, 'int(n)').orderBy('s'));

test('a DataFrame groups by windows and by sessions', async () => {
  const n = count('*').alias('n');
  expect(await spans(taps.groupBy(window('at', '20 seconds', '10 seconds')).agg(n), 'window')).toEqual([
    [-10, 10, 4],
    [0, 20, 5],
    [10, 30, 2],
    [20, 40, 1],
  ]);
  expect(await spans(taps.groupBy('card', session_window('at', '8 seconds').alias('s')).agg(n), 's')).toEqual([
    [0, 12, 2],
    [1, 17, 2],
    [16, 24, 1],
    [25, 33, 1],
  ]);
});

test('sessions are refused in grouping sets, where each set would need its own', async () => {
  const rolled = taps.rollup('card', session_window('at', '8 seconds')).count();
  await expect(rolled.collect()).rejects.toMatchObject({ code: 'UNSUPPORTED_FEATURE' });
});

test('a window can be a column, and windows can be grouped into longer ones', async () => {
  const short = taps.withColumn('w', window('at', '5 seconds'));
  expect(await short.columns()).toEqual(['card', 'at', 'w']);
  expect(await spans(short.groupBy(window(col('w'), '20 seconds')).agg(count('*').alias('n')), 'window')).toEqual([
    [0, 20, 5],
    [20, 40, 1],
  ]);
});
