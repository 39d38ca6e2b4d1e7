import { describe, expect, it } from 'vitest';
import { broadcastCandidate, judgeBroadcast } from '../../src/physical/adaptive/broadcast.js';
import { describeStage } from '../../src/physical/final-plan.js';
import { planPhysical } from '../../src/physical/planner.js';
import { cutWindows, samplingsFor } from '../../src/physical/stages/key-windows.js';
import { planTasks } from '../../src/physical/stages/ready.js';
import { buildSide } from '../../src/physical/stages/tasks.js';
import { formatExplanation } from '../../src/plan/explanation-text.js';
import { even, factsOf, filtered, graphOf, inputsOf, join, MB, table, total } from './planning.js';

const pair = (size, count = 8, options = {}) => join(even(size, count, options), even(size, count, options));
const readyOf = (plan, given = {}) => planTasks(graphOf(plan, given), factsOf(given));
const chain = (joins, first) => Array.from({ length: joins }).reduce((left) => join(left, even(800)), first);
const S3 = { location: 's3://bucket/t' };

describe('the split of a region', () => {
  it.each([
    ['whole', 'small', pair(7.9), {}],
    ['whole', 'fitsCache', pair(8.1), {}],
    ['whole', 'fitsCache', pair(15), {}],
    ['partitions', 'paysOff', pair(17), {}],
    ['partitions', 'streams', pair(8.1), { consumer: 'stream' }],
    ['whole', 'small', pair(7.9, 8, S3), {}],
    ['partitions', 'remoteBuckets', pair(8.1, 8, S3), {}],
    ['partitions', 'paysOff', pair(100), { memory: 201 }],
    ['partitions', 'wouldSpill', pair(100), { memory: 199 }],
    ['partitions', 'wouldSpill', pair(800), { memory: 601 }],
    ['partitions', 'largeBuckets', pair(800), { memory: 599 }],
    ['partitions', 'paysOff', pair(100), { concurrency: 8 }],
    ['whole', 'fewBuckets', pair(100), { concurrency: 9 }],
    ['whole', 'fitsCache', join(even(100), even(49, 1, { flat: true })), {}],
    ['whole', 'exchangeCostsMore', join(even(100), even(51, 1, { flat: true })), {}],
    ['partitions', 'paysOff', chain(3, filtered(even(800))), {}],
    ['whole', 'joinOrder', chain(4, filtered(even(800))), {}],
    ['partitions', 'paysOff', chain(4, even(800)), {}],
    ['whole', 'unbucketed', pair(800, 8, { flat: true }), {}],
    ['partitions', 'lowMemory', pair(800, 8, { flat: true }), { lowMemory: true }],
    ['partitions', 'mergeHint', { ...pair(1), leftHint: 'merge' }, {}],
    ['partitions', 'notAdaptive', pair(1), { conf: { 'spark.sql.adaptive.enabled': 'false' } }],
    ['whole', 'unkeyed', even(31), { consumer: 'other' }],
    ['whole', 'unkeyed', even(7.9), { consumer: 'buckets' }],
    ['partitions', 'writesBuckets', even(31), { consumer: 'buckets' }],
    ['whole', 'unkeyed', even(100, 48), { consumer: 'stream' }],
    ['files', 'manyFiles', even(100, 49), { consumer: 'stream' }],
  ])('is %s because of %s (case %#)', (kind, reason, plan, given) => {
    expect(graphOf(plan, given)).toMatchObject({ executor: { name: 'duckdb' }, split: { kind, reason } });
  });

  it('goes by windows of keys only when a bucket would not fit', () => {
    expect([601, 599].map((memory) => graphOf(pair(800), { memory }).split.windows)).toEqual([false, true]);
  });
});

describe('the cut into stages', () => {
  it('aggregates in two phases above a join that runs in tasks', () => {
    const [partial, ...others] = inputsOf(graphOf(total(pair(100))));
    expect(others).toEqual([]);
    expect(partial).toMatchObject({
      movement: 'gather',
      stage: { split: { count: 8 }, root: { partial: true, input: { strategy: 'SortMergeJoin' } } },
    });
  });

  it.each([
    ['small', total(pair(1))],
    ['exchangeCostsMore', total(pair(100), 'collect_list')],
  ])('keeps one statement, and the reason %s', (reason, plan) => {
    const graph = graphOf(plan);
    expect(inputsOf(graph)).toEqual([]);
    expect(graph.inlined).toEqual([reason]);
  });

  it('does not sort its own partitions once memory has run out', () => {
    const plan = { ...pair(100, 1, { flat: true }), leftHint: 'merge' };
    const kinds = (lowMemory) => inputsOf(graphOf(plan, { lowMemory })).map(({ stage }) => stage.root.kind);
    expect([kinds(false), kinds(true)]).toEqual([
      ['sort', 'sort'],
      ['scan', 'scan'],
    ]);
  });

  it('sorts for windows only what is not sorted, and scatters only what is not bucketed', () => {
    const beneath = (right) => inputsOf(graphOf(join(even(100), right, { leftHint: 'merge' })));
    expect(beneath(even(100))).toEqual([]);
    const [unsorted] = beneath(even(100, 8, { sorted: false }));
    expect(unsorted.stage.root).toMatchObject({ kind: 'sort', input: { kind: 'scan' } });
    const [flat] = beneath(even(100, 1, { flat: true }));
    expect(flat.stage.root.input).toMatchObject({ kind: 'stage', movement: { count: 8, bucketed: true } });
  });
});

