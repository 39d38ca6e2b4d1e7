// Loads one day's rides from CSV, sets the bad rows aside, and writes a report. It is safe to run again for any day.
//
//   node examples/nightly-load.mjs 2026-03-14
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { col, expr, lit, Session } from 'unshuffle';

const { positionals, values: flags } = parseArgs({
  allowPositionals: true,
  options: {
    inbox: { type: 'string', default: fileURLToPath(new URL('inbox', import.meta.url)) },
    warehouse: { type: 'string', default: 'warehouse' },
    reports: { type: 'string', default: 'reports' },
    'max-rejected': { type: 'string', default: '0.25' },
  },
});

const TABLES = [
  `CREATE TABLE IF NOT EXISTS rides (ride_id BIGINT NOT NULL, driver_id BIGINT NOT NULL, fare DECIMAL(8,2), day DATE)
     PARTITIONED BY (day) CLUSTERED BY (driver_id) SORTED BY (driver_id) INTO 4 BUCKETS`,
  `CREATE TABLE IF NOT EXISTS drivers (driver_id BIGINT NOT NULL, city STRING)
     CLUSTERED BY (driver_id) SORTED BY (driver_id) INTO 4 BUCKETS`,
  `CREATE TABLE IF NOT EXISTS rejected_rides (file STRING, problem STRING, ride_id BIGINT, line STRING, day DATE)
     PARTITIONED BY (day)`,
];

/** The day's rows, each with its `problem` or NULL. They are cached, so that every step sees the same ones. */
function readRides(spark, day) {
  const problem = expr(`CASE
    WHEN line IS NOT NULL THEN 'malformed'
    WHEN ride_id IS NULL OR driver_id IS NULL THEN 'no key'
    WHEN fare < 0 THEN 'negative fare'
  END`);
  return spark.read
    .schema('ride_id BIGINT, driver_id BIGINT, fare DECIMAL(8,2), line STRING')
    .csv(join(flags.inbox, day), { header: true, pathGlobFilter: '*.csv', columnNameOfCorruptRecord: 'line' })
    .withColumns({ file: col('_metadata.file_name'), day: lit(day).cast('date'), problem })
    .cache();
}

async function updateDrivers(spark) {
  await spark.read
    .json(join(flags.inbox, 'drivers.jsonl'), { schema: 'driver_id BIGINT, city STRING' })
    .createTempView('latest');
  await spark.execute(`MERGE INTO drivers USING latest ON drivers.driver_id = latest.driver_id
    WHEN MATCHED AND NOT drivers.city <=> latest.city THEN UPDATE SET *
    WHEN NOT MATCHED THEN INSERT *`);
}

function writeReport(spark, day) {
  const totals = spark.sql(
    `SELECT city, count(*) AS rides, sum(fare) AS fares FROM rides LEFT JOIN drivers USING (driver_id)
     WHERE day = :day GROUP BY city ORDER BY city`,
    { day },
  );
  return totals.write.csv(join(flags.reports, `${day}.csv`), {
    mode: 'overwrite',
    singleFile: true,
    spreadsheet: true,
  });
}

async function load(spark, day) {
  for (const statement of TABLES) await spark.execute(statement);
  const rows = readRides(spark, day);
  const total = await rows.count();
  if (total === 0) throw new Error(`There are no rides for ${day}. Nothing was changed.`);

  const replaceDay = { mode: 'overwrite', replaceWhere: `day = DATE '${day}'` };
  const rejected = await rows
    .filter('problem IS NOT NULL')
    .select('file', 'problem', 'ride_id', 'line', 'day')
    .write.saveAsTable('rejected_rides', replaceDay);
  if (!(rejected.rows <= total * Number(flags['max-rejected'])))
    throw new Error(`${rejected.rows} of ${total} rows are bad, so none was loaded. See the table rejected_rides.`);

  const loaded = await rows
    .filter('problem IS NULL')
    .select('ride_id', 'driver_id', 'fare', 'day')
    .write.saveAsTable('rides', replaceDay);
  await updateDrivers(spark);
  await writeReport(spark, day);
  return { day, loaded: loaded.rows, rejected: rejected.rows, version: loaded.version };
}

const spark = await Session.open({ warehouse: flags.warehouse });
try {
  // The day becomes part of a path and of a condition.
  const [day = ''] = positionals;
  if (!/^\d{4}-\d\d-\d\d$/.test(day)) throw new Error('Give the day to load, such as 2026-03-14.');
  console.log(JSON.stringify(await load(spark, day)));
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
} finally {
  await spark.close();
}
