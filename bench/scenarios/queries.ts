import { duckdb, flatPeers, scenario, unshuffle, type Work } from '../contenders.js';
import type { TableName } from '../data.js';
import type { Contender, Scenario } from '../scenario.js';

export const JOIN =
  'SELECT tier, city, count(*) AS n, sum(fare + payout) AS total FROM rides JOIN payouts USING (driver_id) GROUP BY tier, city';
const BOTH = { rides: 'rides', payouts: 'payouts' } as const;
const SKEWED = { ...BOTH, rides: 'rides_skewed' } as const;
const NULLABLE = { rides: 'trips', payouts: 'accounts' } as const;
const STAR = { rides: 'rides_daily', calendar: 'calendar', cities: 'cities' } as const;
const WRITTEN = { bucketBy: 'driver_id', check: 'SELECT count(*), sum(ride_id), sum(fare) FROM written' };

const onOurFiles = (work: Work): Contender[] => [unshuffle(work), duckdb(work, 'flat'), duckdb(work, 'laid out')];
const onFlatFiles = (work: Work): Contender[] => [unshuffle(work, 'flat'), duckdb(work, 'flat')];
const writers = (work: Work): Contender[] => [...onFlatFiles(work), ...flatPeers(work)];

const outerJoin = (type: string): string =>
  `SELECT tier, city, count(*) AS n, sum(coalesce(fare, 0) - coalesce(payout, 0)) AS total
    FROM rides r ${type} JOIN payouts p ON r.driver_id = p.driver_id GROUP BY tier, city`;
const existenceJoin = (test: string): string =>
  `SELECT city, count(*) AS n, sum(fare) AS total FROM rides r
    WHERE ${test} (SELECT 1 FROM payouts p WHERE p.driver_id = r.driver_id AND payout > 100) GROUP BY city`;

/** Joins of other shapes, so that no one shape is tuned for. */
const SHAPES: Readonly<Record<string, Work>> = {
  'join-decimals': { sql: JOIN, tables: NULLABLE },
  'join-left': { sql: outerJoin('LEFT'), tables: NULLABLE },
  'join-right': { sql: outerJoin('RIGHT'), tables: NULLABLE },
  'join-full': { sql: outerJoin('FULL'), tables: NULLABLE },
  'join-semi': { sql: existenceJoin('EXISTS'), tables: NULLABLE },
  'join-anti': { sql: existenceJoin('NOT EXISTS'), tables: NULLABLE },
  'join-grouped': {
    sql: `SELECT tier, sum(rides) AS n, sum(earned - payout) AS owed
      FROM (SELECT driver_id, count(*) AS rides, sum(fare) AS earned FROM rides GROUP BY driver_id) e JOIN payouts USING (driver_id) GROUP BY tier`,
    tables: BOTH,
  },
  'join-daily': { sql: JOIN, tables: { rides: 'rides_month', payouts: 'payouts_16' } },
};

const copyOf = (table: TableName, output: Work['output'] & {}): Work => ({
  sql: 'SELECT * FROM source',
  tables: { source: table },
  output,
});

const WRITES: Readonly<Record<string, Work>> = {
  'write-payouts': copyOf('payouts', { ...WRITTEN, check: 'SELECT count(*), sum(payout), max(account) FROM written' }),
  'write-decimals': copyOf('trips', WRITTEN),
  'write-text-keys': copyOf('rides_text', WRITTEN),
  'write-daily': copyOf('rides_month', { ...WRITTEN, partitionBy: 'ride_date', buckets: 16 }),
};

