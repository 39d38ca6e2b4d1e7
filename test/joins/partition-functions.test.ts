import { describe, expect, it } from 'vitest';
import { notesOn } from '../../src/physical/notes.js';
import { nodesOf } from '../../src/physical/plan.js';
import { planPhysical } from '../../src/physical/planner.js';
import { planTasks } from '../../src/physical/stages/ready.js';
import { newAttribute } from '../../src/plan/expression.js';
import { allOf, predicate } from '../../src/plan/expression-tree.js';
import { outputOf } from '../../src/plan/logical.js';
import { BIGINT, decimal, INT } from '../../src/values/types.js';
import { even, factsOf, graphOf, inputsOf, join, table, total } from './planning.js';

/** A table with a file of each size in MB, each changed as `place` says. */
function placed(sizes, place, { type = BIGINT, partitionBy = [], ...options } = {}) {
  const { output, source } = table(sizes, { flat: true, ...options });
  const schema = [newAttribute('k', type), output[1]];
  const files = source.files.map((file, i) => ({ ...file, ...place(i) }));
  return {
    kind: 'scan',
    output: schema,
    source: { ...source, schema, files, layout: { ...source.layout, partitionBy } },
  };
}

const bucket = (count, at, column = 'k') => ({ column, count, bucket: at });
/** A file for each bucket, and a last one for NULL. */
const iceberg = (count, options) =>
  placed(Array(count + 1).fill(50), (i) => ({ icebergBuckets: [bucket(count, i < count ? i : null)] }), options);
const evolved = (specs) =>
  placed(
    specs.map(() => 50),
    (i) => ({ icebergBuckets: specs[i] }),
  );
const folders = (sizes, options) =>
  placed(sizes, (i) => ({ partition: [BigInt(i)] }), { partitionBy: ['k'], ...options });

const keyOf = (plan, at = 0) => outputOf(plan)[at];
const castTo = (input, type) => ({ kind: 'cast', input, type, mode: 'ansi' });
const joinAs = (type, left, right) =>
  join(left, right, { condition: predicate('=', castTo(keyOf(left), type), keyOf(right)) });
const grouped = (input) => ({
  ...total(input),
  groups: [{ attribute: newAttribute('k', BIGINT), value: keyOf(input) }],
});

const exchangesIn = (plan, given) =>
  nodesOf(planPhysical(plan, factsOf(given))).filter(({ kind }) => kind === 'exchange');
const codesOf = (plan, given) =>
  notesOn(planPhysical(plan, factsOf(given)), factsOf(given).settings).map(({ code }) => code);
const tasksOf = (plan, given) => planTasks(graphOf(plan, given), factsOf(given)).tasks;
const pathsOf = (task) => [...task.inputs.values()].map(({ files }) => files.map(({ path }) => path).join());