describe('the tasks of a stage', () => {
  it('take several buckets each only while those fit an advisory partition', () => {
    expect([255, 257].map((size) => readyOf(pair(size, 64)).tasks.length)).toEqual([32, 64]);
  });

  it('split a bucket past the skew threshold, unless its rows must stay together', () => {
    const skewed = (size, type = 'inner') => readyOf(join(table([size, 4, 4, 4]), even(16, 4), { type }));
    expect(skewed(63).notes).toEqual([]);
    expect(skewed(65).notes).toMatchObject([{ code: 'SKEW_SPLIT' }]);
    expect(skewed(65).tasks.filter(({ inputs }) => [...inputs.values()][0].rows)).toHaveLength(5);
    expect(skewed(65, 'full').notes).toEqual([]);
  });

  it('each build from their own smaller side, unless the join is semi', () => {
    const sides = (type) => {
      const { root, tasks } = readyOf(join(table([40, 20]), table([20, 40]), { type }));
      return tasks.map((task) => buildSide(root, task));
    };
    expect(sides('inner')).toEqual(['right', 'left']);
    expect(sides('semi')).toEqual(['right', 'right']);
  });

  it("set DuckDB's mode", () => {
    const modeOf = (plan) => readyOf(plan).mode;
    expect(modeOf(join(even(31 * 40), even(40)))).toBe('matching task');
    expect(modeOf(join(even(33 * 40), even(40)))).toBe('task');
    expect(modeOf(pair(1))).toBe('whole');
    expect(modeOf({ ...pair(1), rightHint: 'shuffle_hash' })).toBe('directed');
  });

  it('are cut into windows once over four advisory partitions, never within a key', () => {
    const facts = factsOf();
    const firstTask = (size) => readyOf({ ...pair(size), leftHint: 'merge' }).tasks[0];
    expect(samplingsFor(firstTask(255), facts)).toEqual([]);
    const task = firstTask(257);
    const [of] = samplingsFor(task, facts);
    const samples = [...Array(20).fill(1n), 2n, 3n].map((value) => ({ value, of }));
    expect(cutWindows(task, samples, facts).map(({ inputs }) => inputs.get(of.leaf).keys)).toEqual([
      { low: undefined, high: 2n },
      { low: 2n, high: undefined },
    ]);
  });
});

describe('a broadcast', () => {
  const judged = (side, { left = even(4000), ...more } = {}) => {
    const facts = factsOf({ memory: 256, conf: { 'spark.sql.autoBroadcastJoinThreshold': '10mb' } });
    return judgeBroadcast(planPhysical(join(left, side, more), facts), 'right', facts);
  };

  it("must fit a quarter of a task's memory, which only running it can tell of a filtered side", () => {
    expect([even(31), even(33), filtered(even(33))].map((side) => judged(side))).toEqual(['fits', 'large', 'unknown']);
  });

  it('does not run first if it would fit unfiltered, unless it is hinted, or is costly and may prune', () => {
    const flat = { left: even(4000, 8, { flat: true }) };
    expect(judged(filtered(even(31)))).toBe('fits');
    expect(judged(filtered(even(31)), { rightHint: 'broadcast' })).toBe('unknown');
    expect(judged(total(even(4000)), flat)).toBe('fits');
    expect(judged(total(even(4000)))).toBe('unknown');
  });

  it('is stored once for the tasks that share it, and not at all for one statement', () => {
    const small = filtered(even(1, 1, { flat: true }));
    const conf = { 'spark.sql.autoBroadcastJoinThreshold': '1mb' };
    const inTasks = graphOf(join(join(even(4000), even(4000)), small), { conf });
    expect([inTasks.split.kind, inputsOf(inTasks).length]).toEqual(['partitions', 1]);
    const whole = graphOf(join(even(4000), small), { conf });
    expect([whole.split.kind, inputsOf(whole).length]).toEqual(['whole', 0]);
  });

  it('is tried among other joins only for the sake of a layout', () => {
    const facts = factsOf({ conf: { 'spark.sql.autoBroadcastJoinThreshold': '1mb' } });
    const candidate = (left) => broadcastCandidate(planPhysical(join(left, filtered(even(50))), facts), false, facts);
    expect(candidate(even(100))).toMatchObject({ side: 'right' });
    expect(candidate(even(100, 8, { flat: true }))).toBeUndefined();
  });

  it('is tried for a filtered side only if that is the smaller', () => {
    const facts = factsOf({ conf: { 'spark.sql.autoBroadcastJoinThreshold': '1mb' } });
    const candidate = (right) => broadcastCandidate(planPhysical(join(even(100), right), facts), true, facts);
    expect(candidate(filtered(even(399)))).toMatchObject({ side: 'right', maxBytes: MB });
    expect(candidate(filtered(even(401)))).toBeUndefined();
    expect(candidate(even(50))).toBeUndefined();
  });
});

it('describes a stage that used two executors with counts and the reason', () => {
  const stage = readyOf(pair(100));
  const uses = [{ name: 'kernel' }, { name: 'duckdb', reason: 'a file is unsorted' }, { name: 'kernel' }];
  const profiles = [new Map([[stage.root, ['HASH_JOIN']]])];
  const plan = describeStage(stage, { rows: 1, milliseconds: 1, uses, profiles }, factsOf());
  expect(formatExplanation({ plan, notes: [] })).toMatch(
    /^SortMergeJoin .*\[DuckDB: HASH_JOIN\].*tasks: 3.*executor: kernel for 2 tasks, executor: duckdb for 1 task because a file is unsorted/,
  );
});