export const scenarios: Scenario[] = [
  scenario('join', { sql: JOIN, tables: BOTH }),
  scenario('group', {
    // Rounded, so that the order of additions cannot decide between two drivers who tie.
    sql: 'SELECT driver_id, round(total, 2) AS total FROM (SELECT driver_id, sum(fare) AS total FROM rides GROUP BY driver_id ORDER BY total DESC LIMIT 10) best',
    tables: { rides: 'rides' },
  }),
  scenario('write', { sql: 'SELECT * FROM rides', tables: { rides: 'rides' }, output: WRITTEN }, writers),
  ...Object.entries(WRITES).map(([name, work]) => scenario(name, work, onFlatFiles)),
  scenario(
    'write-256MB',
    { sql: 'SELECT * FROM rides', tables: { rides: 'rides' }, output: WRITTEN, memory: 256 },
    onFlatFiles,
  ),
  scenario('join-text-keys', { sql: JOIN, tables: { rides: 'rides_text', payouts: 'payouts_text' } }),
  scenario('join-skewed', { sql: JOIN, tables: SKEWED }),
  ...Object.entries(SHAPES).map(([name, work]) => scenario(name, work, onOurFiles)),
  scenario('join-256MB', { sql: JOIN, tables: BOTH, memory: 256 }, onOurFiles),
  scenario('join-skewed-256MB', { sql: JOIN, tables: SKEWED, memory: 256 }, onOurFiles),
  scenario('join-flat-256MB', { sql: JOIN, tables: BOTH, memory: 256 }, onFlatFiles),
  scenario(
    'broadcast-hint-256MB',
    { sql: JOIN.replace('SELECT', 'SELECT /*+ BROADCAST(rides) */'), tables: BOTH, memory: 256 },
    onFlatFiles,
  ),
  scenario('reconcile', {
    sql: `SELECT coalesce(e.driver_id, p.driver_id) AS driver_id, e.earned, p.payout, coalesce(e.earned, 0) - coalesce(p.payout, 0) AS owed
      FROM (SELECT driver_id, sum(fare) AS earned FROM rides GROUP BY driver_id) e FULL JOIN payouts p ON e.driver_id = p.driver_id`,
    tables: BOTH,
    output: { bucketBy: 'driver_id', check: 'SELECT count(*), count(earned), sum(driver_id), sum(owed) FROM written' },
  }),
  scenario('one-day', {
    sql: "SELECT city, count(*) AS n, sum(fare) AS total FROM rides WHERE ride_date = DATE '2026-03-14' GROUP BY city",
    tables: { rides: 'rides_daily' },
  }),
  scenario('point-lookup', {
    sql: 'SELECT ride_id, city, fare FROM rides WHERE driver_id = 123456',
    tables: { rides: 'rides' },
  }),
  scenario('star-join', {
    sql: `SELECT region, count(*) AS n, sum(fare) AS total FROM rides JOIN calendar USING (ride_date) JOIN cities USING (city)
      WHERE is_holiday GROUP BY region`,
    tables: STAR,
  }),
  scenario('micro-batch', {
    sql: 'SELECT city, count(*) AS n, sum(fare) AS total FROM rides JOIN events USING (driver_id) GROUP BY city',
    tables: { rides: 'rides', events: 'events' },
  }),
  scenario(
    'join-filtered',
    { sql: JOIN.replace('GROUP BY', "WHERE fare > 50 AND tier <> 'tier_1' GROUP BY"), tables: BOTH },
    onOurFiles,
  ),
  scenario(
    'latest-row',
    {
      sql: `SELECT count(*) AS n, sum(fare) AS total
      FROM (SELECT fare, row_number() OVER (PARTITION BY driver_id ORDER BY ride_id DESC) AS place FROM rides) ranked WHERE place = 1`,
      tables: { rides: 'rides' },
    },
    onOurFiles,
  ),
  scenario(
    'copy-buckets',
    { sql: 'SELECT * FROM rides WHERE fare > 1', tables: { rides: 'rides' }, output: WRITTEN },
    onOurFiles,
  ),
  scenario(
    'flat-decimal-division',
    {
      sql: 'SELECT count(*) AS n FROM payouts WHERE CAST(payout AS DECIMAL(12, 2)) / CAST(driver_id % 7 + 1 AS DECIMAL(12, 2)) > 100.001',
      tables: { payouts: 'payouts' },
    },
    onFlatFiles,
  ),
  scenario(
    'flat-repeated-cte',
    {
      sql: `WITH days AS (SELECT ride_date, count(*) AS n FROM rides GROUP BY ride_date) SELECT max(n) AS n FROM days WHERE n < (SELECT max(n) FROM days)`,
      tables: { rides: 'rides' },
    },
    onFlatFiles,
  ),
  scenario(
    'flat-five-tables',
    {
      sql: `SELECT g.region, tier, count(*) AS n, sum(fare - payout) AS margin FROM rides r, payouts p, calendar d, cities c, regions g
        WHERE r.driver_id = p.driver_id AND r.ride_date = d.ride_date AND r.city = c.city AND c.region = g.region AND is_hilly AND is_holiday
        GROUP BY g.region, tier`,
      tables: { ...STAR, ...BOTH, regions: 'regions' },
    },
    onFlatFiles,
  ),
  scenario(
    'flat-correlated-subquery',
    {
      sql: 'SELECT count(*) AS n, sum(fare) AS total FROM rides r WHERE fare > 1.5 * (SELECT avg(fare) FROM rides WHERE city = r.city)',
      tables: { rides: 'rides' },
    },
    onFlatFiles,
  ),
  scenario(
    'flat-window',
    {
      sql: `SELECT tier, sum(payout * place) AS weighted
        FROM (SELECT tier, payout, row_number() OVER (PARTITION BY tier ORDER BY payout, driver_id) AS place FROM payouts) ranked GROUP BY tier`,
      tables: { payouts: 'payouts' },
    },
    onFlatFiles,
  ),
];
