import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { bucketOf, dataFiles } from '../support/files.js';
import { openSession, tempFolder } from '../support/session.js';
import { NO_BROADCAST, scanOf, spoilFiles } from './support.js';

const RIDES = `SELECT id, id % 100 AS driver_id, timestamp_seconds(1772323200 + id div 100 * 86400 + id % 100) AS pickup_ts,
  date_add(DATE '2026-03-01', CAST(id div 100 AS INT)) AS ride_date FROM range(1000)`;

/** Ten days of a hundred rides, with every file spoiled but those that `keep` accepts. */
async function ridesWith(layout, keep, conf = {}) {
  const warehouse = tempFolder();
  const writer = await openSession({ warehouse });
  await writer.execute(`CREATE TABLE rides USING parquet ${layout} AS ${RIDES}`);
  await writer.execute(`CREATE TABLE calendar USING parquet AS
    SELECT date_add(DATE '2026-03-01', CAST(id AS INT)) AS day, id = 3 AS is_holiday FROM range(10)`);
  const [{ buckets }] = await writer.execute('SELECT array(pmod(hash(7L), 8), pmod(hash(42L), 8)) AS buckets');
  expect(spoilFiles(join(warehouse, 'rides'), (path) => keep(path, buckets))).toBeGreaterThan(0);
  return openSession({ warehouse, conf });
}

const BY_DAY = 'PARTITIONED BY (ride_date)';
const BY_DRIVER = 'CLUSTERED BY (driver_id) INTO 8 BUCKETS';
const fourthDay = (path) => path.includes('2026-03-04');
const twoDrivers = (path, buckets) => buckets.includes(bucketOf(path));
const count = async (spark, from) =>
  (await spark.execute(`SELECT count(*) AS n, sum(rides.id) AS ids FROM ${from}`))[0].n;

describe('with garbage in every file that a query should skip', () => {
  it('fails when it must read one', async () => {
    await expect(count(await ridesWith(BY_DAY, fourthDay), 'rides')).rejects.toThrow(/\.parquet/);
  });

  it('prunes partitions by any filter on them, and by the bounds of another column', async () => {
    const spark = await ridesWith(BY_DAY, fourthDay);
    for (const filter of [
      "ride_date = '2026-03-04'",
      "ride_date > '2026-03-03' AND NOT ride_date >= date_add('2026-03-04', 1)",
      "ride_date IN ('2026-03-04', '2030-01-01', NULL)",
      'day(ride_date) = 4',
      'ride_date = (SELECT max(day) FROM calendar WHERE is_holiday)',
      "pickup_ts >= '2026-03-04' AND pickup_ts < '2026-03-05'",
    ]) {
      expect(await count(spark, `rides WHERE ${filter}`), filter).toBe(100n);
    }
  });

  it('gives no rows, with the right columns, when every file is pruned', async () => {
    const none = (await ridesWith(BY_DAY, () => false)).table('rides').where("ride_date = '2030-01-01'");
    expect(await none.collect()).toEqual([]);
    expect(await none.columns()).toEqual(['id', 'driver_id', 'pickup_ts', 'ride_date']);
  });

  it('prunes buckets', async () => {
    const spark = await ridesWith(BY_DRIVER, twoDrivers);
    expect(await count(spark, 'rides WHERE driver_id = 7')).toBe(10n);
    expect(await count(spark, 'rides WHERE driver_id IN (7, 42) OR driver_id = 7')).toBe(20n);
  });

  for (const [strategy, conf] of [
    ['a broadcast', {}],
    ['a shuffled', NO_BROADCAST],
  ]) {
    it(`prunes partitions by the filtered side of ${strategy} join`, async () => {
      const spark = await ridesWith(BY_DAY, fourthDay, conf);
      expect(await count(spark, 'rides JOIN calendar ON ride_date = day WHERE is_holiday')).toBe(100n);
      expect(await count(spark, 'rides WHERE ride_date IN (SELECT day FROM calendar WHERE is_holiday)')).toBe(100n);
    });

    it(`prunes buckets by a micro-batch in ${strategy} join`, async () => {
      const spark = await ridesWith(BY_DRIVER, twoDrivers, conf);
      const batch = spark.createDataFrame([[7], [42], [42], [null]], 'driver_id INT');
      const joined = spark.table('rides').join(batch, 'driver_id').select('id');
      expect(await joined.collect()).toHaveLength(30);
      expect(scanOf(await joined.explanation({ analyze: true }), 'rides').metrics.filesSkipped).toBeGreaterThanOrEqual(
        6,
      );
    });
  }
});

it('does not prune a side whose unmatched rows are kept, or beneath a limit', async () => {
  const spark = await openSession();
  await spark.execute(`CREATE TABLE rides USING parquet ${BY_DAY} AS ${RIDES}`);
  await spark.execute("CREATE TEMP VIEW holiday AS SELECT DATE '2026-03-04' AS day");
  expect(await count(spark, 'rides LEFT JOIN holiday ON ride_date = day')).toBe(1000n);
  expect(await count(spark, 'rides ANTI JOIN holiday ON ride_date = day')).toBe(900n);
  expect(await count(spark, '(SELECT * FROM rides ORDER BY id LIMIT 310) rides JOIN holiday ON ride_date = day')).toBe(
    10n,
  );
});

it('names a file that is damaged inside, whether its rows are collected or streamed', async () => {
  const warehouse = tempFolder();
  const spark = await openSession({ warehouse });
  await spark.execute(`CREATE TABLE rides USING parquet ${BY_DRIVER} AS ${RIDES}`);
  const damaged = dataFiles(join(warehouse, 'rides'))[3];
  const path = join(warehouse, 'rides', damaged);
  writeFileSync(path, readFileSync(path).fill(0xff, 4, 400));
  await expect(spark.table('rides').collect()).rejects.toThrow(damaged);
  const stream = async () => {
    for await (const _ of spark.table('rides'));
  };
  await expect(stream()).rejects.toThrow(damaged);
});

it('keeps a byte order mark at the start of a value', async () => {
  expect(await (await openSession()).execute("SELECT '\\uFEFFa' AS text")).toEqual([{ text: '\uFEFFa' }]);
});
