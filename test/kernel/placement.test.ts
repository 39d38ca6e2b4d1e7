// Which executor the planner picks, from statistics alone.
import { expect, it } from 'vitest';
import { even, graphOf, inputsOf, join, MB, ROW_BYTES, total } from '../joins/planning.js';

const ON = { 'unshuffle.kernel.enabled': 'true' };
const ofRows = (rows, count = 2) => even((rows * ROW_BYTES) / MB, count);
const pair = (size, options) => join(even(size, 8, options), even(size, 8, options));

/** Its table's files have no order. */
function unsorted(scan) {
  return { ...scan, source: { ...scan.source, layout: { ...scan.source.layout, sortBy: [] } } };
}

it.each([
  [undefined, join(ofRows(50_001), ofRows(50_001)), {}],
  ['too few rows', join(ofRows(49_999), ofRows(49_999)), {}],
  [undefined, join(even(100), even(49, 8, { flat: true })), {}],
  ['not in buckets', join(even(100), even(51, 8, { flat: true })), {}],
  [undefined, join(even(800), unsorted(even(800))), { memory: 1601 }],
  ['too large to sort', join(even(800), unsorted(even(800))), { memory: 1599 }],
  [undefined, pair(80_000), { memory: 128 }],
  ['ran out of memory', pair(100), { lowMemory: true }],
  ['no join or grouping on a bucket key', pair(100, { flat: true }), {}],
])('gives a join to DuckDB for the reason: %s', (reason, plan, given) => {
  const { executor } = graphOf(plan, { ...given, conf: ON });
  expect(executor).toEqual(reason ? { name: 'duckdb', reason: expect.stringContaining(reason) } : { name: 'kernel' });
});

it.each([
  [true, 8200],
  [false, 8100],
])('gives each bucket a task of its own: %s at %i rows', (apart, rows) => {
  const side = () => ofRows(rows * 16, 32);
  expect(graphOf(join(side(), side()), { conf: ON }).split).toMatchObject({ kind: 'partitions', count: 32, apart });
});

it('hands a join to an aggregate that only DuckDB has, while its rows are few enough', () => {
  const stagesUnder = (memory) => inputsOf(graphOf(total(pair(100), 'median'), { memory, conf: ON }));
  expect(stagesUnder(8192).map(({ stage }) => stage.executor.name)).toEqual(['kernel']);
  expect(stagesUnder(1024)).toEqual([]);
});
