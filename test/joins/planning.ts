// Plans over tables that exist only as statistics.
import { plainCall } from '../../src/functions/aggregates/split.js';
import { nodesOf } from '../../src/physical/plan.js';
import { planPhysical } from '../../src/physical/planner.js';
import { planStages } from '../../src/physical/stages/cut.js';
import { literal, newAttribute } from '../../src/plan/expression.js';
import { predicate } from '../../src/plan/expression-tree.js';
import { outputOf } from '../../src/plan/logical.js';
import { Settings } from '../../src/settings/settings.js';
import { BIGINT } from '../../src/values/types.js';
import { NO_BROADCAST } from './support.js';

export const MB = 2 ** 20;
/** Of a table's two BIGINT columns, in memory. */
export const ROW_BYTES = 24;

/** Columns `k` and `v`, in a file of each of these sizes in MB, which unless `flat` is a sorted bucket by `k`. */
export function table(sizes, { flat = false, sorted = true, location = '/tables/t', bounds = {} } = {}) {
  const output = ['k', 'v'].map((name) => newAttribute(name, BIGINT));
  const files = sizes.map((size, i) => ({
    path: `${i}`,
    rows: (size * MB) / ROW_BYTES,
    bytes: (size * MB) / 4,
    partition: [],
    bucket: flat ? undefined : i,
    sorted,
    bounds: (column) => bounds[column],
  }));
  const bucketing = flat ? undefined : { columns: ['k'], count: sizes.length };
  const layout = { partitionBy: [], bucketing, sortBy: ['k'], clusterBy: [] };
  return { kind: 'scan', output, source: { name: 't', format: 'parquet', location, schema: output, layout, files } };
}

export const even = (size, count = 8, options = {}) => table(Array(count).fill(size / count), options);

export const join = (left, right, more = {}) => ({
  kind: 'join',
  type: 'inner',
  left,
  right,
  condition: predicate('=', outputOf(left)[0], outputOf(right)[0]),
  ...more,
});

export const filtered = (input) => ({
  kind: 'filter',
  input,
  predicate: predicate('>', outputOf(input)[1], literal(0n, BIGINT)),
});

export function total(input, name = 'sum') {
  const value = plainCall(name, [outputOf(input)[1]], BIGINT);
  return { kind: 'aggregate', input, groups: [], aggregates: [{ attribute: newAttribute(name, BIGINT), value }] };
}

export function factsOf({ conf = {}, memory = 8192, ...more } = {}) {
  return {
    settings: new Settings(true, Object.entries({ ...NO_BROADCAST, 'unshuffle.kernel.enabled': 'false', ...conf })),
    functions: { timeZone: 'UTC', now: 0n, currentDatabase: 'default' },
    memory: memory * MB,
    threads: 2,
    concurrency: 2,
    lowMemory: false,
    materialized: new Map(),
    unbroadcastable: new Set(),
    filesOf: ({ source: { files, layout } }) => ({ files, listed: files, bucketed: !!layout.bucketing, filters: [] }),
    ...more,
  };
}

export function graphOf(plan, { consumer = 'other', ...given } = {}) {
  const facts = factsOf(given);
  return planStages(planPhysical(plan, facts), consumer, facts);
}

/** The stages that a stage reads. */
export const inputsOf = ({ root }) => nodesOf(root).filter(({ kind }) => kind === 'stage');