describe("Iceberg's buckets", () => {
  it('line up by a common divisor, with NULL in a partition of its own', () => {
    expect(tasksOf(join(iceberg(4), iceberg(6), { type: 'full' })).map(pathsOf)).toEqual([
      ['4', '6'],
      ['0,2', '0,2,4'],
      ['1,3', '1,3,5'],
    ]);
  });

  it.each([
    ['INT with BIGINT', joinAs(BIGINT, iceberg(8, { type: INT }), iceberg(8))],
    [
      'decimals of one scale',
      joinAs(decimal(20, 2), iceberg(8, { type: decimal(9, 2) }), iceberg(8, { type: decimal(20, 2) })),
    ],
    ['a grouping', grouped(iceberg(8))],
    ['files of 4 and of 8 buckets', join(evolved([[bucket(4, 1)], [bucket(8, 5)]]), iceberg(8))],
  ])('serve %s', (_, plan) => {
    expect(exchangesIn(plan)).toEqual([]);
  });

  it.each([
    ['counts with no common divisor', join(iceberg(8), iceberg(7)), ['BUCKET_COUNT_MISMATCH', 'BUCKET_COUNT_MISMATCH']],
    ["Spark's buckets", join(iceberg(8), even(400)), ['BUCKET_FUNCTION_MISMATCH']],
    ['a side with no buckets', join(iceberg(8), even(400, 8, { flat: true })), ['LAYOUT_LOST', 'NOT_BUCKETED']],
    [
      'a file of an older spec',
      join(evolved([[bucket(8, 1)], undefined]), iceberg(8)),
      ['BUCKETING_BROKEN', 'LAYOUT_LOST'],
    ],
    ['another column', join(evolved([[bucket(8, 1, 'v')]]), iceberg(8)), ['BUCKETED_ON_OTHER_COLUMNS', 'LAYOUT_LOST']],
    [
      'decimals of two scales',
      joinAs(decimal(20, 3), iceberg(8, { type: decimal(9, 2) }), iceberg(8, { type: decimal(20, 3) })),
      ['BUCKET_KEY_TYPE_MISMATCH', 'LAYOUT_LOST'],
    ],
  ])('do not line up with %s, and a note says so', (_, plan, codes) => {
    expect(codesOf(plan)).toEqual(codes);
  });

  it('are never what an exchange gives', () => {
    const plan = join(iceberg(8), grouped(even(400, 8, { flat: true })));
    const given = { conf: { 'spark.sql.shuffle.partitions': '8' } };
    expect(exchangesIn(plan, given).map(({ partitioning }) => partitioning.fields)).toMatchObject([
      [{ function: 'spark' }],
      [{ function: 'spark' }],
    ]);
  });

  it('combine on two columns, and fall back to the one that a later step needs', () => {
    const square = () => evolved([0, 1, 2, 3].map((i) => [bucket(2, i % 2, 'v'), bucket(2, i >> 1)]));
    const [left, right] = [square(), square()];
    const condition = allOf([0, 1].map((at) => predicate('=', keyOf(left, at), keyOf(right, at))));
    const joined = join(left, right, { condition });
    expect(tasksOf(joined)).toHaveLength(4);
    expect(tasksOf(grouped(joined)).map(pathsOf)).toEqual([
      ['0,1', '0,1'],
      ['2,3', '2,3'],
    ]);
  });

  it('run on the kernel, and in windows of one key type when memory is short', () => {
    const plan = joinAs(BIGINT, iceberg(8, { type: INT }), iceberg(8));
    expect(graphOf(plan, { conf: { 'unshuffle.kernel.enabled': 'true' } }).executor).toEqual({ name: 'kernel' });
    const sides = inputsOf(graphOf(plan, { lowMemory: true }));
    expect(sides.map(({ partitioning }) => partitioning.fields[0].keys[0][0].type)).toEqual([BIGINT, BIGINT]);
  });
});

describe('folders', () => {
  const pair = (sizes) => join(folders(sizes), folders(sizes));

  it.each([
    ['partitions', 'paysOff', pair([50, 50, 50, 50]), {}],
    ['whole', 'small', pair([1, 1]), {}],
    ['whole', 'unevenFolders', pair([100, 1, 1]), {}],
    ['partitions', 'skew', join(folders([2000, 1, 1]), folders([1, 1, 1])), {}],
    ['whole', 'fewGroups', grouped(folders([5000, 5000])), {}],
  ])('run as %s because of %s', (kind, reason, plan, given) => {
    expect(graphOf(plan, given).split).toMatchObject({ kind, reason });
  });

  it('share a task when they are small', () => {
    const tasks = tasksOf(pair(Array(400).fill(0.25)));
    expect(tasks.length).toBeLessThan(20);
    expect(tasks.flatMap((task) => pathsOf(task)[0].split(','))).toHaveLength(400);
  });

  it('never line up with buckets on the same key', () => {
    expect(exchangesIn(join(folders([50, 50]), even(100, 2)))).toHaveLength(1);
    expect(exchangesIn(join(folders([50, 50]), iceberg(2)))).toHaveLength(2);
  });

  it('give way to a shuffle after running out of memory, since one folder cannot be cut by its key', () => {
    expect(exchangesIn(pair([50, 50]), { lowMemory: true })).toHaveLength(2);
  });

  it('leave a grouping on S3 to read its files in batches', () => {
    const [partial] = inputsOf(graphOf(grouped(folders([90_000, 90_000], { location: 's3://bucket/t' }))));
    expect(partial.stage.split).toMatchObject({ kind: 'files', reason: 'remoteFiles' });
  });
});
