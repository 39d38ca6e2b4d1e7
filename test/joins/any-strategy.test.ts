import fc from 'fast-check';
import { expect, it } from 'vitest';
import { operatorsOf } from '../support/plans.js';
import { sorted } from '../support/rows.js';
import { openSession, sharedSession } from '../support/session.js';
import { codesIn, NO_BROADCAST, TINY_TASKS } from './support.js';

const LAYOUTS = {
  flat: '',
  by_day: 'PARTITIONED BY (day)',
  in_4: 'CLUSTERED BY (k) SORTED BY (k) INTO 4 BUCKETS',
  in_4_unsorted: 'CLUSTERED BY (k) INTO 4 BUCKETS',
  in_6: 'CLUSTERED BY (k) SORTED BY (k) INTO 6 BUCKETS',
  in_5_by_day: 'PARTITIONED BY (day) CLUSTERED BY (k) SORTED BY (k) INTO 5 BUCKETS',
  in_4_by_two: 'CLUSTERED BY (k, day) INTO 4 BUCKETS',
};

const makeRows = (count, key) =>
  Array.from({ length: count }, (_, v) => ({ k: key(v), v, day: v % 7 === 6 ? null : v % 2 }));
const DATA = {
  even: makeRows(90, (v) => (v % 11 === 0 ? null : (v * 7) % 40)),
  hot: makeRows(150, (v) => (v % 10 ? 21 : v % 30 ? v / 2 : null)),
  few: makeRows(4, (v) => 20 + v),
};

const { spark: writer, warehouse } = await sharedSession();
for (const [data, rows] of Object.entries(DATA)) {
  await writer.createDataFrame(rows, 'k INT, v INT, day INT').createOrReplaceTempView('given');
  for (const [layout, clause] of Object.entries(LAYOUTS)) {
    await writer.execute(`CREATE TABLE ${data}_${layout} USING parquet ${clause} AS SELECT * FROM given`);
  }
}

const equal = (a, b) => a !== null && a === b;
const CONDITIONS = {
  'a.k = b.k': (a, b) => equal(a.k, b.k),
  'b.day = a.day AND a.k = b.k': (a, b) => equal(a.k, b.k) && equal(a.day, b.day),
  'a.k = b.k AND a.v < b.v': (a, b) => equal(a.k, b.k) && a.v < b.v,
  'a.k = b.k AND b.v < 9': (a, b) => equal(a.k, b.k) && b.v < 9,
  'a.k <=> b.k': (a, b) => a.k === b.k,
  'a.k + 1 = b.k': (a, b) => a.k !== null && a.k + 1 === b.k,
  'a.v = b.day': (a, b) => a.v === b.day,
  'a.k > b.k + 15': (a, b) => a.k !== null && b.k !== null && a.k > b.k + 15,
};

/** The plain query: every pair of rows compared, in JavaScript. */
function joinByHand(left, right, type, matches) {
  if (type === 'SEMI' || type === 'ANTI') {
    return left.filter((a) => right.some((b) => matches(a, b)) === (type === 'SEMI')).map((a) => [a.k, a.v, a.day]);
  }
  const rows = left.flatMap((a) => right.filter((b) => matches(a, b)).map((b) => [a.k, a.v, b.v]));
  if (type === 'LEFT' || type === 'FULL')
    rows.push(...left.filter((a) => !right.some((b) => matches(a, b))).map((a) => [a.k, a.v, null]));
  if (type === 'RIGHT' || type === 'FULL')
    rows.push(...right.filter((b) => !left.some((a) => matches(a, b))).map((b) => [null, null, b.v]));
  return rows;
}

function countBy(rows, column) {
  const counts = new Map();
  for (const row of rows) counts.set(row[column], (counts.get(row[column]) ?? 0n) + 1n);
  return [...counts];
}

/** What goes on top of the join, in SQL and by hand. */
const TOPS = {
  'SELECT * FROM joined': (rows) => rows,
  'SELECT k, count(*) FROM joined GROUP BY k': (rows) => countBy(rows, 0),
  'SELECT w, count(*) FROM joined GROUP BY w': (rows) => countBy(rows, 2),
  'SELECT count(*), count(DISTINCT k) FROM joined': (rows) => [
    [rows.length, countBy(rows, 0).filter(([k]) => k !== null).length].map(BigInt),
  ],
  'SELECT v FROM joined ORDER BY v DESC LIMIT 5': (rows) =>
    rows
      .map(([, v]) => [v])
      .sort(([a], [b]) => (b ?? -1) - (a ?? -1))
      .slice(0, 5),
};

const SETTINGS = [
  {},
  NO_BROADCAST,
  { ...NO_BROADCAST, ...TINY_TASKS },
  { ...NO_BROADCAST, ...TINY_TASKS, 'spark.sql.adaptive.enabled': 'false' },
  { ...NO_BROADCAST, ...TINY_TASKS, 'spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes': '500b' },
  { ...TINY_TASKS, 'spark.sql.maxBroadcastTableSize': '200b' },
  { ...TINY_TASKS, 'spark.sql.autoBroadcastJoinThreshold': '300b', 'spark.sql.join.preferSortMergeJoin': 'false' },
];

const HINTS = ['BROADCAST', 'MERGE', 'SHUFFLE_HASH', 'SHUFFLE_REPLICATE_NL'].flatMap((name) => [
  `/*+ ${name}(a) */`,
  `/*+ ${name}(b) */`,
]);
const pick = (choices) => fc.constantFrom(...(Array.isArray(choices) ? choices : Object.keys(choices)));
const table = fc.record({ data: pick(DATA), layout: pick(LAYOUTS) });

it('gives the rows of the plain query under any layout, strategy, executor and memory limit', async () => {
  const sessions = [await openSession({ warehouse }), await openSession({ warehouse, memory: '128MB' })];
  const seen = new Set();
  const cases = fc.record({
    a: table,
    b: table,
    type: pick(['INNER', 'LEFT', 'RIGHT', 'FULL', 'SEMI', 'ANTI']),
    on: fc.oneof(fc.constant('a.k = b.k'), pick(CONDITIONS)),
    hint: fc.oneof(fc.constant(''), pick(HINTS)),
    top: pick(TOPS),
    settings: pick(SETTINGS),
    session: pick([0, 1]),
    streamed: fc.boolean(),
    onKernel: fc.boolean(),
  });
  const check = async ({ a, b, type, on, hint, top, settings, session, streamed, onKernel }) => {
    const spark = sessions[session];
    await spark.execute('RESET');
    for (const [key, value] of Object.entries(settings)) spark.conf.set(key, value);
    if (onKernel) spark.conf.set('unshuffle.kernel.minRows', 0);
    const last = type === 'SEMI' || type === 'ANTI' ? 'a.day' : 'b.v';
    const joined = `SELECT ${hint} a.k, a.v, ${last} AS w FROM ${a.data}_${a.layout} a ${type} JOIN ${b.data}_${b.layout} b ON ${on}`;
    const query = spark.sql(`WITH joined AS (${joined}) ${top}`);
    const rows = streamed ? [] : await query.collect();
    if (streamed) for await (const row of query) rows.push(row);
    expect(sorted(rows)).toEqual(sorted(TOPS[top](joinByHand(DATA[a.data], DATA[b.data], type, CONDITIONS[on]))));

    const ran = await query.explanation({ analyze: true });
    for (const { name, metrics } of operatorsOf(ran)) seen.add(name).add(metrics?.tasks > 6 ? 'many tasks' : name);
    for (const code of codesIn(ran)) seen.add(code);
  };
  await fc.assert(fc.asyncProperty(cases, check), {
    seed: Number(process.env.SEED ?? 2026),
    numRuns: Number(process.env.RUNS ?? 250),
    endOnFailure: true,
  });
  expect([...seen]).toEqual(
    expect.arrayContaining([
      'BroadcastHashJoin',
      'Sort',
      'SortMergeJoin',
      'ShuffledHashJoin',
      'BroadcastNestedLoopJoin',
      'CartesianProduct',
      'Exchange',
      'many tasks',
      'BROADCAST_ABANDONED',
      'SKEW_SPLIT',
    ]),
  );
}, 600_000);
